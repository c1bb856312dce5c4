//! What changed in a picture, one line for each variable or value.

use crate::{
    graph::Kind,
    report::diagram::{Card, Row, Scene, Shown, Status},
};

const MAX_NAMES: usize = 3;
const MAX_LINES: usize = 8;
const MAX_ITEMS: usize = 10;

/// Pairs of a subject and what is to be said of it: `$a, $b` and `→ array(2) [1, 2], refcount 1 → 2`.
pub fn changes(scene: &Scene) -> Vec<(String, String)> {
    let mut lines = Vec::new();
    let mut is_pointed_at = vec![false; scene.cards.len()];
    let mut names = vec![Vec::new(); scene.cards.len()];
    let paths = paths(scene);
    for (from, row, to) in scene.arrows() {
        let source = &scene.cards[from];
        let row = &source.card.rows[row];
        is_pointed_at[to] |= source.card.is_holder() && is_news(source, row);
        let name = name(source.card, paths[from].as_deref(), row);
        names[to].push(if row.label.is_empty() { format!("value of {name}") } else { name });
    }

    for shown in scene.cards.iter().filter(|shown| shown.card.is_holder()) {
        let card = shown.card;
        let set = card.rows.iter().filter(|row| row.target.is_none() && !row.is_gap() && is_news(shown, row));
        lines.extend(set.map(|row| {
            let aside = if row.aside.is_empty() { String::new() } else { format!(", {}", row.aside) };
            (variable(card, row), format!("= {}{aside}", row.value))
        }));
        // A row of a folded card may only have moved out of sight.
        let earlier = shown.before().filter(|_| !card.rows.iter().any(Row::is_gap)).map_or(&[][..], |card| &card.rows);
        let unset = earlier
            .iter()
            .filter(|old| old.label.starts_with('$') && card.rows.iter().all(|row| row.label != old.label));
        lines.extend(unset.map(|row| (variable(card, row), "is unset".into())));
    }
    for (index, shown) in scene.cards.iter().enumerate().filter(|(_, shown)| !shown.card.is_holder()) {
        if matches!(shown.status, Status::Kept(_)) && shown.before().is_none() && !is_pointed_at[index] {
            continue;
        }
        let mut names = std::mem::take(&mut names[index]);
        if names.len() > MAX_NAMES {
            names.truncate(MAX_NAMES);
            names.push("…".into());
        }
        let arrow = if names.is_empty() { "" } else { "→ " };
        lines.push((names.join(", "), format!("{arrow}{}", value(scene, shown))));
    }
    if lines.len() > MAX_LINES + 1 {
        let more = lines.split_off(MAX_LINES).len();
        lines.push((String::new(), format!("… {more} more")));
    }
    lines
}

/// For each card that a variable leads to, the way there.
fn paths(scene: &Scene) -> Vec<Option<String>> {
    let mut paths: Vec<Option<String>> = vec![None; scene.cards.len()];
    for (from, row, to) in scene.arrows() {
        let source = scene.cards[from].card;
        let row = &source.rows[row];
        let is_named = paths[from].is_some() || (source.is_holder() && !row.label.contains(' '));
        if is_named && paths[to].is_none() {
            paths[to] = Some(name(source, paths[from].as_deref(), row));
        }
    }
    paths
}

fn name(card: &Card, path: Option<&str>, row: &Row) -> String {
    if card.is_holder() { variable(card, row) } else { inside(path.unwrap_or(&card.title), &row.label) }
}

fn is_news(shown: &Shown, row: &Row) -> bool {
    shown.status == Status::New || shown.is_row_changed(row)
}

fn variable(holder: &Card, row: &Row) -> String {
    match holder.title.as_str() {
        "globals" | "variables" | "main script" | "constants" | "static properties" => row.label.to_string(),
        title => format!(
            "{} in {}",
            row.label,
            title.strip_prefix("static in ").map_or(title.into(), |f| format!("statics of {f}"))
        ),
    }
}

/// The name of a slot of the value with the name `path`.
fn inside(path: &str, label: &str) -> String {
    let (start, frame) =
        path.rfind(" in ").filter(|_| path.ends_with([')', '}'])).map_or((path, ""), |at| path.split_at(at));
    let start = if start.len() > 60 { "…" } else { start };
    match label.bytes().next() {
        None | Some(b'[' | b'-') => format!("{start}{label}{frame}"),
        _ => format!("{start}{{{label}}}{frame}"),
    }
}

fn value(scene: &Scene, shown: &Shown) -> String {
    let card = shown.card;
    if shown.status == Status::Freed {
        return format!("{}: freed", card.title);
    }
    let is_list = (0..)
        .zip(&card.rows)
        .take_while(|(_, row)| !row.is_gap())
        .all(|(index, row)| row.label == format!("[{index}]"));
    let mut is_in_order = is_list;
    let mut items = Vec::new();
    for row in &card.rows {
        is_in_order &= !row.is_gap();
        let label = row.label.trim_start_matches("->");
        let label = label.strip_prefix('[').and_then(|key| key.strip_suffix(']')).unwrap_or(label);
        let item = match (is_in_order || label.is_empty(), row.label.starts_with('[')) {
            (true, _) => brief(scene, row, 2),
            (_, true) => format!("{label} => {}", brief(scene, row, 2)),
            _ => format!("{label}: {}", brief(scene, row, 2)),
        };
        if items.len() < MAX_ITEMS || shown.is_row_changed(row) {
            items.push(item);
        } else if items.last().is_some_and(|last| last != "…") {
            items.push("…".into());
        }
    }
    let content = match &card.rows[..] {
        [row] if row.label.is_empty() && !row.is_gap() && card.kind == Kind::Reference => format!(" to {}", items[0]),
        [row] if row.label.is_empty() && !row.is_gap() => format!(" {}", items[0]),
        [] => String::new(),
        _ if card.kind == Kind::Object => format!(" {{{}}}", items.join(", ")),
        _ => format!(" [{}]", items.join(", ")),
    };
    let count = Some(shown.count_text()).filter(|count| !count.is_empty());
    let facts = count.iter().chain(card.tags.iter().map(|tag| &tag.text));
    facts.fold(format!("{}{content}", card.title), |text, fact| text + ", " + fact)
}

/// A slot's value in a word or two, seen through up to `depth` references or zvals.
fn brief(scene: &Scene, row: &Row, depth: u8) -> String {
    let Some(target) = row.target.and_then(|key| scene.position(key)).map(|index| scene.cards[index].card) else {
        return if row.is_gap() { row.aside.to_string() } else { row.value.to_string() };
    };
    let sign = if target.is_reference { "&" } else { "" };
    match &target.rows[..] {
        [inner] if inner.label.is_empty() && !inner.is_gap() && depth > 0 => {
            format!("{sign}{}", brief(scene, inner, depth - 1))
        }
        _ => format!("{sign}{}", target.title.trim_start_matches("zval: ")),
    }
}
