//! Cuts a graph down to the cards that a person can take in.

use std::hash::BuildHasher;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::card::{Card, Key, Row, Tag};
use crate::{
    graph::{Edge, Flags, Graph, Kind, Label, NodeId},
    report::words,
    zend::Color,
};

const MAX_VALUES: usize = 64;
/// How many more are drawn of the values that no variable reaches.
const MAX_STRAYS: usize = 12;
const MAX_HOLDERS: usize = 10;
/// A card with arrows, or with variables, folds above this many rows.
const MAX_ROWS: usize = 32;
/// An array of plain values folds above this many.
const MAX_PLAIN_ROWS: usize = 10;
/// How many rows are kept in the middle of a folded card, for each reason to keep one.
const MAX_PICKED_ROWS: usize = 4;
const MAX_TEXT: usize = 24;
const HOLDER_BIT: Key = 1 << 63;

/// What the teller of a story knows beyond the graph.
#[derive(Default)]
pub struct Emphasis {
    /// Slots that are not worth a row.
    pub hidden: FxHashSet<(NodeId, usize)>,
    /// The edges of large values that must not be folded away.
    pub changed: FxHashMap<NodeId, Vec<usize>>,
    /// Values to draw although no holder leads to them.
    pub strays: Vec<NodeId>,
}

pub struct Sketch<'a> {
    graph: &'a Graph,
    emphasis: &'a Emphasis,
    /// The values that get a card, in the order in which rows met them.
    values: IndexSet<NodeId, FxBuildHasher>,
    limit: usize,
}

impl<'a> Sketch<'a> {
    pub fn new(graph: &'a Graph, emphasis: &'a Emphasis) -> Self {
        Self { graph, emphasis, values: IndexSet::default(), limit: MAX_VALUES }
    }

    /// The holders, then the values, breadth first.
    pub fn cards(mut self) -> Vec<Card> {
        let mut cards = self.holders();
        let holders = cards.len();
        self.follow(&mut cards, holders);

        self.limit = self.values.len() + MAX_STRAYS;
        let mut strays = self.emphasis.strays.iter();
        while self.values.len() < self.limit
            && let Some(&stray) = strays.next()
        {
            self.values.insert(stray);
            self.follow(&mut cards, holders);
        }
        let left_out = strays.filter(|stray| !self.values.contains(*stray)).count() as u64;
        if left_out > 0 {
            let mut card = Card::holder(HOLDER_BIT, Kind::Holder, "held by no variable".into());
            card.rows.push(gap(left_out));
            cards.insert(holders, card);
        }
        cards
    }

    /// Adds a card for each value that has been met and has none yet.
    fn follow(&mut self, cards: &mut Vec<Card>, holders: usize) {
        while let Some(&id) = self.values.get_index(cards.len() - holders) {
            cards.push(self.value(id));
        }
    }

    fn holders(&mut self) -> Vec<Card> {
        let graph = self.graph;
        let mut ids = vec![NodeId::ROOT];
        let mut next = 0;
        while let Some(&id) = ids.get(next) {
            ids.extend(graph.edges(id).iter().filter(|edge| edge.label == Label::Part).map(|edge| edge.target));
            next += 1;
        }
        ids.retain(|&id| is_worth_a_card(graph, id, || self.slots(id).next().is_some()));

        // The ends of a deep stack say most: where it started and where it is now.
        let folded = ids.len().saturating_sub(MAX_HOLDERS);
        let gap = if folded > 1 { MAX_HOLDERS / 2..MAX_HOLDERS / 2 + folded } else { 0..0 };
        let mut namesakes = FxHashMap::<&[u8], u32>::default();
        let mut cards = Vec::new();
        for (position, &id) in ids.iter().enumerate() {
            let nth = namesakes.entry(graph.name(id)).and_modify(|count| *count += 1).or_default();
            if !gap.contains(&position) {
                let key = FxBuildHasher.hash_one((graph.name(id), *nth)) | HOLDER_BIT | 2;
                let rows = self.rows(id);
                cards.push(Card { rows, ..Card::holder(key, graph.node(id).kind, holder_title(graph, id)) });
            } else if position == gap.start {
                let title = format!("… {} more", words::number(folded as u64));
                cards.push(Card::holder(HOLDER_BIT | 1, Kind::Holder, title));
            }
        }
        cards
    }

    fn value(&mut self, id: NodeId) -> Card {
        let graph = self.graph;
        let node = graph.node(id);
        let content = content(graph, id);
        let rows = match words::literal(graph, content, MAX_TEXT) {
            Some(value) => vec![Row { value, ..Row::default() }],
            None => self.rows(content),
        };
        let title = match node.kind {
            Kind::Zval if content != id => format!("zval: {}", title(graph, content)),
            _ => title(graph, id),
        };
        Card {
            key: node.identity,
            kind: node.kind,
            title,
            refcount: (!node.flags.intersects(Flags::INTERNED | Flags::IMMUTABLE)).then_some(node.refcount),
            bytes: node.bytes,
            is_reference: node.kind == Kind::Reference || node.flags.contains(Flags::IS_REF),
            color: node.color,
            is_buffered: node.flags.contains(Flags::BUFFERED),
            rows,
            tags: tags(graph, id),
        }
    }

    /// The positions of the edges that stand for slots.
    fn slots(&self, id: NodeId) -> impl DoubleEndedIterator<Item = usize> + use<'a> {
        let (edges, hidden) = (self.graph.edges(id), &self.emphasis.hidden);
        let is_holder = matches!(self.graph.node(id).kind, Kind::Holder | Kind::Frame);
        (0..edges.len()).filter(move |&position| {
            !matches!(edges[position].label, Label::Part | Label::KeyString | Label::Weak(_))
                && !(is_holder && hidden.contains(&(id, position)))
        })
    }

    fn rows(&mut self, id: NodeId) -> Vec<Row> {
        let graph = self.graph;
        let edges = graph.edges(id);
        let slots: Vec<usize> = self.slots(id).collect();
        let mut rows = Vec::new();
        let mut next = 0;
        for index in self.unfolded(id, &slots) {
            match index - next {
                0 => {}
                1 => rows.push(self.row(edges[slots[next]])),
                skipped => rows.push(gap(skipped as u64)),
            }
            rows.push(self.row(edges[slots[index]]));
            next = index + 1;
        }
        let node = graph.node(id);
        if node.flags.contains(Flags::TRUNCATED) {
            rows.push(match node.kind {
                Kind::Array => gap(graph.detail(id).size.saturating_sub(slots.len() as u64)),
                _ => Row { aside: "…".into(), ..Row::default() },
            });
        }
        rows
    }

    /// Which of the slots keep their rows, in order.
    fn unfolded(&self, id: NodeId, slots: &[usize]) -> Vec<usize> {
        let (graph, count) = (self.graph, slots.len());
        let target = |index: usize| graph.edges(id)[slots[index]].target;
        let is_array = graph.node(id).kind == Kind::Array;
        let is_plain = || is_array && (0..count).all(|index| is_shown_in_place(graph, target(index)));
        if count <= MAX_PLAIN_ROWS || (count <= MAX_ROWS && !is_plain()) {
            return (0..count).collect();
        }
        let head = if is_array { MAX_PICKED_ROWS } else { MAX_ROWS / 2 };
        let changed = self.emphasis.changed.get(&id).into_iter().flatten();
        let is_bound = |&index: &usize| {
            let node = graph.node(target(index));
            node.refcount > 1 && (node.kind == Kind::Reference || node.flags.contains(Flags::IS_REF))
        };
        let mut kept: Vec<usize> = (0..head).chain(count - 2..count).collect();
        kept.extend(changed.filter_map(|position| slots.binary_search(position).ok()).take(MAX_PICKED_ROWS));
        kept.extend((head..count).filter(is_bound).take(MAX_PICKED_ROWS));
        kept.sort_unstable();
        kept.dedup();
        kept
    }

    fn row(&mut self, Edge { label, target }: Edge) -> Row {
        let graph = self.graph;
        let node = graph.node(target);
        let mut row = Row { label: words::slot(graph, label, MAX_TEXT), ..Row::default() };
        if is_shown_in_place(graph, target) {
            row.value = words::literal(graph, target, MAX_TEXT).unwrap_or_else(|| "[]".into());
            match node.kind {
                Kind::String => row.aside = "interned".into(),
                Kind::Array => row.aside = "immutable".into(),
                _ => {}
            }
        } else if self.values.len() < self.limit || self.values.contains(&target) {
            self.values.insert(target);
            row.aside = type_name(node.kind).into();
            row.target = Some(node.identity);
        } else {
            let content = content(graph, target);
            row.value = words::literal(graph, content, MAX_TEXT).unwrap_or_else(|| title(graph, content));
            row.aside = "not drawn".into();
        }
        row
    }
}

fn gap(slots: u64) -> Row {
    Row { aside: format!("… {} more", words::number(slots)), ..Row::default() }
}

fn is_worth_a_card(graph: &Graph, id: NodeId, has_slots: impl Fn() -> bool) -> bool {
    let is_call = graph.node(id).kind == Kind::Frame && !matches!(graph.name(id), b"" | b"{main}");
    is_call || graph.name(id) == b"globals" || has_slots()
}

fn holder_title(graph: &Graph, id: NodeId) -> String {
    let name = words::shortened(graph.name(id), 2 * MAX_TEXT);
    match graph.node(id).kind {
        _ if name.is_empty() => "variables".into(),
        Kind::Frame if !name.ends_with([')', '}']) => name + "()",
        _ => name,
    }
}

/// Scalars live in their zval. Interned strings and `[]` do not, but who shares them makes no difference.
fn is_shown_in_place(graph: &Graph, id: NodeId) -> bool {
    let node = graph.node(id);
    match node.kind {
        Kind::Null | Kind::Bool | Kind::Int | Kind::Float => true,
        Kind::String => node.flags.contains(Flags::INTERNED),
        Kind::Array => node.flags.contains(Flags::IMMUTABLE) && graph.detail(id).size == 0,
        _ => false,
    }
}

/// A zval of PHP 5 owns its string or array, so the two share a card.
fn content(graph: &Graph, id: NodeId) -> NodeId {
    match graph.edges(id) {
        [edge] if graph.node(id).kind == Kind::Zval => match graph.node(edge.target).kind {
            Kind::Object | Kind::Resource => id,
            _ => edge.target,
        },
        _ => id,
    }
}

fn type_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Holder | Kind::Frame => "holder",
        Kind::Null => "null",
        Kind::Bool => "bool",
        Kind::Int => "int",
        Kind::Float => "float",
        Kind::String => "string",
        Kind::Array => "array",
        Kind::Object => "object",
        Kind::Resource => "resource",
        Kind::Reference => "reference",
        Kind::Zval => "zval",
    }
}

fn title(graph: &Graph, id: NodeId) -> String {
    let (kind, size) = (graph.node(id).kind, graph.detail(id).size);
    match kind {
        Kind::String | Kind::Array => format!("{}({size})", type_name(kind)),
        Kind::Object | Kind::Resource => format!("{} #{size}", words::class_name(graph.name(id))),
        _ => type_name(kind).into(),
    }
}

fn tags(graph: &Graph, id: NodeId) -> Vec<Tag> {
    let node = graph.node(id);
    let mut tags = Vec::new();
    if node.kind == Kind::Zval {
        tags.push(Tag::plain(format!("is_ref = {}", u8::from(node.flags.contains(Flags::IS_REF)))));
    }
    let named = [
        (Flags::IMMUTABLE, "immutable"),
        (Flags::PERSISTENT, "persistent"),
        (Flags::WEAKLY_REFERENCED, "weakly referenced"),
    ];
    tags.extend(named.into_iter().filter(|(flag, _)| node.flags.contains(*flag)).map(|(_, name)| Tag::plain(name)));
    if node.kind == Kind::Reference && graph.detail(id).size > 0 {
        tags.push(Tag::plain("typed"));
    }
    let color: &str = node.color.into();
    let text = match (node.color, node.flags.contains(Flags::BUFFERED)) {
        (Color::Black, false) => return tags,
        (_, true) => format!("{color}, in root buffer"),
        (_, false) => color.into(),
    };
    tags.push(Tag { text, color: Some(node.color) });
    tags
}
