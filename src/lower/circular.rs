//! Convolutions as products of spectra: rounded for floats, and exact for integers.

use super::fourier::{smooth_length, transform};
use crate::dtype::{DType, Kind};
use crate::error::Result;
use crate::expr::Function;
use crate::ir::Tensor;
use crate::layout::{Shape, check_shape, count};
use crate::trace::{Fourier, Scaling, Sides};

/// A circular convolution that is long enough to hold the wanted results of a linear one.
pub(super) struct Circular<'s, 'a> {
    inputs: [&'s Tensor<'a>; 2],
    /// Where the results start along each axis.
    starts: Shape,
    shape: &'s [usize],
    forward: Fourier,
}

impl<'s, 'a> Circular<'s, 'a> {
    /// For the results of `shape` from `starts` on. The axes before those of `starts` broadcast.
    pub fn new(inputs @ [a, b]: [&'s Tensor<'a>; 2], starts: &[usize], shape: &'s [usize]) -> Self {
        let batch = shape.len() - starts.len();
        let starts: Shape = std::iter::repeat_n(0, batch).chain(starts.iter().copied()).collect();
        // Long enough that what wraps around lands before the results that are kept.
        let length = |k: usize| {
            let least = (a.len(k) + b.len(k) - 1 - starts[k]).max(starts[k] + shape[k]);
            2 * smooth_length(least.div_ceil(2))
        };
        // To convolve with one element is to broadcast it.
        let axes = (batch..shape.len()).filter(|&k| a.len(k) > 1 && b.len(k) > 1);
        let (axes, lengths) = axes.map(|k| (k, length(k))).unzip();
        let sides =
            if a.dtype.kind() == Kind::Complex { Sides::Complex } else { Sides::RealToHalf };
        let forward = Fourier { axes, lengths, sides, inverse: false, scaling: Scaling::One };
        Circular { inputs, starts, shape, forward }
    }

    /// The convolution of floats, with errors that are relative to the largest result.
    pub fn rounded(&self) -> Result<Tensor<'a>> {
        let [a, b] = self.inputs;
        if self.forward.axes.is_empty() {
            return Ok(self.kept(a.multiply(b)));
        }
        for &len in &self.forward.lengths {
            a.builder.device.check_transform("convolve", len as u64, a.dtype)?;
        }
        check_shape("convolve", &self.padded_shape())?;
        let spectrum = transform(a, &self.forward)?.multiply(transform(b, &self.forward)?);
        Ok(self.inverse(&spectrum)?.cast(a.dtype))
    }

    /// The convolution of integers, which wraps. Each integer is cut into limbs whose convolutions
    /// in `f64` round to the exact ones.
    pub fn exact(&self) -> Result<Tensor<'a>> {
        let dtype = self.inputs[0].dtype;
        let word = if dtype.size() == 8 { DType::U64 } else { DType::U32 };
        let limbs = self.limbs();
        let spectra = |x: &Tensor<'a>| -> Result<Vec<_>> {
            limbs.of(&x.cast(word)).map(|limb| transform(&limb, &self.forward)).collect()
        };
        let (a, b) = (spectra(self.inputs[0])?, spectra(self.inputs[1])?);
        // Each partial sum is stored, so that all the limbs share a few small kernels.
        let add = |sum: Tensor<'a>, term: Tensor<'a>| sum.add(term).materialize();
        let mut terms = Vec::new();
        // The products of higher limbs lie wholly in the bits that wrap away.
        for k in 0..limbs.count {
            let products = (0..=k).map(|i| a[i].multiply(&b[k - i]));
            let spectrum = products.reduce(add).expect("there is a product");
            let whole = self.inverse(&spectrum)?.apply(Function::Round, &[]).cast(DType::I64);
            terms.push(whole.cast(word).bitwise_left_shift(k * limbs.bits));
        }
        Ok(terms.into_iter().reduce(add).expect("there is a limb").cast(dtype))
    }

    /// What [`Self::exact`] costs, in products of a direct sum, if its transforms fit the device.
    pub fn exact_cost(&self) -> Option<u128> {
        let (device, dtype) = (self.inputs[0].builder.device, self.inputs[0].dtype);
        let padded = self.padded_shape().into_iter().map(|len| len as u64);
        let points = padded.fold(1, u64::saturating_mul);
        // A spectrum of real rows has two numbers more in each.
        device.check_transform("convolve", points.saturating_mul(2), DType::F64).ok()?;
        let profile = device.profile();
        let per_point = match device.dialect.soft_floats {
            true => profile.emulated_limb_products,
            false => profile.limb_products,
        };
        // A product of 64 bits is about four of 32.
        let cost =
            points * self.limbs().count as u64 * per_point / if dtype.size() == 8 { 4 } else { 1 };
        (!self.forward.axes.is_empty()).then_some(cost.max(profile.least_limb_products).into())
    }

    fn limbs(&self) -> Limbs {
        let [a, b] = self.inputs;
        let row = |x: &Tensor<'_>| self.forward.axes.iter().map(|&k| x.len(k) as f64).product();
        // As a signed limb, 1 needs two bits.
        let width = if a.dtype == DType::Bool { 2 } else { 8 * a.dtype.size() };
        Limbs::new(width, [row(a), row(b)], count(&self.forward.lengths))
    }

    /// The shape of the circular convolution.
    fn padded_shape(&self) -> Shape {
        let [a, b] = self.inputs;
        let mut shape: Shape = (0..a.rank()).map(|k| a.len(k).max(b.len(k))).collect();
        self.forward.axes.iter().zip(&self.forward.lengths).for_each(|(&k, &len)| shape[k] = len);
        shape
    }

    /// The wanted results, from the product of the spectra.
    fn inverse(&self, spectrum: &Tensor<'a>) -> Result<Tensor<'a>> {
        let is_complex = self.forward.sides == Sides::Complex;
        let sides = if is_complex { Sides::Complex } else { Sides::HalfToReal };
        let back =
            Fourier { sides, inverse: true, scaling: Scaling::Points, ..self.forward.clone() };
        Ok(self.kept(transform(spectrum, &back)?))
    }

    fn kept(&self, all: Tensor<'a>) -> Tensor<'a> {
        (0..all.rank()).fold(all, |all, k| all.narrow(k, self.starts[k], self.shape[k]))
    }
}

/// A way to write integers as signed digits, each of magnitude at most `2^(bits - 1)`.
#[derive(Clone, Copy)]
struct Limbs {
    count: usize,
    bits: usize,
}

impl Limbs {
    /// The fewest limbs that keep the error of a convolution below a half. The integers have
    /// `width` bits, the two rows have `elements` of them, and the transforms have `points` points.
    ///
    /// By theorem 5.1 of Percival, "Rapid multiplication modulo the sum and difference of highly
    /// composite numbers" (2003), each result is off by at most `|a| |b| (3 + 3√5 + 3β) ε` for each
    /// halving of the length, where `ε` is `2^-53` and the roots of unity are off by `βε`. Here `β`
    /// is below 5, which makes 25. The rest of 32, and two more halvings, are for the other radices
    /// and the steps that make the transforms real.
    fn new(width: usize, elements: [f64; 2], points: u64) -> Limbs {
        let halvings = f64::from(points.ilog2() + 3);
        let error = (elements[0] * elements[1]).sqrt() * 32.0 * halvings * f64::EPSILON / 2.0;
        let is_exact = |limbs: &Limbs| {
            let largest_product = (1u128 << (2 * limbs.bits - 2)) as f64;
            limbs.count as f64 * largest_product * error < 0.5
        };
        let mut choices = (1..=width).map(|count| Limbs { count, bits: width.div_ceil(count) });
        choices.find(is_exact).expect("single bits are exact at any size that a device holds")
    }

    /// The `f64` limbs of unsigned words, from the lowest on.
    fn of<'a>(self, words: &Tensor<'a>) -> impl Iterator<Item = Tensor<'a>> + use<'a> {
        let (half, shifts) =
            (1i128 << (self.bits - 1), (0..self.count).map(move |k| k * self.bits));
        let biased = words.add(shifts.clone().map(|shift| half << shift).sum::<i128>());
        shifts.map(move |shift| {
            let digit = biased.bitwise_right_shift(shift).bitwise_and(2 * half - 1);
            digit.cast(DType::I32).subtract(half).cast(DType::F64)
        })
    }
}
