//! Which of a frame's temporaries and prepared arguments are alive. Only its oplines tell: the slots are not cleared.

use super::{Place, Sink};
use crate::engine::{
    sys,
    view::{Frame, Object, OpArray, Value, View},
};

pub fn live<'a>(frame: Frame<'a>, code: OpArray<'a>, position: usize, sink: &mut impl Sink<'a>) {
    let (ops, at) = (code.ops(), position as u32);
    for range in code.live_ranges().iter().take_while(|range| range.start <= at).filter(|range| at < range.end) {
        let offset = range.var & !sys::ZEND_LIVE_MASK;
        let line = ops[range.start.saturating_sub(1) as usize].lineno;
        let place = match range.var & sys::ZEND_LIVE_MASK {
            sys::ZEND_LIVE_LOOP => Place::Loop(line),
            sys::ZEND_LIVE_TMPVAR | sys::ZEND_LIVE_NEW => Place::Temporary(line),
            _ => continue,
        };
        if !is_freed_early(&ops[..=position], offset) {
            // SAFETY: the temporary is live.
            sink.edge(place, unsafe { frame.operand(offset) }.value());
        }
    }
    for block in code.try_blocks().iter().filter(|block| (block.finally_op..block.finally_end).contains(&at)) {
        // SAFETY: inside a `finally` block, the operand of its last opline holds any exception that led there, and
        // the number of any opline that did. That opline's second operand is the value being returned.
        unsafe {
            let offset = ops[block.finally_end as usize].op1.var;
            if is_freed_early(&ops[..=position], offset) {
                continue;
            }
            let state = frame.operand(offset);
            if let Some(exception) = Object::nullable(state.pointer()) {
                sink.edge(Place::Internal("pending exception"), Value::Object(exception));
            }
            let entry = ops.get(state.extra() as usize);
            if let Some(entry) = entry.filter(|op| u32::from(op.op2_type) & (sys::IS_TMP_VAR | sys::IS_VAR) != 0) {
                sink.edge(Place::Internal("pending return value"), frame.operand(entry.op2.var).value());
            }
        }
    }
}

/// Whether the `return` or `break` that `ops` ends in has let go of the temporary, although its range goes on.
fn is_freed_early(ops: &[sys::zend_op], offset: u32) -> bool {
    // SAFETY: an operand is a `u32` whichever member is in use.
    let frees = |op: &sys::zend_op| unsafe { op.op1.var } == offset;
    for (distance, op) in ops.iter().rev().enumerate() {
        match op.opcode.into() {
            sys::ZEND_FREE | sys::ZEND_FE_FREE | sys::ZEND_DISCARD_EXCEPTION if frees(op) => return true,
            sys::ZEND_FREE | sys::ZEND_FE_FREE | sys::ZEND_DISCARD_EXCEPTION => {}
            sys::ZEND_FAST_CALL | sys::ZEND_VERIFY_RETURN_TYPE => {}
            _ if distance == 0 => {}
            _ => break,
        }
    }
    false
}

/// What an opline has to do with a call.
pub enum Role {
    Prepares,
    /// With the argument's number from 1, unless the call keeps the count itself.
    Sends(Option<u32>),
    Calls,
    Other,
}

#[inline(always)]
pub fn role(op: &sys::zend_op) -> Role {
    match op.opcode.into() {
        sys::ZEND_INIT_FCALL
        | sys::ZEND_INIT_FCALL_BY_NAME
        | sys::ZEND_INIT_NS_FCALL_BY_NAME
        | sys::ZEND_INIT_DYNAMIC_CALL
        | sys::ZEND_INIT_USER_CALL
        | sys::ZEND_INIT_METHOD_CALL
        | sys::ZEND_INIT_STATIC_METHOD_CALL
        | sys::ZEND_NEW => Role::Prepares,
        #[cfg(php_property_hooks)]
        sys::ZEND_INIT_PARENT_PROPERTY_HOOK_CALL => Role::Prepares,
        sys::ZEND_SEND_VAL
        | sys::ZEND_SEND_VAL_EX
        | sys::ZEND_SEND_VAR
        | sys::ZEND_SEND_VAR_EX
        | sys::ZEND_SEND_FUNC_ARG
        | sys::ZEND_SEND_REF
        | sys::ZEND_SEND_VAR_NO_REF
        | sys::ZEND_SEND_VAR_NO_REF_EX
        // SAFETY: an operand is a `u32` whichever member is in use.
        | sys::ZEND_SEND_USER => Role::Sends((u32::from(op.op2_type) != sys::IS_CONST).then_some(unsafe { op.op2.num })),
        sys::ZEND_SEND_ARRAY | sys::ZEND_SEND_UNPACK | sys::ZEND_CHECK_UNDEF_ARGS => Role::Sends(None),
        sys::ZEND_DO_FCALL
        | sys::ZEND_DO_ICALL
        | sys::ZEND_DO_UCALL
        | sys::ZEND_DO_FCALL_BY_NAME
        | sys::ZEND_CALLABLE_CONVERT => Role::Calls,
        _ => Role::Other,
    }
}

/// Each call being prepared, innermost first, with how many arguments it has been sent.
pub fn sent_arguments<'a>(
    code: OpArray<'a>,
    position: usize,
    prepared: impl Iterator<Item = Frame<'a>>,
) -> impl Iterator<Item = (Frame<'a>, usize)> {
    let mut earlier = code.ops()[..position].iter().rev();
    // The current opline has not finished: a call that it prepares is not listed yet, and one that it makes no longer is.
    let (mut nested, mut unfinished) = match role(&code.ops()[position]) {
        Role::Calls => (1, None),
        Role::Sends(number) => (0, Some(number.map_or(0, |number| number - 1))),
        Role::Prepares | Role::Other => (0, None),
    };
    prepared.map(move |call| {
        let mut sent = unfinished.take();
        for op in earlier.by_ref() {
            match role(op) {
                Role::Calls => nested += 1,
                Role::Prepares if nested == 0 => break,
                Role::Prepares => nested -= 1,
                Role::Sends(number) if nested == 0 => sent = sent.or(number).or(Some(call.argument_count())),
                Role::Sends(_) | Role::Other => {}
            }
        }
        (call, sent.unwrap_or(0) as usize)
    })
}
