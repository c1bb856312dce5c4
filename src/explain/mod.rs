//! Follows a script step by step, and says why each thing changed.
#![forbid(unsafe_code)]

mod calls;
mod findings;
mod folding;
mod job;
mod narrator;
mod picture;
mod sentences;
pub mod story;
mod summaries;
mod survey;

use std::cell::OnceCell;

use bstr::ByteSlice;
pub use job::Tell;
use serde::{Deserialize, Serialize};
use story::Story;

use crate::child::{Error, Php, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Engine {
    /// The running PHP, against which every step is checked
    #[value(alias = "8")]
    Current,
    /// A model of PHP 5.6, tested against recordings of 5.6.40
    #[value(name = "5.6", alias = "5")]
    Php56,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Options {
    pub engine: Engine,
    /// How many passes over a line are told before the rest are folded.
    pub passes: u32,
    /// Whether a story of PHP 5 comes with its [`story::Records`].
    pub keeps_records: bool,
}

pub struct Explanation {
    pub story: Story,
    pub program: Program,
    pub options: Options,
    php: Php,
    counterpart: OnceCell<Option<Story>>,
}

impl Explanation {
    pub fn new(php: Php, program: Program, options: Options) -> Result<Self, Error> {
        Ok(Self { story: tell(&php, &program, options)?, program, options, php, counterpart: OnceCell::new() })
    }

    /// The same script on the other engine, which runs it when first asked. `None` where that fails.
    pub fn counterpart(&self) -> Option<&Story> {
        let engine = if self.options.engine == Engine::Current { Engine::Php56 } else { Engine::Current };
        let options = Options { engine, keeps_records: false, ..self.options };
        self.counterpart.get_or_init(|| tell(&self.php, &self.program, options).ok()).as_ref()
    }
}

fn tell(php: &Php, program: &Program, options: Options) -> Result<Story, Error> {
    php.runner(false).run(program, &Tell { source: program.source.clone().into(), options })
}

/// The lines as PHP counts them, which a lone carriage return ends too.
pub fn source_lines(source: &[u8]) -> impl Iterator<Item = &[u8]> {
    source.lines().flat_map(|line| line.split(|&byte| byte == b'\r'))
}
