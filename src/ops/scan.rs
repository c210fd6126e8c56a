//! Running sums, products and extremes.

use super::{DynArray, common_device};
use crate::dtype::{DType, Scalar};
use crate::error::{Error, Result};
use crate::expr::{Method, Reducer, Sweep};
use crate::graph::Kind;

/// How a running result goes along an axis. A bare axis is the plain, forward scan.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array(&[1, 2, 3, 4], 4)?;
/// assert_eq!(x.cumulative_sum(0).to_vec()?, [1, 3, 6, 10]);
/// assert_eq!(x.cumulative_sum(Scan::along(0).exclusive().reverse()).to_vec()?, [9, 7, 4, 0]);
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
    pub fn along(axis: isize) -> Scan {
        Scan { axis, reverse: false, exclusive: false, include_initial: false, starts: None }
    }

    /// From the end of the axis to its start.
    pub fn reverse(self) -> Scan {
        Scan { reverse: true, ..self }
    }

    /// Leaves out each result's own element, so that the first result is the neutral one.
    pub fn exclusive(self) -> Scan {
        Scan { exclusive: true, ..self }
    }

    /// Puts the neutral result first, which makes the axis one longer. Such a scan cannot also be
    /// exclusive or segmented.
    pub fn include_initial(self) -> Scan {
        Scan { include_initial: true, ..self }
    }

    /// Starts afresh at each element where `starts`, broadcast to the array, is nonzero.
    pub fn segmented(self, starts: impl AsRef<DynArray>) -> Scan {
        Scan { starts: Some(starts.as_ref().clone()), ..self }
    }
}

super::args::from_axis!(Scan);

/// Scans. They take an axis or a [`Scan`].
impl DynArray {
    /// The running sum, in the dtype of [`sum`](Self::sum).
    #[doc(alias = "cumsum")]
    pub fn cumulative_sum(&self, scan: impl Into<Scan>) -> Result<DynArray> {
        self.accumulable().scan("cumulative_sum", &Reducer::Sum, scan.into())
    }

    /// The running product, in the dtype of [`sum`](Self::sum).
    #[doc(alias = "cumprod")]
    pub fn cumulative_prod(&self, scan: impl Into<Scan>) -> Result<DynArray> {
        self.accumulable().scan("cumulative_prod", &Reducer::Product, scan.into())
    }

    /// The smallest element so far, which stays NaN once it is.
    pub fn cumulative_min(&self, scan: impl Into<Scan>) -> Result<DynArray> {
        self.scan("cumulative_min", &Reducer::Min, scan.into())
    }

    /// The largest element so far, which stays NaN once it is.
    pub fn cumulative_max(&self, scan: impl Into<Scan>) -> Result<DynArray> {
        self.scan("cumulative_max", &Reducer::Max, scan.into())
    }

    pub(super) fn scan(
        &self,
        op: &'static str,
        reducer: &'static Reducer,
        scan: Scan,
    ) -> Result<DynArray> {
        let Scan { reverse, exclusive, include_initial, .. } = scan;
        let sweep = Sweep { axis: self.axis(op, scan.axis)?, reverse, exclusive };
        if include_initial && (exclusive || scan.starts.is_some()) {
            return Err(Error::invalid(
                op,
                "include_initial goes with neither exclusive nor segments",
            ));
        }
        let (x, dtype) = (self.in_whole_words(), self.dtype());
        let neutral = reducer.identity(0, dtype).to_scalar();
        let scanned = |reducer, fields| {
            DynArray::computed(
                &x.device,
                x.dtype(),
                x.shape(),
                Kind::Core(Method::Scan(sweep), Some(reducer)),
                fields,
            )
        };

        let mut result = match &scan.starts {
            None => scanned(*reducer, vec![x.node.view()]),
            Some(starts) => {
                common_device(op, [self, starts])?;
                let starts = starts.cast(DType::Bool);
                let flags = starts.cast(DType::U32).broadcast_view(op, x.shape())?;
                let result = scanned(Reducer::Segmented(reducer), vec![flags, x.node.view()]);
                if exclusive { starts.select(neutral, result)? } else { result }
            }
        };
        if let Some(info) = dtype.iinfo().filter(|_| exclusive && dtype != x.dtype()) {
            // The wider type's neutral extreme would wrap.
            result = result.clip(Scalar::Int(info.min), Scalar::Int(info.max))?;
        }
        if !include_initial {
            return Ok(result.cast(dtype));
        }
        let mut shape = self.node.shape.clone();
        shape[sweep.axis] = 1;
        let mut pieces =
            [DynArray::full(&self.device, &shape[..], neutral, dtype)?, result.cast(dtype)];
        pieces.rotate_left(reverse.into());
        DynArray::concat(&pieces, scan.axis)
    }
}
