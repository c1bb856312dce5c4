//! Every difference between PHP versions that the model follows, each named once.

use std::fmt;

/// A `PHP_VERSION_ID`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Version(pub u32);

impl Version {
    fn branch(self) -> u32 {
        self.0 / 100
    }

    /// Whether the model has rules for this version.
    pub fn is_known(self) -> bool {
        (802..=805).contains(&self.branch())
    }

    /// Whether the project's tests run on this version.
    pub fn is_tested(self) -> bool {
        matches!(self.branch(), 802 | 805)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0 / 10_000, self.0 / 100 % 100, self.0 % 100)
    }
}
