//! Strongly connected components, by Tarjan's algorithm without recursion.

use std::cmp::Reverse;

use super::held;
use crate::graph::{Graph, Kind, NodeId};

/// Calls `visit` with each component among `nodes`, after all those that it leads to.
pub fn each<Next: Iterator<Item = NodeId>>(
    graph: &Graph,
    nodes: &[NodeId],
    successors: impl Fn(NodeId) -> Next,
    mut visit: impl FnMut(&[NodeId]),
) {
    const UNSEEN: u32 = u32::MAX - 1;
    const DONE: u32 = u32::MAX;
    // For a node on the stack, the lowest place on the stack that it is known to reach.
    let mut lowest = vec![DONE; graph.node_count()];
    nodes.iter().for_each(|id| lowest[id.index()] = UNSEEN);
    let (mut stack, mut path) = (Vec::new(), Vec::<(u32, Next)>::new());
    for &start in nodes {
        let mut next = Some(start);
        loop {
            if let Some(id) = next.filter(|id| lowest[id.index()] == UNSEEN) {
                lowest[id.index()] = stack.len() as u32;
                path.push((stack.len() as u32, successors(id)));
                stack.push(id);
            }
            let Some((place, remaining)) = path.last_mut() else { break };
            let (place, id) = (*place, stack[*place as usize]);
            if let Some(other) = next {
                lowest[id.index()] = lowest[id.index()].min(lowest[other.index()]);
            }
            next = remaining.next();
            if next.is_none() {
                path.pop();
                next = Some(id);
                if lowest[id.index()] == place {
                    visit(&stack[place as usize..]);
                    stack.drain(place as usize..).for_each(|member| lowest[member.index()] = DONE);
                }
            }
        }
    }
}

/// The member that people would call a component's owner: the object that is pointed at most.
pub fn owner(graph: &Graph, members: &[NodeId]) -> NodeId {
    let rank = |&id: &NodeId| (graph.node(id).kind == Kind::Object, graph.node(id).refcount, Reverse(id));
    members.iter().copied().max_by_key(rank).unwrap_or_default()
}

/// The owner of each component among `nodes`, before those that it leads to.
pub fn entries(graph: &Graph, nodes: &[NodeId]) -> Vec<NodeId> {
    let mut owners = Vec::new();
    each(graph, nodes, |id| held(graph, id), |members| owners.push(owner(graph, members)));
    owners.reverse();
    owners
}
