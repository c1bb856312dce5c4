//! The model's release and collector, run on a copy of a graph's counts.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::holds_found;
use crate::{
    graph::{Graph, Kind, Label, NodeId, census::Collector},
    model::collector::{self, Counted, Dismantle, Holds, Step, Trial, WeakEntry},
    zend::Color,
};

/// The entries of every `WeakMap`, under their map and under their key.
#[derive(Default)]
pub struct WeakEntries(FxHashMap<NodeId, SmallVec<[WeakEntry<NodeId>; 1]>>);

impl WeakEntries {
    pub fn new(graph: &Graph) -> Self {
        let mut entries = Self::default();
        for map in graph.ids() {
            for pair in graph.edges(map).windows(2).filter(|pair| pair[1].label == Label::WeakMapValue) {
                let entry = WeakEntry { map, key: pair[0].target, value: pair[1].target };
                entries.0.entry(map).or_default().push(entry);
                if entry.key != map {
                    entries.0.entry(entry.key).or_default().push(entry);
                }
            }
        }
        entries
    }

    pub fn of(&self, end: NodeId) -> &[WeakEntry<NodeId>] {
        self.0.get(&end).map_or(&[], |entries| entries)
    }
}

pub struct Rehearsal<'g> {
    graph: &'g Graph,
    collector: Collector,
    weak_entries: WeakEntries,
    counts: Vec<u32>,
    colors: Vec<Color>,
    is_freed: Vec<bool>,
    /// In the order in which they died.
    freed: Vec<NodeId>,
    /// Values that lost a hold and live on.
    pub survivors: Vec<NodeId>,
}

impl<'g> Rehearsal<'g> {
    pub fn new(graph: &'g Graph, collector: Collector) -> Self {
        // The frames of a fiber have no count of their own.
        let mut counts = holds_found(graph);
        graph.ids().for_each(|id| counts[id.index()] = counts[id.index()].max(graph.node(id).refcount));
        Self {
            graph,
            collector,
            weak_entries: WeakEntries::new(graph),
            counts,
            colors: vec![Color::Black; graph.node_count()],
            is_freed: vec![false; graph.node_count()],
            freed: Vec::new(),
            survivors: Vec::new(),
        }
    }

    /// Gives up one hold, and returns what that frees.
    pub fn release(&mut self, id: NodeId) -> Vec<NodeId> {
        collector::free(self, vec![Step::Release(id)]);
        std::mem::take(&mut self.freed)
    }

    /// Frees the garbage, and returns it with all that goes with it.
    pub fn destroy(&mut self, garbage: &[NodeId]) -> Vec<NodeId> {
        let mut steps = Vec::new();
        garbage.iter().for_each(|&id| self.dismantle(id, &mut steps));
        collector::free(self, steps);
        std::mem::take(&mut self.freed)
    }

    /// What a run of the collector would find, were these its roots.
    pub fn find_garbage(&mut self, suspects: &[NodeId]) -> Vec<NodeId> {
        let counts = self.counts.clone();
        // An entry can be garbage although its map is alive and leads to it.
        let weak_ends = self.weak_entries.0.keys().filter(|_| self.collector.frees_weak_map_cycles);
        let roots: Vec<_> = suspects.iter().chain(weak_ends).copied().filter(|id| !self.is_freed[id.index()]).collect();
        let mut trial = Trial::default();
        roots.iter().for_each(|root| self.colors[root.index()] = Color::Purple);
        roots.iter().for_each(|&root| trial.mark(self, root));
        roots.iter().for_each(|&root| trial.scan(self, root));
        while let Some(root) = trial.extra_roots.pop() {
            trial.scan(self, root);
        }
        self.counts = counts;
        self.graph.ids().filter(|id| std::mem::take(&mut self.colors[id.index()]) == Color::White).collect()
    }

    fn live_entries(&self, end: NodeId) -> impl Iterator<Item = WeakEntry<NodeId>> {
        let is_live =
            |entry: &WeakEntry<NodeId>| !self.is_freed[entry.map.index()] && !self.is_freed[entry.key.index()];
        self.weak_entries.of(end).iter().copied().filter(is_live)
    }

    /// What a node holds, other than as a `WeakMap`.
    fn plainly_held(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let edges = self.graph.edges(id).iter();
        edges.filter(|edge| edge.label.holds() && edge.label != Label::WeakMapValue).map(|edge| edge.target)
    }
}

impl Counted for Rehearsal<'_> {
    type Id = NodeId;

    fn refcount(&mut self, id: NodeId) -> &mut u32 {
        &mut self.counts[id.index()]
    }

    fn color(&mut self, id: NodeId) -> &mut Color {
        &mut self.colors[id.index()]
    }

    fn holds(&self, id: NodeId, holds: &mut Holds<NodeId>) {
        if self.graph.node(id).kind == Kind::Resource {
            return;
        }
        holds.values.extend(self.plainly_held(id));
        if self.collector.frees_weak_map_cycles {
            holds.weak_entries.extend(self.live_entries(id));
        } else {
            holds.values.extend(self.live_entries(id).filter(|entry| entry.map == id).map(|entry| entry.value));
        }
    }

    fn is_reference(&self, id: NodeId) -> bool {
        self.graph.node(id).kind == Kind::Reference
    }
}

impl Dismantle for Rehearsal<'_> {
    type Id = NodeId;
    type Chore = std::convert::Infallible;

    fn drop_hold(&mut self, id: NodeId) -> bool {
        let count = &mut self.counts[id.index()];
        *count = count.saturating_sub(1);
        if *count > 0 {
            self.survivors.push(id);
        }
        *count == 0 && !self.is_freed[id.index()]
    }

    fn dismantle(&mut self, id: NodeId, steps: &mut Vec<Step<NodeId, Self::Chore>>) {
        steps.extend(self.live_entries(id).map(|entry| entry.value).chain(self.plainly_held(id)).map(Step::Release));
        self.is_freed[id.index()] = true;
        self.freed.push(id);
    }

    fn perform(&mut self, chore: Self::Chore) {
        match chore {}
    }
}
