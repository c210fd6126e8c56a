//! The [`DynArray`] handle, and the helpers with which every operation builds its nodes.

use std::cell::Cell;
use std::sync::Arc;

use super::args::{self, IntoAxis, Private};
use crate::device::Device;
use crate::dtype::{Constant, DType, Scalar};
use crate::error::{Culprit, Error, Result, within_limit};
use crate::graph::{Node, Op, View};
use crate::layout::{Layout, Shape};
use crate::lower::check_limits;
use crate::program::{Check, Effect};
use crate::trace::{Primitive, Type, Views, renamed};

thread_local! {
    /// Whether this thread is inside [`DynArray::undisturbed`].
    static IS_UNDISTURBED: Cell<bool> = const { Cell::new(false) };
}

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

    /// The device that the array lives on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    pub(crate) fn of_node(device: &Device, node: Arc<Node>) -> DynArray {
        DynArray { node, device: device.clone() }
    }

    pub(crate) fn of_view(device: &Device, view: View) -> DynArray {
        let base = view.array().cloned();
        let node = Node::of_view(view);
        if base.is_some_and(|base| node.is_part_of(&base)) {
            device.evaluator().note_part(&node);
        }
        DynArray::of_node(device, node)
    }

    /// The one output of a primitive.
    pub(crate) fn computed(
        device: &Device,
        dtype: DType,
        shape: &[usize],
        primitive: Primitive,
        inputs: impl IntoIterator<Item = View>,
    ) -> DynArray {
        let op = Op::new(primitive, inputs.into_iter().collect(), dtype, Shape::from_slice(shape));
        DynArray::output(device, Arc::new(op), 0)
    }

    /// The one output of a primitive whose algorithms may pass a limit of the device.
    pub(crate) fn computed_within_limits(
        dtype: DType,
        shape: &[usize],
        primitive: Primitive,
        inputs: &[&DynArray],
    ) -> Result<DynArray> {
        let outputs =
            DynArray::several_within_limits(&[Type::new(dtype, shape)], primitive, inputs, false);
        Ok(outputs.map_err(|error| error.about(Culprit::new(dtype, shape)))?.remove(0))
    }

    /// The outputs of a primitive whose algorithms may pass a limit of the device. If the primitive
    /// `is_costly`, reading one output also stores the others that are still in use, so that it runs once.
    pub(crate) fn several_within_limits(
        outputs: &[Type],
        primitive: Primitive,
        inputs: &[&DynArray],
        is_costly: bool,
    ) -> Result<Vec<DynArray>> {
        let (device, inputs): (_, Views<_>) =
            (&inputs[0].device, inputs.iter().map(|x| x.node.view()).collect());
        if outputs[0].count() > 0 {
            let types = renamed(&inputs, |node| Type::new(node.dtype, &node.shape));
            check_limits(&primitive, &types, outputs, device.capabilities())?;
        }
        let op = Arc::new(Op::with_outputs(primitive, inputs, outputs.iter().cloned().collect()));
        let arrays =
            Vec::from_iter((0..outputs.len()).map(|n| DynArray::output(device, op.clone(), n)));
        if is_costly && outputs[0].count() > 0 {
            op.keep_together(arrays.iter().map(|array| &array.node));
        }
        Ok(arrays)
    }

    /// The outputs of a primitive, which have these dtypes and one shape.
    pub(crate) fn computed_together(
        device: &Device,
        dtypes: impl IntoIterator<Item = DType>,
        shape: &[usize],
        primitive: Primitive,
        inputs: impl IntoIterator<Item = View>,
    ) -> Vec<DynArray> {
        let outputs = dtypes.into_iter().map(|dtype| Type::new(dtype, shape)).collect();
        let op = Arc::new(Op::with_outputs(primitive, inputs.into_iter().collect(), outputs));
        (0..op.outputs.len()).map(|n| DynArray::output(device, op.clone(), n)).collect()
    }

    /// The nth output of an operation, which may be checked for NaN or evaluated unasked.
    pub(crate) fn output(device: &Device, op: Arc<Op>, n: usize) -> DynArray {
        let (signature, is_algorithm) = (op.primitive.signature(), op.primitive.is_algorithm());
        let array = DynArray::of_node(device, Node::output(op, n));
        if IS_UNDISTURBED.get() {
            return array;
        }
        let array = if device.capabilities().debug_floats { array.watched() } else { array };
        device.evaluator().note_operation(&array.node, signature, is_algorithm);
        array
    }

    /// Runs `work`, whose new arrays are neither checked for NaN nor evaluated unasked.
    pub(crate) fn undisturbed<T>(work: impl FnOnce() -> T) -> T {
        struct Restore(bool);
        impl Drop for Restore {
            fn drop(&mut self) {
                IS_UNDISTURBED.set(self.0);
            }
        }
        let _restore = Restore(IS_UNDISTURBED.replace(true));
        work()
    }

    /// A primitive of this array and then `others`, whose output has this dtype and this shape.
    pub(crate) fn derived(
        &self,
        primitive: Primitive,
        others: impl IntoIterator<Item = View>,
    ) -> DynArray {
        let inputs = [self.node.view()].into_iter().chain(others);
        DynArray::computed(&self.device, self.dtype(), self.shape(), primitive, inputs)
    }

    /// This array as all of one node, which is how a kernel's table must lie.
    pub(crate) fn as_table(&self) -> View {
        View::whole(self.node.owner(), self.shape())
    }

    /// The `u32` array of the positions in a layout.
    pub(crate) fn iota(device: &Device, layout: Layout) -> DynArray {
        DynArray::of_view(device, View::iota(layout))
    }

    /// This `u32` array, on the condition that it is below `bound`, which is not zero. Otherwise a
    /// read of anything made from it returns the description of an element that is not.
    pub(crate) fn below(
        &self,
        bound: usize,
        describe: impl Fn(u32) -> Error + Send + Sync + 'static,
    ) -> Self {
        self.checked(bound, Effect::Spoils, describe)
    }

    /// As [`below`](Self::below), with the `effect` that a failure has.
    pub(crate) fn checked(
        &self,
        bound: usize,
        effect: Effect,
        describe: impl Fn(u32) -> Error + Send + Sync + 'static,
    ) -> Self {
        let inputs = [self.node.view(), self.number(bound)].into();
        let mut op = Op::new(Primitive::Check, inputs, DType::U32, self.shape().into());
        op.check = Some(Arc::new(Check::new(effect, describe)));
        DynArray::output(&self.device, Arc::new(op), 0)
    }

    /// A `u32` number, as an input beside this array.
    pub(crate) fn number(&self, number: usize) -> View {
        View::constant(Constant::whole(number as i128, DType::U32), self.shape())
    }

    /// Another view of the same elements.
    pub(crate) fn restrided(
        &self,
        change: impl FnOnce(Layout) -> Result<Layout>,
    ) -> Result<DynArray> {
        let View { source, layout } = self.node.view();
        Ok(DynArray::of_view(&self.device, View { source, layout: change(layout)? })
            .marked_as_view_of(self))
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
