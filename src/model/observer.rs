//! How a run of the model is watched: states before each statement, and the events between them.

use std::ops::ControlFlow;

use crate::graph::{Extent, Graph, Kind};

/// A counted value, as [`crate::graph::Node::identity`] names it. Never reused.
pub type Serial = u64;

/// Why the state changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Allocated {
        value: Serial,
        kind: Kind,
    },
    /// The count rose to `refcount`.
    Shared {
        value: Serial,
        refcount: u32,
    },
    /// The count fell to `refcount`, which is not 0.
    Released {
        value: Serial,
        refcount: u32,
    },
    Freed {
        value: Serial,
        kind: Kind,
    },
    /// A write found `original` shared and went to `copy`. A string's elements are its bytes.
    Separated {
        original: Serial,
        copy: Serial,
        kind: Kind,
        elements: u64,
        bytes: u64,
    },
    /// A separation left this reference in both arrays.
    ReferenceCopied {
        reference: Serial,
    },
    /// A slot was wrapped in a new reference, or in PHP 5 its zval got `is_ref`.
    Wrapped {
        reference: Serial,
    },
    /// PHP 5 cleared `is_ref` as the count fell to 1.
    Unwrapped {
        reference: Serial,
    },
    /// The `foreach` by reference on `line` bound its variable to this reference.
    LoopBound {
        reference: Serial,
        line: u32,
    },
    /// An assignment changed the value inside a reference that has `refcount` holders.
    WroteThrough {
        reference: Serial,
        refcount: u32,
    },
    Buffered {
        value: Serial,
    },
    DestructorCalled {
        object: Serial,
    },
    /// Arithmetic on integers gave a float.
    Overflowed,
    /// A run of the collector ended with this return value.
    Collected {
        count: u32,
    },
}

/// A phase of the collector that has just finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Nothing has changed yet: the possible roots are purple.
    Started,
    /// Everything reachable from a root is grey, and its count lacks the holds from inside.
    Marked,
    /// What is held from outside is black with its count restored; the rest is white.
    Scanned,
    /// The whites are gathered as garbage, with their counts restored.
    Gathered,
    Freed,
}

/// The model at rest.
pub trait State {
    /// The line about to run in the innermost user frame; 0 after the end.
    fn line(&self) -> u32;
    /// Everything printed so far.
    fn output(&self) -> &[u8];
    fn root_count(&self) -> u32;
    /// Adds the values to an empty graph, in the shape that the engine's walk gives them.
    fn draw(&self, extent: Extent, graph: &mut Graph);

    /// The whole graph for a person, with what no walk could compare: sizes, and garbage made of arrays alone.
    fn illustrate(&self, graph: &mut Graph) {
        self.draw(Extent::Whole, graph);
    }
}

pub trait Observer {
    /// Called before each statement, and once after the main script's last. `Break` ends the run.
    fn statement(&mut self, state: &dyn State) -> ControlFlow<()>;

    /// Under PHP 5's rules, also called just after each statement, with the line on which it ended.
    fn completed(&mut self, _state: &dyn State) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Whether to record events and report the collector's phases.
    fn wants_events(&self) -> bool {
        false
    }

    /// What happened since the last statement or phase, each with its line. Called just before the next.
    fn events(&mut self, _events: &[(u32, Event)]) {}

    fn phase(&mut self, _phase: Phase, _state: &dyn State) {}
}
