//! `unset`, which separates what it passes through and creates no element on the way.

use super::{
    Temporary,
    access::{Member, Target},
    frame::slot_of,
    operands::Place,
};
use crate::{
    model::php5::{
        Machine, Result,
        core::{Value, Zval},
        unsupported,
    },
    zend::code::{Op, Operand},
};

impl Machine<'_> {
    /// The container of what `unset` removes, unless there is none. A variable is separated even if it is an object.
    fn unset_container(&mut self, operand: Operand) -> Result<Option<Place>> {
        let is_missing = match operand {
            Operand::Cv(index) => self.find_variable(index)?.is_none(),
            _ => slot_of(operand).is_some_and(|slot| matches!(self.frame().temporary(slot), Temporary::Missing)),
        };
        if is_missing {
            return Ok(None);
        }
        let place = self.place(operand)?;
        if matches!(operand, Operand::Cv(_)) {
            self.heap.separate(&place.slot);
        }
        Ok(Some(place))
    }

    pub(super) fn fetch_for_unset(&mut self, op: &Op, member: Member) -> Result {
        let container = if member == Member::Static { None } else { self.unset_container(op.op1)? };
        let zval = container.as_ref().map_or(Zval::UNINITIALIZED, |container| container.slot.get());
        let slot = match (member, &container, &self.heap[zval].value) {
            (Member::Static, ..) => Some(self.static_property(op)?),
            (Member::Property, Some(container), Value::Object(_)) => Some(self.property_slot(&container.slot, op)?),
            (Member::Element, _, Value::Array(_) | Value::Null) => {
                let key = self.read(op.op2, Self::key)?;
                if let Value::Array(table) = &self.heap[zval].value { table.get(&key).cloned() } else { None }
            }
            _ => return unsupported("unset inside what is neither an array nor an object"),
        };
        let Some(slot) = slot else {
            self.put_result(op.result, Temporary::Missing);
            return container.map_or(Ok(()), |container| self.drop_place(container));
        };
        self.heap.separate(&slot);
        self.give_slot(op.result, Target { slot, container })
    }

    pub(super) fn unset(&mut self, op: &Op, member: Member) -> Result {
        if let (Member::Variable, Operand::Cv(index)) = (member, op.op1) {
            let name = self.frame().variable_name(index);
            let slot = self.frame().variables.remove(&name);
            return self.release_all(slot.map(|slot| slot.get()));
        }
        let container = self.unset_container(op.op1)?;
        let zval = container.as_ref().map_or(Zval::UNINITIALIZED, |container| container.slot.get());
        let removed = match (member, &self.heap[zval].value) {
            (Member::Property, &Value::Object(object)) => {
                let key = self.property_key(object, op)?;
                self.heap[object].properties.remove(&key)
            }
            (Member::Element, Value::String(_) | Value::Object(_)) => return unsupported("unset of a string's offset"),
            _ => {
                let key = self.read(op.op2, Self::key)?;
                match &mut self.heap[zval].value {
                    Value::Array(table) if member == Member::Element => table.remove(&key),
                    _ => None,
                }
            }
        };
        self.release_all(removed.map(|slot| slot.get()))?;
        container.map_or(Ok(()), |container| self.drop_place(container))
    }
}
