//! `compact` and `extract`, which reach the caller's variables by name.

use super::{
    Arguments, Builtins,
    runtime::forbid_dynamic_call,
    tables::{length, positions, sized, subject, values},
};
use crate::model::vm::prelude::*;

pub const BUILTINS: Builtins = &[("compact", compact), ("extract", extract)];

const OVERWRITE: i64 = 0;
const SKIP: i64 = 1;
const PREFIX_SAME: i64 = 2;
const PREFIX_ALL: i64 = 3;
const PREFIX_INVALID: i64 = 4;
const PREFIX_IF_EXISTS: i64 = 5;
const IF_EXISTS: i64 = 6;
const REFS: i64 = 0x100;

fn compact(vm: &mut Vm, arguments: &Arguments) -> Value {
    if forbid_dynamic_call(vm, arguments).is_none() {
        return Value::Undefined;
    }
    let names = arguments.rest(0);
    let result = sized(vm, names[0].as_array().map_or(names.len(), |names| length(vm, names)));
    (1..).zip(names).for_each(|(number, &name)| gather(vm, arguments, result, name, number));
    Value::Array(result)
}

fn gather(vm: &mut Vm, arguments: &Arguments, result: Id, name: Value, number: usize) {
    if vm.has_failed() && vm.version.abandons_compact_after_throwing() {
        return;
    }
    let symbols = vm.symbol_table();
    match vm.heap.deref(name) {
        Value::String(name) => {
            let value = match vm.find_variable(symbols, name) {
                Some(place) => Some(vm.heap.get(place)),
                None if **vm.heap.text(name) == *b"this" => vm.this().map(Value::Object),
                None => return arguments.warn(vm, text!["Undefined variable $", vm.missing_name(&vm.text(name))]),
            };
            if let Some(value) = value {
                let value = vm.heap.share_value(value);
                vm.update(result, vm.heap.name_key(name), value);
            }
        }
        Value::Array(names) => {
            let each = |vm: &mut Vm| {
                values(vm, names).into_iter().for_each(|name| gather(vm, arguments, result, name, number));
            };
            vm.visiting(names, each).unwrap_or_else(|| vm.throw_error(text!["Recursion detected"]));
        }
        other => {
            let rule = " must be string or array of strings, ";
            arguments.warn(vm, text!["Argument #", number, rule, vm.describe(other), " given"]);
        }
    }
}

fn is_identifier(name: &[u8]) -> bool {
    let is_part = |&byte: &u8| byte == b'_' || byte.is_ascii_alphanumeric() || !byte.is_ascii();
    name.first().is_some_and(|first| !first.is_ascii_digit()) && name.iter().all(is_part)
}

/// Whether an entry's variable gets the prefix. `None` if the entry is passed over.
fn takes_prefix(vm: &Vm, symbols: Id, key: &Key, mode: i64) -> Option<bool> {
    let Key::String(id, name) = key else { return matches!(mode, PREFIX_ALL | PREFIX_INVALID).then_some(true) };
    let (is_set, is_this) = (vm.find_variable(symbols, *id).is_some(), **name == *b"this");
    let has_slot = vm.heap.find(symbols, key).is_some();
    match mode {
        OVERWRITE | IF_EXISTS if has_slot && **name == *b"GLOBALS" => None,
        OVERWRITE => Some(false),
        SKIP => (!is_set && !is_this).then_some(false),
        IF_EXISTS => is_set.then_some(false),
        PREFIX_IF_EXISTS => has_slot.then_some(is_set),
        PREFIX_INVALID => Some(is_this || !is_identifier(name)),
        _ => (!name.is_empty()).then_some(mode == PREFIX_ALL || is_set || is_this),
    }
}

fn extract(vm: &mut Vm, arguments: &Arguments) -> Value {
    let flags = arguments.int(1).unwrap_or(OVERWRITE);
    let (mode, binds) = (flags & !REFS, flags & REFS != 0);
    let mut array = subject(vm, arguments);
    if let (true, Value::Reference(reference)) = (binds, arguments.get(0)) {
        array = vm.heap.separate_array(Place::Referent(reference));
    } else if binds {
        array = vm.heap.separate(array);
        vm.frame_mut().call.arguments[0] = Value::Array(array);
    }
    let prefix = arguments.get(2).as_string().map(|prefix| vm.text(prefix));
    if !(OVERWRITE..=IF_EXISTS).contains(&mode) {
        return arguments.reject(vm, "ValueError", 1, "must be a valid extract type");
    }
    if (PREFIX_SAME..=PREFIX_IF_EXISTS).contains(&mode) && prefix.is_none() {
        return arguments.reject(vm, "ValueError", 2, "is required when using this extract type");
    }
    let prefix = prefix.unwrap_or_default();
    if !prefix.is_empty() && !is_identifier(&prefix) {
        return arguments.reject(vm, "ValueError", 2, "must be a valid identifier");
    }
    if forbid_dynamic_call(vm, arguments).is_none() {
        return Value::Undefined;
    }
    let held = if binds { Value::Undefined } else { vm.heap.share(Value::Array(array)) };
    let (symbols, mut count) = (vm.symbol_table(), 0);
    for position in positions(vm.heap.table(array)) {
        if vm.has_failed() || !vm.heap.is_live(array) {
            break;
        }
        let Some((key, _)) = vm.heap.table(array).at(position).cloned() else { continue };
        let name = match takes_prefix(vm, symbols, &key, mode) {
            None => continue,
            Some(false) => vm.stringify(key.value()),
            Some(true) => {
                let name = text![prefix, "_", vm.text_of(key.value())];
                vm.heap.new_string(name)
            }
        };
        count += i64::from(import(vm, symbols, name, Place::Element(array, position), binds));
        vm.release(Value::String(name));
    }
    vm.release(held);
    Value::Int(count)
}

/// Says whether the name is that of a variable.
fn import(vm: &mut Vm, symbols: Id, name: Id, element: Place, binds: bool) -> bool {
    if **vm.heap.text(name) == *b"this" {
        vm.throw_error(text!["Cannot re-assign $this"]);
    }
    if vm.has_failed() || !is_identifier(vm.heap.text(name)) {
        return false;
    }
    let variable = vm.define_variable(symbols, name);
    if binds {
        let reference = vm.heap.share_reference(element);
        vm.put(variable, reference);
    } else {
        let value = vm.heap.share_value(vm.heap.get(element));
        vm.assign_checked(variable, value, false);
    }
    true
}
