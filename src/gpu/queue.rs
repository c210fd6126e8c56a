//! Gathers commands into batches and submits them.

use std::collections::VecDeque;
use std::sync::Arc;

use smallvec::SmallVec;
use wgpu::BufferUsages;

use super::encode::{Encoder, Launch, Operands, Queued};
use super::inquest::{Inquest, WINDOW_BYTES};
use super::pipelines::Compiled;
use super::staging::Staging;
use super::stopwatch::Stopwatch;
use super::{Buffer, Device, Risk, Stats};
use crate::error::Result;
use crate::program::{BINDING_ALIGNMENT, Bound, Command, Dispatch, MAX_WORK, Program};

/// A batch is worth starting unasked once it has this many commands, or moves this many bytes.
const RIPE_COMMANDS: usize = 128;
const RIPE_BYTES: u64 = 64 << 20;
/// Or once its uploads hold this much staging memory, which is freed only when it has run.
const RIPE_STAGING: u64 = 4 << 20;
/// A batch is full with this many commands, or this many kernels that have checks.
pub(super) const MAX_COMMANDS: usize = 1024;
const MAX_WINDOWS: u64 = 128;
/// Past this many unfinished batches, the host waits.
const IN_FLIGHT: usize = 4;
const PARAMETER_BYTES: usize = 256 << 10;

/// When the commands of a program start, if nothing asks for them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    /// Once their batch is ripe, so that the device works while the host goes on.
    Eager,
    /// Once their batch is full, so that a frame is one submission.
    Patient,
}

/// What ends a batch, after its own commands.
type Last<'a> = Option<&'a dyn Fn(&mut wgpu::CommandEncoder)>;

pub(super) struct Queue {
    commands: Vec<Queued>,
    /// Written to `uniforms` at submission, which the queue orders after all earlier batches.
    parameters: Vec<u8>,
    uniforms: wgpu::Buffer,
    /// Where the kernels of a batch report failed checks. It is zero between batches.
    complaints: wgpu::Buffer,
    pub inquest: Inquest,
    /// Moved by the uploads and the eager commands of the open batch.
    bytes: u64,
    /// Those of the uploads alone.
    staging: u64,
    /// Whether it has a patient command, and so is likely to be submitted when a frame ends.
    is_patient: bool,
    work: u64,
    encoder: Encoder,
    pub stopwatch: Option<Stopwatch>,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    stats: Stats,
}

impl Queue {
    pub fn new(device: &wgpu::Device) -> Queue {
        let buffer = |label, size, usage| {
            let (label, usage) = (Some(label), usage | BufferUsages::COPY_DST);
            let mapped_at_creation = false;
            device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation })
        };
        Queue {
            commands: Vec::new(),
            parameters: Vec::new(),
            uniforms: buffer("wgarray parameters", PARAMETER_BYTES as u64, BufferUsages::UNIFORM),
            complaints: buffer(
                "wgarray failed checks",
                MAX_WINDOWS * WINDOW_BYTES,
                BufferUsages::STORAGE | BufferUsages::COPY_SRC,
            ),
            inquest: Inquest::default(),
            bytes: 0,
            staging: 0,
            is_patient: false,
            work: 0,
            encoder: Encoder::new(),
            stopwatch: None,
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

    pub fn record(
        &mut self,
        device: &Device,
        program: &Program,
        compiled: &Compiled,
        buffers: &[Arc<Buffer>],
        pace: Pace,
    ) {
        let mut pipelines = compiled.0.iter();
        for command in &program.commands {
            if !self.has_room_for(command) {
                self.submit(device);
            }
            let batch = self.batch();
            let place = |(slot, offset): (usize, u64)| (buffers[slot].used_in(batch), offset);
            let (read, written) = command.traffic();
            let queued = match command {
                Command::Dispatch(dispatch) => {
                    self.stats.dispatches += 1;
                    let pipeline = pipelines.next().expect("one for each dispatch").clone();
                    let bindings = self.bindings(dispatch, buffers);
                    Queued::Dispatch(Launch {
                        operands: Operands { layout: pipeline.layout.clone(), bindings },
                        borrows: dispatch
                            .bounds
                            .iter()
                            .any(|bound| buffers[bound.slot].is_borrowed()),
                        pipeline,
                        workgroups: dispatch.workgroups,
                        bytes: read + written,
                    })
                }
                &Command::Copy { from, to, bytes } => {
                    self.stats.copies += 1;
                    Queued::Copy { from: place(from), to: place(to), bytes }
                }
                &Command::Clear(slot, bytes) => Queued::Clear(place((slot, 0)).0, bytes),
            };
            self.commands.push(queued);
            self.work += command.work();
            self.is_patient |= pace == Pace::Patient;
            if pace == Pace::Eager {
                self.bytes += read + written;
                self.submit_if_ripe(device);
            }
        }
    }

    fn has_room_for(&self, command: &Command) -> bool {
        let fits = |dispatch: &Dispatch| {
            self.parameters.len() + size_of_val(&dispatch.parameters[..]) <= PARAMETER_BYTES
                && self.inquest.bytes() < self.complaints.size()
        };
        self.commands.len() < MAX_COMMANDS
            && self.work.saturating_add(command.work()) <= MAX_WORK
            && if let Command::Dispatch(dispatch) = command { fits(dispatch) } else { true }
    }

    /// Stages the parameters of a dispatch, and gives its checks a window.
    fn bindings(
        &mut self,
        dispatch: &Dispatch,
        buffers: &[Arc<Buffer>],
    ) -> SmallVec<[(wgpu::Buffer, u64, u64); 4]> {
        let bytes: &[u8] = bytemuck::cast_slice(&dispatch.parameters);
        let size = bytes.len().next_multiple_of(BINDING_ALIGNMENT as usize);
        // The steps of a loop often have the same ones, and can then share bind groups too.
        let last = self.parameters.len().saturating_sub(size);
        if !self.parameters[last..].starts_with(bytes) {
            let end = self.parameters.len() + size;
            self.parameters.extend_from_slice(bytes);
            self.parameters.resize(end, 0);
        }
        let start = self.parameters.len() - size;

        let mut bindings = SmallVec::new();
        bindings.push((self.uniforms.clone(), start as u64, size as u64));
        for &Bound { slot, start, end } in &dispatch.bounds {
            bindings.push((buffers[slot].used_in(self.batch()), start, end - start));
        }
        if !dispatch.checks.is_empty() {
            let start = self.inquest.open_window(&dispatch.checks);
            bindings.push((self.complaints.clone(), start, WINDOW_BYTES));
        }
        bindings
    }

    /// Queues the copy of a buffer's bytes from `start` on for the host, and returns the number of its batch.
    pub fn stage(
        &mut self,
        device: &Device,
        source: &Buffer,
        start: u64,
        staging: &Staging,
    ) -> u64 {
        if self.commands.len() >= MAX_COMMANDS {
            self.submit(device);
        }
        let (from, to) =
            ((source.used_in(self.batch()), start), (staging.buffer.used_in(self.batch()), 0));
        self.commands.push(Queued::Copy { from, to, bytes: staging.bytes });
        self.batch()
    }

    /// Counts an upload against the open batch.
    pub fn account(&mut self, bytes: u64) {
        self.bytes += bytes;
        self.staging += bytes;
    }

    pub fn submit_if_ripe(&mut self, device: &Device) {
        let patience = if self.is_patient { MAX_COMMANDS / RIPE_COMMANDS } else { 1 };
        if self.bytes >= RIPE_BYTES * patience as u64
            || self.staging >= RIPE_STAGING * patience as u64
            || self.commands.len() >= RIPE_COMMANDS * patience
        {
            self.submit(device);
        }
    }

    /// Submits the open batch if it has anything, and says whether it had.
    pub fn submit(&mut self, device: &Device) -> bool {
        let batch = self.batch();
        _ = self.submit_with(device, None);
        self.batch() > batch
    }

    /// Returns wgpu's objection to `last`, if it has one. The batch runs either way.
    pub fn submit_with(&mut self, device: &Device, last: Last<'_>) -> Result<()> {
        let (inquest, health) = (std::mem::take(&mut self.inquest), &device.0.health);
        let timed = self.commands.len();
        let complaints = self.collect_complaints(device, inquest.bytes());
        let mut accepted = Ok(());
        if self.bytes > 0 || !self.commands.is_empty() || last.is_some() {
            if last.is_some() {
                accepted = self.send(device, timed, last);
            }
            // A refused submission has run none of its commands.
            if (last.is_none() || accepted.is_err())
                && let Err(error) = self.send(device, timed, None)
            {
                health.fail(error);
            }
            self.commands.clear();
            self.parameters.clear();
            (self.bytes, self.staging, self.work, self.is_patient) = (0, 0, 0, false);
            self.stats.submissions += 1;
            device.0.pool.batch_submitted(self.stats.submissions);
        }
        if !inquest.is_empty() {
            let complaints = complaints.map(|copy| copy.map(|copy| copy.map(device)));
            health.expect(Box::pin(inquest.conclude(complaints, health.news.clone())));
        }
        if self.in_flight.len() > IN_FLIGHT {
            let submission_index = self.in_flight.pop_front();
            device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        }
        accepted
    }

    /// A profile has only the first `timed` commands.
    fn send(&mut self, device: &Device, timed: usize, last: Last<'_>) -> Result<()> {
        let (wgpu, queue) = (device.wgpu_device(), device.wgpu_queue());
        let lap = self.stopwatch.as_ref().and_then(|watch| watch.lap(device, self.commands.len()));
        let index = device.0.health.guard(wgpu, Risk::Any, self.bytes, || {
            if !self.parameters.is_empty() {
                queue.write_buffer(&self.uniforms, 0, &self.parameters);
            }
            let clock = lap.as_ref().map(|lap| lap.clock);
            let mut encoder = self.encoder.encode(wgpu, &self.commands, clock);
            lap.iter().for_each(|lap| lap.collect(&mut encoder));
            last.iter().for_each(|last| last(&mut encoder));
            queue.submit([encoder.finish()])
        })?;
        self.in_flight.extend(index);
        lap.into_iter().for_each(|lap| lap.report(device, &self.commands[..timed]));
        Ok(())
    }

    /// Ends the open batch by moving its complaints, if it can have any, to a buffer for the host.
    fn collect_complaints(&mut self, device: &Device, bytes: u64) -> Option<Result<Staging>> {
        let copy = (bytes > 0).then(|| Staging::new(device, bytes))?;
        if let Ok(copy) = &copy {
            let (from, to) = ((self.complaints.clone(), 0), (copy.buffer.used_in(self.batch()), 0));
            self.commands.push(Queued::Copy { from, to, bytes });
        }
        self.commands.push(Queued::Clear(self.complaints.clone(), bytes));
        Some(copy)
    }
}
