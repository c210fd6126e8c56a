//! Fourier transforms of any length, from the forward transforms that one kernel can do.
//!
//! Below [`transform`] every tensor is complex, and is cut or padded with zeros to the transform's
//! length.

use super::gather::{at, take_along};
use super::pad::pad_with_zeros;
use crate::dtype::{DType, Kind};
use crate::error::{Result, within_limit};
use crate::ir::{Builder, Graph, Kernel, Tensor};
use crate::kernels::{Fft, RealSide, Stockham, radices};
use crate::layout::Layout;
use crate::program::{Capabilities, Constants, Formula};
use crate::trace::{Fourier, Scaling, Sides};

/// The transform of `x` along each of the axes of `fourier`.
pub(super) fn transform<'a>(x: &Tensor<'a>, fourier: &Fourier) -> Result<Tensor<'a>> {
    let Fourier { axes, lengths, sides, inverse, scaling } = fourier;
    let mut x = x.cast(x.dtype.at_least(Kind::Complex));
    // Kernels go forward only, and an inverse is a forward transform between two conjugations.
    x = if *inverse && *sides != Sides::RealToHalf { x.conj() } else { x };
    let mut steps: Vec<_> = axes.iter().copied().zip(lengths.iter().copied()).collect();
    let real = steps.pop_if(|_| *sides != Sides::Complex);
    if let (Sides::RealToHalf, Some((axis, len))) = (sides, real) {
        x = real_to_half(&x, axis, len)?;
    }
    for &(axis, len) in steps.iter().rev() {
        x = forward(&x, axis, len, len)?;
    }
    if let (Sides::HalfToReal, Some((axis, len))) = (sides, real) {
        x = half_to_real(&x, axis, len)?;
    }
    x = if *inverse { x.conj() } else { x };

    let points: f64 = lengths.iter().map(|&len| len as f64).product();
    Ok(match scaling {
        Scaling::One => x,
        Scaling::Points => times(&x, points.recip()),
        Scaling::RootOfPoints => times(&x, points.sqrt().recip()),
    })
}

/// The graph whose one root is a [`Formula::ChirpSpectrum`].
pub(crate) fn chirp_spectrum(spectrum: Constants, device: &Capabilities) -> Result<Graph> {
    let Constants { formula: Formula::ChirpSpectrum { chirp_len }, dtype, len } = spectrum else {
        unreachable!("the host computes all other constants")
    };
    let builder = Builder::new(device, 0);
    let chirp = builder.constants(Constants { formula: Formula::Chirp, dtype, len: chirp_len });
    let k = builder.iota(Layout::dense(&[len]));
    let distance = k.minimum(k.negative().add(len));
    let filter = distance.less(chirp_len).select(&at(&chirp, &distance).conj(), 0.0);
    let root = times(&forward(&filter, 0, len, len)?, (len as f64).recip()).vertex();
    builder.since(root.expect("no spectrum is empty"))[0].usage.is_root = true;
    Ok(builder.finish())
}

/// A length with only the factors 2, 3 and 5, from `least` to a sixth more.
pub(super) fn smooth_length(least: usize) -> usize {
    let odd = [1, 3, 5, 9, 15, 25, 27, 45];
    odd.map(|odd| odd * least.div_ceil(odd).next_power_of_two()).into_iter().min().unwrap_or(least)
}

/// The first `kept` elements of the transform of length `len`.
fn forward<'a>(x: &Tensor<'a>, axis: usize, len: usize, kept: usize) -> Result<Tensor<'a>> {
    if let Some(result) = in_one_kernel(x, axis, RealSide::Neither, len, kept) {
        return Ok(result);
    }
    let Some(radices) = radices(len) else { return by_chirps(x, axis, len, kept) };

    // Cooley and Tukey: the row as a matrix, transformed down and then across.
    let (longest, mut height) = (longest_row(x), 1);
    let margin = x.builder.device.profile().fourier_row_margin.pow(2);
    let passes = if len <= longest * longest / margin { 2 } else { 3 };
    for &radix in radices.iter().rev() {
        let grown = (height * radix) as u64;
        if height == 1 || grown <= longest as u64 && grown.pow(passes) <= margin as u64 * len as u64
        {
            height *= radix;
        }
    }
    let width = len / height;
    let matrix =
        forward(&unflatten(&resize(x, axis, len), axis, [height, width]), axis, height, height)?;
    let angles = matrix.indices_along(axis).multiply(matrix.indices_along(axis + 1));
    let turned = matrix.multiply(roots_at(x, &angles, len)).move_axis(axis, axis + 1);
    Ok(forward(&turned, axis, width, width)?
        .reshape(&x.shape_with(axis, len))
        .narrow(axis, 0, kept))
}

/// The first half of the transform of the real parts.
fn real_to_half<'a>(x: &Tensor<'a>, axis: usize, len: usize) -> Result<Tensor<'a>> {
    let half = len / 2;
    if len % 2 == 1 {
        return forward(x, axis, len, half + 1);
    }
    if let Some(result) = in_one_kernel(x, axis, RealSide::Input, half, half + 1) {
        return Ok(result);
    }
    let pairs = unflatten(&resize(&x.real(), axis, len), axis, [half, 2]);
    let [even, odd] =
        [0, 1].map(|n| pairs.narrow(axis + 1, n, 1).reshape(&x.shape_with(axis, half)));
    let z = forward(&even.complex(odd), axis, half, half)?;
    let shape = z.shape_with(axis, half + 1);
    let k = x.builder.iota(Layout::coordinate(&shape, axis));
    // Unsigned, so the difference is the smaller only at the end, which wraps to 0.
    let z_at = |k: &Tensor<'a>| take_along(&z, &[axis], &[k.minimum(k.subtract(half))], &shape);
    Ok(times(&untangle(&z_at(&k), &z_at(&k.negative().add(half)), axis, len), 0.5))
}

/// The transform, which is real, of the row with Hermitian symmetry whose first half is `x`.
fn half_to_real<'a>(x: &Tensor<'a>, axis: usize, len: usize) -> Result<Tensor<'a>> {
    let half = len / 2;
    let with_real_start = |x: &Tensor<'a>, rest: &Tensor<'a>| {
        x.indices_along(axis).equal(0).select(&x.real().cast(x.dtype), rest)
    };
    if len % 2 == 1 {
        // Each element but the first stands for its mirror image too.
        let x = x.narrow(axis, 0, x.len(axis).min(half + 1));
        return Ok(forward(&with_real_start(&x, &x.add(&x)), axis, len, len)?.real());
    }
    if let Some(result) = in_one_kernel(x, axis, RealSide::Output, half, len) {
        return Ok(result.real());
    }
    let x = resize(x, axis, half + 1);
    let [low, high] =
        [x.clone(), x.flip(axis)].map(|x| x.narrow(axis, 0, half)).map(|x| with_real_start(&x, &x));
    let z = forward(&untangle(&low, &high, axis, len), axis, half, half)?;
    let parts = [z.real(), z.imag().negative()].map(|part| unflatten(&part, axis, [half, 1]));
    Ok(x.builder.concat(&parts, axis + 1).reshape(&z.shape_with(axis, len)))
}

/// Converts between the transform of a real row and the transform of its pairs as complex numbers,
/// as `untangled` in `fourier/rows.wgsl` does.
fn untangle<'a>(x: &Tensor<'a>, mirror: &Tensor<'a>, axis: usize, len: usize) -> Tensor<'a> {
    let (other, roots) = (mirror.conj(), roots_at(x, &x.indices_along(axis), len));
    let clockwise = roots.imag().complex(roots.real().negative());
    x.subtract(&other).multiply(clockwise).add(x.add(other))
}

/// Bluestein's algorithm: the transform as a convolution, of a length that suits.
fn by_chirps<'a>(x: &Tensor<'a>, axis: usize, len: usize, kept: usize) -> Result<Tensor<'a>> {
    let (padded, given) = (smooth_length(2 * len - 1), x.len(axis).min(len));
    let bytes = u128::from(x.bytes() / x.len(axis).max(1) as u64) * padded as u128;
    let what = "bytes once a length with a large prime factor is padded";
    within_limit("fft", bytes, what, x.builder.device.max_buffer_bytes)?;
    let along =
        |vector: &Tensor<'a>, len| vector.narrow(0, 0, len).with_trailing_axes(x.rank() - 1 - axis);
    let chirp = constants(x, Formula::Chirp, len);
    let filter = constants(x, Formula::ChirpSpectrum { chirp_len: len }, padded);
    let chirped = x.narrow(axis, 0, given).multiply(along(&chirp, given));
    let spectrum = forward(&chirped, axis, padded, padded)?.multiply(along(&filter, padded));
    Ok(forward(&spectrum.conj(), axis, padded, kept)?.conj().multiply(along(&chirp, kept)))
}

/// The first `kept` results, unless a row of `len` complex numbers does not suit one kernel.
fn in_one_kernel<'a>(
    x: &Tensor<'a>,
    axis: usize,
    real: RealSide,
    len: usize,
    kept: usize,
) -> Option<Tensor<'a>> {
    let radices = radices(len).filter(|_| len <= longest_row(x))?;
    // Only the elements that are read have to fit a binding.
    let (order, read) = match real {
        RealSide::Neither => (len, len),
        RealSide::Input => (2 * len, 2 * len),
        RealSide::Output => (2 * len, len + 1),
    };
    let mut inputs = vec![
        x.narrow(axis, 0, read.min(x.len(axis))),
        constants(x, Formula::Roots { order, step: 1 }, order),
    ];
    if Stockham::new(len, x.dtype, x.builder.device).is_none() {
        let reversal = Constants { formula: Formula::DigitReversal, dtype: DType::U32, len };
        inputs.push(x.builder.constants(reversal));
    }
    let result = x.builder.run(Kernel::new(Fft { axis, real, radices }, None), &inputs);
    Some(result(0, x.dtype, &x.shape_with(axis, kept)))
}

/// The most elements of `x` that workgroup memory holds.
fn longest_row(x: &Tensor<'_>) -> usize {
    x.builder.device.workgroup_bytes / x.dtype.size()
}

/// `x`, cut or padded with zeros along an axis.
fn resize<'a>(x: &Tensor<'a>, axis: usize, len: usize) -> Tensor<'a> {
    let shape = x.shape_with(axis, len.max(x.len(axis)));
    pad_with_zeros(x, &vec![0; x.rank()], &shape).narrow(axis, 0, len)
}

/// `x` with two axes in the place of one.
fn unflatten<'a>(x: &Tensor<'a>, axis: usize, lengths: [usize; 2]) -> Tensor<'a> {
    x.reshape(&[&x.shape()[..axis], &lengths, &x.shape()[axis + 1..]].concat())
}

/// `x` times a real factor. The parts are scaled separately, so that an infinite part does not
/// spoil the other.
fn times<'a>(x: &Tensor<'a>, factor: f64) -> Tensor<'a> {
    match x.dtype.kind() {
        Kind::Complex => x.real().multiply(factor).complex(x.imag().multiply(factor)),
        _ => x.multiply(factor),
    }
}

/// A constant vector in the complex dtype of `like`.
fn constants<'a>(like: &Tensor<'a>, formula: Formula, len: usize) -> Tensor<'a> {
    like.builder.constants(Constants { formula, dtype: like.dtype, len })
}

/// The roots of unity of an order that have these `u32` numbers, in the complex dtype of `like`.
fn roots_at<'a>(like: &Tensor<'a>, numbers: &Tensor<'a>, order: usize) -> Tensor<'a> {
    let bits = like.builder.device.profile().fine_root_bits;
    let step = 1 << bits;
    let coarse = constants(like, Formula::Roots { order, step }, order.div_ceil(step));
    let fine = constants(like, Formula::Roots { order, step: 1 }, step.min(order));
    at(&coarse, &numbers.bitwise_right_shift(bits))
        .multiply(at(&fine, &numbers.bitwise_and(step - 1)))
}
