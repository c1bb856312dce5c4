//! An explanation as terminal text, as a page and as JSON.

mod changes;
mod html;
mod json;
mod text;

use bstr::ByteSlice;
pub use html::html;
pub use json::json;
pub use text::text;

use super::words::{shortened, size};

/// How much of one step's output a person is shown.
const MAX_OUTPUT: usize = 2000;
const MAX_OUTPUT_LINES: usize = 30;

/// A line of the script or of its output, cut after `limit` characters.
fn readable(line: &[u8], limit: usize) -> String {
    shortened(&line.replace("\t", "    "), limit).into()
}

/// The start of a step's output, with its line ends.
fn excerpt(output: &[u8]) -> String {
    let mut text = String::new();
    let mut shown = 0;
    for line in output.lines_with_terminator().take(MAX_OUTPUT_LINES) {
        if shown >= MAX_OUTPUT {
            break;
        }
        text += &readable(line.lines().next().unwrap_or_default(), MAX_OUTPUT);
        text += if line.ends_with(b"\n") { "\n" } else { "" };
        shown += line.len();
    }
    if shown < output.len() {
        text += &format!("… and {} more\n", size((output.len() - shown) as u64));
    }
    text
}
