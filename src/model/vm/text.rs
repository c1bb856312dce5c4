//! Messages are bytes, as the names in them need not be UTF-8.

use crate::{model::core::Text, zend::Name};

/// Joins strings, byte strings and integers into a `Vec<u8>`.
macro_rules! text {
    ($($piece:expr),* $(,)?) => {{
        let mut text = Vec::new();
        $($crate::model::vm::text::Piece::append_to(&$piece, &mut text);)*
        text
    }};
}

pub trait Piece {
    fn append_to(&self, text: &mut Vec<u8>);
}

impl<T: Piece + ?Sized> Piece for &T {
    fn append_to(&self, text: &mut Vec<u8>) {
        (**self).append_to(text);
    }
}

macro_rules! pieces {
    (bytes: $($bytes:ty),*; integers: $($integer:ty),*) => {
        $(impl Piece for $bytes {
            fn append_to(&self, text: &mut Vec<u8>) {
                text.extend(self.iter());
            }
        })*
        $(impl Piece for $integer {
            fn append_to(&self, text: &mut Vec<u8>) {
                text.extend_from_slice(itoa::Buffer::new().format(*self).as_bytes());
            }
        })*
    };
}

pieces!(bytes: [u8], Vec<u8>, Name, Text; integers: i64, u32, usize);

impl Piece for str {
    fn append_to(&self, text: &mut Vec<u8>) {
        text.extend_from_slice(self.as_bytes());
    }
}

impl Piece for String {
    fn append_to(&self, text: &mut Vec<u8>) {
        self.as_str().append_to(text);
    }
}

/// What C's `%s` prints: an anonymous class's name goes on after a zero byte.
pub fn until_nul(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or_default()
}

/// Splits the key of a private or protected property into its class (`*` if protected) and its name.
pub fn unmangle(key: &[u8]) -> (Option<&[u8]>, &[u8]) {
    match key.strip_prefix(b"\0").and_then(|rest| Some((rest, rest.iter().rposition(|&byte| byte == 0)?))) {
        Some((rest, end)) => (Some(until_nul(rest)), &rest[end + 1..]),
        None => (None, key),
    }
}
