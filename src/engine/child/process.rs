//! Forks and limits, for a child PHP. Its process has one thread.

use std::{
    ffi::CStr,
    fs::File,
    io,
    os::{
        fd::{AsRawFd, RawFd},
        unix::process::ExitStatusExt,
    },
    process::ExitStatus,
    ptr,
    time::Duration,
};

use crate::{
    child::{Engine, limits},
    engine::globals,
};

/// A copy of this process, which is killed when this is dropped.
pub struct Forked {
    pub(super) id: libc::pid_t,
    status: Option<ExitStatus>,
}

impl Forked {
    /// `None` in the copy.
    pub fn fork() -> io::Result<Option<Self>> {
        // SAFETY: no other thread exists that could hold a lock.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                end_with_parent();
                // SAFETY: replaces the timer behind `set_time_limit()`, which a fork does not inherit.
                #[cfg(php_execution_timers)]
                unsafe {
                    crate::engine::sys::zend_max_execution_timer_init();
                }
                Ok(None)
            }
            id => Ok(Some(Self { id, status: None })),
        }
    }

    pub fn wait(&mut self) -> ExitStatus {
        *self.status.get_or_insert_with(|| reap(self.id))
    }
}

impl Engine for Forked {
    fn ending(&mut self) -> String {
        let status = self.wait();
        let Some(signal) = status.signal() else { return format!("left without shutting down ({status})") };
        // SAFETY: the description is a static C string.
        format!("crashed ({})", unsafe { CStr::from_ptr(libc::strsignal(signal)) }.to_string_lossy())
    }
}

impl Drop for Forked {
    fn drop(&mut self) {
        if self.status.is_none() {
            stop(self.id);
        }
    }
}

/// Does nothing unless `id` is a child that was not reaped yet. A signal handler may call it.
pub(super) fn stop(id: libc::pid_t) {
    // SAFETY: neither call takes a pointer that is not null.
    if unsafe { libc::waitpid(id, ptr::null_mut(), libc::WNOHANG) == 0 && libc::kill(id, libc::SIGKILL) == 0 } {
        reap(id);
    }
}

fn reap(id: libc::pid_t) -> ExitStatus {
    let mut status = 0;
    // SAFETY: the pointer is to a local.
    while unsafe { libc::waitpid(id, &mut status, 0) } == -1
        && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
    {}
    ExitStatus::from_raw(status)
}

/// Leaves without PHP's shutdown.
pub fn exit(status: i32) -> ! {
    // SAFETY: it has no preconditions.
    unsafe { libc::_exit(status) }
}

pub(super) fn end_with_parent() {
    // SAFETY: it takes no pointer.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
    }
}

pub(super) fn redirect(stream: RawFd, to: &File) -> io::Result<()> {
    // SAFETY: the standard streams belong to no Rust value, and stay open.
    if unsafe { libc::dup2(to.as_raw_fd(), stream) } == -1 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Sends `SIGVTALRM` to `handler` after each `period` of this process's own work. A zero period stops it.
pub(super) fn set_work_timer(period: Duration, handler: libc::sighandler_t) {
    let period = libc::timeval { tv_sec: period.as_secs() as _, tv_usec: period.subsec_micros() as _ };
    // SAFETY: PHP has no use for this signal or timer.
    unsafe {
        libc::signal(libc::SIGVTALRM, handler);
        libc::setitimer(
            libc::ITIMER_VIRTUAL,
            &libc::itimerval { it_interval: period, it_value: period },
            ptr::null_mut(),
        );
    }
}

/// This process is killed by `SIGVTALRM` once it has worked for so long.
pub fn limit_processor_time(limit: Duration) {
    set_work_timer(limit, libc::SIG_DFL);
}

/// `memory_limit` does not see what Rust allocates.
pub(super) fn limit_memory() {
    // SAFETY: reads a field of this thread's globals.
    let Ok(memory_limit) = u64::try_from(unsafe { (*globals::core()).memory_limit }) else { return };
    let bytes = limits::model_memory(memory_limit);
    // SAFETY: the pointer is to a temporary. The call fails only where the limit is lower already.
    unsafe { libc::setrlimit(libc::RLIMIT_DATA, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes }) };
}
