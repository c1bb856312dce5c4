//! Copies of the compiler's values, and the holds that compiled code has on them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Compiler, name};
use crate::{
    engine::{
        sys,
        view::{Array, Header, Key, Str, Value, Zval},
    },
    zend::literal::{Content, CountedLiteral, Literal, LiteralArray, LiteralId},
};

/// The counted literals that were handed out. Each has one extra hold, so that its address is never reused.
#[derive(Default)]
pub struct Pins {
    ids: FxHashMap<u64, LiteralId>,
    /// Those that compiled code still holds, with the count that was last reported.
    held: Vec<(LiteralId, Header<'static>, u32)>,
    count: u32,
}

impl Pins {
    fn next_id(&mut self) -> LiteralId {
        self.count += 1;
        LiteralId(self.count - 1)
    }

    pub fn report_holds(&mut self, holds: &mut Vec<(LiteralId, i32)>) {
        self.held.retain_mut(|(id, header, reported)| {
            let refcount = header.refcount() - 1;
            if refcount != *reported {
                holds.push((*id, refcount.wrapping_sub(*reported) as i32));
                *reported = refcount;
            }
            refcount != 0
        });
    }
}

impl Compiler {
    pub(super) fn literal(&mut self, slot: Zval<'static>) -> Literal {
        match slot.value() {
            Value::Null => Literal::Null,
            Value::Bool(value) => Literal::Bool(value),
            Value::Int(value) => Literal::Int(value),
            Value::Float(value) => Literal::Float(value),
            Value::String(string) => self.string(string),
            // Without opcache no other array is immutable.
            Value::Array(array) if array.header().is_immutable() => Literal::EmptyArray,
            Value::Array(array) => self.counted(array.header(), |compiler| compiler.array(array)),
            _ if slot.type_code() == sys::IS_CONSTANT_AST => Literal::Expr(Rc::new(self.constant_expression(slot))),
            _ => Literal::Undefined,
        }
    }

    pub(super) fn string(&mut self, string: Str<'static>) -> Literal {
        if string.is_interned() {
            return Literal::Interned(name(string));
        }
        self.counted(string.header(), |_| Content::String(string.as_bytes().to_vec()))
    }

    /// The engine destroys a function's table of statics whatever its count, so that cannot be pinned. Its copy is
    /// never released, and the loss of its holds is reported on the values in it.
    pub(super) fn statics(&mut self, table: Array<'static>) -> Literal {
        let content = self.array(table);
        let id = self.literals.next_id();
        self.news.literals.push(CountedLiteral { id, refcount: table.header().refcount(), content });
        Literal::Counted(id)
    }

    fn counted(&mut self, header: Header<'static>, content: impl FnOnce(&mut Self) -> Content) -> Literal {
        if let Some(&id) = self.literals.ids.get(&header.address()) {
            return Literal::Counted(id);
        }
        let content = content(self);
        let (id, refcount) = (self.literals.next_id(), header.refcount());
        // SAFETY: the value is alive and counted.
        unsafe { (*header.as_ptr()).refcount += 1 };
        self.literals.ids.insert(header.address(), id);
        self.literals.held.push((id, header, refcount));
        self.news.literals.push(CountedLiteral { id, refcount, content });
        Literal::Counted(id)
    }

    /// Recurses no deeper than the compiler did, on a far smaller stack, to build the array.
    fn array(&mut self, array: Array<'static>) -> Content {
        let slots = array.slots().map(|slot| {
            slot.map(|(key, value)| match key {
                Key::Int(key) => (Literal::Int(key), self.literal(value)),
                Key::String(key) => (self.string(key), self.literal(value)),
            })
        });
        Content::Array(LiteralArray {
            is_initialized: array.is_initialized(),
            is_packed: array.is_packed(),
            is_collectable: array.header().is_collectable(),
            capacity: array.capacity(),
            next_index: array.raw().nNextFreeElement,
            slots: slots.collect(),
        })
    }
}
