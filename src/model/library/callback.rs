//! A callback that a function calls many times.

use super::Arguments;
use crate::model::vm::prelude::*;

pub struct Callback {
    callable: Value,
    callee: Callee,
}

impl Callback {
    /// Throws unless the argument can be called.
    pub fn new(vm: &mut Vm, arguments: &Arguments, index: usize) -> Option<Self> {
        Some(Self { callable: arguments.get(index), callee: arguments.callback(vm, index)? })
    }

    /// Undefined if it throws. A method that `__call` stands in for is looked up each time.
    pub fn call(&self, vm: &mut Vm, values: &[Value]) -> Value {
        match self.callee.missing_method {
            Some(_) if !vm.has_failed() => vm.call_value(self.callable, values),
            _ => vm.call(&self.callee, values),
        }
    }

    /// For an element or key of an array that an argument holds.
    pub fn call_on_element(&self, vm: &mut Vm, values: &[Value]) -> Value {
        if vm.version.lends_elements_to_callbacks() { self.call(vm, values) } else { self.call_holding(vm, values) }
    }

    /// Holds the values for as long as the call runs, which makes them possible roots.
    pub fn call_holding(&self, vm: &mut Vm, values: &[Value]) -> Value {
        values.iter().for_each(|&value| _ = vm.heap.share(value));
        let result = self.call(vm, values);
        values.iter().for_each(|&value| vm.release(value));
        result
    }
}
