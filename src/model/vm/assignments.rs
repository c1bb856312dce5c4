//! `=`, `=&`, `+=` and `++`, once the slot has been found.

use super::{
    operands::{is_temporary, is_used},
    operators::{compound_operator, step_verb},
    prelude::*,
    types::allows,
};

pub(super) const RETURNS_FUNCTION: u32 = 1;

/// A slot, with the property that declares a type for it.
#[derive(Clone)]
pub struct Target {
    pub place: Place,
    pub typed: Option<Rc<Property>>,
}

impl Target {
    pub fn new(place: Place, property: Option<&Rc<Property>>) -> Self {
        Self { place, typed: property.filter(|property| property.declared_type.is_some()).cloned() }
    }
}

impl From<Place> for Target {
    fn from(place: Place) -> Self {
        Self { place, typed: None }
    }
}

impl Vm<'_> {
    /// Takes a value into a slot, minding the types on a reference. Gives the slot written, and the old value to release.
    pub fn store(&mut self, place: Place, value: Value, is_temporary: bool, is_strict: bool) -> (Place, Value) {
        let slot = self.heap.get(place);
        let constraints = self.constraints(slot);
        let Some(reference) = slot.id().filter(|_| !constraints.is_empty()) else {
            return self.heap.overwrite(place, value);
        };
        // The check works on a copy, so a temporary is released where it would have been moved.
        let original = if is_temporary { self.heap.share(value) } else { Value::Undefined };
        let old = match self.fit_reference(&constraints, value, is_strict) {
            Some(value) => {
                if !self.version.releases_after_copying_result() {
                    self.vacate(Place::Referent(reference));
                }
                self.heap.overwrite(Place::Referent(reference), value).1
            }
            None => {
                self.release_temporary(value);
                Value::Undefined
            }
        };
        self.release(original);
        (Place::Referent(reference), old)
    }

    /// Takes a value into a slot as library functions do: the old value is released before the new one is there.
    pub fn assign_checked(&mut self, place: Place, value: Value, is_strict: bool) {
        let constraints = self.constraints(self.heap.get(place));
        let Some(fitted) = self.fit_reference(&constraints, value, is_strict) else { return self.release(value) };
        let slot = self.heap.deref_place(place);
        if self.version.nulls_before_destructing() {
            self.put(slot, Value::Null)
        } else {
            self.vacate(slot)
        }
        self.heap.overwrite(place, fitted);
    }

    /// Gives the op its result and releases the value that was replaced, in this version's order.
    pub(super) fn conclude(&mut self, op: &Op, (place, old): (Place, Value)) {
        let copies_first = self.version.releases_after_copying_result();
        if !copies_first {
            self.release(old);
        }
        if is_used(op.result) {
            self.finish_shared(op, self.heap.get(place));
        }
        if copies_first {
            self.release(old);
        }
    }

    /// Assigns an operand, whose value [`Self::read_slot`] gave.
    pub(super) fn assign_operand(&mut self, op: &Op, target: Target, operand: Operand, value: Value) {
        let Some(property) = target.typed else {
            let is_last_hold = !matches!(value, Value::Reference(id) if self.heap.cell(id).refcount > 1);
            let value = self.take_read(operand, value);
            let stored = self.store(target.place, value, is_temporary(operand) && is_last_hold, self.is_strict());
            return self.conclude(op, stored);
        };
        let copy = self.heap.share_value(value);
        match self.fit_property(&property, copy, self.is_strict()) {
            Some(copy) => {
                let (place, old) = self.store(target.place, copy, true, self.is_strict());
                if self.version.releases_after_copying_result() {
                    self.conclude(op, (place, Value::Undefined));
                    self.free(operand);
                    return self.release(old);
                }
                self.conclude(op, (place, old));
            }
            None => self.release(copy),
        }
        self.free(operand);
    }

    pub(super) fn op_assign(&mut self, op: &Op) {
        let value = self.read_slot(op.op2);
        self.assign_operand(op, self.place(op.op1).into(), op.op2, value);
        self.free(op.op1);
    }

    /// Binds a slot to the reference in `source`, which is made one if need be.
    pub(super) fn bind_operand(&mut self, op: &Op, target: Target, source: Operand) {
        let from = self.place(source);
        let is_call_result = matches!(source, Operand::Var(_)) && op.extended & RETURNS_FUNCTION != 0;
        if is_call_result && !matches!(self.heap.get(from), Value::Reference(_)) {
            self.notice(text!["Only variables should be assigned by reference"]);
            if !self.has_failed() {
                let value = self.heap.share(self.heap.get(from));
                let stored = self.store(target.place, value, true, self.is_strict());
                self.conclude(op, stored);
            }
            return;
        }
        if let Some(property) = &target.typed {
            if !self.fits_by_reference(property, from, self.is_strict()) {
                return;
            }
            if let Value::Reference(former) = self.heap.get(target.place) {
                self.heap.unconstrain(former, property);
            }
        }
        let mut old = self.heap.rebind(target.place, from);
        if !self.version.releases_after_copying_result() {
            self.release(std::mem::take(&mut old));
        }
        if let Some(property) = &target.typed {
            self.constrain(target.place, property);
        }
        self.conclude(op, (target.place, old));
    }

    pub(super) fn op_assign_ref(&mut self, op: &Op) {
        if matches!(op.op1, Operand::Var(_)) && !matches!(self.peek(op.op1), Value::Indirect(_)) {
            // The source is fetched first, which creates a missing variable.
            if let Operand::Cv(_) = op.op2 {
                let source = self.slot(op.op2);
                self.heap.set(source, self.heap.get(source).or_null());
            }
            self.throw_error(text!["Cannot assign by reference to an array dimension of an object"]);
        } else {
            self.bind_operand(op, self.place(op.op1).into(), op.op2);
        }
        self.free_both(op);
    }

    /// The slot behind any reference, and the types that a new value must satisfy.
    fn restrictions(&self, target: Target) -> (Place, Vec<Rc<Property>>, bool) {
        let (place, constraints) = (self.heap.deref_place(target.place), self.constraints(self.heap.get(target.place)));
        if constraints.is_empty() {
            (place, target.typed.into_iter().collect(), false)
        } else {
            (place, constraints, true)
        }
    }

    fn fit_restrictions(&mut self, properties: &[Rc<Property>], is_reference: bool, value: Value) -> Option<Value> {
        match properties {
            [property] if !is_reference => self.fit_property(property, value, self.is_strict()),
            _ => self.fit_reference(properties, value, self.is_strict()),
        }
    }

    fn record_write(&mut self, place: Place) {
        if let Place::Referent(reference) = place {
            let refcount = self.heap.cell(reference).refcount;
            self.heap.record(Event::WroteThrough { reference: reference.serial(), refcount });
        }
    }

    /// `+=` and the like.
    pub(super) fn compound(&mut self, op: &Op, target: Target, operand: Value) {
        let operator = compound_operator(op.extended);
        let (place, properties, is_reference) = self.restrictions(target);
        self.record_write(place);
        if properties.is_empty() || (operator == Opcode::Concat && matches!(self.heap.get(place), Value::String(_))) {
            self.modify(operator, place, operand);
        } else {
            let result = self.binary(operator, self.heap.get(place), operand);
            match result.is_defined().then(|| self.fit_restrictions(&properties, is_reference, result)).flatten() {
                Some(result) => self.supplant(place, result),
                None if is_reference && !result.is_defined() => self.store_failed_result(place, &properties),
                None => self.release(result),
            }
        }
        if is_used(op.result) {
            self.finish_shared(op, self.heap.get(place));
        }
    }

    /// When the operator throws, the engine still offers the missing result to a typed reference, which may convert it.
    fn store_failed_result(&mut self, place: Place, properties: &[Rc<Property>]) {
        let resets_all = !self.version.resets_only_numbers();
        let mut reset = Value::Undefined;
        for property in properties {
            let declared = property.declared_type.as_ref().filter(|_| !self.is_strict());
            reset = match declared.map_or(TypeMask::empty(), |declared| declared.mask) {
                mask if mask.contains(TypeMask::INT) => Value::Int(0),
                mask if mask.contains(TypeMask::FLOAT) => Value::Float(0.0),
                mask if mask.contains(TypeMask::STRING) && resets_all => self.interned(""),
                mask if mask.contains(TypeMask::BOOL) && resets_all => Value::Bool(false),
                _ => {
                    let holder = self.typed_label(property);
                    return self.throw_type_error(text!["Cannot assign null to reference held by ", holder]);
                }
            };
        }
        self.put(place, reset);
    }

    pub(super) fn op_assign_op(&mut self, op: &Op) {
        let operand = self.read_slot(op.op2);
        let place = self.place_to_modify(op.op1);
        self.compound(op, place.into(), operand);
        self.free_both(op);
    }

    /// `++` and `--`. A value that a type rejects is put back.
    pub(super) fn increment(&mut self, op: &Op, target: Target) {
        let (rises, is_postfix) = step_kind(op.opcode);
        let (place, properties, is_reference) = self.restrictions(target);
        self.record_write(place);
        let keeps_old = is_postfix || !properties.is_empty();
        let mut old = if keeps_old { self.heap.share(self.heap.get(place).or_null()) } else { Value::Undefined };
        self.step_by_one(place, rises);
        let new = self.heap.get(place);
        if let (Value::Int(_), Value::Float(_)) = (old, new) {
            if let Some(property) = properties.iter().find(|property| !allows(property, TypeMask::FLOAT)) {
                let holder = text![if is_reference { "a reference held by " } else { "" }, self.typed_label(property)];
                let end = if rises { "maximal" } else { "minimal" };
                self.throw_type_error(text!["Cannot ", step_verb(rises), " ", holder, " past its ", end, " value"]);
                self.heap.set(place, old);
            }
        } else if !properties.is_empty() {
            match self.fit_restrictions(&properties, is_reference, new) {
                Some(new) => self.heap.set(place, new),
                None => self.put(place, std::mem::take(&mut old)),
            }
        }
        if is_postfix {
            return self.finish(op, old);
        }
        self.release(old);
        self.finish_shared(op, self.heap.get(place));
    }

    pub(super) fn op_increment(&mut self, op: &Op) {
        let place = self.place_to_modify(op.op1);
        self.increment(op, place.into());
        self.free(op.op1);
    }
}

/// Whether an opcode adds one, and whether its result is the old value.
pub(super) fn step_kind(opcode: Opcode) -> (bool, bool) {
    use Opcode::*;
    let rises = matches!(opcode, PreInc | PostInc | PreIncObj | PostIncObj | PreIncStaticProp | PostIncStaticProp);
    (rises, matches!(opcode, PostInc | PostDec | PostIncObj | PostDecObj | PostIncStaticProp | PostDecStaticProp))
}
