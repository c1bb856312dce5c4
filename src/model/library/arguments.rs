//! An internal function's arguments, checked against its signature and converted.

use crate::{
    model::vm::{frame::Presence, prelude::*},
    zend::code::Parameter,
};

/// All borrowed. The typed accessors rely on the signature's check.
pub struct Arguments {
    pub callee: Callee,
    values: Vec<Value>,
    /// Named arguments that no parameter matched.
    pub named: Option<Id>,
}

impl Arguments {
    /// Undefined if it was left out, and a reference if it was passed as one.
    pub fn get(&self, index: usize) -> Value {
        self.values.get(index).copied().unwrap_or_default()
    }

    pub fn rest(&self, first: usize) -> &[Value] {
        self.values.get(first..).unwrap_or_default()
    }

    pub fn int(&self, index: usize) -> Option<i64> {
        self.get(index).as_int()
    }

    pub fn flag(&self, index: usize) -> Option<bool> {
        if let Value::Bool(flag) = self.get(index) { Some(flag) } else { None }
    }

    /// A required string, array or object.
    pub fn id(&self, index: usize) -> Id {
        self.get(index).id().expect("the signature requires a value with an id")
    }

    /// The remaining arguments, where the signature requires arrays.
    pub fn ids(&self, first: usize) -> Vec<Id> {
        self.rest(first).iter().filter_map(|value| value.id()).collect()
    }

    pub fn this(&self) -> Id {
        self.callee.this.expect("a method that is not static has an object")
    }

    /// Throws about an argument: `f(): Argument #1 ($x) ` and then `problem`.
    pub fn reject(&self, vm: &mut Vm, class: &str, index: usize, problem: impl AsRef<[u8]>) -> Value {
        let message = text![vm.argument_label(&self.callee, index), " ", problem.as_ref()];
        vm.throw_new(class, message);
        Value::Undefined
    }

    /// Throws unless the argument can be called.
    pub fn callback(&self, vm: &mut Vm, index: usize) -> Option<Callee> {
        let declared = self.callee.routine.parameter(index).and_then(|parameter| parameter.declared_type.as_ref());
        let or_null =
            if declared.is_some_and(|declared| declared.mask.contains(TypeMask::NULL)) { " or null" } else { "" };
        match vm.resolve_callable(self.get(index)) {
            _ if vm.has_failed() => None,
            Ok(callee) => Some(callee),
            Err(reason) => {
                self.reject(vm, "TypeError", index, text!["must be a valid callback", or_null, ", ", reason]);
                None
            }
        }
    }

    pub fn reject_type(&self, vm: &mut Vm, index: usize, wanted: &str) -> Value {
        let problem = text!["must be of type ", wanted, ", ", vm.describe(self.get(index)), " given"];
        self.reject(vm, "TypeError", index, problem)
    }

    /// A diagnostic that starts with the function's name.
    pub fn raise(&self, vm: &mut Vm, level: Level, message: impl AsRef<[u8]>) {
        let message = text![vm.callee_name(&self.callee), "(): ", message.as_ref()];
        vm.raise(level, message);
    }

    pub fn warn(&self, vm: &mut Vm, message: impl AsRef<[u8]>) {
        self.raise(vm, Level::WARNING, message);
    }

    /// Takes a value into an argument that was passed by reference, if it was passed at all.
    pub fn assign(&self, vm: &mut Vm, index: usize, value: Value) {
        let Value::Reference(reference) = self.get(index) else { return vm.release(value) };
        let block = vm.heap.new_block(vec![Value::Reference(reference)]);
        vm.assign_checked(Place::Slot(block, 0), value, vm.is_caller_strict());
        vm.heap.drop_block(block);
    }

    pub fn name(&self) -> &[u8] {
        self.callee.routine.name()
    }
}

/// `converted` receives the new values that the frame does not take over.
pub(super) fn check(vm: &mut Vm, converted: &mut Vec<Value>) -> Option<Arguments> {
    let call = &vm.frame().call;
    let mut arguments = Arguments { callee: call.callee.clone(), values: call.arguments.clone(), named: call.named };
    let routine = arguments.callee.routine.clone();
    if routine.is_synthetic() {
        return Some(arguments);
    }
    check_count(vm, &arguments)?;
    if arguments.named.is_some() && !matches!(arguments.name(), b"call_user_func" | b"call") {
        let message = text![vm.callee_name(&arguments.callee), "() does not accept unknown named parameters"];
        vm.throw_new("ArgumentCountError", message);
        return None;
    }
    for index in 0..arguments.values.len() {
        let given = arguments.values[index];
        separate(vm, &arguments, index);
        let Some(value) = convert(vm, &arguments, index, routine.parameter(index)?)? else { continue };
        arguments.values[index] = value;
        // A string replaces the argument in the frame; a number is only read from it.
        if value.as_string().is_some() && vm.frame().presence == Presence::Real {
            vm.frame_mut().call.arguments[index] = value;
            vm.release(given);
        } else {
            converted.push(value);
        }
    }
    Some(arguments)
}

/// An array that a function takes by reference is separated as soon as it is checked, unless only a copy is changed.
fn separate(vm: &mut Vm, arguments: &Arguments, index: usize) {
    let Value::Reference(reference) = arguments.get(index) else { return };
    let declared = arguments.callee.routine.parameter(index).and_then(|parameter| parameter.declared_type.as_ref());
    if declared.is_some_and(|declared| declared.mask - TypeMask::OBJECT == TypeMask::ARRAY)
        && vm.heap.reference(reference).value.as_array().is_some()
        && !matches!(arguments.name(), b"usort" | b"uasort" | b"uksort" | b"extract")
    {
        vm.heap.separate_array(Place::Referent(reference));
    }
}

fn check_count(vm: &mut Vm, arguments: &Arguments) -> Option<()> {
    let routine = &arguments.callee.routine;
    let (given, least) = (arguments.values.len(), routine.function.required as usize);
    let most = if routine.is(Modifiers::VARIADIC) { usize::MAX } else { routine.parameter_count() };
    if (least..=most).contains(&given) {
        return Some(());
    }
    let (bound, count) = match given < least {
        _ if least == most => ("exactly ", least),
        true => ("at least ", least),
        false => ("at most ", most),
    };
    let expected = text![bound, count, if count == 1 { " argument, " } else { " arguments, " }];
    let message = text![vm.callee_name(&arguments.callee), "() expects ", expected, given, " given"];
    vm.throw_new("ArgumentCountError", message);
    None
}

/// The engine blames the first bad argument, which may be a callback that the function has not looked at yet.
fn check_callbacks_before(vm: &mut Vm, arguments: &Arguments, end: usize) -> Option<()> {
    for index in 0..end {
        let declared = arguments.callee.routine.parameter(index)?.declared_type.as_ref();
        let may_be_null = declared.is_some_and(|declared| declared.mask.contains(TypeMask::NULL));
        let is_callback = declared.is_some_and(|declared| declared.mask - TypeMask::NULL == TypeMask::CALLABLE);
        if is_callback && (arguments.get(index).is_set() || !may_be_null) {
            arguments.callback(vm, index)?;
        }
    }
    Some(())
}

/// `None` if it throws, and `Some(None)` if the argument is fine as it is. Functions check their callbacks themselves.
fn convert(vm: &mut Vm, arguments: &Arguments, index: usize, parameter: &Parameter) -> Option<Option<Value>> {
    let value = vm.heap.deref(arguments.get(index));
    let Some(declared) =
        parameter.declared_type.as_ref().filter(|declared| !declared.mask.contains(TypeMask::CALLABLE))
    else {
        return Some(None);
    };
    if matches!(value, Value::Usage { .. }) && declared.mask != TypeMask::ANY {
        vm.unknown_usage();
        return None;
    }
    // These two convert nothing, and word the error themselves.
    let takes_class = matches!(arguments.name(), b"get_class_methods" | b"get_parent_class");
    if takes_class || vm.has_type(value, declared, arguments.callee.scope) {
        return Some(None);
    }
    let (mask, is_strict) = (declared.mask, vm.is_caller_strict());
    let scalars = TypeMask::INT | TypeMask::FLOAT | TypeMask::STRING | TypeMask::BOOL;
    let coerced = if value == Value::Null && !is_strict && mask.intersects(scalars) {
        let position = text![
            "#",
            index + 1,
            if index < arguments.callee.routine.parameter_count() {
                text![" ($", parameter.name, ")"]
            } else {
                Vec::new()
            }
        ];
        let function = vm.callee_name(&arguments.callee);
        vm.deprecate(text![
            function,
            "(): Passing null to parameter ",
            position,
            " of type ",
            declared.text,
            " is deprecated"
        ]);
        let is_bool = (mask & scalars) == TypeMask::BOOL;
        if is_bool { Some(Value::Bool(false)) } else { vm.coerce(Value::Bool(false), mask, false) }
    } else {
        vm.coerce(value, mask, is_strict)
    };
    if coerced.is_none() && !vm.has_failed() {
        check_callbacks_before(vm, arguments, index)?;
        // Where an object will do for an array, the engine names only the array.
        let wanted = if mask == TypeMask::ARRAY | TypeMask::OBJECT { "array" } else { &declared.text };
        arguments.reject_type(vm, index, wanted);
    }
    coerced.filter(|_| !vm.has_failed()).map(Some)
}
