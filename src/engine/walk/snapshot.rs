//! The walk over the whole heap.

use rustc_hash::FxHashSet;

use super::{
    builder::{Builder, Memory},
    collector_status, nodes,
};
use crate::{
    engine::{
        edges::{Holder, Place, Sink, code, roots, roots::Declared},
        sys,
        view::{Class, Frame, Object, Value, Zval, memory},
    },
    graph::{
        Graph, NodeId,
        census::{Census, Collector, Facts},
        holder,
        text::printable,
    },
};

/// How much of each string and key a snapshot keeps.
const TEXT_LIMIT: usize = 1024;

/// Calls inside `innermost` are left out. Unless `is_settled`, the engine was stopped in the middle of an opline.
pub fn take(innermost: Option<Frame>, is_settled: bool) -> Census {
    let mut facts = facts();
    let (mut graph, mut memory) = (Graph::default(), Memory::default());
    let mut builder = Builder::<false>::new(&mut graph, &mut memory, TEXT_LIMIT).described();
    builder.fill(NodeId::ROOT, |sink| {
        roots::script(innermost, is_settled, Declared::Anywhere, sink);
        roots::engine(sink);
        sink.holder(Place::Part, Holder::Named(holder::OBJECT_STORE), |sink| sink.owns(roots::object_store_bytes));
    });
    builder.expand_all();

    let mut classes = FxHashSet::default();
    for object in Object::all() {
        if classes.insert(object.class().as_ptr()) {
            facts
                .supertypes
                .entry(printable(object.class().short_name()))
                .or_default()
                .extend(supertypes(object.class()));
        }
        // An extension's object that nothing holds yet may be the one whose construction was stopped.
        if is_settled || object.handlers().offset == 0 || object.header().refcount() > 1 {
            builder.include(object);
        }
    }
    builder.expand_all();

    let running = innermost.into_iter().flat_map(Frame::outwards).filter_map(Frame::op_array);
    let other_code = builder.take_closure_code().into_iter().chain(running);
    builder.fill(NodeId::ROOT, |sink| {
        sink.holder(Place::Part, Holder::Named(holder::COMPILED_CODE), |sink| code::edges(other_code, sink));
    });
    builder.expand_all();
    facts.supertypes.retain(|_, supertypes| !supertypes.is_empty());
    Census { graph, facts }
}

/// The array or object of which a slot is an entry.
pub struct Container {
    pub node: NodeId,
    /// The bytes of the entry's key, if nothing else holds it.
    pub key_bytes: u64,
}

/// As [`take`], and also finds the table that contains a slot.
pub fn take_around(innermost: Option<Frame>, slot: Zval) -> (Census, Option<Container>) {
    let census = take(innermost, true);
    let container = census.graph.ids().find_map(|node| {
        // SAFETY: the graph was made just now.
        let table = match unsafe { nodes::value_of(census.graph.node(node)) } {
            Value::Array(array) => array,
            Value::Object(object) if !object.is_freed() => object.properties()?,
            _ => return None,
        };
        let key = table.key_of(slot)?.as_string().filter(|key| key.header().has_one_holder());
        Some(Container { node, key_bytes: key.map_or(0, |key| key.bytes()) })
    });
    (census, container)
}

fn supertypes(class: Class) -> impl Iterator<Item = String> {
    class.lineage().skip(1).chain(class.interfaces().iter().copied()).map(|other| printable(other.short_name()))
}

fn facts() -> Facts {
    let status = collector_status();
    Facts {
        usage: memory::usage(),
        collector: Collector {
            // SAFETY: reads a flag.
            is_enabled: unsafe { sys::gc_enabled() },
            frees_weak_map_cycles: cfg!(php_weak_map_cycles),
            runs: status.runs,
            collected: status.collected,
            threshold: status.threshold,
            roots: status.num_roots,
        },
        has_values: true,
        supertypes: Default::default(),
    }
}
