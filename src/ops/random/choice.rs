//! Picking items and classes: the options and their checks, and the picks that have no weights.

use super::generator::{Draw, Rng};
use super::weighted;
use crate::dtype::{Constant, DType};
use crate::error::{Error, Result};
use crate::expr::Function;
use crate::layout::{Shape, count};
use crate::ops::{DynArray, IntoAxis, IntoShape, Private, numberable};

/// How to pick items. A bare shape is that many picks, all items alike and with replacement.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let (items, weights) = (gpu.array(&[10, 20, 30], 3)?, gpu.array(&[5.0f32, 0.0, 1.0], 3)?);
/// let picks = gpu.rng(7).choice(&items, Choice::new(2).weights(&weights).replace(false));
/// assert_eq!(picks.sort(0).to_vec()?, [10, 30]);
/// let logits = gpu.array(&[f32::NEG_INFINITY, 0.0], 2)?;
/// assert_eq!(gpu.rng(7).categorical(&logits, 3, 0).to_vec()?, [1, 1, 1]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Choice {
    size: Shape,
    weights: Option<DynArray>,
    replace: bool,
    axis: isize,
}

impl Choice {
    /// Picks that fill this shape.
    pub fn new(size: impl IntoShape) -> Choice {
        Choice { size: size.lengths(Private), weights: None, replace: true, axis: 0 }
    }

    /// A vector with a weight for each item. The weights need not add up to 1, and an item of weight 0
    /// is never picked.
    pub fn weights(self, weights: impl AsRef<DynArray>) -> Choice {
        Choice { weights: Some(weights.as_ref().clone()), ..self }
    }

    /// Whether an item may be picked again. If not, each pick is from the items that are left.
    pub fn replace(self, replace: bool) -> Choice {
        Choice { replace, ..self }
    }

    /// The axis along which an array's items lie, by default the first.
    pub fn axis(self, axis: impl IntoAxis) -> Choice {
        Choice { axis: axis.signed(Private), ..self }
    }

    /// The `i32` positions of the picks among `len` items.
    fn positions(&self, draw: &Draw<'_>, len: usize) -> Result<DynArray> {
        let (op, picks) = (draw.op, count(&draw.shape));
        numberable(op, len as u64)?;
        let weights = self.weights.as_ref().map(|weights| draw.floats(weights)).transpose()?;
        if let Some(shape) = weights.as_ref().map(DynArray::shape).filter(|&shape| shape != [len]) {
            let reason = format!("weights of shape {shape:?} do not fit {len} items");
            return Err(Error::invalid(op, reason));
        }
        if picks == 0 {
            return DynArray::full(draw.device(), &draw.shape[..], 0, DType::I32);
        }
        if len == 0 || (!self.replace && picks > len as u64) {
            let how = if self.replace { "" } else { " without replacement" };
            return Err(Error::invalid(op, format!("cannot pick {picks} of {len} items{how}")));
        }
        let weights = weights.map(|weights| {
            let is_valid = weights.isfinite()?.logical_and(weights.greater_equal(0)?)?;
            weights.each_provided(&is_valid, op, "weights must be finite and not negative".into())
        });
        let positions = match (weights.transpose()?, self.replace) {
            (None, true) => below(draw, len),
            (None, false) => distinct(draw, len, picks as usize)?,
            (Some(weights), true) => weighted::with_replacement(draw, &weights)?,
            (Some(weights), false) => {
                weighted::without_replacement(draw, &weights, picks as usize)?
            }
        };
        Ok(positions.cast(DType::I32).reshaped(&draw.shape))
    }

    fn items(&self, draw: &Draw<'_>, items: &DynArray) -> Result<DynArray> {
        draw.expect_own(items)?;
        let axis = items.axis(draw.op, self.axis)?;
        items.take(self.positions(draw, items.shape()[axis])?, axis)
    }
}

impl<S: IntoShape> From<S> for Choice {
    fn from(size: S) -> Choice {
        Choice::new(size)
    }
}

/// Picking at random; see [`Rng`]. Bad weights or logits are an error when a result is read.
impl DynArray {
    /// Picks from `items`. The axes of the picks take the place of the axis that they are picked along.
    pub fn choice(
        rng: &mut Rng,
        items: impl AsRef<DynArray>,
        choice: impl Into<Choice>,
    ) -> Result<DynArray> {
        let choice = choice.into();
        rng.draw("choice", &choice.size[..], |draw| choice.items(&draw, items.as_ref()))
    }

    /// Picks from the `i32` integers from 0 up to but without `count`.
    pub fn choice_indices(
        rng: &mut Rng,
        count: usize,
        choice: impl Into<Choice>,
    ) -> Result<DynArray> {
        let choice = choice.into();
        rng.draw("choice", &choice.size[..], |draw| choice.positions(&draw, count))
    }

    /// `i32` classes with the probabilities `logits.softmax(axis)`. The other axes of `logits` broadcast
    /// to `size`. A class whose logit is -∞ is never drawn.
    pub fn categorical(
        rng: &mut Rng,
        logits: impl AsRef<DynArray>,
        size: impl IntoShape,
        axis: impl IntoAxis,
    ) -> Result<DynArray> {
        rng.draw("categorical", size, |draw| classes(&draw, logits.as_ref(), axis.signed(Private)))
    }
}

fn classes(draw: &Draw<'_>, logits: &DynArray, axis: isize) -> Result<DynArray> {
    let (op, logits) = (draw.op, draw.floats(logits)?);
    let axis = logits.axis(op, axis)?;
    numberable(op, logits.size())?;
    if logits.shape()[axis] == 0 {
        return Err(Error::invalid(op, format!("the logits have no classes along axis {axis}")));
    }
    let rule = "logits must be finite or -inf".into();
    let logits =
        logits.each_provided(&logits.less(f64::INFINITY)?, op, rule)?.moveaxis(axis, -1)?;
    let top = logits.max(-1)?;
    let rule = "each row of logits needs one above -inf".into();
    let top = top.each_provided(&top.not_equal(f64::NEG_INFINITY)?, op, rule)?;
    let weights = logits.subtract(top.with_trailing_axes(1))?.exp()?;
    Ok(weighted::by_running_sums(draw, &weights)?.cast(DType::I32))
}

fn below(draw: &Draw<'_>, len: usize) -> DynArray {
    draw.with_constant(Function::RandomBelow, Constant::whole(len as i128, DType::U32))
}

/// A vector of `picks` different positions below `len`, at a cost that follows `picks`.
fn distinct(draw: &Draw<'_>, len: usize, picks: usize) -> Result<DynArray> {
    if picks > len / 8 {
        let order = draw.with_shape(&[len]).bits(0, DType::U64).argsort(0)?;
        return Ok(order.narrowed(0, 0, picks));
    }
    // The first of a run of draws that repeat no earlier one. Until there are enough, at most one in 8
    // is a repeat, so the chance that this many fall short is below 2^-128.
    let tries = 2 * picks + 64;
    let values = below(&draw.with_shape(&[tries]), len);
    let turns = values.argsort(0)?;
    let sorted = values.take(&turns, 0)?;
    let turns = sorted.equal(sorted.roll(1, 0)?)?.select(tries, turns)?;
    Ok(sorted.sort_by_key(turns, 0)?.narrowed(0, 0, picks))
}
