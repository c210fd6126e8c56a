//! Convolution layers: contractions of weights with sliding windows of a padded input.

use crate::error::{Error, Result, within_limit};
use crate::layout::Shape;
use crate::ops::elementwise::promote;
use crate::ops::shape::{at_least, extent};
use crate::ops::{DynArray, Ints, Pad, Windows, common_device};

/// The most that a stride, a dilation or a padding may be, so that products of two fit anywhere.
const MAX_DISTANCE: u64 = 1 << 30;
const LAYOUTS: &str = "the input needs a batch axis, a channel axis and 1 to 3 spatial axes, and the weights as many axes";

/// The options of [`conv`](DynArray::conv) and [`conv_transpose`](DynArray::conv_transpose). Each
/// list has one number, or one for each spatial axis.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let (x, weights) = (gpu.ones::<f32>([8, 3, 32, 32]), gpu.ones::<f32>([16, 3, 3, 3]));
/// let y = x.conv(&weights, Conv::new().stride(2).padding(1));
/// assert_eq!(y.shape(), [8, 16, 16, 16]);
/// let back = y.conv_transpose(&weights, Conv::new().stride(2).padding(1).output_padding(1));
/// assert_eq!(back.shape(), x.shape());
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Conv {
    stride: Ints,
    dilation: Ints,
    /// The widths before and after each axis, or none for [`same_padding`](Self::same_padding).
    padding: Option<[Ints; 2]>,
    output_padding: Ints,
    groups: usize,
}

impl Default for Conv {
    fn default() -> Conv {
        Conv::new()
    }
}

impl Conv {
    /// A stride and a dilation of 1, no padding, and one group.
    pub fn new() -> Conv {
        let padding = Some([0.into(), 0.into()]);
        Conv { stride: 1.into(), dilation: 1.into(), padding, output_padding: 0.into(), groups: 1 }
    }

    /// How far apart the windows start.
    pub fn stride(self, stride: impl Into<Ints>) -> Conv {
        Conv { stride: stride.into(), ..self }
    }

    /// How far apart the taps lie.
    pub fn dilation(self, dilation: impl Into<Ints>) -> Conv {
        Conv { dilation: dilation.into(), ..self }
    }

    /// So many zeros at both ends of each axis. The transpose drops so many results.
    pub fn padding(self, widths: impl Into<Ints>) -> Conv {
        let widths = widths.into();
        self.uneven_padding(widths.clone(), widths)
    }

    /// As [`padding`](Self::padding), with other widths at the two ends.
    pub fn uneven_padding(self, before: impl Into<Ints>, after: impl Into<Ints>) -> Conv {
        Conv { padding: Some([before.into(), after.into()]), ..self }
    }

    /// The padding that divides each length by the stride, rounding up, and in the transpose
    /// multiplies it. Of an odd total, the larger half goes after.
    pub fn same_padding(self) -> Conv {
        Conv { padding: None, ..self }
    }

    /// So many further results at the end of each axis of the transpose. Each is less than the
    /// stride or the dilation.
    pub fn output_padding(self, widths: impl Into<Ints>) -> Conv {
        Conv { output_padding: widths.into(), ..self }
    }

    /// Cuts the channels of the input and of the result into so many groups. Each group of results
    /// sees only its own inputs.
    pub fn groups(self, groups: usize) -> Conv {
        Conv { groups, ..self }
    }
}

/// A layer's checked arguments, with its operands in one dtype.
pub(super) struct Layer {
    pub op: &'static str,
    pub x: DynArray,
    pub weights: DynArray,
    pub groups: usize,
    pub axes: Vec<Spatial>,
}

/// What a layer does along one spatial axis.
pub(super) struct Spatial {
    /// The length of the input.
    pub len: usize,
    pub taps: usize,
    pub stride: usize,
    pub dilation: usize,
    pub padding: Option<[usize; 2]>,
    pub output_padding: usize,
}

impl Layer {
    pub fn new(op: &'static str, x: &DynArray, weights: &DynArray, conv: &Conv) -> Result<Layer> {
        common_device(op, [x, weights])?;
        let dtype = promote(op, &[x.into(), weights.into()])?;
        let (x, weights, groups) = (x.cast(dtype), weights.cast(dtype), conv.groups);
        let mut layer = Layer { op, x, weights, groups, axes: Vec::new() };
        let (shape, taps) = (layer.x.shape(), layer.weights.shape());
        if !(3..=5).contains(&shape.len()) || taps.len() != shape.len() {
            return Err(layer.refuse(LAYOUTS.into()));
        }
        if taps[2..].contains(&0) {
            return Err(layer.refuse("the weights have no taps".into()));
        }
        if groups == 0 || !taps[0].is_multiple_of(groups) {
            return Err(layer.refuse(format!("groups={groups} does not divide {}", taps[0])));
        }
        let each = |least, name, given| -> Result<Shape> {
            let list = at_least(least, op, name, given, shape.len() - 2)?;
            list.iter().try_for_each(|&n| within_limit(op, n as u64, name, MAX_DISTANCE))?;
            Ok(list)
        };
        let strides = each(1, "stride", &conv.stride)?;
        let dilations = each(1, "dilation", &conv.dilation)?;
        let further = each(0, "output_padding", &conv.output_padding)?;
        let padding = match &conv.padding {
            Some([before, after]) => {
                Some([each(0, "padding", before)?, each(0, "padding", after)?])
            }
            None => None,
        };
        for n in 0..strides.len() {
            let spanned = extent(taps[2 + n], dilations[n]);
            within_limit(op, spanned, "elements under the dilated weights", MAX_DISTANCE)?;
            layer.axes.push(Spatial {
                len: shape[2 + n],
                taps: taps[2 + n],
                stride: strides[n],
                dilation: dilations[n],
                padding: padding.as_ref().map(|[before, after]| [before[n], after[n]]),
                output_padding: further[n],
            });
        }
        Ok(layer)
    }

    pub fn refuse(&self, why: String) -> Error {
        let (x, weights) = (self.x.shape(), self.weights.shape());
        Error::invalid(self.op, format!("for shape {x:?} and weights {weights:?}, {why}"))
    }

    /// The input with zeros before and after each spatial axis.
    pub fn padded(&self, widths: impl Iterator<Item = [usize; 2]>) -> Result<DynArray> {
        let widths = Vec::from_iter([[0; 2]; 2].into_iter().chain(widths));
        self.x.pad(&widths, Pad::Constant(false.into()))
    }

    /// The `windows` of an input, as `[batch, group, 1, positions.., channels, taps..]`.
    pub fn windows_of(&self, input: &DynArray, windows: Windows) -> Result<DynArray> {
        let (shape, rank) = (input.shape(), self.axes.len());
        let lead = [shape[0], self.groups, 1, shape[1] / self.groups];
        let grouped = input.reshaped(&[&lead, &shape[2..]].concat());
        grouped.windows(self.op, &windows.axes(Vec::from_iter(4..4 + rank)))?.moveaxis(3, 3 + rank)
    }

    /// A number for each spatial axis.
    pub fn each(&self, number: impl Fn(&Spatial) -> usize) -> Vec<usize> {
        self.axes.iter().map(number).collect()
    }
}

impl Spatial {
    /// How many elements lie from the first tap to the last.
    pub fn extent(&self) -> usize {
        extent(self.taps, self.dilation) as usize
    }

    /// The zeros before and after the input of a convolution.
    fn widths(&self) -> [usize; 2] {
        self.padding.unwrap_or_else(|| {
            let from_last_window = self.len.saturating_sub(1) % self.stride + 1;
            let total = self.extent().saturating_sub(from_last_window);
            [total / 2, total - total / 2]
        })
    }
}

impl DynArray {
    /// A convolution layer in 1 to 3 dimensions, as PyTorch's `conv2d` and its like: this array is
    /// `[batch, channels, spatial..]`, and the weights are `[results, channels / groups, taps..]` and
    /// are not reversed. Dtypes are as in [`matmul`](Self::matmul).
    #[doc(alias = "conv1d", alias = "conv2d", alias = "conv3d")]
    pub fn conv(&self, weights: impl AsRef<DynArray>, options: Conv) -> Result<DynArray> {
        Layer::new("conv", self, weights.as_ref(), &options)?.convolved()
    }
}

impl Layer {
    fn convolved(&self) -> Result<DynArray> {
        let (shape, own, rank) = (self.x.shape(), self.weights.shape(), self.axes.len());
        if own[1].checked_mul(self.groups) != Some(shape[1]) {
            let (channels, groups, each) = (shape[1], self.groups, own[1]);
            let why = format!("{channels} channels are not groups={groups} times {each}");
            return Err(self.refuse(why));
        }
        if self.axes.iter().any(|axis| axis.output_padding > 0) {
            return Err(self.refuse("output_padding is only for conv_transpose".into()));
        }
        let padded = self.padded(self.axes.iter().map(Spatial::widths))?;
        let mut lengths = self.axes.iter().zip(&padded.shape()[2..]);
        if let Some((axis, len)) = lengths.find(|(axis, len)| axis.extent() > **len) {
            let why = format!("the weights span {} elements of {len} with padding", axis.extent());
            return Err(self.refuse(why));
        }
        let windows = Windows::new(&own[2..])
            .step(self.each(|axis| axis.stride))
            .dilation(self.each(|axis| axis.dilation));
        let windows = self.windows_of(&padded, windows)?;
        let lead = [self.groups, own[0] / self.groups];
        let weights = self.weights.reshaped(&[&lead, &vec![1; rank][..], &own[1..]].concat());
        let sums = weights.contract(self.op, &windows, 1 + rank)?;
        Ok(sums.reshaped(&[&[shape[0], own[0]], &sums.shape()[3..]].concat()))
    }
}
