//! Keeps a shader that a browser may yet refuse from spoiling other work: an invalid pipeline voids
//! its whole submission. `Gpu::run` finds the compiles behind each command, and the queue submits
//! together only commands that have the same ones.

use std::ops::Range;
use std::sync::Arc;

use super::compilation::Unconfirmed;
use super::context::Context;
use super::pipelines::Compiled;
use super::pool::Buffer;
use crate::plan::Plan;
use crate::program::Command;

/// Marks the buffers that a plan writes with the unconfirmed compiles behind them, and returns the
/// unconfirmed compiles of each command. The list is empty if no command has any.
pub(super) fn mark(plan: &Plan, compiled: &Compiled, buffers: &[Arc<Buffer>]) -> Vec<Unconfirmed> {
    // Natively a compile succeeds or fails at once.
    if !cfg!(target_family = "wasm") {
        return Vec::new();
    }
    let inputs = &buffers[..plan.inputs.len()];
    if compiled.0.iter().all(|pipeline| matches!(pipeline.compilation.get(), Some(Ok(()))))
        && inputs.iter().all(|buffer| buffer.unconfirmed().is_empty())
    {
        return Vec::new();
    }
    let (mut pipelines, mut all) = (compiled.0.iter(), Vec::new());
    for step in &plan.steps {
        let mut behind = Unconfirmed::default();
        step.reads.iter().for_each(|&slot| behind.add_all(&buffers[slot].unconfirmed()));
        for command in &plan.program.commands[step.commands.clone()] {
            if let Command::Dispatch(_) = command {
                behind.add(&pipelines.next().expect("one for each dispatch").compilation);
            }
        }
        step.writes.iter().for_each(|&slot| buffers[slot].set_unconfirmed(behind.clone()));
        all.resize(step.commands.end, behind);
    }
    all
}

/// The stretches of the open batch that depend on unconfirmed compiles, in order.
#[derive(Default)]
pub(super) struct Isolated(Vec<(Range<usize>, Unconfirmed)>);

impl Isolated {
    /// Notes the compiles behind the batch's nth command, which is its last so far.
    pub fn add(&mut self, n: usize, behind: &Unconfirmed) {
        match self.0.last_mut() {
            Some((commands, same)) if commands.end == n && same == behind => commands.end += 1,
            _ if behind.is_empty() => {}
            _ => self.0.push((n..n + 1, behind.clone())),
        }
    }

    /// Submits each stretch alone, and the commands between the stretches. Returns the position of
    /// the first command that is left to submit.
    pub fn submit(
        &mut self,
        context: &Context,
        mut encode: impl FnMut(Range<usize>) -> wgpu::CommandEncoder,
    ) -> usize {
        let mut submit = |commands| _ = context.queue().submit([encode(commands).finish()]);
        let mut next = 0;
        for (commands, behind) in self.0.drain(..) {
            if next < commands.start {
                submit(next..commands.start);
            }
            next = commands.end;
            context.errors.submit_unconfirmed(context.device(), behind, || submit(commands));
        }
        next
    }
}
