//! The chains of holders that keep a value alive.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::{held, is_holder_named};
use crate::graph::{
    Graph, Label, NodeId, holder,
    path::{self, EdgeId, ShortestPaths, Step},
};

/// Holders that a script cannot change. A chain starts at one of them only if it has no other start.
const LAST_RESORTS: &[&str] =
    &[holder::ENGINE, holder::COMPILED_CODE, holder::UNKNOWN, holder::RESOURCE_CYCLES, holder::GARBAGE];

/// How many other ways into a chain are tried for each chain that is asked for. Most lead back from the chain itself.
const TRIES_PER_CHAIN: usize = 16;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Chain {
    pub path: String,
    /// How many holders it passes through. References do not count.
    pub length: usize,
    /// It starts at a hold that a refcount shows, but that no known holder accounts for.
    pub is_unknown: bool,
}

impl Chain {
    pub fn unknown() -> Self {
        Self { path: format!("{{{}}}", holder::UNKNOWN), length: 1, is_unknown: true }
    }

    pub(super) fn new(graph: &Graph, steps: &[Step], path: String) -> Self {
        let length = steps.iter().filter(|step| !matches!(step.label, Label::Part | Label::Referent)).count();
        Self { path, length: length.max(1), is_unknown: starts_at(graph, steps, &[holder::UNKNOWN]) }
    }
}

fn starts_at(graph: &Graph, steps: &[Step], holders: &[&str]) -> bool {
    steps.get(1).is_some_and(|step| is_holder_named(graph, step.from, holders))
}

pub struct Chains {
    pub paths: ShortestPaths,
    incoming: OnceCell<Incoming>,
}

/// The edges that hold each node, from the nearest holder on.
struct Incoming {
    ends: Vec<u32>,
    edges: Vec<EdgeId>,
}

impl Incoming {
    fn new(graph: &Graph, paths: &ShortestPaths) -> Self {
        let sources = || paths.order().iter().copied().filter(|&id| !is_holder_named(graph, id, &[holder::GARBAGE]));
        let mut ends = vec![0; graph.node_count()];
        sources().flat_map(|id| held(graph, id)).for_each(|target| ends[target.index()] += 1);
        // Each count becomes its list's start, which the edges then move to its end.
        let total = ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut edges = vec![EdgeId::default(); total as usize];
        for from in sources() {
            for (position, edge) in (0..).zip(graph.edges(from)).filter(|(_, edge)| edge.label.holds()) {
                let end = &mut ends[edge.target.index()];
                edges[*end as usize] = EdgeId { from, position };
                *end += 1;
            }
        }
        Self { ends, edges }
    }

    fn of(&self, id: NodeId) -> &[EdgeId] {
        let start = id.index().checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.edges[start as usize..self.ends[id.index()] as usize]
    }
}

impl Chains {
    pub fn new(graph: &Graph) -> Self {
        let paths = ShortestPaths::preferring(graph, |from, edge| {
            edge.label.holds() && !(from == NodeId::ROOT && is_holder_named(graph, edge.target, LAST_RESORTS))
        });
        Self { paths, incoming: OnceCell::new() }
    }

    /// A chain for each hold on the value, then for each other way to the holders on those chains.
    pub fn to(&self, graph: &Graph, target: NodeId, limit: usize) -> Vec<Chain> {
        let incoming = self.incoming.get_or_init(|| Incoming::new(graph, &self.paths));
        let by_way_of = |edge: EdgeId, rest: &[EdgeId]| [&self.paths.edges(edge.from), &[edge][..], rest].concat();
        let mut routes: Vec<_> = incoming.of(target).iter().take(limit).map(|&edge| by_way_of(edge, &[])).collect();

        // Each holder's other ways are tried once, for the first route that passes it.
        let (mut tried, mut tries) = (FxHashSet::from_iter([target]), limit.saturating_mul(TRIES_PER_CHAIN));
        let mut next = 0;
        while next < routes.len() && routes.len() < limit {
            let route = routes[next].clone();
            for start in (1..route.len()).rev().filter(|&start| incoming.of(route[start].from).len() > 1) {
                let (holder, rest) = (route[start].from, &route[start..]);
                if tries == 0 || !tried.insert(holder) {
                    continue;
                }
                let ahead: FxHashSet<_> = rest.iter().map(|edge| edge.from).chain([target]).collect();
                for &edge in incoming.of(holder).iter().filter(|&&edge| edge != route[start - 1]).take(tries) {
                    tries -= 1;
                    let detour = by_way_of(edge, rest);
                    let is_simple = !detour[..detour.len() - rest.len()].iter().any(|edge| ahead.contains(&edge.from));
                    if is_simple && routes.len() < limit {
                        routes.push(detour);
                    }
                }
            }
            next += 1;
        }

        let describe = |route: Vec<EdgeId>| {
            let steps: Vec<_> = route.iter().map(|edge| edge.step(graph)).collect();
            (starts_at(graph, &steps, LAST_RESORTS), Chain::new(graph, &steps, path::describe(graph, &steps)))
        };
        let mut chains: Vec<_> = routes.into_iter().map(describe).collect();
        chains.sort_by_key(|(is_last_resort, chain)| (*is_last_resort, chain.length));
        chains.into_iter().map(|(_, chain)| chain).collect()
    }
}
