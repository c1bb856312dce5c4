//! Streams as resources: their handles and lifetimes, and not their contents.

use super::{Arguments, Builtins};
use crate::model::{
    core::{Body, Resource},
    vm::prelude::*,
};

pub const BUILTINS: Builtins = &[
    ("fopen", open),
    ("fclose", |vm, arguments| {
        let Some(stream) = resource(vm, arguments) else { return Value::Undefined };
        if vm.heap.resource_mut(stream).kind.take().is_none() {
            let problem = if vm.version.names_closed_streams() {
                return arguments.reject(vm, "TypeError", 0, "must be an open stream resource");
            } else {
                "fclose(): supplied resource is not a valid stream resource"
            };
            vm.throw_type_error(text![problem]);
        }
        Value::Bool(true)
    }),
    ("get_resource_id", |vm, arguments| {
        resource(vm, arguments).map_or(Value::Undefined, |id| Value::Int(vm.heap.resource(id).handle.into()))
    }),
    ("get_resource_type", |vm, arguments| {
        resource(vm, arguments).map_or(Value::Undefined, |id| vm.string(vm.heap.resource(id).kind.unwrap_or("Unknown")))
    }),
];

/// They have the first handles.
const STANDARD: [&[u8]; 3] = [b"STDIN", b"STDOUT", b"STDERR"];

#[derive(Default)]
pub struct Streams {
    /// Held, from their first use on.
    standard: [Option<Id>; 3],
    /// The handles given out after the standard ones. None is given out twice.
    issued: u32,
}

fn new_stream(vm: &mut Vm, handle: u32) -> Id {
    vm.heap.allocate(Flags::empty(), Body::Resource(Resource { handle, kind: Some("stream") }))
}

/// Borrowed.
pub fn standard(vm: &mut Vm, name: &[u8]) -> Option<Value> {
    let index = STANDARD.iter().position(|&standard| standard == name)?;
    let stream = vm.library.streams.standard[index].unwrap_or_else(|| {
        vm.forget_usage();
        new_stream(vm, index as u32 + 1)
    });
    vm.library.streams.standard[index] = Some(stream);
    Some(Value::Resource(stream))
}

/// Signatures cannot ask for a resource.
fn resource(vm: &mut Vm, arguments: &Arguments) -> Option<Id> {
    if let Value::Resource(resource) = arguments.get(0) {
        return Some(resource);
    }
    arguments.reject_type(vm, 0, "resource");
    None
}

fn open(vm: &mut Vm, arguments: &Arguments) -> Value {
    let (path, mode) = (vm.text(arguments.id(0)), vm.text(arguments.id(1)));
    let script = vm.frames.first().and_then(|main| main.routine().file);
    let is_script = script.is_some_and(|script| *vm.heap.text(script) == path) && matches!(&*mode, b"r" | b"rb");
    let mut says = |question| vm.compute(Operation::Call(question), &[arguments.get(0)]) == Value::Bool(true);
    let handles = match &*path {
        _ if arguments.rest(2).iter().any(|option| option.is_set()) => None,
        b"php://memory" | b"php://output" => Some(1),
        // It wraps a stream in memory, which has the next handle.
        b"php://temp" => Some(2),
        _ if is_script && !says("file_exists") => Some(0),
        _ => (is_script && says("is_readable")).then_some(1),
    };
    let Some(handles) = handles else {
        return vm.unsupported("fopen() with options, or of anything but memory, the output or the script");
    };
    // The first call creates the default context, which is a resource too.
    let taken = vm.library.streams.issued.max(1);
    vm.library.streams.issued = taken + handles;
    if handles == 0 {
        vm.warn(text!["fopen(", path, "): Failed to open stream: No such file or directory"]);
        return Value::Bool(false);
    }
    Value::Resource(new_stream(vm, STANDARD.len() as u32 + taken + 1))
}
