//! Tells when a script hits `memory_limit`.

use std::ffi::{CString, c_int};

use once_cell::sync::OnceCell;

use super::{
    export::{contain, unwind_on_bailout},
    sys,
    view::Str,
};

static LISTENER: OnceCell<fn()> = OnceCell::new();

/// Calls `listener` while PHP reports the error, before any frame is unwound. Only while the module starts.
pub fn observe(listener: fn()) {
    LISTENER.get_or_init(|| listener);
    // SAFETY: the callback has the type that the engine expects. Unlike `zend_error_cb`, Xdebug leaves observers be.
    unsafe { sys::zend_observer_error_register(Some(on_error)) }
}

unsafe extern "C" fn on_error(level: c_int, _file: *mut sys::zend_string, _line: u32, message: *mut sys::zend_string) {
    // SAFETY: the engine passes a live message.
    let message = unsafe { Str::new(message) }.as_bytes();
    let is_limit = level as u32 & sys::E_ERROR != 0 && message.starts_with(b"Allowed memory size of ");
    if let Some(Err(panic)) = LISTENER.get().filter(|_| is_limit).map(contain) {
        // Nothing is left to do if even that fails.
        let _ = contain(|| log(&panic));
    }
}

/// Writes a line to PHP's error log.
pub fn log(line: &str) {
    let line = CString::new(line.replace('\0', "")).unwrap_or_default();
    // SAFETY: the line is terminated.
    unwind_on_bailout(|| unsafe { sys::php_log_err_with_severity(line.as_ptr(), libc::LOG_NOTICE) });
}
