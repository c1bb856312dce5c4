//! A zval, and the places where one can be.

use std::{borrow::Borrow, ops::Deref, rc::Rc};

use crate::{model::observer::Serial, zend::class::ClassId};

/// A string, array, object, resource or reference. Ids are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(pub(super) u32);

impl Id {
    pub fn serial(self) -> Serial {
        self.0.into()
    }
}

/// A run of slots outside any value: a frame's variables, a class's static properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block(pub(super) u32);

/// Copying a `Value` takes no hold, just as copying a zval takes none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Undefined,
    /// A typed property that was never assigned. Unlike one that was unset, it does not lead to `__get`.
    Uninitialized,
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Id),
    Array(Id),
    Object(Id),
    Resource(Id),
    Reference(Id),
    /// Stands for another slot: in symbol and property tables, and as the result of fetching for a write.
    Indirect(Place),
    /// The result of fetching a class.
    Class(ClassId),
    /// A constant expression that has not been evaluated, by its number in the VM.
    Unevaluated(u32),
    /// A result of `memory_get_usage()`. Only its difference from another of the same epoch is known.
    Usage {
        epoch: u32,
        bytes: i64,
    },
    /// A time in `gc_status()`: a float that can be held and copied, but not known.
    Clock,
}

impl Value {
    pub fn id(self) -> Option<Id> {
        match self {
            Self::String(id) | Self::Array(id) | Self::Object(id) | Self::Resource(id) | Self::Reference(id) => {
                Some(id)
            }
            _ => None,
        }
    }

    pub fn is_defined(self) -> bool {
        !matches!(self, Self::Undefined | Self::Uninitialized)
    }

    /// As `isset` sees it.
    pub fn is_set(self) -> bool {
        self.is_defined() && self != Self::Null
    }

    pub fn or_null(self) -> Self {
        if self.is_defined() { self } else { Self::Null }
    }

    pub fn as_object(self) -> Option<Id> {
        if let Self::Object(id) = self { Some(id) } else { None }
    }

    pub fn as_array(self) -> Option<Id> {
        if let Self::Array(id) = self { Some(id) } else { None }
    }

    pub fn as_string(self) -> Option<Id> {
        if let Self::String(id) = self { Some(id) } else { None }
    }

    pub fn as_int(self) -> Option<i64> {
        if let Self::Int(int) = self { Some(int) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Slot(Block, u32),
    /// By position in the array's table.
    Element(Id, u32),
    Property(Id, u32),
    Referent(Id),
}

/// The bytes of a string, cheap to hold on to while the heap changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text(Rc<Vec<u8>>);

impl Text {
    pub fn edit(&mut self) -> &mut Vec<u8> {
        Rc::make_mut(&mut self.0)
    }
}

impl<T: Into<Vec<u8>>> From<T> for Text {
    fn from(bytes: T) -> Self {
        Self(Rc::new(bytes.into()))
    }
}

impl Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Borrow<[u8]> for Text {
    fn borrow(&self) -> &[u8] {
        self
    }
}
