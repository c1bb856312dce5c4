//! Totals, and the values that matter most.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Snapshot, is_holder_named, patterns::Patterns, type_name};
use crate::{
    graph::{Flags, Graph, Kind, NodeId, holder, text::printable},
    zend::sizes,
};

/// How far below a variable the report looks for the place where memory piles up.
const MAX_PILE_DEPTH: u8 = 16;

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TypeTotal {
    pub name: String,
    pub count: u64,
    pub bytes: u64,
    /// What its instances retain, with an instance inside another counted once.
    pub retained_bytes: u64,
}

/// Numbers a graph's types as they are met.
struct TypeNumbers<'g> {
    names: IndexSet<&'g [u8], FxBuildHasher>,
    known: FxHashMap<(Kind, u32), usize>,
}

impl<'g> TypeNumbers<'g> {
    fn new() -> Self {
        Self { names: IndexSet::default(), known: FxHashMap::default() }
    }

    #[inline]
    fn of(&mut self, graph: &'g Graph, id: NodeId) -> usize {
        let node = graph.node(id);
        let key = (node.kind, if node.kind == Kind::Object { node.name.0 } else { 0 });
        *self.known.entry(key).or_insert_with(|| self.names.insert_full(type_name(graph, id)).0)
    }
}

impl Snapshot {
    fn sum(&self, flags: Flags) -> u64 {
        self.graph
            .ids()
            .map(|id| self.graph.node(id))
            .filter(|node| node.flags.contains(flags))
            .map(|node| node.bytes)
            .sum()
    }

    /// The part of `memory_get_usage()` that the snapshot accounts for.
    pub fn bytes(&self) -> u64 {
        self.sum(Flags::empty())
    }

    /// 0 where PHP runs on another allocator, which keeps no total.
    pub fn unexplained_bytes(&self) -> u64 {
        self.facts.usage.saturating_sub(self.bytes())
    }

    pub fn garbage_bytes(&self) -> u64 {
        self.sum(Flags::GARBAGE)
    }

    /// Buffered roots that no holder leads to, such as cycles of arrays alone.
    pub fn unreached_roots(&self) -> u32 {
        let reached = self.graph.ids().filter(|&id| self.graph.node(id).flags.contains(Flags::BUFFERED)).count();
        self.facts.collector.roots.saturating_sub(reached as u32)
    }

    /// What one of the root's holders retains.
    pub fn holder_bytes(&self, name: &str) -> u64 {
        let mut holders = self.graph.edges(NodeId::ROOT).iter().map(|edge| edge.target);
        holders.find(|&id| is_holder_named(&self.graph, id, &[name])).map_or(0, |id| self.retained_bytes(id))
    }

    /// Most bytes first.
    pub fn types(&self) -> Vec<TypeTotal> {
        let (mut numbers, mut totals) = (TypeNumbers::new(), Vec::<(TypeTotal, usize)>::new());
        for (place, (id, span)) in self.dominator_tree().into_iter().enumerate() {
            if self.graph.node(id).kind.is_holder() {
                continue;
            }
            let number = numbers.of(&self.graph, id);
            if number == totals.len() {
                totals.push((TypeTotal { name: self.type_name(id), ..TypeTotal::default() }, 0));
            }
            let (total, covered_until) = &mut totals[number];
            total.count += 1;
            total.bytes += self.graph.node(id).bytes;
            if place >= *covered_until {
                total.retained_bytes += self.retained_bytes(id);
                *covered_until = place + span as usize;
            }
        }
        let mut totals: Vec<_> = totals.into_iter().map(|(total, _)| total).collect();
        totals.sort_by(|a, b| b.bytes.cmp(&a.bytes).then_with(|| a.name.cmp(&b.name)));
        totals
    }

    /// The nodes in preorder, each with the size of its subtree.
    fn dominator_tree(&self) -> Vec<(NodeId, u32)> {
        let dominators = self.dominators();
        let pairs = || dominators.order().iter().filter_map(|&id| Some((id, dominators.of(id)?)));
        // A node's span, until it is placed; from then on, the place of its next child.
        let mut spans = vec![1; self.graph.node_count()];
        pairs().rev().for_each(|(id, dominator)| spans[dominator.index()] += spans[id.index()]);
        let mut tree = vec![(NodeId::ROOT, std::mem::replace(&mut spans[0], 1)); dominators.order().len()];
        for (id, dominator) in pairs() {
            let place = spans[dominator.index()];
            let span = std::mem::replace(&mut spans[id.index()], place + 1);
            spans[dominator.index()] += span;
            tree[place as usize] = (id, span);
        }
        tree
    }

    /// By retained size.
    pub fn largest(&self, limit: usize) -> Vec<NodeId> {
        self.largest_of(self.values().collect(), limit)
    }

    pub fn largest_of(&self, mut ids: Vec<NodeId>, limit: usize) -> Vec<NodeId> {
        let dominators = self.dominators();
        let rank = |&id: &NodeId| (Reverse(dominators.retained_bytes(id)), id);
        if limit < ids.len() {
            ids.select_nth_unstable_by_key(limit, rank);
            ids.truncate(limit);
        }
        ids.sort_unstable_by_key(rank);
        ids
    }

    /// As `instanceof` decides, the largest first.
    pub fn instances_of(&self, class: &[u8]) -> Vec<NodeId> {
        let wanted = printable(class.strip_prefix(b"\\").unwrap_or(class));
        self.instances(|name| name.eq_ignore_ascii_case(&wanted))
    }

    /// The same, but a name that has no instances may stand for a class of any namespace.
    pub fn instances_by_short_name(&self, class: &str) -> Vec<NodeId> {
        let exact = self.instances_of(class.as_bytes());
        let is_short_for = |name: &str| name.rsplit('\\').next().is_some_and(|short| short.eq_ignore_ascii_case(class));
        if exact.is_empty() { self.instances(is_short_for) } else { exact }
    }

    /// The first of each group of values that are held in the same way, with the group's size; the largest group first.
    pub fn alike(&self, ids: &[NodeId]) -> Vec<(NodeId, u64)> {
        let patterns = Patterns::new().classify(self);
        let mut groups = IndexMap::<_, _, FxBuildHasher>::default();
        ids.iter().for_each(|&id| groups.entry(patterns[id.index()]).or_insert((id, 0)).1 += 1);
        groups.sort_by(|_, (_, a), _, (_, b)| b.cmp(a));
        groups.into_values().collect()
    }

    fn instances(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<NodeId> {
        let (mut numbers, mut verdicts) = (TypeNumbers::new(), Vec::new());
        let objects = self.values().filter(|&id| self.graph.node(id).kind == Kind::Object);
        let instances = objects.filter(|&id| {
            let number = numbers.of(&self.graph, id);
            if number == verdicts.len() {
                let name = self.type_name(id);
                let mut names = self.facts.supertypes.get(&name).into_iter().flatten().chain([&name]);
                verdicts.push(names.any(|name| is_wanted(name)));
            }
            verdicts[number]
        });
        self.largest_of(instances.collect(), usize::MAX)
    }

    /// Where live memory piles up: values that retain much, and not merely because one thing inside them does.
    pub fn piles(&self, limit: usize) -> Vec<NodeId> {
        let (graph, dominators) = (&self.graph, self.dominators());
        let is_recursive = |outer: NodeId, inner: NodeId| {
            graph.node(outer).kind == Kind::Object && type_name(graph, outer) == type_name(graph, inner)
        };
        // For the candidates so far: the depth, and the bytes not in a candidate inside.
        let mut candidates = FxHashMap::from_iter([(NodeId::ROOT, (0, 0))]);
        let floor = self.values().map(|id| graph.node(id).bytes).sum::<u64>() / 1000;
        let floor = floor.max(sizes::ARRAY_HEADER);
        for &id in dominators.order().iter().filter(|&&id| dominators.retained_bytes(id) > floor) {
            let Some(outer) = dominators.of(id) else { continue };
            let Some((depth, rest)) = candidates.get_mut(&outer) else { continue };
            let bytes = dominators.retained_bytes(id);
            let stands_out = bytes >= dominators.retained_bytes(outer) / 8 && !is_recursive(outer, id);
            let is_listed_apart = self.is_garbage(id) || is_holder_named(graph, id, &[holder::COMPILED_CODE]);
            if (graph.node(outer).kind.is_holder() || stands_out) && *depth < MAX_PILE_DEPTH && !is_listed_apart {
                *rest = bytes.max(*rest) - bytes;
                let depth = *depth + 1;
                candidates.insert(id, (depth, bytes));
            }
        }
        let is_pile = |id: NodeId, rest| !graph.node(id).kind.is_holder() && rest > dominators.retained_bytes(id) / 3;
        let piles = candidates.into_iter().filter(|&(id, (_, rest))| is_pile(id, rest)).map(|(id, _)| id);
        self.largest_of(piles.collect(), limit)
    }
}
