//! Adding and removing elements in place, under any `foreach` that is running.

use super::{
    Arguments, Builtins,
    tables::{EMPTY, is_packed, length, positions, renumbered, sized, span, subject, values},
    types::convert,
};
use crate::model::vm::prelude::*;

pub const BUILTINS: Builtins = &[
    ("array_push", push),
    ("array_pop", pop),
    ("array_shift", shift),
    ("array_unshift", unshift),
    ("array_splice", splice),
];

fn push(vm: &mut Vm, arguments: &Arguments) -> Value {
    let array = subject(vm, arguments);
    for &value in arguments.rest(1) {
        let Some(place) = vm.append_or_throw(array, Value::Null) else { return Value::Undefined };
        let value = vm.heap.share(value);
        vm.heap.set(place, value);
    }
    Value::Int(length(vm, array) as i64)
}

/// Removes an element and gives its value. Unless it is moved out, it is shared and released, so it may become a root.
fn take(vm: &mut Vm, array: Id, position: u32, is_moved: bool) -> Value {
    let place = Place::Element(array, position);
    let value = if is_moved { vm.heap.replace(place, Value::Null) } else { vm.heap.share_value(vm.heap.get(place)) };
    vm.remove(array, position);
    vm.heap.unwrap(value)
}

fn rewind(table: &mut Table) {
    table.pointer = table.seek(0).unwrap_or(table.used());
}

fn move_cursors(table: &mut Table, from: u32, to: u32) {
    table.cursors.iter_mut().filter(|cursor| cursor.1 == from).for_each(|cursor| cursor.1 = to);
}

/// Gives an array new contents. Loops stay at the positions that they have.
fn refill(table: &mut Table, mut contents: Table) {
    contents.cursors = std::mem::take(&mut table.cursors);
    *table = contents;
    rewind(table);
}

fn pop(vm: &mut Vm, arguments: &Arguments) -> Value {
    let array = subject(vm, arguments);
    let table = vm.heap.table_mut(array);
    let Some(last) = (0..table.used()).rfind(|&position| table.at(position).is_some()) else { return Value::Null };
    if table.at(last).is_some_and(|entry| entry.0 == Key::Int(table.next_index.wrapping_sub(1))) {
        table.next_index = table.next_index.wrapping_sub(1);
    }
    let value = take(vm, array, last, vm.version.pops_by_moving());
    rewind(vm.heap.table_mut(array));
    value
}

/// A packed array closes its holes. A hashed one does so only if a key changes.
fn shift(vm: &mut Vm, arguments: &Arguments) -> Value {
    let array = subject(vm, arguments);
    let Some(first) = vm.heap.table(array).seek(0) else { return Value::Null };
    let value = take(vm, array, first, vm.version.shifts_by_moving());
    let was_packed = is_packed(vm, array);
    let table = vm.heap.table_mut(array);
    let mut shifted = Table::with_capacity(table.layout(), table.capacity());
    shifted.next_index = 0;
    let mut has_new_keys = false;
    for position in 0..table.used() {
        let Some((key, value)) = table.at(position).cloned() else {
            if !was_packed {
                shifted.push(None);
            }
            continue;
        };
        let new_key = renumbered(&shifted, key.clone());
        has_new_keys |= new_key != key;
        move_cursors(table, position, shifted.push(Some((new_key, value))));
    }
    refill(table, shifted);
    if has_new_keys && !was_packed {
        table.rehash();
        rewind(table);
    }
    value
}

fn append_shared(vm: &mut Vm, table: &mut Table, values: &[Value]) {
    for &value in values {
        table.insert(renumbered(table, Key::Int(0)), vm.heap.share(value));
    }
}

fn unshift(vm: &mut Vm, arguments: &Arguments) -> Value {
    let (array, added) = (subject(vm, arguments), arguments.rest(1));
    let mut joined = Table::new(Layout::Unallocated, (length(vm, array) + added.len()) as u32);
    append_shared(vm, &mut joined, added);
    let table = vm.heap.table_mut(array);
    for (key, value) in table.iter().cloned() {
        joined.insert(renumbered(&joined, key), value);
    }
    table.cursors.iter_mut().for_each(|cursor| cursor.1 += added.len() as u32);
    refill(table, joined);
    Value::Int(table.count().into())
}

/// Moves entries to the end of `spliced`, and with them the loops that are about to visit them.
fn carry_over(table: &mut Table, positions: &[u32], spliced: &mut Table, skipped: u32) {
    for &position in positions {
        if let Some((key, value)) = table.at(position).cloned() {
            let moved_to = spliced.insert(renumbered(spliced, key), value);
            move_cursors(table, position, moved_to + skipped);
        }
    }
}

fn splice(vm: &mut Vm, arguments: &Arguments) -> Value {
    let array = subject(vm, arguments);
    let mut added = Vec::new();
    if arguments.get(3).is_defined() {
        let replacement = convert(vm, arguments.get(3), TypeMask::ARRAY);
        vm.frame_mut().call.arguments[3] = replacement;
        added = replacement.as_array().map(|replacement| values(vm, replacement)).unwrap_or_default();
    }
    let all = positions(vm.heap.table(array));
    let (start, count) = span(all.len(), arguments.int(1).unwrap_or_default(), arguments.int(2));
    let removed = vm.frame().wants_result.then(|| sized(vm, count));
    let kept = if count > 0 { all.len() - count } else { 0 };
    let mut spliced = Table::new(Layout::Unallocated, (kept + added.len()) as u32);
    carry_over(vm.heap.table_mut(array), &all[..start], &mut spliced, 0);
    for (&position, left) in all[start..start + count].iter().zip((0..all.len()).rev()) {
        if let (Some(removed), Some((key, value))) = (removed, vm.heap.table(array).at(position).cloned()) {
            let (key, value) = (renumbered(vm.heap.table(removed), key), vm.heap.share(value));
            vm.heap.insert(removed, key, value);
        }
        let cursors = vm.heap.table(array).cursors.clone();
        let held = vm.version.holds_spliced_arrays().then(|| vm.heap.hold(array));
        vm.remove(array, position);
        vm.release_temporary(held.map_or(Value::Undefined, Value::Array));
        if vm.heap.deref(arguments.get(0)) != Value::Array(array) || length(vm, array) != left {
            return vm.unsupported("a destructor that changes the array under array_splice()");
        }
        if vm.version.leaves_loops_on_holes() {
            let table = vm.heap.table_mut(array);
            let was_next = cursors.iter().any(|cursor| cursor.1 == position);
            table.cursors = cursors.into_iter().map(|(cursor, at)| (cursor, at.min(table.used()))).collect();
            if was_next && table.layout() == Layout::Packed {
                move_cursors(table, position, (start + count) as u32);
            }
        }
    }
    append_shared(vm, &mut spliced, &added);
    // Where the removed elements are returned, the engine goes on counting them among the new positions.
    let skipped = if removed.is_some() { count as u32 } else { 0 };
    carry_over(vm.heap.table_mut(array), &all[start + count..], &mut spliced, skipped);
    refill(vm.heap.table_mut(array), spliced);
    removed.map_or(EMPTY, Value::Array)
}
