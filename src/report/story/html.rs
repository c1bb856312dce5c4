//! An explanation as one page that needs nothing else.
//!
//! Everything is drawn here. The page's script only picks which shapes to show, and puts texts in place as text.

use std::os::unix::ffi::OsStrExt;

use indexmap::IndexSet;
use maud::{DOCTYPE, PreEscaped, Render, html};
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::{excerpt, readable};
use crate::{
    explain::{
        Engine, Explanation, source_lines,
        story::{Check, Note, Outcome, Step, StepKind, Story},
    },
    report::{
        diagram::{self, Drawing, Shape, lay_out},
        words::printable,
    },
};

const MAX_LINE: usize = 500;
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// One engine's story. Loops repeat their shapes and captions, so each is listed once.
#[derive(Serialize)]
struct Film<'a> {
    /// The layer and the markup of each.
    shapes: Vec<(u8, String)>,
    captions: Vec<Caption<'a>>,
    width: i32,
    frames: Vec<Frame>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Caption<'a> {
    lines: (u32, u32),
    place: String,
    heading: Option<String>,
    check: (Check, &'static str),
    notes: &'a [Note],
    roots: u32,
    height: i32,
}

#[derive(Serialize)]
struct Frame {
    /// The shapes that come or go.
    toggles: Vec<usize>,
    caption: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    output: String,
    /// The frame of the other film that shows the same moment.
    #[serde(skip_serializing_if = "Option::is_none")]
    twin: Option<usize>,
}

pub fn html(explanation: &Explanation) -> serde_json::Result<String> {
    let story = &explanation.story;
    let is_php5 = explanation.options.engine == Engine::Php56;
    // Half a run on PHP 5 is of no use to someone who did not ask for it.
    let other = explanation.counterpart().filter(|other| is_php5 || other.outcome == Outcome::Unchecked);
    let other = other.filter(|other| !other.steps.is_empty());
    let films: Vec<_> = [film(story, other)].into_iter().chain(other.map(|other| film(other, None))).collect();
    // These two are all that can end the element that holds the data, or keep it from ending.
    let data = serde_json::to_string(&films)?.replace("</", "<\\/").replace("<!", "<\\u0021");
    let name = explanation.program.file.as_deref().and_then(|file| file.file_name());
    let name = name.map_or_else(|| "script.php".into(), |name| printable(name.as_bytes()));

    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (name) ", step by step" }
                style { (PreEscaped(include_str!("page.css"))) (PreEscaped(diagram::STYLE)) }
                style #dark media="(prefers-color-scheme: dark)" {
                    (PreEscaped(include_str!("dark.css"))) (PreEscaped(diagram::DARK_STYLE))
                }
            }
            body {
                header {
                    h1 { (name) }
                    nav aria-label="Steps" {
                        button #first title="First step (Home)" aria-label="First step" { "«" }
                        button #back title="Left arrow" { "‹ Back" }
                        button #next title="Right arrow" { "Next ›" }
                        button #last title="Last step (End)" aria-label="Last step" { "»" }
                        input #slider type="range" min="1" value="1" aria-label="Step";
                        output #position {}
                    }
                    @if let Some(other) = other {
                        label { input #compare type="checkbox" checked[is_php5]; " Beside PHP " (other.php) }
                    }
                    button #theme { "Light / dark" }
                }
                main {
                    aside {
                        (listing(&explanation.program.source))
                        section { h2 { "Output" } pre #output {} }
                    }
                    (pane(story))
                    @if let Some(other) = other { (pane(other)) }
                }
                noscript { "Stepping needs JavaScript. " code { "--format=text" } " tells the same story without it." }
                script #films type="application/json" { (PreEscaped(data)) }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
        "\n"
    };
    Ok(page.into_string())
}

fn listing(source: &[u8]) -> maud::Markup {
    let is_comment =
        |line: &[u8]| [&b"//"[..], b"/*", b"* ", b"*/"].iter().any(|start| line.trim_ascii().starts_with(start));
    html! {
        div #source {
            @for (number, line) in (1..).zip(source_lines(source)) {
                div.comment[is_comment(line)] data-line=(number) { (readable(line, MAX_LINE)) }
            }
        }
    }
}

fn pane(story: &Story) -> maud::Markup {
    html! {
        section.pane {
            h2 { span.php { "PHP " (story.php) } span.place {} span.roots {} span.check {} }
            ul.notes aria-live="polite" {}
            div.canvas { svg.zs role="img" aria-label="The variables and the values that they hold" {} }
            footer { (story.verdict()) }
        }
    }
}

fn film<'a>(story: &'a Story, other: Option<&Story>) -> Film<'a> {
    let scenes = story.scenes();
    let mut shapes = IndexSet::<Shape, FxBuildHasher>::default();
    let mut captions = IndexSet::<Caption, FxBuildHasher>::default();
    let (mut width, mut shown) = (0, Vec::new());
    let mut frames = Vec::with_capacity(scenes.len());
    for ((step, scene), layout) in story.steps.iter().zip(&scenes).zip(lay_out(&scenes)) {
        let drawing = Drawing::of(scene, &layout);
        width = width.max(drawing.width);
        let mut current: Vec<_> = drawing.shapes.into_iter().map(|shape| shapes.insert_full(shape).0).collect();
        current.sort_unstable();
        current.dedup();
        let only_in = |some: &[usize], others: &[usize]| -> Vec<usize> {
            some.iter().copied().filter(|shape| others.binary_search(shape).is_err()).collect()
        };
        let toggles = [only_in(&shown, &current), only_in(&current, &shown)].concat();
        shown = current;
        let (caption, _) = captions.insert_full(Caption {
            lines: (step.line, if let StepKind::Fold { last_line, .. } = step.kind { last_line } else { step.line }),
            place: step.place(),
            heading: step.heading(),
            check: (step.check, step.check.label()),
            notes: &step.notes,
            roots: step.roots,
            height: drawing.height,
        });
        let twin = other.map(|other| twin(step, &other.steps));
        frames.push(Frame { toggles, caption, output: excerpt(&step.output), twin });
    }
    let shapes = shapes.iter().map(|shape| (shape.layer(), shape.render().into_string())).collect();
    Film { shapes, captions: captions.into_iter().collect(), width, frames }
}

/// The same phase of the collector if the other engine has it then, or else the step that covers the same moment.
fn twin(step: &Step, others: &[Step]) -> usize {
    let start = others.partition_point(|other| other.moment < step.moment);
    let same_moment = others[start..].iter().take_while(|other| other.moment == step.moment);
    let alike = same_moment.clone().position(|other| other.kind == step.kind);
    (start + alike.unwrap_or(same_moment.count().saturating_sub(1))).min(others.len() - 1)
}
