//! Finds the slot that an operand denotes, without running code or writing anything.
//!
//! Our functions take their argument by value, since passing by reference would make it a reference for good. The
//! caller's opcodes still say where it came from.

mod argument;
mod lookup;
mod operand;

pub use argument::{argument_refcount, argument_slot, caller};
pub(super) use lookup::{Place, element};
pub(super) use operand::{Operand, Resolver};
