//! The primitives: what an operation means, with nothing about how it is computed.

use std::hash::BuildHasher;
use std::mem::discriminant;
use std::ops::Range;
use std::sync::Arc;

use foldhash::fast::FixedState;
use smallvec::SmallVec;

use super::factorization::Factorization;
use crate::expr::{Function, Invocation, Operator, Reducer, Sweep};
use crate::layout::{Axis, Layout, Shape};

/// A position that no array has. [`Primitive::Place`] and [`Primitive::Bincount`] skip it.
pub(crate) const NOWHERE: u32 = u32::MAX;

/// What an equation computes. Unless a variant says otherwise, it has one output, and its inputs
/// have the shape of that output. Dtypes are promoted and indices are checked already. No output is
/// empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Primitive {
    /// The input itself.
    View,
    /// The input itself, which is stored and never fused into its readers.
    Materialize,
    Elementwise(Function),
    /// The bytes of the input, a whole array, as elements of another size.
    Bitcast,
    /// The first input, of `u32`. The check fails wherever that input is not below the second.
    Check,

    /// The inputs have the axes of the outputs, and then the axes that are folded away.
    Reduce(Fold),
    /// Each element folded with all before it along an axis. A segmented scan has a last input of
    /// `bool`, and starts afresh at each element where that input is true. There, an exclusive
    /// scan has the result of the segment before.
    Scan {
        fold: Fold,
        sweep: Sweep,
        is_segmented: bool,
    },
    /// The last input, in the stable order of the first along an axis. NaN is the largest key.
    Sort {
        axis: usize,
        descending: bool,
    },
    /// The first k elements in the stable descending order along an axis, and their `i32`
    /// positions. The outputs have length k along the axis.
    TopK {
        axis: usize,
    },
    /// Order statistics of the first input. Each other input has `u32` ranks, and gives an output
    /// with the elements of those ranks. The first input has the axes of the ranks, and then the
    /// axes to choose among. NaN is the largest element. Among equal zeros or NaNs, any may be
    /// chosen.
    Select,
    /// The `i32` place of each element of the second input in the first, a whole sorted vector.
    Search {
        after_equals: bool,
    },
    /// The sums of the products of two inputs. Both have an axis for each of these groups, of length
    /// 1 where the group says so. The summed axes are the last, and the output lacks them.
    Contract(SmallVec<[AxisGroup; 8]>),
    /// The linear convolution of two inputs of any shapes, from these indices on. There may be
    /// leading axes that have no index, along which the inputs broadcast.
    Convolve(Shape, ConvolveMethod, ZeroTaps),
    Fourier(Arc<Fourier>),
    /// A factorisation or a solver. Each input and output has a shape of its own.
    Factorize(Factorization),

    /// The selected elements of the first input. The other inputs are the selection's indices.
    Gather(Arc<Selection>),
    /// The first input, moved this far along each axis and extended to the output's shape. A roll is
    /// a move that wraps. The second input, if there is one, is the border's constant.
    Pad(SmallVec<[i64; 4]>, Border),
    /// The inputs, one after another along this axis.
    Concat(usize),
    /// The first input, with the second at the positions of the layout.
    Update(Box<Layout>),
    /// The first input, with the second combined into the selected elements. The
    /// other inputs are the selection's indices, none of which has a negative stride. With no
    /// combiner, the last update of an element wins.
    Scatter(Arc<Selection>, Option<Combiner>),
    /// The vector with each element of the second input at its `u32` position in the first. The
    /// inputs have a shape of their own, and the positions name each element of the output once.
    /// With a third input, they may leave elements out, which are then that input's.
    Place,
    /// The vector of how often each `u32` occurs in the input, as `i32`.
    Bincount,

    /// A user's elementwise routine, with an output for each result. The first inputs are its tables.
    Call(Arc<Invocation>),
    /// A user's whole kernel, in this grid of workgroups. Each input has a shape of its own.
    Raw(Arc<Invocation>, [u32; 3]),

    // These occur only in a function that is being transformed, and are never planned.
    /// The input itself, with a derivative of zero.
    StopGradient,
    /// The first input, with the derivatives of the second.
    Surrogate,
    /// A function with a rule of its own for its derivative. Each input and output has its own shape.
    Subroutine,
    /// The tangents of a subroutine's outputs, which can only be transposed. The inputs are those of
    /// the subroutine, then any of its outputs that the rule takes, and then the tangents of its inputs.
    SubroutineTangent,
}

/// How a scatter combines the updates of one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Combiner {
    /// With the same bits on each run.
    Repeatable(Reducer),
    /// By a sum whose order may vary between runs.
    UnorderedSum,
}

impl Combiner {
    pub fn reducer(self) -> Reducer {
        if let Combiner::Repeatable(reducer) = self { reducer } else { Reducer::Sum }
    }
}

impl Primitive {
    /// The name by which a user knows the operation. A view has none.
    pub fn name(&self) -> Option<&str> {
        use Primitive::*;
        Some(match self {
            View | Materialize => return None,
            Elementwise(function) => function.name(),
            Bitcast => "reinterpret",
            Check | Gather(_) => "take",
            Reduce(Fold::Sum) => "sum",
            Reduce(Fold::Product) => "prod",
            Reduce(Fold::Min) => "min",
            Reduce(Fold::Max) => "max",
            Reduce(Fold::ArgMin) => "argmin",
            Reduce(Fold::ArgMax) => "argmax",
            Reduce(Fold::SquaredDeviations) => "var",
            Reduce(Fold::Custom(_)) => "reduce",
            Scan { fold: Fold::Sum, .. } => "cumulative_sum",
            Scan { fold: Fold::Product, .. } => "cumulative_prod",
            Scan { .. } => "scan",
            Sort { .. } => "sort",
            TopK { .. } => "top_k",
            Select => "median, quantile or partition",
            Search { .. } => "searchsorted",
            Contract(_) => "matmul",
            Convolve(..) => "convolve",
            Fourier(_) => "fft",
            Factorize(how) => how.name(),
            Pad(..) => "pad or roll",
            Concat(_) => "concat",
            Update(_) | Scatter(_, None) => "assign",
            Scatter(..) => "scatter",
            Place => "a mask",
            Bincount => "bincount",
            Call(call) | Raw(call, _) => &call.routine.name,
            StopGradient => "stop_gradient",
            Surrogate => "a norm, interp or gradient",
            Subroutine | SubroutineTangent => "a checkpoint or a custom rule",
        })
    }

    /// Whether the primitive needs a kernel of its own kind, in which each result takes many
    /// elements, unlike a map or a copy.
    pub fn is_algorithm(&self) -> bool {
        use Primitive::*;
        matches!(
            self,
            Reduce(_)
                | Scan { .. }
                | Sort { .. }
                | TopK { .. }
                | Select
                | Contract(_)
                | Convolve(..)
                | Fourier(_)
                | Factorize(_)
                | Scatter(..)
                | Bincount
                | Raw(..)
        )
    }

    /// How many of the first inputs are read at computed positions, and so are whole arrays.
    pub fn tables(&self) -> usize {
        match self {
            Primitive::Gather(_)
            | Primitive::Pad(..)
            | Primitive::Search { .. }
            | Primitive::Bitcast => 1,
            Primitive::Call(call) => call.routine.tables.len(),
            _ => 0,
        }
    }

    /// Whether a reader can have a part of the result without the whole being stored.
    pub fn is_computable_in_parts(&self) -> bool {
        use Primitive::*;
        matches!(
            self,
            View | Elementwise(_) | Check | Call(_) | Gather(_) | Reduce(_) | Contract(_)
        )
    }

    /// A hash that leaves out shapes and indices, so that one line of a loop has the same signature
    /// in every step.
    pub fn signature(&self) -> u32 {
        let function = if let Primitive::Elementwise(f) = self { Some(*f) } else { None };
        let fold = if let Primitive::Reduce(fold) = self { Some(discriminant(fold)) } else { None };
        FixedState::default().hash_one((discriminant(self), function, fold)) as u32
    }
}

/// What a reduction or a scan computes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fold {
    Sum,
    Product,
    Min,
    Max,
    /// The `i32` position of the first largest element, or of the first NaN. Only for reductions.
    ArgMax,
    /// The `i32` position of the first smallest element, or of the first NaN. Only for reductions.
    ArgMin,
    /// The sum of the squared distances of the first input from its mean, each times the second input,
    /// which has the output's dtype. That weight is one positive constant, or 0 where the first input is
    /// a 0 that is left out. Only for reductions.
    SquaredDeviations,
    /// A user's operator, with an input and an output for each of its fields.
    Custom(Arc<Operator>),
}

impl From<Reducer> for Fold {
    fn from(reducer: Reducer) -> Fold {
        match reducer {
            Reducer::Sum => Fold::Sum,
            Reducer::Product => Fold::Product,
            Reducer::Min => Fold::Min,
            Reducer::Max => Fold::Max,
        }
    }
}

/// How to compute a convolution, as SciPy's `method` says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConvolveMethod {
    /// Direct sums for floats. Integers go the cheaper way, and are always exact.
    #[default]
    Auto,
    /// Each result is the sum of its own products, so a NaN or a huge element spoils no others.
    Direct,
    /// Fourier transforms, for floats only. They are faster from a thousand taps or so, but errors are
    /// relative to the largest result, and a NaN, an infinity or an overflow spreads to all.
    Fft,
}

/// What a direct convolution does with the zeros among its taps. The taps are the input with fewer
/// elements, or the second input if both have as many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ZeroTaps {
    /// They are multiplied, and so give NaN where they meet a NaN or an infinity.
    Multiplied,
    Skipped,
}

/// The part that an axis plays in a contraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AxisGroup {
    /// Both inputs and the output have the axis.
    Batch,
    /// The second input has length 1 along the axis.
    Rows,
    /// The first input has length 1 along the axis.
    Columns,
    /// The output lacks the axis.
    Summed,
}

/// What lies beyond the ends of an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Border {
    Constant,
    Edge,
    Wrap,
    Reflect,
    Symmetric,
}

/// The elements of an array that some `u32` index arrays select.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Selection {
    /// Row-major positions in the array. The layout has an axis for each index array to move along,
    /// and then the axes of the selected elements.
    pub layout: Layout,
    /// The axes of the selected elements that the index arrays broadcast to.
    pub picked: Range<usize>,
    /// Whether a scatter to these elements writes nothing at all if any index is out of range.
    pub is_guarded: bool,
}

impl Selection {
    pub fn new(layout: Layout, picked: Range<usize>) -> Selection {
        Selection { layout, picked, is_guarded: false }
    }

    /// The elements, of `shape`, that have their own index along each axis of `source` but `axes`.
    pub fn along(
        source: &[usize],
        axes: impl Iterator<Item = usize>,
        shape: &[usize],
    ) -> Selection {
        let mut layout = Layout::dense(source);
        for (n, axis) in axes.enumerate() {
            let indexed = std::mem::replace(&mut layout.axes[n + axis], Axis::new(shape[axis], 0));
            layout.axes.insert(n, indexed);
        }
        Selection::new(layout, 0..shape.len())
    }
}

/// A discrete Fourier transform.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fourier {
    pub axes: Shape,
    /// The points along each of the axes, to which the input is cut or padded with zeros.
    pub lengths: Shape,
    pub sides: Sides,
    pub inverse: bool,
    pub scaling: Scaling,
}

/// What the input and the output of a transform have along the last of its axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sides {
    Complex,
    /// Real numbers, and then the first half of a row with Hermitian symmetry.
    RealToHalf,
    /// The first half of a row with Hermitian symmetry, and then real numbers.
    HalfToReal,
}

/// What the results of a transform are divided by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scaling {
    One,
    Points,
    RootOfPoints,
}
