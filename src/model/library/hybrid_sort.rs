//! The engine's order of comparisons and swaps, which callbacks can see: quicksort down to runs that are inserted.

use std::ops::Range;

pub trait Sortable {
    /// Whether the item at `left` belongs after the one at `right`.
    fn follows(&mut self, left: usize, right: usize) -> bool;
    fn swap(&mut self, left: usize, right: usize);
}

const LONGEST_INSERTED: usize = 16;
/// From this length on, the pivot is the median of five items and not of three.
const WIDE_SAMPLE: usize = 1024;
/// From this index on, an insertion looks back two items at a time.
const FIRST_STRIDING: usize = 6;

pub fn sort(items: &mut impl Sortable, mut range: Range<usize>) {
    while range.len() > LONGEST_INSERTED {
        let pivot = partition(items, &range);
        let (low, high) = (range.start..pivot, pivot + 1..range.end);
        let (shorter, longer) = if low.len() < high.len() { (low, high) } else { (high, low) };
        sort(items, shorter);
        range = longer;
    }
    if range.len() < FIRST_STRIDING {
        return sort_few(items, &range.collect::<Vec<_>>());
    }
    for index in range.start + 1..range.end {
        if items.follows(index - 1, index) {
            let target = insertion_point(items, range.start, index);
            (target..index).rev().for_each(|lower| items.swap(lower + 1, lower));
        }
    }
}

/// Swaps two items if they are out of order, and says whether they were.
fn order(items: &mut impl Sortable, left: usize, right: usize) -> bool {
    let is_reversed = items.follows(left, right);
    if is_reversed {
        items.swap(left, right);
    }
    is_reversed
}

fn sink(items: &mut impl Sortable, indices: &[usize]) {
    indices.windows(2).rev().all(|pair| order(items, pair[0], pair[1]));
}

/// Up to five items, which need not be neighbours.
fn sort_few(items: &mut impl Sortable, indices: &[usize]) {
    let &[first, second, third, ..] = indices else { return sink(items, indices) };
    if !items.follows(first, second) {
        sink(items, &indices[..3]);
    } else if items.follows(third, second) {
        items.swap(first, second);
        order(items, second, third);
    } else {
        items.swap(first, third);
    }
    (4..=indices.len()).for_each(|length| sink(items, &indices[..length]));
}

/// For an item that is known to belong before its predecessor.
fn insertion_point(items: &mut impl Sortable, start: usize, index: usize) -> usize {
    let mut target = index - 1;
    if index - start < FIRST_STRIDING {
        while target > start && items.follows(target - 1, index) {
            target -= 1;
        }
        return target;
    }
    while target >= start + 2 {
        if !items.follows(target - 2, index) {
            return target - usize::from(items.follows(target - 1, index));
        }
        target -= 2;
    }
    if target > start && items.follows(index, start) { target } else { start }
}

/// Gives the pivot's final index.
fn partition(items: &mut impl Sortable, range: &Range<usize>) -> usize {
    let (first, last, half) = (range.start, range.end - 1, range.len() / 2);
    let middle = first + half;
    if range.len() >= WIDE_SAMPLE {
        sort_few(items, &[first, first + half / 2, middle, middle + half / 2, last]);
    } else {
        sort_few(items, &[first, middle, last]);
    }
    let pivot = first + 1;
    items.swap(pivot, middle);
    let (mut low, mut high) = (pivot + 1, last);
    while low < high {
        if !items.follows(pivot, low) {
            high -= 1;
            while high > low && items.follows(high, pivot) {
                high -= 1;
            }
            if high == low {
                break;
            }
            items.swap(low, high);
        }
        low += 1;
    }
    items.swap(pivot, low - 1);
    low - 1
}
