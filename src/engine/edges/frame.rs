//! What calls hold.

use super::{Holder, Place, Sink, temporaries, unwinding::may_be_unwinding};
use crate::engine::{
    sys,
    view::{Frame, Object, Value, View, Zval},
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
        let prepared = frozen_calls(frame.generator()).chain(prepared.into_iter().flat_map(Frame::outwards));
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

/// The calls that a generator was preparing when it yielded, innermost first.
fn frozen_calls(generator: Option<&sys::zend_generator>) -> impl Iterator<Item = Frame<'_>> {
    // SAFETY: a generator owns them until it puts them back on the stack, and then sets the pointer to null.
    let outermost = generator.and_then(|generator| unsafe { Frame::nullable(generator.frozen_call_stack) });
    outermost.into_iter().flat_map(Frame::outwards).collect::<Vec<_>>().into_iter().rev()
}

/// The frame of a generator that is not running.
pub(super) fn suspended<'a>(generator: &'a sys::zend_generator, frame: Frame<'a>, sink: &mut impl Sink<'a>) {
    // SAFETY: a generator starts with its object.
    let object = unsafe { Object::new(&raw const generator.std) };
    // Its destructor frees the temporaries one by one, and moves the opline only afterwards.
    let position = frame.op_array().filter(|_| !object.is_destructed()).and_then(|code| {
        let position = code.position(frame.raw().opline)?;
        let is_past_yield = |previous: &usize| {
            !cfg!(php_generators_rest_on_yield)
                && matches!(code.ops()[*previous].opcode.into(), sys::ZEND_YIELD | sys::ZEND_YIELD_FROM)
        };
        position.checked_sub(1).filter(is_past_yield).or(Some(position))
    });
    edges(frame, position, frozen_calls(Some(generator)), sink);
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
