//! The internal pointer, and `array_walk`.

use super::{Arguments, Builtins, callback::Callback};
use crate::model::{
    core::Cursor,
    vm::{classes::Family, prelude::*},
};

pub const BUILTINS: Builtins = &[
    ("current", current),
    ("pos", current),
    ("key", |vm, arguments| {
        let entry = pointed_table(vm, arguments, false).and_then(|table| pointed_entry(vm, table, forward));
        entry.map_or(Value::Null, |(key, _)| vm.heap.share(key.value()))
    }),
    ("reset", |vm, arguments| point(vm, arguments, |table| table.seek(0), forward)),
    ("end", |vm, arguments| point(vm, arguments, |table| before(table, table.used()), backward)),
    ("next", |vm, arguments| point(vm, arguments, forward, forward)),
    ("prev", |vm, arguments| point(vm, arguments, backward, backward)),
    ("array_walk", |vm, arguments| start_walk(vm, arguments, false)),
    ("array_walk_recursive", |vm, arguments| start_walk(vm, arguments, true)),
];

/// Where the pointer goes. `None` is past the end.
type Move = fn(&Table) -> Option<u32>;

fn before(table: &Table, position: u32) -> Option<u32> {
    (0..position).rfind(|&position| table.at(position).is_some())
}

fn forward(table: &Table) -> Option<u32> {
    table.seek(table.seek(table.pointer)? + 1)
}

fn backward(table: &Table) -> Option<u32> {
    before(table, Some(table.pointer).filter(|&pointer| pointer < table.used())?)
}

fn move_pointer(table: &mut Table, step: Move) {
    table.pointer = step(table).unwrap_or(table.used());
}

fn has_plain_properties(vm: &mut Vm, object: Id) -> bool {
    let is_plain =
        matches!(vm.class_of(object).family, Family::Plain | Family::Throwable | Family::Closure | Family::Generator);
    if !is_plain {
        vm.unsupported("walking the properties of an internal object");
    }
    is_plain
}

fn pointed_table(vm: &mut Vm, arguments: &Arguments, will_move: bool) -> Option<Id> {
    let subject = vm.heap.deref(arguments.get(0));
    let Value::Object(object) = subject else { return subject.as_array() };
    arguments.raise(vm, Level::DEPRECATED, text!["Calling ", arguments.name(), "() on an object is deprecated"]);
    if vm.heap.deref(arguments.get(0)) != subject {
        vm.unsupported("an error handler that replaces the object whose pointer moves");
        return None;
    }
    if will_move {
        vm.own_property_table(object);
    }
    has_plain_properties(vm, object).then(|| vm.property_table(object))
}

/// The pointer passes over properties that have no value.
fn pointed_entry(vm: &mut Vm, array: Id, step: Move) -> Option<(Key, Value)> {
    loop {
        let table = vm.heap.table(array);
        let (key, value) = table.at(table.seek(table.pointer)?)?.clone();
        let value = vm.heap.direct_value(value);
        if value.is_defined() {
            return Some((key, value));
        }
        move_pointer(vm.heap.table_mut(array), step);
    }
}

fn pointed_value(vm: &mut Vm, table: Option<Id>, step: Move) -> Value {
    let entry = table.and_then(|table| pointed_entry(vm, table, step));
    entry.map_or(Value::Bool(false), |(_, value)| vm.heap.share_value(value))
}

fn current(vm: &mut Vm, arguments: &Arguments) -> Value {
    let table = pointed_table(vm, arguments, false);
    pointed_value(vm, table, forward)
}

fn point(vm: &mut Vm, arguments: &Arguments, first: Move, further: Move) -> Value {
    let table = pointed_table(vm, arguments, true).filter(|&table| vm.heap.table(table).count() > 0);
    table.into_iter().for_each(|table| move_pointer(vm.heap.table_mut(table), first));
    pointed_value(vm, table.filter(|_| vm.frame().wants_result), further)
}

struct Walk {
    callback: Callback,
    extra: Value,
    is_recursive: bool,
}

fn start_walk(vm: &mut Vm, arguments: &Arguments, is_recursive: bool) -> Value {
    let Value::Reference(subject) = arguments.get(0) else { return vm.unsupported("array_walk() over a value") };
    if let Value::Object(object) = vm.heap.deref(arguments.get(0)) {
        has_plain_properties(vm, object);
    }
    if let Some(callback) = Callback::new(vm, arguments, 1) {
        Walk { callback, extra: arguments.get(2), is_recursive }.over(vm, Place::Referent(subject));
    }
    Value::Bool(true)
}

fn walked_table(vm: &mut Vm, subject: Place) -> Option<Id> {
    match vm.heap.get(subject) {
        Value::Object(object) => Some(vm.property_table(object)),
        other => other.as_array(),
    }
}

/// Where a walk goes on after its callback. In a table that it has not seen, that is at the internal pointer.
fn resume(vm: &mut Vm, subject: Place, cursor: Cursor) -> Option<(Id, u32)> {
    let Some(mut table) = walked_table(vm, subject) else {
        vm.throw_type_error(text!["Iterated value is no longer an array or object"]);
        return None;
    };
    if let Some(&mut position) = vm.heap.table_mut(table).cursor_mut(cursor) {
        return Some((table, position));
    }
    if vm.heap.get(subject).as_array().is_some() {
        table = vm.heap.separate_array(subject);
    }
    Some((table, vm.heap.table(table).pointer))
}

impl Walk {
    /// Every element becomes a reference, and stays one.
    fn over(&self, vm: &mut Vm, subject: Place) {
        let Some(first) = walked_table(vm, subject).filter(|&table| vm.heap.table(table).count() > 0) else { return };
        vm.heap.share(self.extra);
        let mut next = Some((first, 0));
        while let Some((table, from)) = next.filter(|_| !vm.has_failed())
            && let Some(position) = vm.heap.table(table).seek(from)
        {
            let place = vm.heap.direct(Place::Element(table, position));
            let following = vm.heap.table(table).seek(position + 1).unwrap_or(vm.heap.table(table).used());
            if !vm.heap.get(place).is_defined() {
                next = Some((table, following));
                continue;
            }
            let key = vm.heap.table(table).at(position).map_or(Value::Null, |entry| entry.0.value());
            let cursor = vm.heap.open_cursor(table, following);
            vm.heap.share(key);
            self.visit(vm, place, key);
            vm.release(key);
            next = resume(vm, subject, cursor);
            vm.heap.close_cursor(cursor);
        }
        vm.release(self.extra);
    }

    fn visit(&self, vm: &mut Vm, place: Place, key: Value) {
        if let Place::Property(object, slot) = place
            && let Some(property) = vm.typed_property(object, slot)
            && !matches!(vm.heap.get(place), Value::Reference(_))
        {
            if property.modifiers.contains(Modifiers::READONLY) {
                vm.unsupported("array_walk() over a readonly property");
            }
            vm.constrain(place, &property);
        }
        let element = vm.heap.share_reference(place);
        let referent = vm.heap.deref_place(place);
        if self.is_recursive && vm.heap.get(referent).as_array().is_some() {
            let inner = vm.heap.separate_array(referent);
            if vm.visiting(inner, |vm| self.over(vm, referent)).is_none() {
                vm.throw_error(text!["Recursion detected"]);
                return vm.release_temporary(element);
            }
        } else {
            let values = [element, key, self.extra];
            let result = self.callback.call(vm, &values[..if self.extra.is_defined() { 3 } else { 2 }]);
            vm.release(result);
        }
        vm.release(element);
    }
}
