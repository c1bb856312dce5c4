//! What a node says about a live value.

use crate::{
    engine::view::{Array, Header, Object, Reference, Resource, Str, Value},
    graph::{Detail, Flags, Kind, Node},
};

pub fn scalar(value: Value) -> Option<Node> {
    let (kind, identity) = match value {
        Value::Null => (Kind::Null, 0),
        Value::Bool(truth) => (Kind::Bool, truth.into()),
        Value::Int(number) => (Kind::Int, number as u64),
        Value::Float(number) => (Kind::Float, number.to_bits()),
        _ => return None,
    };
    Some(Node { kind, identity, ..Node::default() })
}

/// Without its texts and bytes.
#[inline(always)]
pub fn counted(value: Value, header: Header) -> Node {
    let when = |condition: bool, flag: Flags| if condition { flag } else { Flags::empty() };
    let is_counted = !header.is_immutable();
    let persistent = when(is_counted && header.is_persistent(), Flags::PERSISTENT);
    let collectable = when(is_counted && header.is_collectable(), Flags::COLLECTABLE);
    let (kind, flags) = match value {
        Value::String(_) => (Kind::String, persistent | when(!is_counted, Flags::INTERNED)),
        Value::Array(array) => (
            Kind::Array,
            persistent | collectable | when(!is_counted, Flags::IMMUTABLE) | when(array.is_packed(), Flags::PACKED),
        ),
        Value::Object(object) => (
            Kind::Object,
            collectable
                | when(object.is_destructed(), Flags::DESTRUCTED)
                | when(object.is_weakly_referenced(), Flags::WEAKLY_REFERENCED),
        ),
        Value::Resource(_) => (Kind::Resource, persistent),
        _ => (Kind::Reference, Flags::empty()),
    };
    Node {
        kind,
        flags: flags | when(header.is_buffered(), Flags::BUFFERED),
        color: header.color(),
        refcount: if is_counted { header.refcount() } else { 0 },
        identity: header.as_ptr().expose_provenance() as u64,
        ..Node::default()
    }
}

#[inline(always)]
pub fn detail(value: Value, header: Header) -> Detail {
    let (size, used, capacity) = match value {
        Value::String(string) => (string.as_bytes().len() as u64, 0, 0),
        Value::Array(array) => (array.count().into(), array.used(), array.capacity()),
        Value::Object(object) => (object.handle().into(), 0, 0),
        Value::Resource(resource) => (resource.handle() as u64, 0, 0),
        Value::Reference(reference) => (reference.type_sources().len() as u64, 0, 0),
        _ => (0, 0, 0),
    };
    Detail { size, used, capacity, root_index: header.root_index() }
}

/// The value that [`counted`] made the node from. Anything else gives `Undefined`.
///
/// # Safety
/// No PHP code may have run since.
#[inline(always)]
pub unsafe fn value_of<'a>(node: &Node) -> Value<'a> {
    let pointer = std::ptr::with_exposed_provenance::<u8>(node.identity as usize);
    // SAFETY: the identity is the address of a value of that kind, which is still alive.
    unsafe {
        match node.kind {
            Kind::String => Value::String(Str::new(pointer.cast())),
            Kind::Array => Value::Array(Array::new(pointer.cast())),
            Kind::Object => Value::Object(Object::new(pointer.cast())),
            Kind::Resource => Value::Resource(Resource::new(pointer.cast())),
            Kind::Reference => Value::Reference(Reference::new(pointer.cast())),
            _ => Value::Undefined,
        }
    }
}
