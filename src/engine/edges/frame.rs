//! What calls hold.

use super::{Holder, Place, Sink, temporaries};
use crate::engine::{
    globals, sys,
    view::{Frame, Function, Value, View, Zval},
};

/// The calls from the outermost to `innermost`.
///
/// Unless `is_settled`, the innermost user code was stopped inside an opline, so only its variables can be trusted.
pub fn stack<'a, S: Sink<'a>>(innermost: Option<Frame<'a>>, is_settled: bool, sink: &mut S) {
    let frames: smallvec::SmallVec<[Frame; 16]> =
        innermost.into_iter().flat_map(Frame::outwards).filter(|&frame| is_running_call(frame)).collect();
    let unsettled = frames.iter().find(|frame| !is_settled && frame.op_array().is_some());
    for (depth, frame) in frames.iter().enumerate().rev() {
        let callee = depth.checked_sub(1).map(|inner| frames[inner]);
        let position = frame.op_array().and_then(|code| code.position(frame.raw().opline));
        let position = position.filter(|_| !callee.is_some_and(|callee| may_be_unwinding::<S>(*frame, callee)));
        // SAFETY: a running frame of user code points to the call that it is preparing, or to nothing.
        let prepared = position.and_then(|_| unsafe { Frame::nullable(frame.raw().call) });
        let prepared = prepared.into_iter().flat_map(Frame::outwards);
        sink.holder(Place::Part, Holder::Frame(*frame), |sink| {
            edges(*frame, position.filter(|_| Some(frame) != unsettled), prepared, sink);
        });
    }
}

/// Not a placeholder, nor a generator that is merely being thrown into or advanced over an array.
fn is_running_call(frame: Frame) -> bool {
    let Some(function) = frame.function() else { return false };
    if let Some(generator) = frame.generator() {
        return generator.flags & sys::ZEND_GENERATOR_CURRENTLY_RUNNING != 0
            && generator.execute_data == frame.as_ptr();
    }
    function.op_array().is_some() || function.name().is_some()
}

/// Newer PHPs hide that an exception is unwinding a frame from the destructors that this runs. An exception inside
/// one erases the last sign of it, so a snapshot, which can say "unknown", assumes the worst.
fn may_be_unwinding<'a, S: Sink<'a>>(frame: Frame, callee: Frame) -> bool {
    // SAFETY: only a pointer's value is read.
    let threw_last = frame.raw().opline == unsafe { (*globals::executor()).opline_before_exception };
    (cfg!(php_hidden_unwinding) && (threw_last || S::IS_SNAPSHOT) && is_teardown(callee, frame))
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

/// The frame of a generator that is not running. `frozen` are the calls that it was preparing, outermost first.
pub(super) fn suspended<'a>(frame: Frame<'a>, frozen: Option<Frame<'a>>, sink: &mut impl Sink<'a>) {
    let position = frame.op_array().and_then(|code| {
        let position = code.position(frame.raw().opline)?;
        let is_past_yield = |previous: &usize| {
            !cfg!(php_generators_rest_on_yield)
                && matches!(code.ops()[*previous].opcode.into(), sys::ZEND_YIELD | sys::ZEND_YIELD_FROM)
        };
        position.checked_sub(1).filter(is_past_yield).or(Some(position))
    });
    let prepared: Vec<_> = frozen.into_iter().flat_map(Frame::outwards).collect();
    edges(frame, position, prepared.into_iter().rev(), sink);
}

/// Without a position, as while an exception unwinds the frame, its temporaries may be freed already.
fn edges<'a>(
    frame: Frame<'a>,
    position: Option<usize>,
    prepared: impl Iterator<Item = Frame<'a>>,
    sink: &mut impl Sink<'a>,
) {
    if !frame.has(sys::ZEND_CALL_CODE) {
        variables(frame, sink);
        sink.owns(|| frame.symbol_table().map_or(0, |table| table.bytes()));
    }
    let (first, arguments) = frame.unnamed_arguments();
    call(frame, first, arguments, sink);
    let (Some(code), Some(position)) = (frame.op_array(), position) else { return };
    temporaries::live(frame, code, position, sink);
    for (prepared, sent) in temporaries::sent_arguments(code, position, prepared) {
        // SAFETY: that many arguments were sent to the call.
        call(prepared, 0, unsafe { prepared.slots(0, sent) }, sink);
    }
}

/// The variables that the frame's code sees.
pub fn variables<'a>(frame: Frame<'a>, sink: &mut impl Sink<'a>) {
    match frame.symbol_table() {
        // The table knows which of the frames that share it has each variable now.
        Some(table) => super::variables(table, sink),
        None => frame.variables().for_each(|(name, slot)| sink.edge(Place::Variable(name), slot.value())),
    }
}

/// What a call holds from the moment that it is prepared.
fn call<'a>(frame: Frame<'a>, first: u32, arguments: &'a [sys::zval], sink: &mut impl Sink<'a>) {
    if let Some(this) = frame.this() {
        let place = if frame.has(sys::ZEND_CALL_RELEASE_THIS) { Place::This } else { Place::BorrowedThis };
        sink.edge(place, Value::Object(this));
    }
    if let Some(closure) = frame.closure() {
        sink.edge(Place::Internal("closure"), Value::Object(closure));
    }
    for (number, argument) in (first..).zip(arguments) {
        sink.edge(Place::Argument(number), Zval::of(argument).value());
    }
    if let Some(named) = frame.extra_named_arguments() {
        sink.edge(Place::Internal("named arguments"), Value::Array(named));
    }
}
