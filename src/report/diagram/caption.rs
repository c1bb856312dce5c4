//! What a card says about its value, apart from the slots.

use bstr::ByteSlice;

use super::card::Tag;
use crate::{
    graph::{Flags, Graph, Kind, NodeId},
    report::words,
    zend::Color,
};

const MAX_NAME: usize = 48;
const MAIN: &str = "{main}";

/// Whether it is the frame of a function, and not of top-level code.
pub fn is_call(graph: &Graph, id: NodeId) -> bool {
    graph.node(id).kind == Kind::Frame && graph.name(id) != MAIN.as_bytes()
}

pub fn function_title(graph: &Graph, id: NodeId) -> String {
    // An anonymous class has its file's name after a zero byte.
    let name = match graph.name(id).split_once_str("\0") {
        Some((class, rest)) => [class, rest.rfind("::").map_or(&[], |start| &rest[start..])].concat(),
        None => graph.name(id).to_vec(),
    };
    match words::shortened(&name, MAX_NAME).into_owned() {
        name if name == MAIN => "main script".into(),
        name if name.ends_with([')', '}']) => name,
        name => name + "()",
    }
}

/// Scalars live in their zval. Interned strings and `[]` do not, but who shares them makes no difference.
pub fn is_shown_in_place(graph: &Graph, id: NodeId) -> bool {
    let node = graph.node(id);
    match node.kind {
        Kind::Null | Kind::Bool | Kind::Int | Kind::Float => true,
        Kind::String => node.flags.contains(Flags::INTERNED),
        Kind::Array => node.flags.contains(Flags::IMMUTABLE) && graph.detail(id).size == 0,
        _ => false,
    }
}

/// A zval of PHP 5 owns its string or array, so the two share a card.
pub fn content(graph: &Graph, id: NodeId) -> NodeId {
    match graph.edges(id) {
        [edge] if graph.node(id).kind == Kind::Zval => match graph.node(edge.target).kind {
            Kind::Object | Kind::Resource => id,
            _ => edge.target,
        },
        _ => id,
    }
}

pub fn type_name(kind: Kind) -> &'static str {
    if kind.is_holder() { "entry" } else { kind.into() }
}

/// `globals`, `f()`, `array(3)`, `stdClass #1`
pub fn title(graph: &Graph, id: NodeId) -> String {
    let (kind, size) = (graph.node(id).kind, graph.detail(id).size);
    match kind {
        Kind::Frame => function_title(graph, id),
        Kind::Holder if id == NodeId::ROOT => "variables".into(),
        Kind::Holder if !graph.name(id).is_empty() => words::shortened(graph.name(id), MAX_NAME).into(),
        Kind::String | Kind::Array => format!("{}({size})", type_name(kind)),
        Kind::Object | Kind::Resource => format!("{} #{size}", words::class_name(graph.name(id))),
        _ => type_name(kind).into(),
    }
}

pub fn tags(graph: &Graph, id: NodeId) -> Vec<Tag> {
    let node = graph.node(id);
    let mut tags = Vec::new();
    if node.kind == Kind::Zval {
        tags.push(Tag::plain(format!("is_ref = {}", u8::from(node.flags.contains(Flags::IS_REF)))));
    }
    let named = [
        (Flags::IMMUTABLE, "immutable"),
        (Flags::PERSISTENT, "persistent"),
        (Flags::WEAKLY_REFERENCED, "weakly referenced"),
    ];
    tags.extend(named.into_iter().filter(|(flag, _)| node.flags.contains(*flag)).map(|(_, name)| Tag::plain(name)));
    if node.kind == Kind::Reference && graph.detail(id).size > 0 {
        tags.push(Tag::plain("typed"));
    }
    let color: &str = node.color.into();
    let text = match (node.color, node.flags.contains(Flags::BUFFERED)) {
        (Color::Black, false) => return tags,
        (_, true) => format!("{color}, in root buffer"),
        (_, false) => color.into(),
    };
    tags.push(Tag { text, color: Some(node.color) });
    tags
}
