//! `WeakReference` and `WeakMap`, which name objects without holding them.

use super::prelude::*;
use crate::model::{
    collector::{Holds, Step, WeakEntry},
    core::Steps,
};

#[derive(Default)]
pub struct Registry {
    /// The referent of each `WeakReference` that still has one.
    pub referents: FxHashMap<Id, Id>,
    /// The entries of each `WeakMap`, as an array keyed by [`key_of`].
    maps: FxHashMap<Id, Id>,
    /// Each object that is weakly held, by its key, with the references and maps that name it.
    holders: FxHashMap<i64, (Id, Vec<Id>)>,
}

fn key_of(object: Id) -> i64 {
    object.serial() as i64
}

impl Registry {
    pub fn object_of(&self, key: &Key) -> Id {
        self.holders[&key.value().as_int().unwrap_or_default()].0
    }

    fn holders_of(&self, object: Id) -> &[Id] {
        self.holders.get(&key_of(object)).map_or(&[], |entry| &entry.1)
    }
}

impl Vm<'_> {
    fn register_weak(&mut self, object: Id, holder: Id) {
        self.forget_usage();
        self.heap.cell_mut(object).flags |= Flags::WEAKLY_REFERENCED;
        self.weak.holders.entry(key_of(object)).or_insert((object, Vec::new())).1.push(holder);
    }

    fn unregister_weak(&mut self, object: Id, holder: Id) {
        self.forget_usage();
        let Some((_, holders)) = self.weak.holders.get_mut(&key_of(object)) else { return };
        holders.retain(|&other| other != holder);
        if holders.is_empty() {
            self.weak.holders.remove(&key_of(object));
            self.heap.cell_mut(object).flags -= Flags::WEAKLY_REFERENCED;
        }
    }

    /// An object has one `WeakReference` at most.
    pub fn weak_reference_to(&mut self, object: Id) -> Option<Id> {
        if let Some(&existing) =
            self.weak.holders_of(object).iter().find(|holder| self.weak.referents.contains_key(holder))
        {
            return Some(self.heap.hold(existing));
        }
        let class = self.builtin_class("WeakReference");
        let reference = self.instantiate(&class)?;
        self.weak.referents.insert(reference, object);
        self.register_weak(object, reference);
        Some(reference)
    }

    pub(super) fn create_weak_map(&mut self, map: Id) {
        let table = self.heap.new_array(Table::new(Layout::Hashed, 0));
        self.weak.maps.insert(map, table);
    }

    pub(super) fn weak_table(&self, map: Id) -> Id {
        self.weak.maps[&map]
    }

    pub fn weak_count(&self, map: Id) -> u32 {
        self.heap.table(self.weak_table(map)).count()
    }

    /// Keys and values, borrowed.
    pub fn weak_entries(&self, map: Id) -> Vec<(Id, Value)> {
        let entries = self.weak.maps.get(&map).into_iter().flat_map(|&table| self.heap.table(table).iter());
        entries.map(|(key, value)| (self.weak.object_of(key), *value)).collect()
    }

    pub(super) fn clone_weak_map(&mut self, original: Id) -> Option<Id> {
        let copy = self.instantiate(&self.class_of(original))?;
        for (key, value) in self.weak_entries(original) {
            let value = self.heap.share_element(value);
            self.add_weak_entry(copy, key, value);
        }
        Some(copy)
    }

    fn add_weak_entry(&mut self, map: Id, key: Id, value: Value) {
        self.register_weak(key, map);
        self.heap.insert(self.weak_table(map), Key::Int(key_of(key)), value);
    }

    fn weak_key(&mut self, offset: Option<Value>) -> Option<Id> {
        let Some(offset) = offset else {
            self.throw_error(text!["Cannot append to WeakMap"]);
            return None;
        };
        self.heap.deref(offset).as_object().or_else(|| {
            self.throw_type_error(text!["WeakMap key must be an object"]);
            None
        })
    }

    fn weak_position_of(&self, map: Id, key: Id) -> Option<(Id, u32)> {
        let table = *self.weak.maps.get(&map)?;
        Some((table, self.heap.table(table).find_int(key_of(key))?))
    }

    pub fn weak_entry(&mut self, map: Id, offset: Option<Value>, access: Access) -> Option<Place> {
        let key = self.weak_key(offset)?;
        let entry = self.weak_position_of(map, key).map(|(table, position)| Place::Element(table, position));
        if entry.is_none() && access != Access::Probe {
            let object = text![self.class_of(key).name(), "#", self.heap.object(key).handle];
            self.throw_error(text!["Object ", object, " not contained in WeakMap"]);
        }
        entry
    }

    pub fn set_weak_entry(&mut self, map: Id, offset: Option<Value>, value: Value) {
        let Some(key) = self.weak_key(offset) else { return };
        let value = self.heap.share(value);
        match self.weak_position_of(map, key) {
            Some((table, position)) => self.put(Place::Element(table, position), value),
            None => self.add_weak_entry(map, key, value),
        }
    }

    pub fn remove_weak_entry(&mut self, map: Id, offset: Value) {
        if let Some(key) = self.weak_key(Some(offset))
            && let Some((table, position)) = self.weak_position_of(map, key)
        {
            self.unregister_weak(key, map);
            self.remove(table, position);
        }
    }

    /// A dying object clears its references, and takes its entries out of their maps.
    pub(super) fn notify_weak_holders(&mut self, object: Id) -> Steps {
        let (_, holders) = self.weak.holders.remove(&key_of(object)).unwrap_or((object, Vec::new()));
        let clamps = self.version.clamps_loop_positions();
        let mut released = |holder| {
            self.forget_usage();
            self.weak.referents.remove(&holder);
            let (table, position) = self.weak_position_of(holder, object)?;
            self.heap.table_mut(table).remove(position, clamps)?.1.id().map(Step::Release)
        };
        holders.into_iter().filter_map(&mut released).collect()
    }

    pub(super) fn dismantle_weak(&mut self, holder: Id) -> Steps {
        let keys = self.weak_entries(holder).into_iter().map(|(key, _)| key);
        keys.chain(self.weak.referents.remove(&holder)).for_each(|object| self.unregister_weak(object, holder));
        self.weak.maps.remove(&holder).map(Step::ReleaseTemporary).into_iter().collect()
    }

    /// The entries in which an object is the key or the map.
    pub(super) fn weak_holds(&self, object: Id, holds: &mut Holds<Id>) {
        let own = self.weak_entries(object).into_iter().filter_map(|(key, value)| Some((object, key, value.id()?)));
        if !self.version.collects_weak_map_entries() {
            return holds.values.extend(own.map(|(.., value)| value));
        }
        let as_key = self.weak.holders_of(object).iter().filter(|&&map| map != object).filter_map(|&map| {
            let (table, position) = self.weak_position_of(map, object)?;
            Some((map, object, self.heap.get(Place::Element(table, position)).id()?))
        });
        holds.weak_entries.extend(as_key.chain(own).map(|(map, key, value)| WeakEntry { map, key, value }));
    }
}
