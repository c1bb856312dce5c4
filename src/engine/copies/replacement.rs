//! Copies that are no separation: a new array or string is built from one that it then replaces.

use super::{Source, Wanted, hooks::Step, is_tracing, record, separation::adds_text, unhook};
use crate::{
    copies::Cause,
    engine::{
        slot::{Operand, Resolver},
        sys,
        view::{Frame, Zval},
    },
};

/// How many oplines may lie between building a value and storing it.
const LOOK_AHEAD: usize = 256;

/// Through how many helpers, such as Twig's `merge` filter, an array may be returned before it is stored.
pub const ARRAY_RETURNS: u32 = 2;

/// Where a result ends up.
enum Destination<'a> {
    Variable(Operand<'a>),
    /// That of an `ASSIGN_DIM`, `ASSIGN_OBJ` or `ASSIGN_STATIC_PROP`.
    Member(&'a sys::zend_op),
    Returned,
}

/// Follows the result of the first opline through the expression that it is part of.
fn destination(ops: &[sys::zend_op]) -> Option<Destination<'_>> {
    use sys::*;
    let mut producer = ops.first()?;
    for (previous, op) in ops.iter().zip(&ops[1..]).take(LOOK_AHEAD) {
        // The optimiser lets an operator write straight to a variable.
        if Operand::result(producer).is(IS_CV) {
            return Some(Destination::Variable(Operand::result(producer)));
        }
        let (first, second) = (Operand::first(op), Operand::second(op));
        if !first.is_result_of(producer) && !second.is_result_of(producer) {
            continue;
        }
        match u32::from(op.opcode) {
            ZEND_CONCAT | ZEND_FAST_CONCAT | ZEND_ROPE_ADD | ZEND_ROPE_END | ZEND_ADD | ZEND_QM_ASSIGN => producer = op,
            ZEND_VERIFY_RETURN_TYPE => {}
            ZEND_ASSIGN if second.is_result_of(producer) => return Some(Destination::Variable(first)),
            ZEND_OP_DATA => return Some(Destination::Member(previous)),
            ZEND_RETURN => return Some(Destination::Returned),
            _ => return None,
        }
    }
    None
}

/// The slot whose value the result of the frame's current opline is going to replace.
///
/// The result is followed out of as many as `returns` functions.
pub fn replaced(frame: Frame<'_>, returns: u32) -> Option<Zval<'_>> {
    let resolver = Resolver::new(frame)?;
    let slot = match destination(resolver.past_and_future().1)? {
        Destination::Variable(variable) => resolver.slot(variable),
        Destination::Member(op) => match op.opcode.into() {
            sys::ZEND_ASSIGN_DIM => resolver.element(op),
            sys::ZEND_ASSIGN_OBJ => resolver.property(op),
            sys::ZEND_ASSIGN_STATIC_PROP => resolver.static_property(op).map(|(_, slot)| slot),
            _ => None,
        },
        Destination::Returned => carry(frame).or_else(|| {
            let caller = frame.previous().filter(|_| !frame.has(sys::ZEND_CALL_GENERATOR))?;
            let call = Resolver::new(caller)?.past_and_future().1.first()?;
            // A hook or an error handler returns to an opline that did not call it.
            let is_call =
                matches!(call.opcode.into(), sys::ZEND_DO_FCALL | sys::ZEND_DO_UCALL | sys::ZEND_DO_FCALL_BY_NAME);
            replaced(Some(caller).filter(|_| is_call)?, returns.checked_sub(1)?)
        }),
    };
    slot.map(Zval::dereferenced)
}

/// The first parameter of a callback of `array_reduce()`, which its result replaces.
pub fn carry(frame: Frame<'_>) -> Option<Zval<'_>> {
    let caller = frame.previous()?.function().filter(|caller| caller.op_array().is_none())?;
    (caller.name()?.as_bytes() == b"array_reduce").then(|| frame.variables().next().map(|(_, slot)| slot))?
}

/// Records the first of `sources` that the result replaces.
fn check<'a>(step: Step<'a>, sources: impl IntoIterator<Item = Option<Zval<'a>>>, cause: Cause) {
    // Following strings would keep a hook on every `return $a . $b`.
    let returns = if cause == Cause::Concatenation { 0 } else { ARRAY_RETURNS };
    if is_tracing()
        && let Some(target) = replaced(step.frame, returns)
        && sources.into_iter().flatten().any(|source| source.dereferenced().is_identical(target))
        && let Some(source) = Source::of(target.value())
    {
        record(step.frame, source, cause, Wanted { source, own_slot: None });
    }
}

fn future(step: Step<'_>) -> &[sys::zend_op] {
    Resolver::new(step.frame).map_or(&[], |resolver| resolver.past_and_future().1)
}

#[inline(always)]
fn holds(slot: Option<Zval>, type_code: u32) -> bool {
    slot.is_some_and(|slot| slot.dereferenced().type_code() == type_code)
}

#[inline(always)]
pub fn add(step: Step) {
    if !holds(step.first(), sys::IS_ARRAY) {
        unhook::unless(step, may_add_to_destination);
    } else if holds(step.second(), sys::IS_ARRAY) {
        check(step, [step.first(), step.second()], Cause::Add);
    }
}

/// Asked only of an addition that has met numbers. It keeps its hook where it reads the very variable that it sets.
fn may_add_to_destination(step: Step) -> bool {
    let operands = [Operand::first(step.op), Operand::second(step.op)];
    let is_number = |operand: &Operand| operand.literal().is_some_and(|literal| literal.type_code() != sys::IS_ARRAY);
    !operands.iter().any(is_number)
        && match destination(future(step)) {
            Some(Destination::Variable(variable)) if variable.is(sys::IS_CV) => {
                operands.iter().any(|operand| operand.number() == variable.number())
            }
            Some(Destination::Returned) => true,
            Some(_) => operands.iter().any(|operand| operand.is(sys::IS_TMP_VAR | sys::IS_VAR)),
            None => false,
        }
}

/// Whether the function could be a callback of `array_reduce()` that uses its carry.
fn is_callable_back(step: Step) -> bool {
    let is_first_variable = |operand: Operand| operand.variable_index() == Some(0);
    step.frame.function().is_some_and(|function| (1..=2).contains(&function.parameter_count()))
        && [Operand::first(step.op), Operand::second(step.op)].into_iter().any(is_first_variable)
}

pub fn spread(step: Step) {
    if holds(step.first(), sys::IS_ARRAY) {
        check(step, [step.first()], Cause::Spread);
    }
}

pub fn concatenation(step: Step) {
    unhook::unless(step, |step| match destination(future(step)) {
        Some(Destination::Returned) => is_callable_back(step),
        Some(_) => [Operand::first(step.op), Operand::second(step.op)]
            .iter()
            .any(|operand| operand.is(sys::IS_CV | sys::IS_TMP_VAR | sys::IS_VAR)),
        None => false,
    });
    let is_rope = !matches!(step.opcode(), sys::ZEND_CONCAT | sys::ZEND_FAST_CONCAT);
    let operands = [if is_rope { None } else { step.first() }, step.second()].map(|slot| slot.map(Zval::dereferenced));
    // A temporary that nothing else holds is not the value of any slot.
    let may_be_source = |(slot, operand): (Option<Zval>, Operand)| {
        slot.is_some_and(|slot| {
            slot.type_code() == sys::IS_STRING
                && !operand.is(sys::IS_CONST)
                && (operand.is(sys::IS_CV) || super::is_shared(slot))
        })
    };
    let sources = [(operands[0], Operand::first(step.op)), (operands[1], Operand::second(step.op))]
        .map(|candidate| candidate.0.filter(|_| may_be_source(candidate)));
    if sources.iter().any(Option::is_some) && (is_rope || operands.into_iter().flatten().all(adds_text)) {
        check(step, sources, Cause::Concatenation);
    }
}
