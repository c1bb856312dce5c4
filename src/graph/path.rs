//! Names the way to a value, close to PHP: `Lookup::$memo['job-1']->value`. What PHP has no syntax for is in braces.

use std::{borrow::Cow, fmt::Write};

use bstr::ByteSlice;

pub use super::shortest::{EdgeId, ShortestPaths};
use super::{Graph, Kind, Label, NodeId, holder, text};

/// A longer path loses its middle.
const MAX_STEPS: usize = 40;
/// A longer name or key loses its end.
const MAX_TEXT: usize = 200;

/// One edge of a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub from: NodeId,
    pub label: Label,
}

/// The path that these steps take, as text that is safe to print.
pub fn describe(graph: &Graph, steps: &[Step]) -> String {
    join(steps.len(), |index, out| write_step(graph, steps[index], out))
}

/// Writes `count` steps one after the other, leaving out the middle of a long path.
pub fn join(count: usize, mut write: impl FnMut(usize, &mut String)) -> String {
    let mut out = String::new();
    let skipped = if count > MAX_STEPS { MAX_STEPS / 2..count - MAX_STEPS / 4 } else { count..count };
    (0..skipped.start).for_each(|index| write(index, &mut out));
    if !skipped.is_empty() {
        let _ = write!(out, "{{… {} more steps}}", skipped.len());
    }
    (skipped.end..count).for_each(|index| write(index, &mut out));
    out
}

/// Appends one step to the path so far.
pub fn write_step(graph: &Graph, Step { from, label }: Step, out: &mut String) {
    let node = graph.node(from);
    let (name, origin) = (printable(graph.name(from)), printable(graph.text(node.origin)));
    let place = place(graph, label);
    let is_inner = !out.is_empty();
    let _ = match (node.kind, label) {
        (Kind::Holder, Label::This) if is_inner => write!(out, "{{{place}}}"),
        (Kind::Holder, Label::This) if !name.is_empty() => write!(out, "{{{name}}}{{{place}}}"),
        (_, Label::Referent) => Ok(()),
        (Kind::Frame, _) if is_inner => write!(out, "{{{}: {}}}", call(&name), unbraced(&place)),
        (Kind::Frame, _) => write!(out, "{}: {place}", call(&name)),
        (_, Label::Part) if from == NodeId::ROOT || node.kind != Kind::Holder => Ok(()),
        (Kind::Holder, Label::Part | Label::StaticProperty(_) | Label::Constant(_)) if !is_catch_all(&name) => {
            write!(out, "{place}")
        }
        (Kind::Holder, _) if name.is_empty() || name == holder::GLOBALS => write!(out, "{place}"),
        (Kind::Holder, Label::Variable(_)) => write!(out, "{}: static {place}", call(&name)),
        (Kind::Holder, _) => write!(out, "{{{name}}}{place}"),
        (Kind::Object, Label::Variable(_) | Label::This) if name == "Closure" => {
            let verb = if label == Label::This { "binds" } else { "captures" };
            let at = if origin.is_empty() { "" } else { " at " };
            write!(out, "{{closure{at}{origin} {verb} {place}}}")
        }
        (Kind::Object, _) if name == "Generator" && !origin.is_empty() => {
            write!(out, "{{generator {}: {}}}", call(&origin), unbraced(&place))
        }
        (_, Label::Variable(_) | Label::This) => write!(out, "{{{place}}}"),
        _ => write!(out, "{place}"),
    };
}

fn is_catch_all(name: &str) -> bool {
    [holder::UNKNOWN, holder::GARBAGE, holder::RESOURCE_CYCLES].contains(&name)
}

/// A label on its own: `$x`, `[3]`, `->name`, `{argument 1}`.
pub fn place(graph: &Graph, label: Label) -> String {
    let text = |id| printable(graph.text(id));
    match label {
        Label::Part | Label::Referent => String::new(),
        Label::Variable(name) => ["$", &text(name)].concat(),
        Label::Index(index) => format!("[{index}]"),
        Label::WideIndex(index) => format!("[{}]", text(index)),
        Label::Key(key) => match text(key) {
            key if key.contains('\'') => ["['", &key.replace('\'', "\\'"), "']"].concat(),
            key => ["['", &key, "']"].concat(),
        },
        Label::KeyString => "{key}".into(),
        Label::Property(key) => ["->", &printable(property_name(graph.text(key)))].concat(),
        Label::StaticProperty(name) | Label::Constant(name) => text(name).into(),
        Label::This => "$this".into(),
        Label::Argument(number) => format!("{{argument {}}}", number + 1),
        Label::Temporary(line) => format!("{{temporary of line {line}}}"),
        Label::Loop(line) => format!("{{foreach on line {line}}}"),
        Label::Internal(words) => format!("{{{}}}", text(words)),
        Label::Weak(words) => format!("{{weak {}}}", text(words)),
        Label::WeakMapValue => "{WeakMap value}".into(),
    }
}

fn unbraced(place: &str) -> &str {
    place.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(place)
}

fn call(function: &str) -> String {
    if function.ends_with('}') { function.into() } else { format!("{function}()") }
}

/// A key of a property table without the prefix that marks it private or protected.
pub fn property_name(key: &[u8]) -> &[u8] {
    if key.starts_with(b"\0") { key.rsplit_str("\0").next().unwrap_or(key) } else { key }
}

fn printable(bytes: &[u8]) -> Cow<'_, str> {
    text::shortened(bytes, MAX_TEXT)
}
