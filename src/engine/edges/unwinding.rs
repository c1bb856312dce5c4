//! Tells whether a frame is being unwound, when its temporaries may be freed already.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::Sink;
use crate::engine::{
    globals, sys,
    view::{Frame, Function},
};

thread_local! {
    static SEEN_UNWINDING: RefCell<FxHashSet<*mut sys::zend_execute_data>> = RefCell::default();
}

/// For one who sees every statement, and so catches the sign of unwinding before an exception can erase it.
pub fn note_statement(frame: Frame) {
    if cfg!(php_hidden_unwinding) {
        SEEN_UNWINDING.with_borrow_mut(|seen| {
            seen.remove(&frame.as_ptr());
            let caller = frame.previous().filter(|&caller| threw_last(caller) && is_teardown(frame, caller));
            seen.extend(caller.map(Frame::as_ptr));
        });
    }
}

fn threw_last(frame: Frame) -> bool {
    // SAFETY: only a pointer's value is read.
    frame.raw().opline == unsafe { (*globals::executor()).opline_before_exception }
}

/// Newer PHPs hide that an exception is unwinding a frame from the destructors that this runs. An exception inside
/// one erases the last sign of it, so a snapshot, which can say "unknown", assumes the worst.
pub(super) fn may_be_unwinding<'a, S: Sink<'a>>(frame: Frame, callee: Frame) -> bool {
    let has_sign = || threw_last(frame) || SEEN_UNWINDING.with_borrow(|seen| seen.contains(&frame.as_ptr()));
    (cfg!(php_hidden_unwinding) && (S::IS_SNAPSHOT || has_sign()) && is_teardown(callee, frame))
        || (is_forced_close(callee) && is_in_finally(frame))
}

/// The end of a `finally` block goes on unwinding without moving the opline, and closing a generator does not either.
fn is_in_finally(frame: Frame) -> bool {
    frame.op_array().zip(frame.position()).is_some_and(|(code, position)| {
        code.try_blocks()
            .iter()
            .any(|block| block.finally_op != 0 && (block.finally_op..=block.finally_end).contains(&(position as u32)))
    })
}

fn is_forced_close(call: Frame) -> bool {
    call.generator().is_some_and(|generator| generator.flags & sys::ZEND_GENERATOR_FORCED_CLOSE != 0)
}

/// Whether a call runs because `caller` let go of an object, a generator or a fiber.
fn is_teardown(call: Frame, caller: Frame) -> bool {
    let is_destructor = call
        .function()
        .and_then(Function::name)
        .is_some_and(|name| name.as_bytes().eq_ignore_ascii_case(b"__destruct"));
    let is_fiber_bottom = |frame: Frame| frame != caller && frame.function().is_some();
    is_destructor || is_forced_close(call) || call.previous().is_some_and(is_fiber_bottom)
}
