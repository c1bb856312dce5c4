//! Slots, the values in them, and references.

use super::{Array, Header, Object, PropertyInfo, Resource, Str, header::counted, memory, slice};
use crate::{engine::sys, zend::sizes};

view!(
    /// A slot. Two views are equal when they are the same slot.
    Zval of _zval_struct
);

#[derive(Clone, Copy, PartialEq)]
pub enum Value<'a> {
    Undefined,
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Str<'a>),
    Array(Array<'a>),
    Object(Object<'a>),
    Resource(Resource<'a>),
    Reference(Reference<'a>),
    /// A pointer to another slot, as symbol and property tables have.
    Indirect(Zval<'a>),
    /// A constant expression that was not evaluated yet, or a raw pointer.
    Internal,
}

impl<'a> Zval<'a> {
    #[inline(always)]
    pub fn of(zval: &'a sys::zval) -> Self {
        // SAFETY: only the engine and `unsafe` code make zvals, and the borrow keeps this one alive.
        unsafe { Self::new(zval) }
    }

    /// `Z_TYPE_INFO`
    #[inline(always)]
    pub fn type_info(self) -> u32 {
        // SAFETY: every member of the union is plain bits.
        unsafe { self.raw().u1.type_info }
    }

    /// `Z_TYPE`
    #[inline(always)]
    pub fn type_code(self) -> u32 {
        self.type_info() & 0xff
    }

    /// `Z_TYPE_FLAGS`
    #[inline(always)]
    pub fn type_flags(self) -> u32 {
        (self.type_info() >> sys::Z_TYPE_FLAGS_SHIFT) & 0xff
    }

    #[inline(always)]
    pub fn is_refcounted(self) -> bool {
        self.type_flags() != 0
    }

    /// `Z_COLLECTABLE`: whether the collector follows the slot.
    #[inline(always)]
    pub fn is_collectable(self) -> bool {
        self.type_flags() & sys::IS_TYPE_COLLECTABLE != 0
    }

    #[inline(always)]
    pub fn is_undefined(self) -> bool {
        self.type_code() == sys::IS_UNDEF
    }

    /// The second word, whose meaning depends on where the slot is.
    #[inline(always)]
    pub fn extra(self) -> u32 {
        // SAFETY: every member of the union is a `u32`.
        unsafe { self.raw().u2.extra }
    }

    /// `Z_PTR`, for the engine's own tables.
    #[inline(always)]
    pub fn pointer<T>(self) -> *mut T {
        // SAFETY: any bits are a valid raw pointer.
        unsafe { self.raw().value.ptr.cast() }
    }

    #[inline(always)]
    pub fn value(self) -> Value<'a> {
        let value = &self.raw().value;
        // SAFETY: the type says which member is in use, and a live slot keeps its value alive.
        unsafe {
            match self.type_code() {
                sys::IS_UNDEF => Value::Undefined,
                sys::IS_NULL => Value::Null,
                sys::IS_FALSE => Value::Bool(false),
                sys::IS_TRUE => Value::Bool(true),
                sys::IS_LONG => Value::Int(value.lval),
                sys::IS_DOUBLE => Value::Float(value.dval),
                sys::IS_STRING => Value::String(Str::new(value.str_)),
                sys::IS_ARRAY => Value::Array(Array::new(value.arr)),
                sys::IS_OBJECT => Value::Object(Object::new(value.obj)),
                sys::IS_RESOURCE => Value::Resource(Resource::new(value.res)),
                sys::IS_REFERENCE => Value::Reference(Reference::new(value.ref_)),
                sys::IS_INDIRECT => Value::Indirect(Zval::new(value.zv)),
                _ => Value::Internal,
            }
        }
    }

    /// Whether both hold equal scalars, or the very same string, array, object, resource or reference.
    #[inline(always)]
    pub fn is_identical(self, other: Zval) -> bool {
        self.type_code() == other.type_code()
            && (self.type_code() <= sys::IS_TRUE || self.pointer::<()>() == other.pointer())
    }

    /// The slot that an `IS_INDIRECT` points to, or else this one.
    #[inline(always)]
    pub fn direct(self) -> Self {
        if let Value::Indirect(slot) = self.value() { slot } else { self }
    }

    /// The slot inside a reference, or else this one.
    #[inline(always)]
    pub fn dereferenced(self) -> Self {
        if let Value::Reference(reference) = self.value() { reference.referent() } else { self }
    }
}

impl<'a> Value<'a> {
    /// Interned strings and immutable arrays have one too.
    #[inline(always)]
    pub fn header(self) -> Option<Header<'a>> {
        match self {
            Self::String(string) => Some(string.header()),
            Self::Array(array) => Some(array.header()),
            Self::Object(object) => Some(object.header()),
            Self::Resource(resource) => Some(resource.header()),
            Self::Reference(reference) => Some(reference.header()),
            _ => None,
        }
    }

    /// Allocated for this value itself.
    #[inline]
    pub fn bytes(self) -> u64 {
        match self {
            Self::String(string) => string.bytes(),
            Self::Array(array) => array.bytes(),
            Self::Object(object) => object.bytes(),
            Self::Resource(resource) => resource.bytes(),
            Self::Reference(reference) => reference.bytes(),
            _ => 0,
        }
    }
}

view!(
    /// `zend_reference`
    Reference of _zend_reference
);
counted!(Reference);

impl<'a> Reference<'a> {
    #[inline(always)]
    pub fn referent(self) -> Zval<'a> {
        Zval::of(&self.raw().val)
    }

    /// The list that holds the type sources once there have been two.
    #[inline]
    fn source_list(self) -> Option<*const sys::zend_property_info_list> {
        // SAFETY: both members are one word, whose lowest bit marks a list.
        let sources = unsafe { self.raw().sources.ptr };
        (sources.addr() & 1 != 0).then(|| sources.map_addr(|address| address & !1).cast_const().cast())
    }

    /// The typed properties that constrain it.
    pub fn type_sources(self) -> impl ExactSizeIterator<Item = PropertyInfo<'a>> {
        // SAFETY: the word is null, one property, or a list of `num` properties.
        let sources: &[*mut sys::zend_property_info] = unsafe {
            let single = &self.raw().sources.ptr;
            match self.source_list() {
                Some(list) => slice((&raw const (*list).ptr).cast(), (*list).num),
                None => slice(single, usize::from(!single.is_null())),
            }
        };
        // SAFETY: a class outlives the references to its properties.
        sources.iter().map(|&info| unsafe { PropertyInfo::new(info) })
    }

    #[inline]
    pub fn bytes(self) -> u64 {
        // SAFETY: the list lives as long as the reference.
        let list = self.source_list().map(|list| unsafe { (*list).num_allocated } as u64);
        memory::allocated(sizes::REFERENCE) + list.map_or(0, |capacity| memory::allocated(16 + 8 * capacity))
    }
}
