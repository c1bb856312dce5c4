//! The owned graph of values that the engine and the model produce and everything else reads.
//!
//! # The shape of a running script
//!
//! The engine's walk and the model both give [`Extent::Whole`] this shape. The numbering of nodes means nothing;
//! the order of each node's edges does. The root has a `Part` edge to each of these, named as in [`holder`]. A
//! `Holder` without edges is left out, at any level.
//!
//! | Holder | Edges, in order |
//! |---|---|
//! | globals | `Variable` for each entry of the symbol table, in its order, superglobals included |
//! | a `Frame` for each running call, outermost first | see below |
//! | static properties | `StaticProperty`, sorted by text: initialised user classes, each slot under the class that declares it |
//! | static variables | `Part`, sorted by name, to a holder named like a frame for each function, method and running top-level code whose run-time table exists; from there `Variable` in table order |
//! | constants | `Constant`, sorted by text: user constants, and evaluated constants and enum cases under the user class that declares them |
//! | error handlers, exception handlers | `Index(n)` to the callable as given: the saved ones from the oldest, then the current one. An empty place keeps its number |
//! | autoloaders | `Index(n)` to the closure or object, if it has one; then `This` if the list also holds a closure's `$this`, or an invokable object again |
//! | shutdown functions | `Index(n)` to a holder without a name: `Internal("callback")` to the callable as given (from 8.5 to the closure only, then `This` to any object), then `Argument(n)` |
//! | output handlers | `Index(level)` to the callable as given |
//! | header callback | `Internal("callback")` |
//! | object store | `Weak("handle")` to every live object in handle order, the iterators of `foreach` included |
//!
//! A `Frame` is named `function`, `Class::method`, `{closure}`, or `{main}` for any top-level code. `Detail::size` is
//! its line, 0 in an internal function. Its edges:
//!
//! 1. `Variable` in slot order, or in table order once it has a symbol table. Top-level code has none: its variables
//!    are the globals, or those of the function that included it.
//! 2. `This`, whether or not it holds a count; `Internal("closure")` to the closure being run.
//! 3. `Argument(n)` for those beyond the parameters, and all of an internal function's; `Internal("named arguments")`.
//! 4. `Temporary` or `Loop` for each live range that covers its opline, in the order of the ranges, with the line of
//!    the opline before the range. Ropes and `@` have none. Then for each `finally` block being run,
//!    `Internal("pending exception")` and `Internal("pending return value")`.
//! 5. For each call being prepared, innermost first: what 2 and 3 give, with every argument sent so far.
//!
//! A frame that an exception is unwinding has neither 4 nor 5, nor has a generator that is being destroyed.
//!
//! | Value | Node | Edges, in order |
//! |---|---|---|
//! | undefined, or an unevaluated constant expression | none, and no edge leads to it | |
//! | null, bool, int, float | one for each slot, its bits in `identity` | |
//! | string | `name` is its bytes; `INTERNED`, `PERSISTENT` (never both) | |
//! | array | `IMMUTABLE`, `PERSISTENT`, `PACKED`, `COLLECTABLE` (never when immutable), `BUFFERED` | `Index`, `WideIndex` or `Key` for each element, after a `KeyString` where the key is counted. `IS_INDIRECT` entries are left out |
//! | reference | `BUFFERED`; `Detail::size` counts its type sources | `Referent` |
//! | object | `name` is its whole class name; `COLLECTABLE`, `BUFFERED`, `DESTRUCTED`, `WEAKLY_REFERENCED` | `Property` for the declared slots in slot order; then for the dynamic ones while the property table has refcount 1 and is not buffered, or else one `Internal("properties")` to the table; then the following |
//! | `Closure` | | `This`; `Variable` for its static and captured variables in table order, unless it was made from a named function |
//! | `Generator` | | `Internal` for `"current value"`, `"current key"`, `"return value"` and `"yield from"`; unless it is running, a frame's edges |
//! | `Fiber` | | `Internal` for `"callback"` and `"return value"`; while suspended, `Part` to its frames, outermost first |
//! | `WeakReference` | | `Weak("referent")` |
//! | `WeakMap` | | `Weak("key")` then `WeakMapValue` for each entry |
//! | `SplObjectStorage` | | `Index(n)` then `Internal("attached data")` for each entry |
//! | SPL lists, heaps, `SplFixedArray` | | `Index(n)` |
//! | `ArrayObject`, `ArrayIterator` | | `Internal("storage")` |
//! | any other internal object | | `Internal("internal state")` to each counted value that it shows the collector |
//!
//! Each string, array, object, resource and reference is one node however many slots hold it, interned and immutable
//! ones too. `Node::bytes` is 0 in these graphs.
//!
//! [`Extent::Frame`] is the root with the `Variable` edges of the innermost user frame (for top-level code, of the
//! table that it runs in). They lead to references, with their `Referent`, and to values without edges. A string's
//! `name` is cut to [`FRAME_TEXT_LIMIT`] bytes. Nothing is marked `TRUNCATED`.
#![forbid(unsafe_code)]

pub mod census;
pub mod holder;
mod label;
mod node;
pub mod path;
mod shortest;
pub mod text;

pub use label::Label;
pub use node::{Detail, Flags, Kind, Node};
use serde::{Deserialize, Serialize};

/// How much of a string [`Extent::Frame`] shows.
pub const FRAME_TEXT_LIMIT: usize = 64;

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
        Self::with_capacity(0)
    }
}

impl Graph {
    /// With room for this many nodes, each with an edge and a short text.
    pub fn with_capacity(nodes: usize) -> Self {
        fn room<T>(capacity: usize, first: Option<T>) -> Vec<T> {
            let mut items = Vec::with_capacity(capacity);
            items.extend(first);
            items
        }
        Self {
            nodes: room(nodes, Some(Node::default())),
            details: room(nodes, None),
            edge_ranges: room(nodes, Some((0, 0))),
            edges: room(nodes, None),
            text: room(16 * nodes, None).into(),
            text_ends: room(nodes, Some(0)),
        }
    }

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

    #[inline]
    pub fn add_node(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.edge_ranges.push((0, 0));
        NodeId(self.nodes.len() as u32 - 1)
    }

    #[inline]
    pub fn add_detailed(&mut self, node: Node, detail: Detail) -> NodeId {
        self.details.resize(self.nodes.len(), Detail::default());
        self.details.push(detail);
        self.add_node(node)
    }

    /// Takes back the node that was added last, which nothing may point to.
    pub fn pop_node(&mut self) {
        self.nodes.pop();
        self.edge_ranges.pop();
        self.details.truncate(self.nodes.len());
    }

    /// Moves the earlier edges of `from` if another node's were added since, so add each node's together.
    #[inline]
    pub fn add_edge(&mut self, from: NodeId, label: Label, target: NodeId) {
        let next = self.edges.len() as u32;
        let (start, end) = &mut self.edge_ranges[from.index()];
        if *end != next {
            if start != end {
                self.edges.extend_from_within(*start as usize..*end as usize);
            }
            *start = next;
        }
        self.edges.push(Edge { label, target });
        *end = self.edges.len() as u32;
    }

    /// Orders a holder's edges by their texts, and its parts by their names.
    pub fn sort_edges(&mut self, id: NodeId) {
        let (start, end) = self.edge_ranges[id.index()];
        let mut edges = std::mem::take(&mut self.edges);
        edges[start as usize..end as usize]
            .sort_by_key(|edge| self.text(edge.label.text().unwrap_or(self.node(edge.target).name)));
        self.edges = edges;
    }

    /// Stores a copy, without looking for an earlier one.
    #[inline]
    pub fn add_text(&mut self, text: &[u8]) -> TextId {
        self.text.extend_from_slice(text);
        self.text_ends.push(self.text.len());
        TextId(self.text_ends.len() as u32 - 1)
    }

    /// Stores the pieces as one text.
    pub fn add_joined(&mut self, pieces: &[&[u8]]) -> TextId {
        pieces.iter().for_each(|piece| self.text.extend_from_slice(piece));
        self.add_text(&[])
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

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    pub fn text_count(&self) -> usize {
        self.text_ends.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    #[inline]
    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }

    pub fn detail(&self, id: NodeId) -> Detail {
        self.details.get(id.index()).copied().unwrap_or_default()
    }

    #[inline]
    pub fn edges(&self, id: NodeId) -> &[Edge] {
        let (start, end) = self.edge_ranges[id.index()];
        &self.edges[start as usize..end as usize]
    }

    #[inline]
    pub fn text(&self, id: TextId) -> &[u8] {
        let index = id.0 as usize;
        &self.text[self.text_ends[index.saturating_sub(1)]..self.text_ends[index]]
    }

    pub fn name(&self, id: NodeId) -> &[u8] {
        self.text(self.node(id).name)
    }
}
