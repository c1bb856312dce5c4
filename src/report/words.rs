//! How bytes, numbers, values and slots are spelled for people.

use bstr::ByteSlice;

pub use crate::graph::text::{printable, shortened};
use crate::graph::{
    Flags, Graph, Kind, Label, NodeId, path,
    text::{head, plain},
};

/// A string literal in double quotes, cut after `limit` characters.
pub fn quoted(bytes: &[u8], limit: usize) -> String {
    let (head, is_whole) = head(bytes, limit);
    let enclose = |text: &str| ["\"", text, "\"", if is_whole { "" } else { "…" }].concat();
    match plain(head).filter(|text| !text.contains(['\\', '"'])) {
        Some(text) => enclose(text),
        None => enclose(&printable(&head.replace(b"\\", b"\\\\").replace(b"\"", b"\\\""))),
    }
}

/// `1,234,567`
pub fn number(value: u64) -> String {
    let mut text = value.to_string();
    for position in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(position, ',');
    }
    text
}

/// `1 element`, `1,000 elements`
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// `376 bytes`, `1.5 KB`, `16 KB`, `2.0 MB`
pub fn size(bytes: u64) -> String {
    let power = bytes.checked_ilog(1024).unwrap_or(0).min(3);
    let scaled = bytes as f64 / 1024f64.powi(power as i32);
    match power {
        0 => counted(bytes, "byte"),
        _ => format!("{scaled:.*} {}", usize::from(scaled < 9.95), ["KB", "MB", "GB"][power as usize - 1]),
    }
}

/// In PHP's notation: `1.0`, `1.0E+25`, `INF`.
pub fn float(value: f64) -> String {
    let text = format!("{value:?}").to_uppercase();
    match text.split_once('E') {
        Some((digits, exponent)) => {
            let point = if digits.contains('.') { "" } else { ".0" };
            format!("{digits}{point}E{}{exponent}", if exponent.starts_with('-') { "" } else { "+" })
        }
        None => text,
    }
}

/// The literal for a null, bool, int, float or string, which is cut after `limit` characters.
pub fn literal(graph: &Graph, id: NodeId, limit: usize) -> Option<String> {
    let node = graph.node(id);
    Some(match node.kind {
        _ if node.flags.contains(Flags::UNKNOWN) => "(only the engine knows)".into(),
        Kind::Null => "null".into(),
        Kind::Bool => (node.identity != 0).to_string(),
        Kind::Int => (node.identity as i64).to_string(),
        Kind::Float => float(f64::from_bits(node.identity)),
        Kind::String => {
            let text = quoted(graph.name(id), limit);
            if node.flags.contains(Flags::TRUNCATED) && !text.ends_with('…') { text + "…" } else { text }
        }
        _ => return None,
    })
}

/// A class's name, without the file that follows the name of an anonymous one.
pub fn class_name(name: &[u8]) -> String {
    shortened(name.split(|&byte| byte == 0).next().unwrap_or(name), 60).into()
}

/// The slot as PHP code names it after its holder: `$a`, `[0]`, `["key"]`, `->name`.
/// Names and keys are cut after `limit` characters.
pub fn slot(graph: &Graph, label: Label, limit: usize) -> String {
    let text = |id| shortened(graph.text(id), limit);
    match label {
        Label::Part | Label::Referent => String::new(),
        Label::Variable(name) => format!("${}", text(name)),
        Label::Index(index) => format!("[{index}]"),
        Label::WideIndex(index) => format!("[{}]", printable(graph.text(index))),
        Label::Key(key) => format!("[{}]", quoted(graph.text(key), limit)),
        Label::KeyString => "key".into(),
        Label::Property(key) => format!("->{}", shortened(path::property_name(graph.text(key)), limit)),
        Label::StaticProperty(name) | Label::Constant(name) | Label::Internal(name) | Label::Weak(name) => {
            shortened(graph.text(name), limit.saturating_mul(2)).into()
        }
        Label::This => "$this".into(),
        Label::Argument(index) => format!("argument {}", index + 1),
        Label::Temporary(line) => format!("temporary of line {line}"),
        Label::Loop(line) => format!("foreach on line {line}"),
        Label::WeakMapValue => "value".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_could_hide_or_steer_is_escaped() {
        assert_eq!(printable(b"caf\xc3\xa9 \xe9\x1b[0m\n\xe2\x80\xae"), "café \\xE9\\x1B[0m\\n\\u{202E}");
        assert_eq!(quoted("a\"\\é€z".as_bytes(), 5), r#""a\"\\é€"…"#);
    }

    #[test]
    fn numbers_read_as_people_write_them() {
        assert_eq!([0, 999, 1000, 1_234_567].map(number), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([1, 1023, 1536, 16_440, 2 << 20].map(size), ["1 byte", "1,023 bytes", "1.5 KB", "16 KB", "2.0 MB"]);
        let floats = [1.0, 1e25, 1.5e-9, f64::NEG_INFINITY, f64::NAN];
        assert_eq!(floats.map(float), ["1.0", "1.0E+25", "1.5E-9", "-INF", "NAN"]);
    }
}
