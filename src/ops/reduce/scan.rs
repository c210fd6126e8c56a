//! Running sums, products and extremes.

use crate::dtype::{DType, Scalar};
use crate::error::{Error, Result};
use crate::expr::{Method, Operator, Reducer, Sweep};
use crate::ops::{DynArray, IntoAxis, Private, common_device};

/// How a running result goes along an axis. A bare axis is the plain, forward scan.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array(&[1, 2, 3, 4], 4)?;
/// assert_eq!(x.cumulative_sum(0).to_vec()?, [1, 3, 6, 10]);
/// assert_eq!(x.cumulative_sum(Scan::along(0).exclusive(true).reverse(true)).to_vec()?, [9, 7, 4, 0]);
/// assert_eq!(x.cumulative_sum(Scan::along(0).segmented(x.equal(3))).to_vec()?, [1, 3, 3, 7]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Scan {
    axis: isize,
    reverse: bool,
    exclusive: bool,
    include_initial: bool,
    starts: Option<DynArray>,
}

impl Scan {
    /// Forward along an axis, each result including its own element.
    pub fn along(axis: impl IntoAxis) -> Scan {
        Scan {
            axis: axis.signed(Private),
            reverse: false,
            exclusive: false,
            include_initial: false,
            starts: None,
        }
    }

    /// Whether to go from the end of the axis to its start.
    pub fn reverse(self, reverse: bool) -> Scan {
        Scan { reverse, ..self }
    }

    /// Whether to leave out each result's own element, so that the first result is the neutral one.
    pub fn exclusive(self, exclusive: bool) -> Scan {
        Scan { exclusive, ..self }
    }

    /// Whether to put the neutral result first, which makes the axis one longer. Such a scan cannot
    /// also be exclusive or segmented.
    pub fn include_initial(self, include_initial: bool) -> Scan {
        Scan { include_initial, ..self }
    }

    /// Starts afresh at each element where `starts`, broadcast to the array, is nonzero.
    pub fn segmented(self, starts: impl AsRef<DynArray>) -> Scan {
        Scan { starts: Some(starts.as_ref().clone()), ..self }
    }
}

impl<A: IntoAxis> From<A> for Scan {
    fn from(axis: A) -> Scan {
        Scan::along(axis)
    }
}

/// Scans. They take an axis or a [`Scan`].
impl DynArray {
    /// The running sum, in the dtype of [`sum`](Self::sum).
    #[doc(alias = "cumsum")]
    pub fn cumulative_sum(&self, scan: impl Into<Scan>) -> Result<DynArray> {
        self.accumulable().scan_by("cumulative_sum", Reducer::Sum, scan.into())
    }

    /// The running product, in the dtype of [`sum`](Self::sum).
    #[doc(alias = "cumprod")]
    pub fn cumulative_prod(&self, scan: impl Into<Scan>) -> Result<DynArray> {
        self.accumulable().scan_by("cumulative_prod", Reducer::Product, scan.into())
    }

    /// The smallest element so far, which stays NaN once it is.
    pub fn cumulative_min(&self, scan: impl Into<Scan>) -> Result<DynArray> {
        self.scan_by("cumulative_min", Reducer::Min, scan.into())
    }

    /// The largest element so far, which stays NaN once it is.
    pub fn cumulative_max(&self, scan: impl Into<Scan>) -> Result<DynArray> {
        self.scan_by("cumulative_max", Reducer::Max, scan.into())
    }

    pub(crate) fn scan_by(
        &self,
        op: &'static str,
        reducer: Reducer,
        scan: Scan,
    ) -> Result<DynArray> {
        let (x, dtype) = (self.in_whole_words(), self.dtype());
        let neutral =
            DynArray::full(&self.device, [], reducer.identity(0, dtype).to_scalar(), x.dtype())?;
        let operator = reducer.operator(&[x.dtype()]);
        let mut result = scan.apply(op, &[x], operator, &[neutral])?.remove(0);
        if let Some(info) = dtype.iinfo().filter(|_| scan.exclusive && dtype != result.dtype()) {
            // The wider type's neutral extreme would wrap.
            result = result.clip(Scalar::Int(info.min), Scalar::Int(info.max))?;
        }
        Ok(result.cast(dtype))
    }
}

impl Scan {
    /// Whether the results have the shape of the inputs.
    pub(crate) fn keeps_shape(&self) -> bool {
        !self.include_initial
    }

    /// Scans `fields`, which have one shape. `neutral` has an array with no axes for each.
    pub(crate) fn apply(
        &self,
        op: &'static str,
        fields: &[DynArray],
        mut operator: Operator,
        neutral: &[DynArray],
    ) -> Result<Vec<DynArray>> {
        let (&Scan { reverse, exclusive, include_initial, .. }, lead) = (self, &fields[0]);
        let sweep = Sweep { axis: lead.axis(op, self.axis)?, reverse, exclusive };
        if include_initial && (exclusive || self.starts.is_some()) {
            return Err(Error::invalid(
                op,
                "include_initial goes with neither exclusive nor segments",
            ));
        }
        let mut inputs: Vec<_> = fields.iter().map(|field| field.node.view()).collect();
        if let Some(starts) = &self.starts {
            common_device(op, [lead, starts])?;
            inputs
                .push(starts.cast(DType::Bool).cast(DType::U32).broadcast_view(op, lead.shape())?);
            operator = operator.segmented();
        }
        super::reductions::check_item(op, &operator)?;
        let dtypes: Vec<_> = fields.iter().map(DynArray::dtype).collect();
        let method = Method::Scan(operator, sweep);
        let results = DynArray::results(&lead.device, method, &inputs, &dtypes, lead.shape());

        let finish = |(result, neutral): (DynArray, &DynArray)| match &self.starts {
            Some(starts) if exclusive => starts.select(neutral, result),
            None if include_initial => {
                let mut shape = lead.node.shape.clone();
                shape[sweep.axis] = 1;
                let mut pieces = [neutral.broadcast_to(&shape[..])?, result];
                pieces.rotate_left(reverse.into());
                DynArray::concat(&pieces, self.axis)
            }
            _ => Ok(result),
        };
        results.into_iter().zip(neutral).map(finish).collect()
    }
}
