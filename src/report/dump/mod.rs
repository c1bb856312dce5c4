//! A bounded graph as an indented tree.

mod json;

use std::fmt::Write;

pub use json::json;

use super::words;
use crate::graph::{
    Detail, Edge, Flags, Graph, Kind, Label, Node, NodeId,
    path::{self, ShortestPaths},
};

/// Characters shown of a string.
const TEXT_LIMIT: usize = 80;
const USUAL_LINE: usize = 48;
/// Deeper lines give their level as a number, and name no paths, so that the text grows no faster than the graph.
const DEEPEST_INDENT: usize = 24;

/// A value that several slots share has a mark such as `@1`. It is shown once, where it is nearest to the top.
pub fn text(graph: &Graph) -> String {
    let mut tree = Tree::new(graph);
    let mut open = vec![(NodeId::ROOT, graph.edges(NodeId::ROOT).iter())];
    while let Some((holder, edges)) = open.last_mut() {
        let (holder, edge, level) = (*holder, edges.find(|edge| is_shown(edge)), open.len() - 1);
        if let Some(edge) = edge {
            open.extend(tree.write_slot(holder, edge, level).map(|inner| (inner, graph.edges(inner).iter())));
        } else {
            tree.write_omission(holder, level);
            open.pop();
        }
    }
    tree.out
}

fn is_shown(edge: &Edge) -> bool {
    edge.label != Label::KeyString
}

struct Tree<'g> {
    graph: &'g Graph,
    paths: ShortestPaths,
    states: Vec<State>,
    marks: u32,
    out: String,
}

#[derive(Clone, Copy, Default)]
struct State {
    slots: u32,
    level: usize,
    mark: u32,
    is_written: bool,
}

impl<'g> Tree<'g> {
    fn new(graph: &'g Graph) -> Self {
        let paths = ShortestPaths::preferring(graph, |_, edge| is_shown(edge));
        let mut states = vec![State::default(); graph.node_count()];
        for &id in paths.order() {
            states[id.index()].level = paths.parent(id).map_or(0, |parent| states[parent.index()].level + 1);
            for edge in graph.edges(id).iter().filter(|edge| is_shown(edge)) {
                states[edge.target.index()].slots += 1;
            }
        }
        Self { graph, paths, states, marks: 0, out: String::with_capacity(USUAL_LINE * graph.node_count()) }
    }

    fn indent(&mut self, level: usize) {
        self.out.extend(std::iter::repeat_n("  ", level.min(DEEPEST_INDENT)));
        if level > DEEPEST_INDENT {
            let _ = write!(self.out, "(level {level}) ");
        }
    }

    /// Writes one line, and returns the value whose own slots come next.
    fn write_slot(&mut self, holder: NodeId, edge: &Edge, level: usize) -> Option<NodeId> {
        self.indent(level);
        match edge.label {
            Label::Part => {}
            Label::Index(index) => self.out.extend(["[", itoa::Buffer::new().format(index), "] = "]),
            label => self.out.extend([&path::place(self.graph, label), " = "]),
        }
        let mut opened = self.write_value(holder, edge.target);
        if let Some(reference) = opened.filter(|&id| self.graph.node(id).kind == Kind::Reference) {
            self.out.push_str(" → ");
            opened = self.graph.edges(reference).first().and_then(|edge| self.write_value(reference, edge.target));
        }
        let is_folded = |id: &NodeId| self.graph.edges(*id).is_empty() && is_cut(self.graph.node(*id));
        if opened.take_if(|id| is_folded(id)).is_some() {
            self.out.push_str(" …");
        }
        self.out.push('\n');
        opened
    }

    /// Returns the value if this is the place where it is shown in full.
    fn write_value(&mut self, holder: NodeId, id: NodeId) -> Option<NodeId> {
        let (node, detail) = (self.graph.node(id), self.graph.detail(id));
        let state = &mut self.states[id.index()];
        // Every equal literal is one and the same, which would only be noise.
        let is_literal =
            node.flags.contains(Flags::INTERNED) || (node.flags.contains(Flags::IMMUTABLE) && detail.size == 0);
        let is_shared = state.slots > 1 && !is_literal;
        write_headline(self.graph, id, &mut self.out);
        if is_shared {
            if state.mark == 0 {
                self.marks += 1;
                state.mark = self.marks;
            }
            let _ = write!(self.out, " @{}", state.mark);
            if state.is_written || self.paths.parent(id) != Some(holder) {
                if state.level <= DEEPEST_INDENT {
                    let path = self.paths.describe(self.graph, id);
                    let is_single = self.graph.edges(NodeId::ROOT)[0].label == Label::Part;
                    let _ = write!(self.out, " same as {}{path}", if is_single { "$value" } else { "" });
                }
                return None;
            }
            state.is_written = true;
        }
        write_facts(node, detail, &mut self.out);
        Some(id)
    }

    fn write_omission(&mut self, holder: NodeId, level: usize) {
        let node = self.graph.node(holder);
        if is_cut(node) {
            self.indent(level);
            let shown = self.graph.edges(holder).iter().filter(|edge| is_shown(edge)).count() as u64;
            let _ = match node.kind {
                Kind::Array => {
                    writeln!(self.out, "… {} more", words::number(self.graph.detail(holder).size.saturating_sub(shown)))
                }
                _ => writeln!(self.out, "… more"),
            };
        }
    }
}

fn is_cut(node: &Node) -> bool {
    node.kind != Kind::String && node.flags.contains(Flags::TRUNCATED)
}

fn write_headline(graph: &Graph, id: NodeId, out: &mut String) {
    let (node, mut digits) = (graph.node(id), itoa::Buffer::new());
    let size = digits.format(graph.detail(id).size);
    let literal = || words::literal(graph, id, TEXT_LIMIT).unwrap_or_else(|| words::printable(graph.name(id)));
    match node.kind {
        Kind::Int => out.push_str(itoa::Buffer::new().format(node.identity as i64)),
        Kind::String => out.extend(["string(", size, ") ", &literal()]),
        Kind::Array => out.extend(["array(", size, ")"]),
        Kind::Object => out.extend([&words::class_name(graph.name(id)), "#", size]),
        Kind::Resource => out.extend(["resource(", &literal(), ")#", size]),
        Kind::Reference => out.push_str("reference"),
        _ => out.push_str(&literal()),
    }
}

fn flag_names(flags: Flags) -> impl Iterator<Item = &'static str> {
    const NAMES: [(Flags, &str); 7] = [
        (Flags::INTERNED, "interned"),
        (Flags::IMMUTABLE, "immutable"),
        (Flags::PERSISTENT, "persistent"),
        (Flags::PACKED, "packed"),
        (Flags::BUFFERED, "buffered"),
        (Flags::DESTRUCTED, "destructed"),
        (Flags::WEAKLY_REFERENCED, "weakly referenced"),
    ];
    NAMES.into_iter().filter(move |(flag, _)| flags.contains(*flag)).map(|(_, name)| name)
}

fn is_counted(node: &Node) -> bool {
    matches!(node.kind, Kind::String | Kind::Array | Kind::Object | Kind::Resource | Kind::Reference)
        && !node.flags.intersects(Flags::INTERNED | Flags::IMMUTABLE)
}

/// ` (refcount 2, 376 bytes, packed)`, or nothing for a scalar.
fn write_facts(node: &Node, detail: Detail, out: &mut String) {
    let mut separator = " (";
    let mut fact = |name: &str, value: &str| out.extend([std::mem::replace(&mut separator, ", "), name, value]);
    if is_counted(node) {
        fact("refcount ", itoa::Buffer::new().format(node.refcount));
        match node.kind {
            Kind::Reference if detail.size > 0 => fact("typed", ""),
            Kind::Reference => {}
            _ => fact(itoa::Buffer::new().format(node.bytes), " bytes"),
        }
    }
    if !node.flags.is_empty() {
        flag_names(node.flags).for_each(|name| fact(name, ""));
    }
    if separator == ", " {
        out.push(')');
    }
}
