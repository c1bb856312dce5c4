//! Compares each state of the model with the engine's next one.

use std::ops::ControlFlow;

use super::{Outcome, Report, Verdict, compare::Comparison, describe};
use crate::{
    child::{Error, Message, Step, Trace, limits},
    engine::child::Watchdog,
    graph::{Extent, Graph},
    model::{Ending, Run, observer::State},
    report::words::{number, printable},
    zend::{opcode::Opcode, version::Version},
};

pub struct Lockstep<'a> {
    trace: &'a mut Trace,
    version: Version,
    watchdog: Watchdog,
    comparison: Comparison,
    graph: Graph,
    /// The steps that were compared, and the last whose whole graphs matched.
    steps: u64,
    last_whole: u64,
    statements: u64,
    full_comparisons: u64,
    /// Of the last step that matched.
    line: u32,
    output_length: usize,
    opcodes: Vec<Opcode>,
    /// The engine's side of the last comparison, if that matched.
    matched: Option<Step>,
    /// What diverged, or why the comparison could not go on.
    stop: Option<Result<String, Error>>,
}

pub fn too_many_statements(line: u32) -> Error {
    let limit = format!("the script runs over {} statements, perhaps without end", number(limits::STATEMENTS));
    Error::Refused { limit, line }
}

/// For the model's state after `steps` earlier ones.
pub(super) fn check_limits(state: &dyn State, steps: u64) -> Result<(), Error> {
    if steps > limits::STATEMENTS {
        return Err(too_many_statements(state.line()));
    }
    if state.output().len() as u64 > limits::OUTPUT_BYTES {
        return Err(Error::Refused { limit: limits::too_much_output(), line: state.line() });
    }
    Ok(())
}

impl<'a> Lockstep<'a> {
    pub fn new(trace: &'a mut Trace, version: Version) -> Self {
        Self {
            trace,
            version,
            watchdog: Watchdog::start(),
            comparison: Comparison::default(),
            graph: Graph::default(),
            steps: 0,
            last_whole: 0,
            statements: 0,
            full_comparisons: 0,
            line: 0,
            output_length: 0,
            opcodes: Vec::new(),
            matched: None,
            stop: None,
        }
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// [`Step::is_in_script`] of the step that has just matched.
    pub fn is_in_script(&self) -> bool {
        self.matched.as_ref().is_none_or(|step| step.is_in_script)
    }

    /// The model's serial number for each address in the graphs that were last compared.
    pub fn serials(&self) -> impl Iterator<Item = (u64, u64)> {
        let pairs = self.matched.iter().flat_map(|step| self.comparison.pairs().map(move |pair| (&step.graph, pair)));
        pairs.map(|(graph, (engine, model))| (graph.node(engine).identity, self.graph.node(model).identity))
    }

    /// For [`crate::model::observer::Observer::statement`]. Gives the extent of the graphs that matched. The engine's
    /// message is taken from the trace only if it matches, so that after `Break` the trace starts where the model ended.
    pub fn check(&mut self, state: &dyn State) -> ControlFlow<(), Option<Extent>> {
        self.watchdog.feed(self.line);
        let stop = match self.compare(state) {
            Ok(Ok(extent)) => {
                self.watchdog.feed(self.line);
                return ControlFlow::Continue(extent);
            }
            Ok(Err(difference)) => Ok(difference),
            Err(error) => Err(error),
        };
        self.stop = Some(stop);
        ControlFlow::Break(())
    }

    fn compare(&mut self, state: &dyn State) -> Result<Result<Option<Extent>, String>, Error> {
        check_limits(state, self.steps)?;
        let printed = &state.output()[self.output_length..];
        let step = match self.trace.peek()? {
            Message::Step(step) => step,
            Message::End { output, .. } => {
                return Ok(Err(describe::paths((None, output), (Some(state.line()), printed))));
            }
        };
        self.steps += 1;
        if step.line != state.line() {
            return Ok(Err(describe::paths((Some(step.line), &step.output), (Some(state.line()), printed))));
        }
        let extent = step.extent;
        self.matched = None;
        self.graph.clear();
        extent.inspect(|&extent| state.draw(extent, &mut self.graph));
        self.full_comparisons += u64::from(extent == Some(Extent::Whole));
        let differences = differences(&mut self.comparison, step, (&self.graph, state.root_count(), printed));
        if !differences.is_empty() {
            return Ok(Err(differences.join("\n  and ")));
        }

        if extent == Some(Extent::Whole) {
            self.last_whole = self.steps;
        }
        self.statements += u64::from(state.line() != 0);
        (self.line, self.output_length) = (state.line(), state.output().len());
        if let Some(Ok(Message::Step(step))) = self.trace.next() {
            self.matched = Some(step);
        }
        // The model has no `memory_limit`, so it must not try a statement that has just exhausted the engine.
        self.trace.glance()?;
        Ok(Ok(extent))
    }

    /// For a model that has run to its end: what the engine did instead.
    fn compare_ends(&mut self, output: &[u8]) -> Result<Option<String>, Error> {
        let printed = &output[self.output_length..];
        Ok(match self.trace.peek()? {
            Message::Step(step) => Some(describe::paths((Some(step.line), &step.output), (None, printed))),
            Message::End { output, opcodes } => {
                self.opcodes.clone_from(opcodes);
                (output != printed).then(|| describe::output(output, printed))
            }
        })
    }

    pub fn finish(mut self, run: &Run) -> Result<Report, Error> {
        let difference = match self.stop.take() {
            Some(stop) => Some(stop?),
            None if run.ending == Ending::Finished => self.compare_ends(&run.output)?,
            None => None,
        };
        let (outcome, line, detail) = match (difference, &run.ending) {
            (Some(difference), _) => (Outcome::Diverges, self.line, Some(difference)),
            (None, Ending::Finished) => (Outcome::Agrees, 0, None),
            (None, Ending::Interrupted) => (Outcome::Unsupported, self.line, Some("the rest of the script".into())),
            (None, Ending::Unsupported { construct, line }) => {
                (Outcome::Unsupported, *line, Some(printable(construct.as_bytes())))
            }
            (None, Ending::Refused { limit, line }) => {
                return Err(Error::Refused { limit: limit.clone(), line: *line });
            }
        };
        let Self { statements, full_comparisons, version, last_whole, steps, opcodes, .. } = self;
        let line = (line != 0).then_some(line);
        let verdict = Verdict { outcome, statements, full_comparisons, line, detail, version };
        Ok(Report { verdict, last_whole, last: steps, opcodes })
    }
}

fn differences(
    comparison: &mut Comparison,
    engine: &Step,
    (graph, roots, printed): (&Graph, u32, &[u8]),
) -> Vec<String> {
    let mut differences = Vec::new();
    if let Err(mismatch) = comparison.compare(&engine.graph, graph) {
        differences.push(describe::mismatch(&mismatch, &engine.graph, graph));
    }
    if engine.root_count != roots {
        differences.push(describe::sides("the number of buffered roots", engine.root_count, roots));
    }
    if engine.output != printed {
        differences.push(describe::output(&engine.output, printed));
    }
    differences
}
