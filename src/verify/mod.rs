//! Runs a script on the model and on the engine, and compares them after every statement.
#![forbid(unsafe_code)]

mod compare;
mod describe;
mod lockstep;
pub mod phpt;
pub mod random;
mod scout;
mod verdict;

use std::ops::ControlFlow;

pub use lockstep::{Lockstep, too_many_statements};
pub use scout::Scout;
use serde::{Deserialize, Serialize};
pub use verdict::{Outcome, Verdict};

use crate::{
    child::{Error, Job, Pace, Program, Recording, Runner, Trace},
    model::{
        self, Fault,
        host::Host,
        observer::{Observer, State},
    },
    zend::opcode::Opcode,
};

/// How many whole comparisons one replay makes.
const REPLAY_COMPARISONS: u64 = 16;

/// One run of the model against one run of the engine.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Check {
    pub fault: Option<Fault>,
    pub recording: Recording,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub verdict: Verdict,
    /// The last step, counted from 1, whose whole graphs matched, and the last step that was compared at all.
    last_whole: u64,
    last: u64,
    /// The opcodes that the engine ran, if the recording lists them.
    pub opcodes: Vec<Opcode>,
}

impl Job for Check {
    const NAME: &'static str = "verify";
    type Report = Report;

    fn recording(&self) -> Option<Recording> {
        Some(self.recording)
    }

    fn run(self, host: &mut dyn Host, mut trace: Trace) -> Result<Report, Error> {
        let mut lockstep = Lockstep::new(&mut trace, host.version());
        let mut observer = Checker { lockstep: &mut lockstep, pace: self.recording.pace, scout: scout::Scout::new() };
        let run = model::run(host, &mut observer, self.fault);
        observer.scout.finish()?;
        lockstep.finish(&run)
    }
}

struct Checker<'a, 'trace> {
    lockstep: &'a mut Lockstep<'trace>,
    pace: Pace,
    scout: scout::Scout,
}

impl Observer for Checker<'_, '_> {
    fn statement(&mut self, state: &dyn State) -> ControlFlow<()> {
        if self.pace == Pace::Adaptive && self.scout.is_ahead(state, self.lockstep.steps())? {
            return ControlFlow::Continue(());
        }
        self.lockstep.check(state)?;
        match self.pace {
            Pace::Replay { last, .. } if self.lockstep.steps() == last => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }
}

/// Over a large heap most steps are compared in part. The steps since the last whole comparison are then replayed:
/// to find the statement at which a divergence began, or to compare the last state of a run as a whole.
pub fn verify(runner: &mut Runner<'_>, program: &Program, check: Check) -> Result<Report, Error> {
    let mut report = runner.run(program, &check)?;
    loop {
        let (after, last) = (report.last_whole, report.last);
        let diverges = report.verdict.outcome == Outcome::Diverges;
        let unchecked = last - after;
        if unchecked <= diverges.into() {
            return Ok(report);
        }
        let stride = if diverges { unchecked.div_ceil(REPLAY_COMPARISONS) } else { unchecked };
        let recording = Recording { pace: Pace::Replay { after, last, stride }, lists_opcodes: false };
        let mut replay = runner.run(program, &Check { recording, ..check })?;
        replay.verdict.full_comparisons += report.verdict.full_comparisons;
        if replay.verdict.outcome != Outcome::Diverges {
            report.verdict.full_comparisons = replay.verdict.full_comparisons;
            return Ok(report);
        }
        replay.last_whole = replay.last_whole.max(after);
        if stride == 1 {
            return Ok(replay);
        }
        report = replay;
    }
}
