//! Calls: the argument stack, parameters, results, and static and captured variables.

use std::{mem, rc::Rc};

use bstr::ByteSlice;

use super::{
    Frame, Temporary,
    frame::{Plan, Source, slot_of},
    operands::Input,
};
use crate::{
    model::php5::{
        Machine, Result, Stop,
        core::{Closure, ObjectId, Slot, Table, Value, Zval},
        deeper, unsupported,
    },
    zend::{
        class::ClassId,
        code::{Function, Modifiers, Op, Operand, Passing},
        opcode::Opcode,
        types::{Type, TypeMask},
    },
};

const MAX_DEPTH: usize = 100_000;
/// On `BindStatic` and `BindLexical`.
const BY_REFERENCE: u32 = 1;
const BY_ARROW_FUNCTION: u32 = 2;

pub struct Call {
    pub function: Rc<Function>,
    /// The argument stack holds each one until the call is over, beside the parameter.
    pub arguments: Vec<Zval>,
    pub this: Option<Zval>,
    pub scope: Option<ClassId>,
    /// What `static::` means.
    pub(super) called: Option<ClassId>,
    /// The class in which the method was found.
    pub(super) home: Option<ClassId>,
    pub(super) closure: Option<ObjectId>,
    /// A closure that only a temporary held, kept until it returns.
    kept: Option<Zval>,
}

impl Call {
    pub(super) fn of(function: Rc<Function>) -> Self {
        let scope = function.scope;
        Self { function, arguments: Vec::new(), this: None, scope, called: None, home: None, closure: None, kept: None }
    }

    /// Since PHP 8.5 `clone` compiles to a call.
    pub(super) fn is_clone(&self) -> bool {
        self.function.code.is_none() && self.function.name.as_deref() == Some(b"clone")
    }
}

impl Machine<'_> {
    fn call_of(&mut self, name: &[u8]) -> Option<Call> {
        self.host.function(&name.to_ascii_lowercase()).map(Call::of)
    }

    pub(super) fn begin_function_call(&mut self, op: &Op) -> Result {
        let name = self.name(op.op2, 0)?;
        let mut call = self.call_of(&name);
        if call.is_none() && op.opcode == Opcode::InitNsFcallByName {
            let global = self.name(op.op2, 2)?;
            call = self.call_of(&global);
        }
        let Some(call) = call else { return unsupported(format!("the undefined function {}()", name.as_bstr())) };
        self.frame().pending.push(call);
        Ok(())
    }

    pub(super) fn begin_dynamic_call(&mut self, op: &Op) -> Result {
        let callee = self.input(op.op2)?;
        let call = match *callee.value(&self.heap) {
            Value::String(ref name) => self.call_of(&name.clone()),
            Value::Object(object) => self.closure_call(object),
            _ => None,
        };
        let Some(mut call) = call else { return unsupported("a callable that is neither a closure nor a function") };
        match callee {
            Input::Locked(zval) if self.heap.refcount(zval) == 1 && call.closure.is_some() => call.kept = Some(zval),
            Input::Value(_) => return unsupported("calling an expression, which PHP 5 cannot parse"),
            callee => self.drop_input(callee)?,
        }
        self.frame().pending.push(call);
        Ok(())
    }

    fn closure_call(&mut self, object: ObjectId) -> Option<Call> {
        let &Closure { ref function, this, scope, .. } = self.heap[object].closure.as_ref()?;
        let call = Call::of(function.clone());
        let called = this.and_then(|this| self.class_of(this)).or(scope);
        Some(Call { this: this.map(|this| self.heap.share(this)), scope, called, closure: Some(object), ..call })
    }

    pub(super) fn next_is_by_reference(&mut self) -> bool {
        self.frame().pending.last().is_some_and(|call| {
            let parameter = call.function.parameters.get(call.arguments.len());
            parameter.is_some_and(|parameter| parameter.passing != Passing::ByValue)
        })
    }

    pub(super) fn send(&mut self, op: &Op) -> Result {
        if matches!(op.op2, Operand::Const(_)) {
            return unsupported("a named argument, which PHP 5 does not have");
        }
        let argument = if self.frame().pending.last().is_some_and(Call::is_clone) {
            self.clone_object(op.op1)?
        } else if !self.next_is_by_reference() {
            self.pass_value(op.op1)?
        } else if self.is_variable(op.op1) {
            self.hold_reference(op.op1)?
        } else {
            self.pass_result_by_reference(op.op1)?
        };
        self.frame().pending.last_mut().expect("arguments follow the start of their call").arguments.push(argument);
        Ok(())
    }

    fn pass_value(&mut self, operand: Operand) -> Result<Zval> {
        match self.input(operand)? {
            // A reference that only its slot and this temporary hold stops being one, and needs no copy.
            Input::Locked(zval) if self.heap[zval].is_ref && self.heap.refcount(zval) <= 2 => {
                self.heap[zval].is_ref = false;
                Ok(zval)
            }
            input => self.hold_across_call(input),
        }
    }

    /// The uninitialized zval is never passed or returned.
    fn hold_across_call(&mut self, input: Input) -> Result<Zval> {
        if let Input::Borrowed(Zval::UNINITIALIZED) | Input::Locked(Zval::UNINITIALIZED) = input {
            self.drop_input(input)?;
            return Ok(self.heap.allocate(Value::Null));
        }
        self.hold(input)
    }

    /// A result can be the reference itself if it is one, or has no other holder. Otherwise the callee gets a copy.
    fn pass_result_by_reference(&mut self, operand: Operand) -> Result<Zval> {
        let source = self.source(operand);
        let Input::Locked(zval) = self.input(operand)? else { return unsupported("passing a value by reference") };
        if source != Some(Source::Function) && (self.heap[zval].is_ref || self.heap.refcount(zval) == 1) {
            return Ok(self.heap.make_reference(&Slot::new(zval)));
        }
        let copy = self.heap.copy(zval);
        self.release_lock(zval).map(|()| copy)
    }

    pub(super) fn finish_call(&mut self, op: &Op) -> Result {
        let call = self.frame().pending.pop().expect("a call is finished after it was begun");
        if call.is_clone() {
            return self.hand_over(op.result, call.arguments[0], Source::Expression);
        }
        if call.function.code.is_none() {
            let value = self.call_internal(&call)?;
            let result = self.heap.allocate(value);
            self.hand_over(op.result, result, Source::Function)?;
            return self.release_all(call.arguments.into_iter().rev());
        }
        let by_reference = call.function.modifiers.contains(Modifiers::RETURNS_REFERENCE);
        let source = if by_reference { Source::FunctionByReference } else { Source::Function };
        let result = self.call(call, slot_of(op.result).is_some())?;
        result.map_or(Ok(()), |result| self.hand_over(op.result, result, source))
    }

    /// Afterwards the variables go first, then `$this`, then the arguments from the last to the first.
    pub(super) fn call(&mut self, call: Call, is_result_used: bool) -> Result<Option<Zval>> {
        let line = self.heap.line;
        self.enter(call, is_result_used)?;
        let result = deeper(|| self.execute())?;
        let frame = self.frames.pop().expect("it was just entered");
        let kept = frame.call.kept;
        let (before, after) = if frame.has_symbol_table { (kept, None) } else { (None, kept) };
        let variables = frame.ordered_variables().into_iter().map(|(_, slot)| slot.get());
        let this = frame.this_variable.map(|slot| slot.get());
        self.release_all(before.into_iter().chain(variables).chain(this).chain(after))?;
        self.heap.line = line;
        self.release_all(frame.call.this.into_iter().chain(frame.call.arguments.into_iter().rev()))?;
        Ok(result)
    }

    pub(super) fn enter(&mut self, call: Call, is_result_used: bool) -> Result {
        let function = &call.function;
        let Some(code) = function.code.clone() else { return unsupported("a method of an internal class") };
        if self.frames.len() > MAX_DEPTH {
            return Err(Stop::Refused("100,000 nested calls"));
        }
        if function.return_type.is_some() {
            return unsupported("a return type, which PHP 5 does not have");
        }
        if function.modifiers.intersects(Modifiers::GENERATOR | Modifiers::VARIADIC) {
            return unsupported("a generator or a variadic function");
        }
        let plan = self.program.plans.entry(function.id).or_insert_with(|| Rc::new(Plan::of(&code))).clone();
        let this_variable =
            call.this.filter(|_| plan.uses_this_as_variable).map(|this| Slot::new(self.heap.share(this)));
        self.frames.push(Frame {
            call,
            plan,
            variables: Table::default(),
            has_symbol_table: self.frames.is_empty(),
            this_variable,
            temporaries: (0..code.temporaries).map(|_| Temporary::Empty).collect(),
            pending: Vec::new(),
            next: 0,
            line: code.first_line,
            is_result_used,
            code,
        });
        Ok(())
    }

    pub(super) fn receive(&mut self, op: &Op) -> Result {
        let (Operand::Unused(number), Operand::Cv(variable)) = (op.op1, op.result) else { return Ok(()) };
        let (index, function) = (number as usize - 1, self.frame().call.function.clone());
        let zval = match (self.frame().call.arguments.get(index).copied(), op.opcode) {
            (Some(argument), _) => self.heap.share(argument),
            (None, Opcode::RecvInit) => self.input(op.op2).and_then(|default| self.hold(default))?,
            (None, _) => return unsupported("a missing argument"),
        };
        if function.parameters[index].declared_type.as_ref().is_some_and(|hint| !self.passes_hint(zval, hint)) {
            return unsupported("an argument whose type PHP 5 rejects, or a type that it does not have");
        }
        let name = self.frame().variable_name(variable);
        self.frame().variables.push(name, Slot::new(zval));
        Ok(())
    }

    fn passes_hint(&mut self, zval: Zval, hint: &Type) -> bool {
        match (&self.heap[zval].value, hint.mask - TypeMask::NULL, hint.classes.concat().as_slice()) {
            (Value::Null, TypeMask::ARRAY | TypeMask::CALLABLE, []) => hint.mask.contains(TypeMask::NULL),
            (Value::Null, mask, [_]) => mask.is_empty() && hint.mask.contains(TypeMask::NULL),
            (Value::Array(_), TypeMask::ARRAY, []) => true,
            (&Value::Object(object), TypeMask::CALLABLE, []) => self.heap[object].closure.is_some(),
            (&Value::Object(object), mask, [name]) if mask.is_empty() => {
                let wanted =
                    if name.eq_ignore_ascii_case(b"self") { self.frame().call.scope } else { self.find_class(name) };
                wanted.is_some_and(|wanted| self.heap[object].layout.is_a(wanted))
            }
            _ => false,
        }
    }

    pub(super) fn return_value(&mut self, op: &Op) -> Result<Option<Zval>> {
        let input = self.input(op.op1)?;
        if self.frame().is_result_used {
            self.hold_across_call(input).map(Some)
        } else {
            self.drop_input(input).map(|()| None)
        }
    }

    pub(super) fn return_reference(&mut self, op: &Op) -> Result<Option<Zval>> {
        let is_used = self.frame().is_result_used;
        if self.is_variable(op.op1) || self.source(op.op1) == Some(Source::FunctionByReference) {
            if is_used {
                return self.hold_reference(op.op1).map(Some);
            }
            return self.place(op.op1).and_then(|place| self.drop_place(place)).map(|()| None);
        }
        match self.source(op.op1) {
            None => self.return_value(op),
            Some(Source::Expression) => unsupported("returning an expression's zval by reference, which PHP 5 leaks"),
            Some(_) => {
                let place = self.place(op.op1)?;
                let copy = is_used.then(|| self.heap.copy(place.slot.get()));
                self.drop_place(place).map(|()| copy)
            }
        }
    }

    /// `static $x`, and a closure's `use` on entry.
    pub(super) fn bind_static(&mut self, op: &Op) -> Result {
        let Operand::Cv(index) = op.op1 else { return Ok(()) };
        let frame = self.frame();
        let (name, home, function) = (frame.variable_name(index), frame.call.home, frame.call.function.clone());
        let variables = match frame.closure().and_then(|object| self.heap[object].closure.as_ref()) {
            Some(closure) => &closure.variables,
            None => self.statics(home, &function)?,
        };
        let Some(slot) = variables.get(&name).cloned() else { return unsupported("this static variable") };
        if op.extended & BY_REFERENCE != 0 {
            return self.bind_variable(op.op1, &slot);
        }
        let zval = self.heap.lock(slot.get());
        self.assign_input(op.op1, Input::Locked(zval), op.result)
    }

    pub(super) fn create_closure(&mut self, op: &Op) -> Result {
        let Operand::Unused(index) = op.op2 else { return Ok(()) };
        let call = &self.frame().call;
        let (scope, called, this) = (call.scope, call.called, call.this);
        let function = self.frame().code.nested[index as usize].clone();
        let is_static = function.modifiers.contains(Modifiers::STATIC) || this.is_none();
        let (scope, this) = if is_static { (called, None) } else { (scope, this) };
        let variables = self.statics(None, &function)?.copy();
        let closure = Closure { function, variables, this, scope };
        let object = self.add_closure(closure)?;
        self.give_value(op.result, Value::Object(object))
    }

    /// Takes the holds that the closure's fields need.
    pub(super) fn add_closure(&mut self, mut closure: Closure) -> Result<ObjectId> {
        let layout = self.named_class(b"Closure").map(|class| self.layout(class))?;
        let object = self.heap.add_object(layout, Table::default());
        closure.variables = self.heap.share_all(mem::take(&mut closure.variables));
        closure.this = closure.this.map(|this| self.heap.share(this));
        self.heap[object].closure = Some(closure);
        Ok(object)
    }

    /// One variable of a closure's `use`, when the closure is made.
    pub(super) fn capture(&mut self, op: &Op) -> Result {
        let (Some(closure), Operand::Cv(index)) = (slot_of(op.op1), op.op2) else { return Ok(()) };
        if op.extended & BY_ARROW_FUNCTION != 0 {
            return unsupported("an arrow function, which PHP 5 does not have");
        }
        self.build_symbol_table();
        let zval = match op.extended & BY_REFERENCE {
            0 => self.input(op.op2).and_then(|input| self.hold(input))?,
            _ => self.hold_reference(op.op2)?,
        };
        let name = self.frame().variable_name(index);
        let Temporary::Value(Value::Object(object)) = *self.frame().temporary(closure) else { return Ok(()) };
        let slot = self.heap[object].closure.as_ref().and_then(|closure| closure.variables.get(&name));
        self.release_all(slot.map(|slot| slot.replace(zval)))
    }
}
