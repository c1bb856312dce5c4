//! What an edge is called.

use serde::{Deserialize, Serialize};

use super::TextId;

/// The place in which a holder keeps a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Label {
    /// From the root to a holder, or from a holder to a part of it. The target's name says what it is.
    Part,
    /// A global, local, static or captured variable, without the `$`.
    Variable(TextId),
    /// An element with an integer key that fits, or an entry of an internal list.
    Index(u32),
    /// An element with any other integer key, in decimal.
    WideIndex(TextId),
    /// An element with a string key.
    Key(TextId),
    /// The counted string that is the key of the next edge. Interned keys have no such edge.
    KeyString,
    /// A property by its key in the property table: prefixed where it is not public.
    Property(TextId),
    /// A static property, as `Class::$name`.
    StaticProperty(TextId),
    /// A constant, as `NAME` or `Class::NAME`.
    Constant(TextId),
    /// From a reference, or a zval of PHP 5, to its value.
    Referent,
    /// A frame's or closure's `$this`.
    This,
    /// An argument that has no variable, counted from 0.
    Argument(u32),
    /// A live temporary, by the line that made it.
    Temporary(u32),
    /// The value that the `foreach` on this line iterates.
    Loop(u32),
    /// Any other place, described in words.
    Internal(TextId),
    /// An edge that holds nothing, described in words.
    Weak(TextId),
    /// What a `WeakMap` keeps for the key that the previous edge leads to.
    WeakMapValue,
}

impl Label {
    /// Whether the edge keeps its target alive.
    #[inline]
    pub fn holds(self) -> bool {
        !matches!(self, Self::Weak(_))
    }

    pub fn text(self) -> Option<TextId> {
        match self {
            Self::Variable(text)
            | Self::WideIndex(text)
            | Self::Key(text)
            | Self::Property(text)
            | Self::StaticProperty(text)
            | Self::Constant(text)
            | Self::Internal(text)
            | Self::Weak(text) => Some(text),
            _ => None,
        }
    }

    /// Whether it is an element of an array or of an internal list.
    pub fn is_element(self) -> bool {
        matches!(self, Self::Index(_) | Self::WideIndex(_) | Self::Key(_))
    }
}
