//! Warnings, notices and fatal errors, and the handlers that receive them.

use super::{Halt, prelude::*, trace::TraceOptions};
use crate::model::{host::Diagnostic, library};

/// `E_WARNING` and the like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level(pub i64);

impl Level {
    pub const ERROR: Self = Self(1);
    pub const WARNING: Self = Self(2);
    pub const PARSE: Self = Self(4);
    pub const NOTICE: Self = Self(8);
    const CORE_ERROR: Self = Self(16);
    pub const COMPILE_ERROR: Self = Self(64);
    pub const DEPRECATED: Self = Self(8192);
    /// The levels that end the script, and that `@` does not hide.
    pub const FATAL: i64 = 1 | 4 | 16 | 64 | 256 | 4096;
    /// The levels that never reach a handler.
    const UNHANDLED: i64 = 1 | 4 | 16 | 32 | 64 | 128;

    fn title(self) -> &'static str {
        match self.0 {
            4 => "Parse error",
            2 | 32 | 128 | 512 => "Warning",
            8 | 1024 => "Notice",
            8192 | 16384 => "Deprecated",
            _ => "Fatal error",
        }
    }
}

/// The current handler and those that it replaced, each held, with the levels that it asked for.
#[derive(Default)]
pub struct Handlers {
    pub current: (Value, i64),
    pub previous: Vec<(Value, i64)>,
}

/// What `error_get_last()` reports. It holds both strings.
pub struct LastError {
    pub level: Level,
    pub message: Value,
    pub file: Value,
    pub line: u32,
}

#[derive(Default)]
pub struct Diagnostics {
    pub reporting: i64,
    pub error_handlers: Handlers,
    pub exception_handlers: Handlers,
    pub last: Option<LastError>,
    pub fatal_trace: Value,
    pub raised: u64,
}

impl Vm<'_> {
    pub fn warn(&mut self, message: Vec<u8>) {
        self.raise(Level::WARNING, message);
    }

    pub fn notice(&mut self, message: Vec<u8>) {
        self.raise(Level::NOTICE, message);
    }

    pub fn deprecate(&mut self, message: Vec<u8>) {
        self.raise(Level::DEPRECATED, message);
    }

    pub fn raise(&mut self, level: Level, message: Vec<u8>) {
        self.report(Diagnostic { level: level.0, message, place: None });
    }

    pub fn report(&mut self, Diagnostic { level, message, place }: Diagnostic) {
        let message = self.string(message);
        self.report_string(level, message, place);
        self.release(message);
    }

    pub fn report_string(&mut self, level: i64, message: Value, place: Option<(Vec<u8>, u32)>) {
        if self.halt.is_some() {
            return;
        }
        self.forget_usage();
        self.diagnostics.raised += 1;
        if place.is_some() && self.version.delays_linking_errors() && self.is_handled(Level(level)) {
            self.unsupported("an error handler that runs while code is compiled");
        }
        let (file, line) = match place {
            Some((name, line)) => (self.file_named(name), line),
            None if level == Level::CORE_ERROR.0 => (self.interned("Unknown"), 0),
            None => (self.current_file(), self.line()),
        };
        self.trace_if_fatal(level);
        if !self.offer_to_handler(Level(level), message, file, line) {
            self.display(Level(level), message, file, line);
            if level & Level::FATAL != 0 {
                self.halt.get_or_insert(Halt::Fatal);
            }
        }
        self.release(file);
    }

    /// The trace holds every call's arguments until the next error.
    fn trace_if_fatal(&mut self, level: i64) {
        let older = std::mem::take(&mut self.diagnostics.fatal_trace);
        self.release(older);
        if level & Level::FATAL != 0 && self.version.traces_fatal_errors() && self.is_enabled("fatal_error_backtraces")
        {
            let has_arguments = !self.is_enabled("zend.exception_ignore_args");
            let trace = self.backtrace(TraceOptions { has_arguments, ..TraceOptions::default() });
            self.diagnostics.fatal_trace = Value::Array(trace);
        }
    }

    fn current_file(&mut self) -> Value {
        match self.file() {
            Some(file) => self.heap.share(Value::String(file)),
            None => self.interned("Unknown"),
        }
    }

    /// The very string that running code has for this name, if any has.
    pub(super) fn file_named(&mut self, name: Vec<u8>) -> Value {
        match self.frames.iter().filter_map(|frame| frame.routine().file).find(|&file| **self.heap.text(file) == *name)
        {
            Some(file) => self.heap.share(Value::String(file)),
            None => self.string(name),
        }
    }

    fn is_running_file(&self, name: Id) -> bool {
        self.frames.iter().rev().any(|frame| frame.routine().file == Some(name))
    }

    fn is_handled(&self, level: Level) -> bool {
        let (handler, levels) = self.diagnostics.error_handlers.current;
        handler.is_defined() && level.0 & levels & !Level::UNHANDLED != 0
    }

    /// Says whether a handler dealt with it. While it runs, it is not the handler.
    fn offer_to_handler(&mut self, level: Level, message: Value, file: Value, line: u32) -> bool {
        if !self.is_handled(level) {
            return false;
        }
        // The count of such a name depends on how far the compiler has got, which the host does not tell.
        if file.id().is_some_and(|file| self.heap.cell(file).is_counted() && !self.is_running_file(file)) {
            self.unsupported("an error handler that runs while code is compiled");
        }
        let handler = std::mem::take(&mut self.diagnostics.error_handlers.current.0);
        let arguments = [Value::Int(level.0), self.heap.share(message), file, Value::Int(line.into())];
        let result = self.call_value(handler, &arguments);
        self.release(result);
        self.release(message);
        if self.diagnostics.error_handlers.current.0.is_defined() {
            self.release(handler);
        } else {
            self.diagnostics.error_handlers.current.0 = handler;
        }
        result != Value::Bool(false)
    }

    pub(super) fn display(&mut self, level: Level, message: Value, file: Value, line: u32) {
        let last = LastError { level, message: self.heap.share(message), file: self.heap.share(file), line };
        if let Some(older) = self.diagnostics.last.replace(last) {
            self.release(older.message);
            self.release(older.file);
        }
        let target = self.host.setting("display_errors").unwrap_or_default().to_ascii_lowercase();
        let is_shown = matches!(&target[..], b"1" | b"on" | b"yes" | b"true" | b"stdout");
        if self.diagnostics.reporting & level.0 == 0 || !is_shown {
            return;
        }
        if self.is_enabled("html_errors") || self.is_enabled("ignore_repeated_errors") {
            self.unsupported("errors shown as HTML or only once");
        }
        let setting = |name| self.host.setting(name).unwrap_or_default();
        let (before, after) = (setting("error_prepend_string"), setting("error_append_string"));
        let (message, file) = (self.constant_text(message), self.constant_text(file));
        let trace = self.diagnostics.fatal_trace.as_array().filter(|_| level.0 & Level::FATAL != 0);
        let trace =
            trace.map(|trace| text!["Stack trace:\n", library::stack_text(self, trace), "\n"]).unwrap_or_default();
        self.print(&text![
            before,
            "\n",
            level.title(),
            ": ",
            message,
            " in ",
            file,
            " on line ",
            line,
            "\n",
            trace,
            after
        ]);
    }

    /// Whether a boolean ini setting is on.
    pub fn is_enabled(&self, setting: &str) -> bool {
        let value = self.host.setting(setting).unwrap_or_default().to_ascii_lowercase();
        matches!(&value[..], b"on" | b"yes" | b"true" | [b'1'..=b'9', ..])
    }

    pub fn int_setting(&self, setting: &str) -> Option<i64> {
        String::from_utf8_lossy(&self.host.setting(setting)?).parse().ok()
    }

    pub(super) fn op_begin_silence(&mut self, op: &Op) {
        self.finish(op, Value::Int(self.diagnostics.reporting));
        self.diagnostics.reporting &= Level::FATAL;
        self.forget_usage();
    }

    /// A level that the silenced code set itself stays.
    pub(super) fn end_silence(&mut self, saved: Value) {
        if self.diagnostics.reporting & !Level::FATAL == 0
            && let Some(saved) = saved.as_int().filter(|saved| saved & !Level::FATAL != 0)
        {
            self.diagnostics.reporting = saved;
        }
    }
}
