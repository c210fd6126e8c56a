//! Times the commands of each batch with timestamp queries.

use std::sync::Arc;

use parking_lot::Mutex;

use super::encode::Queued;
use super::queue::MAX_COMMANDS;
use super::staging::Staging;
use super::{ErrorScope, Gpu};
use crate::error::{Error, Result};

/// Two for each command, with those that collect a batch's complaints.
const TIMESTAMPS: u32 = 2 * (MAX_COMMANDS as u32 + 2);

/// One command, with its times in ticks of the device's clock.
pub(crate) struct Span {
    pub name: Arc<str>,
    pub bytes: u64,
    pub ticks: [u64; 2],
}

/// Or why a batch could not be timed.
type Spans = Arc<Mutex<Result<Vec<Span>>>>;

/// It is made once, so that a program can time every frame.
pub(super) struct TimestampQueries {
    query_set: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// Present while it runs.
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
    fn new(gpu: &Gpu) -> Result<TimestampQueries> {
        let (wgpu, label) = (gpu.wgpu_device(), "wgarray timestamps");
        let ty = wgpu::QueryType::Timestamp;
        let descriptor = wgpu::QuerySetDescriptor { label: Some(label), ty, count: TIMESTAMPS };
        let query_set =
            gpu.0.errors.guard(wgpu, ErrorScope::Any, 0, || wgpu.create_query_set(&descriptor))?;
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved =
            gpu.create_buffer(label, 8 * u64::from(TIMESTAMPS), usage, ErrorScope::Memory)?;
        Ok(TimestampQueries { query_set, resolved, spans: None })
    }

    pub fn time_batch(&self, gpu: &Gpu, commands: usize) -> Option<TimedBatch<'_>> {
        let spans = self.spans.clone().filter(|_| commands > 0)?;
        let staging = Staging::new(gpu, 16 * commands as u64);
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

    /// Adds the spans of a submitted batch when its verdict is heard.
    pub fn report(self, gpu: &Gpu, commands: &[Queued]) {
        let describe = |command: &Queued| match command {
            Queued::Dispatch(launch) => (launch.pipeline.label.clone(), launch.bytes),
            Queued::Copy { bytes, .. } => ("block copy".into(), 2 * bytes),
            Queued::Clear(_, bytes) => ("clear".into(), *bytes),
        };
        let commands: Vec<_> = commands.iter().map(describe).collect();
        let (mapped, spans) = (self.staging.map(gpu), self.spans);
        gpu.0.errors.track(Box::pin(async move {
            let record = |mapped: super::Mapped| {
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

impl Gpu {
    /// Times all the work that is queued from now on.
    pub(crate) fn start_timing(&self) -> Result<()> {
        let refuse = |reason| Err(Error::invalid("profiler", reason));
        if !self.wgpu_device().features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return refuse("the device was opened without the feature TIMESTAMP_QUERY");
        }
        let mut queue = self.0.queue.lock();
        if queue.timestamps.as_ref().is_some_and(|timestamps| timestamps.spans.is_some()) {
            return refuse("another one is running on this device");
        }
        queue.submit(self);
        let timestamps = queue.timestamps.take().map_or_else(|| TimestampQueries::new(self), Ok)?;
        queue.timestamps = Some(TimestampQueries {
            spans: Some(Arc::new(Mutex::new(Ok(Vec::new())))),
            ..timestamps
        });
        Ok(())
    }

    /// The future gives what was timed, and the nanoseconds in a tick.
    pub(crate) fn stop_timing(&self) -> impl Future<Output = Result<(Vec<Span>, f64)>> + use<> {
        let mut queue = self.0.queue.lock();
        queue.submit(self);
        let spans = queue.timestamps.as_mut().and_then(|timestamps| timestamps.spans.take());
        let (gpu, pending) = (self.clone(), self.0.errors.pending());
        async move {
            gpu.0.errors.wait_for(pending).await?;
            let take = |spans: Spans| std::mem::replace(&mut *spans.lock(), Ok(Vec::new()));
            let spans = spans.map_or(Ok(Vec::new()), take)?;
            Ok((spans, gpu.wgpu_queue().get_timestamp_period().into()))
        }
    }
}
