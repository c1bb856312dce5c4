//! Steps that many array functions have in common.

use super::Arguments;
use crate::model::vm::prelude::*;

pub const EMPTY: Value = Value::Array(Heap::EMPTY_ARRAY);

/// With room for `size` entries. Its first key decides its layout.
pub fn sized(vm: &mut Vm, size: usize) -> Id {
    laid_out(vm, Layout::Unallocated, size)
}

pub fn laid_out(vm: &mut Vm, layout: Layout, size: usize) -> Id {
    vm.heap.new_array(Table::new(layout, size as u32))
}

pub fn length(vm: &Vm, array: Id) -> usize {
    vm.heap.table(array).count() as usize
}

pub fn is_packed(vm: &Vm, array: Id) -> bool {
    vm.heap.table(array).layout() == Layout::Packed
}

pub fn is_dense(vm: &Vm, array: Id) -> bool {
    is_packed(vm, array) && vm.heap.table(array).used() == vm.heap.table(array).count()
}

/// Borrowed, and perhaps references.
pub fn values(vm: &Vm, array: Id) -> Vec<Value> {
    vm.heap.table(array).iter().map(|entry| entry.1).collect()
}

/// The values as text. Strings are only borrowed; the others' conversions are held until the last is done.
pub fn texts(vm: &mut Vm, values: &[Value]) -> Vec<Text> {
    let mut converted = Vec::new();
    let text = |&value: &Value| {
        let string = value.as_string().unwrap_or_else(|| vm.stringify(value));
        converted.extend(value.as_string().is_none().then_some(string));
        vm.text(string)
    };
    let texts = values.iter().map(text).collect();
    converted.into_iter().for_each(|string| vm.release(Value::String(string)));
    texts
}

pub fn positions(table: &Table) -> Vec<u32> {
    (0..table.used()).filter(|&position| table.at(position).is_some()).collect()
}

/// The key that an entry gets in a table whose integer keys are counted anew.
pub fn renumbered(table: &Table, key: Key) -> Key {
    if let Key::Int(_) = key { Key::Int(table.next_index.max(0)) } else { key }
}

/// Copies entries of another array, as [`Heap::share_element`] does.
pub fn copy_entries(
    vm: &mut Vm,
    array: Id,
    entries: impl IntoIterator<Item = (Key, Value)>,
    keeps_keys: bool,
) -> Value {
    for (key, value) in entries {
        let key = if keeps_keys { key } else { renumbered(vm.heap.table(array), key) };
        let old = vm.heap.find(array, &key).map(|place| vm.heap.get(place));
        // The old value is released while it is still in its slot.
        vm.release(old.unwrap_or_default());
        let value = vm.heap.share_element(value);
        match vm.heap.find(array, &key) {
            Some(place) => vm.heap.set(place, value),
            None => _ = vm.heap.insert(array, key, value),
        }
    }
    Value::Array(array)
}

/// The start and length of the part that an offset and a length select, where negative ones count from the end.
pub fn span(count: usize, offset: i64, length: Option<i64>) -> (usize, usize) {
    let count = count as i64;
    let start = if offset < 0 { count + offset } else { offset }.clamp(0, count);
    let rest = count - start;
    let length = length.map_or(rest, |length| if length < 0 { rest + length } else { length });
    (start as usize, length.clamp(0, rest) as usize)
}

/// The array or object in the first argument, which was passed by reference.
pub fn subject(vm: &Vm, arguments: &Arguments) -> Id {
    vm.heap.deref(arguments.get(0)).id().expect("the signature requires an array or object")
}

/// Whether an argument's array is a temporary, which a function may turn into its result.
pub fn is_reusable(vm: &Vm, array: Id) -> bool {
    vm.version.reuses_temporary_arrays() && vm.heap.cell(array).is_counted() && vm.heap.cell(array).refcount == 1
}
