//! Sobol points, from the direction numbers of Stephen Joe and Frances Y. Kuo (see `LICENSE-SOBOL`).

use super::generator::{Draw, Rng, expect_kind, fraction};
use crate::dtype::{DType, Kind};
use crate::error::{Result, within_limit};
use crate::expr::Function;
use crate::layout::Layout;
use crate::ops::DynArray;

/// `scripts/sobol.py` writes this table, and describes its form.
const TABLE: &[u8] = include_bytes!("sobol.bin");
const DIMENSIONS: u64 = 1024;
const POLYNOMIAL_BITS: usize = 14;

/// The bits of a coordinate, and of a point's number.
const BITS: usize = 32;
/// A kernel looks up so many bits of a point's number at once.
const DIGIT_BITS: usize = 4;

/// Which points of Sobol's sequence to take: of its first 2^32, in up to 1,024 dimensions. A bare
/// `[points, dimensions]` is the first points, scrambled. They are most even in powers of two.
///
/// Each draw has its own scramble, so a sequence goes on from a clone of the generator:
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let rng = gpu.rng(7);
/// let all = rng.clone().sobol::<f32>([128, 3]);
/// let rest = rng.clone().sobol::<f32>(Sobol::new(64, 3).start(64));
/// assert_eq!(all.slice(s![64..]).to_vec()?, rest.to_vec()?);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Sobol {
    shape: [usize; 2],
    start: u64,
    scramble: bool,
}

impl Sobol {
    /// The first points, scrambled, with a row for each.
    pub fn new(points: usize, dimensions: usize) -> Sobol {
        Sobol { shape: [points, dimensions], start: 0, scramble: true }
    }

    /// How many points of the sequence to skip.
    pub fn start(self, start: u64) -> Sobol {
        Sobol { start, ..self }
    }

    /// Whether to apply Owen's scramble. Without it, the points are SciPy's for every seed.
    pub fn scramble(self, scramble: bool) -> Sobol {
        Sobol { scramble, ..self }
    }

    fn points(self, draw: &Draw<'_>, dtype: DType) -> Result<DynArray> {
        let (op, device, [points, dimensions]) = (draw.op, draw.device(), self.shape);
        expect_kind(op, dtype, Kind::Float)?;
        within_limit(op, dimensions as u64, "dimensions", DIMENSIONS)?;
        let end = u128::from(self.start) + points as u128;
        within_limit(op, end, "points from the start of the sequence", 1 << BITS)?;
        if points == 0 || dimensions == 0 {
            return DynArray::full(device, self.shape, 0, dtype);
        }
        let sums = digit_sums(dimensions);
        let sums =
            DynArray::from_bytes(device, bytemuck::cast_slice(&sums), sums.len(), DType::U32)?;
        let [rows, columns] = [0, 1].map(|axis| Layout::coordinate(&self.shape, axis));
        let numbers = DynArray::iota(device, rows).add(self.start)?;
        let gray = numbers.bitwise_xor(numbers.bitwise_right_shift(1)?)?;
        let firsts =
            DynArray::iota(device, columns.clone()).multiply(sums.size() / dimensions as u64)?;

        let mut bits = DynArray::full(device, self.shape, 0, DType::U32)?;
        for place in 0..BITS / DIGIT_BITS {
            let digit = gray.bitwise_right_shift(place * DIGIT_BITS)?;
            let entry = digit.bitwise_and((1 << DIGIT_BITS) - 1)?.add(place << DIGIT_BITS)?;
            bits = bits.bitwise_xor(sums.at(&firsts.add(entry)?))?;
        }
        if self.scramble {
            bits =
                draw.call_at(columns, Function::RandomScramble, vec![bits.node.view()], DType::U32);
        }
        fraction(&bits, dtype)
    }
}

impl From<[usize; 2]> for Sobol {
    fn from([points, dimensions]: [usize; 2]) -> Sobol {
        Sobol::new(points, dimensions)
    }
}

impl DynArray {
    /// Sobol points from 0 up to but without 1. This takes `[points, dimensions]`, or a [`Sobol`].
    pub fn sobol(rng: &mut Rng, points: impl Into<Sobol>, dtype: DType) -> Result<DynArray> {
        let sobol = points.into();
        rng.draw("sobol", sobol.shape, |draw| sobol.points(&draw, dtype))
    }
}

/// For each dimension, each place in a Gray code and each digit there, the exclusive or of the direction
/// numbers that the digit's bits select.
fn digit_sums(dimensions: usize) -> Vec<u32> {
    let mut bits = (0..).map(|n| u32::from(TABLE[n / 8] >> (n % 8) & 1));
    let mut read = |width| bits.by_ref().take(width).fold(0, |number, bit| number << 1 | bit);
    let mut sums = Vec::new();
    for _ in 0..dimensions {
        for numbers in direction_numbers(&mut read).chunks(DIGIT_BITS) {
            let first = sums.len();
            sums.push(0);
            for number in numbers {
                (first..sums.len()).for_each(|n| sums.push(sums[n] ^ number));
            }
        }
    }
    sums
}

/// The direction numbers of the table's next dimension, by Bratley and Fox's recurrence.
fn direction_numbers(read: &mut impl FnMut(usize) -> u32) -> [u32; BITS] {
    let polynomial = read(POLYNOMIAL_BITS);
    let degree = polynomial.ilog2() as usize;
    let mut numbers = [0; BITS];
    for n in 0..BITS {
        numbers[n] = match degree {
            0 => 1 << (BITS - 1 - n),
            _ if n < degree => (read(n) << 1 | 1) << (BITS - 1 - n),
            _ => (1..=degree)
                .filter(|back| polynomial >> (degree - back) & 1 == 1)
                .fold(numbers[n - degree] >> degree, |sum, back| sum ^ numbers[n - back]),
        };
    }
    numbers
}
