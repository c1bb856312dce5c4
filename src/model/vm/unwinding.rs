//! How an exception leaves the ops that it interrupts: `catch`, `finally`, and the temporaries in between.

use super::{
    frame::{Extra, Frame},
    operands::{is_temporary, is_used, slot_index},
    prelude::*,
};
use crate::zend::code::{Code, LiveKind, LiveRange, TryRegion};

const LAST_CATCH: u32 = 1;
const FREE_ON_RETURN: u32 = 1;

/// The innermost `try` whose handlers can still be reached from `ip`, and those listed before it.
pub(super) fn regions_around(code: &Code, ip: usize) -> &[TryRegion] {
    let encloses = |region: &TryRegion| (region.try_op..region.catch_op.max(region.finally_end)).contains(&(ip as u32));
    &code.try_regions[..code.try_regions.iter().rposition(encloses).map_or(0, |index| index + 1)]
}

/// The temporary in which a `finally` keeps the exception that it interrupted.
pub(super) fn finally_slot(code: &Code, region: &TryRegion) -> u32 {
    slot_index(code.ops[region.finally_end as usize].op1)
}

impl Vm<'_> {
    /// Says whether a `catch` or `finally` of this frame takes over.
    pub(super) fn unwind(&mut self, code: &Code) -> bool {
        let op = code.ops[self.frame().ip];
        let mut ip = self.frame().ip;
        if frees_for_return(&op) {
            ip = self.abandon_return(code, &op);
        }
        self.abandon_calls();
        let is_growing = matches!(op.opcode, Opcode::AddArrayElement | Opcode::AddArrayUnpack);
        if self.frame().has_result && is_temporary(op.result) && !is_growing {
            self.release_temporary(self.peek(op.result));
        }
        self.find_handler(code, regions_around(code, ip), ip)
    }

    /// A `return` frees the loops around it first. If that throws, it counts as thrown after the loop.
    fn abandon_return(&mut self, code: &Code, op: &Op) -> usize {
        let frame = self.frame();
        let range = frame.live_ranges(frame.ip).find(|range| range.slot == slot_index(op.op1));
        let end = range.map_or(frame.ip + slot_index(op.op2) as usize, |range| range.end as usize);
        let after = code.ops[frame.ip..end].iter().find(|op| !matches!(op.opcode, Opcode::Free | Opcode::FeFree));
        if let Some(op) = after.filter(|op| op.opcode == Opcode::Return && is_temporary(op.op1)) {
            self.release(self.peek(op.op1));
        }
        end
    }

    fn find_handler(&mut self, code: &Code, regions: &[TryRegion], ip: usize) -> bool {
        for region in regions.iter().rev() {
            let at = ip as u32;
            let is_exit = self.exception.is_some_and(|exception| self.is_exit(exception));
            if at < region.catch_op && self.exception.is_some() {
                self.release_temporaries(ip, Some(region.catch_op));
                self.frame_mut().ip = region.catch_op as usize;
                return true;
            } else if at < region.finally_op {
                if !is_exit {
                    self.release_temporaries(ip, Some(region.finally_op));
                    let exception = self.exception.take();
                    self.enter_finally(code, region, exception);
                    return true;
                }
            } else if at < region.finally_end {
                let interrupted = self.abandon_finally(code, finally_slot(code, region));
                match (self.exception, interrupted) {
                    (Some(exception), Some(interrupted)) => self.chain(exception, interrupted),
                    (None, _) => self.exception = interrupted,
                    _ => {}
                }
            }
        }
        self.release_temporaries(ip, None);
        false
    }

    pub(super) fn enter_finally(&mut self, code: &Code, region: &TryRegion, exception: Option<Id>) {
        let slot = finally_slot(code, region);
        self.heap.set(self.frame().slot(slot), exception.map_or(Value::Undefined, Value::Object));
        let frame = self.frame_mut();
        frame.extras.remove(&slot);
        frame.ip = region.finally_op as usize;
    }

    /// Drops the value that a `finally` was about to return, and gives the exception that it was holding back.
    pub(super) fn abandon_finally(&mut self, code: &Code, slot: u32) -> Option<Id> {
        if let Some(Extra::ReturnTo(entry)) = self.frame_mut().extras.remove(&slot)
            && is_temporary(code.ops[entry].op2)
        {
            self.release(self.peek(code.ops[entry].op2));
        }
        self.heap.replace(self.frame().slot(slot), Value::Undefined).as_object()
    }

    pub(super) fn abandon_calls(&mut self) {
        while let Some(call) = self.frame_mut().pending.pop() {
            self.release_call(call);
        }
    }

    /// Those live at `ip`, except the ones that are still live at `resume_at`.
    pub(super) fn release_temporaries(&mut self, ip: usize, resume_at: Option<u32>) {
        for (kind, place, extra) in take_temporaries(self.frames.last_mut(), ip, resume_at) {
            // A destructor may start the collector, which reads the slots.
            let value = self.heap.replace(place, Value::Undefined);
            self.release_live(kind, value, extra);
        }
    }

    pub(super) fn release_live(&mut self, kind: LiveKind, value: Value, extra: Option<Extra>) {
        match (kind, extra) {
            (LiveKind::Silence, _) => self.end_silence(value),
            (LiveKind::Rope, Some(Extra::Rope(parts))) => {
                parts.into_iter().for_each(|part| self.release(Value::String(part)))
            }
            (LiveKind::Rope, _) => {}
            (LiveKind::New, _) => {
                // An object whose constructor failed is not destructed.
                if let Some(object) = value.id() {
                    self.heap.cell_mut(object).flags |= Flags::DESTRUCTED;
                }
                self.release(value);
            }
            (LiveKind::Value | LiveKind::Loop, extra) => {
                if let Some(Extra::Cursor(cursor)) = extra {
                    self.heap.close_cursor(cursor);
                }
                self.release_temporary(value);
            }
        }
    }

    pub(super) fn op_catch(&mut self, op: &Op) -> Flow {
        let Some(exception) = self.exception else { return Flow::Jump(slot_index(op.op2)) };
        let class = self.find_class(&self.constant_text(self.peek(op.op1)));
        if !class.is_some_and(|class| self.is_subclass(self.heap.object(exception).class, class.id())) {
            return if op.extended & LAST_CATCH != 0 { Flow::Next } else { Flow::NextCatch(slot_index(op.op2)) };
        }
        self.exception = None;
        if is_used(op.result) {
            let (_, old) = self.store(self.slot(op.result), Value::Object(exception), true, true);
            self.release(old);
        } else {
            self.release(Value::Object(exception));
        }
        Flow::Next
    }

    pub(super) fn op_fast_call(&mut self, op: &Op) -> Flow {
        self.heap.set(self.slot(op.result), Value::Undefined);
        let frame = self.frame_mut();
        frame.extras.insert(slot_index(op.result), Extra::ReturnTo(frame.ip));
        Flow::Jump(slot_index(op.op1))
    }

    /// The end of a `finally`: back to where it was entered, or on with the exception.
    pub(super) fn op_fast_ret(&mut self, op: &Op, code: &Code) -> Flow {
        if let Some(&Extra::ReturnTo(entry)) = self.frame().extras.get(&slot_index(op.op1)) {
            return Flow::Jump(entry as u32 + 1);
        }
        self.exception = self.heap.replace(self.slot(op.op1), Value::Undefined).as_object();
        let outer = &code.try_regions[..slot_index(op.op2).wrapping_add(1) as usize];
        match self.find_handler(code, outer, self.frame().ip) {
            true => Flow::NextCatch(self.frame().ip as u32),
            false => Flow::Return(Value::Undefined),
        }
    }

    pub(super) fn op_discard_exception(&mut self, op: &Op, code: &Code) {
        if let Some(exception) = self.abandon_finally(code, slot_index(op.op1)) {
            self.release(Value::Object(exception));
        }
    }
}

/// Since 8.4.18 a `return` splits the range of each loop around it, and says how far off the loop's real end is.
fn end_of_loop(frame: &Frame, range: &LiveRange) -> u32 {
    let last = frame.routine().function.code.as_ref().and_then(|code| code.ops.get(range.end as usize));
    range.end + last.filter(|op| frees_for_return(op)).map_or(0, |op| slot_index(op.op2))
}

fn frees_for_return(op: &Op) -> bool {
    matches!(op.opcode, Opcode::Free | Opcode::FeFree) && op.extended & FREE_ON_RETURN != 0
}

pub(super) fn take_temporaries(
    frame: Option<&mut Frame>,
    ip: usize,
    resume_at: Option<u32>,
) -> Vec<(LiveKind, Place, Option<Extra>)> {
    let Some(frame) = frame else { return Vec::new() };
    let ends = |range: &&LiveRange| resume_at.is_none_or(|at| at >= end_of_loop(frame, range));
    let ended: Vec<_> = frame.live_ranges(ip).filter(ends).copied().collect();
    ended.iter().map(|range| (range.kind, frame.slot(range.slot), frame.extras.remove(&range.slot))).collect()
}
