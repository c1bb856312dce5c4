//! The opcodes that separate a shared array or string before they write to it.

use super::{Source, Wanted, hooks::Step, is_shared, is_tracing, record, record_slot, unhook};
use crate::{
    copies::Cause,
    engine::{
        globals,
        slot::{self, Operand, Place, Resolver},
        sys,
        view::{Array, Frame, Key, Object, PropertyInfo, Value, Zval},
    },
};

/// The slot of the first operand, if writing to it copies an array.
#[inline(always)]
fn shared_array(step: Step<'_>) -> Option<Zval<'_>> {
    step.first().map(Zval::dereferenced).filter(|&slot| slot.type_code() == sys::IS_ARRAY && is_shared(slot))
}

#[inline(always)]
pub fn element_write(step: Step) {
    // SAFETY: the first operand of these opcodes is always a live variable or temporary.
    let container = unsafe { step.frame.operand(Operand::first(step.op).number()) }.direct().dereferenced();
    if is_shared(container) {
        shared_container(step.frame, step.op, container);
    }
}

#[cold]
#[inline(never)]
fn shared_container<'a>(frame: Frame<'a>, op: &'a sys::zend_op, container: Zval) {
    let step = Step { frame, op };
    let cause = match (container.type_code(), step.opcode()) {
        (sys::IS_STRING, sys::ZEND_ASSIGN_DIM) if step.second().is_some() => Cause::OffsetWrite,
        // Anything else that writes into a string is an error.
        (sys::IS_STRING, _) => return,
        (_, sys::ZEND_UNSET_DIM | sys::ZEND_FETCH_DIM_UNSET) => Cause::Unset,
        (_, sys::ZEND_FETCH_LIST_W) if is_plain_temporary(step, container) => return,
        (_, sys::ZEND_FETCH_LIST_W) => Cause::ElementReference,
        (_, sys::ZEND_FETCH_DIM_W) if takes_reference(step.next_op()) => Cause::ElementReference,
        _ => Cause::ElementWrite,
    };
    record_slot(step.frame, container, cause);
}

/// `[&$x] = f();` can bind nothing, and only reads.
fn is_plain_temporary(step: Step, container: Zval) -> bool {
    let operand = Operand::first(step.op);
    operand.is(sys::IS_VAR) && container.as_ptr().addr() == step.frame.as_ptr().addr() + operand.number() as usize
}

fn takes_reference(op: &sys::zend_op) -> bool {
    use sys::*;
    matches!(op.opcode.into(), ZEND_MAKE_REF | ZEND_ASSIGN_REF | ZEND_SEND_REF | ZEND_RETURN_BY_REF | ZEND_FE_RESET_RW)
}

#[inline(always)]
fn is_sending_reference(step: Step) -> bool {
    step.prepared_call().is_some_and(|call| call.has(sys::ZEND_CALL_SEND_ARG_BY_REF))
}

#[inline(always)]
pub fn element_argument(step: Step) {
    if is_sending_reference(step)
        && Operand::first(step.op).is(sys::IS_CV | sys::IS_VAR)
        && let Some(container) = shared_array(step)
    {
        record_slot(step.frame, container, Cause::ElementReference);
    }
}

/// Only `.=`, and `+=` of an array, can copy the value that they change.
#[inline(always)]
fn is_copying_operator(step: Step) -> bool {
    match step.op.extended_value {
        sys::ZEND_CONCAT => true,
        sys::ZEND_ADD => step.assigned_value().is_some_and(|value| value.type_code() == sys::IS_ARRAY),
        _ => false,
    }
}

fn may_be_copying_operator(step: Step) -> bool {
    is_copying_operator(step) || (step.op.extended_value == sys::ZEND_ADD && !step.assigned().is(sys::IS_CONST))
}

/// Why a copying operator copies the value in `slot`, if it does.
#[inline(always)]
fn compound_cause(step: Step, slot: Zval, property: Option<PropertyInfo>, will_be_shared: bool) -> Option<Cause> {
    let target = slot.dereferenced();
    let is_shared = will_be_shared || is_shared(target);
    match (target.value(), step.op.extended_value) {
        (Value::String(_), sys::ZEND_CONCAT) => {
            (is_shared && adds_text(step.assigned_value()?)).then_some(Cause::Append)
        }
        (Value::Array(_), sys::ZEND_ADD) => {
            // The sum is checked against the type before it replaces the old array.
            let is_typed = property.is_some_and(|info| info.raw().type_.type_mask & sys::_ZEND_TYPE_MASK != 0)
                || matches!(slot.value(), Value::Reference(reference) if reference.type_sources().len() > 0);
            if is_typed {
                return Some(Cause::TypedAdd);
            }
            let adds_itself = !will_be_shared && step.assigned_value()?.is_identical(target);
            (is_shared && !adds_itself).then_some(Cause::AddInPlace)
        }
        _ => None,
    }
}

/// Joining with the empty string copies nothing.
pub fn adds_text(other: Zval) -> bool {
    match other.value() {
        Value::Undefined | Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.as_bytes().is_empty(),
        _ => true,
    }
}

#[inline(always)]
fn compound(step: Step, slot: Zval, property: Option<PropertyInfo>) {
    if let Some(cause) = compound_cause(step, slot, property, false) {
        record_slot(step.frame, slot.dereferenced(), cause);
    }
}

#[inline(always)]
pub fn compound_variable(step: Step) {
    if !is_copying_operator(step) {
        unhook::unless(step, may_be_copying_operator);
    } else if let Some(slot) = step.first() {
        compound(step, slot, None);
    }
}

#[inline(always)]
pub fn compound_element(step: Step) {
    let Some(container) = step.first().map(Zval::dereferenced) else { return };
    let Value::Array(array) = container.value() else { return };
    if is_shared(container) {
        record_slot(step.frame, container, Cause::ElementWrite);
    }
    if is_copying_operator(step) {
        changed_element(step, container, array);
    }
}

fn changed_element(step: Step, container: Zval, array: Array) -> Option<()> {
    let slot = slot::element(array, step.second()?.dereferenced().value())?;
    if is_shared(container) && is_duplicated_by_value(slot) {
        let (source, cause) = (Source::of(slot.dereferenced().value())?, compound_cause(step, slot, None, true)?);
        record(step.frame, source, cause, Wanted { source: Source::of(container.value())?, own_slot: Some(container) });
    } else {
        compound(step, slot, None);
    }
    Some(())
}

/// Whether a copy of the array shares the element's value, rather than its reference.
pub fn is_duplicated_by_value(element: Zval) -> bool {
    !matches!(element.value(), Value::Reference(reference) if reference.header().refcount() > 1)
}

#[inline(always)]
pub fn compound_property(step: Step) {
    shared_table(step);
    if is_copying_operator(step) {
        changed_property(step);
    } else {
        unhook::unless(step, |step| may_be_copying_operator(step) || may_be_dynamic(step));
    }
}

fn changed_property(step: Step) -> Option<()> {
    let (object, name) = (written_object(step)?, step.second()?.dereferenced());
    let Value::String(name) = name.value() else { return None };
    let place = Place::of(object, name.as_bytes(), step.frame.function()?.scope())?;
    let slot = place.slot(object, name.as_bytes())?;
    match place {
        Place::Declared(info) => compound(step, slot, Some(info)),
        Place::Dynamic => {
            let will_be_shared = object.properties()?.header().refcount() > 1 && is_duplicated_by_value(slot);
            let cause = compound_cause(step, slot, None, will_be_shared)?;
            let source = Source::of(slot.dereferenced().value())?;
            record(
                step.frame,
                source,
                cause,
                Wanted { source, own_slot: (!will_be_shared).then(|| slot.dereferenced()) },
            );
        }
    }
    Some(())
}

#[inline(always)]
pub fn compound_static_property(step: Step) {
    if !is_copying_operator(step) {
        unhook::unless(step, may_be_copying_operator);
    } else if is_tracing()
        && let Some((info, slot)) = Resolver::new(step.frame).and_then(|resolver| resolver.static_property(step.op))
    {
        compound(step, slot, Some(info));
    }
}

#[inline(always)]
fn written_object(step: Step<'_>) -> Option<Object<'_>> {
    match step.first().map(|slot| slot.dereferenced().value()) {
        None => step.frame.this(),
        Some(Value::Object(object)) => Some(object),
        Some(_) => None,
    }
}

#[inline(always)]
pub fn property_write(step: Step) {
    shared_table(step);
    unhook::unless(step, may_be_dynamic);
}

/// `(object) $array` and `(array) $object` share one table between the two.
#[inline(always)]
fn shared_table(step: Step) {
    #[cold]
    fn write(step: Step, object: Object) -> Option<()> {
        let Value::String(name) = step.second()?.dereferenced().value() else { return None };
        let place = Place::of(object, name.as_bytes(), step.frame.function()?.scope())?;
        let is_write = step.opcode() != sys::ZEND_FETCH_OBJ_FUNC_ARG || is_sending_reference(step);
        (is_write && matches!(place, Place::Dynamic)).then(|| record_table(step, object, Cause::PropertyWrite))
    }
    if let Some(object) = written_object(step).filter(|&object| has_shared_table(object)) {
        write(step, object);
    }
}

#[inline(always)]
fn has_shared_table(object: Object) -> bool {
    object.properties().is_some_and(|table| table.header().refcount() > 1)
}

fn record_table(step: Step, object: Object, cause: Cause) {
    if let Some(source) = object.properties().and_then(|table| Source::of(Value::Array(table))) {
        record(step.frame, source, cause, Wanted { source, own_slot: None });
    }
}

/// All but `$this->declared`. Closures and the methods of traits run one piece of code in several classes.
fn may_be_dynamic(step: Step) -> bool {
    let declared = || {
        let function = step.frame.function().filter(|function| {
            function.name().is_some() && !function.has(sys::ZEND_ACC_CLOSURE | sys::ZEND_ACC_TRAIT_CLONE)
        })?;
        let Value::String(name) = Operand::second(step.op).literal()?.value() else { return None };
        let class = function.scope()?;
        let is_inherited_private = |info: &PropertyInfo| info.has(sys::ZEND_ACC_PRIVATE) && info.class() != class;
        class.property(name.as_bytes()).filter(|info| !info.has(sys::ZEND_ACC_STATIC) && !is_inherited_private(info))
    };
    step.first().is_some() || declared().is_none()
}

pub fn foreach_start(step: Step) {
    let Some(slot) = step.first().map(Zval::dereferenced) else { return };
    match slot.value() {
        Value::Array(_) if Operand::first(step.op).is(sys::IS_CONST) => {
            if let Some(source) = Source::of(slot.value()) {
                record(step.frame, source, Cause::ForeachByReference, Wanted { source, own_slot: None });
            }
        }
        Value::Array(_) if is_shared(slot) => record_slot(step.frame, slot, Cause::ForeachByReference),
        Value::Object(object) if has_shared_table(object) && object.class().raw().get_iterator.is_none() => {
            record_table(step, object, Cause::ForeachByReference);
        }
        _ => {}
    }
}

/// A step separates only an array that was assigned to the variable during the loop.
#[inline(always)]
pub fn foreach_step(step: Step) {
    if let Some((state, slot)) = step.first().zip(shared_array(step))
        && !is_iterating(state.extra(), slot.pointer())
    {
        record_slot(step.frame, slot, Cause::ForeachByReference);
    }
}

fn is_iterating(iterator: u32, array: *mut sys::HashTable) -> bool {
    // SAFETY: a running `foreach` by reference has a valid iterator, as have the copies in its ring.
    let get = |index: u32| unsafe { &*(*globals::executor()).ht_iterators.add(index as usize) };
    #[cfg(php_iterator_copies)]
    let next = |&index: &u32| Some(get(index).next_copy).filter(|&next| next != iterator);
    #[cfg(not(php_iterator_copies))]
    let next = |_: &u32| None;
    std::iter::successors(Some(iterator), next).any(|index| get(index).ht == array)
}

/// `f(...$arguments)` separates the array if the function takes any of them by reference.
pub fn unpack(step: Step) {
    let is_by_reference = |slot: &Zval| {
        let (Value::Array(arguments), Some(call)) = (slot.value(), step.prepared_call()) else { return false };
        let Some(function) = call.function() else { return false };
        // Those beyond the parameters are all passed alike.
        let distinct = function.parameter_count() as usize + 1;
        (call.argument_count()..).zip(arguments.entries().take(distinct)).any(|(index, (key, _))| match key {
            Key::Int(_) => function.takes_reference(index),
            Key::String(name) => function.takes_reference(function.parameter_index(name.as_bytes())),
        })
    };
    if Operand::first(step.op).is(sys::IS_CV | sys::IS_VAR)
        && let Some(slot) = shared_array(step).filter(is_by_reference)
    {
        record_slot(step.frame, slot, Cause::UnpackByReference);
    }
}
