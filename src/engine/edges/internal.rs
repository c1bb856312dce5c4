//! What the objects of extensions hold.
//!
//! `get_gc` is the general answer. The containers that can be large are read directly, because their `get_gc`
//! copies every entry to PHP's heap, which may be full.

use std::{mem, ptr};

use super::{Place, Sink};
use crate::engine::{
    globals, sys,
    view::{Array, Key, Object, Value, View, Zval, memory, slice},
};

/// `spl_SplObjectStorageElement`
#[repr(C)]
struct StorageEntry {
    object: *mut sys::zend_object,
    data: sys::zval,
}

/// `spl_ptr_llist_element`
#[repr(C)]
struct ListEntry {
    previous: *const ListEntry,
    next: *const ListEntry,
    data: sys::zval,
}

pub fn edges<'a>(object: Object<'a>, sink: &mut impl Sink<'a>) {
    let standard: unsafe extern "C" fn(_, _, _) -> _ = sys::zend_std_get_gc;
    // An extension's own state comes first in the block.
    let state = object.as_ptr().wrapping_byte_sub(object.handlers().offset as usize);
    let base = object.class().lineage().last().filter(|base| !base.is_user());
    // SAFETY: in each arm, the state of that class starts with what it is read as, and owns what that points to.
    unsafe {
        match base.map_or(&[][..], |base| base.name().as_bytes()) {
            b"WeakReference" => {
                let referent = Object::nullable(*state.cast());
                sink.edge(Place::Weak("referent"), referent.map_or(Value::Undefined, Value::Object));
            }
            b"WeakMap" => weak_map(Array::new(state.cast()), sink),
            b"SplObjectStorage" | b"MultipleIterator" => object_storage(Array::new(state.cast()), sink),
            b"SplDoublyLinkedList" => linked_list((**state.cast::<*const *const ListEntry>()).as_ref(), sink),
            b"SplFixedArray" | b"SplHeap" => shown_to_collector(object, |slots, _| list(slots, 1, sink)),
            b"SplPriorityQueue" => shown_to_collector(object, |slots, _| list(slots, 2, sink)),
            b"ArrayObject" | b"ArrayIterator" => counted_state(object, "storage", 0, sink),
            _ if object.handlers().get_gc.is_none_or(|get_gc| ptr::fn_addr_eq(get_gc, standard)) => {}
            _ => counted_state(object, "internal state", 0, sink),
        }
    }
}

/// The initialiser of a lazy object, or the instance behind a proxy.
#[cfg(php_lazy_objects)]
pub fn lazy_state<'a>(object: Object<'a>, sink: &mut impl Sink<'a>) {
    let properties = object.slots().iter().filter(|&slot| Zval::of(slot).is_refcounted()).count();
    counted_state(object, "lazy state", properties, sink);
}

/// # Safety
/// The table must be a `WeakMap`'s.
unsafe fn weak_map<'a>(entries: Array<'a>, sink: &mut impl Sink<'a>) {
    sink.owns(|| entries.data_bytes());
    for (key, slot) in entries.entries() {
        let (Key::Int(key), false) = (key, sink.is_full()) else { return };
        // SAFETY: a key is the address of a live object, less its alignment bits.
        let key = unsafe { Object::new(ptr::with_exposed_provenance((key as usize) << 3)) };
        sink.edge(Place::Weak("key"), Value::Object(key));
        sink.edge(Place::WeakMapValue, slot.value());
    }
}

/// # Safety
/// The table must be an `SplObjectStorage`'s.
unsafe fn object_storage<'a>(entries: Array<'a>, sink: &mut impl Sink<'a>) {
    sink.owns(|| entries.data_bytes() + u64::from(entries.count()) * memory::allocated(size_of::<StorageEntry>() as _));
    for (index, (key, slot)) in entries.entries().enumerate() {
        if sink.is_full() {
            return;
        }
        if let Some(hash) = key.as_string() {
            sink.edge(Place::NameString, Value::String(hash));
        }
        // SAFETY: the table points to entries, each of which holds its object.
        let (object, data) = unsafe {
            let entry = &*slot.pointer::<StorageEntry>();
            (Object::new(entry.object), Zval::of(&entry.data))
        };
        sink.edge(Place::index(index), Value::Object(object));
        sink.edge(Place::Internal("attached data"), data.value());
    }
}

fn linked_list<'a>(head: Option<&'a ListEntry>, sink: &mut impl Sink<'a>) {
    // SAFETY: each entry of a list points to a live one, or to nothing.
    for (index, entry) in std::iter::successors(head, |entry| unsafe { entry.next.as_ref() }).enumerate() {
        if sink.is_full() {
            return;
        }
        sink.owns(|| memory::allocated(size_of::<ListEntry>() as u64));
        sink.edge(Place::index(index), Zval::of(&entry.data).value());
    }
}

/// # Safety
/// Unless empty, `slots` must start a block of its own, whose values live for `'a`.
unsafe fn list<'a>(slots: &[sys::zval], slots_per_entry: usize, sink: &mut impl Sink<'a>) {
    if !slots.is_empty() {
        // SAFETY: the caller's promise.
        sink.owns(|| unsafe { memory::block_size(slots.as_ptr().cast(), size_of_val(slots) as u64) });
    }
    for (index, slot) in slots.iter().enumerate() {
        if sink.is_full() {
            return;
        }
        // SAFETY: the caller's promise.
        sink.edge(Place::index(index / slots_per_entry), unsafe { Zval::new(slot) }.value());
    }
}

/// The counted values that the object shows the collector, less the last `known` of them.
fn counted_state<'a>(object: Object<'a>, words: &'static str, known: usize, sink: &mut impl Sink<'a>) {
    shown_to_collector(object, |slots, table| {
        // SAFETY: the slots may be copies, but the object holds their values.
        let slots = slots[..slots.len().saturating_sub(known)].iter().map(|slot| unsafe { Zval::new(slot) });
        for slot in slots.chain(table.into_iter().flat_map(Array::entries).map(|(_, slot)| slot)) {
            if slot.is_refcounted() && !slot.pointer::<()>().is_null() {
                sink.edge(Place::Internal(words), slot.value());
            }
        }
    });
}

/// Calls `get_gc`, and passes on the slots and the table that it shows, unless they are the object's properties.
fn shown_to_collector<'a>(object: Object<'a>, read: impl FnOnce(&[sys::zval], Option<Array<'a>>)) {
    let Some(get_gc) = object.handlers().get_gc else { return };
    let raw = object.as_ptr();
    // SAFETY: the collector may call `get_gc` on any live object at any time. It would leave a property table on the
    // object and a buffer in the executor, so it gets stand-ins for both, and both are put back before PHP runs on.
    unsafe {
        let buffer = &raw mut (*globals::executor()).get_gc_buffer;
        let (own_buffer, own_table) = (buffer.replace(mem::zeroed()), (*raw).properties);
        let mut stand_in = mem::zeroed();
        sys::_zend_hash_init(&raw mut stand_in, 0, Some(sys::zval_ptr_dtor), false);
        if own_table.is_null() {
            (*raw).properties = &raw mut stand_in;
        }
        let (mut slots, mut count) = (ptr::null_mut(), 0);
        let table = get_gc(raw, &mut slots, &mut count);
        let is_own_table = table == (*raw).properties;
        if own_table.is_null() {
            (*raw).properties = own_table;
        }
        sys::zend_hash_destroy(&raw mut stand_in);
        let used_buffer = buffer.replace(own_buffer);

        let count = if slots == (&raw mut (*raw).properties_table).cast() { 0 } else { count as usize };
        read(slice(slots, count), Array::nullable(table).filter(|_| !is_own_table));
        if !used_buffer.start.is_null() {
            ext_php_rs::alloc::efree(used_buffer.start.cast());
        }
    }
}
