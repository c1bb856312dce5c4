//! Declared types of parameters, returns, properties and constants.

use super::Name;

bitflags::bitflags! {
    /// The built-in members of a type. `mixed` is `ANY`; `iterable` is `ARRAY` and the class `Traversable`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct TypeMask: u32 {
        const NULL = 1 << 1;
        const FALSE = 1 << 2;
        const TRUE = 1 << 3;
        const INT = 1 << 4;
        const FLOAT = 1 << 5;
        const STRING = 1 << 6;
        const ARRAY = 1 << 7;
        const OBJECT = 1 << 8;
        const RESOURCE = 1 << 9;
        const CALLABLE = 1 << 12;
        const VOID = 1 << 14;
        const STATIC = 1 << 15;
        const NEVER = 1 << 17;
        const BOOL = Self::FALSE.bits() | Self::TRUE.bits();
        const ANY = 0x3fe;
    }
}

#[derive(Clone, Debug)]
pub struct Type {
    pub mask: TypeMask,
    /// A union of intersections of class names, as written: `self` and `parent` may appear.
    pub classes: Vec<Vec<Name>>,
    /// As the engine prints it in messages.
    pub text: String,
}
