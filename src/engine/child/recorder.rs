//! The engine's side: sends its state before each statement.

use std::{
    cell::{Cell, RefCell},
    fs::File,
    io::{self, Write},
    os::unix::{fs::FileExt, net::UnixStream},
};

use super::process;
use crate::{
    child::{Message, Outline, Pacer, Record, Recording, Step, limits, wire},
    engine::{
        edges::unwinding,
        export, globals, host, sys,
        view::{Frame, Str, View, memory},
        walk,
    },
    graph::Extent,
    report::words::number,
    zend::opcode::Opcode,
};

/// How the fatal errors start that come from a limit, which the model does not have.
const LIMIT_ERRORS: [&str; 4] =
    ["Allowed memory size", "Out of memory", "Maximum execution time", "Possible integer overflow in memory"];

/// How many steps pass between two looks for a word from the other side.
const LISTENING_INTERVAL: u64 = 256;

thread_local! {
    static RECORDER: RefCell<Option<Recorder>> = const { RefCell::new(None) };
    /// By opcode number.
    static HAS_RUN: [Cell<bool>; 256] = const { [const { Cell::new(false) }; 256] };
}

struct Recorder {
    socket: UnixStream,
    /// The script's standard output, and how much of it was sent.
    output: File,
    output_sent: u64,
    /// The file of the first statement.
    script: Option<Vec<u8>>,
    pacer: Pacer,
    walker: walk::Walker,
    step: Step,
    buffer: Vec<u8>,
}

/// Hooks the code that is compiled from now on.
pub fn install(recording: Recording) {
    for code in 0..=sys::ZEND_VM_LAST_OPCODE as u8 {
        let is_hooked = match host::opcode(code) {
            Opcode::ExtStmt | Opcode::Return => true,
            Opcode::Hooked | Opcode::HandleException | Opcode::CallTrampoline | Opcode::Unknown => false,
            _ => recording.lists_opcodes,
        };
        if is_hooked {
            // SAFETY: nothing is running, and this process ends with the request.
            unsafe { sys::zend_set_user_opcode_handler(code, Some(before_op)) };
        }
    }
}

pub fn start(recording: Recording, socket: UnixStream) -> io::Result<()> {
    let output = tempfile::tempfile()?;
    process::redirect(libc::STDOUT_FILENO, &output)?;
    process::redirect(libc::STDERR_FILENO, &File::options().write(true).open("/dev/null")?)?;
    RECORDER.set(Some(Recorder {
        socket,
        output,
        output_sent: 0,
        script: None,
        pacer: Pacer::new(recording.pace),
        walker: walk::Walker::default(),
        step: Step::default(),
        buffer: Vec::new(),
    }));
    // SAFETY: the handler only drops the recorder, which is not in use while the script runs.
    unsafe { libc::pthread_atfork(None, None, Some(forget)) };
    Ok(())
}

/// Only one of the script's processes is followed.
extern "C" fn forget() {
    RECORDER.take();
}

/// Sends the last message, if this is the engine's side of a child.
pub fn finish() {
    let opcodes =
        || HAS_RUN.with(|has_run| (0..=255).filter(|&n| has_run[usize::from(n)].get()).map(host::opcode).collect());
    record(|recorder| {
        recorder.read_output()?;
        let end = Message::<()>::End { output: std::mem::take(&mut recorder.step.output), opcodes: opcodes() };
        wire::encode_into(&Record::Ok(end), &mut recorder.buffer);
        Ok(())
    });
    forget();
}

unsafe extern "C" fn before_op(frame: *mut sys::zend_execute_data) -> i32 {
    // SAFETY: the engine passes the running frame, with its opline saved.
    let (frame, op) = unsafe { (Frame::new(frame), &*(*frame).opline) };
    HAS_RUN.with(|has_run| has_run[usize::from(op.opcode)].set(true));
    match host::opcode(op.opcode) {
        Opcode::ExtStmt => record(|recorder| recorder.step(frame, op.lineno)),
        Opcode::Return if ends_main_script(frame) => record(|recorder| recorder.step(frame, 0)),
        _ => {}
    }
    sys::ZEND_USER_OPCODE_DISPATCH as i32
}

fn ends_main_script(frame: Frame<'_>) -> bool {
    frame.previous().is_none()
        && frame.function().is_some_and(|function| function.name().is_none())
        && frame.op_array().is_some_and(|code| frame.position() == Some(code.ops().len() - 1))
}

/// Sends the message that `encode` leaves in the buffer. After a limit, or with no one listening, the script ends.
fn record(encode: impl FnOnce(&mut Recorder) -> Result<(), String>) {
    RECORDER.with_borrow_mut(|recorder| {
        let Some(recorder) = recorder else { return };
        let encoded = limit_error().map_or_else(|| export::contain(|| encode(recorder)).and_then(|done| done), Err);
        if let Err(limit) = &encoded {
            wire::encode_into(&Record::<()>::Err(limit.clone()), &mut recorder.buffer);
        }
        if recorder.socket.write_all(&recorder.buffer).is_err() || encoded.is_err() {
            process::exit(1);
        }
    });
}

fn limit_error() -> Option<String> {
    // SAFETY: the message is null, or lives until the next error.
    let (level, message) = unsafe { ((*globals::core()).last_error_type, (*globals::core()).last_error_message) };
    // SAFETY: as above.
    let message = unsafe { Str::nullable(message) }.filter(|_| level == sys::E_ERROR as i32)?.as_bytes();
    let is_limit = LIMIT_ERRORS.iter().any(|start| message.starts_with(start.as_bytes()));
    is_limit.then(|| String::from_utf8_lossy(message).into())
}

impl Recorder {
    fn step(&mut self, frame: Frame<'_>, line: u32) -> Result<(), String> {
        self.read_output()?;
        unwinding::note_statement(frame);
        if self.pacer.steps().is_multiple_of(LISTENING_INTERVAL)
            && let Ok(passes) = wire::try_receive(&self.socket)
        {
            self.pacer.thin_out(passes);
        }
        let step = &mut self.step;
        step.line = line;
        let file = frame.op_array().and_then(|code| code.file()).map_or(&[][..], |file| file.as_bytes());
        step.is_in_script = self.script.get_or_insert_with(|| file.to_vec()) == file;
        step.root_count = walk::root_count();
        step.extent = self.pacer.advance(Outline {
            line: step.is_in_script.then_some(line),
            variables: frame.symbol_table().map_or_else(|| frame.variables().len(), |table| table.count() as usize),
            memory_usage: memory::usage(),
        });
        step.graph.clear();
        if let Some(extent) = step.extent {
            self.walker.draw(extent, Frame::current(), &mut step.graph);
        }
        if step.extent == Some(Extent::Whole) {
            self.pacer.weigh(&step.graph);
        }
        if step.graph.node_count() > limits::LIVE_VALUES {
            return Err(format!("the script has over {} live values", number(limits::LIVE_VALUES as u64)));
        }
        wire::encode_into(&Record::Ok(Message::Step(&*step)), &mut self.buffer);
        Ok(())
    }

    fn read_output(&mut self) -> Result<(), String> {
        let unreadable = |error| format!("cannot read the script's output: {error}");
        let length = self.output.metadata().map_err(unreadable)?.len();
        if length > limits::OUTPUT_BYTES {
            return Err(limits::too_much_output());
        }
        let start = std::mem::replace(&mut self.output_sent, length);
        self.step.output.resize(length.saturating_sub(start) as usize, 0);
        self.output.read_exact_at(&mut self.step.output, start).map_err(unreadable)
    }
}
