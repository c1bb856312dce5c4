//! `inspect`, `refcount`, `shares`, `dump` and `scope`.

use crate::engine::export::Area;

pub static AREA: Area = Area::EMPTY;
