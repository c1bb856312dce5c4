//! Reading an op's operands and writing its result. A variable or literal keeps its hold; a temporary gives it up.

use super::prelude::*;

impl Vm<'_> {
    pub(super) fn slot(&self, operand: Operand) -> Place {
        self.frame().slot(slot_index(operand))
    }

    /// Borrowed, and exactly as stored. An unused operand is undefined.
    pub(super) fn peek(&self, operand: Operand) -> Value {
        match operand {
            Operand::Unused(_) => Value::Undefined,
            Operand::Const(index) => self.frame().routine().literals[index as usize],
            _ => self.heap.get(self.slot(operand)),
        }
    }

    /// The literal that follows a constant operand, such as a name in lower case.
    pub(super) fn literal_after(&self, operand: Operand, distance: u32) -> Value {
        let Operand::Const(index) = operand else { return Value::Undefined };
        self.peek(Operand::Const(index + distance))
    }

    /// The bytes of a value that is known to be a string.
    pub fn constant_text(&self, value: Value) -> Text {
        value.as_string().map(|string| self.text(string)).unwrap_or_default()
    }

    /// As the warning for an undefined variable spells it.
    pub fn missing_name<'a>(&self, name: &'a [u8]) -> &'a [u8] {
        if self.version.prints_whole_variable_names() { name } else { until_nul(name) }
    }

    pub(super) fn warn_if_undefined(&mut self, operand: Operand) {
        if let Operand::Cv(index) = operand
            && !self.peek(operand).is_defined()
            && self.exception.is_none()
        {
            let name = self.text(self.frame().routine().variables[index as usize]);
            self.warn(text!["Undefined variable $", self.missing_name(&name)]);
        }
    }

    /// Borrowed, and perhaps a reference. An undefined variable warns and reads as null.
    pub(super) fn read_slot(&mut self, operand: Operand) -> Value {
        let value = self.peek(operand);
        if !value.is_defined() {
            self.warn_if_undefined(operand);
        }
        value.or_null()
    }

    /// Borrowed.
    pub(super) fn read(&mut self, operand: Operand) -> Value {
        let value = self.read_slot(operand);
        self.heap.deref(value)
    }

    /// Borrowed, without a warning.
    pub(super) fn probe(&self, operand: Operand) -> Value {
        self.heap.deref(self.heap.direct_value(self.peek(operand)))
    }

    /// Both operands, borrowed. The first is looked at again, as a warning about the second may have changed it.
    pub(super) fn read_both(&mut self, op: &Op) -> (Value, Value) {
        let had_first = self.peek(op.op1).is_defined();
        self.warn_if_undefined(op.op1);
        let second = self.read(op.op2);
        (if had_first { self.probe(op.op1).or_null() } else { Value::Null }, second)
    }

    /// The operand's value with a hold, which a temporary hands over.
    pub(super) fn take(&mut self, operand: Operand) -> Value {
        let value = self.read_slot(operand);
        self.take_read(operand, value)
    }

    /// The same for a value that [`Self::read_slot`] gave.
    pub(super) fn take_read(&mut self, operand: Operand, value: Value) -> Value {
        if is_temporary(operand) { self.heap.unwrap(value) } else { self.heap.share_value(value) }
    }

    pub(super) fn free(&mut self, operand: Operand) {
        if is_temporary(operand) {
            self.release_temporary(self.peek(operand));
        }
    }

    /// The second operand first, as most handlers have it.
    pub(super) fn free_both(&mut self, op: &Op) {
        self.free(op.op2);
        self.free(op.op1);
    }

    /// The slot that a write goes to.
    pub(super) fn place(&self, operand: Operand) -> Place {
        self.heap.direct(self.slot(operand))
    }

    /// The same, for a write that reads first.
    pub(super) fn place_to_modify(&mut self, operand: Operand) -> Place {
        let place = self.place(operand);
        if matches!(operand, Operand::Cv(_)) && !self.heap.get(place).is_defined() {
            self.warn_if_undefined(operand);
            self.heap.set(place, Value::Null);
        }
        place
    }

    /// The operand of the `OpData` that follows the current op.
    pub(super) fn data_operand(&self) -> Operand {
        let frame = self.frame();
        frame.code.as_ref().map_or(Operand::Unused(0), |code| code.ops[frame.ip + 1].op1)
    }

    /// Takes `value` as the op's result, or releases it if nobody wants that.
    pub(super) fn finish(&mut self, op: &Op, value: Value) {
        if let Operand::Unused(_) = op.result {
            return self.release(value);
        }
        self.heap.set(self.slot(op.result), value);
        self.frame_mut().has_result = true;
    }

    pub(super) fn finish_shared(&mut self, op: &Op, value: Value) {
        if is_used(op.result) {
            let value = self.heap.share(value);
            self.finish(op, value);
        }
    }

    /// Ends a fetch for writing. If that frees the container, the result keeps the value instead of its slot.
    pub(super) fn free_container(&mut self, op: &Op) {
        let container = self.peek(op.op1);
        let is_last_hold = |id| self.heap.cell(id).refcount == 1;
        if matches!(op.op1, Operand::Var(_))
            && self.heap.counted(container).is_some_and(is_last_hold)
            && self.frame().has_result
            && let Value::Indirect(place) = self.peek(op.result)
        {
            self.finish_shared(op, self.heap.get(place));
        }
        self.free(op.op1);
    }
}

pub(super) fn slot_index(operand: Operand) -> u32 {
    let (Operand::Cv(index)
    | Operand::Tmp(index)
    | Operand::Var(index)
    | Operand::Const(index)
    | Operand::Unused(index)) = operand;
    index
}

pub(super) fn is_temporary(operand: Operand) -> bool {
    matches!(operand, Operand::Tmp(_) | Operand::Var(_))
}

pub(super) fn is_used(operand: Operand) -> bool {
    !matches!(operand, Operand::Unused(_))
}

pub(super) fn is_constant(operand: Operand) -> bool {
    matches!(operand, Operand::Const(_))
}
