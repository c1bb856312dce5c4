//! The holders that nothing holds.

use super::{Holder, Place, Sink, callbacks, frame, variables};
use crate::{
    engine::{
        globals, sys,
        view::{Array, Class, Frame, Function, Object, Str, Value, View, Zval, memory},
    },
    graph::holder,
};

/// Whose classes and functions to look at.
#[derive(Clone, Copy, PartialEq)]
pub enum Declared {
    /// Quick: there are thousands of others.
    InThisRequest,
    /// Internal and preloaded ones too.
    Anywhere,
}

impl Declared {
    /// The pointers in one of the engine's tables, whose first entries outlive the request.
    fn entries<'a, T>(self, table: *const sys::HashTable, persistent: u32) -> impl Iterator<Item = *mut T> + 'a {
        // SAFETY: the tables of classes, functions and constants live as long as the thread.
        let table = unsafe { Array::<'a>::new(table) };
        let positions = if self == Self::InThisRequest { persistent } else { 0 }..table.used();
        // An alias has a type of its own.
        let pointer = |(_, entry): (_, Zval)| (entry.type_code() == sys::IS_PTR).then(|| entry.pointer());
        positions.filter_map(move |position| table.slot(position).and_then(pointer))
    }

    pub fn classes<'a>(self) -> impl Iterator<Item = Class<'a>> {
        // SAFETY: the table points to classes.
        unsafe {
            let executor = &*globals::executor();
            self.entries(executor.class_table, executor.persistent_classes_count).map(|class| Class::new(class))
        }
    }

    /// Functions, methods and hooks, each under the class that declares it.
    pub fn functions<'a>(self) -> impl Iterator<Item = Function<'a>> {
        // SAFETY: the table points to functions.
        let functions = unsafe {
            let executor = &*globals::executor();
            self.entries(executor.function_table, executor.persistent_functions_count).map(|entry| Function::new(entry))
        };
        functions.chain(
            self.classes().filter(|class| class.is_user()).flat_map(|class| {
                class.methods().chain(class.hooks()).filter(move |method| method.scope() == Some(class))
            }),
        )
    }
}

/// Everything that a script can make hold a value. See [`frame::stack`] for `is_settled`.
pub fn script<'a>(innermost: Option<Frame<'a>>, is_settled: bool, declared: Declared, sink: &mut impl Sink<'a>) {
    sink.holder(Place::Part, Holder::Named(holder::GLOBALS), global_variables);
    frame::stack(innermost, is_settled, sink);
    sink.holder(Place::Part, Holder::Unordered(holder::STATIC_PROPERTIES), |sink| static_properties(declared, sink));
    sink.holder(Place::Part, Holder::Unordered(holder::STATIC_VARIABLES), |sink| {
        let top_level = innermost.into_iter().flat_map(Frame::outwards).filter(|frame| frame.has(sys::ZEND_CALL_CODE));
        for function in declared.functions().chain(top_level.filter_map(Frame::function)) {
            if let Some(table) = function.op_array().and_then(|code| code.static_variables()) {
                sink.holder(Place::Part, Holder::Statics(function), |sink| {
                    sink.owns(|| table.bytes());
                    variables(table, sink);
                });
            }
        }
    });
    sink.holder(Place::Part, Holder::Unordered(holder::CONSTANTS), |sink| constants(declared, sink));
    callbacks::all(sink);
}

pub fn global_variables<'a>(sink: &mut impl Sink<'a>) {
    // SAFETY: the table lives as long as the request.
    let table = Array::of(unsafe { &(*globals::executor()).symbol_table });
    sink.owns(|| table.data_bytes());
    variables(table, sink);
}

fn static_properties<'a>(declared: Declared, sink: &mut impl Sink<'a>) {
    for class in declared.classes() {
        let slots = class.static_slots();
        if slots.is_empty() {
            continue;
        }
        sink.owns(|| memory::allocated(size_of_val(slots) as u64));
        for info in class.properties().filter(|info| info.has(sys::ZEND_ACC_STATIC) && info.class() == class) {
            if let Some(slot) = slots.get(info.offset() as usize) {
                sink.edge(Place::StaticProperty(info), Zval::of(slot).value());
            }
        }
    }
}

fn constants<'a>(declared: Declared, sink: &mut impl Sink<'a>) {
    // SAFETY: the table points to constants, each of which holds its name.
    unsafe {
        let executor = &*globals::executor();
        for constant in
            declared.entries::<sys::zend_constant>(executor.zend_constants, executor.persistent_constants_count)
        {
            let slot = Zval::of(&(*constant).value);
            if slot.extra() >> 8 == sys::PHP_USER_CONSTANT || (declared == Declared::Anywhere && slot.is_refcounted()) {
                sink.edge(Place::Constant(None, Str::new((*constant).name)), slot.value());
            }
        }
    }
    for class in declared.classes().filter(|class| class.has(sys::ZEND_ACC_LINKED)) {
        for (name, slot) in class.own_constants() {
            sink.edge(Place::Constant(Some(class), name), slot.value());
        }
    }
}

/// What the engine holds for its own purposes.
pub fn engine<'a>(sink: &mut impl Sink<'a>) {
    // SAFETY: the globals live as long as the thread, and hold what they point to.
    let (executor, inputs) = unsafe { (&*globals::executor(), &(*globals::core()).http_globals) };
    sink.holder(Place::Part, Holder::Named(holder::TICK_FUNCTIONS), callbacks::tick_functions);
    sink.holder(Place::Part, Holder::Named(holder::SIGNAL_HANDLERS), callbacks::signal_handlers);
    sink.holder(Place::Part, Holder::Named(holder::ENGINE), |sink| {
        inputs.iter().for_each(|input| sink.edge(Place::Internal("request input"), Zval::of(input).value()));
        // SAFETY: the executor holds the exception being thrown.
        if let Some(exception) = unsafe { Object::nullable(executor.exception) } {
            sink.edge(Place::Internal("exception being thrown"), Value::Object(exception));
        }
        sink.owns(|| Array::of(&executor.weakrefs).data_bytes() + Array::of(&executor.regular_list).data_bytes());
    });
    sink.holder(Place::Part, Holder::Named(holder::CALL_STACK), |sink| {
        // SAFETY: each page points to a live one, or to nothing.
        let pages = std::iter::successors(unsafe { executor.vm_stack.as_ref() }, |page| unsafe { page.prev.as_ref() });
        // A fiber accounts for its own first page.
        for page in pages.filter(|page| !page.prev.is_null() || executor.active_fiber.is_null()) {
            sink.owns(|| (page.end.addr() - std::ptr::from_ref(page).addr()) as u64);
        }
    });
}

/// The table of handles.
pub fn object_store_bytes() -> u64 {
    // SAFETY: reads a counter.
    memory::allocated(u64::from(unsafe { (*globals::executor()).objects_store.size }) * 8)
}
