//! The sort functions. All are stable, and all work on a hashed table.

use super::{
    Arguments, Builtins,
    callback::Callback,
    hybrid_sort::{self, Sortable},
    tables::{is_packed, length, subject, texts},
};
use crate::model::vm::prelude::*;

pub const BUILTINS: Builtins = &[
    ("sort", |vm, arguments| by_flags(vm, arguments, Part::ValuesAlone, 1)),
    ("rsort", |vm, arguments| by_flags(vm, arguments, Part::ValuesAlone, -1)),
    ("asort", |vm, arguments| by_flags(vm, arguments, Part::Values, 1)),
    ("arsort", |vm, arguments| by_flags(vm, arguments, Part::Values, -1)),
    ("ksort", |vm, arguments| by_flags(vm, arguments, Part::Keys, 1)),
    ("krsort", |vm, arguments| by_flags(vm, arguments, Part::Keys, -1)),
    ("natsort", |vm, arguments| by_collation(vm, arguments, Part::Values, Collation(NATURAL), 1)),
    ("natcasesort", |vm, arguments| by_collation(vm, arguments, Part::Values, Collation(NATURAL | IGNORES_CASE), 1)),
    ("usort", |vm, arguments| by_callback(vm, arguments, Part::ValuesAlone)),
    ("uasort", |vm, arguments| by_callback(vm, arguments, Part::Values)),
    ("uksort", |vm, arguments| by_callback(vm, arguments, Part::Keys)),
];

const NUMERIC: i64 = 1;
pub const STRING: i64 = 2;
const LOCALE: i64 = 5;
const NATURAL: i64 = 6;
pub const IGNORES_CASE: i64 = 8;

/// What is compared.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Keys,
    Values,
    /// The keys are dropped, and the result is packed.
    ValuesAlone,
}

/// The `SORT_` flags.
#[derive(Clone, Copy)]
pub struct Collation(pub i64);

impl Collation {
    pub fn compare(self, vm: &mut Vm, left: Value, right: Value) -> i64 {
        let ignores_case = self.0 & IGNORES_CASE != 0;
        let function = match self.0 & !IGNORES_CASE {
            NUMERIC => {
                let (left, right) = (vm.float_of(left), vm.float_of(right));
                return vm.compare(Value::Float(left), Value::Float(right));
            }
            STRING if ignores_case => "strcasecmp",
            STRING | LOCALE => {
                let pair = texts(vm, &[left, right]);
                return pair[0].cmp(&pair[1]) as i64;
            }
            NATURAL if ignores_case => "strnatcasecmp",
            NATURAL => "strnatcmp",
            _ => return compare_grouping_enums(vm, left, right),
        };
        let pair: Vec<_> = texts(vm, &[left, right]).iter().map(|text| Plain::String(text.to_vec())).collect();
        if let Some(Plain::Int(order)) = vm.ask(Operation::Call(function), &pair) { order.signum() } else { 0 }
    }
}

/// Enum cases go last.
fn compare_grouping_enums(vm: &mut Vm, left: Value, right: Value) -> i64 {
    let order = vm.compare(left, right);
    let is_case = |value| vm.heap.deref(value).as_object().is_some_and(|case| vm.class_of(case).is(Modifiers::ENUM));
    if order != 1 || !is_case(right) {
        return order;
    }
    if is_case(left) {
        vm.unsupported("sorting enum cases, which goes by their addresses");
    }
    -1
}

struct Sorting<'a, 'vm, Compare> {
    vm: &'a mut Vm<'vm>,
    array: Id,
    part: Part,
    /// Where each entry started, which breaks ties.
    ranks: Vec<usize>,
    compare: Compare,
}

impl<Compare: FnMut(&mut Vm, Value, Value) -> i64> Sortable for Sorting<'_, '_, Compare> {
    fn follows(&mut self, left: usize, right: usize) -> bool {
        let [first, second] = [left, right].map(|index| match self.vm.heap.table(self.array).at(index as u32) {
            Some((key, _)) if self.part == Part::Keys => key.value(),
            entry => entry.map_or(Value::Null, |entry| entry.1),
        });
        let order = (self.compare)(self.vm, first, second);
        order > 0 || (order == 0 && self.ranks[left] > self.ranks[right])
    }

    fn swap(&mut self, left: usize, right: usize) {
        self.ranks.swap(left, right);
        let heap = &mut self.vm.heap;
        if self.part == Part::ValuesAlone {
            let [left, right] = [left, right].map(|index| Place::Element(self.array, index as u32));
            let displaced = heap.replace(left, heap.get(right));
            heap.set(right, displaced);
        } else {
            heap.table_mut(self.array).swap(left as u32, right as u32);
        }
    }
}

/// Running loops keep their positions, whatever comes to be there.
fn sort(vm: &mut Vm, array: Id, part: Part, compare: impl FnMut(&mut Vm, Value, Value) -> i64) {
    let count = length(vm, array);
    if count == 0 || (count == 1 && part != Part::ValuesAlone) {
        return;
    }
    unpack(vm, array);
    let table = vm.heap.table_mut(array);
    let cursors = std::mem::take(&mut table.cursors);
    table.rehash();
    table.cursors = cursors;
    hybrid_sort::sort(&mut Sorting { vm, array, part, ranks: (0..count).collect(), compare }, 0..count);
    let table = vm.heap.table_mut(array);
    table.pointer = 0;
    if part == Part::ValuesAlone {
        let hashed = std::mem::replace(table, Table::with_capacity(Layout::Packed, table.capacity()));
        (0..).zip(hashed.iter()).for_each(|(index, entry)| _ = table.push(Some((Key::Int(index), entry.1))));
        table.cursors.clone_from(&hashed.cursors);
        hashed.iter().for_each(|entry| vm.release(entry.0.value()));
    }
}

fn unpack(vm: &mut Vm, array: Id) {
    if is_packed(vm, array) {
        vm.heap.table_mut(array).rehash();
    }
}

/// Where comparing can run user code, the array is held meanwhile, so it ends as a possible root.
fn sort_holding(vm: &mut Vm, array: Id, part: Part, compare: impl FnMut(&mut Vm, Value, Value) -> i64) {
    unpack(vm, array);
    vm.heap.hold(array);
    sort(vm, array, part, compare);
    vm.release(Value::Array(array));
}

fn by_flags(vm: &mut Vm, arguments: &Arguments, part: Part, direction: i64) -> Value {
    by_collation(vm, arguments, part, Collation(arguments.int(1).unwrap_or(0)), direction)
}

fn by_collation(vm: &mut Vm, arguments: &Arguments, part: Part, collation: Collation, direction: i64) -> Value {
    let array = subject(vm, arguments);
    let compare = |vm: &mut Vm, left, right| direction * collation.compare(vm, left, right);
    if part == Part::Keys {
        sort(vm, array, part, compare);
    } else {
        sort_holding(vm, array, part, compare);
    }
    Value::Bool(true)
}

/// A copy is sorted, so the callback sees the array as it was.
fn by_callback(vm: &mut Vm, arguments: &Arguments, part: Part) -> Value {
    let Some(callback) = Callback::new(vm, arguments, 1) else { return Value::Undefined };
    let original = subject(vm, arguments);
    if let (Value::Reference(reference), 1..) = (arguments.get(0), length(vm, original)) {
        let (copy, mut has_complained) = (vm.heap.duplicate(original), false);
        sort_holding(vm, copy, part, |vm, left, right| {
            let mut answer = ask(vm, &callback, left, right);
            if matches!(answer, Value::Bool(_)) && !std::mem::replace(&mut has_complained, true) {
                let advice = "return an integer less than, equal to, or greater than zero";
                let message = text!["Returning bool from comparison function is deprecated, ", advice];
                arguments.raise(vm, Level::DEPRECATED, message);
            }
            // `false` does not tell "before" from "equal", so the question is turned round.
            let direction = if answer == Value::Bool(false) { -1 } else { 1 };
            if direction < 0 {
                answer = ask(vm, &callback, right, left);
            }
            let order = vm.int_of(answer.or_null()).signum();
            vm.release(answer);
            direction * order
        });
        vm.put(Place::Referent(reference), Value::Array(copy));
    }
    Value::Bool(true)
}

fn ask(vm: &mut Vm, callback: &Callback, left: Value, right: Value) -> Value {
    if vm.version.lends_elements_to_callbacks() {
        return callback.call(vm, &[left, right]);
    }
    let pair = [left, right].map(|value| vm.heap.share(value));
    let answer = callback.call(vm, &pair);
    pair.into_iter().rev().for_each(|value| vm.release(value));
    answer
}
