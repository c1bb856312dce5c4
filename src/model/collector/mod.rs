//! Release and cycle collection, over any heap: the model's, or a copy of a live one.

mod phases;
mod release;
mod root_buffer;

pub use phases::{Garbage, Trial, spare_nested};
pub use release::{Dismantle, Step, free};
pub use root_buffer::{Root, RootBuffer};

use crate::zend::Color;

/// What the collector follows from one value, in the engine's order.
pub struct Holds<Id> {
    pub values: Vec<Id>,
    /// An object's table of properties or variables. It is freed with the object, so it is not counted as garbage.
    pub table: Option<Id>,
    /// Only where a `WeakMap` entry lives no longer than both its map and its key; otherwise the map's `values`.
    pub weak_entries: Vec<WeakEntry<Id>>,
}

impl<Id> Default for Holds<Id> {
    fn default() -> Self {
        Self { values: Vec::new(), table: None, weak_entries: Vec::new() }
    }
}

/// An entry of a `WeakMap`, listed by the map and by the key.
#[derive(Clone, Copy)]
pub struct WeakEntry<Id> {
    pub map: Id,
    pub key: Id,
    pub value: Id,
}

/// Counted values that hold each other.
pub trait Counted {
    type Id: Copy + Eq + std::hash::Hash;

    fn refcount(&mut self, id: Self::Id) -> &mut u32;
    fn color(&mut self, id: Self::Id) -> &mut Color;
    /// Adds to an empty `holds`.
    fn holds(&self, id: Self::Id, holds: &mut Holds<Self::Id>);
    fn is_reference(&self, id: Self::Id) -> bool;
}

/// Replaces the content of `holds`, keeping its allocations.
fn read_holds<H: Counted>(heap: &H, id: H::Id, holds: &mut Holds<H::Id>) {
    holds.values.clear();
    holds.table = None;
    holds.weak_entries.clear();
    heap.holds(id, holds);
}
