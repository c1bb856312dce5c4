//! `zvalscope heap`

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::{
    Status,
    files::{Output, is_standard},
};
use crate::{
    heap::{Snapshot, file},
    report::heap as report,
};

/// Report on a saved heap snapshot
#[derive(clap::Args)]
pub struct Arguments {
    /// A file from Snapshot::save() or zvalscope.oom_snapshot_dir, or - for standard input
    file: PathBuf,
    /// Show what grew since this snapshot
    #[arg(long, value_name = "EARLIER")]
    since: Option<PathBuf>,
    /// Show what holds the instances of this class
    #[arg(long, value_name = "CLASS")]
    holders: Option<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let snapshot = load(&arguments.file)?;
    let growth = arguments.since.as_deref().map(load).transpose()?.map(|earlier| snapshot.since(&earlier));
    let class = arguments.holders.as_deref();
    let text = match arguments.format {
        Format::Json => format!("{:#}\n", report::json(&snapshot, growth.as_ref(), class)),
        Format::Text if growth.is_none() && class.is_none() => report::overview(&snapshot),
        Format::Text => {
            let parts = [growth.as_ref().map(report::growth), class.map(|class| report::instances(&snapshot, class))];
            Vec::from_iter(parts.into_iter().flatten()).join("\n")
        }
    };
    let mut out = arguments.output.open(&Vec::from_iter(arguments.since.iter().chain([&arguments.file])))?;
    out.write_all(text.as_bytes())?;
    out.flush()?;
    Ok(Status::FINE)
}

fn load(path: &Path) -> Result<Snapshot> {
    if is_standard(path) {
        return file::load(io::stdin().lock()).context("cannot load standard input");
    }
    let load = || file::load(File::open(path)?);
    load().with_context(|| format!("cannot load {}", path.display()))
}
