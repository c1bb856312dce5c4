//! What one box says, before it has a place.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::{graph::Kind, zend::Color};

/// What makes a card the same one from picture to picture.
pub type Key = u64;

/// A frame, another holder, or a value outside its zval. All text is already printable.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Card {
    pub key: Key,
    pub kind: Kind,
    /// `globals`, `f()`, `array(3)`, `stdClass #1`
    pub title: String,
    pub refcount: Option<u32>,
    /// A PHP 8 reference, or a zval of PHP 5 with `is_ref`.
    pub is_reference: bool,
    pub color: Color,
    pub is_buffered: bool,
    pub rows: Vec<Row>,
    pub tags: Vec<Tag>,
}

impl Card {
    pub fn holder(key: Key, kind: Kind, title: String) -> Self {
        Self {
            key,
            kind,
            title,
            refcount: None,
            is_reference: false,
            color: Color::Black,
            is_buffered: false,
            rows: Vec::new(),
            tags: Vec::new(),
        }
    }

    pub fn is_holder(&self) -> bool {
        self.kind.is_holder()
    }
}

/// One slot, or the gap that stands for slots left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Row {
    /// Empty for a card's only value, and for a gap.
    pub label: CompactString,
    /// The value where it is shown in place.
    pub value: CompactString,
    /// `interned`, the type of what the slot points at, or how many slots a gap stands for.
    pub aside: CompactString,
    pub target: Option<Key>,
}

impl Row {
    pub fn is_gap(&self) -> bool {
        self.label.is_empty() && self.value.is_empty() && self.target.is_none()
    }
}

/// A line under the rows, on the collector's colour where it names one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tag {
    pub text: String,
    pub color: Option<Color>,
}

impl Tag {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), color: None }
    }
}
