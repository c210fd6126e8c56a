//! The draws that take no array: uniform and normal floats, integers, flags and permutations.

use super::generator::{Rng, bits_for, expect_kind};
use crate::dtype::{Constant, DType, Kind, Scalar};
use crate::error::{Error, Result, within_limit};
use crate::expr::Function;
use crate::ops::{DynArray, IntoShape, constant};

/// Random arrays of a run-time dtype; see [`Rng`].
impl DynArray {
    /// Floats from 0 up to but without 1, evenly spread.
    pub fn uniform(rng: &mut Rng, shape: impl IntoShape, dtype: DType) -> Result<DynArray> {
        expect_kind("uniform", dtype, Kind::Float)?;
        rng.draw("uniform", shape, |draw| draw.uniform(0, dtype))
    }

    /// Normally distributed floats, with mean 0 and standard deviation 1.
    pub fn normal(rng: &mut Rng, shape: impl IntoShape, dtype: DType) -> Result<DynArray> {
        expect_kind("normal", dtype, Kind::Float)?;
        rng.draw("normal", shape, |draw| Ok(draw.normal(dtype.widened())?.cast(dtype)))
    }

    /// Integers from `low` up to but without `high`, each as likely as the others.
    pub fn integers(
        rng: &mut Rng,
        low: i128,
        high: i128,
        shape: impl IntoShape,
        dtype: DType,
    ) -> Result<DynArray> {
        expect_kind("integers", dtype, Kind::Integer)?;
        if low >= high {
            return Err(Error::invalid(
                "integers",
                format!("there is none from {low} up to {high}"),
            ));
        }
        for end in [low, high - 1] {
            constant("integers", Scalar::Int(end), dtype)?;
        }
        rng.draw("integers", shape, |draw| {
            let span = Constant::whole(high - low, bits_for(dtype));
            // The span of a whole type wraps to zero.
            let above = if span.words == [0; 4] {
                draw.bits(0, dtype)
            } else {
                draw.with_constant(Function::RandomBelow, span)
            };
            above.cast(dtype).add(Scalar::Int(low))
        })
    }

    /// The `i32` integers from 0 up to but without `len`, in a random order.
    #[doc(alias = "shuffle")]
    pub fn permutation(rng: &mut Rng, len: usize) -> Result<DynArray> {
        within_limit("permutation", len as u64, "elements", i32::MAX as u64)?;
        // Equal keys would keep their order, so they have 64 bits.
        rng.draw("permutation", len, |draw| draw.bits(0, DType::U64).argsort(0))
    }

    /// Flags that are each true with `probability`, to the nearest 2^-32.
    pub fn bernoulli(rng: &mut Rng, probability: f64, shape: impl IntoShape) -> Result<DynArray> {
        if !(0.0..=1.0).contains(&probability) {
            return Err(Error::invalid("bernoulli", format!("{probability} is not a probability")));
        }
        let threshold = (probability * 2f64.powi(32)).round() as u64;
        rng.draw("bernoulli", shape, |draw| draw.bits(0, DType::U32).less(threshold))
    }
}
