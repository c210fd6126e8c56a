//! Distributions with parameters. `random_gamma.wgsl` and `random_counts.wgsl` have their samplers.

use super::generator::{Draw, Rng, expect_kind};
use crate::dtype::{DType, FloatInfo, Kind};
use crate::error::Result;
use crate::expr::Function;
use crate::ops::operand::Form;
use crate::ops::{DynArray, DynOperand, IntoShape};

/// Every count that a Poisson sampler proposes for this mean still fits `i32`.
const LARGEST_MEAN: f64 = 2e9;

/// Distributions with parameters, each a number or an array that broadcasts to `size`; see [`Rng`].
/// A number outside its range is an error at the call, and such an element when a result is read.
impl DynArray {
    /// Gamma-distributed floats, with mean `shape · scale`. Neither parameter may be negative.
    pub fn random_gamma<'a>(
        rng: &mut Rng,
        shape: impl Into<DynOperand<'a>>,
        scale: impl Into<DynOperand<'a>>,
        size: impl IntoShape,
        dtype: DType,
    ) -> Result<DynArray> {
        rng.draw("gamma", size, |draw| gamma(&draw, &shape.into(), &scale.into(), dtype))
    }

    /// Beta-distributed floats from 0 to 1, with mean `a / (a + b)`. Both parameters are positive.
    pub fn random_beta<'a>(
        rng: &mut Rng,
        a: impl Into<DynOperand<'a>>,
        b: impl Into<DynOperand<'a>>,
        size: impl IntoShape,
        dtype: DType,
    ) -> Result<DynArray> {
        rng.draw("beta", size, |draw| beta(&draw, &a.into(), &b.into(), dtype))
    }

    /// Floats whose logarithms are normal, with this mean and the standard deviation `sigma`.
    pub fn lognormal<'a>(
        rng: &mut Rng,
        mean: impl Into<DynOperand<'a>>,
        sigma: impl Into<DynOperand<'a>>,
        size: impl IntoShape,
        dtype: DType,
    ) -> Result<DynArray> {
        rng.draw("lognormal", size, |draw| lognormal(&draw, &mean.into(), &sigma.into(), dtype))
    }

    /// Poisson-distributed `i32` counts, with a mean `lam` from 0 to 2·10^9.
    pub fn poisson<'a>(
        rng: &mut Rng,
        lam: impl Into<DynOperand<'a>>,
        size: impl IntoShape,
    ) -> Result<DynArray> {
        rng.draw("poisson", size, |draw| poisson(&draw, &lam.into()))
    }

    /// The `i32` counts of successes in `n` trials, each with probability `p`.
    pub fn binomial<'a>(
        rng: &mut Rng,
        n: impl Into<DynOperand<'a>>,
        p: impl Into<DynOperand<'a>>,
        size: impl IntoShape,
    ) -> Result<DynArray> {
        rng.draw("binomial", size, |draw| binomial(&draw, &n.into(), &p.into()))
    }
}

/// The dtype in which floats of `dtype` are drawn, and its limits.
fn working(draw: &Draw<'_>, dtype: DType) -> Result<(DType, FloatInfo)> {
    expect_kind(draw.op, dtype, Kind::Float)?;
    Ok((dtype.widened(), dtype.widened().finfo().expect("a float")))
}

fn gamma(draw: &Draw, shape: &DynOperand, scale: &DynOperand, dtype: DType) -> Result<DynArray> {
    let (wide, info) = working(draw, dtype)?;
    let shape = draw.parameter("shape", shape, 0.0..=info.max, wide)?;
    let scale = draw.parameter("scale", scale, 0.0..=info.max, wide)?;
    Ok(draw.call(Function::RandomGamma, &[&shape], wide)?.multiply(scale)?.cast(dtype))
}

fn beta(draw: &Draw, a: &DynOperand, b: &DynOperand, dtype: DType) -> Result<DynArray> {
    let (wide, info) = working(draw, dtype)?;
    let a = draw.parameter("a", a, info.smallest_normal..=info.max, wide)?;
    let b = draw.parameter("b", b, info.smallest_normal..=info.max, wide)?;
    Ok(draw.call(Function::RandomBeta, &[&a, &b], wide)?.cast(dtype))
}

fn lognormal(draw: &Draw, mean: &DynOperand, sigma: &DynOperand, dtype: DType) -> Result<DynArray> {
    let (wide, info) = working(draw, dtype)?;
    let mean = draw.parameter("mean", mean, info.min..=info.max, wide)?;
    let sigma = draw.parameter("sigma", sigma, 0.0..=info.max, wide)?;
    Ok(draw.normal(wide)?.multiply(sigma)?.add(mean)?.exp()?.cast(dtype))
}

fn poisson(draw: &Draw, lam: &DynOperand) -> Result<DynArray> {
    let mean = draw.parameter("lam", lam, 0.0..=LARGEST_MEAN, DType::F32)?;
    draw.call(Function::RandomPoisson, &[&mean], DType::I32)
}

/// Counts the rarer outcome. Its probability is found before any rounding to `f32`, which would take
/// a `p` near 1 for 1 itself.
fn binomial(draw: &Draw, n: &DynOperand, p: &DynOperand) -> Result<DynArray> {
    let trials = draw.parameter("n", n, 0.0..=i32::MAX.into(), DType::I32)?;
    let precision = p.array().map_or(DType::F32, |p| p.dtype().real().at_least(Kind::Float));
    let checked = draw.parameter("p", p, 0.0..=1.0, precision.widened())?;
    let (rarer, counts_failures) = match p.0 {
        Form::Scalar(p) => {
            let (p, device) = (p.to_f64(), draw.device());
            let rarer = DynArray::full(device, [], p.min(1.0 - p), DType::F32)?;
            (rarer, DynArray::full(device, [], p > 0.5, DType::Bool)?)
        }
        Form::Array(_) => {
            let rarer = checked.minimum(checked.negative()?.add(1)?)?;
            (rarer.cast(DType::F32), checked.greater(0.5)?)
        }
    };
    let count = draw.call(Function::RandomBinomial, &[&trials, &rarer], DType::I32)?;
    counts_failures.select(trials.subtract(&count)?, &count)
}
