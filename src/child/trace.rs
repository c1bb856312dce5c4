//! The states that the engine went through, as its side records them and the model's side reads them.

use std::{
    io::{self, BufRead, BufReader, ErrorKind, Read},
    os::unix::net::UnixStream,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::{Error, Pace, limits, wire};
use crate::{
    graph::{Extent, Graph},
    zend::opcode::Opcode,
};

/// How long [`Trace::glance`] waits.
const GLANCE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Recording {
    pub pace: Pace,
    /// Whether [`Message::End`] lists the opcodes that ran.
    pub lists_opcodes: bool,
}

/// The engine at rest, before a statement.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Step {
    /// The line about to run; 0 after the main script's last statement.
    pub line: u32,
    /// Whether that line is the script's own, and not one of included or evaluated code.
    pub is_in_script: bool,
    /// Printed since the previous step.
    pub output: bstr::BString,
    pub root_count: u32,
    /// `None`, with an empty graph, where the [`Pace`] has no use for one.
    pub extent: Option<Extent>,
    pub graph: Graph,
}

/// The sender lends its step, and the receiver owns one.
#[derive(Debug, Serialize, Deserialize)]
pub enum Message<S = Step> {
    Step(S),
    /// Shutdown is over. `output` was printed since the last step.
    End {
        output: bstr::BString,
        opcodes: Vec<Opcode>,
    },
}

/// What goes over the socket: a message, or the limit that the engine or its recorder ran into.
pub type Record<S = Step> = Result<Message<S>, String>;

/// The process that executes the script. Dropping it stops it.
pub trait Engine {
    /// Waits for it, and says how it ended: "was killed by signal 11".
    fn ending(&mut self) -> String;
}

/// The engine's messages, in order.
#[derive(Default)]
pub struct Trace {
    source: Option<(BufReader<UnixStream>, Box<dyn Engine>)>,
    ahead: Option<Result<Message, Error>>,
    buffer: Vec<u8>,
    line: u32,
}

impl Trace {
    pub fn new(socket: UnixStream, engine: Box<dyn Engine>) -> io::Result<Self> {
        socket.set_read_timeout(Some(GLANCE))?;
        Ok(Self { source: Some((BufReader::with_capacity(1 << 16, socket), engine)), ..Self::default() })
    }

    /// Waits for the next message, and leaves it in place.
    pub fn peek(&mut self) -> Result<&Message, Error> {
        let next = self.next().unwrap_or_else(|| Err(Error::Failed("the engine's trace has ended".into())));
        self.ahead.insert(next).as_ref().map_err(Clone::clone)
    }

    /// Asks the engine for graphs only around the first `passes` statements of each line. It notices a little later.
    pub fn thin_out(&mut self, passes: u32) {
        if let Some((socket, _)) = &self.source {
            // An engine that has ended needs no asking.
            let _ = wire::send(socket.get_ref(), &passes);
        }
    }

    /// Fails if what comes next is an error, and the engine is quick to get there.
    pub fn glance(&mut self) -> Result<(), Error> {
        let is_ready = self.source.as_mut().is_some_and(|(socket, _)| socket.fill_buf().is_ok());
        if is_ready { self.peek().map(drop) } else { Ok(()) }
    }
}

/// Gives steps, then one [`Message::End`] or one error.
impl Iterator for Trace {
    type Item = Result<Message, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ahead.is_some() {
            return self.ahead.take();
        }
        let (socket, engine) = self.source.as_mut()?;
        let line = self.line;
        let last = match wire::read(Patient(socket), &mut self.buffer).map(|()| wire::decode::<Record>(&self.buffer)) {
            Ok(Ok(Message::Step(step))) => {
                self.line = step.line;
                return Some(Ok(Message::Step(step)));
            }
            Ok(last) => last.map_err(|limit| Error::Refused { limit, line }),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                let limit = format!("PHP spent over {} s in one statement", limits::SILENCE.as_secs());
                Err(Error::Refused { limit, line })
            }
            Err(_) => Err(Error::Crashed { how: engine.ending(), line }),
        };
        self.source = None;
        Some(last)
    }
}

/// Outlasts the socket's short timeout, up to [`limits::SILENCE`].
struct Patient<'a>(&'a mut BufReader<UnixStream>);

impl Read for Patient<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut deadline = None;
        loop {
            match self.0.read(buffer) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    if Instant::now() > *deadline.get_or_insert_with(|| Instant::now() + limits::SILENCE) {
                        return Err(ErrorKind::WouldBlock.into());
                    }
                }
                result => return result,
            }
        }
    }
}
