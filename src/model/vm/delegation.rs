//! `yield from`: an array, an iterator or another generator produces a generator's values.

use super::{
    classes::Family,
    frame::Presence,
    generators::{Generator, Slots},
    operands::slot_index,
    prelude::*,
};

impl Vm<'_> {
    pub(super) fn op_yield_from(&mut self, op: &Op) -> Flow {
        let (object, source) = (self.running_generator(), self.read(op.op1));
        let Generator { slots, is_closing, .. } = *self.generator(object);
        let held = match source {
            _ if is_closing => return self.reject_yield(op, "Cannot use \"yield from\" in a force-closed generator"),
            Value::Array(_) => self.take(op.op1),
            Value::Object(inner) if self.class_of(inner).family == Family::Generator => {
                return self.delegate(op, object, inner);
            }
            Value::Object(subject) if self.is_traversable(subject) => {
                let iterator = self.new_iterator(subject, false);
                self.free(op.op1);
                let Some(iterator) = iterator else { return Flow::Next };
                self.rewind_iterator(iterator);
                if self.has_failed() {
                    self.release(Value::Object(iterator));
                    return Flow::Next;
                }
                Value::Object(iterator)
            }
            _ => return self.reject_yield(op, "Can use \"yield from\" only with arrays and Traversables"),
        };
        self.heap.set(slots.source(), held);
        self.generator(object).position = 0;
        self.finish(op, Value::Null);
        Flow::Suspend
    }

    fn delegate(&mut self, op: &Op, outer: Id, inner: Id) -> Flow {
        let held = self.take(op.op1);
        let problem = if self.generators[&inner].is_finished() {
            "Generator passed to yield from was aborted without proper return and is unable to continue"
        } else if self.innermost(inner) == outer {
            "Impossible to yield from the Generator being currently run"
        } else {
            let generator = self.generator(outer);
            (generator.delegate, generator.has_new_delegate) = (Some(inner), true);
            self.finish(op, Value::Null);
            return Flow::Suspend;
        };
        self.throw_error(text![problem]);
        self.release(held);
        Flow::Next
    }

    /// `outer`, and each generator that the one before it yields from.
    pub(super) fn delegation(&self, outer: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(outer), |generator| self.generators[generator].delegate)
    }

    /// The generator that produces `outer`'s values. A delegate that has finished hands over its result.
    pub(super) fn innermost(&mut self, outer: Id) -> Id {
        let has_live_delegate =
            |id: &Id| self.generators[id].delegate.is_some_and(|inner| !self.generators[&inner].is_finished());
        let current = self.delegation(outer).find(|id| !has_live_delegate(id)).unwrap_or(outer);
        let Some(finished) = self.generator(current).delegate.take() else { return current };
        let (own, theirs) = (self.generators[&current].slots, self.generators[&finished].slots);
        let resting = self.generators[&current].resting_op().filter(|op| op.opcode == Opcode::YieldFrom);
        if let Some(op) =
            resting.filter(|_| !self.has_failed() && !self.heap.cell(outer).flags.contains(Flags::DESTRUCTED))
        {
            let result = self.heap.get(theirs.result());
            if !result.is_defined() {
                self.unsupported("a generator whose delegate was aborted through another generator");
            }
            let value = self.heap.share(self.heap.get(theirs.value()));
            self.put(own.value(), value);
            if let Some(frame) = &self.generators[&current].frame {
                let (place, result) = (frame.slot(slot_index(op.result)), self.heap.share(result));
                self.heap.set(place, result);
            }
        }
        self.release(Value::Object(finished));
        current
    }

    /// Takes the next element of a `yield from`. At the end it lets go of the source.
    pub(super) fn yield_next_of_source(&mut self, object: Id, outer: Id) -> bool {
        let source = self.generator(object).slots.source();
        if self.heap.get(source).is_defined() && self.version.runs_while_advancing_iterator() {
            return self.inside_generator(object, outer, |vm| vm.advance_source(object, outer)).unwrap_or(false);
        }
        self.advance_source(object, outer)
    }

    fn advance_source(&mut self, object: Id, outer: Id) -> bool {
        let Generator { slots, position, .. } = *self.generator(object);
        let has_next = match self.heap.get(slots.source()) {
            Value::Array(array) => self.heap.table(array).seek(position).is_some_and(|position| {
                self.generator(object).position = position + 1;
                let Some((key, value)) = self.heap.table(array).at(position).cloned() else { return false };
                for (place, value) in [(slots.value(), value), (slots.key(), key.value())] {
                    self.vacate(place);
                    let value = self.heap.share(value);
                    self.heap.set(place, value);
                }
                true
            }),
            Value::Object(iterator) if self.version.runs_while_advancing_iterator() => {
                self.yield_next_iterated(slots, iterator).is_some()
            }
            Value::Object(iterator) => {
                self.beside_generators(outer, |vm| vm.yield_next_iterated(slots, iterator)).is_some()
            }
            _ => return false,
        };
        if !has_next {
            self.drop_source(object);
        }
        has_next
    }

    /// An exception from the source is already in the generator's frame when the source goes.
    pub(super) fn drop_source(&mut self, object: Id) {
        let mark = |vm: &mut Self, is_unwinding| {
            vm.generator(object).frame.iter_mut().for_each(|frame| frame.is_unwinding = is_unwinding);
        };
        mark(self, self.exception.is_some());
        self.vacate(self.generators[&object].slots.source());
        mark(self, false);
    }

    /// Traces taken during `work` show `outer` and its delegates, though none of them runs.
    pub(super) fn beside_generators<T>(&mut self, outer: Id, work: impl FnOnce(&mut Self) -> T) -> T {
        let callee = Callee::function(Routine::synthetic(b"", None, None, |_, _| Value::Null));
        let delegators = self.delegation(outer).collect();
        self.push_stand_in(callee, Vec::new(), Presence::Hidden).delegators = delegators;
        let result = work(self);
        self.frames.pop();
        result
    }

    fn yield_next_iterated(&mut self, slots: Slots, iterator: Id) -> Option<()> {
        if self.start_iteration(iterator) {
            self.advance_iterator(iterator);
        }
        let is_valid = !self.has_failed() && self.is_iterator_valid(iterator);
        let current = is_valid.then(|| self.iterator_current(iterator)).filter(|_| !self.has_failed())?;
        self.vacate(slots.value());
        let value = self.heap.share(current);
        self.heap.set(slots.value(), value);
        self.vacate(slots.key());
        let key = self.iterator_key(iterator);
        self.heap.set(slots.key(), key);
        (!self.has_failed()).then_some(())
    }
}
