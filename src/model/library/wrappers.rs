//! The methods of `ArrayObject` and `ArrayIterator`. Those that both have are listed once.

use super::{
    Arguments, Builtins,
    tables::{copy_entries, length, sized},
};
use crate::model::vm::prelude::*;

pub const BUILTINS: Builtins = &[
    ("arrayobject::__construct", construct),
    ("arrayobject::__debuginfo", debug_info),
    ("arrayobject::count", |vm, arguments| Value::Int(length(vm, vm.wrapped_array(arguments.this())) as i64)),
    ("arrayobject::getarraycopy", |vm, arguments| Value::Array(vm.heap.duplicate(vm.wrapped_array(arguments.this())))),
    ("arrayobject::offsetexists", |vm, arguments| {
        Value::Bool(vm.find_wrapped(arguments.this(), arguments.get(0)).is_some())
    }),
    ("arrayobject::offsetget", |vm, arguments| vm.read_wrapped(arguments.this(), Some(arguments.get(0)), Access::Read)),
    ("arrayobject::offsetset", |vm, arguments| {
        vm.write_wrapped(arguments.this(), Some(arguments.get(0)), arguments.get(1));
        Value::Null
    }),
    ("arrayobject::offsetunset", |vm, arguments| {
        vm.remove_wrapped(arguments.this(), arguments.get(0));
        Value::Null
    }),
    ("arrayobject::append", |vm, arguments| {
        vm.write_dimension(arguments.this(), None, arguments.get(0));
        Value::Null
    }),
    ("arrayobject::getiterator", |vm, arguments| {
        let class = vm.builtin_class("ArrayIterator");
        let iterator = vm.heap.new_object(class.id(), Vec::new());
        let storage = vm.heap.share(Value::Object(arguments.this()));
        vm.wrap_storage(iterator, storage);
        Value::Object(iterator)
    }),
    ("arrayiterator::rewind", |vm, arguments| {
        vm.move_wrapper_to(arguments.this(), 0);
        Value::Null
    }),
    ("arrayiterator::next", |vm, arguments| {
        vm.advance_wrapper(arguments.this());
        Value::Null
    }),
    ("arrayiterator::valid", |vm, arguments| Value::Bool(vm.wrapper_entry(arguments.this()).is_some())),
    ("arrayiterator::key", |vm, arguments| {
        vm.wrapper_entry(arguments.this()).map_or(Value::Null, |(key, _)| vm.heap.share(key.value()))
    }),
    ("arrayiterator::current", |vm, arguments| {
        vm.wrapper_entry(arguments.this()).map_or(Value::Null, |(_, place)| vm.heap.share_value(vm.heap.get(place)))
    }),
];

/// An array that anyone else holds is copied at once.
fn construct(vm: &mut Vm, arguments: &Arguments) -> Value {
    let storage = match *arguments.rest(0) {
        [] => return Value::Null,
        [Value::Array(array)] | [Value::Array(array), Value::Int(0)] => {
            let cell = vm.heap.cell(array);
            if cell.is_counted() && cell.refcount == 1 { vm.heap.hold(array) } else { vm.heap.duplicate(array) }
        }
        _ => return vm.unsupported("an ArrayObject or ArrayIterator with options, or over an object"),
    };
    vm.wrap_storage(arguments.this(), Value::Array(storage));
    Value::Null
}

/// The properties, and the storage as if it were a private one.
fn debug_info(vm: &mut Vm, arguments: &Arguments) -> Value {
    let (object, properties) = (arguments.this(), vm.property_table(arguments.this()));
    let result = sized(vm, length(vm, properties) + 1);
    copy_entries(vm, result, vm.heap.entries(properties), true);
    let base = if vm.is_instance(object, "ArrayIterator") { "ArrayIterator" } else { "ArrayObject" };
    let name = vm.heap.new_string(text!["\0", base, "\0storage"]);
    copy_entries(vm, result, [(vm.heap.name_key(name), vm.wrappers[&object].storage)], true);
    vm.release(Value::String(name));
    Value::Array(result)
}
