//! Differences, intersections and duplicates. Values are compared as strings.

use rustc_hash::FxHashSet;

use super::{
    Arguments, Builtins,
    building::edited,
    hybrid_sort::{self, Sortable},
    sorting::{Collation, STRING},
    tables::{EMPTY, copy_entries, length, sized, values},
};
use crate::model::vm::prelude::*;

pub const BUILTINS: Builtins = &[
    ("array_diff_key", |vm, arguments| by_key(vm, arguments, false, false)),
    ("array_diff_assoc", |vm, arguments| by_key(vm, arguments, false, true)),
    ("array_intersect_key", |vm, arguments| by_key(vm, arguments, true, false)),
    ("array_intersect_assoc", |vm, arguments| by_key(vm, arguments, true, true)),
    ("array_diff", difference),
    ("array_intersect", intersection),
    ("array_unique", unique),
];

/// Copies the entries of `source` that pass into a new array with room for `size`.
fn select(vm: &mut Vm, source: Id, size: usize, mut passes: impl FnMut(&mut Vm, &Key, Value) -> bool) -> Value {
    let result = sized(vm, size);
    for (key, value) in vm.heap.entries(source) {
        if passes(vm, &key, value) {
            copy_entries(vm, result, [(key, value)], true);
        }
    }
    Value::Array(result)
}

fn by_key(vm: &mut Vm, arguments: &Arguments, must_be_shared: bool, compares_values: bool) -> Value {
    let others = arguments.ids(1);
    select(vm, arguments.id(0), 0, |vm, key, value| {
        others.iter().all(|&other| {
            let counterpart = vm.heap.find(other, key).map(|place| vm.heap.get(place));
            let is_equal = |other| !compares_values || Collation(STRING).compare(vm, value, other) == 0;
            counterpart.is_some_and(is_equal) == must_be_shared
        })
    })
}

/// Adds a value as a string to the keys of `texts`, which then holds it. Says whether it is new there.
fn remember(vm: &mut Vm, texts: Id, value: Value) -> bool {
    let (string, before) = (vm.stringify(value), length(vm, texts));
    vm.update(texts, vm.heap.name_key(string), Value::Null);
    vm.release(Value::String(string));
    length(vm, texts) > before
}

fn difference(vm: &mut Vm, arguments: &Arguments) -> Value {
    let array = arguments.id(0);
    let excluded: Vec<_> = arguments.ids(1).into_iter().flat_map(|other| values(vm, other)).collect();
    let is_whole = match values(vm, array)[..] {
        [] => return EMPTY,
        [sole] => {
            let text = vm.text_of(sole);
            if excluded.iter().any(|&other| vm.text_of(other) == text) {
                return EMPTY;
            }
            true
        }
        _ => excluded.is_empty(),
    };
    if is_whole {
        return Value::Array(vm.heap.hold(array));
    }
    let texts = sized(vm, 0);
    excluded.into_iter().for_each(|value| _ = remember(vm, texts, value));
    let result = select(vm, array, length(vm, array), |vm, _, value| {
        let text = vm.text_of(value);
        vm.heap.table(texts).find_text(&text).is_none()
    });
    vm.release(Value::Array(texts));
    result
}

fn remove_key(vm: &mut Vm, array: Id, key: &Key) {
    if let Some(position) = vm.heap.table(array).find(key) {
        vm.remove(array, position);
    }
}

/// It removes from a copy. The engine sorts first, which only a conversion with side effects could show.
fn intersection(vm: &mut Vm, arguments: &Arguments) -> Value {
    let mut texts = Vec::new();
    for array in arguments.ids(0) {
        let elements = values(vm, array);
        if elements.iter().any(|&value| matches!(vm.heap.deref(value), Value::Array(_) | Value::Object(_))) {
            return vm.unsupported("array_intersect() over arrays or objects");
        }
        texts.push(elements.into_iter().map(|value| vm.text_of(value)).collect::<FxHashSet<_>>());
    }
    edited(vm, arguments.id(0), |vm, result| {
        for (key, value) in vm.heap.entries(result) {
            let text = vm.text_of(value);
            if !texts.iter().all(|texts| texts.contains(&text)) {
                remove_key(vm, result, &key);
            }
        }
    })
}

/// Entries with their ranks. Ties are left as they fall.
struct Ranked<'a, 'vm> {
    vm: &'a mut Vm<'vm>,
    collation: Collation,
    entries: Vec<(usize, (Key, Value))>,
}

impl Ranked<'_, '_> {
    fn compare(&mut self, left: usize, right: usize) -> i64 {
        self.collation.compare(self.vm, self.entries[left].1.1, self.entries[right].1.1)
    }
}

impl Sortable for Ranked<'_, '_> {
    fn follows(&mut self, left: usize, right: usize) -> bool {
        self.compare(left, right) > 0
    }

    fn swap(&mut self, left: usize, right: usize) {
        self.entries.swap(left, right);
    }
}

fn unique(vm: &mut Vm, arguments: &Arguments) -> Value {
    let (array, flags) = (arguments.id(0), arguments.int(1).unwrap_or(STRING));
    if length(vm, array) <= 1 {
        return Value::Array(vm.heap.hold(array));
    }
    if flags == STRING {
        let seen = sized(vm, 0);
        let result = select(vm, array, 0, |vm, _, value| remember(vm, seen, value));
        vm.release(Value::Array(seen));
        return result;
    }
    let entries = vm.heap.entries(array).into_iter().enumerate().collect();
    edited(vm, array, |vm, result| remove_duplicates(Ranked { vm, collation: Collation(flags), entries }, result))
}

/// Of equal neighbours in sorted order, the one that came first stays.
fn remove_duplicates(mut ranked: Ranked, result: Id) {
    let count = ranked.entries.len();
    hybrid_sort::sort(&mut ranked, 0..count);
    if ranked.vm.has_failed() && ranked.vm.version.abandons_unique_after_throwing() {
        return;
    }
    let mut kept = 0;
    for next in 1..count {
        if ranked.compare(kept, next) != 0 {
            kept = next;
            continue;
        }
        let is_earlier = ranked.entries[next].0 < ranked.entries[kept].0;
        let dropped = if is_earlier { std::mem::replace(&mut kept, next) } else { next };
        remove_key(ranked.vm, result, &ranked.entries[dropped].1.0);
    }
}
