//! Random programs that mix sharing, references, nested writes, calls, objects, cycles and collections.

mod grammar;
mod shrink;

use std::fmt;

use fastrand::Rng;
use grammar::{GRAMMAR, Repeat, RuleId, Symbol};
pub use shrink::shrink;

use crate::child::Program;

/// From this depth on, a derivation takes the simplest way to its end.
const MAX_DEPTH: u32 = 9;

/// One use of a rule of the grammar.
#[derive(Clone, Debug, PartialEq)]
pub struct Derivation {
    rule: RuleId,
    parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Text(&'static str),
    One(Derivation),
    /// Any of these can be left out.
    Lines(Vec<Derivation>),
}

impl Derivation {
    /// The same seed gives the same program.
    pub fn from_seed(seed: u64) -> Self {
        Self::derive(GRAMMAR.start(), 0, &mut Rng::with_seed(seed))
    }

    fn simplest(rule: RuleId) -> Self {
        Self::derive(rule, MAX_DEPTH, &mut Rng::with_seed(0))
    }

    fn derive(rule: RuleId, depth: u32, rng: &mut Rng) -> Self {
        let alternatives = GRAMMAR.alternatives(rule);
        let choice = if depth < MAX_DEPTH { rng.usize(..alternatives.len()) } else { 0 };
        Self::expand(rule, &alternatives[choice], depth, rng)
    }

    fn expand(rule: RuleId, symbols: &[Symbol], depth: u32, rng: &mut Rng) -> Self {
        let part = |symbol: &Symbol| match *symbol {
            Symbol::Text(text) => Part::Text(text),
            Symbol::Rule(inner, Repeat::Once) => Part::One(Self::derive(inner, depth + 1, rng)),
            Symbol::Rule(inner, Repeat::Each) => Part::Lines(
                GRAMMAR.alternatives(inner).iter().map(|each| Self::expand(inner, each, depth, rng)).collect(),
            ),
            Symbol::Rule(inner, repeat) => {
                let count = match repeat {
                    _ if depth >= MAX_DEPTH => 0,
                    Repeat::Many => rng.usize(10..30),
                    _ => rng.usize(1..4),
                };
                Part::Lines(
                    (0..count).map(|_| Self::derive(inner, depth + u32::from(repeat == Repeat::Few), rng)).collect(),
                )
            }
        };
        Self { rule, parts: symbols.iter().map(part).collect() }
    }

    pub fn program(&self) -> Program {
        // An empty `$_SERVER` keeps the environment out of every comparison.
        Program { settings: vec!["variables_order=GP".into()], ..Program::from_code(self.to_string()) }
    }

    fn write(&self, indent: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in &self.parts {
            match part {
                Part::Text(text) => f.write_str(text)?,
                Part::One(inner) => inner.write(indent, f)?,
                Part::Lines(lines) if lines.is_empty() => f.write_str(" ")?,
                Part::Lines(lines) => {
                    for line in lines {
                        write!(f, "\n{:indent$}", "")?;
                        line.write(indent + 4, f)?;
                    }
                    write!(f, "\n{:1$}", "", indent.saturating_sub(4))?;
                }
            }
        }
        Ok(())
    }
}

/// As PHP source.
impl fmt::Display for Derivation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(0, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_decides_its_program() {
        assert_eq!(Derivation::from_seed(7), Derivation::from_seed(7));
        assert_ne!(Derivation::from_seed(7).to_string(), Derivation::from_seed(8).to_string());
    }

    #[test]
    fn shrinking_keeps_only_what_matters() {
        let matters = |program: &Derivation| program.to_string().contains("array_pop(");
        let program = (0..).map(Derivation::from_seed).find(matters).unwrap();
        let shrunk = shrink(program.clone(), matters);
        assert!(matters(&shrunk));
        assert!(program.to_string().len() > 3000 && shrunk.to_string().len() < 200, "{shrunk}");
    }
}
