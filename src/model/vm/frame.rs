//! Calls being prepared, and calls running.

use super::prelude::*;
use crate::{
    model::core::{Block, Cursor},
    zend::code::{Code, LiveKind, LiveRange},
};

/// What to call, and on what. It holds nothing.
#[derive(Clone)]
pub struct Callee {
    pub routine: Rc<Routine>,
    pub this: Option<Id>,
    pub scope: Option<ClassId>,
    /// What `static` means.
    pub called: Option<ClassId>,
    pub closure: Option<Id>,
    /// A closure's own static and captured variables.
    pub statics: Option<Id>,
    /// The name that was asked for, where `routine` is `__call` or `__callStatic`.
    pub missing_method: Option<Id>,
}

impl Callee {
    pub fn function(routine: Rc<Routine>) -> Self {
        let scope = routine.function.scope;
        Self { routine, this: None, scope, called: None, closure: None, statics: None, missing_method: None }
    }

    pub fn passing(&self, index: usize) -> Passing {
        let parameter = self.routine.parameter(index).filter(|_| self.missing_method.is_none());
        parameter.map_or(Passing::ByValue, |parameter| parameter.passing)
    }
}

/// It holds its arguments, its closure, the name of a missing method, and `$this` if it says so.
pub struct Call {
    pub callee: Callee,
    /// Once a user function runs, only the arguments that have no variable.
    pub arguments: Vec<Value>,
    /// Named arguments that no parameter matched.
    pub named: Option<Id>,
    pub holds_this: bool,
    /// Whether the argument being fetched will be sent by reference.
    pub wants_reference: bool,
    /// Made through a callable, so it cannot see its caller's variables.
    pub is_dynamic: bool,
}

/// What a temporary keeps beside its value.
pub(super) enum Extra {
    /// A `foreach` by value over an array, which cannot change.
    Position(u32),
    Cursor(Cursor),
    Rope(Vec<Id>),
    /// The op that entered this `finally`; none where an exception did.
    ReturnTo(usize),
}

/// The compiler inlines some internal functions. The model still gives them a frame, which holds nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Real,
    InTracesOnly,
    Hidden,
}

pub struct Frame {
    pub call: Call,
    /// `None` for an internal function.
    pub code: Option<Rc<Code>>,
    pub block: Block,
    pub ip: usize,
    pub argument_count: usize,
    /// Its variables by name, once something needs that.
    pub symbols: Option<Id>,
    pub pending: Vec<Call>,
    pub(super) extras: FxHashMap<u32, Extra>,
    pub presence: Presence,
    pub wants_result: bool,
    /// Whether the current op has set its result.
    pub has_result: bool,
    /// An exception is on its way through it, so its temporaries may be gone.
    pub is_unwinding: bool,
    pub generator: Option<Id>,
    /// The generators that yield from this one on behalf of the caller, outermost first.
    pub delegators: Vec<Id>,
}

impl Frame {
    pub fn routine(&self) -> &Rc<Routine> {
        &self.call.callee.routine
    }

    pub fn op(&self) -> Option<&Op> {
        self.code.as_ref().map(|code| &code.ops[self.ip])
    }

    pub fn is_top_level(&self) -> bool {
        self.routine().function.name.is_none()
    }

    pub fn slot(&self, index: u32) -> Place {
        Place::Slot(self.block, index)
    }

    pub fn live_ranges(&self, ip: usize) -> impl Iterator<Item = &LiveRange> {
        let ranges = self.code.iter().flat_map(|code| &code.live_ranges);
        ranges.filter(move |range| (range.start..range.end).contains(&(ip as u32)))
    }

    pub(super) fn is_in_finally(&self) -> bool {
        let mut regions = self.code.iter().flat_map(|code| &code.try_regions).filter(|region| region.finally_op != 0);
        regions.any(|region| (region.finally_op..=region.finally_end).contains(&(self.ip as u32)))
    }

    /// Whether the `return` or `break` being run has let go of a temporary whose range goes on.
    pub(super) fn has_freed_early(&self, slot: u32) -> bool {
        let frees = |op: &Op| matches!(op.opcode, Opcode::Free | Opcode::FeFree | Opcode::DiscardException);
        let is_leaving = |op: &&Op| frees(op) || matches!(op.opcode, Opcode::FastCall | Opcode::VerifyReturnType);
        let earlier = self.code.iter().flat_map(|code| code.ops[..self.ip].iter().rev().take_while(is_leaving));
        self.op().into_iter().chain(earlier).any(|op| frees(op) && super::operands::slot_index(op.op1) == slot)
    }

    /// The slots of the temporaries that the collector knows about.
    pub fn live_values(&self) -> impl Iterator<Item = Place> {
        let ranges = self.live_ranges(self.ip).filter(|range| matches!(range.kind, LiveKind::Value | LiveKind::Loop));
        ranges.map(|range| self.slot(range.slot))
    }

    pub fn variables(&self) -> impl Iterator<Item = Place> + use<> {
        let block = self.block;
        (0..self.routine().variables.len() as u32).map(move |index| Place::Slot(block, index))
    }

    /// The current value of an argument, which may be undefined or a reference.
    pub fn argument(&self, heap: &Heap, index: usize) -> Value {
        let declared = if self.code.is_some() { self.routine().parameter_count() } else { 0 };
        if index >= declared {
            return self.call.arguments[index - declared];
        }
        // While `eval`'d code runs, the variable lives in its frame.
        let named =
            self.symbols.and_then(|symbols| heap.find(symbols, &heap.name_key(self.routine().variables[index])));
        heap.get(named.map_or(self.slot(index as u32), |place| heap.direct(place)))
    }
}

/// Where an op sends the dispatcher.
pub enum Flow {
    Next,
    /// Past the `OpData` that carries a third operand.
    SkipData,
    Jump(u32),
    /// To the next `Catch`, with the exception still pending.
    NextCatch(u32),
    Return(Value),
    /// The frame lives on in a generator.
    Suspend,
}

impl Vm<'_> {
    pub fn frame(&self) -> &Frame {
        self.frames.last().expect("ops run in a frame")
    }

    pub fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("ops run in a frame")
    }

    pub fn user_frame(&self) -> Option<&Frame> {
        self.frames.iter().rfind(|frame| frame.code.is_some())
    }

    pub fn line(&self) -> u32 {
        self.user_frame().and_then(Frame::op).map_or(0, |op| op.line)
    }

    /// Borrowed.
    pub fn file(&self) -> Option<Id> {
        self.user_frame()?.routine().file
    }

    /// The innermost call that has a class context to speak of.
    fn context(&self) -> Option<&Callee> {
        let frame = self.frames.iter().rfind(|frame| frame.code.is_some() || frame.call.callee.scope.is_some())?;
        Some(&frame.call.callee)
    }

    pub fn scope(&self) -> Option<ClassId> {
        self.context()?.scope
    }

    pub fn called_class(&self) -> Option<ClassId> {
        self.context()?.called
    }

    /// Borrowed.
    pub fn this(&self) -> Option<Id> {
        self.context()?.this
    }

    pub fn is_strict(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.routine().is(Modifiers::STRICT_TYPES))
    }

    /// The frame that called the current one.
    pub fn caller(&self) -> Option<&Frame> {
        self.frames.iter().nth_back(1)
    }

    pub fn is_caller_strict(&self) -> bool {
        self.caller().is_some_and(|frame| frame.routine().is(Modifiers::STRICT_TYPES))
    }

    pub(super) fn pending_call(&mut self) -> &mut Call {
        self.frame_mut().pending.last_mut().expect("arguments follow the op that starts their call")
    }

    /// `f` or `A::m`, as messages print it.
    pub fn callee_name(&mut self, callee: &Callee) -> Vec<u8> {
        let name = until_nul(callee.routine.name());
        callee.scope.map_or_else(|| name.to_vec(), |scope| text![self.class(scope).name(), "::", name])
    }

    /// `f(): Argument #1 ($x)`
    pub fn argument_label(&mut self, callee: &Callee, index: usize) -> Vec<u8> {
        let parameter =
            callee.routine.function.parameters.get(index).filter(|_| index < callee.routine.parameter_count());
        let name = parameter.map(|parameter| text![" ($", parameter.name, ")"]).unwrap_or_default();
        // The engine joins class and method before it prints them, so an anonymous class cuts off both.
        let anonymous = callee.scope.map(|scope| self.class(scope)).filter(|class| class.class.name.contains(&0));
        let function = anonymous.map_or_else(|| self.callee_name(callee), |class| class.name().to_vec());
        text![function, "(): Argument #", index + 1, name]
    }
}
