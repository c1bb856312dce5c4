//! Syntax trees: that of a file on its way to the compiler, and those of the constant expressions that code keeps.

use super::{
    sys,
    view::{Value, Zval, slice},
};

/// A node of a live tree, or null.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Ast(pub *mut sys::zend_ast);

impl Ast {
    pub fn kind(self) -> u32 {
        // SAFETY: a node is null or live.
        unsafe { self.0.as_ref() }.map_or(0, |node| node.kind.into())
    }

    pub fn attribute(self) -> u32 {
        // SAFETY: as in `kind`.
        unsafe { self.0.as_ref() }.map_or(0, |node| node.attr.into())
    }

    pub fn is_present(self) -> bool {
        !self.0.is_null()
    }

    pub fn is_declaration(self) -> bool {
        self.kind() >> sys::ZEND_AST_SPECIAL_SHIFT == 1 && self.kind() >= sys::ZEND_AST_FUNC_DECL
    }

    pub fn children<'a>(self) -> &'a [Self] {
        let kind = self.kind();
        // SAFETY: the kind says which struct the node is, and how many children it has.
        unsafe {
            if self.is_declaration() {
                let declaration = self.0.cast::<sys::zend_ast_decl>();
                slice((&raw const (*declaration).child).cast(), (*declaration).child.len())
            } else if (kind >> sys::ZEND_AST_IS_LIST_SHIFT) & 1 == 1 {
                let list = self.0.cast::<sys::zend_ast_list>();
                slice((&raw const (*list).child).cast(), (*list).children as usize)
            } else if kind >> sys::ZEND_AST_NUM_CHILDREN_SHIFT == 0 {
                &[]
            } else {
                slice((&raw const (*self.0).child).cast(), (kind >> sys::ZEND_AST_NUM_CHILDREN_SHIFT) as usize)
            }
        }
    }

    /// The value of a literal, or the name of a constant.
    pub fn value<'a>(self) -> Zval<'a> {
        assert!(matches!(self.kind(), sys::ZEND_AST_ZVAL | sys::ZEND_AST_CONSTANT), "the node has a value");
        // SAFETY: these two kinds are a `zend_ast_zval`.
        unsafe { Zval::new(&raw const (*self.0.cast::<sys::zend_ast_zval>()).val) }
    }

    pub fn literal<'a>(self) -> Option<Value<'a>> {
        (self.kind() == sys::ZEND_AST_ZVAL).then(|| self.value().value())
    }

    /// The name that a child spells, or nothing.
    pub fn name<'a>(self, child: usize) -> &'a [u8] {
        if let Some(Value::String(name)) = self.children()[child].literal() { name.as_bytes() } else { &[] }
    }

    /// Replaces a child by what `change` makes of it. No slice of the children may be in use.
    pub fn change_child(self, index: usize, change: impl FnOnce(Self) -> Self) {
        assert!(index < self.children().len());
        // SAFETY: the child exists, and the tree is ours until the compiler takes it.
        unsafe {
            let child = self.children().as_ptr().cast_mut().add(index);
            *child = change(*child);
        }
    }
}
