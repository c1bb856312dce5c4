//! Reading, writing and binding variables, elements and properties.

use super::{
    Temporary,
    frame::{Source, is_same, slot_of},
    operands::{Input, Place},
    scalars::{is_true, scalar_copy},
};
use crate::{
    model::php5::{
        Machine, Result,
        core::{Key, Slot, Value, Zval},
        unsupported,
    },
    zend::{
        code::{Op, Operand},
        opcode::Opcode,
    },
};

/// What an op's first two operands name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Member {
    Variable,
    Element,
    Property,
    Static,
}

/// `++` or `--`.
pub(super) struct Step {
    /// `PreInc` or `PreDec`.
    operation: Opcode,
    gives_old_value: bool,
}

impl Step {
    pub fn of(opcode: Opcode) -> Self {
        let name: &str = opcode.into();
        let operation = if name.contains("_INC") { Opcode::PreInc } else { Opcode::PreDec };
        Self { operation, gives_old_value: name.starts_with("POST") }
    }
}

/// A slot to write to, and the operand that it was found in.
pub(super) struct Target {
    pub slot: Slot,
    pub container: Option<Place>,
}

const IS_EMPTY: u32 = 1;

impl Machine<'_> {
    /// The operand that the next op carries for this one.
    pub(super) fn data_operand(&mut self) -> Operand {
        let frame = self.frame();
        frame.next += 1;
        frame.code.ops[frame.next - 1].op1
    }

    fn target(&mut self, op: &Op, member: Member) -> Result<Target> {
        if member == Member::Static {
            return Ok(Target { slot: self.static_property(op)?, container: None });
        }
        let container = self.place(op.op1)?;
        let slot = match member {
            Member::Element => self.element_slot(&container.slot, op.op2)?,
            Member::Property => self.property_slot(&container.slot, op)?,
            _ => container.slot.clone(),
        };
        Ok(Target { slot, container: Some(container) })
    }

    /// PHP 5 fetched these targets with an op of their own, whose lock came and went.
    fn fetched_target(&mut self, op: &Op, member: Member) -> Result<Target> {
        let target = self.target(op, member)?;
        if member != Member::Variable {
            let zval = self.heap.lock(target.slot.get());
            self.heap.unlock(zval);
        }
        Ok(target)
    }

    fn drop_target(&mut self, target: Target) -> Result {
        target.container.map_or(Ok(()), |container| self.drop_place(container))
    }

    /// Separates the array, or makes one of an empty value, and finds or adds the element.
    fn element_slot(&mut self, container: &Slot, key: Operand) -> Result<Slot> {
        let key = if matches!(key, Operand::Unused(_)) { None } else { Some(self.read(key, Self::key)?) };
        let zval = self.heap.separate(container);
        if self.is_blank(zval) {
            self.heap[zval].value = Value::Array(Box::default());
        }
        let Value::Array(table) = &self.heap[zval].value else { return unsupported("[] on what is not an array") };
        let Some(key) = key.or_else(|| table.next_key()) else { return unsupported("[] after the last integer key") };
        if let Some(slot) = table.get(&key) {
            return Ok(slot.clone());
        }
        let slot = self.heap.new_slot();
        if let Value::Array(table) = &mut self.heap[zval].value {
            table.push(key, slot.clone());
        }
        Ok(slot)
    }

    /// Whether a write turns the value into an array or an object.
    pub(super) fn is_blank(&self, zval: Zval) -> bool {
        match &self.heap[zval].value {
            Value::Null | Value::Bool(false) => true,
            Value::String(bytes) => bytes.is_empty(),
            _ => false,
        }
    }

    /// The element's zval, locked.
    pub(super) fn read_element(&mut self, container: &Input, key: &Value) -> Result<Zval> {
        let element = match (container.value(&self.heap), key) {
            (Value::Array(table), _) => table.get(&Self::key(key)?).map(Slot::get),
            (Value::String(bytes), &Value::Int(offset)) if (0..bytes.len() as i64).contains(&offset) => {
                return Ok(self.heap.allocate(Value::string([bytes[offset as usize]])));
            }
            (Value::String(_), _) => return unsupported("an offset that is not in its string"),
            (Value::Object(_), _) => return unsupported("[] on an object"),
            _ => None,
        };
        Ok(self.heap.lock(element.unwrap_or(Zval::UNINITIALIZED)))
    }

    /// The member's zval, locked. One that is absent reads as the uninitialized zval.
    fn read_member(&mut self, op: &Op, member: Member) -> Result<Zval> {
        if member == Member::Static {
            let slot = self.static_property(op)?;
            return Ok(self.heap.lock(slot.get()));
        }
        let container = self.input(op.op1)?;
        let zval = match (member, &container) {
            (Member::Variable, &Input::Borrowed(zval)) => self.heap.lock(zval),
            (Member::Property, _) => {
                let zval = self.read_property(&container, op)?;
                self.heap.lock(zval)
            }
            _ => {
                let key = self.read(op.op2, scalar_copy)?;
                self.read_element(&container, &key)?
            }
        };
        self.drop_input(container).map(|()| zval)
    }

    pub(super) fn fetch(&mut self, op: &Op, member: Member) -> Result {
        let zval = self.read_member(op, member)?;
        self.hand_over(op.result, zval, Source::Expression)
    }

    /// `isset` and `empty`.
    pub(super) fn test(&mut self, op: &Op, member: Member) -> Result {
        let zval = self.read_member(op, member)?;
        let value = &self.heap[zval].value;
        let answer = if op.extended & IS_EMPTY == 0 { !matches!(value, Value::Null) } else { !is_true(value) };
        // The test takes no lock, so it does not end a lone reference.
        let was_lone = self.heap[zval].is_ref && self.heap.refcount(zval) == 2;
        if was_lone {
            self.heap[zval].count.refcount -= 1
        } else {
            self.release_lock(zval)?
        }
        self.give_value(op.result, Value::Bool(answer))
    }

    pub(super) fn fetch_for_write(&mut self, op: &Op, member: Member) -> Result {
        let target = self.target(op, member)?;
        self.give_slot(op.result, target)
    }

    pub(super) fn give_slot(&mut self, result: Operand, target: Target) -> Result {
        let mut slot = target.slot.clone();
        let zval = self.heap.lock(slot.get());
        let dies = target.container.as_ref().filter(|container| container.is_orphan).is_some_and(|container| {
            !matches!(self.heap[container.slot.get()].value, Value::Object(object) if self.heap[object].count.refcount > 1)
        });
        if dies {
            // The member outlives its container in the temporary.
            slot = Slot::new(zval);
            if self.heap.refcount(zval) > 2 {
                self.heap.separate(&slot);
            }
        }
        self.put_result(result, Temporary::Slot(slot));
        self.drop_target(target)
    }

    pub(super) fn fetch_argument(&mut self, op: &Op, member: Member) -> Result {
        if self.next_is_by_reference() { self.fetch_for_write(op, member) } else { self.fetch(op, member) }
    }

    fn store(&mut self, target: Target, input: Input, result: Operand) -> Result {
        let (zval, lock) = match input {
            Input::Value(value) => (self.assign_value(&target.slot, value)?, None),
            Input::Borrowed(source) => (self.assign(&target.slot, source)?, None),
            Input::Locked(source) => (self.assign(&target.slot, source)?, Some(source)),
        };
        self.give_zval(result, zval);
        self.drop_target(target)?;
        lock.map_or(Ok(()), |lock| self.release_lock(lock))
    }

    pub(super) fn assign_input(&mut self, variable: Operand, input: Input, result: Operand) -> Result {
        let place = self.place(variable)?;
        self.store(Target { slot: place.slot.clone(), container: Some(place) }, input, result)
    }

    pub(super) fn assign_variable(&mut self, op: &Op) -> Result {
        let input = self.input(op.op2)?;
        self.assign_input(op.op1, input, op.result)
    }

    pub(super) fn assign_member(&mut self, op: &Op, member: Member) -> Result {
        let target = self.fetched_target(op, member)?;
        let source = self.data_operand();
        let input = self.input(source)?;
        self.store(target, input, op.result)
    }

    /// The right side of `=&`, fetched before the left side's container can change.
    pub(super) fn make_source(&mut self, op: &Op) -> Result {
        let source = self.take(op.op1);
        if let Temporary::Slot(slot) = &source {
            self.heap[slot.get()].count.refcount -= 1;
            let reference = self.heap.make_reference(slot);
            self.heap.lock(reference);
        }
        match op.op1 {
            Operand::Cv(_) => {
                self.place(op.op1).map(|place| self.put_result(op.result, Temporary::Variable(place.slot)))
            }
            _ => {
                self.put_result(op.result, source);
                Ok(())
            }
        }
    }

    pub(super) fn assign_reference(&mut self, op: &Op, member: Member) -> Result {
        let operand = if member == Member::Variable { op.op2 } else { self.data_operand() };
        if member == Member::Variable && self.source(operand) == Some(Source::Function) {
            // There is no variable to bind to.
            return self.assign_variable(op);
        }
        if self.source(operand) == Some(Source::Function) {
            return unsupported("binding a property to a result that is not a reference");
        }
        // A property is fetched before the right side is looked at, and a variable after.
        let property = if member == Member::Variable { None } else { Some(self.fetched_target(op, member)?) };
        let source = self.place(operand)?;
        let target = property.map_or_else(|| self.target(op, member), Ok)?;
        self.bind(&target.slot, &source.slot)?;
        self.give_zval(op.result, target.slot.get());
        self.drop_target(target)?;
        self.drop_place(source)
    }

    pub(super) fn bind_variable(&mut self, variable: Operand, source: &Slot) -> Result {
        let zval = self.heap.lock(source.get());
        self.heap.unlock(zval);
        let target = self.place(variable)?;
        self.bind(&target.slot, source)
    }

    /// `+=`, `.=` and the like.
    pub(super) fn assign_computed(&mut self, op: &Op, member: Member) -> Result {
        let operand = if member == Member::Variable { op.op2 } else { self.data_operand() };
        let early = if member == Member::Element { None } else { Some(self.input(operand)?) };
        let target = self.fetched_target(op, member)?;
        let input = early.map_or_else(|| self.input(operand), Ok)?;
        let zval = self.heap.separate(&target.slot);
        self.update(zval, op.extended, &input)?;
        self.give_zval(op.result, zval);
        self.drop_input(input)?;
        self.drop_target(target)
    }

    pub(super) fn step(&mut self, op: &Op, member: Member, step: Step) -> Result {
        let target = self.target(op, member)?;
        let zval = self.heap.separate(&target.slot);
        let old = scalar_copy(&self.heap[zval].value)?;
        let new = self.unary(step.operation, &old)?;
        self.overwrite(zval, new)?;
        if step.gives_old_value {
            self.give_value(op.result, old)?
        } else {
            self.give_zval(op.result, zval)
        }
        self.drop_target(target)
    }

    /// Before a write into what a function returned.
    pub(super) fn separate_result(&mut self, op: &Op) -> Result {
        let mut result = self.take(op.op1);
        if let Temporary::Zval(zval, _) = &mut result
            && !matches!(self.heap[*zval].value, Value::Object(_))
        {
            *zval = self.heap.separate(&Slot::new(*zval));
        }
        self.put_result(op.op1, result);
        Ok(())
    }

    /// An element of `array(…)`.
    pub(super) fn add_element(&mut self, op: &Op) -> Result {
        const BY_REFERENCE: u32 = 1;
        if op.opcode == Opcode::InitArray {
            self.put_result(op.result, Temporary::Value(Value::Array(Box::default())));
        }
        let zval = match op.op1 {
            Operand::Unused(_) => return Ok(()),
            operand if op.extended & BY_REFERENCE != 0 => self.hold_reference(operand)?,
            operand => self.input(operand).and_then(|input| self.hold(input))?,
        };
        let key = if matches!(op.op2, Operand::Unused(_)) { None } else { Some(self.read(op.op2, Self::key)?) };
        let array = slot_of(op.result).map(|slot| self.frame().temporary(slot));
        let Some(Temporary::Value(Value::Array(table))) = array else { return unsupported("... in an array") };
        let Some(key) = key.or_else(|| table.next_key()) else { return unsupported("[] after the last integer key") };
        let replaced = table.get(&key).map(|slot| slot.replace(zval));
        if replaced.is_none() {
            table.push(key, Slot::new(zval));
        }
        self.release_all(replaced)
    }

    /// Whether the running op writes into an element of the array in this variable.
    pub(super) fn writes_inside(&mut self, op: &Op, variable: Operand) -> bool {
        let frame = self.frame();
        let mut inner = op;
        for outer in frame.code.ops[..frame.next].iter().rev().skip_while(|&other| !is_same(other.result, op.op1)) {
            if !is_same(outer.result, inner.op1) {
                break;
            }
            inner = outer;
        }
        inner.opcode == Opcode::FetchDimW && inner.op1 == variable
    }

    pub(super) fn key(value: &Value) -> Result<Key> {
        Ok(match *value {
            Value::Null => Key::of_element(b""),
            Value::Bool(value) => Key::Int(value.into()),
            Value::Int(value) => Key::Int(value),
            Value::Float(value) if value.abs() < i64::MAX as f64 => Key::Int(value as i64),
            Value::String(ref text) => Key::of_element(text),
            _ => return unsupported("a key that is neither an integer nor a string"),
        })
    }
}
