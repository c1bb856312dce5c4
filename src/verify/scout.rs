//! Finds out early that a script will pass a limit.
//!
//! The model alone is far faster than the comparison, and it has no side effects. So once a run has taken a while, a
//! copy of the process goes ahead without comparing, and an endless loop is refused in the time that this takes.

use std::{
    ops::ControlFlow,
    os::unix::{net::UnixStream, process::ExitStatusExt},
    time::{Duration, Instant},
};

use super::lockstep::check_limits;
use crate::{
    child::{Error, limits, wire},
    engine::child::{Forked, exit, limit_processor_time},
    model::observer::State,
};

const PATIENCE: Duration = Duration::from_millis(300);

pub enum Scout {
    Waiting {
        since: Instant,
    },
    /// This process is the copy.
    Ahead {
        steps: u64,
        home: UnixStream,
    },
    Back(Result<(), Error>),
}

impl Scout {
    pub fn new() -> Self {
        Self::Waiting { since: Instant::now() }
    }

    /// Called before each statement, when `steps` were compared. `Break` if the script is to be refused.
    pub fn is_ahead(&mut self, state: &dyn State, steps: u64) -> ControlFlow<(), bool> {
        let line = state.line();
        match self {
            Self::Waiting { since } if since.elapsed() > PATIENCE => {
                // Without a scout the same limits are reached later.
                *self = Self::set_out(line, steps).unwrap_or(Self::Back(Ok(())));
            }
            Self::Ahead { steps, home } => {
                *steps += 1;
                if let Err(refusal) = check_limits(state, *steps) {
                    exit(wire::send(&*home, &refusal).is_err().into());
                }
            }
            _ => {}
        }
        match self {
            Self::Back(Err(_)) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(matches!(self, Self::Ahead { .. })),
        }
    }

    fn set_out(line: u32, steps: u64) -> std::io::Result<Self> {
        let (news, home) = UnixStream::pair()?;
        let Some(mut copy) = Forked::fork()? else {
            limit_processor_time(limits::MODEL_TIME);
            return Ok(Self::Ahead { steps, home });
        };
        drop(home);
        if copy.wait().signal() == Some(libc::SIGVTALRM) {
            let limit = format!("the script runs on for over {} s, perhaps without end", limits::MODEL_TIME.as_secs());
            return Ok(Self::Back(Err(Error::Refused { limit, line })));
        }
        Ok(Self::Back(wire::receive(news).map_or(Ok(()), Err)))
    }

    pub fn finish(self) -> Result<(), Error> {
        if let Self::Back(found) = &self { found.clone() } else { Ok(()) }
    }
}

/// However the model ends, the copy must not go on to answer the caller.
impl Drop for Scout {
    fn drop(&mut self) {
        if let Self::Ahead { .. } = self {
            exit(0);
        }
    }
}
