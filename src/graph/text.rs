//! A program's bytes as text that is safe to print.

use std::{borrow::Cow, fmt::Write};

use bstr::ByteSlice;

/// The bytes as one line of text. What would be invisible, or would steer a terminal, is escaped as in PHP.
pub fn printable(bytes: &[u8]) -> String {
    if let Some(plain) = plain(bytes) {
        return plain.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            let _ = match character {
                '\n' => text.write_str("\\n"),
                '\r' => text.write_str("\\r"),
                '\t' => text.write_str("\\t"),
                '\0'..='\x1f' | '\x7f' => write!(text, "\\x{:02X}", character as u32),
                '\u{80}'..='\u{9f}'
                | '\u{61c}'
                | '\u{200b}'
                | '\u{200e}'..='\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{2069}'
                | '\u{feff}'
                | '\u{fffe}'..='\u{ffff}' => write!(text, "\\u{{{:X}}}", character as u32),
                _ => text.write_char(character),
            };
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    text
}

/// The bytes themselves, if they are all visible ASCII.
pub fn plain(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|_| bytes.iter().all(|byte| (b' '..=b'~').contains(byte)))
}

/// The first `limit` characters, and whether that is all of them.
pub fn head(bytes: &[u8], limit: usize) -> (&[u8], bool) {
    if bytes.len() <= limit {
        return (bytes, true);
    }
    match bytes.char_indices().nth(limit) {
        Some((end, ..)) => (&bytes[..end], false),
        None => (bytes, true),
    }
}

/// [`printable`], cut after `limit` characters.
pub fn shortened(bytes: &[u8], limit: usize) -> Cow<'_, str> {
    match head(bytes, limit) {
        (whole, true) => plain(whole).map_or_else(|| printable(whole).into(), Cow::from),
        (head, false) => (printable(head) + "…").into(),
    }
}
