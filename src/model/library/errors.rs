//! Error and exception handlers, and backtraces.

use super::{Arguments, Builtins, throwables::trace_text};
use crate::model::vm::{diagnostics::Handlers, prelude::*, trace::TraceOptions};

const PROVIDE_OBJECT: i64 = 1;
const IGNORE_ARGS: i64 = 2;

pub const BUILTINS: Builtins = &[
    ("error_reporting", |vm, arguments| {
        let old = vm.diagnostics.reporting;
        vm.diagnostics.reporting = arguments.int(0).unwrap_or(old);
        Value::Int(old)
    }),
    ("set_error_handler", |vm, arguments| set_handler(vm, arguments, |vm| &mut vm.diagnostics.error_handlers)),
    ("set_exception_handler", |vm, arguments| set_handler(vm, arguments, |vm| &mut vm.diagnostics.exception_handlers)),
    ("restore_error_handler", |vm, _| restore_handler(vm, |vm| &mut vm.diagnostics.error_handlers)),
    ("restore_exception_handler", |vm, _| restore_handler(vm, |vm| &mut vm.diagnostics.exception_handlers)),
    ("error_get_last", |vm, _| {
        let Some(last) = &vm.diagnostics.last else { return Value::Null };
        let (level, line) = (Value::Int(last.level.0), Value::Int(last.line.into()));
        let fields = [("type", level), ("message", last.message), ("file", last.file), ("line", line)];
        let fields = fields.map(|(name, value)| (name, vm.heap.share(value)));
        Value::Array(vm.row_of(fields.to_vec()))
    }),
    ("error_clear_last", |vm, _| {
        let last = vm.diagnostics.last.take();
        last.into_iter().flat_map(|last| [last.message, last.file]).for_each(|string| vm.release(string));
        Value::Null
    }),
    ("trigger_error", trigger_error),
    ("user_error", trigger_error),
    ("debug_backtrace", |vm, arguments| Value::Array(backtrace(vm, arguments, PROVIDE_OBJECT))),
    ("debug_print_backtrace", |vm, arguments| {
        let trace = backtrace(vm, arguments, 0);
        let text = trace_text(vm, trace);
        vm.print(&text);
        vm.release(Value::Array(trace));
        Value::Null
    }),
    ("assert", assert),
];

type Select = for<'a> fn(&'a mut Vm<'_>) -> &'a mut Handlers;

fn set_handler(vm: &mut Vm, arguments: &Arguments, handlers: Select) -> Value {
    if arguments.get(0).is_set() && arguments.callback(vm, 0).is_none() {
        return Value::Undefined;
    }
    let handler = if arguments.get(0).is_set() { vm.heap.share(arguments.get(0)) } else { Value::Undefined };
    let old = std::mem::replace(&mut handlers(vm).current, (handler, arguments.int(1).unwrap_or(-1)));
    handlers(vm).previous.push(old);
    vm.heap.share(old.0)
}

fn restore_handler(vm: &mut Vm, handlers: Select) -> Value {
    let (current, _) = std::mem::take(&mut handlers(vm).current);
    vm.release(current);
    handlers(vm).current = handlers(vm).previous.pop().unwrap_or_default();
    Value::Bool(true)
}

fn trigger_error(vm: &mut Vm, arguments: &Arguments) -> Value {
    let level = arguments.int(1).unwrap_or(1024);
    if ![256, 512, 1024, 16384].contains(&level) {
        let levels = "must be one of E_USER_ERROR, E_USER_WARNING, E_USER_NOTICE, or E_USER_DEPRECATED";
        return arguments.reject(vm, "ValueError", 1, levels);
    }
    if level == 256 && vm.version.deprecates_user_errors() {
        let advice = "throw an exception or call exit with a string message instead";
        vm.deprecate(text!["Passing E_USER_ERROR to trigger_error() is deprecated since 8.4, ", advice]);
    }
    if !vm.has_failed() {
        vm.report_string(level, arguments.get(0), None);
    }
    Value::Bool(true)
}

fn backtrace(vm: &mut Vm, arguments: &Arguments, default: i64) -> Id {
    let options = arguments.int(0).unwrap_or(default);
    vm.backtrace(TraceOptions {
        has_arguments: options & IGNORE_ARGS == 0,
        has_objects: options & PROVIDE_OBJECT != 0,
        skips_current: true,
        limit: arguments.int(1).unwrap_or(0) as usize,
    })
}

fn assert(vm: &mut Vm, arguments: &Arguments) -> Value {
    if vm.is_true(arguments.get(0)) {
        return Value::Bool(true);
    }
    match arguments.get(1) {
        _ if !vm.is_enabled("assert.exception") || !vm.is_enabled("assert.active") => {
            return vm.unsupported("a failed assertion that does not throw");
        }
        Value::Object(exception) => {
            vm.heap.hold(exception);
            vm.throw(exception);
        }
        description => {
            let message = description.as_string().map_or_else(Vec::new, |message| vm.text(message).to_vec());
            vm.throw_new("AssertionError", message);
            if let Some(error) = vm.exception {
                if !description.is_set() {
                    let empty = vm.interned("");
                    vm.put(vm.exception_slot(error, "message"), empty);
                }
                vm.put(vm.exception_slot(error, "code"), Value::Int(1));
            }
        }
    }
    Value::Undefined
}
