//! The model's [`Host`]: an engine that has compiled the script and will never execute it.

mod ast;
mod class;
mod code;
mod evaluate;
mod function;
mod guard;
mod literal;

use std::{ffi::CString, mem, ptr, rc::Rc};

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::{code::opcode, guard::attempt};
use super::{
    export, globals, sys,
    view::{self, Array, OpArray, Str, Value, View, Zval},
};
use crate::{
    model::host::{Dependencies, Failure, Host, News, Operation, Plain, Script},
    zend::{
        Name,
        class::{Class, ClassId, Property},
        code::{Code, Function, FunctionId},
        literal::{CountedLiteral, Literal},
        version::Version,
    },
};

pub const VERSION: Version = Version(sys::PHP_VERSION_ID);

/// Lives in a process that does nothing else, so what it points to changes only through its own calls.
pub struct Compiler {
    main: OpArray<'static>,
    /// The name that the main script's file handle holds until the script has ended.
    main_path: *mut sys::zend_string,
    literals: literal::Pins,
    /// By the address of the `zend_function`.
    functions: FxHashMap<usize, Rc<Function>>,
    /// By [`FunctionId`].
    originals: Vec<view::Function<'static>>,
    /// By scope, name and opcodes, which the copies that inheritance makes of a method have in common.
    method_ids: FxHashMap<[usize; 3], FunctionId>,
    /// By the address of the opcodes, which the users of a trait share.
    method_code: FxHashMap<usize, Rc<Code>>,
    /// By [`ClassId`].
    classes: Vec<(view::Class<'static>, Option<Rc<Class>>)>,
    class_ids: FxHashMap<usize, ClassId>,
    properties: FxHashMap<usize, Rc<Property>>,
    announced: FxHashSet<ClassId>,
    news: News,
}

/// The names of variables, functions and classes, which live as long as the request.
fn name(string: Str<'_>) -> Name {
    string.as_bytes().into()
}

/// # Safety
/// `field` must choose a field of `EG()` that points to a table.
unsafe fn table(field: fn(&sys::zend_executor_globals) -> *const sys::HashTable) -> Array<'static> {
    // SAFETY: the engine's tables live as long as the request.
    unsafe { Array::new(field(&*globals::executor())) }
}

fn class_table() -> Array<'static> {
    // SAFETY: it is a table.
    unsafe { table(|executor| executor.class_table) }
}

/// How many classes there are now, for [`Compiler::new`].
pub(super) fn class_count() -> u32 {
    class_table().count()
}

impl Compiler {
    /// # Safety
    /// `main` was just compiled from `file`, when there were `earlier_classes`. This process must never execute
    /// PHP code, or return to the engine.
    pub(super) unsafe fn new(
        main: *mut sys::zend_op_array,
        file: &sys::zend_file_handle,
        earlier_classes: u32,
    ) -> Self {
        // SAFETY: the engine is ours alone. The model runs on a stack of its own, which the engine knows nothing of.
        unsafe {
            sys::zend_autoload = None;
            sys::zend_set_memory_limit(usize::MAX >> 1);
            #[cfg(php_stack_limit)]
            ((*globals::executor()).stack_limit = ptr::null_mut());
        }
        let mut compiler = Self {
            // SAFETY: only `discard` destroys it, and that leaves the struct allocated.
            main: unsafe { OpArray::new(main) },
            main_path: file.opened_path,
            literals: literal::Pins::default(),
            functions: FxHashMap::default(),
            originals: Vec::new(),
            method_ids: FxHashMap::default(),
            method_code: FxHashMap::default(),
            classes: Vec::new(),
            class_ids: FxHashMap::default(),
            properties: FxHashMap::default(),
            announced: FxHashSet::default(),
            news: News::default(),
        };
        compiler.announce_early_classes(earlier_classes);
        compiler
    }

    /// Runs engine calls, and keeps their diagnostics for the news.
    fn attempt<R>(&mut self, engine_calls: impl FnOnce() -> R) -> Result<R, Failure> {
        attempt(&mut self.news.diagnostics, engine_calls)
    }

    /// For engine calls that may change who holds a literal.
    fn change<R>(&mut self, engine_calls: impl FnOnce() -> R) -> Result<R, Failure> {
        let result = self.attempt(engine_calls);
        self.literals.report_holds(&mut self.news.holds);
        result
    }

    fn op_array(&self, function: &Function) -> OpArray<'static> {
        self.originals[function.id.0 as usize].op_array().expect("the function is written in PHP")
    }

    /// The opline at `index`, and its first operand, which is a literal.
    fn declaration(&self, within: &Function, index: usize) -> (&'static sys::zend_op, &'static [sys::zval]) {
        let code = self.op_array(within);
        let op = &code.ops()[index];
        (op, &code.literals()[code::literal_index(code, op, op.op1) as usize..])
    }

    /// Announces the classes that the compiler has declared since there were `earlier`.
    fn announce_early_classes(&mut self, earlier: u32) {
        let added: Vec<_> = class_table().entries().rev().take((class_count() - earlier) as usize).collect();
        for (_, entry) in added.into_iter().rev() {
            // SAFETY: the table holds pointers to classes.
            let class = unsafe { view::Class::new(entry.pointer()) };
            if class.has(sys::ZEND_ACC_LINKED) {
                self.announce(class);
            }
        }
    }

    fn announce(&mut self, class: view::Class<'static>) -> ClassId {
        let id = self.class_id(class);
        if self.announced.insert(id) {
            self.news.classes.push(id);
        }
        id
    }

    /// The class that an op declares, while it still waits under its provisional key.
    fn pending_class(&self, within: &Function, index: usize) -> Option<view::Class<'static>> {
        let (op, literals) = self.declaration(within, index);
        let is_named = code::opcode(op.opcode) != crate::zend::opcode::Opcode::DeclareAnonClass;
        let Value::String(key) = Zval::of(&literals[usize::from(is_named)]).value() else { return None };
        // SAFETY: the table holds pointers to classes.
        class_table().find(key.as_bytes()).map(|entry| unsafe { view::Class::new(entry.pointer()) })
    }
}

impl Host for Compiler {
    fn version(&self) -> Version {
        VERSION
    }

    fn setting(&self, name: &str) -> Option<Vec<u8>> {
        // SAFETY: it is a table, of pointers to settings whose values are null or strings.
        unsafe {
            let entry = table(|executor| executor.ini_directives).find(name.as_bytes())?;
            Some(Str::nullable((*entry.pointer::<sys::zend_ini_entry>()).value)?.as_bytes().to_vec())
        }
    }

    fn script(&mut self) -> Script {
        // SAFETY: it is a table.
        let symbols = unsafe { table(|executor| &raw const executor.symbol_table) };
        let globals = symbols.entries().filter_map(|(key, value)| Some((name(key.as_string()?), self.literal(value))));
        Script { globals: globals.collect(), main: self.top_level(self.main) }
    }

    fn compile_file(&mut self, path: &[u8]) -> Result<Rc<Function>, Failure> {
        let path = export::Value::string(path);
        let earlier_classes = class_count();
        // SAFETY: the compiler copies the name.
        let compiled = self.change(|| unsafe {
            OpArray::nullable(sys::compile_filename(sys::ZEND_REQUIRE as i32, path.zval().pointer()))
        });
        self.announce_early_classes(earlier_classes);
        Ok(self.top_level(compiled?.expect("the compiler gives code or an error")))
    }

    fn compile(&mut self, source: &[u8], description: &[u8]) -> Result<Rc<Function>, Failure> {
        // The engine compiles the empty string to nothing at all.
        let source = export::Value::string(if source.is_empty() { b" " } else { source });
        let description = CString::new(description).unwrap_or_default();
        let earlier_classes = class_count();
        // SAFETY: the compiler copies both strings.
        let compiled = self.change(|| unsafe {
            let position = sys::ZEND_COMPILE_POSITION_AFTER_OPEN_TAG;
            OpArray::nullable(sys::compile_string(source.zval().pointer(), description.as_ptr(), position))
        });
        self.announce_early_classes(earlier_classes);
        Ok(self.top_level(compiled?.expect("the compiler gives code or an error")))
    }

    fn retain(&mut self, nested: &Function) {
        let code = self.op_array(nested).raw();
        // SAFETY: these are the two holds that a closure takes, and that `destroy_op_array` gives back.
        unsafe {
            *code.refcount += 1;
            if !Str::new(code.function_name).is_interned() {
                (*code.function_name).gc.refcount += 1;
            }
        }
        self.literals.report_holds(&mut self.news.holds);
    }

    fn discard(&mut self, code: &Function) {
        let code = self.op_array(code);
        let path = (code == self.main).then(|| mem::replace(&mut self.main_path, ptr::null_mut()));
        // SAFETY: the model discards code once for each hold. The struct stays allocated, so its address stays unique.
        let destroyed = self.change(|| unsafe {
            sys::destroy_op_array(code.as_ptr());
            // The list of included files has another hold on the name.
            if let Some(path) = path.and_then(|path| Str::nullable(path)).filter(|path| !path.is_interned()) {
                (*path.as_ptr()).gc.refcount -= 1;
            }
        });
        destroyed.expect("destroying code cannot fail");
    }

    fn function(&mut self, name: &[u8]) -> Option<Rc<Function>> {
        // SAFETY: it is a table, of pointers to functions.
        let function = unsafe { view::Function::new(table(|executor| executor.function_table).find(name)?.pointer()) };
        Some(self.copy_function(function))
    }

    fn find_class(&mut self, name: &[u8]) -> Option<ClassId> {
        // SAFETY: the table holds pointers to classes.
        let class = unsafe { view::Class::new(class_table().find(name)?.pointer()) };
        class.has(sys::ZEND_ACC_LINKED).then(|| self.class_id(class))
    }

    fn class(&mut self, id: ClassId) -> Rc<Class> {
        let (original, copy) = self.classes[id.0 as usize].clone();
        let copy = copy.unwrap_or_else(|| Rc::new(self.copy_class(id, original)));
        self.classes[id.0 as usize].1.insert(copy).clone()
    }

    fn constant(&mut self, name: &[u8]) -> Option<Literal> {
        // SAFETY: a look-up, whose result lives as long as the request.
        let value = unsafe { Zval::nullable(sys::zend_get_constant_str(name.as_ptr().cast(), name.len())) }?;
        (!matches!(value.value(), Value::Resource(_) | Value::Object(_))).then(|| self.literal(value))
    }

    fn is_deprecated(&self, constant: &[u8]) -> bool {
        // SAFETY: a look-up. A constant keeps its flags in the spare word of its value.
        unsafe {
            let value = sys::zend_get_constant_str(constant.as_ptr().cast(), constant.len());
            value.as_ref().is_some_and(|value| value.u2.constant_flags & sys::CONST_DEPRECATED != 0)
        }
    }

    fn define(&mut self, name: &[u8], value: &Plain) -> (Literal, Vec<CountedLiteral>) {
        let (name, value) = (export::Value::string(name).into_raw(), evaluate::to_engine(value).into_raw());
        let earlier = self.news.literals.len();
        // SAFETY: it is only read during this call, and its counted parts are pinned.
        let copy = self.literal(unsafe { Zval::new(&raw const value) });
        // SAFETY: the table takes over the name and the value, or releases them. The model reports a duplicate itself.
        let _ = attempt(&mut Vec::new(), || unsafe {
            let mut constant: sys::zend_constant = mem::zeroed();
            constant.name = name.value.str_;
            constant.value = value;
            constant.value.u2.constant_flags = sys::PHP_USER_CONSTANT << 8;
            sys::zend_register_constant(&mut constant);
        });
        (copy, self.news.literals.split_off(earlier))
    }

    fn alias_class(&mut self, class: ClassId, alias: &[u8]) -> bool {
        let class = self.classes[class.0 as usize].0.as_ptr();
        // SAFETY: the engine copies the name.
        let register =
            || unsafe { sys::zend_register_class_alias_ex(alias.as_ptr().cast(), alias.len(), class, false) };
        self.attempt(register).is_ok_and(|status| status == sys::SUCCESS)
    }

    fn declare_function(&mut self, within: &Function, op: usize) -> Result<(), Failure> {
        let (op, literals) = self.declaration(within, op);
        let function = self.op_array(within).nested()[code::number(op.op2) as usize];
        // SAFETY: as the op's handler does it. The literal is the lower-case name.
        self.change(|| unsafe { sys::do_bind_function(function.as_ptr().cast(), literals.as_ptr().cast_mut()) })
            .map(drop)
    }

    fn dependencies(&mut self, within: &Function, op: usize) -> Dependencies {
        let unlinked = self.pending_class(within, op).filter(|class| !class.has(sys::ZEND_ACC_LINKED));
        unlinked.map(|class| self.copy_dependencies(class)).unwrap_or_default()
    }

    fn declare_class(&mut self, within: &Function, index: usize) -> Result<ClassId, Failure> {
        let pending = self.pending_class(within, index);
        let code = self.op_array(within);
        let (op, literals) = self.declaration(within, index);
        let parent = match u32::from(op.op2_type) {
            sys::IS_CONST => Zval::of(&code.literals()[code::literal_index(code, op, op.op2) as usize]).pointer(),
            _ => ptr::null_mut(),
        };
        // SAFETY: as the handlers of the two ops do it.
        self.change(|| unsafe {
            match pending.filter(|class| class.has(sys::ZEND_ACC_ANON_CLASS)) {
                Some(class) if class.has(sys::ZEND_ACC_LINKED) => {}
                Some(class) => _ = sys::zend_do_link_class(class.as_ptr(), parent, literals[0].value.str_),
                None => _ = sys::do_bind_class(literals.as_ptr().cast_mut(), parent),
            }
        })?;
        Ok(self.announce(pending.expect("a class cannot be declared twice")))
    }

    fn evaluate(&mut self, operation: Operation<'_>, operands: &[Plain]) -> Result<Plain, Failure> {
        evaluate::evaluate(operation, operands, &mut self.news.diagnostics)
    }

    fn take_news(&mut self) -> News {
        self.report_roots();
        mem::take(&mut self.news)
    }
}
