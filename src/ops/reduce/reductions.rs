//! Reductions over any set of axes.

use crate::dtype::{Constant, DType, Kind, Policy};
use crate::error::{Error, Result, within_limit};
use crate::expr::{Operator, Reducer};
use crate::graph::View;
use crate::layout::{Shape, count, sorted_by_key};
use crate::ops::{Axes, DynArray};
use crate::trace::{Fold, Primitive};

/// Reductions. They take `..`, an axis or a list of axes; see [`Axes`] and [`keep`](crate::keep).
impl DynArray {
    /// The sum. Narrow integers and `bool` give 32 bits, and a total that does not fit them is an
    /// error when a result is read. Floats are added in blocks and trees, so that rounding error
    /// grows slowly; `f16` in `f32`.
    pub fn sum(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.total("sum", axes.into())
    }

    /// The sum of the elements as `dtype`, such as a wider one. Integers wrap.
    pub fn sum_as(&self, axes: impl Into<Axes>, dtype: DType) -> Result<DynArray> {
        self.over("sum", axes, |over| over.fold(Reducer::Sum, &self.cast(dtype)))
    }

    /// The product, in the dtype of a sum. Integers wrap. Floats carry their exponent apart, so only
    /// the whole product can overflow or vanish.
    pub fn prod(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.over("prod", axes, |over| over.fold(Reducer::Product, &self.accumulable()))
    }

    /// The smallest element, or NaN if there is one. It is an error if there are no elements.
    pub fn min(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.extreme("min", Reducer::Min, axes.into())
    }

    /// The largest element, or NaN if there is one. It is an error if there are no elements.
    pub fn max(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.extreme("max", Reducer::Max, axes.into())
    }

    /// Whether every element is nonzero.
    pub fn all(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.over("all", axes, |over| over.fold(Reducer::Min, &self.cast(DType::Bool)))
    }

    /// Whether any element is nonzero.
    pub fn any(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.over("any", axes, |over| over.fold(Reducer::Max, &self.cast(DType::Bool)))
    }

    /// How many elements are nonzero, as `i32`.
    pub fn count_nonzero(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        let flags = self.cast(DType::Bool).cast(DType::I32);
        self.over("count_nonzero", axes, |over| over.countable()?.fold(Reducer::Sum, &flags))
    }

    /// The position of the first largest element, or of the first NaN, as `i32`. Over several
    /// axes, positions count through them in row-major order.
    pub fn argmax(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.over("argmax", axes, |over| over.position(Fold::ArgMax, self))
    }

    /// The position of the first smallest element, counted as for [`argmax`](Self::argmax).
    pub fn argmin(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.over("argmin", axes, |over| over.position(Fold::ArgMin, self))
    }

    pub(crate) fn total(&self, op: &'static str, axes: Axes) -> Result<DynArray> {
        let dtype = Policy::Gpu.sum(self.dtype());
        self.over(op, axes, |over| match self.may_overflow(over.count()) {
            true => over.fold(Reducer::Sum, &self.cast(dtype.in_64_bits()))?.fitting(op, dtype),
            false => over.fold(Reducer::Sum, &self.cast(dtype)),
        })
    }

    pub(crate) fn extreme(
        &self,
        op: &'static str,
        reducer: Reducer,
        axes: Axes,
    ) -> Result<DynArray> {
        self.over(op, axes, |over| over.nonempty()?.fold(reducer, self))
    }

    pub(crate) fn widened(&self) -> DynArray {
        self.cast(self.dtype().widened())
    }

    pub(crate) fn in_whole_words(&self) -> DynArray {
        self.cast(self.dtype().in_whole_words())
    }

    /// The elements in the dtype of their sum.
    pub(crate) fn accumulable(&self) -> DynArray {
        self.cast(Policy::Gpu.sum(self.dtype()))
    }

    /// The elements as the floats to compute in, and the dtype of the result.
    pub(crate) fn as_real(&self, op: &'static str) -> Result<(DynArray, DType)> {
        match self.dtype().at_least(Kind::Float) {
            dtype if dtype.kind() == Kind::Complex => Err(Error::DType { op, dtype }),
            dtype => Ok((self.cast(dtype.widened()), dtype)),
        }
    }

    /// How many elements of this mask are true, in an integer that is wide enough.
    pub(crate) fn count_along(&self, axes: Axes) -> Result<DynArray> {
        self.sum_as(axes, if self.size() > i32::MAX as u64 { DType::I64 } else { DType::I32 })
    }

    /// Finds a bad axis under the name that the user called.
    pub(crate) fn known_axes(&self, op: &'static str, axes: impl Into<Axes>) -> Result<Axes> {
        let axes = axes.into();
        axes.resolve(op, self.ndim()).map(|_| axes)
    }

    pub(super) fn over(
        &self,
        op: &'static str,
        axes: impl Into<Axes>,
        compute: impl FnOnce(&Over) -> Result<DynArray>,
    ) -> Result<DynArray> {
        let over = Over::new(op, self.shape(), &axes.into())?;
        Ok(over.finished(compute(&over)?))
    }
}

/// Refuses an operator unless an accumulator for each of 256 threads fits in workgroup memory.
pub(crate) fn check_item(op: &'static str, operator: &Operator) -> Result<()> {
    let widest = operator.combine.result_dtypes().map(DType::size).max().unwrap_or(0).min(8);
    let bytes = operator.combine.result_dtypes().map(|dtype| dtype.size().max(widest) as u64);
    within_limit(op, bytes.sum::<u64>(), "bytes in an accumulator", 64)
}

/// The axes of one reduction, with the reduced ones moved to the end.
pub(crate) struct Over {
    op: &'static str,
    order: Shape,
    shape: Shape,
    kept: usize,
    keeps_axes: bool,
}

impl Over {
    pub fn new(op: &'static str, shape: &[usize], axes: &Axes) -> Result<Over> {
        let reduced = axes.resolve(op, shape.len())?;
        let order = sorted_by_key(0..shape.len(), |axis| reduced.contains(&axis).into());
        let (kept, shape) =
            (shape.len() - reduced.len(), order.iter().map(|&axis| shape[axis]).collect());
        Ok(Over { op, order, shape, kept, keeps_axes: axes.keep })
    }

    /// Puts the reduced axes back, if they are to be kept. Doing this last of all leaves sibling
    /// reductions with one shape.
    pub fn finished(&self, result: DynArray) -> DynArray {
        if self.keeps_axes { result.reshaped(&self.result_shape()) } else { result }
    }

    pub fn result_shape(&self) -> Shape {
        let kept = self.kept_shape();
        if !self.keeps_axes {
            return kept.into();
        }
        let mut shape = Shape::from_elem(1, self.order.len());
        self.order.iter().zip(kept).for_each(|(&axis, &len)| shape[axis] = len);
        shape
    }

    /// The shape of the axes that are not reduced.
    pub(super) fn kept_shape(&self) -> &[usize] {
        &self.shape[..self.kept]
    }

    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// Reduces `fields`, which have one shape. `neutral` has an array with no axes for each.
    pub fn apply(
        &self,
        fields: &[DynArray],
        fold: Fold,
        neutral: &[DynArray],
    ) -> Result<Vec<DynArray>> {
        if let Fold::Custom(operator) = &fold {
            check_item(self.op, operator)?;
        }
        let shape = self.kept_shape();
        if self.count() == 0 {
            return neutral.iter().map(|field| field.broadcast_to(shape)).collect();
        }
        let (inputs, dtypes) =
            (fields.iter().map(|x| self.input(x)), fields.iter().map(DynArray::dtype));
        Ok(DynArray::computed_together(
            fields[0].device(),
            dtypes,
            shape,
            Primitive::Reduce(fold),
            inputs,
        ))
    }

    /// Elements in each fold.
    pub fn count(&self) -> u64 {
        count(&self.shape[self.kept..])
    }

    fn nonempty(&self) -> Result<&Over> {
        let Some(k) = (self.kept..self.shape.len()).find(|&k| self.shape[k] == 0) else {
            return Ok(self);
        };
        Err(Error::invalid(
            self.op,
            format!("axis {} has no elements to choose from", self.order[k]),
        ))
    }

    fn countable(&self) -> Result<&Over> {
        crate::ops::numberable(self.op, self.count())?;
        Ok(self)
    }

    /// An array with the reduced axes last.
    pub(super) fn input(&self, x: &DynArray) -> View {
        let view = x.node.view();
        View { layout: view.layout.permute(&self.order), ..view }
    }

    /// A built-in reduction, whose result is `if_empty` where there are no elements.
    fn reduce(&self, fold: Fold, x: &DynArray, if_empty: Constant) -> DynArray {
        let shape = self.kept_shape();
        match self.count() {
            0 => DynArray::of_view(x.device(), View::constant(if_empty, shape)),
            _ => DynArray::computed(
                x.device(),
                if_empty.dtype,
                shape,
                Primitive::Reduce(fold),
                [self.input(x)],
            ),
        }
    }

    pub(crate) fn fold(&self, reducer: Reducer, x: &DynArray) -> Result<DynArray> {
        Ok(self.reduce(reducer.into(), x, reducer.identity(x.dtype())))
    }

    fn position(&self, fold: Fold, x: &DynArray) -> Result<DynArray> {
        Ok(self.nonempty()?.countable()?.reduce(fold, x, Constant::whole(0, DType::I32)))
    }
}
