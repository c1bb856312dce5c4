//! `list()`, which PHP 5 assigns from right to left.

use std::ops::Range;

use super::{
    Temporary,
    frame::{Source, is_same},
    operands::Input,
};
use crate::{
    model::php5::{
        Machine, Result,
        core::{Key, Slot, Value, Zval},
        unsupported,
    },
    zend::{
        code::{Code, Op, Operand},
        literal::Literal,
        opcode::Opcode,
    },
};

/// One variable of a list, however deeply nested.
struct Item {
    /// The indexes that lead to its element.
    path: Vec<i64>,
    element: Operand,
    /// The ops that assign the element.
    assignment: Range<usize>,
}

/// Reads the ops of the list that starts at `at`. Returns its variables, and the index of the op after it.
fn read_items(code: &Code, mut at: usize) -> Result<(Vec<Item>, usize)> {
    use Opcode::*;
    let (mut items, mut path, mut lists) = (Vec::new(), Vec::new(), vec![code.ops[at].op1]);
    while let Some(&list) = lists.last() {
        let op = code.ops[at];
        // A literal is stored anew for each element.
        let is_literal = matches!((op.op1, list), (Operand::Const(_), Operand::Const(_)));
        if op.opcode != FetchListR || !(is_same(op.op1, list) || is_literal) {
            lists.pop();
            // An inner list ends by freeing its array.
            at += usize::from(path.pop().is_some());
            continue;
        }
        let Operand::Const(key) = op.op2 else { return unsupported("keys in list()") };
        let Literal::Int(index) = code.literals[key as usize] else { return unsupported("keys in list()") };
        at += 1;
        path.push(index);
        if code.ops[at].opcode == FetchListR {
            lists.push(op.result);
            continue;
        }
        let is_fetch = |op: &&Op| matches!(op.opcode, FetchDimW | FetchObjW | FetchStaticPropW | FetchThis);
        let store = at + code.ops[at..].iter().take_while(is_fetch).count();
        let end = match code.ops[store].opcode {
            Assign if is_same(code.ops[store].op2, op.result) => store + 1,
            AssignDim | AssignObj | AssignStaticProp if is_same(code.ops[store + 1].op1, op.result) => store + 2,
            _ => return unsupported("an expression inside list(), which PHP 5 evaluates in another order"),
        };
        items.push(Item { path: path.clone(), element: op.result, assignment: at..end });
        path.pop();
        at = end;
    }
    Ok((items, at))
}

impl Machine<'_> {
    /// Runs the whole list at its first op. Each element is looked up from the outermost array.
    pub(super) fn destructure(&mut self, op: &Op) -> Result {
        let code = self.frame().code.clone();
        let (items, end) = read_items(&code, self.frame().next - 1)?;
        let is_freed_next = code.ops[end].opcode == Opcode::Free && is_same(code.ops[end].op1, op.op1);
        let mut list = match op.op1 {
            Operand::Tmp(_) | Operand::Var(_) => self.take(op.op1),
            operand => match self.input(operand)? {
                Input::Value(value) => Temporary::Value(value),
                Input::Borrowed(zval) | Input::Locked(zval) => Temporary::Variable(Slot::new(zval)),
            },
        };
        for (position, item) in items.iter().enumerate().rev() {
            let mut element = match &list {
                Temporary::Value(Value::Array(table)) => {
                    let slot = table.get(&Key::Int(item.path[0]));
                    self.heap.lock(slot.map_or(Zval::UNINITIALIZED, Slot::get))
                }
                Temporary::Zval(zval, _) => self.read_element(&Input::Borrowed(*zval), &Value::Int(item.path[0]))?,
                Temporary::Variable(slot) => {
                    self.read_element(&Input::Borrowed(slot.get()), &Value::Int(item.path[0]))?
                }
                _ => self.read_element(&Input::Value(Value::Null), &Value::Int(0))?,
            };
            if let (Temporary::Zval(zval, _), 0, true) = (&list, position, is_freed_next) {
                self.release_lock(*zval)?;
                list = Temporary::Empty;
            }
            for &index in &item.path[1..] {
                let inner = self.read_element(&Input::Borrowed(element), &Value::Int(index))?;
                self.release_lock(std::mem::replace(&mut element, inner))?;
            }
            self.put_result(item.element, Temporary::Zval(element, Source::Expression));
            self.frame().next = item.assignment.start;
            while self.frame().next < item.assignment.end {
                let op = self.advance();
                self.perform(&op)?;
            }
        }
        self.frame().next = end;
        match (op.op1, list) {
            (Operand::Const(_), Temporary::Value(value)) => self.destroy(value)?,
            (operand, list) => self.put_result(operand, list),
        }
        Ok(())
    }
}
