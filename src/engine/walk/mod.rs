//! The walk that copies live values into a [`Graph`].

mod builder;
mod chain;
mod nodes;
mod scope;
pub mod snapshot;
mod texts;

use builder::{Builder, Memory};
pub use chain::{Link, chain};
pub use scope::scope;

use super::{
    edges::{Holder, Place, Sink, frame, roots, roots::Declared},
    sys,
    view::{Frame, Object, Value, Zval},
};
use crate::graph::{Extent, FRAME_TEXT_LIMIT, Graph, NodeId, holder};

/// Most values that are looked at have fewer nodes, and growing to this size would cost more than walking them.
const SMALL_VALUE: usize = 24;

/// How much of a value to show. What loses edges or text to a bound is marked `TRUNCATED`.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// How many levels of arrays and objects show their contents. References are not a level.
    pub depth: u32,
    /// Edges of each array or object.
    pub elements: u32,
    /// Bytes of each string and key.
    pub text: usize,
}

/// One slot's value, at the end of the root's only edge. Counts are as stored: the caller discounts its own holds.
pub fn value(slot: Zval, bounds: Bounds) -> Graph {
    bounded(bounds, |builder| builder.edge(Place::Part, slot.value()))
}

fn bounded<'a>(bounds: Bounds, start: impl FnOnce(&mut Builder<'a, '_, true>)) -> Graph {
    let (mut graph, mut memory) = (Graph::with_capacity(SMALL_VALUE), Memory::default());
    let mut builder = Builder::new(&mut graph, &mut memory, bounds.text).described().starting_inside();
    start(&mut builder);
    builder.expand_within(bounds);
    graph
}

fn visible_variables<'a>(innermost: Option<Frame<'a>>, sink: &mut impl Sink<'a>) {
    match innermost.into_iter().flat_map(Frame::outwards).find(|frame| frame.op_array().is_some()) {
        Some(user) => frame::variables(user, sink),
        None => roots::global_variables(sink),
    }
}

/// Draws the running script again and again, keeping its allocations.
#[derive(Default)]
pub struct Walker(Memory);

impl Walker {
    /// Adds the values to an empty graph, in the shape that `graph` documents. Calls inside `innermost` are left out.
    pub fn draw(&mut self, extent: Extent, innermost: Option<Frame>, graph: &mut Graph) {
        match extent {
            Extent::Frame => {
                let mut builder = Builder::<true>::new(graph, &mut self.0, FRAME_TEXT_LIMIT);
                visible_variables(innermost, &mut builder);
                builder.expand_references(NodeId::ROOT);
            }
            Extent::Whole => {
                let mut builder = Builder::<true>::new(graph, &mut self.0, usize::MAX);
                builder.fill(NodeId::ROOT, |sink| {
                    roots::script(innermost, true, Declared::InThisRequest, sink);
                    sink.holder(Place::Part, Holder::Named(holder::OBJECT_STORE), |sink| {
                        Object::all().for_each(|object| sink.edge(Place::Weak("handle"), Value::Object(object)));
                    });
                });
                builder.expand_all();
            }
        }
    }
}

/// What the cycle collector says about itself.
fn collector_status() -> sys::zend_gc_status {
    // SAFETY: the struct is plain numbers, which the call fills in.
    unsafe {
        let mut status = std::mem::zeroed();
        sys::zend_gc_get_status(&mut status);
        status
    }
}

/// How many possible roots of cycles are buffered.
pub fn root_count() -> u32 {
    collector_status().num_roots
}
