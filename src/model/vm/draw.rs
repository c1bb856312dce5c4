//! The model's state as a graph, in the shape that [`crate::graph`] describes.

use rustc_hash::FxHashSet;

use super::{
    classes::Family,
    diagnostics::Handlers,
    frame::{Extra, Frame, Presence},
    operands::{is_temporary, slot_index},
    prelude::*,
    unwinding::finally_slot,
};
use crate::{
    graph::{Detail, Extent, FRAME_TEXT_LIMIT, Graph, Kind, Label, Node, NodeId, TextId, holder},
    model::{core::Body, observer::State},
    zend::code::LiveKind,
};

impl State for Vm<'_> {
    fn line(&self) -> u32 {
        if self.is_at_end { 0 } else { Vm::line(self) }
    }

    fn output(&self) -> &[u8] {
        &self.output
    }

    fn root_count(&self) -> u32 {
        self.heap.collector.buffer.count()
    }

    fn draw(&self, extent: Extent, graph: &mut Graph) {
        let mut drawing = Drawing::new(self, graph, extent);
        match extent {
            Extent::Whole => drawing.roots(),
            Extent::Frame => self.user_frame().into_iter().for_each(|frame| drawing.frame_variables(frame)),
        }
        drawing.finish();
    }

    fn illustrate(&self, graph: &mut Graph) {
        let mut drawing = Drawing::new(self, graph, Extent::Whole);
        drawing.has_trial_counts = self.heap.collector.is_running;
        let roots = |kind| {
            let roots = self.heap.collector.buffer.slots.iter().filter_map(|root| root.id());
            roots.filter(move |&root| self.heap.is_live(root) && self.heap.cell(root).kind() == kind)
        };
        if self.heap.collector.is_running {
            drawing.inner_tables = roots(Kind::Object).filter_map(|object| self.own_table(object)).collect();
        }
        drawing.roots();
        drawing.part("root buffer", |drawing| {
            for array in roots(Kind::Array) {
                if !drawing.inner_tables.contains(&array) {
                    drawing.named(Label::Weak, b"root", Value::Array(array));
                }
            }
        });
        drawing.finish();
        for (&id, &node) in &drawing.nodes {
            drawing.graph.node_mut(node).bytes = self.heap.cell(id).bytes();
        }
    }
}

impl Vm<'_> {
    /// An object's table of properties or variables, unless it is shared.
    fn own_table(&self, object: Id) -> Option<Id> {
        let statics = self.closures.get(&object).and_then(|closure| closure.own_statics());
        let table = statics.or(self.heap.object(object).table);
        table.filter(|&table| self.heap.is_live(table) && self.heap.cell(table).refcount <= 1)
    }
}

struct Drawing<'a, 'vm> {
    vm: &'a Vm<'vm>,
    graph: &'a mut Graph,
    extent: Extent,
    /// Whether a count of 0 may be the collector's trial.
    has_trial_counts: bool,
    /// Tables that a picture shows inside their object, though the collector has buffered them.
    inner_tables: FxHashSet<Id>,
    nodes: FxHashMap<Id, NodeId>,
    unexpanded: Vec<(NodeId, Id)>,
    /// The edges of the nodes being described, the innermost holder's last.
    edges: Vec<(Label, NodeId)>,
}

impl<'a, 'vm> Drawing<'a, 'vm> {
    fn new(vm: &'a Vm<'vm>, graph: &'a mut Graph, extent: Extent) -> Self {
        let (inner_tables, nodes, unexpanded, edges) = Default::default();
        Self { vm, graph, extent, has_trial_counts: false, inner_tables, nodes, unexpanded, edges }
    }

    fn finish(&mut self) {
        self.attach(NodeId::ROOT, 0);
        while let Some((node, id)) = self.unexpanded.pop() {
            self.contents(id);
            self.attach(node, 0);
        }
    }

    fn attach(&mut self, node: NodeId, first: usize) {
        self.edges.drain(first..).for_each(|(label, target)| self.graph.add_edge(node, label, target));
    }

    fn edge(&mut self, label: Label, value: Value) {
        let scalar = |kind, identity| Node { kind, identity, ..Node::default() };
        let target = match value {
            Value::Null => self.graph.add_node(scalar(Kind::Null, 0)),
            Value::Bool(bool) => self.graph.add_node(scalar(Kind::Bool, bool.into())),
            Value::Int(int) => self.graph.add_node(scalar(Kind::Int, int as u64)),
            Value::Float(float) => self.graph.add_node(scalar(Kind::Float, float.to_bits())),
            Value::Usage { .. } => self.graph.add_node(Node { flags: Flags::UNKNOWN, ..scalar(Kind::Int, 0) }),
            Value::Clock => self.graph.add_node(Node { flags: Flags::UNKNOWN, ..scalar(Kind::Float, 0) }),
            _ => match value.id().filter(|&id| self.vm.heap.is_live(id)) {
                Some(id) => self.nodes.get(&id).copied().unwrap_or_else(|| self.add(id)),
                None => return,
            },
        };
        self.edges.push((label, target));
    }

    fn named(&mut self, label: fn(TextId) -> Label, name: &[u8], value: Value) {
        if value.is_defined() {
            let label = label(self.graph.add_text(name));
            self.edge(label, value);
        }
    }

    fn internal(&mut self, words: &str, value: Value) {
        self.named(Label::Internal, words.as_bytes(), value);
    }

    fn object(&mut self, label: Label, object: Option<Id>) {
        self.edge(label, object.map_or(Value::Undefined, Value::Object));
    }

    fn add(&mut self, id: Id) -> NodeId {
        let (vm, cell) = (self.vm, self.vm.heap.cell(id));
        let mut flags = if cell.is_counted() { cell.flags } else { cell.flags - Flags::COLLECTABLE };
        flags.set(Flags::BUFFERED, cell.root != 0);
        let mut detail = Detail { root_index: cell.root, ..Detail::default() };
        let (name, size): (&[u8], usize) = match &cell.body {
            Body::String { text, .. } if self.extent == Extent::Frame => {
                (&text[..text.len().min(FRAME_TEXT_LIMIT)], text.len())
            }
            Body::String { text, .. } => (text, text.len()),
            Body::Array(table) => {
                flags.set(Flags::PACKED, table.layout() == Layout::Packed);
                (detail.used, detail.capacity) = (table.used(), table.capacity());
                (b"", table.count() as usize)
            }
            Body::Object(object) => (&vm.loaded(object.class).class.name, object.handle as usize),
            Body::Resource(resource) => (resource.kind.unwrap_or("Unknown").as_bytes(), resource.handle as usize),
            Body::Reference(reference) => (b"", reference.constraints.len()),
        };
        let name = if name.is_empty() { TextId::default() } else { self.graph.add_text(name) };
        let refcount = if cell.is_counted() { cell.refcount } else { 0 };
        let node = Node {
            kind: cell.kind(),
            flags,
            color: cell.color,
            refcount,
            name,
            identity: id.serial(),
            ..Node::default()
        };
        let node = self.graph.add_detailed(node, Detail { size: size as u64, ..detail });
        self.nodes.insert(id, node);
        if cell.kind() == Kind::Reference || (self.extent == Extent::Whole && cell.kind() != Kind::String) {
            self.unexpanded.push((node, id));
        }
        node
    }

    /// A holder without edges is left out.
    fn holder(&mut self, label: Label, name: &[u8], fill: impl FnOnce(&mut Self)) -> Option<NodeId> {
        let first = self.edges.len();
        fill(self);
        (self.edges.len() > first).then(|| self.close_holder(label, Kind::Holder, name, 0, first))
    }

    fn close_holder(&mut self, label: Label, kind: Kind, name: &[u8], line: u32, first: usize) -> NodeId {
        let node = Node { kind, name: self.graph.add_text(name), ..Node::default() };
        let node = self.graph.add_detailed(node, Detail { size: line.into(), ..Detail::default() });
        self.attach(node, first);
        self.edges.push((label, node));
        node
    }

    fn part(&mut self, name: &str, fill: impl FnOnce(&mut Self)) {
        self.holder(Label::Part, name.as_bytes(), fill);
    }

    fn sorted_part(&mut self, name: &str, fill: impl FnOnce(&mut Self)) {
        if let Some(node) = self.holder(Label::Part, name.as_bytes(), fill) {
            self.graph.sort_edges(node);
        }
    }

    fn roots(&mut self) {
        let vm = self.vm;
        self.part(holder::GLOBALS, |drawing| drawing.variables(vm.globals));
        let is_shown = |frame: &&Frame| {
            frame.presence == Presence::Real && (frame.code.is_some() || !frame.routine().name().is_empty())
        };
        for frame in vm.frames.iter().filter(is_shown) {
            let first = self.edges.len();
            self.frame(frame, !frame.is_unwinding);
            let name = self.frame_name(frame.routine(), frame.call.callee.scope);
            self.close_holder(Label::Part, Kind::Frame, &name, frame.op().map_or(0, |op| op.line), first);
        }
        self.sorted_part(holder::STATIC_PROPERTIES, Self::static_properties);
        self.sorted_part(holder::STATIC_VARIABLES, |drawing| {
            for (routine, statics) in
                vm.program.with_statics.iter().filter_map(|routine| Some((routine, routine.statics.get()?)))
            {
                drawing.holder(Label::Part, &drawing.frame_name(routine, routine.function.scope), |drawing| {
                    drawing.variables(statics)
                });
            }
        });
        self.sorted_part(holder::CONSTANTS, Self::constants);
        self.part(holder::ERROR_HANDLERS, |drawing| drawing.handlers(&vm.diagnostics.error_handlers));
        self.part(holder::EXCEPTION_HANDLERS, |drawing| drawing.handlers(&vm.diagnostics.exception_handlers));
        self.part(holder::AUTOLOADERS, Self::autoloaders);
        self.part(holder::SHUTDOWN_FUNCTIONS, Self::shutdown_functions);
        self.part(holder::OBJECT_STORE, |drawing| {
            vm.heap.objects.iter().for_each(|object| drawing.named(Label::Weak, b"handle", Value::Object(object)));
        });
    }

    fn frame_name(&self, routine: &Routine, scope: Option<ClassId>) -> Vec<u8> {
        match scope {
            _ if routine.function.name.is_none() => text!["{main}"],
            _ if routine.is(Modifiers::CLOSURE) => text!["{closure}"],
            Some(scope) => text![self.vm.loaded(scope).name(), "::", routine.name()],
            None => routine.name().to_vec(),
        }
    }

    fn static_properties(&mut self) {
        for class in self.vm.classes.declared.iter().filter(|class| class.has_statics.get()) {
            let is_own = |property: &&Rc<Property>| {
                property.modifiers.contains(Modifiers::STATIC) && property.class == class.id()
            };
            for property in class.class.properties.iter().filter(is_own) {
                let value = self.vm.heap.get(Place::Slot(class.statics, property.slot));
                self.named(Label::StaticProperty, &text![class.name(), "::$", property.name], value);
            }
        }
    }

    fn constants(&mut self) {
        self.vm.constants.values().for_each(|(name, value)| self.named(Label::Constant, name, *value));
        for class in &self.vm.classes.declared {
            for (slot, constant) in
                (0..).zip(&class.class.constants).filter(|(_, constant)| constant.class == class.id())
            {
                let value = self.vm.heap.get(Place::Slot(class.constants, slot));
                self.named(Label::Constant, &text![class.name(), "::", constant.name], value);
            }
        }
    }

    fn handlers(&mut self, handlers: &Handlers) {
        for (index, &(handler, _)) in (0..).zip(handlers.previous.iter().chain([&handlers.current])) {
            self.edge(Label::Index(index), handler);
        }
    }

    fn autoloaders(&mut self) {
        for (index, loader) in (0..).zip(&self.vm.autoloaders) {
            let invoked = loader.callable.as_object();
            self.object(Label::Index(index), invoked.or(loader.callee.this));
            self.object(Label::This, invoked.and(loader.callee.this));
        }
    }

    fn shutdown_functions(&mut self) {
        for (index, function) in (0..).zip(&self.vm.shutdown_functions) {
            self.holder(Label::Index(index), b"", |drawing| {
                drawing.internal("callback", function.callable);
                drawing.object(
                    Label::This,
                    function.callee.this.filter(|_| drawing.vm.version.resolves_shutdown_functions()),
                );
                (0..)
                    .zip(&function.arguments)
                    .for_each(|(number, &argument)| drawing.edge(Label::Argument(number), argument));
            });
        }
    }

    fn variables(&mut self, table: Id) {
        let heap = &self.vm.heap;
        for (key, value) in heap.table(table).iter() {
            if let Key::String(_, name) = key {
                self.named(Label::Variable, name, heap.direct_value(*value));
            }
        }
    }

    fn frame_variables(&mut self, frame: &Frame) {
        if let Some(symbols) = frame.symbols {
            return self.variables(symbols);
        }
        let heap = &self.vm.heap;
        for (&name, variable) in frame.routine().variables.iter().zip(frame.variables()) {
            self.named(Label::Variable, heap.text(name), heap.get(variable));
        }
    }

    fn frame(&mut self, frame: &Frame, is_settled: bool) {
        if !frame.is_top_level() {
            self.frame_variables(frame);
        }
        let declared = if frame.code.is_some() { frame.routine().parameter_count() } else { 0 };
        self.call(&frame.call, declared as u32, &frame.call.arguments);
        if !is_settled {
            return;
        }
        self.temporaries(frame);
        for (depth, call) in frame.pending.iter().rev().enumerate() {
            let is_unpacking =
                depth == 0 && frame.op().is_some_and(|op| matches!(op.opcode, Opcode::SendUnpack | Opcode::SendArray));
            self.call(call, 0, if is_unpacking { &[] } else { &call.arguments });
        }
    }

    fn call(&mut self, call: &Call, first: u32, arguments: &[Value]) {
        self.object(Label::This, call.callee.this);
        self.internal("closure", call.callee.closure.map_or(Value::Undefined, Value::Object));
        (first..).zip(arguments).for_each(|(number, &argument)| self.edge(Label::Argument(number), argument));
        self.internal("named arguments", call.named.map_or(Value::Undefined, Value::Array));
    }

    fn temporaries(&mut self, frame: &Frame) {
        let (heap, Some(code)) = (&self.vm.heap, &frame.code) else { return };
        for range in frame.live_ranges(frame.ip).filter(|range| !frame.has_freed_early(range.slot)) {
            let line = code.ops[range.start.saturating_sub(1) as usize].line;
            match range.kind {
                LiveKind::Loop => self.edge(Label::Loop(line), heap.get(frame.slot(range.slot))),
                LiveKind::Value | LiveKind::New => self.edge(Label::Temporary(line), heap.get(frame.slot(range.slot))),
                LiveKind::Silence | LiveKind::Rope => {}
            }
        }
        let running = code
            .try_regions
            .iter()
            .filter(|region| (region.finally_op..region.finally_end).contains(&(frame.ip as u32)));
        for slot in running.map(|region| finally_slot(code, region)).filter(|&slot| !frame.has_freed_early(slot)) {
            self.internal("pending exception", heap.get(frame.slot(slot)));
            if let Some(&Extra::ReturnTo(entry)) = frame.extras.get(&slot)
                && is_temporary(code.ops[entry].op2)
            {
                self.internal("pending return value", heap.get(frame.slot(slot_index(code.ops[entry].op2))));
            }
        }
    }

    fn entries(&mut self, table: Id, is_array: bool) {
        let string_label = if is_array { Label::Key } else { Label::Property };
        let heap = &self.vm.heap;
        for (key, value) in heap.table(table).iter().filter(|entry| !matches!(entry.1, Value::Indirect(_))) {
            match key {
                Key::Int(int) => {
                    let label = self.graph.index_label(*int);
                    self.edge(label, *value);
                }
                Key::String(name, text) => {
                    if heap.cell(*name).is_counted() && is_array {
                        self.edge(Label::KeyString, key.value());
                    }
                    self.named(string_label, text, *value);
                }
            }
        }
    }

    fn contents(&mut self, id: Id) {
        let vm = self.vm;
        match &vm.heap.cell(id).body {
            // A destructor can leave its object with no holder and unfreed. The walk does not trust its contents.
            _ if vm.heap.cell(id).refcount == 0 && !self.has_trial_counts => {}
            _ if vm.heap.cell(id).is_dismantled => {}
            Body::Array(_) => self.entries(id, true),
            Body::Reference(reference) => self.edge(Label::Referent, reference.value),
            Body::Object(object) => {
                let class = vm.loaded(object.class);
                for ((property, _), &value) in class.class.slots.iter().zip(&object.slots) {
                    property.iter().for_each(|property| self.named(Label::Property, &property.key, value));
                }
                match object.table.filter(|&table| vm.heap.is_live(table)) {
                    Some(table) if self.inner_tables.contains(&table) => self.entries(table, false),
                    // The count is 0 only while the collector has it on trial.
                    Some(table) if vm.heap.cell(table).refcount <= 1 && vm.heap.cell(table).root == 0 => {
                        self.entries(table, false)
                    }
                    Some(table) => self.internal("properties", Value::Array(table)),
                    None => {}
                }
                self.insides(id, class.family);
            }
            Body::String { .. } | Body::Resource(_) => {}
        }
    }

    fn insides(&mut self, object: Id, family: Family) {
        let vm = self.vm;
        if let Some(closure) = vm.closures.get(&object) {
            self.object(Label::This, closure.this);
            closure.own_statics().into_iter().for_each(|statics| self.variables(statics));
        } else if let Some(generator) = vm.generators.get(&object) {
            let slots = generator.slots;
            let named =
                [("current value", slots.value()), ("current key", slots.key()), ("return value", slots.result())];
            for (words, slot) in named.into_iter().chain([("yield from", slots.source())]) {
                self.internal(words, vm.heap.get(slot));
            }
            self.internal("yield from", generator.delegate.map_or(Value::Undefined, Value::Object));
            let is_closing = vm.heap.cell(object).flags.contains(Flags::DESTRUCTED);
            generator.frame.iter().for_each(|frame| self.frame(frame, !is_closing && !frame.is_unwinding));
            if generator.is_finished() && vm.version.generators_keep_their_closure() {
                self.internal("closure", generator.closure.map_or(Value::Undefined, Value::Object));
            }
        } else if let Some(&referent) = vm.weak.referents.get(&object) {
            self.named(Label::Weak, b"referent", Value::Object(referent));
        } else if family == Family::WeakMap {
            for (key, value) in vm.weak_entries(object) {
                self.named(Label::Weak, b"key", Value::Object(key));
                self.edge(Label::WeakMapValue, value);
            }
        } else if let Some(wrapper) = vm.wrappers.get(&object) {
            self.internal("storage", wrapper.storage);
        } else if family == Family::IteratorWrapper {
            let counted = vm.iterator_holds(object).into_iter().filter(|&value| vm.heap.counted(value).is_some());
            counted.for_each(|value| self.internal("internal state", value));
        }
    }
}
