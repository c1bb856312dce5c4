//! Objects and resources.

use std::ffi::CStr;

use super::{Array, Class, Function, Value, View, Zval, header::counted, memory, slice};
use crate::{
    engine::{globals, sys},
    zend::sizes,
};

view!(
    /// `zend_object`
    Object of _zend_object
);
counted!(Object);

impl<'a> Object<'a> {
    /// The objects of the store in handle order, less those that are being freed.
    pub fn all() -> impl Iterator<Item = Self> {
        // SAFETY: buckets below `top` are initialised, except the first, which is null.
        let buckets = unsafe {
            let store = &(*globals::executor()).objects_store;
            slice(store.object_buckets, if store.object_buckets.is_null() { 0 } else { store.top as usize })
        };
        // SAFETY: a bucket whose lowest bit is clear points to a live object.
        buckets.iter().skip(1).filter(|bucket| bucket.addr() & 1 == 0).map(|&bucket| unsafe { Self::new(bucket) })
    }

    #[inline(always)]
    pub fn handle(self) -> u32 {
        self.raw().handle
    }

    #[inline(always)]
    pub fn class(self) -> Class<'a> {
        // SAFETY: a class outlives its objects.
        unsafe { Class::new(self.raw().ce) }
    }

    #[inline(always)]
    pub fn handlers(self) -> &'a sys::zend_object_handlers {
        // SAFETY: every object has handlers, which are static.
        unsafe { &*self.raw().handlers }
    }

    #[inline(always)]
    pub fn is_destructed(self) -> bool {
        self.header().has(sys::IS_OBJ_DESTRUCTOR_CALLED)
    }

    /// Whether its contents are released already, or are being released.
    #[inline(always)]
    pub fn is_freed(self) -> bool {
        self.header().has(sys::IS_OBJ_FREE_CALLED)
    }

    #[inline(always)]
    pub fn is_weakly_referenced(self) -> bool {
        self.header().has(sys::IS_OBJ_WEAKLY_REFERENCED)
    }

    /// The declared properties, in slot order.
    #[inline(always)]
    pub fn slots(self) -> &'a [sys::zval] {
        // SAFETY: the class says how many slots follow the object.
        unsafe { slice((&raw const (*self.as_ptr()).properties_table).cast(), self.class().slot_count()) }
    }

    /// The slot at a `zend_property_info`'s offset.
    #[inline]
    pub fn slot_at(self, offset: u32) -> Option<Zval<'a>> {
        let index = (offset as usize).checked_sub(std::mem::offset_of!(sys::zend_object, properties_table))?;
        self.slots().get(index / size_of::<sys::zval>()).map(Zval::of)
    }

    /// The property table, if one was built: dynamic properties, and `IS_INDIRECT` entries for the declared ones.
    #[inline(always)]
    pub fn properties(self) -> Option<Array<'a>> {
        // SAFETY: the object holds its table.
        unsafe { Array::nullable(self.raw().properties) }
    }

    /// The function inside a `Closure`.
    #[inline]
    pub fn closure_function(self) -> Option<Function<'a>> {
        // SAFETY: the class is set at start-up and final, and its objects embed their function.
        unsafe {
            (self.raw().ce == sys::zend_ce_closure)
                .then(|| Function::new(sys::zend_get_closure_method_def(self.as_ptr())))
        }
    }

    /// The `$this` that a `Closure` is bound to.
    pub fn closure_this(self) -> Option<Self> {
        // SAFETY: in a closure, a slot for `$this` directly follows the function.
        let slot = unsafe { Zval::new(self.closure_function()?.as_ptr().add(1).cast()) };
        if let Value::Object(this) = slot.value() { Some(this) } else { None }
    }

    pub fn as_generator(self) -> Option<&'a sys::zend_generator> {
        // SAFETY: the class is set at start-up and final, and its struct starts with the object.
        unsafe { (self.raw().ce == sys::zend_ce_generator).then(|| &*self.as_ptr().cast()) }
    }

    pub fn as_fiber(self) -> Option<&'a sys::zend_fiber> {
        // SAFETY: the class is set at start-up and final, and its struct starts with the object.
        unsafe { (self.raw().ce == sys::zend_ce_fiber).then(|| &*self.as_ptr().cast()) }
    }

    /// Allocated for the object's own block, with any internal state that shares it.
    #[inline]
    pub fn block_bytes(self) -> u64 {
        let offset = self.handlers().offset as usize;
        let slots = self.class().slot_count() as u64 + u64::from(self.class().has(sys::ZEND_ACC_USE_GUARDS));
        // SAFETY: the engine frees every object as the block that starts `offset` bytes before it.
        unsafe { memory::block_size(self.as_ptr().byte_sub(offset).cast(), offset as u64 + sizes::object(slots)) }
    }

    /// Allocated for its block, and for its property table unless that is shared.
    #[inline]
    pub fn bytes(self) -> u64 {
        let own_table = self.properties().filter(|table| !self.is_freed() && table.header().refcount() == 1);
        self.block_bytes() + own_table.map_or(0, Array::bytes)
    }
}

view!(
    /// `zend_resource`
    Resource of _zend_resource
);
counted!(Resource);

impl<'a> Resource<'a> {
    pub fn handle(self) -> i64 {
        self.raw().handle
    }

    /// As `get_resource_type()` gives it.
    pub fn type_name(self) -> &'a [u8] {
        // SAFETY: the look-up returns null or a name that its extension keeps for good.
        unsafe {
            let name = sys::zend_rsrc_list_get_rsrc_type(self.as_ptr());
            if name.is_null() { b"Unknown" } else { CStr::from_ptr(name).to_bytes() }
        }
    }

    /// Without what the resource points to, which only its extension knows.
    pub fn bytes(self) -> u64 {
        memory::allocated(size_of::<sys::zend_resource>() as u64)
    }
}
