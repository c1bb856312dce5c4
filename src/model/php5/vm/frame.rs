//! A running function, and what PHP 5's compiler would have known about it.

use std::rc::Rc;

use super::{calls::Call, loops::Loop};
use crate::{
    model::php5::core::{Key, ObjectId, Slot, Table, Value, Zval},
    zend::{
        class::ClassId,
        code::{Code, Op, Operand},
        opcode::Opcode,
    },
};

/// The result of an op. Today's compiler sorts results differently, so the kind is decided when the op runs.
#[derive(Default)]
pub enum Temporary {
    #[default]
    Empty,
    /// PHP 5's `TMP`: a value in no zval.
    Value(Value),
    /// PHP 5's `VAR`: a zval, locked.
    Zval(Zval, Source),
    /// A `VAR` that was fetched for writing: a slot, whose zval is locked.
    Slot(Slot),
    /// Where PHP 5 had no temporary, but used a variable itself.
    Variable(Slot),
    /// `$this` on the left of `->`, which holds nothing either.
    This(Zval),
    /// What `unset` finds of a path that leads nowhere.
    Missing,
    Class(ClassId),
    Loop(Loop),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Expression,
    Function,
    FunctionByReference,
}

pub struct Frame {
    pub call: Call,
    pub(super) code: Rc<Code>,
    pub(super) plan: Rc<Plan>,
    pub variables: Table,
    /// With a symbol table, variables are released in its order.
    pub(super) has_symbol_table: bool,
    /// `$this` as a variable, which is a second holder.
    pub(super) this_variable: Option<Slot>,
    pub temporaries: Vec<Temporary>,
    /// The calls whose arguments are being evaluated.
    pub pending: Vec<Call>,
    /// The index of the op that runs next.
    pub(super) next: usize,
    pub line: u32,
    pub(super) is_result_used: bool,
}

impl Frame {
    pub fn closure(&self) -> Option<ObjectId> {
        self.call.closure
    }

    pub(super) fn variable_name(&self, index: u32) -> Key {
        Key::Text(self.code.variables[index as usize].clone())
    }

    pub(super) fn temporary(&mut self, slot: u32) -> &mut Temporary {
        &mut self.temporaries[slot as usize - self.code.variables.len()]
    }

    /// The variables that are set: by slot, or in the order of the symbol table.
    pub(super) fn ordered_variables(&self) -> Vec<(Key, Slot)> {
        let names: Vec<Key> = match self.has_symbol_table {
            true => self.variables.entries().map(|(name, _)| name.clone()).collect(),
            false => self.plan.variable_order.iter().map(|&index| self.variable_name(index)).collect(),
        };
        names.into_iter().filter_map(|name| Some((name.clone(), self.variables.get(&name)?.clone()))).collect()
    }

    /// The op that takes the result of the running one.
    pub(super) fn consumer(&self, op: &Op) -> Option<&Op> {
        consumer(&self.code.ops[self.next..], op)
    }
}

pub(super) fn slot_of(operand: Operand) -> Option<u32> {
    if let Operand::Tmp(slot) | Operand::Var(slot) = operand { Some(slot) } else { None }
}

/// Whether two operands are one temporary.
pub(super) fn is_same(one: Operand, other: Operand) -> bool {
    slot_of(one).is_some() && slot_of(one) == slot_of(other)
}

fn consumer<'a>(later: &'a [Op], producer: &Op) -> Option<&'a Op> {
    slot_of(producer.result)?;
    later.iter().find(|op| is_same(producer.result, op.op1) || is_same(producer.result, op.op2))
}

/// Whether the result of `producer` is on the left of a `->`.
pub(super) fn is_dereferenced(later: &[Op], producer: &Op) -> bool {
    use Opcode::*;
    consumer(later, producer).is_some_and(|op| {
        let is_fetch = matches!(op.opcode, FetchObjR | FetchObjW | FetchObjRw | FetchObjIs | FetchObjFuncArg);
        let is_write = matches!(op.opcode, AssignObj | AssignObjOp | AssignObjRef | FetchObjUnset | UnsetObj);
        let is_step = matches!(op.opcode, PreIncObj | PreDecObj | PostIncObj | PostDecObj);
        is_fetch || is_write || is_step || matches!(op.opcode, IssetIsemptyPropObj | InitMethodCall)
    })
}

pub(super) struct Plan {
    /// PHP 5 gave variables their slots in the order of the source, but today a loop's condition follows its body.
    variable_order: Vec<u32>,
    pub uses_this_as_variable: bool,
}

impl Plan {
    pub fn of(code: &Code) -> Self {
        let mut first_lines = vec![u32::MAX; code.variables.len()];
        for op in code.ops.iter().filter(|op| op.opcode != Opcode::BindLexical) {
            for operand in [op.op1, op.op2, op.result] {
                if let Operand::Cv(index) = operand {
                    first_lines[index as usize] = first_lines[index as usize].min(op.line);
                }
            }
        }
        let mut variable_order: Vec<u32> = (0..code.variables.len() as u32).collect();
        variable_order.sort_by_key(|&index| first_lines[index as usize]);
        let mut fetches = code.ops.iter().enumerate().filter(|(_, op)| op.opcode == Opcode::FetchThis);
        let uses_this_as_variable = fetches.any(|(index, op)| !is_dereferenced(&code.ops[index + 1..], op));
        Self { variable_order, uses_this_as_variable }
    }
}
