//! PHP 5.6's memory rules, run on the opcodes that today's compiler emits for the same script.
//!
//! In PHP 5 a variable points to a zval on the heap, and the zval has the count and the `is_ref` flag. [`core`] states
//! what follows from that, and [`vm`] maps each opcode to what PHP 5 did for the same source. The settings are those
//! of `php -n`, which hides notices. Whatever would raise a warning or an error there is unsupported.

mod core;
mod draw;
mod record;
mod vm;

pub use record::Record;

use super::{Ending, Run, host::Host, observer::Observer};

/// Why a run does not go on.
#[derive(Debug)]
enum Stop {
    Unsupported(String),
    Refused(&'static str),
    Interrupted,
}

type Result<T = ()> = std::result::Result<T, Stop>;

fn unsupported<T>(construct: impl Into<String>) -> Result<T> {
    Err(Stop::Unsupported(construct.into()))
}

/// Follows a value or a call one level down, on a stack that grows as needed.
fn deeper<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 * 1024, 4 * 1024 * 1024, step)
}

struct Machine<'a> {
    host: &'a mut dyn Host,
    observer: &'a mut dyn Observer,
    heap: core::Heap,
    program: vm::Program,
    /// The first is the main script's. Its variables are the globals, and it stays through the shutdown.
    frames: Vec<vm::Frame>,
    output: Vec<u8>,
}

/// Runs a script that the host compiled for this model: see `engine/child/php5.rs`.
pub fn run(host: &mut dyn Host, observer: &mut dyn Observer) -> Run {
    let heap = core::Heap::new(observer.wants_events());
    let program = vm::Program::default();
    let mut machine = Machine { host, observer, heap, program, frames: Vec::new(), output: Vec::new() };
    let result = machine.run_script();
    machine.flush_events();
    let line = machine.heap.line;
    let ending = match result {
        Ok(()) => Ending::Finished,
        Err(Stop::Interrupted) => Ending::Interrupted,
        Err(Stop::Unsupported(construct)) => Ending::Unsupported { construct, line },
        Err(Stop::Refused(limit)) => Ending::Refused { limit: limit.into(), line },
    };
    Run { ending, output: machine.output }
}
