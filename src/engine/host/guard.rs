//! Calls into the engine that print nothing and always return.

use std::{cell::RefCell, mem, panic::AssertUnwindSafe, ptr};

use ext_php_rs::zend::{CatchError, bailout, try_catch};

use super::name;
use crate::{
    engine::{
        globals, sys,
        view::{Object, Str, Value, View, Zval},
    },
    model::host::{Diagnostic, Failure},
};

const FATAL: u32 = sys::E_ERROR | sys::E_CORE_ERROR | sys::E_COMPILE_ERROR | sys::E_USER_ERROR | sys::E_PARSE;

thread_local! {
    static RAISED: RefCell<Vec<Diagnostic>> = const { RefCell::new(Vec::new()) };
}

/// Runs `engine_calls`, which must own nothing that a bailout would leak, and adds their warnings to `diagnostics`.
pub fn attempt<R>(diagnostics: &mut Vec<Diagnostic>, engine_calls: impl FnOnce() -> R) -> Result<R, Failure> {
    let executor = globals::executor();
    // SAFETY: with no frame at all the engine takes an exception for uncaught, so it gets a nameless internal
    // one, as a fiber has. The frame and the callback are removed before this function returns.
    let (outcome, exception) = unsafe {
        let mut function: sys::zend_function = mem::zeroed();
        function.type_ = sys::ZEND_INTERNAL_FUNCTION as u8;
        let mut frame: sys::zend_execute_data = mem::zeroed();
        frame.func = &raw mut function;
        let outer = mem::replace(&mut (*executor).current_execute_data, &raw mut frame);
        let printer = ptr::replace(&raw mut sys::zend_error_cb, Some(capture));
        let outcome = try_catch(AssertUnwindSafe(engine_calls));
        (*executor).current_execute_data = outer;
        sys::zend_error_cb = printer;
        (outcome, take_exception())
    };
    let mut raised = RAISED.take();
    let result = match outcome {
        Ok(result) => exception.map_or(Ok(result), Err),
        Err(CatchError::Bailout) => Err(Failure::Fatal(raised.pop().expect("a bailout follows a fatal error"))),
        Err(panic) => panic!("{panic}"),
    };
    diagnostics.append(&mut raised);
    result
}

unsafe extern "C" fn capture(kind: i32, file: *mut sys::zend_string, line: u32, message: *mut sys::zend_string) {
    let kind = kind as u32;
    // SAFETY: the engine passes live strings, of which the file may be null.
    let (file, message) = unsafe { (Str::nullable(file), Str::new(message)) };
    RAISED.with_borrow_mut(|raised| {
        raised.push(Diagnostic {
            level: (kind & !sys::E_DONT_BAIL).into(),
            message: message.as_bytes().to_vec(),
            place: place(file, line),
        });
    });
    if kind & FATAL != 0 && kind & sys::E_DONT_BAIL == 0 {
        // SAFETY: the engine expects this call not to return, and this frame owns nothing.
        unsafe { bailout() }
    }
}

/// Outside the compiler and the linker the engine makes up a file, at line 0.
fn place(file: Option<Str<'_>>, line: u32) -> Option<(Vec<u8>, u32)> {
    file.filter(|_| line != 0).map(|file| (file.as_bytes().to_vec(), line))
}

fn take_exception() -> Option<Failure> {
    // SAFETY: the exception lives until it is cleared. It is of an internal class, whose first slots are declared by
    // `Exception` or `Error` as message, string, code, file and line.
    unsafe {
        let exception = Object::nullable((*globals::executor()).exception)?.as_ptr();
        let slot = |index| Zval::new((&raw const (*exception).properties_table).cast::<sys::zval>().add(index)).value();
        let text = |index| if let Value::String(text) = slot(index) { Some(text) } else { None };
        let int = |index| if let Value::Int(int) = slot(index) { int } else { 0 };
        let failure = Failure::Thrown {
            class: name(Str::new((*(*exception).ce).name)),
            message: text(0).map_or_else(Vec::new, |message| message.as_bytes().to_vec()),
            code: int(2),
            place: place(text(3), int(4) as u32),
        };
        sys::zend_clear_exception();
        Some(failure)
    }
}
