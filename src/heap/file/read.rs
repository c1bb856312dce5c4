//! Reading snapshots. Nothing in a file is trusted.

use std::{
    borrow::Cow,
    fmt,
    io::{self, Read},
    marker::PhantomData,
};

use serde::{
    Deserialize, Deserializer,
    de::{Error, SeqAccess, Visitor},
};

use super::{EDGE_FIELDS, Extension, LABEL_NUMBER_FACTOR, LABELS, NODE_FIELDS, VERSION};
use crate::{
    graph::{Edge, Flags, Graph, Kind, Label, Node, NodeId, TextId, census::Facts},
    heap::Snapshot,
};

/// More than any address space holds, and little enough that sums and differences cannot overflow.
const MAX_BYTES: u64 = 1 << 56;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("it is not a heap snapshot")]
    NotASnapshot,
    #[error("it is a heap snapshot, but not one that zvalscope saved")]
    Foreign,
    #[error("it has format version {0}, and this zvalscope reads version {VERSION}: upgrade to read it")]
    Newer(u64),
    #[error("it is truncated")]
    Truncated,
    #[error("it is damaged: {0}")]
    Damaged(String),
}

impl From<serde_json::Error> for LoadError {
    fn from(error: serde_json::Error) -> Self {
        match error.classify() {
            serde_json::error::Category::Io => Self::Unreadable(error.into()),
            serde_json::error::Category::Eof => Self::Truncated,
            _ => Self::Damaged(crate::graph::text::shortened(error.to_string().as_bytes(), 200).into()),
        }
    }
}

#[derive(Deserialize)]
struct Body<'a> {
    nodes: Records<(Node, u32), { NODE_FIELDS.len() }>,
    edges: Records<Edge, { EDGE_FIELDS.len() }>,
    #[serde(borrow)]
    strings: Vec<Text<'a>>,
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

pub fn load(mut input: impl Read) -> Result<Snapshot, LoadError> {
    // The start is judged first, so that a large file of another kind is refused at once.
    let mut bytes = Vec::new();
    input.by_ref().take(64).read_to_end(&mut bytes)?;
    if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes.drain(..3);
    }
    let header_start = ["{", "\"snapshot\"", ":"].into_iter().try_fold(&bytes[..], |rest, token| {
        let rest = rest.trim_ascii_start();
        let is_cut_short = !bytes.is_empty() && token.as_bytes().starts_with(rest);
        rest.strip_prefix(token.as_bytes()).ok_or(if is_cut_short {
            LoadError::Truncated
        } else {
            LoadError::NotASnapshot
        })
    });
    let header_start = bytes.len() - header_start?.len();
    input.read_to_end(&mut bytes)?;
    let facts = facts(Deserialize::deserialize(&mut serde_json::Deserializer::from_slice(&bytes[header_start..]))?)?;
    let graph =
        assemble(serde_json::from_slice(&bytes)?, &facts).map_err(|problem| LoadError::Damaged(problem.into()))?;
    Ok(Snapshot::from_parts(graph, facts))
}

fn facts(header: serde_json::Value) -> Result<Facts, LoadError> {
    let extension = header.get("zvalscope").ok_or(LoadError::Foreign)?;
    match extension["version"].as_u64() {
        Some(version) if version > VERSION.into() => Err(LoadError::Newer(version)),
        Some(version) if version == u64::from(VERSION) => Ok(Extension::deserialize(extension)?.facts),
        _ => Err(LoadError::Damaged("it has no valid format version".into())),
    }
}

fn assemble(
    Body { nodes: Records(nodes), edges: Records(edges), strings }: Body,
    facts: &Facts,
) -> Result<Graph, &'static str> {
    let require = |holds: bool, problem| if holds { Ok(()) } else { Err(problem) };
    require(nodes.first().is_some_and(|(root, _)| root.kind == Kind::Holder), "it has no root")?;
    require(strings.first().is_some_and(|first| first.0.is_empty()), "its first string is not the empty one")?;
    let edge_count: u64 = nodes.iter().map(|&(_, count)| u64::from(count)).sum();
    require(edge_count == edges.len() as u64, "its nodes and its edges do not match")?;
    let bytes = nodes.iter().fold(0_u64, |sum, (node, _)| sum.saturating_add(node.bytes));
    require(bytes.max(facts.usage) < MAX_BYTES, "its sizes are impossible")?;
    let is_string = |text: TextId| (text.0 as usize) < strings.len();
    require(nodes.iter().all(|(node, _)| is_string(node.name) && is_string(node.origin)), "a node has no name")?;
    require(edges.iter().all(|edge| edge.label.text().is_none_or(is_string)), "an edge has no name")?;
    require(edges.iter().all(|edge| (1..nodes.len()).contains(&edge.target.index())), "an edge leads nowhere")?;

    let mut graph = Graph::default();
    strings[1..].iter().for_each(|text| _ = graph.add_text(text.0.as_bytes()));
    let mut edges = edges.into_iter();
    *graph.node_mut(NodeId::ROOT) = nodes[0].0;
    for (index, (node, count)) in nodes.into_iter().enumerate() {
        let id = if index == 0 { NodeId::ROOT } else { graph.add_node(node) };
        edges.by_ref().take(count as usize).for_each(|edge| graph.add_edge(id, edge.label, edge.target));
    }
    Ok(graph)
}

trait Record<const N: usize>: Sized {
    fn from_fields(fields: [u64; N]) -> Option<Self>;
}

impl Record<{ NODE_FIELDS.len() }> for (Node, u32) {
    fn from_fields([_, name, id, bytes, edge_count, kind, flags, refcount, origin]: [u64; 9]) -> Option<Self> {
        let node = Node {
            kind: Kind::from_repr(kind.try_into().ok()?)?,
            flags: Flags::from_bits(flags.try_into().ok()?)?,
            refcount: refcount.try_into().ok()?,
            name: TextId(name.try_into().ok()?),
            origin: TextId(origin.try_into().ok()?),
            identity: id >> 1 << 4,
            bytes,
            ..Node::default()
        };
        Some((node, edge_count.try_into().ok()?))
    }
}

impl Record<{ EDGE_FIELDS.len() }> for Edge {
    fn from_fields([_, name, target, label]: [u64; 4]) -> Option<Self> {
        let (name, fields) = (name.try_into().ok()?, NODE_FIELDS.len() as u64);
        let make = LABELS.get((label % LABEL_NUMBER_FACTOR) as usize)?;
        let label = match make((label / LABEL_NUMBER_FACTOR).try_into().ok()?, TextId(name)) {
            Label::Index(_) => Label::Index(name),
            other => other,
        };
        (target % fields == 0).then_some(Self { label, target: NodeId((target / fields).try_into().ok()?) })
    }
}

/// A flat list of numbers, read `N` at a time so that the numbers themselves are never stored.
struct Records<T, const N: usize>(Vec<T>);

impl<'de, T: Record<N>, const N: usize> Deserialize<'de> for Records<T, N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(RecordsVisitor(PhantomData))
    }
}

struct RecordsVisitor<T, const N: usize>(PhantomData<T>);

impl<'de, T: Record<N>, const N: usize> Visitor<'de> for RecordsVisitor<T, N> {
    type Value = Records<T, N>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut numbers: A) -> Result<Self::Value, A::Error> {
        let mut records = Vec::new();
        while let Some(first) = numbers.next_element()? {
            let mut fields = [first; N];
            for field in &mut fields[1..] {
                *field = numbers.next_element()?.ok_or_else(|| A::Error::custom("a record is incomplete"))?;
            }
            records.push(T::from_fields(fields).ok_or_else(|| A::Error::custom("a record is invalid"))?);
        }
        Ok(Records(records))
    }
}
