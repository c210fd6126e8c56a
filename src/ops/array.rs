//! The [`DynArray`] handle, and the helpers with which every operation builds its nodes.

use std::sync::Arc;

use super::args::{self, IntoAxis, Private};
use super::reduce::is_tracing;
use crate::device::Device;
use crate::dtype::{Constant, DType, Scalar};
use crate::error::{Error, Result, within_limit};
use crate::expr::Method;
use crate::graph::{Kind, Node, Op, Source, View};
use crate::layout::{Layout, Shape};
use crate::program::Check;

/// An array whose dtype is known at run time.
///
/// Its operations promote mixed dtypes and return errors. [`Array`](crate::Array) is the same
/// thing with a static dtype and operators. Both are lazy values: cloning is cheap, nothing runs
/// until a result is needed, and no array ever sees a write to another.
///
/// ```
/// use wgarray::prelude::*;
///
/// let gpu = Device::new()?;
/// let counts = DynArray::arange(&gpu, 1, 4, 1, DType::U8)?;
/// let halves = counts.multiply(0.5)?;
/// assert_eq!(halves.dtype(), DType::F32);
/// assert!(halves.sum(1).is_err());
/// assert_eq!(Array::<f32>::try_from(halves)?.to_vec()?, [0.5, 1.0, 1.5]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone)]
pub struct DynArray {
    /// First, because a device must be dropped after its buffers.
    pub(crate) node: Arc<Node>,
    pub(crate) device: Device,
}

impl DynArray {
    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.node.dtype
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.node.shape
    }

    /// The number of axes.
    pub fn ndim(&self) -> usize {
        self.node.shape.len()
    }

    /// The number of elements.
    pub fn size(&self) -> u64 {
        self.node.count()
    }

    /// The device that it lives on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The result of an operation.
    pub(crate) fn computed(
        device: &Device,
        dtype: DType,
        shape: &[usize],
        kind: Kind,
        inputs: impl IntoIterator<Item = View>,
    ) -> DynArray {
        DynArray::of_op(device, dtype, shape, Op { kind, inputs: inputs.into_iter().collect() })
    }

    pub(crate) fn of_op(device: &Device, dtype: DType, shape: &[usize], op: Op) -> DynArray {
        let node = Node::pending(dtype, Shape::from_slice(shape), op);
        let array = DynArray { device: device.clone(), node };
        if is_tracing() {
            return array;
        }
        let array = if device.capabilities().debug_floats { array.watched() } else { array };
        crate::eval::relieve(device.evaluator(), &array.node);
        array
    }

    /// Each result of a method, whose dtypes these are.
    pub(crate) fn results(
        device: &Device,
        method: Method,
        inputs: &[View],
        dtypes: &[DType],
        shape: &[usize],
    ) -> Vec<DynArray> {
        let method = Arc::new(method);
        let result = |(n, &dtype)| {
            DynArray::computed(device, dtype, shape, Kind::Core(method.clone(), n), inputs.to_vec())
        };
        dtypes.iter().enumerate().map(result).collect()
    }

    /// The nth result of a method, if no other is wanted.
    pub(crate) fn result(
        &self,
        method: Method,
        n: usize,
        inputs: &[View],
        dtype: DType,
        shape: &[usize],
    ) -> Self {
        let kind = Kind::Core(Arc::new(method), n);
        DynArray::computed(&self.device, dtype, shape, kind, inputs.to_vec())
    }

    pub(crate) fn of_view(device: &Device, dtype: DType, view: View) -> DynArray {
        let shape = view.layout.shape();
        let op = Op { kind: Kind::View, inputs: [view].into_iter().collect() };
        DynArray { device: device.clone(), node: Node::pending(dtype, shape, op) }
    }

    /// The `u32` array of the positions in a layout.
    pub(crate) fn positions(device: &Device, layout: Layout) -> DynArray {
        DynArray::of_view(device, DType::U32, View { source: Source::Positions, layout })
    }

    /// This `u32` array, on the condition that it is below `bound`, which is not zero. Otherwise a
    /// read of anything made from it returns the description of an element that is not.
    pub(crate) fn below(
        &self,
        bound: usize,
        describe: impl Fn(u32) -> Error + Send + Sync + 'static,
    ) -> Self {
        self.beside(Kind::Check(Arc::new(Check::new(describe))), bound)
    }

    /// An operation on this `u32` array and a number.
    pub(crate) fn beside(&self, kind: Kind, number: usize) -> DynArray {
        let number = View::constant(Constant::whole(number as i128, DType::U32), self.shape());
        DynArray::computed(&self.device, DType::U32, self.shape(), kind, [self.node.view(), number])
    }

    /// Another view of the same elements.
    pub(crate) fn restrided(
        &self,
        change: impl FnOnce(Layout) -> Result<Layout>,
    ) -> Result<DynArray> {
        let View { source, layout } = self.node.view();
        Ok(DynArray::of_view(&self.device, self.dtype(), View { source, layout: change(layout)? }))
    }

    /// The lengths of the last two axes.
    pub(crate) fn matrix_shape(&self, op: &'static str) -> Result<[usize; 2]> {
        let refuse =
            || Error::invalid(op, format!("shape {:?} has fewer than 2 axes", self.shape()));
        self.shape().last_chunk().copied().ok_or_else(refuse)
    }

    /// The position of an axis, counted from the end if it is negative.
    pub(crate) fn axis(&self, op: &'static str, axis: impl IntoAxis) -> Result<usize> {
        args::axis(op, axis.signed(Private) as i64, self.ndim())
    }
}

impl AsRef<DynArray> for DynArray {
    fn as_ref(&self) -> &DynArray {
        self
    }
}

pub(crate) fn constant(op: &'static str, scalar: Scalar, dtype: DType) -> Result<Constant> {
    let refuse = || Error::invalid(op, format!("{scalar} is out of range for {dtype}"));
    scalar.to_constant(dtype).ok_or_else(refuse)
}

/// Refuses more elements than `i32` can number.
pub(crate) fn numberable(op: &'static str, count: u64) -> Result<()> {
    within_limit(op, count, "elements to number in int32", i32::MAX as u64)
}

/// The device that all of `arrays` live on.
pub(crate) fn common_device<'a>(
    op: &'static str,
    arrays: impl IntoIterator<Item = &'a DynArray>,
) -> Result<&'a Device> {
    let mut devices = arrays.into_iter().map(DynArray::device);
    let first = devices.next().ok_or_else(|| Error::invalid(op, "needs at least one array"))?;
    match devices.all(|device| device == first) {
        true => Ok(first),
        false => Err(Error::invalid(op, "the arrays are on different devices")),
    }
}
