//! Takes in what the host compiles: literals become values, and functions become routines.

use std::cell::Cell;

use super::prelude::*;
use crate::{
    model::{
        host::{Failure, News},
        library::{self, Builtin},
    },
    zend::{
        code::{Function, FunctionId, Parameter},
        literal::{Content, CountedLiteral, Expr, Literal, LiteralArray, LiteralId},
    },
};

/// A function with its literals loaded, and what it remembers between calls.
pub struct Routine {
    pub function: Rc<Function>,
    pub builtin: Option<Builtin>,
    pub literals: Vec<Value>,
    pub variables: Vec<Id>,
    pub file: Option<Id>,
    /// The initial values of its static variables, and the copy that its first call makes.
    pub template: Option<Id>,
    pub statics: Cell<Option<Id>>,
    /// For each op, the class that it met last. The engine's cached paths differ in the holds they take.
    pub seen_classes: Vec<Cell<Option<ClassId>>>,
    /// For each parameter, what its default expression gave, if that was a value without a count.
    pub known_defaults: Vec<Cell<Value>>,
}

impl Routine {
    pub fn is(&self, modifiers: Modifiers) -> bool {
        self.function.modifiers.intersects(modifiers)
    }

    pub fn name(&self) -> &[u8] {
        self.function.name.as_deref().unwrap_or_default()
    }

    /// Without a variadic one.
    pub fn parameter_count(&self) -> usize {
        self.function.parameters.len() - usize::from(self.is(Modifiers::VARIADIC))
    }

    /// The parameter that receives this argument.
    pub fn parameter(&self, index: usize) -> Option<&Parameter> {
        let parameters = &self.function.parameters;
        parameters.get(index).or_else(|| parameters.last().filter(|_| self.is(Modifiers::VARIADIC)))
    }

    /// An internal function that the engine makes up for one call.
    pub fn synthetic(name: &[u8], scope: Option<ClassId>, like: Option<&Function>, builtin: Builtin) -> Rc<Self> {
        let kept = like.map_or(Modifiers::empty(), |like| like.modifiers);
        let function = Function {
            id: FunctionId(u32::MAX),
            name: Some(name.into()),
            name_value: Literal::Interned(name.into()),
            scope,
            root_scope: scope,
            modifiers: kept & (Modifiers::VARIADIC | Modifiers::RETURNS_REFERENCE),
            parameters: like.map(|like| like.parameters.clone()).unwrap_or_default(),
            required: 0,
            return_type: None,
            statics: None,
            code: None,
        };
        let (literals, variables, seen_classes, known_defaults) = Default::default();
        let (function, builtin, statics) = (Rc::new(function), Some(builtin), None.into());
        Rc::new(Self {
            function,
            builtin,
            literals,
            variables,
            file: None,
            template: None,
            statics,
            seen_classes,
            known_defaults,
        })
    }

    /// The arguments of such a function are not checked.
    pub fn is_synthetic(&self) -> bool {
        self.function.id == FunctionId(u32::MAX)
    }
}

#[derive(Default)]
pub(super) struct Program {
    pub(super) literals: FxHashMap<LiteralId, Value>,
    /// The engine allocated these before the model came to load them.
    pub literal_bytes: u64,
    /// For each literal in a class's expressions, how many slots have that expression unevaluated.
    pub expression_holders: FxHashMap<LiteralId, i32>,
    /// The paths of the files that have run.
    pub included: rustc_hash::FxHashSet<Vec<u8>>,
    pub expressions: Vec<Rc<Expr>>,
    routines: FxHashMap<FunctionId, Rc<Routine>>,
    functions: FxHashMap<Vec<u8>, Rc<Routine>>,
    /// The routines whose static variables exist, in the order in which they came to.
    pub with_statics: Vec<Rc<Routine>>,
    /// Functions of finished top-level code that closures keep.
    pub retained: Vec<Rc<Function>>,
}

impl Vm<'_> {
    /// Follows every question to the host. Diagnostics come last, as they may run user code.
    pub fn absorb_news(&mut self) {
        let News { literals, mut holds, roots, classes, diagnostics } = self.host.take_news();
        literals.into_iter().for_each(|literal| self.load_counted(literal));
        holds.sort_by_key(|&(_, change)| change < 0);
        for (literal, change) in holds {
            let value = self.program.literals[&literal];
            (0..change).for_each(|_| _ = self.heap.share(value));
            (change..0).for_each(|_| self.release_temporary(value));
        }
        for literal in roots {
            self.program.literals[&literal]
                .id()
                .filter(|&id| self.heap.is_live(id))
                .into_iter()
                .for_each(|id| self.suspect(id));
        }
        classes.into_iter().for_each(|class| _ = self.class(class));
        for diagnostic in diagnostics {
            if !self.has_failed() {
                self.report(diagnostic);
            }
        }
    }

    /// Takes the news, and turns a failure into an exception or a fatal error.
    pub fn settle<T>(&mut self, answer: Result<T, Failure>) -> Option<T> {
        self.absorb_news();
        match answer {
            Ok(answer) => return Some(answer),
            Err(_) if self.has_failed() => {}
            Err(Failure::Thrown { class, message, code, place }) => self.throw_at(&class, message, code, place),
            Err(Failure::Fatal(diagnostic)) => self.report(diagnostic),
        }
        None
    }

    pub fn ask(&mut self, operation: Operation<'_>, operands: &[Plain]) -> Option<Plain> {
        let answer = self.host.evaluate(operation, operands);
        self.settle(answer)
    }

    fn load_counted(&mut self, literal: CountedLiteral) {
        let events = self.heap.events.take();
        let value = match literal.content {
            Content::String(text) => self.string(text),
            Content::Array(array) => Value::Array(self.load_array(&array)),
        };
        self.heap.events = events;
        if let Some(id) = value.id() {
            self.heap.cell_mut(id).refcount = literal.refcount;
            self.program.literal_bytes += self.heap.cell(id).bytes();
        }
        self.program.literals.insert(literal.id, value);
    }

    fn load_array(&mut self, array: &LiteralArray) -> Id {
        let layout = match (array.is_initialized, array.is_packed) {
            (false, _) => Layout::Unallocated,
            (true, true) => Layout::Packed,
            (true, false) => Layout::Hashed,
        };
        let mut table = Table::with_capacity(layout, array.capacity);
        for slot in &array.slots {
            let entry = slot.as_ref().map(|(key, value)| {
                let key = match self.literal(key) {
                    Value::String(name) => self.heap.name_key(name),
                    other => Key::Int(other.as_int().unwrap_or_default()),
                };
                (key, self.literal(value))
            });
            table.push(entry);
        }
        table.next_index = array.next_index;
        let id = self.heap.new_array(table);
        self.heap.cell_mut(id).flags.set(Flags::COLLECTABLE, array.is_collectable);
        id
    }

    /// Borrowed: compiled code's own holds are in the count that the host reported.
    pub fn literal(&mut self, literal: &Literal) -> Value {
        match literal {
            Literal::Undefined => Value::Uninitialized,
            Literal::Null => Value::Null,
            Literal::Bool(bool) => Value::Bool(*bool),
            Literal::Int(int) => Value::Int(*int),
            Literal::Float(float) => Value::Float(*float),
            Literal::Interned(text) => self.interned(text),
            Literal::EmptyArray => Value::Array(Heap::EMPTY_ARRAY),
            Literal::Counted(id) => self.program.literals[id],
            Literal::Expr(expr) => {
                self.program.expressions.push(expr.clone());
                Value::Unevaluated(self.program.expressions.len() as u32 - 1)
            }
        }
    }

    pub fn routine(&mut self, function: &Rc<Function>) -> Rc<Routine> {
        if let Some(routine) = self.program.routines.get(&function.id) {
            return routine.clone();
        }
        let code = function.code.as_deref();
        let routine = Rc::new(Routine {
            builtin: code.is_none().then(|| library::find(&self.builtin_name(function))).flatten(),
            literals: code.iter().flat_map(|code| &code.literals).map(|literal| self.literal(literal)).collect(),
            variables: code.iter().flat_map(|code| &code.variables).map(|name| self.heap.intern(name)).collect(),
            file: code.and_then(|code| self.literal(&code.file).id()),
            template: function.statics.as_ref().and_then(|statics| self.literal(statics).id()),
            statics: None.into(),
            seen_classes: vec![None.into(); code.map_or(0, |code| code.ops.len())],
            known_defaults: vec![Value::Undefined.into(); function.parameters.len()],
            function: function.clone(),
        });
        self.program.routines.insert(function.id, routine.clone());
        routine
    }

    /// The string that traces hold.
    pub fn function_name(&mut self, routine: &Routine) -> Value {
        let name = self.literal(&routine.function.name_value);
        self.heap.share(name)
    }

    /// `strlen` or `closure::bind`.
    pub fn builtin_name(&mut self, function: &Function) -> Vec<u8> {
        let name = function.name.as_deref().unwrap_or_default();
        match function.scope {
            Some(class) => text![self.class(class).name(), "::", name].to_ascii_lowercase(),
            None => name.to_ascii_lowercase(),
        }
    }

    pub fn find_function(&mut self, name: &[u8]) -> Option<Rc<Routine>> {
        if let Some(routine) = self.program.functions.get(name) {
            return Some(routine.clone());
        }
        let function = self.host.function(&name.strip_prefix(b"\\").unwrap_or(name).to_ascii_lowercase())?;
        self.absorb_news();
        let routine = self.routine(&function);
        self.program.functions.insert(name.to_vec(), routine.clone());
        Some(routine)
    }
}
