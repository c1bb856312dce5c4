//! What PHP 5 keeps in memory: zvals, the places that point to them, and the object store.

use std::{
    cell::Cell,
    collections::BTreeMap,
    ops::{Index, IndexMut},
    rc::Rc,
};

use super::Table;
use crate::{
    graph::Kind,
    model::{
        observer::{Event, Serial},
        php5::vm::Layout,
    },
    zend::{Color, class::ClassId, code::Function},
};

/// A `zval *`. Never reused, so one that PHP 5 would use after freeing it is noticed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Zval(u32);

impl Zval {
    /// The one null that every new variable, element and property starts with.
    pub const UNINITIALIZED: Self = Self(0);

    pub fn serial(self) -> Serial {
        2 * Serial::from(self.0) + 2
    }
}

/// An entry of the object store. Never reused, unlike its handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(u32);

impl ObjectId {
    pub fn serial(self) -> Serial {
        2 * Serial::from(self.0) + 3
    }
}

/// The two things that have a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Zval(Zval),
    Object(ObjectId),
}

/// A `zval **`: a variable, element or property.
#[derive(Clone, Debug)]
pub struct Slot(Rc<Cell<Zval>>);

impl Slot {
    pub fn new(zval: Zval) -> Self {
        Self(Rc::new(Cell::new(zval)))
    }

    pub fn get(&self) -> Zval {
        self.0.get()
    }

    /// Returns the zval that was there, and changes no count.
    pub fn replace(&self, zval: Zval) -> Zval {
        self.0.replace(zval)
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

/// What a zval or a temporary contains. It owns its string or array, and one hold on its object.
#[derive(Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// PHP 5 copies the bytes with the zval. Sharing them here cannot be seen.
    String(Rc<Vec<u8>>),
    Array(Box<Table>),
    Object(ObjectId),
}

impl Value {
    pub fn string(bytes: impl Into<Vec<u8>>) -> Self {
        Self::String(Rc::new(bytes.into()))
    }

    /// A copy, of a value that holds nothing.
    pub fn scalar(&self) -> Option<Self> {
        Some(match *self {
            Self::Null => Self::Null,
            Self::Bool(value) => Self::Bool(value),
            Self::Int(value) => Self::Int(value),
            Self::Float(value) => Self::Float(value),
            Self::String(ref bytes) => Self::String(bytes.clone()),
            Self::Array(_) | Self::Object(_) => return None,
        })
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Null => Kind::Null,
            Self::Bool(_) => Kind::Bool,
            Self::Int(_) => Kind::Int,
            Self::Float(_) => Kind::Float,
            Self::String(_) => Kind::String,
            Self::Array(_) => Kind::Array,
            Self::Object(_) => Kind::Object,
        }
    }

    /// A string's length or an array's count.
    pub fn size(&self) -> u64 {
        match self {
            Self::String(bytes) => bytes.len() as u64,
            Self::Array(table) => table.len() as u64,
            _ => 0,
        }
    }

    /// What a zval with this value asks of the allocator.
    pub fn bytes(&self) -> u64 {
        32 + match self {
            Self::String(bytes) => bytes.len() as u64 + 1,
            Self::Array(table) => table.bytes(),
            _ => 0,
        }
    }
}

#[derive(Debug, Default)]
pub struct Count {
    pub refcount: u32,
    pub color: Color,
    /// Its key in the root buffer.
    pub root: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Container {
    pub value: Value,
    pub is_ref: bool,
    /// The running collection is about to free it.
    pub is_garbage: bool,
    pub count: Count,
}

pub struct Object {
    pub layout: Rc<Layout>,
    pub handle: u32,
    /// How many zvals and temporaries contain this object.
    pub count: Count,
    /// By mangled name, in the order in which PHP 5 lists them.
    pub properties: Table,
    /// Until something needs the properties as a table, they are the slots that the class declares.
    pub has_table: bool,
    pub closure: Option<Closure>,
    pub is_destructed: bool,
    pub is_freed: bool,
}

pub struct Closure {
    pub function: Rc<Function>,
    /// Captured and static variables.
    pub variables: Table,
    pub this: Option<Zval>,
    pub scope: Option<ClassId>,
}

impl Object {
    /// The properties, in the order in which they are released and collected.
    pub fn members(&self) -> Vec<Zval> {
        if self.has_table {
            return self.properties.zvals().collect();
        }
        self.layout.keys_by_slot().filter_map(|key| self.properties.get(&key).map(Slot::get)).collect()
    }
}

pub struct Heap {
    zvals: Vec<Container>,
    objects: Vec<Object>,
    /// By handle, from 1 on.
    store: Vec<ObjectId>,
    free_handles: Vec<u32>,
    /// Oldest first.
    pub(super) roots: BTreeMap<u32, Holder>,
    /// Until the first collection, the buffer also has the array `$argv`.
    pub(super) has_startup_root: bool,
    pub(super) is_collecting: bool,
    /// The garbage, while an observer looks at it before it is freed.
    pub gathered: Vec<Zval>,
    /// The line being run.
    pub line: u32,
    pub events: Option<Vec<(u32, Event)>>,
}

impl Heap {
    pub fn new(records_events: bool) -> Self {
        // The engine holds it twice, so that it always counts as shared and is never written to.
        let uninitialized = Container { count: Count { refcount: 2, ..Count::default() }, ..Container::default() };
        Self {
            zvals: vec![uninitialized],
            objects: Vec::new(),
            store: Vec::new(),
            free_handles: Vec::new(),
            roots: BTreeMap::new(),
            has_startup_root: true,
            is_collecting: false,
            gathered: Vec::new(),
            line: 0,
            events: records_events.then(Vec::new),
        }
    }

    pub fn tell(&mut self, event: Event) {
        if let Some(events) = &mut self.events {
            events.push((self.line, event));
        }
    }

    pub fn allocations(&self) -> usize {
        self.zvals.len() + self.objects.len()
    }

    /// A new zval, held once.
    pub fn allocate(&mut self, value: Value) -> Zval {
        let zval = Zval(self.zvals.len() as u32);
        self.zvals.push(Container { value, count: Count { refcount: 1, ..Count::default() }, ..Container::default() });
        self.tell(Event::Allocated { value: zval.serial(), kind: Kind::Zval });
        zval
    }

    /// A new object, held once. It gets the handle that was freed last.
    pub fn add_object(&mut self, layout: Rc<Layout>, properties: Table) -> ObjectId {
        let id = ObjectId(self.objects.len() as u32);
        let handle = self.free_handles.pop().unwrap_or_else(|| {
            self.store.push(id);
            self.store.len() as u32
        });
        self.store[handle as usize - 1] = id;
        self.objects.push(Object {
            layout,
            handle,
            count: Count { refcount: 1, ..Count::default() },
            properties,
            has_table: false,
            closure: None,
            is_destructed: false,
            is_freed: false,
        });
        self.tell(Event::Allocated { value: id.serial(), kind: Kind::Object });
        id
    }

    pub(super) fn give_back_handle(&mut self, object: ObjectId) {
        self[object].is_freed = true;
        self.free_handles.push(self[object].handle);
        self.tell(Event::Freed { value: object.serial(), kind: Kind::Object });
    }

    /// The objects that have or last had each handle.
    pub fn store(&self) -> &[ObjectId] {
        &self.store
    }

    pub fn roots(&self) -> impl ExactSizeIterator<Item = Holder> {
        self.roots.values().copied()
    }

    pub(super) fn count(&mut self, holder: Holder) -> &mut Count {
        match holder {
            Holder::Zval(zval) => &mut self[zval].count,
            Holder::Object(object) => &mut self[object].count,
        }
    }

    pub fn refcount(&self, zval: Zval) -> u32 {
        self[zval].count.refcount
    }
}

impl Index<Zval> for Heap {
    type Output = Container;

    fn index(&self, zval: Zval) -> &Container {
        &self.zvals[zval.0 as usize]
    }
}

impl IndexMut<Zval> for Heap {
    fn index_mut(&mut self, zval: Zval) -> &mut Container {
        &mut self.zvals[zval.0 as usize]
    }
}

impl Index<ObjectId> for Heap {
    type Output = Object;

    fn index(&self, object: ObjectId) -> &Object {
        &self.objects[object.0 as usize]
    }
}

impl IndexMut<ObjectId> for Heap {
    fn index_mut(&mut self, object: ObjectId) -> &mut Object {
        &mut self.objects[object.0 as usize]
    }
}
