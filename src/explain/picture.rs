//! Chooses what each step's picture shows, and keeps each card once.

use bstr::ByteSlice;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{findings::Memory, story::Stage, survey::Survey};
use crate::{
    graph::{Edge, Graph, Kind, Label, NodeId, holder},
    report::diagram::{Card, Emphasis, Key, Sketch, Tag},
    zend::Color,
};

/// What PHP puts among the globals of every script.
const PREDEFINED: [&str; 11] =
    ["_GET", "_POST", "_COOKIE", "_FILES", "_SERVER", "_ENV", "_REQUEST", "_SESSION", "GLOBALS", "argv", "argc"];
/// No smaller card is ever folded.
const SMALL: usize = 10;
const MAX_CHANGES: usize = 4;

pub struct Album {
    pub cards: IndexSet<Card, FxBuildHasher>,
    unused_globals: Vec<&'static [u8]>,
}

/// What a picture adds to its graph.
#[derive(Clone, Copy)]
pub enum Remarks<'a> {
    /// What the model knows: which values the compiled code holds.
    Model(&'a Memory),
    /// In a run of the collector, with the cards that were grey: black then says something.
    Trial(Stage, &'a [Key]),
    None,
}

impl Album {
    pub fn new(source: &[u8]) -> Self {
        let unused = PREDEFINED.into_iter().filter(|name| !source.contains_str(format!("${name}")));
        Self { cards: IndexSet::default(), unused_globals: unused.map(str::as_bytes).collect() }
    }

    pub fn cards<'a>(&'a self, picture: &'a [u32]) -> impl Iterator<Item = &'a Card> {
        picture.iter().map(|&index| &self.cards[index as usize])
    }

    pub fn add(&mut self, before: &Survey, after: &Survey, remarks: Remarks) -> Vec<u32> {
        let graph = &after.graph;
        let mut emphasis = Emphasis { strays: after.strays.clone(), ..Emphasis::default() };
        // What has just lost its last variable comes first.
        let was_reachable = |&id: &NodeId| before.counterpart(after, id).is_some_and(|id| before.is_reachable(id));
        emphasis.strays.sort_by_cached_key(|id| !was_reachable(id));
        for id in graph.ids().filter(|&id| !graph.edges(id).is_empty()) {
            if id == NodeId::ROOT || (after.is_holder(id) && graph.name(id) == holder::GLOBALS.as_bytes()) {
                let is_unused = |edge: &Edge| matches!(edge.label, Label::Variable(name) if self.unused_globals.contains(&graph.text(name)));
                let edges = graph.edges(id).iter().enumerate();
                emphasis.hidden.extend(edges.filter(|(_, edge)| is_unused(edge)).map(|(position, _)| (id, position)));
            }
            if graph.edges(id).len() > SMALL
                && let Some(earlier) = before.counterpart(after, id)
            {
                emphasis.changed.insert(id, changed_slots(&before.graph, earlier, graph, id));
            }
        }

        let cards = Sketch::new(graph, &emphasis).cards().into_iter().map(|mut card| {
            if let Some(id) = after.find(card.key) {
                remark(&mut card, before, after, id, remarks);
            }
            self.cards.insert_full(card).0 as u32
        });
        cards.collect()
    }
}

fn remark(card: &mut Card, before: &Survey, survey: &Survey, id: NodeId, remarks: Remarks) {
    match remarks {
        Remarks::Trial(Stage::Gather, _)
            if before.find(card.key).is_some_and(|id| before.graph.node(id).color == Color::White) =>
        {
            card.tags.retain(|tag| tag.color.is_none());
            card.tags.push(Tag { text: "gathered as garbage".into(), color: Some(card.color) });
        }
        Remarks::Trial(_, suspects) if card.color == Color::Black && suspects.contains(&card.key) => {
            card.tags.retain(|tag| tag.color.is_none());
            card.tags.push(Tag { text: "black: in use".into(), color: Some(Color::Black) });
        }
        Remarks::Model(memory) if memory.is_literal(survey, id) => card.tags.push(Tag::plain("held by the code too")),
        _ => {}
    }
    if !survey.is_reachable(id) {
        card.tags.push(Tag::plain("no variable leads here"));
    }
}

/// The positions of the first few slots that differ, leaving aside those that only moved.
fn changed_slots(old_graph: &Graph, old: NodeId, graph: &Graph, id: NodeId) -> Vec<usize> {
    let is_same = |(old, new): &(&Edge, &Edge)| {
        let (was, is) = (old_graph.node(old.target), graph.node(new.target));
        let is_same_label = match (old.label.text(), new.label.text()) {
            (Some(old), Some(new)) => old_graph.text(old) == graph.text(new),
            _ => old.label == new.label,
        };
        // A zval of PHP 5 stays the same one when it is written to.
        let inner = |graph: &Graph, id| graph.edges(id).first().map(|edge| graph.node(edge.target).identity);
        is_same_label
            && (was.kind, was.identity) == (is.kind, is.identity)
            && (!matches!(is.kind, Kind::Zval | Kind::Reference)
                || inner(old_graph, old.target) == inner(graph, new.target))
    };
    let (old_edges, edges) = (old_graph.edges(old), graph.edges(id));
    let pairs = old_edges.iter().zip(edges);
    if old_edges.len() == edges.len() {
        return pairs
            .enumerate()
            .filter(|(_, pair)| !is_same(pair))
            .map(|(position, _)| position)
            .take(MAX_CHANGES)
            .collect();
    }
    let start = pairs.take_while(is_same).count();
    (start..start + edges.len().saturating_sub(old_edges.len())).take(MAX_CHANGES).collect()
}
