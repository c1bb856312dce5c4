//! An owned copy of linked classes.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{
    Name,
    code::{Function, Modifiers},
    literal::Literal,
    types::Type,
};

/// Classes are numbered from 0 without gaps, in the order in which they are first mentioned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(pub u32);

/// A class with everything that it inherits.
#[derive(Debug)]
pub struct Class {
    pub id: ClassId,
    pub name: Name,
    pub modifiers: Modifiers,
    pub parent: Option<ClassId>,
    /// All of them, inherited ones too.
    pub interfaces: Vec<ClassId>,
    /// Instance and static properties in the order of `properties_info`, ancestors' private ones included.
    pub properties: Vec<Rc<Property>>,
    /// An instance's slots, each with its declaration and default. A slot may have been given up by a redeclaration.
    pub slots: Vec<(Option<Rc<Property>>, Literal)>,
    /// The defaults of the static slots; `None` where the slot is the parent's.
    pub static_slots: Vec<Option<Literal>>,
    pub constants: Vec<Constant>,
    /// By lower-case name, in the order of the class's table.
    pub methods: IndexMap<Name, Rc<Function>, FxBuildHasher>,
    pub constructor: Option<Rc<Function>>,
}

#[derive(Debug)]
pub struct Property {
    pub name: Name,
    /// The key in a property table: `name`, prefixed where it is not public.
    pub key: Name,
    /// The declaring class.
    pub class: ClassId,
    pub modifiers: Modifiers,
    /// An index into `Class::slots`, or `Class::static_slots`.
    pub slot: u32,
    pub declared_type: Option<Type>,
}

#[derive(Debug)]
pub struct Constant {
    pub name: Name,
    /// The declaring class.
    pub class: ClassId,
    pub modifiers: Modifiers,
    pub value: Literal,
    pub declared_type: Option<Type>,
}
