//! Ends a job whose model makes no progress, as in a loop that has no statement in it.

use std::{
    os::fd::RawFd,
    sync::atomic::{AtomicI32, AtomicU32, Ordering::Relaxed},
    time::Duration,
};

use super::{Forked, process};
use crate::child::{Error, limits, wire};

const TICK: Duration = Duration::from_millis(250);

// A signal handler reads these, in a process that serves one job.
static CALLER: AtomicI32 = AtomicI32::new(-1);
static ENGINE: AtomicI32 = AtomicI32::new(0);
static LINE: AtomicU32 = AtomicU32::new(0);
static TICKS: AtomicU32 = AtomicU32::new(0);

pub(super) fn report_to(caller: RawFd) {
    CALLER.store(caller, Relaxed);
}

pub(super) fn guard(engine: &Forked) {
    ENGINE.store(engine.id, Relaxed);
}

/// While it lives, the job fails with [`Error::Stalled`] if it works for [`limits::STALL`] without feeding it.
pub struct Watchdog(());

impl Watchdog {
    pub fn start() -> Self {
        TICKS.store(0, Relaxed);
        process::set_work_timer(TICK, tick as extern "C" fn(i32) as libc::sighandler_t);
        Self(())
    }

    /// The statement on `line` is about to run.
    pub fn feed(&self, line: u32) {
        LINE.store(line, Relaxed);
        TICKS.store(0, Relaxed);
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        process::set_work_timer(Duration::ZERO, libc::SIG_IGN);
    }
}

extern "C" fn tick(_: i32) {
    if TICK * TICKS.fetch_add(1, Relaxed) < limits::STALL {
        return;
    }
    let engine = ENGINE.load(Relaxed);
    if engine != 0 {
        process::stop(engine);
    }
    let mut buffer = [0; 32];
    let reply = wire::encode_small(&Err::<(), _>(Error::Stalled { line: LINE.load(Relaxed) }), &mut buffer);
    // SAFETY: the pointer and length are those of one slice.
    let written = unsafe { libc::write(CALLER.load(Relaxed), reply.as_ptr().cast(), reply.len()) };
    process::exit((written < 0).into());
}
