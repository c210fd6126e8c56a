//! Commands between arrays and the application's buffers and textures. `interop` records each copy,
//! and it is submitted here at the end of the open batch.

use std::sync::Arc;

use super::errors::ErrorScope;
use super::handle::Gpu;
use super::pool::{Buffer, READBACK};
use super::transfer::Contents;
use crate::error::{Error, Result};

/// A command on one of our buffers and something of the application's, which wgpu may refuse.
type Exchange<'a> = &'a dyn Fn(&mut wgpu::CommandEncoder, &wgpu::Buffer);

impl Gpu {
    /// Submits the open batch, and lends a buffer to commands that `submit` submits by itself.
    pub(crate) fn lend<T>(
        &self,
        (buffer, deferred): Contents,
        submit: impl FnOnce(&wgpu::Buffer) -> T,
    ) -> Result<T> {
        self.start_queued();
        self.context().errors.check()?;
        let deferred = [buffer.overrun(), deferred];
        self.context().errors.report(&buffer.unconfirmed(), deferred).map(|()| submit(&buffer.raw))
    }

    /// Submits the open batch, ending with a command that reads an array's buffer.
    pub(crate) fn export(
        &self,
        op: &'static str,
        contents: Contents,
        copy: Exchange<'_>,
    ) -> Result<()> {
        self.context().errors.check()?;
        self.context()
            .errors
            .report(&contents.0.unconfirmed(), [contents.0.overrun(), contents.1])?;
        let last = |encoder: &mut _| copy(encoder, &contents.0.raw);
        let submitted = self.0.queue.lock().submit_with(self.context(), Some(&last));
        self.context().errors.check()?;
        submitted.map_err(|error| refused(op, error))
    }

    /// Submits the open batch, ending with a command that fills a new buffer of `bytes`.
    pub(crate) fn import(
        &self,
        op: &'static str,
        bytes: u64,
        copy: Exchange<'_>,
    ) -> Result<Arc<Buffer>> {
        let buffer = self.allocate(bytes)?;
        self.export(op, (buffer.clone(), None), copy).map(|()| buffer)
    }

    /// A buffer that is the application's to keep.
    pub(crate) fn new_buffer(
        &self,
        op: &'static str,
        size: u64,
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer> {
        // The library turns the feature on for some adapters, and a program must not come to need that.
        let may_map_any =
            self.0.application_features.contains(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS);
        let is_mappable =
            usage.intersects(wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::MAP_WRITE);
        if is_mappable && usage != READBACK && !may_map_any {
            let reason = format!("{usage:?} needs the feature MAPPABLE_PRIMARY_BUFFERS");
            return Err(Error::invalid(op, reason));
        }
        let create =
            || self.context().create_buffer("wgarray result", size, usage, ErrorScope::Any);
        self.with_room(create)
            .or_else(|error| self.context().errors.check().and(Err(refused(op, error))))
    }
}

/// The error for wgpu's refusal of an application's object, which leaves the device as it was.
fn refused(op: &'static str, error: Error) -> Error {
    match error {
        Error::Device { cause } => Error::invalid(op, format!("wgpu refused it: {cause}")),
        other => other,
    }
}
