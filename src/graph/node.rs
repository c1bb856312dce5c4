//! What is known about one value or holder.

use serde::{Deserialize, Serialize};

use super::TextId;
use crate::zend::Color;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, strum::FromRepr, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum Kind {
    /// Not a value but a place that holds some: the root, the globals, a class's statics.
    #[default]
    Holder,
    /// A holder that is a running call, named after its function.
    Frame,
    Null,
    Bool,
    Int,
    Float,
    String,
    Array,
    Object,
    Resource,
    Reference,
    /// A heap zval of PHP 5.
    Zval,
}

impl Kind {
    /// Whether it is a place that holds values, and not itself one.
    pub fn is_holder(self) -> bool {
        matches!(self, Self::Holder | Self::Frame)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Flags: u16 {
        const INTERNED = 1 << 0;
        /// An immutable array.
        const IMMUTABLE = 1 << 1;
        const PERSISTENT = 1 << 2;
        /// An array or object without `GC_NOT_COLLECTABLE`.
        const COLLECTABLE = 1 << 3;
        /// In the root buffer.
        const BUFFERED = 1 << 4;
        const PACKED = 1 << 5;
        /// `IS_OBJ_DESTRUCTOR_CALLED`
        const DESTRUCTED = 1 << 6;
        const WEAKLY_REFERENCED = 1 << 7;
        /// PHP 5's `is_ref`.
        const IS_REF = 1 << 8;
        /// A bound left out some of its edges or text.
        const TRUNCATED = 1 << 9;
        /// In snapshots: an object with a `__destruct` method that has not run.
        const AWAITS_DESTRUCTOR = 1 << 10;
        /// In snapshots: only cycles keep it alive.
        const GARBAGE = 1 << 11;
        /// A number that the model holds without knowing it: a time, or a `memory_get_usage()`.
        const UNKNOWN = 1 << 15;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub kind: Kind,
    pub flags: Flags,
    pub color: Color,
    /// 0 where there is no count: scalars, interned strings, immutable arrays and holders.
    pub refcount: u32,
    /// A holder's or frame's name, an object's class, a resource's type, a string's bytes.
    pub name: TextId,
    /// Where a closure was written, or which function a generator runs. Empty in the graphs of an `Extent`.
    pub origin: TextId,
    /// What stays the same while the value lives: its address, or its serial number in the model.
    /// A scalar has no identity and keeps its bits here.
    pub identity: u64,
    /// Allocated for this value itself.
    pub bytes: u64,
}

/// What a graph that shows values adds to a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Detail {
    /// A string's length, an array's count, an object's or resource's handle, a frame's current line,
    /// or the number of typed properties that constrain a reference.
    pub size: u64,
    /// An array's used slots, holes included.
    pub used: u32,
    pub capacity: u32,
    /// Its place in the root buffer, or 0.
    pub root_index: u32,
}
