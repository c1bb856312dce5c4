//! Executes opcodes by the rules in [`super::core`].
//!
//! As in the engine, a thrown exception is a pending state that each handler leaves for the dispatcher, after
//! releasing its operands. A [`Halt`] works the same way: once it is set, no more user code runs.
//!
//! A function that returns a `Value` or `Id` hands over a hold unless it says "borrowed". Arguments are borrowed
//! unless it says that it "takes" them.

#[macro_use]
pub mod text;

mod accessors;
mod arguments;
mod array_access;
mod arrays;
pub mod assignments;
mod callables;
mod calls;
pub mod classes;
pub mod closures;
mod compare;
mod constants;
mod control;
mod convert;
mod delegation;
pub mod diagnostics;
mod dimensions;
mod dispatch;
mod draw;
mod exceptions;
mod expressions;
pub mod frame;
pub mod generators;
pub mod iterators;
mod lifecycle;
mod linking;
mod loops;
mod memory;
mod methods;
mod objects;
mod operands;
mod operators;
mod parameters;
pub mod program;
pub mod properties;
mod property_ops;
mod string_offsets;
mod top_level;
pub mod trace;
mod types;
mod unwinding;
mod variables;
pub mod weak;
mod wrappers;

use indexmap::IndexMap;
pub use lifecycle::run;
use prelude::*;

use super::{Ending, host::Host, observer::Observer};

/// What nearly every file of the VM and its library needs.
pub mod prelude {
    pub use std::rc::Rc;

    pub use rustc_hash::FxHashMap;

    pub use super::{
        Access, Vm,
        classes::LoadedClass,
        diagnostics::Level,
        frame::{Call, Callee, Flow},
        program::Routine,
        text::until_nul,
    };
    pub use crate::{
        graph::Flags,
        model::{
            core::{Heap, Id, Key, Layout, Memory, Place, Table, Text, Value},
            host::{Operation, Plain},
            observer::Event,
        },
        zend::{
            class::{ClassId, Property},
            code::{Modifiers, Op, Operand, Passing},
            opcode::Opcode,
            types::TypeMask,
            version::Version,
        },
    };
}

/// What a fetch is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// A read that does not complain, as under `isset` and `??`.
    Probe,
    Write,
    Modify,
    Unset,
}

impl Access {
    pub fn is_write(self) -> bool {
        !matches!(self, Self::Read | Self::Probe)
    }
}

/// Why no more user code runs.
enum Halt {
    /// The engine bails out of the script.
    Fatal,
    /// It bails out of one stage of the shutdown.
    Stage,
    Ended(Ending),
}

/// A callback that outlives the call that registered it, with its holds.
pub struct Registered {
    pub callable: Value,
    pub callee: Callee,
    pub arguments: Vec<Value>,
}

pub struct Vm<'a> {
    pub heap: Heap,
    pub version: Version,
    pub host: &'a mut dyn Host,
    observer: Option<&'a mut dyn Observer>,
    halt: Option<Halt>,
    program: program::Program,
    classes: classes::Classes,
    /// By normalised name, with the name as it was given.
    constants: IndexMap<Vec<u8>, (Vec<u8>, Value)>,
    pub globals: Id,
    /// The capacities of the symbol tables that finished calls left for reuse.
    spare_symbol_tables: Vec<u32>,
    pub frames: Vec<frame::Frame>,
    /// Thrown and not yet caught.
    pub exception: Option<Id>,
    pub diagnostics: diagnostics::Diagnostics,
    pub closures: FxHashMap<Id, closures::Closure>,
    pub generators: FxHashMap<Id, generators::Generator>,
    iterations: FxHashMap<Id, iterators::Iteration>,
    pub weak: weak::Registry,
    pub wrappers: FxHashMap<Id, wrappers::Wrapper>,
    pub autoloaders: Vec<Registered>,
    pub shutdown_functions: Vec<Registered>,
    pub library: super::library::State,
    output: Vec<u8>,
    /// Rises whenever the engine allocates something whose size the model does not know.
    usage_epoch: u32,
    /// How deep a comparison, dump or conversion is inside nested values.
    nesting: u32,
    /// Whether the main script has reached its end.
    is_at_end: bool,
    has_output: bool,
    /// The containers that are being compared or printed.
    visiting: rustc_hash::FxHashSet<Id>,
    /// Tables of properties whose count may still include one that is being unset.
    pub stale_tables: Vec<Id>,
    /// The constant expressions that are being evaluated.
    evaluating: Vec<u32>,
}

impl Vm<'_> {
    fn end(&mut self, ending: Ending) {
        self.halt.get_or_insert(Halt::Ended(ending));
    }

    /// Gives up. The value is for callers that must return one.
    pub fn unsupported(&mut self, construct: impl AsRef<[u8]>) -> Value {
        let construct = String::from_utf8_lossy(construct.as_ref()).into_owned();
        self.end(Ending::Unsupported { construct, line: self.line() });
        Value::Null
    }

    pub fn refuse(&mut self, limit: String) {
        self.end(Ending::Refused { limit, line: self.line() });
    }

    /// Whether the current operation must give up, as an exception is pending or the run is over.
    pub fn has_failed(&self) -> bool {
        self.exception.is_some() || self.halt.is_some()
    }

    /// `memory_get_usage()`, less a base that stays the same until [`Self::forget_usage`].
    pub fn usage(&mut self) -> Value {
        let bytes = self.heap.usage();
        Value::Usage { epoch: self.usage_epoch, bytes: bytes as i64 - self.program.literal_bytes as i64 }
    }

    pub fn forget_usage(&mut self) {
        self.usage_epoch += 1;
    }

    pub fn print(&mut self, text: &[u8]) {
        if self.halt.is_some() || text.is_empty() {
            return;
        }
        if let Some(buffer) = self.library.output_buffers.last_mut() {
            buffer.extend_from_slice(text);
            return self.forget_usage();
        }
        if !std::mem::replace(&mut self.has_output, true) {
            self.start_output();
        }
        self.output.extend_from_slice(text);
    }

    /// The engine sends its headers, and remembers in which file it did.
    fn start_output(&mut self) {
        self.forget_usage();
        if let Some(file) = self.file() {
            self.heap.hold(file);
        }
    }

    /// Runs `work` one level deeper inside a value, or refuses past the limit.
    pub fn nested<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.nesting >= super::limits::NESTING {
            self.refuse(format!("values nested more than {} deep are printed or compared", super::limits::NESTING));
            return T::default();
        }
        self.nesting += 1;
        let result = with_stack(|| work(self));
        self.nesting -= 1;
        result
    }

    pub fn text(&self, string: Id) -> Text {
        self.heap.text(string).clone()
    }

    pub fn interned(&mut self, text: impl AsRef<[u8]>) -> Value {
        Value::String(self.heap.intern(text.as_ref()))
    }

    pub fn string(&mut self, text: impl Into<Text>) -> Value {
        Value::String(self.heap.new_string(text))
    }

    pub fn interned_key(&mut self, text: impl AsRef<[u8]>) -> Key {
        let name = self.heap.intern(text.as_ref());
        self.heap.name_key(name)
    }

    /// A packed array that takes `values`, or the immutable empty one.
    pub fn list(&mut self, values: Vec<Value>) -> Value {
        if values.is_empty() {
            return Value::Array(Heap::EMPTY_ARRAY);
        }
        let array = self.heap.new_array(Table::new(Layout::Packed, values.len() as u32));
        values.into_iter().for_each(|value| _ = self.heap.append(array, value));
        Value::Array(array)
    }
}

/// Calls nest as the script's do, so the stack grows on demand up to the limit on depth.
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 32 << 20, work)
}
