//! Turns a run's states and events into steps, and folds what would be too long to watch.
//!
//! A state is seen before each statement, so a step tells what happened since the previous state. A statement
//! that calls a function therefore gets one step up to the call, and the rest of it is told with the return.

use bstr::BString;

use super::{
    calls,
    findings::{Finding, Inquiry, Memory},
    folding::Folding,
    picture::{Album, Remarks},
    sentences::{OVERFLOW, Speaker},
    story::{Check, Note, Stage, Step, StepKind, Story, Topic},
    summaries::{self, Tally},
    survey::{Survey, code},
};
use crate::{
    graph::{Graph, Kind},
    model::observer::Event,
    report::{
        diagram::{Key, Scene},
        words::counted,
    },
    zend::Color,
};

/// Traps are told beyond this.
const MAX_NOTES: usize = 6;

/// A state of the model or of the engine.
pub struct Sight<'a> {
    /// The line that is about to run, or 0 after the end.
    pub line: u32,
    pub roots: u32,
    pub draw: &'a dyn Fn(&mut Graph),
}

pub struct Narrator {
    steps: Vec<Step>,
    /// The picture before the first statement.
    opening: Vec<u32>,
    album: Album,
    folding: Folding,
    memory: Memory,
    /// The latest state that was drawn, and the one before it.
    after: Survey,
    before: Survey,
    moment: u64,
    /// The line of the statement under way.
    line: u32,
    /// Whether that statement gets a step of its own.
    is_told: bool,
    /// What has happened since the latest step. Events are kept only while that is one statement.
    tally: Tally,
    events: Vec<(u32, Event)>,
    output: BString,
    /// The lines that overflowed an integer in folded statements.
    overflows: Vec<u32>,
    /// The cards that the running collector coloured grey, if it is being watched.
    suspects: Option<Vec<Key>>,
    handover: Option<Note>,
    is_collecting: bool,
    /// Whether the collector's latest run called a destructor.
    has_destructed: bool,
    is_shutting_down: bool,
}

impl Narrator {
    pub fn new(source: &[u8], passes: u32) -> Self {
        Self {
            steps: Vec::new(),
            opening: Vec::new(),
            album: Album::new(source),
            folding: Folding::new(source, passes),
            memory: Memory::default(),
            after: Survey::default(),
            before: Survey::default(),
            moment: 0,
            line: 0,
            is_told: true,
            tally: Tally::default(),
            events: Vec::new(),
            output: BString::default(),
            overflows: Vec::new(),
            suspects: None,
            handover: None,
            is_collecting: false,
            has_destructed: false,
            is_shutting_down: false,
        }
    }

    pub fn hear(&mut self, events: &[(u32, Event)]) {
        let is_folded = self.tally.statements > 1;
        for &(line, event) in events {
            let line = if self.tally.foreign > 0 { self.line } else { line };
            self.memory.follow(event);
            self.tally.add(event);
            if is_folded {
                self.memory.lose_track(event);
            } else {
                self.events.push((line, event));
            }
            self.has_destructed |= self.is_collecting && matches!(event, Event::DestructorCalled { .. });
            if event == Event::Overflowed && !self.overflows.contains(&line) {
                self.overflows.push(line);
            }
        }
    }

    /// The model has stopped in the middle of a statement. The engine's states follow, with this note on the first.
    pub fn hand_over(&mut self, note: Note) {
        self.events.clear();
        self.tally.forget_events();
        self.handover = Some(note);
    }

    pub fn line(&self) -> u32 {
        self.line
    }

    pub fn print(&mut self, output: &[u8]) {
        self.output.extend_from_slice(output);
    }

    /// Before each statement, and after the main script's last.
    pub fn statement(&mut self, sight: &Sight, check: Check) {
        // A step ends where a told statement starts or ends.
        let was_told = std::mem::replace(&mut self.is_told, self.folding.is_told(sight.line));
        if self.moment == 0 {
            self.look(sight);
            self.memory.start();
            self.opening = self.album.add(&self.before, &self.after, Remarks::None);
            self.events.clear();
            self.tally = Tally::default();
        } else if was_told || self.is_told || self.handover.is_some() {
            self.look(sight);
            self.tell(sight, check);
        } else {
            self.events.drain(..).for_each(|(_, event)| self.memory.lose_track(event));
        }
        self.begin(sight.line);
    }

    /// With no state to show before it, a statement is folded together with the previous one.
    pub fn unseen_statement(&mut self, line: u32) {
        self.is_told = false;
        self.begin(line);
    }

    fn begin(&mut self, line: u32) {
        self.moment += 1;
        self.line = line;
        self.is_shutting_down |= line == 0;
        self.tally.add_statement(line);
    }

    /// No line has more statements left to tell than this.
    pub fn most_passes(&self) -> u32 {
        self.folding.most_passes()
    }

    /// Included or evaluated code has no lines to show. What it does is told as part of the statement under way.
    pub fn foreign_statement(&mut self) {
        self.tally.foreign += 1;
    }

    /// After each phase of the collector.
    pub fn phase(&mut self, stage: Stage, sight: &Sight) {
        let sight = &Sight { line: if self.tally.foreign > 0 { self.line } else { sight.line }, ..*sight };
        self.has_destructed &= self.is_collecting;
        if !self.is_collecting && self.folding.is_run_told(sight.line) {
            self.suspects = Some(Vec::new());
        }
        self.is_collecting = stage != Stage::Free;
        let Some(mut suspects) = self.suspects.take() else { return };
        self.look(sight);
        let picture = self.album.add(&self.before, &self.after, Remarks::Trial(stage, &suspects));
        if stage == Stage::Mark {
            suspects.extend(self.album.cards(&picture).filter(|card| card.color == Color::Grey).map(|card| card.key));
        }
        if stage == Stage::Scan {
            suspects
                .retain(|&key| self.album.cards(&picture).any(|card| card.key == key && card.color == Color::Black));
        }
        self.suspects = self.is_collecting.then_some(suspects);

        let freed = self
            .events
            .iter()
            .filter(|(_, event)| matches!(*event, Event::Freed { value, .. } if self.before.find(value).is_some()))
            .count();
        let mut notes = Vec::new();
        if self.tally.statements > 1 {
            let (kind, line, notes) = self.fold();
            self.push(kind, line, Check::None, notes, picture.clone(), sight.roots);
        } else if stage == Stage::Roots {
            notes = self.why();
        }
        let sentences = summaries::phase(stage, &self.after, sight.roots, freed as u64, self.has_destructed);
        notes.extend(sentences.into_iter().map(|text| Note { line: sight.line, topic: Topic::Collector, text }));
        self.push(StepKind::Collector(stage), sight.line, Check::None, notes, picture, sight.roots);
        (self.line, self.is_told) = (sight.line, true);
        self.tally.add_statement(sight.line);
    }

    /// `remark` is for a run that ends where no state follows.
    pub fn finish(mut self, check: Check, remark: &str) -> Story {
        if self.line > 0 || self.tally.statements > 1 || !self.output.is_empty() {
            let (kind, line, mut notes) = match self.tally.statements {
                2.. => self.fold(),
                _ if self.line == 0 => (StepKind::Shutdown, 0, Vec::new()),
                _ => (StepKind::Statement, self.line, Vec::new()),
            };
            if self.line > 0 {
                notes.push(Note { line, topic: Topic::Info, text: remark.into() });
            }
            self.events.clear();
            std::mem::swap(&mut self.before, &mut self.after);
            let (picture, roots) = self.steps.last().map_or((Vec::new(), 0), |step| (step.picture.clone(), step.roots));
            self.push(kind, line, check, notes, picture, roots);
        }
        Story {
            cards: self.album.cards.into_iter().collect(),
            opening: self.opening,
            steps: self.steps,
            ..Story::default()
        }
    }

    fn look(&mut self, sight: &Sight) {
        std::mem::swap(&mut self.before, &mut self.after);
        self.after.redraw(sight.draw);
        self.folding.spend(self.after.weight);
    }

    fn tell(&mut self, sight: &Sight, check: Check) {
        let remarks = if check == Check::Engine { Remarks::None } else { Remarks::Model(&self.memory) };
        let picture = self.album.add(&self.before, &self.after, remarks);
        if self.tally.statements > 1 {
            let (kind, line, notes) = self.fold();
            return self.push(kind, line, check, notes, picture, sight.roots);
        }
        let mut notes = if check == Check::Engine { Vec::new() } else { self.why() };
        if notes.is_empty() && check != Check::Engine {
            notes.extend(self.lesson(&picture));
        }
        if self.tally.foreign > 0 {
            let text = format!(
                "This step takes in {} of included or evaluated code.",
                counted(self.tally.foreign, "statement")
            );
            notes.insert(0, Note { line: self.line, topic: Topic::Call, text });
        } else {
            calls::add(&mut notes, &self.before, &self.after, self.line);
        }
        // The items of one `echo` are told together.
        let is_idle = notes.is_empty()
            && self.handover.is_none()
            && self.steps.last().is_some_and(|step| step.picture == picture);
        if is_idle && sight.line == self.line && self.is_told && self.folding.has_several_statements(self.line) {
            self.tally = Tally::default();
            return self.events.clear();
        }
        let kind = if self.line == 0 { StepKind::Shutdown } else { StepKind::Statement };
        self.push(kind, self.line, check, notes, picture, sight.roots);
    }

    fn fold(&self) -> (StepKind, u32, Vec<Note>) {
        let (line, last_line) = self.tally.lines.unwrap_or_default();
        let mut notes: Vec<_> = self.tally.sentences().map(|text| Note { line, topic: Topic::Info, text }).collect();
        notes.extend(self.overflows.iter().map(|&line| Note { line, topic: Topic::Trap, text: OVERFLOW.into() }));
        (StepKind::Fold { statements: self.tally.statements, last_line }, line, notes)
    }

    fn push(&mut self, kind: StepKind, line: u32, check: Check, mut notes: Vec<Note>, picture: Vec<u32>, roots: u32) {
        notes.splice(..0, self.handover.take());
        let mut freed = Vec::new();
        if let Some(previous) = self.steps.last() {
            let gone =
                self.album.cards(&previous.picture).map(|card| card.key).filter(|&key| self.after.find(key).is_none());
            freed.extend(gone.filter(|&key| {
                self.events.iter().any(|(_, event)| matches!(*event, Event::Freed { value, .. } if value == key))
            }));
        }
        let function = match kind {
            StepKind::Statement => self.before.calls.last().map(|&call| self.before.function(call)),
            _ => None,
        };
        let (moment, function, output) = (self.moment, function.unwrap_or_default(), std::mem::take(&mut self.output));
        self.steps.push(Step { kind, moment, line, function, check, notes, output, roots, picture, freed });
        self.tally = Tally::default();
        self.events.clear();
        self.overflows.clear();
    }

    fn speaker(&self) -> Speaker<'_> {
        // After a return, most of what is told belongs to the caller.
        let depth = self.before.calls.len().min(self.after.calls.len());
        let Self { before, after, memory, is_collecting, is_shutting_down, .. } = self;
        Speaker { before, after, memory, depth, is_collecting: *is_collecting, is_shutting_down: *is_shutting_down }
    }

    fn why(&mut self) -> Vec<Note> {
        let findings = Inquiry::hold(&self.before, &self.after, &self.events, &mut self.memory);
        let speaker = self.speaker();
        let (mut notes, mut untold) = (Vec::new(), 0);
        for &((_, line), ref finding) in &findings {
            let is_trap = matches!(finding, Finding::Leftover { .. } | Finding::Carried { .. } | Finding::Overflowed);
            if notes.len() < MAX_NOTES * (1 + usize::from(is_trap)) {
                let (topic, text) = speaker.say(finding);
                let line = if self.line == 0 || topic == Topic::Collector { self.line } else { line };
                notes.push(Note { line, topic, text });
            } else {
                untold += 1;
            }
        }
        if untold > 0 {
            notes.push(Note {
                line: self.line,
                topic: Topic::Info,
                text: format!("And {}.", counted(untold, "more change")),
            });
        }
        notes
    }

    /// Why nothing was counted or copied although something changed. It is said once for each line.
    fn lesson(&mut self, picture: &[u32]) -> Option<Note> {
        let previous = self.steps.last().map_or(&self.opening, |step| &step.picture);
        let scene = Scene::still(self.album.cards(previous)).then(self.album.cards(picture), &[]);
        let (topic, text) = scene.cards.iter().rev().find_map(|shown| {
            let row = shown.card.rows.iter().find(|row| shown.is_row_changed(row))?;
            let text = match (shown.card.kind, row.aside.as_str()) {
                (Kind::Holder | Kind::Frame, "") => "holds its value in its own zval: nothing is allocated or counted.",
                (Kind::Holder | Kind::Frame, "interned") => {
                    "points at an interned string, which is stored once and not counted."
                }
                (Kind::Holder | Kind::Frame, "immutable") => {
                    "points at the immutable `[]`, which is stored once and not counted."
                }
                _ => return Some((Topic::Write, self.speaker().changed_in_place(self.after.find(shown.card.key)?)?)),
            };
            row.label.starts_with('$').then(|| (Topic::Info, format!("{} {text}", code(&row.label))))
        })?;
        self.folding.is_first_lesson(self.line).then_some(Note { line: self.line, topic, text })
    }
}
