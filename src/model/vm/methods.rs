//! Finding the method that a call means, and the ops that start calls.

use super::{
    classes::{Family, Relative, visibility},
    operands::{is_temporary, is_used, slot_index},
    prelude::*,
};

impl Vm<'_> {
    /// By lower-case name, whatever its visibility.
    pub fn method(&mut self, class: &LoadedClass, name: impl AsRef<[u8]>) -> Option<Rc<Routine>> {
        class.class.methods.get(name.as_ref()).map(|function| self.routine(function))
    }

    /// A static method gets the object's class and not the object.
    pub fn bound(&self, routine: Rc<Routine>, object: Id) -> Callee {
        let this = Some(object).filter(|_| !routine.is(Modifiers::STATIC));
        Callee { this, called: Some(self.heap.object(object).class), ..Callee::function(routine) }
    }

    pub fn may_call(&mut self, routine: &Routine, scope: Option<ClassId>) -> bool {
        let function = &routine.function;
        function
            .scope
            .is_none_or(|owner| self.may_access(function.modifiers, owner, function.root_scope.unwrap_or(owner), scope))
    }

    /// An ancestor's private method wins over one of the same name in a subclass, for calls from that ancestor.
    pub(super) fn method_seen_from(
        &mut self,
        class: &LoadedClass,
        name: &[u8],
        scope: Option<ClassId>,
    ) -> Option<Rc<Routine>> {
        let name = name.to_ascii_lowercase();
        let method = self.method(class, &name)?;
        if method.is(Modifiers::SHADOWS_PRIVATE)
            && let Some(scope) =
                scope.map(|scope| self.class(scope)).filter(|scope| self.is_subclass(class.id(), scope.id()))
            && let Some(own) = self.method(&scope, &name)
            && own.is(Modifiers::PRIVATE)
            && own.function.scope == Some(scope.id())
        {
            return Some(own);
        }
        Some(method)
    }

    /// `__call`, or the `__invoke` of a closure, for a method that is missing or hidden.
    pub(super) fn instance_fallback(&mut self, object: Id, name: Id) -> Option<Callee> {
        let class = self.class_of(object);
        if class.family == Family::Closure && self.heap.text(name).eq_ignore_ascii_case(b"__invoke") {
            return Some(self.invoke_method(object));
        }
        let magic = self.method(&class, "__call")?;
        Some(Callee { missing_method: Some(name), ..self.bound(magic, object) })
    }

    /// `A::missing()` goes to `__call` where `$this` is an `A`, and otherwise to `__callStatic`.
    pub(super) fn static_fallback(&mut self, class: &LoadedClass, name: Id, this: Option<Id>) -> Option<Callee> {
        if let Some(this) = this
            .filter(|&this| class.has_method("__call") && self.is_subclass(self.heap.object(this).class, class.id()))
        {
            return self.instance_fallback(this, name);
        }
        let magic = self.method(class, "__callstatic")?;
        Some(Callee { missing_method: Some(name), called: Some(class.id()), ..Callee::function(magic) })
    }

    /// Throws for a method that cannot be called and has no fallback.
    fn reject_method(&mut self, class: &LoadedClass, name: &[u8], method: Option<Rc<Routine>>) {
        let name = until_nul(name);
        let Some(method) = method else {
            return self.throw_error(text!["Call to undefined method ", class.name(), "::", name, "()"]);
        };
        let (owner, scope) = (self.class(method.function.scope.unwrap_or(class.id())), self.scope_name(self.scope()));
        let visibility = visibility(method.function.modifiers);
        self.throw_error(text!["Call to ", visibility, " method ", owner.name(), "::", name, "() from ", scope]);
    }

    fn unless_abstract(&mut self, callee: Callee) -> Option<Callee> {
        if callee.routine.is(Modifiers::ABSTRACT) {
            let message = text!["Cannot call abstract method ", self.name_as_called(&callee), "()"];
            self.throw_error(message);
            return None;
        }
        Some(callee)
    }

    pub(super) fn instance_method(&mut self, object: Id, name: Id) -> Option<Callee> {
        let (class, text) = (self.class_of(object), self.text(name));
        let method = self.method_seen_from(&class, &text, self.scope());
        if let Some(method) = method.clone().filter(|method| self.may_call(method, self.scope())) {
            return self.unless_abstract(self.bound(method, object));
        }
        self.instance_fallback(object, name).or_else(|| {
            self.reject_method(&class, &text, method);
            None
        })
    }

    /// For `A::name()`. An instance method comes back without its object.
    pub(super) fn static_method(&mut self, class: &LoadedClass, name: Id) -> Option<Callee> {
        let text = self.text(name);
        let method = self.method(class, text.to_ascii_lowercase());
        let callee = match method.clone().filter(|method| self.may_call(method, self.scope())) {
            Some(method) => Callee { called: Some(class.id()), ..Callee::function(method) },
            None => self.static_fallback(class, name, self.this()).or_else(|| {
                self.reject_method(class, &text, method);
                None
            })?,
        };
        let is_checked = callee.missing_method.is_none() || self.version.rejects_abstract_fallbacks();
        let callee = if is_checked { self.unless_abstract(callee)? } else { callee };
        if let Some(owner) = callee.scope.map(|scope| self.class(scope)).filter(|owner| owner.is(Modifiers::TRAIT)) {
            let name = if callee.missing_method.is_some() { &text } else { callee.routine.name() };
            let advice = "it should only be called on a class using the trait";
            self.deprecate(text!["Calling static trait method ", owner.name(), "::", name, " is deprecated, ", advice]);
        }
        Some(callee).filter(|_| !self.has_failed())
    }

    fn name_as_called(&mut self, callee: &Callee) -> Vec<u8> {
        match (callee.missing_method, callee.scope) {
            (Some(name), Some(scope)) => text![self.class(scope).name(), "::", self.text(name)],
            _ => self.callee_name(callee),
        }
    }

    pub(super) fn reject_static_call(&mut self, callee: &Callee) {
        let name = self.name_as_called(callee);
        self.throw_error(text!["Non-static method ", name, "() cannot be called statically"]);
    }

    fn method_name(&mut self, op: &Op) -> Option<Id> {
        let name = self.read(op.op2).as_string();
        if name.is_none() && !self.has_failed() {
            self.throw_error(text!["Method name must be a string"]);
        }
        name
    }

    pub(super) fn op_init_method_call(&mut self, op: &Op) {
        let callee = self.method_name(op).and_then(|name| {
            let target =
                if is_used(op.op1) { self.read(op.op1) } else { self.this().map_or(Value::Null, Value::Object) };
            if target.as_object().is_none() && !self.has_failed() {
                self.throw_error(text!["Call to a member function ", self.text(name), "() on ", self.describe(target)]);
            }
            self.instance_method(target.as_object()?, name)
        });
        match callee {
            // The call takes its own hold before a temporary gives up its.
            Some(callee) => self.begin_call(callee, is_used(op.op1), false),
            None => return self.free_both(op),
        }
        self.free(op.op2);
        if is_temporary(op.op1) {
            let object = self.take(op.op1);
            self.release_temporary(object);
        }
    }

    pub(super) fn op_init_static_call(&mut self, op: &Op) {
        if let Some(callee) = self.class_operand(op.op1).and_then(|class| self.static_callee(op, &class)) {
            self.begin_call(callee, false, false);
        }
        self.free(op.op2);
    }

    fn static_callee(&mut self, op: &Op, class: &LoadedClass) -> Option<Callee> {
        let this = self.this();
        let mut callee = if is_used(op.op2) {
            let name = self.method_name(op)?;
            self.static_method(class, name)?
        } else {
            let Some(constructor) = class.class.constructor.as_ref().map(|function| self.routine(function)) else {
                self.throw_error(text!["Cannot call constructor"]);
                return None;
            };
            let is_foreign = this.is_some_and(|this| Some(self.heap.object(this).class) != constructor.function.scope);
            if is_foreign && constructor.is(Modifiers::PRIVATE) {
                self.throw_error(text!["Cannot call private ", class.name(), "::__construct()"]);
                return None;
            }
            Callee::function(constructor)
        };
        if callee.routine.is(Modifiers::STATIC) {
            // `self::` and `parent::` pass on what `static` means.
            if !is_used(op.op1) && Relative::of(slot_index(op.op1)) != Relative::Called {
                callee.called = self.called_class();
            }
            return Some(callee);
        }
        let Some(this) = this.filter(|&this| self.is_subclass(self.heap.object(this).class, class.id())) else {
            self.reject_static_call(&callee);
            return None;
        };
        Some(Callee { this: Some(this), called: Some(self.heap.object(this).class), ..callee })
    }

    pub(super) fn op_init_function_call(&mut self, op: &Op) {
        let candidates: &[u32] = match op.opcode {
            Opcode::InitFcall => &[0],
            Opcode::InitFcallByName => &[1],
            _ => &[1, 2],
        };
        let find = |&distance: &u32| self.find_function(&self.constant_text(self.literal_after(op.op2, distance)));
        match candidates.iter().find_map(find) {
            Some(routine) => self.begin_call(Callee::function(routine), false, false),
            None => self.throw_error(text!["Call to undefined function ", self.constant_text(self.peek(op.op2)), "()"]),
        }
    }
}
