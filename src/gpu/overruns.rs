//! Turns a user's loop that the driver has ended early into an error. `Gpu::run` gives each kernel
//! that watches its loops one more check, and marks the buffers that depend on such a check.

use std::sync::Arc;

use super::pipelines::{Compiled, Pipeline};
use super::pool::Buffer;
use crate::error::Error;
use crate::plan::Plan;
use crate::program::{Check, Command, DeferredError, Effect};

/// A new check for each dispatch that watches its loops. The list is empty if no dispatch does.
pub(super) fn checks(compiled: &Compiled) -> Vec<Option<Arc<Check>>> {
    let check = |pipeline: &Arc<Pipeline>| {
        let label = pipeline.watches_loops.then(|| pipeline.label.clone())?;
        Some(Arc::new(Check::new(Effect::Spoils, move |_| {
            let reason = format!(
                "the loops of `{label}` exceeded 65,535 iterations in one thread, at which this \
                 driver ends them; shorten the loops, or use Mesa 26.2 or later"
            );
            Error::invalid("eval", reason)
        })))
    };
    let is_watched = compiled.0.iter().any(|pipeline| pipeline.watches_loops);
    compiled.0.iter().filter(|_| is_watched).map(check).collect()
}

/// Marks each buffer that a queued plan writes with the deferred error of the `checks` behind it.
/// `all_of` combines several errors into one.
pub(super) fn mark(
    plan: &Plan,
    checks: &[Option<Arc<Check>>],
    buffers: &[Arc<Buffer>],
    all_of: impl Fn(Vec<DeferredError>) -> Option<DeferredError>,
) {
    if checks.is_empty() && buffers.iter().all(|buffer| buffer.overrun().is_none()) {
        return;
    }
    let mut checks = checks.iter();
    for step in &plan.steps {
        let commands = &plan.program.commands[step.commands.clone()];
        let dispatches = commands.iter().filter(|x| matches!(x, Command::Dispatch(_))).count();
        let own = checks.by_ref().take(dispatches).flatten().map(|check| check.error.clone());
        let inherited = step.reads.iter().filter_map(|&slot| buffers[slot].overrun());
        let error = all_of(inherited.chain(own).collect());
        step.writes.iter().for_each(|&slot| buffers[slot].set_overrun(error.clone()));
    }
}
