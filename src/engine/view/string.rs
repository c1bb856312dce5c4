//! Strings.

use super::{header::counted, memory, slice};
use crate::{engine::sys, zend::sizes};

view!(
    /// `zend_string`
    Str of _zend_string
);
counted!(Str);

impl<'a> Str<'a> {
    #[inline(always)]
    pub fn as_bytes(self) -> &'a [u8] {
        // SAFETY: `len` bytes follow the header.
        unsafe { slice((&raw const (*self.as_ptr()).val).cast(), self.raw().len) }
    }

    #[inline(always)]
    pub fn is_interned(self) -> bool {
        self.header().is_immutable()
    }

    /// Whether it counts towards `memory_get_usage()`.
    #[inline]
    pub fn is_on_request_heap(self) -> bool {
        !self.header().has(sys::GC_PERSISTENT | sys::IS_STR_PERMANENT)
    }

    /// Allocated for it, which can be more than its length needs.
    #[inline]
    pub fn bytes(self) -> u64 {
        let request = sizes::string(self.raw().len as u64);
        if !self.is_on_request_heap() {
            request
        } else if self.is_interned() {
            // Opcache's file cache keeps these inside a larger block.
            memory::allocated(request)
        } else {
            // SAFETY: a counted string that is not persistent has a block of its own.
            unsafe { memory::block_size(self.as_ptr().cast(), request) }
        }
    }
}
