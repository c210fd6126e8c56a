//! Results whose shape depends on the elements of an array.

use std::fmt;

use super::DynArray;
use crate::dtype::Constant;
use crate::error::Result;
use crate::eval::evaluate;
use crate::gpu::{BoxFuture, NativeSend, Wait};
use crate::layout::length;

/// A result whose shape the device must first count. Only the count comes back to the host, and the
/// result is lazy like any other. Call [`wait`](Self::wait), or `.await` it.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array(&[3, -1, 4, -1, 5], 5)?;
/// let positive = x.get(s![x.greater(0)]).wait()?; // or `.await?`
/// assert_eq!(positive.to_vec()?, [3, 4, 5]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[must_use = "nothing is counted until this is waited for"]
pub struct Pending<T>(Result<(Vec<DynArray>, Box<dyn Finish<T>>)>);

/// Makes the result from the counts.
pub(super) trait Finish<T>: FnOnce(&[usize]) -> Result<T> + NativeSend {}

impl<T, F: FnOnce(&[usize]) -> Result<T> + NativeSend> Finish<T> for F {}

impl<T: 'static> Pending<T> {
    /// `start` gives the counts, as integer arrays of one element, and what to do with them.
    pub(super) fn new<F: Finish<T> + 'static>(
        start: impl FnOnce() -> Result<(Vec<DynArray>, F)>,
    ) -> Pending<T> {
        Pending(start().map(|(counts, finish)| (counts, Box::new(finish) as _)))
    }

    /// Waits for the count, and returns the result.
    ///
    /// # Errors
    /// For a mistake in the arguments, and for anything that a read can fail by.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait(self) -> Result<T> {
        pollster::block_on(self.finish(Wait::Block))
    }

    /// The same, with `convert` applied to the result.
    pub fn map<U: 'static>(self, convert: fn(T) -> U) -> Pending<U> {
        Pending::new(|| {
            let (counts, finish) = self.0?;
            Ok((counts, move |counts: &[usize]| finish(counts).map(convert)))
        })
    }

    async fn finish(self, wait: Wait) -> Result<T> {
        let (arrays, finish) = self.0?;
        if let Some(first) = arrays.first() {
            evaluate(&first.device, arrays.iter().map(|array| &array.node))?;
        }
        let mut counts = Vec::new();
        for array in &arrays {
            let read = |bytes: &[u8]| Constant::from_bytes(bytes, array.dtype()).to_scalar();
            let count = array.with_bytes(wait, read).await?.to_integer().unwrap_or(0);
            counts.push(length("count", count.unsigned_abs())?);
        }
        finish(&counts)
    }
}

impl<T: 'static> IntoFuture for Pending<T> {
    type Output = Result<T>;
    type IntoFuture = BoxFuture<Result<T>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.finish(Wait::Yield))
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Pending")
    }
}
