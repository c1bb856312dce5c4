//! The callee's side of a call: receiving and checking arguments.

use super::{frame::Frame, operands::slot_index, prelude::*};

impl Vm<'_> {
    /// The file and line of the call, where user code made it.
    fn call_site(&self) -> Option<Vec<u8>> {
        let caller = self.caller()?;
        Some(text![self.text(caller.routine().file?), " on line ", caller.op()?.line])
    }

    fn check_argument(&mut self, index: usize, place: Place) -> bool {
        let callee = self.frame().call.callee.clone();
        let Some(declared) = callee.routine.parameter(index).and_then(|parameter| parameter.declared_type.as_ref())
        else {
            return true;
        };
        if self.conform(place, declared, self.is_caller_strict()) {
            return true;
        }
        if !self.has_failed() {
            let (argument, wanted) = (self.argument_label(&callee, index), self.resolved_type_name(declared));
            let site = self.call_site().map(|site| text![", called in ", site]).unwrap_or_default();
            let given = self.describe(self.heap.get(place));
            self.throw_type_error(text![argument, " must be of type ", wanted, ", ", given, " given", site]);
        }
        false
    }

    pub(super) fn op_receive(&mut self, op: &Op) {
        let (index, place) = (slot_index(op.op1) as usize - 1, self.slot(op.result));
        if index >= self.frame().argument_count {
            if op.opcode == Opcode::Recv {
                return self.reject_missing_argument();
            }
            let default = self.peek(op.op2);
            let value = self.default_argument(index, default);
            self.heap.set(place, value);
            if self.has_failed() || !matches!(default, Value::Unevaluated(_)) {
                return;
            }
        }
        self.check_argument(index, place);
    }

    fn default_argument(&mut self, index: usize, default: Value) -> Value {
        let Value::Unevaluated(number) = default else { return self.heap.share(default) };
        let routine = self.frame().call.callee.routine.clone();
        let known = &routine.known_defaults[index];
        if known.get().is_defined() {
            return known.get();
        }
        let value = self.evaluate(default, self.scope());
        let is_repeated = self.version.repeats_new_in_defaults() && self.program.expressions[number as usize].has_new();
        if !is_repeated && !value.id().is_some_and(|id| self.heap.cell(id).is_counted()) {
            known.set(value);
        }
        value
    }

    fn reject_missing_argument(&mut self) {
        let (callee, passed) = (self.frame().call.callee.clone(), self.frame().argument_count);
        let required = callee.routine.function.required;
        let bound = if required as usize == callee.routine.parameter_count() { "exactly" } else { "at least" };
        let site = self.call_site().map(|site| text![" in ", site]).unwrap_or_default();
        let function = text!["Too few arguments to function ", self.callee_name(&callee), "(), "];
        self.throw_new(
            "ArgumentCountError",
            text![function, passed, " passed", site, " and ", bound, " ", required, " expected"],
        );
    }

    /// The array shares the extra arguments, which the frame goes on holding.
    pub(super) fn op_receive_variadic(&mut self, op: &Op) {
        let (first, count) = (slot_index(op.op1) as usize - 1, self.frame().call.arguments.len());
        let place = self.slot(op.result);
        let list =
            if count == 0 { Heap::EMPTY_ARRAY } else { self.heap.new_array(Table::new(Layout::Packed, count as u32)) };
        self.heap.set(place, Value::Array(list));
        for extra in 0..count {
            let block = self.heap.new_block(vec![self.frame().call.arguments[extra]]);
            let is_valid = self.check_argument(first + extra, Place::Slot(block, 0));
            let value = self.heap.get(Place::Slot(block, 0));
            self.heap.drop_block(block);
            self.frame_mut().call.arguments[extra] = value;
            if !is_valid {
                return;
            }
            let value = self.heap.share(value);
            self.heap.append(list, value);
        }
        let Some(named) = self.frame().call.named else { return };
        let is_typed =
            self.frame().routine().parameter(first).is_some_and(|parameter| parameter.declared_type.is_some());
        let mut entries = (0..self.heap.table(named).used()).map(|position| Place::Element(named, position));
        if entries.all(|entry| self.check_argument(first + count, entry)) {
            let all = match is_typed {
                true => self.with_named(Value::Array(list), Some(named), |vm, value| vm.heap.share(value)),
                false => self.with_extra_named(Value::Array(list), Some(named)),
            };
            self.heap.set(place, all);
        }
    }

    /// `func_get_args()` gives the parameters' present values.
    pub fn arguments_of(&mut self, frame: fn(&Self) -> Option<&Frame>, skipped: usize) -> Value {
        let values: Vec<_> = frame(self)
            .into_iter()
            .flat_map(|frame| (skipped..frame.argument_count).map(|index| frame.argument(&self.heap, index)))
            .collect();
        let values = values.into_iter().map(|value| self.heap.share_value(value.or_null())).collect();
        self.list(values)
    }
}
