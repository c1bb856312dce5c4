//! Keeps debuggers out of calls to our functions.
//!
//! In `develop` mode Xdebug copies every call's arguments for its stack traces. That would add a hold to the value
//! being looked at, and releasing the copy would buffer the value as a root.

use std::{
    mem, ptr,
    sync::atomic::{AtomicPtr, Ordering::Relaxed},
};

use super::{
    globals, module, sys,
    view::{Array, Function},
};

type Execute = unsafe extern "C" fn(*mut sys::zend_execute_data, *mut sys::zval);

static EARLIER_EXECUTE: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());

/// Goes ahead of extensions that hook `zend_execute_internal`, as Xdebug does up to 3.2. Without one, does nothing.
pub fn bypass_execute_hooks() {
    // SAFETY: start-up runs on one thread.
    unsafe {
        if let Some(earlier) = sys::zend_execute_internal {
            EARLIER_EXECUTE.store(earlier as *mut (), Relaxed);
            sys::zend_execute_internal = Some(execute);
        }
    }
}

pub fn restore_execute_hooks() {
    let earlier = EARLIER_EXECUTE.swap(ptr::null_mut(), Relaxed);
    // SAFETY: shutdown runs on one thread, and the pointer was made from such a function.
    unsafe {
        if sys::zend_execute_internal.is_some_and(|hook| ptr::fn_addr_eq(hook, execute as Execute)) {
            sys::zend_execute_internal = mem::transmute::<*mut (), Option<Execute>>(earlier);
        }
    }
}

pub fn is_bypassing_execute_hooks() -> bool {
    !EARLIER_EXECUTE.load(Relaxed).is_null()
}

unsafe extern "C" fn execute(frame: *mut sys::zend_execute_data, result: *mut sys::zval) {
    // SAFETY: the engine passes the frame of an internal function, and this hook is set only with an earlier one.
    unsafe {
        let function = &(*(*frame).func).internal_function;
        match function.handler {
            Some(handler) if function.module == module::entry() && function.scope.is_null() => handler(frame, result),
            _ => mem::transmute::<*mut (), Execute>(EARLIER_EXECUTE.load(Relaxed))(frame, result),
        }
    }
}

/// Marks our functions as having no observers in this request. Xdebug is an observer from 3.3 on.
pub fn bypass_observers() {
    // SAFETY: the engine fixed both at start-up. The marks are `ZEND_OBSERVER_NONE_OBSERVED` and its forerunner.
    let (handle, mark) = unsafe {
        #[cfg(php_internal_observer_slots)]
        let slot = (sys::zend_observer_fcall_internal_function_extension, 3);
        #[cfg(not(php_internal_observer_slots))]
        let slot = (sys::zend_observer_fcall_op_array_extension, 2);
        slot
    };
    let Ok(handle) = usize::try_from(handle) else { return };
    // SAFETY: the table holds pointers to functions, and with observers each has a cache with this slot.
    unsafe {
        for (_, entry) in Array::new((*globals::compiler()).function_table).entries() {
            let function = Function::new(entry.pointer());
            if function.op_array().is_none() && function.raw().internal_function.module == module::entry() {
                let cache = function.run_time_cache();
                if !cache.is_null() {
                    cache.add(handle).write(ptr::without_provenance_mut(mark));
                }
            }
        }
    }
}
