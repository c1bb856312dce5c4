//! Decides which statements get a step of their own, so that time and size stay in proportion to the script.

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::source_lines;

const MAX_STEPS: u64 = 50_000;
/// How many runs of the collector unfold on each line.
const MAX_RUNS: u32 = 3;
/// Pictures may cost this many values in all, and this many times the largest of them besides.
const ALLOWANCE: (usize, usize) = (10_000_000, 50);

/// A guess, which only decides when to fold. Each item of an `echo` or `unset` is a statement to the compiler.
fn statements_on(line: &[u8]) -> u32 {
    let has_list = line.contains_str("echo") || line.contains_str("unset");
    line.iter().filter(|&&byte| byte == b';' || (has_list && byte == b',')).count().max(1) as u32
}

pub struct Folding {
    /// How many more times each line is told.
    passes_left: Vec<u32>,
    passes: u32,
    has_several: Vec<bool>,
    runs: FxHashMap<u32, u32>,
    taught: FxHashSet<u32>,
    steps: u64,
    spent: usize,
    largest: usize,
}

impl Folding {
    pub fn new(source: &[u8], passes: u32) -> Self {
        let passes_left = source_lines(source).map(|line| statements_on(line).saturating_mul(passes)).collect();
        Self {
            passes_left,
            passes,
            has_several: source_lines(source).map(|line| statements_on(line) > 1).collect(),
            runs: FxHashMap::default(),
            taught: FxHashSet::default(),
            steps: 0,
            spent: 0,
            largest: 0,
        }
    }

    /// Asked once before each statement. The state after the script's last is always told.
    pub fn is_told(&mut self, line: u32) -> bool {
        let Some(index) = (line as usize).checked_sub(1) else { return true };
        // Evaluated or included code may be longer than the script.
        if index >= self.passes_left.len() {
            self.passes_left.resize(index + 1, self.passes);
        }
        let is_told = self.passes_left[index] > 0 && self.is_affordable();
        self.passes_left[index] -= u32::from(is_told);
        is_told
    }

    /// Asked once before each run of the collector.
    pub fn is_run_told(&mut self, line: u32) -> bool {
        let runs = self.runs.entry(line).or_default();
        *runs += 1;
        *runs <= MAX_RUNS && self.is_affordable()
    }

    pub fn most_passes(&self) -> u32 {
        self.passes_left.iter().copied().fold(self.passes, u32::max)
    }

    pub fn has_several_statements(&self, line: u32) -> bool {
        self.has_several.get((line as usize).wrapping_sub(1)) == Some(&true)
    }

    pub fn is_first_lesson(&mut self, line: u32) -> bool {
        self.taught.insert(line)
    }

    /// A picture was drawn of this many values.
    pub fn spend(&mut self, weight: usize) {
        self.steps += 1;
        self.spent += weight;
        self.largest = self.largest.max(weight);
    }

    fn is_affordable(&self) -> bool {
        self.steps < MAX_STEPS && self.spent < ALLOWANCE.0 + ALLOWANCE.1 * self.largest
    }
}
