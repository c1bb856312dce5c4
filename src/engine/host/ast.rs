//! Copies of constant expressions.

use super::{Compiler, code::opcode, name};
use crate::{
    engine::{
        syntax::Ast,
        sys,
        view::{Value, Zval},
    },
    zend::{
        Name,
        literal::{Expr, ExprElement, Literal},
        opcode::Opcode,
    },
};

fn constant_name(ast: Ast) -> Name {
    if let Value::String(text) = ast.value().value() { name(text) } else { Name::default() }
}

impl Compiler {
    pub(super) fn constant_expression(&mut self, slot: Zval<'static>) -> Expr {
        // The tree follows its header.
        self.expression(Ast(slot.pointer::<sys::zend_ast_ref>().wrapping_add(1).cast()))
    }

    fn operand(&mut self, parent: Ast, index: usize) -> Box<Expr> {
        Box::new(self.expression(parent.children()[index]))
    }

    fn optional_operand(&mut self, parent: Ast, index: usize) -> Option<Box<Expr>> {
        parent.children()[index].is_present().then(|| self.operand(parent, index))
    }

    fn expression(&mut self, ast: Ast) -> Expr {
        let mut pair = || (self.operand(ast, 0), self.operand(ast, 1));
        match ast.kind() {
            sys::ZEND_AST_BINARY_OP => {
                let (left, right) = pair();
                Expr::Binary(opcode(ast.attribute() as u8), left, right)
            }
            kind @ (sys::ZEND_AST_GREATER | sys::ZEND_AST_GREATER_EQUAL) => {
                let (left, right) = pair();
                let mirrored = if kind == sys::ZEND_AST_GREATER { Opcode::IsSmaller } else { Opcode::IsSmallerOrEqual };
                Expr::Greater(mirrored, left, right)
            }
            kind @ (sys::ZEND_AST_AND | sys::ZEND_AST_OR | sys::ZEND_AST_COALESCE) => {
                let (left, right) = pair();
                match kind {
                    sys::ZEND_AST_AND => Expr::And(left, right),
                    sys::ZEND_AST_OR => Expr::Or(left, right),
                    _ => Expr::Coalesce(left, right),
                }
            }
            sys::ZEND_AST_DIM if ast.children()[1].is_present() => {
                let (base, offset) = pair();
                Expr::Dim { base, offset, is_quiet: ast.attribute() & sys::ZEND_DIM_IS != 0 }
            }
            kind @ (sys::ZEND_AST_PROP | sys::ZEND_AST_NULLSAFE_PROP) => {
                let (base, name) = pair();
                Expr::Property { base, name, is_nullsafe: kind == sys::ZEND_AST_NULLSAFE_PROP }
            }
            sys::ZEND_AST_ZVAL => match self.literal(ast.value()) {
                Literal::Expr(inner) => (*inner).clone(),
                value => Expr::Value(value),
            },
            sys::ZEND_AST_CONSTANT => Expr::Constant {
                name: constant_name(ast),
                falls_back: ast.attribute() & sys::IS_CONSTANT_UNQUALIFIED_IN_NAMESPACE != 0,
            },
            sys::ZEND_AST_CLASS_CONST => Expr::ClassConstant { class: ast.name(0).into(), name: self.operand(ast, 1) },
            sys::ZEND_AST_CLASS_NAME if ast.attribute() == sys::ZEND_FETCH_CLASS_PARENT => Expr::ParentName,
            sys::ZEND_AST_CLASS_NAME | sys::ZEND_AST_CONSTANT_CLASS => Expr::SelfName,
            sys::ZEND_AST_UNARY_OP => Expr::Unary(opcode(ast.attribute() as u8), self.operand(ast, 0)),
            kind @ (sys::ZEND_AST_UNARY_PLUS | sys::ZEND_AST_UNARY_MINUS) => {
                let sign = Literal::Int(if kind == sys::ZEND_AST_UNARY_PLUS { 1 } else { -1 });
                Expr::Binary(Opcode::Mul, self.operand(ast, 0), Box::new(Expr::Value(sign)))
            }
            sys::ZEND_AST_CONDITIONAL => Expr::Conditional {
                test: self.operand(ast, 0),
                then: self.optional_operand(ast, 1),
                otherwise: self.operand(ast, 2),
            },
            sys::ZEND_AST_ARRAY => Expr::Array(ast.children().iter().map(|&element| self.element(element)).collect()),
            sys::ZEND_AST_CONST_ENUM_INIT => Expr::EnumCase {
                class: ast.name(0).into(),
                case: ast.name(1).into(),
                value: self.optional_operand(ast, 2),
            },
            sys::ZEND_AST_NEW => Expr::New {
                class: ast.name(0).into(),
                arguments: ast.children()[1].children().iter().map(|&argument| self.argument(argument)).collect(),
            },
            sys::ZEND_AST_CAST => Expr::Unsupported("a cast in a constant expression"),
            sys::ZEND_AST_DIM => Expr::Unsupported("[] in a constant expression"),
            _ => Expr::Unsupported("a closure in a constant expression"),
        }
    }

    fn element(&mut self, element: Ast) -> ExprElement {
        if element.kind() == sys::ZEND_AST_UNPACK {
            return ExprElement::Spread(*self.operand(element, 0));
        }
        ExprElement::Entry { key: self.optional_operand(element, 1).map(|key| *key), value: *self.operand(element, 0) }
    }

    fn argument(&mut self, argument: Ast) -> (Option<Name>, Expr) {
        match argument.kind() {
            sys::ZEND_AST_NAMED_ARG => (Some(argument.name(0).into()), *self.operand(argument, 1)),
            _ => (None, self.expression(argument)),
        }
    }
}
