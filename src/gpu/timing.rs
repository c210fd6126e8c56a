//! Starts and stops the timing of a device's commands for the profiler, which gets their spans.

use super::handle::Gpu;
use super::queue::MAX_COMMANDS;
use super::timestamps::{Span, TimestampQueries};
use crate::error::{Error, Result};

impl Gpu {
    /// Times all the work that is queued from now on.
    pub(crate) fn start_timing(&self) -> Result<()> {
        let refuse = |reason| Err(Error::invalid("profiler", reason));
        if !self.wgpu_device().features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return refuse("the device was opened without the feature TIMESTAMP_QUERY");
        }
        let mut queue = self.0.queue.lock();
        if queue.timestamps.as_ref().is_some_and(TimestampQueries::is_running) {
            return refuse("another one is running on this device");
        }
        queue.submit(self.context());
        let create = || TimestampQueries::new(self.context(), MAX_COMMANDS);
        let queries = queue.timestamps.take().map_or_else(create, Ok)?;
        queue.timestamps.insert(queries).start();
        Ok(())
    }

    /// The future gives what was timed, and the nanoseconds in a tick.
    pub(crate) fn stop_timing(&self) -> impl Future<Output = Result<(Vec<Span>, f64)>> + use<> {
        let mut queue = self.0.queue.lock();
        queue.submit(self.context());
        let spans = queue.timestamps.as_mut().and_then(TimestampQueries::stop);
        let (gpu, pending) = (self.clone(), self.context().errors.pending());
        async move {
            gpu.context().errors.wait_for(pending).await?;
            let spans = spans.map_or(Ok(Vec::new()), |spans| {
                std::mem::replace(&mut *spans.lock(), Ok(Vec::new()))
            })?;
            Ok((spans, gpu.wgpu_queue().get_timestamp_period().into()))
        }
    }
}
