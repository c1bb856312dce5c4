//! What PHP 5 did for the source that each opcode was compiled from.

mod access;
mod calls;
mod classes;
mod dispatch;
mod frame;
mod library;
mod lists;
mod loops;
mod objects;
mod operands;
mod print;
mod program;
mod scalars;
mod unset;

use std::ops::ControlFlow;

pub use classes::Layout;
pub use frame::{Frame, Temporary};
pub use program::Program;

use super::{
    Machine, Result, Stop,
    core::{Key, Value},
    draw::Moment,
    unsupported,
};
use crate::{
    model::observer::{Observer, Phase},
    zend::code::Modifiers,
};

const MAX_ALLOCATIONS: usize = 10_000_000;
/// PHP 5.6's default `memory_limit`.
const MAX_STRING: usize = 128 << 20;

fn check_length(length: usize) -> Result {
    if length > MAX_STRING { Err(Stop::Refused("a string or output of 128 MB")) } else { Ok(()) }
}

fn proceed(flow: ControlFlow<()>) -> Result {
    if flow.is_break() { Err(Stop::Interrupted) } else { Ok(()) }
}

impl Machine<'_> {
    pub(super) fn run_script(&mut self) -> Result {
        let main = self.host.script().main;
        if main.modifiers.contains(Modifiers::STRICT_TYPES) {
            self.heap.line = 1;
            return unsupported("strict_types, which PHP 5 does not have");
        }
        self.take_news();
        self.enter(calls::Call::of(main), false)?;
        self.execute()?;
        self.heap.line = 0;
        self.frame().line = 0;
        self.before_statement()?;
        self.shut_down()
    }

    /// Objects that only a global holds go first, newest variable first. Then every other destructor runs, by handle.
    fn shut_down(&mut self) -> Result {
        let mut count = usize::MAX;
        while count != self.frames[0].variables.len() {
            count = self.frames[0].variables.len();
            let names: Vec<Key> = self.frames[0].variables.entries().rev().map(|(name, _)| name.clone()).collect();
            for name in names {
                let Some(zval) = self.frames[0].variables.get(&name).map(|slot| slot.get()) else { continue };
                if matches!(self.heap[zval].value, Value::Object(_)) && self.heap.refcount(zval) == 1 {
                    self.frames[0].variables.remove(&name);
                    self.release(zval)?;
                }
            }
        }
        let mut index = 0;
        while let Some(&object) = self.heap.store().get(index) {
            self.destruct_held(object)?;
            index += 1;
        }
        Ok(())
    }

    fn check_allocations(&self, more: usize) -> Result {
        if self.heap.allocations().saturating_add(more) > MAX_ALLOCATIONS {
            return Err(Stop::Refused("10,000,000 zvals and objects"));
        }
        Ok(())
    }

    fn echo(&mut self, text: &[u8]) -> Result {
        self.output.extend_from_slice(text);
        check_length(self.output.len())
    }

    pub(super) fn flush_events(&mut self) {
        if let Some(events) = self.heap.events.as_mut().filter(|events| !events.is_empty()) {
            self.observer.events(events);
            events.clear();
        }
    }

    fn show<T>(&mut self, show: impl FnOnce(&mut dyn Observer, &Moment<'_>) -> T) -> T {
        self.flush_events();
        let moment = Moment { heap: &self.heap, program: &self.program, frames: &self.frames, output: &self.output };
        show(self.observer, &moment)
    }

    fn before_statement(&mut self) -> Result {
        proceed(self.show(|observer, moment| observer.statement(moment)))
    }

    fn after_statement(&mut self) -> Result {
        proceed(self.show(|observer, moment| observer.completed(moment)))
    }

    pub(super) fn end_phase(&mut self, phase: Phase) {
        if self.heap.events.is_some() {
            self.show(|observer, moment| observer.phase(phase, moment));
        }
    }
}
