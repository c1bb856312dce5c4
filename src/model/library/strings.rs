//! String functions. The host computes the bytes; the model says which string holds them.

use super::{Arguments, Builtins};
use crate::model::{core::Body, vm::prelude::*};

pub const BUILTINS: Builtins = &[
    ("strlen", |vm, arguments| Value::Int(vm.heap.text(arguments.id(0)).len() as i64)),
    ("str_repeat", repeat),
    ("sprintf", format),
    ("printf", |vm, arguments| {
        let formatted = format(vm, arguments);
        let text = vm.text_of(formatted);
        vm.release(formatted);
        vm.print(&text);
        Value::Int(text.len() as i64)
    }),
];

fn repeat(vm: &mut Vm, arguments: &Arguments) -> Value {
    let text = vm.text(arguments.id(0));
    let Ok(times) = usize::try_from(arguments.int(1).unwrap_or_default()) else {
        return arguments.reject(vm, "ValueError", 1, "must be greater than or equal to 0");
    };
    if text.is_empty() || times == 0 || vm.is_too_large(text.len().saturating_mul(times)) {
        return vm.interned("");
    }
    // Its header is rounded up before the bytes are added, and then the whole is rounded again.
    Value::String(vm.heap.allocate(Flags::empty(), Body::String { text: text.repeat(times).into(), spare: 7 }))
}

fn format(vm: &mut Vm, arguments: &Arguments) -> Value {
    if arguments.rest(0).iter().any(|value| matches!(value, Value::Object(_) | Value::Resource(_))) {
        return vm.unsupported("formatting an object or resource");
    }
    vm.compute(Operation::Call("sprintf"), arguments.rest(0))
}
