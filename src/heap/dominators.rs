//! Who alone keeps each value alive: the algorithm of Lengauer and Tarjan, without recursion.
//!
//! Semi-NCA is simpler, but quadratic on a long list whose items are also in an array.

use crate::graph::{Graph, NodeId};

const NONE: u32 = u32::MAX;

pub struct Dominators {
    /// The nodes that the root reaches, each after its dominator.
    order: Vec<NodeId>,
    /// By node. `NONE` for the root and for what it does not reach.
    dominators: Vec<u32>,
    retained: Vec<u64>,
}

impl Dominators {
    pub fn new(graph: &Graph) -> Self {
        let Search { order, parents, other_edges } = Search::new(graph);
        let by_number = immediate_dominators(parents, other_edges);
        let mut dominators = vec![NONE; graph.node_count()];
        for (id, number) in order.iter().zip(by_number).skip(1) {
            dominators[id.index()] = order[number as usize].0;
        }
        let mut retained: Vec<_> = graph.ids().map(|id| graph.node(id).bytes).collect();
        for id in order[1..].iter().rev() {
            retained[dominators[id.index()] as usize] += retained[id.index()];
        }
        Self { order, dominators, retained }
    }

    pub fn order(&self) -> &[NodeId] {
        &self.order
    }

    /// The nearest node that is on every path to this one.
    #[inline]
    pub fn of(&self, id: NodeId) -> Option<NodeId> {
        Some(NodeId(self.dominators[id.index()])).filter(|dominator| dominator.0 != NONE)
    }

    #[inline]
    pub fn retained_bytes(&self, id: NodeId) -> u64 {
        self.retained[id.index()]
    }
}

/// A depth-first search. From here on, nodes go by the number that it gave them.
struct Search {
    order: Vec<NodeId>,
    parents: Vec<u32>,
    /// Target and source of each edge that is not in the search's tree.
    other_edges: Vec<(u32, u32)>,
}

impl Search {
    fn new(graph: &Graph) -> Self {
        let mut search = Self { order: vec![NodeId::ROOT], parents: vec![0], other_edges: Vec::new() };
        let mut numbers = vec![NONE; graph.node_count()];
        numbers[0] = 0;
        // For each node on the current path, the next edge to follow.
        let (mut positions, mut current) = (vec![0_u32], 0);
        while let Some(position) = positions.last_mut() {
            let Some(edge) = graph.edges(search.order[current as usize]).get(*position as usize) else {
                positions.pop();
                current = search.parents[current as usize];
                continue;
            };
            *position += 1;
            match &mut numbers[edge.target.index()] {
                _ if !edge.label.holds() => {}
                number @ &mut NONE => {
                    *number = search.order.len() as u32;
                    search.order.push(edge.target);
                    search.parents.push(current);
                    positions.push(0);
                    current = *number;
                }
                &mut number => search.other_edges.push((number, current)),
            }
        }
        search
    }
}

/// The part of the search's tree that has been processed, with its paths compressed.
struct Forest {
    ancestors: Vec<u32>,
    semidominators: Vec<u32>,
    /// The node with the least semidominator on the compressed path.
    best: Vec<u32>,
    path: Vec<u32>,
}

impl Forest {
    /// The node with the least semidominator between `start` and its first ancestor that is not above `current`.
    fn evaluate(&mut self, start: u32, current: u32) -> u32 {
        let mut node = start;
        while self.ancestors[node as usize] > current {
            self.path.push(node);
            node = self.ancestors[node as usize];
        }
        while let Some(node) = self.path.pop() {
            let (node, ancestor) = (node as usize, self.ancestors[node as usize] as usize);
            if self.semidominators[self.best[ancestor] as usize] < self.semidominators[self.best[node] as usize] {
                self.best[node] = self.best[ancestor];
            }
            self.ancestors[node] = self.ancestors[ancestor];
        }
        self.best[start as usize]
    }
}

fn immediate_dominators(parents: Vec<u32>, mut other_edges: Vec<(u32, u32)>) -> Vec<u32> {
    let count = parents.len() as u32;
    other_edges.sort_unstable_by_key(|&(target, _)| target);
    let mut forest = Forest {
        ancestors: parents,
        semidominators: (0..count).collect(),
        best: (0..count).collect(),
        path: Vec::new(),
    };
    // One word serves each node three times: the first node that waits for it as semidominator, then the next node
    // that waits with it, then its dominator, or a node that has the same one. 0 ends a list.
    let mut links = vec![0; count as usize];
    for node in (0..count).rev() {
        let mut waiting = links[node as usize];
        while waiting != 0 {
            let best = forest.evaluate(waiting, node);
            let is_bypassed = forest.semidominators[best as usize] < node;
            waiting = std::mem::replace(&mut links[waiting as usize], if is_bypassed { best } else { node });
        }
        let parent = forest.ancestors[node as usize];
        let mut semidominator = parent;
        while let Some((_, source)) = other_edges.pop_if(|&mut (target, _)| target == node) {
            let best = forest.evaluate(source, node);
            semidominator = semidominator.min(forest.semidominators[best as usize]);
        }
        forest.semidominators[node as usize] = semidominator;
        links[node as usize] =
            if semidominator == parent { parent } else { std::mem::replace(&mut links[semidominator as usize], node) };
    }
    for node in 1..count as usize {
        if links[node] != forest.semidominators[node] {
            links[node] = links[links[node] as usize];
        }
    }
    links
}
