//! Constants, and the defaults that a class evaluates on first use.

use super::{classes::visibility, operands::slot_index, prelude::*};
use crate::zend::{
    class::Constant,
    literal::{Content, Expr, Literal, LiteralId},
};

const FALLS_BACK_TO_GLOBAL: u32 = 0x800;

/// A constant's namespace is matched without regard to case, and its own name exactly.
fn normalize(name: &[u8]) -> Vec<u8> {
    let name = name.strip_prefix(b"\\").unwrap_or(name);
    let (namespace, own) = name.split_at(name.iter().rposition(|&byte| byte == b'\\').unwrap_or(0));
    [&namespace.to_ascii_lowercase(), own].concat()
}

impl Vm<'_> {
    /// Borrowed.
    pub fn find_constant(&mut self, name: &[u8]) -> Option<Value> {
        let name = normalize(name);
        if let Some(value) = self
            .constants
            .get(&name)
            .map(|constant| constant.1)
            .or_else(|| crate::model::library::constant(self, &name))
        {
            return Some(value);
        }
        let literal = self.host.constant(&name)?;
        self.absorb_news();
        Some(self.literal(&literal))
    }

    /// Takes `value`. Says whether the name was free.
    pub fn define_constant(&mut self, name: &[u8], value: Value) -> bool {
        self.forget_usage();
        if self.find_constant(name).is_some() || name == b"__COMPILER_HALT_OFFSET__" {
            let future =
                if self.version.deprecates_redefining_constants() { ", this will be an error in PHP 9" } else { "" };
            self.warn(text!["Constant ", normalize(name), " already defined", future]);
            self.release_temporary(value);
            return false;
        }
        self.offer_to_compiler(name, value);
        if let Some(file) = self.file().filter(|_| self.version.constants_hold_their_file()) {
            self.heap.hold(file);
        }
        self.constants.insert(normalize(name), (name.to_vec(), value));
        true
    }

    /// Code compiled from now on has the value folded in. Its holds on the host's copy are holds on the original.
    fn offer_to_compiler(&mut self, name: &[u8], value: Value) {
        let Some(plain) = self.plain(value) else { return };
        let (copy, parts) = self.host.define(name, &plain);
        let contents: FxHashMap<_, _> = parts.iter().map(|part| (part.id, &part.content)).collect();
        let mut pending = vec![(&copy, value)];
        while let Some((copy, original)) = pending.pop() {
            let Literal::Counted(id) = copy else { continue };
            self.program.literals.insert(*id, original);
            if let (Content::Array(array), Value::Array(original)) = (contents[id], original) {
                for ((key, value), own) in array.slots.iter().flatten().zip(self.heap.entries(original)) {
                    pending.extend([(key, own.0.value()), (value, self.heap.deref(own.1))]);
                }
            }
        }
    }

    pub fn require_constant(&mut self, name: &[u8], falls_back: bool) -> Value {
        let own = name.rsplit(|&byte| byte == b'\\').next().filter(|_| falls_back);
        let found = self.find_constant(name).or_else(|| self.find_constant(own?));
        if found.is_none() {
            self.throw_error(text!["Undefined constant \"", name, "\""]);
        }
        if self.host.is_deprecated(name) || own.is_some_and(|own| self.host.is_deprecated(own)) {
            return self.unsupported("a deprecated constant");
        }
        self.heap.share(found.unwrap_or_default())
    }

    pub(super) fn op_fetch_constant(&mut self, op: &Op) {
        let falls_back = slot_index(op.op1) & FALLS_BACK_TO_GLOBAL != 0;
        let value = self.require_constant(&self.constant_text(self.peek(op.op2)), falls_back);
        self.finish(op, value);
    }

    pub(super) fn op_declare_constant(&mut self, op: &Op) {
        let value = self.evaluate(self.peek(op.op2), self.scope());
        if !self.has_failed() {
            self.define_constant(&self.constant_text(self.peek(op.op1)), value);
        }
    }

    pub(super) fn op_fetch_class_constant(&mut self, op: &Op) {
        if let Some(class) = self.class_operand(op.op1) {
            let name = self.read(op.op2);
            // A backed enum makes all its cases at once.
            let is_known = |constant: &Constant| *constant.name == *self.constant_text(name);
            if class.is_backed_enum()
                && class.class.constants.iter().any(is_known)
                && self.evaluate_class(&class).is_none()
            {
                return self.free(op.op2);
            }
            let value = self.named_class_constant(&class, name, self.scope());
            self.finish(op, value);
        }
        self.free(op.op2);
    }

    pub(super) fn named_class_constant(&mut self, class: &LoadedClass, name: Value, scope: Option<ClassId>) -> Value {
        match name.as_string().map(|name| self.text(name)) {
            Some(name) if name.eq_ignore_ascii_case(b"class") => self.interned(&class.class.name),
            Some(name) => self.class_constant(class, &name, scope),
            None => {
                let given = if name.as_object().is_some() { text!["object"] } else { self.type_name(name) };
                self.throw_type_error(text!["Cannot use value of type ", given, " as class constant name"]);
                Value::Undefined
            }
        }
    }

    pub fn class_constant(&mut self, class: &LoadedClass, name: &[u8], scope: Option<ClassId>) -> Value {
        let label = text![class.name(), "::", name];
        let problem = match class.class.constants.iter().find(|constant| *constant.name == *name) {
            None => text!["Undefined constant ", label],
            Some(constant) if !self.may_access(constant.modifiers, constant.class, constant.class, scope) => {
                text!["Cannot access ", visibility(constant.modifiers), " constant ", label]
            }
            Some(_) if class.is(Modifiers::TRAIT) => text!["Cannot access trait constant ", label, " directly"],
            Some(constant) if constant.modifiers.contains(Modifiers::DEPRECATED) => {
                return self.unsupported("a deprecated constant");
            }
            Some(constant) => {
                let value = self.constant_value(constant, &label);
                return self.heap.share(value.unwrap_or_default());
            }
        };
        self.throw_error(problem);
        Value::Undefined
    }

    /// Borrowed from the declaring class, which evaluates it once.
    pub fn constant_value(&mut self, constant: &Constant, label: &[u8]) -> Option<Value> {
        let owner = self.class(constant.class);
        let index = owner.class.constants.iter().position(|own| own.name == constant.name)?;
        let place = Place::Slot(owner.constants, index as u32);
        let stored = self.heap.get(place);
        let Value::Unevaluated(number) = stored else { return Some(stored) };
        if self.evaluating.iter().filter(|&&other| other == number).count() > 1 {
            self.unsupported(text!["the constant ", label, ", which refers to itself"]);
            return None;
        }
        self.evaluating.push(number);
        let mut value = self.evaluate(stored, Some(owner.id()));
        self.evaluating.pop();
        if let Some(declared) = constant.declared_type.as_ref().filter(|_| !self.has_failed())
            && !self.has_type(value, declared, Some(owner.id()))
        {
            value = self
                .coerce(value, declared.mask, true)
                .unwrap_or_else(|| self.unsupported("a typed constant of another type"));
        }
        if self.has_failed() {
            return None;
        }
        self.replace_expression(place, value);
        Some(value)
    }

    /// Evaluates every constant and default, as the first instance or static access does.
    pub fn evaluate_class(&mut self, class: &LoadedClass) -> Option<()> {
        if class.is_evaluated.get() {
            return Some(());
        }
        if let Some(parent) = class.class.parent.map(|parent| self.class(parent)) {
            self.evaluate_class(&parent)?;
        }
        for constant in &class.class.constants {
            self.constant_value(constant, &constant.name)?;
        }
        self.create_statics(class);
        let instance =
            class.class.slots.iter().filter_map(|slot| slot.0.as_ref()).map(|property| (property, class.defaults));
        let statics = class.class.properties.iter().filter(|property| property.modifiers.contains(Modifiers::STATIC));
        for (property, block) in instance.chain(statics.map(|property| (property, class.statics))) {
            let place = Place::Slot(block, property.slot);
            if let stored @ Value::Unevaluated(_) = self.heap.get(place) {
                let value = self.evaluate(stored, Some(property.class));
                let fitted = if self.has_failed() { None } else { self.fit_property(property, value, true) };
                if fitted.is_none() {
                    self.release(value);
                }
                self.replace_expression(place, fitted?);
            }
        }
        if class.is_backed_enum() {
            self.index_cases(class);
        }
        class.is_evaluated.set(true);
        Some(())
    }

    /// The table that `from()` looks in holds each backing value.
    fn index_cases(&mut self, class: &LoadedClass) {
        let cases = (0..).zip(&class.class.constants).filter(|(_, case)| case.modifiers.contains(Modifiers::ENUM_CASE));
        let cases = cases.filter_map(|(slot, _)| self.heap.get(Place::Slot(class.constants, slot)).id());
        let values: Vec<_> = cases.map(|case| self.heap.object(case).slots[1]).collect();
        for (index, &value) in values.iter().enumerate() {
            let is_repeated = values[..index].iter().any(|&earlier| self.is_identical(earlier, value));
            if is_repeated
                || class.slot_property(1).is_some_and(|backing| !super::types::allows(backing, self.type_mask(value)))
            {
                self.unsupported("an enum with invalid backing values");
            }
            self.heap.share(value);
        }
    }

    /// The literals in an expression go with the last class that has it unevaluated.
    fn replace_expression(&mut self, place: Place, value: Value) {
        let replaced = self.heap.replace(place, value);
        self.release(replaced);
        for literal in self.literals_in(replaced) {
            let holders = self.program.expression_holders.entry(literal).or_default();
            *holders -= 1;
            if *holders == 0 {
                let literal = self.literal(&Literal::Counted(literal));
                self.release_temporary(literal);
            }
        }
    }

    pub(super) fn literals_in(&self, value: Value) -> Vec<LiteralId> {
        let Value::Unevaluated(number) = value else { return Vec::new() };
        let (mut pending, mut literals) = (vec![&*self.program.expressions[number as usize]], Vec::new());
        while let Some(expression) = pending.pop() {
            if let Expr::Value(Literal::Counted(literal)) = expression {
                literals.push(*literal);
            }
            pending.extend(expression.operands());
        }
        literals
    }
}
