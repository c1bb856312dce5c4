//! Variables by name: symbol tables, `global` and `static`.

use super::{
    closures::BIND_SHIFT,
    operands::{is_used, slot_index},
    prelude::*,
};

const FETCH_GLOBAL: u32 = 1 << 1;
/// As above, and the name stays for the op that follows.
const FETCH_GLOBAL_KEEPING_NAME: u32 = 1 << 3;
const BIND_REFERENCE: u32 = 1;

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
        let size = self.spare_symbol_tables.pop().unwrap_or(0).max(names.len() as u32);
        let symbols = self.heap.new_array(Table::new(layout, size));
        for (&name, variable) in names.iter().zip(frame.variables()) {
            self.heap.insert(symbols, self.heap.name_key(name), Value::Indirect(variable));
        }
        *self.frames[index].symbols.insert(symbols)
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
                self.warn(text!["Undefined ", global, "variable $", self.missing_name(&text)]);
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
        self.supplant(self.slot(op.op1), reference);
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
        if !self.version.binds_static_before_releasing() {
            self.vacate(self.slot(op.op1));
        }
        let reference = self.heap.share_reference(entry);
        self.supplant(self.slot(op.op1), reference);
    }

    /// Skips the initialiser of a static variable that has its value.
    pub(super) fn op_bind_initialized_static(&mut self, op: &Op) -> Flow {
        let callee = &self.frame().call.callee;
        let entry = callee
            .statics
            .or(callee.routine.statics.get())
            .map(|statics| Place::Element(statics, op.extended >> BIND_SHIFT));
        let Some(entry) = entry.filter(|&entry| self.heap.get(entry) != Value::Null) else { return Flow::Next };
        self.vacate(self.slot(op.op1));
        let value = self.heap.share(self.heap.get(entry));
        self.heap.set(self.slot(op.op1), value);
        Flow::Jump(slot_index(op.op2))
    }
}
