//! Sees copies as they are made.
//!
//! Hooks on the opcodes that write, and wrappers around the functions that do, apply the engine's own test for a
//! shared value. They only read, so a traced program behaves as an untraced one.

mod functions;
mod hooks;
mod literals;
mod replacement;
mod separation;
mod sharer;
mod unhook;

use std::{
    cell::RefCell,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use literals::Literals;
use sharer::Wanted;

use super::view::{Frame, Value, Zval, memory};
use crate::{
    copies::{Cause, Event, Kind, Report, Trace},
    zend::sizes,
};

/// A literal up to these sizes is small.
const SMALL_ARRAY: u64 = 16;
const SMALL_STRING: u64 = 256;

static IS_INSTALLED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static TRACER: RefCell<Tracer> = RefCell::default();
}

#[derive(Default)]
struct Tracer {
    /// Each sees every copy, so an outer trace includes those inside it.
    running: Vec<(TraceId, Trace)>,
    started: u64,
    literals: Literals,
    function_name: Vec<u8>,
}

/// Traces in different fibers need not end in the order they began.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TraceId(u64);

/// Must run while modules start: opcache keeps code compiled with the hooks apart from code compiled without.
pub fn reserve() {
    functions::reserve();
}

/// Must run after other extensions have set their hooks, and before the JIT looks for any.
pub fn install() {
    hooks::install();
    functions::install();
    IS_INSTALLED.store(true, Relaxed);
}

pub fn uninstall() {
    if IS_INSTALLED.swap(false, Relaxed) {
        hooks::uninstall();
    }
}

pub fn is_installed() -> bool {
    IS_INSTALLED.load(Relaxed)
}

pub fn start() -> TraceId {
    TRACER.with_borrow_mut(|tracer| {
        tracer.started += 1;
        tracer.running.push((TraceId(tracer.started), Trace::default()));
        TraceId(tracer.started)
    })
}

/// `None` if it has ended already.
pub fn stop(id: TraceId) -> Option<Report> {
    TRACER.with_borrow_mut(|tracer| {
        let index = tracer.running.iter().rposition(|(running, _)| *running == id)?;
        Some(tracer.running.remove(index).1.finish())
    })
}

pub fn end_request() {
    TRACER.take();
}

#[inline]
fn is_tracing() -> bool {
    TRACER.with_borrow(|tracer| !tracer.running.is_empty())
}

/// What is about to be copied. It holds no view, since a function's copy is known only after its call.
#[derive(Clone, Copy)]
struct Source {
    address: u64,
    kind: Kind,
    elements: u64,
    bytes: u64,
    /// `None` for an interned string or an immutable array.
    refcount: Option<u32>,
}

impl Source {
    fn of(value: Value) -> Option<Self> {
        let (kind, elements, bytes) = match value {
            Value::String(string) => {
                let length = string.as_bytes().len() as u64;
                (Kind::String, length, memory::allocated(sizes::string(length)))
            }
            Value::Array(array) => {
                let data = sizes::array_data(array.capacity().into(), array.is_packed());
                (Kind::Array, array.count().into(), memory::allocated(sizes::ARRAY_HEADER) + memory::allocated(data))
            }
            _ => return None,
        };
        let header = value.header()?;
        let refcount = (!header.is_immutable()).then(|| header.refcount());
        Some(Self { address: header.address(), kind, elements, bytes, refcount })
    }

    fn is_small(self) -> bool {
        self.elements <= if self.kind == Kind::Array { SMALL_ARRAY } else { SMALL_STRING }
    }
}

/// Whether writing to the slot copies its array or string. An immutable array's count is always 2.
#[inline(always)]
fn is_shared(slot: Zval) -> bool {
    match slot.value() {
        Value::Array(array) => array.header().refcount() > 1,
        Value::String(string) => !slot.is_refcounted() || string.header().refcount() > 1,
        _ => false,
    }
}

/// Records that the value in `slot` is about to be copied.
#[cold]
fn record_slot(frame: Frame, slot: Zval, cause: Cause) {
    if let Some(source) = Source::of(slot.value()) {
        record(frame, source, cause, Wanted { source, own_slot: Some(slot) });
    }
}

/// Charges a copy to the user code at or outside `innermost`.
#[cold]
fn record(innermost: Frame, source: Source, cause: Cause, wanted: Wanted) {
    TRACER.with_borrow_mut(|Tracer { running, literals, function_name, .. }| {
        if running.is_empty() {
            return;
        }
        let mut is_literal = |source: Source| {
            source.refcount.is_none() || (source.kind == Kind::Array && literals.contains(source.address, innermost))
        };
        if source.elements == 0 || (source.is_small() && is_literal(source)) {
            return running.iter_mut().for_each(|(_, trace)| trace.add_trivial());
        }
        let Some((frame, code)) = innermost.outwards().find_map(|frame| Some((frame, frame.op_array()?))) else {
            return;
        };
        function_name.clear();
        frame.function().inspect(|function| function.write_name(function_name));
        let Source { kind, elements, bytes, .. } = source;
        let file = code.file().map_or(&[][..], |file| file.as_bytes());
        let event = Event { file, line: frame.line(), function: function_name, kind, cause, elements, bytes };
        for (_, trace) in running {
            trace.add(&event, |budget| sharer::search(innermost, wanted, is_literal(wanted.source), budget));
        }
    });
}
