//! A graph, indexed to answer who holds a value and what to call it.

use std::{
    collections::VecDeque,
    hash::{Hash, Hasher},
};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use smallvec::SmallVec;

use crate::{
    graph::{Edge, Flags, Graph, Kind, Label, NodeId, holder, path},
    model::observer::Serial,
    report::{diagram, words},
};

/// A longer path loses its middle.
const MAX_SEGMENTS: usize = 5;
const MAX_NAME: usize = 32;
const MAX_SEARCH: usize = 10_000;
/// Copying this much text costs about as much as drawing one value.
const BYTES_PER_VALUE: usize = 256;

/// An edge, by its holder and its position there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(pub NodeId, pub u32);

/// Most values have one holder or two.
pub type Slots = SmallVec<[Slot; 2]>;

#[derive(Clone, Copy, Default)]
struct Links {
    /// The last step of the shortest path from a variable.
    parent: Option<Slot>,
    is_reachable: bool,
    /// One more than the index in `holdings` of its latest holder.
    holding: u32,
}

#[derive(Default)]
pub struct Survey {
    pub graph: Graph,
    /// The calls of user functions under way, outermost first.
    pub calls: Vec<NodeId>,
    /// What is alive although no variable leads to it.
    pub strays: Vec<NodeId>,
    /// The line and subject of each `foreach` under way.
    pub loops: Vec<(u32, NodeId)>,
    /// What it cost to draw, in values.
    pub weight: usize,
    depths: FxHashMap<NodeId, usize>,
    values: FxHashMap<Serial, NodeId>,
    links: Vec<Links>,
    /// Linked lists of the slots that hold each value.
    holdings: Vec<(Slot, u32)>,
}

impl Survey {
    /// Starts again, on the graph that `draw` fills.
    pub fn redraw(&mut self, draw: impl FnOnce(&mut Graph)) {
        self.graph.clear();
        draw(&mut self.graph);
        let parts = self.graph.edges(NodeId::ROOT).iter().map(|edge| edge.target);
        // An internal function has no line.
        self.calls = parts.filter(|&id| diagram::is_call(&self.graph, id) && self.graph.detail(id).size > 0).collect();
        self.depths = self.calls.iter().copied().zip(1..).collect();
        self.strays.clear();
        self.loops.clear();
        self.values.clear();
        self.holdings.clear();
        self.links.clear();
        self.links.resize(self.graph.node_count(), Links::default());
        self.weight = 0;

        let (mut holders, mut weakly_held) = (Vec::new(), Vec::new());
        for id in self.graph.ids() {
            self.weight += 1 + self.graph.name(id).len() / BYTES_PER_VALUE;
            if self.is_holder(id) {
                holders.push(id);
            } else if has_identity(&self.graph, id) {
                self.values.insert(self.graph.node(id).identity, id);
            }
            for (position, &Edge { label, target }) in (0..).zip(self.graph.edges(id)) {
                match label {
                    Label::Part => {}
                    Label::Weak(_) if self.is_holder(id) => weakly_held.push(target),
                    Label::Weak(_) => {}
                    _ if !has_identity(&self.graph, target) => {}
                    _ => {
                        if let Label::Loop(line) = label {
                            self.loops.push((line, target));
                        }
                        let links = &mut self.links[target.index()];
                        self.holdings.push((Slot(id, position), links.holding));
                        links.holding = self.holdings.len() as u32;
                    }
                }
            }
        }
        // A zval of PHP 5 answers for the array in it.
        for &id in self.values.values() {
            let content = self.referent(id);
            if self.graph.node(id).kind == Kind::Zval && self.graph.node(content).kind == Kind::Array {
                self.graph.node_mut(content).identity = self.graph.node(id).identity;
            }
        }
        self.find_paths(holders, &weakly_held);
    }

    /// A value is named after a variable if one leads to it, and after the innermost call's before any other.
    fn find_paths(&mut self, mut holders: Vec<NodeId>, weakly_held: &[NodeId]) {
        holders.sort_by_key(|holder| Some(holder) != self.calls.last());
        self.spread(holders.iter().copied().collect(), |label| !is_nameless(label) && !label.is_element());
        self.spread(holders.into(), |_| true);
        let mut is_listed = FxHashSet::default();
        self.strays
            .extend(weakly_held.iter().filter(|id| !self.links[id.index()].is_reachable && is_listed.insert(**id)));
    }

    fn spread(&mut self, mut queue: VecDeque<NodeId>, starts_path: impl Fn(Label) -> bool) {
        while let Some(id) = queue.pop_front() {
            let is_holder = self.is_holder(id);
            for (position, &Edge { label, target }) in (0..).zip(self.graph.edges(id)) {
                let links = &mut self.links[target.index()];
                let is_followed = !matches!(label, Label::Part | Label::Weak(_)) && (!is_holder || starts_path(label));
                if is_followed && !links.is_reachable {
                    (links.parent, links.is_reachable) = (Some(Slot(id, position)), true);
                    if !self.graph.edges(target).is_empty() {
                        queue.push_back(target);
                    }
                }
            }
        }
    }

    pub fn find(&self, value: Serial) -> Option<NodeId> {
        self.values.get(&value).copied()
    }

    /// The node of this survey for a value, the globals or the innermost call of another.
    pub fn counterpart(&self, other: &Self, id: NodeId) -> Option<NodeId> {
        if !other.is_holder(id) {
            return self.find(other.graph.node(id).identity).map(|found| self.referent(found));
        }
        let parts = self.graph.edges(NodeId::ROOT).iter().map(|edge| edge.target);
        parts.rev().find(|&part| self.graph.name(part) == other.graph.name(id))
    }

    pub fn is_holder(&self, id: NodeId) -> bool {
        self.graph.node(id).kind.is_holder()
    }

    pub fn is_reachable(&self, id: NodeId) -> bool {
        self.links[id.index()].is_reachable
    }

    pub fn is_reference(&self, id: NodeId) -> bool {
        let node = self.graph.node(id);
        node.kind == Kind::Reference || node.flags.contains(Flags::IS_REF)
    }

    /// What a reference or a zval of PHP 5 holds, or else the value itself.
    pub fn referent(&self, id: NodeId) -> NodeId {
        match self.graph.edges(id) {
            [Edge { label: Label::Referent, target }] => *target,
            _ => id,
        }
    }

    pub fn label(&self, Slot(holder, position): Slot) -> Label {
        self.graph.edges(holder)[position as usize].label
    }

    /// Variables first, and otherwise in the order of the graph.
    pub fn holders(&self, id: NodeId) -> Slots {
        let holding = |link: u32| link.checked_sub(1).map(|index| self.holdings[index as usize]);
        let chain = std::iter::successors(holding(self.links[id.index()].holding), |&(_, next)| holding(next));
        let mut slots: Slots = chain.map(|(slot, _)| slot).collect();
        slots.reverse();
        slots.sort_by_key(|&slot| !matches!(self.label(slot), Label::Variable(_) | Label::This));
        slots
    }

    /// Whether only garbage holds it: no variable, and nothing that is not drawn. `false` where that is long to check.
    pub fn is_held_by_cycle(&self, id: NodeId) -> bool {
        let (mut seen, mut pending) = (FxHashSet::from_iter([id]), vec![id]);
        while let Some(id) = pending.pop() {
            let holders = self.holders(id);
            if self.is_reachable(id) || self.graph.node(id).refcount as usize > holders.len() || seen.len() > MAX_SEARCH
            {
                return false;
            }
            pending.extend(holders.into_iter().map(|slot| slot.0).filter(|&holder| seen.insert(holder)));
        }
        true
    }

    /// The slot that names it best.
    pub fn parent(&self, id: NodeId) -> Option<Slot> {
        self.links[id.index()].parent
    }

    /// The same for the same slot in another survey of the run.
    pub fn fingerprint(&self, slot: Slot) -> u64 {
        let mut hasher = FxHasher::default();
        match self.is_holder(slot.0) {
            true => (self.graph.name(slot.0), self.depth(slot.0)).hash(&mut hasher),
            false => self.graph.node(slot.0).identity.hash(&mut hasher),
        }
        match self.label(slot) {
            Label::Index(index) => index.hash(&mut hasher),
            label => words::slot(&self.graph, label, usize::MAX).hash(&mut hasher),
        }
        hasher.finish()
    }

    /// How many calls lead to a frame, itself included. 0 for other holders.
    fn depth(&self, holder: NodeId) -> usize {
        self.depths.get(&holder).copied().unwrap_or(0)
    }

    /// The line of the code that is `depth` calls deep, or 0.
    pub fn line_of_caller(&self, depth: usize) -> u32 {
        let mut parts = self.graph.edges(NodeId::ROOT).iter().map(|edge| edge.target);
        let main = || parts.find(|&id| self.graph.detail(id).size > 0);
        let frame = depth.checked_sub(1).map(|index| self.calls[index]).or_else(main);
        frame.map_or(0, |frame| self.graph.detail(frame).size as u32)
    }

    /// `f()`
    pub fn function(&self, call: NodeId) -> String {
        diagram::title(&self.graph, call)
    }

    /// The slot for a sentence about a statement that runs `depth` calls deep.
    pub fn name(&self, slot: Slot, depth: usize) -> String {
        let mut way = vec![slot];
        while let Some(parent) = self.parent(way[way.len() - 1].0) {
            way.push(parent);
        }
        // An object makes a better start than a temporary.
        if is_nameless(self.label(way[way.len() - 1]))
            && let Some(last) = way.iter().position(|slot| self.graph.node(slot.0).kind == Kind::Object)
        {
            way.truncate(last + 1);
        }
        let start = way[way.len() - 1];
        let mut segments: Vec<_> = way.iter().rev().filter(|&&slot| self.label(slot) != Label::Referent).collect();
        let mut text = String::new();
        if !self.is_holder(start.0) {
            text = diagram::title(&self.graph, start.0);
        } else if self.label(start).is_element() {
            return format!("an entry of the {}", diagram::title(&self.graph, start.0));
        } else if is_nameless(self.label(start)) {
            let inside = if segments.len() > 1 { "a part of " } else { "" };
            return format!("{inside}{}", self.describe(start));
        }
        let is_cut = segments.len() > MAX_SEGMENTS;
        if is_cut {
            segments.drain(1..segments.len() + 1 - MAX_SEGMENTS);
        }
        for (index, &&slot) in segments.iter().enumerate() {
            let label = self.label(slot);
            text += if is_cut && index == 1 { "…" } else { "" };
            if label.is_element() || matches!(label, Label::Property(_)) || self.is_holder(slot.0) {
                text += &words::slot(&self.graph, label, MAX_NAME);
            } else {
                path::write_step(&self.graph, path::Step { from: slot.0, label }, &mut text);
            }
        }

        let is_variable = matches!(self.label(start), Label::Variable(_) | Label::This) && self.is_holder(start.0);
        match self.depth(start.0) {
            own if !is_variable || (own == depth && own > 0) => code(&text),
            0 if start.0 != NodeId::ROOT && self.graph.name(start.0) != holder::GLOBALS.as_bytes() => {
                format!("the static {}", code(&text))
            }
            0 if depth > 0 => format!("the global {}", code(&text)),
            0 => code(&text),
            _ => format!("{} in {}", code(&text), code(&self.function(start.0))),
        }
    }

    fn describe(&self, slot: Slot) -> String {
        match self.label(slot) {
            Label::Loop(line) => format!("the `foreach` on line {line}"),
            Label::Temporary(line) => format!("a temporary of line {line}"),
            Label::Argument(index) => format!("argument {} of {}", index + 1, code(&self.function(slot.0))),
            _ => format!("the call of {}", code(&self.function(slot.0))),
        }
    }
}

/// Between backticks, of which it may have none of its own.
pub fn code(text: &str) -> String {
    format!("`{}`", text.replace('`', "\\x60"))
}

fn is_nameless(label: Label) -> bool {
    matches!(label, Label::Loop(_) | Label::Temporary(_) | Label::Argument(_) | Label::Internal(_))
}

fn has_identity(graph: &Graph, id: NodeId) -> bool {
    let node = graph.node(id);
    match node.kind {
        Kind::Holder | Kind::Frame | Kind::Null | Kind::Bool | Kind::Int | Kind::Float => false,
        Kind::String if node.flags.contains(Flags::INTERNED) => false,
        // In PHP 5 a string or array has none: the zval around it does.
        _ => node.identity != 0,
    }
}
