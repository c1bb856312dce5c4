//! Adds up the copies of a trace by the line that made them.
#![forbid(unsafe_code)]

mod cause;

use bstr::BString;
pub use cause::{Cause, Sharer};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Array,
    String,
}

/// One copy, measured before the write.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub file: &'a [u8],
    pub line: u32,
    pub function: &'a [u8],
    pub kind: Kind,
    pub cause: Cause,
    pub elements: u64,
    pub bytes: u64,
}

#[derive(Clone, Debug)]
pub struct Site {
    pub file: BString,
    pub line: u32,
    pub function: BString,
    pub kind: Kind,
    pub cause: Cause,
    pub count: u64,
    pub elements: u64,
    pub bytes: u64,
    pub shared_with: Option<Sharer>,
    sizes: Sizes,
    /// What `bytes` must reach before the other holder is looked for again.
    next_search: u64,
    /// The budget of the last search, if it found nothing.
    failed_budget: u64,
}

/// How the sizes of a site's copies have gone.
#[derive(Clone, Copy, Debug, Default)]
struct Sizes {
    last: u64,
    largest: u64,
    records: u64,
    rises: u64,
    falls: u64,
}

impl Site {
    /// Whether its copies keep growing: in one run, or in several that start again. Random sizes seldom set records.
    pub fn is_quadratic(&self) -> bool {
        let Sizes { records, rises, falls, .. } = self.sizes;
        (records >= 8 && 2 * records >= self.count) || (records >= 32 && rises >= 4 * falls)
    }

    pub fn remedy(&self) -> Option<&'static str> {
        cause::remedy(self.cause, self.shared_with.as_ref())
    }

    fn add(&mut self, event: &Event) {
        self.count += 1;
        self.elements += event.elements;
        self.bytes += event.bytes;
        let sizes = &mut self.sizes;
        sizes.records += u64::from(event.elements > sizes.largest);
        sizes.rises += u64::from(event.elements > sizes.last);
        sizes.falls += u64::from(event.elements < sizes.last);
        (sizes.last, sizes.largest) = (event.elements, sizes.largest.max(event.elements));
    }
}

/// The result of looking for the other holder.
pub struct Search {
    pub sharer: Option<Sharer>,
    pub edges_seen: u64,
}

/// Edges that a trace may look at however little it copies.
const FREE_EDGES: u64 = 2_000_000;
/// Beyond those, looking at an edge is paid for by copying this many bytes, which takes several times as long.
const BYTES_PER_EDGE: u64 = 256;
/// Starting a search costs about as much as this many edges.
const EDGES_TO_START: u64 = 4_000;
/// A site that has copied less gets only a glance at the nearest holders.
const BYTES_THAT_MATTER: u64 = 4096;

#[derive(Default)]
pub struct Trace {
    sites: Vec<Site>,
    by_line: FxHashMap<(u32, usize), SmallVec<[u32; 2]>>,
    bytes: u64,
    edges_seen: u64,
    trivial_count: u64,
}

impl Trace {
    /// Counts a first write to an empty array or a small literal.
    pub fn add_trivial(&mut self) {
        self.trivial_count += 1;
    }

    /// `search` may be called, with a number of edges, at a site's first copy and each time that its bytes quadruple.
    pub fn add(&mut self, event: &Event, search: impl FnOnce(u64) -> Search) {
        self.bytes += event.bytes;
        let allowance = (FREE_EDGES + self.bytes / BYTES_PER_EDGE).saturating_sub(self.edges_seen);
        let site = self.site(event);
        site.add(event);
        if !event.cause.is_separation() || site.bytes < site.next_search {
            return;
        }
        // Small sites leave half of the allowance to those that matter.
        let budget = match site.bytes {
            ..BYTES_THAT_MATTER => allowance.saturating_sub(FREE_EDGES / 2).min(EDGES_TO_START),
            bytes => (allowance / 2).min(64 * bytes),
        };
        // A search starts from the roots again, so it is only worth repeating with much more to spend.
        if budget >= EDGES_TO_START.max(2 * site.failed_budget) {
            let found = search(budget);
            site.failed_budget = if found.sharer.is_some() { 0 } else { budget };
            if let Some(sharer) = found.sharer {
                site.shared_with = Some(sharer);
            }
            site.next_search = site.bytes * 4;
            self.edges_seen += EDGES_TO_START + found.edges_seen;
        }
    }

    fn site(&mut self, event: &Event) -> &mut Site {
        let candidates = self.by_line.entry((event.line, event.file.len())).or_default();
        let known = candidates.iter().copied().find(|&index| {
            let site = &self.sites[index as usize];
            (site.kind, site.cause) == (event.kind, event.cause)
                && site.function == event.function
                && site.file == event.file
        });
        let index = known.unwrap_or_else(|| {
            candidates.push(self.sites.len() as u32);
            self.sites.push(Site {
                file: event.file.into(),
                line: event.line,
                function: event.function.into(),
                kind: event.kind,
                cause: event.cause,
                count: 0,
                elements: 0,
                bytes: 0,
                shared_with: None,
                sizes: Sizes::default(),
                next_search: 0,
                failed_budget: 0,
            });
            self.sites.len() as u32 - 1
        });
        &mut self.sites[index as usize]
    }

    pub fn finish(mut self) -> Report {
        self.sites.sort_by_key(|site| std::cmp::Reverse(site.bytes));
        let count = self.sites.iter().map(|site| site.count).sum();
        Report { sites: self.sites, count, bytes: self.bytes, trivial_count: self.trivial_count }
    }
}

pub struct Report {
    /// Most bytes first.
    pub sites: Vec<Site>,
    pub count: u64,
    pub bytes: u64,
    /// First writes to empty arrays and small literals, which belong to no site.
    pub trivial_count: u64,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn event(line: u32, elements: u64) -> Event<'static> {
        let (kind, cause) = (Kind::Array, Cause::ElementWrite);
        Event { file: b"a.php", line, function: b"f", kind, cause, elements, bytes: 16 * elements }
    }

    fn is_quadratic(sizes: impl Iterator<Item = u64>) -> bool {
        let mut trace = Trace::default();
        sizes.for_each(|size| trace.add(&event(1, size), |_| Search { sharer: None, edges_seen: 0 }));
        trace.finish().sites[0].is_quadratic()
    }

    #[test]
    fn only_sizes_that_keep_growing_are_quadratic() {
        assert!(is_quadratic(1000..1010));
        assert!(is_quadratic((0..5000).map(|step| step % 100 + 1)));
        assert!(!is_quadratic(std::iter::repeat_n(1000, 50)));
        assert!(!is_quadratic((0..5000).map(|step| step % 10 + 1)));
        assert!(!is_quadratic((0..50_000_u64).map(|step| step.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 44)));
    }

    #[test]
    fn searches_that_find_nothing_stay_within_the_allowance() {
        let (mut trace, mut seen) = (Trace::default(), 0);
        for line in (0..1000).cycle().take(100_000) {
            trace.add(&event(line, 1000), |budget| {
                seen += budget;
                Search { sharer: None, edges_seen: budget }
            });
        }
        assert!(seen > 0 && seen <= FREE_EDGES + trace.bytes / BYTES_PER_EDGE);
        assert_eq!(trace.finish().sites.len(), 1000);
    }
}
