//! A call from PHP to one of our functions, and its arguments, counted from 0.

use std::{
    any::Any,
    ffi::{CStr, OsStr},
    mem,
    os::unix::ffi::OsStrExt,
    path::Path,
    ptr,
};

use anyhow::{Result, anyhow};

use super::{
    Class, Enum, Value, class, contain,
    failure::{self, BadValue, Thrown},
    unwind_on_bailout,
};
use crate::engine::{
    globals, sys,
    view::{Frame, Str, Zval},
};

/// The frame of a running call. Only the engine makes one.
#[repr(transparent)]
pub struct Call(*mut sys::zend_execute_data);

/// Where a call's result goes. Only the engine makes one.
#[repr(transparent)]
pub struct ReturnSlot(*mut sys::zval);

/// The whole of a function's handler but its body.
#[inline(always)]
pub fn dispatch<R: Into<Value>>(call: &Call, slot: ReturnSlot, body: impl FnOnce(&Call) -> Result<R>) {
    // SAFETY: the frame is live and names its function.
    let (least, most) = unsafe { ((*(*call.0).func).common.required_num_args, (*(*call.0).func).common.num_args) };
    if !(least..=most).contains(&call.frame().argument_count()) {
        // SAFETY: throws for the running function.
        return unsafe { sys::zend_wrong_parameters_count_error(least, most) };
    }
    match contain(|| body(call).map(Into::into)) {
        // SAFETY: the slot holds null. Its second word is not ours to write.
        Ok(Ok(result)) => unsafe {
            let result = result.into_raw();
            (*slot.0).value = result.value;
            (*slot.0).u1 = result.u1;
        },
        Ok(Err(error)) => failure::throw(error),
        Err(panic) => failure::throw(anyhow!(panic)),
    }
}

/// Once the time limit is up, PHP ends the whole process unless it is back in control within `hard_timeout`.
/// With that off, the limit takes effect as an ordinary fatal error when `body` returns.
pub fn without_hard_timeout<R>(body: impl FnOnce(&Call) -> Result<R>) -> impl FnOnce(&Call) -> Result<R> {
    fn replace(seconds: i64) -> i64 {
        // SAFETY: a plain field of this thread's globals, written volatile because a signal handler reads it.
        unsafe {
            let field = &raw mut (*globals::executor()).hard_timeout;
            let earlier = *field;
            field.write_volatile(seconds);
            earlier
        }
    }
    struct Restore(i64);
    impl Drop for Restore {
        fn drop(&mut self) {
            replace(self.0);
        }
    }
    |call| {
        let _restore = Restore(replace(0));
        body(call)
    }
}

impl Call {
    /// The call's own frame. Its previous frame is the caller's.
    #[inline(always)]
    pub fn frame(&self) -> Frame<'_> {
        // SAFETY: the frame is live for the whole call.
        unsafe { Frame::new(self.0) }
    }

    /// `None` where the caller left the argument to its default.
    #[inline(always)]
    fn argument(&self, index: u32) -> Option<Zval<'_>> {
        // SAFETY: an internal function's arguments are the first slots of its frame.
        (index < self.frame().argument_count()).then(|| Zval::of(unsafe { &self.frame().slots(index as usize, 1)[0] }))
    }

    /// The slot of a required argument, which has one hold on its value.
    #[inline(always)]
    pub fn value(&self, index: u32) -> Zval<'_> {
        self.argument(index).expect("the parameter is required")
    }

    fn parameter(&self, index: u32) -> &sys::zend_internal_arg_info {
        // SAFETY: the function is one of ours, and the index is checked against its parameters.
        unsafe {
            let function = &(*(*self.0).func).internal_function;
            assert!(index < function.num_args, "the function has this parameter");
            &*function.arg_info.add(index as usize)
        }
    }

    pub(in crate::engine) fn parameter_name(&self, index: u32) -> &[u8] {
        // SAFETY: we registered a permanent name.
        unsafe { CStr::from_ptr(self.parameter(index).name) }.to_bytes()
    }

    /// The default as the signature spells it.
    fn default(&self, index: u32) -> &str {
        let default = self.parameter(index).default_value;
        assert!(!default.is_null(), "the parameter has a default");
        // SAFETY: we registered a permanent text.
        unsafe { CStr::from_ptr(default) }.to_str().expect("signatures are text")
    }

    /// Applies PHP's own coercions to one argument, and throws its own `TypeError`.
    fn parse(&self, index: u32, spec: &CStr, first: *mut (), second: *mut ()) -> Result<()> {
        let argument = self.value(index).as_ptr();
        // SAFETY: each caller passes the destinations that its specifier asks for.
        let parsed = unwind_on_bailout(|| unsafe {
            sys::zend_parse_parameter(0, index + 1, argument, spec.as_ptr(), first, second)
        });
        if parsed == sys::SUCCESS { self.check_exception() } else { Err(Thrown.into()) }
    }

    fn check_exception(&self) -> Result<()> {
        // SAFETY: reads one pointer of this thread's globals.
        if unsafe { (*globals::executor()).exception.is_null() } { Ok(()) } else { Err(Thrown.into()) }
    }

    pub fn int(&self, index: u32) -> Result<i64> {
        if self.argument(index).is_none() {
            return Ok(self.default(index).parse()?);
        }
        let mut value = 0_i64;
        self.parse(index, c"l", (&raw mut value).cast(), ptr::null_mut())?;
        Ok(value)
    }

    /// An `int` that must not be negative.
    pub fn count(&self, index: u32) -> Result<usize> {
        usize::try_from(self.int(index)?).map_err(|_| self.value_error(index, "must be greater than or equal to 0"))
    }

    pub fn bool(&self, index: u32) -> Result<bool> {
        if self.argument(index).is_none() {
            return Ok(self.default(index).parse()?);
        }
        let mut value = false;
        self.parse(index, c"b", (&raw mut value).cast(), ptr::null_mut())?;
        Ok(value)
    }

    /// A required `array`.
    pub fn array(&self, index: u32) -> Result<crate::engine::view::Array<'_>> {
        let mut array = ptr::null_mut::<sys::zend_array>();
        self.parse(index, c"h", (&raw mut array).cast(), ptr::null_mut())?;
        // SAFETY: the argument's slot holds the array until the call ends.
        Ok(unsafe { crate::engine::view::Array::new(array) })
    }

    pub fn string(&self, index: u32) -> Result<&[u8]> {
        self.text(index, c"S")
    }

    /// A string without zero bytes.
    pub fn path(&self, index: u32) -> Result<&Path> {
        Ok(Path::new(OsStr::from_bytes(self.text(index, c"P")?)))
    }

    fn text(&self, index: u32, spec: &CStr) -> Result<&[u8]> {
        if self.argument(index).is_none() {
            return Ok(self.default(index).trim_matches('\'').as_bytes());
        }
        let mut string = ptr::null_mut::<sys::zend_string>();
        self.parse(index, spec, (&raw mut string).cast(), ptr::null_mut())?;
        // SAFETY: the argument's slot holds the string until the call ends.
        Ok(unsafe { Str::new(string) }.as_bytes())
    }

    fn instance(&self, index: u32, class: *mut sys::zend_class_entry) -> Result<*mut sys::zend_object> {
        let mut value = ptr::null_mut::<sys::zval>();
        self.parse(index, c"O", (&raw mut value).cast(), class.cast())?;
        // SAFETY: the engine checked that the zval holds an object.
        Ok(unsafe { (*value).value.obj })
    }

    /// The name of the case passed.
    pub fn case(&self, index: u32, declared: &Enum) -> Result<&'static str> {
        if self.argument(index).is_none() {
            return Ok(declared.declared(self.default(index).rsplit(':').next().unwrap_or_default().as_bytes()));
        }
        let case = self.instance(index, declared.entry())?;
        // SAFETY: the first property of a case is its name.
        Ok(declared.declared(unsafe { Str::new((*case).properties_table[0].value.str_) }.as_bytes()))
    }

    /// The payload of an argument of a result class.
    pub fn payload<T: Any>(&self, index: u32, class: &Class) -> Result<&T> {
        let object = self.instance(index, class.entry())?;
        // SAFETY: result classes are final, and the argument's slot holds the object until the call ends.
        Ok(unsafe { class::payload(object) })
    }

    /// The payload of the object whose method this is.
    pub fn this<T: Any>(&self) -> &T {
        // SAFETY: only result classes have methods of ours, and the frame holds its object.
        unsafe {
            assert_eq!(u32::from((*self.0).This.u1.v.type_), sys::IS_OBJECT, "the function is a method");
            class::payload((*self.0).This.value.obj)
        }
    }

    /// A `callable`, as a function that calls it without arguments and drops its result.
    pub fn callable(&self, index: u32) -> Result<impl FnOnce() -> Result<()>> {
        // SAFETY: both structs are valid when zeroed.
        let (mut function, mut cache): (sys::zend_fcall_info, sys::zend_fcall_info_cache) = unsafe { mem::zeroed() };
        self.parse(index, c"f", (&raw mut function).cast(), (&raw mut cache).cast())?;
        Ok(move || {
            // SAFETY: parsing filled the structs, and the argument's slot holds the callable until the call ends.
            unwind_on_bailout(|| unsafe {
                let mut result: sys::zval = mem::zeroed();
                function.retval = &raw mut result;
                sys::zend_call_function(&mut function, &mut cache);
                sys::zval_ptr_dtor(function.retval);
            });
            self.check_exception()
        })
    }

    /// A `ValueError`. The problem goes on from the argument's name: "must be a variable".
    pub fn value_error(&self, index: u32, problem: impl Into<String>) -> anyhow::Error {
        BadValue { number: index + 1, problem: problem.into() }.into()
    }
}
