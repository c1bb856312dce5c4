//! Inspects live zvals, and checks a model of Zend's memory rules against the engine.
//!
//! `docs/architecture.md` is the map.

mod api;
mod child;
mod cli;
mod copies;
mod engine;
mod explain;
mod graph;
mod heap;
mod model;
mod report;
mod verify;
mod zend;
