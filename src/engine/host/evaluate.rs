//! PHP's operators, conversions and library, on values without identity.

use std::{mem, ptr};

use super::{attempt, code::opcode_number, table};
use crate::{
    engine::{
        export, sys,
        view::{Key, Value, Zval},
    },
    model::host::{Diagnostic, Failure, Operation, Plain},
    zend::opcode::Opcode,
};

pub fn evaluate(
    operation: Operation<'_>,
    operands: &[Plain],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Plain, Failure> {
    let mut operands: smallvec::SmallVec<[_; 3]> = operands.iter().map(to_engine).collect();
    let mut result = export::Value::NULL;
    attempt(diagnostics, || apply(operation, &mut operands, &mut result))?;
    from_engine(result.zval(), Plain::MAX_DEPTH).ok_or_else(|| {
        let message = format!("the result of {operation:?} is not a plain value").into_bytes();
        Failure::Fatal(Diagnostic { level: sys::E_ERROR.into(), message, place: None })
    })
}

fn apply(operation: Operation<'_>, operands: &mut [export::Value], result: &mut export::Value) {
    let raw = |value: &mut export::Value| ptr::from_mut(value).cast::<sys::zval>();
    if let Operation::Call(name) = operation {
        // SAFETY: it is a table of functions. A `Value` is laid out as a zval, and the call copies its arguments.
        return unsafe {
            let function = table(|executor| executor.function_table).find(name.as_bytes());
            let function = function.expect("the function exists").pointer::<sys::zend_function>();
            assert_eq!(u32::from((*function).type_), sys::ZEND_INTERNAL_FUNCTION, "the host executes no PHP code");
            let (count, arguments) = (operands.len() as u32, operands.as_mut_ptr().cast());
            let (object, scope, named) = (ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
            sys::zend_call_known_function(function, object, scope, raw(result), count, arguments, named);
        };
    }
    let first = raw(&mut operands[0]);
    // SAFETY: every pointer is to an initialised zval that we own, and the opcodes are those that the engine takes.
    unsafe {
        match operation {
            Operation::Binary(opcode) => {
                let is_binary = (Opcode::Add..=Opcode::Pow).contains(&opcode)
                    || (Opcode::BoolXor..=Opcode::IsSmallerOrEqual).contains(&opcode)
                    || matches!(opcode, Opcode::Spaceship | Opcode::Case | Opcode::CaseStrict | Opcode::FastConcat);
                let operator = opcode_number(opcode).filter(|_| is_binary).and_then(|code| sys::get_binary_op(code));
                operator.expect("the opcode is an operator")(raw(result), first, raw(&mut operands[1]));
                return;
            }
            Operation::Unary(Opcode::BwNot) => {
                sys::bitwise_not_function(raw(result), first);
                return;
            }
            Operation::Unary(Opcode::PreInc) => _ = sys::increment_function(first),
            Operation::Unary(Opcode::PreDec) => _ = sys::decrement_function(first),
            Operation::ToString => sys::_convert_to_string(first),
            Operation::ToInt => sys::convert_to_long(first),
            Operation::ToFloat => sys::convert_to_double(first),
            Operation::Coerce(mask) => {
                if !sys::zend_verify_scalar_type_hint(mask.bits(), first, false, false) {
                    return;
                }
            }
            Operation::Unary(_) | Operation::Call(_) => unreachable!("{operation:?} is not an operator"),
        }
    }
    mem::swap(result, &mut operands[0]);
}

pub fn to_engine(plain: &Plain) -> export::Value {
    match plain {
        Plain::Null => export::Value::NULL,
        Plain::Bool(value) => (*value).into(),
        Plain::Int(value) => (*value).into(),
        Plain::Float(value) => (*value).into(),
        Plain::String(bytes) => export::Value::string(bytes),
        Plain::Array(entries) => export::Value::entries(entries.iter().map(|(key, value)| [key, value].map(to_engine))),
    }
}

fn from_engine(slot: Zval<'_>, depth: usize) -> Option<Plain> {
    Some(match slot.dereferenced().value() {
        Value::Undefined | Value::Null => Plain::Null,
        Value::Bool(value) => Plain::Bool(value),
        Value::Int(value) => Plain::Int(value),
        Value::Float(value) => Plain::Float(value),
        Value::String(string) => Plain::String(string.as_bytes().to_vec()),
        Value::Array(array) => {
            let entry = |(key, value)| {
                let key = match key {
                    Key::Int(key) => Plain::Int(key),
                    Key::String(key) => Plain::String(key.as_bytes().to_vec()),
                };
                Some((key, from_engine(value, depth.checked_sub(1)?)?))
            };
            Plain::Array(array.entries().map(entry).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}
