//! A bounded graph as JSON.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use super::{flag_names, is_counted};
use crate::{
    graph::{Flags, Graph, Kind, NodeId, path},
    report::words,
};

#[derive(Serialize)]
struct Document<'g> {
    version: u32,
    variables: Slots<'g>,
    #[serde(serialize_with = "entries")]
    nodes: &'g Graph,
}

struct Slots<'g>(&'g Graph, NodeId);

#[derive(Serialize)]
struct Slot {
    name: String,
    /// An index into `nodes`.
    node: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'g> {
    r#type: &'static str,
    value: Option<Scalar<'g>>,
    size: Option<u64>,
    refcount: Option<u32>,
    bytes: u64,
    flags: Vec<&'static str>,
    is_truncated: bool,
    slots: Slots<'g>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Scalar<'g> {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Cow<'g, str>),
}

pub fn json(graph: &Graph) -> serde_json::Result<String> {
    serde_json::to_string(&Document { version: 1, variables: Slots(graph, NodeId::ROOT), nodes: graph })
}

impl Serialize for Slots<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self(graph, holder) = self;
        let edges = graph.edges(holder).iter();
        serializer.collect_seq(edges.map(|edge| Slot { name: path::place(graph, edge.label), node: edge.target.0 - 1 }))
    }
}

fn entries<S: Serializer>(graph: &Graph, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(graph.ids().skip(1).map(|id| {
        let node = graph.node(id);
        Entry {
            r#type: node.kind.into(),
            value: scalar(graph, id),
            size: matches!(node.kind, Kind::String | Kind::Array).then(|| graph.detail(id).size),
            refcount: is_counted(node).then_some(node.refcount),
            bytes: node.bytes,
            flags: flag_names(node.flags).collect(),
            is_truncated: node.flags.contains(Flags::TRUNCATED),
            slots: Slots(graph, id),
        }
    }))
}

fn scalar(graph: &Graph, id: NodeId) -> Option<Scalar<'_>> {
    let (node, name) = (graph.node(id), graph.name(id));
    Some(match node.kind {
        Kind::Null | Kind::Array | Kind::Reference => return None,
        Kind::Bool => Scalar::Bool(node.identity != 0),
        Kind::Int => Scalar::Int(node.identity as i64),
        Kind::Float => match f64::from_bits(node.identity) {
            finite if finite.is_finite() => Scalar::Float(finite),
            other => Scalar::Text(words::float(other).into()),
        },
        Kind::Object => Scalar::Text(words::class_name(name).into()),
        _ => Scalar::Text(str::from_utf8(name).map_or_else(|_| words::printable(name).into(), Cow::from)),
    })
}
