//! Variables by name: symbol tables, `global`, `static`, and the code that `eval` runs among them.

use super::{
    closures::BIND_SHIFT,
    operands::{is_used, slot_index},
    prelude::*,
    with_stack,
};

const FETCH_GLOBAL: u32 = 1 << 1;
/// As above, and the name stays for the op that follows.
const FETCH_GLOBAL_KEEPING_NAME: u32 = 1 << 3;
const BIND_REFERENCE: u32 = 1;
const EVAL: u32 = 1;

impl Vm<'_> {
    /// Borrowed. A function gets one on demand, with an indirect entry for each of its variables.
    pub fn symbol_table(&mut self) -> Id {
        let Some(index) = self.frames.iter().rposition(|frame| frame.code.is_some()) else { return self.globals };
        if let Some(symbols) = self.frames[index].symbols {
            return symbols;
        }
        self.forget_usage();
        let frame = &self.frames[index];
        let names = &frame.routine().variables;
        let layout = if names.is_empty() { Layout::Unallocated } else { Layout::Hashed };
        let symbols = self.heap.new_array(Table::new(layout, names.len() as u32));
        for (&name, variable) in names.iter().zip(frame.variables()) {
            self.heap.insert(symbols, self.heap.name_key(name), Value::Indirect(variable));
        }
        *self.frames[index].symbols.insert(symbols)
    }

    /// Top-level code moves the values of its variables out of the symbol table, which then points at them.
    pub(super) fn attach_symbols(&mut self) {
        let frame = self.frames.last().expect("top-level code runs in a frame");
        let Some(symbols) = frame.symbols else { return };
        for (&name, variable) in frame.routine().variables.iter().zip(frame.variables()) {
            let key = self.heap.name_key(name);
            let entry =
                self.heap.find(symbols, &key).unwrap_or_else(|| self.heap.insert(symbols, key, Value::Undefined));
            let value = self.heap.replace(self.heap.direct(entry), Value::Undefined);
            self.heap.set(variable, value);
            self.heap.set(entry, Value::Indirect(variable));
        }
    }

    /// Pops top-level code, moving the values back.
    pub(super) fn leave_top_level(&mut self) {
        let Some(frame) = self.frames.pop() else { return };
        let Some(symbols) = frame.symbols else { return };
        for (&name, variable) in frame.routine().variables.iter().zip(frame.variables()) {
            match (self.heap.find(symbols, &self.heap.name_key(name)), self.heap.get(variable)) {
                (Some(Place::Element(_, position)), Value::Undefined) => self.remove(symbols, position),
                (Some(entry), value) => self.heap.set(entry, value),
                (None, _) => {}
            }
        }
        self.heap.drop_block(frame.block);
    }

    /// Its static variables and literals go when top-level code has run.
    pub(super) fn discard_code(&mut self, routine: &Routine) {
        self.release_temporary(routine.statics.take().map_or(Value::Undefined, Value::Array));
        // The literals of a closure that outlives the code stay with it.
        let nested = routine.function.code.iter().flat_map(|code| &code.nested);
        let mut pending: Vec<_> = nested.collect();
        while let Some(function) = pending.pop() {
            if self.closures.values().any(|closure| closure.routine.function.id == function.id) {
                self.host.retain(function);
                self.program.retained.push(function.clone());
            } else {
                pending.extend(function.code.iter().flat_map(|code| &code.nested));
            }
        }
        self.host.discard(&routine.function);
        self.absorb_news();
    }

    pub(super) fn op_eval(&mut self, op: &Op) {
        if op.extended != EVAL {
            self.unsupported("include and require");
            return;
        }
        let source = self.read(op.op1);
        let source = self.text_of(source);
        let file = self.file().map(|file| self.text(file)).unwrap_or_default();
        self.forget_usage();
        let compiled =
            (!self.has_failed()).then(|| self.host.compile(&source, &text![file, "(", op.line, ") : eval()'d code"]));
        let Some(function) = compiled.and_then(|compiled| self.settle(compiled)).filter(|_| !self.has_failed()) else {
            return self.free(op.op1);
        };
        let routine = self.routine(&function);
        let callee =
            Callee { routine: routine.clone(), closure: None, statics: None, ..self.frame().call.callee.clone() };
        let symbols = self.symbol_table();
        self.free(op.op1);
        self.enter_top_level(callee, symbols, is_used(op.result));
        if let Flow::Return(result) = with_stack(|| self.execute()) {
            self.leave_top_level();
            self.discard_code(&routine);
            self.attach_symbols();
            self.finish(op, result);
        }
    }

    pub(super) fn enter_top_level(&mut self, callee: Callee, symbols: Id, wants_result: bool) {
        if self.frames.len() >= crate::model::limits::CALL_DEPTH {
            self.refuse(format!("calls are nested more than {} deep", crate::model::limits::CALL_DEPTH));
        }
        let call = Call {
            callee,
            arguments: Vec::new(),
            named: None,
            holds_this: false,
            wants_reference: false,
            is_dynamic: false,
        };
        let frame = self.new_frame(call, wants_result);
        self.frames.push(super::frame::Frame { symbols: Some(symbols), ..frame });
        self.attach_symbols();
    }

    fn table_for(&mut self, op: &Op) -> Id {
        if op.extended & (FETCH_GLOBAL | FETCH_GLOBAL_KEEPING_NAME) != 0 { self.globals } else { self.symbol_table() }
    }

    /// The slot of a variable that has a value.
    pub fn find_variable(&self, symbols: Id, name: Id) -> Option<Place> {
        let place = self.heap.direct(self.heap.find(symbols, &self.heap.name_key(name))?);
        Some(place).filter(|&place| self.heap.get(place).is_defined())
    }

    /// The slot of a variable, which is null if it had no value.
    pub fn define_variable(&mut self, symbols: Id, name: Id) -> Place {
        let key = self.heap.name_key(name);
        let entry = self.heap.find(symbols, &key).unwrap_or_else(|| {
            self.forget_usage();
            self.heap.insert(symbols, key, Value::Null)
        });
        let place = self.heap.direct(entry);
        self.heap.set(place, self.heap.get(place).or_null());
        place
    }

    /// `$$name` and `$GLOBALS['name']`.
    pub(super) fn op_fetch_variable(&mut self, op: &Op, access: Access) {
        let name = self.read(op.op1);
        let found = self.with_name(name, |vm, name| vm.fetch_variable(op, name, access));
        if op.extended & FETCH_GLOBAL_KEEPING_NAME == 0 {
            self.free(op.op1);
        }
        let result = match found {
            Value::Indirect(place) if !access.is_write() => self.heap.share_value(self.heap.get(place)),
            _ => found,
        };
        self.finish(op, result);
    }

    fn fetch_variable(&mut self, op: &Op, name: Id, access: Access) -> Value {
        let symbols = self.table_for(op);
        if let Some(place) = self.find_variable(symbols, name) {
            return Value::Indirect(place);
        }
        let text = self.text(name);
        match (&*text, access, self.frame().call.callee.this) {
            (b"this", Access::Read | Access::Probe, Some(this)) => return self.heap.share(Value::Object(this)),
            (b"this", Access::Write | Access::Modify, _) => self.throw_error(text!["Cannot re-assign $this"]),
            (b"this", Access::Unset, _) => self.throw_error(text!["Cannot unset $this"]),
            (_, Access::Read | Access::Modify, _) => {
                let global = if op.extended & FETCH_GLOBAL != 0 { "global " } else { "" };
                self.heap.hold(name);
                self.warn(text!["Undefined ", global, "variable $", text]);
                let place =
                    (access == Access::Modify && !self.has_failed()).then(|| self.define_variable(symbols, name));
                place.into_iter().for_each(|place| self.put(place, Value::Null));
                self.release(Value::String(name));
                return place.map_or(Value::Null, Value::Indirect);
            }
            (_, Access::Write, _) => return Value::Indirect(self.define_variable(symbols, name)),
            _ => {}
        }
        Value::Null
    }

    pub(super) fn op_unset_variable(&mut self, op: &Op) {
        let name = self.read(op.op1);
        self.with_name(name, |vm, name| {
            let symbols = vm.table_for(op);
            match vm.find_variable(symbols, name) {
                Some(Place::Element(table, position)) => vm.remove(table, position),
                Some(variable) => vm.put(variable, Value::Undefined),
                None => {}
            }
        });
        self.free(op.op1);
    }

    pub(super) fn op_isset_variable(&mut self, op: &Op) {
        let place = self.with_name(self.probe(op.op1), |vm, name| {
            let symbols = vm.table_for(op);
            vm.find_variable(symbols, name)
        });
        self.free(op.op1);
        let passes = place.is_some_and(|place| self.passes_isset(op, self.heap.get(place)));
        self.finish_isset(op, passes);
    }

    pub(super) fn op_bind_global(&mut self, op: &Op) {
        let Value::String(name) = self.peek(op.op2) else { return };
        let global = self.define_variable(self.globals, name);
        let reference = self.heap.share_reference(global);
        self.put(self.slot(op.op1), reference);
    }

    /// Borrowed. A function's static variables are a copy of their initial values, made on first use.
    pub(super) fn function_statics(&mut self, routine: &Rc<Routine>) -> Option<Id> {
        if routine.statics.get().is_none() {
            routine.statics.set(Some(self.heap.duplicate(routine.template?)));
            self.program.with_statics.push(routine.clone());
        }
        routine.statics.get()
    }

    pub(super) fn op_bind_static(&mut self, op: &Op) {
        let Callee { routine, statics, .. } = self.frame().call.callee.clone();
        let Some(statics) = statics.or_else(|| self.function_statics(&routine)) else { return };
        let entry = Place::Element(statics, op.extended >> BIND_SHIFT);
        let stored = self.heap.get(entry);
        if op.extended & BIND_REFERENCE == 0 {
            let value = self.heap.share(stored);
            return self.put(self.slot(op.op1), value);
        }
        if let Value::Unevaluated(_) = stored {
            let value = self.evaluate(stored, self.scope());
            if self.has_failed() {
                return;
            }
            self.put(entry, value);
        } else if is_used(op.op2) && matches!(stored, Value::Reference(_)) {
            self.free(op.op2);
        } else if is_used(op.op2) {
            let value = self.take(op.op2);
            self.heap.set(entry, value);
        }
        self.put(self.slot(op.op1), Value::Undefined);
        let reference = self.heap.share_reference(entry);
        self.heap.set(self.slot(op.op1), reference);
    }

    /// Skips the initialiser of a static variable that has its value.
    pub(super) fn op_bind_initialized_static(&mut self, op: &Op) -> Flow {
        let callee = &self.frame().call.callee;
        let entry = callee
            .statics
            .or(callee.routine.statics.get())
            .map(|statics| Place::Element(statics, op.extended >> BIND_SHIFT));
        let Some(entry) = entry.filter(|&entry| self.heap.get(entry) != Value::Null) else { return Flow::Next };
        self.put(self.slot(op.op1), Value::Undefined);
        let value = self.heap.share(self.heap.get(entry));
        self.heap.set(self.slot(op.op1), value);
        Flow::Jump(slot_index(op.op2))
    }
}
