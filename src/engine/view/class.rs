//! Classes and their declared properties.

use std::mem::offset_of;

use super::{Array, Function, Str, View, Zval, map_ptr, slice};
use crate::engine::sys;

view!(
    /// `zend_class_entry`
    Class of _zend_class_entry
);

impl<'a> Class<'a> {
    /// An anonymous class's name goes on after a zero byte.
    #[inline(always)]
    pub fn name(self) -> Str<'a> {
        // SAFETY: every class has a name.
        unsafe { Str::new(self.raw().name) }
    }

    /// As messages show it: up to any zero byte.
    pub fn short_name(self) -> &'a [u8] {
        let name = self.name().as_bytes();
        name.split(|&byte| byte == 0).next().unwrap_or(name)
    }

    /// Whether any of these `ZEND_ACC_` flags is set.
    #[inline(always)]
    pub fn has(self, flags: u32) -> bool {
        self.raw().ce_flags & flags != 0
    }

    #[inline(always)]
    pub fn is_user(self) -> bool {
        self.raw().type_ as u32 == sys::ZEND_USER_CLASS
    }

    /// `None` too while the class is not linked.
    pub fn parent(self) -> Option<Self> {
        // SAFETY: the flag says that the union holds a class, not a name.
        self.has(sys::ZEND_ACC_LINKED).then(|| unsafe { Self::nullable(self.raw().__bindgen_anon_1.parent) })?
    }

    /// This class, then its ancestors.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |class| class.parent())
    }

    /// Those of its ancestors too.
    pub fn interfaces(self) -> &'a [Self] {
        let count = if self.has(sys::ZEND_ACC_RESOLVED_INTERFACES) { self.raw().num_interfaces } else { 0 };
        // SAFETY: the flag says that the union holds classes, none null, and a view is laid out as its pointer.
        unsafe { slice(self.raw().__bindgen_anon_3.interfaces.cast(), count as usize) }
    }

    pub fn destructor(self) -> Option<Function<'a>> {
        // SAFETY: a class holds its methods.
        unsafe { Function::nullable(self.raw().destructor) }
    }

    /// Its methods, inherited ones included.
    pub fn methods(self) -> impl Iterator<Item = Function<'a>> {
        // SAFETY: the table holds pointers to functions.
        Array::of(&self.raw().function_table).entries().map(|(_, entry)| unsafe { Function::new(entry.pointer()) })
    }

    /// The hooks of its properties, inherited ones included.
    pub fn hooks(self) -> impl Iterator<Item = Function<'a>> {
        #[cfg(not(php_property_hooks))]
        return std::iter::empty();
        // SAFETY: a property has no hooks, or a pointer, which may be null, for each kind.
        #[cfg(php_property_hooks)]
        return self.properties().filter(|info| !info.raw().hooks.is_null()).flat_map(|info| unsafe {
            let hooks = slice(info.raw().hooks, sys::ZEND_PROPERTY_HOOK_COUNT as usize);
            hooks.iter().filter_map(|&hook| Function::nullable(hook))
        });
    }

    /// How many declared properties its objects have.
    #[inline(always)]
    pub fn slot_count(self) -> usize {
        self.raw().default_properties_count as usize
    }

    /// The property in a slot of its objects. A slot that a redeclaration left behind has none.
    #[inline]
    pub fn slot_info(self, index: usize) -> Option<PropertyInfo<'a>> {
        let table = self.raw().properties_info_table;
        // SAFETY: the table has an entry, which may be null, for each slot.
        let listed = (index < self.slot_count() && !table.is_null()).then(|| unsafe { *table.add(index) })?;
        // SAFETY: the class keeps its property infos.
        unsafe { PropertyInfo::nullable(listed) }.or_else(|| self.unlisted_slot_info(index))
    }

    /// Newer PHPs leave a plain property out of the table once a subclass gives it hooks.
    #[cold]
    fn unlisted_slot_info(self, index: usize) -> Option<PropertyInfo<'a>> {
        self.properties().find(|info| !info.has(sys::ZEND_ACC_STATIC) && info.slot() as usize == index)
    }

    /// Its declared properties, static and inherited ones included.
    pub fn properties(self) -> impl Iterator<Item = PropertyInfo<'a>> {
        // SAFETY: the table holds pointers to property infos.
        Array::of(&self.raw().properties_info).entries().map(|(_, entry)| unsafe { PropertyInfo::new(entry.pointer()) })
    }

    /// A declared property by its plain name.
    pub fn property(self, name: &[u8]) -> Option<PropertyInfo<'a>> {
        // SAFETY: the table holds pointers to property infos.
        Array::of(&self.raw().properties_info).find(name).map(|entry| unsafe { PropertyInfo::new(entry.pointer()) })
    }

    /// The static properties, by offset; empty until they are initialised. Inherited ones are `IS_INDIRECT`.
    #[inline]
    pub fn static_slots(self) -> &'a [sys::zval] {
        let count = self.raw().default_static_members_count as usize;
        if count == 0 {
            return &[];
        }
        // SAFETY: the field is a map pointer to null or to `count` slots.
        unsafe {
            let table = map_ptr(self.raw().static_members_table__ptr);
            slice(table, if table.is_null() { 0 } else { count })
        }
    }

    /// The values that the static properties start with.
    pub fn default_static_slots(self) -> &'a [sys::zval] {
        // SAFETY: the table has a value for each static property.
        unsafe { slice(self.raw().default_static_members_table, self.raw().default_static_members_count as usize) }
    }

    /// What this request has evaluated of a class that is shared between requests.
    fn mutable_data(self) -> Option<&'a sys::zend_class_mutable_data> {
        // SAFETY: the field is a map pointer to null or to this request's data.
        unsafe { map_ptr(self.raw().mutable_data__ptr).as_ref() }
    }

    /// The constants that it declares itself, evaluated or not.
    pub fn own_constants(self) -> impl Iterator<Item = (Str<'a>, Zval<'a>)> {
        // SAFETY: the table is null until this request needs its own copy.
        let evaluated = self.mutable_data().and_then(|data| unsafe { Array::nullable(data.constants_table) });
        evaluated.unwrap_or(Array::of(&self.raw().constants_table)).entries().filter_map(move |(key, entry)| {
            // SAFETY: the table holds pointers to class constants.
            let constant = unsafe { &*entry.pointer::<sys::zend_class_constant>() };
            (constant.ce == self.as_ptr()).then_some((key.as_string()?, Zval::of(&constant.value)))
        })
    }

    /// The values that its objects' slots start with.
    pub fn default_slots(self) -> &'a [sys::zval] {
        let evaluated = self.mutable_data().map(|data| data.default_properties_table).filter(|table| !table.is_null());
        // SAFETY: either table has a value for each slot.
        unsafe { slice(evaluated.unwrap_or(self.raw().default_properties_table), self.slot_count()) }
    }
}

view!(
    /// `zend_property_info`
    PropertyInfo of _zend_property_info
);

impl<'a> PropertyInfo<'a> {
    /// Its key in a property table: prefixed where it is not public.
    #[inline(always)]
    pub fn key(self) -> Str<'a> {
        // SAFETY: every property has a name.
        unsafe { Str::new(self.raw().name) }
    }

    /// Without the prefix.
    pub fn name(self) -> &'a [u8] {
        let key = self.key().as_bytes();
        key.rsplit(|&byte| byte == 0).next().unwrap_or(key)
    }

    /// The class that declares it.
    pub fn class(self) -> Class<'a> {
        // SAFETY: a class outlives its properties.
        unsafe { Class::new(self.raw().ce) }
    }

    /// Whether any of these `ZEND_ACC_` flags is set.
    pub fn has(self, flags: u32) -> bool {
        self.raw().flags & flags != 0
    }

    /// For [`super::Object::slot_at`], or the index in [`Class::static_slots`].
    pub fn offset(self) -> u32 {
        self.raw().offset
    }

    /// Its index among an object's slots, or among the static ones.
    pub fn slot(self) -> u32 {
        if self.has(sys::ZEND_ACC_STATIC) {
            return self.offset();
        }
        (self.offset() - offset_of!(sys::zend_object, properties_table) as u32) / size_of::<sys::zval>() as u32
    }
}
