//! Closures: what they capture, and what they are bound to.

use super::{operands::slot_index, prelude::*};
use crate::{
    model::{collector::Step, core::Steps, library::Arguments},
    zend::code::Code,
};

const BIND_REFERENCE: u32 = 1;
const BIND_IMPLICIT: u32 = 2;
pub(super) const BIND_SHIFT: u32 = 3;

/// It holds `this` and `name`, and `statics` unless it wraps a function.
#[derive(Clone)]
pub struct Closure {
    pub routine: Rc<Routine>,
    pub this: Option<Id>,
    pub scope: Option<ClassId>,
    pub called: Option<ClassId>,
    /// Its captured and static variables.
    pub statics: Option<Id>,
    /// Made from a function or method, whose static variables it shares.
    pub is_wrapper: bool,
    /// Of its function, or of the missing method that it stands for.
    pub name: Option<Id>,
}

impl Closure {
    pub fn callee(&self, object: Id) -> Callee {
        let Self { routine, this, scope, called, statics, .. } = self.clone();
        Callee { routine, this, scope, called, closure: Some(object), statics, missing_method: None }
    }

    pub(super) fn is_same_callable(&self, other: &Self) -> bool {
        let identity = |closure: &Self| (closure.is_wrapper, closure.this, closure.scope, closure.called);
        self.is_wrapper && identity(self) == identity(other) && self.routine.name() == other.routine.name()
    }

    pub fn own_statics(&self) -> Option<Id> {
        self.statics.filter(|_| !self.is_wrapper)
    }
}

impl Vm<'_> {
    /// A new closure like this one, with a copy of its variables.
    pub fn copy_closure(&mut self, mut closure: Closure) -> Id {
        let class = self.builtin_class("Closure").id();
        let object = self.heap.new_object(class, Vec::new());
        self.forget_usage();
        if let Some(statics) = closure.own_statics() {
            closure.statics = Some(self.heap.duplicate(statics));
        }
        if closure.this.is_some() && closure.scope.is_none() && closure.routine.function.code.is_some() {
            closure.scope = Some(class);
        }
        closure.this = closure.this.filter(|_| closure.scope.is_some() && !closure.routine.is(Modifiers::STATIC));
        closure.name = closure.name.or_else(|| self.literal(&closure.routine.function.name_value).id());
        closure.this.into_iter().chain(closure.name).for_each(|id| _ = self.heap.hold(id));
        if closure.is_wrapper && closure.this.is_none() && self.version.never_collects_static_wrappers() {
            self.heap.cell_mut(object).flags -= Flags::COLLECTABLE;
        }
        self.closures.insert(object, closure);
        object
    }

    pub(super) fn op_declare_closure(&mut self, op: &Op, code: &Code) {
        let routine = self.routine(&code.nested[slot_index(op.op2) as usize]);
        let Callee { this, scope, called, .. } = self.frame().call.callee;
        let statics = routine.template;
        let closure =
            self.copy_closure(Closure { routine, this, scope, called, statics, is_wrapper: false, name: None });
        self.finish(op, Value::Object(closure));
    }

    pub(super) fn op_capture(&mut self, op: &Op) {
        let value = if op.extended & BIND_REFERENCE != 0 {
            self.heap.share_reference(self.slot(op.op2))
        } else if op.extended & BIND_IMPLICIT != 0 {
            self.heap.share(self.probe(op.op2))
        } else {
            self.take(op.op2)
        };
        if let Some(statics) = self.peek(op.op1).id().and_then(|closure| self.closures[&closure].statics) {
            self.put(Place::Element(statics, op.extended >> BIND_SHIFT), value);
        }
    }

    /// `Closure::fromCallable()` and `f(...)`.
    pub fn wrap_callee(&mut self, callee: &Callee) -> Id {
        let is_invoke =
            callee.routine.is_synthetic() && callee.this.is_some_and(|this| self.closures.contains_key(&this));
        if let Some(closure) = callee.closure.or(callee.this.filter(|_| is_invoke)) {
            return self.heap.hold(closure);
        }
        let routine = match callee.missing_method {
            Some(name) => Routine::synthetic(&self.text(name), callee.scope, None, call_missing_method),
            None => callee.routine.clone(),
        };
        let statics = self.function_statics(&routine);
        let Callee { this, scope, called, missing_method: name, .. } = *callee;
        self.copy_closure(Closure { routine, this, scope, called, statics, is_wrapper: true, name })
    }

    pub(super) fn op_convert_callable(&mut self, op: &Op) {
        let Some(mut call) = self.frame_mut().pending.pop() else { return };
        let closure = call.callee.closure.take().unwrap_or_else(|| self.wrap_callee(&call.callee));
        self.finish(op, Value::Object(closure));
        self.release_call(call);
    }

    /// `$closure->__invoke()` is an internal method with the closure's parameters.
    pub(super) fn invoke_method(&mut self, closure: Id) -> Callee {
        let (class, function) = (self.heap.object(closure).class, self.closures[&closure].routine.function.clone());
        let routine = Routine::synthetic(b"__invoke", Some(class), Some(&function), |vm, arguments| {
            let callee = vm.closures[&arguments.this()].callee(arguments.this());
            vm.call_with_named(&callee, arguments.rest(0), arguments.named)
        });
        self.bound(routine, closure)
    }

    pub(super) fn dismantle_closure(&mut self, object: Id) -> Steps {
        let Some(closure) = self.closures.remove(&object) else { return Vec::new() };
        let function = &closure.routine.function;
        let mut statics = closure.own_statics().map(Step::ReleaseTemporary);
        if let Some(index) = self.program.retained.iter().position(|retained| retained.id == function.id)
            && !self.closures.values().any(|other| other.routine.function.id == function.id)
        {
            // The last closure of finished code takes that code with it, after its variables.
            let retained = self.program.retained.swap_remove(index);
            if let Some(Step::ReleaseTemporary(variables)) = statics.take() {
                super::with_stack(|| self.release_temporary(Value::Array(variables)));
            }
            self.function_name(&closure.routine);
            self.host.discard(&retained);
            self.absorb_news();
        }
        statics.into_iter().chain(closure.name.into_iter().chain(closure.this).map(Step::Release)).collect()
    }
}

/// The body of a closure over a method that only `__call` or `__callStatic` provides.
fn call_missing_method(vm: &mut Vm, arguments: &Arguments) -> Value {
    let Callee { this, scope, called, closure, .. } = arguments.callee;
    let class = scope.map(|scope| vm.class(scope));
    let magic = class.and_then(|class| vm.method(&class, if this.is_some() { "__call" } else { "__callstatic" }));
    let (Some(magic), Some(name)) = (magic, closure.and_then(|closure| vm.closures[&closure].name)) else {
        return vm.unsupported("a closure over a missing method that is called on another object");
    };
    let values = arguments.rest(0).iter().map(|&value| vm.heap.share(value)).collect();
    let list = vm.list(values);
    let result = vm.call(&Callee { this, called, ..Callee::function(magic) }, &[Value::String(name), list]);
    vm.release(list);
    result
}
