//! The loop that runs a frame's ops, and the ops that only steer it.

use std::ops::ControlFlow;

use super::{
    control::jump_if,
    operands::{is_used, slot_index},
    prelude::*,
};
use crate::{
    model::{Ending, limits},
    zend::code::Code,
};

impl Vm<'_> {
    /// Runs the innermost frame from its start, until it returns or suspends.
    pub(super) fn execute(&mut self) -> Flow {
        self.execute_after(Flow::Jump(0))
    }

    pub(super) fn execute_after(&mut self, mut flow: Flow) -> Flow {
        let Some(code) = self.frame().code.clone() else { return flow };
        loop {
            if self.heap.used_freed_slot.get() {
                self.unsupported("a write on which the engine itself uses freed memory");
            }
            match flow {
                _ if self.halt.is_some() => return Flow::Suspend,
                Flow::Return(_) | Flow::Suspend => return flow,
                Flow::NextCatch(target) => self.frame_mut().ip = target as usize,
                _ if self.exception.is_some() => {
                    if !self.unwind(&code) {
                        return Flow::Return(Value::Undefined);
                    }
                }
                Flow::Next => self.frame_mut().ip += 1,
                Flow::SkipData => self.frame_mut().ip += 2,
                Flow::Jump(target) => self.frame_mut().ip = target as usize,
            }
            self.frame_mut().has_result = false;
            let op = &code.ops[self.frame().ip];
            self.heap.line = op.line;
            flow = self.step(op, &code);
        }
    }

    fn step(&mut self, op: &Op, code: &Code) -> Flow {
        use Opcode::*;
        match op.opcode {
            ExtStmt => self.observe_statement(),
            Nop | ExtNop | OpData | Ticks => {}
            Free | FeFree => self.op_free(op),
            CheckVar => self.warn_if_undefined(op.op1),
            Echo => self.op_echo(op),
            Exit => self.op_exit(op),
            BeginSilence => self.op_begin_silence(op),
            EndSilence => self.end_silence(self.peek(op.op1)),
            IncludeOrEval => self.op_include(op),

            Add | Sub | Mul | Div | Mod | Sl | Sr | Pow | BwOr | BwAnd | BwXor | BoolXor | Concat | FastConcat
            | IsIdentical | IsNotIdentical | IsEqual | IsNotEqual | IsSmaller | IsSmallerOrEqual | Spaceship | Case
            | CaseStrict => self.op_binary(op),
            BwNot | BoolNot | Bool => self.op_unary(op, |vm, value| vm.unary(op.opcode, value)),
            TypeCheck => self.op_unary(op, |vm, value| Value::Bool(vm.is_of_type(value, op.extended))),
            RopeInit | RopeAdd | RopeEnd => self.op_rope(op),
            Cast => self.op_cast(op),
            QmAssign => {
                let value = self.take(op.op1);
                self.finish(op, value);
            }
            CopyTmp => self.finish_shared(op, self.peek(op.op1)),

            Assign => self.op_assign(op),
            AssignRef => self.op_assign_ref(op),
            AssignOp => self.op_assign_op(op),
            PreInc | PreDec | PostInc | PostDec => self.op_increment(op),
            UnsetCv => self.put(self.slot(op.op1), Value::Undefined),
            IssetIsemptyCv => {
                let passes = self.passes_isset(op, self.peek(op.op1));
                self.finish_isset(op, passes);
            }
            MakeRef => self.op_make_reference(op),
            Separate => {
                let value = self.unwrap_lone(self.peek(op.op1));
                self.heap.set(self.slot(op.op1), value);
            }
            UnsetVar => self.op_unset_variable(op),
            IssetIsemptyVar => self.op_isset_variable(op),
            BindGlobal => self.op_bind_global(op),
            BindStatic => self.op_bind_static(op),
            FetchGlobals => {
                let copy = self.names_to_array(self.globals, true);
                self.finish(op, Value::Array(copy));
            }

            InitArray => self.op_init_array(op),
            AddArrayElement => self.op_add_element(op),
            AddArrayUnpack => self.op_add_unpacked(op),
            UnsetDim => self.op_unset_dim(op),
            IssetIsemptyDimObj => self.op_isset_dim(op),
            InArray => self.op_in_array(op),

            PreIncObj | PreDecObj | PostIncObj | PostDecObj => self.op_increment_property(op),
            UnsetObj => self.op_unset_property(op),
            IssetIsemptyPropObj => self.op_isset_property(op),
            PreIncStaticProp | PreDecStaticProp | PostIncStaticProp | PostDecStaticProp => self.op_increment_static(op),
            UnsetStaticProp => self.op_unset_static(op),
            IssetIsemptyStaticProp => self.op_isset_static(op),
            FetchThis => self.op_fetch_this(op),
            IssetIsemptyThis => self.finish_isset(op, self.frame().call.callee.this.is_some()),
            Clone => self.op_clone(op),
            Instanceof => self.op_instanceof(op),
            FetchClass => self.op_fetch_class(op),
            FetchClassName => self.op_fetch_class_name(op),

            DeclareClass | DeclareAnonClass => self.op_declare_class(op),
            DeclareFunction => self.op_declare_function(),
            DeclareConst => self.op_declare_constant(op),
            DeclareLambdaFunction => self.op_declare_closure(op, code),
            BindLexical => self.op_capture(op),
            FetchConstant => self.op_fetch_constant(op),
            FetchClassConstant => self.op_fetch_class_constant(op),

            InitFcall | InitFcallByName | InitNsFcallByName => self.op_init_function_call(op),
            InitMethodCall => self.op_init_method_call(op),
            InitStaticMethodCall => self.op_init_static_call(op),
            InitDynamicCall => self.op_init_dynamic_call(op),
            InitUserCall => self.op_init_user_call(op),
            SendVal | SendValEx | SendVar | SendVarEx | SendRef | SendVarNoRef | SendVarNoRefEx | SendFuncArg
            | SendUser => self.op_send(op),
            SendArray => self.op_send_array(op),
            SendUnpack => self.op_send_unpacked(op),
            CheckFuncArg => self.op_check_argument(op),
            CheckUndefArgs => self.op_check_skipped(),
            DoFcall | DoIcall | DoUcall | DoFcallByName => self.op_call(op),
            CallableConvert => self.op_convert_callable(op),
            Recv | RecvInit => self.op_receive(op),
            RecvVariadic => self.op_receive_variadic(op),
            VerifyReturnType => self.op_verify_return(op),
            VerifyNeverType => self.op_verify_never(),
            FuncNumArgs => self.finish(op, Value::Int(self.frame().argument_count as i64)),
            FuncGetArgs => {
                let arguments =
                    self.arguments_of(|vm| vm.frames.last(), self.peek(op.op1).as_int().unwrap_or(0) as usize);
                self.finish(op, arguments);
            }
            Count if op.extended != 0 => self.op_call_builtin(op, "sizeof"),
            Strlen | Count | GetClass | GetCalledClass | ArrayKeyExists | Defined => {
                self.op_call_builtin(op, &op.opcode.to_string().to_ascii_lowercase());
            }
            GetType => self.op_call_builtin(op, "gettype"),
            FramelessIcall0 => self.op_call_frameless(op, code, 0),
            FramelessIcall1 => self.op_call_frameless(op, code, 1),
            FramelessIcall2 => self.op_call_frameless(op, code, 2),

            Throw => self.op_throw(op),
            DiscardException => self.op_discard_exception(op, code),
            MatchError => self.op_match_error(op),
            _ => return self.step_elsewhere(op, code),
        }
        Flow::Next
    }

    /// The ops that may go anywhere but to the next one.
    fn step_elsewhere(&mut self, op: &Op, code: &Code) -> Flow {
        use Opcode::*;
        match op.opcode {
            AssignDim => self.op_assign_dim(op),
            AssignDimOp => self.op_assign_dim_op(op),
            AssignObj => self.op_assign_property(op),
            AssignObjOp => self.op_modify_property(op),
            AssignObjRef => self.op_bind_property(op),
            AssignStaticProp | AssignStaticPropOp | AssignStaticPropRef => self.op_write_static(op),
            FramelessIcall3 => self.op_call_frameless(op, code, 3),

            Jmp => return Flow::Jump(slot_index(op.op1)),
            Jmpz | Jmpnz | JmpzEx | JmpnzEx => return self.op_branch(op),
            JmpSet | Coalesce => return self.op_keep_or_go_on(op),
            JmpNull => return self.op_short_circuit(op),
            SwitchLong | SwitchString | Match => return self.op_jump_table(op),
            JmpFrameless => {
                let is_shadowed = self.find_function(&self.constant_text(self.peek(op.op1))).is_some();
                return jump_if(!is_shadowed, op);
            }
            AssertCheck => {
                let is_off = self.int_setting("zend.assertions").is_some_and(|mode| mode <= 0);
                self.finish(op, Value::Bool(true));
                return jump_if(is_off, op);
            }
            BindInitStaticOrJmp => return self.op_bind_initialized_static(op),
            New => return self.op_new(op, &code.ops[self.frame().ip + 1]),

            FeResetR | FeResetRw => return self.op_begin_loop(op),
            FeFetchR | FeFetchRw => return self.op_advance_loop(op),
            Catch => return self.op_catch(op),
            FastCall => return self.op_fast_call(op),
            FastRet => return self.op_fast_ret(op, code),

            Return => {
                if self.frames.len() == 1 && self.frame().is_top_level() && self.frame().ip + 1 == code.ops.len() {
                    self.is_at_end = true;
                    self.observe_statement();
                    self.is_at_end = false;
                }
                return self.op_return(op);
            }
            ReturnByRef => return self.op_return_reference(op),
            GeneratorCreate if self.frame().wants_result => return Flow::Suspend,
            GeneratorCreate => return Flow::Return(Value::Undefined),
            GeneratorReturn => return self.op_generator_return(op),
            Yield => return self.op_yield(op),
            YieldFrom => return self.op_yield_from(op),
            _ => {
                self.step_fetch(op);
                return Flow::Next;
            }
        }
        Flow::SkipData
    }

    fn step_fetch(&mut self, op: &Op) {
        use Opcode::*;
        let access = match op.opcode {
            FetchR | FetchDimR | FetchObjR | FetchStaticPropR | FetchListR => Access::Read,
            FetchIs | FetchDimIs | FetchObjIs | FetchStaticPropIs => Access::Probe,
            FetchW | FetchDimW | FetchObjW | FetchStaticPropW | FetchListW => Access::Write,
            FetchRw | FetchDimRw | FetchObjRw | FetchStaticPropRw => Access::Modify,
            FetchUnset | FetchDimUnset | FetchObjUnset | FetchStaticPropUnset => Access::Unset,
            FetchFuncArg | FetchDimFuncArg | FetchObjFuncArg | FetchStaticPropFuncArg => {
                if self.pending_call().wants_reference { Access::Write } else { Access::Read }
            }
            other => {
                self.unsupported(format!("the opcode {other}"));
                return;
            }
        };
        let is_expression = matches!(op.op1, Operand::Const(_) | Operand::Tmp(_));
        let problem = match op.opcode {
            FetchR | FetchIs | FetchW | FetchRw | FetchUnset | FetchFuncArg => {
                return self.op_fetch_variable(op, access);
            }
            FetchStaticPropR
            | FetchStaticPropIs
            | FetchStaticPropW
            | FetchStaticPropRw
            | FetchStaticPropUnset
            | FetchStaticPropFuncArg => return self.op_fetch_static(op, access),
            FetchDimFuncArg | FetchObjFuncArg if access.is_write() && is_expression => {
                "temporary expression in write context"
            }
            FetchDimFuncArg if !access.is_write() && !is_used(op.op2) => "[] for reading",
            FetchObjR | FetchObjIs | FetchObjW | FetchObjRw | FetchObjUnset | FetchObjFuncArg => {
                return if access.is_write() {
                    self.op_fetch_property_for_write(op, access)
                } else {
                    self.op_fetch_property(op, access)
                };
            }
            _ if access.is_write() => return self.op_fetch_dim_for_write(op, access),
            _ => return self.op_fetch_dim(op, access),
        };
        self.throw_error(text!["Cannot use ", problem]);
        self.free_both(op);
    }

    fn observe_statement(&mut self) {
        let (live, allocated) = self.heap.population();
        if live > limits::LIVE_VALUES || allocated > limits::ALLOCATIONS {
            self.refuse(format!(
                "over {} values are alive, or over {} were made",
                limits::LIVE_VALUES,
                limits::ALLOCATIONS
            ));
        } else if self.observe(|observer, vm| observer.statement(vm)) == Some(ControlFlow::Break(())) {
            self.end(Ending::Interrupted);
        }
    }
}
