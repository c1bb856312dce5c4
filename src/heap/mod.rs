//! Analyses of a whole heap: who holds what, what that retains, what is garbage, and what grew.
#![forbid(unsafe_code)]

mod chains;
mod components;
mod cycles;
mod dominators;
pub mod file;
mod growth;
mod patterns;
mod prediction;
mod rehearsal;
mod summary;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;

pub use chains::Chain;
use chains::Chains;
pub use cycles::{Cycle, grouped as grouped_cycles};
use dominators::Dominators;
pub use growth::{Group, Growth};
pub use prediction::Prediction;
use rehearsal::Rehearsal;
pub use summary::TypeTotal;

use crate::graph::{
    Flags, Graph, Kind, Label, Node, NodeId,
    census::{Census, Facts},
    holder,
    text::printable,
};

/// A heap in which the root leads to every value, if need be through the unknown holder or the garbage.
pub struct Snapshot {
    graph: Graph,
    facts: Facts,
    dominators: OnceCell<Dominators>,
    chains: OnceCell<Chains>,
}

impl Snapshot {
    pub fn new(Census { mut graph, facts }: Census) -> Self {
        let found = holds_found(&graph);
        let undercounted: Vec<_> = graph.ids().filter(|&id| graph.node(id).refcount > found[id.index()]).collect();
        drop(found);
        add_holder(&mut graph, holder::UNKNOWN, undercounted);

        let mut reached = vec![false; graph.node_count()];
        reach(&graph, NodeId::ROOT, &mut reached);
        let unreached: Vec<_> = graph.ids().filter(|id| !reached[id.index()]).collect();
        if !unreached.is_empty() || facts.collector.frees_weak_map_cycles && has_weak_map(&graph) {
            for id in Rehearsal::new(&graph, facts.collector).find_garbage(&unreached) {
                graph.node_mut(id).flags |= Flags::GARBAGE;
            }
            let mut entries = components::entries(&graph, &unreached);
            entries.retain(|&entry| reach(&graph, entry, &mut reached));
            // The collector does not look inside resources, so a cycle through one stays for good.
            let (garbage, stuck) = entries.into_iter().partition(|&id| is_garbage(&graph, id));
            add_holder(&mut graph, holder::RESOURCE_CYCLES, stuck);
            add_holder(&mut graph, holder::GARBAGE, garbage);
        }
        Self::from_parts(graph, facts)
    }

    fn from_parts(graph: Graph, facts: Facts) -> Self {
        Self { graph, facts, dominators: OnceCell::new(), chains: OnceCell::new() }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    /// Every node but the holders.
    pub fn values(&self) -> impl Iterator<Item = NodeId> {
        self.graph.ids().filter(|&id| !self.graph.node(id).kind.is_holder())
    }

    /// A class, or `array`, `string`, `reference` or `resource`.
    pub fn type_name(&self, id: NodeId) -> String {
        printable(type_name(&self.graph, id))
    }

    /// The type, with the place of a closure or the function of a generator: `Closure of bus.php:23`.
    pub fn title(&self, id: NodeId) -> String {
        match self.graph.text(self.graph.node(id).origin) {
            [] => self.type_name(id),
            origin => format!("{} of {}", self.type_name(id), printable(origin)),
        }
    }

    pub fn is_garbage(&self, id: NodeId) -> bool {
        is_garbage(&self.graph, id)
    }

    /// Its own bytes, and those of every value that can be reached only through it.
    pub fn retained_bytes(&self, id: NodeId) -> u64 {
        self.dominators().retained_bytes(id)
    }

    fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(&self.graph))
    }

    fn chains(&self) -> &Chains {
        self.chains.get_or_init(|| Chains::new(&self.graph))
    }

    /// The shortest chain that holds a value.
    pub fn path(&self, id: NodeId) -> String {
        self.chains().paths.describe(&self.graph, id)
    }

    /// Shortest first.
    pub fn holders(&self, id: NodeId, limit: usize) -> Vec<Chain> {
        self.chains().to(&self.graph, id, limit)
    }
}

fn type_name(graph: &Graph, id: NodeId) -> &[u8] {
    match graph.node(id).kind {
        Kind::Array => b"array",
        Kind::String => b"string",
        Kind::Reference => b"reference",
        Kind::Resource => b"resource",
        // The name of an anonymous class goes on after a zero byte.
        _ => graph.name(id).split(|&byte| byte == 0).next().unwrap_or_default(),
    }
}

fn is_garbage(graph: &Graph, id: NodeId) -> bool {
    graph.node(id).flags.contains(Flags::GARBAGE)
}

fn is_holder_named(graph: &Graph, id: NodeId, names: &[&str]) -> bool {
    graph.node(id).kind == Kind::Holder && names.iter().any(|name| name.as_bytes() == graph.name(id))
}

fn has_weak_map(graph: &Graph) -> bool {
    graph.ids().any(|id| graph.node(id).flags.contains(Flags::WEAKLY_REFERENCED))
}

/// What a node keeps alive, once for each hold.
#[inline]
fn held(graph: &Graph, id: NodeId) -> impl DoubleEndedIterator<Item = NodeId> {
    graph.edges(id).iter().filter(|edge| edge.label.holds()).map(|edge| edge.target)
}

/// For each node, how many edges hold it.
fn holds_found(graph: &Graph) -> Vec<u32> {
    let mut found = vec![0; graph.node_count()];
    graph.ids().flat_map(|id| held(graph, id)).for_each(|target| found[target.index()] += 1);
    found
}

/// Marks all that `start` holds, and says whether `start` was unmarked.
fn reach(graph: &Graph, start: NodeId, reached: &mut [bool]) -> bool {
    let mut mark = |id: NodeId| !std::mem::replace(&mut reached[id.index()], true);
    if !mark(start) {
        return false;
    }
    // Breadth first is the order in which the walk laid the nodes out.
    let mut pending = std::collections::VecDeque::from([start]);
    while let Some(id) = pending.pop_front() {
        pending.extend(held(graph, id).filter(|&target| mark(target)));
    }
    true
}

fn add_holder(graph: &mut Graph, name: &str, values: Vec<NodeId>) {
    if !values.is_empty() {
        let name = graph.add_text(name.as_bytes());
        let id = graph.add_node(Node { name, ..Node::default() });
        graph.add_edge(NodeId::ROOT, Label::Part, id);
        values.into_iter().for_each(|value| graph.add_edge(id, Label::Part, value));
    }
}

/// A number below 2³¹ that stays the same while a value lives. No two blocks start within 16 bytes.
fn short_address(node: &Node) -> u32 {
    (node.identity >> 4) as u32 & (u32::MAX >> 1)
}
