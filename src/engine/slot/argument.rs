//! Traces an argument of one of our functions back to the caller.

use super::operand::{Operand, Resolver, integer_operation};
use crate::engine::{
    edges::temporaries::{Role, role},
    export::Call,
    sys,
    view::{Frame, Value, Zval},
};

/// The refcount of an argument's value just before the call. `None` for a value that is not counted.
#[inline(always)]
pub fn argument_refcount(call: &Call, index: u32) -> Option<u32> {
    let value = call.value(index);
    let header = value.value().header().filter(|_| value.is_refcounted())?;
    let (mut frame, mut holds) = (call.frame(), 1);
    while let Some((forwarder, _)) = forwarder(frame) {
        holds +=
            forwarder.unnamed_arguments().1.iter().filter(|&held| Zval::of(held).is_identical(value)).count() as u32;
        frame = forwarder;
    }
    Some(header.refcount().saturating_sub(holds))
}

/// The frame that made the call, past any that only passed its arguments on.
pub fn caller(call: &Call) -> Option<Frame<'_>> {
    std::iter::successors(Some(call.frame()), |&frame| Some(forwarder(frame)?.0)).last()?.previous()
}

/// The internal function, if any, that made this call only to pass its own arguments on, and how many it kept.
#[inline(always)]
fn forwarder(frame: Frame) -> Option<(Frame, u32)> {
    #[cold]
    fn by_name(caller: Frame) -> Option<(Frame, u32)> {
        let function = caller.function().filter(|function| function.op_array().is_none())?;
        match (function.scope().map(|class| class.name().as_bytes()), function.name()?.as_bytes()) {
            (None, b"call_user_func" | b"forward_static_call") => Some((caller, 1)),
            (Some(b"Closure"), b"__invoke") | (Some(b"ReflectionFunction"), b"invoke") => Some((caller, 0)),
            _ => None,
        }
    }
    if frame.has(sys::ZEND_CALL_TOP) { by_name(frame.previous()?) } else { None }
}

/// The caller's variable, element or property that was passed, if it still holds the very value that was.
#[inline(always)]
pub fn argument_slot(call: &Call, index: u32) -> Option<Zval<'_>> {
    let passed = call.value(index);
    let (mut frame, mut number) = (call.frame(), index + 1);
    while let Some((forwarder, kept)) = forwarder(frame) {
        (frame, number) = (forwarder, number + kept);
    }
    // Otherwise the engine or an internal function made the call, and the caller's opline is about something else.
    let caller = frame.previous().filter(|_| !frame.has(sys::ZEND_CALL_TOP))?;
    let resolver = Resolver::new(caller)?;
    let site = CallSite::find(resolver.past_and_future().0, number, || call.parameter_name(index))?;
    let operand = Operand::first(site.send);

    if operand.is(sys::IS_CV) {
        let slot = resolver.slot(operand)?;
        // An undefined variable passes null, and the JIT may keep a number in a register. Neither is a reference.
        let is_plain_scalar = slot.type_code() <= sys::IS_DOUBLE && passed.type_code() <= sys::IS_DOUBLE;
        return (is_plain_scalar || slot.dereferenced().is_identical(passed)).then_some(slot);
    }
    // Only functions that call ours by name are kept from the optimiser, so elsewhere a key's slot may be stale.
    let is_optimised = caller.op_array()?.raw().refcount.is_null() && caller.function()?.name().is_some();
    if !site.is_pure || (is_optimised && !site.is_by_name && site.has_variable_key) {
        return None;
    }
    resolver.slot(operand).filter(|slot| slot.dereferenced().is_identical(passed))
}

/// The oplines that prepared a call.
struct CallSite<'a> {
    send: &'a sys::zend_op,
    /// Whether they only read, in a straight line, so that evaluating them again finds the same slots.
    is_pure: bool,
    is_by_name: bool,
    has_variable_key: bool,
}

impl<'a> CallSite<'a> {
    #[inline(always)]
    fn find(before_call: &'a [sys::zend_op], number: u32, name: impl Fn() -> &'a [u8]) -> Option<Self> {
        use sys::*;
        let (mut send, mut is_pure, mut has_variable_key, mut nested_calls) = (None, true, false, 0);
        for op in before_call.iter().rev() {
            let second = Operand::second(op);
            let opcode = u32::from(op.opcode);
            match role(op) {
                Role::Sends(position) if nested_calls == 0 => {
                    let is_named = || matches!(second.literal().map(Zval::value), Some(Value::String(named)) if named.as_bytes() == name());
                    if position.map_or_else(is_named, |position| position == number) {
                        send = Some(op);
                    }
                    // Unpacking an iterator runs its code.
                    is_pure &= opcode != ZEND_SEND_UNPACK;
                }
                Role::Sends(_) => {}
                Role::Prepares if nested_calls == 0 => {
                    let is_by_name =
                        matches!(opcode, ZEND_INIT_FCALL | ZEND_INIT_FCALL_BY_NAME | ZEND_INIT_NS_FCALL_BY_NAME);
                    return Some(Self { send: send?, is_pure, is_by_name, has_variable_key });
                }
                Role::Prepares => nested_calls -= 1,
                Role::Calls => (nested_calls, is_pure) = (nested_calls + 1, false),
                Role::Other => {
                    is_pure &= only_reads(opcode);
                    has_variable_key |= second.is(IS_CV | IS_TMP_VAR | IS_VAR);
                }
            }
        }
        None
    }
}

/// `JMP_NULL` is here because a chain that resolves to a slot did not take it.
#[rustfmt::skip]
fn only_reads(opcode: u32) -> bool {
    use sys::*;
    integer_operation(opcode).is_some() || matches!(
        opcode,
        ZEND_FETCH_R | ZEND_FETCH_DIM_R | ZEND_FETCH_OBJ_R | ZEND_FETCH_STATIC_PROP_R
            | ZEND_FETCH_FUNC_ARG | ZEND_FETCH_DIM_FUNC_ARG | ZEND_FETCH_OBJ_FUNC_ARG | ZEND_FETCH_STATIC_PROP_FUNC_ARG
            | ZEND_FETCH_THIS | ZEND_FETCH_CLASS | ZEND_FETCH_CONSTANT | ZEND_FETCH_CLASS_CONSTANT
            | ZEND_CONCAT | ZEND_FAST_CONCAT | ZEND_ROPE_INIT | ZEND_ROPE_ADD | ZEND_ROPE_END | ZEND_COUNT
            | ZEND_CHECK_FUNC_ARG | ZEND_JMP_NULL
            | ZEND_NOP | ZEND_EXT_STMT | ZEND_EXT_FCALL_BEGIN | ZEND_EXT_FCALL_END
    )
}
