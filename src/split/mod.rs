//! All cutting of work that is too large for a binding, a 32-bit counter or a driver's watchdog.
//!
//! Most work is cut after scheduling: `plan` hands each job to [`emit`], which runs the same algorithm
//! on chunks of narrowed layouts, so that no template knows of chunks. Where a read depends on the
//! data, the chunks must be known to the scheduler, which counts their bindings. So `lower` calls
//! [`gather`], [`search`] and [`sort`], which put a result together from each chunk of a table.

mod chunks;
mod folds;
mod jobs;
mod merge;
mod rows;
mod scatters;
mod selections;
mod tables;
#[cfg(test)]
mod tests;

pub(crate) use jobs::{emit, long_copies};
pub(crate) use merge::sort;
pub(crate) use tables::{gather, search};
