//! Whether two graphs show the same state: the same values in the same slots, shared in the same way.

use crate::graph::{Edge, Flags, Graph, Kind, Label, NodeId};

/// No counterpart yet. The root is nobody's target.
const UNPAIRED: NodeId = NodeId::ROOT;

/// The first difference, on a shortest path.
#[derive(Debug)]
pub struct Mismatch {
    /// The engine's edges from the root to the place.
    pub path: Vec<Edge>,
    pub difference: Difference,
}

/// Each pair has the engine's side first.
#[derive(Debug)]
pub enum Difference {
    Values(NodeId, NodeId),
    /// The next slots of the holder, or `None` where it has no more.
    Slots(Option<Edge>, Option<Edge>),
    /// One side holds the very value that is at this other path of the engine's, and the other side does not.
    Sharing {
        is_on_engine: bool,
        other: Vec<Edge>,
    },
}

/// Keeps its tables between comparisons.
#[derive(Default)]
pub struct Comparison {
    /// In the order of discovery.
    pairs: Vec<Pair>,
    /// For each of the engine's nodes, the model's, and the other way round.
    to_model: Vec<NodeId>,
    to_engine: Vec<NodeId>,
    sorted: [Vec<usize>; 2],
}

#[derive(Clone, Copy)]
struct Pair {
    /// Its target is the engine's node.
    edge: Edge,
    model: NodeId,
    parent: usize,
}

impl Comparison {
    /// Pairs the nodes from the root down. Sharing is the same exactly if no node gets two counterparts.
    pub fn compare(&mut self, engine: &Graph, model: &Graph) -> Result<(), Mismatch> {
        for (table, graph) in [(&mut self.to_model, engine), (&mut self.to_engine, model)] {
            table.clear();
            table.resize(graph.node_count(), UNPAIRED);
        }
        self.pairs.clear();
        self.pairs.push(Pair {
            edge: Edge { label: Label::Part, target: NodeId::ROOT },
            model: NodeId::ROOT,
            parent: 0,
        });
        let mut next = 0;
        while next < self.pairs.len() {
            self.compare_slots(next, engine, model)?;
            next += 1;
        }
        Ok(())
    }

    /// The engine's and the model's nodes that the last comparison paired.
    pub fn pairs(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.pairs.iter().map(|pair| (pair.edge.target, pair.model))
    }

    fn compare_slots(&mut self, pair: usize, engine: &Graph, model: &Graph) -> Result<(), Mismatch> {
        let Pair { edge: Edge { target: holder, .. }, model: counterpart, .. } = self.pairs[pair];
        let (ours, theirs) = (engine.edges(holder), model.edges(counterpart));
        let is_same = |a: &Edge, b: &Edge| slot_name(engine, a) == slot_name(model, b);
        if ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| is_same(a, b)) {
            return ours
                .iter()
                .zip(theirs)
                .try_for_each(|(&a, b)| self.compare_values(pair, a, b.target, engine, model));
        }
        let is_unordered = engine.node(holder).kind == Kind::Holder;
        for (order, graph, edges) in [(0, engine, ours), (1, model, theirs)] {
            sort_slots(&mut self.sorted[order], graph, edges, is_unordered);
        }
        for index in 0..ours.len().max(theirs.len()) {
            match (self.sorted[0].get(index).map(|&at| ours[at]), self.sorted[1].get(index).map(|&at| theirs[at])) {
                (Some(a), Some(b)) if is_same(&a, &b) => self.compare_values(pair, a, b.target, engine, model)?,
                (a, b) => {
                    // Of two slots in sorted order, the one that the other side lacks is the news.
                    let only = |edge: Option<Edge>, graph, others: &[Edge], other_graph| {
                        edge.filter(|edge| {
                            others.iter().all(|other| slot_name(other_graph, other) != slot_name(graph, edge))
                        })
                    };
                    let difference = match (only(a, engine, theirs, model), only(b, model, ours, engine)) {
                        (None, None) => Difference::Slots(a, b),
                        (a, b) => Difference::Slots(a, b),
                    };
                    return Err(Mismatch { path: self.path(pair), difference });
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn compare_values(
        &mut self,
        parent: usize,
        edge: Edge,
        counterpart: NodeId,
        engine: &Graph,
        model: &Graph,
    ) -> Result<(), Mismatch> {
        let (paired_model, paired_engine) = (self.to_model[edge.target.index()], self.to_engine[counterpart.index()]);
        if paired_model == counterpart {
            return Ok(());
        }
        let difference = if !is_alike((engine, edge.target), (model, counterpart)) {
            Difference::Values(edge.target, counterpart)
        } else if paired_model != UNPAIRED || paired_engine != UNPAIRED {
            let is_on_engine = paired_model != UNPAIRED;
            let first = if is_on_engine { edge.target } else { paired_engine };
            let other = self.pairs.iter().position(|pair| pair.edge.target == first).expect("it was paired");
            Difference::Sharing { is_on_engine, other: self.path(other) }
        } else {
            if has_identity(engine, edge.target) {
                (self.to_model[edge.target.index()], self.to_engine[counterpart.index()]) = (counterpart, edge.target);
                self.pairs.push(Pair { edge, model: counterpart, parent });
            }
            return Ok(());
        };
        Err(Mismatch { path: [self.path(parent), vec![edge]].concat(), difference })
    }

    fn path(&self, pair: usize) -> Vec<Edge> {
        let upwards = std::iter::successors(Some(pair), |&pair| Some(self.pairs[pair].parent));
        let mut path: Vec<_> = upwards.take_while(|&pair| pair != 0).map(|pair| self.pairs[pair].edge).collect();
        path.reverse();
        path
    }
}

/// Scalars, interned strings and the immutable empty array have no count and no slots: equal ones are the same.
fn has_identity(graph: &Graph, id: NodeId) -> bool {
    let node = graph.node(id);
    match node.kind {
        Kind::Null | Kind::Bool | Kind::Int | Kind::Float => false,
        Kind::String => !node.flags.contains(Flags::INTERNED),
        Kind::Array => !node.flags.contains(Flags::IMMUTABLE) || graph.detail(id).size != 0,
        _ => true,
    }
}

fn is_alike((engine, ours): (&Graph, NodeId), (model, theirs): (&Graph, NodeId)) -> bool {
    let (a, b) = (engine.node(ours), model.node(theirs));
    let is_nan = |bits| f64::from_bits(bits).is_nan();
    a.kind == b.kind
        && match a.kind {
            Kind::Null => true,
            // The model stops at any use of these but a difference, which it knows and which is compared.
            Kind::Int | Kind::Float if b.flags.contains(Flags::UNKNOWN) => true,
            Kind::Bool | Kind::Int => a.identity == b.identity,
            Kind::Float => a.identity == b.identity || (is_nan(a.identity) && is_nan(b.identity)),
            Kind::Holder | Kind::Frame => engine.name(ours) == model.name(theirs),
            _ => {
                // On an interned string, this flag only tells which of the engine's tables holds it.
                let ignored = if a.flags.contains(Flags::INTERNED) { Flags::PERSISTENT } else { Flags::empty() };
                (a.flags - ignored, a.color, a.refcount) == (b.flags - ignored, b.color, b.refcount)
                    && engine.detail(ours) == model.detail(theirs)
                    && engine.name(ours) == model.name(theirs)
            }
        }
}

/// What tells a slot from its neighbours, in either graph.
#[inline]
fn slot_name<'a>(graph: &'a Graph, edge: &Edge) -> (u8, u32, Option<&'a [u8]>) {
    match edge.label {
        Label::Part => (0, 0, Some(graph.name(edge.target))),
        Label::Variable(name) => (1, 0, Some(graph.text(name))),
        Label::Index(index) => (2, index, None),
        Label::WideIndex(index) => (3, 0, Some(graph.text(index))),
        Label::Key(key) => (4, 0, Some(graph.text(key))),
        Label::KeyString => (5, 0, Some(graph.name(edge.target))),
        Label::Property(key) => (6, 0, Some(graph.text(key))),
        Label::StaticProperty(name) => (7, 0, Some(graph.text(name))),
        Label::Constant(name) => (8, 0, Some(graph.text(name))),
        Label::Referent => (9, 0, None),
        Label::This => (10, 0, None),
        Label::Argument(index) => (11, index, None),
        Label::Temporary(line) => (12, line, None),
        Label::Loop(line) => (13, line, None),
        Label::Internal(name) => (14, 0, Some(graph.text(name))),
        Label::Weak(name) => (15, 0, Some(graph.text(name))),
        Label::WeakMapValue => (16, 0, None),
    }
}

/// Sorts by name the slots whose order means nothing: parts other than frames, and all else of a plain holder's.
/// Namesakes keep their order.
fn sort_slots(order: &mut Vec<usize>, graph: &Graph, edges: &[Edge], is_unordered: bool) {
    order.clear();
    order.extend(0..edges.len());
    order.sort_by_key(|&at| {
        let edge = &edges[at];
        let is_sorted = (is_unordered || edge.label == Label::Part) && graph.node(edge.target).kind != Kind::Frame;
        is_sorted.then(|| slot_name(graph, edge))
    });
}

#[cfg(test)]
mod tests;
