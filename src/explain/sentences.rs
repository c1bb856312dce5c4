//! Says why things changed.

use super::{
    findings::{Copy, Finding, Memory},
    story::Topic,
    survey::{Slot, Survey, code},
};
use crate::{
    graph::{Flags, Kind, Label, NodeId},
    report::{
        diagram,
        words::{counted, number, size},
    },
    zend::sizes,
};

const MAX_NAMES: usize = 3;

pub const OVERFLOW: &str = "The result did not fit in an integer, so it overflowed to a float, \
    which has only 53 bits of precision. PHP gives no warning.";

pub struct Speaker<'a> {
    pub before: &'a Survey,
    pub after: &'a Survey,
    pub memory: &'a Memory,
    /// How many calls deep the statement runs.
    pub depth: usize,
    pub is_collecting: bool,
    pub is_shutting_down: bool,
}

impl Speaker<'_> {
    pub fn say(&self, finding: &Finding) -> (Topic, String) {
        let (topic, text) = match *finding {
            Finding::Created { value, parts, bytes } => (Topic::New, self.created(value, parts, bytes)),
            Finding::Adopted { value } => (Topic::Share, self.adopted(value)),
            Finding::Copied(ref copy) => self.copied(copy),
            Finding::Shared { value, ref gained } => self.shared(value, gained),
            Finding::Released { value, ref lost, is_buffered } => self.released(value, lost, is_buffered),
            Finding::Moved { value, ref gained, ref lost, is_buffered } => {
                let (from, to) = (self.list(self.before, lost), self.list(self.after, gained));
                let buffered = if is_buffered { " On the way it was buffered as a possible root." } else { "" };
                (
                    Topic::Share,
                    format!(
                        "{} passed from {from} to {to}: nothing was copied.{buffered}",
                        self.the(self.after, value)
                    ),
                )
            }
            Finding::Buffered { value } => (Topic::Root, self.buffered(value)),
            Finding::Freed { value, parts, bytes } => (Topic::Free, self.freed(value, parts, bytes)),
            Finding::Wrapped { reference } => (Topic::Reference, self.wrapped(reference)),
            Finding::LoopBound { reference } => {
                let how = if self.is_zval(reference) { "one zval, with `is_ref` set" } else { "one reference" };
                (Topic::Reference, format!("the `foreach` makes {} {how}.", self.holders(reference)))
            }
            Finding::Unwrapped { reference } => {
                let last = self.holders(reference);
                (
                    Topic::Reference,
                    format!("only {last} is left, so PHP 5 cleared `is_ref`: it is a plain value again."),
                )
            }
            Finding::WroteThrough { reference, is_gone } => {
                let (survey, are) = if is_gone { (self.before, "were") } else { (self.after, "are") };
                let holders = survey.holders(reference);
                let (names, all) = (self.list(survey, &holders), if holders.len() == 2 { "both" } else { "them all" });
                (Topic::Write, format!("{names} {are} bound by reference, so the write changed {all}."))
            }
            Finding::Leftover { reference, variable, line } => (Topic::Trap, self.leftover(reference, variable, line)),
            Finding::Carried { reference } => (Topic::Trap, self.carried(reference)),
            Finding::Destructing { object } => (Topic::Free, self.destructing(object)),
            Finding::Overflowed => (Topic::Trap, OVERFLOW.into()),
            Finding::Collected { count } => {
                (Topic::Collector, format!("the collector is done, and reports {} collected.", number(count.into())))
            }
        };
        (topic, capitalised(text))
    }

    /// For a value whose slots changed with nothing else to report.
    pub fn changed_in_place(&self, value: NodeId) -> Option<String> {
        let node = self.after.graph.node(value);
        let text = match node.kind {
            Kind::Object if node.refcount > 1 => {
                format!("an object is a handle: the write copied nothing, and shows through {}.", self.holders(value))
            }
            Kind::Array | Kind::String | Kind::Zval if node.refcount == 1 => {
                format!("{} has one holder, so the write changed it in place.", self.located(self.after, value))
            }
            _ => return None,
        };
        Some(capitalised(text))
    }

    fn created(&self, value: NodeId, parts: u64, bytes: u64) -> String {
        let graph = &self.after.graph;
        let what = match graph.node(value).kind {
            Kind::Object => format!("object, {}", self.the(self.after, value)),
            Kind::Array => format!("array of {}", counted(graph.detail(value).size, "element")),
            Kind::Zval => "zval on the heap".into(),
            kind => diagram::type_name(kind).into(),
        };
        let parts =
            if parts > 0 { format!(", with {} inside", counted(parts, "more new value")) } else { String::new() };
        // An internal class may allocate more than the model knows of.
        let is_measured = bytes > 0 && parts.is_empty() && matches!(graph.node(value).kind, Kind::Array | Kind::String);
        let cost = if is_measured { format!(" ({})", size(bytes)) } else { String::new() };
        let holders = self.after.holders(value);
        let mut text = match holders.len() {
            0 => format!("there is a new {what}{cost}{parts}."),
            count => {
                format!("{} {} at a new {what}{cost}{parts}.", self.list(self.after, &holders), verb(count, "point"))
            }
        };
        if graph.node(value).flags.contains(Flags::BUFFERED) {
            text += " A temporary hold on it has already ended, so it is buffered as a possible root.";
        }
        text
    }

    fn adopted(&self, value: NodeId) -> String {
        let node = self.after.graph.node(value);
        let holders = self.after.holders(value);
        format!(
            "{} {} at {} that the compiler built. The compiled code keeps its own hold, so the count is {}.",
            self.list(self.after, &holders),
            verb(holders.len(), "point"),
            if node.kind == Kind::Array { "an array" } else { "a string" },
            node.refcount,
        )
    }

    fn copied(&self, copy: &Copy) -> (Topic, String) {
        let after = self.after;
        let (original, duplicate) = (after.find(copy.original), after.find(copy.copy));
        let writer = duplicate.and_then(|id| after.parent(id)).map(|slot| match after.label(slot) {
            Label::Referent if after.holders(slot.0).len() > 1 => format!("the value of {}", self.holders(slot.0)),
            _ => after.name(slot, self.depth),
        });
        let content = duplicate.or(original).map_or(copy.kind, |id| after.graph.node(after.referent(id)).kind);
        let amount = match content {
            Kind::Array => format!("{} ({})", counted(copy.elements, "element"), size(copy.bytes)),
            Kind::String => format!("a string of {}", counted(copy.elements, "byte")),
            _ => "the zval".into(),
        };
        let writer = writer.unwrap_or_else(|| "a value".into());
        let others = original.map(|id| after.holders(id)).unwrap_or_default();
        let is_uncounted = |id| after.graph.node(id).flags.contains(Flags::IMMUTABLE);
        let with = self.list(after, &others);

        let text = if self.before.find(copy.copy).is_some() {
            format!("{writer} is a reference, which in PHP 5 cannot share a zval, so the assignment copied {amount}.")
        } else if duplicate.is_some_and(|id| after.is_reference(id)) && !others.is_empty() {
            format!(
                "{writer} shared a zval with {with} by value. In PHP 5 one zval cannot also be a reference, \
                so `&` copied {amount} before any write."
            )
        } else if original.is_some_and(|id| after.is_reference(id)) {
            format!(
                "the zval of {with} has `is_ref` set. PHP 5 cannot also share it by value, \
                so it copied {amount} for {writer} before any write."
            )
        } else if content == Kind::Array && copy.elements == 0 && original.is_none_or(is_uncounted) {
            return (Topic::New, format!("{writer} was the immutable `[]`, so the write gave it an array of its own."));
        } else if others.is_empty() {
            let was_literal = self.before.find(copy.original).is_some_and(|id| self.memory.is_literal(self.before, id));
            let state = match was_literal {
                true => "was shared with the compiled code, which keeps its literals",
                false if copy.kind == Kind::String && self.before.find(copy.original).is_none() => {
                    "was interned or shared"
                }
                false => "was shared",
            };
            format!("{writer} {state}, so the write copied {amount}.")
        } else {
            let since = copy.since.map(|line| format!(" since line {line}")).unwrap_or_default();
            // The others may have come later.
            let shared = if others.len() > 1 && copy.since.is_some() {
                format!("{since}, with {with}")
            } else {
                format!(" with {with}{since}")
            };
            format!("{writer} was shared{shared}, so the write copied {amount}.")
        };
        (Topic::Copy, text)
    }

    fn shared(&self, value: NodeId, gained: &[Slot]) -> (Topic, String) {
        let after = self.after;
        let node = after.graph.node(value);
        let mut others = after.holders(value);
        let mut newcomers = gained.iter().peekable();
        others.retain(|slot| newcomers.next_if_eq(&slot).is_none());
        let (new, count) = (self.list(after, gained), node.refcount);
        let with = if others.is_empty() { String::new() } else { format!(" with {}", self.list(after, &others)) };
        let (the, share) = (self.the(after, value), verb(gained.len(), "share"));
        if after.is_reference(value) {
            return (Topic::Reference, format!("{new} now {share} {the}{with}: its count rose to {count}."));
        }
        (Topic::Share, format!("{new} {share} {the}{with}: nothing was copied, and the count rose to {count}."))
    }

    fn released(&self, value: NodeId, lost: &[Slot], is_buffered: bool) -> (Topic, String) {
        let after = self.after;
        let (node, the) = (after.graph.node(value), self.the(after, value));
        let mut text = match lost {
            [] => format!("{} lost a holder", self.located(after, value)),
            _ if matches!(node.kind, Kind::Array | Kind::String) => {
                format!("{} let go of {}", self.list(self.before, lost), self.located(after, value))
            }
            _ => format!("{} let go of {the}", self.list(self.before, lost)),
        };
        text += &format!(": its count fell to {}", node.refcount);
        let mut topic = Topic::Release;
        if is_buffered {
            topic = Topic::Root;
            text += ", so it is buffered as a possible root.";
        } else if node.kind == Kind::Reference && node.refcount == 1 {
            text += &format!(". PHP 8 keeps the reference, although only {} holds it.", self.holders(value));
        } else {
            text += ".";
        }
        if !after.is_reachable(value) && self.memory.is_literal(after, value) {
            text += " The compiled code still holds it.";
        } else if !self.is_collecting && after.is_held_by_cycle(value) {
            text += " No variable leads to it now, but a cycle holds it, so only the collector can free it.";
        }
        (topic, text)
    }

    fn buffered(&self, value: NodeId) -> String {
        let is_wrapped = self.after.holders(value).iter().any(|&slot| self.after.label(slot) == Label::Referent);
        let cause = if is_wrapped { "it, or on the reference around it," } else { "it" };
        let subject = self.located(self.after, value);
        format!("{subject} is buffered as a possible root: a hold on {cause} ended without freeing it.")
    }

    fn freed(&self, value: NodeId, parts: u64, bytes: u64) -> String {
        let kind = self.before.graph.node(value).kind;
        let cost = match kind {
            Kind::Array | Kind::String | Kind::Reference if parts == 0 && bytes > 0 => format!(" ({})", size(bytes)),
            _ if parts > 0 => format!(", with {} that only it held", counted(parts, "value")),
            _ => String::new(),
        };
        let (the, holder) = (self.the(self.before, value), self.before.parent(value).filter(|_| kind != Kind::Object));
        match holder.map(|slot| self.before.name(slot, self.depth)) {
            _ if self.before.graph.node(value).flags.contains(Flags::DESTRUCTED) => {
                format!("{the} has had its destructor and nothing holds it, so it was freed{cost}.")
            }
            Some(holder) => format!("{the} that {holder} held has no holder left, so it was freed at once{cost}."),
            None => format!("{the} has no holder left, so it was freed at once{cost}."),
        }
    }

    fn wrapped(&self, reference: NodeId) -> String {
        let after = self.after;
        let (holders, count) = (self.holders(reference), after.holders(reference).len());
        if self.is_zval(reference) {
            return format!("{holders} {} one zval, now with `is_ref` set.", verb(count, "hold"));
        }
        let bytes = size(sizes::REFERENCE);
        let mut text =
            format!("the value moved into a new reference ({bytes}), which {holders} {}.", verb(count, "hold"));
        let value = after.referent(reference);
        let others: Vec<_> = after.holders(value).into_iter().filter(|slot| slot.0 != reference).collect();
        let node = after.graph.node(value);
        if matches!(node.kind, Kind::Array | Kind::String) && node.refcount > 1 && !others.is_empty() {
            let the = capitalised(self.the(after, value));
            text += &format!(" {the} inside is still shared with {}: nothing was copied.", self.list(after, &others));
        }
        text
    }

    fn leftover(&self, reference: NodeId, variable: Slot, line: u32) -> String {
        let others: Vec<_> = self.after.holders(reference).into_iter().filter(|&slot| slot != variable).collect();
        format!(
            "{} is still bound to {}, left over from the `foreach` by reference on line {line}, \
            so this write changed both. Unset the variable after that loop.",
            self.after.name(variable, self.depth),
            self.list(self.after, &others),
        )
    }

    fn carried(&self, reference: NodeId) -> String {
        let holders = self.holders(reference);
        format!(
            "a copy keeps the references in an array: {holders} are bound together, and a write to one changes all."
        )
    }

    fn destructing(&self, object: NodeId) -> String {
        let the = self.the(self.after, object);
        let cause = match (self.is_collecting, self.is_shutting_down) {
            (true, _) => format!("{the} is garbage, so the collector runs its destructor first."),
            (_, true) => format!("{the} is still alive at the end, so its destructor runs now."),
            _ => format!("{the} lost its last holder, so its destructor runs at once."),
        };
        cause + " The engine and `$this` hold it meanwhile."
    }

    fn is_zval(&self, id: NodeId) -> bool {
        self.after.graph.node(id).kind == Kind::Zval
    }

    /// `the array`, `` `stdClass #1` ``
    fn the(&self, survey: &Survey, id: NodeId) -> String {
        match survey.graph.node(id).kind {
            Kind::Object => code(&diagram::title(&survey.graph, id)),
            kind => format!("the {}", diagram::type_name(kind)),
        }
    }

    /// ``the array of `$a` ``
    fn located(&self, survey: &Survey, id: NodeId) -> String {
        match survey.parent(id).filter(|_| survey.graph.node(id).kind != Kind::Object) {
            Some(slot) => format!("{} of {}", self.the(survey, id), survey.name(slot, self.depth)),
            None => self.the(survey, id),
        }
    }

    fn holders(&self, value: NodeId) -> String {
        self.list(self.after, &self.after.holders(value))
    }

    /// `` `$a`, `$b` and `$c` ``
    fn list(&self, survey: &Survey, slots: &[Slot]) -> String {
        let named = if slots.len() > MAX_NAMES + 1 { MAX_NAMES } else { slots.len() };
        let mut names: Vec<_> = slots[..named].iter().map(|&slot| survey.name(slot, self.depth)).collect();
        names.dedup();
        if named < slots.len() {
            names.push(counted((slots.len() - named) as u64, "other"));
        }
        enumerated(names).unwrap_or_else(|| "a holder that is not drawn".into())
    }
}

/// `a, b and c`
pub fn enumerated(mut items: Vec<String>) -> Option<String> {
    let last = items.pop()?;
    Some(if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) })
}

fn verb(subjects: usize, stem: &str) -> String {
    format!("{stem}{}", if subjects > 1 { "" } else { "s" })
}

fn capitalised(mut text: String) -> String {
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}
