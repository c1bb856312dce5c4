//! The classes of the heap functions' results.

use std::{fs::File, path::Path, rc::Rc};

use anyhow::{Context, Result};

use crate::{
    engine::{
        export::{Call, Class, Value, function},
        paths,
    },
    graph::{Kind, NodeId},
    heap::{Chain, Cycle, Group, Growth, Prediction, Snapshot, TypeTotal, file},
    report::heap as report,
};

pub const CLASSES: &[&Class] = &[&SNAPSHOT, &NODE, &TYPE_TOTAL, &CHAIN, &CYCLE, &GROWTH, &GROWTH_GROUP, &PREDICTION];

static SNAPSHOT: Class = Class::new(
    "Snapshot",
    &["int $bytes", "int $unexplainedBytes", "int $garbageBytes", "int $unreachedRoots"],
    &[
        function!("static load(string $path): Snapshot", load),
        function!("save(string $path, bool $withValues = false): void", |call| {
            save(this(call), call.path(0)?, call.bool(1)?)
        }),
        function!("types(): array", |call| Ok(Value::list(this(call).types().into_iter().map(type_total)))),
        function!("largest(int $limit = 20): array", |call| Ok(nodes(this(call), &this(call).largest(call.count(0)?)))),
        function!("instancesOf(string $class): array", |call| {
            Ok(nodes(this(call), &this(call).instances_of(call.string(0)?)))
        }),
        function!("cycles(): array", |call| {
            Ok(Value::list(this(call).cycles().into_iter().map(|found| cycle(this(call), found))))
        }),
        function!("since(Snapshot $earlier): Growth", |call| {
            Ok(growth(this(call).since(call.payload::<Rc<Snapshot>>(0, &SNAPSHOT)?)))
        }),
        function!("__toString(): string", |call| Ok(report::overview(this(call)))),
    ],
);

static NODE: Class = Class::new(
    "Node",
    &["string $name", "?int $refcount", "int $bytes", "int $retainedBytes", "bool $isGarbage"],
    &[
        function!("holders(int $limit = 10): array", |call| {
            let (snapshot, id) = call.this::<NodeOf>();
            Ok(chains(snapshot.holders(*id, call.count(0)?)))
        }),
        function!("value(): ?string", |call| {
            let (snapshot, id) = call.this::<NodeOf>();
            let is_known = snapshot.graph().node(*id).kind == Kind::String && snapshot.facts().has_values;
            Ok(is_known.then(|| Value::string(snapshot.graph().name(*id))))
        }),
        function!("__toString(): string", |call| {
            let (snapshot, id) = call.this::<NodeOf>();
            Ok(format!("{}: {}", snapshot.path(*id), report::node(snapshot, *id)))
        }),
    ],
);

static TYPE_TOTAL: Class =
    Class::new("TypeTotal", &["string $name", "int $count", "int $bytes", "int $retainedBytes"], &[]);

static CHAIN: Class = Class::new(
    "Chain",
    &["string $path", "int $length", "bool $isUnknown", "bool $isBackPointer"],
    &[function!("__toString(): string", text)],
);

static CYCLE: Class = Class::new(
    "Cycle",
    &["array $members", "int $retainedBytes", "array $cuts", "bool $isWaiting"],
    &[function!("__toString(): string", text)],
);

static GROWTH: Class = Class::new(
    "Growth",
    &["int $bytes", "int $unexplainedBytes", "array $groups"],
    &[function!("__toString(): string", text)],
);

static GROWTH_GROUP: Class = Class::new(
    "GrowthGroup",
    &["Chain $chain", "string $type", "int $count", "int $bytes"],
    &[function!("__toString(): string", text)],
);

static PREDICTION: Class = Class::new(
    "Prediction",
    &["int $freedBytes", "int $garbageBytes", "array $destructors", "array $deferredDestructors"],
    &[function!("__toString(): string", text)],
);

type NodeOf = (Rc<Snapshot>, NodeId);

fn this(call: &Call) -> &Rc<Snapshot> {
    call.this()
}

/// The `__toString` of the classes whose payload is their text.
fn text(call: &Call) -> Result<Value> {
    Ok(Value::string(call.this::<String>()))
}

fn load(call: &Call) -> Result<Value> {
    let path = call.path(0)?;
    let load = || file::load(File::open(paths::resolve(path)?)?);
    Ok(snapshot(load().with_context(|| format!("cannot load {}", path.display()))?))
}

pub fn save(snapshot: &Snapshot, path: &Path, with_values: bool) -> Result<()> {
    let saved = paths::resolve(path).and_then(|resolved| file::save(snapshot, &resolved, with_values));
    saved.with_context(|| format!("cannot save {}", path.display()))
}

pub fn snapshot(found: Snapshot) -> Value {
    let sizes = [found.bytes(), found.unexplained_bytes(), found.garbage_bytes(), found.unreached_roots().into()];
    SNAPSHOT.object_with(sizes.map(Value::from), Rc::new(found))
}

fn nodes(snapshot: &Rc<Snapshot>, ids: &[NodeId]) -> Value {
    Value::list(ids.iter().map(|&id| {
        let node = snapshot.graph().node(id);
        let properties = [
            snapshot.type_name(id).into(),
            node.refcount.into(),
            node.bytes.into(),
            snapshot.retained_bytes(id).into(),
            snapshot.is_garbage(id).into(),
        ];
        NODE.object_with(properties, (Rc::clone(snapshot), id))
    }))
}

fn type_total(total: TypeTotal) -> Value {
    TYPE_TOTAL.object([total.name.into(), total.count.into(), total.bytes.into(), total.retained_bytes.into()])
}

fn chain(found: Chain) -> Value {
    let Chain { path, length, is_unknown, is_back_pointer } = found;
    CHAIN.object_with([path.as_str().into(), length.into(), is_unknown.into(), is_back_pointer.into()], path)
}

pub fn chains(found: Vec<Chain>) -> Value {
    Value::list(found.into_iter().map(chain))
}

fn cycle(snapshot: &Rc<Snapshot>, found: Cycle) -> Value {
    let (text, members) = (report::cycle(&found), nodes(snapshot, &found.members));
    CYCLE.object_with([members, found.retained_bytes.into(), Value::list(found.cuts), found.is_waiting.into()], text)
}

fn growth(found: Growth) -> Value {
    let group = |group: Group| {
        let text = report::group(&group);
        let properties = [chain(group.chain), group.type_name.into(), group.count.into(), group.bytes.into()];
        GROWTH_GROUP.object_with(properties, text)
    };
    let (text, groups) = (report::growth(&found), Value::list(found.groups.into_iter().map(group)));
    GROWTH.object_with([found.bytes.into(), found.unexplained_bytes.into(), groups], text)
}

pub fn prediction(found: Prediction) -> Value {
    let text = report::prediction(&found);
    let (now, later) = (Value::list(found.destructors), Value::list(found.deferred_destructors));
    PREDICTION.object_with([found.freed_bytes.into(), found.garbage_bytes.into(), now, later], text)
}
