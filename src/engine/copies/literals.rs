//! Tells a literal array from any other. Without opcache only its address does: it is an ordinary counted array.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{
    globals, sys,
    view::{Array, Class, Frame, Function, OpArray, Value, View, Zval},
};

/// How many callers are asked whether a literal is theirs.
const CALLERS: usize = 8;

#[derive(Default)]
pub struct Literals {
    /// Those of functions and classes, which stay until the request ends.
    declared: FxHashSet<u64>,
    functions_seen: u32,
    classes_seen: u32,
    /// Those of files and closures, by their code. Such code is freed, so an entry counts only while it runs.
    transient: FxHashMap<(usize, u32), FxHashSet<u64>>,
}

impl Literals {
    pub fn contains(&mut self, address: u64, innermost: Frame) -> bool {
        self.declared.contains(&address) || self.is_in_running_code(address, innermost) || {
            self.add_new_declarations();
            self.declared.contains(&address)
        }
    }

    fn is_in_running_code(&mut self, address: u64, innermost: Frame) -> bool {
        let is_transient = |frame: &Frame| frame.has(sys::ZEND_CALL_CODE | sys::ZEND_CALL_CLOSURE);
        innermost.outwards().take(CALLERS).filter(is_transient).filter_map(Frame::op_array).any(|code| {
            let key = (code.raw().opcodes.addr(), code.raw().last);
            let literals = self.transient.entry(key).or_insert_with(|| {
                let mut found = FxHashSet::default();
                add_code(code, &mut found);
                found
            });
            literals.contains(&address)
        })
    }

    fn add_new_declarations(&mut self) {
        // SAFETY: the tables live as long as the request, and point to functions and classes. An alias is no `IS_PTR`.
        unsafe {
            let executor = &*globals::executor();
            let first = self.functions_seen.max(executor.persistent_functions_count);
            for function in new_entries(executor.function_table, first, &mut self.functions_seen) {
                Function::new(function).op_array().inspect(|&code| add_code(code, &mut self.declared));
            }
            let first = self.classes_seen.max(executor.persistent_classes_count);
            for class in new_entries(executor.class_table, first, &mut self.classes_seen) {
                add_class(Class::new(class), &mut self.declared);
            }
        }
    }
}

/// # Safety
/// `table` is one of the engine's tables of pointers.
unsafe fn new_entries<T>(table: *const sys::HashTable, first: u32, seen: &mut u32) -> impl Iterator<Item = *mut T> {
    // SAFETY: the caller's promise.
    let table = unsafe { Array::new(table) };
    *seen = table.used();
    let entries = (first..table.used()).filter_map(move |position| table.slot(position));
    entries.filter(|(_, entry)| entry.type_code() == sys::IS_PTR).map(|(_, entry)| entry.pointer())
}

fn add_class(class: Class, found: &mut FxHashSet<u64>) {
    let own_methods = class.methods().filter(|method| method.scope() == Some(class));
    own_methods.filter_map(Function::op_array).for_each(|code| add_code(code, found));
    let defaults = class.default_slots().iter().chain(class.default_static_slots()).map(Zval::of);
    add_arrays(defaults.chain(class.own_constants().map(|(_, value)| value)), found);
}

fn add_code(code: OpArray, found: &mut FxHashSet<u64>) {
    let mut pending = vec![code];
    while let Some(code) = pending.pop() {
        add_arrays(code.literals().iter().map(Zval::of), found);
        // SAFETY: code holds the table that its static variables start as.
        let statics = unsafe { Array::nullable(code.raw().static_variables) };
        // A closure uses that table as its own.
        let statics = statics.filter(|&table| Some(table) != code.static_variables());
        add_arrays(statics.into_iter().flat_map(Array::entries).map(|(_, slot)| slot), found);
        pending.extend(code.nested());
    }
}

fn add_arrays<'a>(slots: impl Iterator<Item = Zval<'a>>, found: &mut FxHashSet<u64>) {
    let is_counted_array = |slot: &Zval| slot.type_info() == sys::IS_ARRAY_EX;
    let mut pending: Vec<_> = slots.filter(is_counted_array).collect();
    while let Some(Value::Array(array)) = pending.pop().map(Zval::value) {
        if found.insert(array.header().address()) {
            pending.extend(array.entries().map(|(_, slot)| slot).filter(is_counted_array));
        }
    }
}
