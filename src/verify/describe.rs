//! A difference in words: where it is, then each side's state on a line of its own.

use std::fmt::Display;

use super::compare::{Difference, Mismatch};
use crate::{
    graph::{Edge, Flags, Graph, Kind, Label, NodeId, path},
    report::words,
};

/// How many characters of a name, a string or the output are shown.
const SHOWN: usize = 120;
/// How many slots of a holder are named.
const SHOWN_SLOTS: usize = 8;

pub fn sides(subject: impl Display, engine: impl Display, model: impl Display) -> String {
    format!("{subject}\n    engine: {engine}\n    model:  {model}")
}

pub fn mismatch(mismatch: &Mismatch, engine: &Graph, model: &Graph) -> String {
    let place = path(engine, &mismatch.path);
    match &mismatch.difference {
        &Difference::Values(ours, theirs) => {
            let start = excerpt_start(engine.name(ours), model.name(theirs));
            sides(place, value(engine, ours, start), value(model, theirs, start))
        }
        &Difference::Slots(ours, theirs) => {
            sides(format!("the slots of {place}"), slot(engine, ours), slot(model, theirs))
        }
        Difference::Sharing { is_on_engine, other } => {
            let other = path(engine, other);
            let (shared, apart) = (format!("the same value as {other}"), format!("a value other than {other}"));
            if *is_on_engine { sides(place, shared, apart) } else { sides(place, apart, shared) }
        }
    }
}

pub fn output(engine: &[u8], model: &[u8]) -> String {
    let start = excerpt_start(engine, model);
    sides("the output", excerpt(engine, start), excerpt(model, start))
}

/// Each side's next line, or `None` if it has ended, and what it printed on the way.
pub fn paths(engine: (Option<u32>, &[u8]), model: (Option<u32>, &[u8])) -> String {
    let next = |line| match line {
        None => "none, the script has ended".into(),
        Some(0) => "the end of the main script".into(),
        Some(line) => format!("line {line}"),
    };
    let paths = sides("the next statement", next(engine.0), next(model.0));
    if engine.1 == model.1 { paths } else { format!("{paths}\n  and {}", output(engine.1, model.1)) }
}

/// Where to start showing two texts so that their first difference is in sight.
fn excerpt_start(a: &[u8], b: &[u8]) -> usize {
    let common = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    if a == b || common < SHOWN / 2 { 0 } else { common - SHOWN / 4 }
}

fn excerpt(text: &[u8], start: usize) -> String {
    format!("{}{}", if start == 0 { "" } else { "…" }, words::quoted(&text[start..], SHOWN))
}

fn slot_name(graph: &Graph, edge: Edge) -> String {
    match edge.label {
        Label::Part => format!("{{{}}}", words::shortened(graph.name(edge.target), SHOWN)),
        label => path::place(graph, label),
    }
}

fn path(graph: &Graph, edges: &[Edge]) -> String {
    let holders = std::iter::once(NodeId::ROOT).chain(edges.iter().map(|edge| edge.target));
    let steps: Vec<_> = holders.zip(edges).map(|(from, edge)| path::Step { from, label: edge.label }).collect();
    let text = path::describe(graph, &steps);
    match edges.last() {
        None => "the root".into(),
        // A holder is named only by the steps that leave it.
        Some(&last) if last.label == Label::Part => text + &slot_name(graph, last),
        Some(_) => text,
    }
}

fn slot(graph: &Graph, edge: Option<Edge>) -> String {
    let Some(edge) = edge else { return "no such slot".into() };
    if edge.label != Label::Part {
        return format!("{} = {}", slot_name(graph, edge), value(graph, edge.target, 0));
    }
    let held: Vec<_> = graph.edges(edge.target).iter().take(SHOWN_SLOTS).map(|&edge| slot_name(graph, edge)).collect();
    format!("{} with [{}]", slot_name(graph, edge), held.join(", "))
}

/// Everything that is compared of one node. A string is shown from byte `start` on.
fn value(graph: &Graph, id: NodeId, start: usize) -> String {
    let (node, detail) = (graph.node(id), graph.detail(id));
    let name = || words::shortened(graph.name(id), SHOWN);
    let mut text = match node.kind {
        Kind::Holder | Kind::Frame => return name().into(),
        Kind::Null | Kind::Bool | Kind::Int | Kind::Float => {
            return words::literal(graph, id, SHOWN).unwrap_or_default();
        }
        Kind::String => format!("string({}) {}", detail.size, excerpt(graph.name(id), start)),
        Kind::Array => format!("array({}) used={} capacity={}", detail.size, detail.used, detail.capacity),
        Kind::Object => format!("object({})#{}", name(), detail.size),
        Kind::Resource => format!("resource({})#{}", name(), detail.size),
        Kind::Reference | Kind::Zval => format!("reference type_sources={}", detail.size),
    };
    if node.refcount != 0 {
        text += &format!(" refcount={}", node.refcount);
    }
    for (flag, _) in node.flags.iter_names() {
        text += &format!(" {}", flag.to_lowercase());
    }
    if detail.root_index != 0 || node.flags.contains(Flags::BUFFERED) {
        text += &format!(" root={}", detail.root_index);
    }
    if node.color != Default::default() {
        text += &format!(" {}", <&str>::from(node.color));
    }
    text
}
