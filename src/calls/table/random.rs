//! Random arrays. A generator is its seed and the number of its draws so far.

use super::common::{Operand, Shape};
use crate::calls::convert::{ArrayOrScalar, Seed};
use crate::calls::operation::operations;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::layout::broadcast_shapes;
use crate::ops::{Choice, DynArray, Sobol};

operations! { |gpu|
    /// The nth draw of a seed, as uniform floats.
    uniform(seed: Seed, n: u64, shape: Shape, dtype: DType = DType::F32) { DynArray::uniform(&mut seed.rng(gpu).skip(n), shape, dtype) }
    /// The nth draw of a seed, as normal floats.
    normal(seed: Seed, n: u64, shape: Shape, dtype: DType = DType::F32) { DynArray::normal(&mut seed.rng(gpu).skip(n), shape, dtype) }
    /// The nth draw of a seed, as integers.
    integers(seed: Seed, n: u64, low: i128, high: i128, shape: Shape, dtype: DType = DType::I32) {
        DynArray::integers(&mut seed.rng(gpu).skip(n), low, high, shape, dtype)
    }
    /// The nth draw of a seed, as flags.
    bernoulli(seed: Seed, n: u64, probability: f64, shape: Shape) { DynArray::bernoulli(&mut seed.rng(gpu).skip(n), probability, shape) }
    /// The nth draw of a seed, as a permutation.
    permutation(seed: Seed, n: u64, length: usize) { DynArray::permutation(&mut seed.rng(gpu).skip(n), length) }
    /// A draw of a seed, as picks from the integers below a count or from an array.
    choice(seed: Seed, draw: u64, a: ArrayOrScalar, size: Shape = vec![], replace: bool = true, p: Option<DynArray> = None, axis: isize = 0) {
        let (rng, mut choice) = (&mut seed.rng(gpu).skip(draw), Choice::new(size).replace(replace).axis(axis));
        if let Some(p) = p {
            choice = choice.weights(p);
        }
        match a {
            ArrayOrScalar::Array(items) => DynArray::choice(rng, items, choice),
            ArrayOrScalar::Scalar(count) => match count.to_integer().and_then(|n| n.try_into().ok()) {
                Some(count) => DynArray::choice_indices(rng, count, choice),
                None => Err(Error::invalid("choice", format!("a must be an array or a count, not {count}"))),
            },
        }
    }
    /// A draw of a seed, as classes with the probabilities of a softmax.
    categorical(seed: Seed, draw: u64, logits: DynArray, size: Option<Shape> = None, axis: isize = -1) {
        let mut batch = logits.shape().to_vec();
        batch.remove(logits.axis("categorical", axis)?);
        DynArray::categorical(&mut seed.rng(gpu).skip(draw), logits, size.unwrap_or(batch), axis)
    }
    /// A draw of a seed, as gamma-distributed floats.
    random_gamma(seed: Seed, draw: u64, shape: Operand, scale: Operand = 1.into(), size: Option<Shape> = None, dtype: DType = DType::F32) {
        let size = size_or_common("gamma", size, &[&shape, &scale])?;
        DynArray::random_gamma(&mut seed.rng(gpu).skip(draw), shape, scale, size, dtype)
    }
    /// A draw of a seed, as beta-distributed floats.
    random_beta(seed: Seed, draw: u64, a: Operand, b: Operand, size: Option<Shape> = None, dtype: DType = DType::F32) {
        let size = size_or_common("beta", size, &[&a, &b])?;
        DynArray::random_beta(&mut seed.rng(gpu).skip(draw), a, b, size, dtype)
    }
    /// A draw of a seed, as floats whose logarithms are normal.
    lognormal(seed: Seed, draw: u64, mean: Operand = 0.into(), sigma: Operand = 1.into(), size: Option<Shape> = None, dtype: DType = DType::F32) {
        let size = size_or_common("lognormal", size, &[&mean, &sigma])?;
        DynArray::lognormal(&mut seed.rng(gpu).skip(draw), mean, sigma, size, dtype)
    }
    /// A draw of a seed, as Poisson-distributed counts.
    poisson(seed: Seed, draw: u64, lam: Operand, size: Option<Shape> = None) {
        let size = size_or_common("poisson", size, &[&lam])?;
        DynArray::poisson(&mut seed.rng(gpu).skip(draw), lam, size)
    }
    /// A draw of a seed, as counts of successes.
    binomial(seed: Seed, draw: u64, n: Operand, p: Operand, size: Option<Shape> = None) {
        let size = size_or_common("binomial", size, &[&n, &p])?;
        DynArray::binomial(&mut seed.rng(gpu).skip(draw), n, p, size)
    }
    /// A draw of a seed, as Sobol points.
    sobol(seed: Seed, draw: u64, n: usize, d: usize, scramble: bool = true, start: u64 = 0, dtype: DType = DType::F32) {
        DynArray::sobol(&mut seed.rng(gpu).skip(draw), Sobol::new(n, d).scramble(scramble).start(start), dtype)
    }
}

/// The given size, or else the shape that the parameters broadcast to.
fn size_or_common(op: &'static str, size: Option<Shape>, parameters: &[&Operand]) -> Result<Shape> {
    let shapes = parameters.iter().map(|x| x.array().map_or(&[][..], DynArray::shape));
    size.map_or_else(|| Ok(broadcast_shapes(op, shapes)?.to_vec()), Ok)
}
