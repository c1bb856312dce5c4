//! What the script has declared, and its literals as PHP 5 would build them.

use std::rc::Rc;

use bstr::ByteSlice;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Layout, frame::Plan};
use crate::{
    model::php5::{
        Machine, Result,
        core::{Key, Slot, Table, Value},
        deeper, unsupported,
    },
    zend::{
        Name,
        class::ClassId,
        code::{Function, FunctionId, Op, Operand},
        literal::{Content, Literal, LiteralArray, LiteralId},
    },
};

/// The internal constants that PHP 5.6 has with the same value.
const CONSTANTS: [&str; 6] = ["PHP_EOL", "PHP_INT_MAX", "PHP_INT_SIZE", "INF", "NAN", "M_PI"];
/// On `FetchConstant`: the global constant is tried next.
const UNQUALIFIED_IN_NAMESPACE: u32 = 0x800;

/// Each class has its own static variables for a method, even an inherited one.
pub type Home = (Option<ClassId>, FunctionId);

#[derive(Default)]
pub struct Program {
    literals: FxHashMap<LiteralId, Rc<Content>>,
    pub(super) plans: FxHashMap<FunctionId, Rc<Plan>>,
    pub layouts: IndexMap<ClassId, Rc<Layout>>,
    pub statics: IndexMap<Home, (Rc<Function>, Table)>,
    constants: FxHashMap<Name, Literal>,
}

impl Machine<'_> {
    /// Says whether the host raised a warning or the like.
    pub(super) fn take_news(&mut self) -> bool {
        let news = self.host.take_news();
        self.program.literals.extend(news.literals.into_iter().map(|literal| (literal.id, Rc::new(literal.content))));
        for class in news.classes {
            self.layout(class);
        }
        !news.diagnostics.is_empty()
    }

    /// PHP 5 has no constant arrays to share: each use of `array(…)` builds one, with new zvals.
    pub(super) fn build(&mut self, literal: &Literal) -> Result<Value> {
        Ok(match literal {
            Literal::Undefined | Literal::Null => Value::Null,
            Literal::Bool(value) => Value::Bool(*value),
            Literal::Int(value) => Value::Int(*value),
            Literal::Float(value) => Value::Float(*value),
            Literal::Interned(text) => Value::string(&**text),
            Literal::EmptyArray => Value::Array(Box::default()),
            Literal::Counted(id) => {
                if !self.program.literals.contains_key(id) {
                    self.take_news();
                }
                match &*self.program.literals[id].clone() {
                    Content::String(bytes) => Value::string(&**bytes),
                    Content::Array(array) => Value::Array(Box::new(deeper(|| self.build_table(array))?)),
                }
            }
            Literal::Expr(_) => return unsupported("a constant as an initial value"),
        })
    }

    fn build_table(&mut self, array: &LiteralArray) -> Result<Table> {
        let mut table = Table::default();
        for (key, value) in array.slots.iter().flatten() {
            let key = match self.build(key)? {
                // The compiler may have counted on from the key before, as PHP does since 8.3.
                Value::Int(index @ ..=0) if table.get(&Key::Int(index.saturating_sub(1))).is_some() => {
                    return unsupported("an array literal that counts up from a negative key");
                }
                key => Self::key(&key)?,
            };
            let value = self.build(value)?;
            table.push(key, Slot::new(self.heap.allocate(value)));
        }
        Ok(table)
    }

    /// The literal `offset` places after an operand's, as a name.
    pub(super) fn name(&mut self, operand: Operand, offset: u32) -> Result<Name> {
        let Operand::Const(index) = operand else { return unsupported("a name that is computed") };
        let literal = self.frame().code.literals[(index + offset) as usize].clone();
        if let Literal::Interned(name) = literal {
            return Ok(name);
        }
        let value = self.build(&literal)?;
        Ok(self.text(&value)?.as_slice().into())
    }

    /// The static variables of a function, made on first use.
    pub(super) fn statics(&mut self, class: Option<ClassId>, function: &Rc<Function>) -> Result<&Table> {
        let home = (class, function.id);
        if !self.program.statics.contains_key(&home) {
            let initial = function.statics.as_ref().map(|literal| self.build(literal)).transpose()?;
            let table = if let Some(Value::Array(table)) = initial { *table } else { Table::default() };
            self.program.statics.insert(home, (function.clone(), table));
        }
        Ok(&self.program.statics[&home].1)
    }

    pub(super) fn declare_constant(&mut self, op: &Op) -> Result {
        let (name, Operand::Const(index)) = (self.name(op.op1, 0)?, op.op2) else { return unsupported("a constant") };
        let literal = self.frame().code.literals[index as usize].clone();
        match self.program.constants.insert(name, literal) {
            None => Ok(()),
            Some(_) => unsupported("declaring a constant again"),
        }
    }

    pub(super) fn constant(&mut self, op: &Op) -> Result<Value> {
        let mut name = &*self.name(op.op2, 0)?;
        let falls_back = matches!(op.op1, Operand::Unused(flags) if flags & UNQUALIFIED_IN_NAMESPACE != 0);
        if falls_back && !self.program.constants.contains_key(name) {
            name = name.rsplit_once_str("\\").map_or(name, |(_, last)| last);
        }
        let literal = match self.program.constants.get(name) {
            None if CONSTANTS.iter().any(|known| known.as_bytes() == name) => self.host.constant(name),
            declared => declared.cloned(),
        };
        let Some(literal) = literal else { return unsupported(format!("the constant {}", name.as_bstr())) };
        self.build_constant(&literal)
    }

    pub(super) fn build_constant(&mut self, literal: &Literal) -> Result<Value> {
        match self.build(literal)? {
            Value::Array(_) => unsupported("a constant that is an array"),
            scalar => Ok(scalar),
        }
    }
}
