//! Constants, and the constant expressions that are evaluated on first use.

use super::{classes::visibility, operands::slot_index, prelude::*};
use crate::zend::{
    Name,
    class::Constant,
    literal::{Expr, ExprElement, Literal, LiteralId},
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
        // Code compiled from now on has a scalar constant's value folded in.
        if let Some(plain) = self.heap.counted(value).is_none().then(|| self.plain(value)).flatten() {
            self.host.define(name, &plain);
        }
        if let Some(file) = self.file().filter(|_| self.version.constants_hold_their_file()) {
            self.heap.hold(file);
        }
        self.constants.insert(normalize(name), (name.to_vec(), value));
        true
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

    fn named_class_constant(&mut self, class: &LoadedClass, name: Value, scope: Option<ClassId>) -> Value {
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

    /// Shares a value, or evaluates it if it is an expression. Undefined if that throws.
    pub(super) fn evaluate(&mut self, value: Value, scope: Option<ClassId>) -> Value {
        let Value::Unevaluated(number) = value else { return self.heap.share(value) };
        let expression = self.program.expressions[number as usize].clone();
        let had_failed = self.has_failed();
        let result = self.expression(&expression, scope);
        if !had_failed && self.exception.is_some() && !self.frame_is_in(scope) {
            self.unsupported("an exception from a constant expression of another class");
        }
        result.unwrap_or_default()
    }

    /// The engine reports errors in a class's expressions at their own line, which the copy does not have.
    fn frame_is_in(&self, scope: Option<ClassId>) -> bool {
        scope.is_none()
            || self.frames.last().and_then(|frame| frame.op()).is_some_and(|op| op.opcode == Opcode::RecvInit)
    }

    /// Evaluates the operands, and releases them after `work`.
    fn with_operands<const N: usize>(
        &mut self,
        operands: [&Expr; N],
        scope: Option<ClassId>,
        work: impl FnOnce(&mut Self, [Value; N]) -> Value,
    ) -> Option<Value> {
        let values = operands.map(|operand| self.expression(operand, scope).unwrap_or_default());
        let result = if self.has_failed() { Value::Undefined } else { work(self, values) };
        values.into_iter().for_each(|value| self.release_temporary(value));
        Some(result)
    }

    fn is_expression_true(&mut self, expression: &Expr, scope: Option<ClassId>) -> Option<bool> {
        Some(
            self.with_operands([expression], scope, |vm, [value]| Value::Bool(vm.is_true(value)))? == Value::Bool(true),
        )
    }

    fn expression(&mut self, expression: &Expr, scope: Option<ClassId>) -> Option<Value> {
        if self.has_failed() {
            return None;
        }
        let value = self.nested(|vm| vm.expression_unchecked(expression, scope))?;
        if self.has_failed() {
            self.release_temporary(value);
            return None;
        }
        Some(value)
    }

    fn expression_unchecked(&mut self, expression: &Expr, scope: Option<ClassId>) -> Option<Value> {
        Some(match expression {
            Expr::Value(literal) => {
                let value = self.literal(literal);
                self.heap.share(value)
            }
            Expr::Constant { name, falls_back } => self.require_constant(name, *falls_back),
            Expr::ClassConstant { class, name } => {
                let class = self.class_named(class, scope)?;
                self.with_operands([name], scope, |vm, [name]| vm.named_class_constant(&class, name, scope))?
            }
            Expr::SelfName | Expr::ParentName => {
                let is_parent = matches!(expression, Expr::ParentName);
                let class =
                    scope.and_then(|scope| if is_parent { self.class(scope).class.parent } else { Some(scope) });
                let Some(class) = class.map(|class| self.class(class)) else {
                    return Some(self.unsupported("a class name outside its class in a constant expression"));
                };
                self.interned(&class.class.name)
            }
            Expr::Binary(opcode, left, right) => {
                self.with_operands([left, right], scope, |vm, [a, b]| vm.binary(*opcode, a, b))?
            }
            Expr::Greater(opcode, left, right) => {
                self.with_operands([left, right], scope, |vm, [a, b]| vm.binary(*opcode, b, a))?
            }
            Expr::Unary(opcode, operand) => {
                self.with_operands([operand], scope, |vm, [value]| vm.unary(*opcode, value))?
            }
            Expr::And(left, right) => {
                Value::Bool(self.is_expression_true(left, scope)? && self.is_expression_true(right, scope)?)
            }
            Expr::Or(left, right) => {
                Value::Bool(self.is_expression_true(left, scope)? || self.is_expression_true(right, scope)?)
            }
            Expr::Coalesce(left, right) => match self.expression(left, scope)? {
                Value::Null => self.expression(right, scope)?,
                value => value,
            },
            Expr::Conditional { test, then, otherwise } => {
                let test = self.expression(test, scope)?;
                let Some(branch) = (if self.is_true(test) { then.as_ref() } else { Some(otherwise) }) else {
                    return Some(test);
                };
                self.release_temporary(test);
                self.expression(branch, scope)?
            }
            Expr::Array(elements) => self.array_expression(elements, scope),
            Expr::Dim { base, offset, is_quiet } => {
                let access = if *is_quiet { Access::Probe } else { Access::Read };
                self.with_operands([base, offset], scope, |vm, [base, offset]| {
                    vm.constant_element(base, offset, access)
                })?
            }
            Expr::Property { base, name, is_nullsafe } => {
                self.with_operands([base, name], scope, |vm, [base, name]| {
                    vm.constant_property(base, name, *is_nullsafe)
                })?
            }
            Expr::EnumCase { class, case, value } => {
                let (class, case) = (self.find_class(class)?, self.interned(case));
                let backing = value.as_ref().map(|value| self.expression(value, scope).ok_or(())).transpose().ok()?;
                let object = self.heap.new_object(class.id(), [case].into_iter().chain(backing).collect());
                if self.version.never_collects_enums() {
                    self.heap.cell_mut(object).flags -= Flags::COLLECTABLE;
                }
                Value::Object(object)
            }
            Expr::New { class, arguments } => self.new_expression(class, arguments, scope)?,
            Expr::Unsupported(kind) => self.unsupported(text![kind, " in a constant expression"]),
        })
    }

    fn class_named(&mut self, name: &[u8], scope: Option<ClassId>) -> Option<Rc<LoadedClass>> {
        let name = self.heap.new_string_unless_short(name);
        let class = self.resolve_class(name, scope);
        self.release(Value::String(name));
        class
    }

    fn array_expression(&mut self, elements: &[ExprElement], scope: Option<ClassId>) -> Value {
        if elements.is_empty() {
            return self.list(Vec::new());
        }
        let array = self.heap.new_array(Table::default());
        for element in elements {
            match element {
                ExprElement::Spread(source) => self.with_operands([source], scope, |vm, [source]| {
                    match source {
                        Value::Array(source) => vm.spread(array, source),
                        _ => _ = vm.unsupported("unpacking what is no array in a constant expression"),
                    }
                    Value::Null
                }),
                ExprElement::Entry { key, value } => {
                    let key = key.as_ref().and_then(|key| self.expression(key, scope));
                    if let Some(value) = self.expression(value, scope) {
                        self.add_element(array, key, value);
                    }
                    key.inspect(|&key| self.release_temporary(key))
                }
            };
        }
        Value::Array(array)
    }

    fn constant_element(&mut self, base: Value, offset: Value, access: Access) -> Value {
        match base {
            Value::Array(array) => {
                self.key_of(offset, Access::Read).map_or(Value::Null, |key| self.read_element(array, &key, access))
            }
            Value::String(string) => self.index_string(string, offset, access),
            Value::Object(_) => {
                self.throw_error(text!["Cannot use [] on objects in constant expression"]);
                Value::Undefined
            }
            _ => {
                if access == Access::Read {
                    self.warn_not_indexable(base, false);
                }
                Value::Null
            }
        }
    }

    fn constant_property(&mut self, base: Value, name: Value, is_nullsafe: bool) -> Value {
        match base {
            Value::Null if is_nullsafe => {}
            Value::Object(case) if self.class_of(case).is(Modifiers::ENUM) => {
                return self.with_name(name, |vm, name| vm.read_property(case, name, Access::Read));
            }
            Value::Object(_) => {
                self.throw_error(text!["Fetching properties on non-enums in constant expressions is not allowed"])
            }
            _ => self.warn_no_object(base, name),
        }
        Value::Null
    }

    fn new_expression(
        &mut self,
        class: &[u8],
        arguments: &[(Option<Name>, Expr)],
        scope: Option<ClassId>,
    ) -> Option<Value> {
        let class = self.class_named(class, scope)?;
        let object = self.instantiate(&class)?;
        let list = self.heap.new_array(Table::default());
        for (name, argument) in arguments {
            let name = name.as_ref().map(|name| self.interned(name));
            if let Some(value) = self.expression(argument, scope) {
                if name.is_some_and(|name| self.heap.table(list).find_text(&self.constant_text(name)).is_some()) {
                    self.unsupported("an argument named twice");
                }
                self.add_element(list, name, value);
            }
        }
        if let Some(constructor) = (!self.has_failed()).then(|| self.constructor(object, self.scope())).flatten() {
            let result = self.call_with_named(&constructor, &[], Some(list));
            self.release(result);
        }
        self.release_temporary(Value::Array(list));
        if self.has_failed() {
            self.heap.cell_mut(object).flags |= Flags::DESTRUCTED;
        }
        Some(Value::Object(object))
    }
}
