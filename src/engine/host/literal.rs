//! Copies of the compiler's values, and the holds that compiled code has on them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Compiler, name};
use crate::{
    engine::{
        edges::roots::Declared,
        sys,
        view::{Array, Function, Header, Key, Str, Value, View, Zval},
        walk,
    },
    zend::literal::{Content, CountedLiteral, Literal, LiteralArray, LiteralId},
};

/// The counted literals that were handed out. Each has one extra hold, so that its address is never reused.
#[derive(Default)]
pub struct Pins {
    ids: FxHashMap<*mut sys::zend_refcounted_h, LiteralId>,
    /// Those that compiled code still holds, with the count that was last reported.
    held: Vec<(LiteralId, Header<'static>, u32)>,
    count: u32,
}

impl Pins {
    fn next_id(&mut self) -> LiteralId {
        self.count += 1;
        LiteralId(self.count - 1)
    }

    /// Each with its place in the root buffer.
    fn take_roots(&mut self) -> Vec<(u32, LiteralId)> {
        let take = |(&header, &id): (&*mut sys::zend_refcounted_h, _)| {
            // SAFETY: the pin keeps the value alive, and the collector of this engine has nothing to do.
            unsafe {
                let header = Header::new(header);
                let index = Some(header.root_index()).filter(|&index| index != 0)?;
                sys::gc_remove_from_buffer(header.as_ptr().cast());
                Some((index, id))
            }
        };
        self.ids.iter().filter_map(take).collect()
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
    /// Moves the literals that the compiler left in the root buffer, as folding `[...[[1]]]` does, to the news.
    pub(super) fn report_roots(&mut self) {
        if walk::root_count() == 0 {
            return;
        }
        let mut roots = self.literals.take_roots();
        if walk::root_count() > 0 {
            self.copy_declared_literals();
            roots.extend(self.literals.take_roots());
        }
        roots.sort_unstable_by_key(|&(index, _)| index);
        self.news.roots.extend(roots.into_iter().map(|(_, id)| id));
    }

    /// Those of functions and classes that the model has not asked for, too.
    fn copy_declared_literals(&mut self) {
        let mut slots = Vec::new();
        let mut pending: Vec<_> = Declared::InThisRequest.functions().filter_map(Function::op_array).collect();
        while let Some(code) = pending.pop() {
            // SAFETY: the table is null or held by the code.
            let statics = unsafe { Array::nullable(code.raw().static_variables) };
            slots.extend(code.literals().iter().map(Zval::of));
            slots.extend(statics.into_iter().flat_map(Array::entries).map(|(_, slot)| slot));
            pending.extend(code.nested());
        }
        for class in Declared::InThisRequest.classes().filter(|class| class.is_user()) {
            slots.extend(class.default_slots().iter().chain(class.default_static_slots()).map(Zval::of));
            slots.extend(class.own_constants().map(|(_, slot)| slot));
        }
        slots.into_iter().for_each(|slot| _ = self.literal(slot));
    }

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
        if let Some(&id) = self.literals.ids.get(&header.as_ptr()) {
            return Literal::Counted(id);
        }
        let content = content(self);
        let (id, refcount) = (self.literals.next_id(), header.refcount());
        // SAFETY: the value is alive and counted.
        unsafe { (*header.as_ptr()).refcount += 1 };
        self.literals.ids.insert(header.as_ptr(), id);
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
