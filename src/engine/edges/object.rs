//! What an object holds: its properties, and the insides of the engine's own classes.

use super::{Place, Sink, frame, internal, table, variables};
use crate::engine::{
    sys,
    view::{Frame, Function, Object, Value, View, Zval, memory},
};

#[inline]
pub fn edges<'a>(object: Object<'a>, sink: &mut impl Sink<'a>) {
    let class = object.class();
    for (index, slot) in object.slots().iter().enumerate() {
        sink.edge(Place::Slot(class, index), Zval::of(slot).value());
    }
    match object.properties() {
        Some(properties) if properties.header().refcount() == 1 && !properties.header().is_buffered() => {
            sink.owns(|| properties.bytes());
            table(properties, Place::NameString, sink, |key, slot| (Place::DynamicProperty(key), slot));
        }
        Some(properties) => sink.edge(Place::Internal("properties"), Value::Array(properties)),
        None => {}
    }
    if !std::ptr::eq(object.handlers(), &raw const sys::std_object_handlers) {
        insides(object, sink);
    }
    #[cfg(php_lazy_objects)]
    if object.raw().extra_flags & (sys::IS_OBJ_LAZY_UNINITIALIZED | sys::IS_OBJ_LAZY_PROXY) != 0 {
        internal::lazy_state(object, sink);
    }
}

fn insides<'a>(object: Object<'a>, sink: &mut impl Sink<'a>) {
    if let Some(function) = object.closure_function() {
        closure(object, function, sink);
    } else if let Some(state) = object.as_generator() {
        generator(state, sink);
    } else if let Some(state) = object.as_fiber() {
        fiber(state, sink);
    } else {
        internal::edges(object, sink);
    }
}

fn closure<'a>(object: Object<'a>, function: Function<'a>, sink: &mut impl Sink<'a>) {
    if let Some(this) = object.closure_this() {
        sink.edge(Place::This, Value::Object(this));
    }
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

fn generator<'a>(generator: &'a sys::zend_generator, sink: &mut impl Sink<'a>) {
    sink.edge(Place::Internal("current value"), Zval::of(&generator.value).value());
    sink.edge(Place::Internal("current key"), Zval::of(&generator.key).value());
    sink.edge(Place::Internal("return value"), Zval::of(&generator.retval).value());
    sink.edge(Place::Internal("yield from"), Zval::of(&generator.values).value());
    // SAFETY: a generator holds the one that it delegates to, which starts with its object.
    if let Some(inner) = unsafe { Object::nullable(generator.node.parent.cast()) } {
        sink.edge(Place::Internal("yield from"), Value::Object(inner));
    }
    // SAFETY: a generator owns its frame until it finishes, and sets the pointer to null before it frees the frame.
    let (own, frozen) =
        unsafe { (Frame::nullable(generator.execute_data), Frame::nullable(generator.frozen_call_stack)) };
    let Some(own) = own else { return };
    for block in [own].into_iter().chain(frozen) {
        // SAFETY: the frame and the frozen calls are each one block.
        sink.owns(|| unsafe { memory::block_size(block.as_ptr().cast(), 0) });
    }
    if generator.flags & sys::ZEND_GENERATOR_CURRENTLY_RUNNING == 0 {
        frame::suspended(own, frozen, sink);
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
