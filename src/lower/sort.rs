//! Sorts: keys and values move as the bits of whole words, and complex keys take three sorts.

use super::gather::take_along;
use crate::dtype::{DType, Kind};
use crate::error::Result;
use crate::ir::{Kernel, Tensor};
use crate::kernels::Sort;
use crate::split;

/// `values`, or else the keys themselves, in the stable order of `keys` along an axis.
pub(super) fn sort<'a>(
    keys: &Tensor<'a>,
    values: Option<&Tensor<'a>>,
    axis: usize,
    descending: bool,
) -> Result<Tensor<'a>> {
    if keys.dtype.kind() != Kind::Complex {
        return split::sort(keys, values, order(keys.dtype, axis, descending), within_a_binding);
    }
    // Stable sorts from the least significant key to the most, which says which parts are NaN.
    let (real, imag, shape) = (keys.real(), keys.imag(), keys.shape());
    let class = real.isnan().cast(DType::U8).multiply(2).add(imag.isnan().cast(DType::U8));
    let mut order = sort(&imag, Some(&keys.indices_along(axis)), axis, descending)?;
    for key in [real, class] {
        let key = take_along(&key, &[axis], std::slice::from_ref(&order), &shape);
        order = sort(&key, Some(&order), axis, descending)?;
    }
    Ok(take_along(values.unwrap_or(keys), &[axis], &[order], &shape))
}

/// The order of real keys of a dtype.
pub(super) fn order(dtype: DType, axis: usize, descending: bool) -> Sort {
    let bits = if dtype.is_narrow_float() { 32 } else { 8 * dtype.size() as u32 };
    Sort { axis, descending, key: dtype.in_whole_words(), bits }
}

/// The elements as a field of a sort's items.
pub(super) fn as_bits<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    let x = x.in_whole_words();
    x.reinterpret(x.dtype.unsigned().unwrap_or(x.dtype))
}

/// Undoes [`as_bits`].
pub(super) fn from_bits<'a>(bits: &Tensor<'a>, dtype: DType) -> Tensor<'a> {
    bits.reinterpret(dtype.in_whole_words()).cast(dtype)
}

/// The `u32` positions that sort a vector of unsigned integers, which are all below `limit`.
pub(super) fn order_below<'a>(keys: &Tensor<'a>, limit: u64) -> Result<Tensor<'a>> {
    let bits = (u64::BITS - (limit - 1).leading_zeros()).max(1);
    let order = Sort { axis: 0, descending: false, key: keys.dtype, bits };
    split::sort(keys, Some(&keys.positions()), order, within_a_binding)
}

/// Sorts rows that each fit one binding.
fn within_a_binding<'a>(keys: &Tensor<'a>, values: Option<&Tensor<'a>>, order: Sort) -> Tensor<'a> {
    let fields: Vec<_> = [keys].into_iter().chain(values).map(as_bits).collect();
    let (last, dtype) = (fields.len() - 1, values.unwrap_or(keys).dtype);
    let bits = keys.builder.run(Kernel::new(order, None), &fields)(
        last,
        fields[last].dtype,
        &keys.shape(),
    );
    let result = from_bits(&bits, dtype);
    // Whatever reads the result, the widened form must not be what is stored.
    if bits.bytes() > keys.builder.device.max_buffer_bytes { result.materialize() } else { result }
}
