//! Everything that a person or another program reads.
#![forbid(unsafe_code)]

pub mod diagram;
pub mod words;
