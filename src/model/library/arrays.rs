//! Functions that read or build arrays.

use super::{Arguments, Builtins};
use crate::model::vm::{classes::Family, prelude::*};

pub const BUILTINS: Builtins =
    &[("count", count), ("sizeof", count), ("array_key_exists", key_exists), ("range", range)];

fn count(vm: &mut Vm, arguments: &Arguments) -> Value {
    match arguments.get(0) {
        _ if arguments.int(1).is_some_and(|mode| mode != 0) => vm.unsupported("count() with a mode"),
        Value::Object(map) if vm.class_of(map).family == Family::WeakMap => Value::Int(vm.weak_count(map).into()),
        Value::Object(object) => {
            let answer = vm.call_method(object, "count", &[]);
            let count = vm.int_of(answer.or_null());
            vm.release(answer);
            Value::Int(count)
        }
        _ => Value::Int(vm.heap.table(arguments.id(0)).count().into()),
    }
}

fn key_exists(vm: &mut Vm, arguments: &Arguments) -> Value {
    if matches!(arguments.get(0), Value::Null | Value::Array(_) | Value::Object(_)) {
        return vm.unsupported("array_key_exists() with a key that is null or no scalar");
    }
    let key = vm.key_of(arguments.get(0), Access::Read);
    Value::Bool(key.is_some_and(|key| vm.heap.find(arguments.id(1), &key).is_some()))
}

fn range(vm: &mut Vm, arguments: &Arguments) -> Value {
    let step = if arguments.get(2).is_defined() { arguments.int(2) } else { Some(1) };
    let (Some(start), Some(end), Some(step @ 1..)) = (arguments.int(0), arguments.int(1), step) else {
        return vm.unsupported("range() over anything but integers");
    };
    let count = start.abs_diff(end) / step as u64;
    if (count == 0 && start != end) || vm.is_too_large(count as usize) {
        return vm.unsupported("range() with a step wider than the range");
    }
    let step = if start <= end { step } else { -step };
    vm.list((0..=count as i64).map(|index| Value::Int(start + index * step)).collect())
}
