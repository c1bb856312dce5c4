//! Copies of opcodes.

use std::{ffi::CStr, rc::Rc};

use once_cell::sync::Lazy;

use super::{Compiler, name};
use crate::{
    engine::{
        sys,
        view::{OpArray, Zval},
    },
    zend::{
        code::{Code, Function, LiveKind, LiveRange, OP_SIZE, Op, Operand, TryRegion},
        opcode::Opcode,
    },
};

const ZVAL_SIZE: u32 = size_of::<sys::zval>() as u32;
const BIND_FLAGS: u32 = 7;
const _: () = assert!(size_of::<sys::zend_op>() as i64 == OP_SIZE);

/// This PHP's instruction set, by number.
static OPCODES: Lazy<Vec<Opcode>> = Lazy::new(|| {
    let by_name = |number| {
        // SAFETY: the name is static, or null for a gap in the numbering.
        let name = unsafe { sys::zend_get_opcode_name(number).as_ref().map(|name| CStr::from_ptr(name)) }?;
        name.to_str().ok()?.strip_prefix("ZEND_")?.parse().ok()
    };
    (0..=sys::ZEND_VM_LAST_OPCODE as u8).map(|number| by_name(number).unwrap_or(Opcode::Unknown)).collect()
});

pub fn opcode(number: u8) -> Opcode {
    OPCODES.get(usize::from(number)).copied().unwrap_or(Opcode::Unknown)
}

pub fn opcode_number(opcode: Opcode) -> Option<i32> {
    OPCODES.iter().position(|&known| known == opcode).map(|number| number as i32)
}

pub fn number(operand: sys::znode_op) -> u32 {
    // SAFETY: on 64-bit builds every member of the union is 32 plain bits.
    unsafe { operand.num }
}

/// A constant operand is the distance from its op to its literal.
pub fn literal_index(code: OpArray<'_>, op: &sys::zend_op, operand: sys::znode_op) -> u32 {
    let address = std::ptr::from_ref(op).addr().wrapping_add_signed(number(operand) as i32 as isize);
    (address - code.raw().literals.addr()) as u32 / ZVAL_SIZE
}

/// From an offset in a frame.
fn slot(offset: u32) -> u32 {
    offset / ZVAL_SIZE - (size_of::<sys::zend_execute_data>() as u32).div_ceil(ZVAL_SIZE)
}

fn copy_op(code: OpArray<'_>, index: usize, op: &sys::zend_op) -> Op {
    let opcode = opcode(op.opcode);
    // SAFETY: reads a static table.
    let flags = unsafe { sys::zend_get_opcode_flags(op.opcode) };
    let target = |distance: u32| (index as i64 + i64::from(distance as i32) / OP_SIZE) as u32;
    let operand = |kind: u8, operand: sys::znode_op, flags: u32| match u32::from(kind)
        & !(sys::IS_SMART_BRANCH_JMPZ | sys::IS_SMART_BRANCH_JMPNZ)
    {
        sys::IS_CONST => Operand::Const(literal_index(code, op, operand)),
        sys::IS_CV => Operand::Cv(slot(number(operand))),
        sys::IS_TMP_VAR => Operand::Tmp(slot(number(operand))),
        sys::IS_VAR => Operand::Var(slot(number(operand))),
        _ if flags & sys::ZEND_VM_OP_MASK == sys::ZEND_VM_OP_JMP_ADDR => Operand::Unused(target(number(operand))),
        _ => Operand::Unused(number(operand)),
    };
    let is_last_catch = opcode == Opcode::Catch && op.extended_value & sys::ZEND_LAST_CATCH != 0;
    let extended = match opcode {
        Opcode::BindStatic | Opcode::BindLexical | Opcode::BindInitStaticOrJmp => {
            ((op.extended_value / size_of::<sys::Bucket>() as u32) << 3) | (op.extended_value & BIND_FLAGS)
        }
        _ if flags & sys::ZEND_VM_EXT_MASK == sys::ZEND_VM_EXT_JMP_ADDR => target(op.extended_value),
        _ => op.extended_value,
    };
    Op {
        opcode,
        op1: operand(op.op1_type, op.op1, flags),
        op2: operand(op.op2_type, op.op2, if is_last_catch { 0 } else { flags >> 8 }),
        result: operand(op.result_type, op.result, 0),
        extended,
        line: op.lineno,
    }
}

fn copy_live_range(range: &sys::zend_live_range) -> LiveRange {
    let kind = match range.var & sys::ZEND_LIVE_MASK {
        sys::ZEND_LIVE_LOOP => LiveKind::Loop,
        sys::ZEND_LIVE_SILENCE => LiveKind::Silence,
        sys::ZEND_LIVE_ROPE => LiveKind::Rope,
        sys::ZEND_LIVE_NEW => LiveKind::New,
        _ => LiveKind::Value,
    };
    LiveRange { slot: slot(range.var & !sys::ZEND_LIVE_MASK), kind, start: range.start, end: range.end }
}

fn copy_try_region(block: &sys::zend_try_catch_element) -> TryRegion {
    let sys::zend_try_catch_element { try_op, catch_op, finally_op, finally_end } = *block;
    TryRegion { try_op, catch_op, finally_op, finally_end }
}

impl Compiler {
    pub(super) fn copy_code(&mut self, code: OpArray<'static>) -> Code {
        let mut ops: Vec<_> = code.ops().iter().enumerate().map(|(index, op)| copy_op(code, index, op)).collect();
        Code {
            file: self.string(code.file().expect("compiled code has a file")),
            first_line: code.raw().line_start,
            frameless: self.frameless_functions(&mut ops),
            ops,
            literals: code.literals().iter().map(|literal| self.literal(Zval::of(literal))).collect(),
            variables: code.variable_names().iter().copied().map(name).collect(),
            temporaries: code.raw().T,
            live_ranges: code.live_ranges().iter().map(copy_live_range).collect(),
            try_regions: code.try_blocks().iter().map(copy_try_region).collect(),
            nested: code.nested().iter().map(|&nested| self.top_level(nested)).collect(),
        }
    }

    /// Renumbers the functions that `ops` call without a frame.
    #[cfg(php_frameless_calls)]
    fn frameless_functions(&mut self, ops: &mut [Op]) -> Vec<Rc<Function>> {
        let calls =
            ops.iter_mut().filter(|op| (Opcode::FramelessIcall0..=Opcode::FramelessIcall3).contains(&op.opcode));
        let copy = |(index, op): (usize, &mut Op)| {
            let engine_index = std::mem::replace(&mut op.extended, index as u32) as usize;
            // SAFETY: the compiler took the index from this table of internal functions.
            self.copy_function(unsafe {
                crate::engine::view::Function::new(*sys::zend_flf_functions.add(engine_index))
            })
        };
        calls.enumerate().map(copy).collect()
    }

    #[cfg(not(php_frameless_calls))]
    fn frameless_functions(&mut self, _: &mut [Op]) -> Vec<Rc<Function>> {
        Vec::new()
    }
}
