//! The names of the root's holders.

pub const GLOBALS: &str = "globals";
pub const STATIC_PROPERTIES: &str = "static properties";
pub const STATIC_VARIABLES: &str = "static variables";
pub const CONSTANTS: &str = "constants";
pub const ERROR_HANDLERS: &str = "error handlers";
pub const EXCEPTION_HANDLERS: &str = "exception handlers";
pub const AUTOLOADERS: &str = "autoloaders";
pub const SHUTDOWN_FUNCTIONS: &str = "shutdown functions";
pub const OUTPUT_HANDLERS: &str = "output handlers";
pub const HEADER_CALLBACK: &str = "header callback";
pub const OBJECT_STORE: &str = "object store";

// Only snapshots have the rest.

pub const TICK_FUNCTIONS: &str = "tick functions";
pub const SIGNAL_HANDLERS: &str = "signal handlers";
pub const ENGINE: &str = "engine";
pub const COMPILED_CODE: &str = "compiled code";
pub const CALL_STACK: &str = "call stack";
/// Holds each value whose refcount exceeds the holders found.
pub const UNKNOWN: &str = "unknown holder";
/// Leads to cycles that pass through a resource, where the collector does not look.
pub const RESOURCE_CYCLES: &str = "cycle through a resource";
/// Leads to what only cycles keep alive.
pub const GARBAGE: &str = "garbage";
