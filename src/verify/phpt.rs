//! Reads the tests of PHP's `run-tests.php`. Their expected output is of no use here: the engine is the reference.

use std::{
    ffi::{OsStr, OsString},
    io,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::Path,
};

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::child::Program;

/// Sections that describe a web request or a debugger's session.
const NOT_FOR_THE_CLI: [&str; 10] =
    ["CGI", "COOKIE", "DEFLATE_POST", "GET", "GZIP_POST", "PHPDBG", "POST", "POST_RAW", "PUT", "REDIRECTTEST"];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("a test with a --{0}-- section")]
    Unsupported(&'static str),
    #[error("not a phpt test: it has no --FILE-- section")]
    NoScript,
    #[error("not a phpt test: it has two --{0}-- sections")]
    Repeated(String),
    #[error("its --ARGS-- section has an unclosed quote")]
    Arguments,
    #[error("cannot read its --FILE_EXTERNAL--: {0}")]
    External(io::Error),
}

/// The name in a line that starts like `--FILE--`.
fn section_name(line: &[u8]) -> Option<&str> {
    let (name, _) = line.strip_prefix(b"--")?.split_once_str("--")?;
    (!name.is_empty() && name.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_'))
        .then(|| name.to_str().ok())?
}

fn sections(text: &[u8]) -> Result<FxHashMap<&str, Vec<u8>>, Error> {
    let mut sections = FxHashMap::<_, Vec<u8>>::default();
    let mut current = None;
    for line in text.lines_with_terminator() {
        if let Some(name) = section_name(line) {
            if sections.insert(name, Vec::new()).is_some_and(|earlier| !earlier.is_empty()) {
                return Err(Error::Repeated(name.into()));
            }
            current = Some(name);
        } else if let Some(name) = current {
            sections.entry(name).or_default().extend_from_slice(line);
            // What follows this line is for those who run the test by hand.
            if name.starts_with("FILE") && line.trim_ascii_end() == b"===DONE===" {
                current = None;
            }
        }
    }
    Ok(sections)
}

/// The `name=value` lines of a section, in which `{PWD}` is the test's folder.
fn assignments(section: &[u8], folder: &Path) -> Vec<(OsString, OsString)> {
    let section = (section.replace("{PWD}", folder.as_os_str().as_bytes()))
        .replace("{TMP}", std::env::temp_dir().as_os_str().as_bytes());
    let text = |part: &[u8]| OsStr::from_bytes(part.trim_ascii()).to_owned();
    section.lines().filter_map(|line| line.split_once_str("=")).map(|(name, value)| (text(name), text(value))).collect()
}

/// From the program that is a test's whole file, the one in the test. As under `run-tests.php`, the script of
/// `a/b.phpt` takes itself for `a/b.php`; but no such file is written.
pub fn read(test: &Program) -> Result<Program, Error> {
    let mut sections = sections(&test.source)?;
    if let Some(name) = NOT_FOR_THE_CLI.into_iter().find(|name| sections.contains_key(name)) {
        return Err(Error::Unsupported(name));
    }
    let path = test.name.as_ref().or(test.file.as_ref()).cloned().unwrap_or_default();
    let name = path.canonicalize().unwrap_or(path).with_extension("php");
    let folder = name.parent().unwrap_or(Path::new(""));
    let source = if let Some(source) = sections.remove("FILE") {
        source
    } else if let Some(source) = sections.remove("FILEEOF") {
        source.trim_end_with(|character| matches!(character, '\r' | '\n')).to_vec()
    } else {
        let external = sections.remove("FILE_EXTERNAL").ok_or(Error::NoScript)?;
        Program::from_file(&folder.join(OsStr::from_bytes(external.trim_ascii()))).map_err(Error::External)?.source
    };
    let section = |name| sections.get(name).map_or(&[][..], Vec::as_slice);
    let settings =
        assignments(section("INI"), folder).into_iter().map(|(name, value)| [name, value].join("=".as_ref()));
    let arguments = shlex::bytes::split(section("ARGS")).ok_or(Error::Arguments)?;
    Ok(Program {
        source,
        file: test.file.clone(),
        arguments: arguments.into_iter().map(OsString::from_vec).collect(),
        settings: settings.collect(),
        environment: assignments(section("ENV"), folder),
        name: Some(name),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(text: impl Into<Vec<u8>>) -> Result<Program, Error> {
        read(&Program { source: text.into(), name: Some("/suite/a.phpt".into()), ..Program::default() })
    }

    #[test]
    fn a_test_gives_its_script_settings_arguments_and_environment() {
        let text = "\u{feff}--TEST--\r\nx\r\n--INI--\r\nzend.enable_gc = 0\r\nx={PWD}/y\r\n--ARGS--\r\na 'b c'\n--ENV--\nK=v=w\n\
                    --FILE--\r\n<?php\r\n--$i--;\r\n--EXPECT--\r\n";
        let program = parse(text).unwrap();
        assert_eq!(program.source, b"<?php\r\n--$i--;\r\n");
        assert_eq!(program.name.unwrap(), Path::new("/suite/a.php"));
        assert_eq!(program.settings, ["zend.enable_gc=0", "x=/suite/y"]);
        assert_eq!(program.arguments, ["a", "b c"]);
        assert_eq!(program.environment, [("K".into(), "v=w".into())]);
    }

    #[test]
    fn a_script_ends_where_run_tests_ends_it() {
        assert_eq!(parse("--FILEEOF--\na\n\n--EXPECT--\n").unwrap().source, b"a");
        assert_eq!(parse("--FILE--\na\n===DONE===\nb\n").unwrap().source, b"a\n===DONE===\n");
    }

    #[test]
    fn what_cannot_be_run_is_named() {
        assert!(matches!(parse("<?php"), Err(Error::NoScript)));
        assert!(matches!(parse("--FILE--\na\n--FILE--\nb"), Err(Error::Repeated(_))));
        assert!(matches!(parse("--GET--\na=1\n--FILE--\n"), Err(Error::Unsupported("GET"))));
        assert!(matches!(parse("--FILE_EXTERNAL--\nmissing.inc\n"), Err(Error::External(_))));
    }

    fn fragment() -> impl Strategy<Value = Vec<u8>> {
        let known =
            "--(TEST|FILE|FILEEOF|FILE_EXTERNAL|INI|ENV|ARGS|EXPECT|GET|)--\r?\n|===DONE===\n|\\{PWD\\}|[=\n'\"\\\\-]";
        prop_oneof![3 => known.prop_map(String::into_bytes), 1 => prop::collection::vec(any::<u8>(), 0..8)]
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(5000))]

        #[test]
        fn any_bytes_give_an_error_or_a_part_of_themselves(fragments in prop::collection::vec(fragment(), 0..12)) {
            let text = fragments.concat();
            if let Ok(program) = parse(text.clone()) {
                prop_assert!(text.contains_str(&program.source));
            }
        }
    }
}
