//! `array_multisort`, which sorts rows that run across several arrays.

use super::{
    Arguments, Builtins,
    hybrid_sort::{self, Sortable},
    sorting::{Collation, IGNORES_CASE},
    tables::renumbered,
};
use crate::model::vm::prelude::*;

pub const BUILTINS: Builtins = &[("array_multisort", multisort)];

const DESCENDING: i64 = 3;
const ASCENDING: i64 = 4;

struct Column {
    array: Id,
    entries: Vec<(Key, Value)>,
    order: Option<i64>,
    flags: Option<i64>,
}

struct Rows<'a, 'vm> {
    vm: &'a mut Vm<'vm>,
    columns: &'a [Column],
    ranks: Vec<usize>,
}

impl Sortable for Rows<'_, '_> {
    fn follows(&mut self, left: usize, right: usize) -> bool {
        let (left, right) = (self.ranks[left], self.ranks[right]);
        let mut orders = self.columns.iter().map(|Column { entries, order, flags, .. }| {
            let direction = if *order == Some(DESCENDING) { -1 } else { 1 };
            direction * Collation(flags.unwrap_or(0)).compare(self.vm, entries[left].1, entries[right].1)
        });
        orders.find(|&order| order != 0).map_or(left > right, |order| order > 0)
    }

    fn swap(&mut self, left: usize, right: usize) {
        self.ranks.swap(left, right);
    }
}

fn own_array(vm: &mut Vm, arguments: &Arguments, index: usize) -> Id {
    if let Value::Reference(reference) = arguments.get(index) {
        return vm.heap.separate_array(Place::Referent(reference));
    }
    let array = vm.heap.separate(arguments.id(index));
    vm.frame_mut().call.arguments[index] = Value::Array(array);
    array
}

/// Each array may be followed by one order and one kind of comparison.
fn columns(vm: &mut Vm, arguments: &Arguments) -> Result<Vec<Column>, (&'static str, usize, &'static str)> {
    let mut columns: Vec<Column> = Vec::new();
    for (index, &argument) in arguments.rest(0).iter().enumerate() {
        match vm.heap.deref(argument) {
            Value::Array(_) => {
                let array = own_array(vm, arguments, index);
                columns.push(Column { array, entries: vm.heap.entries(array), order: None, flags: None });
            }
            Value::Int(flag) => {
                let option = match flag & !IGNORES_CASE {
                    DESCENDING | ASCENDING => columns.last_mut().map(|column| &mut column.order),
                    0..=6 => columns.last_mut().map(|column| &mut column.flags),
                    _ => return Err(("ValueError", index, "must be a valid sort flag")),
                };
                let problem = "must be an array or a sort flag that has not already been specified";
                *option.filter(|option| option.is_none()).ok_or(("TypeError", index, problem))? = Some(flag);
            }
            _ => return Err(("TypeError", index, "must be an array or a sort flag")),
        }
    }
    Ok(columns)
}

fn multisort(vm: &mut Vm, arguments: &Arguments) -> Value {
    let columns = match columns(vm, arguments) {
        Ok(columns) => columns,
        Err((class, index, problem)) => return arguments.reject(vm, class, index, problem),
    };
    let count = columns[0].entries.len();
    if columns.iter().any(|column| column.entries.len() != count) {
        vm.throw_new("ValueError", text!["Array sizes are inconsistent"]);
        return Value::Undefined;
    }
    if count == 0 {
        return Value::Bool(true);
    }
    let arrays = columns.iter().map(|column| Value::Array(column.array));
    let held: Vec<_> = arrays.filter(|_| vm.version.holds_multisorted_arrays()).collect();
    held.iter().for_each(|&array| _ = vm.heap.share(array));
    let mut rows = Rows { vm, columns: &columns, ranks: (0..count).collect() };
    hybrid_sort::sort(&mut rows, 0..count);
    let ranks = rows.ranks;
    held.into_iter().for_each(|array| vm.release(array));
    if vm.has_failed() {
        return Value::Bool(true);
    }
    for Column { array, entries, .. } in columns {
        if !vm.heap.is_live(array) || vm.heap.table(array).count() as usize != count {
            return vm.unsupported("a comparison that changes an array under array_multisort()");
        }
        let has_names = entries.iter().any(|entry| matches!(entry.0, Key::String(..)));
        let table = vm.heap.table_mut(array);
        let mut sorted =
            Table::with_capacity(if has_names { Layout::Hashed } else { Layout::Packed }, table.capacity());
        for (key, value) in ranks.iter().map(|&rank| entries[rank].clone()) {
            sorted.push(Some((renumbered(&sorted, key), value)));
        }
        (sorted.next_index, sorted.cursors) = (count as i64, std::mem::take(&mut table.cursors));
        *table = sorted;
    }
    Value::Bool(true)
}
