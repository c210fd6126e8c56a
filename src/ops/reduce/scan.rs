//! Running sums, products and extremes.

use super::reductions::check_item;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::expr::{Operator, Reducer, Sweep};
use crate::graph::View;
use crate::layout::Layout;
use crate::ops::{DynArray, IntoAxis, Private, common_device};
use crate::trace::{Fold, Primitive};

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
    ids: Option<DynArray>,
    /// Whether this is a sum of integers that must not wrap.
    is_checked: bool,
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
            ids: None,
            is_checked: false,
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

    /// Scans the elements that share an id apart from all others, wherever they lie. `ids` is a
    /// vector along the axis, which is sorted for this. Such a scan cannot also be
    /// [`segmented`](Self::segmented), which is cheaper where equal ids are neighbours.
    pub fn segment_ids(self, ids: impl AsRef<DynArray>) -> Scan {
        Scan { ids: Some(ids.as_ref().clone()), ..self }
    }
}

impl<A: IntoAxis> From<A> for Scan {
    fn from(axis: A) -> Scan {
        Scan::along(axis)
    }
}

/// Scans. They take an axis or a [`Scan`].
impl DynArray {
    /// The running sum, in the dtype of [`sum`](Self::sum). As there, a total that does not fit 32
    /// bits is an error when a result is read.
    #[doc(alias = "cumsum")]
    pub fn cumulative_sum(&self, scan: impl Into<Scan>) -> Result<DynArray> {
        let (op, scan) = ("cumulative_sum", scan.into());
        let is_checked = self.may_overflow(self.shape()[self.axis(op, scan.axis)?] as u64);
        self.accumulable().scan_by(op, Reducer::Sum, Scan { is_checked, ..scan })
    }

    /// The running sum of the elements as `dtype`, such as a wider one. Integers wrap.
    pub fn cumulative_sum_as(&self, scan: impl Into<Scan>, dtype: DType) -> Result<DynArray> {
        let terms = self.cast(dtype).accumulable();
        Ok(terms.scan_by("cumulative_sum", Reducer::Sum, scan.into())?.cast(dtype))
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
        let neutral =
            DynArray::of_view(&self.device, View::constant(reducer.identity(self.dtype()), &[]));
        Ok(scan.apply(op, std::slice::from_ref(self), reducer.into(), &[neutral])?.remove(0))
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
        fold: Fold,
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
        if let Some(ids) = &self.ids {
            let (in_order, order, back) = self.grouping(op, lead, ids)?;
            let moved = |arrays: &[DynArray], positions: &DynArray| -> Result<Vec<_>> {
                arrays.iter().map(|x| x.take(positions, self.axis)).collect()
            };
            return moved(&in_order.apply(op, &moved(fields, &order)?, fold, neutral)?, &back);
        }
        let mut inputs: Vec<_> = fields.iter().map(|field| field.node.view()).collect();
        if let Some(starts) = &self.starts {
            common_device(op, [lead, starts])?;
            inputs.push(starts.cast(DType::Bool).broadcast_view(op, lead.shape())?);
        }
        let is_segmented = self.starts.is_some();
        match &fold {
            Fold::Custom(operator) if is_segmented => {
                check_item(op, &Operator::clone(operator).segmented())?
            }
            Fold::Custom(operator) => check_item(op, operator)?,
            _ => {}
        }
        let (dtypes, scan) =
            (fields.iter().map(DynArray::dtype), Primitive::Scan { fold, sweep, is_segmented });
        let mut results =
            DynArray::computed_together(&lead.device, dtypes, lead.shape(), scan, inputs);
        if self.is_checked {
            let overflows = self.overflows(lead, &results[0], sweep.axis)?;
            results[0] = results[0].unless_overflow(op, &overflows)?;
        }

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

    /// Whether adding each term overflowed, found from the running `sums`, which have wrapped. This
    /// lets the scan itself stay in 32 bits.
    fn overflows(&self, terms: &DynArray, sums: &DynArray, axis: usize) -> Result<DynArray> {
        if !self.exclusive {
            return sums.subtract(terms)?.wraps_with(terms);
        }
        // No result of an exclusive scan includes the last term of a line or of a segment.
        let (last, step) = if self.reverse { (0, 1) } else { (terms.shape()[axis] - 1, -1) };
        let places = DynArray::iota(&terms.device, Layout::coordinate(terms.shape(), axis));
        let (mut before, mut is_last) = (sums.clone(), places.equal(last)?);
        if let Some(starts) = &self.starts {
            let starts = starts.broadcast_to(terms.shape())?;
            before = starts.select(0, sums)?;
            is_last = is_last.logical_or(starts.roll(step, self.axis)?)?;
        }
        before.wraps_with(terms)?.logical_and(is_last.logical_not()?)
    }

    /// This scan for elements that are sorted by their ids, the positions that sort them, and the
    /// positions that put them back.
    fn grouping(
        &self,
        op: &'static str,
        x: &DynArray,
        ids: &DynArray,
    ) -> Result<(Scan, DynArray, DynArray)> {
        common_device(op, [x, ids])?;
        let axis = x.axis(op, self.axis)?;
        let len = x.shape()[axis];
        if self.include_initial || self.starts.is_some() {
            let reason = "segment_ids goes with neither include_initial nor segments";
            return Err(Error::invalid(op, reason));
        }
        if ids.shape() != [len] {
            let reason = format!("segment_ids must have shape [{len}], not {:?}", ids.shape());
            return Err(Error::invalid(op, reason));
        }
        let order = ids.argsort(0)?;
        let places = order.cast(DType::U32);
        let starts = ids.at(&places).differs_from_neighbour(if self.reverse { -1 } else { 1 })?;
        let starts = Some(starts.with_trailing_axes(x.ndim() - axis - 1));
        let back = DynArray::iota(&x.device, Layout::dense(&[len])).placed(&places, len);
        Ok((Scan { starts, ids: None, ..*self }, order, back))
    }
}
