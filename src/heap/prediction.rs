//! What `unset` would do.

use super::{Snapshot, held, rehearsal::Rehearsal};
use crate::graph::{Flags, Kind, NodeId};

#[derive(Default)]
pub struct Prediction {
    pub freed_bytes: u64,
    /// What the next run of the collector would free, beyond what it would have freed anyway.
    pub garbage_bytes: u64,
    /// The classes whose destructors would run at once, in order.
    pub destructors: Vec<String>,
    /// Those that would wait for the collector.
    pub deferred_destructors: Vec<String>,
}

impl Snapshot {
    /// What giving up one hold on a value would do, if destructors changed nothing.
    pub fn predict_release(&self, id: NodeId) -> Prediction {
        let mut rehearsal = Rehearsal::new(&self.graph, self.facts.collector);
        let freed = rehearsal.release(id);
        let mut suspects = std::mem::take(&mut rehearsal.survivors);
        suspects.extend(self.values().filter(|&id| self.is_garbage(id)));
        let garbage = rehearsal.find_garbage(&suspects);
        let mut collected = rehearsal.destroy(&garbage);
        collected.retain(|&id| !self.is_garbage(id));

        let bytes = |ids: &[NodeId]| ids.iter().map(|&id| self.graph.node(id).bytes).sum();
        let destructors = |ids: &[NodeId]| {
            let awaiting = ids.iter().filter(|&&id| self.graph.node(id).flags.contains(Flags::AWAITS_DESTRUCTOR));
            awaiting.map(|&id| self.type_name(id)).collect()
        };
        Prediction {
            freed_bytes: bytes(&freed),
            garbage_bytes: bytes(&collected),
            destructors: destructors(&freed),
            deferred_destructors: destructors(&collected),
        }
    }

    /// Whether a write into this container would first copy it, or an array around it, and so release nothing.
    pub fn is_copied_on_write(&self, container: NodeId) -> bool {
        let graph = &self.graph;
        let is_array = |id: &NodeId| graph.node(*id).kind == Kind::Array;
        let holder = |&inner: &NodeId| graph.ids().find(|&outer| held(graph, outer).any(|target| target == inner));
        std::iter::successors(Some(container), holder).take_while(is_array).any(|id| graph.node(id).refcount > 1)
    }
}
