//! Makes a program smaller by steps that keep it within the grammar.

use super::{Derivation, Part};

/// The smallest program found for which `still_fails` holds.
pub fn shrink(mut program: Derivation, mut still_fails: impl FnMut(&Derivation) -> bool) -> Derivation {
    loop {
        let before = size(&program);
        // Dropping lines is cheap and does most, so it comes first.
        for step in [drop_a_line, simplify] {
            let mut position = 0;
            while let Some(node) = nth(&mut program, position).cloned() {
                let mut attempt = 0;
                let mut current = node;
                while let Some(candidate) = step(&current, attempt) {
                    *nth(&mut program, position).expect("it was there") = candidate.clone();
                    if size(&candidate) < size(&current) && still_fails(&program) {
                        current = candidate;
                    } else {
                        attempt += 1;
                    }
                }
                *nth(&mut program, position).expect("it was there") = current;
                position += 1;
            }
        }
        if size(&program) == before {
            return program;
        }
    }
}

fn size(node: &Derivation) -> usize {
    node.to_string().len()
}

/// The node without one of its lines, counted from the last: later lines depend on earlier ones.
fn drop_a_line(node: &Derivation, mut line: usize) -> Option<Derivation> {
    let mut smaller = node.clone();
    for part in smaller.parts.iter_mut().rev() {
        let Part::Lines(lines) = part else { continue };
        if line < lines.len() {
            lines.remove(lines.len() - 1 - line);
            return Some(smaller);
        }
        line -= lines.len();
    }
    None
}

/// The rule's simplest derivation, then each use of the same rule inside the node.
fn simplify(node: &Derivation, attempt: usize) -> Option<Derivation> {
    if attempt == 0 {
        return Some(Derivation::simplest(node.rule));
    }
    let mut copy = node.clone();
    let inner = (1..)
        .map_while(|position| nth(&mut copy, position).map(|inner| (inner.rule == node.rule).then(|| inner.clone())));
    inner.flatten().nth(attempt - 1)
}

/// Counted from 0, each node before those inside it.
fn nth(root: &mut Derivation, position: usize) -> Option<&mut Derivation> {
    let mut pending = vec![root];
    for _ in 0..position {
        for part in pending.pop()?.parts.iter_mut().rev() {
            match part {
                Part::Text(_) => {}
                Part::One(inner) => pending.push(inner),
                Part::Lines(lines) => pending.extend(lines.iter_mut().rev()),
            }
        }
    }
    pending.pop()
}
