//! `verify()`, the entry to the command line, and the child PHP that both start.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

use anyhow::{Result, anyhow};

use crate::{
    child::{Php, Program},
    cli,
    engine::{
        child,
        export::{Area, Call, Class, Enum, Setting, Value, function},
        view,
    },
    report::words::printable,
    verify::{self, Check, Verdict},
};

pub static AREA: Area = Area {
    functions: &[function!("verify(string $code): Verdict", verify), function!("main(array $argv): int", main)],
    classes: &[&VERDICT],
    enums: &[&OUTCOME],
    settings: &[&PHP_BINARY],
    request_startup: child::start_request,
    request_shutdown: child::finish_recording,
    ..Area::EMPTY
};

static PHP_BINARY: Setting = Setting::system(c"zvalscope.php_binary", c"");

static OUTCOME: Enum = Enum::new("Outcome", &["Agrees", "Diverges", "Unsupported"]);

static VERDICT: Class = Class::new(
    "Verdict",
    &[
        "Outcome $outcome",
        "int $statements",
        "int $fullComparisons",
        "?int $line",
        "?string $detail",
        "?string $caveat",
    ],
    &[function!("__toString(): string", |call| Ok(call.this::<Verdict>().to_string()))],
);

/// The PHP that children run.
pub fn php() -> Php {
    child::find_php(&PHP_BINARY.text())
}

fn verify(call: &Call) -> Result<Value> {
    let program = Program::from_reader(call.string(0)?).map_err(|error| anyhow!("cannot take the code: {error}"))?;
    let report = verify::verify(&mut php().runner(false), &program, Check::default());
    let verdict = report.map_err(|error| anyhow!(printable(error.to_string().as_bytes())))?.verdict;
    let properties = [
        OUTCOME.case(verdict.outcome.into()),
        verdict.statements.into(),
        verdict.full_comparisons.into(),
        verdict.line.into(),
        verdict.detail.as_deref().into(),
        verdict.caveat().into(),
    ];
    Ok(VERDICT.object_with(properties, verdict))
}

fn main(call: &Call) -> Result<i32> {
    let argument = |(_, argument): (_, view::Zval<'_>)| match argument.dereferenced().value() {
        view::Value::String(argument) => Ok(OsStr::from_bytes(argument.as_bytes()).to_owned()),
        _ => Err(call.value_error(0, "must contain only strings")),
    };
    Ok(cli::main(call.array(0)?.entries().map(argument).collect::<Result<_>>()?, &php()).0)
}
