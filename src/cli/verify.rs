//! `zvalscope verify`

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    io::{self, Write},
    ops::ControlFlow,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::{
    Status, complain,
    files::{self, Output},
    parallel,
};
use crate::{
    child::{self, Php, Runner},
    model::Fault,
    report::words::{counted, printable},
    verify::{self, Check, Outcome, Verdict, phpt},
    zend::version::Version,
};

/// How many of the most common unsupported constructs the summary lists.
const COMMON_CONSTRUCTS: usize = 15;

/// Run scripts on the model and on PHP, and compare the two after every statement
///
/// This really runs each script, in a child PHP, as `php FILE` would.
#[derive(clap::Args)]
pub struct Arguments {
    /// .php and .phpt files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List the files that agree too
    #[arg(long, short)]
    verbose: bool,
    /// Break a rule of the model, to see the comparison fail: lost-increment, skipped-separation or missed-root
    #[arg(long, value_name = "FAULT")]
    plant: Option<Fault>,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: &Arguments, php: &Php) -> Result<Status> {
    let scripts = scripts(&arguments.paths)?;
    let mut output = arguments.output.open(&scripts)?;
    let check = Check { fault: arguments.plant, ..Check::default() };
    let mut tally = Tally::default();
    let job = |runner: &mut Runner<'_>, index: usize| verify_file(runner, &scripts[index], check, php.version);
    parallel::for_each(php, scripts.len(), false, job, |index, verdict, progress| {
        match verdict {
            Ok(verdict) => {
                if arguments.verbose || scripts.len() == 1 || verdict.outcome != Outcome::Agrees {
                    let path = printable(scripts[index].as_os_str().as_bytes());
                    progress.suspend(|| writeln!(output, "{path}: {verdict}").and_then(|()| output.flush()))?;
                }
                tally.add(&verdict);
            }
            Err(error) => {
                progress.suspend(|| complain(&error));
                tally.failed += 1;
            }
        }
        Ok(ControlFlow::Continue(()))
    })?;
    tally.write(&mut output)?;
    output.flush()?;
    Ok(tally.status())
}

/// The paths that are not folders, and the scripts in those that are.
fn scripts(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut scripts = Vec::new();
    for path in paths {
        if files::is_standard(path) || !path.is_dir() {
            scripts.push(path.clone());
            continue;
        }
        let earlier = scripts.len();
        // Hidden entries are the leftovers of editors and archivers, and the folders of version control.
        let is_shown =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_bytes().starts_with(b".");
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown) {
            let file = entry?.into_path();
            if (has_extension(&file, "php") || has_extension(&file, "phpt")) && file.is_file() {
                scripts.push(file);
            }
        }
        ensure!(scripts.len() > earlier, "{} has no .php or .phpt file", path.display());
    }
    Ok(scripts)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn verify_file(runner: &mut Runner<'_>, path: &Path, check: Check, version: Version) -> Result<Verdict> {
    let program = files::read_program(path)?;
    let context = || path.display().to_string();
    if !has_extension(path, "phpt") && !program.source.starts_with(b"--TEST--") {
        return Ok(verify::verify(runner, &program, check).with_context(context)?.verdict);
    }
    let program = match phpt::read(&program) {
        Err(error @ phpt::Error::Unsupported(_)) => return Ok(Verdict::not_run(error.to_string(), None, version)),
        program => program.with_context(context)?,
    };
    match verify::verify(runner, &program, check) {
        // Many tests are about the errors of the compiler, which the model does not replace.
        Err(child::Error::Compile { message, line }) => {
            let detail = format!("a test that does not compile: {}", printable(message.as_bytes()));
            Ok(Verdict::not_run(detail, Some(line), version))
        }
        report => Ok(report.with_context(context)?.verdict),
    }
}

#[derive(Default)]
pub struct Tally {
    agree: usize,
    diverge: usize,
    /// How often each construct was met.
    unsupported: BTreeMap<String, usize>,
    pub failed: u64,
    caveat: Option<String>,
}

impl Tally {
    pub fn add(&mut self, verdict: &Verdict) {
        self.caveat = verdict.caveat();
        match verdict.outcome {
            Outcome::Agrees => self.agree += 1,
            Outcome::Diverges => self.diverge += 1,
            Outcome::Unsupported => {
                let detail = verdict.detail.as_deref().unwrap_or_default();
                *self.unsupported.entry(detail.split(": ").next().unwrap_or(detail).into()).or_default() += 1;
            }
        }
    }

    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        let unsupported: usize = self.unsupported.values().sum();
        if unsupported > 1 {
            let mut constructs: Vec<_> = self.unsupported.iter().collect();
            constructs.sort_by_key(|&(_, count)| Reverse(count));
            writeln!(output, "\nMost often unsupported:")?;
            for (construct, count) in constructs.into_iter().take(COMMON_CONSTRUCTS) {
                writeln!(output, "{count:6}  {construct}")?;
            }
            writeln!(output)?;
        }
        if let Some(caveat) = self.caveat.as_ref().filter(|_| self.agree + self.diverge + unsupported > 1) {
            writeln!(output, "note: {caveat}")?;
        }
        if self.failed > 0 {
            writeln!(output, "{} could not be checked", counted(self.failed, "script"))?;
        }
        writeln!(output, "{} agree, {} diverge, {unsupported} unsupported", self.agree, self.diverge)
    }

    pub fn status(&self) -> Status {
        match self {
            Self { diverge: 1.., .. } => Status::DIVERGES,
            Self { failed: 1.., .. } => Status::BAD_INPUT,
            _ if !self.unsupported.is_empty() => Status::UNSUPPORTED,
            _ => Status::FINE,
        }
    }
}
