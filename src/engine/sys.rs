//! Raw bindings, generated at build time from the headers of the PHP being built for.
#![allow(warnings, clippy::all, clippy::undocumented_unsafe_blocks)]

include!(concat!(env!("OUT_DIR"), "/sys.rs"));
