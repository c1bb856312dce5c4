//! Calling and registering callbacks, and the methods of `Closure`.

use super::{Arguments, Builtins};
use crate::model::vm::{Registered, closures::Closure, prelude::*};

pub const BUILTINS: Builtins = &[
    ("call_user_func", |vm, arguments| forward(vm, arguments, arguments.rest(1), arguments.named, false)),
    ("call_user_func_array", |vm, arguments| forward(vm, arguments, &[], Some(arguments.id(1)), false)),
    ("forward_static_call", |vm, arguments| forward(vm, arguments, arguments.rest(1), None, true)),
    ("forward_static_call_array", |vm, arguments| forward(vm, arguments, &[], Some(arguments.id(1)), true)),
    ("is_callable", |vm, arguments| match arguments.rest(1) {
        [] => Value::Bool(vm.is_callable(arguments.get(0))),
        _ => vm.unsupported("is_callable() with options"),
    }),
    ("function_exists", |vm, arguments| Value::Bool(vm.find_function(&vm.text(arguments.id(0))).is_some())),
    ("register_shutdown_function", register_shutdown_function),
    ("spl_autoload_register", register_autoloader),
    ("spl_autoload_unregister", unregister_autoloader),
    ("closure::bind", |vm, arguments| bind(vm, arguments.id(0), arguments.get(1), arguments.get(2))),
    ("closure::bindto", |vm, arguments| bind(vm, arguments.this(), arguments.get(0), arguments.get(1))),
    ("closure::call", call_bound),
    ("closure::fromcallable", |vm, arguments| match vm.resolve_callable(arguments.get(0)) {
        Ok(callee) => Value::Object(vm.wrap_callee(&callee)),
        Err(reason) => {
            vm.throw_type_error(text!["Failed to create closure from callable: ", reason]);
            Value::Undefined
        }
    }),
];

fn forward(vm: &mut Vm, arguments: &Arguments, values: &[Value], more: Option<Id>, keeps_static: bool) -> Value {
    let Some(mut callee) = arguments.callback(vm, 0) else { return Value::Undefined };
    if keeps_static {
        let Some(called) = vm.called_class() else { return vm.unsupported("forward_static_call() outside a class") };
        if callee.this.is_none() && callee.called.is_some_and(|class| vm.is_subclass(called, class)) {
            callee.called = Some(called);
        }
    }
    let result = vm.call_with_named(&callee, values, more);
    vm.heap.unwrap(result)
}

fn register_shutdown_function(vm: &mut Vm, arguments: &Arguments) -> Value {
    let Some(callee) = arguments.callback(vm, 0) else { return Value::Undefined };
    let mut callable = arguments.get(0);
    if vm.version.resolves_shutdown_functions() {
        callable = callable.as_object().map_or(Value::Undefined, Value::Object);
    }
    callee.this.into_iter().for_each(|this| _ = vm.heap.hold(this));
    let held = arguments.rest(1).iter().map(|&argument| vm.heap.share(argument)).collect();
    let callable = vm.heap.share(callable);
    vm.shutdown_functions.push(Registered { callable, callee, arguments: held });
    Value::Null
}

fn find_autoloader(vm: &Vm, wanted: &Callee) -> Option<usize> {
    let identity = |callee: &Callee| {
        let name = callee.missing_method.map(|name| vm.text(name));
        (callee.routine.function.id, callee.this, callee.closure, callee.called, name)
    };
    vm.autoloaders.iter().position(|loader| identity(&loader.callee) == identity(wanted))
}

fn unregister_autoloader(vm: &mut Vm, arguments: &Arguments) -> Value {
    let Some(callee) = arguments.callback(vm, 0) else { return Value::Undefined };
    let is_loading = vm.frames.iter().any(|frame| find_autoloader(vm, &frame.call.callee).is_some());
    if is_loading || callee.routine.name() == b"spl_autoload_call" {
        return vm.unsupported("unregistering all autoloaders, or one while classes load");
    }
    // The callback is held and released, like the entry that it is compared with.
    let object = arguments.get(0).as_object();
    let mut held: Vec<_> = callee.this.into_iter().chain(object).map(|id| vm.heap.hold(id)).collect();
    let found = find_autoloader(vm, &callee).map(|position| vm.autoloaders.remove(position));
    if let Some(Registered { callable, callee, .. }) = &found {
        held.extend([callee.this, callee.missing_method, callable.id()].into_iter().flatten());
    }
    held.into_iter().for_each(|id| vm.release(Value::Object(id)));
    Value::Bool(found.is_some())
}

fn register_autoloader(vm: &mut Vm, arguments: &Arguments) -> Value {
    if !arguments.get(0).is_set() || arguments.flag(1) == Some(false) {
        return vm.unsupported("the default autoloader");
    }
    let Some(callee) = arguments.callback(vm, 0) else { return Value::Undefined };
    if callee.routine.name() == b"spl_autoload_call" {
        return vm.unsupported("spl_autoload_call() as an autoloader");
    }
    let callable = vm.heap.share(arguments.get(0).as_object().map_or(Value::Undefined, Value::Object));
    callee.this.into_iter().chain(callee.missing_method).for_each(|id| _ = vm.heap.hold(id));
    if find_autoloader(vm, &callee).is_some() {
        [callee.this, callee.missing_method, callable.id()]
            .into_iter()
            .flatten()
            .for_each(|id| vm.release(Value::Object(id)));
    } else {
        let position = if arguments.flag(2) == Some(true) { 0 } else { vm.autoloaders.len() };
        vm.autoloaders.insert(position, Registered { callable, callee, arguments: Vec::new() });
    }
    Value::Bool(true)
}

/// Warns about a binding that is not allowed.
fn may_bind(vm: &mut Vm, closure: &Closure, this: Option<Id>, scope: Option<ClassId>) -> bool {
    let (routine, method_of) = (&closure.routine, closure.scope.filter(|_| closure.is_wrapper));
    let class = scope.map(|scope| vm.class(scope));
    let problem = match (this, method_of) {
        (Some(_), _) if routine.is(Modifiers::STATIC) => text!["bind an instance to a static closure"],
        (Some(this), Some(owner)) if !vm.is_subclass(vm.heap.object(this).class, owner) => {
            text![
                "bind method ",
                vm.class(owner).name(),
                "::",
                routine.name(),
                "() to object of class ",
                vm.class_of(this).name()
            ]
        }
        (None, Some(_)) if !routine.is(Modifiers::STATIC) => text!["unbind $this of method"],
        (None, None) if closure.this.is_some() && routine.is(Modifiers::USES_THIS) => {
            text!["unbind $this of closure using $this"]
        }
        _ if scope == closure.scope => return true,
        _ => match class.filter(|class| class.is(Modifiers::INTERNAL)) {
            Some(class) => text!["bind closure to scope of internal class ", class.name()],
            None if !closure.is_wrapper => return true,
            None => {
                text!["rebind scope of closure created from ", if method_of.is_some() { "method" } else { "function" }]
            }
        },
    };
    let future = if vm.version.deprecates_redefining_constants() { ", this will be an error in PHP 9" } else { "" };
    vm.warn(text!["Cannot ", problem, future]);
    false
}

fn bind(vm: &mut Vm, original: Id, this: Value, scope: Value) -> Value {
    let (closure, this) = (vm.closures[&original].clone(), this.as_object());
    let scope = match scope {
        Value::Null => None,
        Value::Object(object) => Some(vm.heap.object(object).class),
        Value::String(name) if **vm.heap.text(name) != *b"static" => {
            let Some(class) = vm.autoload(name) else {
                vm.warn(text!["Class \"", vm.text(name), "\" not found"]);
                return Value::Null;
            };
            Some(class.id())
        }
        _ => closure.scope,
    };
    if !may_bind(vm, &closure, this, scope) {
        return Value::Null;
    }
    let called = this.map(|this| vm.heap.object(this).class).or(scope);
    Value::Object(vm.copy_closure(Closure { this, scope, called, ..closure }))
}

/// The binding lasts for one call, which uses the original's variables. A generator needs a closure of its own.
fn call_bound(vm: &mut Vm, arguments: &Arguments) -> Value {
    let (original, this) = (vm.closures[&arguments.this()].clone(), Some(arguments.id(0)));
    let class = Some(vm.heap.object(arguments.id(0)).class);
    if !may_bind(vm, &original, this, class) {
        return Value::Null;
    }
    let bound = Closure { this, scope: class, called: class, ..original };
    let own = bound.routine.is(Modifiers::GENERATOR).then(|| vm.copy_closure(bound.clone()));
    let callee = match own {
        Some(own) => vm.closures[&own].callee(own),
        None => Callee { closure: None, ..bound.callee(arguments.this()) },
    };
    let result = vm.call_with_named(&callee, arguments.rest(1), arguments.named);
    vm.release_temporary(own.map_or(Value::Undefined, Value::Object));
    vm.heap.unwrap(result)
}
