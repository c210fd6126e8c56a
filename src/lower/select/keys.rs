//! Unsigned keys that rise as real elements do, and from which the elements can be decoded.

use crate::dtype::{DType, Kind};
use crate::ir::Tensor;

/// The bits in the key of an element.
pub(super) fn bits(dtype: DType) -> u32 {
    8 * dtype.size() as u32
}

/// The largest key of a dtype's elements.
pub(super) fn largest(dtype: DType) -> u64 {
    u64::MAX >> (64 - bits(dtype))
}

/// Keys of whole words. Every NaN has the largest, and -0 comes just before 0.
pub(super) fn encode<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    let (all, sign) = (largest(x.dtype), sign(x.dtype));
    if x.dtype == DType::Bool {
        return x.in_whole_words();
    }
    let words = x.reinterpret(unsigned(x.dtype)).in_whole_words();
    match x.dtype.kind() {
        Kind::Float => {
            let number = |n: u64| x.builder.integer(n.into(), words.dtype, &[]);
            let flips = words.less(sign).select(&number(sign), all);
            x.isnan().select(&number(all), words.bitwise_xor(flips))
        }
        _ if x.dtype == unsigned(x.dtype) => words,
        _ => words.bitwise_xor(sign),
    }
}

/// The elements that have these keys.
pub(super) fn decode<'a>(keys: &Tensor<'a>, dtype: DType) -> Tensor<'a> {
    let (all, sign) = (largest(dtype), sign(dtype));
    let words = match dtype.kind() {
        _ if dtype == DType::Bool || dtype == unsigned(dtype) => return keys.cast(dtype),
        Kind::Float => {
            let all = keys.builder.integer(all.into(), keys.dtype, &[]);
            keys.bitwise_xor(keys.less(sign).select(&all, sign))
        }
        _ => keys.bitwise_xor(sign),
    };
    words.cast(unsigned(dtype)).reinterpret(dtype)
}

fn sign(dtype: DType) -> u64 {
    1 << (bits(dtype) - 1)
}

fn unsigned(dtype: DType) -> DType {
    dtype.unsigned().expect("a key is real")
}
