//! Branches, and the small ops that need no file of their own.

use super::{
    operands::{is_used, slot_index},
    prelude::*,
};
use crate::zend::code::OP_SIZE;

const CHAIN_KIND: u32 = 3;
const CHAIN_IS_QUIET: u32 = 4;

pub(super) fn jump_if(condition: bool, op: &Op) -> Flow {
    if condition { Flow::Jump(slot_index(op.op2)) } else { Flow::Next }
}

impl Vm<'_> {
    pub(super) fn op_unary(&mut self, op: &Op, compute: impl FnOnce(&mut Self, Value) -> Value) {
        let value = self.read(op.op1);
        let result = compute(self, value);
        self.finish(op, result);
        self.free(op.op1);
    }

    /// A closed resource is of no type.
    pub(super) fn is_of_type(&self, value: Value, mask: u32) -> bool {
        let mask = TypeMask::from_bits_retain(mask);
        let is_closed = matches!(value, Value::Resource(id) if self.heap.resource(id).kind.is_none());
        mask.intersects(self.type_mask(value)) && !(is_closed && mask == TypeMask::RESOURCE)
    }

    pub(super) fn op_branch(&mut self, op: &Op) -> Flow {
        let value = self.read(op.op1);
        let is_true = self.is_true(value);
        self.free(op.op1);
        self.finish(op, Value::Bool(is_true));
        jump_if(is_true == matches!(op.opcode, Opcode::Jmpnz | Opcode::JmpnzEx), op)
    }

    /// `?:` and `??`
    pub(super) fn op_keep_or_go_on(&mut self, op: &Op) -> Flow {
        let is_kept = if op.opcode == Opcode::JmpSet {
            let value = self.read(op.op1);
            self.is_true(value)
        } else {
            self.probe(op.op1).is_set()
        };
        if is_kept {
            let value = self.take(op.op1);
            self.finish(op, value);
        } else {
            self.free(op.op1);
        }
        jump_if(is_kept, op)
    }

    /// `?->`, whose chain may stand in an `isset` or an `empty`.
    pub(super) fn op_short_circuit(&mut self, op: &Op) -> Flow {
        if self.probe(op.op1).is_set() {
            return Flow::Next;
        }
        self.free(op.op1);
        if op.extended & (CHAIN_KIND | CHAIN_IS_QUIET) == 0 {
            self.warn_if_undefined(op.op1);
        }
        self.finish(op, [Value::Null, Value::Bool(false), Value::Bool(true)][(op.extended & CHAIN_KIND) as usize]);
        jump_if(true, op)
    }

    /// Borrowed from the table in the second operand, where digits stay text.
    fn table_entry(&self, op: &Op, subject: Value) -> Option<Value> {
        let key = match subject {
            Value::Int(int) => Key::Int(int),
            _ => self.heap.name_key(subject.as_string()?),
        };
        self.heap.find(self.peek(op.op2).as_array()?, &key).map(|entry| self.heap.get(entry))
    }

    pub(super) fn op_jump_table(&mut self, op: &Op) -> Flow {
        let subject = if op.opcode == Opcode::Match { self.read(op.op1) } else { self.probe(op.op1) };
        match (op.opcode, subject) {
            (_, Value::Usage { .. }) => _ = self.unknown_usage(),
            (Opcode::Match, _) | (Opcode::SwitchLong, Value::Int(_)) | (Opcode::SwitchString, Value::String(_)) => {
                let offset = self.table_entry(op, subject).and_then(Value::as_int);
                return Flow::Jump(
                    offset.map_or(op.extended, |offset| (self.frame().ip as i64 + offset / OP_SIZE) as u32),
                );
            }
            _ => {}
        }
        Flow::Next
    }

    /// `in_array()` on a literal list, which the compiler has turned into keys.
    pub(super) fn op_in_array(&mut self, op: &Op) {
        self.op_unary(op, |vm, needle| {
            if op.extended != 0 || needle.as_string().is_some() {
                return Value::Bool(vm.table_entry(op, needle).is_some());
            }
            let entries = vm.peek(op.op2).as_array().map(|array| vm.heap.entries(array)).unwrap_or_default();
            Value::Bool(entries.iter().any(|(key, _)| vm.compare(needle, key.value()) == 0))
        });
    }

    pub(super) fn op_match_error(&mut self, op: &Op) {
        let subject = self.probe(op.op1).or_null();
        let is_hidden = self.version.hides_unmatched_values() && self.is_enabled("zend.exception_ignore_args");
        let shown = self.brief(subject, self.version.names_unmatched_enums()).filter(|_| !is_hidden);
        let shown = shown.unwrap_or_else(|| text!["of type ", self.type_name(subject)]);
        self.throw_new("UnhandledMatchError", text!["Unhandled match case ", shown]);
    }

    /// A scalar or enum case as traces print it.
    pub fn brief(&mut self, value: Value, includes_enums: bool) -> Option<Vec<u8>> {
        Some(match value {
            Value::Null => text!["NULL"],
            Value::Bool(bool) => text![bool.to_string()],
            Value::String(string) => {
                let (text, limit) =
                    (self.text(string), self.int_setting("zend.exception_string_param_max_len")? as usize);
                let escaped: Vec<u8> = text.iter().take(limit).flat_map(|&byte| escape(byte)).collect();
                text!["'", escaped, if text.len() > limit { "...'" } else { "'" }]
            }
            Value::Float(float) if float.is_nan() => text!["NAN"],
            Value::Float(float) => {
                let text = self.text_of(value);
                text![text, if float.is_finite() && !text.contains(&b'.') { ".0" } else { "" }]
            }
            Value::Int(_) | Value::Usage { .. } => self.text_of(value).to_vec(),
            Value::Object(case) if includes_enums && self.class_of(case).is(Modifiers::ENUM) => {
                text![self.type_name(value), "::", self.constant_text(self.heap.object(case).slots[0])]
            }
            _ => return None,
        })
    }

    pub(super) fn op_echo(&mut self, op: &Op) {
        let value = self.read(op.op1);
        let text = self.text_of(value);
        self.print(&text);
        self.free(op.op1);
    }

    pub(super) fn op_exit(&mut self, op: &Op) {
        if is_used(op.op1) && self.probe(op.op1).as_int().is_none() {
            self.op_echo(op);
        } else {
            self.free(op.op1);
        }
        self.throw_exit();
    }

    pub(super) fn op_make_reference(&mut self, op: &Op) {
        let is_slot = matches!(op.op1, Operand::Cv(_)) || matches!(self.peek(op.op1), Value::Indirect(_));
        let result = if is_slot { self.heap.share_reference(self.place(op.op1)) } else { self.peek(op.op1) };
        self.finish(op, result);
    }

    pub(super) fn op_fetch_this(&mut self, op: &Op) {
        match self.frame().call.callee.this {
            Some(this) => self.finish_shared(op, Value::Object(this)),
            None => self.throw_error(text!["Using $this when not in object context"]),
        }
    }

    pub(super) fn op_declare_function(&mut self) {
        self.forget_usage();
        let (function, at) = (self.frame().routine().function.clone(), self.frame().ip);
        let answer = self.host.declare_function(&function, at);
        self.settle(answer);
    }
}

fn escape(byte: u8) -> Vec<u8> {
    match b"\n\r\t\x0c\x0b\\\x1b".iter().position(|&special| special == byte) {
        Some(index) => vec![b'\\', b"nrtfv\\e"[index]],
        None if (32..127).contains(&byte) => vec![byte],
        None => format!("\\x{byte:02X}").into_bytes(),
    }
}
