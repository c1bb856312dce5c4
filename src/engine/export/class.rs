//! Result classes and enums.

use std::{
    any::Any,
    mem::{self, offset_of},
    ptr,
    sync::atomic::{AtomicPtr, Ordering::Relaxed},
};

use once_cell::sync::Lazy;

use super::{
    Function, Value, contain,
    signature::{self, NAMESPACE},
    unwind_on_bailout,
    value::emalloc,
};
use crate::engine::{
    sys,
    view::{Object, Zval},
};

/// A final class with readonly properties. PHP code cannot construct, clone or serialise it.
pub struct Class {
    name: &'static str,
    properties: &'static [&'static str],
    methods: &'static [Function],
    entry: AtomicPtr<sys::zend_class_entry>,
}

#[repr(C)]
struct Instance {
    payload: Option<Box<dyn Any>>,
    object: sys::zend_object,
}

struct Handlers(sys::zend_object_handlers);

// SAFETY: a table of function pointers that is never written once it is made.
unsafe impl Send for Handlers {}
// SAFETY: as above.
unsafe impl Sync for Handlers {}

static HANDLERS: Lazy<Handlers> = Lazy::new(|| {
    Handlers(sys::zend_object_handlers {
        offset: offset_of!(Instance, object) as i32,
        free_obj: Some(free),
        clone_obj: None,
        get_constructor: Some(refuse_construction),
        // SAFETY: a constant of the engine.
        ..unsafe { sys::std_object_handlers }
    })
});

impl Class {
    pub const fn new(name: &'static str, properties: &'static [&'static str], methods: &'static [Function]) -> Self {
        Self { name, properties, methods, entry: AtomicPtr::new(ptr::null_mut()) }
    }

    /// An instance with these properties, in the order of their declaration.
    pub fn object<const N: usize>(&self, properties: [Value; N]) -> Value {
        unwind_on_bailout(|| self.quick_object(properties))
    }

    /// For callers that own none of Rust's memory, which would leak if this reached `memory_limit`.
    #[inline(always)]
    pub fn quick_object<const N: usize>(&self, properties: [Value; N]) -> Value {
        // With nothing to drop on the way, the values go from registers straight to their slots.
        let properties = mem::ManuallyDrop::new(properties);
        assert!(N == self.properties.len(), "an object needs a value for each property");
        // SAFETY: the class was registered at start-up. The object has `N` slots, and a `Value` is a zval.
        unsafe {
            let object = allocate(self.entry(), N);
            (&raw mut (*object).properties_table).cast::<[Value; N]>().write(mem::ManuallyDrop::into_inner(properties));
            Value::new(sys::IS_OBJECT_EX, sys::zend_value { obj: object })
        }
    }

    /// An instance whose methods reach `payload` through [`Call::this`](super::Call::this).
    pub fn object_with<const N: usize>(&self, properties: [Value; N], payload: impl Any) -> Value {
        let object = self.object(properties).into_raw();
        // SAFETY: the object was just made as part of an `Instance`.
        unsafe {
            (*instance(object.value.obj)).payload = Some(Box::new(payload));
            Value::new(sys::IS_OBJECT_EX, object.value)
        }
    }

    pub(super) fn entry(&self) -> *mut sys::zend_class_entry {
        self.entry.load(Relaxed)
    }

    /// # Safety
    /// Only while the module starts.
    pub(super) unsafe fn register(&self) {
        // SAFETY: the module is starting, so the class entry may still change.
        unsafe {
            let entry = register_class(self.name, self.methods, ptr::null_mut());
            (*entry).ce_flags |=
                sys::ZEND_ACC_FINAL | sys::ZEND_ACC_NO_DYNAMIC_PROPERTIES | sys::ZEND_ACC_NOT_SERIALIZABLE;
            (*entry).__bindgen_anon_2.create_object = Some(create);
            for property in self.properties {
                let (declared_type, name) = property.split_once(" $").expect("a property has a type and a name");
                sys::zend_declare_typed_property(
                    entry,
                    signature::interned(name),
                    &mut mem::zeroed(),
                    (sys::ZEND_ACC_PUBLIC | sys::ZEND_ACC_READONLY) as i32,
                    ptr::null_mut(),
                    signature::parse_type(declared_type, sys::_ZEND_TYPE_NAME_BIT, |name| {
                        signature::interned(name).cast()
                    }),
                );
            }
            self.entry.store(entry, Relaxed);
        }
    }
}

/// # Safety
/// Only while the module starts.
pub(super) unsafe fn register_class(
    name: &str,
    methods: &[Function],
    parent: *mut sys::zend_class_entry,
) -> *mut sys::zend_class_entry {
    // SAFETY: this is `INIT_CLASS_ENTRY`; the engine copies the template.
    unsafe {
        let mut template: sys::zend_class_entry = mem::zeroed();
        template.name = signature::interned(&format!("{NAMESPACE}{name}"));
        template.info.internal.builtin_functions = signature::entries(methods, "");
        #[cfg(php_default_object_handlers)]
        {
            template.default_object_handlers = &raw const sys::std_object_handlers;
        }
        sys::zend_register_internal_class_ex(&mut template, parent)
    }
}

/// An object whose slots are still to be written. May bail out.
#[inline(always)]
unsafe fn allocate(entry: *mut sys::zend_class_entry, slots: usize) -> *mut sys::zend_object {
    let size = size_of::<Instance>() + slots.saturating_sub(1) * size_of::<sys::zval>();
    // SAFETY: the size is small and the block holds an `Instance` with that many slots.
    unsafe {
        let instance = emalloc(size).cast::<Instance>();
        (&raw mut (*instance).payload).write(None);
        let object = &raw mut (*instance).object;
        sys::zend_object_std_init(object, entry);
        (*object).gc.u.type_info |= sys::GC_NOT_COLLECTABLE;
        (*object).handlers = &HANDLERS.0;
        object
    }
}

fn instance(object: *mut sys::zend_object) -> *mut Instance {
    object.wrapping_byte_sub(offset_of!(Instance, object)).cast()
}

/// # Safety
/// `object` is an instance of a result class that lives for `'a`.
pub(super) unsafe fn payload<'a, T: Any>(object: *mut sys::zend_object) -> &'a T {
    // SAFETY: such an object is part of an `Instance`, whose payload never changes.
    let payload = unsafe { (*instance(object)).payload.as_ref() };
    payload.and_then(|payload| payload.downcast_ref()).expect("the class has a payload of this type")
}

/// Reached only by `new`, just before it fails.
unsafe extern "C" fn create(entry: *mut sys::zend_class_entry) -> *mut sys::zend_object {
    // SAFETY: the engine passes one of our classes.
    unsafe {
        let object = allocate(entry, (*entry).default_properties_count as usize);
        sys::object_properties_init(object, entry);
        object
    }
}

unsafe extern "C" fn refuse_construction(object: *mut sys::zend_object) -> *mut sys::zend_function {
    // SAFETY: the engine passes a live object, and the format matches its argument.
    unsafe {
        let name = (*(*(*object).ce).name).val.as_ptr();
        sys::zend_throw_error(ptr::null_mut(), c"%s is a result and cannot be constructed".as_ptr(), name);
    }
    ptr::null_mut()
}

unsafe extern "C" fn free(object: *mut sys::zend_object) {
    // SAFETY: the engine frees each of our objects once.
    unsafe {
        if (*instance(object)).payload.is_some() {
            drop_payload((*instance(object)).payload.take());
        }
        // The standard handler also provides for references and magic, which a result never has.
        let view = Object::new(object);
        if view.properties().is_some() || view.is_weakly_referenced() {
            return sys::zend_object_std_dtor(object);
        }
        for slot in view.slots().iter().map(Zval::of).filter(|slot| slot.is_refcounted()) {
            sys::zval_ptr_dtor(slot.as_ptr());
        }
    }
}

#[cold]
#[inline(never)]
fn drop_payload(payload: Option<Box<dyn Any>>) {
    // A payload that panics while it is dropped can only be leaked.
    let _ = contain(|| drop(payload));
}

/// An enum without backing values.
pub struct Enum {
    name: &'static str,
    cases: &'static [&'static str],
    entry: AtomicPtr<sys::zend_class_entry>,
}

impl Enum {
    pub const fn new(name: &'static str, cases: &'static [&'static str]) -> Self {
        Self { name, cases, entry: AtomicPtr::new(ptr::null_mut()) }
    }

    pub fn case(&self, name: &str) -> Value {
        let name = std::ffi::CString::new(self.declared(name.as_bytes())).expect("a name holds no zero byte");
        // SAFETY: the enum has this case, whose object lives until the request ends. It holds only its name.
        unsafe {
            let case = unwind_on_bailout(|| sys::zend_enum_get_case_cstr(self.entry(), name.as_ptr()));
            (*case).gc.refcount += 1;
            (*case).gc.u.type_info |= sys::GC_NOT_COLLECTABLE;
            Value::new(sys::IS_OBJECT_EX, sys::zend_value { obj: case })
        }
    }

    pub(super) fn declared(&self, name: &[u8]) -> &'static str {
        self.cases.iter().find(|case| case.as_bytes() == name).expect("the enum has this case")
    }

    pub(super) fn entry(&self) -> *mut sys::zend_class_entry {
        self.entry.load(Relaxed)
    }

    /// # Safety
    /// Only while the module starts.
    pub(super) unsafe fn register(&self) {
        let name = signature::permanent(&format!("{NAMESPACE}{}", self.name));
        // SAFETY: the module is starting, and the names are terminated.
        unsafe {
            let entry = sys::zend_register_internal_enum(name, sys::IS_UNDEF as u8, ptr::null());
            for case in self.cases {
                sys::zend_enum_add_case(entry, signature::interned(case), ptr::null_mut());
            }
            self.entry.store(entry, Relaxed);
        }
    }
}
