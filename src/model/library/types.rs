//! Testing, naming and changing the type of a value.

use super::{Arguments, Builtins, tables::sized};
use crate::model::vm::{classes::Family, prelude::*};

pub const BUILTINS: Builtins = &[
    ("is_null", |vm, arguments| is(vm, arguments, TypeMask::NULL)),
    ("is_bool", |vm, arguments| is(vm, arguments, TypeMask::BOOL)),
    ("is_int", |vm, arguments| is(vm, arguments, TypeMask::INT)),
    ("is_integer", |vm, arguments| is(vm, arguments, TypeMask::INT)),
    ("is_long", |vm, arguments| is(vm, arguments, TypeMask::INT)),
    ("is_float", |vm, arguments| is(vm, arguments, TypeMask::FLOAT)),
    ("is_double", |vm, arguments| is(vm, arguments, TypeMask::FLOAT)),
    ("is_string", |vm, arguments| is(vm, arguments, TypeMask::STRING)),
    ("is_array", |vm, arguments| is(vm, arguments, TypeMask::ARRAY)),
    ("is_object", |vm, arguments| is(vm, arguments, TypeMask::OBJECT)),
    ("is_scalar", |vm, arguments| is(vm, arguments, TypeMask::BOOL | NUMBER | TypeMask::STRING)),
    ("is_resource", |vm, arguments| Value::Bool(vm.legacy_type_name(arguments.get(0)) == "resource")),
    ("is_iterable", |vm, arguments| is_array_or(vm, arguments, "Traversable")),
    ("is_countable", |vm, arguments| is_array_or(vm, arguments, "Countable")),
    ("is_numeric", |vm, arguments| match arguments.get(0) {
        string @ Value::String(_) => vm.compute(Operation::Call("is_numeric"), &[string]),
        _ => is(vm, arguments, NUMBER),
    }),
    ("intval", |vm, arguments| match arguments.rest(0) {
        with_base @ [Value::String(_), _] => vm.compute(Operation::Call("intval"), with_base),
        _ => vm.cast(arguments.get(0), TypeMask::INT),
    }),
    ("floatval", |vm, arguments| vm.cast(arguments.get(0), TypeMask::FLOAT)),
    ("doubleval", |vm, arguments| vm.cast(arguments.get(0), TypeMask::FLOAT)),
    ("strval", |vm, arguments| vm.cast(arguments.get(0), TypeMask::STRING)),
    ("boolval", |vm, arguments| vm.cast(arguments.get(0), TypeMask::BOOL)),
    ("get_debug_type", debug_type),
    ("settype", set_type),
];

const NUMBER: TypeMask = TypeMask::INT.union(TypeMask::FLOAT);

fn is(vm: &Vm, arguments: &Arguments, mask: TypeMask) -> Value {
    Value::Bool(mask.intersects(vm.type_mask(arguments.get(0))))
}

fn is_array_or(vm: &mut Vm, arguments: &Arguments, interface: &str) -> Value {
    match arguments.get(0) {
        Value::Object(object) => Value::Bool(vm.is_instance(object, interface)),
        _ => is(vm, arguments, TypeMask::ARRAY),
    }
}

fn debug_type(vm: &mut Vm, arguments: &Arguments) -> Value {
    let name = vm.type_name(arguments.get(0));
    match arguments.get(0) {
        Value::Object(object) if vm.class_of(object).class.name.contains(&0) => vm.string(name),
        Value::Resource(resource) => match vm.heap.resource(resource).kind {
            Some(kind) => vm.string(text!["resource (", kind, ")"]),
            None => vm.interned("resource (closed)"),
        },
        _ => vm.interned(name),
    }
}

/// Takes a value. Unlike a cast, it moves the value into a new array or object, and makes an array for null.
pub fn convert(vm: &mut Vm, value: Value, target: TypeMask) -> Value {
    if target.contains(vm.type_mask(value)) {
        return value;
    }
    let converted = match (target, value) {
        (TypeMask::NULL, _) => Value::Null,
        (TypeMask::ARRAY, Value::Null) => Value::Array(sized(vm, 0)),
        _ => vm.cast(value, target),
    };
    let is_moved = match (converted, value) {
        (Value::Object(object), Value::Array(array)) => vm.heap.object(object).table == Some(array),
        (Value::Array(_), Value::Object(object)) => vm.class_of(object).family == Family::Closure,
        _ => false,
    };
    if is_moved {
        vm.release_temporary(value)
    } else {
        vm.release(value)
    }
    converted
}

fn set_type(vm: &mut Vm, arguments: &Arguments) -> Value {
    let target = match &vm.text(arguments.id(1)).to_ascii_lowercase()[..] {
        b"int" | b"integer" => TypeMask::INT,
        b"float" | b"double" => TypeMask::FLOAT,
        b"bool" | b"boolean" => TypeMask::BOOL,
        b"string" => TypeMask::STRING,
        b"array" => TypeMask::ARRAY,
        b"object" => TypeMask::OBJECT,
        b"null" => TypeMask::NULL,
        b"resource" => {
            vm.throw_new("ValueError", text!["Cannot convert to resource type"]);
            return Value::Undefined;
        }
        _ => return arguments.reject(vm, "ValueError", 1, "must be a valid type"),
    };
    let (reference, value) = (arguments.id(0), vm.heap.deref(arguments.get(0)));
    if matches!(value, Value::Float(float) if float.is_nan()) {
        return vm.unsupported("settype() of NAN");
    }
    if vm.heap.reference(reference).constraints.is_empty() {
        let converted = convert(vm, value, target);
        vm.heap.set(Place::Referent(reference), converted);
    } else {
        vm.heap.share(value);
        let converted = convert(vm, value, target);
        arguments.assign(vm, 0, converted);
    }
    Value::Bool(true)
}
