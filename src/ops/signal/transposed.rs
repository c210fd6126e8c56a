//! The transpose of a convolution layer, with no products of the zeros between strided inputs.
//!
//! Along an axis, the taps fall into *phases*: those of one phase reach results that lie a stride
//! apart, and form a plain convolution. Phases with equally many taps are one contraction, so there
//! are at most two for each axis.

use std::ops::Range;

use super::layers::{Conv, Layer, Spatial};
use crate::dtype::Constant;
use crate::error::Result;
use crate::graph::View;
use crate::layout::{Axis, Layout, Shape, check_shape, length};
use crate::ops::{DynArray, Windows};

impl DynArray {
    /// The transpose of [`conv`](Self::conv) with the same weights and options, as PyTorch's
    /// `conv_transpose2d` and its like: the weights are `[channels, results / groups, taps..]`.
    #[doc(alias = "conv_transpose1d", alias = "conv_transpose2d", alias = "conv_transpose3d")]
    #[doc(alias = "deconvolution")]
    pub fn conv_transpose(&self, weights: impl AsRef<DynArray>, options: Conv) -> Result<DynArray> {
        Layer::new("conv_transpose", self, weights.as_ref(), &options)?.transposed()
    }
}

/// Neighbouring phases of an axis that have equally many taps.
#[derive(Clone)]
struct Phases {
    /// The first tap of each phase.
    firsts: Range<usize>,
    taps: usize,
    /// The windows of the input that some kept result comes from.
    windows: Range<usize>,
}

/// Places count the results along an axis before padding drops any. Input `i` and tap `t` meet at
/// `i * stride + t * dilation`.
impl Spatial {
    /// How far apart the taps of a phase lie, and the inputs that they meet at one place.
    fn periods(&self) -> (usize, usize) {
        let (mut divisor, mut rest) = (self.stride, self.dilation);
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        (self.stride / divisor, self.dilation / divisor)
    }

    /// How many inputs lie before the last of a window of so many taps.
    fn margin(&self, taps: usize) -> usize {
        (taps - 1) * self.periods().1
    }

    /// The most taps in a phase.
    fn most_taps(&self) -> usize {
        self.taps.div_ceil(self.periods().0)
    }

    fn place(&self, window: usize, tap: usize) -> i128 {
        window as i128 * self.stride as i128 + tap as i128 * self.dilation as i128
    }

    /// The places of the results.
    fn kept(&self) -> Range<i128> {
        let (stride, further) = (self.stride as i128, self.output_padding as i128);
        let end = self.place(self.len, 0) + further;
        match self.padding {
            Some([before, after]) => {
                before as i128..end - stride + self.extent() as i128 - after as i128
            }
            None => {
                let before = (self.extent().saturating_sub(self.stride) / 2) as i128;
                before..before + end
            }
        }
    }

    /// The phases that reach any result.
    fn phases(&self) -> Vec<Phases> {
        let (period, kept) = (self.periods().0, self.kept());
        let (taps, longer) = (self.taps / period, self.taps % period);
        let kinds = [(0..longer, taps + 1), (longer..period, taps)];
        let reaching = |(firsts, taps): (Range<usize>, usize)| {
            let last = firsts.clone().last().filter(|_| taps > 0)?;
            let windows_before = |place: i128, tap| {
                let distance = (place - self.place(0, tap)).max(0) as u128;
                let all = (self.len + self.margin(taps)) as u128;
                distance.div_ceil(self.stride as u128).min(all) as usize
            };
            let windows = windows_before(kept.start, last)..windows_before(kept.end, firsts.start);
            (!windows.is_empty()).then_some(Phases { firsts, taps, windows })
        };
        kinds.into_iter().filter_map(reaching).collect()
    }

    /// The places of the results, and of all else that `phases` compute beside them.
    fn computed(&self, phases: &[Phases]) -> Range<i128> {
        phases.iter().fold(self.kept(), |all, Phases { firsts, windows, .. }| {
            let last = self.place(windows.end - 1, firsts.end - 1);
            all.start.min(self.place(windows.start, firsts.start))..all.end.max(last + 1)
        })
    }
}

impl Layer {
    fn transposed(&self) -> Result<DynArray> {
        self.check_transposed()?;
        let (op, batch, results) = (self.op, self.x.shape()[0], self.weights.shape()[1]);
        let channels = length(op, results as u128 * self.groups as u128)?;
        let phases = Vec::from_iter(self.axes.iter().map(Spatial::phases));
        let places = Vec::from_iter(self.axes.iter().zip(&phases).map(|(x, all)| x.computed(all)));
        let mut shape = Shape::from_slice(&[batch, channels]);
        for places in &places {
            shape.push(length(op, (places.end - places.start) as u128)?);
        }
        check_shape(op, &shape)?;

        let zeros = View::constant(Constant::whole(0, self.x.dtype()), &shape);
        let (mut all, dense) = (DynArray::of_view(self.x.device(), zeros), Layout::dense(&shape));
        let padded = self.padded(self.axes.iter().map(|x| [x.margin(x.most_taps()); 2]))?;
        for chosen in combinations(&phases) {
            let mut target = dense.permute(&[0, 1]);
            for (n, (axis, Phases { firsts, windows, .. })) in
                self.axes.iter().zip(&chosen).enumerate()
            {
                let unit = dense.axes[2 + n].stride;
                let start = axis.place(windows.start, firsts.start) - places[n].start;
                let every = |len, step: usize| Axis::new(len, unit * step.min(shape[2 + n]) as i64);
                target.offset += start as i64 * unit;
                target.axes.push(every(windows.len(), axis.stride));
                target.axes.push(every(firsts.len(), axis.dilation));
            }
            let sums = self.of_phases(&padded, &chosen)?.reshaped(&target.shape());
            all = all.updated(target, &sums)?;
        }
        for (n, (axis, places)) in self.axes.iter().zip(&places).enumerate() {
            let Range { start, end } = axis.kept();
            all = all.narrowed(2 + n, (start - places.start) as usize, (end - start) as usize);
        }
        Ok(all)
    }

    fn check_transposed(&self) -> Result<()> {
        let (channels, own) = (self.x.shape()[1], self.weights.shape()[0]);
        if channels != own {
            return Err(
                self.refuse(format!("the numbers of channels, {channels} and {own}, differ"))
            );
        }
        for axis in &self.axes {
            if axis.output_padding >= axis.stride.max(axis.dilation) {
                let why = "output_padding must be less than the stride or the dilation";
                return Err(self.refuse(why.into()));
            }
            if axis.len == 0 {
                return Err(self.refuse("a spatial axis is empty".into()));
            }
            if axis.kept().is_empty() {
                return Err(self.refuse("the padding leaves no results".into()));
            }
        }
        Ok(())
    }

    /// The sums for some phases of each axis: `[batch, group, results]`, and then for each spatial
    /// axis its windows and its phases.
    fn of_phases(&self, padded: &DynArray, chosen: &[Phases]) -> Result<DynArray> {
        let (mut input, rank) = (padded.clone(), self.axes.len());
        for (n, (axis, Phases { taps, windows, .. })) in self.axes.iter().zip(chosen).enumerate() {
            let start = windows.start + axis.margin(axis.most_taps()) - axis.margin(*taps);
            input = input.narrowed(2 + n, start, windows.len() + axis.margin(*taps));
        }
        let windows = Windows::new(Vec::from_iter(chosen.iter().map(|phases| phases.taps)));
        let windows = self.windows_of(&input, windows.dilation(self.each(|x| x.periods().1)))?;
        let windows = windows.restrided(|mut layout| {
            (0..rank).for_each(|n| layout.axes.insert(4 + 2 * n, Axis::UNIT));
            Ok(layout)
        })?;

        let own = self.weights.shape();
        let grouped = [&[self.groups, own[0] / self.groups], &own[1..]].concat();
        let weights = self.weights.reshaped(&grouped).restrided(|whole| {
            let mut layout = whole.permute(&[0, 2]);
            let mut summed = vec![whole.axes[1]];
            for (n, (axis, Phases { firsts, taps, .. })) in self.axes.iter().zip(chosen).enumerate()
            {
                // A window's first input meets the last tap of the phase.
                let (unit, period) = (whole.axes[3 + n].stride, axis.periods().0.min(axis.taps));
                layout.offset += unit * (firsts.start + (taps - 1) * period) as i64;
                layout.axes.extend([Axis::UNIT, Axis::new(firsts.len(), unit)]);
                summed.push(Axis::new(*taps, -unit * period as i64));
            }
            layout.axes.extend(summed);
            Ok(layout)
        })?;
        weights.contract(self.op, &windows, 1 + rank)
    }
}

/// Each way to choose one item of every list.
fn combinations(lists: &[Vec<Phases>]) -> Vec<Vec<Phases>> {
    lists.iter().fold(vec![Vec::new()], |heads, list| {
        let extended = |head: &Vec<Phases>| {
            Vec::from_iter(list.iter().map(|item| [&head[..], std::slice::from_ref(item)].concat()))
        };
        heads.iter().flat_map(extended).collect()
    })
}
