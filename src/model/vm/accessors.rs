//! `__get`, `__set`, `__isset` and `__unset`, and the guards that keep each from calling itself.

use super::prelude::*;
use crate::model::core::Guard;

impl Vm<'_> {
    /// An object remembers the names that its accessors were called for: the last one, or all once two were in use.
    pub(super) fn guard(&mut self, object: Id, name: Id) -> &mut Guard {
        let guards = &self.heap.object(object).guards;
        let known = guards.iter().position(|guard| self.heap.text(guard.0) == self.heap.text(name));
        let index = known.unwrap_or_else(|| {
            self.forget_usage();
            self.heap.hold(name);
            if let [(former, Guard::NONE)] = self.heap.object(object).guards[..] {
                self.heap.object_mut(object).guards.clear();
                self.release(Value::String(former));
            }
            let guards = &mut self.heap.object_mut(object).guards;
            guards.push((name, Guard::NONE));
            guards.len() - 1
        });
        &mut self.heap.object_mut(object).guards[index].1
    }

    /// Whether the class has this accessor, and it is not already running for this name.
    pub(super) fn may_call_accessor(&mut self, object: Id, name: Id, accessor: Guard) -> bool {
        self.class_of(object).has_method(accessor.method()) && !self.guard(object, name).contains(accessor)
    }

    pub(super) fn call_accessor(&mut self, object: Id, name: Id, accessor: Guard, value: Option<Value>) -> Value {
        let text = self.text(name);
        *self.guard(object, name) |= accessor;
        let arguments: Vec<_> = [Value::String(name)].into_iter().chain(value).collect();
        let result = self.call_method(object, accessor.method(), &arguments);
        if self.heap.is_live(object) {
            let guards = &self.heap.object(object).guards;
            if let Some(index) = guards.iter().position(|guard| *self.heap.text(guard.0) == text) {
                self.heap.object_mut(object).guards[index].1 -= accessor;
            }
        }
        result
    }

    pub(super) fn accessor_says(&mut self, object: Id, name: Id, accessor: Guard) -> bool {
        let answer = self.call_accessor(object, name, accessor, None);
        let is_true = self.is_true(answer);
        self.release(answer);
        is_true
    }

    pub(super) fn read_magic(
        &mut self,
        object: Id,
        name: Id,
        access: Access,
        typed: Option<&Rc<Property>>,
    ) -> Option<Value> {
        let asks_first = access == Access::Probe && self.may_call_accessor(object, name, Guard::ISSET);
        if !asks_first && !self.may_call_accessor(object, name, Guard::GET) {
            return None;
        }
        let (class, text) = (self.class_of(object), self.text(name));
        let kept_name = self.heap.share_if(asks_first && !self.version.isset_borrows_name(), Value::String(name));
        self.heap.hold(object);
        let mut value = Value::Null;
        if !asks_first
            || (self.accessor_says(object, name, Guard::ISSET) && self.may_call_accessor(object, name, Guard::GET))
        {
            value = self.call_accessor(object, name, Guard::GET, None);
            if access.is_write() && value.is_defined() && !matches!(value, Value::Reference(_) | Value::Object(_)) {
                let property = text![class.name(), "::$", text];
                self.notice(text!["Indirect modification of overloaded property ", property, " has no effect"]);
            }
            if let Some(property) = typed {
                value = self.fit_getter_result(&class, property, value.or_null());
            }
        }
        self.release(Value::Object(object));
        self.release(kept_name);
        Some(value.or_null())
    }

    /// What `__get` returns for a typed property that was unset must still be of its type.
    fn fit_getter_result(&mut self, class: &LoadedClass, property: &Property, value: Value) -> Value {
        let is_strict = class.class.methods[&b"__get"[..]].modifiers.contains(Modifiers::STRICT_TYPES);
        let block = self.heap.new_block(vec![value]);
        let had_failed = self.has_failed();
        if !self.fits_by_reference(property, Place::Slot(block, 0), is_strict)
            && !had_failed
            && self.version.blames_getter_for_types()
            && self.constraints(value).is_empty()
            && let Some(error) = self.exception
        {
            let (owner, label) = (self.class(property.class), self.typed_label(property));
            let returned = text!["Value of type ", self.type_name(value), " returned from ", owner.name(), "::__get()"];
            let message = self.string(text![returned, " must be compatible with unset ", label]);
            self.put(self.exception_slot(error, "message"), message);
        }
        self.heap.drop_block(block);
        self.heap.get(Place::Slot(block, 0))
    }
}
