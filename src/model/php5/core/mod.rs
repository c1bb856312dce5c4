//! The memory rules, which know nothing of opcodes. `rules.rs` is the specification.

mod collector;
mod heap;
mod rules;
mod table;

pub use heap::{Closure, Heap, Holder, ObjectId, Slot, Value, Zval};
pub use table::{Key, Position, Table};
