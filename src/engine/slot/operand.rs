//! Evaluates operands, redoing the fetches and the arithmetic on keys that define a temporary.

use std::borrow::Cow;

use super::lookup;
use crate::engine::{
    sys,
    view::{Class, Frame, PropertyInfo, Value, View, Zval},
};

/// Deeper expressions stay unknown, which bounds the recursion.
const MAX_DEPTH: u32 = 64;

/// An input or the result of an opline.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    op: &'a sys::zend_op,
    kind: u32,
    number: u32,
}

impl<'a> Operand<'a> {
    #[inline(always)]
    pub fn first(op: &'a sys::zend_op) -> Self {
        // SAFETY: every member of the union is 32 plain bits.
        Self { op, kind: op.op1_type.into(), number: unsafe { op.op1.num } }
    }

    #[inline(always)]
    pub fn second(op: &'a sys::zend_op) -> Self {
        // SAFETY: every member of the union is 32 plain bits.
        Self { op, kind: op.op2_type.into(), number: unsafe { op.op2.num } }
    }

    #[inline(always)]
    pub fn result(op: &'a sys::zend_op) -> Self {
        // SAFETY: every member of the union is 32 plain bits.
        Self { op, kind: op.result_type.into(), number: unsafe { op.result.num } }
    }

    /// Which of the compiled variables it is.
    pub fn variable_index(self) -> Option<usize> {
        let offset = (self.number as usize).checked_sub(size_of::<sys::zend_execute_data>())?;
        self.is(sys::IS_CV).then_some(offset / size_of::<sys::zval>())
    }

    /// What an unused operand carries instead: an argument's number, or flags.
    #[inline(always)]
    pub fn number(self) -> u32 {
        self.number
    }

    #[inline(always)]
    pub fn is(self, kinds: u32) -> bool {
        self.kind & kinds != 0
    }

    /// Whether it reads the temporary that `op` writes.
    #[inline(always)]
    pub fn is_result_of(self, op: &sys::zend_op) -> bool {
        const TEMPORARY: u32 = sys::IS_TMP_VAR | sys::IS_VAR;
        let result = Operand::result(op);
        self.is(TEMPORARY) && result.is(TEMPORARY) && result.number == self.number
    }

    /// `RT_CONSTANT`
    #[inline(always)]
    pub fn literal(self) -> Option<Zval<'a>> {
        let address = std::ptr::from_ref(self.op).wrapping_byte_offset(self.number as i32 as isize);
        // SAFETY: a constant operand holds the distance from its opline to its literal.
        self.is(sys::IS_CONST).then(|| unsafe { Zval::new(address.cast()) })
    }

    /// Its slot in a frame that is about to run the opline, behind any `IS_INDIRECT`.
    ///
    /// # Safety
    /// The opline must belong to the frame's code, and a temporary must be live and hold a zval.
    #[inline(always)]
    pub unsafe fn live(self, frame: Frame<'a>) -> Option<Zval<'a>> {
        if self.is(sys::IS_CV | sys::IS_VAR | sys::IS_TMP_VAR) {
            // SAFETY: the caller's promise.
            Some(unsafe { frame.operand(self.number) }.direct())
        } else {
            self.literal()
        }
    }
}

/// What an operand denotes.
enum Term<'a> {
    Slot(Zval<'a>),
    Value(Value<'a>),
    Text(Vec<u8>),
}

impl<'a> Term<'a> {
    #[inline]
    fn value(&self) -> Value<'a> {
        match *self {
            Self::Slot(slot) => slot.dereferenced().value(),
            Self::Value(value) => value,
            Self::Text(_) => Value::Internal,
        }
    }

    fn text(self) -> Option<Cow<'a, [u8]>> {
        match (self.value(), self) {
            (_, Self::Text(text)) => Some(text.into()),
            (Value::String(string), _) => Some(string.as_bytes().into()),
            (Value::Int(number), _) => Some(number.to_string().into_bytes().into()),
            _ => None,
        }
    }
}

/// Resolves the operands of a frame's code as things stand now, before or after the oplines that use them ran.
#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    frame: Frame<'a>,
    ops: &'a [sys::zend_op],
    /// Temporaries written before this position, and read at or after it, are live.
    now: usize,
    depth: u32,
}

impl<'a> Resolver<'a> {
    #[inline(always)]
    pub fn new(frame: Frame<'a>) -> Option<Self> {
        let code = frame.op_array()?;
        Some(Self { frame, ops: code.ops(), now: code.position(frame.raw().opline)?, depth: 0 })
    }

    /// The oplines before the current one, and those from it on.
    #[inline(always)]
    pub fn past_and_future(self) -> (&'a [sys::zend_op], &'a [sys::zend_op]) {
        self.ops.split_at(self.now)
    }

    #[inline]
    pub fn slot(self, operand: Operand<'a>) -> Option<Zval<'a>> {
        if let Term::Slot(slot) = self.term(operand)? { Some(slot) } else { None }
    }

    /// The element that an opline's two operands name.
    pub fn element(self, op: &'a sys::zend_op) -> Option<Zval<'a>> {
        let Value::Array(array) = self.term(Operand::first(op))?.value() else { return None };
        match self.term(Operand::second(op))? {
            Term::Text(key) => lookup::element_by_text(array, &key),
            key => lookup::element(array, key.value()),
        }
    }

    /// The property that an opline's two operands name.
    pub fn property(self, op: &'a sys::zend_op) -> Option<Zval<'a>> {
        let object = match Operand::first(op) {
            this if this.kind == sys::IS_UNUSED => self.frame.this()?,
            operand => match self.term(operand)?.value() {
                Value::Object(object) => object,
                _ => return None,
            },
        };
        lookup::property(object, &self.text(Operand::second(op))?, self.scope())
    }

    pub fn static_property(self, op: &'a sys::zend_op) -> Option<(PropertyInfo<'a>, Zval<'a>)> {
        lookup::static_property(self.class(Operand::second(op))?, &self.text(Operand::first(op))?)
    }

    fn scope(self) -> Option<Class<'a>> {
        self.frame.function()?.scope()
    }

    fn text(self, operand: Operand<'a>) -> Option<Cow<'a, [u8]>> {
        self.term(operand)?.text()
    }

    /// The opline that writes a temporary, and whether the temporary is live.
    fn definition(self, operand: Operand<'a>) -> Option<(&'a sys::zend_op, bool)> {
        let used = self.frame.op_array()?.position(operand.op)?;
        let defined = self.ops[..used].iter().rposition(|op| operand.is_result_of(op))?;
        Some((&self.ops[defined], defined < self.now && self.now <= used))
    }

    #[inline]
    fn term(self, operand: Operand<'a>) -> Option<Term<'a>> {
        match operand.kind {
            // SAFETY: a started frame's variables are initialised.
            sys::IS_CV => unsafe { operand.live(self.frame) }.map(Term::Slot),
            sys::IS_CONST => operand.literal().map(|literal| Term::Value(literal.value())),
            sys::IS_UNUSED => None,
            _ => self.temporary(operand),
        }
    }

    fn temporary(self, operand: Operand<'a>) -> Option<Term<'a>> {
        match self.definition(operand)? {
            // SAFETY: it is live. Only classes and ropes are not zvals: `class` takes the former, and no caller
            // resolves an operand of a rope that is being built.
            (_, true) => unsafe { operand.live(self.frame) }.map(Term::Slot),
            (op, false) if self.depth < MAX_DEPTH => Self { depth: self.depth + 1, ..self }.result(op),
            _ => None,
        }
    }

    fn result(self, op: &'a sys::zend_op) -> Option<Term<'a>> {
        use sys::*;
        let (first, second) = (Operand::first(op), Operand::second(op));
        let constant = |slot: Zval<'a>| Term::Value(slot.value());
        match u32::from(op.opcode) {
            ZEND_FETCH_DIM_R | ZEND_FETCH_DIM_W | ZEND_FETCH_DIM_FUNC_ARG => self.element(op).map(Term::Slot),
            ZEND_FETCH_OBJ_R | ZEND_FETCH_OBJ_W | ZEND_FETCH_OBJ_FUNC_ARG => self.property(op).map(Term::Slot),
            ZEND_FETCH_STATIC_PROP_R | ZEND_FETCH_STATIC_PROP_W | ZEND_FETCH_STATIC_PROP_FUNC_ARG => {
                self.static_property(op).map(|(_, slot)| Term::Slot(slot))
            }
            ZEND_FETCH_R | ZEND_FETCH_W | ZEND_FETCH_FUNC_ARG => {
                let name = self.text(first)?;
                let slot = match op.extended_value & ZEND_FETCH_LOCAL {
                    0 => lookup::global(&name),
                    _ => self.frame.symbol_table()?.find(&name).map(Zval::direct),
                };
                slot.map(Term::Slot)
            }
            ZEND_FETCH_THIS => self.frame.this().map(|this| Term::Value(Value::Object(this))),
            ZEND_FETCH_CONSTANT => self.constant(op).map(constant),
            ZEND_FETCH_CLASS_CONSTANT => lookup::class_constant(self.class(first)?, &self.text(second)?).map(constant),
            ZEND_CONCAT | ZEND_FAST_CONCAT | ZEND_ROPE_ADD | ZEND_ROPE_END => {
                Some(Term::Text([self.text(first)?, self.text(second)?].concat()))
            }
            ZEND_ROPE_INIT => Some(Term::Text(self.text(second)?.into_owned())),
            ZEND_COUNT => match self.term(first)?.value() {
                Value::Array(array) => Some(Term::Value(Value::Int(array.count().into()))),
                _ => None,
            },
            opcode => {
                let operation = integer_operation(opcode)?;
                match (self.term(first)?.value(), self.term(second)?.value()) {
                    (Value::Int(left), Value::Int(right)) => Some(Term::Value(Value::Int(operation(left, right)?))),
                    _ => None,
                }
            }
        }
    }

    /// The compiler puts the keys to try after the name as written.
    fn constant(self, op: &'a sys::zend_op) -> Option<Zval<'a>> {
        let name = Operand::second(op).literal()?;
        let keys = if Operand::first(op).number & sys::IS_CONSTANT_UNQUALIFIED_IN_NAMESPACE == 0 { 1 } else { 2 };
        // SAFETY: that many literals follow the name.
        (1..=keys).find_map(|next| match unsafe { Zval::new(name.as_ptr().add(next)) }.value() {
            Value::String(key) => lookup::constant(key.as_bytes()),
            _ => None,
        })
    }

    fn class(self, operand: Operand<'a>) -> Option<Class<'a>> {
        let relative = |fetch_type: u32| match fetch_type & sys::ZEND_FETCH_CLASS_MASK {
            sys::ZEND_FETCH_CLASS_SELF => self.scope(),
            sys::ZEND_FETCH_CLASS_PARENT => self.scope()?.parent(),
            // SAFETY: looks at a live frame, and returns null or a live class.
            sys::ZEND_FETCH_CLASS_STATIC => unsafe { Class::nullable(sys::zend_get_called_scope(self.frame.as_ptr())) },
            _ => None,
        };
        match operand.kind {
            sys::IS_UNUSED => relative(operand.number),
            sys::IS_CONST => lookup::class(&self.text(operand)?),
            _ => match self.definition(operand)? {
                // SAFETY: a live temporary that is used as a class holds a pointer to one.
                (_, true) => unsafe { Class::nullable(self.frame.operand(operand.number).pointer()) },
                (fetch, false) if u32::from(fetch.op2_type) == sys::IS_UNUSED => relative(Operand::first(fetch).number),
                (fetch, false) => {
                    let name = self.term(Operand::second(fetch))?;
                    if let Value::Object(object) = name.value() {
                        Some(object.class())
                    } else {
                        lookup::class(&name.text()?)
                    }
                }
            },
        }
    }
}

/// The result is `None` where PHP's is not an integer.
pub(super) fn integer_operation(opcode: u32) -> Option<fn(i64, i64) -> Option<i64>> {
    Some(match opcode {
        sys::ZEND_ADD => i64::checked_add,
        sys::ZEND_SUB => i64::checked_sub,
        sys::ZEND_MUL => i64::checked_mul,
        sys::ZEND_MOD => i64::checked_rem,
        sys::ZEND_BW_AND => |left, right| Some(left & right),
        sys::ZEND_SR => |left, right| left.checked_shr(right.try_into().ok()?),
        _ => return None,
    })
}
