//! The state of an `ArrayObject` or `ArrayIterator`, which wraps an array of its own or another such object.

use super::{classes::Family, prelude::*};
use crate::model::{
    collector::Step,
    core::{Cursor, Steps},
};

#[derive(Clone, Copy)]
pub struct Wrapper {
    /// Held. It is written to without being separated.
    pub storage: Value,
    /// Opened on first use.
    cursor: Option<Cursor>,
}

impl Vm<'_> {
    pub fn is_wrapper(&self, object: Id) -> bool {
        self.class_of(object).family == Family::ArrayWrapper
    }

    /// Gives up on an operation that would see a wrapper's elements as its properties.
    pub fn refuse_wrapper(&mut self, object: Id) {
        if self.is_wrapper(object) {
            self.unsupported("an ArrayObject or ArrayIterator that is cloned, compared or read as properties");
        }
    }

    /// Takes the storage, and starts again from the first element.
    pub fn wrap_storage(&mut self, object: Id, storage: Value) {
        if let Some(old) = self.wrappers.insert(object, Wrapper { storage, cursor: None }) {
            old.cursor.into_iter().for_each(|cursor| self.heap.close_cursor(cursor));
            self.release(old.storage);
        }
    }

    pub fn wrapped_array(&self, mut object: Id) -> Id {
        loop {
            match self.wrappers.get(&object).map(|wrapper| wrapper.storage) {
                Some(Value::Object(inner)) => object = inner,
                storage => return storage.and_then(Value::as_array).unwrap_or(Heap::EMPTY_ARRAY),
            }
        }
    }

    /// Whether a subclass has its own version of one of these methods.
    pub fn overrides(&self, object: Id, methods: &[&str]) -> bool {
        let class = self.class_of(object);
        methods.iter().filter_map(|name| class.class.methods.get(name.as_bytes())).any(|method| method.code.is_some())
    }

    pub fn move_wrapper_to(&mut self, object: Id, position: u32) {
        let cursor = self.heap.open_cursor(self.wrapped_array(object), position);
        if let Some(old) = self.wrappers.get_mut(&object).and_then(|wrapper| wrapper.cursor.replace(cursor)) {
            self.heap.close_cursor(old);
        }
    }

    /// The element that an iterator is at.
    pub fn wrapper_entry(&mut self, object: Id) -> Option<(Key, Place)> {
        let (array, cursor) = (self.wrapped_array(object), self.wrappers.get(&object)?.cursor);
        let table = self.heap.table_mut(array);
        let from = cursor.and_then(|cursor| table.cursor_mut(cursor).copied());
        let position = table.seek(from.unwrap_or(0))?;
        let key = table.at(position)?.0.clone();
        if from.is_none() {
            self.move_wrapper_to(object, position);
        }
        Some((key, Place::Element(array, position)))
    }

    pub fn advance_wrapper(&mut self, object: Id) {
        if let Some((_, Place::Element(array, position))) = self.wrapper_entry(object) {
            let table = self.heap.table(array);
            self.move_wrapper_to(object, table.seek(position + 1).unwrap_or(table.used()));
        }
    }

    /// Whether `$object[…]` reaches a wrapper's elements without any call.
    pub(super) fn has_wrapped_elements(&mut self, object: Id) -> bool {
        let is_wrapper = self.is_wrapper(object);
        if is_wrapper && self.overrides(object, &["offsetget", "offsetset", "offsetexists", "offsetunset"]) {
            self.unsupported("an offset of an ArrayObject or ArrayIterator whose class overrides ArrayAccess");
        }
        is_wrapper
    }

    fn wrapper_key(&mut self, offset: Option<Value>) -> Option<Key> {
        match offset.map(|offset| self.heap.deref(offset)) {
            Some(offset @ (Value::Int(_) | Value::String(_))) => self.key_of(offset, Access::Read),
            _ => {
                self.unsupported("an offset of an ArrayObject or ArrayIterator that is neither int nor string");
                None
            }
        }
    }

    pub fn find_wrapped(&mut self, object: Id, offset: Value) -> Option<Place> {
        let key = self.wrapper_key(Some(offset))?;
        self.heap.find(self.wrapped_array(object), &key)
    }

    pub fn read_wrapped(&mut self, object: Id, offset: Option<Value>, access: Access) -> Value {
        let key = self.wrapper_key(offset);
        key.map_or(Value::Undefined, |key| self.read_element(self.wrapped_array(object), &key, access))
    }

    pub fn write_wrapped(&mut self, object: Id, offset: Option<Value>, value: Value) {
        let array = self.wrapped_array(object);
        let key = match offset.filter(|&offset| self.heap.deref(offset).is_set()) {
            None => self.heap.table(array).next_key(),
            offset => self.wrapper_key(offset),
        };
        if let Some(key) = key {
            let value = self.heap.share(value);
            self.update(array, key, value);
        }
    }

    pub fn remove_wrapped(&mut self, object: Id, offset: Value) {
        if let Some(Place::Element(array, position)) = self.find_wrapped(object, offset) {
            self.remove(array, position);
        }
    }

    pub(super) fn dismantle_wrapper(&mut self, object: Id) -> Steps {
        let Some(wrapper) = self.wrappers.remove(&object) else { return Vec::new() };
        wrapper.cursor.into_iter().for_each(|cursor| self.heap.close_cursor(cursor));
        wrapper.storage.id().map(Step::Release).into_iter().collect()
    }
}
