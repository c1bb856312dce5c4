//! Looks for the other holder of a value that is being copied: breadth first from the roots, within a budget.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{Source, hooks::Step, replacement::carry};
use crate::{
    copies::{Search, Sharer},
    engine::{
        edges::{self, Holder, Place, Sink, roots},
        export::unwind_on_bailout,
        slot::Resolver,
        sys,
        view::{Frame, Object, Value, Zval},
        walk::{self, Link},
    },
    graph::{NodeId, path::ShortestPaths, text::printable},
};

/// Larger arrays wait until nothing else is left, so that one of them cannot use up the budget.
const LARGE_ARRAY: u32 = 1024;

#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub source: Source,
    /// The slot being written, if it still holds the value.
    pub own_slot: Option<Zval<'a>>,
}

pub fn search(innermost: Frame, wanted: Wanted, is_literal: bool, budget: u64) -> Search {
    let is_only_other = wanted.source.refcount.is_none_or(|refcount| refcount <= 2);
    let is_carry = wanted.own_slot.is_some() && wanted.own_slot == carry(innermost);
    if is_literal && is_only_other {
        return Search { sharer: Some(Sharer::Literal), edges_seen: 0 };
    }
    // It keeps the carry in a C variable, which no edge leads to.
    if is_carry {
        return Search { sharer: Some(Sharer::Function("array_reduce".into())), edges_seen: 0 };
    }
    // The temporary is about to be used up, so the frame no longer lists it.
    if is_only_other && is_being_assigned(innermost, wanted.source.address) {
        return Search { sharer: Some(Sharer::Assigned), edges_seen: 0 };
    }
    let mut finder = Finder {
        address: wanted.source.address,
        skips_property_tables: wanted.own_slot.is_none(),
        budget,
        current: ROOT,
        ..Finder::default()
    };
    let hidden = wanted.own_slot.map(Hidden::new);
    // Asking an extension's object for its edges can allocate, and so reach `memory_limit`.
    unwind_on_bailout(|| {
        roots::script(Some(innermost), true, roots::Declared::InThisRequest, &mut finder);
        finder.expand();
    });
    drop(hidden);
    let sharer = finder.found.map(|last| name(finder.chain(last), innermost, wanted));
    Search { sharer: sharer.or(is_literal.then_some(Sharer::Literal)), edges_seen: finder.seen }
}

/// `$a['previous'] = $a`
fn is_being_assigned(frame: Frame, address: u64) -> bool {
    let op = Resolver::new(frame).and_then(|resolver| resolver.past_and_future().1.first());
    let step = op.map(|op| Step { frame, op }).filter(|step| step.opcode() == sys::ZEND_ASSIGN_DIM);
    let value = step.filter(|step| step.assigned().is(sys::IS_TMP_VAR | sys::IS_VAR)).and_then(Step::assigned_value);
    value.and_then(|value| value.value().header()).is_some_and(|header| header.address() == address)
}

/// Makes a slot look undefined for a while: edges tell their values, but not their slots.
struct Hidden<'a>(Zval<'a>, u32);

impl<'a> Hidden<'a> {
    fn new(slot: Zval<'a>) -> Self {
        let hidden = Self(slot, slot.type_info());
        // SAFETY: a slot that holds a counted value belongs to this request, and no PHP code runs until the drop.
        unsafe { (*slot.as_ptr()).u1.type_info = sys::IS_UNDEF };
        hidden
    }
}

impl Drop for Hidden<'_> {
    fn drop(&mut self) {
        // SAFETY: puts back what `new` took.
        unsafe { (*self.0.as_ptr()).u1.type_info = self.1 };
    }
}

const ROOT: usize = usize::MAX;

struct Visit<'a> {
    parent: usize,
    place: Place<'a>,
    target: Link<'a>,
}

#[derive(Default)]
struct Finder<'a> {
    address: u64,
    /// A write to a property has no slot to hide: the object itself holds the table.
    skips_property_tables: bool,
    budget: u64,
    seen: u64,
    visits: Vec<Visit<'a>>,
    current: usize,
    small: VecDeque<usize>,
    large: VecDeque<usize>,
    known: FxHashSet<u64>,
    found: Option<usize>,
}

impl<'a> Finder<'a> {
    fn visit(&mut self, place: Place<'a>, target: Link<'a>) -> usize {
        self.visits.push(Visit { parent: self.current, place, target });
        self.visits.len() - 1
    }

    fn expand(&mut self) {
        while !self.is_full()
            && let Some(next) = self.small.pop_front().or_else(|| self.large.pop_front())
            && let Link::Value(value) = self.visits[next].target
        {
            self.current = next;
            edges::of(value, self);
        }
    }

    /// From the root on.
    fn chain(&self, last: usize) -> Vec<(Place<'a>, Link<'a>)> {
        let visits = std::iter::successors(self.visits.get(last), |visit| self.visits.get(visit.parent));
        let mut chain: Vec<_> = visits.map(|visit| (visit.place, visit.target)).collect();
        chain.reverse();
        chain
    }
}

impl<'a> Sink<'a> for Finder<'a> {
    #[inline]
    fn edge(&mut self, place: Place<'a>, value: Value<'a>) {
        self.seen += 1;
        let Some(header) = value.header().filter(|_| !self.is_full() && !matches!(place, Place::Weak(_))) else {
            return;
        };
        if header.address() == self.address {
            if !(self.skips_property_tables && matches!(place, Place::Internal("properties"))) {
                self.found = Some(self.visit(place, Link::Value(value)));
            }
            return;
        }
        let is_leaf = header.is_immutable() || matches!(value, Value::String(_));
        // `$this` is not always counted, so an object may be met twice whatever its count.
        let may_be_known = header.refcount() > 1 || matches!(value, Value::Object(_));
        if is_leaf || (may_be_known && !self.known.insert(header.address())) {
            return;
        }
        let visit = self.visit(place, Link::Value(value));
        match value {
            Value::Array(array) if array.used() > LARGE_ARRAY => self.large.push_back(visit),
            // A reference is no step further away.
            Value::Reference(_) => self.small.push_front(visit),
            _ => self.small.push_back(visit),
        }
    }

    fn holder(&mut self, place: Place<'a>, holder: Holder<'a>, fill: impl FnOnce(&mut Self)) {
        if !self.is_full() {
            let inner = self.visit(place, Link::Holder(holder));
            let outer = std::mem::replace(&mut self.current, inner);
            fill(self);
            self.current = outer;
        }
    }

    fn is_full(&self) -> bool {
        self.found.is_some() || self.seen > self.budget
    }
}

fn name(chain: Vec<(Place, Link)>, innermost: Frame, wanted: Wanted) -> Sharer {
    match chain[..] {
        [.., (Place::Loop(line), _)] => return Sharer::Loop(line),
        [.., (_, Link::Holder(Holder::Frame(frame))), (Place::Argument(_), _)] if frame.op_array().is_none() => {
            let mut name = Vec::new();
            frame.function().inspect(|function| function.write_name(&mut name));
            return Sharer::Function(printable(&name));
        }
        _ => {}
    }
    // Which object it is changes from copy to copy, so the name starts at the class of the last one.
    let as_plain_object = |(_, link): &(Place, Link<'_>)| match *link {
        Link::Value(Value::Object(object)) if is_named_by_class(object) => Some(printable(object.class().short_name())),
        _ => None,
    };
    let last_object = chain.iter().enumerate().rev().find_map(|(index, link)| Some((index, as_plain_object(link)?)));
    let (start, class) = last_object.unwrap_or_default();
    let graph = walk::chain(&chain[start..]);
    let path = class + &ShortestPaths::new(&graph).describe(&graph, NodeId(graph.node_count() as u32 - 1));
    if is_parameter(innermost, wanted) { Sharer::Caller(path) } else { Sharer::Path(path) }
}

fn is_named_by_class(object: Object) -> bool {
    object.closure_function().is_none() && object.as_generator().is_none()
}

/// Whether the slot being written is a parameter that was passed by value.
fn is_parameter(innermost: Frame, wanted: Wanted) -> bool {
    let count = innermost.function().map_or(0, |function| function.parameter_count() as usize);
    innermost.variables().take(count).any(|(_, slot)| Some(slot) == wanted.own_slot)
}
