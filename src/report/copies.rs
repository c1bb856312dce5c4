//! The copies of a trace as text, JSON and a callgrind profile.

use std::{ffi::OsStr, fmt::Write, os::unix::ffi::OsStrExt, path::Path};

use bstr::ByteSlice;
use indexmap::IndexSet;
use serde::Serialize;

use super::words::{counted, number, printable, shortened, size};
use crate::copies::{Kind, Report, Site};

/// The text leaves the smaller sites to the other formats.
const SITES_SHOWN: usize = 20;
const QUOTE_LIMIT: usize = 120;

fn copies(count: u64, kind: &str) -> String {
    format!("{} {kind}{}", number(count), if count == 1 { "copy" } else { "copies" })
}

pub fn text(report: &Report) -> String {
    let mut out = match report.sites.len() as u64 {
        0 => "No copies.\n".to_owned(),
        sites => {
            format!("{} at {}, {} in all.\n", copies(report.count, ""), counted(sites, "site"), size(report.bytes))
        }
    };
    let (shown, rest) = report.sites.split_at(report.sites.len().min(SITES_SHOWN));
    for site in shown {
        let _ = write!(out, "\n{}", site_text(site));
    }
    if !rest.is_empty() {
        let bytes = size(rest.iter().map(|site| site.bytes).sum());
        let _ = writeln!(out, "\n… and {}, {bytes} in all.", counted(rest.len() as u64, "smaller site"));
    }
    if report.trivial_count > 0 {
        let writes = counted(report.trivial_count, "first write");
        let _ = writeln!(out, "\nLeft out: {writes} to an empty array or a small literal.");
    }
    out
}

pub fn site_text(site: &Site) -> String {
    let mut out = format!("{}:{} in {}\n", printable(&site.file), site.line, printable(&site.function));
    if let Some(line) = quote(site) {
        let _ = writeln!(out, "  | {line}");
    }
    let (kind, unit) = if site.kind == Kind::Array { ("array ", "element") } else { ("string ", "byte") };
    let (count, each) = (copies(site.count, kind), counted(site.elements / site.count, unit));
    let average = if site.count > 1 { " on average" } else { "" };
    let _ = writeln!(out, "  {} in {count} of {each}{average}, by {}", size(site.bytes), site.cause);
    if site.is_quadratic() {
        out.push_str("  Quadratic: the copies keep growing.\n");
    }
    if let Some(sharer) = &site.shared_with {
        let _ = writeln!(out, "  Shared with {sharer}.");
    }
    if let Some(remedy) = site.remedy() {
        let _ = writeln!(out, "  {remedy}");
    }
    out
}

/// Nothing for code that came from `eval()`, a pipe or an archive.
fn quote(site: &Site) -> Option<String> {
    let path = Some(Path::new(OsStr::from_bytes(&site.file))).filter(|path| path.is_file())?;
    let source = std::fs::read(path).ok()?;
    // PHP also ends a line at a lone carriage return.
    let line = source.lines().flat_map(|line| line.split_str("\r")).nth(site.line.checked_sub(1)? as usize)?;
    Some(shortened(&line.trim_ascii().replace("\t", " "), QUOTE_LIMIT).into())
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    version: u32,
    count: u64,
    bytes: u64,
    trivial_count: u64,
    sites: Vec<Entry>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    file: String,
    line: u32,
    function: String,
    kind: &'static str,
    count: u64,
    elements: u64,
    bytes: u64,
    cause: String,
    shared_with: Option<String>,
    is_quadratic: bool,
    remedy: Option<&'static str>,
}

pub fn json(report: &Report) -> serde_json::Result<String> {
    let entry = |site: &Site| Entry {
        file: site.file.to_string(),
        line: site.line,
        function: site.function.to_string(),
        kind: site.kind.into(),
        count: site.count,
        elements: site.elements,
        bytes: site.bytes,
        cause: site.cause.to_string(),
        shared_with: site.shared_with.as_ref().map(ToString::to_string),
        is_quadratic: site.is_quadratic(),
        remedy: site.remedy(),
    };
    let Report { count, bytes, trivial_count, .. } = *report;
    let sites = report.sites.iter().map(entry).collect();
    Ok(serde_json::to_string_pretty(&Document { version: 1, count, bytes, trivial_count, sites })? + "\n")
}

pub fn callgrind(report: &Report) -> String {
    let elements: u64 = report.sites.iter().map(|site| site.elements).sum();
    let mut out = format!(
        "# callgrind format\nversion: 1\ncreator: zvalscope\npositions: line\nevents: Bytes Copies Elements\nsummary: {} {} {elements}\n",
        report.bytes, report.count
    );
    // Every name gets a number, or one that starts with a parenthesis would be taken for a number.
    let (mut files, mut functions) = (IndexSet::new(), IndexSet::new());
    for site in &report.sites {
        for (key, names, name) in [("\nfl", &mut files, &site.file), ("fn", &mut functions, &site.function)] {
            let _ = match names.insert_full(name) {
                (index, true) => writeln!(out, "{key}=({}) {}", index + 1, printable(name)),
                (index, false) => writeln!(out, "{key}=({})", index + 1),
            };
        }
        let _ = writeln!(out, "{} {} {} {}", site.line, site.bytes, site.count, site.elements);
    }
    out
}
