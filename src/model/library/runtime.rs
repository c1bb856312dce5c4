//! The collector, memory, settings, constants, and the caller's own variables.

use super::{Arguments, Builtins};
use crate::{
    model::vm::{frame::Frame, prelude::*},
    zend::literal::Literal,
};

/// The settings that a script may change, as the model or its host follows them.
const FOLLOWED_SETTINGS: &[&str] = &[
    "display_errors",
    "error_reporting",
    "memory_limit",
    "precision",
    "serialize_precision",
    "zend.enable_gc",
    "zend.exception_ignore_args",
    "zend.exception_string_param_max_len",
];

pub const BUILTINS: Builtins = &[
    ("gc_collect_cycles", |vm, _| Value::Int(vm.collect_cycles().into())),
    ("gc_enabled", |vm, _| Value::Bool(vm.heap.collector.is_enabled)),
    ("gc_enable", |vm, _| change_setting(vm, "zend.enable_gc", b"1")),
    ("gc_disable", |vm, _| change_setting(vm, "zend.enable_gc", b"0")),
    ("gc_status", gc_status),
    ("memory_get_usage", memory_usage),
    ("ini_get", |vm, arguments| setting(vm, &String::from_utf8_lossy(&vm.text(arguments.id(0))))),
    ("ini_set", ini_set),
    ("define", define),
    ("defined", defined),
    ("constant", constant),
    ("exit", |vm, arguments| {
        if let Value::String(message) = arguments.get(0) {
            vm.print(&vm.text(message));
        }
        vm.throw_exit();
        Value::Null
    }),
    ("gettype", |vm, arguments| vm.interned(vm.legacy_type_name(arguments.get(0)))),
    ("get_defined_vars", |vm, arguments| {
        forbid_dynamic_call(vm, arguments).map_or(Value::Undefined, |()| {
            let symbols = vm.symbol_table();
            Value::Array(vm.heap.duplicate(symbols))
        })
    }),
    ("func_num_args", |vm, arguments| with_function_caller(vm, arguments, |vm| Value::Int(caller_argument_count(vm)))),
    ("func_get_args", |vm, arguments| with_function_caller(vm, arguments, |vm| vm.arguments_of(Vm::caller, 0))),
    ("func_get_arg", func_get_arg),
];

fn gc_status(vm: &mut Vm, _: &Arguments) -> Value {
    let collector = &vm.heap.collector;
    let int = |count: u32| Value::Int(count.into());
    let threshold = if collector.has_buffer { collector.buffer.threshold } else { 0 };
    let mut fields =
        vec![("runs", int(collector.runs)), ("collected", int(collector.collected)), ("threshold", int(threshold))];
    if vm.version.reports_collector_times() {
        let flags = [("running", collector.is_running), ("protected", !collector.has_buffer), ("full", false)];
        fields.splice(0..0, flags.map(|(name, flag)| (name, Value::Bool(flag))));
        fields.push(("buffer_size", int(if collector.has_buffer { collector.buffer.capacity() } else { 0 })));
    }
    fields.push(("roots", int(collector.buffer.count())));
    let mut capacity = 8;
    if vm.version.reports_collector_times() {
        fields.extend(
            ["application_time", "collector_time", "destructor_time", "free_time"].map(|name| (name, Value::Clock)),
        );
        capacity = 16;
    }
    let status = vm.heap.new_array(Table::new(Layout::Hashed, capacity));
    for (name, value) in fields {
        let name = vm.heap.new_string(name);
        vm.heap.insert(status, vm.heap.name_key(name), value);
        vm.release(Value::String(name));
    }
    Value::Array(status)
}

fn memory_usage(vm: &mut Vm, arguments: &Arguments) -> Value {
    // A debug build pads every block, and without its own allocator the engine counts nothing.
    let is_debug_build = !matches!(vm.host.constant(b"PHP_DEBUG"), Some(Literal::Int(0) | Literal::Bool(false)));
    if is_debug_build
        || arguments.flag(0) == Some(true)
        || vm.ask(Operation::Call("memory_get_usage"), &[]) == Some(Plain::Int(0))
    {
        return vm.unsupported("memory_get_usage() of chunks, in a debug build, or without the engine's allocator");
    }
    vm.usage()
}

/// A value that a script has set is shared with it; one from start-up is copied.
fn setting(vm: &mut Vm, name: &str) -> Value {
    if let Some(&value) = vm.library.settings.get(name) {
        return if vm.constant_text(value).len() > 1 {
            vm.heap.share(value)
        } else {
            vm.interned(&*vm.constant_text(value))
        };
    }
    vm.host.setting(name).map_or(Value::Bool(false), |value| vm.interned(value))
}

fn change_setting(vm: &mut Vm, name: &str, value: &[u8]) -> Value {
    let accepted = vm.ask(Operation::Call("ini_set"), &[Plain::String(name.into()), Plain::String(value.into())]);
    if name == "zend.enable_gc" {
        vm.heap.collector.is_enabled = vm.is_enabled(name);
        vm.heap.collector.has_buffer |= vm.heap.collector.is_enabled;
    } else if name == "error_reporting" {
        vm.diagnostics.reporting = vm.int_setting(name).unwrap_or(0);
    }
    if accepted == Some(Plain::Bool(false)) { Value::Bool(false) } else { Value::Null }
}

/// The model has no allocator to run out of.
fn is_ample(limit: &[u8]) -> bool {
    let megabytes = |digits| String::from_utf8_lossy(digits).parse::<u64>().is_ok_and(|size| size >= 128);
    matches!(limit, b"-1" | [.., b'G' | b'g']) || matches!(limit, [digits @ .., b'M' | b'm'] if megabytes(digits))
}

fn ini_set(vm: &mut Vm, arguments: &Arguments) -> Value {
    let name = vm.text(arguments.id(0));
    let Some(&name) = FOLLOWED_SETTINGS.iter().find(|followed| followed.as_bytes() == &*name) else {
        return vm.unsupported(text!["ini_set('", name, "')"]);
    };
    if name == "memory_limit" && !is_ample(&vm.text_of(arguments.get(1))) {
        return vm.unsupported("a memory_limit below the default");
    }
    let (old, new) = (setting(vm, name), vm.stringify(arguments.get(1)));
    if change_setting(vm, name, &vm.text(new)) == Value::Bool(false) {
        return vm.unsupported("a value that a setting rejects");
    }
    let replaced = vm.library.settings.insert(name, Value::String(new));
    vm.release(replaced.unwrap_or_default());
    old
}

fn define(vm: &mut Vm, arguments: &Arguments) -> Value {
    let name = vm.text(arguments.id(0));
    if name.contains(&b':') || arguments.flag(2) == Some(true) {
        return vm.unsupported("define() of a class constant or without regard to case");
    }
    let value = match arguments.get(1) {
        Value::Array(array) if vm.heap.cell(array).is_counted() => constant_array(vm, array),
        value => vm.heap.share(value),
    };
    let is_new = vm.define_constant(&name, value);
    // The table of constants holds the name.
    if is_new {
        vm.heap.hold(arguments.id(0));
    }
    Value::Bool(is_new)
}

/// A constant's array is a deep copy without references.
fn constant_array(vm: &mut Vm, array: Id) -> Value {
    let copied = vm.visiting(array, |vm| {
        let copy = vm.heap.new_array(Table::new(Layout::Unallocated, vm.heap.table(array).count()));
        for (key, value) in vm.heap.entries(array) {
            let value = match vm.heap.deref(value) {
                Value::Array(inner) if vm.heap.cell(inner).is_counted() => constant_array(vm, inner),
                value => vm.heap.share(value),
            };
            vm.heap.insert(copy, key, value);
        }
        Value::Array(copy)
    });
    copied.unwrap_or_else(|| vm.unsupported("define() of an array that contains itself"))
}

fn defined(vm: &mut Vm, arguments: &Arguments) -> Value {
    let name = vm.text(arguments.id(0));
    let Some((class, own)) = bstr::ByteSlice::rsplit_once_str(&name[..], "::") else {
        return Value::Bool(vm.find_constant(&name).is_some());
    };
    let is_relative = [&b"self"[..], b"parent", b"static"].iter().any(|word| class.eq_ignore_ascii_case(word));
    let (name, scope) = (vm.heap.new_string(class), vm.scope());
    let class = if is_relative { vm.resolve_class(name, scope) } else { vm.autoload(name) };
    let constants = class.iter().filter(|class| !class.is(Modifiers::TRAIT)).flat_map(|class| &class.class.constants);
    let is_defined = constants.filter(|constant| *constant.name == *own).any(|constant| {
        vm.may_access(constant.modifiers, constant.class, constant.class, scope)
            && vm.constant_value(constant, own).is_some()
    });
    vm.release(Value::String(name));
    Value::Bool(is_defined)
}

fn constant(vm: &mut Vm, arguments: &Arguments) -> Value {
    let name = vm.text(arguments.id(0));
    let Some((class, own)) = bstr::ByteSlice::rsplit_once_str(&name[..], "::") else {
        return vm.require_constant(&name, false);
    };
    let (class, scope) = (vm.heap.new_string(class.strip_prefix(b"\\").unwrap_or(class)), vm.scope());
    let value = vm.resolve_class(class, scope).map_or(Value::Undefined, |class| vm.class_constant(&class, own, scope));
    vm.release(Value::String(class));
    value
}

/// Functions that reach into their caller must be called by name.
pub(super) fn forbid_dynamic_call(vm: &mut Vm, arguments: &Arguments) -> Option<()> {
    if vm.frame().call.is_dynamic {
        vm.throw_error(text!["Cannot call ", arguments.callee.routine.name(), "() dynamically"]);
    }
    (!vm.has_failed()).then_some(())
}

fn caller_argument_count(vm: &Vm) -> i64 {
    vm.caller().map_or(0, |caller| caller.argument_count as i64)
}

fn with_function_caller(vm: &mut Vm, arguments: &Arguments, work: impl FnOnce(&mut Vm) -> Value) -> Value {
    if vm.caller().is_some_and(Frame::is_top_level) {
        let name = arguments.callee.routine.name();
        let problem = if name == b"func_num_args" {
            "must be called from a function context"
        } else {
            "cannot be called from the global scope"
        };
        vm.throw_error(text![name, "() ", problem]);
        return Value::Undefined;
    }
    forbid_dynamic_call(vm, arguments).map_or(Value::Undefined, |()| work(vm))
}

fn func_get_arg(vm: &mut Vm, arguments: &Arguments) -> Value {
    let index = arguments.int(0).unwrap_or_default();
    if index < 0 {
        return arguments.reject(vm, "ValueError", 0, "must be greater than or equal to 0");
    }
    with_function_caller(vm, arguments, |vm| {
        if index >= caller_argument_count(vm) {
            let limit = "must be less than the number of the arguments passed to the currently executed function";
            return arguments.reject(vm, "ValueError", 0, limit);
        }
        let value = vm.caller().map(|caller| caller.argument(&vm.heap, index as usize));
        vm.heap.share_value(value.unwrap_or_default())
    })
}
