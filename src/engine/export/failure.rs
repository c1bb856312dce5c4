//! Errors, panics and bailouts at the border between Rust and PHP.
//!
//! A bailout is a `longjmp`, which would skip `Drop`. So calls that may bail out turn it into an unwind, and the
//! outermost Rust frame turns it back.

use std::{
    any::Any,
    ffi::CString,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    ptr,
    sync::atomic::{AtomicPtr, Ordering::Relaxed},
};

use ext_php_rs::zend::{CatchError, bailout, try_catch};

use super::class;
use crate::engine::sys;

static EXCEPTION: AtomicPtr<sys::zend_class_entry> = AtomicPtr::new(ptr::null_mut());

/// The error of a function whose PHP exception is already on its way.
#[derive(Debug, thiserror::Error)]
#[error("a PHP exception is pending")]
pub(super) struct Thrown;

#[derive(Debug, thiserror::Error)]
#[error("argument {number} {problem}")]
pub(super) struct BadValue {
    pub number: u32,
    pub problem: String,
}

struct Bailout;

/// Runs engine calls that may bail out, so that the Rust frames above them are dropped if they do.
pub fn unwind_on_bailout<R>(engine_calls: impl FnOnce() -> R) -> R {
    match try_catch(AssertUnwindSafe(|| catch_unwind(AssertUnwindSafe(engine_calls)))) {
        Ok(Ok(result)) => result,
        Ok(Err(unwinding)) => resume_unwind(unwinding),
        Err(CatchError::Bailout) => resume_unwind(Box::new(Bailout)),
        Err(other) => resume_unwind(Box::new(other.to_string())),
    }
}

/// Runs Rust that the engine called: a panic becomes its message, and a bailout goes on its way.
#[inline(always)]
pub fn contain<R>(body: impl FnOnce() -> R) -> Result<R, String> {
    catch_unwind(AssertUnwindSafe(body)).map_err(panic_message)
}

#[cold]
fn panic_message(payload: Box<dyn Any + Send>) -> String {
    if payload.is::<Bailout>() {
        drop(payload);
        // SAFETY: this continues a bailout, and no Rust frame that owns anything is left above the engine's.
        unsafe { bailout() }
    }
    let text = payload.downcast_ref::<&str>().copied().or_else(|| payload.downcast_ref::<String>().map(String::as_str));
    format!("internal error in zvalscope: {}", text.unwrap_or("unknown panic"))
}

#[cold]
pub(super) fn throw(error: anyhow::Error) {
    let c_text = |text: &str| CString::new(text.replace('\0', "\\0")).unwrap_or_default();
    if error.is::<Thrown>() {
        return;
    }
    // Nothing is left to do about a panic here.
    let _ = contain(move || match error.downcast_ref::<BadValue>() {
        Some(BadValue { number, problem }) => {
            let problem = c_text(problem);
            // SAFETY: the format matches its one argument.
            unwind_on_bailout(|| unsafe { sys::zend_argument_value_error(*number, c"%s".as_ptr(), problem.as_ptr()) });
        }
        None => {
            let message = c_text(&format!("{error:#}"));
            // SAFETY: the class was registered at start-up, and the engine copies the message.
            unwind_on_bailout(|| unsafe { sys::zend_throw_exception(EXCEPTION.load(Relaxed), message.as_ptr(), 0) });
        }
    });
}

/// # Safety
/// Only while the module starts.
pub(super) unsafe fn register_exception() {
    // SAFETY: the module is starting, after the engine registered `Exception`.
    let entry = unsafe {
        let entry = class::register_class("Exception", &[], sys::zend_ce_exception);
        (*entry).ce_flags |= sys::ZEND_ACC_FINAL;
        entry
    };
    EXCEPTION.store(entry, Relaxed);
}
