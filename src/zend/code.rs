//! An owned copy of compiled functions.

use std::rc::Rc;

use super::{Name, class::ClassId, literal::Literal, opcode::Opcode, types::Type};

/// One per `zend_function`: an inherited user method keeps its id, a trait's method gets one per class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);

bitflags::bitflags! {
    /// What was declared about a class, function, property or constant.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Modifiers: u32 {
        const PROTECTED = 1 << 0;
        const PRIVATE = 1 << 1;
        const STATIC = 1 << 2;
        const ABSTRACT = 1 << 3;
        const READONLY = 1 << 4;
        const DEPRECATED = 1 << 5;
        /// Redeclares a private member of an ancestor (`ZEND_ACC_CHANGED`).
        const SHADOWS_PRIVATE = 1 << 6;
        const INTERNAL = 1 << 7;

        const RETURNS_REFERENCE = 1 << 8;
        const VARIADIC = 1 << 9;
        const GENERATOR = 1 << 10;
        const CLOSURE = 1 << 11;
        const STRICT_TYPES = 1 << 12;
        const USES_THIS = 1 << 13;
        const CONSTRUCTOR = 1 << 14;

        const INTERFACE = 1 << 16;
        const TRAIT = 1 << 17;
        const ENUM = 1 << 18;
        const ALLOWS_DYNAMIC_PROPERTIES = 1 << 19;
        const FORBIDS_DYNAMIC_PROPERTIES = 1 << 20;

        /// A property with hooks.
        const HOOKED = 1 << 21;
        const PROTECTED_SET = 1 << 22;
        const PRIVATE_SET = 1 << 23;
        const ENUM_CASE = 1 << 24;
        const NO_DISCARD = 1 << 25;
    }
}

/// A function, a method, or the top level of a file or of `eval`'d code.
#[derive(Debug)]
pub struct Function {
    pub id: FunctionId,
    /// `None` at the top level.
    pub name: Option<Name>,
    /// `name` as the string that traces hold, which for a method may be counted. `Undefined` at the top level.
    pub name_value: Literal,
    pub scope: Option<ClassId>,
    /// The class of the method's prototype, or else `scope`: protected access is checked against it.
    pub root_scope: Option<ClassId>,
    pub modifiers: Modifiers,
    /// A variadic parameter comes last.
    pub parameters: Vec<Parameter>,
    pub required: u32,
    pub return_type: Option<Type>,
    /// The array of initial values of static and captured variables.
    pub statics: Option<Literal>,
    /// `None` for an internal function.
    pub code: Option<Rc<Code>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    ByValue,
    ByReference,
    /// By reference where the argument is a variable.
    PreferReference,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub passing: Passing,
    pub declared_type: Option<Type>,
    /// `#[SensitiveParameter]`
    pub is_sensitive: bool,
}

#[derive(Debug)]
pub struct Code {
    pub file: Literal,
    pub first_line: u32,
    pub ops: Vec<Op>,
    pub literals: Vec<Literal>,
    /// The compiled variables, which take the first slots of a frame.
    pub variables: Vec<Name>,
    /// How many slots follow the variables.
    pub temporaries: u32,
    pub live_ranges: Vec<LiveRange>,
    pub try_regions: Vec<TryRegion>,
    /// Closures and conditional functions, which `op2` of their declaring op indexes.
    pub nested: Vec<Rc<Function>>,
    /// The functions behind `FramelessIcall` ops, which their `extended` indexes.
    pub frameless: Vec<Rc<Function>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Op {
    pub opcode: Opcode,
    pub op1: Operand,
    pub op2: Operand,
    pub result: Operand,
    /// The engine's `extended_value`. Where that is a jump, the index of the target op.
    /// For `BindStatic`, `BindLexical` and `BindInitStaticOrJmp`, its low three bits are the engine's
    /// flags, and the rest is the index of the slot in `Function::statics`.
    pub extended: u32,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// No value. The number is the engine's (`op.num`), or the index of the target op where it is a jump.
    Unused(u32),
    /// An index into `Code::literals`. Some ops also use the literals that follow it.
    Const(u32),
    /// The slots of a frame, counted from its first variable.
    Cv(u32),
    Tmp(u32),
    Var(u32),
}

/// The ops `start..end` during which a temporary holds a value.
#[derive(Clone, Copy, Debug)]
pub struct LiveRange {
    pub slot: u32,
    pub kind: LiveKind,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiveKind {
    Value,
    Loop,
    Silence,
    Rope,
    New,
}

/// Indexes of ops; 0 where the block is absent.
#[derive(Clone, Copy, Debug)]
pub struct TryRegion {
    pub try_op: u32,
    pub catch_op: u32,
    pub finally_op: u32,
    pub finally_end: u32,
}

/// A jump table's values are byte offsets from its op; this is the size of one op.
pub const OP_SIZE: i64 = 32;
