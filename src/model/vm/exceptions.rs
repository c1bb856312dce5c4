//! Making and throwing exceptions, and what happens to one that nobody catches.

use super::{
    classes::UNWIND_EXIT,
    frame::{Frame, Presence},
    prelude::*,
    trace::TraceOptions,
};

impl Vm<'_> {
    pub fn throw_error(&mut self, message: Vec<u8>) {
        self.throw_new("Error", message);
    }

    pub fn throw_type_error(&mut self, message: Vec<u8>) {
        self.throw_new("TypeError", message);
    }

    pub fn throw_new(&mut self, class: &str, message: Vec<u8>) {
        self.throw_at(class.as_bytes(), message, 0, None);
    }

    /// `place` is where the compiler threw it.
    pub(super) fn throw_at(&mut self, class: &[u8], message: Vec<u8>, code: i64, place: Option<(Vec<u8>, u32)>) {
        let Some(exception) = self.find_class(class).and_then(|class| self.instantiate(&class)) else { return };
        let message = self.string(message);
        self.put(self.exception_slot(exception, "message"), message);
        if code != 0 {
            self.put(self.exception_slot(exception, "code"), Value::Int(code));
        }
        if let Some((file, line)) = place.filter(|_| matches!(class, b"ParseError" | b"CompileError")) {
            let file = self.string(file);
            self.put(self.exception_slot(exception, "file"), file);
            self.put(self.exception_slot(exception, "line"), Value::Int(line.into()));
        }
        self.throw(exception);
    }

    /// Takes the exception. One that is already pending becomes its cause.
    pub fn throw(&mut self, exception: Id) {
        match self.exception {
            Some(pending) if self.is_exit(pending) => return self.release(Value::Object(exception)),
            Some(pending) => self.chain(exception, pending),
            None => {}
        }
        self.exception = Some(exception);
    }

    /// `exit` unwinds the stack as an object that nothing can catch.
    pub fn throw_exit(&mut self) {
        if self.exception.is_none() {
            self.class(UNWIND_EXIT);
            self.exception = Some(self.heap.new_object(UNWIND_EXIT, Vec::new()));
        }
    }

    pub(super) fn is_exit(&self, exception: Id) -> bool {
        self.heap.object(exception).class == UNWIND_EXIT
    }

    /// A property that `Exception` and `Error` declare.
    pub fn exception_slot(&self, exception: Id, name: &str) -> Place {
        let ancestors = std::iter::successors(Some(self.class_of(exception)), |class| {
            class.class.parent.map(|parent| self.loaded(parent).clone())
        });
        let slot = ancestors.filter_map(|class| class.properties.get(name.as_bytes()).map(|p| p.slot)).last();
        Place::Property(exception, slot.expect("every exception has this property"))
    }

    /// Borrowed.
    pub fn exception_field(&self, exception: Id, name: &str) -> Value {
        self.heap.load(self.exception_slot(exception, name)).or_null()
    }

    /// The exception and those that caused it, each once.
    pub fn causes(&self, exception: Id) -> Vec<Id> {
        let mut seen = rustc_hash::FxHashSet::default();
        let next = |&exception: &Id| self.exception_field(exception, "previous").as_object();
        std::iter::successors(Some(exception), next).take_while(|&exception| seen.insert(exception)).collect()
    }

    /// Takes `cause` and hangs it at the end of the chain, unless that would close a ring.
    pub(super) fn chain(&mut self, exception: Id, cause: Id) {
        if !self.is_exit(exception) && !self.is_exit(cause) {
            let (own, added) = (self.causes(exception), self.causes(cause));
            if let Some(&last) = own.last().filter(|_| !own.iter().any(|link| added.contains(link))) {
                return self.assign(self.exception_slot(last, "previous"), Value::Object(cause));
            }
        }
        self.release(Value::Object(cause));
    }

    /// Runs user code while an exception is pending, which then becomes the cause of any new one.
    pub(super) fn setting_exception_aside(&mut self, work: impl FnOnce(&mut Self)) {
        let earlier = self.exception.take();
        let was_unwinding = self.current_frame().is_some_and(|frame| frame.is_unwinding);
        let mark = |vm: &mut Self, is_unwinding| {
            vm.current_frame().into_iter().for_each(|frame| frame.is_unwinding = is_unwinding);
        };
        mark(self, was_unwinding || earlier.is_some());
        work(self);
        mark(self, was_unwinding);
        match (self.exception, earlier) {
            (Some(later), Some(earlier)) => self.chain(later, earlier),
            (None, _) => self.exception = earlier,
            (Some(_), None) => {}
        }
    }

    /// To the engine, a generator's frame is the current one while its `yield from` advances.
    fn current_frame(&mut self) -> Option<&mut Frame> {
        let last = self.frames.last_mut()?;
        match last.delegators.last().filter(|_| last.presence == Presence::Hidden) {
            Some(generator) => self.generators.get_mut(generator)?.frame.as_mut(),
            None => Some(last),
        }
    }

    /// A new exception knows where it was made.
    pub(super) fn stamp(&mut self, exception: Id) {
        let options =
            TraceOptions { has_arguments: !self.is_enabled("zend.exception_ignore_args"), ..Default::default() };
        let trace = self.backtrace(options);
        let file = self.file().map_or_else(|| text!["[no active file]"], |file| self.text(file).to_vec());
        let file = self.string(file);
        self.put(self.exception_slot(exception, "file"), file);
        self.put(self.exception_slot(exception, "line"), Value::Int(self.line().into()));
        self.put(self.exception_slot(exception, "trace"), Value::Array(trace));
        self.forget_usage();
    }

    pub(super) fn op_throw(&mut self, op: &Op) {
        match self.read(op.op1) {
            _ if self.has_failed() => return,
            Value::Object(object) if self.is_instance(object, "Throwable") => {
                self.heap.hold(object);
                self.throw(object);
            }
            Value::Object(object) => {
                self.throw_error(text!["Cannot throw objects that do not implement Throwable"]);
                self.suspect(object);
            }
            _ => self.throw_error(text!["Can only throw objects"]),
        }
        self.free(op.op1);
    }

    /// With no frame left to unwind, a pending exception goes to its handler or ends the script.
    /// Says whether the script is over.
    pub(super) fn deliver_uncaught(&mut self, may_use_handler: bool) -> bool {
        let Some(exception) = self.exception.take().filter(|_| self.halt.is_none()) else { return self.halt.is_some() };
        let (handler, _) = self.diagnostics.exception_handlers.current;
        let is_handled = may_use_handler && handler.is_defined() && !self.is_exit(exception);
        if is_handled {
            self.run_exception_handler(handler, exception);
        } else if !self.is_exit(exception) {
            self.display_uncaught(exception);
        }
        let has_failed = is_handled && self.deliver_uncaught(self.version.suspends_exception_handler());
        self.release(Value::Object(exception));
        has_failed || !is_handled
    }

    fn run_exception_handler(&mut self, handler: Value, exception: Id) {
        let suspends = self.version.suspends_exception_handler();
        let handlers = &mut self.diagnostics.exception_handlers;
        if suspends {
            handlers.previous.push(std::mem::take(&mut handlers.current));
        }
        let result = self.call_value(handler, &[Value::Object(exception)]);
        self.release(result);
        let handlers = &mut self.diagnostics.exception_handlers;
        if suspends && self.exception.is_none() && !handlers.current.0.is_defined() {
            handlers.current = handlers.previous.pop().unwrap_or_default();
        }
    }

    fn display_uncaught(&mut self, exception: Id) {
        let class = self.class_of(exception);
        let (level, message) = match class.name() {
            b"ParseError" => (Level::PARSE, self.heap.share(self.exception_field(exception, "message"))),
            b"CompileError" => (Level::COMPILE_ERROR, self.heap.share(self.exception_field(exception, "message"))),
            _ => {
                let description = self.call_method(exception, "__tostring", &[]);
                if self.has_failed() {
                    self.unsupported("an exception from the __toString() of an uncaught exception");
                }
                let text = self.constant_text(description);
                self.assign(self.exception_slot(exception, "string"), description);
                (Level::ERROR, self.string(text!["Uncaught ", text, "\n  thrown"]))
            }
        };
        let file = self.constant_text(self.exception_field(exception, "file"));
        let file = self.string(if file.is_empty() { text!["Unknown"] } else { file.to_vec() });
        let line = self.exception_field(exception, "line").as_int().unwrap_or_default();
        self.display(level, message, file, line as u32);
        self.release(message);
        self.release(file);
    }
}
