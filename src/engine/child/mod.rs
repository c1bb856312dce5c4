//! The child's side of [`crate::child`]: takes requests, compiles the script, and forks.

mod installation;
mod php5;
mod process;
mod recorder;
mod watchdog;

use std::{
    cell::Cell,
    fs::File,
    io::{self, Write},
    os::{
        fd::{AsFd, AsRawFd},
        unix::net::UnixStream,
    },
    ptr,
};

pub use installation::find_php;
pub use process::{Forked, exit, limit_processor_time};
pub use recorder::finish as finish_recording;
pub use watchdog::Watchdog;

use super::{
    export, globals,
    host::{self, Compiler},
    sys,
};
use crate::{
    child::{self, Error, Request, Trace, limits, wire},
    model::host::{Diagnostic, Failure},
};

type Compile = Option<unsafe extern "C" fn(*mut sys::zend_file_handle, i32) -> *mut sys::zend_op_array>;

thread_local! {
    static EARLIER_COMPILE: Cell<Compile> = const { Cell::new(None) };
}

/// In a child of ours, takes over the compilation of the main script.
pub fn start_request() {
    // SAFETY: reads the configuration. A child is a command-line PHP, which has one thread and one request.
    unsafe {
        let marker = sys::cfg_get_entry(child::MARKER.as_ptr(), child::MARKER.count_bytes());
        if !marker.is_null() {
            EARLIER_COMPILE.set(ptr::replace(&raw mut sys::zend_compile_file, Some(compile_main_script)));
        }
    }
}

/// Returns only on the engine's side.
unsafe extern "C" fn compile_main_script(file: *mut sys::zend_file_handle, kind: i32) -> *mut sys::zend_op_array {
    // SAFETY: puts back what `start_request` took. The engine passes a live handle.
    let file = unsafe {
        sys::zend_compile_file = EARLIER_COMPILE.get();
        &mut *file
    };
    let (caller, request) = next_request().unwrap_or_else(|_| exit(1));
    let error = match export::contain(|| start(&caller, &request, file, kind)) {
        Ok(Ok(main)) => return main,
        Ok(Err(error)) => error,
        Err(panic) => Error::Failed(panic),
    };
    reply(&caller, &wire::encode(&Err::<(), _>(error)))
}

/// Returns in a process that is this request's alone.
fn next_request() -> io::Result<(UnixStream, Request)> {
    process::end_with_parent();
    let caller = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    process::redirect(libc::STDIN_FILENO, &File::open("/dev/null")?)?;
    loop {
        let request: Request = wire::receive(&caller)?;
        let Some(mut worker) = request.keeps_alive.then(Forked::fork).transpose()?.flatten() else {
            return Ok((caller, request));
        };
        let status = worker.wait();
        if !status.success() {
            eprintln!("{status}");
            exit(1);
        }
    }
}

fn start(
    caller: &UnixStream,
    request: &Request,
    file: &mut sys::zend_file_handle,
    kind: i32,
) -> Result<*mut sys::zend_op_array, Error> {
    if request.version != host::VERSION {
        let versions = format!("the child is PHP {}, not {}", host::VERSION, request.version);
        return Err(Error::Failed(format!("{versions}; see zvalscope.php_binary")));
    }
    if let Some(recording) = request.recording {
        recorder::install(recording);
    }
    let earlier_classes = host::class_count();
    let main = compile(request, file, kind)?;

    let failed = |error: io::Error| Error::Failed(format!("cannot start the script: {error}"));
    let mut trace = Trace::default();
    if let Some(recording) = request.recording {
        let (receiver, sender) = UnixStream::pair().map_err(failed)?;
        match Forked::fork().map_err(failed)? {
            None => return recorder::start(recording, sender).map(|()| main).map_err(failed),
            Some(engine) => {
                watchdog::guard(&engine);
                trace = Trace::new(receiver, Box::new(engine)).map_err(failed)?;
            }
        }
    }
    watchdog::report_to(caller.as_raw_fd());
    process::limit_memory();
    // SAFETY: this process replies and exits.
    let mut host = unsafe { Compiler::new(main, file, earlier_classes) };
    reply(caller, &stacker::grow(limits::MODEL_STACK, || child::serve(request, &mut host, trace)))
}

fn reply(mut caller: &UnixStream, message: &[u8]) -> ! {
    exit(caller.write_all(message).is_err().into())
}

/// Compiles the request's source in place of the file's.
fn compile(request: &Request, file: &mut sys::zend_file_handle, kind: i32) -> Result<*mut sys::zend_op_array, Error> {
    let mut warnings = Vec::new();
    // SAFETY: the handle takes over a buffer with the zeros that the scanner reads ahead, and a hold on its name.
    let compiled = host::attempt(&mut warnings, || unsafe {
        let padded = [&request.source[..], &[0; sys::ZEND_MMAP_AHEAD as usize]].concat();
        let layout = std::alloc::Layout::for_value(&padded[..]);
        file.buf = ext_php_rs::alloc::emalloc(layout).cast();
        file.buf.cast::<u8>().copy_from_nonoverlapping(padded.as_ptr(), padded.len());
        file.len = request.source.len();
        if let Some(name) = &request.name {
            let included = &raw mut (*globals::executor()).included_files;
            sys::zend_hash_clean(included);
            let name = export::Value::string(name).into_raw().value.str_;
            let earlier = std::mem::replace(&mut file.opened_path, name);
            drop((!earlier.is_null()).then(|| export::Value::from_string(earlier)));
            sys::zend_hash_add_empty_element(included, name);
        }
        (*globals::compiler()).compiler_options |= sys::ZEND_COMPILE_EXTENDED_STMT;
        if request.is_for_php5 {
            php5::prepare_compiler();
        }
        EARLIER_COMPILE.get().expect("the engine has a compiler")(file, kind)
    });
    let main = compiled.map_err(
        |(Failure::Thrown { message, place, .. } | Failure::Fatal(Diagnostic { message, place, .. }))| Error::Compile {
            message: String::from_utf8_lossy(&message).into(),
            line: place.map_or(0, |(_, line)| line),
        },
    )?;
    // The script can see the last of these. They are printed before its output is recorded.
    for Diagnostic { level, message, place } in warnings {
        let (message, line) = (export::Value::string(message), place.map_or(0, |(_, line)| line));
        // SAFETY: both strings are alive, and the script has had no chance to set a handler.
        unsafe { sys::zend_error_zstr_at(level as i32, (*main).filename, line, message.zval().pointer()) };
    }
    Ok(main)
}
