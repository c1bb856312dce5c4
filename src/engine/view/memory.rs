//! What PHP's allocator says about its blocks.

use std::ffi::c_void;

use crate::{engine::sys, zend::sizes};

/// A debug build keeps a record at the end of each block that is not huge.
const BLOCK_OVERHEAD: u64 = if cfg!(php_debug) { 32 } else { 0 };

/// What a request of this size takes.
#[inline]
pub fn allocated(request: u64) -> u64 {
    let padded = request.next_multiple_of(8) + BLOCK_OVERHEAD;
    let size = sizes::allocated(if sizes::is_huge(padded) { request } else { padded });
    size + huge_entry(size)
}

/// The allocator lists each huge block, in an entry that it allocates too.
#[inline]
fn huge_entry(size: u64) -> u64 {
    const ENTRY: u64 = if cfg!(php_debug) { 96 } else { 24 };
    if sizes::is_huge(size) { ENTRY } else { 0 }
}

/// What the block takes, or would take for `request` where PHP runs on another allocator.
///
/// # Safety
/// `block` must be the start of a live `emalloc` block.
#[inline]
pub unsafe fn block_size(block: *const c_void, request: u64) -> u64 {
    // SAFETY: the caller's promise.
    #[cfg(not(php_debug))]
    let size = unsafe { sys::_zend_mem_block_size(block.cast_mut()) } as u64;
    // SAFETY: the caller's promise. The other arguments are places for a leak report, which this call never writes.
    #[cfg(php_debug)]
    let size = unsafe { sys::_zend_mem_block_size(block.cast_mut(), c"".as_ptr(), 0, c"".as_ptr(), 0) } as u64;
    match size {
        0 => allocated(request),
        _ => size + huge_entry(size),
    }
}

/// `memory_get_usage()`
pub fn usage() -> u64 {
    // SAFETY: reads a counter of this thread's heap.
    unsafe { sys::zend_memory_usage(false) as u64 }
}
