//! Turns declarations in PHP's syntax into the engine's tables, once at start-up.

use std::{
    ffi::{CString, c_char},
    mem, ptr,
};

use super::{Call, ReturnSlot};
use crate::{engine::sys, zend::types::TypeMask};

pub(super) const NAMESPACE: &str = "ZvalScope\\";

type Handler = extern "C" fn(Call, ReturnSlot);

/// Made by [`function!`](super::function).
pub struct Function {
    signature: &'static str,
    handler: Handler,
}

impl Function {
    pub const fn new(signature: &'static str, handler: Handler) -> Self {
        Self { signature, handler }
    }

    fn entry(&self, prefix: &str) -> sys::zend_function_entry {
        let (flags, signature) = match self.signature.strip_prefix("static ") {
            Some(rest) => (sys::ZEND_ACC_PUBLIC | sys::ZEND_ACC_STATIC, rest),
            None => (sys::ZEND_ACC_PUBLIC, self.signature),
        };
        let (name, rest) = signature.split_once('(').expect("a signature has parameters");
        let (parameters, returns) = rest.rsplit_once("): ").expect("a signature has a return type");
        let mut info: Vec<_> = parameters.split_terminator(", ").map(parameter).collect();
        let num_args = info.len() as u32;
        let required = info.iter().take_while(|parameter| parameter.default_value.is_null()).count();
        // The first entry describes the function, and keeps this count where a parameter keeps its name.
        info.insert(0, arg_info(ptr::without_provenance(required), returns, ptr::null()));

        // SAFETY: a zeroed entry is valid. `Call` and `ReturnSlot` are transparent over a handler's two pointers.
        unsafe {
            let mut entry: sys::zend_function_entry = mem::zeroed();
            entry.fname = permanent(&format!("{prefix}{name}"));
            entry.handler = mem::transmute::<Handler, sys::zif_handler>(self.handler);
            entry.arg_info = info.leak().as_ptr();
            entry.num_args = num_args;
            entry.flags = flags;
            entry
        }
    }
}

/// A terminated table that lives as long as the process.
pub(super) fn entries(functions: &[Function], prefix: &str) -> *const sys::zend_function_entry {
    // SAFETY: a zeroed entry is the terminator.
    let end = unsafe { mem::zeroed() };
    functions.iter().map(|function| function.entry(prefix)).chain([end]).collect::<Vec<_>>().leak().as_ptr()
}

fn parameter(declaration: &str) -> sys::zend_internal_arg_info {
    let (declared_type, rest) = declaration.split_once(" $").expect("a parameter has a type and a name");
    match rest.split_once(" = ") {
        Some((name, case)) if case.contains("::") => {
            arg_info(permanent(name), declared_type, permanent(&format!("{NAMESPACE}{case}")))
        }
        Some((name, default)) => arg_info(permanent(name), declared_type, permanent(default)),
        None => arg_info(permanent(rest), declared_type, ptr::null()),
    }
}

fn arg_info(name: *const c_char, declared_type: &str, default_value: *const c_char) -> sys::zend_internal_arg_info {
    #[cfg(php_literal_type_names)]
    const NAME_BIT: u32 = sys::_ZEND_TYPE_LITERAL_NAME_BIT;
    #[cfg(not(php_literal_type_names))]
    const NAME_BIT: u32 = sys::_ZEND_TYPE_NAME_BIT;

    let type_ = parse_type(declared_type, NAME_BIT, |class| permanent(class).cast_mut().cast());
    sys::zend_internal_arg_info { name, type_, default_value }
}

/// A built-in type or one of our classes, with an optional `?`. Parameters and properties store a class differently.
pub(super) fn parse_type(
    declared: &str,
    name_bit: u32,
    store_class: impl FnOnce(&str) -> *mut std::ffi::c_void,
) -> sys::zend_type {
    let nullable = if declared.starts_with('?') { TypeMask::NULL.bits() } else { 0 };
    let mask = match declared.trim_start_matches('?') {
        "mixed" => TypeMask::ANY,
        "bool" => TypeMask::BOOL,
        "int" => TypeMask::INT,
        "float" => TypeMask::FLOAT,
        "string" => TypeMask::STRING,
        "array" => TypeMask::ARRAY,
        "object" => TypeMask::OBJECT,
        "callable" => TypeMask::CALLABLE,
        "void" => TypeMask::VOID,
        class => {
            return sys::zend_type { ptr: store_class(&format!("{NAMESPACE}{class}")), type_mask: name_bit | nullable };
        }
    };
    sys::zend_type { ptr: ptr::null_mut(), type_mask: mask.bits() | nullable }
}

pub(super) fn permanent(text: &str) -> *const c_char {
    CString::new(text).expect("declarations hold no zero byte").into_raw()
}

/// # Safety
/// Only while the module starts.
pub(super) unsafe fn interned(text: &str) -> *mut sys::zend_string {
    // SAFETY: the engine sets this pointer before any module starts, and copies the text.
    unsafe { sys::zend_string_init_interned.expect("the engine has started")(text.as_ptr().cast(), text.len(), true) }
}
