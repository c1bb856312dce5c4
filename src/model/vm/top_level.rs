//! Top-level code: the script, included files and `eval`. Each runs in the symbol table of the code around it.

use super::{operands::is_used, prelude::*, with_stack};
use crate::zend::code::Function;

const EVAL: u32 = 1;
const ONCE: u32 = 4 | 16;

/// What traces call the code that an `IncludeOrEval` runs.
pub(super) fn include_keyword(op: &Op) -> &'static str {
    ["eval", "include", "include_once", "require", "require_once"][op.extended.trailing_zeros() as usize]
}

impl Vm<'_> {
    /// Top-level code moves the values of its variables out of the symbol table, which then points at them.
    pub(super) fn attach_symbols(&mut self) {
        let frame = self.frames.last().expect("top-level code runs in a frame");
        let Some(symbols) = frame.symbols else { return };
        for (&name, variable) in frame.routine().variables.iter().zip(frame.variables()) {
            let key = self.heap.name_key(name);
            let entry =
                self.heap.find(symbols, &key).unwrap_or_else(|| self.heap.insert(symbols, key, Value::Undefined));
            let value = self.heap.replace(self.heap.direct(entry), Value::Undefined);
            self.heap.set(variable, value);
            self.heap.set(entry, Value::Indirect(variable));
        }
    }

    /// Pops top-level code, moving the values back.
    pub(super) fn leave_top_level(&mut self) {
        let Some(frame) = self.frames.pop() else { return };
        let Some(symbols) = frame.symbols else { return };
        for (&name, variable) in frame.routine().variables.iter().zip(frame.variables()) {
            match (self.heap.find(symbols, &self.heap.name_key(name)), self.heap.get(variable)) {
                (Some(Place::Element(_, position)), Value::Undefined) => self.remove(symbols, position),
                (Some(entry), value) => self.heap.set(entry, value),
                (None, _) => {}
            }
        }
        self.heap.drop_block(frame.block);
    }

    /// Its static variables and literals go when top-level code has run.
    pub(super) fn discard_code(&mut self, routine: &Routine) {
        self.release_temporary(routine.statics.take().map_or(Value::Undefined, Value::Array));
        // The literals of a closure that outlives the code stay with it.
        let nested = routine.function.code.iter().flat_map(|code| &code.nested);
        let mut pending: Vec<_> = nested.collect();
        while let Some(function) = pending.pop() {
            if self.closures.values().any(|closure| closure.routine.function.id == function.id) {
                self.host.retain(function);
                // The host's hold on the name stands for the one that the closure already has.
                self.absorb_news();
                let name = self.literal(&function.name_value);
                self.release(name);
                self.program.retained.push(function.clone());
            } else {
                pending.extend(function.code.iter().flat_map(|code| &code.nested));
            }
        }
        self.host.discard(&routine.function);
        self.absorb_news();
    }

    /// The file that a path means, by the include path and then beside the running file.
    fn resolve_include(&mut self, path: &[u8]) -> Option<Vec<u8>> {
        let running = self.text(self.file()?);
        let folder = &running[..running.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1)];
        let is_searched = !(path.starts_with(b"/") || path.starts_with(b"./") || path.starts_with(b"../"));
        let mut candidates = [path.to_vec()].into_iter().chain(is_searched.then(|| [folder, path].concat()));
        candidates.find_map(|candidate| {
            let is_local = !candidate.is_empty() && !candidate.contains(&0) && !candidate.contains(&b':');
            let resolved = is_local
                .then(|| self.ask(Operation::Call("stream_resolve_include_path"), &[Plain::String(candidate)]))??;
            let is_file =
                self.ask(Operation::Call("is_file"), std::slice::from_ref(&resolved)) == Some(Plain::Bool(true));
            if let (Plain::String(resolved), true) = (resolved, is_file) { Some(resolved) } else { None }
        })
    }

    /// `None` if there is nothing to run: the op has failed, or has its result.
    fn compile_operand(&mut self, op: &Op) -> Option<Rc<Function>> {
        let operand = self.read(op.op1);
        let operand = Some(self.text_of(operand)).filter(|_| !self.has_failed())?;
        self.forget_usage();
        let compiled = if op.extended == EVAL {
            self.host.compile(&operand, &text![self.text(self.file()?), "(", op.line, ") : eval()'d code"])
        } else {
            let Some(path) = self.resolve_include(&operand) else {
                self.unsupported("including what is not a local file");
                return None;
            };
            if !self.program.included.insert(path.clone()) && op.extended & ONCE != 0 {
                self.finish(op, Value::Bool(true));
                return None;
            }
            self.host.compile_file(&path)
        };
        self.settle(compiled).filter(|_| !self.has_failed())
    }

    pub(super) fn op_include(&mut self, op: &Op) {
        let Some(function) = self.compile_operand(op) else { return self.free(op.op1) };
        let routine = self.routine(&function);
        let callee =
            Callee { routine: routine.clone(), closure: None, statics: None, ..self.frame().call.callee.clone() };
        let symbols = self.symbol_table();
        self.free(op.op1);
        self.enter_top_level(callee, symbols, is_used(op.result));
        if let Flow::Return(result) = with_stack(|| self.execute()) {
            self.leave_top_level();
            self.discard_code(&routine);
            self.attach_symbols();
            self.finish(op, result);
        }
    }

    pub(super) fn enter_top_level(&mut self, callee: Callee, symbols: Id, wants_result: bool) {
        if self.frames.len() >= crate::model::limits::CALL_DEPTH {
            self.refuse(format!("calls are nested more than {} deep", crate::model::limits::CALL_DEPTH));
        }
        let call = Call {
            callee,
            arguments: Vec::new(),
            named: None,
            holds_this: false,
            wants_reference: false,
            is_dynamic: false,
        };
        let frame = self.new_frame(call, wants_result);
        self.frames.push(super::frame::Frame { symbols: Some(symbols), ..frame });
        self.attach_symbols();
    }
}
