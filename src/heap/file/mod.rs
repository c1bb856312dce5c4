//! `.heapsnapshot` files: the format of Chrome DevTools, with fields of our own after the ones that it reads.

mod read;
mod write;

#[cfg(test)]
pub use read::LoadError;
pub use read::load;
use serde::{Deserialize, Serialize};
pub use write::save;
#[cfg(test)]
pub use write::write;

use crate::graph::{Label, TextId, census::Facts};

const VERSION: u32 = 1;

const NODE_FIELDS: [&str; 9] = ["type", "name", "id", "self_size", "edge_count", "kind", "flags", "refcount", "origin"];
const EDGE_FIELDS: [&str; 4] = ["type", "name_or_index", "to_node", "label"];

/// Under the key `zvalscope` of the file's `snapshot`.
#[derive(Serialize, Deserialize)]
struct Extension {
    version: u32,
    #[serde(flatten)]
    facts: Facts,
}

/// The ways to make a label from a number or a text. A file stores the place in this list.
const LABELS: [fn(u32, TextId) -> Label; 17] = [
    |_, _| Label::Part,
    |_, text| Label::Variable(text),
    |number, _| Label::Index(number),
    |_, text| Label::WideIndex(text),
    |_, text| Label::Key(text),
    |_, _| Label::KeyString,
    |_, text| Label::Property(text),
    |_, text| Label::StaticProperty(text),
    |_, text| Label::Constant(text),
    |_, _| Label::Referent,
    |_, _| Label::This,
    |number, _| Label::Argument(number),
    |number, _| Label::Temporary(number),
    |number, _| Label::Loop(number),
    |_, text| Label::Internal(text),
    |_, text| Label::Weak(text),
    |_, _| Label::WeakMapValue,
];

/// The `label` field is a place in [`LABELS`], plus this times the label's number where `name_or_index` is taken.
const LABEL_NUMBER_FACTOR: u64 = 32;

fn label_field(label: Label) -> u64 {
    let (place, number) = match label {
        Label::Part => (0, 0),
        Label::Variable(_) => (1, 0),
        Label::Index(_) => (2, 0),
        Label::WideIndex(_) => (3, 0),
        Label::Key(_) => (4, 0),
        Label::KeyString => (5, 0),
        Label::Property(_) => (6, 0),
        Label::StaticProperty(_) => (7, 0),
        Label::Constant(_) => (8, 0),
        Label::Referent => (9, 0),
        Label::This => (10, 0),
        Label::Argument(number) => (11, number),
        Label::Temporary(line) => (12, line),
        Label::Loop(line) => (13, line),
        Label::Internal(_) => (14, 0),
        Label::Weak(_) => (15, 0),
        Label::WeakMapValue => (16, 0),
    };
    place + LABEL_NUMBER_FACTOR * u64::from(number)
}
