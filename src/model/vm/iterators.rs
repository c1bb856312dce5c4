//! The hidden object through which the engine walks anything `Traversable`. It has a handle like any other.

use super::{
    classes::{Family, ITERATOR_WRAPPER},
    prelude::*,
};
use crate::model::{
    collector::Step,
    core::{Block, Cursor, Steps},
};

#[derive(Clone, Copy)]
enum Source {
    /// An `Iterator`. The block's one slot holds what its `current()` last returned.
    Methods(Block),
    Generator,
    WeakMap(Cursor),
    /// An `ArrayIterator`, which keeps its own position.
    Wrapper,
}

#[derive(Clone, Copy)]
pub(super) struct Iteration {
    /// Held.
    subject: Id,
    source: Source,
    has_started: bool,
}

impl Vm<'_> {
    pub fn is_traversable(&mut self, object: Id) -> bool {
        self.is_instance(object, "Traversable")
    }

    pub(super) fn new_iterator(&mut self, subject: Id, is_by_reference: bool) -> Option<Id> {
        let source = match self.class_of(subject).family {
            Family::Generator => self.may_iterate_generator(subject, is_by_reference).then_some(Source::Generator)?,
            Family::WeakMap => Source::WeakMap(self.heap.open_cursor(self.weak_table(subject), 0)),
            _ if self.is_instance(subject, "IteratorAggregate") => {
                return self.nested(|vm| vm.aggregate_iterator(subject, is_by_reference));
            }
            Family::ArrayWrapper if !self.overrides(subject, &["rewind", "valid", "key", "current", "next"]) => {
                Source::Wrapper
            }
            _ if is_by_reference => {
                self.throw_error(text!["An iterator cannot be used with foreach by reference"]);
                return None;
            }
            _ => Source::Methods(self.heap.new_block(vec![Value::Undefined])),
        };
        self.class(ITERATOR_WRAPPER);
        self.forget_usage();
        let iterator = self.heap.new_object(ITERATOR_WRAPPER, Vec::new());
        self.iterations.insert(iterator, Iteration { subject: self.heap.hold(subject), source, has_started: false });
        Some(iterator)
    }

    fn aggregate_iterator(&mut self, aggregate: Id, is_by_reference: bool) -> Option<Id> {
        let inner = self.call_method(aggregate, "getiterator", &[]);
        let traversable = inner.as_object().filter(|&inner| inner != aggregate && self.is_traversable(inner));
        if traversable.is_none() && !self.has_failed() {
            let method = text![self.class_of(aggregate).name(), "::getIterator()"];
            let rule = " must be traversable or implement interface Iterator";
            self.throw_new("Exception", text!["Objects returned by ", method, rule]);
        }
        let iterator = traversable.and_then(|inner| self.new_iterator(inner, is_by_reference));
        self.release(inner);
        iterator
    }

    /// Calls `visit` with the iterator at each element, until the end or an exception.
    pub fn traverse(&mut self, subject: Id, is_unpacking: bool, mut visit: impl FnMut(&mut Self, Id)) {
        let Some(iterator) = self.new_iterator(subject, false) else { return };
        self.rewind_iterator(iterator);
        // `...` asks once even if that threw, so a running generator throws again.
        if is_unpacking && self.exception.is_some() {
            self.is_iterator_valid(iterator);
        }
        while !self.has_failed() && self.is_iterator_valid(iterator) && !self.has_failed() {
            visit(self, iterator);
            if !self.has_failed() {
                self.advance_iterator(iterator);
            }
        }
        self.release_temporary(Value::Object(iterator));
    }

    /// Says whether it had been started before.
    pub(super) fn start_iteration(&mut self, iterator: Id) -> bool {
        self.iterations.get_mut(&iterator).is_some_and(|iteration| std::mem::replace(&mut iteration.has_started, true))
    }

    /// Forgets the current value before the method that moves on.
    fn move_with(&mut self, subject: Id, current: Block, method: &str) {
        self.vacate(Place::Slot(current, 0));
        self.call_method_and_discard(subject, method, &[]);
    }

    fn weak_position(&mut self, map: Id, cursor: Cursor) -> Option<(Id, u32)> {
        let table = self.weak_table(map);
        let position = *self.heap.table_mut(table).cursor_mut(cursor)?;
        Some((table, self.heap.table(table).seek(position)?))
    }

    pub(super) fn rewind_iterator(&mut self, iterator: Id) {
        match self.iterations[&iterator] {
            Iteration { subject, source: Source::Methods(current), .. } => self.move_with(subject, current, "rewind"),
            Iteration { subject, source: Source::Generator, .. } => self.rewind_generator(subject),
            Iteration { subject, source: Source::Wrapper, .. } => self.move_wrapper_to(subject, 0),
            _ => {}
        }
    }

    pub(super) fn advance_iterator(&mut self, iterator: Id) {
        let Iteration { subject, source, .. } = self.iterations[&iterator];
        match source {
            Source::Methods(current) => self.move_with(subject, current, "next"),
            Source::Generator => self.advance_generator(subject),
            Source::Wrapper => self.advance_wrapper(subject),
            Source::WeakMap(cursor) => {
                if let Some((table, position)) = self.weak_position(subject, cursor) {
                    self.heap.table_mut(table).cursor_mut(cursor).into_iter().for_each(|at| *at = position + 1);
                }
            }
        }
    }

    pub(super) fn is_iterator_valid(&mut self, iterator: Id) -> bool {
        let Iteration { subject, source, .. } = self.iterations[&iterator];
        match source {
            Source::Methods(_) => self.method_says(subject, "valid", &[]),
            Source::Generator => self.is_generator_valid(subject),
            Source::Wrapper => self.wrapper_entry(subject).is_some(),
            Source::WeakMap(cursor) => self.weak_position(subject, cursor).is_some(),
        }
    }

    pub(super) fn iterator_place(&mut self, iterator: Id) -> Option<Place> {
        let Iteration { subject, source, .. } = self.iterations[&iterator];
        match source {
            Source::Methods(current) => {
                let place = Place::Slot(current, 0);
                if !self.heap.get(place).is_defined() {
                    let value = self.call_method(subject, "current", &[]);
                    self.heap.set(place, value);
                }
                Some(place)
            }
            Source::Wrapper => self.wrapper_entry(subject).map(|entry| entry.1),
            Source::Generator => Some(self.yielder(subject).value()),
            Source::WeakMap(cursor) => self.weak_position(subject, cursor).map(|(table, at)| Place::Element(table, at)),
        }
    }

    /// Borrowed, and perhaps a reference.
    pub fn iterator_current(&mut self, iterator: Id) -> Value {
        self.iterator_place(iterator).map_or(Value::Null, |place| self.heap.get(place).or_null())
    }

    pub fn iterator_key(&mut self, iterator: Id) -> Value {
        let Iteration { subject, source, .. } = self.iterations[&iterator];
        let key = match source {
            Source::Methods(_) => {
                let key = self.call_method(subject, "key", &[]);
                return self.heap.unwrap(key);
            }
            Source::Generator => {
                let place = self.yielder(subject).key();
                self.heap.get(place)
            }
            Source::Wrapper => self.wrapper_entry(subject).map_or(Value::Null, |entry| entry.0.value()),
            Source::WeakMap(cursor) => {
                let entry = self.weak_position(subject, cursor).and_then(|(table, at)| self.heap.table(table).at(at));
                entry.map_or(Value::Null, |(key, _)| Value::Object(self.weak.object_of(key)))
            }
        };
        self.heap.share_value(key.or_null())
    }

    /// What the collector is shown. The iterator of a `WeakMap` does not tell.
    pub(super) fn iterator_holds(&self, iterator: Id) -> Vec<Value> {
        match self.iterations.get(&iterator) {
            Some(&Iteration { subject, source: Source::Methods(current), .. }) => {
                vec![Value::Object(subject), self.heap.get(Place::Slot(current, 0))]
            }
            Some(&Iteration { subject, source: Source::Generator | Source::Wrapper, .. }) => {
                vec![Value::Object(subject)]
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn dismantle_iterator(&mut self, iterator: Id) -> Steps {
        let Some(Iteration { subject, source, .. }) = self.iterations.remove(&iterator) else { return Vec::new() };
        let mut current = None;
        match source {
            Source::Methods(block) => {
                current = self.heap.get(Place::Slot(block, 0)).id();
                self.heap.drop_block(block);
            }
            Source::WeakMap(cursor) => self.heap.close_cursor(cursor),
            Source::Generator | Source::Wrapper => {}
        }
        current.into_iter().chain([subject]).map(Step::Release).collect()
    }
}
