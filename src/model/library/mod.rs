//! The internal functions and methods that the model knows. Each states what it shares, copies and allocates.

mod arguments;
mod arrays;
mod building;
mod callables;
mod callback;
mod classes;
mod dumping;
mod errors;
mod exporting;
mod formatting;
mod hybrid_sort;
mod mapping;
mod multisort;
mod objects;
mod output;
mod pure;
mod runtime;
mod sets;
mod sorting;
mod stacks;
mod streams;
mod strings;
mod symbols;
mod tables;
mod throwables;
mod types;
mod walking;
mod wrappers;

pub use arguments::Arguments;
pub use throwables::stack_text;

use super::vm::{classes::Family, prelude::*};

/// It borrows its arguments and hands over a hold on its result.
pub type Builtin = fn(&mut Vm, &Arguments) -> Value;

/// By lower-case name: `strlen`, `closure::bind`.
type Builtins = &'static [(&'static str, Builtin)];

const TABLES: &[Builtins] = &[
    arrays::BUILTINS,
    building::BUILTINS,
    callables::BUILTINS,
    classes::BUILTINS,
    dumping::BUILTINS,
    errors::BUILTINS,
    exporting::BUILTINS,
    formatting::BUILTINS,
    mapping::BUILTINS,
    multisort::BUILTINS,
    objects::BUILTINS,
    output::BUILTINS,
    pure::BUILTINS,
    runtime::BUILTINS,
    sets::BUILTINS,
    sorting::BUILTINS,
    stacks::BUILTINS,
    streams::BUILTINS,
    strings::BUILTINS,
    symbols::BUILTINS,
    throwables::BUILTINS,
    types::BUILTINS,
    walking::BUILTINS,
    wrappers::BUILTINS,
];

/// Classes that declare the same methods as another.
const TWINS: [(&str, &str); 2] = [("error::", "exception::"), ("arrayiterator::", "arrayobject::")];

/// The functions that leave nothing allocated but values of known size.
const ACCOUNTED: &[&str] = &["memory_get_usage", "str_repeat", "range", "array_fill", "count", "strlen"];

#[derive(Default)]
pub struct State {
    /// One for each `ob_start()`, innermost last.
    pub output_buffers: Vec<Vec<u8>>,
    /// The strings that the script has given to `ini_set()`, held.
    settings: FxHashMap<&'static str, Value>,
    streams: streams::Streams,
}

pub fn find(name: &[u8]) -> Option<Builtin> {
    let lookup = |name: &[u8]| TABLES.iter().copied().flatten().find(|entry| entry.0.as_bytes() == name);
    let twin = TWINS.iter().find_map(|(class, twin)| Some(text![twin, name.strip_prefix(class.as_bytes())?]));
    lookup(name).or_else(|| lookup(&twin?)).map(|entry| entry.1)
}

/// For an internal class whose parent, if any, is plain.
pub fn family_of(class: &[u8]) -> Family {
    match class {
        b"Exception" | b"Error" => Family::Throwable,
        b"Closure" => Family::Closure,
        b"Generator" => Family::Generator,
        b"WeakReference" => Family::WeakReference,
        b"WeakMap" => Family::WeakMap,
        b"ArrayObject" | b"ArrayIterator" => Family::ArrayWrapper,
        b"stdClass" | b"SensitiveParameterValue" => Family::Plain,
        _ => Family::Unmodelled,
    }
}

/// Borrowed. The constants that the host cannot give.
pub fn constant(vm: &mut Vm, name: &[u8]) -> Option<Value> {
    streams::standard(vm, name)
}

/// Runs the internal function of the innermost frame.
pub fn call(vm: &mut Vm) -> Value {
    let routine = vm.frame().routine().clone();
    let is_enum_method = routine.function.scope.is_some_and(|scope| vm.class(scope).is(Modifiers::ENUM));
    let Some(builtin) = routine
        .builtin
        .or_else(|| find(&text!["enum::", routine.name()].to_ascii_lowercase()).filter(|_| is_enum_method))
    else {
        let name = vm.callee_name(&Callee::function(routine));
        return vm.unsupported(text![name, "()"]);
    };
    if !ACCOUNTED.iter().any(|name| name.as_bytes() == routine.name()) {
        vm.forget_usage();
    }
    let mut converted = Vec::new();
    let result = arguments::check(vm, &mut converted).map_or(Value::Null, |arguments| builtin(vm, &arguments));
    converted.into_iter().for_each(|value| vm.release(value));
    result.or_null()
}
