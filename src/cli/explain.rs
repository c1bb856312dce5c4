//! `zvalscope explain`

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};

use super::{
    Status,
    files::{self, Output},
};
use crate::{
    child::Php,
    explain::{Engine, Explanation, Options, story::Outcome},
    report::story,
};

/// Tell the story of a script's memory, statement by statement
///
/// This really runs the script, in a child PHP, as `php FILE` would.
#[derive(clap::Args)]
pub struct Arguments {
    /// The script, or - for standard input
    file: PathBuf,
    /// Whose rules to follow
    #[arg(long, value_enum, default_value_t = Engine::Current)]
    engine: Engine,
    /// [default: by the name of the output file, or else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Fold a line's statements once it has run this many times
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = clap::value_parser!(u32).range(1..))]
    passes: u32,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// What changed and why, for a terminal
    Text,
    /// One page with pictures, which works offline
    Html,
    /// For other programs
    Json,
}

pub fn run(arguments: &Arguments, php: &Php) -> Result<Status> {
    let Arguments { file, engine, format, passes, output } = arguments;
    let by_name = || clap::ValueEnum::from_str(output.path()?.extension()?.to_str()?, true).ok();
    let format = format.or_else(by_name).unwrap_or(Format::Text);
    let options = Options { engine: *engine, passes: *passes, keeps_records: format == Format::Json };
    let explanation = Explanation::new(php.clone(), files::read_program(file)?, options);
    let explanation = explanation.with_context(|| file.display().to_string())?;

    let is_styled = output.is_terminal() && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let report = match format {
        Format::Text => story::text(&explanation, is_styled),
        Format::Html => story::html(&explanation)?,
        Format::Json => story::json(&explanation)?,
    };
    let mut output = output.open(&[file])?;
    output.write_all(report.as_bytes())?;
    output.flush()?;
    Ok(match explanation.story.outcome {
        Outcome::Agrees | Outcome::Unchecked => Status::FINE,
        Outcome::Diverges => Status::DIVERGES,
        Outcome::Unsupported => Status::UNSUPPORTED,
    })
}
