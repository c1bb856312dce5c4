//! Array literals, `...` inside them, and casts.

use super::{
    classes::Family,
    operands::{is_temporary, is_used},
    prelude::*,
};

const BY_REFERENCE: u32 = 1;
const NOT_PACKED: u32 = 2;
const SIZE_SHIFT: u32 = 2;

impl Vm<'_> {
    pub(super) fn op_init_array(&mut self, op: &Op) {
        let has_element = is_used(op.op1);
        let layout = if has_element && op.extended & NOT_PACKED != 0 { Layout::Hashed } else { Layout::Unallocated };
        let array = self.heap.new_array(Table::new(layout, if has_element { op.extended >> SIZE_SHIFT } else { 0 }));
        self.finish(op, Value::Array(array));
        if has_element {
            self.op_add_element(op);
        }
    }

    pub(super) fn op_add_element(&mut self, op: &Op) {
        let Value::Array(array) = self.peek(op.result) else { return };
        let value = if op.extended & BY_REFERENCE != 0 && matches!(op.op1, Operand::Var(_) | Operand::Cv(_)) {
            self.take_reference(op.op1)
        } else {
            self.take(op.op1)
        };
        let offset = is_used(op.op2).then(|| self.read(op.op2));
        self.add_element(array, offset, value);
        self.free(op.op2);
    }

    /// Takes `value`.
    pub(super) fn add_element(&mut self, array: Id, offset: Option<Value>, value: Value) {
        match offset.map(|offset| self.key_of(offset, Access::Write)) {
            None => _ = self.append_or_throw(array, value),
            Some(Some(key)) => self.update(array, key, value),
            Some(None) => self.release_temporary(value),
        }
    }

    /// A reference to what a variable or fetch stands for.
    pub(super) fn take_reference(&mut self, operand: Operand) -> Value {
        let reference = self.heap.share_reference(self.place(operand));
        self.free(operand);
        reference
    }

    pub(super) fn op_add_unpacked(&mut self, op: &Op) {
        let Value::Array(array) = self.peek(op.result) else { return };
        match self.read(op.op1) {
            Value::Array(source) => {
                let (table, more) = (self.heap.table(array), self.heap.table(source));
                let stays_packed =
                    more.layout() == Layout::Packed && (table.count() == 0 || table.layout() == Layout::Packed);
                if stays_packed && self.version.unpacks_lists_at_once() {
                    let size = table.used() + more.count();
                    self.heap.table_mut(array).reserve(size, Layout::Packed);
                }
                self.spread(array, source);
            }
            Value::Object(object) if self.is_traversable(object) => self.traverse(object, true, |vm, iterator| {
                let (value, key) = (vm.iterator_current(iterator), vm.iterator_key(iterator));
                let offset = match key {
                    Value::String(name) if Key::parse_int(vm.heap.text(name)).is_none() => Some(key),
                    Value::String(_) | Value::Int(_) => None,
                    _ if vm.has_failed() => return,
                    _ => {
                        vm.throw_error(text!["Keys must be of type int|string during array unpacking"]);
                        return vm.release(key);
                    }
                };
                let value = vm.heap.share_value(value);
                vm.add_element(array, offset, value);
                vm.release(key);
            }),
            other => {
                self.reject_unpacking(other, if matches!(other, Value::Object(_)) { "TypeError" } else { "Error" })
            }
        }
        self.free(op.op1);
    }

    pub(super) fn reject_unpacking(&mut self, value: Value, class: &str) {
        let given = self.version.names_unpacked_type().then(|| text![", ", self.describe(value), " given"]);
        self.throw_new(class, text!["Only arrays and Traversables can be unpacked", given.unwrap_or_default()]);
    }

    /// Integer keys are renumbered.
    pub fn spread(&mut self, array: Id, source: Id) {
        for (key, value) in self.heap.entries(source) {
            let value = self.heap.share_element(value);
            match key {
                Key::String(..) => self.update(array, key, value),
                Key::Int(_) if self.append_or_throw(array, value).is_none() => return,
                Key::Int(_) => {}
            }
        }
    }

    pub(super) fn op_cast(&mut self, op: &Op) {
        let target = TypeMask::from_bits_retain(1 << op.extended);
        if is_temporary(op.op1) && self.type_mask(self.peek(op.op1)) == target {
            let value = self.take(op.op1);
            return self.finish(op, value);
        }
        let value = self.read(op.op1);
        let result = self.cast(value, target);
        self.finish(op, result);
        self.free(op.op1);
    }

    pub fn cast(&mut self, value: Value, target: TypeMask) -> Value {
        if matches!(value, Value::Float(float) if float.is_nan())
            && target.intersects(TypeMask::ARRAY | TypeMask::OBJECT)
        {
            return self.unsupported("NAN cast to an array or object");
        }
        match (target, value) {
            _ if self.type_mask(value) == target => self.heap.share(value),
            (TypeMask::INT, _) => Value::Int(self.int_of(value)),
            (TypeMask::FLOAT, _) => Value::Float(self.float_of(value)),
            (TypeMask::STRING, _) => Value::String(self.stringify(value)),
            (TypeMask::ARRAY, Value::Null) => self.list(Vec::new()),
            (TypeMask::ARRAY, Value::Object(object)) if self.class_of(object).family != Family::Closure => {
                Value::Array(self.object_to_array(object))
            }
            (TypeMask::ARRAY, _) => {
                let value = self.heap.share(value);
                self.list(vec![value])
            }
            (TypeMask::OBJECT, _) => Value::Object(self.cast_to_object(value)),
            _ => Value::Bool(self.is_true(value)),
        }
    }

    /// An object with nothing but dynamic properties shares its table with the array.
    fn object_to_array(&mut self, object: Id) -> Id {
        let class = self.class_of(object);
        self.refuse_wrapper(object);
        if class.family == Family::WeakMap || class.name() == b"SensitiveParameterValue" {
            return Heap::EMPTY_ARRAY;
        }
        let Some(table) = self.heap.object(object).table else {
            let slots = class.class.slots.len() as u32;
            let array =
                self.heap.new_array(Table::new(if slots > 0 { Layout::Hashed } else { Layout::Unallocated }, slots));
            for (key, place) in self.declared_slots(object) {
                if self.heap.get(place).is_defined() {
                    let value = self.heap.share_element(self.heap.get(place));
                    self.heap.insert(array, key, value);
                }
            }
            return array;
        };
        let must_copy = !class.class.slots.is_empty() || class.family != Family::Plain;
        self.names_to_array(table, must_copy || self.visiting.contains(&table))
    }

    /// A table of names as an array, in which names that are digits become integers.
    pub fn names_to_array(&mut self, table: Id, must_copy: bool) -> Id {
        let is_numeric = |key: &Key| matches!(key, Key::String(_, text) if Key::parse_int(text).is_some());
        if !self.heap.table(table).iter().any(|(key, _)| is_numeric(key)) {
            return if must_copy { self.heap.duplicate(table) } else { self.heap.hold(table) };
        }
        let array = self.heap.new_array(Table::new(Layout::Unallocated, self.heap.table(table).count()));
        for (key, value) in self.heap.entries(table) {
            let value = self.heap.share_element(value);
            self.add_element(array, Some(key.value()), value);
        }
        array
    }

    fn cast_to_object(&mut self, value: Value) -> Id {
        let class = self.builtin_class("stdClass");
        let object = self.heap.new_object(class.id(), Vec::new());
        self.heap.object_mut(object).table = match value {
            Value::Null => None,
            Value::Array(array) => Some(self.array_to_names(array)),
            _ => {
                let (table, key) = (self.heap.new_array(Table::default()), self.interned_key("scalar"));
                let value = self.heap.share(value);
                self.heap.insert(table, key, value);
                Some(table)
            }
        };
        object
    }

    /// An array whose keys are all strings serves as the property table as it is.
    fn array_to_names(&mut self, array: Id) -> Id {
        let table = self.heap.table(array);
        if table.layout() != Layout::Packed && table.iter().all(|(key, _)| matches!(key, Key::String(..))) {
            return if self.heap.cell(array).is_counted() { self.heap.hold(array) } else { self.heap.duplicate(array) };
        }
        let names = self.heap.new_array(Table::new(Layout::Unallocated, table.count()));
        for (key, value) in self.heap.entries(array) {
            let (name, value) = (self.stringify(key.value()), self.heap.share_element(value));
            self.update(names, self.heap.name_key(name), value);
            self.release(Value::String(name));
        }
        names
    }
}
