//! Look-ups that answer as the engine's would, but never call magic, autoload or allocate.

use std::ptr;

use crate::engine::{
    globals, sys,
    view::{Array, Class, Object, PropertyInfo, Value, Zval},
};

/// The element under a key, after PHP's conversion of keys.
#[inline]
pub fn element<'a>(array: Array<'a>, key: Value) -> Option<Zval<'a>> {
    match key {
        Value::Int(index) => array.find_index(index),
        Value::String(key) => element_by_text(array, key.as_bytes()),
        Value::Null => array.find(b""),
        Value::Bool(index) => array.find_index(index.into()),
        Value::Float(index) if index.abs() < i64::MAX as f64 => array.find_index(index as i64),
        _ => None,
    }
}

pub fn element_by_text<'a>(array: Array<'a>, key: &[u8]) -> Option<Zval<'a>> {
    let mut index = 0;
    let may_be_integer = matches!(key, [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]);
    // SAFETY: reads the key, whose start is as the function requires.
    if may_be_integer && unsafe { sys::_zend_handle_numeric_str_ex(key.as_ptr().cast(), key.len(), &mut index) } {
        array.find_index(index as i64)
    } else {
        array.find(key)
    }
}

/// Where `$object->name` leads.
pub enum Place<'a> {
    Declared(PropertyInfo<'a>),
    /// Into the property table, whether or not the name is in it.
    Dynamic,
}

impl<'a> Place<'a> {
    /// `None` where code decides: an inaccessible or hooked property, or an internal class's own handlers.
    pub fn of(object: Object<'a>, name: &[u8], scope: Option<Class<'a>>) -> Option<Self> {
        let class = object.class();
        let is_private = |info: &PropertyInfo| info.has(sys::ZEND_ACC_PRIVATE);
        let is_per_object = |info: &PropertyInfo| !info.has(sys::ZEND_ACC_STATIC);
        let private_to_scope = scope
            .filter(|&scope| scope != class && descends(class, scope))
            .and_then(|scope| scope.property(name).filter(|info| is_private(info) && info.class() == scope));
        let declared = private_to_scope.filter(is_per_object).or_else(|| {
            class.property(name).filter(|info| is_per_object(info) && (!is_private(info) || info.class() == class))
        });
        let is_plain = object.handlers().read_property.is_some_and(|handler| {
            ptr::fn_addr_eq(handler, sys::zend_std_read_property as unsafe extern "C" fn(_, _, _, _, _) -> _)
        });
        match declared {
            Some(info) if is_plain || info.class().is_user() => {
                (is_visible(info, scope) && !is_hooked(info)).then_some(Self::Declared(info))
            }
            Some(_) => None,
            None => is_plain.then_some(Self::Dynamic),
        }
    }

    pub fn slot(&self, object: Object<'a>, name: &[u8]) -> Option<Zval<'a>> {
        let slot = match self {
            Self::Declared(info) => object.slot_at(info.offset()),
            Self::Dynamic => object.properties()?.find(name),
        };
        slot.map(Zval::direct).filter(|slot| !slot.is_undefined())
    }
}

fn descends(class: Class, ancestor: Class) -> bool {
    class.lineage().any(|class| class == ancestor)
}

fn is_visible(info: PropertyInfo, scope: Option<Class>) -> bool {
    if info.has(sys::ZEND_ACC_PROTECTED) {
        scope.is_some_and(|scope| descends(scope, info.class()) || descends(info.class(), scope))
    } else {
        info.has(sys::ZEND_ACC_PUBLIC) || scope == Some(info.class())
    }
}

#[cfg(php_property_hooks)]
fn is_hooked(info: PropertyInfo) -> bool {
    // SAFETY: the list has an entry for each kind of hook, and `get` comes first.
    unsafe { info.raw().hooks.as_ref() }.is_some_and(|get| !get.is_null() || info.has(sys::ZEND_ACC_VIRTUAL))
}

#[cfg(not(php_property_hooks))]
fn is_hooked(_: PropertyInfo) -> bool {
    false
}

pub fn property<'a>(object: Object<'a>, name: &[u8], scope: Option<Class<'a>>) -> Option<Zval<'a>> {
    Place::of(object, name, scope)?.slot(object, name)
}

/// Until a class's statics are first used, their defaults stand in for them.
pub fn static_property<'a>(class: Class<'a>, name: &[u8]) -> Option<(PropertyInfo<'a>, Zval<'a>)> {
    let info = class.property(name).filter(|info| info.has(sys::ZEND_ACC_STATIC))?;
    let slots = match class.static_slots() {
        [] => class.default_static_slots(),
        slots => slots,
    };
    slots.get(info.offset() as usize).map(|slot| (info, Zval::of(slot).direct()))
}

pub fn class_constant<'a>(class: Class<'a>, name: &[u8]) -> Option<Zval<'a>> {
    // SAFETY: the table holds pointers to class constants, which their class outlives.
    let owner = unsafe {
        let constant = Array::of(&class.raw().constants_table).find(name)?.pointer::<sys::zend_class_constant>();
        Class::new((*constant).ce)
    };
    owner.own_constants().find(|(key, _)| key.as_bytes() == name).map(|(_, value)| value)
}

pub fn class<'a>(name: &[u8]) -> Option<Class<'a>> {
    let key = name.strip_prefix(b"\\").unwrap_or(name).to_ascii_lowercase();
    // SAFETY: the table lives as long as the request, and holds pointers to classes.
    unsafe { Array::new((*globals::executor()).class_table).find(&key).map(|entry| Class::new(entry.pointer())) }
}

pub fn constant<'a>(key: &[u8]) -> Option<Zval<'a>> {
    // SAFETY: the table lives as long as the request, and holds pointers to constants.
    unsafe {
        let entry = Array::new((*globals::executor()).zend_constants).find(key)?;
        Some(Zval::of(&(*entry.pointer::<sys::zend_constant>()).value))
    }
}

pub fn global<'a>(name: &[u8]) -> Option<Zval<'a>> {
    // SAFETY: the table lives as long as the request.
    unsafe { Array::new(&raw const (*globals::executor()).symbol_table) }.find(name).map(Zval::direct)
}
