//! An explanation for other programs. `docs/explain.md` describes the format.

use std::borrow::Cow;

use bstr::ByteSlice;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::{
    explain::{
        Explanation,
        story::{Check, Note, Outcome, Step, StepKind, Story},
    },
    report::diagram::{Card, Key, Row, type_name},
    zend::Color,
};

const VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    version: u32,
    engine: &'a str,
    outcome: Outcome,
    line: Option<u32>,
    detail: Option<&'a str>,
    caveat: Option<&'a str>,
    #[serde(flatten)]
    body: Body<'a>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Body<'a> {
    Current { steps: Vec<JsonStep<'a>> },
    Php5 { steps: Vec<&'a RawValue>, steps_left_out: u64, story: Vec<JsonStep<'a>> },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonStep<'a> {
    #[serde(flatten)]
    kind: JsonKind,
    line: u32,
    function: Option<&'a str>,
    check: Check,
    notes: &'a [Note],
    output: Cow<'a, str>,
    roots: u32,
    holders: Vec<Holder<'a>>,
    values: Vec<Value<'a>>,
    freed: &'a [Key],
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase", rename_all_fields = "camelCase")]
enum JsonKind {
    Statement,
    Fold { statements: u64, last_line: u32 },
    Collector { phase: &'static str },
    Shutdown,
}

#[derive(Serialize)]
struct Holder<'a> {
    name: &'a str,
    slots: Vec<Slot<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Value<'a> {
    id: Key,
    r#type: &'static str,
    title: &'a str,
    refcount: Option<u32>,
    is_reference: bool,
    is_buffered: bool,
    color: Color,
    tags: Vec<&'a str>,
    slots: Vec<Slot<'a>>,
}

#[derive(Serialize)]
struct Slot<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    value: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Key>,
    #[serde(skip_serializing_if = "str::is_empty")]
    note: &'a str,
}

pub fn json(explanation: &Explanation) -> serde_json::Result<String> {
    let story = &explanation.story;
    let steps = story.steps.iter().map(|step| json_step(story, step)).collect();
    let body = match &story.records {
        None => Body::Current { steps },
        Some(records) => {
            let raw = records.kept.iter().map(|record| serde_json::from_str(record));
            Body::Php5 { steps: raw.collect::<Result<_, _>>()?, steps_left_out: records.left_out, story: steps }
        }
    };
    let document = Document {
        version: VERSION,
        engine: &story.php,
        outcome: story.outcome,
        line: story.stop.as_ref().map(|stop| stop.0).filter(|&line| line > 0),
        detail: story.stop.as_ref().map(|stop| stop.1.as_str()),
        caveat: story.caveat.as_deref(),
        body,
    };
    Ok(serde_json::to_string(&document)? + "\n")
}

fn json_step<'a>(story: &'a Story, step: &'a Step) -> JsonStep<'a> {
    let cards = story.cards(&step.picture);
    let holders = cards.clone().filter(|card| card.is_holder());
    JsonStep {
        kind: match step.kind {
            StepKind::Statement => JsonKind::Statement,
            StepKind::Fold { statements, last_line } => JsonKind::Fold { statements, last_line },
            StepKind::Collector(stage) => JsonKind::Collector { phase: stage.into() },
            StepKind::Shutdown => JsonKind::Shutdown,
        },
        line: step.line,
        function: Some(step.function.as_str()).filter(|name| !name.is_empty()),
        check: step.check,
        notes: &step.notes,
        output: step.output.to_str_lossy(),
        roots: step.roots,
        holders: holders.map(|card| Holder { name: &card.title, slots: slots(card) }).collect(),
        values: cards.filter(|card| !card.is_holder()).map(value).collect(),
        freed: &step.freed,
    }
}

fn value(card: &Card) -> Value<'_> {
    Value {
        id: card.key,
        r#type: type_name(card.kind),
        title: &card.title,
        refcount: card.refcount,
        is_reference: card.is_reference,
        is_buffered: card.is_buffered,
        color: card.color,
        tags: card.tags.iter().map(|tag| tag.text.as_str()).collect(),
        slots: slots(card),
    }
}

fn slots(card: &Card) -> Vec<Slot<'_>> {
    let slots = card.rows.iter().map(|Row { label, value, aside, target }| Slot {
        name: label,
        value,
        target: *target,
        note: if target.is_some() { "" } else { aside },
    });
    slots.collect()
}
