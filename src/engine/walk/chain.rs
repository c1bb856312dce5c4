//! One path through live values, as a graph that `graph::path` can name.

use super::{Builder, Memory};
use crate::{
    engine::{
        edges::{Holder, Place, Sink},
        view::Value,
    },
    graph::{Graph, NodeId},
};

/// More of a key than any name shows.
const TEXT_LIMIT: usize = 1024;

/// What an edge leads to.
#[derive(Clone, Copy)]
pub enum Link<'a> {
    Value(Value<'a>),
    Holder(Holder<'a>),
}

/// The first link hangs from the root, and the last one is the last node.
pub fn chain<'a>(links: &[(Place<'a>, Link<'a>)]) -> Graph {
    let (mut graph, mut memory) = (Graph::default(), Memory::default());
    extend(&mut Builder::new(&mut graph, &mut memory, TEXT_LIMIT).described(), links);
    graph
}

/// Recurses only into holders, which nest three deep at most.
fn extend<'a>(builder: &mut Builder<'a, '_, true>, links: &[(Place<'a>, Link<'a>)]) {
    for (index, &(place, link)) in links.iter().enumerate() {
        let from = builder.newest();
        let place = if from == NodeId::ROOT { Place::Part } else { place };
        match link {
            Link::Value(value) => builder.fill(from, |sink| sink.edge(place, value)),
            Link::Holder(holder) => {
                return builder.fill(from, |sink| sink.holder(place, holder, |sink| extend(sink, &links[index + 1..])));
            }
        }
    }
}
