//! Where values and slots are kept. Nothing here applies a rule.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Block, Cursor, Id, Key, Object, Place, Table, Text, Value, collect::Collector, object::ObjectStore};
use crate::{
    graph::{Flags, Kind},
    model::{Fault, observer::Event},
    zend::{
        Color,
        class::{ClassId, Property},
        sizes,
        version::Version,
    },
};

#[derive(Debug)]
pub struct Reference {
    pub value: Value,
    /// The typed properties that hold it, each of which restricts its value.
    pub constraints: Vec<Rc<Property>>,
}

#[derive(Debug)]
pub struct Resource {
    pub handle: u32,
    /// `None` once closed.
    pub kind: Option<&'static str>,
}

#[derive(Debug)]
pub enum Body {
    /// `spare` bytes were allocated beyond the text.
    String {
        text: Text,
        spare: u8,
    },
    Array(Table),
    Object(Object),
    Resource(Resource),
    Reference(Reference),
}

/// A value on the heap, with the header that all of them share.
#[derive(Debug)]
pub struct Cell {
    pub refcount: u32,
    pub flags: Flags,
    pub color: Color,
    /// Its index in the root buffer, or 0.
    pub root: u32,
    /// The collector has taken it apart, and will reclaim it whatever its count says.
    pub is_dismantled: bool,
    /// Its share of [`Heap::usage`], unless it may have changed since that was last asked for.
    measured: Option<u64>,
    pub body: Body,
}

impl Cell {
    pub fn is_counted(&self) -> bool {
        !self.flags.intersects(Flags::INTERNED | Flags::IMMUTABLE)
    }

    pub fn kind(&self) -> Kind {
        match self.body {
            Body::String { .. } => Kind::String,
            Body::Array(_) => Kind::Array,
            Body::Object(_) => Kind::Object,
            Body::Resource(_) => Kind::Resource,
            Body::Reference(_) => Kind::Reference,
        }
    }

    /// For an object, without what an internal class adds.
    pub fn bytes(&self) -> u64 {
        match &self.body {
            _ if !self.is_counted() => 0,
            Body::String { text, spare } => sizes::allocated(sizes::string(text.len() as u64 + u64::from(*spare))),
            Body::Array(table) => table.bytes(),
            Body::Object(object) => sizes::allocated(sizes::object(object.slots.len() as u64)),
            Body::Resource(_) | Body::Reference(_) => sizes::REFERENCE,
        }
    }
}

/// Lets [`Heap::usage`] look only at what is new or was touched.
#[derive(Default)]
struct Meter {
    /// Of the cells that are measured.
    bytes: u64,
    touched: Vec<Id>,
    /// The cells from this one on were never measured.
    first_new: u32,
}

pub struct Heap {
    pub version: Version,
    pub fault: Option<Fault>,
    cells: Vec<Option<Box<Cell>>>,
    live: u32,
    meter: Meter,
    interned: FxHashMap<Text, Id>,
    blocks: Vec<Vec<Value>>,
    vacant_blocks: Vec<Block>,
    pub objects: ObjectStore,
    pub collector: Collector,
    pub(super) open_cursors: FxHashSet<Cursor>,
    cursors_opened: u64,
    /// The slots that still show a value whose hold is being released.
    pub(super) released_slots: Vec<Place>,
    /// A slot was used after its container was freed, or its value released a second time.
    pub used_freed_slot: std::cell::Cell<bool>,
    /// The line to which events are attributed.
    pub line: u32,
    pub events: Option<Vec<(u32, Event)>>,
}

macro_rules! body_accessors {
    ($($variant:ident($type:ty): $get:ident, $get_mut:ident;)*) => {$(
        pub fn $get(&self, id: Id) -> &$type {
            let Body::$variant(body) = &self.cell(id).body else { unreachable!("{id:?} is of another kind") };
            body
        }

        pub fn $get_mut(&mut self, id: Id) -> &mut $type {
            let Body::$variant(body) = &mut self.cell_mut(id).body else { unreachable!("{id:?} is of another kind") };
            body
        }
    )*};
}

impl Heap {
    /// The one immutable `[]`.
    pub const EMPTY_ARRAY: Id = Id(1);

    pub fn new(version: Version) -> Self {
        let mut heap = Self {
            version,
            fault: None,
            cells: vec![None],
            live: 0,
            meter: Meter::default(),
            interned: FxHashMap::default(),
            blocks: Vec::new(),
            vacant_blocks: Vec::new(),
            objects: ObjectStore::default(),
            collector: Collector::default(),
            open_cursors: FxHashSet::default(),
            cursors_opened: 0,
            released_slots: Vec::new(),
            used_freed_slot: false.into(),
            line: 0,
            events: None,
        };
        let mut empty = Table::default();
        if !version.continues_negative_keys_of_empty_array() {
            empty.next_index = 0;
        }
        heap.allocate(Flags::IMMUTABLE | Flags::COLLECTABLE, Body::Array(empty));
        heap
    }

    pub fn record(&mut self, event: Event) {
        if let Some(events) = &mut self.events {
            events.push((self.line, event));
        }
    }

    pub fn allocate(&mut self, flags: Flags, body: Body) -> Id {
        let id = Id(self.cells.len() as u32);
        let cell =
            Cell { refcount: 1, flags, color: Color::Black, root: 0, is_dismantled: false, measured: None, body };
        if cell.is_counted() {
            self.record(Event::Allocated { value: id.serial(), kind: cell.kind() });
        }
        self.cells.push(Some(Box::new(cell)));
        self.live += 1;
        id
    }

    pub(super) fn reclaim(&mut self, id: Id) {
        // Touching it takes its bytes off the meter.
        let kind = self.cell_mut(id).kind();
        self.record(Event::Freed { value: id.serial(), kind });
        self.cells[id.0 as usize] = None;
        self.live -= 1;
    }

    /// How many values exist, and how many ever did.
    pub fn population(&self) -> (usize, usize) {
        (self.live as usize, self.cells.len())
    }

    #[cfg(test)]
    pub fn live_cells(&self) -> impl Iterator<Item = (Id, &Cell)> {
        (0..).zip(&self.cells).filter_map(|(index, cell)| Some((Id(index), cell.as_deref()?)))
    }

    pub fn is_live(&self, id: Id) -> bool {
        self.cells[id.0 as usize].is_some()
    }

    pub fn cell(&self, id: Id) -> &Cell {
        self.cells[id.0 as usize].as_deref().expect("the model used a value that it had freed")
    }

    pub fn cell_mut(&mut self, id: Id) -> &mut Cell {
        let cell = self.cells[id.0 as usize].as_deref_mut().expect("the model used a value that it had freed");
        if let Some(bytes) = cell.measured.take() {
            self.meter.bytes -= bytes;
            self.meter.touched.push(id);
        }
        cell
    }

    /// The bytes of all live values.
    pub fn usage(&mut self) -> u64 {
        let Meter { bytes, touched, first_new } = &mut self.meter;
        let end = self.cells.len() as u32;
        for id in touched.drain(..).chain((std::mem::replace(first_new, end)..end).map(Id)) {
            if let Some(cell) = &mut self.cells[id.0 as usize] {
                *bytes += *cell.measured.insert(cell.bytes());
            }
        }
        *bytes
    }

    body_accessors! {
        Array(Table): table, table_mut;
        Object(Object): object, object_mut;
        Resource(Resource): resource, resource_mut;
        Reference(Reference): reference, reference_mut;
    }

    pub fn text(&self, id: Id) -> &Text {
        let Body::String { text, .. } = &self.cell(id).body else { unreachable!("{id:?} is not a string") };
        text
    }

    pub fn edit_text(&mut self, id: Id) -> &mut Vec<u8> {
        let Body::String { text, spare } = &mut self.cell_mut(id).body else { unreachable!("{id:?} is not a string") };
        *spare = 0;
        text.edit()
    }

    pub fn new_string(&mut self, text: impl Into<Text>) -> Id {
        self.allocate(Flags::empty(), Body::String { text: text.into(), spare: 0 })
    }

    pub fn intern(&mut self, text: &[u8]) -> Id {
        self.interned.get(text).copied().unwrap_or_else(|| {
            let text = Text::from(text);
            let id = self.allocate(Flags::INTERNED, Body::String { text: text.clone(), spare: 0 });
            self.interned.insert(text, id);
            id
        })
    }

    /// Strings of no or one byte are interned in advance, and many operations return those.
    pub fn new_string_unless_short(&mut self, text: &[u8]) -> Id {
        if text.len() <= 1 { self.intern(text) } else { self.new_string(text) }
    }

    pub fn new_array(&mut self, table: Table) -> Id {
        self.allocate(Flags::COLLECTABLE, Body::Array(table))
    }

    pub fn new_object(&mut self, class: ClassId, slots: Vec<Value>) -> Id {
        let handle = self.objects.admit(Id(self.cells.len() as u32));
        let object = Object { class, handle, slots, table: None, guards: Vec::new(), reinitable: Vec::new() };
        self.allocate(Flags::COLLECTABLE, Body::Object(object))
    }

    pub fn new_reference(&mut self, value: Value) -> Id {
        self.allocate(Flags::empty(), Body::Reference(Reference { value, constraints: Vec::new() }))
    }

    /// A string as a key of a property or symbol table, where digits stay text.
    pub fn name_key(&self, name: Id) -> Key {
        Key::String(name, self.text(name).clone())
    }

    /// A string as a key of an array.
    pub fn array_key(&self, string: Id) -> Key {
        Key::parse_int(self.text(string)).map_or_else(|| self.name_key(string), Key::Int)
    }

    pub fn new_block(&mut self, slots: Vec<Value>) -> Block {
        let block = self.vacant_blocks.pop().unwrap_or_else(|| {
            self.blocks.push(Vec::new());
            Block(self.blocks.len() as u32 - 1)
        });
        self.blocks[block.0 as usize] = slots;
        block
    }

    pub fn drop_block(&mut self, block: Block) {
        self.vacant_blocks.push(block);
    }

    pub fn get(&self, place: Place) -> Value {
        let body = |id: Id| self.cells[id.0 as usize].as_ref().map(|cell| &cell.body);
        let value = match place {
            Place::Slot(block, index) => self.blocks[block.0 as usize].get(index as usize).copied(),
            Place::Element(id, index) | Place::Property(id, index) => match body(id) {
                Some(Body::Array(table)) => table.at(index).map(|entry| entry.1),
                Some(Body::Object(object)) => Some(object.slots[index as usize]),
                _ => None,
            },
            Place::Referent(id) => body(id).map(|_| self.reference(id).value),
        };
        value.unwrap_or_else(|| {
            self.used_freed_slot.set(true);
            Value::Null
        })
    }

    /// Overwrites a slot without releasing what it held.
    pub fn set(&mut self, place: Place, value: Value) {
        let slot = match place {
            Place::Slot(block, index) => self.blocks[block.0 as usize].get_mut(index as usize),
            Place::Element(id, _) | Place::Property(id, _) | Place::Referent(id) if !self.is_live(id) => None,
            Place::Element(id, position) => self.table_mut(id).value_mut(position),
            Place::Property(id, index) => self.object_mut(id).slots.get_mut(index as usize),
            Place::Referent(id) => Some(&mut self.reference_mut(id).value),
        };
        match slot {
            Some(slot) => *slot = value,
            None => self.used_freed_slot.set(true),
        }
    }

    pub fn replace(&mut self, place: Place, value: Value) -> Value {
        if self.released_slots.contains(&place) {
            self.used_freed_slot.set(true);
            return Value::Undefined;
        }
        let old = self.get(place);
        self.set(place, value);
        old
    }

    /// The slot that an entry of a symbol or property table stands for.
    pub fn direct(&self, place: Place) -> Place {
        if let Value::Indirect(target) = self.get(place) { target } else { place }
    }

    pub fn direct_value(&self, value: Value) -> Value {
        if let Value::Indirect(target) = value { self.get(target) } else { value }
    }

    pub fn deref(&self, value: Value) -> Value {
        if let Value::Reference(id) = value { self.reference(id).value } else { value }
    }

    /// Where a write to `place` lands.
    pub fn deref_place(&self, place: Place) -> Place {
        if let Value::Reference(id) = self.get(place) { Place::Referent(id) } else { place }
    }

    /// The value in a slot, seen through a reference.
    pub fn load(&self, place: Place) -> Value {
        self.deref(self.get(place))
    }

    /// The defined entries, seen through indirections.
    pub fn entries(&self, array: Id) -> Vec<(Key, Value)> {
        let direct = self.table(array).iter().map(|(key, value)| (key.clone(), self.direct_value(*value)));
        direct.filter(|entry| entry.1.is_defined()).collect()
    }

    pub fn open_cursor(&mut self, array: Id, position: u32) -> Cursor {
        self.cursors_opened += 1;
        let cursor = Cursor(self.cursors_opened);
        self.open_cursors.insert(cursor);
        let mut cursors = std::mem::take(&mut self.table_mut(array).cursors);
        cursors.retain(|entry| self.open_cursors.contains(&entry.0));
        cursors.push((cursor, position));
        self.table_mut(array).cursors = cursors;
        cursor
    }

    pub fn close_cursor(&mut self, cursor: Cursor) {
        self.open_cursors.remove(&cursor);
    }
}
