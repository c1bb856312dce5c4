//! The engine's global structs, in thread-safe builds too.
//!
//! These are raw pointers on purpose: a lock guard would deadlock after a bailout skipped its `Drop`.

use super::sys;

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
}

globals!(
    /// `EG()`
    executor: zend_executor_globals = executor_globals | executor_globals_offset
);
globals!(
    /// `CG()`
    compiler: zend_compiler_globals = compiler_globals | compiler_globals_offset
);
