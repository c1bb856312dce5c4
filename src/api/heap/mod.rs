//! `snapshot`, `holders`, `predict_unset`, and the snapshot at `memory_limit`.

mod results;

use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::Path,
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::Result;

use crate::{
    engine::{
        export::{Area, Call, Setting, Value, function},
        memory_limit, slot,
        view::Frame,
        walk::snapshot,
    },
    graph::{NodeId, census::Census},
    heap::{Chain, Prediction, Snapshot},
};

pub static AREA: Area = Area {
    functions: &[
        function!("snapshot(): Snapshot", take),
        function!("holders(mixed $value, int $limit = 10): array", holders),
        function!("predict_unset(mixed $variable): Prediction", predict_unset),
    ],
    classes: results::CLASSES,
    settings: &[&OOM_SNAPSHOT_DIR],
    startup: || memory_limit::observe(save_at_limit),
    active_hooks: || if OOM_SNAPSHOT_DIR.text().is_empty() { vec![] } else { vec!["snapshot at memory_limit"] },
    ..Area::EMPTY
};

static OOM_SNAPSHOT_DIR: Setting = Setting::anywhere(c"zvalscope.oom_snapshot_dir", c"");

fn take(call: &Call) -> Result<Value> {
    Ok(results::snapshot(Snapshot::new(snapshot::take(slot::caller(call), true))))
}

/// The node of the first argument, without the call's own holds on it.
fn argument(call: &Call, census: &mut Census) -> Option<NodeId> {
    census.recount(call.value(0).value().header()?.address(), slot::argument_refcount(call, 0)?)
}

fn holders(call: &Call) -> Result<Value> {
    let limit = call.count(1)?;
    if !call.value(0).is_refcounted() {
        return Ok(results::chains(Vec::new()));
    }
    let mut census = snapshot::take(slot::caller(call), true);
    let chains = match argument(call, &mut census) {
        Some(id) => Snapshot::new(census).holders(id, limit),
        // Only objects can be found without a holder that leads to them.
        None if slot::argument_refcount(call, 0) > Some(0) && limit > 0 => vec![Chain::unknown()],
        None => Vec::new(),
    };
    Ok(results::chains(chains))
}

fn predict_unset(call: &Call) -> Result<Value> {
    let slot = slot::argument_slot(call, 0)
        .ok_or_else(|| call.value_error(0, "must be a variable, element or property that can be identified"))?;
    let (mut census, container) = snapshot::take_around(slot::caller(call), slot);
    argument(call, &mut census);
    let released = slot.value().header().and_then(|header| census.find(header.address()));
    let snapshot = Snapshot::new(census);
    let mut prediction = Prediction::default();
    if !container.as_ref().is_some_and(|container| snapshot.is_copied_on_write(container.node)) {
        prediction = released.map_or(prediction, |id| snapshot.predict_release(id));
        prediction.freed_bytes += container.map_or(0, |container| container.key_bytes);
    }
    Ok(results::prediction(prediction))
}

fn save_at_limit() {
    let folder = OOM_SNAPSHOT_DIR.text();
    if folder.is_empty() {
        return;
    }
    let snapshot = Snapshot::new(snapshot::take(Frame::current(), false));
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let name = format!("oom-{}.{:09}-{}.heapsnapshot", now.as_secs(), now.subsec_nanos(), std::process::id());
    let path = Path::new(OsStr::from_bytes(&folder)).join(name);
    memory_limit::log(&match results::save(&snapshot, &path, false) {
        Ok(()) => format!("zvalscope: memory_limit was hit; saved a heap snapshot to {}", path.display()),
        Err(error) => format!("zvalscope: memory_limit was hit; {error:#}"),
    });
}
