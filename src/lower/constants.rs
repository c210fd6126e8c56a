//! The constants of Fourier transforms: reading them in a graph, and computing them on the host in
//! `f64`, which is more accurate than a kernel could be.

use std::f64::consts::TAU;

use super::gather::at;
use crate::dtype::{Constant, sin_cos};
use crate::ir::Tensor;
use crate::kernels::digit_reversal;
use crate::program::{Constants, Formula};

/// The bytes of a constant vector, unless the device must compute the vector.
pub(crate) fn host_bytes(Constants { formula, dtype, len }: Constants) -> Option<Vec<u8>> {
    let roots = |order: usize, number: &dyn Fn(u64) -> u64| {
        let mut bytes = Vec::with_capacity(len * dtype.size());
        for part in (0..len as u64).flat_map(|k| root(number(k), order as u64)) {
            let words = Constant::nearest(part, dtype.real()).words;
            bytes.extend_from_slice(&bytemuck::bytes_of(&words)[..dtype.size() / 2]);
        }
        Some(bytes)
    };
    match formula {
        Formula::Roots { order, step } => roots(order, &|k| k * step as u64),
        Formula::Chirp => roots(2 * len, &|k| k * k % (2 * len as u64)),
        Formula::DigitReversal => Some(digit_reversal(len).flat_map(u32::to_le_bytes).collect()),
        Formula::ChirpSpectrum { .. } => None,
    }
}

/// The real and the imaginary part of e^(-2πi·k/n). Whole quarter turns are exact.
fn root(k: u64, n: u64) -> [f64; 2] {
    let quarters = (8 * k + n) / (2 * n);
    let (sin, cos) = sin_cos((4 * k as i64 - (quarters * n) as i64) as f64 / (4 * n) as f64 * TAU);
    [[cos, -sin], [-sin, -cos], [-cos, sin], [sin, cos]][quarters as usize % 4]
}

/// A constant vector in the complex dtype of `like`.
pub(super) fn constants<'a>(like: &Tensor<'a>, formula: Formula, len: usize) -> Tensor<'a> {
    like.builder.constants(Constants { formula, dtype: like.dtype, len })
}

/// The roots of unity of an order that have these `u32` numbers, in the complex dtype of `like`.
pub(super) fn roots_at<'a>(like: &Tensor<'a>, numbers: &Tensor<'a>, order: usize) -> Tensor<'a> {
    let bits = like.builder.device.profile().fine_root_bits;
    let step = 1 << bits;
    let coarse = constants(like, Formula::Roots { order, step }, order.div_ceil(step));
    let fine = constants(like, Formula::Roots { order, step: 1 }, step.min(order));
    at(&coarse, &numbers.bitwise_right_shift(bits))
        .multiply(at(&fine, &numbers.bitwise_and(step - 1)))
}
