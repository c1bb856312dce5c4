//! The loop over a function's ops.

use super::{
    Temporary,
    access::{Member, Step},
    frame::{Source, is_dereferenced, is_same},
    operands::Input,
    scalars::is_true,
};
use crate::{
    model::php5::{
        Machine, Result,
        core::{Key, Value, Zval},
        unsupported,
    },
    zend::{
        code::{Op, Operand},
        opcode::Opcode,
    },
};

impl Machine<'_> {
    /// Runs the innermost frame up to its `return`, and gives the result if it is used.
    pub(super) fn execute(&mut self) -> Result<Option<Zval>> {
        loop {
            let op = self.advance();
            match op.opcode {
                Opcode::Return => return self.return_value(&op),
                Opcode::ReturnByRef => return self.return_reference(&op),
                _ => self.perform(&op)?,
            }
        }
    }

    pub(super) fn advance(&mut self) -> Op {
        let frame = self.frame();
        let op = frame.code.ops[frame.next];
        frame.next += 1;
        // What the compiler was told to add has no line.
        if op.line != 0 {
            frame.line = op.line;
        }
        self.heap.line = self.frame().line;
        op
    }

    pub(super) fn jump(&mut self, target: Operand) {
        if let Operand::Unused(target) = target {
            self.frame().next = target as usize;
        }
    }

    pub(super) fn perform(&mut self, op: &Op) -> Result {
        use Member::{Element, Property, Static, Variable};
        use Opcode::*;
        match op.opcode {
            Nop | ExtNop | CheckVar | CheckFuncArg => Ok(()),
            ExtStmt if op.line == 0 => Ok(()),
            ExtStmt => self.check_allocations(0).and_then(|()| self.before_statement()),
            Ticks => self.tick(),
            Free => self.discard(op.op1),
            Echo => self.input_text(op.op1).and_then(|text| self.echo(&text)),

            Jmp | Jmpz | Jmpnz | JmpzEx | JmpnzEx | JmpSet => self.branch(op),
            QmAssign => self.forward(op),

            Assign => self.assign_variable(op),
            AssignDim => self.assign_member(op, Element),
            AssignStaticProp => self.assign_member(op, Static),
            AssignObj => self.write_property(op),
            AssignRef => self.assign_reference(op, Variable),
            AssignObjRef => self.assign_reference(op, Property),
            AssignStaticPropRef => self.assign_reference(op, Static),
            MakeRef => self.make_source(op),
            AssignOp => self.assign_computed(op, Variable),
            AssignDimOp => self.assign_computed(op, Element),
            AssignObjOp => self.assign_computed(op, Property),
            AssignStaticPropOp => self.assign_computed(op, Static),
            PreInc | PreDec | PostInc | PostDec => self.step(op, Variable, Step::of(op.opcode)),
            PreIncObj | PreDecObj | PostIncObj | PostDecObj => self.step(op, Property, Step::of(op.opcode)),
            PreIncStaticProp | PreDecStaticProp | PostIncStaticProp | PostDecStaticProp => {
                self.step(op, Static, Step::of(op.opcode))
            }

            FetchDimR | FetchDimIs => self.fetch(op, Element),
            FetchObjR | FetchObjIs => self.fetch(op, Property),
            FetchStaticPropR | FetchStaticPropIs => self.fetch(op, Static),
            FetchDimW | FetchDimRw => self.fetch_for_write(op, Element),
            FetchObjW | FetchObjRw => self.fetch_for_write(op, Property),
            FetchStaticPropW | FetchStaticPropRw => self.fetch_for_write(op, Static),
            FetchDimFuncArg => self.fetch_argument(op, Element),
            FetchObjFuncArg => self.fetch_argument(op, Property),
            FetchStaticPropFuncArg => self.fetch_argument(op, Static),
            FetchDimUnset => self.fetch_for_unset(op, Element),
            FetchObjUnset => self.fetch_for_unset(op, Property),
            FetchStaticPropUnset => self.fetch_for_unset(op, Static),
            UnsetCv => self.unset(op, Variable),
            UnsetDim => self.unset(op, Element),
            UnsetObj => self.unset(op, Property),
            IssetIsemptyCv => self.test(op, Variable),
            IssetIsemptyDimObj => self.test(op, Element),
            IssetIsemptyPropObj => self.test(op, Property),
            IssetIsemptyStaticProp => self.test(op, Static),
            Separate => self.separate_result(op),

            InitArray | AddArrayElement => self.add_element(op),
            FetchListR => self.destructure(op),
            FeResetR | FeResetRw => self.begin_loop(op),
            FeFetchR | FeFetchRw => self.next_pass(op),
            FeFree => self.discard(op.op1),

            BindGlobal => {
                let name = Key::Text(self.name(op.op2, 0)?);
                let global = self.variable_in(0, name)?;
                self.bind_variable(op.op1, &global)
            }
            BindStatic => self.bind_static(op),
            DeclareLambdaFunction => self.create_closure(op),
            BindLexical => self.capture(op),

            InitFcall | InitFcallByName | InitNsFcallByName => self.begin_function_call(op),
            InitDynamicCall => self.begin_dynamic_call(op),
            InitMethodCall => self.begin_method_call(op),
            InitStaticMethodCall => self.begin_static_call(op),
            SendVal | SendValEx | SendVar | SendVarEx | SendRef | SendVarNoRef | SendVarNoRefEx | SendFuncArg => {
                self.send(op)
            }
            DoFcall | DoUcall | DoIcall | DoFcallByName => self.finish_call(op),
            Recv | RecvInit => self.receive(op),

            New => self.instantiate(op),
            Clone => self.clone_object(op.op1).and_then(|clone| self.hand_over(op.result, clone, Source::Expression)),
            FetchThis => {
                let frame = self.frame();
                let is_dereferenced = is_dereferenced(&frame.code.ops[frame.next..], op);
                self.fetch_this(is_dereferenced).map(|this| self.put_result(op.result, this))
            }
            FetchClass => self.fetch_class(op),
            DeclareClass | DeclareFunction => self.declare(op),
            DeclareConst => self.declare_constant(op),

            _ => self.compute(op).and_then(|value| self.give_value(op.result, value)),
        }
    }

    /// The end of a statement. A declaration is none, nor is one that compiles to nothing and follows another.
    fn tick(&mut self) -> Result {
        use Opcode::*;
        let is_main = self.frames.len() == 1;
        let frame = self.frame();
        let is_silent = match frame.code.ops[..frame.next - 1] {
            // The script's first statement is the one that turns ticks on.
            [_] => is_main,
            [.., Op { opcode: DeclareClass | DeclareFunction | DeclareConst, .. }] => true,
            [.., Op { opcode: Ticks, .. }, Op { opcode: ExtStmt, .. }] => true,
            _ => false,
        };
        if is_silent { Ok(()) } else { self.after_statement() }
    }

    pub(super) fn discard(&mut self, operand: Operand) -> Result {
        match self.take(operand) {
            Temporary::Value(value) => self.destroy(value),
            Temporary::Zval(zval, _) => self.release(zval),
            Temporary::Loop(walk) => self.release(walk.subject),
            _ => Ok(()),
        }
    }

    fn branch(&mut self, op: &Op) -> Result {
        let jumps = match op.opcode {
            Opcode::Jmp => {
                self.jump(op.op1);
                return Ok(());
            }
            // Loops jump back.
            Opcode::Jmpnz if matches!(op.op2, Operand::Unused(target) if target as usize >= self.frame().next) => {
                return unsupported("switch");
            }
            Opcode::JmpSet => {
                let input = self.input(op.op1)?;
                let is_true = is_true(input.value(&self.heap));
                if is_true {
                    self.pass_on(input, op.result)
                } else {
                    self.drop_input(input)?
                }
                is_true
            }
            _ => {
                let is_true = self.read(op.op1, |value| Ok(is_true(value)))?;
                self.give_value(op.result, Value::Bool(is_true))?;
                is_true == matches!(op.opcode, Opcode::Jmpnz | Opcode::JmpnzEx)
            }
        };
        if jumps {
            self.jump(op.op2);
        }
        Ok(())
    }

    /// A branch of `?:`, or the compiler's guard around a variable that is read and written in one assignment.
    fn forward(&mut self, op: &Op) -> Result {
        let frame = self.frame();
        let (before, after) = (frame.code.ops[frame.next - 2], frame.code.ops[frame.next]);
        let is_branch = after.opcode == Opcode::Jmp || before.opcode == Opcode::Jmp || before.opcode == Opcode::JmpSet;
        if let (Operand::Cv(index), false) = (op.op1, is_branch) {
            if after.opcode == Opcode::FetchListR && is_same(after.op1, op.result) {
                // `list()` reads its variable anew for each element.
                let variable = self.find_variable(index)?.map_or(Temporary::Value(Value::Null), Temporary::Variable);
                self.put_result(op.result, variable);
                return Ok(());
            }
            // For `$a[…] = $a` PHP 5 looks the variable up by name.
            if matches!(after.opcode, Opcode::AssignDim | Opcode::FetchDimW) && after.op1 == op.op1 {
                self.build_symbol_table();
            }
        }
        let input = self.input(op.op1)?;
        self.pass_on(input, op.result);
        Ok(())
    }

    fn pass_on(&mut self, input: Input, result: Operand) {
        match input {
            Input::Value(value) => self.put_result(result, Temporary::Value(value)),
            Input::Borrowed(zval) => self.give_zval(result, zval),
            Input::Locked(zval) => self.put_result(result, Temporary::Zval(zval, Source::Expression)),
        }
    }
}
