//! Copies of functions, their signatures and declared types.

use std::{ffi::CStr, rc::Rc};

use super::{Compiler, name};
use crate::{
    engine::{
        export, sys,
        view::{self, Array, OpArray, Str, View, slice},
    },
    zend::{
        Name,
        code::{Code, Function, FunctionId, Modifiers, Parameter, Passing},
        literal::Literal,
        types::{Type, TypeMask},
    },
};

/// Which `ZEND_ACC_` flag means which modifier. The engine reuses bits between kinds of declaration.
pub type Meanings = &'static [(u32, Modifiers)];

pub const VISIBILITY: Meanings =
    &[(sys::ZEND_ACC_PROTECTED, Modifiers::PROTECTED), (sys::ZEND_ACC_PRIVATE, Modifiers::PRIVATE)];

const OF_FUNCTIONS: Meanings = &[
    (sys::ZEND_ACC_STATIC, Modifiers::STATIC),
    (sys::ZEND_ACC_ABSTRACT, Modifiers::ABSTRACT),
    (sys::ZEND_ACC_DEPRECATED, Modifiers::DEPRECATED),
    (sys::ZEND_ACC_CHANGED, Modifiers::SHADOWS_PRIVATE),
    (sys::ZEND_ACC_RETURN_REFERENCE, Modifiers::RETURNS_REFERENCE),
    (sys::ZEND_ACC_VARIADIC, Modifiers::VARIADIC),
    (sys::ZEND_ACC_GENERATOR, Modifiers::GENERATOR),
    (sys::ZEND_ACC_CLOSURE, Modifiers::CLOSURE),
    (sys::ZEND_ACC_STRICT_TYPES, Modifiers::STRICT_TYPES),
    (sys::ZEND_ACC_USES_THIS, Modifiers::USES_THIS),
    (sys::ZEND_ACC_CTOR, Modifiers::CONSTRUCTOR),
    #[cfg(php_no_discard)]
    (sys::ZEND_ACC_NODISCARD, Modifiers::NO_DISCARD),
];

pub fn modifiers(flags: u32, meanings: &[Meanings]) -> Modifiers {
    meanings.iter().copied().flatten().filter(|(flag, _)| flags & flag != 0).map(|&(_, modifier)| modifier).collect()
}

/// The members of a union or intersection, or else the type itself.
fn members(declared: &sys::zend_type) -> &[sys::zend_type] {
    if declared.type_mask & sys::_ZEND_TYPE_LIST_BIT == 0 {
        return std::slice::from_ref(declared);
    }
    let list = declared.ptr.cast::<sys::zend_type_list>();
    // SAFETY: the bit says that it points to a list.
    unsafe { slice((&raw const (*list).types).cast(), (*list).num_types as usize) }
}

fn intersection(declared: &sys::zend_type) -> Vec<Name> {
    let named = members(declared).iter().filter(|member| member.type_mask & sys::_ZEND_TYPE_NAME_BIT != 0);
    // SAFETY: the bit says that it points to a name.
    named.map(|member| name(unsafe { Str::new(member.ptr.cast()) })).collect()
}

pub fn copy_type(declared: &sys::zend_type) -> Option<Type> {
    if declared.type_mask & sys::_ZEND_TYPE_MASK == 0 {
        return None;
    }
    let is_intersection = declared.type_mask & sys::_ZEND_TYPE_INTERSECTION_BIT != 0;
    let alternatives = if is_intersection { std::slice::from_ref(declared) } else { members(declared) };
    // SAFETY: the engine gives us a hold on the text.
    let text = unsafe { export::Value::from_string(sys::zend_type_to_string(*declared)) };
    Some(Type {
        mask: TypeMask::from_bits_truncate(declared.type_mask),
        classes: alternatives.iter().map(intersection).filter(|names| !names.is_empty()).collect(),
        // SAFETY: the value is a string.
        text: String::from_utf8_lossy(unsafe { Str::new(text.zval().pointer()) }.as_bytes()).into_owned(),
    })
}

fn copy_parameters(function: view::Function<'_>) -> Vec<Parameter> {
    const SENSITIVE: &str = "sensitiveparameter";
    let common = function.common();
    let count = common.num_args as usize + usize::from(function.has(sys::ZEND_ACC_VARIADIC));
    // SAFETY: there is an entry for each parameter, laid out alike but for the name, which is a C string in an
    // internal function.
    unsafe {
        let copy = |(index, info): (usize, &sys::zend_arg_info)| Parameter {
            name: match function.op_array() {
                Some(_) => name(Str::new(info.name)),
                None => CStr::from_ptr(info.name.cast()).to_bytes().into(),
            },
            passing: match (info.type_.type_mask >> sys::_ZEND_TYPE_EXTRA_FLAGS_SHIFT) & 3 {
                sys::ZEND_SEND_BY_VAL => Passing::ByValue,
                sys::ZEND_SEND_BY_REF => Passing::ByReference,
                _ => Passing::PreferReference,
            },
            declared_type: copy_type(&info.type_),
            is_sensitive: {
                let (name, length) = (SENSITIVE.as_ptr().cast(), SENSITIVE.len());
                !sys::zend_get_parameter_attribute_str(common.attributes, name, length, index as u32).is_null()
            },
        };
        slice(common.arg_info, count).iter().enumerate().map(copy).collect()
    }
}

impl Compiler {
    /// For code that has no entry in a table of functions.
    pub(super) fn top_level(&mut self, code: OpArray<'static>) -> Rc<Function> {
        // SAFETY: an op_array is one kind of function.
        self.copy_function(unsafe { view::Function::new(code.as_ptr().cast()) })
    }

    pub(super) fn copy_function(&mut self, function: view::Function<'static>) -> Rc<Function> {
        if let Some(copy) = self.functions.get(&function.as_ptr().addr()) {
            return copy.clone();
        }
        let (common, code) = (function.common(), function.op_array());
        // SAFETY: a prototype outlives its implementations, the return type comes before the parameters, and the
        // table of statics is null or held by the code.
        let (prototype, return_type, statics) = unsafe {
            (
                view::Function::nullable(common.prototype),
                function.has(sys::ZEND_ACC_HAS_RETURN_TYPE).then(|| &(*common.arg_info.sub(1)).type_),
                code.and_then(|code| Array::nullable(code.raw().static_variables)),
            )
        };
        let mut modifiers = modifiers(common.fn_flags, &[VISIBILITY, OF_FUNCTIONS]);
        modifiers.set(Modifiers::INTERNAL, code.is_none());
        let copy = Rc::new(Function {
            id: self.function_id(function),
            name: function.name().map(name),
            name_value: function.name().map_or(Literal::Undefined, |name| self.string(name)),
            scope: function.scope().map(|class| self.class_id(class)),
            root_scope: prototype.unwrap_or(function).scope().map(|class| self.class_id(class)),
            modifiers,
            parameters: copy_parameters(function),
            required: common.required_num_args,
            return_type: return_type.and_then(copy_type),
            statics: statics.map(|table| self.statics(table)),
            code: code.map(|code| self.shared_code(function, code)),
        });
        self.functions.insert(function.as_ptr().addr(), copy.clone());
        copy
    }

    fn function_id(&mut self, function: view::Function<'static>) -> FunctionId {
        let next = FunctionId(self.originals.len() as u32);
        let id = function.scope().map_or(next, |class| {
            let opcodes = function.op_array().map_or(0, |code| code.raw().opcodes.addr());
            let key = [class.as_ptr().addr(), function.common().function_name.addr(), opcodes];
            *self.method_ids.entry(key).or_insert(next)
        });
        if id == next {
            self.originals.push(function);
        }
        id
    }

    fn shared_code(&mut self, function: view::Function<'_>, code: OpArray<'static>) -> Rc<Code> {
        // Only methods are sure to keep their opcodes, and so their address, to the end.
        if function.scope().is_none() || function.has(sys::ZEND_ACC_CLOSURE) {
            return Rc::new(self.copy_code(code));
        }
        let address = code.raw().opcodes.addr();
        let copy = self.method_code.get(&address).cloned().unwrap_or_else(|| Rc::new(self.copy_code(code)));
        self.method_code.insert(address, copy.clone());
        copy
    }
}
