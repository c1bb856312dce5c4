//! The buffer of possible roots, with the engine's numbering and its adaptive threshold.

const FIRST_THRESHOLD: u32 = 10_001;
const THRESHOLD_STEP: u32 = 10_000;
/// A run that frees fewer values than this was not worth it.
const WORTHWHILE: u32 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Root<Id> {
    Unused,
    Suspect(Id),
    Garbage(Id),
    /// Garbage whose destructor has yet to run.
    Dying(Id),
}

impl<Id> Root<Id> {
    pub fn id(self) -> Option<Id> {
        match self {
            Self::Unused => None,
            Self::Suspect(id) | Self::Garbage(id) | Self::Dying(id) => Some(id),
        }
    }
}

pub struct RootBuffer<Id> {
    /// Slot 0 is never used, so that index 0 can mean "not buffered".
    pub slots: Vec<Root<Id>>,
    vacant: Vec<u32>,
    pub threshold: u32,
    /// The most that the slots or the threshold have ever been.
    most_slots: u32,
}

impl<Id: Copy> Default for RootBuffer<Id> {
    fn default() -> Self {
        Self { slots: vec![Root::Unused], vacant: Vec::new(), threshold: FIRST_THRESHOLD, most_slots: 0 }
    }
}

impl<Id: Copy> RootBuffer<Id> {
    pub fn count(&self) -> u32 {
        (self.slots.len() - 1 - self.vacant.len()) as u32
    }

    /// The slots allocated, which double at first and then grow in steps.
    pub fn capacity(&self) -> u32 {
        let needed = self.threshold.max(self.most_slots);
        if needed <= 1 << 17 { needed.next_power_of_two() } else { needed.next_multiple_of(1 << 17) }
    }

    /// Whether one more root starts a run.
    pub fn is_full(&self) -> bool {
        self.vacant.is_empty() && self.slots.len() as u32 >= self.threshold
    }

    pub fn insert(&mut self, root: Root<Id>) -> u32 {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(Root::Unused);
            self.slots.len() as u32 - 1
        });
        self.slots[index as usize] = root;
        self.most_slots = self.most_slots.max(index + 1).max(self.threshold);
        index
    }

    pub fn remove(&mut self, index: u32) {
        self.slots[index as usize] = Root::Unused;
        self.vacant.push(index);
    }

    /// Fills the first gaps with the last roots, and reports each move.
    pub fn compact(&mut self, mut moved: impl FnMut(Id, u32)) {
        let length = self.count() as usize + 1;
        let tail = self.slots.split_off(length);
        let mut movers = tail.into_iter().rev().filter_map(|root| Some((root, root.id()?)));
        for (index, slot) in self.slots.iter_mut().enumerate().skip(1) {
            if slot.id().is_none()
                && let Some((root, id)) = movers.next()
            {
                *slot = root;
                moved(id, index as u32);
            }
        }
        self.vacant.clear();
    }

    /// After an automatic run: wait longer if it was futile, and less long if it paid.
    pub fn adapt(&mut self, freed: u32) {
        if freed < WORTHWHILE || self.count() >= self.threshold {
            self.threshold += THRESHOLD_STEP;
        } else {
            self.threshold = (self.threshold - THRESHOLD_STEP).max(FIRST_THRESHOLD);
        }
    }
}
