//! Generators: a frame that an object keeps between runs.

use super::{
    frame::{Extra, Frame},
    operands::{is_used, slot_index},
    prelude::*,
    unwinding::{finally_slot, regions_around, take_temporaries},
    with_stack,
};
use crate::{
    model::{
        collector::Step,
        core::{Block, Steps},
        limits,
    },
    zend::code::LiveKind,
};

const RETURNS_FUNCTION: u32 = 1;

/// The slots in which a generator keeps values.
#[derive(Clone, Copy)]
pub struct Slots(Block);

impl Slots {
    pub fn value(self) -> Place {
        Place::Slot(self.0, 0)
    }

    pub fn key(self) -> Place {
        Place::Slot(self.0, 1)
    }

    pub fn result(self) -> Place {
        Place::Slot(self.0, 2)
    }

    /// The array or iterator of a `yield from`.
    pub fn source(self) -> Place {
        Place::Slot(self.0, 3)
    }
}

pub struct Generator {
    /// Its `ip` rests on the op that suspended it. `None` while it runs, and once it has finished.
    pub frame: Option<Frame>,
    pub slots: Slots,
    /// The generator of a `yield from`, held.
    pub delegate: Option<Id>,
    /// Held until the generator is freed, where the version keeps it that long.
    pub(super) closure: Option<Id>,
    pub(super) is_running: bool,
    pub(super) is_at_first_yield: bool,
    /// It has just begun to yield from a generator, whose current value must not be skipped.
    pub(super) has_new_delegate: bool,
    /// It is being destroyed, and runs only its `finally` blocks.
    pub(super) is_closing: bool,
    pub(super) largest_key: i64,
    /// The next position in the array of a `yield from`.
    pub(super) position: u32,
}

impl Generator {
    pub fn is_finished(&self) -> bool {
        self.frame.is_none() && !self.is_running
    }

    pub(super) fn is_running(&self) -> bool {
        self.is_running
    }

    pub(super) fn resting_op(&self) -> Option<Op> {
        self.frame.as_ref()?.op().copied()
    }
}

/// What a suspended frame holds besides its variables.
struct Remains {
    calls: Vec<Call>,
    temporaries: Vec<(LiveKind, Value, Option<Extra>)>,
}

impl Remains {
    fn take(heap: &Heap, frame: &mut Frame, resume_at: Option<u32>) -> Self {
        let (calls, ip) = (std::mem::take(&mut frame.pending), frame.ip);
        let live = take_temporaries(Some(frame), ip, resume_at).into_iter();
        Self { calls, temporaries: live.map(|(kind, place, extra)| (kind, heap.get(place), extra)).collect() }
    }
}

impl Vm<'_> {
    pub(super) fn generator(&mut self, object: Id) -> &mut Generator {
        self.generators.get_mut(&object).expect("a generator has its state until it is freed")
    }

    pub(super) fn running_generator(&self) -> Id {
        self.frame().generator.expect("only a generator yields")
    }

    pub(super) fn create_generator(&mut self, mut frame: Frame) -> Value {
        let class = self.builtin_class("Generator").id();
        let object = self.heap.new_object(class, Vec::new());
        self.forget_usage();
        let call = &mut frame.call;
        if let Some(this) = call.callee.this.filter(|_| !call.holds_this && call.callee.closure.is_none()) {
            self.heap.hold(this);
            call.holds_this = true;
        }
        frame.generator = Some(object);
        let generator = Generator {
            closure: frame.call.callee.closure,
            frame: Some(frame),
            slots: Slots(self.heap.new_block(vec![Value::Undefined; 4])),
            delegate: None,
            is_running: false,
            is_at_first_yield: false,
            has_new_delegate: false,
            is_closing: false,
            largest_key: -1,
            position: 0,
        };
        self.generators.insert(object, generator);
        Value::Object(object)
    }

    pub(super) fn reject_yield(&mut self, op: &Op, problem: &str) -> Flow {
        self.throw_error(text![problem]);
        self.free_both(op);
        Flow::Next
    }

    pub(super) fn op_yield(&mut self, op: &Op) -> Flow {
        let object = self.running_generator();
        let Generator { slots, is_closing, .. } = *self.generator(object);
        if is_closing {
            return self.reject_yield(op, "Cannot yield from finally in a force-closed generator");
        }
        self.vacate(slots.value());
        self.vacate(slots.key());
        let value = if is_used(op.op1) { self.yielded_value(op) } else { Value::Null };
        self.heap.set(slots.value(), value);
        let key = if is_used(op.op2) {
            self.take(op.op2)
        } else {
            Value::Int(self.generator(object).largest_key.wrapping_add(1))
        };
        let generator = self.generator(object);
        generator.largest_key = generator.largest_key.max(key.as_int().unwrap_or(i64::MIN));
        self.heap.set(slots.key(), key);
        self.finish(op, Value::Null);
        Flow::Suspend
    }

    fn yielded_value(&mut self, op: &Op) -> Value {
        if !self.frame().routine().is(Modifiers::RETURNS_REFERENCE) {
            return self.take(op.op1);
        }
        let is_variable = match op.op1 {
            Operand::Var(_) => op.extended != RETURNS_FUNCTION || matches!(self.peek(op.op1), Value::Reference(_)),
            operand => matches!(operand, Operand::Cv(_)),
        };
        if is_variable {
            return self.take_reference(op.op1);
        }
        self.notice(text!["Only variable references should be yielded by reference"]);
        self.take(op.op1)
    }

    pub(super) fn op_generator_return(&mut self, op: &Op) -> Flow {
        let (result, slots) = (self.take(op.op1), self.generators[&self.running_generator()].slots);
        self.heap.set(slots.result(), result);
        Flow::Return(Value::Undefined)
    }

    /// Does `work` with `object`'s frame on the stack, on behalf of `outer`. `None` if it has no frame.
    pub(super) fn inside_generator<T>(
        &mut self,
        object: Id,
        outer: Id,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let mut frame = self.generator(object).frame.take()?;
        if self.frames.len() >= limits::CALL_DEPTH {
            self.refuse(format!("calls are nested more than {} deep", limits::CALL_DEPTH));
        }
        frame.delegators = self.delegation(outer).take_while(|&id| id != object).collect();
        frame.has_result = false;
        self.frames.push(frame);
        self.generator(object).is_running = true;
        let result = work(self);
        self.generator(object).is_running = false;
        self.generator(object).frame = self.frames.pop();
        Some(result)
    }

    /// Runs `object` until it yields or ends.
    pub(super) fn run_generator(&mut self, object: Id, outer: Id, start: impl FnOnce(&mut Self) -> Flow) {
        let flow = self.inside_generator(object, outer, |vm| {
            let flow = start(vm);
            with_stack(|| vm.execute_after(flow))
        });
        if let Some(Flow::Return(_)) = flow
            && let Some(frame) = self.generator(object).frame.take()
        {
            let close = |vm: &mut Self| vm.close_frame(object, frame, true);
            if object == outer { close(self) } else { self.beside_generators(outer, close) }
        }
    }

    /// A pending exception is thrown at the point where the generator rests.
    pub fn resume(&mut self, outer: Id) {
        let (mut current, mut delegator) = (self.innermost(outer), outer);
        let tracks_each_delegator = self.version.tracks_each_delegator();
        while !self.generators[&current].is_finished() && self.halt.is_none() {
            let Generator { slots, is_running, .. } = *self.generator(current);
            if is_running {
                return self.throw_error(text!["Cannot resume an already running generator"]);
            }
            // A delegate that has already started gives its present value first.
            let has_new_delegate = self.generators[&delegator].has_new_delegate;
            self.generator(delegator).has_new_delegate &= !tracks_each_delegator;
            if has_new_delegate && self.heap.get(slots.value()).is_defined() && self.exception.is_none() {
                break;
            }
            self.generator(outer).is_at_first_yield = false;
            if self.exception.is_some() {
                self.beside_generators(outer, |vm| vm.drop_source(current));
            } else if self.yield_next_of_source(current, outer) {
                break;
            }
            self.run_generator(current, outer, |_| Flow::Next);
            let generator = &self.generators[&current];
            let is_delegating = generator.resting_op().is_some_and(|op| op.opcode == Opcode::YieldFrom);
            let has_handed_back = current != outer && generator.is_finished();
            if self.exception.is_some() {
                self.close_generator(current);
                self.generator(outer).has_new_delegate = false;
                if current == outer {
                    break;
                }
            } else if !is_delegating && !has_handed_back {
                break;
            }
            delegator =
                if tracks_each_delegator && is_delegating && self.exception.is_none() { current } else { outer };
            current = self.innermost(outer);
        }
        self.generator(outer).has_new_delegate = false;
    }

    /// A generator runs to its first `yield` when it is first asked for anything.
    pub fn start_generator(&mut self, object: Id) {
        let generator = &self.generators[&object];
        if !self.heap.get(generator.slots.value()).is_defined()
            && !generator.is_finished()
            && generator.delegate.is_none()
        {
            self.resume(object);
            self.generator(object).is_at_first_yield = true;
        }
    }

    /// The slots of the generator that produced the current value.
    pub fn yielder(&mut self, object: Id) -> Slots {
        self.start_generator(object);
        let current = self.innermost(object);
        self.generators[&current].slots
    }

    pub fn is_generator_valid(&mut self, object: Id) -> bool {
        self.yielder(object);
        !self.generators[&object].is_finished()
    }

    pub fn advance_generator(&mut self, object: Id) {
        self.start_generator(object);
        if !self.has_failed() {
            self.resume(object);
        }
    }

    pub fn rewind_generator(&mut self, object: Id) {
        self.start_generator(object);
        if !self.generators[&object].is_at_first_yield {
            self.throw_new("Exception", text!["Cannot rewind a generator that was already run"]);
        }
    }

    /// Makes `value` the result of the `yield` at which the generator rests.
    pub fn send(&mut self, object: Id, value: Value) {
        let current = self.innermost(object);
        let generator = &self.generators[&current];
        if let (Some(op), Some(frame)) = (generator.resting_op(), &generator.frame)
            && op.opcode == Opcode::Yield
            && is_used(op.result)
        {
            let value = self.heap.share(value);
            self.heap.set(frame.slot(slot_index(op.result)), value);
        }
        self.resume(object);
    }

    pub(super) fn may_iterate_generator(&mut self, object: Id, is_by_reference: bool) -> bool {
        let generator = &self.generators[&object];
        let problem = match &generator.frame {
            _ if generator.is_finished() => "Cannot traverse an already closed generator",
            Some(frame) if is_by_reference && !frame.routine().is(Modifiers::RETURNS_REFERENCE) => {
                "You can only iterate a generator by-reference if it declared that it yields by-reference"
            }
            _ => return true,
        };
        self.throw_new("Exception", text![problem]);
        false
    }

    fn close_generator(&mut self, object: Id) {
        if let Some(frame) = self.generator(object).frame.take() {
            self.close_frame(object, frame, false);
        }
    }

    fn close_frame(&mut self, object: Id, mut frame: Frame, has_ended: bool) {
        self.release_variables(&frame);
        self.release_temporary(frame.call.named.map_or(Value::Undefined, Value::Array));
        if let Some(this) = frame.call.callee.this.filter(|_| frame.call.holds_this) {
            self.release(Value::Object(this));
        }
        std::mem::take(&mut frame.call.arguments).into_iter().for_each(|argument| self.release(argument));
        if !has_ended {
            let remains = Remains::take(&self.heap, &mut frame, None);
            self.abandon(remains);
        }
        self.heap.drop_block(frame.block);
        if !self.version.generators_keep_their_closure()
            && let Some(closure) = self.generator(object).closure.take()
        {
            self.release(Value::Object(closure));
        }
    }

    fn abandon(&mut self, Remains { calls, temporaries }: Remains) {
        calls.into_iter().rev().for_each(|call| self.release_call(call));
        temporaries.into_iter().for_each(|(kind, value, extra)| self.release_live(kind, value, extra));
    }

    /// The destructor of a generator runs the `finally` block that it rests in, and frees its frame.
    pub(super) fn destruct_generator(&mut self, object: Id) {
        let Some(slots) = self.generators.get(&object).map(|generator| generator.slots) else { return };
        self.innermost(object);
        self.vacate(slots.source());
        if let Some(delegate) = self.generator(object).delegate.take() {
            self.release(Value::Object(delegate));
        }
        let Some(frame) = &self.generators[&object].frame else { return };
        let (ip, Some(code)) = (frame.ip, frame.code.clone()) else { return };
        for region in regions_around(&code, ip).iter().rev().filter(|region| (ip as u32) < region.finally_end) {
            if (ip as u32) >= region.finally_op {
                self.with_suspended(object, |vm| {
                    let interrupted = vm.abandon_finally(&code, finally_slot(&code, region));
                    vm.release(interrupted.map_or(Value::Undefined, Value::Object));
                });
                continue;
            }
            if let Some(frame) = self.generators.get_mut(&object).and_then(|generator| generator.frame.as_mut()) {
                let remains = Remains::take(&self.heap, frame, Some(region.finally_op));
                self.abandon(remains);
            }
            self.generator(object).is_closing = true;
            self.setting_exception_aside(|vm| {
                // From outside, a frame in a `finally` block cannot be told from one that unwinds after it.
                vm.frames.last_mut().into_iter().for_each(|caller| caller.is_unwinding |= caller.is_in_finally());
                vm.run_generator(object, object, |vm| {
                    vm.enter_finally(&code, region, None);
                    Flow::Jump(region.finally_op)
                });
            });
            break;
        }
        self.close_generator(object);
    }

    fn with_suspended(&mut self, object: Id, work: impl FnOnce(&mut Self)) {
        let Some(frame) = self.generator(object).frame.take() else { return };
        self.frames.push(frame);
        work(self);
        self.generator(object).frame = self.frames.pop();
    }

    pub(super) fn dismantle_generator(&mut self, object: Id) -> Steps {
        if self.generators.contains_key(&object) {
            self.close_generator(object);
        }
        let Some(Generator { slots, closure, .. }) = self.generators.remove(&object) else { return Vec::new() };
        let values = [slots.value(), slots.key(), slots.result()].map(|place| self.heap.get(place).id());
        self.heap.drop_block(slots.0);
        closure.into_iter().chain(values.into_iter().flatten()).map(Step::Release).collect()
    }
}
