//! `foreach`. By value it holds the array, so writes separate from it. By reference it holds a reference, and follows.

use super::{
    control::jump_if,
    frame::Extra,
    operands::{is_used, slot_index},
    prelude::*,
    text::unmangle,
};
use crate::zend::code::LiveKind;

impl Vm<'_> {
    pub(super) fn op_free(&mut self, op: &Op) {
        let extra = self.frame_mut().extras.remove(&slot_index(op.op1));
        self.release_live(LiveKind::Value, self.peek(op.op1), extra);
    }

    fn set_extra(&mut self, operand: Operand, extra: Extra) {
        self.frame_mut().extras.insert(slot_index(operand), extra);
    }

    fn warn_not_iterable(&mut self, value: Value) {
        self.warn(text!["foreach() argument must be of type array|object, ", self.describe(value), " given"]);
    }

    pub(super) fn op_begin_loop(&mut self, op: &Op) -> Flow {
        let is_by_reference = op.opcode == Opcode::FeResetRw;
        let is_variable = matches!(op.op1, Operand::Var(_) | Operand::Cv(_));
        self.warn_if_undefined(op.op1);
        let subject = self.probe(op.op1).or_null();
        let mut is_empty = false;
        let held = match subject {
            Value::Object(object) if self.is_traversable(object) => {
                let iterator = self.new_iterator(object, is_by_reference).filter(|&iterator| {
                    self.rewind_iterator(iterator);
                    is_empty = !self.has_failed() && !self.is_iterator_valid(iterator);
                    if self.has_failed() {
                        self.release(Value::Object(iterator));
                    }
                    !self.has_failed()
                });
                self.finish(op, iterator.map_or(Value::Undefined, Value::Object));
                self.free(op.op1);
                return jump_if(is_empty, op);
            }
            Value::Array(_) | Value::Object(_) if is_by_reference && is_variable => self.take_reference(op.op1),
            Value::Array(array) if is_by_reference => {
                let is_literal = matches!(op.op1, Operand::Const(_));
                let own = if is_literal { Value::Array(self.heap.duplicate(array)) } else { subject };
                Value::Reference(self.heap.new_reference(own))
            }
            Value::Array(_) | Value::Object(_) => self.take(op.op1),
            _ => {
                self.warn_not_iterable(subject);
                self.finish(op, Value::Undefined);
                self.free(op.op1);
                return jump_if(true, op);
            }
        };
        self.finish(op, held);
        let extra = match (held, subject) {
            (_, Value::Object(object)) => {
                let table = self.own_property_table(object).unwrap_or_else(|| self.property_table(object));
                is_empty = self.heap.table(table).count() == 0;
                Extra::Cursor(self.heap.open_cursor(table, 0))
            }
            (Value::Reference(reference), _) => {
                let array = self.heap.separate_array(Place::Referent(reference));
                Extra::Cursor(self.heap.open_cursor(array, 0))
            }
            _ => Extra::Position(0),
        };
        self.set_extra(op.result, extra);
        jump_if(is_empty, op)
    }

    pub(super) fn op_advance_loop(&mut self, op: &Op) -> Flow {
        let next = match self.probe(op.op1) {
            Value::Array(array) => self.next_element(op, array),
            Value::Object(iterator) if self.iterations.contains_key(&iterator) => self.next_iterated(op, iterator),
            Value::Object(object) => self.next_property(op, object),
            other => {
                self.warn_not_iterable(other);
                None
            }
        };
        let Some(element) = next.filter(|_| !self.has_failed()) else { return Flow::Jump(op.extended) };
        let (variable, is_variable) = (self.slot(op.op2), matches!(op.op2, Operand::Cv(_)));
        if op.opcode == Opcode::FeFetchR && is_variable {
            let value = self.heap.share_value(self.heap.get(element).or_null());
            let (_, old) = self.store(variable, value, false, self.is_strict());
            self.release(old);
        } else if op.opcode == Opcode::FeFetchR {
            let value = self.heap.share(self.heap.get(element));
            self.heap.set(variable, value);
        } else {
            let reference = self.heap.wrap(element);
            self.heap.hold(reference);
            self.heap.record(Event::LoopBound { reference: reference.serial(), line: op.line });
            if is_variable {
                self.vacate(variable);
            }
            self.heap.set(variable, Value::Reference(reference));
        }
        Flow::Next
    }

    /// Moves the loop's cursor to the next entry of `table`, if it has a place in that table.
    fn step_cursor(&mut self, op: &Op, table: Id) -> Option<Option<u32>> {
        let &Extra::Cursor(cursor) = self.frame().extras.get(&slot_index(op.op1))? else { return None };
        let position = *self.heap.table_mut(table).cursor_mut(cursor)?;
        let next = self.heap.table(table).seek(position);
        // A new name for the cursor leaves behind its places in copies of the table.
        self.restart_cursor(op, table, next.map_or(position, |next| next + 1));
        Some(next)
    }

    fn restart_cursor(&mut self, op: &Op, table: Id, position: u32) {
        if let Some(Extra::Cursor(cursor)) = self.frame_mut().extras.remove(&slot_index(op.op1)) {
            self.heap.close_cursor(cursor);
        }
        let cursor = self.heap.open_cursor(table, position);
        self.set_extra(op.op1, Extra::Cursor(cursor));
    }

    /// In a table that it has not seen, a loop goes on from the internal pointer.
    fn enter_table(&mut self, op: &Op, table: Id) -> Option<u32> {
        self.restart_cursor(op, table, self.heap.table(table).pointer);
        self.step_cursor(op, table).flatten()
    }

    fn next_element(&mut self, op: &Op, mut array: Id) -> Option<Place> {
        let position = if let Some(&Extra::Position(from)) = self.frame().extras.get(&slot_index(op.op1)) {
            let position = self.heap.table(array).seek(from)?;
            self.set_extra(op.op1, Extra::Position(position + 1));
            position
        } else {
            match self.step_cursor(op, array) {
                Some(next) => next?,
                None => {
                    array = self.heap.separate_array(self.heap.deref_place(self.slot(op.op1)));
                    self.enter_table(op, array)?
                }
            }
        };
        self.finish_shared(op, self.heap.table(array).at(position)?.0.value());
        Some(Place::Element(array, position))
    }

    fn next_property(&mut self, op: &Op, object: Id) -> Option<Place> {
        let table = self.property_table(object);
        let (key, place) = loop {
            let position = self.step_cursor(op, table).unwrap_or_else(|| self.enter_table(op, table))?;
            let (key, entry) = (self.heap.table(table).at(position)?.0.clone(), Place::Element(table, position));
            let place = self.heap.direct(entry);
            if self.heap.get(place).is_defined() && self.is_visible(object, &key, place == entry) {
                break (key, place);
            }
        };
        if let (Opcode::FeFetchRw, Place::Property(_, slot)) = (op.opcode, place)
            && let Some(property) = self.typed_property(object, slot)
            && !matches!(self.heap.get(place), Value::Reference(_))
        {
            if property.modifiers.contains(Modifiers::READONLY) {
                let label = text![self.class(property.class).name(), "::$", until_nul(&property.key)];
                self.throw_error(text!["Cannot acquire reference to readonly property ", label]);
                return None;
            }
            self.constrain(place, &property);
        }
        match &key {
            Key::String(_, text) if is_used(op.result) && text.first().is_none_or(|&first| first == 0) => {
                let name = self.string(unmangle(text).1);
                self.finish(op, name);
            }
            _ => self.finish_shared(op, key.value()),
        }
        Some(place)
    }

    fn next_iterated(&mut self, op: &Op, iterator: Id) -> Option<Place> {
        if self.start_iteration(iterator) {
            self.advance_iterator(iterator);
            if self.has_failed() || !self.is_iterator_valid(iterator) {
                return None;
            }
        }
        let current = self.iterator_place(iterator).filter(|_| !self.has_failed())?;
        if is_used(op.result) {
            let key = self.iterator_key(iterator);
            self.finish(op, key);
        }
        Some(current)
    }
}
