//! The garbage that only the collector frees, and where to cut it.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Snapshot, components, is_garbage, reach, rehearsal::WeakEntries, type_name};
use crate::graph::{
    Edge, Flags, Graph, Kind, Label, NodeId,
    path::{self, Step},
    text::printable,
};

/// A cycle that needs more kinds of cut than this is a tangle, and the first ones are enough to start with.
const MAX_CUTS: usize = 8;

pub struct Cycle {
    /// Its owner first.
    pub members: Vec<NodeId>,
    pub retained_bytes: u64,
    /// One way round it: `Document->pages[0]->owner`.
    pub ring: String,
    /// The kinds of edge without which it would be no cycle: `Page->owner`.
    pub cuts: Vec<String>,
    /// Whether a buffered root leads to it. Otherwise no run of the collector will find it.
    pub is_waiting: bool,
}

impl Snapshot {
    /// The largest first.
    pub fn cycles(&self) -> Vec<Cycle> {
        let graph = &self.graph;
        let garbage: Vec<_> = graph.ids().filter(|&id| is_garbage(graph, id)).collect();
        if garbage.is_empty() {
            return Vec::new();
        }
        let mut is_waiting = vec![false; graph.node_count()];
        for id in graph.ids().filter(|&id| graph.node(id).flags.contains(Flags::BUFFERED)) {
            reach(graph, id, &mut is_waiting);
        }
        let weak =
            if self.facts.collector.frees_weak_map_cycles { WeakEntries::new(graph) } else { Default::default() };
        let mut rings = Rings { graph, weak: &weak, states: vec![State::Outside; graph.node_count()] };
        let mut cycles = Vec::new();
        let successors = |id| edges(graph, &weak, id).map(|edge| edge.target);
        components::each(graph, &garbage, successors, |members| {
            if members.len() == 1 && !successors(members[0]).any(|target| target == members[0]) {
                return;
            }
            let owner = components::owner(graph, members);
            let mut members = members.to_vec();
            members.sort_unstable_by_key(|&id| (id != owner, id));
            let (ring, cuts) = rings.cut(&members);
            let is_outermost =
                |id| self.dominators().of(id).is_none_or(|by| rings.states[by.index()] == State::Outside);
            let retained_bytes =
                members.iter().filter(|&&id| is_outermost(id)).map(|&id| self.retained_bytes(id)).sum();
            rings.set(&members, State::Outside);
            members.retain(|&id| !graph.node(id).kind.is_holder());
            cycles.push(Cycle { members, retained_bytes, ring, cuts, is_waiting: is_waiting[owner.index()] });
        });
        cycles.sort_by_key(|cycle| Reverse(cycle.retained_bytes));
        cycles
    }
}

/// Where a `WeakMap` entry lives no longer than its key, the key too keeps the value alive.
fn edges<'g>(graph: &'g Graph, weak: &'g WeakEntries, id: NodeId) -> impl Iterator<Item = Edge> + use<'g> {
    let as_key = weak.of(id).iter().filter(move |entry| entry.key == id);
    let held = graph.edges(id).iter().copied().filter(|edge| edge.label.holds());
    held.chain(as_key.map(|entry| Edge { label: Label::WeakMapValue, target: entry.value }))
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Outside,
    Unseen,
    OnPath,
    Done,
}

struct Rings<'g> {
    graph: &'g Graph,
    weak: &'g WeakEntries,
    states: Vec<State>,
}

impl<'g> Rings<'g> {
    fn set(&mut self, members: &[NodeId], state: State) {
        members.iter().for_each(|id| self.states[id.index()] = state);
    }

    /// Describes a first ring, then cuts rings until none is left.
    fn cut(&mut self, members: &[NodeId]) -> (String, Vec<String>) {
        let (mut first_ring, mut cuts) = (None, Vec::new());
        while cuts.len() < MAX_CUTS {
            self.set(members, State::Unseen);
            let Some(ring) = members.iter().find_map(|&start| self.find(start, &cuts)) else { break };
            first_ring.get_or_insert_with(|| self.describe(&ring));
            // A back-pointer is the natural cut. Inside a trace or a closure, it is the property that leads there.
            let is_property = |step: &&Step| matches!(step.label, Label::Property(_));
            cuts.extend(ring.last().filter(is_property).or_else(|| ring.iter().find(is_property)).or(ring.last()));
        }
        (first_ring.unwrap_or_default(), cuts.iter().map(|&cut| self.describe(&[cut])).collect())
    }

    fn find(&mut self, start: NodeId, cuts: &[Step]) -> Option<Vec<Step>> {
        if self.states[start.index()] != State::Unseen {
            return None;
        }
        self.states[start.index()] = State::OnPath;
        let mut path = vec![(Step { from: start, label: Label::Part }, edges(self.graph, self.weak, start))];
        while let Some((step, remaining)) = path.last_mut() {
            let Some(Edge { label, target }) = remaining.next() else {
                self.states[step.from.index()] = State::Done;
                path.pop();
                continue;
            };
            step.label = label;
            match self.states[target.index()] {
                _ if cuts.iter().any(|&cut| self.kind(cut) == self.kind(*step)) => {}
                State::OnPath => {
                    return Some(
                        path.into_iter().map(|(step, _)| step).skip_while(|step| step.from != target).collect(),
                    );
                }
                State::Unseen => {
                    self.states[target.index()] = State::OnPath;
                    path.push((Step { from: target, label }, edges(self.graph, self.weak, target)));
                }
                State::Outside | State::Done => {}
            }
        }
        None
    }

    /// What the steps that one change of code would cut have in common.
    fn kind(&self, step: Step) -> impl PartialEq + use<'g> {
        let name = step.label.text().map(|name| path::property_name(self.graph.text(name)));
        (type_name(self.graph, step.from), std::mem::discriminant(&step.label), name)
    }

    fn describe(&self, steps: &[Step]) -> String {
        path::join(steps.len(), |index, out| {
            if index == 0 && self.graph.node(steps[0].from).kind != Kind::Frame {
                out.push_str(&printable(type_name(self.graph, steps[0].from)));
            }
            path::write_step(self.graph, steps[index], out);
        })
    }
}

/// Cycles that look alike, with how many there are and their bytes together; the largest group first.
pub fn grouped(cycles: &[Cycle]) -> Vec<(&Cycle, u64, u64)> {
    let mut groups = FxHashMap::default();
    for cycle in cycles {
        let (_, count, bytes) = groups.entry((&cycle.ring, cycle.is_waiting)).or_insert((cycle, 0, 0));
        *count += 1;
        *bytes += cycle.retained_bytes;
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|&(cycle, _, bytes)| (Reverse(bytes), &cycle.ring));
    groups
}
