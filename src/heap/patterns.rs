//! Sorts values by the chain that holds them, with keys left out, so that two heaps can be compared.

use std::mem::Discriminant;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Snapshot, type_name};
use crate::graph::{Graph, Kind, Label, TextId, path};

/// A list or tree repeats a step within this many.
const MAX_PERIOD: usize = 8;

/// An index into [`Patterns`]. A pattern's parent has a lower one.
pub type PatternId = usize;

/// For our own results, and for what no chain leads to.
pub const IGNORED: PatternId = 0;
const ROOT: PatternId = 1;

/// An edge and its target, as far as they are the same in any heap. The numbers stand for texts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Link {
    place: Option<(Discriminant<Label>, u32)>,
    type_name: u32,
    origin: u32,
}

pub struct Patterns<'g> {
    texts: IndexSet<&'g [u8], FxBuildHasher>,
    known: FxHashMap<(PatternId, Link), PatternId>,
    patterns: Vec<(PatternId, Link)>,
}

/// Whether the edge's name is data, which differs between values that are held in the same way.
pub fn is_keyed(graph: &Graph, step: path::Step) -> bool {
    step.label.is_element() || matches!(step.label, Label::Property(_)) && graph.name(step.from) == b"stdClass"
}

impl<'g> Patterns<'g> {
    pub fn new() -> Self {
        let none = Link { place: None, type_name: u32::MAX, origin: u32::MAX };
        Self { texts: IndexSet::default(), known: FxHashMap::default(), patterns: vec![(IGNORED, none); 2] }
    }

    pub fn count(&self) -> usize {
        self.patterns.len()
    }

    pub fn parent(&self, id: PatternId) -> PatternId {
        self.patterns[id].0
    }

    pub fn have_same_type(&self, a: PatternId, b: PatternId) -> bool {
        self.patterns[a].1.type_name == self.patterns[b].1.type_name
    }

    /// The pattern of each node's shortest chain.
    pub fn classify(&mut self, snapshot: &'g Snapshot) -> Vec<u32> {
        let (graph, paths) = (&snapshot.graph, &snapshot.chains().paths);
        let mut by_node = vec![IGNORED as u32; graph.node_count()];
        by_node[0] = ROOT as u32;
        // A name is looked up once for each id that it has in the graph, as a label and as a type.
        let (mut labels, mut types) = (vec![u32::MAX; graph.text_count()], FxHashMap::default());
        for &id in paths.order() {
            let Some(mut step) = paths.last_edge(id).map(|edge| edge.step(graph)) else { continue };
            // A value keeps its pattern when its slot becomes a reference.
            if let (Label::Referent, Some(outer)) = (step.label, paths.last_edge(step.from)) {
                step = outer.step(graph);
            }
            let (node, parent) = (graph.node(id), by_node[step.from.index()] as PatternId);
            let name = if matches!(node.kind, Kind::String) { TextId::default() } else { node.name };
            let type_number = *types.entry((node.kind, name)).or_insert_with(|| {
                let name = type_name(graph, id);
                (!name.starts_with(b"ZvalScope\\")).then(|| self.texts.insert_full(name).0 as u32)
            });
            let Some(type_name) = type_number.filter(|_| parent != IGNORED) else { continue };
            let mut number = |text: TextId| {
                let known = &mut labels[text.0 as usize];
                if *known == u32::MAX {
                    *known = self.texts.insert_full(path::property_name(graph.text(text))).0 as u32;
                }
                *known
            };
            let place = (!is_keyed(graph, step)).then(|| {
                let detail = match step.label {
                    Label::Argument(number) | Label::Temporary(number) | Label::Loop(number) => number,
                    label => number(label.text().unwrap_or_default()),
                };
                (std::mem::discriminant(&step.label), detail)
            });
            let link = Link { place, type_name, origin: number(node.origin) };
            by_node[id.index()] = self.extend(parent, link, !graph.node(step.from).kind.is_holder()) as u32;
        }
        by_node
    }

    /// A named step that repeats goes back to its first occurrence, so that a whole list is one pattern.
    fn extend(&mut self, parent: PatternId, link: Link, may_repeat: bool) -> PatternId {
        *self.known.entry((parent, link)).or_insert_with(|| {
            let patterns = &mut self.patterns;
            let ancestors = std::iter::successors(Some(parent), |&id| Some(patterns[id].0)).take(MAX_PERIOD);
            let repeated = ancestors.filter(|_| may_repeat && link.place.is_some()).find(|&id| patterns[id].1 == link);
            repeated.unwrap_or_else(|| {
                patterns.push((parent, link));
                patterns.len() - 1
            })
        })
    }
}
