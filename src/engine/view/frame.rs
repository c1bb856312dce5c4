//! Call frames.

use super::{Array, Function, Object, OpArray, Str, View, Zval, slice};
use crate::engine::{globals, sys};

/// `ZEND_CALL_FRAME_SLOT`: the variables follow the frame's header.
const HEADER_SLOTS: usize = size_of::<sys::zend_execute_data>().div_ceil(size_of::<sys::zval>());

view!(
    /// `zend_execute_data`
    Frame of _zend_execute_data
);

impl<'a> Frame<'a> {
    /// The innermost running call: inside one of our functions, that function's own.
    #[inline(always)]
    pub fn current() -> Option<Self> {
        // SAFETY: the frame lives until the code that asks has returned to it.
        unsafe { Self::nullable((*globals::executor()).current_execute_data) }
    }

    #[inline(always)]
    pub fn previous(self) -> Option<Self> {
        // SAFETY: a caller outlives its callee.
        unsafe { Self::nullable(self.raw().prev_execute_data) }
    }

    /// This frame, then its callers.
    #[inline(always)]
    pub fn outwards(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |frame| frame.previous())
    }

    /// `None` for the placeholders that the engine puts between calls.
    #[inline(always)]
    pub fn function(self) -> Option<Function<'a>> {
        // SAFETY: a function outlives its calls.
        unsafe { Function::nullable(self.raw().func) }
    }

    /// `None` unless it runs code written in PHP.
    #[inline(always)]
    pub fn op_array(self) -> Option<OpArray<'a>> {
        self.function()?.op_array()
    }

    /// Whether any of these `ZEND_CALL_` flags is set.
    #[inline(always)]
    pub fn has(self, flags: u32) -> bool {
        Zval::of(&self.raw().This).type_info() & flags != 0
    }

    /// `$this`, whether or not the frame holds a count on it.
    #[inline]
    pub fn this(self) -> Option<Object<'a>> {
        let this = Zval::of(&self.raw().This);
        // SAFETY: the type says that it is an object, which someone holds during the call.
        (this.type_code() == sys::IS_OBJECT).then(|| unsafe { Object::new(this.pointer()) })
    }

    /// The `Closure` being run, which the frame holds.
    #[inline]
    pub fn closure(self) -> Option<Object<'a>> {
        // SAFETY: with this flag, the call holds the closure whose function it runs.
        unsafe { self.function().filter(|_| self.has(sys::ZEND_CALL_CLOSURE))?.closure() }
    }

    /// The generator whose frame this is.
    pub fn generator(self) -> Option<&'a sys::zend_generator> {
        // SAFETY: a generator's frame keeps the generator in place of a return value.
        self.has(sys::ZEND_CALL_GENERATOR).then(|| unsafe { &*self.raw().return_value.cast() })
    }

    /// `ZEND_CALL_NUM_ARGS`
    #[inline(always)]
    pub fn argument_count(self) -> u32 {
        Zval::of(&self.raw().This).extra()
    }

    /// The slots after the frame's header.
    ///
    /// # Safety
    /// The frame must have these slots, and they must be initialised.
    #[inline(always)]
    pub unsafe fn slots(self, first: usize, count: usize) -> &'a [sys::zval] {
        // SAFETY: the caller's promise.
        unsafe { slice(self.as_ptr().cast::<sys::zval>().add(HEADER_SLOTS + first), count) }
    }

    /// `EX_VAR`: the slot that an operand names.
    ///
    /// # Safety
    /// `offset` must be a variable, or a live temporary, of this frame's code.
    #[inline(always)]
    pub unsafe fn operand(self, offset: u32) -> Zval<'a> {
        // SAFETY: the caller's promise.
        unsafe { Zval::new(self.as_ptr().byte_add(offset as usize).cast()) }
    }

    /// The compiled variables of a call that has started, undefined ones included.
    #[inline]
    pub fn variables(self) -> impl ExactSizeIterator<Item = (Str<'a>, Zval<'a>)> {
        let names = self.op_array().map_or(&[][..], OpArray::variable_names);
        // SAFETY: starting a call initialises a slot for each name.
        names.iter().copied().zip(unsafe { self.slots(0, names.len()) }.iter().map(Zval::of))
    }

    /// The arguments of a running call that have no variable, after the number of the first.
    pub fn unnamed_arguments(self) -> (u32, &'a [sys::zval]) {
        let Some(function) = self.function() else { return (0, &[]) };
        let (first, slot) = match function.op_array() {
            Some(code) => (function.parameter_count(), code.variable_names().len() + code.raw().T as usize),
            None => (0, 0),
        };
        // SAFETY: an internal function's arguments come first; a user function's extra ones follow its temporaries.
        (first, unsafe { self.slots(slot, self.argument_count().saturating_sub(first) as usize) })
    }

    /// Named arguments that match no parameter.
    pub fn extra_named_arguments(self) -> Option<Array<'a>> {
        // SAFETY: the flag says that the field is set.
        self.has(sys::ZEND_CALL_HAS_EXTRA_NAMED_PARAMS).then(|| unsafe { Array::new(self.raw().extra_named_params) })
    }

    /// Present in top-level code, and once a function has used a variable by name.
    #[inline]
    pub fn symbol_table(self) -> Option<Array<'a>> {
        // SAFETY: the flag says that the field is set.
        self.has(sys::ZEND_CALL_HAS_SYMBOL_TABLE).then(|| unsafe { Array::nullable(self.raw().symbol_table) })?
    }

    /// The place in its code of the opline being run, or of the one that threw.
    #[inline]
    pub fn position(self) -> Option<usize> {
        let code = self.op_array()?;
        // SAFETY: only a pointer's value is read.
        let thrown_at = || unsafe { (*globals::executor()).opline_before_exception };
        code.position(self.raw().opline).or_else(|| code.position(thrown_at()))
    }

    /// 0 in an internal function.
    #[inline]
    pub fn line(self) -> u32 {
        self.op_array().zip(self.position()).map_or(0, |(code, position)| code.ops()[position].lineno)
    }
}
