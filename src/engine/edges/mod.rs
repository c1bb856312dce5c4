//! The one enumeration of what holds what in a live engine. `graph` documents the order and the labels.
//!
//! Nothing here recurses into values, changes a count, buffers a root or runs user code.

mod callbacks;
pub mod code;
pub mod frame;
mod internal;
mod object;
pub mod roots;
pub mod temporaries;
pub mod unwinding;

use super::{
    sys,
    view::{Array, Class, Frame, Function, Key, PropertyInfo, Resource, Str, Value, View, Zval},
};

/// Where a holder keeps a value.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    Part,
    Variable(Str<'a>),
    Element(Key<'a>),
    /// The counted key of the next element.
    KeyString,
    /// The counted name of a variable or dynamic property.
    NameString,
    /// A declared property, by its slot.
    Slot(Class<'a>, usize),
    DynamicProperty(Key<'a>),
    StaticProperty(PropertyInfo<'a>),
    Constant(Option<Class<'a>>, Str<'a>),
    Referent,
    This,
    /// A `$this` on which the frame holds no count.
    BorrowedThis,
    Argument(u32),
    Temporary(u32),
    Loop(u32),
    Internal(&'static str),
    Weak(&'static str),
    WeakMapValue,
}

impl Place<'_> {
    fn index(index: usize) -> Self {
        Self::Element(Key::Int(index as i64))
    }
}

/// Something that holds values without being one.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    Named(&'static str),
    /// One whose edges have no order of their own.
    Unordered(&'static str),
    Frame(Frame<'a>),
    /// A function's static variables.
    Statics(Function<'a>),
}

/// Receives the edges of one value or holder.
pub trait Sink<'a>: Sized {
    /// A snapshot gets an object's edges in the order in which the engine releases them, and no edge that is in doubt.
    const IS_SNAPSHOT: bool = false;

    /// `value` may be one that has no node, such as an undefined one.
    fn edge(&mut self, place: Place<'a>, value: Value<'a>);

    /// An edge to a holder, whose own edges `fill` gives.
    fn holder(&mut self, place: Place<'a>, holder: Holder<'a>, fill: impl FnOnce(&mut Self));

    /// Memory that goes with the value or holder, outside its own block.
    fn owns(&mut self, _bytes: impl FnOnce() -> u64) {}

    /// Whether more edges would be ignored.
    fn is_full(&self) -> bool {
        false
    }
}

/// Gives the sink every edge of a value.
#[inline]
pub fn of<'a>(value: Value<'a>, sink: &mut impl Sink<'a>) {
    // A destructor can run while the engine is halfway through freeing what held the object.
    if value.header().is_none_or(|header| header.refcount() == 0 || header.type_code() == sys::IS_NULL) {
        return;
    }
    match value {
        Value::Array(array) => elements(array, sink),
        Value::Object(object) if !object.is_freed() => object::edges(object, sink),
        Value::Reference(reference) => sink.edge(Place::Referent, reference.referent().value()),
        Value::Resource(resource) => stream(resource, sink),
        _ => {}
    }
}

#[inline]
fn elements<'a>(array: Array<'a>, sink: &mut impl Sink<'a>) {
    table(array, Place::KeyString, sink, |key, slot| (Place::Element(key), slot));
}

/// The entries of a symbol table or of a table of static variables.
fn variables<'a>(variables: Array<'a>, sink: &mut impl Sink<'a>) {
    table(variables, Place::NameString, sink, |key, slot| {
        (key.as_string().map_or(Place::Element(key), Place::Variable), slot.direct())
    });
}

/// Each entry as `edge` gives it, after its key where that is counted.
#[inline(always)]
fn table<'a>(
    table: Array<'a>,
    key_place: Place<'a>,
    sink: &mut impl Sink<'a>,
    edge: impl Fn(Key<'a>, Zval<'a>) -> (Place<'a>, Zval<'a>),
) {
    for position in 0..table.used() {
        let Some((key, slot)) = table.slot(position) else { continue };
        if sink.is_full() {
            return;
        }
        let (place, slot) = edge(key, slot);
        // It stands for a declared property, which has an edge already.
        if slot.type_code() == sys::IS_INDIRECT {
            continue;
        }
        if let Some(name) = key.as_string().filter(|name| !name.is_interned()) {
            sink.edge(key_place, Value::String(name));
        }
        sink.edge(place, slot.value());
    }
}

/// Streams and their contexts are the only resources whose insides are public.
fn stream<'a>(resource: Resource<'a>, sink: &mut impl Sink<'a>) {
    let raw = resource.raw();
    // SAFETY: the type says what the resource points to; a closed one has the type -1.
    unsafe {
        if raw.type_ == sys::php_file_le_stream() {
            let stream = &*raw.ptr.cast::<sys::php_stream>();
            sink.edge(Place::Internal("stream wrapper"), Zval::of(&stream.wrapperdata).value());
            if let Some(context) = Resource::nullable(stream.ctx) {
                sink.edge(Place::Internal("context"), Value::Resource(context));
            }
        } else if raw.type_ == sys::php_le_stream_context() {
            let context = &*raw.ptr.cast::<sys::php_stream_context>();
            sink.edge(Place::Internal("options"), Zval::of(&context.options).value());
        }
    }
}
