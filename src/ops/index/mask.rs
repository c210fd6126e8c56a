//! Masks, and repeats by counts: each output element finds its place by a scan.

use super::selection::{Index, Selected, basic, effect_on_write, places};
use crate::device::Pending;
use crate::dtype::DType;
use crate::error::{Error, Result, within_limit};
use crate::expr::Reducer;
use crate::layout::{Layout, check_shape};
use crate::ops::{DynArray, IntoAxis, Scan, Side, common_device};
use crate::program::Effect;
use crate::trace::{Combiner, NOWHERE};

/// Operations whose shape depends on the data; see [`Pending`].
impl DynArray {
    /// As [`slice`](Self::slice), but the index may hold masks: `x.get(s![&mask])` is NumPy's
    /// `x[mask]`.
    #[doc(alias = "compress", alias = "extract", alias = "masked_select")]
    pub fn get(&self, index: impl AsRef<[Index]>) -> Pending<DynArray> {
        Pending::counting(&self.device, || {
            let (x, index) = self.with_plain_masks("get", index.as_ref())?;
            let (x, index) = (x.into_owned(), index.into_owned());
            let counts = index.iter().filter_map(Index::mask).map(|mask| mask.count("get"));
            Ok((counts.collect::<Result<_>>()?, move |counts: &[usize]| {
                if let [only] = &index[..]
                    && let Some(mask) = only.mask().filter(|mask| mask.ndim() == x.ndim())
                {
                    return x.compacted(mask, counts[0]);
                }
                let mut counts = counts.iter();
                let positions =
                    |mask: &DynArray| mask.true_positions(*counts.next().expect("one each"));
                x.indexed("get", &without_masks(&index, positions)?)
            }))
        })
    }

    /// For each axis, the `i32` coordinates of the nonzero elements, in row-major order.
    #[doc(alias = "argwhere")]
    pub fn nonzero(&self) -> Pending<Vec<DynArray>> {
        Pending::counting(&self.device, || {
            if self.ndim() == 0 {
                return Err(Error::invalid("nonzero", "an array with no axes has no coordinates"));
            }
            let mask = self.cast(DType::Bool);
            Ok((vec![mask.count("nonzero")?], move |counts: &[usize]| {
                mask.coordinates(&mask.true_positions(counts[0])?)
            }))
        })
    }

    /// Repeats each subarray along an axis as often as the vector `counts` says.
    #[doc(alias = "repeat_interleave")]
    pub fn repeat_by(
        &self,
        counts: impl AsRef<DynArray>,
        axis: impl IntoAxis,
    ) -> Pending<DynArray> {
        let (op, x, counts) = ("repeat", self.clone(), counts.as_ref());
        Pending::counting(&self.device, || {
            let axis = x.axis(op, axis)?;
            common_device(op, [&x, counts])?;
            let counts = counts.as_indices(op)?.fitted(op, &x.shape()[axis..=axis])?;
            let negative = move |bits| match bits as i32 {
                i32::MIN => Error::invalid(op, "a count is negative"),
                count => Error::invalid(op, format!("the count {count} is negative")),
            };
            let total = counts.cast(DType::U32).below(1 << 31, negative).sum_as(.., DType::I64)?;
            Ok((vec![total], move |total: &[usize]| {
                within_limit(op, total[0] as u64, "repeats in all", i32::MAX as u64 - 1)?;
                let mut shape = x.node.shape.clone();
                shape[axis] = total[0];
                check_shape(op, &shape)?;
                let places = DynArray::arange(&x.device, 0, total[0], 1, DType::I32)?;
                let sources =
                    counts.cumulative_sum_as(0, DType::I32)?.searchsorted(places, Side::Right)?;
                let sources = sources.cast(DType::U32).with_trailing_axes(x.ndim() - 1 - axis);
                Ok(x.gather(&shape, &[(axis, sources)]))
            }))
        })
    }

    /// As [`written`](Self::written), for an index with masks. Nothing is counted on the host: the
    /// device checks that the counts fit.
    pub(super) fn written_by_mask(
        &self,
        op: &'static str,
        combiner: Option<Combiner>,
        index: &[Index],
        value: &DynArray,
    ) -> Result<DynArray> {
        let dense = Layout::dense(self.shape());
        let masks: Vec<_> = index.iter().filter_map(Index::mask).collect();
        let reducer = combiner.map(Combiner::reducer);
        let merged = |mask: DynArray, value: &DynArray, old: &DynArray| match reducer {
            Some(reducer) => {
                mask.select(DynArray::apply(reducer.function(), &[old.into(), value.into()])?, old)
            }
            None => mask.select(value, old),
        };
        if index.len() == 1 && value.ndim() == 0 {
            return merged(masks[0].with_trailing_axes(self.ndim() - masks[0].ndim()), value, self);
        }
        if self.size() == 0 {
            return Ok(self.clone());
        }
        // The masks' coordinates lie along one axis of the selection. Other arrays may say its length.
        let one = |_: &DynArray| DynArray::full(&self.device, 1, 0, DType::U32);
        let Selected { selection, shape, .. } =
            Selected::new(op, self, &without_masks(index, one)?, Effect::Spoils)?;
        let axis = selection.picked.end - 1;
        let in_value = (axis + value.ndim()).checked_sub(shape.len()).map(|k| value.shape()[k]);
        let known = [Some(shape[axis]), in_value].into_iter().flatten().find(|&len| len != 1);

        let mut arrays =
            index.iter().zip(places(index, self.ndim())).filter(|p| p.0.array().is_some());
        if let (None, Some((_, (_, place))), None) = (known, arrays.next(), arrays.next()) {
            let (mask, target) = (masks[0], dense.slice(op, &basic(index))?);
            let mut value_shape = target.shape();
            value_shape[place..place + mask.ndim()].fill(1);
            let value = value.fitted(op, &shape)?.reshaped(&value_shape);
            let old = self.restrided(|layout| layout.slice(op, &basic(index)))?;
            let mask = mask.with_trailing_axes(target.rank() - place - mask.ndim());
            return self.updated(target, &merged(mask, &value, &old)?);
        }

        // If the length is unknown, the values are the same all along it, and positions may repeat.
        let room =
            known.unwrap_or(masks.iter().map(|mask| mask.size()).max().unwrap_or(0) as usize);
        let counts: Vec<_> = masks.iter().map(|mask| mask.count(op)).collect::<Result<_>>()?;
        let mut len = DynArray::full(&self.device, [], shape[axis], DType::I32)?;
        for count in &counts {
            len = len.equal(1)?.select(count, len)?;
        }
        if let Some(known) = known {
            len = len.expecting(op, &len.equal(known)?, &len)?;
        }
        for count in &counts {
            len = count.expecting(op, &count.equal(&len)?.logical_or(count.equal(1)?)?, &len)?;
        }
        let (mut counts, ranks) =
            (counts.iter(), DynArray::arange(&self.device, 0, room, 1, DType::I32)?);
        let positions = |mask: &DynArray| {
            let last = counts.next().expect("one each").minimum(&len)?.subtract(1)?;
            let ranks = ranks.minimum(&last)?.cast(DType::U32);
            last.less(0)?.select(0, mask.true_positions(room)?.at(&ranks))
        };
        let mut value = value.clone();
        if reducer == Some(Reducer::Sum) && known.is_none() {
            // Only a sum would show the repeated positions.
            let is_counted = ranks.less(&len)?.with_trailing_axes(shape.len() - 1 - axis);
            let nothing = DynArray::full(&self.device, [], -0.0, self.dtype())?;
            value = is_counted.select(value.fitted(op, &shape)?, nothing)?;
        }
        let (effect, index) = (effect_on_write(index), without_masks(index, positions)?);
        len.select(self.scatter(op, combiner, &index, &value, effect)?, self)
    }

    /// How many elements of this mask are true.
    pub(crate) fn count(&self, op: &'static str) -> Result<DynArray> {
        crate::ops::numberable(op, self.size())?;
        self.count_nonzero(..)
    }

    /// `x` if this count of a mask `fits`. Otherwise the result is 0, which skips the write.
    fn expecting(&self, op: &'static str, fits: &DynArray, x: &DynArray) -> Result<DynArray> {
        let flag = fits.select(0, self.cast(DType::U32).add(1)?)?.checked(
            1,
            Effect::SkipsWrite,
            move |flag| {
                let reason = format!(
                    "a mask's count of {} does not fit the values or the rest of the index",
                    flag - 1
                );
                Error::invalid(op, reason)
            },
        );
        flag.select(0, x)
    }

    /// The `count` elements of this array at which a mask of its shape is true.
    pub(crate) fn compacted(&self, mask: &DynArray, count: usize) -> Result<DynArray> {
        let mask = mask.flatten()?;
        let places =
            mask.cast(DType::U32).cumulative_sum_as(Scan::along(0).exclusive(true), DType::U32)?;
        Ok(self.flatten()?.placed(&mask.select(places, NOWHERE)?, count))
    }

    pub(crate) fn true_positions(&self, count: usize) -> Result<DynArray> {
        DynArray::iota(&self.device, Layout::dense(self.shape())).compacted(self, count)
    }

    /// The coordinates in this array of `u32` positions.
    fn coordinates(&self, positions: &DynArray) -> Result<Vec<DynArray>> {
        let (mut rest, mut coordinates) = (positions.clone(), Vec::new());
        for &len in self.shape().iter().skip(1).rev() {
            let quotient = rest.floor_divide(len)?;
            coordinates.push(rest.subtract(quotient.multiply(len)?)?);
            rest = quotient;
        }
        Ok(coordinates.iter().chain([&rest]).rev().map(|along| along.cast(DType::I32)).collect())
    }
}

/// The index with each mask replaced by the coordinates of some of its positions.
fn without_masks(
    index: &[Index],
    mut positions: impl FnMut(&DynArray) -> Result<DynArray>,
) -> Result<Vec<Index>> {
    let mut parts = Vec::new();
    for part in index {
        match part.mask() {
            Some(mask) => {
                parts.extend(mask.coordinates(&positions(mask)?)?.iter().map(Index::from))
            }
            None => parts.push(part.clone()),
        }
    }
    Ok(parts)
}
