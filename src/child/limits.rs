//! How far a script is followed. `docs/verify.md` states these.

use std::time::Duration;

pub const STATEMENTS: u64 = 2_000_000;

/// Processor time for the model to run the whole script with nothing to compare.
pub const MODEL_TIME: Duration = Duration::from_secs(10);

/// Processor time for the model to get from one statement to the next.
pub const STALL: Duration = Duration::from_secs(3);

/// How long the engine may take, or sleep, between two statements.
pub const SILENCE: Duration = Duration::from_secs(10);

pub const LIVE_VALUES: usize = 2_000_000;

pub const OUTPUT_BYTES: u64 = 256 << 20;

pub fn too_much_output() -> String {
    format!("the script prints over {} MB", OUTPUT_BYTES >> 20)
}

pub const SOURCE_BYTES: u64 = 64 << 20;

/// The model recurses where the engine does, in larger frames. Only the pages in use take memory.
pub const MODEL_STACK: usize = 1 << 30;

/// What the model's process may allocate, its stack included, when the script has this `memory_limit`.
pub fn model_memory(memory_limit: u64) -> u64 {
    memory_limit.saturating_mul(16).saturating_add(2 * MODEL_STACK as u64)
}
