//! Buffers through which bytes reach the host. Reads, checks and timestamps copy into a
//! [`Staging`], and map it to get [`Mapped`] bytes.

use futures_channel::oneshot;

use super::context::Context;
use super::errors::ErrorScope;
use super::pool::Buffer;
use crate::error::{Error, Result};

/// The target of a copy for the host.
pub(super) struct Staging {
    pub buffer: Buffer,
    pub bytes: u64,
}

/// Bytes that the host can read.
pub(crate) struct Mapped {
    view: Option<wgpu::BufferView>,
    buffer: Buffer,
}

impl Staging {
    /// A staging buffer for `bytes`, rounded up to whole words.
    pub fn new(context: &Context, bytes: u64) -> Result<Staging> {
        let bytes = bytes.next_multiple_of(4);
        Ok(Staging { buffer: context.readback(bytes)?, bytes })
    }

    /// Starts to map the buffer. The copy must have been submitted.
    pub fn map(self, context: &Context) -> impl Future<Output = Result<Mapped>> + use<> {
        let (Staging { mut buffer, bytes }, (sender, answer)) = (self, oneshot::channel());
        // If the future is dropped, wgpu's late answer must not meet a later request.
        buffer.reusable = false;
        let asked = context.guard(ErrorScope::None, bytes, || {
            buffer.raw.map_async(wgpu::MapMode::Read, ..bytes, |result| drop(sender.send(result)));
        });
        async move {
            asked?;
            let mapped = answer.await.ok().and_then(Result::ok);
            let view = mapped.and_then(|()| buffer.raw.get_mapped_range(..bytes).ok());
            buffer.reusable = view.is_some();
            match view {
                None => Err(Error::device("a result could not be mapped; the device may be lost")),
                view => Ok(Mapped { view, buffer }),
            }
        }
    }
}

impl Mapped {
    pub fn view(&self) -> &wgpu::BufferView {
        self.view.as_ref().expect("present until dropped")
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        self.view = None;
        self.buffer.raw.unmap();
    }
}
