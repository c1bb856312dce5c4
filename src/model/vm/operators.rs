//! Arithmetic, concatenation, and stepping by one.

use super::{
    frame::Extra,
    operands::{is_constant, is_temporary, slot_index},
    prelude::*,
};

/// The operator of a compound assignment, from the engine's number for it.
pub(super) fn compound_operator(number: u32) -> Opcode {
    use Opcode::*;
    [Add, Sub, Mul, Div, Mod, Sl, Sr, Concat, BwOr, BwAnd, BwXor, Pow][number as usize - 1]
}

fn symbol(opcode: Opcode) -> &'static str {
    match opcode {
        Opcode::Add => "+",
        Opcode::Sub => "-",
        Opcode::Mul => "*",
        Opcode::Div => "/",
        Opcode::Mod => "%",
        Opcode::Sl => "<<",
        Opcode::Sr => ">>",
        Opcode::BwOr => "|",
        Opcode::BwAnd => "&",
        Opcode::BwXor => "^",
        _ => "**",
    }
}

fn is_scalar(value: Value) -> bool {
    !matches!(value, Value::Array(_) | Value::Object(_) | Value::Resource(_))
}

impl Vm<'_> {
    /// Undefined if it throws.
    pub fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        let (left, right) = (self.heap.deref(left).or_null(), self.heap.deref(right).or_null());
        Value::Bool(match opcode {
            Opcode::IsIdentical | Opcode::CaseStrict => self.is_identical(left, right),
            Opcode::IsNotIdentical => !self.is_identical(left, right),
            Opcode::IsEqual | Opcode::Case => self.compare(left, right) == 0,
            Opcode::IsNotEqual => self.compare(left, right) != 0,
            Opcode::IsSmaller => self.compare(left, right) < 0,
            Opcode::IsSmallerOrEqual => self.compare(left, right) <= 0,
            Opcode::BoolXor => self.is_true(left) != self.is_true(right),
            Opcode::Spaceship => return Value::Int(self.compare(left, right)),
            Opcode::Concat | Opcode::FastConcat => return self.concatenate(left, right),
            _ => return self.arithmetic(opcode, left, right),
        })
    }

    fn arithmetic(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        let exact = match (opcode, left, right) {
            (Opcode::Add, Value::Int(left), Value::Int(right)) => left.checked_add(right),
            (Opcode::Sub, Value::Int(left), Value::Int(right)) => left.checked_sub(right),
            (Opcode::Mul, Value::Int(left), Value::Int(right)) => left.checked_mul(right),
            (Opcode::Sub, Value::Usage { epoch, bytes }, Value::Usage { epoch: earlier, bytes: base }) => {
                (epoch == earlier).then_some(bytes - base)
            }
            (Opcode::Add, Value::Array(left), Value::Array(right)) => {
                let union = self.heap.duplicate(left);
                self.add_missing(union, right);
                return Value::Array(union);
            }
            _ => None,
        };
        if let Some(int) = exact {
            return Value::Int(int);
        }
        if !is_scalar(left) || !is_scalar(right) {
            return self.reject_operands(opcode, left, right);
        }
        let result = self.compute(Operation::Binary(opcode), &[left, right]);
        match (left, right, result) {
            (Value::Int(_), Value::Int(exponent), Value::Float(_))
                if opcode != Opcode::Div && (opcode != Opcode::Pow || exponent > 0) =>
            {
                self.heap.record(Event::Overflowed);
            }
            // Two single bytes combine into an interned one.
            (Value::String(a), Value::String(b), Value::String(c)) if [a, b].map(|s| self.text(s).len()) == [1, 1] => {
                let byte = self.interned(&*self.text(c));
                self.release(result);
                return byte;
            }
            _ => {}
        }
        result
    }

    fn reject_operands(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        // The left operand is converted, with its warnings, before the right one is looked at.
        if is_scalar(left) {
            let neutral = if matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Div | Opcode::Pow) {
                Opcode::Add
            } else {
                Opcode::BwOr
            };
            let operands = [self.plain(left).unwrap_or(Plain::Null), Plain::Int(0)];
            // If that throws, the message is the one below.
            let _ = self.host.evaluate(Operation::Binary(neutral), &operands);
            self.absorb_news();
        }
        if !self.has_failed() {
            let (left, right) = (self.type_name(left), self.type_name(right));
            self.throw_type_error(text!["Unsupported operand types: ", left, " ", symbol(opcode), " ", right]);
        }
        Value::Undefined
    }

    fn add_missing(&mut self, target: Id, source: Id) {
        for (key, value) in self.heap.entries(source) {
            if self.heap.find(target, &key).is_none() {
                let value = self.heap.share_element(value);
                self.heap.insert(target, key, value);
            }
        }
    }

    /// Both as strings, or nothing if a conversion throws.
    fn stringify_both(&mut self, left: Value, right: Value) -> Option<(Id, Id)> {
        let left = self.stringify(left);
        let right = if self.has_failed() { self.heap.intern(b"") } else { self.stringify(right) };
        if self.has_failed() {
            [left, right].into_iter().for_each(|string| self.release(Value::String(string)));
            return None;
        }
        Some((left, right))
    }

    fn concatenate(&mut self, left: Value, right: Value) -> Value {
        self.stringify_both(left, right).map_or(Value::Undefined, |(left, right)| self.join(left, right, false))
    }

    /// Takes both. Joining with the empty string gives the other one, not a copy.
    fn join(&mut self, left: Id, right: Id, is_append: bool) -> Value {
        let (kept, dropped) = if self.heap.text(left).is_empty() {
            (right, left)
        } else if self.heap.text(right).is_empty()
            || self.is_too_large(self.heap.text(left).len() + self.heap.text(right).len())
        {
            (left, right)
        } else {
            let tail = self.text(right);
            let is_own = self.heap.counted(Value::String(left)).is_some_and(|id| self.heap.cell(id).refcount == 1);
            let joined = if is_append || is_own {
                self.heap.separate_string(left)
            } else {
                let copy = self.heap.new_string(self.heap.text(left).to_vec());
                self.release(Value::String(left));
                copy
            };
            self.heap.edit_text(joined).extend_from_slice(&tail);
            (joined, right)
        };
        self.release(Value::String(dropped));
        Value::String(kept)
    }

    /// `+=` and the like, on a slot that is no reference. Strings and arrays change in place unless shared.
    pub(super) fn modify(&mut self, opcode: Opcode, place: Place, operand: Value) {
        match (opcode, self.heap.get(place), self.heap.deref(operand)) {
            (Opcode::Add, Value::Array(target), Value::Array(source)) => {
                if target != source {
                    let target = self.heap.separate_array(place);
                    self.add_missing(target, source);
                }
            }
            (Opcode::Concat, head @ Value::String(_), operand) => {
                let may_run_code = matches!(operand, Value::Array(_) | Value::Object(_));
                let held = self.heap.share_if(may_run_code && self.version.holds_string_while_converting(), head);
                let tail = self.stringify(operand);
                self.release(held);
                match self.heap.get(place) {
                    Value::String(head) if !self.has_failed() => {
                        let joined = self.join(head, tail, true);
                        self.heap.set(place, joined);
                    }
                    Value::String(_) => self.release(Value::String(tail)),
                    _ => _ = self.unsupported("a conversion to string that changes what it is appended to"),
                }
            }
            (Opcode::Concat, old @ Value::Object(_), operand) if old == operand => {
                self.unsupported("an object that is appended to itself");
            }
            (_, old, operand) => {
                let result = self.binary(opcode, old, operand);
                if result.is_defined() {
                    self.supplant(place, result);
                }
            }
        }
    }

    /// `++` or `--` on a slot that is no reference.
    pub(super) fn step_by_one(&mut self, place: Place, rises: bool) {
        let old = self.heap.get(place).or_null();
        if let Some(int) = old.as_int().and_then(|int| int.checked_add(if rises { 1 } else { -1 })) {
            return self.heap.set(place, Value::Int(int));
        }
        if !is_scalar(old) {
            return self.throw_type_error(text!["Cannot ", step_verb(rises), " ", self.type_name(old)]);
        }
        // An error handler may change the slot meanwhile, and is then overruled.
        self.heap.share(old);
        let mut new = self.compute(Operation::Unary(if rises { Opcode::PreInc } else { Opcode::PreDec }), &[old]);
        match (old, new) {
            (Value::Int(_), _) => self.heap.record(Event::Overflowed),
            (Value::String(before), Value::String(after)) if !rises || self.heap.text(before).is_empty() => {
                let text = self.text(after);
                self.release(new);
                new = if rises { self.interned(&*text) } else { self.heap.share(old) };
            }
            _ => {}
        }
        if self.has_failed() && matches!(old, Value::String(_)) {
            self.release(new);
        } else if new.is_defined() {
            self.put(place, new);
        }
        self.release(old);
    }

    pub(super) fn op_binary(&mut self, op: &Op) {
        let (left, right) = self.read_both(op);
        let is_concat = matches!(op.opcode, Opcode::Concat | Opcode::FastConcat);
        // A temporary string grows in place.
        if is_concat && let (Value::String(left), Value::String(right)) = (self.peek(op.op1), self.peek(op.op2)) {
            let prefers_left =
                is_constant(op.op1) && self.heap.text(left).is_empty() && self.heap.text(right).is_empty();
            for (operand, string) in [(op.op1, left), (op.op2, right)] {
                if !is_temporary(operand) {
                    self.heap.hold(string);
                }
            }
            let joined = if prefers_left { self.join(right, left, false) } else { self.join(left, right, false) };
            return self.finish(op, joined);
        }
        let result = self.binary(op.opcode, left, right);
        self.finish(op, result);
        if !matches!(op.opcode, Opcode::Case | Opcode::CaseStrict) {
            self.free(op.op1);
        }
        self.free(op.op2);
    }

    pub fn unary(&mut self, opcode: Opcode, operand: Value) -> Value {
        match (opcode, operand) {
            (Opcode::Bool, _) => Value::Bool(self.is_true(operand)),
            (Opcode::BoolNot, _) => Value::Bool(!self.is_true(operand)),
            (_, Value::String(string)) if self.heap.text(string).len() == 1 => self.interned([!self.text(string)[0]]),
            _ if is_scalar(operand) => self.compute(Operation::Unary(opcode), &[operand]),
            _ => {
                self.throw_type_error(text!["Cannot perform bitwise not on ", self.describe(operand)]);
                Value::Undefined
            }
        }
    }

    /// The parts of an interpolated string are held until the last one is there.
    pub(super) fn op_rope(&mut self, op: &Op) {
        let slot = slot_index(if op.opcode == Opcode::RopeInit { op.result } else { op.op1 });
        let part = self.read(op.op2);
        let part = self.stringify(part);
        self.free(op.op2);
        let mut parts = match self.frame_mut().extras.remove(&slot) {
            Some(Extra::Rope(parts)) if op.opcode != Opcode::RopeInit => parts,
            _ => Vec::new(),
        };
        parts.push(part);
        if op.opcode != Opcode::RopeEnd {
            self.frame_mut().extras.insert(slot, Extra::Rope(parts));
            return;
        }
        if !self.has_failed() && !self.is_too_large(parts.iter().map(|&part| self.heap.text(part).len()).sum()) {
            let whole = self.string(parts.iter().map(|&part| &**self.heap.text(part)).collect::<Vec<_>>().concat());
            self.finish(op, whole);
        }
        parts.into_iter().for_each(|part| self.release(Value::String(part)));
    }
}

pub(super) fn step_verb(rises: bool) -> &'static str {
    if rises { "increment" } else { "decrement" }
}
