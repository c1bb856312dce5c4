//! `$a[…]` on arrays, and the dispatch to strings and objects.

use super::{operands::is_used, operators::compound_operator, prelude::*};

const IS_EMPTY: u32 = 1;

impl Vm<'_> {
    /// The key that a value stands for; it holds nothing. `access` words the error for a value that is none.
    pub fn key_of(&mut self, offset: Value, access: Access) -> Option<Key> {
        let key = match self.heap.deref(offset) {
            Value::Int(int) => return Some(Key::Int(int)),
            Value::String(string) => return Some(self.heap.array_key(string)),
            Value::Bool(bool) => Key::Int(bool.into()),
            float @ Value::Float(_) => {
                Key::Int(self.compute(Operation::Binary(Opcode::BwOr), &[float, Value::Int(0)]).as_int()?)
            }
            Value::Resource(resource) => {
                let handle = self.heap.resource(resource).handle;
                self.warn(text!["Resource ID#", handle, " used as offset, casting to integer (", handle, ")"]);
                Key::Int(handle.into())
            }
            Value::Usage { .. } => Key::Int(self.unknown_usage().as_int()?),
            illegal @ (Value::Array(_) | Value::Object(_)) => {
                self.reject_offset(illegal, "array", access);
                return None;
            }
            _ => {
                if self.version.deprecates_null_as_key() && access != Access::Unset {
                    self.deprecate(text!["Using null as an array offset is deprecated, use an empty string instead"]);
                }
                self.interned_key("")
            }
        };
        Some(key).filter(|_| !self.has_failed())
    }

    pub(super) fn reject_offset(&mut self, offset: Value, container: &str, access: Access) {
        let name = self.type_name(offset);
        let message = match (self.version.names_illegal_offsets(), access) {
            (false, _) if container == "string" => text!["Cannot access offset of type ", name, " on string"],
            (false, Access::Probe) => text!["Illegal offset type in isset or empty"],
            (false, Access::Unset) => text!["Illegal offset type in unset"],
            (false, _) => text!["Illegal offset type"],
            (true, Access::Probe) => text!["Cannot access offset of type ", name, " in isset or empty"],
            (true, Access::Unset) if container == "string" => {
                return self.throw_error(text!["Cannot unset string offsets"]);
            }
            (true, Access::Unset) => text!["Cannot unset offset of type ", name, " on ", container],
            (true, _) => text!["Cannot access offset of type ", name, " on ", container],
        };
        self.throw_type_error(message);
    }

    /// Holds a value while `work` may run an error handler. `None` if the handler let go of it.
    pub(super) fn guarding<T>(&mut self, id: Id, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.heap.hold(id);
        let result = work(self);
        let cell = self.heap.cell(id);
        let survives = !cell.is_counted() || cell.refcount > 1;
        self.release_temporary(Value::Object(id));
        result.filter(|_| survives)
    }

    /// The key in the second operand. A write is off if a handler shared or dropped the array meanwhile.
    fn key_operand(&mut self, array: Id, op: &Op, access: Access) -> Option<Key> {
        let offset = self.probe(op.op2);
        if let Value::Int(_) | Value::String(_) = offset {
            return self.key_of(offset, access);
        }
        let key = self.guarding(array, |vm| {
            let offset = vm.read(op.op2);
            let is_dropped = vm.heap.cell(array).is_counted() && vm.heap.cell(array).refcount == 1;
            (!is_dropped).then(|| vm.key_of(offset, access))?.filter(|_| !vm.has_failed())
        });
        key.filter(|_| !matches!(access, Access::Write | Access::Modify) || self.heap.cell(array).refcount == 1)
    }

    fn warn_undefined_key(&mut self, key: &Key) {
        self.warn(match key {
            Key::Int(int) => text!["Undefined array key ", int],
            Key::String(_, name) => text!["Undefined array key \"", until_nul(name), "\""],
        });
    }

    /// An `ArrayAccess` object gets a numeric string as written, which follows its integer among the literals.
    fn object_offset(&mut self, op: &Op) -> Option<Value> {
        let frame = self.frame();
        let has_original = |next| {
            let ops = frame.code.iter().flat_map(|code| &code.ops);
            ops.flat_map(|op| [op.op1, op.op2]).all(|operand| operand != Operand::Const(next))
        };
        if let (Operand::Const(index), Value::Int(int)) = (op.op2, self.peek(op.op2))
            && let Some(&Value::String(original)) = frame.routine().literals.get(index as usize + 1)
            && **self.heap.text(original) == *text![int]
            && has_original(index + 1)
        {
            return Some(Value::String(original));
        }
        is_used(op.op2).then(|| self.read(op.op2))
    }

    pub(super) fn op_fetch_dim(&mut self, op: &Op, access: Access) {
        let is_list = matches!(op.opcode, Opcode::FetchListR | Opcode::FetchListW);
        let result = match self.probe(op.op1) {
            Value::Array(array) => {
                let key = self.key_operand(array, op, Access::Read);
                key.map_or(Value::Null, |key| self.read_element(array, &key, access))
            }
            Value::String(string) if !is_list => self.read_string_offset(string, op.op2, access),
            Value::Object(object) => {
                self.heap.hold(object);
                let offset = self.object_offset(op);
                let result = self.read_dimension(object, offset, access);
                let result = self.heap.unwrap(result).or_null();
                self.release_temporary(Value::Object(object));
                result
            }
            container => {
                if access == Access::Read {
                    self.warn_if_undefined(op.op1);
                }
                self.warn_if_undefined(op.op2);
                if access == Access::Read {
                    self.warn_not_indexable(container, is_list);
                }
                Value::Null
            }
        };
        self.finish(op, result);
        self.free(op.op2);
        if !is_list {
            self.free(op.op1);
        }
    }

    pub(super) fn warn_not_indexable(&mut self, container: Value, is_list: bool) {
        if !is_list {
            let of_type = if self.version.names_values_in_errors() { "" } else { "value of type " };
            self.warn(text!["Trying to access array offset on ", of_type, self.describe(container)]);
        } else if container.is_set() && self.version.warns_when_destructuring_scalars() {
            self.warn(text!["Cannot use ", self.type_name(container), " as array"]);
        }
    }

    pub(super) fn read_element(&mut self, array: Id, key: &Key, access: Access) -> Value {
        let found = self.heap.find(array, key);
        if found.is_none() && access == Access::Read {
            self.warn_undefined_key(key);
        }
        found.map_or(Value::Null, |place| self.heap.share_value(self.heap.get(place)))
    }

    /// The array in a slot, ready to be written: separated, or made out of nothing.
    fn writable_array(&mut self, op: &Op, slot: Place, access: Access) -> Option<Id> {
        let (stored, place) = (self.heap.get(slot), self.heap.deref_place(slot));
        let container = self.heap.get(place);
        match container {
            Value::Array(_) => return Some(self.heap.separate_array(place)),
            Value::Undefined | Value::Uninitialized | Value::Null | Value::Bool(false) => {}
            _ => {
                let is_unset = access == Access::Unset;
                let problem =
                    if is_unset { "unset offset in a non-array variable" } else { "use a scalar value as an array" };
                self.throw_error(text!["Cannot ", problem]);
                return None;
            }
        }
        if access != Access::Write {
            self.warn_if_undefined(op.op1);
        }
        // Fetching through a reference converts false without a word.
        let is_silent =
            place != slot && !matches!(op.opcode, Opcode::AssignDim | Opcode::AssignDimOp | Opcode::UnsetDim);
        let deprecate = |vm: &mut Self| {
            if container == Value::Bool(false) && !is_silent {
                vm.deprecate(text!["Automatic conversion of false to array is deprecated"]);
            }
        };
        if access == Access::Unset {
            deprecate(self);
            self.warn_if_undefined(op.op2);
            return None;
        }
        if op.opcode != Opcode::AssignDimOp && !self.may_become_array(&self.constraints(stored), true) {
            return None;
        }
        let array = self.heap.new_array(Table::default());
        self.heap.set(place, Value::Array(array));
        if container == Value::Bool(false) {
            self.guarding(array, |vm| {
                deprecate(vm);
                Some(())
            })?;
            if self.heap.get(place) != Value::Array(array) || self.heap.cell(array).refcount > 1 {
                self.unsupported("an error handler that changes an array while it is created");
            }
        }
        Some(array)
    }

    pub fn append_or_throw(&mut self, array: Id, value: Value) -> Option<Place> {
        let place = self.heap.append(array, value);
        if place.is_none() {
            self.throw_error(text!["Cannot add element to the array as the next element is already occupied"]);
            self.release_temporary(value);
        }
        place
    }

    /// The element that the second operand names, added if need be.
    fn writable_element(&mut self, array: Id, op: &Op, access: Access) -> Option<Place> {
        if !is_used(op.op2) {
            return self.append_or_throw(array, Value::Null);
        }
        let key = self.key_operand(array, op, if access == Access::Unset { Access::Read } else { access })?;
        if let Some(place) = self.heap.find(array, &key) {
            return Some(place);
        }
        match access {
            Access::Unset => None,
            Access::Modify => {
                let name = self.heap.share(key.value());
                let is_ours = self.guarding(array, |vm| {
                    vm.warn_undefined_key(&key);
                    (vm.heap.cell(array).refcount == 2 && !vm.has_failed()).then_some(())
                });
                let place = is_ours.map(|()| self.heap.insert(array, key, Value::Null));
                self.release(name);
                place
            }
            _ => Some(self.heap.insert(array, key, Value::Null)),
        }
    }

    pub(super) fn op_fetch_dim_for_write(&mut self, op: &Op, access: Access) {
        let slot = self.place(op.op1);
        let is_list = op.opcode == Opcode::FetchListW;
        if is_list && !matches!(self.peek(op.op1), Value::Indirect(_) | Value::Reference(_)) {
            self.notice(text!["Attempting to set reference to non referenceable value"]);
            return self.op_fetch_dim(op, Access::Read);
        }
        let result = match self.heap.load(slot) {
            Value::String(_) => self.reject_string_write(op, access),
            Value::Object(object) => {
                self.heap.hold(object);
                let offset = self.object_offset(op);
                let result = self.fetch_dimension(object, offset, access);
                self.release_temporary(Value::Object(object));
                result
            }
            _ => {
                let element =
                    self.writable_array(op, slot, access).and_then(|array| self.writable_element(array, op, access));
                element.map_or(Value::Null, Value::Indirect)
            }
        };
        self.finish(op, result);
        self.free(op.op2);
        if !is_list {
            self.free_container(op);
        }
    }

    pub(super) fn op_assign_dim(&mut self, op: &Op) {
        let (slot, data) = (self.place(op.op1), self.data_operand());
        match self.heap.load(slot) {
            Value::String(_) => {
                let result = self.assign_string_offset(self.heap.deref_place(slot), op, data);
                self.finish(op, result);
                self.free(data);
            }
            Value::Object(object) => {
                self.heap.hold(object);
                let (offset, value) = (self.object_offset(op), self.read(data));
                self.write_dimension(object, offset, value);
                self.finish_shared(op, self.probe(data).or_null());
                self.free(data);
                self.release_temporary(Value::Object(object));
            }
            _ => {
                if self.assign_element(op, slot, data).is_none() {
                    self.free(data);
                    self.finish(op, Value::Null);
                }
            }
        }
        self.free_both(op);
    }

    /// `None` if the value was not taken.
    fn assign_element(&mut self, op: &Op, slot: Place, data: Operand) -> Option<()> {
        let array = self.writable_array(op, slot, Access::Write)?;
        if is_used(op.op2) {
            let element = self.writable_element(array, op, Access::Write)?;
            let value = self.read_slot(data);
            self.assign_operand(op, element.into(), data, value);
            return Some(());
        }
        let is_defined = self.peek(data).is_defined();
        let value = if is_defined { self.peek(data) } else { self.guarding(array, |vm| Some(vm.read_slot(data)))? };
        let element = self.append_or_throw(array, Value::Null)?;
        let value = self.take_read(data, value);
        self.heap.set(element, value);
        self.finish_shared(op, value);
        Some(())
    }

    pub(super) fn op_assign_dim_op(&mut self, op: &Op) {
        let (slot, data) = (self.place(op.op1), self.data_operand());
        match self.heap.load(slot) {
            Value::String(_) => _ = self.reject_string_write(op, Access::Modify),
            Value::Object(object) => {
                self.heap.hold(object);
                let (offset, operand) = (self.object_offset(op), self.read(data));
                self.modify_dimension(op, object, offset, operand);
                self.free(data);
                self.release_temporary(Value::Object(object));
                return self.free_both(op);
            }
            _ => match self
                .writable_array(op, slot, Access::Modify)
                .and_then(|a| self.writable_element(a, op, Access::Modify))
            {
                Some(element) => {
                    let operand = self.read_slot(data);
                    self.compound(op, element.into(), operand);
                }
                None => self.finish(op, Value::Null),
            },
        }
        self.free(data);
        self.free_both(op);
    }

    fn modify_dimension(&mut self, op: &Op, object: Id, offset: Option<Value>, operand: Value) {
        let old = self.read_dimension(object, offset, Access::Read);
        if !old.is_defined() {
            return self.reject_as_array(object);
        }
        let new = self.binary(compound_operator(op.extended), old, operand);
        if new.is_defined() {
            self.write_dimension(object, offset, new);
        }
        self.release_read(object, old);
        self.finish_shared(op, new);
        self.release(new);
    }

    pub(super) fn op_unset_dim(&mut self, op: &Op) {
        let slot = self.place(op.op1);
        match self.heap.load(slot) {
            Value::Object(object) => {
                let offset = self.object_offset(op).unwrap_or_default();
                self.unset_dimension(object, offset);
            }
            Value::String(_) => {
                self.warn_if_undefined(op.op2);
                self.throw_error(text!["Cannot unset string offsets"]);
            }
            _ => {
                if let Some(array) = self.writable_array(op, slot, Access::Unset)
                    && let Some(key) = self.key_operand(array, op, Access::Unset)
                    && let Some(position) = self.heap.table(array).find(&key)
                {
                    self.remove(array, position);
                }
            }
        }
        self.free_both(op);
    }

    pub(super) fn op_isset_dim(&mut self, op: &Op) {
        let wants_empty = op.extended & IS_EMPTY != 0;
        let is_there = match self.probe(op.op1) {
            Value::Array(array) => {
                let element = self.key_operand(array, op, Access::Probe).and_then(|key| self.heap.find(array, &key));
                element.is_some_and(|place| self.passes_isset(op, self.heap.get(place)))
            }
            Value::Object(object) => {
                let offset = self.object_offset(op).unwrap_or_default();
                self.has_dimension(object, offset, wants_empty)
            }
            container => {
                let offset = self.read(op.op2);
                let byte = container.as_string().and_then(|string| self.probe_string_offset(string, offset));
                byte.is_some_and(|byte| !wants_empty || byte != b'0')
            }
        };
        self.free_both(op);
        self.finish_isset(op, is_there);
    }

    /// Whether a value is set, or for `empty()` whether it is true.
    pub(super) fn passes_isset(&mut self, op: &Op, value: Value) -> bool {
        if op.extended & IS_EMPTY != 0 { self.is_true(value) } else { self.heap.deref(value).is_set() }
    }

    pub(super) fn finish_isset(&mut self, op: &Op, passes: bool) {
        self.finish(op, Value::Bool(passes != (op.extended & IS_EMPTY != 0)));
    }
}
