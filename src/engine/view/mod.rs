//! Typed, read-only views of the engine's live data.
//!
//! A view is a pointer that was checked once, by its `unsafe fn new`. Reading through it is safe, changes nothing,
//! allocates nothing on PHP's heap and runs no user code. No view may be kept while PHP code runs.

/// Declares a view of one engine struct.
macro_rules! view {
    ($(#[$doc:meta])* $name:ident of $raw:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name<'a>(std::ptr::NonNull<sys::$raw>, std::marker::PhantomData<&'a sys::$raw>);

        impl<'a> $name<'a> {
            /// # Safety
            /// The pointer must not be null, and its target must stay alive and well-formed for `'a`.
            #[inline(always)]
            pub unsafe fn new(pointer: *const sys::$raw) -> Self {
                // SAFETY: the caller promises that it is not null.
                Self(unsafe { std::ptr::NonNull::new_unchecked(pointer.cast_mut()) }, std::marker::PhantomData)
            }

            #[inline(always)]
            pub fn as_ptr(self) -> *mut sys::$raw {
                self.0.as_ptr()
            }

            #[inline(always)]
            pub fn raw(self) -> &'a sys::$raw {
                // SAFETY: `new` was promised a live target.
                unsafe { self.0.as_ref() }
            }
        }

        impl $crate::engine::view::View for $name<'_> {
            type Raw = sys::$raw;

            #[inline(always)]
            unsafe fn nullable(pointer: *const sys::$raw) -> Option<Self> {
                std::ptr::NonNull::new(pointer.cast_mut()).map(|pointer| Self(pointer, std::marker::PhantomData))
            }
        }
    };
}

mod array;
mod class;
mod frame;
mod function;
mod header;
pub mod memory;
mod object;
mod string;
mod zval;

pub use array::{Array, Key};
pub use class::{Class, PropertyInfo};
pub use frame::Frame;
pub use function::{Function, OpArray};
pub use header::Header;
pub use object::{Object, Resource};
pub use string::Str;
pub use zval::{Reference, Value, Zval};

use super::globals;

pub trait View: Sized {
    type Raw;

    /// # Safety
    /// As for `new`, except that the pointer may be null.
    unsafe fn nullable(pointer: *const Self::Raw) -> Option<Self>;
}

/// `ZEND_MAP_PTR_GET`: a per-request pointer of a class or function that may itself be shared.
///
/// # Safety
/// `field` must be the value of a `ZEND_MAP_PTR_DEF` field of a live class or function.
#[inline]
unsafe fn map_ptr<T>(field: *mut T) -> *mut T {
    if field.addr() & 1 == 0 {
        return field;
    }
    // SAFETY: an odd value is an offset into this thread's table, which covers all loaded code.
    unsafe { *(*globals::compiler()).map_ptr_base.wrapping_byte_add(field.addr()).cast() }
}

/// A C array, whose pointer may be null when it is empty.
///
/// # Safety
/// `start` must point to `length` initialised items that live for `'a`.
#[inline(always)]
pub unsafe fn slice<'a, T>(start: *const T, length: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}
