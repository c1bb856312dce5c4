//! Sharing, references, separation and release: the whole of PHP 8's reference counting.

use std::rc::Rc;

use super::{Heap, Id, Key, Layout, Place, Steps, Table, Value, collect, free};
use crate::{
    graph::{Flags, Kind},
    model::{
        Fault,
        collector::Holds,
        observer::{Event, Phase},
    },
    zend::class::Property,
};

/// The rules that can never free anything, and so never run user code.
impl Heap {
    /// Scalars live in their slot. Interned strings and immutable arrays are never freed. All else has a count.
    pub fn counted(&self, value: Value) -> Option<Id> {
        value.id().filter(|&id| self.cell(id).is_counted())
    }

    /// Assignment copies nothing: the new holder adds 1 to the count.
    pub fn share(&mut self, value: Value) -> Value {
        if let Some(id) = value.id() {
            self.hold(id);
        }
        value
    }

    pub fn hold(&mut self, id: Id) -> Id {
        let loses = self.fault == Some(Fault::LostIncrement);
        let cell = self.cell_mut(id);
        if cell.is_counted() && !(loses && cell.refcount == 2) {
            cell.refcount += 1;
            let refcount = cell.refcount;
            self.record(Event::Shared { value: id.serial(), refcount });
        }
        id
    }

    /// A hold that only some paths or versions take. Releasing the result undoes it, if it was taken.
    pub fn share_if(&mut self, condition: bool, value: Value) -> Value {
        if condition { self.share(value) } else { Value::Undefined }
    }

    /// Takes 1 from a count and does no more. Says whether it reached 0.
    pub fn unhold(&mut self, id: Id) -> bool {
        let cell = self.cell_mut(id);
        if !cell.is_counted() {
            return false;
        }
        cell.refcount -= 1;
        let refcount = cell.refcount;
        if refcount > 0 {
            self.record(Event::Released { value: id.serial(), refcount });
        }
        refcount == 0
    }

    /// Reading by value looks through a reference, so the reader shares the value and not the reference.
    pub fn share_value(&mut self, value: Value) -> Value {
        self.share(self.deref(value))
    }

    /// Copying a container keeps its references, except those that nobody else holds.
    pub fn share_element(&mut self, value: Value) -> Value {
        match value {
            Value::Reference(id) if self.cell(id).refcount == 1 => self.share_value(value),
            _ => self.share(value),
        }
    }

    /// `&` moves a slot's value into a reference, once. The wrapper stays even when its count falls back to 1.
    pub fn wrap(&mut self, place: Place) -> Id {
        let value = self.get(place);
        if let Value::Reference(reference) = value {
            return reference;
        }
        let reference = self.new_reference(value.or_null());
        self.set(place, Value::Reference(reference));
        self.record(Event::Wrapped { reference: reference.serial() });
        reference
    }

    pub fn share_reference(&mut self, place: Place) -> Value {
        let reference = self.wrap(place);
        self.share(Value::Reference(reference))
    }

    /// Trades a hold on a reference for one on its value.
    pub fn unwrap(&mut self, value: Value) -> Value {
        let Value::Reference(reference) = value else { return value };
        let referent = self.deref(value);
        if self.unhold(reference) {
            self.reclaim(reference);
            return referent;
        }
        self.share(referent)
    }

    /// A typed property no longer holds this reference.
    pub fn unconstrain(&mut self, reference: Id, property: &Rc<Property>) {
        let constraints = &mut self.reference_mut(reference).constraints;
        let is_same = |other: &Rc<Property>| other.class == property.class && other.name == property.name;
        if let Some(index) = constraints.iter().position(is_same) {
            constraints.swap_remove(index);
        }
    }

    /// `=` writes through a reference. Gives the slot written and the old value, which the caller must release.
    pub fn overwrite(&mut self, place: Place, value: Value) -> (Place, Value) {
        let place = self.deref_place(place);
        if let Place::Referent(reference) = place {
            let refcount = self.cell(reference).refcount;
            self.record(Event::WroteThrough { reference: reference.serial(), refcount });
        }
        (place, self.replace(place, value))
    }

    /// `=&` replaces the slot itself, even if it is a reference. Gives the old value, which the caller must release.
    pub fn rebind(&mut self, place: Place, target: Place) -> Value {
        if place == target && matches!(self.get(place), Value::Reference(_)) {
            return Value::Undefined;
        }
        let reference = self.share_reference(target);
        self.replace(place, reference)
    }

    fn must_separate(&self, id: Id) -> bool {
        let cell = self.cell(id);
        !cell.is_counted() || (cell.refcount > 1 && self.fault != Some(Fault::SkippedSeparation))
    }

    /// Before a write, a shared array is copied, and the writer's slot moves to the copy.
    /// The original's count falls, but it does not become a possible root.
    pub fn separate_array(&mut self, place: Place) -> Id {
        let Value::Array(original) = self.get(place) else { unreachable!("only arrays are separated") };
        let array = self.separate(original);
        self.set(place, Value::Array(array));
        array
    }

    /// Trades a hold on an array for a hold on one that nobody else has.
    pub fn separate(&mut self, original: Id) -> Id {
        if !self.must_separate(original) {
            return original;
        }
        let copy = self.duplicate(original);
        self.unhold(original);
        self.record_separation(original, copy, Kind::Array, self.table(copy).count().into());
        copy
    }

    /// Likewise for a string that is about to be changed in place.
    pub fn separate_string(&mut self, original: Id) -> Id {
        if !self.must_separate(original) {
            return original;
        }
        let copy = self.new_string(self.text(original).to_vec());
        self.unhold(original);
        self.record_separation(original, copy, Kind::String, self.text(copy).len() as u64);
        copy
    }

    fn record_separation(&mut self, original: Id, copy: Id, kind: Kind, elements: u64) {
        let bytes = self.cell(copy).bytes();
        self.record(Event::Separated { original: original.serial(), copy: copy.serial(), kind, elements, bytes });
    }

    /// A copy is one level deep: it shares every key and element with the original.
    pub fn duplicate(&mut self, original: Id) -> Id {
        let source = self.table(original);
        if source.count() == 0 {
            let mut table = Table::default();
            table.next_index = source.next_index;
            return self.new_array(table);
        }
        let mut table = source.clone();
        if table.pointer >= table.used() {
            table.pointer = 0;
        }
        table.cursors.retain(|cursor| self.version.copies_loop_positions() && self.open_cursors.contains(&cursor.0));
        if table.layout() == Layout::Hashed {
            table.compact(|(key, value)| {
                let value = Some(self.direct_value(*value)).filter(|value| value.is_defined())?;
                self.share(key.value());
                Some(self.copy_element(value, original))
            });
        } else {
            for position in 0..table.used() {
                if let Some(value) = table.value_mut(position) {
                    *value = self.copy_element(*value, original);
                }
            }
        }
        self.new_array(table)
    }

    fn copy_element(&mut self, value: Value, original: Id) -> Value {
        let holds_itself = self.deref(value) == Value::Array(original);
        let copy = if holds_itself { self.share(value) } else { self.share_element(value) };
        if let Value::Reference(reference) = copy {
            self.record(Event::ReferenceCopied { reference: reference.serial() });
        }
        copy
    }

    /// Adds a key that is not there. The array holds a string key, and takes over the hold on `value`.
    pub fn insert(&mut self, array: Id, key: Key, value: Value) -> Place {
        self.share(key.value());
        Place::Element(array, self.table_mut(array).insert(key, value))
    }

    /// `None` if the next integer key is taken.
    pub fn append(&mut self, array: Id, value: Value) -> Option<Place> {
        let key = self.table(array).next_key()?;
        Some(self.insert(array, key, value))
    }

    pub fn find(&self, array: Id, key: &Key) -> Option<Place> {
        self.table(array).find(key).map(|position| Place::Element(array, position))
    }

    /// Only an array or an object can close a cycle. A reference stands for its value, even an object being freed.
    pub(super) fn possible_root(&self, id: Id) -> Option<Id> {
        let id = if self.cell(id).kind() == Kind::Reference { self.counted(self.reference(id).value)? } else { id };
        let cell = self.cell(id);
        let is_missed = self.fault == Some(Fault::MissedRoot);
        let is_collectable = cell.is_counted() && cell.flags.contains(Flags::COLLECTABLE);
        (is_collectable && cell.root == 0 && !is_missed).then_some(id)
    }
}

/// The rules that may free, over whatever knows about classes and runs their code.
pub trait Memory: Sized {
    fn heap(&self) -> &Heap;
    fn heap_mut(&mut self) -> &mut Heap;

    fn typed_property(&self, object: Id, slot: u32) -> Option<Rc<Property>>;
    fn has_destructor(&self, object: Id) -> bool;
    fn destruct(&mut self, object: Id);
    /// Puts the steps that free an object's internal state around `members`, which free its properties.
    fn dismantle_object(&mut self, object: Id, members: Steps) -> Steps;
    /// Adds what an internal class holds. Says whether the collector looks at the object's properties too.
    fn internal_holds(&self, object: Id, holds: &mut Holds<Id>) -> bool;
    /// The live temporaries of the running calls, innermost call first.
    fn temporaries(&self) -> Vec<Value>;
    fn phase_ended(&mut self, phase: Phase);

    /// A count of 0 frees at once. Any other count may be left by a cycle, so the value becomes a possible root.
    fn release(&mut self, value: Value) {
        if let Some(id) = self.heap().counted(value) {
            if self.heap_mut().unhold(id) { free::free(self, id) } else { self.suspect(id) }
        }
    }

    /// A temporary's hold came from somewhere that still answers for the value, so no root is buffered.
    fn release_temporary(&mut self, value: Value) {
        if let Some(id) = value.id()
            && self.heap_mut().unhold(id)
        {
            free::free(self, id);
        }
    }

    /// Buffers a possible root. If the buffer is full, the collector runs first.
    fn suspect(&mut self, id: Id) {
        if let Some(root) = self.heap().possible_root(id) {
            collect::buffer(self, root);
        }
    }

    /// The new value is in place before the old one is released, so a destructor sees the assignment done.
    fn assign(&mut self, place: Place, value: Value) {
        let (_, old) = self.heap_mut().overwrite(place, value);
        self.release(old);
    }

    /// Replaces what is in the slot, a reference included.
    fn put(&mut self, place: Place, value: Value) {
        let old = self.heap_mut().replace(place, value);
        self.release(old);
    }

    /// Some paths release first and overwrite afterwards, so a destructor still finds its object in the slot.
    fn vacate(&mut self, place: Place) {
        if self.heap().released_slots.contains(&place) {
            return self.heap().used_freed_slot.set(true);
        }
        self.heap_mut().released_slots.push(place);
        self.release(self.heap().get(place));
        self.heap_mut().released_slots.pop();
        self.heap_mut().set(place, Value::Undefined);
    }

    /// Like [`Self::put`], but the old value is released first.
    fn supplant(&mut self, place: Place, value: Value) {
        self.vacate(place);
        self.heap_mut().set(place, value);
    }

    /// Sets an element, whether or not the key is there.
    fn update(&mut self, array: Id, key: Key, value: Value) {
        match self.heap().find(array, &key) {
            Some(place) => self.supplant(place, value),
            None => _ = self.heap_mut().insert(array, key, value),
        }
    }

    fn remove(&mut self, array: Id, position: u32) {
        let clamps = self.heap().version.clamps_loop_positions();
        if let Some((key, value)) = self.heap_mut().table_mut(array).remove(position, clamps) {
            self.release(key.value());
            self.release(value);
        }
    }

    /// A destructor runs once, however often its object is revived.
    fn destruct_once(&mut self, object: Id) {
        free::destruct_once(self, object);
    }

    /// `gc_collect_cycles()`
    fn collect_cycles(&mut self) -> u32 {
        collect::collect_cycles(self)
    }
}
