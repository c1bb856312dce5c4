//! Cuts a graph down to the cards that a person can take in.

use std::hash::{BuildHasher, Hash};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{
    caption::{content, function_title, is_call, is_shown_in_place, tags, title, type_name},
    card::{Card, Key, Row},
};
use crate::{
    graph::{Edge, Flags, Graph, Kind, Label, NodeId, holder},
    report::words,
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
    values: IndexMap<NodeId, Key, FxBuildHasher>,
    limit: usize,
}

impl<'a> Sketch<'a> {
    pub fn new(graph: &'a Graph, emphasis: &'a Emphasis) -> Self {
        Self { graph, emphasis, values: IndexMap::default(), limit: MAX_VALUES }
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
            self.values.insert(stray, self.graph.node(stray).identity);
            self.follow(&mut cards, holders);
        }
        let left_out = strays.filter(|stray| !self.values.contains_key(*stray)).count() as u64;
        if left_out > 0 {
            let mut card = Card::holder(holder_key("strays"), Kind::Holder, "held by no variable".into());
            card.rows.push(gap(left_out));
            cards.insert(holders, card);
        }
        cards
    }

    /// Adds a card for each value that has been met and has none yet.
    fn follow(&mut self, cards: &mut Vec<Card>, holders: usize) {
        while let Some((&id, &key)) = self.values.get_index(cards.len() - holders) {
            cards.push(self.value(id, key));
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
        ids.retain(|&id| {
            is_call(graph, id) || graph.name(id) == holder::GLOBALS.as_bytes() || self.slots(id).next().is_some()
        });
        // The stack comes last, so that it can grow.
        ids.sort_by_key(|&id| graph.node(id).kind == Kind::Frame);

        // The ends of a deep stack say most: where it started and where it is now.
        let folded = ids.len().saturating_sub(MAX_HOLDERS);
        let gap = if folded > 1 { MAX_HOLDERS / 2..MAX_HOLDERS / 2 + folded } else { 0..0 };
        let mut namesakes = FxHashMap::<(Kind, &[u8]), u32>::default();
        let mut cards = Vec::new();
        for (position, &id) in ids.iter().enumerate() {
            let name = (graph.node(id).kind, graph.name(id));
            let nth = namesakes.entry(name).and_modify(|count| *count += 1).or_default();
            if !gap.contains(&position) {
                let key = holder_key((name, *nth));
                let rows = self.rows(id);
                cards.push(Card { rows, ..Card::holder(key, name.0, self.holder_title(id)) });
            } else if position == gap.start {
                let title = format!("… {} more", words::number(folded as u64));
                cards.push(Card::holder(holder_key("folded"), Kind::Holder, title));
            }
        }
        cards
    }

    fn holder_title(&self, id: NodeId) -> String {
        let graph = self.graph;
        let lists_it = |list: &Edge| {
            graph.name(list.target) == holder::STATIC_VARIABLES.as_bytes()
                && graph.edges(list.target).iter().any(|edge| edge.target == id)
        };
        let is_statics = graph.node(id).kind == Kind::Holder && graph.edges(NodeId::ROOT).iter().any(lists_it);
        if is_statics { format!("static in {}", function_title(graph, id)) } else { title(graph, id) }
    }

    fn value(&mut self, id: NodeId, key: Key) -> Card {
        let graph = self.graph;
        let node = graph.node(id);
        let content = content(graph, id);
        let rows = match words::literal(graph, content, MAX_TEXT) {
            Some(value) => vec![Row { value: value.into(), ..Row::default() }],
            None => self.rows(content),
        };
        let title = match node.kind {
            Kind::Zval if content != id => format!("zval: {}", title(graph, content)),
            _ => title(graph, id),
        };
        let is_counted = !node.kind.is_holder() && !node.flags.intersects(Flags::INTERNED | Flags::IMMUTABLE);
        Card {
            key,
            kind: node.kind,
            title,
            refcount: is_counted.then_some(node.refcount),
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
        let is_holder = self.graph.node(id).kind.is_holder();
        (0..edges.len()).filter(move |&position| {
            let is_hidden = is_holder && hidden.contains(&(id, position));
            !is_hidden && !matches!(edges[position].label, Label::Part | Label::KeyString | Label::Weak(_))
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
        let missing = graph.detail(id).size.saturating_sub(slots.len() as u64);
        if node.kind == Kind::Array && missing > 0 {
            rows.push(gap(missing));
        } else if node.flags.contains(Flags::TRUNCATED) {
            rows.push(Row { aside: "…".into(), ..Row::default() });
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
        let mut row = Row { label: words::slot(graph, label, MAX_TEXT).into(), ..Row::default() };
        if is_shown_in_place(graph, target) {
            row.value = words::literal(graph, target, MAX_TEXT).map_or("[]".into(), Into::into);
            match node.kind {
                Kind::String => row.aside = "interned".into(),
                Kind::Array => row.aside = "immutable".into(),
                _ => {}
            }
        } else if self.values.len() < self.limit || self.values.contains_key(&target) {
            let key = if node.kind.is_holder() { holder_key(&row.label) } else { node.identity };
            self.values.insert(target, key);
            row.aside = type_name(node.kind).into();
            row.target = Some(key);
        } else {
            let content = content(graph, target);
            row.value = words::literal(graph, content, MAX_TEXT).unwrap_or_else(|| title(graph, content)).into();
            row.aside = "not drawn".into();
        }
        row
    }
}

fn gap(slots: u64) -> Row {
    Row { aside: format!("… {} more", words::number(slots)).into(), ..Row::default() }
}

/// Holders have no identity. Their keys have the top bit, which no address or serial number has.
fn holder_key(name: impl Hash) -> Key {
    FxBuildHasher.hash_one(name) | 1 << 63
}
