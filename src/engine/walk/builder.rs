//! Turns edges into a graph, breadth first. The graph's own nodes are the queue, so depth costs nothing.

use std::collections::hash_map::Entry;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::{Bounds, nodes, texts::RecentTexts};
use crate::{
    engine::{
        edges::{self, Holder, Place, Sink},
        sys,
        view::{Frame, Function, Header, Key, Object, OpArray, Str, Value, View},
    },
    graph::{Detail, Flags, Graph, Kind, Label, Node, NodeId, TextId},
};

/// What a walk allocates besides the graph.
#[derive(Default)]
pub struct Memory {
    /// The root stands for "none yet".
    by_handle: Vec<NodeId>,
    by_address: FxHashMap<u64, NodeId>,
    /// Edges to holders, kept back until their source has no more, so that its edges stay together.
    parts: Vec<(Label, NodeId)>,
    name: Vec<u8>,
}

/// With `VALUES`, it shows scalars, uncounted values and details. Without, it makes a snapshot.
pub struct Builder<'a, 'g, const VALUES: bool> {
    graph: &'g mut Graph,
    memory: &'g mut Memory,
    /// The node whose edges are arriving.
    current: NodeId,
    /// The first node that was not expanded yet.
    next: u32,
    text_limit: usize,
    /// How many more edges the current node may have.
    room: u32,
    was_cut: bool,
    is_described: bool,
    /// A value with refcount 1 has one holder, so it is met once unless the walk starts at it.
    starts_at_holders: bool,
    recent: Option<RecentTexts>,
    /// By its oplines: one closure of each piece of code, and its origin.
    closures: FxHashMap<*mut sys::zend_op, (OpArray<'a>, TextId)>,
}

impl<'a, 'g, const VALUES: bool> Builder<'a, 'g, VALUES> {
    pub fn new(graph: &'g mut Graph, memory: &'g mut Memory, text_limit: usize) -> Self {
        assert_eq!(graph.node_count(), 1, "the walk needs an empty graph");
        memory.by_handle.clear();
        memory.by_address.clear();
        Self {
            graph,
            memory,
            current: NodeId::ROOT,
            next: 1,
            text_limit,
            room: u32::MAX,
            was_cut: false,
            is_described: false,
            starts_at_holders: true,
            recent: (!VALUES).then(RecentTexts::default),
            closures: FxHashMap::default(),
        }
    }

    /// Also records bytes, origins and what was cut.
    pub fn described(self) -> Self {
        Self { is_described: true, ..self }
    }

    pub fn starting_inside(self) -> Self {
        Self { starts_at_holders: false, ..self }
    }

    pub fn take_closure_code(&mut self) -> Vec<OpArray<'a>> {
        self.closures.drain().map(|(_, (code, _))| code).collect()
    }

    /// Gives `id` the edges that `fill` sends.
    #[inline(always)]
    pub fn fill(&mut self, id: NodeId, fill: impl FnOnce(&mut Self)) {
        let (outer, first_part) = (std::mem::replace(&mut self.current, id), self.memory.parts.len());
        fill(self);
        if self.memory.parts.len() > first_part {
            self.memory.parts.drain(first_part..).for_each(|(label, part)| self.graph.add_edge(id, label, part));
        }
        self.current = outer;
    }

    /// The node that was added last.
    pub fn newest(&self) -> NodeId {
        NodeId(self.graph.node_count() as u32 - 1)
    }

    /// Makes sure that the object has a node.
    #[inline]
    pub fn include(&mut self, object: Object<'a>) {
        self.node(Value::Object(object), object.header());
    }

    #[inline]
    fn expand(&mut self, id: NodeId) {
        let node = self.graph.node(id);
        if node.kind != Kind::String {
            // SAFETY: the graph was empty when this walk began, and the walk runs no PHP code.
            let value = unsafe { nodes::value_of(node) };
            self.fill(id, |sink| edges::of(value, sink));
        }
    }

    pub fn expand_all(&mut self) {
        while (self.next as usize) < self.graph.node_count() {
            self.next += 1;
            self.expand(NodeId(self.next - 1));
        }
    }

    /// Expands the references among the nodes from `first` on.
    pub fn expand_references(&mut self, first: NodeId) {
        for id in (first.0..self.graph.node_count() as u32).map(NodeId) {
            if self.graph.node(id).kind == Kind::Reference {
                self.expand(id);
            }
        }
    }

    pub fn expand_within(&mut self, bounds: Bounds) {
        let mut level = 0;
        while (self.next as usize) < self.graph.node_count() {
            self.room = u32::MAX;
            self.expand_references(NodeId(self.next));
            let first = std::mem::replace(&mut self.next, self.graph.node_count() as u32);
            for id in (first..self.next).map(NodeId) {
                if self.graph.node(id).kind != Kind::Reference {
                    (self.room, self.was_cut) = (if level < bounds.depth { bounds.elements } else { 0 }, false);
                    self.expand(id);
                    if self.was_cut {
                        self.graph.node_mut(id).flags |= Flags::TRUNCATED;
                    }
                }
            }
            level += 1;
        }
    }

    #[inline(always)]
    fn node(&mut self, value: Value<'a>, header: Header<'a>) -> NodeId {
        let fresh = NodeId(self.graph.node_count() as u32);
        if let Value::Object(object) = value {
            let (known, handle) = (&mut self.memory.by_handle, object.handle() as usize);
            if handle >= known.len() {
                known.resize(handle + 64, NodeId::ROOT);
            }
            if known[handle] != NodeId::ROOT {
                return known[handle];
            }
            known[handle] = fresh;
        } else if !header.has_one_holder() || !self.starts_at_holders {
            match self.memory.by_address.entry(header.address()) {
                Entry::Occupied(known) => return *known.get(),
                Entry::Vacant(unknown) => unknown.insert(fresh),
            };
        }
        self.add_node(value, header)
    }

    fn add_node(&mut self, value: Value<'a>, header: Header<'a>) -> NodeId {
        let mut node = nodes::counted(value, header);
        match value {
            Value::String(string) => {
                let text = string.as_bytes();
                node.name = self.graph.add_text(&text[..text.len().min(self.text_limit)]);
                node.flags.set(Flags::TRUNCATED, self.is_described && text.len() > self.text_limit);
            }
            Value::Object(object) => node.name = self.name(object.class().name()),
            Value::Resource(resource) => node.name = self.graph.add_text(resource.type_name()),
            _ => {}
        }
        if self.is_described {
            self.describe(value, &mut node);
        }
        if VALUES { self.graph.add_detailed(node, nodes::detail(value, header)) } else { self.graph.add_node(node) }
    }

    #[inline(always)]
    fn describe(&mut self, value: Value<'a>, node: &mut Node) {
        let Value::Object(object) = value else {
            node.bytes = if VALUES || !node.flags.contains(Flags::PERSISTENT) { value.bytes() } else { 0 };
            return;
        };
        node.bytes = if VALUES { object.bytes() } else { object.block_bytes() };
        if !VALUES && !object.is_destructed() && object.class().destructor().is_some() {
            node.flags |= Flags::AWAITS_DESTRUCTOR;
        }
        if object.is_freed() {
            return;
        }
        if let Some(code) = object.closure_function().and_then(Function::op_array) {
            node.origin = self.closure_origin(code);
        } else if let Some(generator) = object.as_generator() {
            // SAFETY: a generator owns its frame until it finishes.
            let function = unsafe { Frame::nullable(generator.execute_data) }.and_then(Frame::function);
            node.origin = function.map_or_else(TextId::default, |function| self.function_name(function));
        }
    }

    fn closure_origin(&mut self, code: OpArray<'a>) -> TextId {
        let graph = &mut *self.graph;
        let describe = || {
            let path = code.file().map_or(&[][..], Str::as_bytes);
            let (file, mut line) = (path.rsplit_str("/").next().unwrap_or(path), itoa::Buffer::new());
            (code, graph.add_joined(&[file, b":", line.format(code.raw().line_start).as_bytes()]))
        };
        self.closures.entry(code.raw().opcodes).or_insert_with(describe).1
    }

    fn function_name(&mut self, function: Function) -> TextId {
        let mut name = std::mem::take(&mut self.memory.name);
        name.clear();
        function.write_name(&mut name);
        let id = self.text(&name, function.name().map_or(0, |name| name.raw().h));
        self.memory.name = name;
        id
    }

    #[inline(always)]
    fn text(&mut self, text: &[u8], hash: u64) -> TextId {
        match &mut self.recent {
            Some(recent) if !VALUES => recent.add(self.graph, text, hash),
            _ => self.graph.add_text(text),
        }
    }

    #[inline(always)]
    fn name(&mut self, name: Str) -> TextId {
        self.text(name.as_bytes(), name.raw().h)
    }

    fn words(&mut self, words: &'static str) -> TextId {
        self.text(words.as_bytes(), words.as_ptr().addr() as u64)
    }

    #[inline(always)]
    fn label(&mut self, place: Place<'a>) -> Label {
        match place {
            Place::Part => Label::Part,
            Place::Variable(name) => Label::Variable(self.name(name)),
            Place::Element(Key::Int(index)) => self.graph.index_label(index),
            Place::Element(Key::String(key)) => {
                let text = key.as_bytes();
                let limit = if self.is_described { self.text_limit } else { usize::MAX };
                Label::Key(self.text(&text[..text.len().min(limit)], key.raw().h))
            }
            Place::KeyString | Place::NameString => Label::KeyString,
            Place::Slot(class, index) => {
                Label::Property(class.slot_info(index).map_or_else(TextId::default, |info| self.name(info.key())))
            }
            Place::DynamicProperty(Key::String(name)) => Label::Property(self.name(name)),
            Place::DynamicProperty(Key::Int(name)) => {
                Label::Property(self.graph.add_text(itoa::Buffer::new().format(name).as_bytes()))
            }
            Place::StaticProperty(info) => {
                Label::StaticProperty(self.graph.add_joined(&[info.class().short_name(), b"::$", info.name()]))
            }
            Place::Constant(Some(class), name) => {
                Label::Constant(self.graph.add_joined(&[class.short_name(), b"::", name.as_bytes()]))
            }
            Place::Constant(None, name) => Label::Constant(self.name(name)),
            Place::Referent => Label::Referent,
            Place::This | Place::BorrowedThis => Label::This,
            Place::Argument(number) => Label::Argument(number),
            Place::Temporary(line) => Label::Temporary(line),
            Place::Loop(line) => Label::Loop(line),
            Place::Internal(words) => Label::Internal(self.words(words)),
            Place::Weak(words) => Label::Weak(self.words(words)),
            Place::WeakMapValue => Label::WeakMapValue,
        }
    }

    /// Takes the room for one edge, if there is any.
    #[inline(always)]
    fn admit(&mut self) -> bool {
        self.was_cut |= self.room == 0;
        self.room = self.room.saturating_sub(1);
        !self.was_cut
    }

    #[inline(always)]
    fn shown_target(&mut self, place: Place<'a>, value: Value<'a>) -> Option<NodeId> {
        let is_shown = match (place, value) {
            (Place::NameString, _) | (_, Value::Undefined | Value::Indirect(_) | Value::Internal) => false,
            (Place::KeyString, _) => self.room > 0,
            (Place::Referent, _) => true,
            _ => self.admit(),
        };
        if !is_shown {
            return None;
        }
        match value.header() {
            Some(header) => Some(self.node(value, header)),
            None => nodes::scalar(value).map(|node| self.graph.add_node(node)),
        }
    }

    #[inline(always)]
    fn held_target(&mut self, place: Place<'a>, value: Value<'a>) -> Option<NodeId> {
        let header = value.header().filter(|header| !header.is_immutable())?;
        match place {
            Place::BorrowedThis => None,
            Place::KeyString | Place::NameString if header.refcount() == 1 => {
                self.owns(|| if header.is_persistent() { 0 } else { value.bytes() });
                None
            }
            _ => Some(self.node(value, header)),
        }
    }
}

impl<'a, const VALUES: bool> Sink<'a> for Builder<'a, '_, VALUES> {
    const IS_SNAPSHOT: bool = !VALUES;

    #[inline(always)]
    fn edge(&mut self, place: Place<'a>, value: Value<'a>) {
        if let Some(target) = if VALUES { self.shown_target(place, value) } else { self.held_target(place, value) } {
            let label = self.label(place);
            self.graph.add_edge(self.current, label, target);
        }
    }

    fn holder(&mut self, place: Place<'a>, holder: Holder<'a>, fill: impl FnOnce(&mut Self)) {
        if VALUES && !self.admit() {
            return;
        }
        let id = match holder {
            Holder::Frame(frame) if VALUES => self.graph.add_detailed(
                Node { kind: Kind::Frame, ..Node::default() },
                Detail { size: frame.line().into(), ..Detail::default() },
            ),
            Holder::Frame(_) => self.graph.add_node(Node { kind: Kind::Frame, ..Node::default() }),
            _ => self.graph.add_node(Node::default()),
        };
        self.fill(id, fill);
        let node = self.graph.node(id);
        if node.kind == Kind::Holder && node.bytes == 0 && self.graph.edges(id).is_empty() {
            return self.graph.pop_node();
        }
        self.graph.node_mut(id).name = match holder {
            Holder::Named(name) => self.words(name),
            Holder::Unordered(name) => {
                self.graph.sort_edges(id);
                self.words(name)
            }
            Holder::Frame(frame) => frame.function().map_or_else(TextId::default, |found| self.function_name(found)),
            Holder::Statics(function) => self.function_name(function),
        };
        let label = self.label(place);
        self.memory.parts.push((label, id));
    }

    #[inline(always)]
    fn owns(&mut self, bytes: impl FnOnce() -> u64) {
        if !VALUES {
            self.graph.node_mut(self.current).bytes += bytes();
        }
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        VALUES && self.was_cut
    }
}
