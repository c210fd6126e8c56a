//! Slices whose length the host knows, and whose start only the device does.

use crate::dtype::{DType, Scalar};
use crate::error::{Error, Result, within_limit};
use crate::expr::Function;
use crate::graph::View;
use crate::layout::{Axis, Layout, Shape};
use crate::ops::operand::Form;
use crate::ops::{DynArray, DynOperand, IntoAxis, common_device};
use crate::program::Effect;
use crate::trace::{Primitive, Selection};

/// Slices that start at a position given at run time. `start` is an integer array with no axes or a
/// plain integer, and a negative one counts from the end. Unlike JAX, these never move a slice to
/// make it fit: one that passes an end of the axis is an error when a result is read.
impl DynArray {
    /// The `len` subarrays from `start` on, along an axis. It fuses into what follows it.
    ///
    /// # Errors
    /// When `start` is not one integer, or the axis is shorter than `len`.
    #[doc(alias = "dynamic_slice_in_dim", alias = "narrow")]
    pub fn dynamic_slice<'a>(
        &self,
        start: impl Into<DynOperand<'a>>,
        len: usize,
        axis: impl IntoAxis,
    ) -> Result<DynArray> {
        let op = "dynamic_slice";
        let slice =
            DynamicSlice::new(op, self, start.into(), len, self.axis(op, axis)?, Effect::Spoils)?;
        let part =
            self.selected(View::of(&self.node), slice.selection, [&slice.start], &slice.shape);
        Ok(part.marked_as_view_of(self))
    }

    /// Replaces the subarrays from `start` on, along an axis, by `value`. The slice is as long as
    /// `value` is there, or 1 if `value` lacks the axis; along the others, `value` is broadcast. As
    /// with [`assign`](Self::assign), it is cast to this dtype, and only this handle changes.
    ///
    /// # Errors
    /// When `start` is not one integer, or `value` does not fit the shape.
    #[doc(alias = "dynamic_update_slice", alias = "dynamic_update_slice_in_dim")]
    #[doc(alias = "slice_update", alias = "slice_scatter")]
    #[track_caller]
    pub fn dynamic_assign<'a, 'b>(
        &mut self,
        start: impl Into<DynOperand<'a>>,
        value: impl Into<DynOperand<'b>>,
        axis: impl IntoAxis,
    ) -> Result<()> {
        let (op, was_unused_view) = ("dynamic_assign", self.node.is_unused_view());
        let (axis, value) = (self.axis(op, axis)?, self.operand(op, value.into())?);
        let len = value.shape().iter().nth_back(self.ndim() - 1 - axis).map_or(1, |&len| len);
        let slice = DynamicSlice::new(op, self, start.into(), len, axis, Effect::GuardsWrite)?;
        let value = value.fitted(op, &slice.shape)?;
        let result = self.scattered(slice.selection, None, &[slice.start], &value)?;
        self.finish_write(result, was_unused_view);
        Ok(())
    }
}

struct DynamicSlice {
    /// A selection with one index, whose axis runs through the places where the slice fits.
    selection: Selection,
    /// The checked `u32` index.
    start: DynArray,
    shape: Shape,
}

impl DynamicSlice {
    fn new(
        op: &'static str,
        x: &DynArray,
        start: DynOperand<'_>,
        len: usize,
        axis: usize,
        effect: Effect,
    ) -> Result<DynamicSlice> {
        let whole = x.shape()[axis];
        within_limit(op, whole as u64, "elements along an indexed axis", i32::MAX as u64)?;
        let misfit = move |from: &str| {
            let slice = format!("a slice of length {len}{from}");
            Error::invalid(op, format!("{slice} does not fit axis {axis} of length {whole}"))
        };
        let places = 1 + whole.checked_sub(len).ok_or_else(|| misfit(""))?;
        let describe = move |bits: u32| match bits as i32 {
            i32::MIN | i32::MAX => misfit(" that starts at or past the limits of int32"),
            start => misfit(&format!(" that starts at {start}")),
        };
        let mut bits = one_index(op, x, start)?.cast(DType::U32);
        if len > 1 {
            // A negative start too near the end is caught while the error can still name it.
            bits = bits.checked((1 - len as i32) as u32 as usize, effect, describe);
        }
        let start = bits.derived(Primitive::Elementwise(Function::FromEnd), [bits.number(whole)]);
        let start = start.checked(places, effect, describe);

        let mut layout = Layout::dense(x.shape());
        let stride = layout.axes[axis].stride;
        layout.narrow(axis, 0, len);
        let shape = layout.shape();
        layout.axes.insert(0, Axis::new(places, stride));
        let selection =
            Selection { layout, picked: 0..0, is_guarded: effect == Effect::GuardsWrite };
        Ok(DynamicSlice { selection, start, shape })
    }
}

/// `start` as an `i32` array with no axes, on the device of `x`.
fn one_index(op: &'static str, x: &DynArray, start: DynOperand<'_>) -> Result<DynArray> {
    let given = match start.0 {
        Form::Array(start) if start.ndim() == 0 => {
            common_device(op, [x, &start])?;
            return start.as_indices(op);
        }
        Form::Scalar(Scalar::Int(start)) => {
            let nearest = start.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
            return DynArray::full(&x.device, [], nearest, DType::I32);
        }
        Form::Array(start) => format!("an array of shape {:?}", start.shape()),
        Form::Scalar(start) => start.to_string(),
    };
    Err(Error::invalid(op, format!("the start must be one integer, not {given}")))
}
