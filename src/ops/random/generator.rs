//! The generator, and the random bits of one draw, from which every distribution is made.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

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
/// A prepared function or the body of a loop that captures a generator makes the same draws each time.
/// For new ones, make `&mut rng` an argument of [`Device::prepare`] or a part of the loop's state.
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
#[derive(Debug)]
pub struct Rng {
    device: Device,
    start: Start,
    /// The draws since the start.
    draws: u64,
    /// Where a traced function's generator reports `draws`, since the function may drop it.
    report: Option<Arc<AtomicU64>>,
}

#[derive(Clone, Debug)]
enum Start {
    Seed(u64),
    /// The words of a state that is an argument of a traced function.
    Traced(Arc<[DynArray; Rng::WORDS]>),
}

/// Tells how far a traced function has advanced its generator.
pub(crate) struct Progress {
    start: Arc<[DynArray; Rng::WORDS]>,
    draws: Arc<AtomicU64>,
}

impl Progress {
    /// The draws of the generator itself, without those of its clones.
    pub fn draws(&self) -> u64 {
        self.draws.load(Ordering::Relaxed)
    }

    /// The draws by which `later` is ahead of the start, if it descends from the generator.
    pub fn draws_of(&self, later: &Rng) -> Option<u64> {
        matches!(&later.start, Start::Traced(start) if Arc::ptr_eq(start, &self.start))
            .then_some(later.draws)
    }
}

/// A clone's draws do not advance the original.
impl Clone for Rng {
    fn clone(&self) -> Rng {
        Rng { device: self.device.clone(), start: self.start.clone(), report: None, ..*self }
    }
}

impl Device {
    /// A source of random arrays.
    #[must_use]
    pub fn rng(&self, seed: u64) -> Rng {
        Rng { device: self.clone(), start: Start::Seed(seed), draws: 0, report: None }
    }
}

impl Rng {
    /// The `u32` words in a state: two of the count of draws, and two of the seed, the low ones first.
    pub(crate) const WORDS: usize = 4;

    /// The source as it would be after so many more draws, of whatever size.
    #[must_use]
    pub fn skip(mut self, draws: u64) -> Rng {
        self.advance(draws);
        self
    }

    pub(crate) fn advance(&mut self, draws: u64) {
        self.draws = self.draws.wrapping_add(draws);
        self.report.iter().for_each(|report| report.store(self.draws, Ordering::Relaxed));
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }

    /// The generators of a traced function, from the arguments that stand for their states.
    pub(crate) fn traced(words: &[DynArray]) -> (Vec<Rng>, Vec<Progress>) {
        let traced = |words: &[DynArray; Rng::WORDS]| {
            let (start, draws) = (Arc::new(words.clone()), Arc::<AtomicU64>::default());
            let (device, report) = (words[0].device().clone(), Some(draws.clone()));
            let rng = Rng { device, start: Start::Traced(start.clone()), draws: 0, report };
            (rng, Progress { start, draws })
        };
        words.as_chunks().0.iter().map(traced).unzip()
    }

    /// The words of the state after so many `more` draws. They are numbers, unless they are traced.
    pub(crate) fn state(&self, more: u64) -> [Value; Rng::WORDS] {
        let draws = self.draws.wrapping_add(more);
        match &self.start {
            Start::Seed(seed) => [draws, draws >> 32, *seed, seed >> 32]
                .map(|word| Value::Number(Constant::whole(word.into(), DType::U32))),
            Start::Traced(start) => {
                advanced(start, draws).expect("all are u32 with no axes").map(Value::Array)
            }
        }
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
        make(Draw { op, rng: self, shape }).inspect(|_| self.advance(1))
    }
}

/// A state after so many draws. The sum goes word by word, since 64 bits may be emulated.
fn advanced(state: &[DynArray; Rng::WORDS], draws: u64) -> Result<[DynArray; Rng::WORDS]> {
    let [mut low, mut high, seed @ ..] = state.clone();
    if draws as u32 != 0 {
        low = low.add(draws as u32)?;
        high = high.add(low.less(draws as u32)?.cast(DType::U32))?;
    }
    if draws >> 32 != 0 {
        high = high.add((draws >> 32) as u32)?;
    }
    let [first, second] = seed;
    Ok([low, high, first, second])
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
        let device = self.device();
        let state = self.rng.state(0).map(|word| match word {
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
