//! Wrappers around the internal functions that copy an array of the caller's.

use std::{
    ptr,
    sync::atomic::{AtomicI32, Ordering::Relaxed},
};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Source, Wanted, is_shared, is_tracing, record, replacement, separation::is_duplicated_by_value};
use crate::{
    copies::Cause,
    engine::{
        export::contain,
        globals, sys,
        view::{Array, Class, Frame, Function, Value, Zval},
    },
    zend::types::TypeMask,
};

/// Their result starts as a copy of their arguments.
const MERGES: [&str; 4] = ["array_merge", "array_merge_recursive", "array_replace", "array_replace_recursive"];
/// They separate arrays, although their parameters are not declared as such.
const UNTYPED: [&str; 2] = ["array_multisort", "mb_convert_variables"];
/// It replaces its arrays with new ones that hold only the streams that are ready.
const REPLACING: &str = "stream_select";

/// It also separates the arrays inside.
const RECURSIVE: &str = "array_walk_recursive";

type Handler = unsafe extern "C" fn(*mut sys::zend_execute_data, *mut sys::zval);

/// Our place in each function's `reserved`, which closures and inherited methods copy along.
static HANDLE: AtomicI32 = AtomicI32::new(-1);

struct Wrapped {
    handler: Handler,
    name: &'static str,
}

pub fn reserve() {
    // SAFETY: called while the module starts.
    HANDLE.store(unsafe { sys::zend_get_resource_handle(c"zvalscope".as_ptr()) }, Relaxed);
}

pub fn install() {
    let handle = usize::try_from(HANDLE.load(Relaxed)).expect("other extensions have taken every reserved slot");
    // SAFETY: the tables hold pointers to functions and classes, which at start-up are all internal and writable.
    unsafe {
        let compiler = &*globals::compiler();
        let functions = Array::new(compiler.function_table).entries().map(|(_, entry)| Function::new(entry.pointer()));
        let classes = Array::new(compiler.class_table).entries().filter(|(_, entry)| entry.type_code() == sys::IS_PTR);
        let methods = classes.flat_map(|(_, entry)| Class::new(entry.pointer()).methods());
        for function in functions.chain(methods).filter(|function| function.op_array().is_none()) {
            let mut name = Vec::new();
            function.write_name(&mut name);
            let name = String::from_utf8_lossy(&name);
            let Some(wrapper) = wrapper_for(function, &name) else { continue };
            let internal = &raw mut (*function.as_ptr()).internal_function;
            let Some(handler) = (*internal).handler.filter(|&handler| !ptr::fn_addr_eq(handler, wrapper)) else {
                continue;
            };
            let wrapped = Box::new(Wrapped { handler, name: name.into_owned().leak() });
            (*internal).reserved[handle] = Box::into_raw(wrapped).cast();
            (*internal).handler = Some(wrapper);
        }
    }
}

fn wrapper_for(function: Function, name: &str) -> Option<Handler> {
    if MERGES.contains(&name) {
        return Some(merge);
    }
    let is_separating = (0..=function.parameter_count()).any(|index| separates(function, name, index));
    (is_separating && name != REPLACING).then_some(by_reference)
}

/// A parameter that only receives a result, such as `$matches`, has no type.
fn separates(function: Function, name: &str, index: u32) -> bool {
    let declared = function.parameter_type(index) & TypeMask::ANY;
    function.takes_reference(index)
        && ((declared.contains(TypeMask::ARRAY) && declared != TypeMask::ANY) || UNTYPED.contains(&name))
}

/// # Safety
/// The frame is that of a wrapped function.
#[inline(always)]
unsafe fn unwrap<'a>(frame: *mut sys::zend_execute_data) -> (Frame<'a>, &'static Wrapped) {
    // SAFETY: the function's slot was filled when it was wrapped.
    unsafe {
        let reserved = &(*(*frame).func).internal_function.reserved;
        (Frame::new(frame), &*reserved[HANDLE.load(Relaxed) as usize].cast())
    }
}

fn argument(frame: Frame<'_>, index: usize) -> Zval<'_> {
    Zval::of(&frame.unnamed_arguments().1[index]).dereferenced()
}

unsafe extern "C" fn by_reference(raw: *mut sys::zend_execute_data, result: *mut sys::zval) {
    // SAFETY: the engine calls this in place of a wrapped function, whose arguments are the first slots of its frame.
    unsafe {
        let (frame, wrapped) = unwrap(raw);
        let may_be_separated = |passed: &sys::zval| match Zval::of(passed).value() {
            Value::Reference(reference) => is_shared(reference.referent()),
            // `extract()` and `array_multisort()` also take values.
            value => matches!(value, Value::Array(_)),
        };
        if frame.slots(0, frame.argument_count() as usize).iter().any(may_be_separated) || wrapped.name == RECURSIVE {
            watch(raw, result);
        } else {
            (wrapped.handler)(raw, result);
        }
    }
}

/// A function has separated a shared array if the variable holds another one afterwards.
///
/// # Safety
/// The arguments are those of a call to a wrapped function.
#[inline(never)]
unsafe fn watch(raw: *mut sys::zend_execute_data, result: *mut sys::zval) {
    // SAFETY: the caller's promise.
    let (frame, wrapped) = unsafe { unwrap(raw) };
    let shared = contain(|| shared_arguments(frame, wrapped.name)).unwrap_or_default();
    // SAFETY: the handler expects just this call. If it bails out, `shared` leaks at worst.
    unsafe { (wrapped.handler)(raw, result) };
    for (index, source) in shared {
        let _ = contain(|| {
            if matches!(argument(frame, index).value(), Value::Array(now) if now.header().address() != source.address) {
                record(frame, source, Cause::Function(wrapped.name), Wanted { source, own_slot: None });
            }
        });
    }
}

fn shared_arguments(frame: Frame, name: &'static str) -> SmallVec<[(usize, Source); 4]> {
    let mut shared = SmallVec::new();
    for (index, passed) in frame.unnamed_arguments().1.iter().map(Zval::of).enumerate() {
        let slot = passed.dereferenced();
        if slot.type_code() != sys::IS_ARRAY {
            continue;
        }
        if is_shared(slot) && frame.function().is_some_and(|function| separates(function, name, index as u32)) {
            shared.extend(Source::of(slot.value()).map(|source| (index, source)));
        }
        if index == 0 && name == RECURSIVE && is_tracing() {
            record_nested(frame, slot, Cause::Function(name));
        }
    }
    shared
}

/// `array_walk_recursive()` also separates each array inside, and each separation changes the counts for the next.
fn record_nested<'a>(frame: Frame<'a>, outermost: Zval<'a>, cause: Cause) {
    let wanted = |slot: Zval<'a>| Source::of(slot.value()).map(|source| Wanted { source, own_slot: Some(slot) });
    let mut released = FxHashMap::<u64, u32>::default();
    let mut references = FxHashSet::default();
    // With each array goes the search that explains its copy, if it is copied.
    let mut pending = vec![(outermost, wanted(outermost).filter(|_| is_shared(outermost)))];
    while let Some((slot, copied)) = pending.pop() {
        let Value::Array(array) = slot.value() else { continue };
        for (_, element) in array.entries() {
            let inner = element.dereferenced();
            let Some(source) = Source::of(inner.value()).filter(|_| inner.type_code() == sys::IS_ARRAY) else {
                continue;
            };
            let by_value = is_duplicated_by_value(element);
            if !by_value && !references.insert(inner.as_ptr()) {
                continue;
            }
            let reason = copied.filter(|_| by_value).or_else(|| {
                let released = released.entry(source.address).or_default();
                *released += 1;
                wanted(inner).filter(|_| source.refcount.is_none_or(|refcount| refcount > *released))
            });
            reason.inspect(|&reason| record(frame, source, cause, reason));
            pending.push((inner, reason));
        }
    }
}

/// A merge that has nothing to add returns its argument, so the result decides.
unsafe extern "C" fn merge(raw: *mut sys::zend_execute_data, result: *mut sys::zval) {
    // SAFETY: the engine calls this in place of a wrapped function.
    let (frame, wrapped) = unsafe { unwrap(raw) };
    let source = contain(|| replaced_argument(frame)).ok().flatten();
    // SAFETY: the handler expects just this call, and leaves a value in `result`.
    let result = unsafe {
        (wrapped.handler)(raw, result);
        Zval::new(result)
    };
    if let (Some(source), Value::Array(merged)) = (source, result.value())
        && merged.header().address() != source.address
    {
        let _ = contain(|| record(frame, source, Cause::Merge(wrapped.name), Wanted { source, own_slot: None }));
    }
}

fn replaced_argument(frame: Frame) -> Option<Source> {
    let caller = frame.previous().filter(|_| !frame.has(sys::ZEND_CALL_TOP) && is_tracing())?;
    let target = replacement::replaced(caller, replacement::ARRAY_RETURNS)
        .filter(|target| target.type_code() == sys::IS_ARRAY)?;
    let is_argument = frame.unnamed_arguments().1.iter().any(|argument| Zval::of(argument).is_identical(target));
    Source::of(target.value()).filter(|_| is_argument)
}
