//! What the model refuses. Each is far above an ordinary script.

/// Calls within calls, destructors and handlers included.
pub const CALL_DEPTH: usize = 20_000;
/// Arrays and objects within each other, where they are printed, compared or converted.
pub const NESTING: u32 = 2_000;
/// Strings, arrays, objects and references at one time.
pub const LIVE_VALUES: usize = 5_000_000;
/// The same, over the whole run.
pub const ALLOCATIONS: usize = 200_000_000;
/// Bytes in one string, or slots in one array.
pub const VALUE_SIZE: usize = 1 << 27;
