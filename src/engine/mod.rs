//! All `unsafe`: views of live zvals, the walk over them, hooks, and the compiler.
#![allow(unsafe_code)]

pub mod export;
pub mod globals;
mod module;
mod sys;
pub mod view;
