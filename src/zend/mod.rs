//! Facts about the Zend engine as plain data. Nothing here touches a running PHP.
#![forbid(unsafe_code)]

pub mod class;
pub mod code;
pub mod literal;
pub mod opcode;
pub mod sizes;
pub mod types;
pub mod version;

/// An interned string: the name of a variable, function, class, property or constant.
pub type Name = std::rc::Rc<[u8]>;

/// The colours of the cycle collector, numbered as in a value's header.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Color {
    /// In use, or not looked at.
    #[default]
    Black,
    /// Garbage.
    White,
    /// A possible member of a cycle.
    Grey,
    /// A possible root of a cycle.
    Purple,
}
