//! Sentences about many things at once: folded statements, and the phases of the collector.

use super::{sentences::enumerated, story::Stage, survey::Survey};
use crate::{
    graph::Node,
    model::observer::Event,
    report::words::{counted, number, size},
    zend::Color,
};

/// What a stretch of statements did.
#[derive(Default)]
pub struct Tally {
    pub statements: u64,
    /// Statements of included or evaluated code, which are not among `statements`.
    pub foreign: u64,
    /// The lowest and the highest.
    pub lines: Option<(u32, u32)>,
    allocated: u64,
    freed: u64,
    copies: u64,
    copied_bytes: u64,
    runs: u64,
    collected: u64,
}

impl Tally {
    pub fn add_statement(&mut self, line: u32) {
        self.statements += 1;
        if line > 0 {
            self.lines = Some(self.lines.map_or((line, line), |(first, last)| (first.min(line), last.max(line))));
        }
    }

    pub fn forget_events(&mut self) {
        *self = Self { statements: self.statements, foreign: self.foreign, lines: self.lines, ..Self::default() };
    }

    pub fn add(&mut self, event: Event) {
        match event {
            Event::Allocated { .. } => self.allocated += 1,
            Event::Freed { .. } => self.freed += 1,
            Event::Separated { elements: 1.., bytes, .. } => {
                self.copies += 1;
                self.copied_bytes += bytes;
            }
            Event::Collected { count } => {
                self.runs += 1;
                self.collected += u64::from(count);
            }
            _ => {}
        }
    }

    pub fn sentences(&self) -> impl Iterator<Item = String> {
        let deeds = [
            (self.allocated, format!("allocated {}", counted(self.allocated, "value"))),
            (self.freed, format!("freed {}", counted(self.freed, "value"))),
            (self.copies, format!("copied a shared value {} ({})", times(self.copies), size(self.copied_bytes))),
        ];
        let deeds = enumerated(deeds.into_iter().filter(|deed| deed.0 > 0).map(|deed| deed.1).collect());
        let runs = format!("The collector ran {}, and collected {}.", times(self.runs), number(self.collected));
        deeds.map(|deeds| format!("These statements {deeds}.")).into_iter().chain((self.runs > 0).then_some(runs))
    }
}

fn times(count: u64) -> String {
    if count == 1 { "once".into() } else { counted(count, "time") }
}

/// What the collector has just done. `freed` counts the values that it freed in this phase.
pub fn phase(stage: Stage, survey: &Survey, roots: u32, freed: u64, has_destructed: bool) -> Vec<String> {
    let count = |test: fn(&Node) -> bool| survey.graph.ids().filter(|&id| test(survey.graph.node(id))).count() as u64;
    let are = |count: u64| format!("{} {}", counted(count, "value"), if count == 1 { "is" } else { "are" });
    match stage {
        Stage::Roots => vec![format!(
            "The collector starts from {} in the buffer: purple values, whose count once fell without reaching 0.",
            counted(roots.into(), "possible root")
        )],
        Stage::Mark => {
            let held = count(|node| node.color == Color::Grey && node.refcount > 0);
            vec![
                "It colours grey all that the roots lead to, and on trial takes 1 from a count for each arrow that it follows.".into(),
                format!(
                    "What is left of a count comes from outside. {} grey, and {} still above 0.",
                    are(count(|node| node.color == Color::Grey)),
                    match held {
                        0 => "none is".into(),
                        1 => "1 is".into(),
                        _ => format!("{} are", number(held)),
                    }
                ),
            ]
        }
        Stage::Scan => vec![
            "A grey value above 0 is in use. It turns black, with all that it leads to, and their counts are restored."
                .into(),
            match count(|node| node.color == Color::White) {
                0 => "Nothing is left to turn white, so there is no garbage.".into(),
                white => format!("The rest is held only by itself, and turns white: {} garbage.", are(white)),
            },
        ],
        Stage::Gather => vec![
            "The roots that are in use leave the buffer. What is white is gathered as garbage: \
            it is painted black, so as to be visited once, and gets its counts back."
                .into(),
        ],
        Stage::Free if has_destructed => vec![format!(
            "A destructor may have revived its object, so such objects are possible roots again, and are spared \
            with all that they hold. Of the rest, {} freed.",
            are(freed)
        )],
        Stage::Free if freed == 0 => vec!["Nothing is freed in this run.".into()],
        Stage::Free => vec![format!("The garbage is taken apart: {} freed.", are(freed))],
    }
}
