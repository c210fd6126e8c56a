//! Evaluating arrays and getting their elements out.

use std::ops::Range;
use std::sync::Arc;

use super::{DynArray, common_device};
use crate::device::{Device, Pending};
use crate::dtype::{Constant, Element};
use crate::error::{Culprit, Error, Result, located};
use crate::eval::Explanation;
use crate::gpu::{Contents, NativeSend, once_compiled};
use crate::graph::Node;
use crate::layout::{count, length};
use crate::trace::Primitive;

/// A buffer, and the bytes of it that one download copies.
type Part = (Contents, Range<u64>);

impl Device {
    /// Evaluates several arrays together, so that they share kernels and passes over their inputs.
    /// It queues the work and does not wait for it. For a `Vec` of arrays, see [`eval()`].
    ///
    /// ```
    /// # let gpu = wgarray::Device::new()?;
    /// let x = gpu.arange::<f32>(0.0, 1000.0, 1.0).eval()?;
    /// let (low, high, at) = (x.min(..), x.max(..), x.argmax(..));
    /// gpu.eval(&[&low, &high, &at])?; // one pass over x
    /// assert_eq!((low.item()?, high.item()?, at.item()?), (0.0, 999.0, 999));
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[track_caller]
    pub fn eval(&self, arrays: &[&dyn AsRef<DynArray>]) -> Result<()> {
        let arrays = || arrays.iter().map(|array| array.as_ref());
        if arrays().len() > 0 && common_device("eval", arrays())? != self {
            return Err(Error::invalid("eval", "the arrays are on another device"));
        }
        located(self.evaluator().evaluate(arrays().map(|array| &array.node)))
    }
}

/// As [`Device::eval`], for a `Vec` or any other collection of arrays on one device.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array::<i32>(&[1, 2, 3], 3)?;
/// let moments = vec![x.sum(..), (&x * &x).sum(..)];
/// eval(&moments)?; // one pass over x
/// assert_eq!(moments[1].item()?, 14);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[track_caller]
pub fn eval(arrays: impl IntoIterator<Item = impl AsRef<DynArray>>) -> Result<()> {
    let arrays = Vec::from_iter(arrays);
    let Some(first) = arrays.first() else { return Ok(()) };
    first.as_ref().device.eval(&Vec::from_iter(arrays.iter().map(|array| array as _)))
}

impl DynArray {
    /// Queues the work that stores this array on the device, in row-major order, and returns
    /// the array. It does not wait. Reading does this by itself.
    ///
    /// # Errors
    /// When the array is too large, memory runs out or the device has failed.
    #[track_caller]
    pub fn eval(&self) -> Result<DynArray> {
        located(self.device.evaluator().evaluate([&self.node]))?;
        Ok(self.clone())
    }

    /// The kernels that evaluating this array would run now. It runs nothing.
    #[must_use]
    pub fn explain(&self) -> Explanation {
        self.device.evaluator().explain(&self.node)
    }

    #[cfg(test)]
    pub(crate) fn program(&self) -> Result<crate::program::Program> {
        self.device.evaluator().program(&self.node)
    }

    /// Waits for the elements, and returns them as [`from_bytes`](Self::from_bytes) takes them.
    #[cfg(not(target_family = "wasm"))]
    #[track_caller]
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        located(self.device.gpu().block_on(self.elements()))
    }

    /// As `to_bytes`, without blocking the thread.
    pub async fn read_bytes(&self) -> Result<Vec<u8>> {
        self.device.gpu().drive(self.elements()).await
    }

    /// Queues a read of the bytes now, whose result a frame loop can [`poll`](Pending::poll) for.
    pub fn start_read_bytes(&self) -> Pending<Vec<u8>> {
        Pending::on(&self.device, self.elements())
    }

    /// The same array on another device, by way of the host.
    pub fn to_device(&self, device: &Device) -> Pending<DynArray> {
        let (x, target) = (self.clone(), device.clone());
        let bytes = (x.device != target).then(|| self.elements::<u8>());
        Pending::on(&self.device, async move {
            let Some(bytes) = bytes else { return Ok(x) };
            DynArray::from_bytes(&target, &bytes.await?, x.shape(), x.dtype())
        })
    }

    /// The bytes as elements of `T`. As for [`parts`](Self::parts), the caller polls the device.
    pub(crate) fn elements<T: Element>(&self) -> impl Future<Output = Result<Vec<T>>> + use<T> {
        let (dtype, shape, bytes) = (self.dtype(), self.node.shape.clone(), self.node.bytes());
        let refuse = move |_| Error::out_of_memory(bytes).about(Culprit::new(dtype, &shape));
        self.parts(Vec::new(), move |all: &mut Vec<T>, part| {
            let len = usize::try_from(bytes / size_of::<T>() as u64).unwrap_or(usize::MAX);
            all.try_reserve_exact(len - all.len()).map_err(&refuse)?;
            all.extend_from_slice(part);
            Ok(())
        })
    }

    /// Hands each part of the elements in turn to `consume`, with `state`. The evaluation and the
    /// first copy are queued at once. The caller must see to it that the device is polled.
    pub(crate) fn parts<T: Element, S, F: FnMut(&mut S, &[T]) -> Result<()>>(
        &self,
        mut state: S,
        mut consume: F,
    ) -> impl Future<Output = Result<S>> + use<T, S, F> {
        // While this clone lives, nothing overwrites the parts that are still to be copied.
        let (x, device, base) = (self.clone(), self.device.clone(), self.base_to_read_from());
        let request = move |n: u64| {
            let part = match &base {
                Some(base) => x.device.evaluator().evaluate([base]).and_then(|()| x.block(n))?,
                None => x.stretch(n)?,
            };
            let Some((contents, bytes)) = part else { return Ok(None) };
            let len = (bytes.end - bytes.start) as usize;
            let download = x.device.gpu().download(contents, bytes);
            let blame = |error: Error| error.about(Culprit::new(x.dtype(), x.shape()));
            Ok(Some((download.map_err(blame)?, len)))
        };
        let mut next = device.evaluator().lost_write.report().and_then(|()| request(0));
        async move {
            for n in 0.. {
                let Some((mapped, len)) = next? else { break };
                let mapped = mapped.await?;
                next = once_compiled(|| request(n + 1)).await;
                if matches!(next, Ok(Some(_))) {
                    device.gpu().start_queued();
                }
                let elements = bytemuck::checked::try_cast_slice(&mapped.view()[..len]);
                consume(&mut state, elements.map_err(Error::device)?)?;
            }
            Ok(state)
        }
    }

    /// The base of a large view that is better read block by block than stored whole. That is so if
    /// the base is stored already, or is no larger than the view.
    fn base_to_read_from(&self) -> Option<Arc<Node>> {
        let (device, owner) = (self.device.capabilities(), self.node.owner());
        let sizes = device.profile().read_part_bytes + 1..=device.max_buffer_bytes;
        let is_large = sizes.contains(&owner.bytes());
        let op = owner.op().filter(|op| is_large && op.primitive == Primitive::View)?;
        let base = op.inputs[0].array().filter(|_| Arc::ptr_eq(&owner, &self.node))?;
        (base.is_stored() || base.count() <= self.size()).then(|| base.clone())
    }

    /// The nth stretch of the stored array's bytes, if there is one.
    fn stretch(&self, n: u64) -> Result<Option<Part>> {
        let step = self.device.capabilities().profile().read_part_bytes;
        let bytes = n * step..self.node.bytes().min((n + 1) * step);
        Ok(if bytes.is_empty() { None } else { self.stored()?.map(|contents| (contents, bytes)) })
    }

    /// Stores the nth block of this view in row-major order, if there is one. A block is a quarter
    /// of a stretch, since it takes its own buffer and those of two downloads.
    fn block(&self, n: u64) -> Result<Option<Part>> {
        let (shape, profile) = (self.shape(), self.device.capabilities().profile());
        let most = profile.read_part_bytes / 4 / self.dtype().size() as u64;
        let axis = (0..shape.len()).find(|&k| count(&shape[k + 1..]) <= most).unwrap_or(0);
        let rows = (most / count(&shape[axis + 1..])) as usize;
        let blocks = shape[axis].div_ceil(rows) as u64;
        let (start, mut outer) = ((n % blocks) as usize * rows, n / blocks);
        if outer >= count(&shape[..axis]) {
            return Ok(None);
        }
        let block = self.restrided(|mut layout| {
            layout.narrow(axis, start, rows.min(shape[axis] - start));
            for k in (0..axis).rev() {
                layout.narrow(k, (outer % shape[k] as u64) as usize, 1);
                outer /= shape[k] as u64;
            }
            Ok(layout)
        })?;
        Ok(block.stored()?.map(|contents| (contents, 0..block.node.bytes())))
    }

    /// What the device holds of this array, unless the array is empty.
    pub(crate) fn stored(&self) -> Result<Option<Contents>> {
        self.device.evaluator().evaluate([&self.node])?;
        Ok(self.node.owner().contents())
    }
}

/// Makes the result from the counts.
pub(crate) trait Finish<T>: FnOnce(&[usize]) -> Result<T> + NativeSend {}

impl<T, F: FnOnce(&[usize]) -> Result<T> + NativeSend> Finish<T> for F {}

impl<T: 'static> Pending<T> {
    /// `start` gives the counts, as integer arrays of one element, and what to do with them.
    pub(crate) fn counting<F: Finish<T> + 'static>(
        device: &Device,
        start: impl FnOnce() -> Result<(Vec<DynArray>, F)>,
    ) -> Pending<T> {
        let started = start().map(|(counts, finish)| (counts, Box::new(finish) as _));
        Pending::on(device, Pending::count(started))
    }

    async fn count(started: Result<(Vec<DynArray>, Box<dyn Finish<T>>)>) -> Result<T> {
        let (arrays, finish) = started?;
        finish(&counts(&arrays).await?)
    }
}

async fn counts(arrays: &[DynArray]) -> Result<Vec<usize>> {
    if let Some(first) = arrays.first() {
        let nodes = || arrays.iter().map(|array| &array.node);
        once_compiled(|| first.device.evaluator().evaluate(nodes())).await?;
    }
    let mut counts = Vec::new();
    for array in arrays {
        let count = Constant::from_bytes(&array.elements().await?, array.dtype()).to_scalar();
        let count = count.to_integer().unwrap_or(0);
        counts.push(length("count", count.unsigned_abs())?);
    }
    Ok(counts)
}
