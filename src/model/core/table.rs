//! PHP's ordered table. Holes, capacity and the packed layout can be observed, so they are all here.
//!
//! It moves values without counting them.

use rustc_hash::FxHashMap;

use super::{Id, Text, Value};
use crate::zend::sizes;

const MIN_CAPACITY: u32 = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Key {
    Int(i64),
    String(Id, Text),
}

impl Key {
    /// The integer that a string stands for when it is an array key.
    pub fn parse_int(text: &[u8]) -> Option<i64> {
        if text.len() > 20 || !matches!(text.first(), Some(b'-' | b'0'..=b'9')) {
            return None;
        }
        let int: i64 = std::str::from_utf8(text).ok()?.parse().ok()?;
        (itoa::Buffer::new().format(int).as_bytes() == text).then_some(int)
    }

    pub fn value(&self) -> Value {
        match *self {
            Self::Int(int) => Value::Int(int),
            Self::String(id, _) => Value::String(id),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Unallocated,
    /// Each value is at the position of its integer key.
    Packed,
    Hashed,
}

/// Names the position of one running `foreach` in a table that may change under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cursor(pub(super) u64);

#[derive(Clone, Debug)]
pub struct Table {
    entries: Vec<Option<(Key, Value)>>,
    ints: FxHashMap<i64, u32>,
    strings: FxHashMap<Text, u32>,
    count: u32,
    layout: Layout,
    capacity: u32,
    /// `i64::MIN` until an integer key is used.
    pub next_index: i64,
    /// The position of `current()`.
    pub pointer: u32,
    pub cursors: Vec<(Cursor, u32)>,
}

impl Default for Table {
    fn default() -> Self {
        Self::new(Layout::Unallocated, 0)
    }
}

impl Table {
    /// With room for at least `size` entries.
    pub fn new(layout: Layout, size: u32) -> Self {
        Self::with_capacity(layout, size.max(MIN_CAPACITY).next_power_of_two())
    }

    pub fn with_capacity(layout: Layout, capacity: u32) -> Self {
        let (ints, strings) = Default::default();
        let (entries, cursors) = Default::default();
        Self { entries, ints, strings, count: 0, layout, capacity, next_index: i64::MIN, pointer: 0, cursors }
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    /// Entries and holes.
    pub fn used(&self) -> u32 {
        self.entries.len() as u32
    }

    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    pub fn bytes(&self) -> u64 {
        let data = sizes::array_data(self.capacity.into(), self.layout == Layout::Packed);
        sizes::ARRAY_HEADER + if self.layout == Layout::Unallocated { 0 } else { sizes::allocated(data) }
    }

    pub fn find(&self, key: &Key) -> Option<u32> {
        match key {
            Key::Int(int) => self.find_int(*int),
            Key::String(_, text) => self.find_text(text),
        }
    }

    pub fn find_int(&self, key: i64) -> Option<u32> {
        match self.layout {
            Layout::Hashed => self.ints.get(&key).copied(),
            _ => u32::try_from(key).ok().filter(|&position| self.at(position).is_some()),
        }
    }

    pub fn find_text(&self, key: &[u8]) -> Option<u32> {
        self.strings.get(key).copied()
    }

    pub fn at(&self, position: u32) -> Option<&(Key, Value)> {
        self.entries.get(position as usize)?.as_ref()
    }

    pub fn value_mut(&mut self, position: u32) -> Option<&mut Value> {
        Some(&mut self.entries.get_mut(position as usize)?.as_mut()?.1)
    }

    /// The first entry at or after `position`.
    pub fn seek(&self, position: u32) -> Option<u32> {
        (position..self.used()).find(|&position| self.at(position).is_some())
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &(Key, Value)> {
        self.entries.iter().flatten()
    }

    /// The key that `[]` would use, unless it is taken.
    pub fn next_key(&self) -> Option<Key> {
        let next = if self.next_index == i64::MIN { 0 } else { self.next_index };
        self.find_int(next).is_none().then_some(Key::Int(next))
    }

    /// Adds a key that is not there, and gives its position.
    pub fn insert(&mut self, key: Key, value: Value) -> u32 {
        if let Key::Int(int) = key
            && self.make_packed_room(int)
        {
            self.entries.resize(int as usize, None);
            self.next_index = int + 1;
        } else {
            self.make_hashed_room();
        }
        self.push(Some((key, value)))
    }

    /// Adds an entry or a hole where the layout is known to have room for it.
    pub fn push(&mut self, entry: Option<(Key, Value)>) -> u32 {
        let position = self.used();
        if let Some((key, _)) = &entry {
            self.count += 1;
            if let Key::Int(int) = *key {
                self.next_index = self.next_index.max(int.saturating_add(1));
            }
            if self.layout == Layout::Hashed {
                self.index(key, position);
            }
        }
        self.entries.push(entry);
        position
    }

    fn index(&mut self, key: &Key, position: u32) {
        match key {
            Key::Int(int) => self.ints.insert(*int, position),
            Key::String(_, text) => self.strings.insert(text.clone(), position),
        };
    }

    /// A table stays packed while keys rise, and doubles for one only if it is more than half full.
    fn make_packed_room(&mut self, key: i64) -> bool {
        let (key, capacity) = (key as u64, u64::from(self.capacity));
        if self.layout == Layout::Hashed || key < self.used().into() {
            return false;
        }
        if key >= capacity {
            if key / 2 >= capacity || self.count <= self.capacity / 2 {
                if self.used() >= self.capacity {
                    self.capacity *= 2;
                }
                return false;
            }
            self.capacity *= 2;
        }
        self.layout = Layout::Packed;
        true
    }

    /// A full table is compacted if enough of it is holes, and doubled otherwise.
    fn make_hashed_room(&mut self) {
        if self.layout != Layout::Hashed {
            self.rehash();
        }
        if self.used() >= self.capacity {
            if self.used() <= self.count + self.count / 32 {
                self.capacity *= 2;
            }
            self.rehash();
        }
    }

    /// Makes room for `size` slots at once.
    pub fn reserve(&mut self, size: u32, layout: Layout) {
        if size == 0 {
            return;
        }
        let grows = size > self.capacity;
        if grows {
            self.capacity = size.max(MIN_CAPACITY).next_power_of_two();
        }
        if self.layout == Layout::Unallocated {
            self.layout = layout;
        } else if grows && self.layout == Layout::Hashed {
            self.rehash();
        }
    }

    /// Turns the table hashed and closes its holes.
    pub fn rehash(&mut self) {
        self.layout = Layout::Hashed;
        self.compact(|entry| Some(entry.1));
    }

    /// Rewrites a hashed table without holes, and without the entries for which `keep` has no value.
    pub(super) fn compact(&mut self, mut keep: impl FnMut(&(Key, Value)) -> Option<Value>) {
        let old = std::mem::take(&mut self.entries);
        let (pointer, next_index, cursors) = (self.pointer, self.next_index, self.cursors.clone());
        self.ints.clear();
        self.strings.clear();
        self.count = 0;
        let ends = old.into_iter().chain([None]);
        for (position, entry) in (0..).zip(ends) {
            let moved_to = self.used();
            for (cursor, _) in self.cursors.iter_mut().zip(&cursors).filter(|(_, old)| old.1 == position) {
                cursor.1 = moved_to;
            }
            if let Some((value, (key, _))) = entry.and_then(|entry| Some((keep(&entry)?, entry))) {
                if position == pointer {
                    self.pointer = moved_to;
                }
                self.push(Some((key, value)));
            }
        }
        self.next_index = next_index;
    }

    /// Leaves a hole, or gives back the slots at the end. The pointer and cursors move on to the next entry.
    pub fn remove(&mut self, position: u32, clamps_cursors: bool) -> Option<(Key, Value)> {
        let entry = self.entries.get_mut(position as usize)?.take()?;
        self.count -= 1;
        match &entry.0 {
            Key::Int(int) => self.ints.remove(int),
            Key::String(_, text) => self.strings.remove(text),
        };
        if self.pointer == position || !self.cursors.is_empty() {
            let next = self.seek(position).unwrap_or(self.used());
            let positions = self.cursors.iter_mut().map(|cursor| &mut cursor.1).chain([&mut self.pointer]);
            positions.filter(|at| **at == position).for_each(|at| *at = next);
        }
        if position + 1 == self.used() {
            while let Some(None) = self.entries.last() {
                self.entries.pop();
            }
            let used = self.used();
            self.pointer = self.pointer.min(used);
            if clamps_cursors {
                self.cursors.iter_mut().for_each(|cursor| cursor.1 = cursor.1.min(used));
            }
        }
        Some(entry)
    }

    /// Exchanges two entries of a hashed table.
    pub fn swap(&mut self, left: u32, right: u32) {
        self.entries.swap(left as usize, right as usize);
        for position in [left, right] {
            if let Some((key, _)) = self.at(position).cloned() {
                self.index(&key, position);
            }
        }
    }

    pub fn cursor_mut(&mut self, cursor: Cursor) -> Option<&mut u32> {
        self.cursors.iter_mut().find(|entry| entry.0 == cursor).map(|entry| &mut entry.1)
    }
}
