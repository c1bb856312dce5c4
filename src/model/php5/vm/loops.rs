//! `foreach`, which in PHP 5 moves the array's own internal pointer.

use super::{
    Temporary,
    frame::{Source, slot_of},
    operands::Input,
};
use crate::{
    model::{
        observer::Event,
        php5::{
            Machine, Result,
            core::{Heap, Key, Position, Slot, Table, Value, Zval},
            unsupported,
        },
    },
    zend::{
        code::{Op, Operand},
        opcode::Opcode,
    },
};

pub struct Loop {
    /// The array or object, held until the loop ends.
    pub subject: Zval,
    pub line: u32,
    /// The bucket for the next pass. It is chosen before the body runs, so a loop that is on its last element
    /// does not see what the body appends.
    next: Option<(Position, Slot)>,
    /// How many buckets the table had made by then.
    made: Position,
}

impl Heap {
    fn iterated(&mut self, subject: Zval) -> Result<&mut Table> {
        if let Value::Object(object) = self[subject].value {
            if !self[object].layout.class.interfaces.is_empty() || self[object].closure.is_some() {
                return unsupported("foreach over an object that may be an iterator");
            }
            self[object].has_table = true;
            return Ok(&mut self[object].properties);
        }
        match &mut self[subject].value {
            Value::Array(table) => Ok(table),
            _ => unsupported("foreach over what is neither an array nor an object"),
        }
    }
}

impl Loop {
    fn save_pointer(&mut self, table: &Table) {
        self.next = table.pointer.and_then(|position| Some((position, table.at(position)?.1.clone())));
        self.made = table.made;
    }

    /// If the body removed the saved bucket, the pointer stays where it is now.
    fn restore_pointer(&self, table: &mut Table) -> Result {
        match &self.next {
            None => table.pointer = None,
            Some((position, slot)) => match table.at(*position) {
                Some((_, found)) if found.is(slot) => table.pointer = Some(*position),
                None if table.made == self.made => {}
                // A new bucket may have the address of the old.
                _ => return unsupported("a foreach whose next element was replaced, where PHP 5 goes by addresses"),
            },
        }
        Ok(())
    }
}

impl Machine<'_> {
    pub(super) fn begin_loop(&mut self, op: &Op) -> Result {
        let subject = if op.opcode == Opcode::FeResetRw && self.is_variable(op.op1) {
            let place = self.place(op.op1)?;
            let zval = match self.heap[place.slot.get()].value {
                Value::Array(_) => self.heap.make_reference(&place.slot),
                _ => self.heap.separate(&place.slot),
            };
            self.heap.share(zval);
            self.drop_place(place).map(|()| zval)?
        } else {
            // The loop is about to move the pointer, which others who share the array must not see.
            let is_shared = |heap: &Heap, zval: Zval, own| {
                matches!(heap[zval].value, Value::Array(_)) && !heap[zval].is_ref && heap.refcount(zval) > own
            };
            match self.input(op.op1)? {
                Input::Value(value) => self.heap.allocate(value),
                Input::Borrowed(zval) if is_shared(&self.heap, zval, 1) => self.heap.copy(zval),
                Input::Borrowed(zval) => self.heap.share(zval),
                Input::Locked(zval) if is_shared(&self.heap, zval, 2) => self.heap.separate(&Slot::new(zval)),
                Input::Locked(zval) => zval,
            }
        };
        let table = self.heap.iterated(subject)?;
        table.pointer = table.first();
        let mut walk = Loop { subject, line: op.line, next: None, made: 0 };
        walk.save_pointer(table);
        self.put_result(op.result, Temporary::Loop(walk));
        Ok(())
    }

    pub(super) fn next_pass(&mut self, op: &Op) -> Result {
        let Temporary::Loop(mut walk) = self.take(op.op1) else { return unsupported("a jump into a foreach") };
        let entry = self.next_entry(&mut walk)?;
        let line = walk.line;
        self.put_result(op.op1, Temporary::Loop(walk));
        let Some((key, slot)) = entry else {
            self.frame().next = op.extended as usize;
            return Ok(());
        };
        self.give_value(op.result, key)?;
        let is_variable = slot_of(op.op2).is_none();
        if op.opcode == Opcode::FeFetchR {
            let zval = self.heap.lock(slot.get());
            if is_variable {
                return self.assign_input(op.op2, Input::Locked(zval), Operand::Unused(0));
            }
            return self.hand_over(op.op2, zval, Source::Expression);
        }
        let reference = self.heap.make_reference(&slot);
        self.heap.tell(Event::LoopBound { reference: reference.serial(), line });
        if is_variable {
            let variable = self.place(op.op2)?;
            return self.bind(&variable.slot, &slot);
        }
        self.heap.lock(reference);
        self.put_result(op.op2, Temporary::Slot(slot));
        Ok(())
    }

    /// The next key and slot, passing over properties that the running code may not see.
    fn next_entry(&mut self, walk: &mut Loop) -> Result<Option<(Value, Slot)>> {
        walk.restore_pointer(self.heap.iterated(walk.subject)?)?;
        loop {
            let table = self.heap.iterated(walk.subject)?;
            let Some((position, (key, slot))) = table.pointer.and_then(|at| Some((at, table.at(at)?.clone()))) else {
                return Ok(None);
            };
            table.pointer = table.after(position);
            walk.save_pointer(table);
            let key = match (key, &self.heap[walk.subject].value) {
                (key, &Value::Object(object)) => self.visible_name(object, &key).map(|name| Value::string(&*name)),
                (Key::Int(index), _) => Some(Value::Int(index)),
                (Key::Text(text), _) => Some(Value::string(&*text)),
            };
            if let Some(key) = key {
                return Ok(Some((key, slot)));
            }
        }
    }
}
