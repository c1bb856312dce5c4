//! Functions of plain values alone. The host computes the answer; this table says which string holds it.

use super::{Arguments, Builtins, tables::values};
use crate::model::vm::prelude::*;

macro_rules! rules {
    ($($rule:ident: $($name:literal)*;)*) => { &[$($(($name, $rule),)*)*] };
}

pub const BUILTINS: Builtins = rules! {
    power: "pow";
    // These give no string.
    fresh: "abs" "ceil" "floor" "round" "intdiv" "fdiv" "fmod" "sqrt" "exp" "log" "log10" "sin" "cos" "tan" "asin"
        "acos" "atan" "atan2" "hypot" "pi" "deg2rad" "rad2deg" "is_nan" "is_finite" "is_infinite" "bindec" "hexdec"
        "octdec" "ord" "crc32" "strcmp" "strncmp" "strcasecmp" "strncasecmp" "strnatcmp" "strnatcasecmp" "strpos"
        "stripos" "strrpos" "strripos" "strspn" "strcspn" "substr_count" "substr_compare" "str_contains"
        "str_starts_with" "str_ends_with" "levenshtein" "version_compare" "json_last_error";
    // Always a new string, however short.
    fresh: "strrev" "bin2hex" "hex2bin" "dechex" "decbin" "decoct" "base_convert" "number_format" "base64_encode"
        "base64_decode" "urlencode" "urldecode" "rawurlencode" "rawurldecode" "strstr" "stristr" "strrchr"
        "dirname" "md5" "sha1" "json_encode" "phpversion";
    fresh_unless_empty: "basename" "ucwords" "str_rot13";
    fresh_without_references: "serialize";
    interned: "chr";
    argument_or_fresh: "strtolower" "strtoupper" "str_pad";
    argument_or_fresh_unless_empty: "trim" "ltrim" "rtrim" "chop";
    empty_or_argument_or_fresh: "ucfirst" "lcfirst" "addslashes";
    argument_or_fresh_unless_short: "substr";
};

/// What the host's function of the same name makes of these values.
pub fn answer(vm: &mut Vm, arguments: &Arguments, values: &[Value]) -> Option<Plain> {
    let Some(operands) = values.iter().map(|&value| vm.plain(value)).collect::<Option<Vec<_>>>() else {
        vm.unsupported(text![arguments.name(), "() of an object, a resource or deep nesting"]);
        return None;
    };
    vm.ask(Operation::Call(&String::from_utf8_lossy(arguments.name())), &operands)
}

/// A string is the first argument if `may_return` that and it is equal, or else interned if shorter than `fresh_from`.
fn call(vm: &mut Vm, arguments: &Arguments, may_return: bool, fresh_from: usize) -> Value {
    let first = arguments.get(0).as_string().filter(|_| may_return);
    match answer(vm, arguments, arguments.rest(0)) {
        Some(Plain::String(text)) if first.is_some_and(|first| **vm.heap.text(first) == *text) => {
            vm.heap.share(arguments.get(0))
        }
        Some(Plain::String(text)) if text.len() < fresh_from => vm.interned(text),
        other => other.map_or(Value::Undefined, |scalar| vm.scalar(scalar)),
    }
}

/// It is the operator, whose errors name objects too.
fn power(vm: &mut Vm, arguments: &Arguments) -> Value {
    vm.binary(Opcode::Pow, arguments.get(0), arguments.get(1))
}

fn fresh(vm: &mut Vm, arguments: &Arguments) -> Value {
    call(vm, arguments, false, 0)
}

/// A copy for the host has no references, so it will not do for a function that tells them apart.
fn fresh_without_references(vm: &mut Vm, arguments: &Arguments) -> Value {
    let mut pending = arguments.rest(0).to_vec();
    while let Some(value) = pending.pop() {
        match value {
            Value::Reference(_) => return vm.unsupported(text![arguments.name(), "() of a reference"]),
            Value::Array(array) => pending.extend(values(vm, array)),
            _ => {}
        }
    }
    fresh(vm, arguments)
}

fn fresh_unless_empty(vm: &mut Vm, arguments: &Arguments) -> Value {
    call(vm, arguments, false, 1)
}

fn interned(vm: &mut Vm, arguments: &Arguments) -> Value {
    call(vm, arguments, false, usize::MAX)
}

fn argument_or_fresh(vm: &mut Vm, arguments: &Arguments) -> Value {
    call(vm, arguments, true, 0)
}

fn argument_or_fresh_unless_empty(vm: &mut Vm, arguments: &Arguments) -> Value {
    call(vm, arguments, true, 1)
}

fn empty_or_argument_or_fresh(vm: &mut Vm, arguments: &Arguments) -> Value {
    call(vm, arguments, !vm.heap.text(arguments.id(0)).is_empty(), 1)
}

/// The argument is returned only if the offset is not past its end.
fn argument_or_fresh_unless_short(vm: &mut Vm, arguments: &Arguments) -> Value {
    let is_within = arguments.int(1).is_some_and(|offset| offset <= vm.heap.text(arguments.id(0)).len() as i64);
    call(vm, arguments, is_within, 2)
}
