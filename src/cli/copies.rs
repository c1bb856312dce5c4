//! `zvalscope copies`

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, Write},
    os::unix::process::ExitStatusExt,
    path::Path,
    process::Command,
};

use anyhow::{Context, Result, ensure};

use super::{
    Status, complain,
    files::{self, Output},
};
use crate::child::Php;

/// Run a script, and report the lines that copy arrays and strings
///
/// The script runs as `php FILE ARG...` would, and keeps its own output and exit status.
#[derive(clap::Args)]
#[command(mut_arg("output", |output| output.help("Write the report to this file instead of standard error")))]
pub struct Arguments {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    output: Output,
    /// A php.ini setting for the script
    #[arg(short = 'd', value_name = "NAME=VALUE")]
    settings: Vec<OsString>,
    /// The script, or - for standard input, and then its own arguments
    #[arg(required = true, trailing_var_arg = true, value_names = ["FILE", "ARG"], num_args = 1..)]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Format {
    #[default]
    Text,
    Json,
    Callgrind,
}

pub fn run(arguments: &Arguments, php: &Php) -> Result<Status> {
    let (script, own_arguments) = arguments.command.split_first().context("no script was given")?;
    let script = Path::new(script);
    if !files::is_standard(script) {
        ensure!(!script.is_dir(), "cannot read {}: it is a folder", script.display());
        // Opening a pipe would take it away from PHP.
        let readable = fs::metadata(script).and_then(|file| file.is_file().then(|| File::open(script)).transpose());
        readable.with_context(|| format!("cannot read {}", script.display()))?;
    }
    let mut output: Box<dyn Write> =
        if arguments.output.is_given() { arguments.output.open(&[script])? } else { Box::new(io::stderr()) };

    let folder = tempfile::Builder::new().prefix("zvalscope").tempdir().context("cannot make a temporary folder")?;
    let report = folder.path().join(format!("copies.{}", arguments.format));
    let mut report_setting = OsString::from("zvalscope.copy_report_file=");
    report_setting.push(&report);
    // The hooks would turn the JIT off anyway, with a warning in the script's output.
    let tracing = ["zvalscope.trace_copies=1".into(), "opcache.jit=disable".into(), report_setting];

    let mut command = Command::new(&php.binary);
    command.args(&php.options);
    for setting in arguments.settings.iter().chain(&tracing) {
        command.arg("-d").arg(setting);
    }
    if !files::is_standard(script) {
        command.arg("-f").arg(script);
    }
    let status = command.arg("--").args(own_arguments).status();
    let status = status.with_context(|| format!("cannot start {}", php.binary.display()))?;

    match fs::read(&report) {
        Ok(text) => output.write_all(&text).and_then(|()| output.flush()).context("cannot write the report")?,
        Err(_) => complain(&anyhow::anyhow!("there is no report: PHP did not shut down normally ({status})")),
    }
    // As a shell reports a signal.
    Ok(Status(status.code().unwrap_or(128 + status.signal().unwrap_or(0))))
}
