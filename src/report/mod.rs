//! Everything that a person or another program reads.
#![forbid(unsafe_code)]

pub mod copies;
pub mod diagram;
pub mod dump;
pub mod heap;
pub mod story;
pub mod words;
