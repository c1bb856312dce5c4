//! The chains of holders that keep a value alive.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{held, is_holder_named};
use crate::graph::{
    Graph, Kind, Label, NodeId, holder,
    path::{self, EdgeId, ShortestPaths, Step},
};

/// Holders that a script cannot change. A chain starts at one of them only if it has no other start.
const LAST_RESORTS: &[&str] =
    &[holder::ENGINE, holder::COMPILED_CODE, holder::UNKNOWN, holder::RESOURCE_CYCLES, holder::GARBAGE];

/// How many other ways into a chain are tried for each chain that is asked for. Some lead back from the chain itself.
const TRIES_PER_CHAIN: usize = 16;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Chain {
    pub path: String,
    /// How many holders it passes through. References do not count.
    pub length: usize,
    /// It starts at a hold that a refcount shows, but that no known holder accounts for.
    pub is_unknown: bool,
    /// It passes through the value itself, as a child's pointer to its parent does.
    pub is_back_pointer: bool,
}

impl Chain {
    pub fn unknown() -> Self {
        Self { path: format!("{{{}}}", holder::UNKNOWN), length: 1, is_unknown: true, is_back_pointer: false }
    }

    pub(super) fn new(graph: &Graph, steps: &[Step], path: String) -> Self {
        let length = steps.iter().filter(|step| !matches!(step.label, Label::Part | Label::Referent)).count();
        let is_unknown = starts_at(graph, steps, &[holder::UNKNOWN]);
        Self { path, length: length.max(1), is_unknown, is_back_pointer: false }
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

    /// A chain for each hold on the value, and for each sharer of the arrays and references directly around it, since
    /// to a script each of those has the value too. Back-pointers get the room that is left, so that a thousand
    /// children cannot hide a real holder.
    pub fn to(&self, graph: &Graph, target: NodeId, limit: usize) -> Vec<Chain> {
        let incoming = self.incoming.get_or_init(|| Incoming::new(graph, &self.paths));
        let by_way_of = |edge: EdgeId, rest: &[EdgeId]| [&self.paths.edges(edge.from), &[edge][..], rest].concat();
        let (mut routes, mut back_pointers) = (Vec::new(), Vec::new());
        let mut is_behind_target = FxHashMap::from_iter([(target, true), (NodeId::ROOT, false)]);
        for &edge in incoming.of(target) {
            if routes.len() == limit {
                break;
            } else if self.inherit(edge.from, &mut is_behind_target) {
                back_pointers.push(edge);
            } else {
                routes.push(by_way_of(edge, &[]));
            }
        }

        // Each holder's other ways are tried once, for the first route that passes it.
        let (mut tried, mut tries) = (FxHashSet::from_iter([target]), limit.saturating_mul(TRIES_PER_CHAIN));
        let mut next = 0;
        while next < routes.len() && routes.len() < limit {
            let route = routes[next].clone();
            let is_wrapper =
                |&start: &usize| matches!(graph.node(route[start].from).kind, Kind::Array | Kind::Reference);
            for start in
                (1..route.len()).rev().take_while(is_wrapper).filter(|&start| incoming.of(route[start].from).len() > 1)
            {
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

        let first_back_pointer = routes.len();
        routes.extend(back_pointers.into_iter().take(limit - routes.len()).map(|edge| by_way_of(edge, &[])));

        let describe = |(index, route): (usize, Vec<EdgeId>)| {
            let steps: Vec<_> = route.iter().map(|edge| edge.step(graph)).collect();
            let chain = Chain::new(graph, &steps, path::describe(graph, &steps));
            (starts_at(graph, &steps, LAST_RESORTS), Chain { is_back_pointer: index >= first_back_pointer, ..chain })
        };
        let mut chains: Vec<_> = routes.into_iter().enumerate().map(describe).collect();
        chains.sort_by_key(|(is_last_resort, chain)| (*is_last_resort, chain.length));
        chains.into_iter().map(|(_, chain)| chain).collect()
    }

    /// The answer of the nearest node on a node's path that has one. Those in between keep it too.
    fn inherit(&self, id: NodeId, answers: &mut FxHashMap<NodeId, bool>) -> bool {
        let upwards = || std::iter::successors(Some(id), |&id| self.paths.parent(id));
        let found = upwards().enumerate().find_map(|(distance, id)| Some((distance, *answers.get(&id)?)));
        let (distance, answer) = found.unwrap_or_default();
        answers.extend(upwards().take(distance).map(|id| (id, answer)));
        answer
    }
}
