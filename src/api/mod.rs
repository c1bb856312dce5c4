//! The PHP functions, classes and settings. Thin: logic lives below.

mod copies;
mod dump;
mod explain;
mod heap;
mod inspect;
mod verify;

use crate::engine::export::Area;

#[rustfmt::skip]
pub static AREAS: &[&Area] = &[
    &inspect::AREA,
    &dump::AREA,
    &copies::AREA,
    &heap::AREA,
    &verify::AREA,
    &explain::AREA,
];
