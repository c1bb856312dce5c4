//! Why a copy was made, and what usually avoids it.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Cause {
    #[strum(to_string = "element write")]
    ElementWrite,
    #[strum(to_string = "reference to an element")]
    ElementReference,
    #[strum(to_string = "unset")]
    Unset,
    #[strum(to_string = ".=")]
    Append,
    #[strum(to_string = "+=")]
    AddInPlace,
    #[strum(to_string = "string offset write")]
    OffsetWrite,
    #[strum(to_string = "foreach by reference")]
    ForeachByReference,
    #[strum(to_string = "unpacking into references")]
    UnpackByReference,
    /// An object's property table is shared with an array after a cast.
    #[strum(to_string = "dynamic property write")]
    PropertyWrite,
    /// An internal function that takes an array by reference.
    #[strum(to_string = "{0}()")]
    Function(&'static str),

    // The rest copy a value whether or not it is shared.
    #[strum(to_string = "+= on a typed property")]
    TypedAdd,
    #[strum(to_string = "{0}()")]
    Merge(&'static str),
    #[strum(to_string = "[...] spread")]
    Spread,
    #[strum(to_string = "array +")]
    Add,
    #[strum(to_string = "concatenation")]
    Concatenation,
}

impl Cause {
    /// Whether another holder forced the copy.
    pub fn is_separation(self) -> bool {
        !matches!(self, Self::TypedAdd | Self::Merge(_) | Self::Spread | Self::Add | Self::Concatenation)
    }
}

/// The other holder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sharer {
    Literal,
    /// The right-hand side of the write itself.
    Assigned,
    /// The `foreach` on this line.
    Loop(u32),
    /// An internal function that is calling back.
    Function(String),
    /// A variable of a caller, which the array was passed from.
    Caller(String),
    Path(String),
}

impl fmt::Display for Sharer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal => f.write_str("a literal in the code"),
            Self::Assigned => f.write_str("the value being assigned"),
            Self::Loop(line) => write!(f, "the foreach on line {line}"),
            Self::Function(name) => write!(f, "{name}() itself"),
            Self::Caller(path) | Self::Path(path) => f.write_str(path),
        }
    }
}

pub(super) fn remedy(cause: Cause, sharer: Option<&Sharer>) -> Option<&'static str> {
    Some(match (cause, sharer) {
        (Cause::Function("end"), _) => "To read the last element, use $array[array_key_last($array)].",
        (Cause::Function("reset"), _) => "To read the first element, use $array[array_key_first($array)].",
        (Cause::Merge("array_merge") | Cause::Spread, _) => {
            "Append with $array[] = or array_push(), or collect the parts and merge them once."
        }
        (Cause::Merge(_), _) => "Write the new elements one by one, or collect the parts and merge them once.",
        (Cause::Add, _) => "Add the missing keys in place: $array[$key] ??= $value.",
        (Cause::TypedAdd, _) => "A typed property is copied by += even when unshared: use $array[$key] ??= $value.",
        (Cause::Concatenation, _) => "Append with .=, or collect the parts and implode() them once.",
        (_, Some(Sharer::Function(name))) if name == "array_reduce" => {
            "array_reduce() holds the carry during each call: use a foreach."
        }
        (_, Some(Sharer::Loop(_))) => "The loop holds what it iterates: write to another array, or loop over the keys.",
        (Cause::ForeachByReference, _) => "Iterate by value, unless the loop changes the elements.",
        (_, Some(Sharer::Literal)) => "Keep the changed value, rather than starting from the literal each time.",
        (_, Some(Sharer::Caller(_))) => {
            "The caller still holds the argument: pass it by reference, or write in the caller."
        }
        (_, Some(Sharer::Path(_))) => "Release the other holder before the write, or write through it.",
        _ => return None,
    })
}
