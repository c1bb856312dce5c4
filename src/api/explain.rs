//! `explain()`

use anyhow::{Result, anyhow};

use super::verify::php;
use crate::{
    child::Program,
    engine::export::{Area, Call, Class, Enum, Value, function},
    explain::{Engine, Explanation, Options},
    report::{story, words::printable},
};

pub static AREA: Area = Area {
    functions: &[function!(
        "explain(string $code, Engine $engine = Engine::Current, int $passes = 25): Explanation",
        explain
    )],
    classes: &[&EXPLANATION],
    enums: &[&ENGINE],
    ..Area::EMPTY
};

static ENGINE: Enum = Enum::new("Engine", &["Current", "Php56"]);

static EXPLANATION: Class = Class::new(
    "Explanation",
    &[],
    &[
        function!("text(): string", |call| Ok(story::text(call.this(), false))),
        function!("html(): string", |call| Ok(story::html(call.this())?)),
        function!("json(): string", |call| Ok(story::json(call.this())?)),
        function!("__toString(): string", |call| Ok(story::text(call.this(), false))),
    ],
);

fn explain(call: &Call) -> Result<Value> {
    let program = Program::from_reader(call.string(0)?).map_err(|error| anyhow!("cannot take the code: {error}"))?;
    let engine = if call.case(1, &ENGINE)? == "Php56" { Engine::Php56 } else { Engine::Current };
    let passes = match call.int(2)? {
        ..=0 => return Err(call.value_error(2, "must be greater than 0")),
        passes => passes.try_into().unwrap_or(u32::MAX),
    };
    let explanation = Explanation::new(php(), program, Options { engine, passes, keeps_records: true });
    Ok(EXPLANATION.object_with([], explanation.map_err(|error| anyhow!(printable(error.to_string().as_bytes())))?))
}
