//! `trace_copies`, and its start and stop pair.

use std::{cell::RefCell, ffi::OsString, os::unix::ffi::OsStringExt, path::PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{
    copies::{Report, Site},
    engine::{
        copies::{self, TraceId},
        export::{Area, Call, Class, Setting, Value, function},
    },
    report::copies as render,
};

pub static AREA: Area = Area {
    functions: &[
        function!(bare "trace_copies(callable $work): CopyReport", trace_copies),
        function!("start_copy_trace(): void", start_copy_trace),
        function!("stop_copy_trace(): CopyReport", stop_copy_trace),
    ],
    classes: &[&COPY_SITE, &COPY_REPORT],
    settings: &[&TRACE_COPIES, &REPORT_FILE],
    startup: || {
        if TRACE_COPIES.is_on() {
            copies::reserve();
        }
    },
    post_startup: || {
        if TRACE_COPIES.is_on() {
            copies::install();
        }
    },
    shutdown: copies::uninstall,
    request_startup: begin_request,
    request_shutdown: end_request,
    active_hooks: || if copies::is_installed() { vec!["write opcodes", "array functions"] } else { Vec::new() },
    ..Area::EMPTY
};

static TRACE_COPIES: Setting = Setting::system(c"zvalscope.trace_copies", c"0");
static REPORT_FILE: Setting = Setting::system(c"zvalscope.copy_report_file", c"");

static COPY_REPORT: Class = Class::new(
    "CopyReport",
    &["array $sites", "int $count", "int $bytes", "int $trivialCount"],
    &[
        function!("text(): string", |call| Ok(render::text(call.this()))),
        function!("json(): string", |call| Ok(render::json(call.this())?)),
        function!("callgrind(): string", |call| Ok(render::callgrind(call.this()))),
        function!("__toString(): string", |call| Ok(render::text(call.this()))),
    ],
);

static COPY_SITE: Class = Class::new(
    "CopySite",
    &[
        "string $file",
        "int $line",
        "string $function",
        "string $kind",
        "int $count",
        "int $elements",
        "int $bytes",
        "string $cause",
        "?string $sharedWith",
        "bool $isQuadratic",
        "?string $remedy",
    ],
    &[function!("__toString(): string", |call| Ok(render::site_text(call.this())))],
);

thread_local! {
    /// Those of `start_copy_trace()`, the latest last.
    static STARTED: RefCell<Vec<TraceId>> = const { RefCell::new(Vec::new()) };
    static WHOLE_REQUEST: RefCell<Option<RequestTrace>> = const { RefCell::new(None) };
}

struct RequestTrace {
    id: TraceId,
    file: PathBuf,
    /// A forked child must not overwrite the report.
    process: u32,
}

fn start() -> Result<TraceId> {
    ensure!(
        copies::is_installed(),
        "tracing copies needs zvalscope.trace_copies=1, set in php.ini or with -d before PHP starts"
    );
    Ok(copies::start())
}

fn trace_copies(call: &Call) -> Result<Value> {
    let work = call.callable(0)?;
    let id = start()?;
    let outcome = work();
    let report = copies::stop(id);
    outcome?;
    Ok(describe_report(report.context("the request ended during the trace")?))
}

fn start_copy_trace(_: &Call) -> Result<()> {
    let id = start()?;
    STARTED.with_borrow_mut(|started| started.push(id));
    Ok(())
}

fn stop_copy_trace(_: &Call) -> Result<Value> {
    let report = STARTED.with_borrow_mut(Vec::pop).and_then(copies::stop);
    Ok(describe_report(report.context("no trace is running: call start_copy_trace() first")?))
}

fn describe_report(report: Report) -> Value {
    let sites = Value::list(report.sites.iter().map(describe_site));
    COPY_REPORT.object_with([sites, report.count.into(), report.bytes.into(), report.trivial_count.into()], report)
}

fn describe_site(site: &Site) -> Value {
    let properties = [
        Value::string(&site.file),
        site.line.into(),
        Value::string(&site.function),
        <&str>::from(site.kind).into(),
        site.count.into(),
        site.elements.into(),
        site.bytes.into(),
        site.cause.to_string().into(),
        site.shared_with.as_ref().map(ToString::to_string).into(),
        site.is_quadratic().into(),
        site.remedy().into(),
    ];
    COPY_SITE.object_with(properties, site.clone())
}

fn begin_request() {
    if !copies::is_installed() {
        return;
    }
    // Code can still run after the end of a request, and start a trace there.
    forget_traces();
    // The script may change its working directory. An empty path is an error here.
    if let Ok(file) = std::path::absolute(OsString::from_vec(REPORT_FILE.text())) {
        WHOLE_REQUEST.set(Some(RequestTrace { id: copies::start(), file, process: std::process::id() }));
    }
}

fn end_request() {
    if !copies::is_installed() {
        return;
    }
    if let Some(trace) = WHOLE_REQUEST.take().filter(|trace| trace.process == std::process::id())
        && let Err(error) = save(&trace)
    {
        eprintln!("zvalscope: cannot write {}: {error:#}", trace.file.display());
    }
    forget_traces();
}

fn forget_traces() {
    STARTED.take();
    copies::end_request();
}

fn save(trace: &RequestTrace) -> Result<()> {
    let report = copies::stop(trace.id).context("the trace has ended")?;
    let text = match trace.file.extension().and_then(|suffix| suffix.to_str()) {
        Some("json") => render::json(&report)?,
        Some("callgrind") => render::callgrind(&report),
        _ => render::text(&report),
    };
    Ok(std::fs::write(&trace.file, text)?)
}
