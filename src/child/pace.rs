//! Decides how much of the engine's state each step shows, so that a run costs no more than its length.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::graph::{Extent, Graph, Kind};

/// Up to this many live values, every statement has a whole graph.
const SMALL_HEAP: usize = 1000;
/// Above that, whole graphs cost about this many values per statement.
const VALUES_PER_STATEMENT: usize = 16;
/// A frame with more variables than this is left to the whole graphs.
const WIDE_FRAME: usize = 1000;
/// A long string costs as much as one value for each run of this many bytes.
const BYTES_PER_VALUE: usize = 1024;
/// Slots that share their values cost as much as one value for this many.
const SLOTS_PER_VALUE: usize = 4;

/// Which steps, counted from 1, have which graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Pace {
    /// Whole ones as often as the size of the heap allows, and the frame's in between.
    #[default]
    Adaptive,
    /// Whole ones at `last` and at every `stride` before it that comes after `after`, and no others.
    Replay { after: u64, last: u64, stride: u64 },
}

/// What can be told of a step without drawing it.
#[derive(Clone, Copy)]
pub struct Outline {
    /// 0 after the main script's last statement, and `None` in included or evaluated code.
    pub line: Option<u32>,
    pub variables: usize,
    pub memory_usage: u64,
}

/// Applies a [`Pace`].
#[derive(Default)]
pub struct Pacer {
    pace: Pace,
    step: u64,
    next_whole: u64,
    /// What the engine had allocated at the first step, and beyond that at the last whole graph.
    baseline: u64,
    allocated: u64,
    thinning: Option<Thinning>,
}

/// For a listener that compares nothing, and looks only before and after the first passes over each line.
struct Thinning {
    passes: u32,
    seen: FxHashMap<u32, u32>,
    was_early: bool,
}

impl Thinning {
    fn keeps(&mut self, line: u32) -> bool {
        let seen = self.seen.entry(line).or_default();
        *seen = seen.saturating_add(1);
        let is_early = *seen <= self.passes;
        std::mem::replace(&mut self.was_early, is_early) || is_early
    }
}

impl Pacer {
    pub fn new(pace: Pace) -> Self {
        Self { pace, ..Self::default() }
    }

    pub fn steps(&self) -> u64 {
        self.step
    }

    /// See [`super::Trace::thin_out`].
    pub fn thin_out(&mut self, passes: u32) {
        self.thinning = Some(Thinning { passes, seen: FxHashMap::default(), was_early: true });
    }

    /// The extent of the next step's graph.
    pub fn advance(&mut self, Outline { line, variables, memory_usage }: Outline) -> Option<Extent> {
        self.step += 1;
        if let Pace::Replay { after, last, stride } = self.pace {
            let is_due = self.step > after && self.step <= last && (last - self.step).is_multiple_of(stride);
            return is_due.then_some(Extent::Whole);
        }
        if self.thinning.as_mut().is_some_and(|thinning| !line.is_some_and(|line| thinning.keeps(line))) {
            return None;
        }
        if self.step == 1 {
            self.baseline = memory_usage;
        }
        let allocated = memory_usage.saturating_sub(self.baseline);
        // A heap that has halved may be a small one again.
        if line != Some(0) && self.step < self.next_whole && allocated >= self.allocated / 2 {
            return (variables <= WIDE_FRAME).then_some(Extent::Frame);
        }
        self.allocated = allocated;
        Some(Extent::Whole)
    }

    /// Takes note of the whole graph that `advance` asked for.
    pub fn weigh(&mut self, graph: &Graph) {
        let values = graph.ids().filter(|&id| graph.node(id).kind != Kind::Holder);
        let weight: usize = values.map(|id| 1 + graph.name(id).len() / BYTES_PER_VALUE).sum();
        let weight = weight.max(graph.edge_count() / SLOTS_PER_VALUE);
        self.next_whole = self.step + if weight <= SMALL_HEAP { 1 } else { (weight / VALUES_PER_STATEMENT) as u64 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_both_ends_of_the_first_passes_over_each_line() {
        let mut pacer = Pacer::new(Pace::Adaptive);
        pacer.thin_out(2);
        let lines = [Some(1), Some(1), None, Some(1), Some(1), Some(2), Some(1), Some(1), Some(0)];
        let kept = lines.map(|line| pacer.advance(Outline { line, variables: 0, memory_usage: 0 }).is_some());
        assert_eq!(kept, [true, true, false, true, false, true, true, false, true]);
    }
}
