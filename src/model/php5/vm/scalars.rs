//! Operators and conversions. The host computes them, for the operands on which PHP 5 and PHP 8 agree.

use std::rc::Rc;

use super::{check_length, operands::Input};
use crate::{
    model::{
        host::{Operation, Plain},
        observer::Event,
        php5::{
            Machine, Result,
            core::{Heap, Key, Slot, Value, Zval},
            unsupported,
        },
    },
    zend::{
        code::{Op, Operand},
        opcode::Opcode,
    },
};

/// The operators of `AssignOp`, by the engine's numbers from 1 on.
const OPERATORS: [Opcode; 12] = {
    use Opcode::*;
    [Add, Sub, Mul, Div, Mod, Sl, Sr, Concat, BwOr, BwAnd, BwXor, Pow]
};
/// The types of `Cast`.
const INT: u32 = 4;
const FLOAT: u32 = 5;
const STRING: u32 = 6;

pub(super) fn is_true(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(value) => *value,
        Value::Int(value) => *value != 0,
        Value::Float(value) => *value != 0.0,
        Value::String(bytes) => !matches!(bytes.as_slice(), b"" | b"0"),
        Value::Array(table) => table.len() != 0,
        Value::Object(_) => true,
    }
}

pub(super) fn plain(value: &Value) -> Result<Plain> {
    Ok(match value {
        Value::Null => Plain::Null,
        Value::Bool(value) => Plain::Bool(*value),
        Value::Int(value) => Plain::Int(*value),
        Value::Float(value) => Plain::Float(*value),
        Value::String(bytes) => Plain::String(bytes.to_vec()),
        Value::Array(_) | Value::Object(_) => return unsupported("an array or an object in place of a scalar"),
    })
}

/// How strings convert to numbers has changed since PHP 5, except for those that spell an integer plainly.
fn check_number(value: &Value) -> Result {
    match value {
        Value::String(text) if !matches!(Key::of_element(text), Key::Int(_)) => {
            unsupported("a string used as a number")
        }
        _ => Ok(()),
    }
}

/// Whether one of the two versions takes it for a number and the other does not.
fn is_disputed(text: &[u8]) -> bool {
    let start = text.trim_ascii_start();
    let is_hexadecimal = start.get(..2).is_some_and(|prefix| prefix.eq_ignore_ascii_case(b"0x"));
    let starts_as_number = start.first().is_some_and(|first| first.is_ascii_digit() || b"+-.".contains(first));
    is_hexadecimal || (starts_as_number && text.last().is_some_and(|last| b" \t\n\r\x0b\x0c".contains(last)))
}

impl Heap {
    fn is_identical(&self, left: &Value, right: &Value, depth: usize) -> Result<bool> {
        match (left, right) {
            (Value::Object(left), Value::Object(right)) => Ok(left == right),
            (Value::Array(left), Value::Array(right)) if left.len() == right.len() => {
                if depth == Plain::MAX_DEPTH {
                    return unsupported("comparing arrays that nest this deeply");
                }
                for ((left_key, left), (right_key, right)) in left.entries().zip(right.entries()) {
                    if left_key != right_key || !self.is_identical(&self[left].value, &self[right].value, depth + 1)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => Ok(matches!((plain(left), plain(right)), (Ok(left), Ok(right)) if left == right)),
        }
    }

    /// Adds the elements of `right` whose keys `target` lacks, sharing their zvals.
    fn merge(&mut self, target: &mut Value, right: Vec<(Key, Zval)>) {
        let Value::Array(table) = target else { return };
        for (key, zval) in right {
            if table.get(&key).is_none() {
                table.push(key, Slot::new(self.lock(zval)));
            }
        }
    }
}

fn elements(value: &Value) -> Option<Vec<(Key, Zval)>> {
    let Value::Array(table) = value else { return None };
    Some(table.entries().map(|(key, zval)| (key.clone(), zval)).collect())
}

impl Machine<'_> {
    pub(super) fn evaluate(&mut self, operation: Operation<'_>, operands: &[Plain]) -> Result<Value> {
        let result = self.host.evaluate(operation, operands);
        // Later versions warn of `--` on null and `++` on a word, but still do what PHP 5 did.
        let has_warned = self.take_news() && !matches!(operation, Operation::Unary(Opcode::PreInc | Opcode::PreDec));
        Ok(match result.ok().filter(|_| !has_warned) {
            Some(Plain::Null) => Value::Null,
            Some(Plain::Bool(value)) => Value::Bool(value),
            Some(Plain::Int(value)) => Value::Int(value),
            Some(Plain::Float(value)) => Value::Float(value),
            Some(Plain::String(bytes)) => Value::string(bytes),
            _ => return unsupported("an operation that raises a warning or an error"),
        })
    }

    pub(super) fn text(&mut self, scalar: &Value) -> Result<Rc<Vec<u8>>> {
        match scalar {
            Value::String(bytes) => Ok(bytes.clone()),
            Value::Int(value) => Ok(Rc::new(value.to_string().into_bytes())),
            _ => self.evaluate(Operation::ToString, &[plain(scalar)?]).and_then(|text| self.text(&text)),
        }
    }

    pub(super) fn input_text(&mut self, operand: Operand) -> Result<Rc<Vec<u8>>> {
        let value = self.read(operand, scalar_copy)?;
        self.text(&value)
    }

    fn concatenate(&mut self, left: Value, right: &Value) -> Result<Value> {
        let (mut text, right) = (self.text(&left)?, self.text(right)?);
        drop(left);
        check_length(text.len() + right.len())?;
        Rc::make_mut(&mut text).extend_from_slice(&right);
        Ok(Value::String(text))
    }

    pub(super) fn unary(&mut self, operator: Opcode, operand: &Value) -> Result<Value> {
        if matches!(operand, Value::String(text) if is_disputed(text)) {
            return unsupported("a string used as a number");
        }
        let result = self.evaluate(Operation::Unary(operator), &[plain(operand)?])?;
        if let (Value::Int(_), Value::Float(_)) = (operand, &result) {
            self.heap.tell(Event::Overflowed);
        }
        Ok(result)
    }

    fn binary(&mut self, operator: Opcode, left: Value, right: &Value) -> Result<Value> {
        use Opcode::*;
        let is_comparison = matches!(operator, IsEqual | IsNotEqual | IsSmaller | IsSmallerOrEqual);
        match (operator, &left, right) {
            (Concat | FastConcat | RopeAdd | RopeEnd, ..) => return self.concatenate(left, right),
            (Sl | Sr, _, Value::Int(0..64)) => check_number(&left)?,
            (Sl | Sr, ..) => return unsupported("a shift that depends on the processor"),
            (_, Value::String(left), Value::String(right))
                if is_comparison && !is_disputed(left) && !is_disputed(right) => {}
            (_, Value::Null | Value::Bool(_), _) | (_, _, Value::Null | Value::Bool(_)) if is_comparison => {}
            _ => check_number(&left).and(check_number(right))?,
        }
        let result = self.evaluate(Operation::Binary(operator), &[plain(&left)?, plain(right)?])?;
        if let (Add | Sub | Mul, Value::Int(_), Value::Int(_), Value::Float(_)) = (operator, &left, right, &result) {
            self.heap.tell(Event::Overflowed);
        }
        Ok(result)
    }

    /// `$zval operator= $right`, in place.
    pub(super) fn update(&mut self, zval: Zval, operator: u32, right: &Input) -> Result {
        let Some(&operator) = OPERATORS.get(operator as usize - 1) else { return unsupported("this assignment") };
        let right = match (operator, &self.heap[zval].value, elements(right.value(&self.heap))) {
            (Opcode::Add, Value::Array(_), Some(right)) => {
                let mut left = std::mem::take(&mut self.heap[zval].value);
                self.heap.merge(&mut left, right);
                return self.overwrite(zval, left).map(drop);
            }
            _ => scalar_copy(right.value(&self.heap))?,
        };
        scalar_copy(&self.heap[zval].value)?;
        let left = std::mem::take(&mut self.heap[zval].value);
        let result = self.binary(operator, left, &right)?;
        self.overwrite(zval, result).map(drop)
    }

    fn combine(&mut self, operator: Opcode, left: &Input, right: &Input) -> Result<Value> {
        use Opcode::*;
        let values = (left.value(&self.heap), right.value(&self.heap));
        Ok(match (operator, values) {
            (IsIdentical | IsNotIdentical, (left, right)) => {
                Value::Bool(self.heap.is_identical(left, right, 0)? == (operator == IsIdentical))
            }
            (BoolXor, (left, right)) => Value::Bool(is_true(left) != is_true(right)),
            (
                IsEqual | IsNotEqual,
                (it @ (Value::Array(_) | Value::Object(_)), other @ (Value::Null | Value::Bool(_))),
            )
            | (
                IsEqual | IsNotEqual,
                (other @ (Value::Null | Value::Bool(_)), it @ (Value::Array(_) | Value::Object(_))),
            ) => Value::Bool((is_true(it) == is_true(other)) == (operator == IsEqual)),
            (Add, (Value::Array(left), right @ Value::Array(_))) => {
                let (left, right) = (left.copy(), elements(right).unwrap_or_default());
                let mut sum = Value::Array(Box::new(self.heap.share_all(left)));
                self.heap.merge(&mut sum, right);
                sum
            }
            (_, (left, right)) => self.binary(operator, scalar_copy(left)?, &scalar_copy(right)?)?,
        })
    }

    /// The ops that give a value and touch no slot.
    pub(super) fn compute(&mut self, op: &Op) -> Result<Value> {
        use Opcode::*;
        match op.opcode {
            Bool | BoolNot => self.read(op.op1, |value| Ok(Value::Bool(is_true(value) == (op.opcode == Bool)))),
            BwNot => self.read(op.op1, scalar_copy).and_then(|value| self.unary(BwNot, &value)),
            Cast => {
                let value = self.read(op.op1, |value| scalar_copy(value).or_else(|_| unsupported("this cast")))?;
                match op.extended {
                    STRING => self.text(&value).map(Value::String),
                    INT if matches!(value, Value::Float(it) if it.is_nan() || it.abs() >= i64::MAX as f64) => {
                        unsupported("a float that fits no integer")
                    }
                    INT => check_number(&value).and_then(|()| self.evaluate(Operation::ToInt, &[plain(&value)?])),
                    FLOAT => self.evaluate(Operation::ToFloat, &[plain(&value)?]),
                    _ => unsupported("this cast"),
                }
            }
            RopeInit => self.input_text(op.op2).map(Value::String),
            // The compiler's form of `=== null` and `=== true`.
            TypeCheck => self.read(op.op1, |value| {
                let code = match value {
                    Value::Null => 1,
                    Value::Bool(value) => 2 + u32::from(*value),
                    _ => INT,
                };
                Ok(Value::Bool(op.extended & (1 << code) != 0))
            }),
            Instanceof => {
                let class = self.class_operand(op.op2)?.class.id;
                let input = self.input(op.op1)?;
                let answer = matches!(*input.value(&self.heap), Value::Object(it) if self.heap[it].layout.is_a(class));
                self.drop_input(input).map(|()| Value::Bool(answer))
            }
            FetchConstant => self.constant(op),
            FetchClassConstant => self.class_constant(op),
            Add | Sub | Mul | Div | Mod | Pow | Sl | Sr | BwOr | BwAnd | BwXor | BoolXor | Concat | FastConcat
            | RopeAdd | RopeEnd | IsIdentical | IsNotIdentical | IsEqual | IsNotEqual | IsSmaller
            | IsSmallerOrEqual => {
                let (left, right) = (self.input(op.op1)?, self.input(op.op2)?);
                let result = self.combine(op.opcode, &left, &right)?;
                self.drop_input(left)?;
                self.drop_input(right).map(|()| result)
            }
            other => unsupported(describe(other)),
        }
    }
}

/// A copy of a value that must be neither an array nor an object.
pub(super) fn scalar_copy(value: &Value) -> Result<Value> {
    value.scalar().map_or_else(|| unsupported("an array or an object in place of a scalar"), Ok)
}

fn describe(opcode: Opcode) -> String {
    use Opcode::*;
    match opcode {
        Case | SwitchLong | SwitchString => "switch".into(),
        Throw | Catch | FastCall => "exceptions".into(),
        BeginSilence => "@, or comparing a string with a number".into(),
        DeclareAnonClass => "an anonymous class, which PHP 5 does not have".into(),
        FetchR | FetchW | FetchRw | FetchIs | FetchUnset | FetchFuncArg | FetchGlobals | UnsetVar | IssetIsemptyVar => {
            "a superglobal or a variable variable".into()
        }
        _ => format!("the opcode {opcode}"),
    }
}
