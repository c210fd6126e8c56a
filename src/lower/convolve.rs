//! Convolutions: directly for small filters, and by Fourier transforms for large ones.

use super::circular::Circular;
use crate::dtype::Kind;
use crate::error::Result;
use crate::ir::Tensor;
use crate::layout::count;
use crate::trace::ConvolveMethod;

/// Up to this many taps, [`ConvolveMethod::Auto`] promises direct sums of floats.
const DIRECT_TAPS: u64 = 4096;

/// The results of `shape` from `starts` on, among all the results at which `a` and `b` overlap. The
/// axes before those of `starts` broadcast.
pub(super) fn convolve<'a>(
    a: &Tensor<'a>,
    b: &Tensor<'a>,
    starts: &[usize],
    shape: &[usize],
    method: ConvolveMethod,
) -> Result<Tensor<'a>> {
    let batch = shape.len() - starts.len();
    let size = |x: &Tensor<'_>| count(&x.shape()[batch..]);
    let (x, filter) = if size(a) < size(b) { (b, a) } else { (a, b) };
    let products = u128::from(count(shape)) * u128::from(size(filter));
    let samples = u128::from(count(&shape[..batch])) * u128::from(size(x));
    let most_direct = samples * u128::from(x.builder.device.profile().direct_convolution_taps);
    let is_long = size(filter) > DIRECT_TAPS && products > most_direct;
    let circular = Circular::new([x, filter], starts, shape);
    match (method, x.dtype.kind() >= Kind::Float) {
        (ConvolveMethod::Fft, _) => circular.rounded(),
        (ConvolveMethod::Auto, true) if is_long => circular.rounded(),
        (ConvolveMethod::Auto, false) if circular.exact_cost().is_some_and(|c| c < products) => {
            circular.exact()
        }
        _ => super::filter::convolve(x, filter, starts, shape),
    }
}
