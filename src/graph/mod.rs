//! The owned graph of values that the engine and the model produce and everything else reads.
#![forbid(unsafe_code)]

mod label;
mod node;

pub use label::Label;
pub use node::{Detail, Flags, Kind, Node};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NodeId(pub u32);

impl NodeId {
    pub const ROOT: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Bytes stored in a graph. The default is the empty text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub label: Label,
    pub target: NodeId,
}

/// How much of a running script a graph shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extent {
    /// Everything reachable from frames, statics, constants and the object store.
    Whole,
    /// The variables of the current frame and what they hold directly, seen through references.
    Frame,
}

/// Node 0 is the root. Each node's edges are added in one go, in any order of nodes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Graph {
    nodes: Vec<Node>,
    /// Empty, or shorter than `nodes`, where details were not recorded.
    details: Vec<Detail>,
    edge_ranges: Vec<(u32, u32)>,
    edges: Vec<Edge>,
    text: bstr::BString,
    text_ends: Vec<usize>,
}

impl Default for Graph {
    fn default() -> Self {
        Self {
            nodes: vec![Node::default()],
            details: Vec::new(),
            edge_ranges: vec![(0, 0)],
            edges: Vec::new(),
            text: bstr::BString::default(),
            text_ends: vec![0],
        }
    }
}

impl Graph {
    /// Back to the root alone, keeping the allocations.
    pub fn clear(&mut self) {
        self.nodes.truncate(1);
        self.details.clear();
        self.edge_ranges.truncate(1);
        self.edge_ranges[0] = (0, 0);
        self.edges.clear();
        self.text.clear();
        self.text_ends.truncate(1);
    }

    pub fn add_node(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.edge_ranges.push((0, 0));
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn add_detailed(&mut self, node: Node, detail: Detail) -> NodeId {
        self.details.resize(self.nodes.len(), Detail::default());
        self.details.push(detail);
        self.add_node(node)
    }

    /// No other node's edge may be added between two edges of `from`.
    pub fn add_edge(&mut self, from: NodeId, label: Label, target: NodeId) {
        let next = self.edges.len() as u32;
        let (start, end) = &mut self.edge_ranges[from.index()];
        if start == end {
            *start = next;
        } else {
            debug_assert_eq!(*end, next, "a node's edges must be added together");
        }
        *end = next + 1;
        self.edges.push(Edge { label, target });
    }

    /// Stores a copy, without looking for an earlier one.
    pub fn add_text(&mut self, text: &[u8]) -> TextId {
        self.text.extend_from_slice(text);
        self.text_ends.push(self.text.len());
        TextId(self.text_ends.len() as u32 - 1)
    }

    pub fn index_label(&mut self, key: i64) -> Label {
        match u32::try_from(key) {
            Ok(index) => Label::Index(index),
            Err(_) => Label::WideIndex(self.add_text(itoa::Buffer::new().format(key).as_bytes())),
        }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }

    pub fn detail(&self, id: NodeId) -> Detail {
        self.details.get(id.index()).copied().unwrap_or_default()
    }

    pub fn edges(&self, id: NodeId) -> &[Edge] {
        let (start, end) = self.edge_ranges[id.index()];
        &self.edges[start as usize..end as usize]
    }

    pub fn text(&self, id: TextId) -> &[u8] {
        let index = id.0 as usize;
        &self.text[self.text_ends[index.saturating_sub(1)]..self.text_ends[index]]
    }

    pub fn name(&self, id: NodeId) -> &[u8] {
        self.text(self.node(id).name)
    }
}
