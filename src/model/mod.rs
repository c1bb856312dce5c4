//! A second implementation of Zend's memory rules, driven by the real compiler's opcodes.
#![forbid(unsafe_code)]

// First, for its `text!` macro.
#[macro_use]
mod vm;

pub mod collector;
mod core;
pub mod host;
mod library;
pub mod limits;
pub mod observer;
pub mod php5;

pub use vm::run;

/// A rule broken on purpose, to prove that the comparison notices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Fault {
    LostIncrement,
    SkippedSeparation,
    MissedRoot,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The script and its shutdown ran to their end, by way of `exit` or a fatal error too.
    Finished,
    /// The observer ended it.
    Interrupted,
    Unsupported {
        construct: String,
        line: u32,
    },
    /// The script went past a stated limit.
    Refused {
        limit: String,
        line: u32,
    },
}

pub struct Run {
    pub ending: Ending,
    pub output: Vec<u8>,
}
