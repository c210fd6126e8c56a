//! Random arrays. They are formulas of each element's position, so they fuse and take no memory.

use crate::device::Device;
use crate::dtype::{Constant, DType, Kind as DTypeKind, Scalar};
use crate::error::{Error, Result, within_limit};
use crate::expr::Function;
use crate::graph::View;
use crate::layout::{Layout, Shape, count};
use crate::ops::{DynArray, IntoShape, args, constant};
use crate::trace::Primitive;

/// A source of random arrays, by Philox 4×32-10. It is not for secrets.
///
/// A draw depends only on the seed and on how many came before it. Its integers and uniform floats
/// are the same on every device. It has at most 2^32 elements.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let mut rng = gpu.rng(7);
/// let (x, y) = (rng.uniform::<f32>(1_000_000), rng.uniform::<f32>(1_000_000));
/// let pi = 4.0 * x.hypot(&y).less(1.0).mean(..).item()?; // no sample is ever stored
/// assert!((pi - 3.1416).abs() < 0.01);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rng {
    device: Device,
    seed: u64,
    draws: u64,
}

impl Device {
    /// A source of random arrays.
    #[must_use]
    pub fn rng(&self, seed: u64) -> Rng {
        Rng { device: self.clone(), seed, draws: 0 }
    }
}

impl Rng {
    /// The source as it would be after so many more draws, of whatever size.
    #[must_use]
    pub fn skip(self, draws: u64) -> Rng {
        Rng { draws: self.draws.wrapping_add(draws), ..self }
    }

    /// Counts the draw only if `make` succeeds.
    fn draw(
        &mut self,
        op: &'static str,
        shape: impl IntoShape,
        make: impl FnOnce(Draw<'_>) -> Result<DynArray>,
    ) -> Result<DynArray> {
        let shape = args::shape(op, shape)?;
        within_limit(op, count(&shape), "random elements", 1 << 32)?;
        make(Draw { rng: self, shape }).inspect(|_| self.draws = self.draws.wrapping_add(1))
    }
}

struct Draw<'a> {
    rng: &'a Rng,
    shape: Shape,
}

impl Draw<'_> {
    /// Calls a function of `random.wgsl`. The result has the dtype of its last argument.
    fn call(&self, function: Function, last: Constant) -> DynArray {
        let Rng { device, seed, draws } = self.rng;
        let words = [*draws, draws >> 32, *seed, seed >> 32]
            .map(|word| Constant::whole(word.into(), DType::U32));
        let positions = DynArray::iota(device, Layout::dense(&self.shape)).node.view();
        let constants =
            words.into_iter().chain([last]).map(|word| View::constant(word, &self.shape));
        DynArray::computed(
            device,
            last.dtype,
            &self.shape,
            Primitive::Elementwise(function),
            [positions].into_iter().chain(constants),
        )
    }

    /// As many bits as `dtype` computes in. Each attempt is independent of the others.
    fn bits(&self, attempt: i128, dtype: DType) -> DynArray {
        self.call(Function::Random, Constant::whole(attempt, bits_for(dtype)))
    }

    /// Whole multiples of the gap below 1, which every device computes exactly.
    fn uniform(&self, attempt: i128, dtype: DType) -> Result<DynArray> {
        let gap = dtype.finfo().expect("a float").eps / 2.0;
        let (bits, digits) = (self.bits(attempt, dtype), (gap.recip() as u64).ilog2());
        let kept = bits.bitwise_right_shift(8 * bits.dtype().size() as u32 - digits)?;
        kept.cast(dtype).multiply(gap)
    }
}

fn bits_for(dtype: DType) -> DType {
    if dtype.size() > 4 { DType::U64 } else { DType::U32 }
}

fn expect_kind(op: &'static str, dtype: DType, kind: DTypeKind) -> Result<()> {
    if dtype.kind() == kind { Ok(()) } else { Err(Error::DType { op, dtype }) }
}

/// Random arrays of a run-time dtype; see [`Rng`].
impl DynArray {
    /// Floats from 0 up to but without 1, evenly spread.
    pub fn uniform(rng: &mut Rng, shape: impl IntoShape, dtype: DType) -> Result<DynArray> {
        expect_kind("uniform", dtype, DTypeKind::Float)?;
        rng.draw("uniform", shape, |draw| draw.uniform(0, dtype))
    }

    /// Normally distributed floats, with mean 0 and standard deviation 1.
    pub fn normal(rng: &mut Rng, shape: impl IntoShape, dtype: DType) -> Result<DynArray> {
        expect_kind("normal", dtype, DTypeKind::Float)?;
        rng.draw("normal", shape, |draw| {
            // Box and Muller's method. The radius takes all the bits, to reach far into the tails.
            let (bits, wide) = (draw.bits(0, dtype), dtype.widened());
            let share = bits.cast(wide).add(0.5)?.multiply(0.5f64.powi(8 * wide.size() as i32))?;
            let angle = draw.uniform(1, wide)?.multiply(std::f64::consts::TAU)?;
            Ok(share.log()?.abs()?.multiply(2)?.sqrt()?.multiply(angle.cos()?)?.cast(dtype))
        })
    }

    /// Integers from `low` up to but without `high`, each as likely as the others.
    pub fn integers(
        rng: &mut Rng,
        low: i128,
        high: i128,
        shape: impl IntoShape,
        dtype: DType,
    ) -> Result<DynArray> {
        expect_kind("integers", dtype, DTypeKind::Integer)?;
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
                draw.call(Function::RandomBelow, span)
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
