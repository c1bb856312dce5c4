//! What a run looked like, step by step. Every format is made from this.

use bstr::BString;
use serde::{Deserialize, Serialize};

use crate::report::{
    diagram::{Card, Key, Scene},
    words::counted,
};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Story {
    /// Every card of every picture, once.
    pub cards: Vec<Card>,
    /// The picture before the first step.
    pub opening: Vec<u32>,
    pub steps: Vec<Step>,
    pub outcome: Outcome,
    /// Where and why the model stopped short.
    pub stop: Option<(u32, String)>,
    /// `8.2.37` or `5.6`
    pub php: String,
    /// What to know about the model on this PHP.
    pub caveat: Option<String>,
    /// Only on PHP 5.
    pub records: Option<Records>,
}

/// The current frame after each statement, as JSON in the form of the recordings of PHP 5.6.40.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Records {
    pub kept: Vec<String>,
    /// How many followed the last that was kept.
    pub left_out: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Agrees,
    Diverges,
    Unsupported,
    /// The model ran to the end with no engine beside it.
    #[default]
    Unchecked,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Step {
    pub kind: StepKind,
    /// How many statements have started, which is the same on both engines.
    pub moment: u64,
    /// 0 once the script has ended.
    pub line: u32,
    /// Empty in the main script.
    pub function: String,
    pub check: Check,
    pub notes: Vec<Note>,
    pub output: BString,
    pub roots: u32,
    /// Indexes into [`Story::cards`].
    pub picture: Vec<u32>,
    /// The cards of the previous picture that this step freed.
    pub freed: Vec<Key>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StepKind {
    Statement,
    /// Several statements, on the lines from the step's own to `last_line`.
    Fold {
        statements: u64,
        last_line: u32,
    },
    Collector(Stage),
    Shutdown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    Roots,
    Mark,
    Scan,
    Gather,
    Free,
}

/// How far a picture can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    /// The engine had the same graph, root count and output.
    Whole,
    /// The engine had the same variables in this frame, root count and output.
    Frame,
    /// The engine printed the same, and there was no graph of its state.
    Output,
    /// There was no state of the engine to compare it with.
    None,
    /// It is the engine's own state, of which the model knows nothing.
    Engine,
}

/// A sentence, in which backticks enclose code.
#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Note {
    pub line: u32,
    pub topic: Topic,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    New,
    Share,
    Copy,
    Write,
    Reference,
    Release,
    Root,
    Free,
    Collector,
    Call,
    Trap,
    Info,
}

impl Check {
    pub fn label(self) -> &'static str {
        match self {
            Self::Whole => "checked",
            Self::Frame => "frame checked",
            Self::Output => "output checked",
            Self::None => "not checked",
            Self::Engine => "engine's state",
        }
    }
}

impl Step {
    /// `line 4`, `line 4 in f()`, `lines 3 to 5`
    pub fn place(&self) -> String {
        match self.kind {
            StepKind::Fold { last_line, .. } if last_line > self.line => format!("lines {} to {last_line}", self.line),
            _ if self.line == 0 => "the end".into(),
            _ if self.function.is_empty() => format!("line {}", self.line),
            _ => format!("line {} in {}", self.line, self.function),
        }
    }

    /// What the step is, where it is not a statement.
    pub fn heading(&self) -> Option<String> {
        match self.kind {
            StepKind::Statement => None,
            StepKind::Fold { statements, .. } => Some(format!("{}, folded", counted(statements, "statement"))),
            StepKind::Collector(stage) => Some(format!("collector, {} of 5: {}", stage as u8 + 1, <&str>::from(stage))),
            StepKind::Shutdown => Some("PHP shuts down".into()),
        }
    }
}

impl Story {
    /// How far all of it can be trusted.
    pub fn verdict(&self) -> String {
        let (line, detail) = self.stop.clone().unwrap_or_default();
        let place = if line > 0 { format!(" on line {line}") } else { String::new() };
        let has_engine = self.steps.last().is_some_and(|step| step.check == Check::Engine);
        let rest =
            if has_engine { "From there the steps are the engine's own states." } else { "The steps end there." };
        let verdict = match self.outcome {
            _ if self.steps.is_empty() && self.stop.is_none() => "The script has no statements.".into(),
            Outcome::Agrees => format!("The model and PHP {} agreed after every statement.", self.php),
            Outcome::Diverges => format!("The model diverges from the engine{place}: {detail}\n{rest}"),
            Outcome::Unsupported => format!("The model met something unsupported{place}: {detail}. {rest}"),
            Outcome::Unchecked => {
                "This model is tested against recordings of PHP 5.6.40, not against a live engine.".into()
            }
        };
        self.caveat.as_ref().map_or_else(|| verdict.clone(), |caveat| format!("{verdict} Note: {caveat}."))
    }

    pub fn cards<'a>(&'a self, picture: &'a [u32]) -> impl Iterator<Item = &'a Card> + Clone {
        picture.iter().map(|&index| &self.cards[index as usize])
    }

    /// One for each step.
    pub fn scenes(&self) -> Vec<Scene<'_>> {
        let opening = Scene::still(self.cards(&self.opening));
        let mut scenes: Vec<Scene> = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            scenes.push(scenes.last().unwrap_or(&opening).then(self.cards(&step.picture), &step.freed));
        }
        scenes
    }
}
