//! PHP 5's hash table: a linked list in order of insertion, with one internal pointer.

use std::{collections::BTreeMap, ops::Bound};

use rustc_hash::FxHashMap;

use super::{Slot, Zval};
use crate::zend::Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Int(i64),
    Text(Name),
}

impl Key {
    /// As an array takes a string: one that spells an integer is that integer, the smallest one aside.
    pub fn of_element(text: &[u8]) -> Self {
        let number = str::from_utf8(text).ok().and_then(|text| text.parse().ok());
        let number =
            number.filter(|&number| number != i64::MIN && itoa::Buffer::new().format(number).as_bytes() == text);
        number.map_or_else(|| Self::Text(text.into()), Self::Int)
    }
}

/// Stands for the address of a bucket. Later buckets have greater positions.
pub type Position = u64;

#[derive(Debug, Default)]
pub struct Table {
    buckets: BTreeMap<Position, (Key, Slot)>,
    positions: FxHashMap<Key, Position>,
    /// How many buckets were ever made.
    pub made: Position,
    next_index: i64,
    /// `None` past the end.
    pub pointer: Option<Position>,
}

impl Table {
    pub fn len(&self) -> usize {
        self.buckets.len()
    }

    pub fn get(&self, key: &Key) -> Option<&Slot> {
        self.at(*self.positions.get(key)?).map(|(_, slot)| slot)
    }

    pub fn at(&self, position: Position) -> Option<&(Key, Slot)> {
        self.buckets.get(&position)
    }

    pub fn first(&self) -> Option<Position> {
        self.buckets.keys().next().copied()
    }

    pub fn after(&self, position: Position) -> Option<Position> {
        self.buckets.range((Bound::Excluded(position), Bound::Unbounded)).next().map(|(&position, _)| position)
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (&Key, Zval)> {
        self.buckets.values().map(|(key, slot)| (key, slot.get()))
    }

    pub fn zvals(&self) -> impl DoubleEndedIterator<Item = Zval> {
        self.entries().map(|(_, zval)| zval)
    }

    /// The key that `[]` stands for, unless the last one is taken.
    pub fn next_key(&self) -> Option<Key> {
        Some(Key::Int(self.next_index)).filter(|key| !self.positions.contains_key(key))
    }

    /// Adds a key that is absent.
    pub fn push(&mut self, key: Key, slot: Slot) {
        self.insert_at(self.made, key, slot);
    }

    /// Adds a key that is absent at a position that is free.
    pub fn insert_at(&mut self, position: Position, key: Key, slot: Slot) {
        if let Key::Int(index) = key {
            self.next_index = self.next_index.max(index.saturating_add(1));
        }
        self.made = self.made.max(position + 1);
        self.pointer.get_or_insert(position);
        self.positions.insert(key.clone(), position);
        self.buckets.insert(position, (key, slot));
    }

    pub fn remove(&mut self, key: &Key) -> Option<Slot> {
        let position = self.positions.remove(key)?;
        if self.pointer == Some(position) {
            self.pointer = self.after(position);
        }
        self.buckets.remove(&position).map(|(_, slot)| slot)
    }

    /// New buckets with the same zvals. The caller adds the holds.
    pub fn copy(&self) -> Self {
        let buckets =
            self.buckets.iter().map(|(&position, (key, slot))| (position, (key.clone(), Slot::new(slot.get()))));
        Self {
            buckets: buckets.collect(),
            positions: self.positions.clone(),
            pointer: self.pointer.or(self.first()),
            ..*self
        }
    }

    /// What the engine asks of the allocator: a header, the hash index, and a bucket with its key for each element.
    pub fn bytes(&self) -> u64 {
        let bucket = |(key, _): (&Key, _)| 72 + if let Key::Text(text) = key { text.len() + 1 } else { 0 };
        let index = if self.buckets.is_empty() { 0 } else { 8 * self.len().next_power_of_two().max(8) };
        (72 + index + self.entries().map(bucket).sum::<usize>()) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::Key;

    #[test]
    fn only_the_plain_spelling_of_an_integer_is_an_integer_key() {
        assert_eq!(Key::of_element(b"-12"), Key::Int(-12));
        for text in ["012", "+1", "-0", "1 ", "", "9223372036854775808", "-9223372036854775808"] {
            assert_eq!(Key::of_element(text.as_bytes()), Key::Text(text.as_bytes().into()));
        }
    }
}
