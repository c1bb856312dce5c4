//! Objects, and the store that gives them their handles.

use super::{Id, Value};
use crate::zend::class::ClassId;

bitflags::bitflags! {
    /// The magic accessors that are running for one property name.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Guard: u8 {
        const NONE = 0;
        const GET = 1;
        const SET = 2;
        const UNSET = 4;
        const ISSET = 8;
    }
}

impl Guard {
    pub fn method(self) -> &'static str {
        match self {
            Self::GET => "__get",
            Self::SET => "__set",
            Self::UNSET => "__unset",
            _ => "__isset",
        }
    }
}

#[derive(Debug)]
pub struct Object {
    pub class: ClassId,
    pub handle: u32,
    pub slots: Vec<Value>,
    /// Built on demand: an array of the slots, as indirect entries, and of the dynamic properties.
    pub table: Option<Id>,
    /// Each holds its name.
    pub guards: Vec<(Id, Guard)>,
    /// The readonly slots that a running `__clone` may still assign.
    pub reinitable: Vec<u32>,
}

#[derive(Default)]
pub struct ObjectStore {
    /// By handle less one. `None` from the moment an object starts to be freed.
    objects: Vec<Option<Id>>,
    vacant: Vec<u32>,
    /// At shutdown handles are not reused, so that one pass meets every object.
    pub is_closing: bool,
}

impl ObjectStore {
    /// The handle freed last is given out first.
    pub(super) fn admit(&mut self, object: Id) -> u32 {
        let reused = if self.is_closing { None } else { self.vacant.pop() };
        let handle = reused.unwrap_or_else(|| {
            self.objects.push(None);
            self.top()
        });
        self.objects[handle as usize - 1] = Some(object);
        handle
    }

    pub(super) fn hide(&mut self, handle: u32) {
        self.objects[handle as usize - 1] = None;
    }

    pub(super) fn recycle(&mut self, handle: u32) {
        self.vacant.push(handle);
    }

    /// The highest handle ever given out.
    pub fn top(&self) -> u32 {
        self.objects.len() as u32
    }

    pub fn get(&self, handle: u32) -> Option<Id> {
        self.objects[handle as usize - 1]
    }

    pub fn iter(&self) -> impl Iterator<Item = Id> {
        self.objects.iter().flatten().copied()
    }
}
