//! All that the model asks of a real PHP: to compile, to link, and to compute on plain values.
//!
//! The host never executes the script, so nothing it says comes from the run that is being checked.

use std::rc::Rc;

use crate::zend::{
    Name,
    class::{Class, ClassId},
    code::Function,
    literal::{CountedLiteral, Literal, LiteralId},
    opcode::Opcode,
    types::TypeMask,
    version::Version,
};

/// A value without identity or count.
#[derive(Clone, Debug, PartialEq)]
pub enum Plain {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Vec<u8>),
    /// Keys are `Int` or `String`. Nested at most [`Plain::MAX_DEPTH`] deep.
    Array(Vec<(Plain, Plain)>),
}

impl Plain {
    pub const MAX_DEPTH: usize = 64;
}

#[derive(Clone, Copy, Debug)]
pub enum Operation<'a> {
    /// An arithmetic, bitwise or comparison opcode, on two operands.
    Binary(Opcode),
    /// `BwNot`, `PreInc` or `PreDec`.
    Unary(Opcode),
    ToString,
    ToInt,
    ToFloat,
    /// The weak-mode conversion of a scalar to a declared type; `Null` where there is none.
    Coerce(TypeMask),
    /// A call, in weak mode, of the internal function with this lower-case name.
    Call(&'a str),
}

/// A warning, notice, deprecation or fatal error that the host raised and did not print.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// `E_WARNING` and the like.
    pub level: i64,
    pub message: Vec<u8>,
    /// File and line, where the compiler or linker raised it.
    pub place: Option<(Vec<u8>, u32)>,
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// An exception, such as `ParseError` or `DivisionByZeroError`.
    Thrown {
        class: Name,
        message: Vec<u8>,
        code: i64,
        place: Option<(Vec<u8>, u32)>,
    },
    Fatal(Diagnostic),
}

/// What happened in the host since the last [`Host::take_news`].
#[derive(Debug, Default)]
pub struct News {
    /// Counted literals not mentioned before, each after the literals that it contains.
    pub literals: Vec<CountedLiteral>,
    /// How many holds compiled code gained or lost on literals mentioned before.
    pub holds: Vec<(LiteralId, i32)>,
    /// Literals that became possible roots, in that order. Some may have lost their last hold since.
    pub roots: Vec<LiteralId>,
    /// User classes that were linked, each after its parent.
    pub classes: Vec<ClassId>,
    pub diagnostics: Vec<Diagnostic>,
}

/// The script that the host compiled, and its inputs.
pub struct Script {
    pub main: Rc<Function>,
    /// The symbol table before the first statement: `$argv`, `$_SERVER` and the like.
    pub globals: Vec<(Name, Literal)>,
}

/// The names of what a class needs before it can be linked. It holds them until then.
#[derive(Default)]
pub struct Dependencies {
    pub parent: Option<Literal>,
    pub interfaces: Vec<Literal>,
    pub traits: Vec<Literal>,
}

pub trait Host {
    fn version(&self) -> Version;

    /// The value of an ini setting.
    fn setting(&self, name: &str) -> Option<Vec<u8>>;

    fn script(&mut self) -> Script;

    /// Compiles the argument of an `eval`. `description` stands in for a file name.
    fn compile(&mut self, source: &[u8], description: &[u8]) -> Result<Rc<Function>, Failure>;

    /// Compiles the file at a resolved path, for `include` and `require`.
    fn compile_file(&mut self, path: &[u8]) -> Result<Rc<Function>, Failure>;

    /// Takes the hold that closures have on a nested function, so that its literals outlive the code around it.
    fn retain(&mut self, nested: &Function);

    /// Destroys top-level code that has finished, which releases its literals. Or gives back one [`Host::retain`].
    fn discard(&mut self, code: &Function);

    /// A declared function, by lower-case name.
    fn function(&mut self, name: &[u8]) -> Option<Rc<Function>>;

    /// A linked class, by lower-case name. Never autoloads.
    fn find_class(&mut self, name: &[u8]) -> Option<ClassId>;

    fn class(&mut self, id: ClassId) -> Rc<Class>;

    /// An internal constant. `None` too for those that are resources.
    fn constant(&mut self, name: &[u8]) -> Option<Literal>;

    fn is_deprecated(&self, constant: &[u8]) -> bool;

    /// Declares a user constant, which the compiler folds into code that is compiled later. Gives the host's copy, and
    /// the counted literals in it, which are not part of the news.
    fn define(&mut self, name: &[u8], value: &Plain) -> (Literal, Vec<CountedLiteral>);

    /// `false` if the name is taken or reserved.
    fn alias_class(&mut self, class: ClassId, alias: &[u8]) -> bool;

    /// Carries out the `DeclareFunction` at `op` of `within`.
    fn declare_function(&mut self, within: &Function, op: usize) -> Result<(), Failure>;

    /// For the `DeclareClass` or `DeclareAnonClass` at `op` of `within`; nothing once it is linked.
    fn dependencies(&mut self, within: &Function, op: usize) -> Dependencies;

    /// Carries out the `DeclareClass` or `DeclareAnonClass` at `op` of `within`.
    fn declare_class(&mut self, within: &Function, op: usize) -> Result<ClassId, Failure>;

    fn evaluate(&mut self, operation: Operation<'_>, operands: &[Plain]) -> Result<Plain, Failure>;

    /// Must be taken before any [`Literal::Counted`] that the host has handed out is used.
    fn take_news(&mut self) -> News;
}
