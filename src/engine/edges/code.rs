//! What compiled code holds and takes. Without opcache it lives on the request's heap, and its literals are counted.

use rustc_hash::FxHashSet;

use super::{Place, Sink, roots::Declared};
use crate::engine::{
    globals, sys,
    view::{Array, Class, Function, OpArray, Str, Value, View, Zval, memory},
};

/// All declared code, and `other`: that of closures and of running files.
pub fn edges<'a>(other: impl Iterator<Item = OpArray<'a>>, sink: &mut impl Sink<'a>) {
    let mut pending: Vec<_> = Declared::Anywhere.functions().filter_map(Function::op_array).chain(other).collect();
    // Closures and the methods of traits are copies that share their oplines.
    let mut seen = FxHashSet::default();
    while let Some(code) = pending.pop() {
        // Only what opcache shares, and the trampoline of `__call`, has no count.
        if !code.raw().refcount.is_null() && seen.insert(code.raw().opcodes) {
            function(code, sink);
            pending.extend(code.nested());
        }
    }
    Declared::Anywhere.classes().filter(|class| class.is_user()).for_each(|found| class(found, sink));

    // SAFETY: the globals live as long as the thread. Each arena points to a live one, or to nothing.
    let (interned, included, arenas) = unsafe {
        let compiler = &*globals::compiler();
        let arenas = std::iter::successors(compiler.arena.as_ref(), |arena| arena.prev.as_ref());
        (Array::of(&compiler.interned_strings), Array::of(&(*globals::executor()).included_files), arenas)
    };
    for file in included.entries().filter_map(|(key, _)| key.as_string()) {
        sink.edge(Place::Internal("file name"), Value::String(file));
    }
    sink.owns(|| {
        let strings: u64 = interned.entries().filter_map(|(key, _)| key.as_string()).map(Str::bytes).sum();
        let arenas: usize = arenas.map(|arena| arena.end.addr() - std::ptr::from_ref(arena).addr()).sum();
        strings + interned.data_bytes() + included.data_bytes() + arenas as u64
    });
}

fn function<'a>(code: OpArray<'a>, sink: &mut impl Sink<'a>) {
    sink.owns(|| {
        let raw = code.raw();
        let blocks = [
            size_of_val(code.ops()) + size_of_val(code.literals()),
            size_of_val(code.variable_names()),
            size_of_val(code.live_ranges()),
            raw.num_args as usize * size_of::<sys::zend_arg_info>(),
            size_of::<u32>(),
        ];
        blocks.into_iter().filter(|&size| size > 0).map(|size| memory::allocated(size as u64)).sum()
    });
    counted(code.literals(), "literal", sink);
    // SAFETY: code holds its comment, and the table that its static variables start as.
    let (comment, statics) =
        unsafe { (Str::nullable(code.raw().doc_comment), Array::nullable(code.raw().static_variables)) };
    for (words, text) in [("file name", code.file()), ("doc comment", comment)] {
        sink.edge(Place::Internal(words), text.map_or(Value::Undefined, Value::String));
    }
    // A closure may use that table as its own.
    for (_, slot) in
        statics.filter(|&table| Some(table) != code.static_variables()).into_iter().flat_map(Array::entries)
    {
        sink.edge(Place::Internal("default value"), slot.value());
    }
}

fn class<'a>(class: Class<'a>, sink: &mut impl Sink<'a>) {
    let raw = class.raw();
    counted(class.default_slots(), "default value", sink);
    counted(class.default_static_slots(), "default value", sink);
    // What opcache has stored is outside the request's heap, or in its arena.
    if !class.has(sys::ZEND_ACC_IMMUTABLE | sys::ZEND_ACC_CACHED | sys::ZEND_ACC_FILE_CACHED) {
        let tables = [&raw.function_table, &raw.properties_info, &raw.constants_table];
        sink.owns(|| tables.into_iter().map(|table| Array::of(table).data_bytes()).sum());
    }
}

fn counted<'a>(slots: &'a [sys::zval], words: &'static str, sink: &mut impl Sink<'a>) {
    for slot in slots.iter().map(Zval::of).filter(|slot| slot.is_refcounted()) {
        sink.edge(Place::Internal(words), slot.value());
    }
}
