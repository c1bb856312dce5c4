//! Functions, and the compiled code of those written in PHP.

use super::{Array, Class, Object, Str, View, map_ptr, slice};
use crate::{engine::sys, zend::types::TypeMask};

view!(
    /// `zend_function`
    Function of _zend_function
);

impl<'a> Function<'a> {
    #[inline(always)]
    pub fn common(self) -> &'a sys::_zend_function__bindgen_ty_1 {
        // SAFETY: every kind of function starts with these fields.
        unsafe { &(*self.as_ptr()).common }
    }

    /// The `Closure` that this function is part of, if any.
    ///
    /// # Safety
    /// The function must be one that was called, not the compiled code that closures are made from.
    pub unsafe fn closure(self) -> Option<Object<'a>> {
        // SAFETY: such a function directly follows its closure's object header.
        let closure = || unsafe { Object::new(self.as_ptr().byte_sub(size_of::<sys::zend_object>()).cast()) };
        // `Closure::call()` runs a copy whose header is blank.
        self.has(sys::ZEND_ACC_CLOSURE).then(closure).filter(|closure| closure.header().type_code() == sys::IS_OBJECT)
    }

    /// `None` for top-level code.
    #[inline(always)]
    pub fn name(self) -> Option<Str<'a>> {
        // SAFETY: a function holds its name.
        unsafe { Str::nullable(self.common().function_name) }
    }

    #[inline(always)]
    pub fn scope(self) -> Option<Class<'a>> {
        // SAFETY: a class outlives its methods.
        unsafe { Class::nullable(self.common().scope) }
    }

    /// Whether any of these `ZEND_ACC_` flags is set.
    #[inline(always)]
    pub fn has(self, flags: u32) -> bool {
        self.common().fn_flags & flags != 0
    }

    /// Without a variadic one.
    #[inline(always)]
    pub fn parameter_count(self) -> u32 {
        self.common().num_args
    }

    /// The declaration that applies to an argument, counted from 0.
    fn parameter(self, index: u32) -> Option<&'a sys::zend_arg_info> {
        let count = self.parameter_count();
        // SAFETY: there is one for each parameter, and then one for a variadic. Internal ones differ only in `name`.
        (index < count || self.has(sys::ZEND_ACC_VARIADIC)).then(|| unsafe {
            self.common().arg_info.as_ref().map(|_| &*self.common().arg_info.add(index.min(count) as usize))
        })?
    }

    /// Whether an argument is passed by reference where it can be.
    pub fn takes_reference(self, index: u32) -> bool {
        self.parameter(index).is_some_and(|info| (info.type_.type_mask >> sys::_ZEND_SEND_MODE_SHIFT) & 3 != 0)
    }

    /// The built-in members of the type that an argument must have.
    pub fn parameter_type(self, index: u32) -> TypeMask {
        TypeMask::from_bits_truncate(self.parameter(index).map_or(0, |info| info.type_.type_mask))
    }

    /// Where a named argument goes: past the parameters if none has this name.
    pub fn parameter_index(self, name: &[u8]) -> u32 {
        let is_c_string = self.op_array().is_none() && !self.has(sys::ZEND_ACC_USER_ARG_INFO);
        // SAFETY: the kind of function says how its parameters are named.
        let name_of = |info: &sys::zend_arg_info| unsafe {
            if is_c_string {
                std::ffi::CStr::from_ptr(info.name.cast()).to_bytes()
            } else {
                Str::new(info.name).as_bytes()
            }
        };
        let count = self.parameter_count();
        (0..count).find(|&index| self.parameter(index).is_some_and(|info| name_of(info) == name)).unwrap_or(count)
    }

    /// `RUN_TIME_CACHE`: null until this request has one.
    pub fn run_time_cache(self) -> *mut *mut std::ffi::c_void {
        // SAFETY: the field is a map pointer.
        unsafe { map_ptr(self.common().run_time_cache__ptr) }
    }

    /// `None` for an internal function.
    #[inline(always)]
    pub fn op_array(self) -> Option<OpArray<'a>> {
        // SAFETY: every function that is not internal is an op_array.
        (u32::from(self.common().type_) != sys::ZEND_INTERNAL_FUNCTION)
            .then(|| unsafe { OpArray::new(self.as_ptr().cast()) })
    }

    /// Appends `Class::method`, `function`, `{closure}` or `{main}`.
    pub fn write_name(self, out: &mut Vec<u8>) {
        match self.name() {
            None => out.extend_from_slice(b"{main}"),
            Some(_) if self.has(sys::ZEND_ACC_CLOSURE) && !self.has(sys::ZEND_ACC_FAKE_CLOSURE) => {
                out.extend_from_slice(b"{closure}");
            }
            Some(name) => {
                if let Some(class) = self.scope() {
                    out.extend_from_slice(class.short_name());
                    out.extend_from_slice(b"::");
                }
                out.extend_from_slice(name.as_bytes());
            }
        }
    }
}

view!(
    /// `zend_op_array`
    OpArray of _zend_op_array
);

impl<'a> OpArray<'a> {
    #[inline(always)]
    pub fn ops(self) -> &'a [sys::zend_op] {
        // SAFETY: there are `last` opcodes.
        unsafe { slice(self.raw().opcodes, self.raw().last as usize) }
    }

    /// The place of an opline in [`Self::ops`], if it is one of them.
    #[inline(always)]
    pub fn position(self, op: *const sys::zend_op) -> Option<usize> {
        let index = op.addr().wrapping_sub(self.raw().opcodes.addr()) / size_of::<sys::zend_op>();
        (index < self.raw().last as usize).then_some(index)
    }

    /// The names of the compiled variables, in slot order.
    #[inline(always)]
    pub fn variable_names(self) -> &'a [Str<'a>] {
        // SAFETY: there are `last_var` names, none null, and a view is laid out as its pointer.
        unsafe { slice(self.raw().vars.cast(), self.raw().last_var as usize) }
    }

    #[inline(always)]
    pub fn literals(self) -> &'a [sys::zval] {
        // SAFETY: there are `last_literal` literals.
        unsafe { slice(self.raw().literals, self.raw().last_literal as usize) }
    }

    #[inline(always)]
    pub fn live_ranges(self) -> &'a [sys::zend_live_range] {
        // SAFETY: there are `last_live_range` ranges.
        unsafe { slice(self.raw().live_range, self.raw().last_live_range as usize) }
    }

    pub fn try_blocks(self) -> &'a [sys::zend_try_catch_element] {
        // SAFETY: there are `last_try_catch` blocks.
        unsafe { slice(self.raw().try_catch_array, self.raw().last_try_catch as usize) }
    }

    /// The closures and conditional functions declared inside it.
    pub fn nested(self) -> &'a [Self] {
        // SAFETY: there are that many, none null, and a view is laid out as its pointer.
        unsafe { slice(self.raw().dynamic_func_defs.cast(), self.raw().num_dynamic_func_defs as usize) }
    }

    pub fn file(self) -> Option<Str<'a>> {
        // SAFETY: code holds its file's name.
        unsafe { Str::nullable(self.raw().filename) }
    }

    /// The static and captured variables, once this request has a table of them.
    #[inline]
    pub fn static_variables(self) -> Option<Array<'a>> {
        // SAFETY: the field is a map pointer to null or to a table that the function holds.
        unsafe { Array::nullable(map_ptr(self.raw().static_variables_ptr__ptr)) }
    }
}
