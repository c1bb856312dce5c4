//! `var_dump`, `debug_zval_dump` and `print_r`. Printing an object builds its property table.

use super::{Arguments, Builtins};
use crate::model::vm::{classes::Family, prelude::*, text::unmangle};

pub const BUILTINS: Builtins = &[
    ("var_dump", |vm, arguments| dump_all(vm, arguments, false)),
    ("debug_zval_dump", |vm, arguments| dump_all(vm, arguments, true)),
    ("print_r", |vm, arguments| {
        let mut text = Vec::new();
        describe(vm, arguments.get(0), 0, &mut text);
        if arguments.flag(1) == Some(true) {
            return vm.string(text);
        }
        vm.print(&text);
        Value::Bool(true)
    }),
];

fn dump_all(vm: &mut Vm, arguments: &Arguments, shows_counts: bool) -> Value {
    arguments.rest(0).iter().for_each(|&value| dump(vm, value, 0, shows_counts));
    Value::Null
}

/// The properties that an object shows, as an array with a hold.
fn debug_properties(vm: &mut Vm, object: Id) -> Id {
    let class = vm.class_of(object);
    let fields = match class.family {
        Family::Closure => closure_fields(vm, object),
        Family::WeakReference if vm.version.shows_where_closures_are_written() => {
            vec![("object", vm.heap.share(vm.weak.referents.get(&object).map_or(Value::Null, |&id| Value::Object(id))))]
        }
        Family::WeakMap => {
            let pairs = vm.weak_entries(object).into_iter().map(|(key, value)| {
                let fields = vec![("key", vm.heap.share(Value::Object(key))), ("value", vm.heap.share(value))];
                Value::Array(vm.row_of(fields))
            });
            let pairs = pairs.collect();
            return vm.list(pairs).id().unwrap_or(Heap::EMPTY_ARRAY);
        }
        _ if class.has_method("__debuginfo") => return user_debug_info(vm, object),
        _ if class.name() == b"SensitiveParameterValue" => Vec::new(),
        _ => {
            let table = vm.property_table(object);
            if vm.stale_tables.contains(&table) {
                vm.unsupported("printing an object while one of its properties is being unset");
            }
            return vm.heap.hold(table);
        }
    };
    vm.row_of(fields)
}

fn user_debug_info(vm: &mut Vm, object: Id) -> Id {
    let Value::Array(array) = vm.call_method(object, "__debuginfo", &[]) else {
        vm.unsupported("a __debugInfo() that returns no array");
        return Heap::EMPTY_ARRAY;
    };
    // A shared array is released and then held again.
    if vm.heap.cell(array).refcount > 1 {
        vm.suspect(array);
    }
    array
}

fn closure_fields(vm: &mut Vm, object: Id) -> Vec<(&'static str, Value)> {
    let closure = vm.closures[&object].clone();
    let (routine, mut fields) = (&closure.routine, Vec::new());
    let name = closure.name.map_or(Value::Null, Value::String);
    if closure.is_wrapper {
        let qualified = closure.scope.map(|scope| text![vm.class(scope).class.name, "::", routine.name()]);
        fields.push((
            "function",
            if let Some(qualified) = qualified { vm.string(qualified) } else { vm.heap.share(name) },
        ));
    } else if let (Some(file), Some(code), true) =
        (routine.file, &routine.function.code, vm.version.shows_where_closures_are_written())
    {
        let (name, file) = (vm.heap.share(name), vm.heap.share(Value::String(file)));
        fields.extend([("name", name), ("file", file), ("line", Value::Int(code.first_line.into()))]);
    }
    let variables = closure.statics.map(|statics| vm.heap.entries(statics)).unwrap_or_default();
    if !variables.is_empty() {
        let copy = vm.heap.new_array(Table::default());
        for (key, value) in variables {
            let value = if let Value::Unevaluated(_) = value {
                vm.string("<constant ast>")
            } else {
                vm.heap.share_element(value)
            };
            vm.heap.insert(copy, key, value);
        }
        fields.push(("static", Value::Array(copy)));
    }
    fields.extend(closure.this.map(|this| ("this", vm.heap.share(Value::Object(this)))));
    if !routine.function.parameters.is_empty() {
        let list = vm.heap.new_array(Table::default());
        for (index, parameter) in (0..).zip(&routine.function.parameters) {
            let name = vm
                .heap
                .new_string(text![if parameter.passing == Passing::ByValue { "$" } else { "&$" }, parameter.name]);
            let need = vm.string(if index < routine.function.required { "<required>" } else { "<optional>" });
            vm.heap.insert(list, vm.heap.name_key(name), need);
            vm.release(Value::String(name));
        }
        fields.push(("parameter", Value::Array(list)));
    }
    fields
}

/// Visits the entries by position, as user code may run between them.
fn for_each_entry(vm: &mut Vm, table: Id, mut visit: impl FnMut(&mut Vm, Key, Value)) {
    for position in 0..vm.heap.table(table).used() {
        if let Some((key, value)) = vm.heap.table(table).at(position).cloned() {
            visit(vm, key, value);
        }
    }
}

fn float_text(vm: &mut Vm, float: f64) -> Vec<u8> {
    let Some(Plain::String(text)) = vm.ask(Operation::Call("var_export"), &[Plain::Float(float), Plain::Bool(true)])
    else {
        return Vec::new();
    };
    text.strip_suffix(b".0").unwrap_or(&text).to_vec()
}

fn dump(vm: &mut Vm, value: Value, depth: usize, shows_counts: bool) {
    let indent = "  ".repeat(depth);
    let count = |vm: &Vm, id| match vm.heap.cell(id) {
        _ if !shows_counts => Vec::new(),
        cell if cell.is_counted() => text![" refcount(", cell.refcount, ")"],
        _ => text![" interned"],
    };
    let opening =
        |vm: &Vm, id| text![count(vm, id), if shows_counts && vm.heap.cell(id).is_counted() { "{\n" } else { " {\n" }];
    vm.print(indent.as_bytes());
    if let (Value::Reference(reference), true) = (value, shows_counts) {
        vm.print(&text!["reference", count(vm, reference), " {\n"]);
        dump(vm, vm.heap.deref(value), depth + 1, true);
        return vm.print(&text![indent, "}\n"]);
    }
    let mark = if matches!(value, Value::Reference(id) if vm.heap.cell(id).refcount > 1) { "&" } else { "" };
    let text = match vm.heap.deref(value) {
        Value::Bool(bool) => text!["bool(", bool.to_string(), ")"],
        int @ (Value::Int(_) | Value::Usage { .. } | Value::Clock) => text!["int(", vm.text_of(int), ")"],
        Value::Float(float) => text!["float(", float_text(vm, float), ")"],
        Value::String(id) => text!["string(", vm.text(id).len(), ") \"", vm.text(id), "\"", count(vm, id)],
        Value::Resource(id) => {
            let resource = vm.heap.resource(id);
            text!["resource(", resource.handle, ") of type (", resource.kind.unwrap_or("Unknown"), ")", count(vm, id)]
        }
        Value::Object(case) if vm.class_of(case).is(Modifiers::ENUM) && !shows_counts => {
            text!["enum(", vm.brief(Value::Object(case), true).unwrap_or_default(), ")"]
        }
        container @ (Value::Array(id) | Value::Object(id)) => {
            let visited = vm.visiting(id, |vm| {
                let (table, heading) = if container.as_array().is_some() {
                    let is_packed = vm.heap.table(id).layout() == Layout::Packed;
                    let layout =
                        if shows_counts && is_packed && vm.version.dumps_array_layout() { " packed" } else { "" };
                    let heading = text!["array(", vm.heap.table(id).count(), ")", layout, opening(vm, id)];
                    (vm.heap.hold(id), heading)
                } else {
                    let (table, handle) = (debug_properties(vm, id), vm.heap.object(id).handle);
                    (
                        table,
                        text![
                            "object(",
                            vm.type_name(container),
                            ")#",
                            handle,
                            " (",
                            vm.heap.entries(table).len(),
                            ")",
                            opening(vm, id)
                        ],
                    )
                };
                vm.print(&text![mark, heading]);
                for_each_entry(vm, table, |vm, key, value| {
                    dump_entry(vm, &key, value, container.as_object(), depth + 1, shows_counts)
                });
                if table == id && vm.version.dumping_buffers_arrays() {
                    vm.release(container);
                } else {
                    vm.release_temporary(Value::Array(table));
                }
            });
            return vm.print(&if visited.is_some() { text![indent, "}\n"] } else { text!["*RECURSION*\n"] });
        }
        _ => text!["NULL"],
    };
    vm.print(&text![mark, text, "\n"]);
}

fn dump_entry(vm: &mut Vm, key: &Key, entry: Value, object: Option<Id>, depth: usize, shows_counts: bool) {
    let (indent, value) = ("  ".repeat(depth), vm.heap.direct_value(entry));
    let typed =
        if let Value::Indirect(Place::Property(owner, slot)) = entry { vm.typed_property(owner, slot) } else { None };
    if !value.is_defined() && typed.is_none() {
        return;
    }
    let name = match key {
        Key::Int(int) => text![int],
        Key::String(_, key) => match object.map_or((None, &key[..]), |_| unmangle(key)) {
            (None, name) => text!["\"", name, "\""],
            (Some(b"*"), name) => text!["\"", name, "\":protected"],
            (Some(class), name) => text!["\"", name, "\":\"", class, "\":private"],
        },
    };
    vm.print(&text![indent, "[", name, "]=>\n"]);
    match typed.as_ref().and_then(|property| property.declared_type.as_ref()).filter(|_| !value.is_defined()) {
        Some(declared) => vm.print(&text![indent, "uninitialized(", declared.text, ")\n"]),
        None => dump(vm, value, depth, shows_counts),
    }
}

fn describe(vm: &mut Vm, value: Value, depth: usize, out: &mut Vec<u8>) {
    let value = vm.heap.deref(value);
    let (Value::Array(id) | Value::Object(id)) = value else { return out.extend(vm.text_of(value).iter()) };
    out.extend(
        match value.as_object().map(|object| (vm.class_of(object), vm.heap.object(object).slots.get(1).copied())) {
            None => text!["Array\n"],
            Some((class, _)) if !class.is(Modifiers::ENUM) => text![class.name(), " Object\n"],
            Some((class, Some(backing))) => text![class.name(), " Enum:", vm.type_name(backing), "\n"],
            Some((class, None)) => text![class.name(), " Enum\n"],
        },
    );
    let indent = "        ".repeat(depth);
    let visited = vm.visiting(id, |vm| {
        let table = if value.as_array().is_some() { id } else { debug_properties(vm, id) };
        out.extend(text![indent, "(\n"]);
        for_each_entry(vm, table, |vm, key, entry| {
            let entry = vm.heap.direct_value(entry);
            if !entry.is_defined() {
                return;
            }
            let name = match &key {
                Key::Int(int) => text![int],
                Key::String(_, key) => match value.as_object().map_or((None, &key[..]), |_| unmangle(key)) {
                    (None, name) => name.to_vec(),
                    (Some(b"*"), name) => text![name, ":protected"],
                    (Some(class), name) => text![name, ":", class, ":private"],
                },
            };
            out.extend(text![indent, "    [", name, "] => "]);
            describe(vm, entry, depth + 1, out);
            out.push(b'\n');
        });
        out.extend(text![indent, ")\n"]);
        if table != id {
            vm.release_temporary(Value::Array(table));
        }
    });
    if visited.is_none() {
        out.extend(b" *RECURSION*");
    }
}
