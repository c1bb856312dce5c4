//! Copies of linked classes.

use std::rc::Rc;

use super::{
    Compiler,
    function::{Meanings, VISIBILITY, copy_type, modifiers},
    name,
};
use crate::{
    engine::{
        sys,
        view::{self, Array, PropertyInfo, Str, View, Zval, slice},
    },
    model::host::Dependencies,
    zend::{
        class::{Class, ClassId, Constant, Property},
        code::Modifiers,
    },
};

const OF_CLASSES: Meanings = &[
    (sys::ZEND_ACC_IMPLICIT_ABSTRACT_CLASS | sys::ZEND_ACC_EXPLICIT_ABSTRACT_CLASS, Modifiers::ABSTRACT),
    (sys::ZEND_ACC_READONLY_CLASS, Modifiers::READONLY),
    (sys::ZEND_ACC_INTERFACE, Modifiers::INTERFACE),
    (sys::ZEND_ACC_TRAIT, Modifiers::TRAIT),
    (sys::ZEND_ACC_ENUM, Modifiers::ENUM),
    (sys::ZEND_ACC_ALLOW_DYNAMIC_PROPERTIES, Modifiers::ALLOWS_DYNAMIC_PROPERTIES),
    (sys::ZEND_ACC_NO_DYNAMIC_PROPERTIES, Modifiers::FORBIDS_DYNAMIC_PROPERTIES),
];

const OF_PROPERTIES: Meanings = &[
    (sys::ZEND_ACC_STATIC, Modifiers::STATIC),
    (sys::ZEND_ACC_READONLY, Modifiers::READONLY),
    (sys::ZEND_ACC_CHANGED, Modifiers::SHADOWS_PRIVATE),
    #[cfg(php_property_hooks)]
    (sys::ZEND_ACC_PROTECTED_SET, Modifiers::PROTECTED_SET),
    #[cfg(php_property_hooks)]
    (sys::ZEND_ACC_PRIVATE_SET, Modifiers::PRIVATE_SET),
];

const OF_CONSTANTS: Meanings =
    &[(sys::ZEND_CLASS_CONST_IS_CASE, Modifiers::ENUM_CASE), (sys::ZEND_ACC_DEPRECATED, Modifiers::DEPRECATED)];

impl Compiler {
    /// For a class that is not linked.
    pub(super) fn copy_dependencies(&mut self, class: view::Class<'static>) -> Dependencies {
        let raw = class.raw();
        // SAFETY: until a class is linked, its unions hold names.
        unsafe {
            let mut names = |list, count| {
                let entries = slice::<sys::zend_class_name>(list, count as usize);
                entries.iter().map(|entry| self.string(Str::new(entry.name))).collect()
            };
            Dependencies {
                interfaces: names(raw.__bindgen_anon_3.interface_names, raw.num_interfaces),
                traits: names(raw.trait_names, raw.num_traits),
                parent: Str::nullable(raw.__bindgen_anon_1.parent_name).map(|name| self.string(name)),
            }
        }
    }

    pub(super) fn class_id(&mut self, class: view::Class<'static>) -> ClassId {
        *self.class_ids.entry(class.as_ptr().addr()).or_insert_with(|| {
            self.classes.push((class, None));
            ClassId(self.classes.len() as u32 - 1)
        })
    }

    pub(super) fn copy_class(&mut self, id: ClassId, class: view::Class<'static>) -> Class {
        assert!(class.has(sys::ZEND_ACC_LINKED), "only linked classes are mentioned");
        let raw = class.raw();
        // SAFETY: a linked class has that many interfaces, and a view is laid out as its pointer.
        let (interfaces, constructor) = unsafe {
            (
                slice::<view::Class<'_>>(raw.__bindgen_anon_3.interfaces.cast(), raw.num_interfaces as usize),
                view::Function::nullable(raw.constructor),
            )
        };
        let mut modifiers = modifiers(raw.ce_flags, &[OF_CLASSES]);
        modifiers.set(Modifiers::INTERNAL, !class.is_user());
        Class {
            id,
            name: name(class.name()),
            modifiers,
            parent: class.parent().map(|parent| self.class_id(parent)),
            interfaces: interfaces.iter().map(|&interface| self.class_id(interface)).collect(),
            properties: class.properties().map(|info| self.copy_property(info)).collect(),
            slots: (class.default_slots().iter().map(Zval::of).enumerate())
                .map(|(slot, value)| (class.slot_info(slot).map(|info| self.copy_property(info)), self.literal(value)))
                .collect(),
            static_slots: (class.default_static_slots().iter().map(Zval::of))
                .map(|value| (value.type_code() != sys::IS_INDIRECT).then(|| self.literal(value)))
                .collect(),
            constants: (Array::of(&raw.constants_table).entries())
                .filter_map(|(key, entry)| Some(self.copy_constant(key.as_string()?, entry)))
                .collect(),
            methods: (Array::of(&raw.function_table).entries().zip(class.methods()))
                .filter_map(|((key, _), method)| Some((name(key.as_string()?), self.copy_function(method))))
                .collect(),
            constructor: constructor.map(|constructor| self.copy_function(constructor)),
        }
    }

    fn copy_property(&mut self, info: PropertyInfo<'static>) -> Rc<Property> {
        let class = self.class_id(info.class());
        let copy = || {
            let modifiers = modifiers(info.raw().flags, &[VISIBILITY, OF_PROPERTIES]);
            #[cfg(php_property_hooks)]
            let modifiers = if info.raw().hooks.is_null() { modifiers } else { modifiers | Modifiers::HOOKED };
            let slot = info.slot();
            let declared_type = copy_type(&info.raw().type_);
            Rc::new(Property { name: info.name().into(), key: name(info.key()), class, modifiers, slot, declared_type })
        };
        self.properties.entry(info.as_ptr().addr()).or_insert_with(copy).clone()
    }

    fn copy_constant(&mut self, key: Str<'_>, entry: Zval<'static>) -> Constant {
        // SAFETY: the table holds pointers to constants, which point to their class.
        let (constant, class) = unsafe {
            let constant = &*entry.pointer::<sys::zend_class_constant>();
            (constant, view::Class::new(constant.ce))
        };
        let value = Zval::of(&constant.value);
        Constant {
            name: name(key),
            class: self.class_id(class),
            modifiers: modifiers(value.extra(), &[VISIBILITY, OF_CONSTANTS]),
            value: self.literal(value),
            #[cfg(php_typed_constants)]
            declared_type: copy_type(&constant.type_),
            #[cfg(not(php_typed_constants))]
            declared_type: None,
        }
    }
}
