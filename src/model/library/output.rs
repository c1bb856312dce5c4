//! Output buffers without callbacks.

use super::{Arguments, Builtins};
use crate::model::vm::prelude::*;

pub const BUILTINS: Builtins = &[
    ("ob_start", |vm, arguments| {
        if arguments.rest(0).iter().any(|option| option.is_set()) {
            return vm.unsupported("ob_start() with a callback or options");
        }
        vm.library.output_buffers.push(Vec::new());
        Value::Bool(true)
    }),
    ("ob_get_level", |vm, _| Value::Int(vm.library.output_buffers.len() as i64)),
    ("ob_get_length", |vm, _| {
        vm.library.output_buffers.last().map_or(Value::Bool(false), |buffer| Value::Int(buffer.len() as i64))
    }),
    ("ob_get_contents", |vm, _| contents(vm, vm.library.output_buffers.last().cloned())),
    ("ob_get_clean", |vm, _| {
        let buffer = vm.library.output_buffers.pop();
        contents(vm, buffer)
    }),
    ("ob_get_flush", |vm, arguments| {
        let buffer = end(vm, arguments, "delete and flush", true);
        contents(vm, buffer)
    }),
    ("ob_end_clean", |vm, arguments| Value::Bool(end(vm, arguments, "delete", false).is_some())),
    ("ob_end_flush", |vm, arguments| Value::Bool(end(vm, arguments, "delete and flush", true).is_some())),
    ("ob_clean", |vm, arguments| restart(vm, arguments, "delete", false)),
    ("ob_flush", |vm, arguments| restart(vm, arguments, "flush", true)),
];

fn contents(vm: &mut Vm, buffer: Option<Vec<u8>>) -> Value {
    match buffer {
        Some(text) if text.is_empty() => vm.interned(""),
        Some(text) => vm.string(text),
        None => Value::Bool(false),
    }
}

/// Removes the innermost buffer, or complains that there is none to `verb`.
fn end(vm: &mut Vm, arguments: &Arguments, verb: &str, is_flushed: bool) -> Option<Vec<u8>> {
    let buffer = vm.library.output_buffers.pop();
    match &buffer {
        Some(text) if is_flushed => vm.print(text),
        Some(_) => {}
        None => {
            let message = text!["Failed to ", verb, " buffer. No buffer to ", verb.replace("and", "or")];
            arguments.raise(vm, Level::NOTICE, message);
        }
    }
    buffer
}

fn restart(vm: &mut Vm, arguments: &Arguments, verb: &str, is_flushed: bool) -> Value {
    let was_open = end(vm, arguments, verb, is_flushed).is_some();
    vm.library.output_buffers.extend(was_open.then(Vec::new));
    Value::Bool(was_open)
}
