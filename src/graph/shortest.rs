//! Shortest paths from the root.

use std::collections::VecDeque;

use super::{
    Edge, Graph, NodeId,
    path::{self, Step},
};

/// An edge, by its source and its place among the source's edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EdgeId {
    pub from: NodeId,
    pub position: u32,
}

impl EdgeId {
    const NONE: Self = Self { from: NodeId(u32::MAX), position: 0 };

    #[inline]
    pub fn step(self, graph: &Graph) -> Step {
        Step { from: self.from, label: graph.edges(self.from)[self.position as usize].label }
    }
}

/// A shortest path from the root to every node that has one.
pub struct ShortestPaths {
    last_edges: Vec<EdgeId>,
    order: Vec<NodeId>,
}

impl ShortestPaths {
    /// Follows weak edges only to what nothing holds.
    pub fn new(graph: &Graph) -> Self {
        Self::preferring(graph, |_, edge| edge.label.holds())
    }

    /// Follows the other edges only to what the preferred ones do not reach, in the order in which they were met.
    pub fn preferring(graph: &Graph, is_preferred: impl Fn(NodeId, &Edge) -> bool) -> Self {
        let count = graph.node_count();
        let mut paths = Self { last_edges: vec![EdgeId::NONE; count], order: Vec::with_capacity(count) };
        paths.order.push(NodeId::ROOT);
        let mut postponed = VecDeque::new();
        let mut next = 0;
        loop {
            while let Some(&from) = paths.order.get(next) {
                next += 1;
                for (position, edge) in (0..).zip(graph.edges(from)) {
                    if is_preferred(from, edge) {
                        paths.reach(EdgeId { from, position }, edge.target);
                    } else {
                        postponed.push_back((EdgeId { from, position }, edge.target));
                    }
                }
            }
            let Some((edge, target)) = postponed.pop_front() else { return paths };
            paths.reach(edge, target);
        }
    }

    #[inline]
    fn reach(&mut self, edge: EdgeId, target: NodeId) {
        if self.last_edges[target.index()] == EdgeId::NONE && target != NodeId::ROOT {
            self.last_edges[target.index()] = edge;
            self.order.push(target);
        }
    }

    /// Every node that has a path, nearest first.
    pub fn order(&self) -> &[NodeId] {
        &self.order
    }

    /// The edge by which the node's path arrives. The root has none.
    #[inline]
    pub fn last_edge(&self, id: NodeId) -> Option<EdgeId> {
        Some(self.last_edges[id.index()]).filter(|&edge| edge != EdgeId::NONE)
    }

    /// The node before this one on its path.
    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.last_edge(id).map(|edge| edge.from)
    }

    /// From the root on.
    pub fn edges(&self, to: NodeId) -> Vec<EdgeId> {
        let mut edges: Vec<_> = std::iter::successors(self.last_edge(to), |edge| self.last_edge(edge.from)).collect();
        edges.reverse();
        edges
    }

    /// From the root on.
    pub fn steps(&self, graph: &Graph, to: NodeId) -> Vec<Step> {
        self.edges(to).into_iter().map(|edge| edge.step(graph)).collect()
    }

    pub fn describe(&self, graph: &Graph, to: NodeId) -> String {
        path::describe(graph, &self.steps(graph, to))
    }
}
