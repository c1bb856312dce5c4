//! `php.ini` settings.

use std::{ffi::CStr, mem};

use crate::engine::{globals, sys, view::Str};

pub struct Setting {
    name: &'static CStr,
    default: &'static CStr,
    modifiable: u32,
}

impl Setting {
    /// A setting that only `php.ini` and `-d` can change.
    pub const fn system(name: &'static CStr, default: &'static CStr) -> Self {
        Self { name, default, modifiable: sys::ZEND_INI_SYSTEM }
    }

    /// A setting that `ini_set()` can change too.
    pub const fn anywhere(name: &'static CStr, default: &'static CStr) -> Self {
        Self { name, default, modifiable: sys::ZEND_INI_ALL }
    }

    pub fn text(&self) -> Vec<u8> {
        // SAFETY: a setting's value is a live string until it is next changed.
        self.value().map_or_else(Vec::new, |value| unsafe { Str::new(value) }.as_bytes().to_vec())
    }

    pub fn is_on(&self) -> bool {
        // SAFETY: as in `text`.
        self.value().is_some_and(|value| unsafe { sys::zend_ini_parse_bool(value) })
    }

    fn value(&self) -> Option<*mut sys::zend_string> {
        // SAFETY: the table of settings exists from start-up on, and holds pointers to entries.
        unsafe {
            let settings = (*globals::executor()).ini_directives;
            let found = sys::zend_hash_str_find(settings, self.name.as_ptr(), self.name.count_bytes()).as_ref()?;
            let value = (*found.value.ptr.cast::<sys::zend_ini_entry>()).value;
            (!value.is_null()).then_some(value)
        }
    }

    /// # Safety
    /// Only while the module starts.
    pub(super) unsafe fn register(&self, module_type: i32, module_number: i32) {
        // SAFETY: zeroed definitions are valid and the second ends the list. The engine may keep a
        // pointer to the definition, so it is leaked.
        unsafe {
            let definitions: &mut [sys::zend_ini_entry_def; 2] = Box::leak(Box::new(mem::zeroed()));
            definitions[0].name = self.name.as_ptr();
            definitions[0].name_length = self.name.count_bytes() as u16;
            definitions[0].value = self.default.as_ptr();
            definitions[0].value_length = self.default.count_bytes() as u32;
            definitions[0].modifiable = self.modifiable as u8;
            sys::zend_register_ini_entries_ex(definitions.as_ptr(), module_number, module_type);
        }
    }
}
