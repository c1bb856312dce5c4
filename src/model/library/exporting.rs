//! `var_export`. The host writes the scalars.

use bstr::ByteSlice;

use super::{Arguments, Builtins};
use crate::model::vm::{classes::Family, prelude::*, text::unmangle};

pub const BUILTINS: Builtins = &[("var_export", var_export)];

fn var_export(vm: &mut Vm, arguments: &Arguments) -> Value {
    let mut text = Vec::new();
    export(vm, arguments.get(0), 0, &mut text);
    if arguments.flag(1) == Some(true) {
        return vm.string(text);
    }
    vm.print(&text);
    Value::Null
}

fn export(vm: &mut Vm, value: Value, depth: usize, out: &mut Vec<u8>) {
    match vm.heap.deref(value) {
        Value::Resource(_) => out.extend(b"NULL"),
        container @ (Value::Array(id) | Value::Object(id)) => {
            if vm.visiting(id, |vm| export_container(vm, container, id, depth, out)).is_none() {
                out.extend(b"NULL");
                vm.warn(text!["var_export does not handle circular references"]);
            }
        }
        scalar => {
            let code = vm.compute(Operation::Call("var_export"), &[scalar, Value::Bool(true)]);
            out.extend(vm.text_of(code).iter());
            vm.release(code);
        }
    }
}

fn export_container(vm: &mut Vm, container: Value, id: Id, depth: usize, out: &mut Vec<u8>) {
    let (indent, class) = ("  ".repeat(depth), container.as_object().map(|object| vm.class_of(object)));
    if depth > 0 {
        out.extend(text!["\n", indent]);
    }
    let table = match &class {
        None => id,
        Some(class) if class.name() == b"SensitiveParameterValue" || class.family == Family::WeakMap => {
            Heap::EMPTY_ARRAY
        }
        Some(_) => {
            vm.refuse_wrapper(id);
            vm.property_table(id)
        }
    };
    let (opening, closing) = match &class {
        None => (text!["array (\n"], ")"),
        Some(class) if class.is(Modifiers::ENUM) => {
            return out.extend(text!["\\", class.name(), "::", vm.text_of(vm.heap.object(id).slots[0])]);
        }
        Some(class) if class.name() == b"stdClass" => (text!["(object) array(\n"], ")"),
        Some(class) => (text!["\\", class.class.name, "::__set_state(array(\n"], "))"),
    };
    out.extend(opening);
    vm.heap.hold(table);
    for (key, value) in vm.heap.entries(table) {
        out.extend(text![indent, if class.is_some() { "   " } else { "  " }]);
        match &key {
            Key::String(_, name) if class.is_some() => {
                out.extend(text!["'", unmangle(name).1.replace("\\", "\\\\").replace("'", "\\'"), "'"]);
            }
            Key::String(..) => export(vm, key.value(), 0, out),
            Key::Int(index) => out.extend(text![index]),
        }
        out.extend(b" => ");
        export(vm, value, depth + 1, out);
        out.extend(b",\n");
    }
    vm.release_temporary(Value::Array(table));
    out.extend(text![indent, closing]);
}
