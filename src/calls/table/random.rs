//! Random arrays. A generator is its seed and the number of its draws so far.

use super::common::Shape;
use crate::calls::operation::operations;
use crate::dtype::DType;
use crate::ops::DynArray;

operations! { |gpu|
    /// The nth draw of a seed, as uniform floats.
    uniform(seed: u64, n: u64, shape: Shape, dtype: DType = DType::F32) { DynArray::uniform(&mut gpu.rng(seed).skip(n), shape, dtype) }
    /// The nth draw of a seed, as normal floats.
    normal(seed: u64, n: u64, shape: Shape, dtype: DType = DType::F32) { DynArray::normal(&mut gpu.rng(seed).skip(n), shape, dtype) }
    /// The nth draw of a seed, as integers.
    integers(seed: u64, n: u64, low: i128, high: i128, shape: Shape, dtype: DType = DType::I32) {
        DynArray::integers(&mut gpu.rng(seed).skip(n), low, high, shape, dtype)
    }
    /// The nth draw of a seed, as flags.
    bernoulli(seed: u64, n: u64, probability: f64, shape: Shape) { DynArray::bernoulli(&mut gpu.rng(seed).skip(n), probability, shape) }
    /// The nth draw of a seed, as a permutation.
    permutation(seed: u64, n: u64, length: usize) { DynArray::permutation(&mut gpu.rng(seed).skip(n), length) }
}
