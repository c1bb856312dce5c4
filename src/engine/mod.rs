//! All `unsafe`: views of live zvals, the walk over them, hooks, and the compiler.
#![allow(unsafe_code)]

pub mod child;
pub mod copies;
pub mod edges;
pub mod export;
pub mod globals;
mod host;
pub mod memory_limit;
mod module;
pub mod paths;
pub mod pinning;
pub mod slot;
mod syntax;
mod sys;
pub mod unobserved;
pub mod view;
pub mod walk;
