//! Running a call, and what it releases when it ends.

use super::{
    frame::{Frame, Presence},
    operands::{is_temporary, is_used},
    prelude::*,
    with_stack,
};
use crate::{
    model::{library, limits},
    zend::code::Code,
};

const RETURNS_FUNCTION: u32 = 1;
const RETURNS_VALUE: u32 = 2;
const SPARE_SYMBOL_TABLES: usize = 32;

impl Vm<'_> {
    /// A closure keeps its own `$this`, so its call holds only the closure.
    fn prepare_call(&mut self, callee: Callee, holds_this: bool, is_dynamic: bool) -> Call {
        let holds_this = holds_this && callee.this.is_some() && callee.closure.is_none();
        let held = [callee.this.filter(|_| holds_this), callee.closure, callee.missing_method];
        held.into_iter().flatten().for_each(|id| _ = self.heap.hold(id));
        Call { callee, arguments: Vec::new(), named: None, holds_this, wants_reference: false, is_dynamic }
    }

    pub(super) fn begin_call(&mut self, callee: Callee, holds_this: bool, is_dynamic: bool) {
        let call = self.prepare_call(callee, holds_this, is_dynamic);
        self.frame_mut().pending.push(call);
    }

    /// After an internal function, or for a call that never happens. The arguments buffer no roots.
    pub(super) fn release_call(&mut self, call: Call) {
        self.release_call_and(call, Value::Undefined);
    }

    /// A result that nobody wants goes after the arguments, and before `$this`.
    fn release_call_and(&mut self, call: Call, unwanted: Value) {
        call.arguments.into_iter().for_each(|argument| self.release_temporary(argument));
        let held =
            [call.named, call.callee.this.filter(|_| call.holds_this), call.callee.closure, call.callee.missing_method];
        let [named, others @ ..] = held;
        self.release_temporary(named.map_or(Value::Undefined, Value::Array));
        self.release(unwanted);
        others.into_iter().flatten().for_each(|id| self.release(Value::Object(id)));
    }

    /// Calls from inside the engine, as handlers and library functions do. Undefined if it throws.
    pub fn call(&mut self, callee: &Callee, arguments: &[Value]) -> Value {
        self.call_with_named(callee, arguments, None)
    }

    /// Entries of `more` with integer keys are further positional arguments.
    pub fn call_with_named(&mut self, callee: &Callee, arguments: &[Value], more: Option<Id>) -> Value {
        if self.has_failed() {
            return Value::Undefined;
        }
        // The closure is held only once the arguments are in place.
        let mut call = self.prepare_call(Callee { closure: None, ..callee.clone() }, false, true);
        let positional = arguments.iter().map(|&value| (Key::Int(0), value));
        let entries: Vec<_> = positional.chain(more.into_iter().flat_map(|more| self.heap.entries(more))).collect();
        self.pass_entries(&mut call, entries);
        self.fill_skipped(&mut call);
        if self.has_failed() {
            self.release_call(call);
            return Value::Undefined;
        }
        call.callee.closure = callee.closure.map(|closure| self.heap.hold(closure));
        let result = self.perform(call, true);
        if self.frames.is_empty() && self.exception.is_some() {
            self.escape_from_shutdown();
        }
        result
    }

    pub fn call_and_discard(&mut self, callee: &Callee, arguments: &[Value]) {
        let result = self.call(callee, arguments);
        self.release(result);
    }

    /// By lower-case name. The class must have it.
    pub fn call_method(&mut self, object: Id, name: &str, arguments: &[Value]) -> Value {
        let method = self.method(&self.class_of(object), name);
        method.map_or(Value::Undefined, |method| self.call(&self.bound(method, object), arguments))
    }

    pub fn call_method_and_discard(&mut self, object: Id, name: &str, arguments: &[Value]) {
        let result = self.call_method(object, name, arguments);
        self.release(result);
    }

    /// For a callable that was checked when it was stored.
    pub fn call_value(&mut self, callable: Value, arguments: &[Value]) -> Value {
        match self.resolve_callable(callable) {
            Ok(callee) => self.call(&callee, arguments),
            Err(_) => self.unsupported("a stored callback that is no longer callable"),
        }
    }

    pub(super) fn op_call(&mut self, op: &Op) {
        let Some(call) = self.frame_mut().pending.pop() else { return };
        if call.callee.routine.is(Modifiers::NO_DISCARD) {
            self.unsupported("#[NoDiscard]");
        }
        let result = self.perform(call, is_used(op.result));
        self.finish(op, result);
    }

    /// The compiler calls some internal functions straight on their operands.
    pub(super) fn op_call_frameless(&mut self, op: &Op, code: &Code, count: usize) {
        let routine = self.routine(&code.frameless[op.extended as usize]);
        let third = if count == 3 { self.data_operand() } else { Operand::Unused(0) };
        self.call_inline(op, routine, &[op.op1, op.op2, third][..count], Presence::InTracesOnly);
    }

    /// An op that stands for an internal function.
    pub(super) fn op_call_builtin(&mut self, op: &Op, name: &str) {
        let Some(routine) = self.find_function(name.as_bytes()) else { return };
        let operands: Vec<_> = [op.op1, op.op2].into_iter().filter(|&operand| is_used(operand)).collect();
        self.call_inline(op, routine, &operands, Presence::Hidden);
    }

    /// The arguments gain no hold of their own.
    fn call_inline(&mut self, op: &Op, routine: Rc<Routine>, operands: &[Operand], presence: Presence) {
        let values: Vec<_> = operands.iter().map(|&operand| self.read(operand)).collect();
        if !self.has_failed() {
            // An object that is turned into a string is copied first.
            let wants_string = |index| {
                routine
                    .parameter(index)
                    .and_then(|parameter| parameter.declared_type.as_ref())
                    .is_some_and(|declared| declared.mask == TypeMask::STRING)
            };
            let objects =
                values.iter().enumerate().filter(|(index, value)| value.as_object().is_some() && wants_string(*index));
            let copies: Vec<_> = objects.map(|(_, &object)| self.heap.share_if(!self.is_strict(), object)).collect();
            self.push_stand_in(Callee::function(routine), values, presence);
            let result = library::call(self);
            self.frames.pop();
            copies.into_iter().for_each(|copy| self.release(copy));
            self.finish(op, result);
        }
        operands.iter().for_each(|&operand| self.free(operand));
    }

    /// A frame that the engine does not have. It holds nothing.
    pub(super) fn push_stand_in(&mut self, callee: Callee, arguments: Vec<Value>, presence: Presence) -> &mut Frame {
        let call = Call { arguments, ..self.prepare_call(callee, false, false) };
        let frame = Frame { presence, ..self.new_frame(call, true) };
        self.heap.drop_block(frame.block);
        self.frames.push(frame);
        self.frame_mut()
    }

    /// Takes the call.
    fn perform(&mut self, mut call: Call, wants_result: bool) -> Value {
        if self.frames.len() >= limits::CALL_DEPTH {
            self.refuse(format!("calls are nested more than {} deep", limits::CALL_DEPTH));
        }
        if call.callee.routine.is(Modifiers::DEPRECATED) {
            self.unsupported("a deprecated function");
        }
        if self.halt.is_some() {
            return Value::Undefined;
        }
        if let Some(name) = call.callee.missing_method.take() {
            if self.heap.text(name).contains(&0) {
                return self.unsupported("a missing method with a zero byte in its name");
            }
            let positional = self.list(std::mem::take(&mut call.arguments));
            call.arguments = vec![Value::String(name), self.with_extra_named(positional, call.named)];
        }
        let frame = self.new_frame(call, wants_result);
        self.frames.push(frame);
        let result =
            with_stack(|| if self.frame().code.is_some() { self.execute() } else { Flow::Return(library::call(self)) });
        let Some(frame) = self.frames.pop().filter(|_| self.halt.is_none()) else { return Value::Undefined };
        match result {
            Flow::Return(result) if frame.code.is_none() => {
                let (wanted, unwanted) =
                    if wants_result { (result, Value::Undefined) } else { (Value::Undefined, result) };
                self.heap.drop_block(frame.block);
                self.release_call_and(frame.call, unwanted);
                wanted
            }
            Flow::Return(result) => {
                self.leave(frame);
                result
            }
            _ => self.create_generator(frame),
        }
    }

    /// Takes the positional arguments as a list. Named ones alone are shared as they are.
    pub(super) fn with_extra_named(&mut self, positional: Value, named: Option<Id>) -> Value {
        match named {
            Some(named) if positional == Value::Array(Heap::EMPTY_ARRAY) => self.heap.share(Value::Array(named)),
            _ => self.with_named(positional, named, |vm, value| vm.heap.share(value)),
        }
    }

    /// A user function's arguments move into its first variables.
    pub fn new_frame(&mut self, mut call: Call, wants_result: bool) -> Frame {
        let routine = call.callee.routine.clone();
        let (code, argument_count) = (routine.function.code.clone(), call.arguments.len());
        let mut slots = Vec::new();
        if let Some(code) = &code {
            slots.reserve(code.variables.len() + code.temporaries as usize);
            slots.extend(call.arguments.drain(..argument_count.min(routine.parameter_count())));
            slots.resize(code.variables.len() + code.temporaries as usize, Value::Undefined);
        }
        // Deeper than this, the engine may need another page of stack.
        if self.frames.len() > 64 {
            self.forget_usage();
        }
        let (block, ip, has_result) = (self.heap.new_block(slots), 0, false);
        let (symbols, pending, extras, generator, delegators) = Default::default();
        let (presence, is_unwinding) = (Presence::Real, false);
        Frame {
            presence,
            is_unwinding,
            call,
            code,
            block,
            ip,
            argument_count,
            symbols,
            pending,
            extras,
            wants_result,
            has_result,
            generator,
            delegators,
        }
    }

    /// The frame is gone before its variables are released, so their destructors see only the caller.
    fn leave(&mut self, frame: Frame) {
        self.release_variables(&frame);
        self.heap.drop_block(frame.block);
        let Call { callee, arguments, named, holds_this, .. } = frame.call;
        self.release_temporary(named.map_or(Value::Undefined, Value::Array));
        arguments.into_iter().for_each(|argument| self.release(argument));
        if let Some(held) = callee.this.filter(|_| holds_this).or(callee.closure) {
            self.release(Value::Object(held));
        }
    }

    pub(super) fn release_variables(&mut self, frame: &Frame) {
        frame.variables().for_each(|variable| self.release(self.heap.get(variable)));
        let Some(symbols) = frame.symbols else { return };
        let capacity = self.heap.table(symbols).capacity();
        self.release_temporary(Value::Array(symbols));
        if self.spare_symbol_tables.len() < SPARE_SYMBOL_TABLES {
            self.spare_symbol_tables.push(capacity);
        }
    }

    pub(super) fn op_return(&mut self, op: &Op) -> Flow {
        let frame = self.frame();
        let is_local = matches!(op.op1, Operand::Cv(_)) && !frame.is_top_level();
        if !frame.wants_result {
            self.warn_if_undefined(op.op1);
            self.free(op.op1);
            return Flow::Return(Value::Undefined);
        }
        // A local is moved out and not released, so it is buffered here as its release would have done.
        let stored = self.peek(op.op1);
        if let Some(id) = self.heap.counted(stored).filter(|_| is_local && !matches!(stored, Value::Reference(_))) {
            self.suspect(id);
            self.heap.set(self.slot(op.op1), Value::Null);
            return Flow::Return(stored);
        }
        Flow::Return(self.take(op.op1))
    }

    pub(super) fn op_return_reference(&mut self, op: &Op) -> Flow {
        let is_reference = matches!(self.heap.direct_value(self.peek(op.op1)), Value::Reference(_));
        let is_variable = match op.op1 {
            Operand::Var(_) => op.extended != RETURNS_VALUE && (op.extended != RETURNS_FUNCTION || is_reference),
            operand => matches!(operand, Operand::Cv(_)),
        };
        if !is_variable {
            self.notice(text!["Only variable references should be returned by reference"]);
        }
        Flow::Return(if !self.frame().wants_result {
            self.free(op.op1);
            Value::Undefined
        } else if is_variable || is_temporary(op.op1) {
            self.take_reference(op.op1)
        } else {
            let value = self.take(op.op1);
            Value::Reference(self.heap.new_reference(value))
        })
    }

    pub(super) fn op_verify_return(&mut self, op: &Op) {
        let callee = self.frame().call.callee.clone();
        let Some(declared) = &callee.routine.function.return_type else { return };
        let mut given = text!["none"];
        if is_used(op.op1) {
            if let Operand::Const(_) = op.op1 {
                self.finish_shared(op, self.peek(op.op1));
            }
            let place = self.place(if is_used(op.result) && !is_temporary(op.op1) { op.result } else { op.op1 });
            self.warn_if_undefined(op.op1);
            let stored = self.heap.get(place).or_null();
            if self.has_failed() || declared.mask.intersects(self.type_mask(stored)) {
                return;
            }
            // A conversion must not show through the reference.
            if matches!(stored, Value::Reference(_)) && !callee.routine.is(Modifiers::RETURNS_REFERENCE) {
                let value = self.heap.unwrap(stored);
                self.heap.set(place, value);
            }
            if self.conform(place, declared, self.is_strict()) || self.has_failed() {
                return;
            }
            given = self.describe(self.heap.get(place));
        }
        let (name, wanted) = (self.callee_name(&callee), self.resolved_type_name(declared));
        self.throw_type_error(text![name, "(): Return value must be of type ", wanted, ", ", given, " returned"]);
    }

    pub(super) fn op_verify_never(&mut self) {
        let callee = self.frame().call.callee.clone();
        let kind =
            if callee.scope.is_some() && self.version.names_never_returning_methods() { "method" } else { "function" };
        let name = self.callee_name(&callee);
        self.throw_type_error(text![name, "(): never-returning ", kind, " must not implicitly return"]);
    }
}
