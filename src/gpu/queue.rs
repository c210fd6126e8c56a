//! Gathers the commands of programs and transfers into batches, and submits the batches to wgpu.
//! `Gpu` keeps the one [`Queue`] behind a lock.

use std::collections::VecDeque;
use std::sync::Arc;

use smallvec::SmallVec;
use wgpu::BufferUsages;

use super::checks::{FLAG_BLOCK_BYTES, PendingChecks};
use super::compilation::Unconfirmed;
use super::context::Context;
use super::encode::{Encoder, Launch, Operands, Queued, Workgroups};
use super::errors::ErrorScope;
use super::interrupt::is_interruptible;
use super::isolation::Isolated;
use super::pipelines::Compiled;
use super::pool::Buffer;
use super::receipt::PassCounter;
use super::staging::Staging;
use super::stats::Stats;
use super::timestamps::TimestampQueries;
use crate::dtype::Constant;
use crate::error::Result;
use crate::program::{BINDING_ALIGNMENT, Bound, Check, Command, Dispatch, Program, TuningProfile};

/// A batch is full with this many commands, for which there are timestamps.
pub(super) const MAX_COMMANDS: usize = 1024;
/// A batch is full with this many passes. On Metal, also beneath some browsers, a pass and the copies
/// after it take three of a queue's 4,096 command buffers, and wgpu loses a device that runs out.
const MAX_PASSES: usize = 256;
/// A batch is full with this many kernels that have checks.
const MAX_FLAG_BLOCKS: u64 = 128;
/// A batch is full with this many bytes of parameters.
const PARAMETER_BYTES: usize = 256 << 10;

/// When the commands of a program start, if nothing asks for them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SubmitPolicy {
    /// Commands start once their batch is due, so that the device works while the host goes on.
    Eager,
    /// Commands start once their batch is full, so that a frame is one submission.
    WhenFull,
}

/// What may differ between the runs of a program, beside its buffers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Arguments<'a> {
    /// The value of each variable.
    pub numbers: &'a [Constant],
    pub checks: &'a [Arc<Check>],
    /// If the device may skip the run: a buffer, and where in it the workgroup counts of the
    /// dispatches follow one another.
    pub workgroups: Option<(&'a Buffer, u64)>,
}

/// A program with its pipelines.
#[derive(Clone, Copy)]
pub(super) struct Work<'a> {
    pub program: &'a Program,
    pub compiled: &'a Compiled,
    /// The unconfirmed compiles behind each command. Empty if no command has any.
    pub unconfirmed: &'a [Unconfirmed],
    /// The check of each dispatch that watches its loops. Empty if no dispatch does.
    pub overruns: &'a [Option<Arc<Check>>],
    /// The program may pause, and so be abandoned, ahead of any of its first so many commands.
    pub pausable: usize,
}

/// How many of a program's commands are queued, and how many of those are dispatches.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    commands: usize,
    dispatches: usize,
}

/// A function that encodes the end of a batch, after the batch's own commands.
type Last<'a> = Option<&'a dyn Fn(&mut wgpu::CommandEncoder)>;

/// The open batch, and the submitted batches that may still be running.
pub(super) struct Queue {
    commands: Vec<Queued>,
    isolated: Isolated,
    /// The parameters of the open batch. They are written to `uniforms` at submission, which the
    /// queue orders after all earlier batches.
    parameters: Vec<u8>,
    uniforms: wgpu::Buffer,
    /// Where the kernels of a batch report failed checks. The buffer is zero between batches.
    error_flags: wgpu::Buffer,
    pub checks: PendingChecks,
    /// Bytes moved by the uploads and the eager commands of the open batch.
    bytes: u64,
    /// Bytes of staging memory that the uploads of the open batch hold.
    staging: u64,
    /// Whether the open batch has a `WhenFull` command, and so is likely to be submitted when a
    /// frame ends.
    waits_until_full: bool,
    /// The work in the open batch, which the watchdog limits.
    work: u64,
    passes: usize,
    counter: Option<PassCounter>,
    encoder: Encoder,
    pub timestamps: Option<TimestampQueries>,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    stats: Stats,
}

impl Queue {
    pub fn new(device: &wgpu::Device, profile: &TuningProfile, takes_receipts: bool) -> Queue {
        let buffer = |label, size, usage| {
            let (label, usage) = (Some(label), usage | BufferUsages::COPY_DST);
            let mapped_at_creation = false;
            device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation })
        };
        #[cfg(test)]
        let takes_receipts = takes_receipts || super::encode::KILLS.with_borrow(Option::is_some);
        Queue {
            commands: Vec::new(),
            isolated: Isolated::default(),
            parameters: Vec::new(),
            uniforms: buffer("wgarray parameters", PARAMETER_BYTES as u64, BufferUsages::UNIFORM),
            error_flags: buffer(
                "wgarray failed checks",
                MAX_FLAG_BLOCKS * FLAG_BLOCK_BYTES,
                BufferUsages::STORAGE | BufferUsages::COPY_SRC,
            ),
            checks: PendingChecks::default(),
            bytes: 0,
            staging: 0,
            waits_until_full: false,
            work: 0,
            passes: 0,
            counter: takes_receipts.then(|| PassCounter::new(device)),
            encoder: Encoder::new(profile.cached_bind_groups),
            timestamps: None,
            in_flight: VecDeque::new(),
            stats: Stats::default(),
        }
    }

    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// The number of the open batch. No batch is numbered 0.
    pub fn batch(&self) -> u64 {
        self.stats.submissions + 1
    }

    /// Adds the commands of a program to the open batch, and submits the batch whenever it is full
    /// or due. If the program should pause, returns the progress from which to go on.
    pub fn record(
        &mut self,
        context: &Context,
        Work { program, compiled, unconfirmed, overruns, pausable }: Work<'_>,
        start: Progress,
        buffers: &[Arc<Buffer>],
        arguments: Arguments<'_>,
        policy: SubmitPolicy,
    ) -> Option<Progress> {
        let mut pipelines = compiled.0.iter().enumerate().skip(start.dispatches);
        for (n, command) in program.commands.iter().enumerate().skip(start.commands) {
            if n > start.commands && n < pausable && self.is_behind(context) {
                let dispatches = compiled.0.len() - pipelines.len();
                return Some(Progress { commands: n, dispatches });
            }
            if !self.has_room_for(command, &context.profile) {
                self.submit(context);
            }
            let batch = self.batch();
            let place = |(slot, offset): (usize, u64)| (buffers[slot].used_in(batch), offset);
            let (read, written) = command.traffic();
            let queued = match command {
                Command::Dispatch(dispatch) => {
                    self.stats.dispatches += 1;
                    let (nth, pipeline) = pipelines.next().expect("one for each dispatch");
                    let workgroups = match arguments.workgroups {
                        None => Workgroups::Direct(dispatch.workgroups),
                        Some((counts, start)) => {
                            let at = start + (nth * size_of_val(&dispatch.workgroups)) as u64;
                            Workgroups::Indirect(counts.raw.clone(), at)
                        }
                    };
                    let overrun = overruns.get(nth).cloned().flatten();
                    let bindings = self.bindings(dispatch, buffers, arguments, overrun);
                    Queued::Dispatch(Launch {
                        operands: Operands { layout: pipeline.layout.clone(), bindings },
                        borrows: dispatch
                            .bounds
                            .iter()
                            .any(|bound| buffers[bound.slot].is_borrowed()),
                        pipeline: pipeline.clone(),
                        workgroups,
                        bytes: read + written,
                    })
                }
                &Command::Copy { from, to, bytes } => {
                    self.stats.copies += 1;
                    Queued::Copy { from: place(from), to: place(to), bytes }
                }
                &Command::Clear(slot, bytes) => Queued::Clear(place((slot, 0)).0, bytes),
            };
            if let Some(behind) = unconfirmed.get(n) {
                self.isolated.add(self.commands.len(), behind);
            }
            self.push(queued);
            self.work += command.work(&context.profile);
            self.waits_until_full |= policy == SubmitPolicy::WhenFull;
            if policy == SubmitPolicy::Eager {
                self.bytes += read + written;
                self.submit_if_due(context);
            }
        }
        None
    }

    /// Whether more batches may be running than the host should be ahead by.
    fn is_behind(&self, context: &Context) -> bool {
        self.in_flight.len() > context.profile.batches_in_flight
    }

    /// The oldest batch, if the host should wait for it before it submits more.
    pub fn overdue(&mut self, context: &Context) -> Option<wgpu::SubmissionIndex> {
        self.is_behind(context).then(|| self.in_flight.pop_front())?
    }

    /// Queues a small kernel that is no part of a program. `launch` gets the number of its batch.
    pub fn launch(&mut self, context: &Context, launch: impl FnOnce(u64) -> Launch) {
        if self.is_full() {
            self.submit(context);
        }
        self.stats.dispatches += 1;
        self.push(Queued::Dispatch(launch(self.batch())));
    }

    /// Adds a command to the open batch, and counts the passes that the encoder will begin for it.
    fn push(&mut self, command: Queued) {
        let is_timed = self.timestamps.as_ref().is_some_and(TimestampQueries::is_running);
        let is_in_pass = !is_timed && self.commands.last().and_then(Queued::launch).is_some();
        self.passes += match command {
            Queued::Dispatch(_) => usize::from(!is_in_pass),
            _ => 2 * usize::from(is_timed),
        };
        self.commands.push(command);
    }

    fn is_full(&self) -> bool {
        self.commands.len() >= MAX_COMMANDS || self.passes >= MAX_PASSES
    }

    fn has_room_for(&self, command: &Command, profile: &TuningProfile) -> bool {
        let fits = |dispatch: &Dispatch| {
            self.parameters.len() + size_of_val(&dispatch.parameters[..]) <= PARAMETER_BYTES
                && self.checks.bytes() < self.error_flags.size()
        };
        !self.is_full()
            && self.work.saturating_add(command.work(profile)) <= profile.max_work
            && if let Command::Dispatch(dispatch) = command { fits(dispatch) } else { true }
    }

    /// Stages the parameters of a dispatch, and gives its checks a block of error flags.
    fn bindings(
        &mut self,
        dispatch: &Dispatch,
        buffers: &[Arc<Buffer>],
        Arguments { numbers, checks, .. }: Arguments<'_>,
        overrun: Option<Arc<Check>>,
    ) -> SmallVec<[(wgpu::Buffer, u64, u64); 4]> {
        let (end, bytes) = (self.parameters.len(), bytemuck::cast_slice(&dispatch.parameters));
        let size = bytes.len().next_multiple_of(BINDING_ALIGNMENT as usize);
        self.parameters.extend_from_slice(bytes);
        self.parameters.resize(end + size, 0);
        let (earlier, own) = self.parameters.split_at_mut(end);
        for &(at, variable, word) in &dispatch.variables {
            let word = numbers[variable.index as usize].words[word];
            own[4 * at..][..4].copy_from_slice(&word.to_ne_bytes());
        }
        // The steps of a loop often have the same parameters, and can then share bind groups too.
        if earlier.ends_with(own) {
            self.parameters.truncate(end);
        }
        let start = self.parameters.len() - size;

        let mut bindings = SmallVec::new();
        bindings.push((self.uniforms.clone(), start as u64, size as u64));
        for &Bound { slot, start, end } in &dispatch.bounds {
            bindings.push((buffers[slot].used_in(self.batch()), start, end - start));
        }
        if !dispatch.checks.is_empty() || overrun.is_some() {
            let own = dispatch.checks.iter().map(|&n| checks[n].clone()).chain(overrun);
            let start = self.checks.add_kernel(own.collect());
            bindings.push((self.error_flags.clone(), start, FLAG_BLOCK_BYTES));
        }
        bindings
    }

    /// Queues the copy of a buffer's bytes from `start` on for the host, and returns the number of its batch.
    pub fn stage(
        &mut self,
        context: &Context,
        source: &Buffer,
        start: u64,
        staging: &Staging,
    ) -> u64 {
        if self.is_full() {
            self.submit(context);
        }
        let (from, to) =
            ((source.used_in(self.batch()), start), (staging.buffer.used_in(self.batch()), 0));
        self.push(Queued::Copy { from, to, bytes: staging.bytes });
        self.stats.reads += 1;
        self.batch()
    }

    /// Counts an upload against the open batch.
    pub fn count_upload(&mut self, bytes: u64) {
        self.bytes += bytes;
        self.staging += bytes;
    }

    /// Submits the open batch if it is large enough to start.
    pub fn submit_if_due(&mut self, context: &Context) {
        let profile = &context.profile;
        let factor = if self.waits_until_full { MAX_COMMANDS / profile.submit_commands } else { 1 };
        if self.bytes >= profile.submit_bytes * factor as u64
            || self.staging >= profile.submit_staging_bytes * factor as u64
            || self.commands.len() >= profile.submit_commands * factor
        {
            self.submit(context);
        }
    }

    /// Submits the open batch unless it is empty, and says whether it did.
    pub fn submit(&mut self, context: &Context) -> bool {
        let batch = self.batch();
        _ = self.submit_with(context, None);
        self.batch() > batch
    }

    /// Submits the open batch, ending with `last`. Returns wgpu's error for `last`, if there is
    /// one. The batch runs either way.
    pub fn submit_with(&mut self, context: &Context, last: Last<'_>) -> Result<()> {
        let (checks, errors) = (std::mem::take(&mut self.checks), &context.errors);
        let timed = self.commands.len();
        let error_flags = self.collect_error_flags(context, checks.bytes());
        let mut accepted = Ok(());
        if self.bytes > 0 || !self.commands.is_empty() || last.is_some() {
            if last.is_some() {
                accepted = self.send(context, timed, last);
            }
            // A refused submission has run none of its commands.
            if (last.is_none() || accepted.is_err())
                && let Err(error) = self.send(context, timed, None)
            {
                errors.fail(error);
            }
            self.commands.clear();
            self.parameters.clear();
            (self.bytes, self.staging, self.work, self.passes) = (0, 0, 0, 0);
            self.waits_until_full = false;
            self.stats.submissions += 1;
            context.pool.batch_submitted(self.stats.submissions);
        }
        context.notice_loss();
        if !checks.is_empty() {
            let error_flags = error_flags.map(|copy| copy.map(|copy| copy.map(context)));
            errors.track(Box::pin(checks.resolve(error_flags, errors.unreported.clone())));
        }
        // This wait cannot be interrupted, so it leaves room for `Gpu::pause` to wait first.
        let room = if is_interruptible() { 2 } else { 1 };
        if self.in_flight.len() > room * context.profile.batches_in_flight {
            let submission_index = self.in_flight.pop_front();
            context.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        }
        accepted
    }

    /// Encodes and submits the commands. A profile has only the first `timed` commands.
    fn send(&mut self, context: &Context, timed: usize, last: Last<'_>) -> Result<()> {
        let (wgpu, queue, batch) = (context.device(), context.queue(), self.batch());
        let timing = self
            .timestamps
            .as_ref()
            .and_then(|queries| queries.time_batch(context, self.commands.len()));
        let (index, receipt) = context.guard(ErrorScope::Validation, self.bytes, || {
            if !self.parameters.is_empty() {
                queue.write_buffer(&self.uniforms, 0, &self.parameters);
            }
            let query_set = timing.as_ref().map(|timing| timing.query_set);
            let runs = self.commands.len() + 1;
            let mut receipt = self.counter.as_ref().map(|x| x.start(context, batch, runs));
            let mut encode = |range| {
                self.encoder.encode(wgpu, &self.commands, range, query_set, receipt.as_mut())
            };
            let rest = self.isolated.submit(context, &mut encode);
            let mut encoder = encode(rest..self.commands.len());
            timing.iter().for_each(|timing| timing.collect(&mut encoder));
            last.iter().for_each(|last| last(&mut encoder));
            receipt.iter_mut().for_each(|receipt| receipt.end_copies(&mut encoder));
            (queue.submit([encoder.finish()]), receipt)
        })?;
        self.in_flight.extend(super::version::submission(index));
        receipt.into_iter().for_each(|receipt| receipt.verify(context));
        timing.into_iter().for_each(|timing| timing.report(context, &self.commands[..timed]));
        Ok(())
    }

    /// Ends the open batch by moving its error flags, if it can have any, to a buffer for the host.
    fn collect_error_flags(&mut self, context: &Context, bytes: u64) -> Option<Result<Staging>> {
        let copy = (bytes > 0).then(|| Staging::new(context, bytes))?;
        if let Ok(copy) = &copy {
            let (from, to) =
                ((self.error_flags.clone(), 0), (copy.buffer.used_in(self.batch()), 0));
            self.commands.push(Queued::Copy { from, to, bytes });
        }
        self.commands.push(Queued::Clear(self.error_flags.clone(), bytes));
        Some(copy)
    }
}
