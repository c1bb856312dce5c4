//! Constant expressions, which are evaluated on first use.

use super::prelude::*;
use crate::zend::{
    Name,
    literal::{Expr, ExprElement},
};

impl Vm<'_> {
    /// Shares a value, or evaluates it if it is an expression. Undefined if that throws.
    pub(super) fn evaluate(&mut self, value: Value, scope: Option<ClassId>) -> Value {
        let Value::Unevaluated(number) = value else { return self.heap.share(value) };
        let expression = self.program.expressions[number as usize].clone();
        let (had_failed, raised) = (self.has_failed(), self.diagnostics.raised);
        let result = self.expression(&expression, scope);
        if !had_failed && self.exception.is_some() && !self.frame_is_in(scope) {
            self.unsupported("an exception from a constant expression of another class");
        }
        if self.diagnostics.raised > raised && self.version.locates_constant_warnings() && !self.frame_is_in(scope) {
            self.unsupported("a warning from a constant expression of another class");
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
            Expr::ClassConstant { class, name } => self.with_operands([name], scope, |vm, [name]| {
                let class = vm.class_named(class, scope);
                class.map_or(Value::Undefined, |class| vm.named_class_constant(&class, name, scope))
            })?,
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
            Expr::Dim { .. } | Expr::Property { .. } => self.fetch_chain(expression, scope)?.or_null(),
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

    /// Undefined where a `?->` has cut the chain short.
    fn fetch_chain(&mut self, expression: &Expr, scope: Option<ClassId>) -> Option<Value> {
        let (base, member) = match expression {
            Expr::Dim { base, offset: member, .. } | Expr::Property { base, name: member, .. } => (base, member),
            _ => return self.expression(expression, scope),
        };
        let base = self.nested(|vm| vm.fetch_chain(base, scope))?;
        if !base.is_defined() || (base == Value::Null && matches!(expression, Expr::Property { is_nullsafe: true, .. }))
        {
            return Some(Value::Undefined);
        }
        let fetched = self.with_operands([member], scope, |vm, [member]| match expression {
            Expr::Dim { is_quiet, .. } => {
                vm.constant_element(base, member, if *is_quiet { Access::Probe } else { Access::Read })
            }
            _ => vm.with_name(member, |vm, name| vm.constant_property(base, name)),
        });
        self.release_temporary(base);
        fetched.map(Value::or_null)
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

    fn constant_property(&mut self, base: Value, name: Id) -> Value {
        match base {
            Value::Object(case) if self.class_of(case).is(Modifiers::ENUM) => {
                return self.read_property(case, name, Access::Read);
            }
            Value::Object(_) => {
                self.throw_error(text!["Fetching properties on non-enums in constant expressions is not allowed"])
            }
            _ => self.warn_no_object(base, Value::String(name)),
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
