//! The generator, and the random bits of one draw, from which every distribution is made.

use crate::device::Device;
use crate::dtype::{Constant, DType, Kind as DTypeKind};
use crate::error::{Error, Result, within_limit};
use crate::expr::Function;
use crate::graph::View;
use crate::layout::{Layout, Shape, count};
use crate::ops::{DynArray, IntoShape, args};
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
    pub(super) fn draw(
        &mut self,
        op: &'static str,
        shape: impl IntoShape,
        make: impl FnOnce(Draw<'_>) -> Result<DynArray>,
    ) -> Result<DynArray> {
        let shape = args::shape(op, shape)?;
        within_limit(op, count(&shape), "random elements", 1 << 32)?;
        make(Draw { op, rng: self, shape }).inspect(|_| self.draws = self.draws.wrapping_add(1))
    }
}

/// One call of a generator.
pub(super) struct Draw<'a> {
    pub op: &'static str,
    rng: &'a Rng,
    pub shape: Shape,
}

impl<'a> Draw<'a> {
    pub fn device(&self) -> &'a Device {
        &self.rng.device
    }

    /// The same draw with another shape, for random numbers that are not one for each result.
    pub fn with_shape(&self, shape: &[usize]) -> Draw<'a> {
        Draw { shape: shape.into(), ..*self }
    }

    /// Calls a random function of WGSL on the positions in a layout, the generator's state and
    /// `arguments`. Only here does that state enter a program.
    pub fn call_at(
        &self,
        positions: Layout,
        function: Function,
        arguments: Vec<View>,
        dtype: DType,
    ) -> DynArray {
        let Rng { device, seed, draws } = self.rng;
        let state = [*draws, draws >> 32, *seed, seed >> 32]
            .map(|word| View::constant(Constant::whole(word.into(), DType::U32), &self.shape));
        let inputs = [View::iota(positions)].into_iter().chain(state).chain(arguments);
        DynArray::computed(device, dtype, &self.shape, Primitive::Elementwise(function), inputs)
    }

    /// A random function of each element's position, and of arguments that broadcast.
    pub fn call(
        &self,
        function: Function,
        arguments: &[&DynArray],
        dtype: DType,
    ) -> Result<DynArray> {
        let views = arguments.iter().map(|x| x.broadcast_view(self.op, &self.shape));
        let views = views.collect::<Result<_>>()?;
        Ok(self.call_at(Layout::dense(&self.shape), function, views, dtype))
    }

    /// A random function of one number, whose dtype the result has.
    pub fn with_constant(&self, function: Function, number: Constant) -> DynArray {
        let arguments = vec![View::constant(number, &self.shape)];
        self.call_at(Layout::dense(&self.shape), function, arguments, number.dtype)
    }

    /// As many bits as `dtype` computes in. Each attempt is independent of the others.
    pub fn bits(&self, attempt: i128, dtype: DType) -> DynArray {
        self.with_constant(Function::Random, Constant::whole(attempt, bits_for(dtype)))
    }

    pub fn uniform(&self, attempt: i128, dtype: DType) -> Result<DynArray> {
        fraction(&self.bits(attempt, dtype), dtype)
    }

    /// Box and Muller's method, in `f32` or `f64`. The radius takes all the bits, to reach far into
    /// the tails.
    pub fn normal(&self, dtype: DType) -> Result<DynArray> {
        let share = open_fraction(&self.bits(0, dtype), dtype)?;
        let angle = self.uniform(1, dtype)?.multiply(std::f64::consts::TAU)?;
        share.log()?.abs()?.multiply(2)?.sqrt()?.multiply(angle.cos()?)
    }
}

/// Bits as the digits of a fraction. The results are whole multiples of the gap below 1, which every
/// device computes exactly.
pub(super) fn fraction(bits: &DynArray, dtype: DType) -> Result<DynArray> {
    let width = 8 * bits.dtype().size() as u32;
    let digits = ((2.0 / dtype.finfo().expect("a float").eps) as u64).ilog2().min(width);
    bits.bitwise_right_shift(width - digits)?.cast(dtype).multiply(0.5f64.powi(digits as i32))
}

/// Bits as a fraction above 0 and up to 1. A small result keeps all the bits.
pub(super) fn open_fraction(bits: &DynArray, dtype: DType) -> Result<DynArray> {
    bits.cast(dtype).add(0.5)?.multiply(0.5f64.powi(8 * bits.dtype().size() as i32))
}

pub(super) fn bits_for(dtype: DType) -> DType {
    if dtype.size() > 4 { DType::U64 } else { DType::U32 }
}

pub(super) fn expect_kind(op: &'static str, dtype: DType, kind: DTypeKind) -> Result<()> {
    if dtype.kind() == kind { Ok(()) } else { Err(Error::DType { op, dtype }) }
}
