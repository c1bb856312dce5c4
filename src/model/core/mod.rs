//! The memory rules of PHP 8. [`rules`] is the specification; the rest is what it stands on.

mod collect;
mod free;
mod heap;
mod object;
#[cfg(test)]
mod properties;
pub mod rules;
mod table;
mod value;

pub use free::Steps;
pub use heap::{Body, Heap, Resource};
pub use object::{Guard, Object};
pub use rules::Memory;
pub use table::{Cursor, Key, Layout, Table};
pub use value::{Block, Id, Place, Text, Value};
