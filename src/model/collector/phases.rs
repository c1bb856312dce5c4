//! Trial deletion: take away the holds that the suspects have on each other, and see whose count is left at 0.

use rustc_hash::FxHashSet;

use super::{Counted, Holds, WeakEntry, read_holds};
use crate::zend::Color;

/// One run's three phases. Each is applied to every root before the next begins.
pub struct Trial<Id> {
    pending: Vec<Id>,
    holds: Holds<Id>,
    /// `(end, other end)` of each weak entry that was reached from `end` and has not been given back.
    weak_ends: FxHashSet<(Id, Id)>,
    /// Grey values that only a weak entry leads to. They must be scanned as roots too.
    pub extra_roots: Vec<Id>,
}

impl<Id> Default for Trial<Id> {
    fn default() -> Self {
        Self { pending: Vec::new(), holds: Holds::default(), weak_ends: FxHashSet::default(), extra_roots: Vec::new() }
    }
}

/// White values, in the order in which the engine meets them.
pub struct Garbage<Id> {
    pub values: Vec<Id>,
    /// As `gc_collect_cycles()` counts: all but references and objects' tables.
    pub count: u32,
    /// Whether `values` lists those tables.
    pub has_tables: bool,
}

fn other_end<Id: Eq + Copy>(entry: &WeakEntry<Id>, end: Id) -> Id {
    if entry.map == end { entry.key } else { entry.map }
}

/// Paints `id` and says whether that changed it from a colour that `from` accepts.
fn paint<H: Counted>(heap: &mut H, id: H::Id, from: impl Fn(Color) -> bool, to: Color) -> bool {
    let color = heap.color(id);
    let changes = *color != to && from(*color);
    if changes {
        *color = to;
    }
    changes
}

impl<Id: Copy + Eq + std::hash::Hash> Trial<Id> {
    /// Paints grey all that a purple root reaches, and takes each hold on the way from its target's count.
    pub fn mark<H: Counted<Id = Id>>(&mut self, heap: &mut H, root: Id) {
        if paint(heap, root, |color| color == Color::Purple, Color::Grey) {
            self.pending.push(root);
        }
        while let Some(id) = self.pending.pop() {
            read_holds(heap, id, &mut self.holds);
            for entry in &self.holds.weak_entries {
                let other = other_end(entry, id);
                // An entry is one hold, though it has two ends.
                if !self.weak_ends.contains(&(other, id)) {
                    *heap.refcount(entry.value) -= 1;
                }
                self.weak_ends.insert((id, other));
                if paint(heap, entry.value, |_| true, Color::Grey) {
                    self.pending.push(entry.value);
                }
            }
            for &held in self.holds.values.iter().chain(&self.holds.table) {
                *heap.refcount(held) -= 1;
                if paint(heap, held, |_| true, Color::Grey) {
                    self.pending.push(held);
                }
            }
        }
    }

    /// Paints white what was left with a count of 0. Whatever is still held from outside turns black again.
    pub fn scan<H: Counted<Id = Id>>(&mut self, heap: &mut H, root: Id) {
        let is_grey = |color| color == Color::Grey;
        if paint(heap, root, is_grey, Color::White) {
            self.pending.push(root);
        }
        while let Some(id) = self.pending.pop() {
            if *heap.color(id) != Color::White {
                continue;
            }
            if *heap.refcount(id) > 0 {
                self.restore(heap, id);
                continue;
            }
            read_holds(heap, id, &mut self.holds);
            let weak = self.holds.weak_entries.iter().map(|entry| &entry.value);
            for &held in weak.chain(&self.holds.table).chain(self.holds.values.iter().rev()) {
                if paint(heap, held, is_grey, Color::White) {
                    self.pending.push(held);
                }
            }
        }
    }

    /// Paints black all that a live value reaches, and gives back the holds.
    fn restore<H: Counted<Id = Id>>(&mut self, heap: &mut H, live: Id) {
        let floor = self.pending.len();
        *heap.color(live) = Color::Black;
        self.pending.push(live);
        while self.pending.len() > floor {
            let Some(id) = self.pending.pop() else { break };
            read_holds(heap, id, &mut self.holds);
            for entry in &self.holds.weak_entries {
                let other = other_end(entry, id);
                self.weak_ends.remove(&(id, other));
                if *heap.color(other) == Color::Grey {
                    self.extra_roots.push(other);
                } else if !self.weak_ends.contains(&(other, id)) {
                    self.holds.values.push(entry.value);
                }
            }
            for &held in self.holds.values.iter().chain(&self.holds.table) {
                *heap.refcount(held) += 1;
                if paint(heap, held, |_| true, Color::Black) {
                    self.pending.push(held);
                }
            }
        }
    }

    /// Collects the white values that a root reaches, black again and with their counts restored.
    pub fn gather<H: Counted<Id = Id>>(&mut self, heap: &mut H, root: Id, garbage: &mut Garbage<Id>) {
        let claim = |heap: &mut H, id| paint(heap, id, |color| color == Color::White, Color::Black);
        let give_back = |heap: &mut H, id| {
            *heap.refcount(id) += 1;
            claim(heap, id)
        };
        if claim(heap, root) {
            self.pending.push(root);
        }
        while let Some(id) = self.pending.pop() {
            garbage.values.push(id);
            garbage.count += u32::from(!heap.is_reference(id));
            read_holds(heap, id, &mut self.holds);
            for entry in &self.holds.weak_entries {
                let other = other_end(entry, id);
                if self.weak_ends.remove(&(id, other)) {
                    self.weak_ends.remove(&(other, id));
                    if give_back(heap, entry.value) {
                        self.pending.push(entry.value);
                    }
                }
            }
            if let Some(table) = self.holds.table.filter(|&table| give_back(heap, table)) {
                garbage.values.extend(garbage.has_tables.then_some(table));
                self.pending.extend(self.holds.values.iter().filter(|&&held| give_back(heap, held)));
                read_holds(heap, table, &mut self.holds);
            }
            push_first_last(&mut self.pending, self.holds.values.iter().copied().filter(|&held| give_back(heap, held)));
        }
    }
}

/// The engine goes on with a value's first child, and takes the others later, last first.
fn push_first_last<Id>(pending: &mut Vec<Id>, mut children: impl Iterator<Item = Id>) {
    let first = children.next();
    pending.extend(children.chain(first));
}

/// A destructor may revive whatever its object reaches, so none of that is freed in this run.
/// `spare` takes a value out of the garbage, and says whether it was in.
pub fn spare_nested<H: Counted>(heap: &mut H, object: H::Id, mut spare: impl FnMut(&mut H, H::Id) -> bool) -> u32 {
    let mut holds = Holds::default();
    let mut pending = Vec::new();
    let mut spared = 1;
    let mut next = Some(object);
    while let Some(id) = next {
        read_holds(heap, id, &mut holds);
        pending.extend(holds.weak_entries.iter().map(|entry| entry.value));
        if let Some(table) = holds.table {
            pending.append(&mut holds.values);
            spare(heap, table);
            read_holds(heap, table, &mut holds);
        }
        push_first_last(&mut pending, holds.values.iter().copied());
        next = std::iter::from_fn(|| pending.pop()).find(|&id| {
            let was_garbage = spare(heap, id);
            spared += u32::from(was_garbage);
            was_garbage || heap.is_reference(id)
        });
    }
    spared
}
