//! Gathers commands into batches and submits them.

use std::collections::VecDeque;
use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;

use wgpu::BufferUsages;

use super::inquest::{Inquest, WINDOW_BYTES};
use super::pipelines::{Pipeline, Pipelines};
use super::{Buffer, Device, Risk, Stats};
use crate::error::Result;
use crate::program::{Command, Program};

/// A batch is submitted unasked when it has this many commands, or moves this many bytes.
const BATCH_COMMANDS: usize = 128;
const BATCH_BYTES: u64 = 64 << 20;
/// Past this many unfinished batches, the host waits.
const IN_FLIGHT: usize = 4;
const PARAMETER_BYTES: usize = 256 << 10;
/// The largest alignment that a device may ask of a uniform binding.
const PARAMETER_ALIGNMENT: usize = 256;

pub(super) enum Queued {
    Dispatch(Launch),
    Copy { from: (wgpu::Buffer, u64), to: (wgpu::Buffer, u64), bytes: u64 },
    Clear(wgpu::Buffer, u64),
}

pub(super) struct Launch {
    pipeline: Arc<Pipeline>,
    /// Each binding's buffer, offset and size, starting with the parameters.
    bindings: Vec<(wgpu::Buffer, u64, u64)>,
    workgroups: [u32; 3],
}

pub(super) struct Queue {
    pipelines: Pipelines,
    commands: Vec<Queued>,
    /// Written to `uniforms` at submission, which the queue orders after all earlier batches.
    parameters: Vec<u8>,
    uniforms: wgpu::Buffer,
    /// Where the kernels of a batch report failed checks. It is zero between batches.
    complaints: wgpu::Buffer,
    pub inquest: Inquest,
    /// Moved by the open batch, its uploads included.
    bytes: u64,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    stats: Stats,
}

impl Queue {
    pub fn new(device: &wgpu::Device, cache_capacity: NonZeroUsize) -> Queue {
        let buffer = |label, size, usage| {
            let (label, usage) = (Some(label), usage | BufferUsages::COPY_DST);
            let mapped_at_creation = false;
            device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation })
        };
        Queue {
            pipelines: Pipelines::new(cache_capacity),
            commands: Vec::new(),
            parameters: Vec::new(),
            uniforms: buffer("wgarray parameters", PARAMETER_BYTES as u64, BufferUsages::UNIFORM),
            complaints: buffer(
                "wgarray complaints",
                BATCH_COMMANDS as u64 * WINDOW_BYTES,
                BufferUsages::STORAGE | BufferUsages::COPY_SRC,
            ),
            inquest: Inquest::default(),
            bytes: 0,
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

    /// Queues every command of a program or, if one of its pipelines fails, none.
    pub fn record(
        &mut self,
        device: &Device,
        program: &Program,
        buffers: &[Arc<Buffer>],
    ) -> Result<()> {
        let mut pipelines = VecDeque::new();
        for command in &program.commands {
            if let Command::Dispatch(dispatch) = command {
                pipelines.push_back(self.pipelines.get(device, &dispatch.key, &mut self.stats)?);
            }
        }
        for command in &program.commands {
            let queued = match command {
                Command::Dispatch(dispatch) => {
                    self.stats.dispatches += 1;
                    let mut bindings = vec![self.stage_parameters(device, &dispatch.parameters)];
                    bindings.extend(
                        dispatch
                            .slots
                            .iter()
                            .map(|&(slot, bytes)| (buffers[slot].used_in(self.batch()), 0, bytes)),
                    );
                    if !dispatch.checks.is_empty() {
                        let start = self.inquest.open_window(&dispatch.checks);
                        bindings.push((self.complaints.clone(), start, WINDOW_BYTES));
                    }
                    let pipeline = pipelines.pop_front().expect("one for each dispatch");
                    Queued::Dispatch(Launch { pipeline, bindings, workgroups: dispatch.workgroups })
                }
                &Command::Copy { from, to, bytes } => {
                    self.stats.copies += 1;
                    let place =
                        |(slot, offset): (usize, _)| (buffers[slot].used_in(self.batch()), offset);
                    Queued::Copy { from: place(from), to: place(to), bytes }
                }
                &Command::Clear(slot, bytes) => {
                    Queued::Clear(buffers[slot].used_in(self.batch()), bytes)
                }
            };
            self.push(queued);
            let (read, written) = command.traffic();
            self.account(device, read + written);
        }
        Ok(())
    }

    pub fn push(&mut self, command: Queued) {
        self.commands.push(command);
    }

    /// Counts `bytes` against the open batch, and submits it if it is full.
    pub fn account(&mut self, device: &Device, bytes: u64) {
        self.bytes += bytes;
        if self.bytes >= BATCH_BYTES || self.commands.len() >= BATCH_COMMANDS {
            self.submit(device);
        }
    }

    fn stage_parameters(&mut self, device: &Device, words: &[u32]) -> (wgpu::Buffer, u64, u64) {
        let size = size_of_val(words).next_multiple_of(PARAMETER_ALIGNMENT);
        if self.parameters.len() + size > PARAMETER_BYTES {
            self.submit(device);
        }
        let offset = self.parameters.len();
        self.parameters.extend_from_slice(bytemuck::cast_slice(words));
        self.parameters.resize(offset + size, 0);
        (self.uniforms.clone(), offset as u64, size as u64)
    }

    /// Ends the open batch by moving its complaints, if it can have any, to a buffer for the host.
    fn collect_complaints(&mut self, device: &Device, bytes: u64) -> Option<wgpu::Buffer> {
        let copy = (bytes > 0).then(|| device.0.pool.readback(device, bytes))?;
        let copy = copy.map_err(|error| device.0.health.fail(error)).ok()?;
        self.push(Queued::Copy {
            from: (self.complaints.clone(), 0),
            to: (copy.clone(), 0),
            bytes,
        });
        self.push(Queued::Clear(self.complaints.clone(), bytes));
        Some(copy)
    }

    /// Submits the open batch, if it has anything. Returns the latest submission.
    pub fn submit(&mut self, device: &Device) -> Option<wgpu::SubmissionIndex> {
        let inquest = std::mem::take(&mut self.inquest);
        let complaints = self.collect_complaints(device, inquest.bytes());
        if self.bytes > 0 || !self.commands.is_empty() {
            let (wgpu, queue) = (device.wgpu_device(), device.wgpu_queue());
            let submitted = device.0.health.guard(wgpu, Risk::Any, self.bytes, || {
                if !self.parameters.is_empty() {
                    queue.write_buffer(&self.uniforms, 0, &self.parameters);
                }
                queue.submit([encode(wgpu, &self.commands)])
            });
            match submitted {
                Ok(index) => self.in_flight.extend(index),
                Err(error) => device.0.health.fail(error),
            }
            self.commands.clear();
            self.parameters.clear();
            self.bytes = 0;
            self.stats.submissions += 1;
            device.0.pool.batch_submitted(self.stats.submissions);
        }
        if !inquest.is_empty() {
            let (health, pool) = (&device.0.health, device.0.pool.clone());
            let conclude = || inquest.conclude(complaints, pool, health.news.clone());
            match health.guard(device.wgpu_device(), Risk::None, 0, conclude) {
                Ok(verdict) => health.expect(Box::pin(verdict)),
                Err(error) => health.fail(error),
            }
        }
        if self.in_flight.len() > IN_FLIGHT {
            let submission_index = self.in_flight.pop_front();
            device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        }
        self.in_flight.back().cloned()
    }
}

pub(super) fn encode(device: &wgpu::Device, commands: &[Queued]) -> wgpu::CommandBuffer {
    let label = Some("wgarray");
    let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
    let mut pass = None;
    for command in commands {
        match command {
            Queued::Copy { from, to, bytes } => {
                pass = None;
                encoder.copy_buffer_to_buffer(&from.0, from.1, &to.0, to.1, *bytes);
            }
            Queued::Clear(buffer, bytes) => {
                pass = None;
                encoder.clear_buffer(buffer, 0, Some(*bytes));
            }
            Queued::Dispatch(launch) => {
                let descriptor = wgpu::ComputePassDescriptor { label, timestamp_writes: None };
                let begin = || encoder.begin_compute_pass(&descriptor).forget_lifetime();
                launch.encode(device, pass.get_or_insert_with(begin));
            }
        }
    }
    drop(pass);
    encoder.finish()
}

impl Launch {
    fn encode(&self, device: &wgpu::Device, pass: &mut wgpu::ComputePass<'_>) {
        let entries: Vec<_> = (self.bindings.iter().zip(0..))
            .map(|(&(ref buffer, offset, size), binding)| {
                let range = wgpu::BufferBinding { buffer, offset, size: NonZeroU64::new(size) };
                wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(range) }
            })
            .collect();
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("wgarray operands"),
            layout: &self.pipeline.layout,
            entries: &entries,
        });
        pass.set_pipeline(&self.pipeline.raw);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(self.workgroups[0], self.workgroups[1], self.workgroups[2]);
    }
}
