//! The entry point that PHP calls when it loads the extension, and the module's life cycle.

use std::{
    ffi::CString,
    ptr,
    sync::{
        Mutex,
        atomic::{AtomicPtr, Ordering::Relaxed},
    },
};

use ext_php_rs::{prelude::*, zend::ModuleEntry};

use super::{
    export::{self, Area},
    globals, sys,
};
use crate::api::AREAS;

type PostStartup = Option<unsafe extern "C" fn() -> sys::zend_result>;

static EARLIER_POST_STARTUP: Mutex<PostStartup> = Mutex::new(None);

static ENTRY: AtomicPtr<sys::zend_module_entry> = AtomicPtr::new(ptr::null_mut());

/// What the engine records as the module of each of our functions.
pub(super) fn entry() -> *mut sys::zend_module_entry {
    ENTRY.load(Relaxed)
}

#[php_module]
pub fn get_module(module: ModuleBuilder) -> ModuleBuilder {
    module
        .startup_function(startup)
        .shutdown_function(shutdown)
        .request_startup_function(request_startup)
        .request_shutdown_function(request_shutdown)
        .info_function(info)
}

fn status(body: impl FnOnce()) -> sys::zend_result {
    export::contain(body).map_or(sys::FAILURE, |()| sys::SUCCESS)
}

fn run_hooks(hook: fn(&Area) -> fn()) -> sys::zend_result {
    // One area's failure must not keep the others from cleaning up.
    AREAS.iter().map(|area| status(hook(area))).min().unwrap_or(sys::SUCCESS)
}

unsafe extern "C" fn startup(module_type: i32, module_number: i32) -> i32 {
    // SAFETY: PHP starts modules on one thread, and these are its arguments.
    let registered = status(|| unsafe {
        ENTRY.store((*globals::executor()).current_module, Relaxed);
        export::register(AREAS, module_type, module_number);
        // After `dl()` start-up is long over, and the engine would keep a pointer into an unloaded library.
        if module_type == sys::MODULE_PERSISTENT as i32 {
            *EARLIER_POST_STARTUP.lock().expect("nothing panics under this lock") = sys::zend_post_startup_cb;
            sys::zend_post_startup_cb = Some(post_startup);
        }
    });
    registered.min(run_hooks(|area| area.startup))
}

unsafe extern "C" fn post_startup() -> sys::zend_result {
    let earlier = EARLIER_POST_STARTUP.lock().ok().and_then(|mut earlier| earlier.take());
    // SAFETY: the engine would have called it now.
    let earlier = earlier.map_or(sys::SUCCESS, |earlier| unsafe { earlier() });
    earlier.min(run_hooks(|area| area.post_startup))
}

unsafe extern "C" fn shutdown(module_type: i32, module_number: i32) -> i32 {
    let result = run_hooks(|area| area.shutdown);
    // SAFETY: these are PHP's arguments.
    unsafe { sys::zend_unregister_ini_entries_ex(module_number, module_type) };
    result
}

unsafe extern "C" fn request_startup(_: i32, _: i32) -> i32 {
    run_hooks(|area| area.request_startup)
}

unsafe extern "C" fn request_shutdown(_: i32, _: i32) -> i32 {
    run_hooks(|area| area.request_shutdown)
}

unsafe extern "C" fn info(module: *mut ModuleEntry) {
    status(|| {
        let hooks: Vec<_> = AREAS.iter().flat_map(|area| (area.active_hooks)()).collect();
        let hooks = if hooks.is_empty() { "none".into() } else { hooks.join(", ") };
        let rows = [(c"Version", env!("CARGO_PKG_VERSION")), (c"Active hooks", &hooks)]
            .map(|(name, value)| (name, CString::new(value).unwrap_or_default()));
        // SAFETY: each row passes two terminated strings, and PHP passed our module's entry.
        export::unwind_on_bailout(|| unsafe {
            sys::php_info_print_table_start();
            for (name, value) in &rows {
                sys::php_info_print_table_row(2, name.as_ptr(), value.as_ptr());
            }
            sys::php_info_print_table_end();
            sys::display_ini_entries(module.cast());
        });
    });
}
