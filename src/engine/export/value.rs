//! PHP values that we make and own.

use std::{
    mem::ManuallyDrop,
    ptr,
    sync::atomic::{AtomicPtr, Ordering::Relaxed},
};

use super::unwind_on_bailout;
use crate::engine::{
    sys,
    view::{Str, Zval},
};

/// An owned zval. Its arrays and objects never enter the root buffer.
#[repr(transparent)]
pub struct Value(sys::zval);

impl Value {
    pub const NULL: Self = Self::new(sys::IS_NULL, sys::zend_value { lval: 0 });

    pub(super) const fn new(type_info: u32, value: sys::zend_value) -> Self {
        Self(sys::zval {
            value,
            u1: sys::_zval_struct__bindgen_ty_1 { type_info },
            u2: sys::_zval_struct__bindgen_ty_2 { extra: 0 },
        })
    }

    pub fn string(text: impl AsRef<[u8]>) -> Self {
        let text = text.as_ref();
        let header = std::mem::offset_of!(sys::zend_string, val);
        let size = (header + text.len() + 1).next_multiple_of(8);
        let string = unwind_on_bailout(|| emalloc(size)).cast::<sys::zend_string>();
        // SAFETY: the block has room for the header, the text and the terminator.
        unsafe {
            (*string).gc.refcount = 1;
            (*string).gc.u.type_info = sys::GC_STRING;
            (*string).h = 0;
            (*string).len = text.len();
            let bytes = string.cast::<u8>().add(header);
            ptr::copy_nonoverlapping(text.as_ptr(), bytes, text.len());
            bytes.add(text.len()).write(0);
        }
        Self::new(sys::IS_STRING_EX, sys::zend_value { str_: string })
    }

    /// A string of the engine's. One that is counted is copied, so that its count stays as it is.
    #[inline]
    pub fn name(name: Str) -> Self {
        if name.is_interned() {
            Self::new(sys::IS_STRING, sys::zend_value { str_: name.as_ptr() })
        } else {
            Self::string(name.as_bytes())
        }
    }

    /// # Safety
    /// The caller gives up a hold on the live string.
    pub(in crate::engine) unsafe fn from_string(string: *mut sys::zend_string) -> Self {
        // SAFETY: the caller's promise.
        let type_info = if unsafe { Str::new(string) }.is_interned() { sys::IS_STRING } else { sys::IS_STRING_EX };
        Self::new(type_info, sys::zend_value { str_: string })
    }

    /// An array of keys and values, with the keys treated as in `$array[$key]`.
    pub fn entries(entries: impl IntoIterator<Item = [Self; 2]>) -> Self {
        let entries: Vec<_> = entries.into_iter().collect();
        Self::array(entries.len(), entries.into_iter(), |array, [mut key, mut item]| {
            // SAFETY: the array is ours alone, and takes holds of its own.
            unsafe { sys::array_set_zval_key(array, &mut key.0, &mut item.0) };
        })
    }

    pub fn zval(&self) -> Zval<'_> {
        Zval::of(&self.0)
    }

    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        let items: Vec<Self> = items.into_iter().map(Into::into).collect();
        Self::array(items.len(), items.into_iter(), |array, item| {
            // SAFETY: the array is ours alone, and takes the item over.
            unsafe { sys::zend_hash_next_index_insert_new(array, &mut item.into_raw()) };
        })
    }

    fn array<T>(count: usize, mut items: impl Iterator<Item = T>, insert: impl Fn(*mut sys::zend_array, T)) -> Self {
        if count == 0 {
            return Self::new(sys::IS_ARRAY, sys::zend_value { arr: (&raw const sys::zend_empty_array).cast_mut() });
        }
        unwind_on_bailout(|| {
            // SAFETY: the new array is ours alone.
            let array = unsafe {
                let array = sys::_zend_new_array(count as u32);
                (*array).gc.u.type_info |= sys::GC_NOT_COLLECTABLE;
                array
            };
            items.by_ref().for_each(|item| insert(array, item));
            Self::new(sys::IS_ARRAY_EX, sys::zend_value { arr: array })
        })
    }

    #[inline(always)]
    pub(in crate::engine) fn into_raw(self) -> sys::zval {
        ManuallyDrop::new(self).0
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        // Passing a copy lets the value itself stay in registers.
        let mut copy = self.0;
        if Zval::of(&copy).is_refcounted() {
            // SAFETY: we own one hold on the value.
            unsafe { sys::zval_ptr_dtor(&mut copy) }
        }
    }
}

/// May bail out.
#[inline(always)]
pub(super) fn emalloc(size: usize) -> *mut u8 {
    // SAFETY: any size is valid, and a request is running. As in C, a constant size goes straight to its bin.
    #[cfg(not(php_debug))]
    return unsafe {
        match size {
            113..=128 => sys::_emalloc_128(),
            257..=320 => sys::_emalloc_320(),
            _ => sys::_emalloc(size),
        }
    }
    .cast();
    #[cfg(php_debug)]
    return ext_php_rs::alloc::emalloc(std::alloc::Layout::array::<u8>(size).expect("the size fits in memory"));
}

/// A string that is interned at start-up, so that using it costs nothing.
pub struct Word(&'static str, AtomicPtr<sys::zend_string>);

impl Word {
    pub const fn new(text: &'static str) -> Self {
        Self(text, AtomicPtr::new(ptr::null_mut()))
    }

    /// # Safety
    /// Only while the module starts.
    pub(super) unsafe fn register(&self) {
        // SAFETY: the caller's promise.
        self.1.store(unsafe { super::signature::interned(self.0) }, Relaxed);
    }
}

impl From<&Word> for Value {
    #[inline(always)]
    fn from(word: &Word) -> Self {
        let string = word.1.load(Relaxed);
        assert!(!string.is_null(), "the word is listed in an area");
        Self::new(sys::IS_STRING, sys::zend_value { str_: string })
    }
}

/// Writes to PHP's output, as `echo` does.
pub fn echo(text: impl AsRef<[u8]>) {
    let text = text.as_ref();
    // SAFETY: the pointer and length are those of one slice.
    unwind_on_bailout(|| unsafe { sys::php_output_write(text.as_ptr().cast(), text.len()) });
}

impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::NULL
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::new(sys::IS_FALSE + u32::from(value), sys::zend_value { lval: 0 })
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::new(sys::IS_DOUBLE, sys::zend_value { dval: value })
    }
}

macro_rules! from_integers {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::new(sys::IS_LONG, sys::zend_value { lval: value as i64 })
            }
        }
    )*};
}
from_integers!(i32, i64, u8, u32, u64, usize);

macro_rules! from_texts {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            fn from(text: $type) -> Self {
                Self::string(text)
            }
        }
    )*};
}
from_texts!(&str, String, &[u8], Vec<u8>);

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline(always)]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::NULL, Into::into)
    }
}
