//! The callbacks that a script has registered with the engine.

use std::mem;

use super::{Holder, Place, Sink};
use crate::{
    engine::{
        globals, sys,
        view::{Array, Function, Key, Object, Value, View, Zval, slice},
    },
    graph::holder,
};

pub fn all<'a, S: Sink<'a>>(sink: &mut S) {
    // SAFETY: the globals live as long as the thread, and nothing changes these fields during the walk.
    let (errors, error, exceptions, exception, header) = unsafe {
        let executor = globals::executor();
        (
            &(*executor).user_error_handlers,
            &(*executor).user_error_handler,
            &(*executor).user_exception_handlers,
            &(*executor).user_exception_handler,
            &(*globals::sapi()).callback_func,
        )
    };
    let mut add = |name, fill: &dyn Fn(&mut S)| sink.holder(Place::Part, Holder::Named(name), fill);
    add(holder::ERROR_HANDLERS, &|sink| handlers(errors, error, sink));
    add(holder::EXCEPTION_HANDLERS, &|sink| handlers(exceptions, exception, sink));
    add(holder::AUTOLOADERS, &autoloaders);
    add(holder::SHUTDOWN_FUNCTIONS, &shutdown_functions);
    add(holder::OUTPUT_HANDLERS, &output_handlers);
    add(holder::HEADER_CALLBACK, &|sink| sink.edge(Place::Internal("callback"), Zval::of(header).value()));
}

/// # Safety
/// The stack's elements must be `T`s.
unsafe fn elements<T>(stack: &sys::zend_stack) -> &[T] {
    // SAFETY: the caller's promise; `top` of them are in use.
    unsafe { slice(stack.elements.cast(), stack.top as usize) }
}

fn handlers<'a>(saved: &'a sys::zend_stack, current: &'a sys::zval, sink: &mut impl Sink<'a>) {
    // SAFETY: both stacks of handlers hold zvals.
    for (index, handler) in unsafe { elements(saved) }.iter().chain([current]).enumerate() {
        sink.edge(Place::index(index), Zval::of(handler).value());
    }
}

/// The list is private to SPL, so this asks `spl_autoload_functions()`.
fn autoloaders<'a>(sink: &mut impl Sink<'a>) {
    // SAFETY: the table holds functions. This one reads nothing of its frame but the argument count, and cannot fail.
    // While the collector is protected, releasing the result buffers no root. SPL goes on holding the objects.
    unsafe {
        let entry = Array::new((*globals::executor()).function_table).find(b"spl_autoload_functions");
        let function = entry.map(|entry| Function::new(entry.pointer())).filter(|found| found.op_array().is_none());
        let Some(handler) = function.and_then(|function| function.raw().internal_function.handler) else { return };
        let (mut frame, mut list) = (mem::zeroed(), mem::zeroed());
        handler(&raw mut frame, &raw mut list);

        // Each with whether it was registered as an object, and not as a method of one.
        let mut objects = Vec::new();
        if let Value::Array(list) = Zval::of(&list).value() {
            objects.extend(list.entries().map(|(_, loader)| match loader.value() {
                Value::Object(object) => Some((object.as_ptr(), true)),
                Value::Array(method) => match method.find_index(0)?.value() {
                    Value::Object(object) => Some((object.as_ptr(), false)),
                    _ => None,
                },
                _ => None,
            }));
        }
        let was_protected = sys::gc_protect(true);
        sys::zval_ptr_dtor(&raw mut list);
        sys::gc_protect(was_protected);

        for (index, loader) in objects.into_iter().enumerate() {
            let Some((object, is_invoked)) = loader.map(|(object, is_invoked)| (Object::new(object), is_invoked))
            else {
                continue;
            };
            sink.edge(Place::index(index), Value::Object(object));
            let this = if object.closure_function().is_some() { object.closure_this() } else { Some(object) };
            if let Some(this) = this.filter(|_| is_invoked) {
                sink.edge(Place::This, Value::Object(this));
            }
        }
    }
}

fn shutdown_functions<'a>(sink: &mut impl Sink<'a>) {
    // SAFETY: the table is null until the first is registered.
    let functions = unsafe { Array::nullable((*globals::basic()).user_shutdown_function_names) };
    for (index, (_, entry)) in functions.into_iter().flat_map(Array::entries).enumerate() {
        // SAFETY: the table points to entries.
        stored_call(index, unsafe { &*entry.pointer() }, sink);
    }
}

pub fn tick_functions<'a>(sink: &mut impl Sink<'a>) {
    // SAFETY: the list is null until the first is registered. Its entries start as those of shutdown functions do.
    unsafe {
        let head = (*globals::basic()).user_tick_functions.as_ref().and_then(|list| list.head.as_ref());
        for (index, element) in std::iter::successors(head, |element| element.next.as_ref()).enumerate() {
            stored_call(index, &*(&raw const element.data).cast(), sink);
        }
    }
}

/// By the number of the signal.
pub fn signal_handlers<'a>(sink: &mut impl Sink<'a>) {
    // SAFETY: pcntl's globals start with this table, which it destroys at some point of the request's shutdown.
    let handlers = unsafe {
        let is_shutting_down = u32::from((*globals::executor()).flags) & sys::EG_FLAGS_IN_SHUTDOWN != 0;
        globals::of_module(b"pcntl").filter(|_| !is_shutting_down).map(|globals| Array::new(globals.cast()))
    };
    for (signal, handler) in handlers.into_iter().flat_map(Array::entries) {
        // A handler that is being replaced is destroyed while it is still in the table.
        let is_dying = matches!(handler.value(), Value::Array(method) if method.header().refcount() == 0);
        if let (Key::Int(signal), false) = (signal, is_dying) {
            sink.edge(Place::index(signal as usize), handler.value());
        }
    }
}

fn stored_call<'a>(index: usize, entry: &'a sys::php_shutdown_function_entry, sink: &mut impl Sink<'a>) {
    sink.holder(Place::index(index), Holder::Named(""), |sink| {
        #[cfg(not(php_resolved_shutdown_functions))]
        let (arguments, count) = {
            sink.edge(Place::Internal("callback"), Zval::of(&entry.fci.function_name).value());
            (entry.fci.params, entry.fci.param_count)
        };
        #[cfg(php_resolved_shutdown_functions)]
        let (arguments, count) = {
            let callback = &entry.fci_cache;
            for (place, object) in [(Place::Internal("callback"), callback.closure), (Place::This, callback.object)] {
                // SAFETY: the entry holds both objects, where it has them.
                sink.edge(place, unsafe { Object::nullable(object) }.map_or(Value::Undefined, Value::Object));
            }
            (entry.params, entry.param_count)
        };
        // SAFETY: the entry owns that many arguments.
        for (number, argument) in (0..).zip(unsafe { slice(arguments, count as usize) }) {
            sink.edge(Place::Argument(number), Zval::of(argument).value());
        }
    });
}

fn output_handlers<'a>(sink: &mut impl Sink<'a>) {
    // SAFETY: the stack points to live handlers, whose flag says which member of `func` is in use.
    unsafe {
        for (level, &handler) in elements::<&sys::php_output_handler>(&(*globals::output()).handlers).iter().enumerate()
        {
            sink.owns(|| crate::engine::view::memory::allocated(handler.buffer.size as u64));
            if handler.flags as u32 & sys::PHP_OUTPUT_HANDLER_USER != 0 {
                sink.edge(Place::index(level), Zval::of(&(*handler.func.user).zoh).value());
            }
        }
    }
}
