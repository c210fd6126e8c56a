//! The edges of bins, and the bin of each element. Histograms count these.

use crate::dtype::{Constant, DType, Kind};
use crate::error::{Error, Result, within_limit};
use crate::layout::Layout;
use crate::ops::{DynArray, Side, common_device};
use crate::trace::NOWHERE;

/// The most equal bins, whose edges the host may compute.
const MAX_BINS: u64 = 1 << 24;
/// Up to this many bins, arithmetic in `f32` finds an element's bin or the next one.
const MAX_ESTIMATED_BINS: usize = 1 << 20;

/// The bins of a histogram. A bin holds its lower edge, and the last one its upper edge too.
/// A bare count is [`Bins::spanning`].
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array(&[1.0f32, 2.0, 2.5, 5.0], 4)?;
/// assert_eq!(x.histogram_with(2).to_vec()?, [3, 1]);
/// assert_eq!(x.histogram_bin_edges(2).to_vec()?, [1.0, 3.0, 5.0]);
/// assert_eq!(x.histogram_with(Bins::edges(gpu.array(&[0, 2, 3], 3)?)).to_vec()?, [1, 2]);
/// assert_eq!(x.histogram_weighted(Bins::within(2, [0.0, 4.0]), &x).to_vec()?, [1.0, 4.5]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Bins(Rule);

#[derive(Clone, Debug)]
enum Rule {
    Spanning(usize),
    Within(usize, [f64; 2]),
    Edges(DynArray),
}

/// Elements that have been given their bins.
pub(crate) struct Binned {
    pub edges: DynArray,
    /// The `u32` bin of each element, or [`NOWHERE`].
    pub bin: DynArray,
}

impl From<usize> for Bins {
    fn from(count: usize) -> Bins {
        Bins::spanning(count)
    }
}

impl Bins {
    /// Equal bins from the smallest element to the largest, which the device finds. An element
    /// that is not finite is an error when a result is read.
    pub fn spanning(count: usize) -> Bins {
        Bins(Rule::Spanning(count))
    }

    /// Equal bins over a range.
    pub fn within(count: usize, range: [f64; 2]) -> Bins {
        Bins(Rule::Within(count, range))
    }

    /// The bins between the elements of a vector. An edge below the one before is an error when a
    /// result is read.
    pub fn edges(edges: impl AsRef<DynArray>) -> Bins {
        Bins(Rule::Edges(edges.as_ref().clone()))
    }

    /// Finds the bins of `x`. NumPy rounds the edges of a given range to the dtype of float
    /// elements in one dimension, but not in two, as `rounds_range` says.
    pub(crate) fn of(&self, op: &'static str, x: &DynArray, rounds_range: bool) -> Result<Binned> {
        let float = match x.dtype().kind() {
            Kind::Complex => return Err(Error::DType { op, dtype: x.dtype() }),
            Kind::Float => x.dtype(),
            _ => DType::F64,
        };
        let given = if rounds_range { float } else { DType::F64 };
        match self.0 {
            Rule::Within(count, range) => within(op, x, count, range, given),
            Rule::Spanning(count) if x.size() == 0 => within(op, x, count, [0.0, 1.0], given),
            // An integer that is too long for an edge must be rounded as that edge was.
            Rule::Spanning(count) => search(&x.cast(float), spanning(op, x, count, float)?),
            Rule::Edges(ref edges) => {
                common_device(op, [x, edges])?;
                edges.check_points(op, "the edges of the bins", 2)?;
                search(x, edges.increasing(op, "the edges of the bins")?)
            }
        }
    }
}

fn search(x: &DynArray, edges: DynArray) -> Result<Binned> {
    let count = edges.shape()[0] - 1;
    // Below the range, the bin wraps to none.
    let bin = edges.searchsorted(x, Side::Right)?.minimum(count)?.subtract(1)?.cast(DType::U32);
    let last = edges.narrowed(0, count, 1).reshaped(&[]);
    Ok(Binned { bin: x.less_equal(last)?.select(bin, NOWHERE)?, edges })
}

/// NumPy's `linspace` between the extremes of `x`, with each step rounded to `float` as there.
fn spanning(op: &'static str, x: &DynArray, count: usize, float: DType) -> Result<DynArray> {
    within_limit(op, count as u64, "bins", MAX_BINS)?;
    if count == 0 {
        return Err(Error::invalid(op, "cannot cut a range into 0 bins"));
    }
    let (low, high) = (x.min(..)?.cast(float), x.max(..)?.cast(float));
    let is_finite = low.isfinite()?.logical_and(high.isfinite()?)?;
    let margin = low.equal(&high)?.cast(float).multiply(0.5)?;
    let fenced = |x: DynArray| x.widened().fenced();
    let (low, high) = (fenced(low.subtract(&margin)?), fenced(high.add(margin)?));
    let width = fenced(high.subtract(&low)?.cast(float).divide(count as f64)?);
    let index = DynArray::iota(&x.device, Layout::dense(&[count + 1]));
    let offsets = fenced(index.cast(float).multiply(width)?.cast(float));
    let edges = index.equal(count)?.select(high, offsets.add(low)?)?.cast(float);

    let rises = edges.predecessors()?.less(&edges)?.logical_or(index.equal(0)?)?;
    let is_crowded = rises.logical_not()?.logical_and(&is_finite)?;
    edges
        .unless(op, &is_finite.logical_not()?, |_| {
            "the range of the elements is not finite".into()
        })?
        .unless(op, &is_crowded, move |_| {
            format!("cannot cut the range of the elements into {count} bins of {float}")
        })
}

/// Equal bins whose edges are those of NumPy's `linspace`, as the dtype `rounded`.
fn within(
    op: &'static str,
    x: &DynArray,
    bins: usize,
    [low, high]: [f64; 2],
    rounded: DType,
) -> Result<Binned> {
    within_limit(op, bins as u64, "bins", MAX_BINS)?;
    let (low, high) = if low == high { (low - 0.5, high + 0.5) } else { (low, high) };
    let width = (high - low) / bins as f64;
    let edge = |n: usize| if n == bins { high } else { n as f64 * width + low };
    let edge = |n| Constant::nearest(edge(n), rounded).to_scalar().to_f64();
    let mut limits: Vec<f64> = (0..=bins).map(edge).collect();
    let is_sound = |pair: &[f64]| pair[0] < pair[1] && (pair[1] - pair[0]).is_finite();
    if bins == 0 || !limits.windows(2).all(is_sound) {
        let reason =
            format!("cannot cut the range from {low} to {high} into {bins} bins of {rounded}");
        return Err(Error::invalid(op, reason));
    }
    // The edges are lazy, and cost nothing unless they are read.
    let edges = DynArray::linspace(&x.device, low, high, bins + 1, true, rounded)?;

    // The dtype in which the edges meet the elements.
    let is_wide = x.has_wide_integers() || x.dtype() == DType::F64;
    let compared = if is_wide { DType::F64 } else { DType::F32 };
    if compared.size() < rounded.size() {
        // Each edge's neighbour on the side of its bin parts the elements in the same place.
        limits[bins] = -f32_above(-limits[bins]);
        limits[..bins].iter_mut().for_each(|limit| *limit = f32_above(*limit));
    }
    let table = DynArray::of_floats(&x.device, &limits[..bins], compared)?;
    let x = x.cast(compared);
    let is_tame = |size: f64| (1e-30..1e30).contains(&size);
    let is_even = compared.size() >= rounded.size() || low.abs().max(high.abs()) < 1e6 * width;
    let bin = if bins <= MAX_ESTIMATED_BINS && is_tame(width) && is_tame(high - low) && is_even {
        // The estimate may be one too high or too low. Below the range, the bin wraps to none.
        let estimate =
            x.subtract(low)?.multiply(width.recip())?.cast(DType::U32).minimum(bins - 1)?;
        let next = estimate.add(1)?;
        let rises = x.greater_equal(table.at(&next))?.logical_and(next.less(bins)?)?;
        estimate.add(rises)?.subtract(x.less(table.at(&estimate))?)?
    } else {
        table.searchsorted(&x, Side::Right)?.subtract(1)?.cast(DType::U32)
    };
    Ok(Binned { edges, bin: x.less_equal(limits[bins])?.select(bin, NOWHERE)? })
}

/// The least `f32` that is not below `x`.
fn f32_above(x: f64) -> f64 {
    let near = x as f32;
    if f64::from(near) < x { near.next_up() } else { near }.into()
}
