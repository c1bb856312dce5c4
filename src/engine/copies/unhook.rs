//! Gives an opline that can never copy back to the engine's own handler.
//!
//! A hook applies to a whole opcode, and few additions or concatenations have anything to do with copying.

use std::{
    mem,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use once_cell::sync::OnceCell;
use rustc_hash::FxHashMap;

use super::hooks::{self, Step};
use crate::engine::sys;

const OPERAND_KINDS: [u32; 5] = [sys::IS_UNUSED, sys::IS_CONST, sys::IS_TMP_VAR, sys::IS_VAR, sys::IS_CV];

/// All that the choice of a handler depends on, for the opcodes that have hooks.
type Shape = (u8, u8, u8, bool, u8);

static NATIVE_HANDLERS: OnceCell<FxHashMap<Shape, usize>> = OnceCell::new();

/// The addresses of oplines that were found to need their hook. A stale or lost entry only costs time.
static KEPT: [AtomicUsize; 1024] = [const { AtomicUsize::new(0) }; 1024];

fn shape(op: &sys::zend_op, next: &sys::zend_op) -> Shape {
    let data = if u32::from(next.opcode) == sys::ZEND_OP_DATA { next.op1_type } else { sys::IS_UNUSED as u8 };
    (op.opcode, op.op1_type, op.op2_type, u32::from(op.result_type) != sys::IS_UNUSED, data)
}

/// Once an opcode has a hook, the engine no longer tells its own handlers.
pub fn remember_native_handlers(opcodes: impl Iterator<Item = u8>) {
    let mut handlers = FxHashMap::default();
    let kind = |index: usize| OPERAND_KINDS[index % OPERAND_KINDS.len()] as u8;
    for opcode in opcodes {
        for variant in 0..2 * 5 * 5 * 5 {
            // SAFETY: a zeroed opline is valid, and choosing a handler reads only this one and the next.
            unsafe {
                let mut ops: [sys::zend_op; 2] = mem::zeroed();
                (ops[0].opcode, ops[0].op1_type, ops[0].op2_type) = (opcode, kind(variant), kind(variant / 5));
                (ops[1].opcode, ops[1].op1_type) = (sys::ZEND_OP_DATA as u8, kind(variant / 25));
                ops[0].result_type = if variant < 125 { sys::IS_UNUSED } else { sys::IS_TMP_VAR } as u8;
                sys::zend_vm_set_opcode_handler(ops.as_mut_ptr());
                handlers.insert(shape(&ops[0], &ops[1]), mem::transmute_copy(&ops[0].handler));
            }
        }
    }
    // A module that is started again finds the same handlers.
    let _ = NATIVE_HANDLERS.set(handlers);
}

/// Removes the opline's hook unless `may_copy`, which must depend on the code alone.
#[inline(always)]
pub fn unless(step: Step, may_copy: impl FnOnce(Step) -> bool) {
    let address = std::ptr::from_ref(step.op).addr();
    let kept = &KEPT[address / size_of::<sys::zend_op>() % KEPT.len()];
    if kept.load(Relaxed) != address && !try_unhook(step, may_copy) {
        kept.store(address, Relaxed);
    }
}

#[cold]
#[inline(never)]
fn try_unhook(step: Step, may_copy: impl FnOnce(Step) -> bool) -> bool {
    // Code without a count is opcache's, which other processes share.
    let is_private = step.frame.op_array().is_some_and(|code| !code.raw().refcount.is_null());
    if !is_private || may_copy(step) || !hooks::is_ours_alone(step.op.opcode) {
        return false;
    }
    let Some(&native) = NATIVE_HANDLERS.get().and_then(|handlers| handlers.get(&shape(step.op, step.next_op()))) else {
        return false;
    };
    // SAFETY: only this thread runs the code, and this is the handler that it would have had. It is one word.
    unsafe { (&raw mut (*step.frame.raw().opline.cast_mut()).handler).cast::<usize>().write(native) };
    true
}
