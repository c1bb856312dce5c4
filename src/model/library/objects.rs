//! The methods of `Generator`, `WeakReference`, `WeakMap` and `SensitiveParameterValue`.

use super::{Arguments, Builtins};
use crate::model::vm::{generators::Slots, prelude::*};

pub const BUILTINS: Builtins = &[
    ("generator::current", |vm, arguments| yielded(vm, arguments.this(), Slots::value)),
    ("generator::key", |vm, arguments| yielded(vm, arguments.this(), Slots::key)),
    ("generator::valid", |vm, arguments| Value::Bool(vm.is_generator_valid(arguments.this()))),
    ("generator::next", |vm, arguments| {
        vm.advance_generator(arguments.this());
        Value::Null
    }),
    ("generator::rewind", |vm, arguments| {
        vm.rewind_generator(arguments.this());
        Value::Null
    }),
    ("generator::send", |vm, arguments| {
        vm.start_generator(arguments.this());
        if !vm.has_failed() {
            vm.send(arguments.this(), arguments.get(0));
        }
        yielded(vm, arguments.this(), Slots::value)
    }),
    ("generator::throw", |vm, arguments| {
        let exception = vm.heap.hold(arguments.id(0));
        vm.yielder(arguments.this());
        vm.throw(exception);
        vm.resume(arguments.this());
        yielded(vm, arguments.this(), Slots::value)
    }),
    ("generator::getreturn", get_return),
    ("weakreference::create", |vm, arguments| {
        vm.weak_reference_to(arguments.id(0)).map_or(Value::Undefined, Value::Object)
    }),
    ("weakreference::get", |vm, arguments| {
        vm.heap.share(vm.weak.referents.get(&arguments.this()).map_or(Value::Null, |&referent| Value::Object(referent)))
    }),
    ("weakreference::__construct", |vm, _| {
        vm.throw_error(text![
            "Direct instantiation of WeakReference is not allowed, use WeakReference::create instead"
        ]);
        Value::Null
    }),
    ("weakmap::count", |vm, arguments| Value::Int(vm.weak_count(arguments.this()).into())),
    ("weakmap::offsetexists", |vm, arguments| Value::Bool(vm.has_dimension(arguments.this(), arguments.get(0), false))),
    ("weakmap::offsetget", |vm, arguments| {
        let entry = vm.weak_entry(arguments.this(), Some(arguments.get(0)), Access::Read);
        entry.map_or(Value::Undefined, |entry| vm.heap.share(vm.heap.get(entry)))
    }),
    ("weakmap::offsetset", |vm, arguments| {
        vm.set_weak_entry(arguments.this(), Some(arguments.get(0)), arguments.get(1));
        Value::Null
    }),
    ("weakmap::offsetunset", |vm, arguments| {
        vm.remove_weak_entry(arguments.this(), arguments.get(0));
        Value::Null
    }),
    ("sensitiveparametervalue::getvalue", |vm, arguments| vm.heap.share(vm.heap.object(arguments.this()).slots[0])),
    ("sensitiveparametervalue::__construct", |vm, arguments| {
        let name = vm.heap.intern(b"value");
        vm.set_property(arguments.this(), name, arguments.get(0));
        Value::Null
    }),
];

fn yielded(vm: &mut Vm, generator: Id, slot: fn(Slots) -> Place) -> Value {
    if vm.has_failed() || !vm.is_generator_valid(generator) {
        return Value::Null;
    }
    let place = slot(vm.yielder(generator));
    vm.heap.share_value(vm.heap.get(place))
}

fn get_return(vm: &mut Vm, arguments: &Arguments) -> Value {
    vm.start_generator(arguments.this());
    let result = vm.heap.get(vm.generators[&arguments.this()].slots.result());
    if !result.is_defined() && !vm.has_failed() {
        vm.throw_new("Exception", text!["Cannot get return value of a generator that hasn't returned"]);
    }
    vm.heap.share(result)
}
