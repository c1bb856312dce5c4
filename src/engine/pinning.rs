//! Keeps the variables of a function in their slots if the function looks at them.
//!
//! Opcache's optimiser removes variables, and its JIT leaves stale numbers in their slots. Both leave alone a function
//! that uses `$$name`, so one that never runs is added to each function that calls ours. Other code is untouched.

use std::{
    mem, ptr,
    sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed},
};

use bstr::ByteSlice;

use super::{
    export::{self, contain, unwind_on_bailout},
    globals,
    syntax::Ast,
    sys,
    view::Array,
};

const LOOKING_FUNCTIONS: [&str; 7] = ["inspect", "refcount", "shares", "dump", "scope", "holders", "predict_unset"];
const NAMESPACE: &[u8] = b"zvalscope";

type Process = unsafe extern "C" fn(*mut sys::zend_ast);

static IS_INSTALLED: AtomicBool = AtomicBool::new(false);
static EARLIER_PROCESS: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());

/// Does nothing without opcache.
pub fn install() {
    // SAFETY: start-up runs on one thread.
    unsafe {
        if !sys::zend_get_extension(c"Zend OPcache".as_ptr()).is_null() {
            EARLIER_PROCESS.store(mem::transmute::<Option<Process>, *mut ()>(sys::zend_ast_process), Relaxed);
            sys::zend_ast_process = Some(process);
            IS_INSTALLED.store(true, Relaxed);
        }
    }
}

pub fn uninstall() {
    if IS_INSTALLED.swap(false, Relaxed) {
        // SAFETY: shutdown runs on one thread.
        unsafe { sys::zend_ast_process = earlier_process() };
    }
}

pub fn is_installed() -> bool {
    IS_INSTALLED.load(Relaxed)
}

fn earlier_process() -> Option<Process> {
    // SAFETY: the pointer is null or was made from such a function.
    unsafe { mem::transmute::<*mut (), Option<Process>>(EARLIER_PROCESS.load(Relaxed)) }
}

unsafe extern "C" fn process(root: *mut sys::zend_ast) {
    // SAFETY: the engine passes the tree of a file that it is about to compile.
    unsafe {
        if let Some(earlier) = earlier_process() {
            earlier(root);
        }
        // Only opcache compiles with this option. The stand-in calls `func_num_args()`, which can be disabled.
        let compiler = globals::compiler();
        if (*compiler).compiler_options & sys::ZEND_COMPILE_DELAYED_BINDING != 0
            && Array::new((*compiler).function_table).find(b"func_num_args").is_some()
        {
            // After a panic the file compiles as it is.
            let _ = contain(|| looking_functions(Ast(root)).into_iter().for_each(pin));
        }
    }
}

fn is_ours(name: &[u8]) -> bool {
    name.split_str("\\").next().is_some_and(|first| first.eq_ignore_ascii_case(NAMESPACE))
}

/// Names are not resolved yet, so in a file that imports from our namespace a namesake counts too.
fn looking_functions(root: Ast) -> Vec<Ast> {
    let mut names: Vec<&[u8]> = LOOKING_FUNCTIONS.map(str::as_bytes).into();
    let mut is_imported = false;
    let mut found = Vec::new();
    let mut pending = vec![(root, Ast(ptr::null_mut()))];
    while let Some((node, mut function)) = pending.pop() {
        match node.kind() {
            sys::ZEND_AST_NAMESPACE | sys::ZEND_AST_GROUP_USE => is_imported |= is_ours(node.name(0)),
            sys::ZEND_AST_USE_ELEM => {
                is_imported |= is_ours(node.name(0));
                names.extend(Some(node.name(1)).filter(|alias| is_imported && !alias.is_empty()));
            }
            sys::ZEND_AST_CALL if is_imported || is_ours(node.name(0)) => {
                let called = node.name(0).rsplit_str("\\").next().unwrap_or_default();
                if names.iter().any(|name| name.eq_ignore_ascii_case(called)) && found.last() != Some(&function) {
                    found.push(function);
                }
            }
            sys::ZEND_AST_CLASS | sys::ZEND_AST_ARROW_FUNC => {}
            _ if node.is_declaration() => function = node,
            _ => {}
        }
        let inner = node.children().iter().rev().filter(|child| !child.children().is_empty());
        pending.extend(inner.map(|&child| (child, function)));
    }
    // Top-level code is left out: its variables are globals, which the optimiser never moves.
    found.retain(|function| function.children().get(2).is_some_and(|body| body.kind() == sys::ZEND_AST_STMT_LIST));
    found
}

/// Puts `\func_num_args() < 0 && isset(${\func_num_args()});` before the function's body.
fn pin(function: Ast) {
    // SAFETY: the node is a function's declaration, and new nodes go into the tree's own arena.
    unwind_on_bailout(|| unsafe {
        let declaration = function.0.cast::<sys::zend_ast_decl>();
        // New nodes take their line from here.
        let line = ptr::replace(&raw mut (*globals::compiler()).zend_lineno, (*declaration).start_lineno as _);
        let count = || {
            let mut name = export::Value::string("func_num_args").into_raw();
            let name = sys::zend_ast_create_zval_ex(&raw mut name, sys::ZEND_NAME_FQ as u16);
            sys::zend_ast_create_2(
                sys::ZEND_AST_CALL as u16,
                name,
                sys::zend_ast_create_list_0(sys::ZEND_AST_ARG_LIST as u16),
            )
        };
        let never =
            sys::zend_ast_create_2(sys::ZEND_AST_GREATER as u16, sys::zend_ast_create_zval_from_long(0), count());
        let variable = sys::zend_ast_create_1(sys::ZEND_AST_VAR as u16, count());
        let by_name = sys::zend_ast_create_1(sys::ZEND_AST_ISSET as u16, variable);
        let stand_in = sys::zend_ast_create_2(sys::ZEND_AST_AND as u16, never, by_name);
        let body = &mut (*declaration).child[2];
        *body = sys::zend_ast_create_list_2(sys::ZEND_AST_STMT_LIST as u16, stand_in, *body);
        (*globals::compiler()).zend_lineno = line;
    });
}
