//! What a comparison found.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{report::words::counted, zend::version::Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
pub enum Outcome {
    /// The model ran to the end, and every statement matched.
    Agrees,
    Diverges,
    /// Everything matched up to something that the model does not do.
    Unsupported,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    pub outcome: Outcome,
    /// How many statements started with both sides alike.
    pub statements: u64,
    pub full_comparisons: u64,
    /// The statement after which the sides differ, or the line of the unsupported construct.
    pub line: Option<u32>,
    /// The path and both states, or the construct. Safe to print.
    pub detail: Option<String>,
    pub version: Version,
}

impl Verdict {
    pub fn not_run(construct: String, line: Option<u32>, version: Version) -> Self {
        let outcome = Outcome::Unsupported;
        Self { outcome, statements: 0, full_comparisons: 0, line, detail: Some(construct), version }
    }

    /// What a reader should know about any verdict from this PHP.
    pub fn caveat(&self) -> Option<String> {
        let version = self.version;
        if !version.is_known() {
            return Some(format!("the model does not know PHP {version}"));
        }
        let Some(tested) = version.tested_release() else {
            return Some(format!("the model was not tested on PHP {version}"));
        };
        // Patch releases change counts and messages as they fix bugs.
        (self.outcome == Outcome::Diverges && version != tested)
            .then(|| format!("the model follows PHP {tested}, from which {version} may differ in a bug fix"))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.line.map(|line| format!(" on line {line}")).unwrap_or_default();
        let detail = self.detail.as_deref().unwrap_or_default();
        match self.outcome {
            Outcome::Agrees => {
                let whole = counted(self.full_comparisons, "full comparison");
                write!(f, "agrees: {}, {whole}", counted(self.statements, "statement"))?;
            }
            Outcome::Diverges => write!(f, "diverges{place}: {detail}")?,
            Outcome::Unsupported => write!(f, "unsupported{place}: {detail}")?,
        }
        self.caveat().map_or(Ok(()), |caveat| write!(f, "\n  note: {caveat}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_says_when_its_php_is_untested_or_unknown() {
        let printed = |outcome, version| {
            let version = Version(version);
            Verdict { outcome, statements: 1, full_comparisons: 2, line: None, detail: None, version }.to_string()
        };
        let on = |version| printed(Outcome::Agrees, version);
        assert_eq!(on(80207), on(80237));
        assert!(printed(Outcome::Diverges, 80207).contains("follows PHP 8.2.37, from which 8.2.7 may differ"));
        assert!(!printed(Outcome::Diverges, 80237).contains("note"));
        assert_eq!(on(80237), "agrees: 1 statement, 2 full comparisons");
        assert!(on(80301).ends_with("note: the model was not tested on PHP 8.3.1"));
        assert!(on(90000).contains("does not know PHP 9.0.0"));
    }
}
