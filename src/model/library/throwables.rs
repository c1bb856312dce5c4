//! The methods of `Exception`, `Error` and `ErrorException`.

use super::{Arguments, Builtins};
use crate::model::vm::prelude::*;

pub const BUILTINS: Builtins = &[
    ("exception::__construct", |vm, arguments| construct(vm, arguments, &["message", "code", "previous"])),
    ("errorexception::__construct", |vm, arguments| {
        construct(vm, arguments, &["message", "code", "severity", "file", "line", "previous"]);
        if arguments.get(3).is_set() && !arguments.get(4).is_set() {
            vm.assign(vm.exception_slot(arguments.this(), "line"), Value::Int(0));
        }
        Value::Null
    }),
    ("exception::getmessage", |vm, arguments| {
        Value::String(vm.stringify(vm.exception_field(arguments.this(), "message")))
    }),
    ("exception::getcode", |vm, arguments| field(vm, arguments, "code")),
    ("exception::getfile", |vm, arguments| field(vm, arguments, "file")),
    ("exception::getline", |vm, arguments| field(vm, arguments, "line")),
    ("exception::gettrace", |vm, arguments| field(vm, arguments, "trace")),
    ("exception::getprevious", |vm, arguments| field(vm, arguments, "previous")),
    ("errorexception::getseverity", |vm, arguments| field(vm, arguments, "severity")),
    ("exception::gettraceasstring", |vm, arguments| {
        let text = own_trace_text(vm, arguments.this());
        vm.string(text)
    }),
    ("exception::__tostring", to_string),
];

fn construct(vm: &mut Vm, arguments: &Arguments, fields: &[&str]) -> Value {
    for (&name, &value) in fields.iter().zip(arguments.rest(0)) {
        if value.is_set() && (name, value) != ("code", Value::Int(0)) {
            if let Some(property) = vm.class_of(arguments.this()).properties.get(name.as_bytes()) {
                vm.check_modelled(property);
            }
            let (slot, value) = (vm.exception_slot(arguments.this(), name), vm.heap.share(value));
            vm.assign_checked(slot, value, vm.is_caller_strict());
        }
    }
    Value::Null
}

fn field(vm: &mut Vm, arguments: &Arguments, name: &str) -> Value {
    let slot = vm.exception_slot(arguments.this(), name);
    if !vm.heap.get(slot).is_defined() {
        return vm.unsupported("an exception whose own property was unset");
    }
    vm.heap.share_value(vm.heap.get(slot))
}

fn own_trace_text(vm: &mut Vm, exception: Id) -> Vec<u8> {
    let trace = vm.exception_field(exception, "trace").as_array().unwrap_or(Heap::EMPTY_ARRAY);
    stack_text(vm, trace)
}

pub fn stack_text(vm: &mut Vm, trace: Id) -> Vec<u8> {
    text![trace_text(vm, trace), "#", vm.heap.table(trace).count(), " {main}"]
}

/// One line for each call.
pub(super) fn trace_text(vm: &mut Vm, trace: Id) -> Vec<u8> {
    let mut out = Vec::new();
    for (number, (_, row)) in vm.heap.entries(trace).into_iter().enumerate() {
        let Value::Array(row) = row else {
            return vm.unsupported("a trace that a script has changed").id().map_or(out, |_| Vec::new());
        };
        let [file, line, class, kind, function, passed] =
            ["file", "line", "class", "type", "function", "args"].map(|name| {
                vm.heap
                    .table(row)
                    .find_text(name.as_bytes())
                    .map_or(Value::Null, |at| vm.heap.get(Place::Element(row, at)))
            });
        let place = if file.is_set() {
            text![vm.text_of(file), "(", vm.text_of(line), ")"]
        } else {
            text!["[internal function]"]
        };
        let passed = passed.as_array().map(|array| vm.heap.entries(array)).unwrap_or_default();
        let passed: Vec<_> = passed.into_iter().map(|(key, value)| argument_text(vm, &key, value)).collect();
        let name = [class, kind, function].map(|part| until_nul(&vm.text_of(part)).to_vec()).concat();
        out.extend(text!["#", number, " ", place, ": ", name, "(", passed.join(&b", "[..]), ")\n"]);
    }
    out
}

fn argument_text(vm: &mut Vm, key: &Key, value: Value) -> Vec<u8> {
    let value = vm.heap.deref(value);
    let shown = vm.brief(value, vm.version.names_enum_cases()).unwrap_or_else(|| match value {
        Value::Object(_) => text!["Object(", vm.type_name(value), ")"],
        Value::Resource(_) => vm.text_of(value).to_vec(),
        _ => text!["Array"],
    });
    if let Key::String(_, name) = key { text![name, ": ", shown] } else { shown }
}

/// The causes come first. The exception keeps the text.
fn to_string(vm: &mut Vm, arguments: &Arguments) -> Value {
    let mut parts = Vec::new();
    for exception in vm.causes(arguments.this()).into_iter().rev() {
        let [message, file, line] =
            ["message", "file", "line"].map(|name| vm.text_of(vm.exception_field(exception, name)));
        let class = vm.class_of(exception);
        let names_call = matches!(class.name(), b"TypeError" | b"ArgumentCountError")
            && bstr::ByteSlice::contains_str(&message[..], ", called in ");
        let heading = text![
            class.name(),
            if message.is_empty() { "" } else { ": " },
            message,
            if names_call { " and defined" } else { "" }
        ];
        parts.push(text![heading, " in ", file, ":", line, "\nStack trace:\n", own_trace_text(vm, exception)]);
    }
    let text = vm.string(parts.join(&b"\n\nNext "[..]));
    let kept = vm.heap.share(text);
    vm.assign(vm.exception_slot(arguments.this(), "string"), kept);
    text
}
