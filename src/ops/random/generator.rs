//! The generator, and the random bits of one draw, from which every distribution is made.

use std::fmt;

use super::stream::{Position, Stream};
use crate::device::Device;
use crate::dtype::{Constant, DType, Kind};
use crate::error::{Error, Result, within_limit};
use crate::expr::Function;
use crate::graph::View;
use crate::layout::{Layout, Shape, count};
use crate::ops::{DynArray, IntoShape, PreparedValue as Value, args};
use crate::trace::Primitive;

/// A source of random arrays, by Philox 4×32-10. It is not for secrets.
///
/// A draw depends only on the seed and on how many came before it. Its integers and uniform floats
/// are the same on every device. It has at most 2^32 elements.
///
/// A prepared function, the body of a loop or the closure of `vmap` may capture a generator. Each run,
/// step or example then draws what it would in a plain loop, and advances the generator.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let mut rng = gpu.rng(7);
/// let (x, y) = (rng.uniform::<f32>(1_000_000), rng.uniform::<f32>(1_000_000));
/// let pi = 4.0 * x.hypot(&y).less(1.0).mean(..).item()?; // no sample is ever stored
/// assert!((pi - 3.1416).abs() < 0.01);
/// let dice = rng.integers(1..=6, 1000);
/// assert_eq!((dice.min(..).item()?, dice.max(..).item()?), (1, 6));
/// # Ok::<(), wgarray::Error>(())
/// ```
pub struct Rng {
    device: Device,
    stream: Stream,
}

/// A clone's draws do not advance the original.
impl Clone for Rng {
    fn clone(&self) -> Rng {
        Rng::of(&self.device, self.stream.fork())
    }
}

impl fmt::Debug for Rng {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.stream.state() {
            Some((seed, draws)) => write!(f, "Rng {{ seed: {seed}, draws: {draws} }}"),
            None => f.write_str("Rng(traced)"),
        }
    }
}

impl Device {
    /// A source of random arrays.
    #[must_use]
    pub fn rng(&self, seed: u64) -> Rng {
        Rng::of(self, Stream::new(seed))
    }
}

impl Rng {
    /// The source as it would be after so many more draws, of whatever size.
    #[must_use]
    pub fn skip(self, draws: u64) -> Rng {
        self.stream.advance(draws);
        self
    }

    pub(crate) fn of(device: &Device, stream: Stream) -> Rng {
        Rng { device: device.clone(), stream }
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }

    pub(crate) fn stream(&self) -> &Stream {
        &self.stream
    }

    /// The array that `make` builds from the next draw. The draw counts only if `make` succeeds.
    pub(super) fn draw(
        &mut self,
        op: &'static str,
        shape: impl IntoShape,
        make: impl FnOnce(Draw<'_>) -> Result<DynArray>,
    ) -> Result<DynArray> {
        let shape = args::shape(op, shape)?;
        within_limit(op, count(&shape), "random elements", 1 << 32)?;
        self.stream.spend(|position| make(Draw { op, device: &self.device, position, shape }))
    }
}

/// One call of a generator.
pub(super) struct Draw<'a> {
    pub op: &'static str,
    device: &'a Device,
    position: &'a Position,
    pub shape: Shape,
}

impl<'a> Draw<'a> {
    pub fn device(&self) -> &'a Device {
        self.device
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
        let device = self.device();
        let state = self.position.words(device, 0).map(|word| match word {
            Value::Number(word) => View::constant(word, &self.shape),
            Value::Array(word) => {
                word.broadcast_view(self.op, &self.shape).expect("it has no axes")
            }
        });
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

pub(super) fn expect_kind(op: &'static str, dtype: DType, kind: Kind) -> Result<()> {
    if dtype.kind() == kind { Ok(()) } else { Err(Error::DType { op, dtype }) }
}
