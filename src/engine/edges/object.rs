//! What an object holds: its properties, and the insides of the engine's own classes.

use super::{Place, Sink, frame, internal, table, variables};
use crate::engine::{
    sys,
    view::{Frame, Function, Object, Value, View, Zval, memory},
};

#[inline]
pub fn edges<'a>(object: Object<'a>, sink: &mut impl Sink<'a>) {
    last_released_first(sink, |sink| declared_properties(object, sink), |sink| dynamic_properties(object, sink));
    if !std::ptr::eq(object.handlers(), &raw const sys::std_object_handlers) {
        insides(object, sink);
    }
    #[cfg(php_lazy_objects)]
    if object.raw().extra_flags & (sys::IS_OBJ_LAZY_UNINITIALIZED | sys::IS_OBJ_LAZY_PROXY) != 0 {
        internal::lazy_state(object, sink);
    }
}

/// Two groups of edges that read best in this order, and that the engine releases in the other.
#[inline(always)]
fn last_released_first<'a, S: Sink<'a>>(sink: &mut S, first: impl FnOnce(&mut S), second: impl FnOnce(&mut S)) {
    if S::IS_SNAPSHOT {
        second(sink);
        first(sink);
    } else {
        first(sink);
        second(sink);
    }
}

#[inline(always)]
fn declared_properties<'a>(object: Object<'a>, sink: &mut impl Sink<'a>) {
    let class = object.class();
    for (index, slot) in object.slots().iter().enumerate() {
        sink.edge(Place::Slot(class, index), Zval::of(slot).value());
    }
}

#[inline(always)]
fn dynamic_properties<'a>(object: Object<'a>, sink: &mut impl Sink<'a>) {
    let Some(properties) = object.properties() else { return };
    if properties.header().refcount() == 1 && !properties.header().is_buffered() {
        sink.owns(|| properties.bytes());
        table(properties, Place::NameString, sink, |key, slot| (Place::DynamicProperty(key), slot));
    } else {
        sink.edge(Place::Internal("properties"), Value::Array(properties));
    }
}

fn insides<'a>(object: Object<'a>, sink: &mut impl Sink<'a>) {
    if let Some(function) = object.closure_function() {
        let this = object.closure_this().map_or(Value::Undefined, Value::Object);
        last_released_first(sink, |sink| sink.edge(Place::This, this), |sink| captured(function, sink));
    } else if let Some(state) = object.as_generator() {
        last_released_first(sink, |sink| generator_values(state, sink), |sink| generator_frame(state, sink));
    } else if let Some(state) = object.as_fiber() {
        fiber(state, sink);
    } else {
        internal::edges(object, sink);
    }
}

fn captured<'a>(function: Function<'a>, sink: &mut impl Sink<'a>) {
    let Some(code) = function.op_array() else { return };
    if function.has(sys::ZEND_ACC_HEAP_RT_CACHE) {
        sink.owns(|| memory::allocated(code.raw().cache_size as u64));
    }
    // One that was made from a named function uses that function's variables.
    if let Some(captured) = code.static_variables().filter(|_| !function.has(sys::ZEND_ACC_FAKE_CLOSURE)) {
        sink.owns(|| captured.bytes());
        variables(captured, sink);
    }
}

fn generator_values<'a>(generator: &'a sys::zend_generator, sink: &mut impl Sink<'a>) {
    sink.edge(Place::Internal("current value"), Zval::of(&generator.value).value());
    sink.edge(Place::Internal("current key"), Zval::of(&generator.key).value());
    sink.edge(Place::Internal("return value"), Zval::of(&generator.retval).value());
    sink.edge(Place::Internal("yield from"), Zval::of(&generator.values).value());
    // SAFETY: a generator holds the one that it delegates to, which starts with its object.
    if let Some(inner) = unsafe { Object::nullable(generator.node.parent.cast()) } {
        sink.edge(Place::Internal("yield from"), Value::Object(inner));
    }
}

fn generator_frame<'a>(generator: &'a sys::zend_generator, sink: &mut impl Sink<'a>) {
    // SAFETY: a generator owns its frame until it finishes, and sets the pointer to null before it frees the frame.
    let (own, frozen) =
        unsafe { (Frame::nullable(generator.execute_data), Frame::nullable(generator.frozen_call_stack)) };
    let Some(own) = own else {
        // SAFETY: a generator keeps its function, unless it never had one, and holds the closure that it is part of.
        #[cfg(php_generators_keep_their_closure)]
        if let Some(closure) = unsafe { Function::nullable(generator.func).and_then(|function| function.closure()) } {
            sink.edge(Place::Internal("closure"), Value::Object(closure));
        }
        return;
    };
    for block in [own].into_iter().chain(frozen) {
        // SAFETY: the frame and the frozen calls are each one block.
        sink.owns(|| unsafe { memory::block_size(block.as_ptr().cast(), 0) });
    }
    if generator.flags & sys::ZEND_GENERATOR_CURRENTLY_RUNNING == 0 {
        frame::suspended(generator, own, sink);
    }
}

fn fiber<'a>(fiber: &'a sys::zend_fiber, sink: &mut impl Sink<'a>) {
    /// `ZEND_FIBER_VM_STACK_SIZE`
    const FIRST_STACK_PAGE: u64 = 1024 * 16;

    sink.edge(Place::Internal("callback"), Zval::of(&fiber.fci.function_name).value());
    sink.edge(Place::Internal("return value"), Zval::of(&fiber.result).value());
    let is_suspended = fiber.context.status == sys::ZEND_FIBER_STATUS_SUSPENDED;
    if is_suspended || fiber.context.status == sys::ZEND_FIBER_STATUS_RUNNING {
        sink.owns(|| memory::allocated(FIRST_STACK_PAGE));
    }
    // One that has a caller is waiting for another fiber, and its frames are on the running stack.
    if is_suspended && fiber.caller.is_null() {
        // SAFETY: a suspended fiber keeps its innermost frame here.
        frame::stack(unsafe { Frame::nullable(fiber.execute_data) }, true, sink);
    }
}
