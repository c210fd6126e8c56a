//! Custom reductions and scans: from a user's signature and WGSL operator to a fold of arrays.

use std::sync::Arc;

use super::arguments::{Argument, Outputs};
use super::bound::Bound;
use super::kernel::{Kernel, common_methods};
use super::source::Form;
use crate::error::Result;
use crate::expr::{Call, Operator};
use crate::ops::{Axes, DynArray, Over, Scan};
use crate::trace::Fold;

/// The positions of a fold's routines among the parts of its typing.
const MAP: usize = 0;
const REDUCE: usize = 1;
const NEUTRAL: usize = 2;
const FINISH: usize = 3;

/// A reduction written in WGSL. Maps before and after it fuse into it.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let norm = wgarray::ReductionKernel::new("norm", "x: T -> y: T", "x * x", "a + b", "0")?;
/// let norm = norm.finish("sqrt(acc)").commutative(true);
/// let lengths: Array<f32> = norm.call(&[&gpu.array(&[3f32, 4.0, 0.0, 2.0], [2, 2])?], 1)?;
/// assert_eq!(lengths.to_vec()?, [5.0, 2.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// Signatures are those of [`ElementwiseKernel`](crate::ElementwiseKernel).
#[derive(Clone, Debug)]
pub struct ReductionKernel(Kernel);

/// A scan written in WGSL, from the same parts as a [`ReductionKernel`].
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// // Fills each zero with the last number before it.
/// let fill = wgarray::ScanKernel::new("fill", "x: T -> y: T", "x", "select(b, a, b == 0)", "0")?;
/// let filled: Array<i32> = fill.call(&[&gpu.array(&[4, 0, 0, 7, 0], 5)?], 0)?;
/// assert_eq!(filled.to_vec()?, [4, 4, 4, 7, 7]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ScanKernel(Kernel);

macro_rules! fold_methods {
    ($($kind:ident)*) => {$(
        common_methods!($kind);

        impl $kind {
            /// `map` makes an accumulator from the inputs, and `neutral` is the one that changes
            /// nothing. `reduce` combines the accumulators `a` and `b`, of which `a` is the earlier,
            /// and must be associative. Each is an expression, or statements that `return`.
            ///
            /// # Errors
            /// For a mistake in the signature. Mistakes in the WGSL come from the first call for
            /// each dtype.
            pub fn new(name: &str, signature: &str, map: &str, reduce: &str, neutral: &str) -> Result<Self> {
                let [map, reduce, neutral, accumulator, finish] = [map, reduce, neutral, "", ""].map(Into::into);
                let form = Form::Fold { map, reduce, neutral, accumulator, finish, commutative: false };
                Kernel::new(name, signature, form).map($kind)
            }

            /// Sets the type `Accumulator`: one type such as `"mat2x2f"`, or the fields of a struct
            /// such as `"low: vec2f, count: u32"`, in up to 64 bytes. By default it is the type of
            /// the one output, or a struct of all the outputs.
            #[must_use]
            pub fn accumulator(self, declaration: &str) -> Self {
                $kind(self.0.changed(|definition| {
                    if let Form::Fold { accumulator, .. } = &mut definition.form {
                        *accumulator = declaration.into();
                    }
                }))
            }

            /// Sets the outputs from the accumulator `acc`, as the body of an elementwise kernel does.
            /// A scan has all its inputs here, and a reduction those that have no axes.
            #[must_use]
            pub fn finish(self, body: &str) -> Self {
                $kind(self.0.changed(|definition| {
                    if let Form::Fold { finish, .. } = &mut definition.form {
                        *finish = body.into();
                    }
                }))
            }
        }
    )*};
}

fold_methods!(ReductionKernel ScanKernel);

impl ReductionKernel {
    /// Whether `a` and `b` may swap places, which lets a GPU read memory in its best order.
    #[must_use]
    pub fn commutative(self, promised: bool) -> Self {
        ReductionKernel(self.0.changed(|definition| {
            if let Form::Fold { commutative, .. } = &mut definition.form {
                *commutative = promised;
            }
        }))
    }

    /// The lazy outputs. The arguments broadcast together, and `axes` are folded in row-major order.
    pub fn call<O: Outputs>(
        &self,
        arguments: &[&dyn Argument],
        axes: impl Into<Axes>,
    ) -> Result<O> {
        let bound = self.0.bind(arguments)?;
        let over = Over::new("call", &bound.shape()?, &axes.into())?;
        bound.expect_no_axes("a reduction")?;
        let fields = bound.folded(|fields, fold, neutral| over.apply(fields, fold, neutral))?;
        bound.outputs(fields.into_iter().map(|field| over.finished(field)).collect())
    }
}

impl ScanKernel {
    /// The lazy outputs. The arguments broadcast together, and `scan` is an axis or a [`Scan`].
    pub fn call<O: Outputs>(
        &self,
        arguments: &[&dyn Argument],
        scan: impl Into<Scan>,
    ) -> Result<O> {
        let (bound, scan) = (self.0.bind(arguments)?, scan.into());
        if !scan.keeps_shape() {
            bound.expect_no_axes("a scan with an initial element")?;
        }
        bound.outputs(
            bound.folded(|fields, fold, neutral| scan.apply("call", fields, fold, neutral))?,
        )
    }
}

impl Bound<'_> {
    /// Maps, folds by `fold`, and finishes.
    fn folded(
        &self,
        fold: impl FnOnce(&[DynArray], Fold, &[DynArray]) -> Result<Vec<DynArray>>,
    ) -> Result<Vec<DynArray>> {
        let routine = |n: usize| &self.typing.parts[n].routine;
        let commutative =
            matches!(self.kernel.definition.form, Form::Fold { commutative: true, .. });
        let (mut operator, items) = Operator::on(&routine(MAP).results, commutative);
        operator.combine.results =
            operator.combine.call(Call::plain(routine(REDUCE), &items.concat()));
        operator.neutral.results = operator.neutral.call(Call::plain(routine(NEUTRAL), &[]));
        let inputs: Vec<_> = self.arrays().map(|(_, array)| array.clone()).collect();
        DynArray::as_one_operation(&self.kernel.definition.name, &inputs, || {
            let (mapped, neutral) =
                (self.apply(MAP, &[], &self.shape()?)?, self.apply(NEUTRAL, &[], &[])?);
            let fields = fold(&mapped, Fold::Custom(Arc::new(operator)), &neutral)?;
            self.apply(FINISH, &fields, fields[0].shape())
        })
    }

    fn expect_no_axes(&self, fold: &str) -> Result<()> {
        let has_axes = |&&n: &&usize| {
            self.input(n).axes.is_empty() && self.arrays[n].as_ref().is_some_and(|x| x.ndim() > 0)
        };
        self.typing.parts[FINISH].inputs.iter().find(has_axes).map_or(Ok(()), |&n| {
            let reason =
                format!("this input has axes, so the final expression of {fold} cannot use it");
            Err(self.kernel.mistake(self.input(n).at[0], reason))
        })
    }
}
