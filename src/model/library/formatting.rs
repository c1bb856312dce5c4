//! The `printf` family. The model converts arrays, objects and resources, and the host does the rest.

use super::{Arguments, Builtins, tables::values};
use crate::model::vm::prelude::*;

pub const BUILTINS: Builtins = &[
    ("sprintf", |vm, arguments| format(vm, arguments, false).map_or(Value::Undefined, |text| vm.string(text))),
    ("vsprintf", |vm, arguments| format(vm, arguments, true).map_or(Value::Undefined, |text| vm.string(text))),
    ("printf", |vm, arguments| print(vm, arguments, false)),
    ("vprintf", |vm, arguments| print(vm, arguments, true)),
];

fn print(vm: &mut Vm, arguments: &Arguments, is_listed: bool) -> Value {
    let text = format(vm, arguments, is_listed).unwrap_or_default();
    vm.print(&text);
    Value::Int(text.len() as i64)
}

/// The letter of each conversion. `None` unless they simply take the arguments in turn.
fn conversions(format: &[u8]) -> Option<Vec<u8>> {
    let (mut bytes, mut letters) = (format.iter().copied(), Vec::new());
    while bytes.any(|byte| byte == b'%') {
        let letter = loop {
            match bytes.next()? {
                b'\'' => _ = bytes.next(),
                b' ' | b'+' | b'-' | b'.' | b'0'..=b'9' | b'l' => {}
                letter => break letter,
            }
        };
        match letter {
            b'%' => {}
            _ if b"sducoxXbeEfFgGhH".contains(&letter) => letters.push(letter),
            _ => return None,
        }
    }
    Some(letters)
}

fn format(vm: &mut Vm, arguments: &Arguments, is_listed: bool) -> Option<Vec<u8>> {
    let template = vm.text(arguments.id(0));
    let given = if is_listed { values(vm, arguments.id(1)) } else { arguments.rest(1).to_vec() };
    let mut operands = Vec::new();
    for (index, value) in given.into_iter().enumerate() {
        if !matches!(vm.heap.deref(value), Value::Array(_) | Value::Object(_) | Value::Resource(_)) {
            operands.push(vm.plain(value)?);
            continue;
        }
        let Some(letters) = conversions(&template) else {
            vm.unsupported("an array, object or resource in a format that is invalid or numbers its arguments");
            return None;
        };
        operands.push(match letters.get(index) {
            None => Plain::Null,
            Some(b's') => Plain::String(vm.text_of(value).to_vec()),
            Some(letter) if b"ducoxXb".contains(letter) => Plain::Int(vm.int_of(value)),
            Some(_) => Plain::Float(vm.float_of(value)),
        });
    }
    if is_listed {
        operands = vec![Plain::Array((0..).map(Plain::Int).zip(operands).collect())];
    }
    operands.insert(0, Plain::String(template.to_vec()));
    let function = if is_listed { "vsprintf" } else { "sprintf" };
    let Plain::String(text) = vm.ask(Operation::Call(function), &operands)? else { return None };
    Some(text)
}
