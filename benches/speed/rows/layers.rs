//! Convolution layers against our matrix product of as many operations, and pooling against a copy.

use wgarray::prelude::*;

use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::task::noise;
use crate::rig::Rig;
use crate::row::{Entry, Row, Side, label};
use crate::{hand, ours, reference};

pub const LAYER: &str = "3×3 layer, bias and ReLU";
const CHANNELS: usize = 64;
/// The height and the width of an image.
const SIDE: usize = 32;
const PIXELS: usize = SIDE * SIDE;

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    let tenth = (rig.elements() >> 23).max(1);
    let batch = 10 * tenth;
    vec![
        Entry::new(LAYER, move || {
            let small = Side { label: label::TENTH, ..layer(rig, tenth)? }.doing(tenth, batch);
            against_matmul(rig, layer(rig, batch)?, [CHANNELS, 9 * CHANNELS], batch)
                .map(|row| row.against([small]))
        }),
        Entry::new("4×4 transposed layer, stride 2", move || {
            against_matmul(rig, transposed(rig, batch)?, [4 * CHANNELS, 4 * CHANNELS], batch)
        }),
        Entry::new("2×2 max pooling", move || pooling(rig)),
    ]
}

fn against_matmul(rig: &Rig, layer: Side, [m, k]: [usize; 2], batch: usize) -> Result<Row> {
    let n = batch * PIXELS;
    let (left, right) = (noise(0, m * k), noise(1, k * n));
    let (a, b) = (rig.gpu.array(&left, [m, k])?, rig.gpu.array(&right, [k, n])?);
    let expected = reference::products(&left, &right, [1, m, k, n]);
    let matmul = Side::new(label::EQUAL_MATMUL, ours::formula(move || Ok(a.matmul(&b))), expected);
    let row = Row::new(&[batch, CHANNELS, SIDE, SIDE], layer.job, layer.expected);
    Ok(row.rate("GFLOP/s", 2 * m * k * n).against([matmul]))
}

fn centred(seed: u64, len: usize) -> Vec<f32> {
    noise(seed, len).iter().map(|x| x - 0.5).collect()
}

/// The indices of a position in an array of `shape`.
fn indices<const N: usize>(mut position: usize, shape: [usize; N]) -> [usize; N] {
    let mut at = [0; N];
    for (index, len) in at.iter_mut().zip(shape).rev() {
        (*index, position) = (position % len, position / len);
    }
    at
}

/// A pixel of an image's channel, or 0 outside the image.
fn pixel(input: &[f32], [image, channel]: [usize; 2], at: [Option<usize>; 2]) -> f64 {
    let [Some(y @ ..SIDE), Some(x @ ..SIDE)] = at else { return 0.0 };
    input[(image * CHANNELS + channel) * PIXELS + y * SIDE + x].into()
}

fn layer(rig: &Rig, batch: usize) -> Result<Side> {
    let (shape, taps) = ([batch, CHANNELS, SIDE, SIDE], 9 * CHANNELS);
    let input = centred(0, shape.iter().product());
    let (weights, bias) = (centred(1, CHANNELS * taps), centred(2, CHANNELS));
    let expected = Expected::sampled(input.len(), Tolerance::Typical(1e-5), |position| {
        let [image, result, y, x] = indices(position, shape);
        let term = |tap| {
            let [channel, i, j] = indices(tap, [CHANNELS, 3, 3]);
            let at = [y + i, x + j].map(|padded| padded.checked_sub(1));
            pixel(&input, [image, channel], at) * f64::from(weights[result * taps + tap])
        };
        ((0..taps).map(term).sum::<f64>() + f64::from(bias[result])).max(0.0)
    });
    let (x, bias) = (rig.gpu.array(&input, shape)?, rig.gpu.array(&bias, [CHANNELS, 1, 1])?);
    let weights = rig.gpu.array(&weights, [CHANNELS, CHANNELS, 3, 3])?;
    let formula = move || Ok((x.conv(&weights, Conv::new().same_padding()) + &bias).maximum(0.0));
    Ok(Side::new(label::WGARRAY, ours::formula(formula), expected))
}

fn transposed(rig: &Rig, batch: usize) -> Result<Side> {
    let (input, weights) =
        (centred(0, batch * CHANNELS * PIXELS), centred(1, 16 * CHANNELS.pow(2)));
    let expected = Expected::sampled(4 * input.len(), Tolerance::Typical(1e-5), |position| {
        let [image, result, y, x] = indices(position, [batch, CHANNELS, 2 * SIDE, 2 * SIDE]);
        let term = |tap| {
            let [channel, i, j] = indices(tap, [CHANNELS, 4, 4]);
            let source = |(place, tap): (usize, usize)| {
                (place + 1).checked_sub(tap).filter(|twice| twice % 2 == 0).map(|twice| twice / 2)
            };
            let weight = weights[(channel * CHANNELS + result) * 16 + i * 4 + j];
            pixel(&input, [image, channel], [(y, i), (x, j)].map(source)) * f64::from(weight)
        };
        (0..16 * CHANNELS).map(term).sum()
    });
    let x = rig.gpu.array(&input, [batch, CHANNELS, SIDE, SIDE])?;
    let weights = rig.gpu.array(&weights, [CHANNELS, CHANNELS, 4, 4])?;
    let formula = move || Ok(x.conv_transpose(&weights, Conv::new().stride(2).padding(1)));
    Ok(Side::new(label::WGARRAY, ours::formula(formula), expected))
}

fn pooling(rig: &Rig) -> Result<Row> {
    let (side, input) = (rig.side, noise(0, rig.side.pow(2)));
    let expected = Expected::sampled(input.len() / 4, Tolerance::Exact, |position| {
        let [y, x] = indices(position, [side / 2; 2]);
        let window = [0, 1, side, side + 1].map(|offset| input[2 * (y * side + x) + offset]);
        window.into_iter().fold(f32::MIN, f32::max).into()
    });
    let x = rig.gpu.array(&input, [side; 2])?;
    let formula = move || Ok(x.sliding_window_view(Windows::new([2, 2]).step(2)).max([2, 3]));
    let copy = hand::copy("a copy", &rig.gpu, input.len())?;
    Ok(Row::new(&[side; 2], ours::formula(formula), expected).against([copy]))
}
