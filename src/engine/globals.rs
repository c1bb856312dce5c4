//! The engine's global structs, in thread-safe builds too.
//!
//! These are raw pointers on purpose: a lock guard would deadlock after a bailout skipped its `Drop`.

use super::{sys, view::Array};

macro_rules! globals {
    ($(#[$doc:meta])* $name:ident: $type:ident = $plain:ident | $offset:ident) => {
        $(#[$doc])*
        #[inline(always)]
        pub fn $name() -> *mut sys::$type {
            #[cfg(not(php_zts))]
            return &raw mut sys::$plain;
            // SAFETY: PHP fixes the offset at start-up, and it lies inside every thread's storage.
            #[cfg(php_zts)]
            return unsafe { sys::tsrm_get_ls_cache().byte_add(sys::$offset).cast() };
        }
    };
    ($(#[$doc:meta])* $name:ident: $type:ident = $plain:ident | id $id:ident) => {
        $(#[$doc])*
        pub fn $name() -> *mut sys::$type {
            #[cfg(not(php_zts))]
            return &raw mut sys::$plain;
            // SAFETY: PHP allocates the resource for each thread before the thread runs a request.
            #[cfg(php_zts)]
            return unsafe { sys::ts_resource_ex(sys::$id, std::ptr::null_mut()).cast() };
        }
    };
}

globals!(
    /// `EG()`
    executor: zend_executor_globals = executor_globals | executor_globals_offset
);
globals!(
    /// `CG()`
    compiler: zend_compiler_globals = compiler_globals | compiler_globals_offset
);
globals!(
    /// `PG()`
    core: php_core_globals = core_globals | core_globals_offset
);
globals!(
    /// `SG()`
    sapi: sapi_globals_struct = sapi_globals | sapi_globals_offset
);
globals!(
    /// `BG()`
    basic: php_basic_globals = basic_globals | id basic_globals_id
);
globals!(
    /// `OG()`
    output: zend_output_globals = output_globals | id output_globals_id
);

/// The globals of a loaded extension that has some.
pub fn of_module(name: &[u8]) -> Option<*mut std::ffi::c_void> {
    // SAFETY: the registry holds pointers to the entries of loaded modules, whose globals PHP has allocated.
    unsafe {
        let module = &*Array::new(&raw const sys::module_registry).find(name)?.pointer::<sys::zend_module_entry>();
        #[cfg(not(php_zts))]
        return (module.globals_size > 0).then_some(module.globals_ptr);
        #[cfg(php_zts)]
        return (module.globals_size > 0).then(|| sys::ts_resource_ex(*module.globals_id_ptr, std::ptr::null_mut()));
    }
}
