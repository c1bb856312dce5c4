//! Runs a job on a script, in a child PHP.
//!
//! The child compiles the script and forks before any of it runs. One side executes it and sends a [`Trace`] of
//! its states. The other never executes PHP code: it carries out the [`Job`], with its own engine as the model's
//! host, and replies. So the model cannot see the memory of the run that it is checked against.
#![forbid(unsafe_code)]

mod launch;
pub mod limits;
mod pace;
mod program;
mod trace;
pub mod wire;

pub use launch::{Php, Runner};
pub use pace::{Outline, Pace, Pacer};
pub use program::Program;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
pub use trace::{Engine, Message, Record, Recording, Step, Trace};

use crate::{model::host::Host, zend::version::Version};

/// The `-d` entry that makes a PHP a child of ours. It is not a setting, and its own children do not inherit it.
pub const MARKER: &std::ffi::CStr = c"zvalscope.child";

pub trait Job: Serialize + DeserializeOwned {
    const NAME: &'static str;
    type Report: Serialize + DeserializeOwned;

    /// What the engine's side records. With `None` the script is not executed, and the trace is empty.
    fn recording(&self) -> Option<Recording>;

    /// Whether to compile the script for [`crate::model::php5`].
    fn is_for_php5(&self) -> bool {
        false
    }

    /// Runs in the child, on a stack of [`limits::MODEL_STACK`] bytes. Dropping the trace stops the engine.
    fn run(self, host: &mut dyn Host, trace: Trace) -> Result<Self::Report, Error>;
}

/// Carries out the job of a request, and encodes the reply.
pub fn serve(request: &Request, host: &mut dyn Host, trace: Trace) -> Vec<u8> {
    type Server = fn(&[u8], &mut dyn Host, Trace) -> Vec<u8>;
    const fn entry<J: Job>() -> (&'static str, Server) {
        (J::NAME, |job, host, trace| wire::encode(&wire::decode::<J>(job).run(host, trace)))
    }
    #[rustfmt::skip]
    const JOBS: &[(&str, Server)] = &[
        entry::<crate::verify::Check>(),
        entry::<crate::explain::Tell>(),
    ];
    let (_, server) = JOBS.iter().find(|(name, _)| *name == request.job_name).expect("every job is listed");
    server(&request.job, host, trace)
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub version: Version,
    pub source: bstr::BString,
    /// `__FILE__`, where that is not the file on the command line.
    pub name: Option<bstr::BString>,
    pub recording: Option<Recording>,
    pub is_for_php5: bool,
    /// Whether the child should stay for another request.
    pub keeps_alive: bool,
    job_name: String,
    job: bstr::BString,
}

/// Why a job has no report.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum Error {
    #[error("{message} on line {line}")]
    Compile { message: String, line: u32 },
    #[error("stopped {}: {limit}", place(*line))]
    Refused { limit: String, line: u32 },
    #[error("stopped {}: one statement ran for over {} s, which may be an endless loop", place(*line), limits::STALL.as_secs())]
    Stalled { line: u32 },
    #[error("PHP itself {how} {}", place(*line))]
    Crashed { how: String, line: u32 },
    /// The child could not start, or the fault is ours.
    #[error("{0}")]
    Failed(String),
}

fn place(line: u32) -> String {
    if line == 0 { "outside the script's statements".into() } else { format!("on line {line}") }
}
