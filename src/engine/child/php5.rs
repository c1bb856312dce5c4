//! Makes the compiler keep what [`crate::model::php5`] needs, and mark the end of each of PHP 5's statements.
//!
//! With `declare(ticks=1)` a `TICKS` op follows each statement, but not quite where it did in PHP 5, so the syntax
//! tree is adjusted first. What is added has line 0, by which the model tells it from the script.

use std::ptr;

use crate::engine::{
    export::{self, contain, unwind_on_bailout},
    globals,
    syntax::Ast,
    sys,
    view::Value,
};

const NOTHING: Ast = Ast(ptr::null_mut());

/// For the rest of the process.
pub fn prepare_compiler() {
    // A function stays a call, whose arguments are held, and a constant is not replaced by its value in PHP 8.
    let options = sys::ZEND_COMPILE_NO_BUILTINS
        | sys::ZEND_COMPILE_NO_CONSTANT_SUBSTITUTION
        | sys::ZEND_COMPILE_NO_PERSISTENT_CONSTANT_SUBSTITUTION;
    // SAFETY: a child has one thread, and is not compiling yet.
    unsafe {
        (*globals::compiler()).compiler_options |= options;
        sys::zend_ast_process = Some(process);
    }
}

unsafe extern "C" fn process(root: *mut sys::zend_ast) {
    let adjusted = contain(|| {
        // SAFETY: the engine passes the tree that it is about to compile, and reads it again from its globals.
        unwind_on_bailout(|| unsafe {
            let compiler = globals::compiler();
            // New nodes take their line from here, or from their first child.
            let line = ptr::replace(&raw mut (*compiler).zend_lineno, 0);
            adjust(Ast(root));
            let script = Ast(sys::zend_ast_create_list_1(sys::ZEND_AST_STMT_LIST as u16, ticks(1, NOTHING).0));
            (*compiler).ast = Ast(root).children().iter().copied().fold(script, append).0;
            (*compiler).zend_lineno = line;
        });
    });
    if adjusted.is_err() {
        super::exit(1);
    }
}

/// `declare(ticks=every) body`
fn ticks(every: i64, body: Ast) -> Ast {
    // SAFETY: new nodes go into the arena of the tree being compiled, which takes over the name.
    Ast(unsafe {
        let mut name = export::Value::string("ticks").into_raw();
        let (name, every) =
            (sys::zend_ast_create_zval_ex(&raw mut name, 0), sys::zend_ast_create_zval_from_long(every));
        let setting = sys::zend_ast_create_3(sys::ZEND_AST_CONST_ELEM as u16, name, every, ptr::null_mut());
        let settings = sys::zend_ast_create_list_1(sys::ZEND_AST_CONST_DECL as u16, setting);
        sys::zend_ast_create_2(sys::ZEND_AST_DECLARE as u16, settings, body.0)
    })
}

/// The list may move.
fn append(list: Ast, child: Ast) -> Ast {
    // SAFETY: as in `ticks`. The callers pass a list.
    Ast(unsafe { sys::zend_ast_list_add(list.0, child.0) })
}

fn is_empty(body: Ast) -> bool {
    body == NOTHING || (body.kind() == sys::ZEND_AST_STMT_LIST && body.children().iter().all(|&it| it == NOTHING))
}

/// `echo 1, 2;` and the like, which today's parser splits into statements.
fn has_parts(list: Ast) -> bool {
    let kinds = [sys::ZEND_AST_ECHO, sys::ZEND_AST_UNSET, sys::ZEND_AST_GLOBAL, sys::ZEND_AST_STATIC];
    list.children().len() > 1 && list.children().iter().all(|part| kinds.contains(&part.kind()))
}

fn adjust(root: Ast) {
    let mut pending = vec![root];
    while let Some(parent) = pending.pop() {
        for index in 0..parent.children().len() {
            parent.change_child(index, |mut node| {
                // The jump over an empty `else` keeps the `if`'s own tick apart from its last statement's.
                if node.kind() == sys::ZEND_AST_IF
                    && node.children().last().is_some_and(|it| it.children()[0] != NOTHING)
                {
                    // SAFETY: as in `ticks`.
                    let otherwise =
                        unsafe { sys::zend_ast_create_2(sys::ZEND_AST_IF_ELEM as u16, NOTHING.0, NOTHING.0) };
                    node = append(node, Ast(otherwise));
                }
                pending.push(node);
                in_place(parent, index, node)
            });
        }
    }
}

/// What stands in for the child of `parent` at `index`.
fn in_place(parent: Ast, index: usize, node: Ast) -> Ast {
    let is_body = match parent.kind() {
        sys::ZEND_AST_FOREACH | sys::ZEND_AST_FOR => index == 3,
        sys::ZEND_AST_WHILE => index == 1,
        sys::ZEND_AST_STMT_LIST => index == 0 && node == NOTHING,
        sys::ZEND_AST_IF_ELEM => index == 1 && (node != NOTHING || parent.children()[0] != NOTHING),
        _ => false,
    };
    let is_text = |operand: &Ast| operand.literal().map(|value| matches!(value, Value::String(_)));
    match (parent.kind(), node.kind()) {
        // `{}` and `;` were statements too.
        _ if is_body && is_empty(node) => ticks(1, NOTHING),
        (_, sys::ZEND_AST_STMT_LIST) if has_parts(node) && !parent.is_declaration() => ticks(0, node),
        // A closure may stand inside one of those parts.
        (sys::ZEND_AST_CLOSURE, _) if index == 2 && !is_empty(node) => ticks(1, node),
        // The compiler would compare a string with a number by today's rules. It does not look behind an `@`.
        (sys::ZEND_AST_BINARY_OP | sys::ZEND_AST_GREATER | sys::ZEND_AST_GREATER_EQUAL, _)
            if is_text(&node) == Some(true)
                && is_text(&parent.children()[1 - index]) == Some(false)
                && compares(parent) =>
        {
            // SAFETY: as in `ticks`.
            Ast(unsafe { sys::zend_ast_create_1(sys::ZEND_AST_SILENCE as u16, node.0) })
        }
        _ => node,
    }
}

fn compares(operation: Ast) -> bool {
    // SAFETY: the node is live.
    let operator = u32::from(unsafe { (*operation.0).attr });
    operation.kind() != sys::ZEND_AST_BINARY_OP
        || (sys::ZEND_IS_EQUAL..=sys::ZEND_IS_SMALLER_OR_EQUAL).contains(&operator)
}
