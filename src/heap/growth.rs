//! What grew between two snapshots.
//!
//! PHP reuses addresses at once, so they cannot say what is new. The totals of each pattern of chain are compared
//! instead, and addresses only refine that: they tell a move from growth, and pick the chain to show.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{
    Chain, Snapshot,
    patterns::{self, IGNORED, PatternId, Patterns},
    short_address,
};
use crate::graph::{Graph, Label, NodeId, path};

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Growth {
    pub bytes: i64,
    pub unexplained_bytes: i64,
    /// Most bytes first.
    pub groups: Vec<Group>,
}

/// Values of one type that are held in the same way.
#[derive(serde::Serialize)]
pub struct Group {
    /// With `[*]` where their keys differ.
    pub chain: Chain,
    #[serde(rename = "type")]
    pub type_name: String,
    /// The type, and where it comes from.
    pub title: String,
    /// How many more there are. 0 for containers that grew.
    pub count: i64,
    /// With the new values inside the new ones.
    pub bytes: i64,
    /// The types of those, and how many more there are; most bytes first.
    pub contents: Vec<(String, i64)>,
}

/// How one pattern changed.
#[derive(Clone, Default)]
struct Change {
    count: i64,
    bytes: i64,
    /// The nearest of its values that changed, or else any.
    example: Option<(NodeId, bool)>,
    /// How many of its changed values are inside new ones, less how many are not.
    inside_new: i64,
    /// The key on the way to the first change, and whether another change has another.
    key: Option<Label>,
    has_several_keys: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Age {
    Unchanged,
    Resized,
    New,
}

struct Comparison<'g> {
    later: &'g Snapshot,
    patterns: Patterns<'g>,
    by_node: Vec<u32>,
    changes: Vec<Change>,
}

impl Snapshot {
    pub fn since(&self, earlier: &Self) -> Growth {
        let mut patterns = Patterns::new();
        let (before, by_node) = (patterns.classify(earlier), patterns.classify(self));
        let changes = vec![Change::default(); patterns.count()];
        let mut comparison = Comparison { later: self, patterns, by_node, changes };
        comparison.count(&earlier.graph, &before);
        let ages = comparison.match_addresses(&earlier.graph, &before);
        comparison.find_examples(&ages);
        Growth {
            bytes: comparison.changes[IGNORED + 1..].iter().map(|change| change.bytes).sum(),
            unexplained_bytes: self.unexplained_bytes() as i64 - earlier.unexplained_bytes() as i64,
            groups: comparison.groups(),
        }
    }
}

impl Change {
    fn add(&mut self, count: i64, bytes: u64) {
        self.count += count;
        self.bytes += count * bytes as i64;
    }
}

impl Comparison<'_> {
    fn count(&mut self, earlier: &Graph, before: &[u32]) {
        for (graph, by_node, sign) in [(earlier, before, -1), (&self.later.graph, &self.by_node, 1)] {
            graph.ids().for_each(|id| self.changes[by_node[id.index()] as usize].add(sign, graph.node(id).bytes));
        }
    }

    fn match_addresses(&mut self, earlier: &Graph, before: &[u32]) -> Vec<Age> {
        let mut by_address = FxHashMap::with_capacity_and_hasher(earlier.node_count(), Default::default());
        by_address.extend(earlier.ids().map(|id| (short_address(earlier.node(id)), id)));
        let later = &self.later.graph;
        let age = |id: NodeId| {
            let node = later.node(id);
            if node.kind.is_holder() {
                return Age::Unchanged;
            }
            let Some(&old) = by_address.get(&short_address(node)) else { return Age::New };
            let (from, to) = (before[old.index()] as usize, self.by_node[id.index()] as usize);
            let old_bytes = earlier.node(old).bytes;
            if from != to {
                let has_moved = self.changes[from].count < 0 && self.changes[to].bytes > 0;
                if !has_moved || !self.patterns.have_same_type(from, to) {
                    return Age::New;
                }
                self.changes[from].add(1, old_bytes);
                self.changes[to].add(-1, old_bytes);
            }
            if old_bytes == node.bytes { Age::Unchanged } else { Age::Resized }
        };
        later.ids().map(age).collect()
    }

    fn find_examples(&mut self, ages: &[Age]) {
        let (graph, paths) = (&self.later.graph, &self.later.chains().paths);
        let mut leads_to_change: Vec<_> = ages.iter().map(|&age| age != Age::Unchanged).collect();
        for &id in paths.order().iter().rev() {
            let Some(step) = paths.last_edge(id).map(|edge| edge.step(graph)) else { continue };
            let change = &mut self.changes[self.by_node[id.index()] as usize];
            let has_changed = ages[id.index()] != Age::Unchanged;
            if has_changed || change.example.is_none_or(|(_, has_changed)| !has_changed) {
                change.example = Some((id, has_changed));
            }
            if has_changed {
                change.inside_new += if ages[step.from.index()] == Age::New { 1 } else { -1 };
            }
            if leads_to_change[id.index()] {
                leads_to_change[step.from.index()] = true;
                let first = *change.key.get_or_insert(step.label);
                let text = |label: Label| label.text().map(|text| graph.text(text));
                change.has_several_keys |=
                    first != step.label && (text(first).is_none() || text(first) != text(step.label));
            }
        }
    }

    /// A thousand leaked objects are one line, whatever they hold. One new container leaves the line to its contents.
    fn groups(&self) -> Vec<Group> {
        let mut heads: Vec<PatternId> = (0..self.changes.len()).collect();
        let mut members = FxHashMap::<PatternId, Vec<PatternId>>::default();
        for (id, change) in self.changes.iter().enumerate().skip(IGNORED + 1) {
            let outer = heads[self.patterns.parent(id)];
            let outer_count = self.changes[outer].count;
            if change.inside_new > 0 && outer_count > 0 && (outer_count > 1 || change.count <= 1) {
                heads[id] = outer;
            }
            if change.bytes != 0 {
                members.entry(heads[id]).or_default().push(id);
            }
        }
        let mut groups: Vec<_> = members.into_iter().filter_map(|(head, members)| self.group(head, &members)).collect();
        groups.sort_by(|a, b| b.bytes.cmp(&a.bytes).then_with(|| a.chain.path.cmp(&b.chain.path)));
        groups
    }

    fn group(&self, head: PatternId, members: &[PatternId]) -> Option<Group> {
        let bytes = Some(members.iter().map(|&id| self.changes[id].bytes).sum()).filter(|&bytes: &i64| bytes > 0)?;
        let (example, _) = self.changes[head].example?;
        let mut contents = FxHashMap::<String, (i64, i64)>::default();
        for change in members.iter().filter(|&&id| id != head).map(|&id| &self.changes[id]) {
            let total = contents.entry(self.later.type_name(change.example?.0)).or_default();
            *total = (total.0 + change.count, total.1 + change.bytes);
        }
        let mut contents: Vec<_> = contents.into_iter().filter(|(_, (count, _))| *count > 0).collect();
        contents.sort_by_key(|(name, (_, bytes))| (Reverse(*bytes), name.clone()));

        let mut chain = self.chain(example);
        let is_holder = self.later.graph.node(example).kind.is_holder();
        if is_holder {
            chain.path += &format!("{{{}}}", self.later.type_name(example));
        }
        let name = |name: fn(&Snapshot, NodeId) -> String| {
            if is_holder { "engine memory".into() } else { name(self.later, example) }
        };
        Some(Group {
            chain,
            type_name: name(Snapshot::type_name),
            title: name(Snapshot::title),
            count: if is_holder { 0 } else { self.changes[head].count },
            bytes,
            contents: contents.into_iter().map(|(name, (count, _))| (name, count)).collect(),
        })
    }

    fn chain(&self, example: NodeId) -> Chain {
        let graph = &self.later.graph;
        let steps = self.later.chains().paths.steps(graph, example);
        let path = path::join(steps.len(), |index, out| {
            let (step, target) = (steps[index], steps.get(index + 1).map_or(example, |next| next.from));
            path::write_step(graph, step, out);
            if patterns::is_keyed(graph, step) && self.changes[self.by_node[target.index()] as usize].has_several_keys {
                let any = if step.label.is_element() { "[*]" } else { "->*" };
                *out = out
                    .strip_suffix(&path::place(graph, step.label))
                    .map_or_else(|| out.clone(), |start| start.to_owned() + any);
            }
        });
        Chain::new(graph, &steps, path)
    }
}
