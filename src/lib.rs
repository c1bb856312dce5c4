//! Inspects live zvals, and checks a model of Zend's memory rules against the engine.
//!
//! `docs/architecture.md` is the map.

mod api;
mod engine;
mod graph;
mod model;
mod report;
mod zend;
