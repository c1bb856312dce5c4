//! Values that the compiler made: literals, defaults and constant expressions.

use std::rc::Rc;

use super::{Name, opcode::Opcode};

/// Names a counted value of the compiler's. Two literals with one id are one value in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LiteralId(pub u32);

#[derive(Clone, Debug)]
pub enum Literal {
    /// No value, as in a typed property without a default.
    Undefined,
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Interned(Name),
    /// The engine's one immutable empty array.
    EmptyArray,
    /// A string or array that has a count.
    Counted(LiteralId),
    /// To be evaluated on first use.
    Expr(Rc<Expr>),
}

/// A counted string or array, as the compiler left it.
#[derive(Clone, Debug)]
pub struct CountedLiteral {
    pub id: LiteralId,
    /// All the holds of compiled code, those of enclosing literal arrays included.
    pub refcount: u32,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    String(Vec<u8>),
    Array(LiteralArray),
}

#[derive(Clone, Debug)]
pub struct LiteralArray {
    /// False until the first insertion allocates the slots.
    pub is_initialized: bool,
    pub is_packed: bool,
    pub is_collectable: bool,
    pub capacity: u32,
    /// `i64::MIN` until an integer key is used.
    pub next_index: i64,
    /// Key and value of each used slot; `None` is a hole. A key is `Int`, `Interned` or `Counted`.
    pub slots: Vec<Option<(Literal, Literal)>>,
}

/// A constant expression that the compiler could not fold.
#[derive(Clone, Debug)]
pub enum Expr {
    /// Never `Literal::Expr`.
    Value(Literal),
    /// With `falls_back`, an unqualified name in a namespace: the global constant is tried next.
    Constant {
        name: Name,
        falls_back: bool,
    },
    /// `class` may be `self` or `parent`.
    ClassConstant {
        class: Name,
        name: Box<Expr>,
    },
    /// `__CLASS__` in a trait, or `self::class`.
    SelfName,
    ParentName,
    /// `>` and `>=` arrive as `Greater`; unary plus and minus as a multiplication.
    Binary(Opcode, Box<Expr>, Box<Expr>),
    /// `IsSmaller` or `IsSmallerOrEqual`, with the operands swapped after evaluation.
    Greater(Opcode, Box<Expr>, Box<Expr>),
    Unary(Opcode, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Coalesce(Box<Expr>, Box<Expr>),
    Conditional {
        test: Box<Expr>,
        then: Option<Box<Expr>>,
        otherwise: Box<Expr>,
    },
    Array(Vec<ExprElement>),
    Dim {
        base: Box<Expr>,
        offset: Box<Expr>,
        is_quiet: bool,
    },
    Property {
        base: Box<Expr>,
        name: Box<Expr>,
        is_nullsafe: bool,
    },
    EnumCase {
        class: Name,
        case: Name,
        value: Option<Box<Expr>>,
    },
    New {
        class: Name,
        arguments: Vec<(Option<Name>, Expr)>,
    },
    /// A kind of expression that has no copy here, by name.
    Unsupported(&'static str),
}

#[derive(Clone, Debug)]
pub enum ExprElement {
    Entry { key: Option<Expr>, value: Expr },
    Spread(Expr),
}

impl Expr {
    pub fn has_new(&self) -> bool {
        let mut pending = vec![self];
        std::iter::from_fn(|| pending.pop().inspect(|next| pending.extend(next.operands())))
            .any(|expression| matches!(expression, Self::New { .. }))
    }

    pub fn operands(&self) -> Vec<&Self> {
        match self {
            Self::ClassConstant { name: only, .. } | Self::Unary(_, only) => vec![only],
            Self::Binary(_, first, second)
            | Self::Greater(_, first, second)
            | Self::And(first, second)
            | Self::Or(first, second)
            | Self::Coalesce(first, second)
            | Self::Dim { base: first, offset: second, .. }
            | Self::Property { base: first, name: second, .. } => vec![first, second],
            Self::Conditional { test, then, otherwise } => {
                [&**test, otherwise].into_iter().chain(then.as_deref()).collect()
            }
            Self::Array(elements) => elements.iter().flat_map(ExprElement::operands).collect(),
            Self::EnumCase { value, .. } => value.as_deref().into_iter().collect(),
            Self::New { arguments, .. } => arguments.iter().map(|(_, argument)| argument).collect(),
            _ => Vec::new(),
        }
    }
}

impl ExprElement {
    fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Entry { key, value } => key.iter().chain([value]).collect(),
            Self::Spread(source) => vec![source],
        }
    }
}
