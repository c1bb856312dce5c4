//! Functions that run user code for each element of an array or iterator.

use super::{
    Arguments, Builtins,
    building::{set_by_offset, to_list},
    callback::Callback,
    tables::{EMPTY, copy_entries, laid_out, length, sized, values},
};
use crate::model::vm::prelude::*;

pub const BUILTINS: Builtins = &[
    ("array_map", map),
    ("array_filter", filter),
    ("array_reduce", reduce),
    ("iterator_to_array", iterator_to_array),
    ("iterator_count", |vm, arguments| {
        let mut count = 0;
        match arguments.get(0) {
            Value::Array(array) => count = length(vm, array),
            _ => vm.traverse(arguments.id(0), false, |_, _| count += 1),
        }
        Value::Int(count as i64)
    }),
];

const USE_BOTH: i64 = 1;
const USE_KEY: i64 = 2;

/// `None` if it throws, and `Some(None)` for null.
fn optional_callback(vm: &mut Vm, arguments: &Arguments, index: usize) -> Option<Option<Callback>> {
    if arguments.get(index).is_set() { Callback::new(vm, arguments, index).map(Some) } else { Some(None) }
}

fn map(vm: &mut Vm, arguments: &Arguments) -> Value {
    let Some(callback) = optional_callback(vm, arguments, 0) else { return Value::Undefined };
    let (result, rows): (_, Vec<_>) = match arguments.ids(1)[..] {
        [array] if callback.is_none() || length(vm, array) == 0 => return Value::Array(vm.heap.hold(array)),
        [array] => {
            let rows = vm.heap.entries(array).into_iter().map(|(key, value)| (key, vec![value])).collect();
            (laid_out(vm, vm.heap.table(array).layout(), length(vm, array)), rows)
        }
        ref arrays => {
            let columns: Vec<_> = arrays.iter().map(|&array| values(vm, array)).collect();
            let count = columns.iter().map(Vec::len).max().unwrap_or(0);
            let row = |index| columns.iter().map(|column| column.get(index).copied().unwrap_or(Value::Null)).collect();
            let is_lazy = vm.version.allocates_zipped_arrays_lazily() && !vm.version.packs_zipped_arrays();
            let layout = if is_lazy { Layout::Unallocated } else { Layout::Packed };
            (laid_out(vm, layout, count), (0..count).map(|index| (Key::Int(index as i64), row(index))).collect())
        }
    };
    for (key, row) in rows {
        let mapped = match &callback {
            Some(callback) if row.len() == 1 => callback.call_on_element(vm, &row),
            Some(callback) => callback.call_holding(vm, &row),
            None => {
                let row = row.into_iter().map(|value| vm.heap.share(value)).collect();
                vm.list(row)
            }
        };
        if !mapped.is_defined() {
            vm.release(Value::Array(result));
            return Value::Null;
        }
        vm.heap.insert(result, key, mapped);
    }
    Value::Array(result)
}

fn filter(vm: &mut Vm, arguments: &Arguments) -> Value {
    let Some(callback) = optional_callback(vm, arguments, 1) else { return Value::Undefined };
    if length(vm, arguments.id(0)) == 0 {
        return EMPTY;
    }
    let result = sized(vm, 0);
    for (key, value) in vm.heap.entries(arguments.id(0)) {
        let answer = match (&callback, arguments.int(2)) {
            (None, _) => Value::Bool(vm.is_true(value)),
            (Some(callback), Some(USE_BOTH)) => callback.call_on_element(vm, &[value, key.value()]),
            (Some(callback), Some(USE_KEY)) => callback.call_on_element(vm, &[key.value()]),
            (Some(callback), None | Some(0)) => callback.call_on_element(vm, &[value]),
            _ => vm.unsupported("array_filter() with an unknown mode"),
        };
        let passes = vm.is_true(answer);
        vm.release(answer);
        if passes {
            copy_entries(vm, result, [(key, value)], true);
        }
    }
    Value::Array(result)
}

/// The carry is held while the callback runs, so a callback that writes to it copies it.
fn reduce(vm: &mut Vm, arguments: &Arguments) -> Value {
    let Some(callback) = Callback::new(vm, arguments, 1) else { return Value::Undefined };
    let mut carry = vm.heap.share(arguments.get(2).or_null());
    for value in values(vm, arguments.id(0)) {
        let held = if vm.version.lends_elements_to_callbacks() { Value::Undefined } else { vm.heap.share(value) };
        let next = callback.call(vm, &[carry, value]);
        vm.release(held);
        vm.release(carry);
        carry = vm.heap.unwrap(next);
        if !carry.is_defined() {
            break;
        }
    }
    carry
}

fn iterator_to_array(vm: &mut Vm, arguments: &Arguments) -> Value {
    let keeps_keys = arguments.flag(1) != Some(false);
    if let Value::Array(array) = arguments.get(0) {
        return if keeps_keys { Value::Array(vm.heap.hold(array)) } else { to_list(vm, array) };
    }
    let result = sized(vm, 0);
    vm.traverse(arguments.id(0), false, |vm, iterator| {
        let value = vm.iterator_current(iterator);
        if vm.has_failed() {
        } else if keeps_keys {
            let key = vm.iterator_key(iterator);
            if !vm.has_failed() {
                set_by_offset(vm, result, key, value);
            }
            vm.release(key);
        } else {
            let value = vm.heap.share(value);
            vm.heap.append(result, value);
        }
    });
    Value::Array(result)
}
