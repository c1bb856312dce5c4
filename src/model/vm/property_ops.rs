//! The opcodes on instance and static properties.

use super::{
    assignments::{Target, step_kind},
    operands::{is_constant, is_used},
    operators::compound_operator,
    prelude::*,
    properties::{Found, Writable, Written},
    types::allows,
};

const FETCH_FLAGS: u32 = 3;
const FETCH_REFERENCE: u32 = 1;
const FETCH_FOR_ELEMENT: u32 = 2;

impl Vm<'_> {
    /// Borrowed. An unused first operand is `$this`.
    fn container(&self, op: &Op) -> Value {
        if is_used(op.op1) {
            self.probe(op.op1)
        } else {
            self.frame().call.callee.this.map_or(Value::Null, Value::Object)
        }
    }

    /// Runs `work` on the object and the property's name, or throws because there is no object.
    fn with_property<T: Default>(&mut self, op: &Op, verb: &str, work: impl FnOnce(&mut Self, Id, Id) -> T) -> T {
        let name = self.read(op.op2);
        let container = self.container(op);
        let Value::Object(object) = container else {
            if !matches!(
                op.opcode,
                Opcode::AssignObj | Opcode::AssignObjRef | Opcode::FetchObjW | Opcode::FetchObjFuncArg
            ) {
                self.warn_if_undefined(op.op1);
            }
            let name = self.text_of(name);
            self.throw_error(text!["Attempt to ", verb, " property \"", name, "\" on ", self.describe(container)]);
            return T::default();
        };
        self.with_name(name, |vm, name| work(vm, object, name))
    }

    pub(super) fn op_fetch_property(&mut self, op: &Op, access: Access) {
        let container = self.container(op);
        let result = if let Value::Object(object) = container {
            let name = self.read(op.op2);
            let value = self.with_name(name, |vm, name| vm.read_property(object, name, access));
            self.heap.unwrap(value)
        } else if access == Access::Read {
            self.warn_if_undefined(op.op1);
            let name = self.read(op.op2);
            self.warn_no_object(container, name);
            Value::Null
        } else {
            self.warn_if_undefined(op.op2);
            Value::Null
        };
        self.finish(op, result);
        self.free_both(op);
    }

    pub(super) fn warn_no_object(&mut self, container: Value, name: Value) {
        let name = self.text_of(name);
        self.warn(text!["Attempt to read property \"", name, "\" on ", self.describe(container)]);
    }

    /// A slot, or else the value that an accessor gave.
    fn property_for_write(&mut self, object: Id, name: Id, access: Access) -> Result<Target, Value> {
        match self.writable_property(object, name, access) {
            Writable::Slot(target) => Ok(target),
            Writable::Overloaded => {
                let value = self.read_property(object, name, access);
                Err(self.unwrap_lone(value))
            }
            Writable::Failed => Err(Value::Undefined),
        }
    }

    pub(super) fn op_fetch_property_for_write(&mut self, op: &Op, access: Access) {
        let result = if access == Access::Unset && self.container(op).as_object().is_none() {
            self.warn_if_undefined(op.op2);
            self.warn_if_undefined(op.op1);
            Value::Null
        } else {
            self.with_property(op, "modify", |vm, object, name| match vm.property_for_write(object, name, access) {
                Ok(target) => vm.prepare_typed(op, target, access),
                Err(value) => value,
            })
        };
        self.finish(op, result);
        self.free(op.op2);
        self.free_container(op);
    }

    /// The fetch knows whether a reference or an element comes next, which a typed property must allow.
    fn prepare_typed(&mut self, op: &Op, Target { place, typed }: Target, access: Access) -> Value {
        let stored = self.heap.get(place);
        match (typed.filter(|_| access == Access::Write), op.extended & FETCH_FLAGS) {
            (Some(property), FETCH_FOR_ELEMENT)
                if !self.heap.deref(stored).is_set() || self.heap.deref(stored) == Value::Bool(false) =>
            {
                self.may_become_array(&[property], false);
            }
            (Some(property), FETCH_REFERENCE) if !stored.is_defined() && !allows(&property, TypeMask::NULL) => {
                let label = self.property_label(&property);
                self.throw_error(text!["Cannot access uninitialized non-nullable property ", label, " by reference"]);
            }
            (Some(property), FETCH_REFERENCE) if !matches!(stored, Value::Reference(_)) => {
                self.constrain(place, &property)
            }
            _ => {}
        }
        Value::Indirect(place)
    }

    pub(super) fn op_assign_property(&mut self, op: &Op) {
        let data = self.data_operand();
        let value = self.read_slot(data);
        let is_taken = self.with_property(op, "assign", |vm, object, name| {
            if vm.assign_cached(op, object, name, data, value) {
                return true;
            }
            match vm.write_property(object, name, vm.heap.deref(value)) {
                Written::Stored(stored) => vm.conclude(op, stored),
                Written::Magic => vm.finish_shared(op, vm.probe(data).or_null()),
                Written::Failed => {}
            }
            false
        });
        if !is_taken {
            self.free(data);
        }
        self.free_both(op);
    }

    /// An op that has met this class before moves a temporary into the slot, where the first run shares it.
    fn assign_cached(&mut self, op: &Op, object: Id, name: Id, data: Operand, value: Value) -> bool {
        let (class, frame) = (self.class_of(object), self.frame());
        if !is_constant(op.op2) || frame.routine().seen_classes[frame.ip].replace(Some(class.id())) != Some(class.id())
        {
            return false;
        }
        let target = match self.find_property(&class, &self.text(name), true) {
            Found::Declared(property) if self.heap.get(Place::Property(object, property.slot)).is_defined() => {
                if property.modifiers.contains(Modifiers::READONLY) {
                    return false;
                }
                Target::new(Place::Property(object, property.slot), Some(&property))
            }
            Found::Dynamic if !class.properties.contains_key(&**self.heap.text(name)) => {
                match self.own_property_table(object).and_then(|table| self.heap.find(table, &self.heap.name_key(name)))
                {
                    Some(place) => place.into(),
                    None => return false,
                }
            }
            _ => return false,
        };
        self.assign_operand(op, target, data, value);
        true
    }

    pub(super) fn op_bind_property(&mut self, op: &Op) {
        let data = self.data_operand();
        let source = self.place(data);
        if !self.heap.get(source).is_defined() {
            self.heap.set(source, Value::Null);
        }
        self.with_property(op, "modify", |vm, object, name| match vm.property_for_write(object, name, Access::Write) {
            Ok(target) => vm.bind_operand(op, target, data),
            Err(value) => {
                if value.is_set() || !vm.has_failed() {
                    vm.throw_error(text!["Cannot assign by reference to overloaded object"]);
                }
                vm.release(value);
            }
        });
        self.free(op.op1);
        self.free(op.op2);
        self.free(data);
    }

    /// Reads a property that has no slot, and writes back what `change` makes of it. Both values are then released.
    /// The op in `result` gets the new value once it is written.
    fn modify_overloaded(
        &mut self,
        object: Id,
        name: Id,
        result: Option<&Op>,
        change: impl FnOnce(&mut Self, Value) -> Value,
    ) {
        self.heap.hold(object);
        let is_stored = self.class_of(object).properties.get(&**self.heap.text(name)).is_some_and(|property| {
            property.modifiers.contains(Modifiers::READONLY)
                && self.heap.get(Place::Property(object, property.slot)).is_defined()
        });
        let old = self.read_property(object, name, Access::Read);
        let new = if self.has_failed() { Value::Undefined } else { change(self, self.heap.deref(old)) };
        if new.is_defined() {
            self.set_property(object, name, new);
            result.inspect(|op| self.finish_shared(op, new));
        }
        if is_stored {
            self.release_temporary(old)
        } else {
            self.release(old)
        }
        self.release(new);
        self.release(Value::Object(object));
    }

    pub(super) fn op_modify_property(&mut self, op: &Op) {
        let data = self.data_operand();
        let operand = self.read_slot(data);
        self.with_property(op, "assign", |vm, object, name| match vm.writable_property(object, name, Access::Modify) {
            Writable::Slot(target) => vm.compound(op, target, operand),
            Writable::Overloaded => vm.modify_overloaded(object, name, Some(op), |vm, old| {
                vm.binary(compound_operator(op.extended), old, operand)
            }),
            Writable::Failed => {}
        });
        self.free(data);
        self.free_both(op);
    }

    pub(super) fn op_increment_property(&mut self, op: &Op) {
        let (rises, is_postfix) = step_kind(op.opcode);
        let stepped = |vm: &mut Self, old| {
            let copy = vm.heap.share(old);
            let block = vm.heap.new_block(vec![copy]);
            if is_postfix {
                vm.finish_shared(op, old);
            }
            vm.step_by_one(Place::Slot(block, 0), rises);
            let new = vm.heap.get(Place::Slot(block, 0));
            vm.heap.drop_block(block);
            if !is_postfix {
                vm.finish_shared(op, new);
            }
            new
        };
        self.with_property(op, "increment/decrement", |vm, object, name| {
            match vm.writable_property(object, name, Access::Modify) {
                Writable::Slot(target) => vm.increment(op, target),
                Writable::Overloaded => vm.modify_overloaded(object, name, None, stepped),
                Writable::Failed => {}
            }
        });
        self.free_both(op);
    }

    pub(super) fn op_unset_property(&mut self, op: &Op) {
        let name = self.read(op.op2);
        if let Value::Object(object) = self.container(op) {
            self.with_name(name, |vm, name| vm.unset_property(object, name));
        }
        self.free_both(op);
    }

    pub(super) fn op_isset_property(&mut self, op: &Op) {
        let name = self.read(op.op2);
        let object = self.container(op).as_object();
        let passes =
            object.is_some_and(|o| self.with_name(name, |vm, name| vm.has_property(o, name, op.extended & 1 != 0)));
        self.free_both(op);
        self.finish_isset(op, passes);
    }

    /// The class is the second operand, and the name the first.
    fn static_target(&mut self, op: &Op, access: Access) -> Option<Target> {
        let found = self.class_operand(op.op2).and_then(|class| {
            let name = self.read(op.op1);
            let name = self.text_of(name);
            self.static_property(&class, &name, access)
        });
        self.free(op.op1);
        found.map(|(place, property)| Target::new(place, Some(&property)))
    }

    pub(super) fn op_fetch_static(&mut self, op: &Op, access: Access) {
        let result = match self.static_target(op, access) {
            Some(target) if access.is_write() => self.prepare_typed(op, target, access),
            Some(target) => self.heap.share_value(self.heap.get(target.place).or_null()),
            None => Value::Null,
        };
        self.finish(op, result);
    }

    pub(super) fn op_write_static(&mut self, op: &Op) {
        let data = self.data_operand();
        let access = if op.opcode == Opcode::AssignStaticPropOp { Access::Modify } else { Access::Write };
        match (self.static_target(op, access), op.opcode) {
            (None, _) => {}
            (Some(target), Opcode::AssignStaticPropRef) => self.bind_operand(op, target, data),
            (Some(target), opcode) => {
                let value = self.read_slot(data);
                if opcode == Opcode::AssignStaticProp {
                    return self.assign_operand(op, target, data, value);
                }
                self.compound(op, target, value);
            }
        }
        self.free(data);
    }

    pub(super) fn op_increment_static(&mut self, op: &Op) {
        if let Some(target) = self.static_target(op, Access::Modify) {
            self.increment(op, target);
        }
    }

    pub(super) fn op_isset_static(&mut self, op: &Op) {
        let passes = self
            .static_target(op, Access::Probe)
            .is_some_and(|target| self.passes_isset(op, self.heap.get(target.place)));
        self.finish_isset(op, passes);
    }

    pub(super) fn op_unset_static(&mut self, op: &Op) {
        if let Some(class) = self.class_operand(op.op2) {
            let name = self.read(op.op1);
            self.with_name(name, |vm, name| {
                vm.throw_error(text!["Attempt to unset static property ", class.name(), "::$", vm.text(name)]);
            });
        }
        self.free(op.op1);
    }
}
