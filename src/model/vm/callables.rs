//! Values that name something to call: `$f()` throws where it finds none, and `callable` explains why not.

use bstr::ByteSlice;

use super::{
    classes::{Family, visibility},
    prelude::*,
};

/// What the engine prints for a callable that it rejected without saying why.
const NO_REASON: &str = "(null)";

/// Why a value is not callable, in the engine's words.
pub type NotCallable = Vec<u8>;

/// The class part of a callable, and the object that it implies.
struct Receiver {
    class: Rc<LoadedClass>,
    called: ClassId,
    this: Option<Id>,
    /// Named outright, so a subclass's method does not stand in.
    is_exact: bool,
}

impl Vm<'_> {
    /// A closure, or an object with `__invoke`.
    pub fn invokable(&mut self, object: Id) -> Option<Callee> {
        let class = self.class_of(object);
        if class.family == Family::Closure {
            return Some(self.closures[&object].callee(object));
        }
        self.method(&class, "__invoke").map(|method| self.bound(method, object))
    }

    pub(super) fn op_init_dynamic_call(&mut self, op: &Op) {
        let mut temporary = Value::Undefined;
        let callable = self.read(op.op2);
        let callee = if self.has_failed() { None } else { self.dynamic_callee(callable, &mut temporary) };
        if let Some(callee) = callee {
            self.begin_call(callee, true, true);
        }
        self.release(temporary);
        self.free(op.op2);
    }

    /// `temporary` receives a string that must outlive the callee.
    fn dynamic_callee(&mut self, callable: Value, temporary: &mut Value) -> Option<Callee> {
        let problem = match callable {
            Value::String(name) => {
                let text = self.text(name);
                if let Some((class, method)) = text.rsplit_once_str("::") {
                    let (class, method) = (self.heap.new_string(class), self.heap.new_string(method));
                    *temporary = Value::String(method);
                    let callee = self.static_only(class, method);
                    self.release(Value::String(class));
                    return callee;
                }
                match self.find_function(&text) {
                    Some(routine) => return Some(Callee::function(routine)),
                    None => text!["Call to undefined function ", until_nul(&text), "()"],
                }
            }
            Value::Object(object) => match self.invokable(object) {
                None => text!["Object of type ", self.type_name(callable), " is not callable"],
                callee => return callee,
            },
            Value::Array(array) => text![match self.callable_pair(array) {
                _ if self.heap.table(array).count() != 2 => "Array callback must have exactly two elements",
                None => "Array callback has to contain indices 0 and 1",
                Some((Value::String(class), Value::String(method))) => return self.static_only(class, method),
                Some((Value::Object(object), Value::String(method))) => return self.instance_method(object, method),
                Some((Value::String(_) | Value::Object(_), _)) => "Second array member is not a valid method",
                Some(_) => "First array member is not a valid class name or object",
            }],
            _ => text!["Value of type ", self.type_name(callable), " is not callable"],
        };
        self.throw_error(problem);
        None
    }

    fn callable_pair(&self, array: Id) -> Option<(Value, Value)> {
        let member = |index| self.heap.find(array, &Key::Int(index)).map(|place| self.heap.load(place));
        member(0).zip(member(1))
    }

    fn static_only(&mut self, class: Id, method: Id) -> Option<Callee> {
        let class = self.require_class(class, "Class")?;
        let callee = self.static_method(&class, method)?;
        if !callee.routine.is(Modifiers::STATIC) {
            self.reject_static_call(&callee);
            return None;
        }
        Some(callee)
    }

    /// `call_user_func()` and `call_user_func_array()`, as the compiler inlines them.
    pub(super) fn op_init_user_call(&mut self, op: &Op) {
        let callable = self.read(op.op2);
        match self.resolve_callable(callable) {
            Ok(callee) if !self.has_failed() => self.begin_call(callee, true, true),
            Ok(_) if !self.version.rejects_callables_after_throwing() => {}
            failure => {
                let function = self.constant_text(self.peek(op.op1));
                let reason = failure.err().unwrap_or_else(|| text![NO_REASON]);
                self.throw_type_error(text![
                    function,
                    "(): Argument #1 ($callback) must be a valid callback, ",
                    reason
                ]);
            }
        }
        self.free(op.op2);
    }

    pub fn is_callable(&mut self, value: Value) -> bool {
        self.resolve_callable(value).is_ok()
    }

    /// As the innermost user code sees it.
    pub fn resolve_callable(&mut self, callable: Value) -> Result<Callee, NotCallable> {
        let context = self.user_frame().map(|frame| frame.call.callee.clone());
        let context = context.as_ref();
        match self.heap.deref(callable) {
            Value::Object(object) => self.invokable(object).ok_or_else(|| text!["no array or string given"]),
            Value::String(name) => match self.find_function(&self.text(name)) {
                Some(routine) => Ok(Callee::function(routine)),
                None => self.resolve_method(None, name, context),
            },
            Value::Array(array) => match self.callable_pair(array) {
                _ if self.heap.table(array).count() != 2 => Err(text!["array callback must have exactly two members"]),
                None => Err(text!["array callback has to contain indices 0 and 1"]),
                Some((Value::String(class), Value::String(method))) => {
                    let scope = context.and_then(|context| context.scope);
                    let receiver = self.receiver(class, scope, None, context, true)?;
                    self.resolve_method(Some(receiver), method, context)
                }
                Some((Value::Object(object), Value::String(method))) => {
                    let class = self.class_of(object);
                    let receiver = Receiver { called: class.id(), class, this: Some(object), is_exact: false };
                    self.resolve_method(Some(receiver), method, context)
                }
                Some((Value::String(_) | Value::Object(_), _)) => {
                    Err(text!["second array member is not a valid method"])
                }
                Some(_) => Err(text!["first array member is not a valid class name or object"]),
            },
            _ => Err(text!["no array or string given"]),
        }
    }

    fn receiver(
        &mut self,
        name: Id,
        scope: Option<ClassId>,
        this: Option<Id>,
        context: Option<&Callee>,
        deprecates: bool,
    ) -> Result<Receiver, NotCallable> {
        let (text, own_this) = (self.text(name), context.and_then(|context| context.this));
        let called = context.and_then(|context| context.called);
        let word = text.to_ascii_lowercase();
        let relative = match &word[..] {
            b"self" => scope,
            b"parent" => scope.and_then(|scope| self.class(scope).class.parent),
            b"static" => called,
            _ => {
                let class = self.autoload(name).ok_or_else(|| text!["class \"", text, "\" not found"])?;
                let is_within = |&own: &Id| {
                    let scope = context.and_then(|context| context.scope);
                    scope.is_some_and(|s| {
                        self.is_subclass(self.heap.object(own).class, s) && self.is_subclass(s, class.id())
                    })
                };
                let this = this.or(own_this.filter(is_within));
                return Ok(Receiver { called: class.id(), class, this, is_exact: true });
            }
        };
        let Some(class) = relative.map(|class| self.class(class)) else {
            let has_scope = word == b"parent" && scope.is_some();
            let reason = if has_scope { "current class scope has no parent" } else { "no class scope is active" };
            return Err(text!["cannot access \"", word, "\" when ", reason]);
        };
        if deprecates {
            self.deprecate(text!["Use of \"", word, "\" in callables is deprecated"]);
        }
        if self.has_failed() && self.version.rejects_callables_after_throwing() {
            return Err(text![NO_REASON]);
        }
        let called = called.filter(|&called| self.is_subclass(called, class.id())).unwrap_or(class.id());
        Ok(Receiver { class, called, this: this.or(own_this), is_exact: word != b"self" })
    }

    /// `name` may be `Class::method`, with or without a receiver before it.
    fn resolve_method(
        &mut self,
        outer: Option<Receiver>,
        name: Id,
        context: Option<&Callee>,
    ) -> Result<Callee, NotCallable> {
        let (text, scope) = (self.text(name), context.and_then(|context| context.scope));
        let Some((class_name, method)) = text.rsplit_once_str("::") else {
            let receiver = outer.ok_or_else(|| text!["function \"", text, "\" not found or invalid function name"])?;
            return self.callable_method(receiver, name, context);
        };
        if class_name.is_empty() {
            return Err(text!["invalid function name"]);
        }
        let class_name = self.heap.intern(class_name);
        let within = outer.as_ref().map(|outer| outer.class.id()).or(scope);
        let receiver =
            self.receiver(class_name, within, outer.as_ref().and_then(|outer| outer.this), context, outer.is_none())?;
        if let Some(Receiver { class, .. }) = outer {
            if !self.is_subclass(class.id(), receiver.class.id()) {
                return Err(text!["class ", class.name(), " is not a subclass of ", receiver.class.name()]);
            }
            self.deprecate(text!["Callables of the form [\"", class.name(), "\", \"", text, "\"] are deprecated"]);
        }
        let method = self.heap.new_string(method);
        let callee = self.callable_method(receiver, method, context);
        if callee.as_ref().is_ok_and(|callee| callee.missing_method.is_some()) {
            // Nobody holds the name until the call does.
            self.heap.cell_mut(method).refcount = 0;
        } else {
            self.release(Value::String(method));
        }
        callee
    }

    fn callable_method(
        &mut self,
        receiver: Receiver,
        name: Id,
        context: Option<&Callee>,
    ) -> Result<Callee, NotCallable> {
        let Receiver { class, called, this, is_exact } = receiver;
        let (text, scope) = (self.text(name), context.and_then(|context| context.scope));
        let method = self.method_seen_from(&class, &text, scope.filter(|_| !is_exact));
        let is_visible = method.as_ref().is_some_and(|method| self.may_call(method, scope));
        if !is_visible {
            let fallback = match this {
                Some(this) if is_exact && class.has_method("__call") => self
                    .method(&class, "__call")
                    .map(|magic| Callee { missing_method: Some(name), ..self.bound(magic, this) }),
                Some(this) if self.heap.object(this).class == class.id() => self.instance_fallback(this, name),
                _ => self.static_fallback(&class, name, context.and_then(|context| context.this)),
            };
            if let Some(fallback) = fallback {
                return Ok(Callee { called: fallback.this.and(fallback.called).or(Some(called)), ..fallback });
            }
        }
        let method = method.ok_or_else(|| text!["class ", class.name(), " does not have a method \"", text, "\""])?;
        let label = text![class.name(), "::", method.name(), "()"];
        match this {
            _ if method.is(Modifiers::ABSTRACT) => Err(text!["cannot call abstract method ", label]),
            None if !method.is(Modifiers::STATIC) => {
                Err(text!["non-static method ", label, " cannot be called statically"])
            }
            _ if !is_visible => Err(text!["cannot access ", visibility(method.function.modifiers), " method ", label]),
            Some(this) => Ok(self.bound(method, this)),
            None => Ok(Callee { called: Some(called), ..Callee::function(method) }),
        }
    }
}
