//! PHP 5's rules for sharing, copying and freeing.
//!
//! All holders of a zval share it in one way: as copies, until one of them writes, or with `is_ref` as one variable.
//! So when the two ways meet, the value is copied at once.

use std::mem;

use super::{Heap, Holder, ObjectId, Slot, Table, Value, Zval};
use crate::{
    graph::Kind,
    model::{
        observer::Event,
        php5::{Machine, Result, deeper, unsupported},
    },
};

pub(super) const USE_AFTER_FREE: &str = "a value that PHP 5 would use after freeing it";

/// The rules that cannot run a destructor.
impl Heap {
    /// One more holder.
    pub fn share(&mut self, zval: Zval) -> Zval {
        self.lock(zval);
        if zval != Zval::UNINITIALIZED {
            self.tell(Event::Shared { value: zval.serial(), refcount: self.refcount(zval) });
        }
        zval
    }

    /// The hold of a temporary, for the length of an expression. It counts like any other.
    pub fn lock(&mut self, zval: Zval) -> Zval {
        self[zval].count.refcount += 1;
        zval
    }

    /// Drops a temporary's hold before a write, which would otherwise find the zval shared.
    /// Where that hold is the only one it stays, and the answer is true.
    pub fn unlock(&mut self, zval: Zval) -> bool {
        let is_last = self.refcount(zval) <= 1;
        self[zval].count.refcount -= u32::from(!is_last);
        self.end_lone_reference(zval);
        is_last
    }

    /// A reference with one holder is a plain value again.
    fn end_lone_reference(&mut self, zval: Zval) {
        if self.refcount(zval) == 1 && mem::take(&mut self[zval].is_ref) {
            self.tell(Event::Unwrapped { reference: zval.serial() });
        }
    }

    /// One holder fewer, of several.
    fn leave(&mut self, zval: Zval) {
        self[zval].count.refcount -= 1;
        if zval != Zval::UNINITIALIZED {
            self.tell(Event::Released { value: zval.serial(), refcount: self.refcount(zval) });
        }
    }

    /// A second value like the zval's. An array's elements are shared with it, references too; an object is the same.
    pub fn copy_value(&mut self, zval: Zval) -> Value {
        match self[zval].value {
            Value::Array(ref table) => Value::Array(Box::new(self.share_all(table.copy()))),
            Value::Object(object) => self.share_object(object),
            ref scalar => scalar.scalar().unwrap_or_default(),
        }
    }

    pub fn share_all(&mut self, copy: Table) -> Table {
        for zval in copy.zvals() {
            self.lock(zval);
            if self[zval].is_ref {
                self.tell(Event::ReferenceCopied { reference: zval.serial() });
            }
        }
        copy
    }

    pub fn share_object(&mut self, object: ObjectId) -> Value {
        self[object].count.refcount += 1;
        self.tell(Event::Shared { value: object.serial(), refcount: self[object].count.refcount });
        Value::Object(object)
    }

    /// A new zval with a copy of the value.
    pub fn copy(&mut self, original: Zval) -> Zval {
        let value = self.copy_value(original);
        let copy = self.allocate(value);
        self.tell_copied(original, copy);
        copy
    }

    /// Gives the slot a copy, and returns its old zval. The slot changes first: if it is an element of the original,
    /// the copy contains itself.
    fn copy_to(&mut self, slot: &Slot, original: Zval) -> Zval {
        let copy = self.allocate(Value::Null);
        let old = slot.replace(copy);
        self[copy].value = self.copy_value(original);
        self.tell_copied(original, copy);
        old
    }

    fn tell_copied(&mut self, original: Zval, copy: Zval) {
        if self.events.is_some() && original != Zval::UNINITIALIZED {
            let value = &self[copy].value;
            let (kind, elements, bytes) = (value.kind(), value.size(), value.bytes());
            self.tell(Event::Separated { original: original.serial(), copy: copy.serial(), kind, elements, bytes });
        }
    }

    /// What a new holder by value gets: the zval itself, unless that would join it to a reference.
    pub fn share_or_copy(&mut self, zval: Zval) -> Zval {
        if self[zval].is_ref { self.copy(zval) } else { self.share(zval) }
    }

    /// Before a write: a slot that shares its zval as a copy gets one of its own.
    pub fn separate(&mut self, slot: &Slot) -> Zval {
        let zval = slot.get();
        if !self[zval].is_ref && self.refcount(zval) > 1 {
            self.copy_to(slot, zval);
            self.leave(zval);
        }
        slot.get()
    }

    /// Before `&`: the other holders keep the old zval, and this slot's gets `is_ref`.
    pub fn make_reference(&mut self, slot: &Slot) -> Zval {
        let zval = self.separate(slot);
        if !mem::replace(&mut self[zval].is_ref, true) {
            self.tell(Event::Wrapped { reference: zval.serial() });
        }
        zval
    }

    /// A variable, element or property that is about to be written for the first time.
    pub fn new_slot(&mut self) -> Slot {
        Slot::new(self.share(Zval::UNINITIALIZED))
    }
}

/// The rules that may free an object, and so run its destructor.
impl Machine<'_> {
    /// `$slot = <a temporary or a literal>`. Returns the zval that the slot then has.
    pub fn assign_value(&mut self, slot: &Slot, value: Value) -> Result<Zval> {
        let target = slot.get();
        if self.heap[target].is_ref || self.heap.refcount(target) == 1 {
            return self.overwrite(target, value);
        }
        let fresh = self.heap.allocate(value);
        self.move_on(slot, fresh)
    }

    /// `$slot = $source`. Returns the zval that the slot then has.
    pub fn assign(&mut self, slot: &Slot, source: Zval) -> Result<Zval> {
        let target = slot.get();
        let is_own = self.heap.refcount(target) == 1;
        if target == source && (is_own || self.heap[target].is_ref) {
            return Ok(target);
        }
        if self.heap[target].is_ref || (is_own && self.heap[source].is_ref) {
            return self.copy_into(target, source);
        }
        if self.heap[source].is_ref {
            let old = self.heap.copy_to(slot, source);
            let copy = slot.get();
            return self.release(old).map(|()| copy);
        }
        self.heap.share(source);
        self.move_on(slot, source)
    }

    /// `$object->slot = $source`, where only a reference is written in place.
    pub fn assign_property(&mut self, slot: &Slot, source: Zval) -> Result {
        let target = slot.get();
        if target == source {
            return Ok(());
        }
        if self.heap[target].is_ref {
            return self.copy_into(target, source).map(drop);
        }
        let zval = self.heap.share_or_copy(source);
        self.move_on(slot, zval).map(drop)
    }

    /// `$target = &$source`
    pub fn bind(&mut self, target: &Slot, source: &Slot) -> Result {
        let zval = source.get();
        if target.get() == zval && !target.is(source) && self.heap.refcount(zval) == 2 {
            // The two are its only holders, so nothing needs a copy.
            if !mem::replace(&mut self.heap[zval].is_ref, true) {
                self.heap.tell(Event::Wrapped { reference: zval.serial() });
            }
            return Ok(());
        }
        let was_shared = target.get() == zval;
        let reference = self.heap.make_reference(source);
        if target.get() != reference {
            let old = target.replace(self.heap.share(reference));
            if was_shared { self.heap.leave(old) } else { self.release(old)? }
        }
        Ok(())
    }

    /// Gives the slot a zval that is already held for it.
    fn move_on(&mut self, slot: &Slot, zval: Zval) -> Result<Zval> {
        self.release(slot.replace(zval))?;
        Ok(zval)
    }

    fn copy_into(&mut self, target: Zval, source: Zval) -> Result<Zval> {
        let value = self.heap.copy_value(source);
        let old = self.put(target, value);
        self.heap.tell_copied(source, target);
        self.destroy(old).map(|()| target)
    }

    /// Changes the value for all holders of the zval.
    pub fn overwrite(&mut self, target: Zval, value: Value) -> Result<Zval> {
        let old = self.put(target, value);
        self.destroy(old).map(|()| target)
    }

    fn put(&mut self, target: Zval, value: Value) -> Value {
        if self.heap[target].is_ref {
            self.heap.tell(Event::WroteThrough { reference: target.serial(), refcount: self.heap.refcount(target) });
        }
        mem::replace(&mut self.heap[target].value, value)
    }

    /// One holder fewer. What is left may be held only by a cycle.
    pub fn release(&mut self, zval: Zval) -> Result {
        if self.heap.refcount(zval) <= 1 {
            return self.free(zval);
        }
        self.heap.leave(zval);
        self.heap.end_lone_reference(zval);
        self.suspect(zval)
    }

    /// The end of a temporary's hold, which makes nothing a suspect.
    pub fn release_lock(&mut self, zval: Zval) -> Result {
        if self.heap.refcount(zval) <= 1 {
            return self.free(zval);
        }
        self.heap.unlock(zval);
        Ok(())
    }

    pub fn release_all(&mut self, zvals: impl IntoIterator<Item = Zval>) -> Result {
        deeper(|| zvals.into_iter().try_for_each(|zval| self.release(zval)))
    }

    fn free(&mut self, zval: Zval) -> Result {
        if self.heap.refcount(zval) == 0 || self.heap[zval].is_garbage {
            return unsupported(USE_AFTER_FREE);
        }
        self.heap[zval].count.refcount = 0;
        self.heap.unbuffer(Holder::Zval(zval));
        self.heap.tell(Event::Freed { value: zval.serial(), kind: Kind::Zval });
        let value = mem::take(&mut self.heap[zval].value);
        self.destroy(value)
    }

    /// Gives up what a value holds.
    pub fn destroy(&mut self, value: Value) -> Result {
        match value {
            Value::Array(table) => self.release_all(table.zvals()),
            Value::Object(object) => {
                self.release_object(object)?;
                self.suspect_object(object, None)
            }
            _ => Ok(()),
        }
    }

    /// The object store has its own count. The last holder runs the destructor, which may find the object a new one.
    pub(super) fn release_object(&mut self, object: ObjectId) -> Result {
        if self.heap[object].count.refcount == 1 {
            self.destruct(object)?;
        }
        match self.heap[object].count.refcount {
            0 => return unsupported(USE_AFTER_FREE),
            1 => self.free_object(object)?,
            refcount => self.heap.tell(Event::Released { value: object.serial(), refcount: refcount - 1 }),
        }
        self.heap[object].count.refcount -= 1;
        Ok(())
    }

    fn free_object(&mut self, object: ObjectId) -> Result {
        if self.heap[object].closure.is_some() && self.frames.iter().any(|frame| frame.closure() == Some(object)) {
            return unsupported("freeing a closure while it runs, a fatal error in PHP 5");
        }
        self.heap.unbuffer(Holder::Object(object));
        let mut members = self.heap[object].members();
        self.heap[object].properties = Table::default();
        if let Some(closure) = self.heap[object].closure.take() {
            members.extend(closure.variables.zvals().chain(closure.this));
        }
        self.release_all(members)?;
        self.heap.give_back_handle(object);
        Ok(())
    }
}
