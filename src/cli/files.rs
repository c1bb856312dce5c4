//! Where the subcommands read and write.

use std::{
    fs::{self, File},
    io::{self, BufWriter, IsTerminal, Write},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::child::Program;

/// The path that stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn read_program(path: &Path) -> Result<Program> {
    if is_standard(path) {
        return Program::from_reader(io::stdin()).context("cannot read standard input");
    }
    Program::from_file(path).with_context(|| format!("cannot read {}", path.display()))
}

/// The `--output` option, for `#[command(flatten)]`.
#[derive(clap::Args)]
pub struct Output {
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    pub fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !is_standard(path))
    }

    pub fn is_given(&self) -> bool {
        self.output.is_some()
    }

    /// Whether colour and other decoration would reach a person.
    pub fn is_terminal(&self) -> bool {
        self.path().is_none() && io::stdout().is_terminal()
    }

    /// Refuses to write over one of the `inputs`. The caller flushes.
    pub fn open<P: AsRef<Path>>(&self, inputs: &[P]) -> Result<Box<dyn Write>> {
        let Some(path) = self.path() else { return Ok(Box::new(BufWriter::new(io::stdout()))) };
        let identity =
            |path: &Path| fs::metadata(path).ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()));
        if let Some(existing) = identity(path) {
            let is_input = inputs.iter().any(|input| identity(input.as_ref()) == Some(existing));
            ensure!(!is_input, "--output would overwrite the input {}", path.display());
        }
        let file = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Box::new(BufWriter::new(file)))
    }
}
