//! `$s[…]` on strings.

use super::{operands::is_used, prelude::*};

/// The integer that a string starts with, and whether more follows it. `None` if it is no integer at all.
fn leading_int(text: &[u8]) -> Option<(i64, bool)> {
    let is_space = |byte: &u8| b" \t\n\r\x0b\x0c".contains(byte);
    let text = &text[text.iter().take_while(|byte| is_space(byte)).count()..];
    let sign = usize::from(matches!(text.first(), Some(b'+' | b'-')));
    let (digits, rest) = text.split_at(sign + text[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count());
    let is_float =
        matches!(rest, [b'.', ..] | [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..]);
    let int = std::str::from_utf8(digits).ok()?.parse().ok().filter(|_| !is_float)?;
    Some((int, !rest.iter().all(is_space)))
}

/// A negative offset counts from the end.
fn byte_at(text: &[u8], offset: i64) -> Option<u8> {
    let index = if offset < 0 { offset.checked_add(text.len() as i64)? } else { offset };
    text.get(usize::try_from(index).ok()?).copied()
}

impl Vm<'_> {
    fn string_offset(&mut self, offset: Value, access: Access) -> Option<i64> {
        match offset {
            Value::Int(int) => return Some(int),
            Value::String(string) => {
                let text = self.text(string);
                if let Some((int, has_more)) = leading_int(&text) {
                    if has_more && access != Access::Unset {
                        self.warn(text!["Illegal string offset \"", text, "\""]);
                    }
                    return Some(int);
                }
                if access == Access::Probe {
                    return None;
                }
            }
            Value::Null | Value::Bool(_) | Value::Float(_) => {
                if access != Access::Probe {
                    self.warn(text!["String offset cast occurred"]);
                }
                return Some(match offset {
                    // Unlike a cast, this wraps without a word.
                    Value::Float(float) if access != Access::Probe => (float % 2f64.powi(64)) as i128 as i64,
                    _ => self.int_of(offset),
                });
            }
            _ => {}
        }
        self.reject_offset(offset, "string", if access == Access::Probe { Access::Read } else { access });
        None
    }

    fn offset_operand(&mut self, string: Id, operand: Operand, access: Access) -> Option<i64> {
        self.probe(operand).as_int().or_else(|| {
            self.guarding(string, |vm| {
                let offset = vm.read(operand);
                vm.string_offset(offset, access)
            })
        })
    }

    pub(super) fn read_string_offset(&mut self, string: Id, operand: Operand, access: Access) -> Value {
        self.offset_operand(string, operand, access)
            .map_or(Value::Null, |offset| self.read_byte(string, offset, access))
    }

    /// For a constant expression.
    pub(super) fn index_string(&mut self, string: Id, offset: Value, access: Access) -> Value {
        self.string_offset(offset, access).map_or(Value::Null, |offset| self.read_byte(string, offset, access))
    }

    fn read_byte(&mut self, string: Id, offset: i64, access: Access) -> Value {
        match byte_at(self.heap.text(string), offset) {
            Some(byte) => self.interned([byte]),
            None if access == Access::Probe => Value::Null,
            None => {
                self.warn(text!["Uninitialized string offset ", offset]);
                self.interned("")
            }
        }
    }

    pub(super) fn probe_string_offset(&mut self, string: Id, offset: Value) -> Option<u8> {
        let text = self.text(string);
        let offset = match offset {
            Value::String(offset) => leading_int(self.heap.text(offset)).filter(|(_, has_more)| !has_more)?.0,
            Value::Array(_) | Value::Object(_) | Value::Resource(_) => return None,
            scalar => self.compute(Operation::Binary(Opcode::BwOr), &[scalar, Value::Int(0)]).as_int()?,
        };
        byte_at(&text, offset)
    }

    /// A byte has no slot, so nothing but `=` can write to it.
    pub(super) fn reject_string_write(&mut self, op: &Op, access: Access) -> Value {
        if !is_used(op.op2) {
            self.throw_error(text!["[] operator not supported for strings"]);
            return Value::Undefined;
        }
        let offset = self.read(op.op2);
        self.string_offset(offset, access);
        if !self.has_failed() {
            self.throw_error(text![
                "Cannot ",
                match (op.opcode, op.extended) {
                    (Opcode::AssignDimOp, _) => "use assign-op operators with string offsets",
                    (Opcode::FetchListW, _) | (_, 1) => "create references to/from string offsets",
                    (_, 2) => "use string offset as an array",
                    (_, 3) => "use string offset as an object",
                    _ => "increment/decrement string offsets",
                }
            ]);
        }
        Value::Undefined
    }

    /// The string is separated first, even if the write then fails.
    pub(super) fn assign_string_offset(&mut self, place: Place, op: &Op, data: Operand) -> Value {
        let Value::String(shared) = self.heap.get(place) else { return Value::Null };
        if !is_used(op.op2) {
            return self.reject_string_write(op, Access::Write);
        }
        let string = self.heap.separate_string(shared);
        self.heap.set(place, Value::String(string));
        let Some((index, byte)) = self.byte_to_write(string, op, data) else { return Value::Null };
        if self.heap.get(place) != Value::String(string) || self.heap.cell(string).refcount > 1 {
            return self.unsupported("an error handler that changes a string while one of its bytes is written");
        }
        let text = self.heap.edit_text(string);
        if index >= text.len() {
            text.resize(index + 1, b' ');
        }
        text[index] = byte;
        self.interned([byte])
    }

    fn byte_to_write(&mut self, string: Id, op: &Op, data: Operand) -> Option<(usize, u8)> {
        let offset = self.offset_operand(string, op.op2, Access::Write).filter(|_| !self.has_failed())?;
        let length = self.heap.text(string).len() as i64;
        if offset < -length {
            self.warn(text!["Illegal string offset ", offset]);
            return None;
        }
        let index = if offset < 0 { offset + length } else { offset } as usize;
        let byte = self.guarding(string, |vm| {
            let value = vm.read(data);
            let text = vm.text_of(value);
            match text.len() {
                _ if vm.has_failed() => {}
                0 => vm.throw_error(text!["Cannot assign an empty string to a string offset"]),
                1 => {}
                _ => vm.warn(text!["Only the first byte will be assigned to the string offset"]),
            }
            text.first().copied().filter(|_| !vm.has_failed())
        })?;
        (!self.is_too_large(index)).then_some((index, byte))
    }
}
