//! Reads `grammar.txt`, which describes its own notation.

use once_cell::sync::Lazy;

pub static GRAMMAR: Lazy<Grammar> = Lazy::new(|| Grammar::parse(include_str!("grammar.txt")));

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RuleId(usize);

#[derive(Clone, Copy, PartialEq)]
pub enum Repeat {
    Once,
    Few,
    Many,
    Each,
}

#[derive(Clone, Copy)]
pub enum Symbol {
    Text(&'static str),
    Rule(RuleId, Repeat),
}

/// For each rule, its alternatives.
pub struct Grammar(Vec<Vec<Vec<Symbol>>>);

impl Grammar {
    fn parse(text: &'static str) -> Self {
        let lines = || text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let names: Vec<_> =
            lines().filter(|line| !line.starts_with(' ')).map(|line| line.trim_end_matches(':')).collect();
        let mut rules: Vec<Vec<_>> = Vec::new();
        for line in lines() {
            let Some(line) = line.strip_prefix("    ") else {
                rules.push(Vec::new());
                continue;
            };
            let (weight, line) =
                line.split_once("× ").map_or((1, line), |(n, rest)| (n.parse().expect("a weight"), rest));
            rules.last_mut().expect("a rule comes first").extend(vec![symbols(line, &names); weight]);
        }
        Self(rules)
    }

    pub fn start(&self) -> RuleId {
        RuleId(0)
    }

    pub fn alternatives(&self, rule: RuleId) -> &[Vec<Symbol>] {
        &self.0[rule.0]
    }
}

fn symbols(line: &'static str, names: &[&str]) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    let mut text_start = 0;
    for (open, _) in line.match_indices('<').filter(|&(open, _)| line[open + 1..].starts_with(char::is_lowercase)) {
        let close = open + line[open..].find('>').expect("a rule's name is closed");
        let name = line[open + 1..close].trim_end_matches(['*', '+', '!']);
        let repeat = match &line[open + 1 + name.len()..close] {
            "*" => Repeat::Few,
            "+" => Repeat::Many,
            "!" => Repeat::Each,
            _ => Repeat::Once,
        };
        let rule = names.iter().position(|known| *known == name).unwrap_or_else(|| panic!("no rule is named {name}"));
        symbols.extend([Symbol::Text(&line[text_start..open]), Symbol::Rule(RuleId(rule), repeat)]);
        text_start = close + 1;
    }
    symbols.push(Symbol::Text(&line[text_start..]));
    symbols
}
