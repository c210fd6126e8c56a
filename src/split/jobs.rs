//! The entry to splitting after scheduling: sends a job to the way of cutting that its algorithm's
//! pattern allows.

use super::chunks::independent;
use super::{folds, rows, scatters, selections};
use crate::error::Result;
use crate::kernels::{Algorithm, Builder, Job, Pattern};
use crate::program::Command;

/// Appends the commands of a job of any size.
pub(crate) fn emit(builder: &mut Builder<'_>, algorithm: &dyn Algorithm, job: Job) -> Result<()> {
    scatters::for_each_target(builder, job, &|builder, job| {
        let Some(job) = algorithm.normalize(builder, job) else { return Ok(()) };
        match algorithm.traits().pattern {
            Pattern::Map => independent(builder, algorithm, job, &|_| true),
            Pattern::Reduction | Pattern::Product | Pattern::Windows => {
                folds::contract(builder, algorithm, job)
            }
            Pattern::Selection => selections::selection(builder, algorithm, job),
            Pattern::Scan(sweep) => folds::scan(builder, job, sweep.exclusive),
            Pattern::Rows(axis) => rows::whole_rows(builder, algorithm, job, axis),
            Pattern::FoldedRows(kept) => rows::folded_rows(builder, job, kept),
            Pattern::Matrices => rows::whole_matrices(builder, algorithm, job),
            Pattern::Bins => scatters::bins(builder, algorithm, job),
            Pattern::Unknown => algorithm.emit(builder, job),
        }
    })
}

/// Cuts each block copy among the commands from `first` on into parts that a watchdog allows.
pub(crate) fn long_copies(builder: &mut Builder<'_>, first: usize) {
    let profile = builder.device.profile();
    let (commands, most) =
        (&mut builder.program.commands, profile.max_work / (2 * profile.work_per_byte));
    for n in (first..commands.len()).rev() {
        if let Command::Copy { from, to, bytes } = commands[n]
            && bytes > most
        {
            let part = |start: u64| {
                let [from, to] = [from, to].map(|(slot, offset)| (slot, offset + start));
                Command::Copy { from, to, bytes: most.min(bytes - start) }
            };
            commands.splice(n..=n, (0..bytes).step_by(most as usize).map(part));
        }
    }
}
