//! String functions that take or give arrays, or whose result depends on more than its bytes.

use bstr::ByteSlice;

use super::{
    Arguments, Builtins,
    pure::answer,
    tables::{sized, texts, values},
};
use crate::model::{core::Body, vm::prelude::*};

pub const BUILTINS: Builtins = &[
    ("strlen", |vm, arguments| Value::Int(vm.heap.text(arguments.id(0)).len() as i64)),
    ("str_repeat", repeat),
    ("implode", implode),
    ("join", implode),
    ("explode", explode),
    ("str_split", |vm, arguments| {
        let pieces = pieces(vm, arguments).into_iter().map(|piece| vm.string(piece)).collect();
        vm.list(pieces)
    }),
    ("str_replace", replace),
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

fn implode(vm: &mut Vm, arguments: &Arguments) -> Value {
    let (separator, array) = match *arguments.rest(0) {
        [Value::Array(array)] | [Value::Array(array), Value::Null] => (Text::default(), array),
        [Value::String(separator), Value::Array(array)] => (vm.text(separator), array),
        _ => return vm.unsupported("implode() with its array in the wrong place"),
    };
    match values(vm, array)[..] {
        [] => vm.interned(""),
        [sole] => Value::String(vm.stringify(sole)),
        ref elements => {
            let held = vm.heap.share_if(vm.version.holds_stringified_arrays(), Value::Array(array));
            let texts = texts(vm, elements);
            vm.release(held);
            if vm.is_too_large(texts.iter().map(|text| text.len() + separator.len()).sum()) {
                return Value::Undefined;
            }
            vm.string(texts.join(&*separator))
        }
    }
}

fn pieces(vm: &mut Vm, arguments: &Arguments) -> Vec<Vec<u8>> {
    let Some(Plain::Array(entries)) = answer(vm, arguments, arguments.rest(0)) else { return Vec::new() };
    entries
        .into_iter()
        .filter_map(|entry| if let Plain::String(piece) = entry.1 { Some(piece) } else { None })
        .collect()
}

/// A string that is not split is shared.
fn explode(vm: &mut Vm, arguments: &Arguments) -> Value {
    let (pieces, result) = (pieces(vm, arguments), sized(vm, 0));
    for piece in &pieces {
        let piece = match pieces.len() {
            _ if arguments.int(2).is_some_and(i64::is_negative) => vm.heap.new_string(&piece[..]),
            1 if !piece.is_empty() => vm.heap.hold(arguments.id(1)),
            _ => vm.heap.new_string_unless_short(piece),
        };
        vm.heap.append(result, Value::String(piece));
    }
    Value::Array(result)
}

fn replace(vm: &mut Vm, arguments: &Arguments) -> Value {
    if arguments.get(0).as_string().is_some() && arguments.get(1).as_array().is_some() {
        return arguments.reject(vm, "TypeError", 1, "must be of type string when argument #1 ($search) is a string");
    }
    let held = [0, 1, 2].map(|index| {
        let argument = arguments.get(index);
        vm.heap.share_if(vm.version.holds_stringified_arrays() && argument.as_array().is_some(), argument)
    });
    let mut count = 0;
    let result = if let Value::Array(subjects) = arguments.get(2) {
        let result = sized(vm, 0);
        for (key, subject) in vm.heap.entries(subjects) {
            let replaced = replace_in(vm, arguments, subject, &mut count);
            vm.heap.insert(result, key, replaced);
        }
        Value::Array(result)
    } else {
        replace_in(vm, arguments, arguments.get(2), &mut count)
    };
    arguments.assign(vm, 3, Value::Int(count as i64));
    held.into_iter().for_each(|array| vm.release(array));
    result
}

/// A subject in which nothing is found is shared.
fn replace_in(vm: &mut Vm, arguments: &Arguments, subject: Value, count: &mut usize) -> Value {
    let mut current = vm.stringify(subject);
    if vm.heap.text(current).is_empty() {
        vm.release(Value::String(current));
        return vm.interned("");
    }
    let searches = arguments.get(0).as_array().map_or_else(|| vec![arguments.get(0)], |array| values(vm, array));
    let has_many = arguments.get(0).as_array().is_some();
    let replacements = arguments.get(1).as_array().map(|array| values(vm, array));
    for (index, &search) in searches.iter().enumerate() {
        if vm.heap.text(current).is_empty() {
            break;
        }
        let replacement = replacements.as_ref().map_or(Some(arguments.get(1)), |all| all.get(index).copied());
        let (search, replacement) = (vm.text_of(search), vm.text_of(replacement.unwrap_or(Value::Null)));
        let text = vm.text(current);
        let found = if search.is_empty() { 0 } else { text.find_iter(&*search).count() };
        if found > 0 && !vm.is_too_large(text.len() + found * replacement.len()) {
            *count += found;
            vm.release(Value::String(current));
            let replaced = text.replace(&*search, &*replacement);
            let may_intern = (search.len() > 1 && search == text) || (replaced.is_empty() && has_many);
            current =
                if may_intern { vm.heap.new_string_unless_short(&replaced) } else { vm.heap.new_string(replaced) };
        }
    }
    Value::String(current)
}
