//! `dump` and `scope`.

use anyhow::Result;

use crate::{
    engine::{
        export::{Area, Call, Class, Value, echo, function},
        slot::{argument_refcount, argument_slot},
        view::Header,
        walk::{self, Bounds},
    },
    graph::Graph,
    report::{diagram, dump},
};

pub static AREA: Area = Area {
    functions: &[
        function!("dump(mixed $value, int $depth = 3): void", dump),
        function!("scope(int $depth = 3): Graph", scope),
    ],
    classes: &[&GRAPH],
    ..Area::EMPTY
};

static GRAPH: Class = Class::new(
    "Graph",
    &[],
    &[
        function!("text(): string", |call| Ok(dump::text(call.this()))),
        function!("svg(): string", |call| Ok(diagram::svg(call.this::<Graph>()))),
        function!("json(): string", |call| Ok(dump::json(call.this())?)),
        function!("__toString(): string", |call| Ok(dump::text(call.this()))),
    ],
);

fn bounds(call: &Call, index: u32) -> Result<Bounds> {
    Ok(Bounds { depth: call.count(index)?.try_into().unwrap_or(u32::MAX), elements: 50, text: 320 })
}

fn dump(call: &Call) -> Result<()> {
    let bounds = bounds(call, 1)?;
    let passed = call.value(0);
    let reference = argument_slot(call, 0).filter(|&slot| slot.dereferenced() != slot);
    let mut graph = walk::value(reference.unwrap_or(passed), bounds);
    if let Some((address, refcount)) = passed.value().header().map(Header::address).zip(argument_refcount(call, 0)) {
        let own = graph.ids().find(|&id| graph.node(id).identity == address);
        own.into_iter().for_each(|id| graph.node_mut(id).refcount = refcount);
    }
    echo(dump::text(&graph));
    Ok(())
}

fn scope(call: &Call) -> Result<Value> {
    let bounds = bounds(call, 0)?;
    Ok(GRAPH.object_with([], walk::scope(call.frame().previous(), bounds)))
}
