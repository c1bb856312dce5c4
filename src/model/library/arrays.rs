//! Questions about an array: its size, its keys, and what is in it.

use super::{
    Arguments, Builtins,
    tables::{EMPTY, is_dense, length, sized, values},
};
use crate::model::vm::{classes::Family, frame::Presence, prelude::*};

pub const BUILTINS: Builtins = &[
    ("count", count),
    ("sizeof", count),
    ("array_key_exists", key_exists),
    ("key_exists", key_exists),
    ("array_key_first", |vm, arguments| outermost(vm, arguments, false, |entry| entry.0.value())),
    ("array_key_last", |vm, arguments| outermost(vm, arguments, true, |entry| entry.0.value())),
    ("array_first", |vm, arguments| outermost(vm, arguments, false, |entry| entry.1)),
    ("array_last", |vm, arguments| outermost(vm, arguments, true, |entry| entry.1)),
    ("array_is_list", |vm, arguments| {
        let mut keys = (0..).zip(vm.heap.table(arguments.id(0)).iter());
        Value::Bool(is_dense(vm, arguments.id(0)) || keys.all(|(index, entry)| entry.0 == Key::Int(index)))
    }),
    ("array_keys", keys),
    ("in_array", |vm, arguments| Value::Bool(search(vm, arguments).is_some())),
    ("array_search", |vm, arguments| search(vm, arguments).map_or(Value::Bool(false), |key| vm.heap.share(key))),
    ("min", |vm, arguments| extreme(vm, arguments, -1)),
    ("max", |vm, arguments| extreme(vm, arguments, 1)),
    ("array_sum", |vm, arguments| fold(vm, arguments, Opcode::Add, 0, "Addition")),
    ("array_product", |vm, arguments| fold(vm, arguments, Opcode::Mul, 1, "Multiplication")),
];

fn count(vm: &mut Vm, arguments: &Arguments) -> Value {
    match (arguments.get(0), arguments.int(1).unwrap_or(0)) {
        (_, ..0 | 2..) => arguments.reject(vm, "ValueError", 1, "must be either COUNT_NORMAL or COUNT_RECURSIVE"),
        (Value::Object(map), _) if vm.class_of(map).family == Family::WeakMap => Value::Int(vm.weak_count(map).into()),
        (Value::Object(object), _) if vm.is_wrapper(object) && !vm.overrides(object, &["count"]) => {
            Value::Int(length(vm, vm.wrapped_array(object)) as i64)
        }
        (Value::Object(object), _) => {
            let is_compiled = vm.frame().presence == Presence::Hidden;
            let is_held = vm.version.holds_counted_objects() && is_compiled && !vm.is_wrapper(object);
            let held = vm.heap.share_if(is_held, arguments.get(0));
            let answer = vm.call_method(object, "count", &[]);
            vm.release(held);
            let count = vm.int_of(answer.or_null());
            vm.release(answer);
            Value::Int(count)
        }
        (_, 0) => Value::Int(length(vm, arguments.id(0)) as i64),
        _ => Value::Int(count_recursively(vm, arguments, arguments.id(0)) as i64),
    }
}

fn count_recursively(vm: &mut Vm, arguments: &Arguments, array: Id) -> usize {
    let total = vm.visiting(array, |vm| {
        let inner: Vec<_> = values(vm, array).into_iter().filter_map(|value| vm.heap.deref(value).as_array()).collect();
        length(vm, array) + inner.into_iter().map(|inner| count_recursively(vm, arguments, inner)).sum::<usize>()
    });
    total.unwrap_or_else(|| {
        arguments.warn(vm, "Recursion detected");
        0
    })
}

fn key_exists(vm: &mut Vm, arguments: &Arguments) -> Value {
    let key = match arguments.get(0) {
        Value::Null => {
            if vm.version.deprecates_null_as_key() {
                let subject = "Using null as the key parameter for array_key_exists()";
                vm.deprecate(text![subject, " is deprecated, use an empty string instead"]);
            }
            Some(vm.interned_key(""))
        }
        Value::Array(_) | Value::Object(_) if vm.frame().presence == Presence::Real => {
            return arguments.reject(vm, "TypeError", 0, "must be a valid array offset type");
        }
        key => vm.key_of(key, Access::Read),
    };
    Value::Bool(key.is_some_and(|key| vm.heap.find(arguments.id(1), &key).is_some()))
}

fn outermost(vm: &mut Vm, arguments: &Arguments, is_last: bool, part: fn(&(Key, Value)) -> Value) -> Value {
    let table = vm.heap.table(arguments.id(0));
    let entry = if is_last { table.iter().next_back() } else { table.iter().next() };
    vm.heap.share_value(entry.map_or(Value::Null, part))
}

/// The third argument asks for `===`.
fn matches(vm: &mut Vm, arguments: &Arguments, wanted: Value, value: Value) -> bool {
    if arguments.flag(2) == Some(true) { vm.is_identical(wanted, value) } else { vm.compare(wanted, value) == 0 }
}

/// The key, borrowed.
fn search(vm: &mut Vm, arguments: &Arguments) -> Option<Value> {
    let array = arguments.id(1);
    (0..vm.heap.table(array).used()).find_map(|position| {
        let (key, value) = vm.heap.table(array).at(position)?.clone();
        matches(vm, arguments, arguments.get(0), value).then(|| key.value())
    })
}

fn keys(vm: &mut Vm, arguments: &Arguments) -> Value {
    let (entries, wanted) = (vm.heap.entries(arguments.id(0)), arguments.get(1));
    if entries.is_empty() {
        return if vm.version.lists_no_keys_afresh() { EMPTY } else { vm.heap.share(arguments.get(0)) };
    }
    let result = sized(vm, if wanted.is_defined() { 0 } else { entries.len() });
    for (key, value) in entries {
        if !wanted.is_defined() || matches(vm, arguments, wanted, value) {
            let key = vm.heap.share(key.value());
            vm.heap.append(result, key);
        }
    }
    Value::Array(result)
}

/// `direction` is 1 for the greatest. Which of two equal or unordered values wins depends on the form of the call.
fn extreme(vm: &mut Vm, arguments: &Arguments, direction: i64) -> Value {
    let best =
        match *arguments.rest(0) {
            [Value::Array(array)] => {
                let candidates = values(vm, array);
                let Some(&first) = candidates.first() else {
                    return arguments.reject(vm, "ValueError", 0, "must contain at least one element");
                };
                candidates
                    .into_iter()
                    .fold(first, |best, next| if vm.compare(best, next) * direction < 0 { next } else { best })
            }
            [_] => return arguments.reject_type(vm, 0, "array"),
            ref all if all.iter().any(|value| matches!(value, Value::Float(float) if float.is_nan())) => {
                return vm.unsupported("min() or max() of NAN");
            }
            [left, right] if vm.frame().presence != Presence::Real => {
                if (vm.compare(left, right) < 0) == (direction < 0) { left } else { right }
            }
            _ => arguments
                .rest(1)
                .iter()
                .fold(arguments.get(0), |best, &next| if vm.compare(next, best) * direction > 0 { next } else { best }),
        };
    vm.heap.share_value(best)
}

fn fold(vm: &mut Vm, arguments: &Arguments, operator: Opcode, neutral: i64, operation: &str) -> Value {
    let mut total = Value::Int(neutral);
    for entry in values(vm, arguments.id(0)) {
        let value = vm.heap.deref(entry);
        if value != entry && matches!(value, Value::Array(_) | Value::Object(_) | Value::Resource(_)) {
            return vm.unsupported("a sum or product over a reference to an array, object or resource");
        }
        // The operator is tried first, and its exception dropped.
        let is_tried = vm.version.warns_of_unsummable_values();
        if is_tried && value.as_object().is_none() {
            let next = vm.binary(operator, total, value);
            let Some(error) = vm.exception.take() else {
                total = next;
                continue;
            };
            vm.release(Value::Object(error));
        }
        if is_tried {
            arguments.warn(vm, text![operation, " is not supported on type ", vm.type_name(value)]);
        }
        let operand = match value {
            Value::Array(_) | Value::Object(_) => continue,
            Value::Int(_) | Value::Float(_) => value,
            Value::String(_) if !is_tried => number_in(vm, value),
            _ => Value::Int(vm.int_of(value)),
        };
        total = vm.binary(operator, total, operand);
    }
    total
}

/// The number with which a string starts, without any warning.
fn number_in(vm: &mut Vm, string: Value) -> Value {
    let alone = vm.plain(string).map(|string| Plain::Array(vec![(Plain::Int(0), string)]));
    vm.ask(Operation::Call("array_sum"), alone.as_slice()).map_or(Value::Null, |number| vm.scalar(number))
}
