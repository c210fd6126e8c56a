//! Convolutions: by direct sums, or by Fourier transforms where the caller asks or they are exact.

use super::circular::Circular;
use crate::dtype::Kind;
use crate::error::Result;
use crate::ir::Tensor;
use crate::layout::count;
use crate::trace::{ConvolveMethod, ZeroTaps};

/// The results of `shape` from `starts` on, among all the results at which `a` and `b` overlap. The
/// axes before those of `starts` broadcast.
pub(super) fn convolve<'a>(
    a: &Tensor<'a>,
    b: &Tensor<'a>,
    starts: &[usize],
    shape: &[usize],
    method: ConvolveMethod,
    zeros: ZeroTaps,
) -> Result<Tensor<'a>> {
    let batch = shape.len() - starts.len();
    let size = |x: &Tensor<'_>| count(&x.shape()[batch..]);
    let (x, filter) = if size(a) < size(b) { (b, a) } else { (a, b) };
    let products = u128::from(count(shape)) * u128::from(size(filter));
    let circular = Circular::new([x, filter], starts, shape);
    match (method, x.dtype.kind() >= Kind::Float) {
        (ConvolveMethod::Fft, _) => circular.rounded(),
        (ConvolveMethod::Auto, false) if circular.exact_cost().is_some_and(|c| c < products) => {
            circular.exact()
        }
        _ => super::filter::convolve(x, filter, starts, shape, zeros),
    }
}
