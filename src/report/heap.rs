//! Heaps, their growth, cycles and predictions, as text and as JSON.

use std::fmt::Write;

use serde_json::{Value, json};

use super::words::{counted, number, printable, size};
use crate::{
    graph::{Kind, NodeId, holder},
    heap::{Cycle, Group, Growth, Prediction, Snapshot, grouped_cycles},
};

const JSON_VERSION: u32 = 1;
/// How many lines each list of the overview gets, so that it fits one screen.
const ROWS: usize = 6;
const CYCLE_ROWS: usize = 3;
const GROWTH_ROWS: usize = 10;
/// How many instances, and chains of each, a report on a class shows.
const INSTANCES: usize = 10;
const CHAINS: usize = 5;
/// The collector's first threshold. It raises it after each run that frees next to nothing.
const FIRST_THRESHOLD: u32 = 10_001;

macro_rules! say {
    ($out:expr, $($format:tt)*) => {{ let _ = writeln!($out, $($format)*); }};
}

pub fn overview(snapshot: &Snapshot) -> String {
    let mut out = String::new();
    let (bytes, unexplained) = (snapshot.bytes(), snapshot.unexplained_bytes());
    let code = snapshot.holder_bytes(holder::COMPILED_CODE);
    let stacks = snapshot.holder_bytes(holder::CALL_STACK) + snapshot.holder_bytes(holder::OBJECT_STORE);
    let parts = [
        format!("{} in {}", size(bytes - code - stacks), counted(snapshot.values().count() as u64, "value")),
        format!("{} compiled code", size(code)),
        format!("{} stack and handles", size(stacks)),
        format!("{} unexplained", size(unexplained)),
    ];
    say!(out, "Heap: {} ({})", size(bytes + unexplained), parts.join(", "));

    let piles = snapshot.piles(ROWS);
    if !piles.is_empty() {
        say!(out, "\n{:>10}  Held by", "Retained");
    }
    for id in piles {
        say!(out, "{:>10}  {}  ({})", size(snapshot.retained_bytes(id)), snapshot.path(id), description(snapshot, id));
    }
    say!(out, "\n{:>10}  {:>10}  {:>10}  Type", "Retained", "Own", "Count");
    for total in snapshot.types().iter().take(ROWS) {
        say!(
            out,
            "{:>10}  {:>10}  {:>10}  {}",
            size(total.retained_bytes),
            size(total.bytes),
            number(total.count),
            total.name
        );
    }
    garbage(snapshot, &mut out);
    collector(snapshot, &mut out);
    out
}

/// `Session`, `array holding 3 values`, `array holding 3 Closure of bus.php:23`
fn description(snapshot: &Snapshot, id: NodeId) -> String {
    let graph = snapshot.graph();
    let elements = || graph.edges(id).iter().filter(|edge| edge.label.is_element()).map(|edge| edge.target);
    let Some(first) = elements().next() else { return snapshot.title(id) };
    let sort = |id| {
        let node = graph.node(id);
        (node.kind, (node.kind == Kind::Object).then(|| (graph.name(id), graph.text(node.origin))))
    };
    let count = elements().count() as u64;
    let contents = match elements().all(|other| sort(other) == sort(first)) {
        true => format!("{} {}", number(count), snapshot.title(first)),
        false => counted(count, "value"),
    };
    format!("{} holding {contents}", snapshot.title(id))
}

fn garbage(snapshot: &Snapshot, out: &mut String) {
    let cycles = snapshot.cycles();
    if cycles.is_empty() {
        return say!(out, "\nGarbage: no cycles found.");
    }
    say!(
        out,
        "\nGarbage: {} in {}, which only the collector frees.",
        size(snapshot.garbage_bytes()),
        counted(cycles.len() as u64, "cycle")
    );
    for (cycle, count, bytes) in grouped_cycles(&cycles).into_iter().take(CYCLE_ROWS) {
        say!(out, "{:>10}  {} x {}\n{:12}{}", size(bytes), number(count), cycle.ring, "", advice(cycle));
    }
}

fn advice(cycle: &Cycle) -> String {
    let fate = if cycle.is_waiting { "Waiting for the collector" } else { "Leaked: no buffered root leads to it" };
    format!("{fate}. Cut {}.", cycle.cuts.join(" and "))
}

fn collector(snapshot: &Snapshot, out: &mut String) {
    let status = snapshot.facts().collector;
    let (runs, roots) = (counted(status.runs.into(), "run"), counted(status.roots.into(), "root"));
    let freed = if status.collected == 0 { "nothing".into() } else { counted(status.collected.into(), "value") };
    let history = if status.runs == 0 { "no run yet".into() } else { format!("{runs} freed {freed}") };
    let next = match status.is_enabled {
        true => format!("it runs at {}", number(status.threshold.into())),
        false => "it is disabled, and runs only for gc_collect_cycles()".into(),
    };
    say!(out, "Collector: {history}; {roots} buffered, {next}.");
    if status.threshold > FIRST_THRESHOLD {
        say!(out, "  Its runs have been futile: they scan live data, which takes time and frees nothing.");
    }
    if let unreached @ 1.. = snapshot.unreached_roots() {
        say!(
            out,
            "  No holder leads to {}: cycles of arrays alone, or data in an extension.",
            counted(unreached.into(), "root")
        );
    }
}

pub fn node(snapshot: &Snapshot, id: NodeId) -> String {
    let state = if snapshot.is_garbage(id) { ", garbage" } else { "" };
    let (refcount, retained) = (snapshot.graph().node(id).refcount, size(snapshot.retained_bytes(id)));
    format!("{}, refcount {refcount}, retains {retained}{state}", description(snapshot, id))
}

pub fn cycle(cycle: &Cycle) -> String {
    let members = counted(cycle.members.len() as u64, "member");
    format!("Cycle of {members}, {}: {}\n{}\n", size(cycle.retained_bytes), cycle.ring, advice(cycle))
}

fn signed_size(bytes: i64) -> String {
    format!("{}{}", if bytes < 0 { '-' } else { '+' }, size(bytes.unsigned_abs()))
}

pub fn group(group: &Group) -> String {
    let what = match group.count {
        count @ 1.. => format!("{} more {}", number(count as u64), group.title),
        _ => format!("{} grew", group.title),
    };
    let inside: Vec<_> =
        group.contents.iter().take(3).map(|(name, count)| format!("{} {name}", number(*count as u64))).collect();
    let inside = if inside.is_empty() { String::new() } else { format!(", holding {}", inside.join(", ")) };
    format!("{}  ({what}{inside})", group.chain.path)
}

/// The largest group is the first line.
pub fn growth(growth: &Growth) -> String {
    let mut out = String::new();
    for found in growth.groups.iter().take(GROWTH_ROWS) {
        say!(out, "{:>12}  {}", signed_size(found.bytes), group(found));
    }
    let rest = growth.groups.get(GROWTH_ROWS..).unwrap_or_default();
    if !rest.is_empty() {
        let bytes = signed_size(rest.iter().map(|group| group.bytes).sum());
        say!(out, "{bytes:>12}  in {}", counted(rest.len() as u64, "smaller group"));
    }
    if growth.unexplained_bytes != 0 {
        say!(out, "{:>12}  unexplained", signed_size(growth.unexplained_bytes));
    }
    say!(out, "{:>12}  in all, less what was freed", signed_size(growth.bytes + growth.unexplained_bytes));
    out
}

pub fn prediction(prediction: &Prediction) -> String {
    let destructors = |classes: &[String]| match classes {
        [] => String::new(),
        [class] => format!(" and runs the destructor of {class}"),
        [first, ..] => format!(" and runs {}, first that of {first}", counted(classes.len() as u64, "destructor")),
    };
    let mut out =
        format!("Unsetting it frees {}{}.\n", size(prediction.freed_bytes), destructors(&prediction.destructors));
    if prediction.garbage_bytes > 0 {
        let deferred = destructors(&prediction.deferred_destructors);
        say!(out, "The collector later frees {}{deferred}.", size(prediction.garbage_bytes));
    }
    out
}

/// The instances of a class, grouped by how they are held, with the chains of the largest of each group.
pub fn instances(snapshot: &Snapshot, class: &str) -> String {
    let instances = snapshot.instances_by_short_name(class);
    let groups = snapshot.alike(&instances);
    let mut out = format!("{} of {}\n", counted(instances.len() as u64, "instance"), printable(class.as_bytes()));
    for &(id, count) in groups.iter().take(INSTANCES) {
        say!(out, "\n{} held like this {}", number(count), node(snapshot, id));
        let chains = snapshot.holders(id, CHAINS);
        let (inner, outer): (Vec<_>, Vec<_>) = chains.iter().partition(|chain| chain.is_back_pointer);
        outer.iter().for_each(|chain| say!(out, "  {}", chain.path));
        match inner.first() {
            Some(chain) if outer.is_empty() => say!(out, "  {}", chain.path),
            Some(_) => say!(out, "  and back-pointers from what it holds"),
            None => {}
        }
    }
    if let others @ 1.. = groups.iter().skip(INSTANCES).map(|&(_, count)| count).sum() {
        say!(out, "\n{} held in other ways", number(others));
    }
    out
}

pub fn json(snapshot: &Snapshot, growth: Option<&Growth>, class: Option<&str>) -> Value {
    let node = |id: NodeId| {
        let found = snapshot.graph().node(id);
        json!({
            "name": snapshot.type_name(id),
            "refcount": found.refcount,
            "bytes": found.bytes,
            "retainedBytes": snapshot.retained_bytes(id),
            "isGarbage": snapshot.is_garbage(id),
            "holders": snapshot.holders(id, CHAINS),
        })
    };
    let cycles = snapshot.cycles();
    let cycles = grouped_cycles(&cycles).into_iter().map(|(cycle, count, bytes)| {
        json!({ "ring": cycle.ring, "cuts": cycle.cuts, "isWaiting": cycle.is_waiting, "count": count, "retainedBytes": bytes })
    });
    let status = snapshot.facts().collector;
    let mut report = json!({
        "version": JSON_VERSION,
        "bytes": snapshot.bytes(),
        "unexplainedBytes": snapshot.unexplained_bytes(),
        "garbageBytes": snapshot.garbage_bytes(),
        "unreachedRoots": snapshot.unreached_roots(),
        "collector": { "runs": status.runs, "collected": status.collected, "threshold": status.threshold, "roots": status.roots },
        "largest": Value::from_iter(snapshot.largest(20).into_iter().map(node)),
        "types": snapshot.types(),
        "cycles": Value::from_iter(cycles),
    });
    if let Some(growth) = growth {
        report["growth"] = json!(growth);
    }
    if let Some(class) = class {
        let instances = snapshot.instances_by_short_name(class);
        report["instances"] = json!({ "count": instances.len(), "largest": Value::from_iter(instances.into_iter().take(INSTANCES).map(node)) });
    }
    report
}
