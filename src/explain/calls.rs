//! Says where the run left a function or entered one.

use super::{
    story::{Note, Topic},
    survey::{Survey, code},
};

/// Adds to the notes of the statement on `own_line`, each in its place.
pub fn add(notes: &mut Vec<Note>, before: &Survey, after: &Survey, own_line: u32) {
    let is_same = |(old, new): &(&_, &_)| before.graph.name(**old) == after.graph.name(**new);
    let common = before.calls.iter().zip(&after.calls).take_while(is_same).count();
    if let Some(&left) = before.calls.last().filter(|_| before.calls.len() > common) {
        let line = before.line_of_caller(common);
        let back = if line > 0 { format!(", and line {line} goes on") } else { String::new() };
        let text = format!("The run leaves {}{back}.", code(&before.function(left)));
        // What the function's own statement did comes first.
        let position = notes
            .iter()
            .position(|note| note.line != own_line || matches!(note.topic, Topic::Release | Topic::Free | Topic::Root));
        notes.insert(position.unwrap_or(notes.len()), Note { line: own_line, topic: Topic::Call, text });
    }
    if let Some(&entered) = after.calls.last().filter(|_| after.calls.len() > common) {
        let text = format!("The run enters {}.", code(&after.function(entered)));
        let line = after.line_of_caller(common);
        // The parameters are received on the function's own line.
        let position =
            notes.iter().rposition(|note| note.line == line || note.line == own_line).map_or(0, |last| last + 1);
        notes.insert(position, Note { line, topic: Topic::Call, text });
    }
}
