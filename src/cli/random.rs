//! `zvalscope random`

use std::{collections::BTreeSet, io::Write, mem::discriminant, ops::ControlFlow};

use anyhow::Result;

use super::{Status, files::Output, parallel, verify::Tally};
use crate::{
    child::{Error, Php, Recording, Runner},
    model::Fault,
    report::words::{counted, printable},
    verify::{
        self, Check, Outcome, Report,
        random::{Derivation, shrink},
    },
};

/// Verify random programs, and shrink those that do not agree
#[derive(clap::Args)]
pub struct Arguments {
    /// How many programs
    #[arg(long, default_value_t = 1000)]
    count: usize,
    /// The seed of the first; each next program has the next seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Stop after this many that do not agree
    #[arg(long, default_value_t = 3, value_name = "COUNT")]
    findings: usize,
    /// Print the first program instead
    #[arg(long)]
    print: bool,
    /// Break a rule of the model, to see the comparison fail: lost-increment, skipped-separation or missed-root
    #[arg(long, value_name = "FAULT")]
    plant: Option<Fault>,
    #[command(flatten)]
    output: Output,
}

type Found = Result<Report, Error>;

pub fn run(arguments: &Arguments, php: &Php) -> Result<Status> {
    let mut output = arguments.output.open::<&str>(&[])?;
    if arguments.print {
        write!(output, "{}", Derivation::from_seed(arguments.seed))?;
        output.flush()?;
        return Ok(Status::FINE);
    }
    let check = Check { fault: arguments.plant, recording: Recording { lists_opcodes: true, ..Recording::default() } };
    let seed = |index: usize| arguments.seed.wrapping_add(index as u64);
    let try_out = |runner: &mut Runner<'_>, program: &Derivation| verify::verify(runner, &program.program(), check);

    let (mut tally, mut statements, mut opcodes, mut findings) = (Tally::default(), 0, BTreeSet::new(), Vec::new());
    let job = |runner: &mut Runner<'_>, index| try_out(runner, &Derivation::from_seed(seed(index)));
    parallel::for_each(php, arguments.count, true, job, |index, found, _| {
        match &found {
            Ok(report) => {
                tally.add(&report.verdict);
                statements += report.verdict.statements;
                opcodes.extend(report.opcodes.iter().map(<&str>::from));
            }
            Err(_) => tally.failed += 1,
        }
        if !found.as_ref().is_ok_and(|report| report.verdict.outcome == Outcome::Agrees) {
            findings.push((seed(index), found));
        }
        Ok(if findings.len() < arguments.findings.max(1) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;

    let job = |runner: &mut Runner<'_>, index: usize| {
        let (seed, found) = &findings[index];
        let program = shrink(Derivation::from_seed(*seed), |program| is_same_kind(&try_out(runner, program), found));
        let verdict = try_out(runner, &program).map(|report| report.verdict.to_string());
        (program, verdict.unwrap_or_else(|error| printable(error.to_string().as_bytes())))
    };
    parallel::for_each(php, findings.len(), true, job, |index, (program, verdict), progress| {
        progress.suspend(|| writeln!(output, "seed {}, shrunk: {verdict}\n{program}", findings[index].0))?;
        Ok(ControlFlow::Continue(()))
    })?;

    let (ran, reached) = (counted(statements, "statement"), counted(opcodes.len() as u64, "opcode"));
    writeln!(output, "{ran} ran {reached}: {}", Vec::from_iter(opcodes).join(" "))?;
    tally.write(&mut output)?;
    output.flush()?;
    Ok(tally.status())
}

fn is_same_kind(a: &Found, b: &Found) -> bool {
    match (a, b) {
        (Ok(a), Ok(b)) => a.verdict.outcome == b.verdict.outcome,
        (Err(a), Err(b)) => discriminant(a) == discriminant(b),
        _ => false,
    }
}
