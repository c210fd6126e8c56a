//! Times the commands of each batch with timestamp queries. The queue hands in its batches, and the
//! profiler gets a [`Span`] for each command.

use std::sync::Arc;

use parking_lot::Mutex;

use super::context::Context;
use super::encode::Queued;
use super::errors::ErrorScope;
use super::staging::{Mapped, Staging};
use crate::error::Result;

/// One command, with its times in ticks of the device's clock.
pub(crate) struct Span {
    pub name: Arc<str>,
    pub bytes: u64,
    pub ticks: [u64; 2],
}

/// The spans of a running profiler, or why a batch could not be timed.
pub(super) type Spans = Arc<Mutex<Result<Vec<Span>>>>;

/// A device's query set and the buffer that it resolves to. Both are made once, so that a program
/// can time every frame.
pub(super) struct TimestampQueries {
    query_set: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// The spans so far, while a profiler runs.
    spans: Option<Spans>,
}

/// The timing of one batch.
pub(super) struct TimedBatch<'a> {
    pub query_set: &'a wgpu::QuerySet,
    resolved: &'a wgpu::Buffer,
    spans: Spans,
    staging: Staging,
}

impl TimestampQueries {
    pub fn new(context: &Context, max_commands: usize) -> Result<TimestampQueries> {
        // Two timestamps for each command, including the two commands that collect error flags.
        let count = 2 * (max_commands as u32 + 2);
        let (wgpu, label) = (context.device(), "wgarray timestamps");
        let ty = wgpu::QueryType::Timestamp;
        let descriptor = wgpu::QuerySetDescriptor { label: Some(label), ty, count };
        let query_set = context.guard(ErrorScope::Any, 0, || wgpu.create_query_set(&descriptor))?;
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved =
            context.create_buffer(label, 8 * u64::from(count), usage, ErrorScope::Memory)?;
        Ok(TimestampQueries { query_set, resolved, spans: None })
    }

    pub fn is_running(&self) -> bool {
        self.spans.is_some()
    }

    pub fn start(&mut self) {
        self.spans = Some(Arc::new(Mutex::new(Ok(Vec::new()))));
    }

    /// Returns the spans, which are complete once the batches submitted so far have reported.
    pub fn stop(&mut self) -> Option<Spans> {
        self.spans.take()
    }

    /// The timing of a batch of this many commands, if a profiler is running.
    pub fn time_batch(&self, context: &Context, commands: usize) -> Option<TimedBatch<'_>> {
        let spans = self.spans.clone().filter(|_| commands > 0)?;
        let staging = Staging::new(context, 16 * commands as u64);
        let staging = staging.map_err(|error| *spans.lock() = Err(error)).ok()?;
        Some(TimedBatch { query_set: &self.query_set, resolved: &self.resolved, spans, staging })
    }
}

impl TimedBatch<'_> {
    pub fn collect(&self, encoder: &mut wgpu::CommandEncoder) {
        let Staging { buffer, bytes } = &self.staging;
        encoder.resolve_query_set(self.query_set, 0..*bytes as u32 / 8, self.resolved, 0);
        encoder.copy_buffer_to_buffer(self.resolved, 0, &buffer.raw, 0, *bytes);
    }

    /// Adds the spans of a submitted batch once the timestamps have reached the host.
    pub fn report(self, context: &Context, commands: &[Queued]) {
        let describe = |command: &Queued| match command {
            Queued::Dispatch(launch) => (launch.pipeline.label.clone(), launch.bytes),
            Queued::Copy { bytes, .. } => ("block copy".into(), 2 * bytes),
            Queued::Clear(_, bytes) => ("clear".into(), *bytes),
        };
        let commands: Vec<_> = commands.iter().map(describe).collect();
        let (mapped, spans) = (self.staging.map(context), self.spans);
        context.errors.track(Box::pin(async move {
            let record = |mapped: Mapped| {
                let ticks = mapped.view().chunks(16).map(bytemuck::pod_read_unaligned);
                let span = |((name, bytes), ticks)| Span { name, bytes, ticks };
                if let Ok(spans) = &mut *spans.lock() {
                    spans.extend(commands.into_iter().zip(ticks).map(span));
                }
            };
            mapped.await.map(record).err()
        }));
    }
}
