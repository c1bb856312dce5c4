//! The caller's side of a call: each way of sending an argument.

use super::{
    operands::{is_used, slot_index},
    prelude::*,
};

impl Vm<'_> {
    fn parameter_named(&self, callee: &Callee, name: &[u8]) -> Option<usize> {
        let count = if callee.missing_method.is_some() { 0 } else { callee.routine.parameter_count() };
        let index = callee.routine.function.parameters[..count].iter().position(|parameter| *parameter.name == *name);
        index.or((callee.missing_method.is_some() || callee.routine.is(Modifiers::VARIADIC)).then_some(count))
    }

    /// The index of the parameter that takes a named argument, which is the variadic one if none has the name.
    fn claim_named(&mut self, call: &mut Call, name: Id) -> Option<usize> {
        let text = self.text(name);
        let Some(index) = self.parameter_named(&call.callee, &text) else {
            if call.callee.routine.is_synthetic()
                && call.callee.closure.is_some()
                && self.version.wraps_missing_methods_variadically()
            {
                self.unsupported("a named argument to the closure of a missing method");
            }
            self.throw_error(text!["Unknown named parameter $", text]);
            return None;
        };
        let is_taken = match is_extra(&call.callee, index) {
            true => call.named.is_some_and(|named| self.heap.table(named).find_text(&text).is_some()),
            false => call.arguments.get(index).is_some_and(|argument| argument.is_defined()),
        };
        if is_taken {
            self.throw_error(text!["Named parameter $", text, " overwrites previous argument"]);
        }
        Some(index).filter(|_| !is_taken)
    }

    /// Takes `value`.
    fn put_argument(&mut self, call: &mut Call, index: usize, name: Option<Id>, value: Value) {
        if let Some(name) = name.filter(|_| is_extra(&call.callee, index)) {
            let named = *call.named.get_or_insert_with(|| self.heap.new_array(Table::default()));
            self.heap.insert(named, self.heap.name_key(name), value);
        } else {
            call.arguments.resize(call.arguments.len().max(index + 1), Value::Undefined);
            call.arguments[index] = value;
        }
    }

    /// Lends out the call being prepared, for work that runs no user code.
    fn with_pending<T>(&mut self, work: impl FnOnce(&mut Self, &mut Call) -> T) -> T {
        let mut call = self.frame_mut().pending.pop().expect("arguments follow the op that starts their call");
        let result = work(self, &mut call);
        self.frame_mut().pending.push(call);
        result
    }

    pub(super) fn op_check_argument(&mut self, op: &Op) {
        let callee = self.pending_call().callee.clone();
        let index = match self.peek(op.op2) {
            Value::String(name) => self.parameter_named(&callee, self.heap.text(name)),
            _ => Some(slot_index(op.op2) as usize - 1),
        };
        self.pending_call().wants_reference = index.is_some_and(|index| callee.passing(index) != Passing::ByValue);
    }

    pub(super) fn op_send(&mut self, op: &Op) {
        let name = self.peek(op.op2).as_string();
        let index = match name {
            Some(name) => self.with_pending(|vm, call| vm.claim_named(call, name)),
            None => Some(slot_index(op.op2) as usize - 1),
        };
        let Some(index) = index else { return self.free(op.op1) };
        let passing = self.pending_call().callee.passing(index);
        let is_by_reference = passing != Passing::ByValue;
        let mut is_misused = false;
        let value = match op.opcode {
            Opcode::SendValEx if passing == Passing::ByReference => {
                let callee = self.pending_call().callee.clone();
                let cannot = if self.version.names_values_in_errors() { " could not" } else { " cannot" };
                let message = text![self.argument_label(&callee, index), cannot, " be passed by reference"];
                self.throw_error(message);
                return self.free(op.op1);
            }
            Opcode::SendRef => self.take_reference(op.op1),
            Opcode::SendVarEx | Opcode::SendFuncArg if is_by_reference => self.take_reference(op.op1),
            Opcode::SendVarNoRef | Opcode::SendVarNoRefEx if is_by_reference => match self.peek(op.op1) {
                value if matches!(value, Value::Reference(_)) || passing == Passing::PreferReference => value,
                value => {
                    is_misused = true;
                    Value::Reference(self.heap.new_reference(value))
                }
            },
            Opcode::SendUser => {
                let (value, callee) = (self.read(op.op1), self.pending_call().callee.clone());
                let value = self.pass(&callee, index, value);
                self.free(op.op1);
                value
            }
            _ => self.take(op.op1),
        };
        self.with_pending(|vm, call| vm.put_argument(call, index, name, value));
        if is_misused {
            self.notice(text!["Only variables should be passed by reference"]);
        }
    }

    /// An argument that comes out of a list. Where a reference is needed and there is none, the callee gets its own.
    fn pass(&mut self, callee: &Callee, index: usize, value: Value) -> Value {
        match (callee.passing(index), value) {
            (Passing::ByValue, _) if callee.missing_method.is_none() => self.heap.share_value(value),
            (Passing::ByReference, value) if !matches!(value, Value::Reference(_)) => {
                let message = text![self.argument_label(callee, index), " must be passed by reference, value given"];
                self.warn(message);
                let value = self.heap.share(value);
                Value::Reference(self.heap.new_reference(value))
            }
            _ => self.heap.share(value),
        }
    }

    /// The index and name for the next entry of a list of arguments.
    fn claim_entry(
        &mut self,
        call: &mut Call,
        key: &Key,
        has_named: &mut bool,
        during: &str,
    ) -> Option<(usize, Option<Id>)> {
        if let Key::String(name, _) = *key {
            *has_named = true;
            return Some((self.claim_named(call, name)?, Some(name)));
        }
        if *has_named {
            self.throw_error(text!["Cannot use positional argument after named argument", during]);
            return None;
        }
        Some((call.arguments.len(), None))
    }

    pub(super) fn pass_entries(&mut self, call: &mut Call, entries: Vec<(Key, Value)>) {
        let mut has_named = false;
        for (key, value) in entries {
            let Some((index, name)) = self.claim_entry(call, &key, &mut has_named, "") else { return };
            let value = self.pass(&call.callee, index, value);
            self.put_argument(call, index, name, value);
        }
    }

    /// `call_user_func_array()`, perhaps over an `array_slice()`.
    pub(super) fn op_send_array(&mut self, op: &Op) {
        match self.read(op.op1) {
            Value::Array(array) => {
                let mut entries = self.heap.entries(array);
                if is_used(op.op2) {
                    entries.drain(..entries.len().min(op.extended as usize));
                    let length = match self.read(op.op2) {
                        Value::Null => i64::MAX,
                        Value::Int(length) if length < 0 => length + entries.len() as i64,
                        Value::Int(length) => length,
                        _ => self.unsupported("a length of array_slice() that is no integer").as_int().unwrap_or(0),
                    };
                    entries.truncate(length.max(0) as usize);
                    entries.iter_mut().for_each(|entry| entry.0 = Key::Int(0));
                }
                let (callee, mut has_named) = (self.pending_call().callee.clone(), false);
                for (key, value) in entries {
                    let Some((index, name)) =
                        self.with_pending(|vm, call| vm.claim_entry(call, &key, &mut has_named, ""))
                    else {
                        break;
                    };
                    let value = self.pass(&callee, index, value);
                    self.with_pending(|vm, call| vm.put_argument(call, index, name, value));
                }
            }
            other => {
                let expected = "call_user_func_array(): Argument #2 ($args) must be of type array, ";
                self.throw_type_error(text![expected, self.describe(other), " given"]);
            }
        }
        self.free_both(op);
    }

    pub(super) fn op_send_unpacked(&mut self, op: &Op) {
        match self.read(op.op1) {
            Value::Array(array) => self.with_pending(|vm, call| vm.unpack_array(call, op.op1, array)),
            Value::Object(object) if self.is_traversable(object) => {
                let mut has_named = false;
                self.traverse(object, true, |vm, iterator| vm.unpack_current(iterator, &mut has_named));
            }
            other => self.reject_unpacking(other, "TypeError"),
        }
        self.free(op.op1);
    }

    /// A variable's elements can be passed by reference, which separates the array first.
    fn unpack_array(&mut self, call: &mut Call, operand: Operand, mut array: Id) {
        let is_variable = matches!(operand, Operand::Var(_) | Operand::Cv(_));
        let mut next = call.arguments.len();
        let needs_references = self.heap.entries(array).iter().any(|(key, _)| {
            if let Key::String(_, name) = key {
                next = self.parameter_named(&call.callee, name).unwrap_or(usize::MAX - 1);
            }
            next += 1;
            call.callee.passing(next - 1) != Passing::ByValue
        });
        if is_variable && needs_references {
            array = self.heap.separate_array(self.heap.deref_place(self.slot(operand)));
        }
        let mut has_named = false;
        for (key, value) in self.heap.entries(array) {
            let Some((index, name)) = self.claim_entry(call, &key, &mut has_named, " during unpacking") else { return };
            let value = match (call.callee.passing(index), self.heap.find(array, &key)) {
                (Passing::ByValue, _) => self.heap.share_value(value),
                (_, Some(element)) if is_variable || matches!(value, Value::Reference(_)) => {
                    self.heap.share_reference(element)
                }
                _ => {
                    let value = self.heap.share(value);
                    Value::Reference(self.heap.new_reference(value))
                }
            };
            self.put_argument(call, index, name, value);
        }
    }

    fn unpack_current(&mut self, iterator: Id, has_named: &mut bool) {
        let (value, key) = (self.iterator_current(iterator), self.iterator_key(iterator));
        let claimed = match key {
            _ if self.has_failed() => None,
            Value::Int(_) | Value::String(_) => {
                let read =
                    if self.version.unpacks_numeric_keys_by_position() { Heap::array_key } else { Heap::name_key };
                let key = key.as_string().map_or(Key::Int(0), |name| read(&self.heap, name));
                self.with_pending(|vm, call| vm.claim_entry(call, &key, has_named, " during unpacking"))
            }
            _ => {
                self.throw_error(text!["Keys must be of type int|string during argument unpacking"]);
                None
            }
        };
        if let Some((index, name)) = claimed {
            let (mut value, callee) = (self.heap.share_value(value), self.pending_call().callee.clone());
            if callee.passing(index) == Passing::ByReference {
                let argument = text!["by-reference argument ", index + 1, " of ", self.callee_name(&callee), "()"];
                self.warn(text!["Cannot pass ", argument, " by unpacking a Traversable, passing by-value instead"]);
                value = Value::Reference(self.heap.new_reference(value));
            }
            self.with_pending(|vm, call| vm.put_argument(call, index, name, value));
        }
        self.release(key);
    }

    pub(super) fn op_check_skipped(&mut self) {
        self.with_pending(Self::fill_skipped);
    }

    /// Named arguments may have skipped parameters, which take their defaults.
    pub(super) fn fill_skipped(&mut self, call: &mut Call) {
        let routine = call.callee.routine.clone();
        for index in 0..call.arguments.len() {
            if call.arguments[index].is_defined() || self.has_failed() {
                continue;
            }
            let receive = routine.function.code.as_ref().and_then(|code| {
                code.ops.iter().find(|op| op.opcode == Opcode::RecvInit && slot_index(op.op1) as usize == index + 1)
            });
            call.arguments[index] = match receive.map(|op| routine.literals[slot_index(op.op2) as usize]) {
                Some(Value::Unevaluated(_)) => self.unsupported("a skipped argument whose default is an expression"),
                Some(default) => self.heap.share(default),
                None => self.unsupported("a skipped argument that has no default in user code"),
            };
        }
    }
}

fn is_extra(callee: &Callee, index: usize) -> bool {
    callee.missing_method.is_some() || index >= callee.routine.parameter_count()
}
