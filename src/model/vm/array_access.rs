//! `$object[…]`: `ArrayAccess`, and `WeakMap`, which needs no calls.

use super::{classes::Family, prelude::*};

impl Vm<'_> {
    fn is_weak_map(&self, object: Id) -> bool {
        self.class_of(object).family == Family::WeakMap
    }

    pub(super) fn reject_as_array(&mut self, object: Id) {
        self.throw_error(text!["Cannot use object of type ", self.class_of(object).name(), " as array"]);
    }

    /// Holds the object and the offset around the calls that `work` makes.
    fn with_offset<T: Default>(
        &mut self,
        object: Id,
        offset: Option<Value>,
        work: impl FnOnce(&mut Self, Value) -> T,
    ) -> T {
        if !self.is_instance(object, "ArrayAccess") {
            self.reject_as_array(object);
            return T::default();
        }
        let offset = self.heap.share_value(offset.unwrap_or(Value::Null));
        self.heap.hold(object);
        let result = work(self, offset);
        self.release(Value::Object(object));
        self.release(offset);
        result
    }

    /// Whether a method's result is true.
    pub(super) fn method_says(&mut self, object: Id, method: &str, arguments: &[Value]) -> bool {
        let answer = self.call_method(object, method, arguments);
        let is_true = self.is_true(answer);
        self.release(answer);
        is_true
    }

    /// Perhaps a reference. Undefined if it throws.
    pub(super) fn read_dimension(&mut self, object: Id, offset: Option<Value>, access: Access) -> Value {
        if self.has_wrapped_elements(object) {
            return self.read_wrapped(object, offset, access);
        }
        if self.is_weak_map(object) {
            let entry = self.weak_entry(object, offset, access);
            return entry.map_or(Value::Undefined, |entry| self.heap.share(self.heap.get(entry)));
        }
        self.with_offset(object, offset, |vm, offset| {
            if access == Access::Probe && !vm.method_says(object, "offsetexists", &[offset]) {
                return Value::Null;
            }
            vm.call_method(object, "offsetget", &[offset])
        })
    }

    /// Gives up what [`Self::read_dimension`] gave. The engine only borrows the entry of a `WeakMap` or wrapper.
    pub(super) fn release_read(&mut self, object: Id, value: Value) {
        if self.is_weak_map(object) || self.is_wrapper(object) {
            self.release_temporary(value)
        } else {
            self.release(value)
        }
    }

    /// For a write that goes on into the element.
    pub(super) fn fetch_dimension(&mut self, object: Id, offset: Option<Value>, access: Access) -> Value {
        if self.is_wrapper(object) {
            return self.unsupported("a write into an element of an ArrayObject or ArrayIterator");
        }
        if self.is_weak_map(object) {
            let Some(entry) = self.weak_entry(object, offset, access) else { return Value::Undefined };
            let value = self.heap.get(entry);
            if access == Access::Unset && !matches!(value, Value::Reference(_)) {
                return self.modifiable_copy(object, self.heap.get(entry), true);
            }
            let value = self.unwrap_lone(value);
            self.heap.set(entry, value);
            return Value::Indirect(entry);
        }
        let element = self.read_dimension(object, offset, access);
        self.modifiable_copy(object, element, false)
    }

    fn modifiable_copy(&mut self, object: Id, element: Value, is_borrowed: bool) -> Value {
        let element = if is_borrowed { self.heap.share(element) } else { element };
        if element.is_defined() && !matches!(element, Value::Reference(_) | Value::Object(_)) {
            let class = self.class_of(object);
            self.notice(text!["Indirect modification of overloaded element of ", class.name(), " has no effect"]);
        }
        self.unwrap_lone(element)
    }

    /// Takes a value, and drops a reference around it that nobody else holds.
    pub(super) fn unwrap_lone(&mut self, value: Value) -> Value {
        match value {
            Value::Reference(reference) if self.heap.cell(reference).refcount == 1 => self.heap.unwrap(value),
            _ => value,
        }
    }

    pub fn write_dimension(&mut self, object: Id, offset: Option<Value>, value: Value) {
        if self.has_wrapped_elements(object) {
            return self.write_wrapped(object, offset, value);
        }
        if self.is_weak_map(object) {
            return self.set_weak_entry(object, offset, value);
        }
        self.with_offset(object, offset, |vm, offset| {
            vm.call_method_and_discard(object, "offsetset", &[offset, value])
        });
    }

    pub(super) fn unset_dimension(&mut self, object: Id, offset: Value) {
        if self.has_wrapped_elements(object) {
            return self.remove_wrapped(object, offset);
        }
        if self.is_weak_map(object) {
            return self.remove_weak_entry(object, offset);
        }
        self.with_offset(object, Some(offset), |vm, offset| {
            vm.call_method_and_discard(object, "offsetunset", &[offset])
        });
    }

    pub fn has_dimension(&mut self, object: Id, offset: Value, must_be_true: bool) -> bool {
        if self.is_weak_map(object) || self.has_wrapped_elements(object) {
            let entry = if self.is_weak_map(object) {
                self.weak_entry(object, Some(offset), Access::Probe)
            } else {
                self.find_wrapped(object, offset)
            };
            let value = entry.map(|entry| self.heap.get(entry));
            return value.is_some_and(|value| if must_be_true { self.is_true(value) } else { value.is_set() });
        }
        self.with_offset(object, Some(offset), |vm, offset| {
            vm.method_says(object, "offsetexists", &[offset])
                && (!must_be_true || vm.method_says(object, "offsetget", &[offset]))
        })
    }
}
