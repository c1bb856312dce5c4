//! New arrays from old ones. Each is sized, packed or left unallocated as the engine does it.

use super::{
    Arguments, Builtins,
    tables::{
        EMPTY, copy_entries, is_dense, is_packed, is_reusable, laid_out, length, renumbered, sized, span, values,
    },
};
use crate::model::vm::prelude::*;

pub const BUILTINS: Builtins = &[
    ("range", range),
    ("array_fill", fill),
    ("array_fill_keys", |vm, arguments| {
        let keys = values(vm, arguments.id(0));
        let result = sized(vm, keys.len());
        keys.into_iter().for_each(|key| set_by_text(vm, result, vm.heap.deref(key), arguments.get(1)));
        Value::Array(result)
    }),
    ("array_combine", combine),
    ("array_values", |vm, arguments| match arguments.id(0) {
        array if length(vm, array) == 0 => EMPTY,
        array if is_dense(vm, array) && vm.heap.table(array).next_index == length(vm, array) as i64 => {
            vm.heap.share(arguments.get(0))
        }
        array => to_list(vm, array),
    }),
    ("array_merge", merge),
    ("array_replace", replace),
    ("array_slice", |vm, arguments| {
        let entries = vm.heap.entries(arguments.id(0));
        let (start, count) = span(entries.len(), arguments.int(1).unwrap_or_default(), arguments.int(2));
        if count == 0 {
            return EMPTY;
        }
        let result = sized(vm, count);
        copy_entries(vm, result, entries.into_iter().skip(start).take(count), arguments.flag(3) == Some(true))
    }),
    ("array_reverse", |vm, arguments| {
        let (entries, keeps_keys) = (vm.heap.entries(arguments.id(0)), arguments.flag(1) == Some(true));
        let is_list = is_packed(vm, arguments.id(0)) && !keeps_keys;
        let result = if is_list { list(vm, entries.len()) } else { sized(vm, entries.len()) };
        copy_entries(vm, result, entries.into_iter().rev(), keeps_keys)
    }),
    ("array_pad", pad),
    ("array_chunk", chunk),
    ("array_column", column),
    ("array_flip", |vm, arguments| {
        let result = sized(vm, length(vm, arguments.id(0)));
        for_each_as_key(vm, arguments, "flip", |vm, key, old_key| {
            let value = vm.heap.share(old_key);
            vm.update(result, key, value);
        });
        Value::Array(result)
    }),
    ("array_count_values", |vm, arguments| {
        let result = sized(vm, 0);
        for_each_as_key(vm, arguments, "count", |vm, key, _| {
            let seen = vm.heap.find(result, &key).and_then(|place| vm.heap.get(place).as_int());
            vm.update(result, key, Value::Int(seen.unwrap_or(0) + 1));
        });
        Value::Array(result)
    }),
];

/// Packed even while it is empty.
fn list(vm: &mut Vm, size: usize) -> Id {
    let array = laid_out(vm, Layout::Packed, size);
    vm.heap.table_mut(array).next_index = 0;
    array
}

pub fn to_list(vm: &mut Vm, array: Id) -> Value {
    let result = list(vm, length(vm, array));
    copy_entries(vm, result, values(vm, array).into_iter().map(|value| (Key::Int(0), value)), false)
}

fn range(vm: &mut Vm, arguments: &Arguments) -> Value {
    let step = if arguments.get(2).is_defined() { arguments.get(2) } else { Value::Int(1) };
    let bounds = [arguments.get(0), arguments.get(1), step];
    if bounds.iter().any(|bound| matches!(bound, Value::Array(_) | Value::Object(_) | Value::Resource(_))) {
        return vm.unsupported("range() over anything but scalars");
    }
    let [start, end, stride] = bounds.map(|bound| vm.float_of(bound));
    let size = (((start - end) / stride).abs() + 1.0).round();
    // The engine itself rejects anything larger.
    if size <= f64::from(u32::MAX) && vm.is_too_large(size as usize) {
        return Value::Undefined;
    }
    if let [Value::Int(start), Value::Int(end), Value::Int(step @ 1..)] = bounds
        && let steps @ 1..0x8000_0000 = start.abs_diff(end) / step as u64
    {
        let step = if start <= end { step } else { -step };
        return vm
            .list((0..=steps as i64).map(|index| Value::Int(start.wrapping_add(index.wrapping_mul(step)))).collect());
    }
    let operands: Option<Vec<_>> = arguments.rest(0).iter().map(|&bound| vm.plain(bound)).collect();
    let Some(Plain::Array(items)) = operands.and_then(|operands| vm.ask(Operation::Call("range"), &operands)) else {
        return Value::Undefined;
    };
    // Floats get room for the estimate, which may be one too many.
    let has_floats = matches!(items[..], [(_, Plain::Float(_)), ..]);
    let result = list(vm, if has_floats { items.len().max(size as usize) } else { items.len() });
    for (_, item) in items {
        let value = if let Plain::String(letter) = item { vm.interned(letter) } else { vm.scalar(item) };
        vm.heap.append(result, value);
    }
    Value::Array(result)
}

/// It is packed if fewer than half of its slots would be holes.
fn fill(vm: &mut Vm, arguments: &Arguments) -> Value {
    let (start, count) = (arguments.int(0).unwrap_or_default(), arguments.int(1).unwrap_or_default());
    match count {
        ..0 => return arguments.reject(vm, "ValueError", 1, "must be greater than or equal to 0"),
        0 => return EMPTY,
        0x8000_0000.. => return arguments.reject(vm, "ValueError", 1, "is too large"),
        _ => {}
    }
    let Some(last) = start.checked_add(count - 1) else {
        vm.throw_error(text!["Cannot add element to the array as the next element is already occupied"]);
        return Value::Undefined;
    };
    if vm.is_too_large(count as usize) {
        return Value::Undefined;
    }
    let is_list = (0..count).contains(&start);
    let result = if is_list { list(vm, last as usize + 1) } else { laid_out(vm, Layout::Hashed, count as usize) };
    copy_entries(vm, result, (start..=last).map(|index| (Key::Int(index), arguments.get(2))), true)
}

/// Any key but an integer is converted to a string.
fn set_by_text(vm: &mut Vm, array: Id, key: Value, value: Value) {
    let name = vm.stringify(key);
    let value = vm.heap.share_element(value);
    vm.update(array, key.as_int().map_or_else(|| vm.heap.array_key(name), Key::Int), value);
    vm.release(Value::String(name));
}

fn combine(vm: &mut Vm, arguments: &Arguments) -> Value {
    let (keys, elements) = (values(vm, arguments.id(0)), values(vm, arguments.id(1)));
    if keys.len() != elements.len() {
        return arguments.reject(
            vm,
            "ValueError",
            0,
            "and argument #2 ($values) must have the same number of elements",
        );
    }
    if keys.is_empty() {
        return EMPTY;
    }
    let result = sized(vm, keys.len());
    keys.into_iter().zip(elements).for_each(|(key, value)| set_by_text(vm, result, key, value));
    Value::Array(result)
}

fn merge(vm: &mut Vm, arguments: &Arguments) -> Value {
    let arrays = arguments.ids(0);
    let Some(&first) = arrays.first() else { return EMPTY };
    let sole = match arrays[..] {
        [empty, other] | [other, empty] if length(vm, empty) == 0 => Some(other),
        _ => None,
    };
    let has_only_names = |array| vm.heap.table(array).iter().all(|entry| matches!(entry.0, Key::String(..)));
    if let Some(sole) = sole.filter(|&sole| if is_packed(vm, sole) { is_dense(vm, sole) } else { has_only_names(sole) })
    {
        return Value::Array(vm.heap.hold(sole));
    }
    let (total, is_reused) =
        (arrays.iter().map(|&array| length(vm, array)).sum(), is_dense(vm, first) && is_reusable(vm, first));
    let result = match is_packed(vm, first) {
        _ if is_reused => first,
        true => list(vm, total),
        false => laid_out(vm, Layout::Hashed, total),
    };
    for &array in &arrays[usize::from(is_reused)..] {
        if is_packed(vm, result) && is_packed(vm, array) {
            let size = length(vm, result) + length(vm, array);
            let table = vm.heap.table_mut(result);
            table.reserve(size as u32, Layout::Packed);
            (table.next_index, table.pointer) = (table.used().into(), 0);
        }
        copy_entries(vm, result, vm.heap.entries(array), false);
    }
    Value::Array(if is_reused { vm.heap.hold(result) } else { result })
}

/// Changes a copy, or the array itself if it is a temporary.
pub fn edited(vm: &mut Vm, array: Id, edit: impl FnOnce(&mut Vm, Id)) -> Value {
    let result = if is_reusable(vm, array) { array } else { vm.heap.duplicate(array) };
    edit(vm, result);
    Value::Array(if result == array { vm.heap.hold(array) } else { result })
}

fn replace(vm: &mut Vm, arguments: &Arguments) -> Value {
    edited(vm, arguments.id(0), |vm, result| {
        arguments.ids(1).into_iter().for_each(|array| _ = copy_entries(vm, result, vm.heap.entries(array), true));
    })
}

/// Unlike the others, it keeps references that nobody else holds.
fn pad(vm: &mut Vm, arguments: &Arguments) -> Value {
    let (entries, size) = (vm.heap.entries(arguments.id(0)), arguments.int(1).unwrap_or_default());
    let missing = (size.unsigned_abs() as usize).saturating_sub(entries.len());
    if missing == 0 {
        return vm.heap.share(arguments.get(0));
    }
    if missing > 1 << 20 {
        return vm.unsupported("array_pad() by more than 1048576 elements");
    }
    let result = sized(vm, entries.len() + missing);
    let padding = vec![(Key::Int(0), arguments.get(2)); missing];
    for (key, value) in if size < 0 { [padding, entries] } else { [entries, padding] }.concat() {
        let (key, value) = (renumbered(vm.heap.table(result), key), vm.heap.share(value));
        vm.heap.insert(result, key, value);
    }
    Value::Array(result)
}

fn chunk(vm: &mut Vm, arguments: &Arguments) -> Value {
    let Some(size @ 1..) = arguments.int(1) else {
        return arguments.reject(vm, "ValueError", 1, "must be greater than 0");
    };
    let (entries, keeps_keys) = (vm.heap.entries(arguments.id(0)), arguments.flag(2) == Some(true));
    let chunks = entries.chunks(size as usize).map(|part| {
        let chunk = sized(vm, entries.len().min(size as usize));
        let keyed = part.iter().map(|(key, value)| (if keeps_keys { key.clone() } else { Key::Int(0) }, *value));
        copy_entries(vm, chunk, keyed, keeps_keys)
    });
    let chunks = chunks.collect();
    vm.list(chunks)
}

fn field(vm: &mut Vm, row: Value, name: Value) -> Option<Value> {
    if row.as_object().is_some() {
        vm.unsupported("array_column() over objects");
    }
    let place = row.as_array().zip(vm.key_of(name, Access::Read)).and_then(|(row, key)| vm.heap.find(row, &key))?;
    Some(vm.heap.share_value(vm.heap.get(place)))
}

fn column(vm: &mut Vm, arguments: &Arguments) -> Value {
    let (rows, name, index) = (values(vm, arguments.id(0)), arguments.get(1), arguments.get(2));
    let result = if index.is_set() { sized(vm, rows.len()) } else { list(vm, rows.len()) };
    for row in rows {
        let row = vm.heap.deref(row);
        let Some(value) = (if name.is_set() { field(vm, row, name) } else { Some(vm.heap.share(row)) }) else {
            continue;
        };
        if let Some(key) = index.is_set().then(|| field(vm, row, index)).flatten() {
            set_by_offset(vm, result, key, value);
            vm.release(value);
            vm.release(key);
        } else {
            vm.heap.append(result, value);
        }
    }
    Value::Array(result)
}

/// Converts the key as `$array[$key] = …` does.
pub fn set_by_offset(vm: &mut Vm, array: Id, key: Value, value: Value) {
    if let Some(key) = vm.key_of(key, Access::Write) {
        let value = vm.heap.share(value);
        vm.update(array, key, value);
    }
}

/// Visits each value that can be a key, as that key and with the key that it has.
fn for_each_as_key(vm: &mut Vm, arguments: &Arguments, verb: &str, mut visit: impl FnMut(&mut Vm, Key, Value)) {
    for (key, value) in vm.heap.entries(arguments.id(0)) {
        match vm.heap.deref(value) {
            Value::Int(int) => visit(vm, Key::Int(int), key.value()),
            Value::String(string) => visit(vm, vm.heap.array_key(string), key.value()),
            _ => arguments.warn(vm, text!["Can only ", verb, " string and integer values, entry skipped"]),
        }
    }
}
