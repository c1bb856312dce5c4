//! The `zvalscope` command. Each subcommand has a file with its `Arguments` and its `run`.
#![forbid(unsafe_code)]

mod copies;
mod explain;
mod files;
mod heap;
mod parallel;
mod random;
mod verify;

use std::{ffi::OsString, io};

use clap::{Parser, Subcommand};

use crate::{child::Php, report::words::printable};

/// Shows what PHP does with memory.
#[derive(Parser)]
#[command(name = "zvalscope", bin_name = "zvalscope", version)]
#[command(after_help = "Exit status: 0 fine, 1 a divergence, 2 bad usage or input, 3 something unsupported.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Verify(verify::Arguments),
    Explain(explain::Arguments),
    Copies(copies::Arguments),
    Heap(heap::Arguments),
    Random(random::Arguments),
    /// Fails on purpose, to prove that a fault of ours does not end the process.
    #[command(hide = true)]
    Panic,
}

impl Command {
    fn run(self, php: &Php) -> anyhow::Result<Status> {
        match self {
            Self::Verify(arguments) => verify::run(&arguments, php),
            Self::Explain(arguments) => explain::run(&arguments, php),
            Self::Copies(arguments) => copies::run(&arguments, php),
            Self::Heap(arguments) => heap::run(&arguments),
            Self::Random(arguments) => random::run(&arguments, php),
            Self::Panic => panic!("asked for"),
        }
    }
}

/// An exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Status(pub i32);

impl Status {
    pub const FINE: Self = Self(0);
    pub const DIVERGES: Self = Self(1);
    pub const BAD_INPUT: Self = Self(2);
    pub const UNSUPPORTED: Self = Self(3);
}

/// `arguments` start with the command's own name.
pub fn main(arguments: Vec<OsString>, php: &Php) -> Status {
    let command = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli.command,
        Err(usage) => {
            // There is nowhere left to report a closed stream.
            let _ = usage.print();
            return if usage.use_stderr() { Status::BAD_INPUT } else { Status::FINE };
        }
    };
    command.run(php).unwrap_or_else(|error| {
        // A reader that has seen enough, such as `head`, needs no message.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            complain(&error);
        }
        Status::BAD_INPUT
    })
}

fn complain(error: &anyhow::Error) {
    anstream::eprintln!("zvalscope: {}", printable(format!("{error:#}").as_bytes()));
}
