//! Boils the events of one statement down to what is worth a sentence.
//!
//! Most events cancel out: a temporary takes a hold and gives it back. So the events say which values to look
//! at and why, and the graphs before and after say what lasted.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::survey::{Slot, Slots, Survey};
use crate::{
    graph::{Flags, Kind, Label, NodeId},
    model::observer::{Event, Serial},
};

/// Who came to hold a value, and when, is remembered for this many holders.
const MAX_REMEMBERED: usize = 16;

/// Nodes and slots are those of the graph after the statement, unless said otherwise.
pub enum Finding {
    /// With it came `parts` other new values, and `bytes` in all.
    Created {
        value: NodeId,
        parts: u64,
        bytes: u64,
    },
    /// A literal of the compiled script has its first holder.
    Adopted {
        value: NodeId,
    },
    Copied(Copy),
    Shared {
        value: NodeId,
        gained: Slots,
    },
    /// `lost` is of the graph before. It may be empty where the holder was not drawn.
    Released {
        value: NodeId,
        lost: Slots,
        is_buffered: bool,
    },
    /// `lost` is of the graph before.
    Moved {
        value: NodeId,
        gained: Slots,
        lost: Slots,
        is_buffered: bool,
    },
    /// Its count is as it was.
    Buffered {
        value: NodeId,
    },
    /// `value` is of the graph before, and took `parts` other values with it.
    Freed {
        value: NodeId,
        parts: u64,
        bytes: u64,
    },
    Wrapped {
        reference: NodeId,
    },
    LoopBound {
        reference: NodeId,
    },
    Unwrapped {
        reference: NodeId,
    },
    /// Where the reference has been taken apart since, it is of the graph before.
    WroteThrough {
        reference: NodeId,
        is_gone: bool,
    },
    /// The `foreach` on `line` is over, and left `variable` bound.
    Leftover {
        reference: NodeId,
        variable: Slot,
        line: u32,
    },
    Carried {
        reference: NodeId,
    },
    Destructing {
        object: NodeId,
    },
    Overflowed,
    Collected {
        count: u32,
    },
}

pub struct Copy {
    pub original: Serial,
    pub copy: Serial,
    pub kind: Kind,
    pub elements: u64,
    pub bytes: u64,
    /// The line from which the writer and another holder had the original together.
    pub since: Option<u32>,
}

/// When an event happened: its number in the statement, and its line.
pub type When = (u32, u32);

/// The latest event of each sort about one value.
#[derive(Default)]
struct Touch {
    allocated: Option<When>,
    counted: Option<When>,
    buffered: Option<When>,
    freed: Option<When>,
    wrapped: Option<When>,
    bound: Option<When>,
    unwrapped: Option<When>,
    written: Option<When>,
    carried: Option<When>,
    is_copy: bool,
    is_original: bool,
    is_destructing: bool,
}

/// What earlier statements did that later sentences refer to.
#[derive(Default)]
pub struct Memory {
    /// The references that a `foreach` bound and that are still shared, with its line.
    loop_references: FxHashMap<Serial, u32>,
    /// The line on which each slot, by its fingerprint, came to hold a value.
    arrivals: FxHashMap<Serial, SmallVec<[(u64, u32); 1]>>,
    /// The living arrays and strings that the script made. The others are the compiler's.
    made: FxHashSet<Serial>,
}

impl Memory {
    /// Sees every event, also of the statements that are folded.
    pub fn follow(&mut self, event: Event) {
        match event {
            Event::Allocated { value, kind: Kind::Array | Kind::String } => _ = self.made.insert(value),
            Event::LoopBound { reference, line } => _ = self.loop_references.insert(reference, line),
            Event::Released { value, refcount: 1 } => _ = self.loop_references.remove(&value),
            Event::Freed { value, .. } => {
                self.made.remove(&value);
                self.arrivals.remove(&value);
            }
            _ => {}
        }
    }

    /// For a statement that is folded: nobody looks at who the new holder is.
    pub fn lose_track(&mut self, event: Event) {
        if let Event::Shared { value, .. } = event {
            self.arrivals.remove(&value);
        }
    }

    /// Forgets what was made before the script started.
    pub fn start(&mut self) {
        self.made.clear();
    }

    /// Whether the compiler made it, and has a hold on it besides those that are drawn.
    pub fn is_literal(&self, survey: &Survey, id: NodeId) -> bool {
        let node = survey.graph.node(id);
        matches!(node.kind, Kind::Array | Kind::String)
            && !self.made.contains(&node.identity)
            && node.refcount as usize > survey.holders(id).len()
    }

    fn arrival(&self, survey: &Survey, value: Serial, slot: Slot) -> Option<u32> {
        let fingerprint = survey.fingerprint(slot);
        self.arrivals.get(&value)?.iter().rev().find(|arrival| arrival.0 == fingerprint).map(|arrival| arrival.1)
    }
}

pub struct Inquiry<'a> {
    before: &'a Survey,
    after: &'a Survey,
    memory: &'a mut Memory,
    touches: IndexMap<Serial, Touch, FxBuildHasher>,
    findings: Vec<(When, Finding)>,
}

impl<'a> Inquiry<'a> {
    /// In the order in which things happened.
    pub fn hold(
        before: &'a Survey,
        after: &'a Survey,
        events: &[(u32, Event)],
        memory: &'a mut Memory,
    ) -> Vec<(When, Finding)> {
        let mut inquiry = Self { before, after, memory, touches: IndexMap::default(), findings: Vec::new() };
        for (number, &(line, event)) in (0..).zip(events) {
            inquiry.hear((number, line), event);
        }
        for index in 0..inquiry.touches.len() {
            inquiry.examine(index);
        }
        inquiry.findings.sort_by_key(|finding| finding.0);
        inquiry.findings
    }

    fn hear(&mut self, when: When, event: Event) {
        let at = Some(when);
        match event {
            Event::Allocated { value, .. } => self.touch(value).allocated = at,
            Event::Shared { value, .. } | Event::Released { value, .. } => self.touch(value).counted = at,
            Event::Freed { value, .. } => self.touch(value).freed = at,
            Event::Buffered { value } => self.touch(value).buffered = at,
            Event::Wrapped { reference } => self.touch(reference).wrapped = at,
            Event::Unwrapped { reference } => self.touch(reference).unwrapped = at,
            Event::LoopBound { reference, .. } => self.touch(reference).bound = at,
            Event::ReferenceCopied { reference } => self.touch(reference).carried = at,
            Event::WroteThrough { reference, refcount: 2.. } => self.touch(reference).written = at,
            Event::WroteThrough { .. } => {}
            Event::Separated { original, copy, kind, elements, bytes } => {
                // PHP 5 also copies into a zval that is there already, which for a scalar is just a write.
                if self.before.find(copy).is_some() && !matches!(kind, Kind::Array | Kind::String) {
                    return;
                }
                self.touch(original).is_original = true;
                self.touch(copy).is_copy = true;
                let since = if self.findings.len() < MAX_REMEMBERED { self.shared_since(original) } else { None };
                self.findings.push((when, Finding::Copied(Copy { original, copy, kind, elements, bytes, since })));
            }
            Event::DestructorCalled { object } => {
                self.touch(object).is_destructing = true;
                self.findings.extend(self.after.find(object).map(|object| (when, Finding::Destructing { object })));
            }
            Event::Overflowed if self.findings.iter().any(|found| matches!(found.1, Finding::Overflowed)) => {}
            Event::Overflowed => self.findings.push((when, Finding::Overflowed)),
            Event::Collected { count } => self.findings.push((when, Finding::Collected { count })),
        }
    }

    fn touch(&mut self, value: Serial) -> &mut Touch {
        self.touches.entry(value).or_default()
    }

    fn has(&self, survey: &Survey, id: NodeId, test: impl Fn(&Touch) -> bool) -> bool {
        !survey.is_holder(id) && self.touches.get(&survey.graph.node(id).identity).is_some_and(test)
    }

    /// The slots that hold the value in `survey` and not in `other`.
    fn only_in(survey: &Survey, other: &Survey, value: Serial) -> Slots {
        let holders = |survey: &Survey| survey.find(value).map(|id| survey.holders(id)).unwrap_or_default();
        let mut common: SmallVec<[u64; 4]> = holders(other).into_iter().map(|slot| other.fingerprint(slot)).collect();
        common.sort_unstable();
        let mut slots = holders(survey);
        slots.retain(|&mut slot| common.is_empty() || common.binary_search(&survey.fingerprint(slot)).is_err());
        slots
    }

    fn shared_since(&self, value: Serial) -> Option<u32> {
        self.memory.arrivals.get(&value)?;
        let &[writer] = &Self::only_in(self.before, self.after, value)[..] else { return None };
        let others = self.before.holders(self.before.find(value)?).into_iter().filter(|&slot| slot != writer);
        let arrival = |slot| self.memory.arrival(self.before, value, slot);
        // An arrival that is not known is `None`, which is the least.
        Some(arrival(writer)?.max(others.take(MAX_REMEMBERED).map(arrival).min().unwrap_or(Some(0))?))
    }

    fn examine(&mut self, index: usize) {
        let (&serial, touch) = self.touches.get_index(index).expect("the index is in range");
        let Some(value) = self.after.find(serial) else {
            let found = touch.freed.zip(self.before.find(serial));
            let found = found.and_then(|(when, value)| {
                let (parts, bytes) = self.family(self.before, value, |touch| touch.freed.is_some())?;
                Some((when, Finding::Freed { value, parts, bytes }))
            });
            return self.findings.extend(found);
        };
        let gained = Self::only_in(self.after, self.before, serial);
        let found = [self.holding(value, touch, &gained), self.writing(value, touch)];
        if let Some((_, line)) = touch.counted.or(touch.allocated).or(touch.buffered) {
            let arrivals = self.memory.arrivals.entry(serial).or_default();
            arrivals.extend(gained.iter().take(MAX_REMEMBERED).map(|&slot| (self.after.fingerprint(slot), line)));
            if gained.len() > MAX_REMEMBERED {
                arrivals.clear();
            }
            arrivals.drain(..arrivals.len().saturating_sub(MAX_REMEMBERED));
        }
        self.findings.extend(found.into_iter().flatten());
    }

    /// How the holders of a living value changed.
    fn holding(&self, value: NodeId, touch: &Touch, gained: &[Slot]) -> Option<(When, Finding)> {
        let (before, after) = (self.before, self.after);
        let node = after.graph.node(value);
        let is_bound = after.is_reference(value) && node.refcount > 1;
        if let Some(when) = touch.carried.filter(|_| is_bound) {
            return Some((when, Finding::Carried { reference: value }));
        }
        if let Some(when) = touch.bound.filter(|_| is_bound) {
            return Some((when, Finding::LoopBound { reference: value }));
        }
        if let Some(when) = touch.wrapped.filter(|_| after.is_reference(value)) {
            return Some((when, Finding::Wrapped { reference: value }));
        }
        // Keys are not drawn, and a destructor's hold is told with its call.
        if touch.is_destructing
            || after.holders(value).iter().all(|&slot| after.label(slot) == Label::KeyString)
                && node.kind == Kind::String
        {
            return None;
        }
        let earlier = before.find(node.identity);
        if let Some(when) = touch.unwrapped.filter(|_| earlier.is_some_and(|id| before.is_reference(id))) {
            return Some((when, Finding::Unwrapped { reference: value }));
        }
        let is_buffered = touch.buffered.is_some() && node.flags.contains(Flags::BUFFERED);
        let buffered = || Some((touch.buffered.filter(|_| is_buffered)?, Finding::Buffered { value }));
        let Some(earlier) = earlier else {
            let is_in_new_value = |slot: &Slot| {
                after.label(*slot) != Label::Referent && self.has(after, slot.0, |touch| touch.allocated.is_some())
            };
            if self.memory.is_literal(after, value) && !gained.iter().all(is_in_new_value) {
                return Some((touch.counted?, Finding::Adopted { value }));
            }
            let (parts, bytes) = self.family(after, value, |touch| touch.allocated.is_some())?;
            return Some((touch.allocated.filter(|_| !touch.is_copy)?, Finding::Created { value, parts, bytes }));
        };

        // A copy's hold on the elements of its original goes without saying.
        let was_element =
            before.holders(earlier).iter().any(|slot| self.has(before, slot.0, |touch| touch.is_original));
        let gained: Slots = gained
            .iter()
            .copied()
            .filter(|slot| !(was_element && self.has(after, slot.0, |touch| touch.is_copy)))
            .collect();
        let mut lost = Self::only_in(before, after, node.identity);
        // A generator's variables only change their place in the graph when it resumes.
        lost.retain(|slot| before.graph.name(slot.0) != b"Generator" || after.counterpart(before, slot.0).is_none());
        let Some(when) = touch.counted.or(touch.buffered).filter(|_| !touch.is_original) else { return buffered() };
        match node.refcount.cmp(&before.graph.node(earlier).refcount) {
            std::cmp::Ordering::Less => Some((when, Finding::Released { value, lost, is_buffered })),
            _ if gained.is_empty() => buffered(),
            std::cmp::Ordering::Greater => Some((when, Finding::Shared { value, gained })),
            _ if lost.is_empty() || gained.iter().any(|&slot| after.label(slot) == Label::Referent) => buffered(),
            std::cmp::Ordering::Equal => Some((when, Finding::Moved { value, gained, lost, is_buffered })),
        }
    }

    fn writing(&self, reference: NodeId, touch: &Touch) -> Option<(When, Finding)> {
        let (before, after) = (self.before, self.after);
        let holders = after.holders(reference);
        let (when, serial) = (touch.written?, after.graph.node(reference).identity);
        if holders.len() < 2 {
            let reference =
                before.find(serial).filter(|&id| before.is_reference(id) && before.holders(id).len() > 1)?;
            return Some((when, Finding::WroteThrough { reference, is_gone: true }));
        }
        let leftover = || {
            let line = *self.memory.loop_references.get(&serial)?;
            let containers = before.holders(before.find(serial)?);
            let is_its_loop = |&(other_line, subject): &(u32, NodeId)| {
                let holds_it = containers.iter().any(|slot| slot.0 == before.referent(subject));
                other_line == line || (before.is_reference(subject) && holds_it)
            };
            let variable = *holders.iter().find(|&&slot| matches!(after.label(slot), Label::Variable(_)))?;
            (!before.loops.iter().any(is_its_loop)).then_some(Finding::Leftover { reference, variable, line })
        };
        Some((when, leftover().unwrap_or(Finding::WroteThrough { reference, is_gone: false })))
    }

    /// The values that came or went as parts of this one, and the bytes of them all. `None` if it is itself a part.
    fn family(&self, survey: &Survey, head: NodeId, is_member: impl Fn(&Touch) -> bool) -> Option<(u64, u64)> {
        // A new reference or a copy has a sentence of its own, which does not speak for what it holds.
        let speaks_for_parts =
            |touch: &Touch| is_member(touch) && (touch.freed.is_some() || !(touch.is_copy || touch.wrapped.is_some()));
        if survey.parent(head).is_some_and(|slot| self.has(survey, slot.0, speaks_for_parts)) {
            return None;
        }
        let (mut parts, mut bytes) = (0, 0);
        let mut pending = vec![head];
        while let Some(id) = pending.pop() {
            bytes += survey.graph.node(id).bytes;
            for (position, edge) in (0..).zip(survey.graph.edges(id)) {
                // What a zval of PHP 5 holds is part of it, unless it has a count of its own.
                let is_owned = survey.graph.node(id).kind == Kind::Zval && survey.graph.node(edge.target).refcount == 0;
                let is_counted = survey.graph.node(edge.target).refcount > 0;
                if is_owned {
                    pending.push(edge.target);
                } else if is_counted
                    && survey.parent(edge.target) == Some(Slot(id, position))
                    && self.has(survey, edge.target, &is_member)
                {
                    parts += 1;
                    pending.push(edge.target);
                }
            }
        }
        Some((parts, bytes))
    }
}
