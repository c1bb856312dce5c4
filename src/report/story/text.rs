//! An explanation for a terminal: each step with what changed and why.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::{changes::changes, excerpt, readable};
use crate::explain::{
    Explanation, source_lines,
    story::{Check, Note, Step, Topic},
};

const WIDTH: usize = 100;
const INDENT: &str = "    ";

/// With ANSI styles if `is_styled`.
pub fn text(explanation: &Explanation, is_styled: bool) -> String {
    let story = &explanation.story;
    let source: Vec<_> = source_lines(&explanation.program.source).collect();
    let mut page = Page { text: String::new(), is_styled };
    for (step, scene) in story.steps.iter().zip(story.scenes()) {
        page.heading(step, source.get((step.line as usize).wrapping_sub(1)).copied().unwrap_or_default());
        for (subject, change) in changes(&scene) {
            page.text += INDENT;
            if !subject.is_empty() {
                page.put(AnsiColor::Cyan.on_default(), &subject);
                page.text += " ";
            }
            let _ = writeln!(page.text, "{change}");
        }
        for line in excerpt(&step.output).lines() {
            page.put(Style::new().dimmed(), "    prints: ");
            if line.is_empty() {
                page.put(Style::new().dimmed(), "(a line end)");
            }
            let _ = writeln!(page.text, "{line}");
        }
        step.notes.iter().for_each(|note| page.note(step, note));
    }
    let _ = writeln!(page.text, "{}{}", if story.steps.is_empty() { "" } else { "\n" }, story.verdict());
    page.text
}

struct Page {
    text: String,
    is_styled: bool,
}

impl Page {
    fn put(&mut self, style: Style, text: &str) {
        let style = if self.is_styled { style } else { Style::new() };
        let _ = write!(self.text, "{style}{text}{style:#}");
    }

    fn heading(&mut self, step: &Step, source: &[u8]) {
        let _ = write!(self.text, "{}: ", step.place());
        match step.heading() {
            Some(heading) => self.put(AnsiColor::Magenta.on_default().bold(), &heading),
            None => self.put(Style::new().bold(), &readable(source.trim_ascii(), WIDTH)),
        }
        let color = if step.check == Check::Whole { AnsiColor::Green } else { AnsiColor::Yellow };
        self.text += "  ";
        self.put(color.on_default(), &format!("[{}]", step.check.label()));
        self.text += "\n";
    }

    fn note(&mut self, step: &Step, note: &Note) {
        let is_trap = note.topic == Topic::Trap;
        let place =
            if note.line == step.line || note.line == 0 { String::new() } else { format!("line {}: ", note.line) };
        let sentence = format!("{}{place}{}", if is_trap { "Trap! " } else { "" }, note.text.replace('`', ""));
        let style = if is_trap { AnsiColor::Red.on_default().bold() } else { Style::new().italic() };
        for (index, line) in wrapped(&sentence, WIDTH - INDENT.len() - 2).enumerate() {
            self.text += INDENT;
            self.text += if index == 0 { "- " } else { "  " };
            self.put(style, line);
            self.text += "\n";
        }
    }
}

/// Breaks at spaces, into lines of up to `width` bytes where that is possible.
fn wrapped(mut text: &str, width: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let spaces = text.match_indices(' ').map(|(at, _)| at);
        let end = spaces.take_while(|&at| at <= width).last().filter(|_| text.len() > width).unwrap_or(text.len());
        let (line, rest) = text.split_at(end);
        text = rest.trim_start_matches(' ');
        (!line.is_empty()).then_some(line)
    })
}
