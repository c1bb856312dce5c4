//! A picture, and how it differs from the one before.

use super::card::{Card, Key, Row, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status<'a> {
    New,
    /// It was there before, as this card.
    Kept(&'a Card),
    /// It is gone, and is shown once more as it last was.
    Freed,
}

#[derive(Clone, Copy, Debug)]
pub struct Shown<'a> {
    pub card: &'a Card,
    pub status: Status<'a>,
}

impl<'a> Shown<'a> {
    /// The earlier card, where there was one and it differs.
    pub fn before(&self) -> Option<&'a Card> {
        match self.status {
            Status::Kept(before) if !std::ptr::eq(before, self.card) && before != self.card => Some(before),
            _ => None,
        }
    }

    pub fn is_row_changed(&self, row: &Row) -> bool {
        !row.is_gap() && self.before().is_some_and(|before| !before.rows.contains(row))
    }

    pub fn is_tag_changed(&self, tag: &Tag) -> bool {
        self.before().is_some_and(|before| !before.tags.contains(tag))
    }

    pub fn former_refcount(&self) -> Option<u32> {
        self.before()?.refcount.filter(|&former| Some(former) != self.card.refcount)
    }

    /// `refcount 2`, `refcount 1 → 2` or `freed`.
    pub fn count_text(&self) -> String {
        match (self.card.refcount, self.former_refcount()) {
            _ if self.status == Status::Freed => "freed".into(),
            (Some(count), Some(former)) => format!("refcount {former} → {count}"),
            (Some(count), None) => format!("refcount {count}"),
            (None, _) => String::new(),
        }
    }
}

#[derive(Debug, Default)]
pub struct Scene<'a> {
    pub cards: Vec<Shown<'a>>,
    arrows: Vec<(usize, usize, usize)>,
}

impl<'a> Scene<'a> {
    fn new(cards: Vec<Shown<'a>>) -> Self {
        let mut scene = Self { cards, arrows: Vec::new() };
        let living = scene.cards.iter().enumerate().filter(|(_, shown)| shown.status != Status::Freed);
        let rows = living.flat_map(|(from, shown)| shown.card.rows.iter().enumerate().map(move |row| (from, row)));
        scene.arrows =
            rows.filter_map(|(from, (index, row))| Some((from, index, scene.position(row.target?)?))).collect();
        scene
    }

    /// A picture with no past.
    pub fn still(cards: impl IntoIterator<Item = &'a Card>) -> Self {
        Self::new(cards.into_iter().map(|card| Shown { card, status: Status::Kept(card) }).collect())
    }

    /// The picture that follows this one, in which the cards with the keys `freed` linger.
    pub fn then(&self, cards: impl IntoIterator<Item = &'a Card>, freed: &[Key]) -> Self {
        let living = || self.cards.iter().filter(|shown| shown.status != Status::Freed).map(|shown| shown.card);
        let status = |card: &Card| living().find(|before| before.key == card.key).map_or(Status::New, Status::Kept);
        let mut cards: Vec<_> = cards.into_iter().map(|card| Shown { card, status: status(card) }).collect();
        cards.extend(
            living().filter(|card| freed.contains(&card.key)).map(|card| Shown { card, status: Status::Freed }),
        );
        Self::new(cards)
    }

    pub fn position(&self, key: Key) -> Option<usize> {
        self.cards.iter().position(|shown| shown.card.key == key)
    }

    /// Each arrow as its card, its row and the card that it points at.
    pub fn arrows(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        self.arrows.iter().copied()
    }
}
