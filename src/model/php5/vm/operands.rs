//! Reading an op's operands, and giving its result.

use std::mem;

use super::{
    Frame, Temporary,
    frame::{Source, slot_of},
};
use crate::{
    model::php5::{
        Machine, Result,
        core::{Heap, Key, Slot, Table, Value, Zval},
        unsupported,
    },
    zend::code::Operand,
};

/// An operand that was taken for reading.
pub(super) enum Input {
    Value(Value),
    /// A variable's zval.
    Borrowed(Zval),
    Locked(Zval),
}

impl Input {
    pub fn value<'a>(&'a self, heap: &'a Heap) -> &'a Value {
        match self {
            Self::Value(value) => value,
            Self::Borrowed(zval) | Self::Locked(zval) => &heap[*zval].value,
        }
    }
}

/// An operand that was taken for writing.
pub(super) struct Place {
    pub slot: Slot,
    /// Only the temporary held the zval, so it must be released after the op.
    pub is_orphan: bool,
}

impl From<Slot> for Place {
    fn from(slot: Slot) -> Self {
        Self { slot, is_orphan: false }
    }
}

impl Machine<'_> {
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the main script's frame stays")
    }

    pub(super) fn take(&mut self, operand: Operand) -> Temporary {
        slot_of(operand).map(|slot| mem::take(self.frame().temporary(slot))).unwrap_or_default()
    }

    pub(super) fn put_result(&mut self, result: Operand, temporary: Temporary) {
        if let Some(slot) = slot_of(result) {
            *self.frame().temporary(slot) = temporary;
        }
    }

    pub(super) fn give_value(&mut self, result: Operand, value: Value) -> Result {
        if slot_of(result).is_none() {
            return self.destroy(value);
        }
        self.put_result(result, Temporary::Value(value));
        Ok(())
    }

    /// Locks a zval that has other holders, if the result is used.
    pub(super) fn give_zval(&mut self, result: Operand, zval: Zval) {
        if slot_of(result).is_some() {
            let locked = self.heap.lock(zval);
            self.put_result(result, Temporary::Zval(locked, Source::Expression));
        }
    }

    /// Passes on the caller's own hold.
    pub(super) fn hand_over(&mut self, result: Operand, zval: Zval, source: Source) -> Result {
        if slot_of(result).is_none() {
            return self.release(zval);
        }
        self.put_result(result, Temporary::Zval(zval, source));
        Ok(())
    }

    /// A variable that is set, in the frame at `depth`.
    fn find_in(&self, depth: usize, name: &Key) -> Result<Option<Slot>> {
        let slot = self.frames[depth].variables.get(name).cloned();
        match name {
            Key::Text(name) if slot.is_none() && depth == 0 && matches!(&**name, b"argv" | b"argc") => {
                unsupported("the command line's arguments")
            }
            _ => Ok(slot),
        }
    }

    pub(super) fn find_variable(&mut self, index: u32) -> Result<Option<Slot>> {
        let name = self.frame().variable_name(index);
        self.find_in(self.frames.len() - 1, &name)
    }

    /// Sets the variable if need be.
    pub(super) fn variable_in(&mut self, depth: usize, name: Key) -> Result<Slot> {
        Ok(self.find_in(depth, &name)?.unwrap_or_else(|| {
            let slot = self.heap.new_slot();
            self.frames[depth].variables.push(name, slot.clone());
            slot
        }))
    }

    /// For a look-up by name. No variable enters the table with the uninitialized zval, and later ones are appended.
    pub(super) fn build_symbol_table(&mut self) {
        if !self.frame().has_symbol_table {
            let mut table = Table::default();
            for (name, slot) in self.frame().ordered_variables() {
                if slot.get() == Zval::UNINITIALIZED {
                    self.heap.separate(&slot);
                }
                table.push(name, slot);
            }
            let frame = self.frame();
            (frame.variables, frame.has_symbol_table) = (table, true);
        }
    }

    fn this(&mut self) -> Result<Zval> {
        self.frame().call.this.map_or_else(|| unsupported("$this without an object"), Ok)
    }

    /// `$this`, as `FetchThis` gives it.
    pub(super) fn fetch_this(&mut self, is_dereferenced: bool) -> Result<Temporary> {
        Ok(match self.frame().this_variable.clone() {
            Some(slot) if !is_dereferenced => Temporary::Variable(slot),
            _ => Temporary::This(self.this()?),
        })
    }

    pub(super) fn input(&mut self, operand: Operand) -> Result<Input> {
        Ok(match operand {
            Operand::Unused(_) => Input::Borrowed(self.this()?),
            Operand::Const(index) => {
                let literal = self.frame().code.literals[index as usize].clone();
                Input::Value(self.build(&literal)?)
            }
            Operand::Cv(index) => {
                Input::Borrowed(self.find_variable(index)?.map_or(Zval::UNINITIALIZED, |slot| slot.get()))
            }
            Operand::Tmp(_) | Operand::Var(_) => match self.take(operand) {
                Temporary::Value(value) => Input::Value(value),
                Temporary::Zval(zval, _) => Input::Locked(zval),
                Temporary::Slot(slot) => Input::Locked(slot.get()),
                Temporary::Variable(slot) => Input::Borrowed(slot.get()),
                Temporary::This(zval) => Input::Borrowed(zval),
                _ => return unsupported("an expression that PHP 5 does not have"),
            },
        })
    }

    /// Done with an input.
    pub(super) fn drop_input(&mut self, input: Input) -> Result {
        match input {
            Input::Value(value) => self.destroy(value),
            Input::Borrowed(_) => Ok(()),
            Input::Locked(zval) => self.release_lock(zval),
        }
    }

    /// Looks at an operand's value, and is done with it.
    pub(super) fn read<T>(&mut self, operand: Operand, look: impl FnOnce(&Value) -> Result<T>) -> Result<T> {
        let input = self.input(operand)?;
        let answer = look(input.value(&self.heap))?;
        self.drop_input(input).map(|()| answer)
    }

    /// A zval for a new holder by value: an element of `array(…)`, an argument or a result.
    pub(super) fn hold(&mut self, input: Input) -> Result<Zval> {
        match input {
            Input::Value(value) => Ok(self.heap.allocate(value)),
            Input::Borrowed(zval) => Ok(self.heap.share_or_copy(zval)),
            Input::Locked(zval) => {
                let held = self.heap.share_or_copy(zval);
                self.release_lock(zval).map(|()| held)
            }
        }
    }

    pub(super) fn place(&mut self, operand: Operand) -> Result<Place> {
        let slot = match operand {
            Operand::Unused(_) => return Ok(Slot::new(self.this()?).into()),
            Operand::Cv(index) => {
                let name = self.frame().variable_name(index);
                return self.variable_in(self.frames.len() - 1, name).map(Place::from);
            }
            _ => match self.take(operand) {
                Temporary::Variable(slot) => return Ok(slot.into()),
                Temporary::This(zval) => return Ok(Slot::new(zval).into()),
                Temporary::Slot(slot) => slot,
                Temporary::Zval(zval, _) => Slot::new(zval),
                _ => return unsupported("a write to a temporary value"),
            },
        };
        Ok(Place { is_orphan: self.heap.unlock(slot.get()), slot })
    }

    pub(super) fn drop_place(&mut self, place: Place) -> Result {
        if place.is_orphan { self.release_lock(place.slot.get()) } else { Ok(()) }
    }

    /// `&` on an operand, for a new holder.
    pub(super) fn hold_reference(&mut self, operand: Operand) -> Result<Zval> {
        let place = self.place(operand)?;
        let reference = self.heap.make_reference(&place.slot);
        self.heap.share(reference);
        self.drop_place(place).map(|()| reference)
    }

    /// Where a zval in a temporary came from. `None` for anything else.
    pub(super) fn source(&mut self, operand: Operand) -> Option<Source> {
        if let Temporary::Zval(_, source) = self.frame().temporary(slot_of(operand)?) { Some(*source) } else { None }
    }

    /// Whether an operand names a slot, and not just a value.
    pub(super) fn is_variable(&mut self, operand: Operand) -> bool {
        match slot_of(operand) {
            Some(slot) => matches!(self.frame().temporary(slot), Temporary::Slot(_) | Temporary::Variable(_)),
            None => matches!(operand, Operand::Cv(_)),
        }
    }
}
