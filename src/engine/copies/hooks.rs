//! The user opcode handlers.

use std::{
    mem, ptr,
    sync::atomic::{AtomicPtr, Ordering::Relaxed},
};

use super::{replacement, separation, unhook};
use crate::engine::{
    export::contain,
    slot::Operand,
    sys,
    view::{Frame, View, Zval},
};

type Handler = unsafe extern "C" fn(*mut sys::zend_execute_data) -> i32;

/// By opcode, the handler that Xdebug or another extension had set.
static EARLIER: [AtomicPtr<()>; 256] = [const { AtomicPtr::new(ptr::null_mut()) }; 256];

/// Makes one handler for each check, so that the common case, a write to an unshared value, is a few instructions.
macro_rules! hooks {
    ($($check:path: $($opcode:ident)*;)*) => {
        const HOOKS: &[(Handler, &[u32])] = &[$((
            {
                unsafe extern "C" fn handler(frame: *mut sys::zend_execute_data) -> i32 {
                    // SAFETY: the engine passes the frame that is about to run one of these opcodes.
                    unsafe { run(frame, $check) }
                }
                handler
            },
            &[$(sys::$opcode),*],
        )),*];
    };
}

hooks! {
    separation::element_write:
        ZEND_ASSIGN_DIM ZEND_FETCH_DIM_W ZEND_FETCH_DIM_RW ZEND_FETCH_DIM_UNSET ZEND_FETCH_LIST_W ZEND_UNSET_DIM;
    separation::element_argument: ZEND_FETCH_DIM_FUNC_ARG;
    separation::compound_element: ZEND_ASSIGN_DIM_OP;
    separation::compound_variable: ZEND_ASSIGN_OP;
    separation::compound_property: ZEND_ASSIGN_OBJ_OP;
    separation::compound_static_property: ZEND_ASSIGN_STATIC_PROP_OP;
    separation::property_write:
        ZEND_ASSIGN_OBJ ZEND_ASSIGN_OBJ_REF ZEND_UNSET_OBJ
        ZEND_FETCH_OBJ_W ZEND_FETCH_OBJ_RW ZEND_FETCH_OBJ_UNSET ZEND_FETCH_OBJ_FUNC_ARG
        ZEND_PRE_INC_OBJ ZEND_PRE_DEC_OBJ ZEND_POST_INC_OBJ ZEND_POST_DEC_OBJ;
    separation::foreach_start: ZEND_FE_RESET_RW;
    separation::foreach_step: ZEND_FE_FETCH_RW;
    separation::unpack: ZEND_SEND_UNPACK;
    replacement::add: ZEND_ADD;
    replacement::spread: ZEND_ADD_ARRAY_UNPACK;
    replacement::concatenation: ZEND_CONCAT ZEND_FAST_CONCAT ZEND_ROPE_INIT ZEND_ROPE_ADD ZEND_ROPE_END;
}

/// A frame that is about to run an opline, whose operands are therefore live.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub frame: Frame<'a>,
    pub op: &'a sys::zend_op,
}

impl<'a> Step<'a> {
    #[inline(always)]
    pub fn opcode(self) -> u32 {
        self.op.opcode.into()
    }

    /// The first operand's slot, which may hold a reference. Not for a rope, nor for a static property's name.
    #[inline(always)]
    pub fn first(self) -> Option<Zval<'a>> {
        // SAFETY: the operand is live, and the hooks that ask take a zval there.
        unsafe { Operand::first(self.op).live(self.frame) }
    }

    #[inline(always)]
    pub fn second(self) -> Option<Zval<'a>> {
        // SAFETY: as for the first.
        unsafe { Operand::second(self.op).live(self.frame) }
    }

    #[inline(always)]
    pub fn next_op(self) -> &'a sys::zend_op {
        // SAFETY: code ends in a return, which has no hook. The pointer comes from the code's own array.
        unsafe { &*self.frame.raw().opline.add(1) }
    }

    /// The right-hand side of a compound assignment, or of one to an element.
    #[inline(always)]
    pub fn assigned(self) -> Operand<'a> {
        if self.opcode() == sys::ZEND_ASSIGN_OP { Operand::second(self.op) } else { Operand::first(self.next_op()) }
    }

    #[inline(always)]
    pub fn assigned_value(self) -> Option<Zval<'a>> {
        // SAFETY: `OP_DATA` is part of the same instruction.
        unsafe { self.assigned().live(self.frame) }.map(Zval::dereferenced)
    }

    /// The call whose arguments are being sent.
    #[inline(always)]
    pub fn prepared_call(self) -> Option<Frame<'a>> {
        // SAFETY: a running frame points to the call that it is preparing, or to nothing.
        unsafe { Frame::nullable(self.frame.raw().call) }
    }
}

#[inline(always)]
unsafe fn run(frame: *mut sys::zend_execute_data, check: impl FnOnce(Step)) -> i32 {
    // SAFETY: the frame is live, and has saved its opline.
    let step = unsafe { Step { frame: Frame::new(frame), op: &*(*frame).opline } };
    let opcode = step.op.opcode;
    // After a panic one copy goes uncounted, and the program goes on.
    let _ = contain(|| check(step));
    // SAFETY: an earlier handler expects just this call.
    earlier(opcode).map_or(sys::ZEND_USER_OPCODE_DISPATCH as i32, |earlier| unsafe { earlier(frame) })
}

#[inline(always)]
fn earlier(opcode: u8) -> Option<Handler> {
    // SAFETY: the pointer is null or was made from such a function.
    unsafe { mem::transmute::<*mut (), Option<Handler>>(EARLIER[usize::from(opcode)].load(Relaxed)) }
}

fn all() -> impl Iterator<Item = (u8, Handler)> {
    HOOKS.iter().flat_map(|&(handler, opcodes)| opcodes.iter().map(move |&opcode| (opcode as u8, handler)))
}

fn is_set(opcode: u8, handler: Handler) -> bool {
    // SAFETY: reads one entry of the engine's table.
    unsafe { sys::zend_get_user_opcode_handler(opcode) }.is_some_and(|set| ptr::fn_addr_eq(set, handler))
}

/// Whether no other extension wants to see this opcode.
pub fn is_ours_alone(opcode: u8) -> bool {
    earlier(opcode).is_none() && all().any(|(hooked, handler)| hooked == opcode && is_set(opcode, handler))
}

pub fn install() {
    unhook::remember_native_handlers(all().map(|(opcode, _)| opcode));
    for (opcode, handler) in all() {
        // SAFETY: start-up runs on one thread, and no code is compiled yet.
        unsafe {
            let earlier = mem::transmute::<Option<Handler>, *mut ()>(sys::zend_get_user_opcode_handler(opcode));
            EARLIER[usize::from(opcode)].store(earlier, Relaxed);
            sys::zend_set_user_opcode_handler(opcode, Some(handler));
        }
    }
}

pub fn uninstall() {
    for (opcode, _) in all().filter(|&(opcode, handler)| is_set(opcode, handler)) {
        // SAFETY: shutdown runs on one thread, and no code runs any more.
        unsafe { sys::zend_set_user_opcode_handler(opcode, earlier(opcode)) };
    }
}
