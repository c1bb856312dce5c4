//! PHP 5's state as a graph: holders point to zvals, and each zval has an edge to its value.

use rustc_hash::FxHashMap;

use super::{
    core::{Heap, Holder, Key, Table, Value, Zval},
    vm::{Frame, Program, Temporary},
};
use crate::{
    graph::{Detail, Extent, Flags, Graph, Kind, Label, Node, NodeId, TextId},
    model::observer::State,
    zend::{
        class::ClassId,
        code::{Function, Modifiers},
    },
};

pub(super) const GLOBALS: &[u8] = b"globals";

pub(super) struct Moment<'a> {
    pub heap: &'a Heap,
    pub program: &'a Program,
    pub frames: &'a [Frame],
    pub output: &'a [u8],
}

impl State for Moment<'_> {
    fn line(&self) -> u32 {
        self.frames.last().map_or(0, |frame| frame.line)
    }

    fn output(&self) -> &[u8] {
        self.output
    }

    fn root_count(&self) -> u32 {
        self.heap.roots().len() as u32
    }

    /// With [`Extent::Frame`], all that the innermost frame's variables reach.
    fn draw(&self, extent: Extent, graph: &mut Graph) {
        let mut drawing = Drawing { heap: self.heap, graph, drawn: FxHashMap::default(), pending: Vec::new() };
        let first = if extent == Extent::Whole { 0 } else { self.frames.len() - 1 };
        let frames = self.frames.iter().enumerate().skip(first);
        let mut parts: Vec<NodeId> = frames.map(|(depth, frame)| self.draw_frame(&mut drawing, depth, frame)).collect();
        if extent == Extent::Whole {
            parts.extend(self.draw_declarations(&mut drawing));
            drawing.finish();
            parts.extend(drawing.unreached());
        }
        drawing.finish();
        parts.into_iter().for_each(|part| drawing.graph.add_edge(NodeId::ROOT, Label::Part, part));
    }
}

impl Moment<'_> {
    fn function_name(&self, function: &Function, scope: Option<ClassId>) -> Vec<u8> {
        let is_closure = function.modifiers.contains(Modifiers::CLOSURE);
        let name = if is_closure { b"{closure}" } else { function.name.as_deref().unwrap_or(GLOBALS) };
        match scope.and_then(|scope| self.program.layouts.get(&scope)) {
            Some(layout) => [&layout.class.name, b"::".as_slice(), name].concat(),
            None => name.to_vec(),
        }
    }

    fn draw_frame(&self, drawing: &mut Drawing<'_>, depth: usize, frame: &Frame) -> NodeId {
        let mut holds = drawing.labelled(&frame.variables, Label::Variable);
        holds.extend(frame.call.this.map(|this| (Label::This, this)));
        for call in std::iter::once(&frame.call).chain(&frame.pending) {
            holds.extend(call.arguments.iter().zip(0..).map(|(&argument, index)| (Label::Argument(index), argument)));
        }
        holds.extend(frame.temporaries.iter().filter_map(|temporary| match temporary {
            Temporary::Zval(zval, _) => Some((Label::Temporary(frame.line), *zval)),
            Temporary::Slot(slot) => Some((Label::Temporary(frame.line), slot.get())),
            Temporary::Loop(walk) => Some((Label::Loop(walk.line), walk.subject)),
            _ => None,
        }));
        let kind = if depth == 0 { Kind::Holder } else { Kind::Frame };
        drawing.holder(kind, &self.function_name(&frame.call.function, frame.call.scope), frame.line, holds)
    }

    /// Static variables, static properties and the defaults of properties.
    fn draw_declarations(&self, drawing: &mut Drawing<'_>) -> Vec<NodeId> {
        let mut parts = Vec::new();
        let named =
            self.program.statics.iter().filter(|(_, (function, _))| !function.modifiers.contains(Modifiers::CLOSURE));
        for (&(class, _), (function, table)) in named {
            let holds = drawing.labelled(table, Label::Variable);
            let name = [b"statics of ", &*self.function_name(function, class)].concat();
            parts.push(drawing.holder(Kind::Holder, &name, 0, holds));
        }
        for layout in self.program.layouts.values().filter(|it| it.properties.len() + it.statics.len() > 0) {
            let class = &*layout.class.name;
            let mut holds = Vec::new();
            for (property, default) in &layout.properties {
                holds.push((Label::Property(drawing.graph.add_text(&property.key)), *default));
            }
            for (property, slot) in &layout.statics {
                let name = drawing.graph.add_text(&[class, b"::$", &property.name].concat());
                holds.push((Label::StaticProperty(name), slot.get()));
            }
            parts.push(drawing.holder(Kind::Holder, &[b"class ", class].concat(), 0, holds));
        }
        parts
    }
}

struct Drawing<'a> {
    heap: &'a Heap,
    graph: &'a mut Graph,
    drawn: FxHashMap<Holder, NodeId>,
    /// Nodes that still lack their edges.
    pending: Vec<(Holder, NodeId)>,
}

impl Drawing<'_> {
    fn labelled(&mut self, table: &Table, label: fn(TextId) -> Label) -> Vec<(Label, Zval)> {
        let labelled = table.entries().map(|(key, zval)| match key {
            Key::Int(index) => (self.graph.index_label(*index), zval),
            Key::Text(text) => (label(self.graph.add_text(text)), zval),
        });
        labelled.collect()
    }

    fn holder(&mut self, kind: Kind, name: &[u8], line: u32, holds: Vec<(Label, Zval)>) -> NodeId {
        let node = Node { kind, name: self.graph.add_text(name), ..Node::default() };
        let node = self.graph.add_detailed(node, Detail { size: line.into(), ..Detail::default() });
        self.connect(node, holds);
        node
    }

    fn connect(&mut self, from: NodeId, holds: Vec<(Label, Zval)>) {
        for (label, zval) in holds {
            let target = self.node(Holder::Zval(zval));
            self.graph.add_edge(from, label, target);
        }
    }

    fn node(&mut self, holder: Holder) -> NodeId {
        if let Some(&node) = self.drawn.get(&holder) {
            return node;
        }
        let mut node = Node::default();
        let mut detail = Detail::default();
        let count = match holder {
            Holder::Zval(zval) => {
                (node.kind, node.identity, node.bytes) = (Kind::Zval, zval.serial(), self.heap[zval].value.bytes());
                node.flags.set(Flags::IS_REF, self.heap[zval].is_ref);
                &self.heap[zval].count
            }
            Holder::Object(id) => {
                let object = &self.heap[id];
                (node.kind, node.identity, detail.size) = (Kind::Object, id.serial(), object.handle.into());
                node.name = self.graph.add_text(&object.layout.class.name);
                node.flags.set(Flags::DESTRUCTED, object.is_destructed);
                &object.count
            }
        };
        (node.refcount, node.color) = (count.refcount, count.color);
        node.flags.set(Flags::BUFFERED, count.root.is_some());
        let node = self.graph.add_detailed(node, detail);
        self.drawn.insert(holder, node);
        self.pending.push((holder, node));
        node
    }

    fn finish(&mut self) {
        while let Some((holder, node)) = self.pending.pop() {
            match holder {
                Holder::Zval(zval) => {
                    let value = self.value(&self.heap[zval].value);
                    self.graph.add_edge(node, Label::Referent, value);
                }
                Holder::Object(object) => {
                    let object = &self.heap[object];
                    let mut holds = self.labelled(&object.properties, Label::Property);
                    if let Some(closure) = &object.closure {
                        holds.extend(self.labelled(&closure.variables, Label::Variable));
                        holds.extend(closure.this.map(|this| (Label::This, this)));
                    }
                    self.connect(node, holds);
                }
            }
        }
    }

    fn value(&mut self, value: &Value) -> NodeId {
        let mut node = Node { kind: value.kind(), ..Node::default() };
        match *value {
            Value::Object(object) => return self.node(Holder::Object(object)),
            Value::Bool(value) => node.identity = value.into(),
            Value::Int(value) => node.identity = value as u64,
            Value::Float(value) => node.identity = value.to_bits(),
            Value::String(ref bytes) => node.name = self.graph.add_text(bytes),
            Value::Null | Value::Array(_) => {}
        }
        let node = self.graph.add_detailed(node, Detail { size: value.size(), ..Detail::default() });
        if let Value::Array(table) = value {
            let holds = self.labelled(table, Label::Key);
            self.connect(node, holds);
        }
        node
    }

    /// A holder with weak edges to what only the object store or the root buffer knows of.
    fn unreached(&mut self) -> Option<NodeId> {
        let objects = self.heap.store().iter().filter(|&&object| !self.heap[object].is_freed);
        let mut targets = Vec::new();
        let gathered = self.heap.gathered.iter().map(|&zval| Holder::Zval(zval));
        for holder in objects.map(|&object| Holder::Object(object)).chain(self.heap.roots()).chain(gathered) {
            if !self.drawn.contains_key(&holder) {
                targets.push(self.node(holder));
                self.finish();
            }
        }
        if targets.is_empty() {
            return None;
        }
        let holder = self.holder(Kind::Holder, b"object store", 0, Vec::new());
        let label = Label::Weak(self.graph.add_text(b"unreached"));
        targets.into_iter().for_each(|target| self.graph.add_edge(holder, label, target));
        Some(holder)
    }
}
