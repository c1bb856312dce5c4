//! What the child PHP does for an explanation: it runs a model, and the engine beside it where there is one.

use std::{ops::ControlFlow, time::Instant};

use bstr::BString;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{
    Engine, Options,
    narrator::{Narrator, Sight},
    story::{Check, Note, Outcome, Records, Stage, Story, Topic},
    survey::code,
};
use crate::{
    child::{Error, Job, Message, Recording, Trace, limits},
    engine::child::Watchdog,
    graph::{Extent, Flags, Graph, Kind},
    model::{
        self, Ending,
        host::Host,
        observer::{Event, Observer, Phase, State},
        php5::Record,
    },
    report::words::printable,
    verify::{self, Lockstep, Scout},
};

/// The records of PHP 5 spell out every element at every step, so they stop at this many bytes.
const MAX_RECORD_BYTES: usize = 16 << 20;
const NO_LAST_STATE: &str = "The script ends in this statement. No state follows, so the picture is the one before.";

#[derive(Serialize, Deserialize)]
pub struct Tell {
    pub source: BString,
    pub options: Options,
}

impl Job for Tell {
    const NAME: &'static str = "explain";
    type Report = Story;

    fn recording(&self) -> Option<Recording> {
        (self.options.engine == Engine::Current).then(Recording::default)
    }

    fn is_for_php5(&self) -> bool {
        self.options.engine == Engine::Php56
    }

    fn run(self, host: &mut dyn Host, trace: Trace) -> Result<Story, Error> {
        let narrator = Narrator::new(&self.source, self.options.passes);
        match self.options.engine {
            Engine::Current => beside_engine(host, trace, narrator),
            Engine::Php56 => on_php5(host, narrator, self.options.keeps_records),
        }
    }
}

enum Statement {
    Own(Check),
    /// Of included or evaluated code.
    Foreign,
    /// This process is the [`Scout`], whose story nobody hears.
    Scouted,
}

/// What stands beside the model.
trait Companion {
    /// Called before each statement.
    fn check(&mut self, state: &dyn State) -> ControlFlow<(), Statement>;

    fn completed(&mut self, _state: &dyn State) {}
}

struct Listener<C> {
    narrator: Narrator,
    companion: C,
    /// How much of the model's output the narrator has.
    printed: usize,
    is_muted: bool,
}

impl<C: Companion> Listener<C> {
    fn new(narrator: Narrator, companion: C) -> Self {
        Self { narrator, companion, printed: 0, is_muted: false }
    }
}

impl<C: Companion> Observer for Listener<C> {
    fn statement(&mut self, state: &dyn State) -> ControlFlow<()> {
        match self.companion.check(state)? {
            Statement::Own(check) => {
                self.narrator.print(&state.output()[self.printed..]);
                self.printed = state.output().len();
                let draw = |graph: &mut Graph| state.illustrate(graph);
                self.narrator.statement(&Sight { line: state.line(), roots: state.root_count(), draw: &draw }, check);
            }
            Statement::Foreign => self.narrator.foreign_statement(),
            Statement::Scouted => self.is_muted = true,
        }
        ControlFlow::Continue(())
    }

    fn completed(&mut self, state: &dyn State) -> ControlFlow<()> {
        self.companion.completed(state);
        ControlFlow::Continue(())
    }

    fn wants_events(&self) -> bool {
        true
    }

    fn events(&mut self, events: &[(u32, Event)]) {
        if !self.is_muted {
            self.narrator.hear(events);
        }
    }

    fn phase(&mut self, phase: Phase, state: &dyn State) {
        let stage = match phase {
            Phase::Started => Stage::Roots,
            Phase::Marked => Stage::Mark,
            Phase::Scanned => Stage::Scan,
            Phase::Gathered => Stage::Gather,
            Phase::Freed => Stage::Free,
        };
        if !self.is_muted {
            let sight = Sight { line: state.line(), roots: state.root_count(), draw: &|graph| state.illustrate(graph) };
            self.narrator.phase(stage, &sight);
        }
    }
}

impl Companion for (Lockstep<'_>, Scout) {
    fn check(&mut self, state: &dyn State) -> ControlFlow<(), Statement> {
        let (lockstep, scout) = self;
        if scout.is_ahead(state, lockstep.steps())? {
            return ControlFlow::Continue(Statement::Scouted);
        }
        let check = match lockstep.check(state)? {
            Some(Extent::Whole) => Check::Whole,
            Some(Extent::Frame) => Check::Frame,
            None => Check::Output,
        };
        ControlFlow::Continue(if lockstep.is_in_script() { Statement::Own(check) } else { Statement::Foreign })
    }
}

fn beside_engine(host: &mut dyn Host, mut trace: Trace, narrator: Narrator) -> Result<Story, Error> {
    let mut listener = Listener::new(narrator, (Lockstep::new(&mut trace, host.version()), Scout::new()));
    let run = model::run(host, &mut listener, None);
    let Listener { mut narrator, companion: (lockstep, scout), printed, .. } = listener;
    scout.finish()?;
    let serials = lockstep.serials().collect();
    let verdict = lockstep.finish(&run)?.verdict;

    let (line, detail) = (verdict.line.unwrap_or(0), verdict.detail.clone().unwrap_or_default());
    let (outcome, problem) = match verdict.outcome {
        verify::Outcome::Agrees => (Outcome::Agrees, None),
        verify::Outcome::Diverges => (Outcome::Diverges, Some("The model and the engine differ here".into())),
        verify::Outcome::Unsupported => {
            (Outcome::Unsupported, Some(format!("The model does not support {}", code(&detail))))
        }
    };
    let story = if let Some(problem) = problem {
        let text = format!("{problem}. From now on the pictures are the engine's own, without reasons.");
        narrator.hand_over(Note { line, topic: Topic::Info, text });
        follow_engine(&mut narrator, trace, &serials)?;
        Story { stop: Some((line, detail)), ..narrator.finish(Check::Engine, NO_LAST_STATE) }
    } else {
        narrator.print(&run.output[printed..]);
        narrator.finish(Check::Output, NO_LAST_STATE)
    };
    Ok(Story { outcome, php: verdict.version.to_string(), caveat: verdict.caveat(), ..story })
}

/// A value that the model knew keeps its serial number in place of its address, and so its place in the picture.
fn follow_engine(narrator: &mut Narrator, mut trace: Trace, serials: &FxHashMap<u64, u64>) -> Result<(), Error> {
    let start = Instant::now();
    trace.thin_out(narrator.most_passes());
    for (count, message) in (0..).zip(trace) {
        let step = match message? {
            Message::Step(step) => step,
            Message::End { output, .. } => {
                narrator.print(&output);
                break;
            }
        };
        if count == limits::STATEMENTS {
            return Err(verify::too_many_statements(step.line));
        }
        if start.elapsed() > limits::MODEL_TIME {
            let limit = format!("the script runs on for over {} s, perhaps without end", limits::MODEL_TIME.as_secs());
            return Err(Error::Refused { limit, line: step.line });
        }
        narrator.print(&step.output);
        if !step.is_in_script {
            narrator.foreign_statement();
            continue;
        }
        if step.extent.is_none() {
            narrator.unseen_statement(step.line);
            continue;
        }
        let draw = |graph: &mut Graph| {
            graph.clone_from(&step.graph);
            for id in graph.ids() {
                let node = graph.node_mut(id);
                if matches!(node.kind, Kind::String | Kind::Array | Kind::Object | Kind::Resource | Kind::Reference) {
                    node.identity = serials.get(&node.identity).copied().unwrap_or(node.identity);
                }
                if node.kind == Kind::Object && step.extent != Some(Extent::Whole) {
                    node.flags |= Flags::TRUNCATED;
                }
            }
        };
        narrator.statement(&Sight { line: step.line, roots: step.root_count, draw: &draw }, Check::Engine);
    }
    Ok(())
}

struct Recorder {
    watchdog: Watchdog,
    statements: u64,
    records: Option<Records>,
    bytes: usize,
    graph: Graph,
}

impl Companion for Recorder {
    fn check(&mut self, state: &dyn State) -> ControlFlow<(), Statement> {
        self.watchdog.feed(state.line());
        self.statements += 1;
        if self.statements > limits::STATEMENTS {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(Statement::Own(Check::None))
        }
    }

    fn completed(&mut self, state: &dyn State) {
        let Some(records) = &mut self.records else { return };
        if records.left_out == 0 && self.bytes < MAX_RECORD_BYTES {
            self.graph.clear();
            state.draw(Extent::Frame, &mut self.graph);
            if let Some(record) = Record::of(&self.graph).and_then(|record| serde_json::to_string(&record).ok()) {
                self.bytes += record.len();
                return records.kept.push(record);
            }
        }
        records.left_out += 1;
    }
}

fn on_php5(host: &mut dyn Host, narrator: Narrator, keeps_records: bool) -> Result<Story, Error> {
    let records = keeps_records.then(Records::default);
    let recorder = Recorder { watchdog: Watchdog::start(), statements: 0, records, bytes: 0, graph: Graph::default() };
    let mut listener = Listener::new(narrator, recorder);
    let run = model::php5::run(host, &mut listener);
    let Listener { mut narrator, companion: recorder, printed, .. } = listener;
    narrator.print(&run.output[printed..]);
    let story = match run.ending {
        Ending::Finished => narrator.finish(Check::None, NO_LAST_STATE),
        Ending::Unsupported { construct, line } => {
            let construct = printable(construct.as_bytes());
            let remark =
                format!("The model of PHP 5 does not support {}, so the picture is the one before.", code(&construct));
            Story {
                outcome: Outcome::Unsupported,
                stop: Some((line, construct)),
                ..narrator.finish(Check::None, &remark)
            }
        }
        Ending::Refused { limit, line } => return Err(Error::Refused { limit, line }),
        Ending::Interrupted => return Err(verify::too_many_statements(narrator.line())),
    };
    Ok(Story { php: "5.6".into(), records: recorder.records, ..story })
}
