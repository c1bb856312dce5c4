//! Arrays, and the engine's own hash tables.

use super::{Str, View, Zval, header::counted, memory};
use crate::{engine::sys, zend::sizes};

view!(
    /// `zend_array`
    Array of _zend_array
);
counted!(Array);

#[derive(Clone, Copy, PartialEq)]
pub enum Key<'a> {
    Int(i64),
    String(Str<'a>),
}

impl<'a> Array<'a> {
    #[inline(always)]
    pub fn of(table: &'a sys::HashTable) -> Self {
        // SAFETY: only the engine makes tables, and the borrow keeps this one alive.
        unsafe { Self::new(table) }
    }

    /// `HT_FLAGS`
    #[inline(always)]
    pub fn flags(self) -> u32 {
        // SAFETY: every member of the union is plain bits.
        unsafe { self.raw().u.flags }
    }

    /// As stored: it includes `IS_INDIRECT` entries whose slot is undefined.
    #[inline(always)]
    pub fn count(self) -> u32 {
        self.raw().nNumOfElements
    }

    /// Slots in use, holes included.
    #[inline(always)]
    pub fn used(self) -> u32 {
        self.raw().nNumUsed
    }

    /// `nTableSize`, which is set before the slots are allocated.
    #[inline(always)]
    pub fn capacity(self) -> u32 {
        self.raw().nTableSize
    }

    #[inline(always)]
    pub fn is_packed(self) -> bool {
        self.flags() & sys::HASH_FLAG_PACKED != 0
    }

    /// Whether its slots are allocated.
    #[inline(always)]
    pub fn is_initialized(self) -> bool {
        self.flags() & sys::HASH_FLAG_UNINITIALIZED == 0
    }

    /// The element at a position below `used`, unless that is a hole.
    #[inline(always)]
    pub fn slot(self, position: u32) -> Option<(Key<'a>, Zval<'a>)> {
        if position >= self.used() {
            return None;
        }
        // SAFETY: the flag says which layout is in use, the position is in bounds, and a hole's key is not read.
        unsafe {
            let data = self.raw().__bindgen_anon_1;
            if self.is_packed() {
                let slot = Zval::new(data.arPacked.add(position as usize));
                return (!slot.is_undefined()).then_some((Key::Int(position.into()), slot));
            }
            let bucket = &*data.arData.add(position as usize);
            let slot = Zval::of(&bucket.val);
            (!slot.is_undefined())
                .then(|| (Str::nullable(bucket.key).map_or(Key::Int(bucket.h as i64), Key::String), slot))
        }
    }

    /// Every used slot in order, with `None` for a hole.
    #[inline(always)]
    pub fn slots(self) -> impl DoubleEndedIterator<Item = Option<(Key<'a>, Zval<'a>)>> {
        (0..self.used()).map(move |position| self.slot(position))
    }

    /// The elements in order. `IS_INDIRECT` entries are not followed.
    #[inline(always)]
    pub fn entries(self) -> impl DoubleEndedIterator<Item = (Key<'a>, Zval<'a>)> {
        self.slots().flatten()
    }

    /// The key of a slot, if it is one of this array's.
    pub fn key_of(self, slot: Zval) -> Option<Key<'a>> {
        // SAFETY: every member of the union is a pointer to the first slot.
        let first = unsafe { self.raw().__bindgen_anon_1.arData };
        let position = slot.as_ptr().addr().checked_sub(first.addr())? / self.slot_size();
        Some(self.slot(position.try_into().ok()?)?.0)
    }

    #[inline(always)]
    fn slot_size(self) -> usize {
        if self.is_packed() { size_of::<sys::zval>() } else { size_of::<sys::Bucket>() }
    }

    /// By a string key, as it is: `"1"` does not find the key 1.
    pub fn find(self, key: &[u8]) -> Option<Zval<'a>> {
        // SAFETY: a look-up only reads the table.
        unsafe { Zval::nullable(sys::zend_hash_str_find(self.as_ptr(), key.as_ptr().cast(), key.len())) }
    }

    pub fn find_index(self, key: i64) -> Option<Zval<'a>> {
        // SAFETY: a look-up only reads the table.
        unsafe { Zval::nullable(sys::zend_hash_index_find(self.as_ptr(), key as u64)) }
    }

    /// Allocated for its slots and hash index.
    #[inline]
    pub fn data_bytes(self) -> u64 {
        if !self.is_initialized() {
            return 0;
        }
        let slot = self.slot_size() as u64;
        let index = u64::from(self.raw().nTableMask.wrapping_neg()) * 4;
        if self.header().is_immutable() {
            // Opcache stores only the slots in use.
            index + slot * u64::from(self.used())
        } else {
            memory::allocated(index + slot * u64::from(self.capacity()))
        }
    }

    /// Allocated for its header, slots and hash index. The shared empty array takes nothing.
    #[inline]
    pub fn bytes(self) -> u64 {
        if std::ptr::eq(self.as_ptr(), &raw const sys::zend_empty_array) {
            return 0;
        }
        memory::allocated(sizes::ARRAY_HEADER) + self.data_bytes()
    }
}

impl<'a> Key<'a> {
    #[inline(always)]
    pub fn as_string(self) -> Option<Str<'a>> {
        if let Self::String(string) = self { Some(string) } else { None }
    }
}
