//! The header that every string, array, object, resource and reference starts with.

use crate::{engine::sys, zend::Color};

const ROOT_INDEX_BITS: u32 = 20;

view!(
    /// `zend_refcounted_h`
    Header of zend_refcounted_h
);

impl Header<'_> {
    #[inline(always)]
    pub fn address(self) -> u64 {
        self.as_ptr().addr() as u64
    }

    /// As stored. It means nothing where the value [is immutable](Self::is_immutable).
    #[inline(always)]
    pub fn refcount(self) -> u32 {
        self.raw().refcount
    }

    #[inline(always)]
    fn type_info(self) -> u32 {
        // SAFETY: the union has one member.
        unsafe { self.raw().u.type_info }
    }

    /// `GC_TYPE`: `IS_NULL` for an array that is being destroyed.
    #[inline(always)]
    pub fn type_code(self) -> u32 {
        self.type_info() & sys::GC_TYPE_MASK
    }

    /// `GC_FLAGS`
    #[inline(always)]
    pub fn flags(self) -> u32 {
        self.type_info() & sys::GC_FLAGS_MASK
    }

    #[inline(always)]
    pub fn has(self, flag: u32) -> bool {
        self.type_info() & flag != 0
    }

    /// An interned string or an immutable array.
    #[inline(always)]
    pub fn is_immutable(self) -> bool {
        self.has(sys::GC_IMMUTABLE)
    }

    /// Never while the collector is trying the value, since its count is then too low.
    #[inline(always)]
    pub fn has_one_holder(self) -> bool {
        self.refcount() == 1 && !self.is_immutable() && matches!(self.color(), Color::Black | Color::Purple)
    }

    /// Only for strings, arrays and resources: objects use this bit for weak references.
    #[inline(always)]
    pub fn is_persistent(self) -> bool {
        self.type_code() != sys::IS_OBJECT && self.has(sys::GC_PERSISTENT)
    }

    #[inline(always)]
    pub fn is_collectable(self) -> bool {
        !self.has(sys::GC_NOT_COLLECTABLE)
    }

    /// Its place in the root buffer, or 0. Compressed, and so ambiguous, from 524,288 on.
    #[inline(always)]
    pub fn root_index(self) -> u32 {
        (self.type_info() >> sys::GC_INFO_SHIFT) & ((1 << ROOT_INDEX_BITS) - 1)
    }

    #[inline(always)]
    pub fn is_buffered(self) -> bool {
        self.root_index() != 0
    }

    #[inline(always)]
    pub fn color(self) -> Color {
        match self.type_info() >> (sys::GC_INFO_SHIFT + ROOT_INDEX_BITS) {
            0 => Color::Black,
            1 => Color::White,
            2 => Color::Grey,
            _ => Color::Purple,
        }
    }
}

/// Gives a view of a counted value its `header`.
macro_rules! counted {
    ($name:ident) => {
        impl<'a> $name<'a> {
            #[inline(always)]
            pub fn header(self) -> $crate::engine::view::Header<'a> {
                // SAFETY: the struct starts with its header.
                unsafe { $crate::engine::view::Header::new(self.as_ptr().cast()) }
            }
        }
    };
}
pub(super) use counted;
