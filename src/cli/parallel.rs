//! Many jobs on all cores, with a progress bar on a terminal.

use std::{
    collections::BTreeMap,
    num::NonZero,
    ops::ControlFlow,
    sync::{
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc,
    },
    thread,
};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use crate::child::{Php, Runner};

/// Does the jobs `0..count`, and hands their results to `consume` in that order, until it fails or breaks.
/// For `keeps_alive`, see [`Php::runner`].
pub fn for_each<T: Send>(
    php: &Php,
    count: usize,
    keeps_alive: bool,
    job: impl Fn(&mut Runner<'_>, usize) -> T + Sync,
    mut consume: impl FnMut(usize, T, &ProgressBar) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let progress = if count > 1 { ProgressBar::new(count as u64) } else { ProgressBar::hidden() };
    let progress = progress.with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")?);
    let (next, job) = (&AtomicUsize::new(0), &job);
    let consumed = thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get).min(count) {
            let sender = sender.clone();
            scope.spawn(move || {
                let mut runner = php.runner(keeps_alive);
                let indexes = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
                indexes
                    .take_while(|&index| index < count)
                    .try_for_each(|index| sender.send((index, job(&mut runner, index))))
            });
        }
        drop(sender);
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, result) in receiver {
            progress.inc(1);
            early.insert(index, result);
            while let Some(result) = early.remove(&due) {
                if consume(due, result, &progress)?.is_break() {
                    return Ok(());
                }
                due += 1;
            }
        }
        Ok(())
    });
    progress.finish_and_clear();
    consumed
}
