//! Merging updates into bins by atomics, and sums of floats in such bins. Scatters and radix
//! selections call this.

use std::sync::Arc;

use super::gather::Addresses;
use crate::dtype::{DType, Kind};
use crate::expr::Invocation;
use crate::ir::{Kernel, Tensor};
use crate::kernels::AtomicScatter;
use crate::layout::{Layout, Shape};
use crate::program::Capabilities;
use crate::trace::Combiner;
use crate::wgsl;

/// Whether the number of `updates` justifies a pass over `bins` bins of one word.
pub(super) fn are_worthwhile(device: &Capabilities, updates: u64, bins: u64) -> bool {
    let profile = device.profile();
    bins <= profile.atomic_bins_per_update.saturating_mul(updates).max(profile.atomic_cheap_bins)
}

/// Merges amounts, given as `u32` fields, into the bins that `positions` name, and drops the amounts
/// of no bin. The bins' words are read as `dtype`, which has 32 bits.
pub(super) fn merge<'a>(
    how: AtomicScatter,
    positions: &Tensor<'a>,
    amounts: &[Tensor<'a>],
    dtype: DType,
    bins: usize,
) -> Tensor<'a> {
    let fields = [positions].into_iter().chain(amounts);
    let inputs: Vec<_> = fields.map(|field| field.broadcast(&positions.shape())).collect();
    positions.builder.run(Kernel::new(how, None), &inputs)(
        0,
        dtype,
        &[bins * how.bin_words() as usize],
    )
}

/// The words of some bins, after the updates of a scatter have been merged into them.
pub(super) struct Merged<'a> {
    pub words: Tensor<'a>,
    /// The bins of a guarded scatter end with a spare one, which takes the updates whose indices
    /// are out of range. This is the last word of that bin.
    spare: Option<Tensor<'a>>,
}

impl<'a> Merged<'a> {
    /// As [`merge`]. `is_valid` broadcasts to `positions`, and is given for a guarded scatter.
    pub fn new(
        how: AtomicScatter,
        (positions, is_valid): (&Tensor<'a>, Option<Tensor<'a>>),
        amounts: &[Tensor<'a>],
        dtype: DType,
        bins: usize,
    ) -> Merged<'a> {
        /// An amount that leaves the last word of any bin nonzero: it is odd, and as a float a NaN.
        const MARK: u32 = 0x7fff_ffff;

        let Some(is_valid) = is_valid else {
            return Merged { words: merge(how, positions, amounts, dtype, bins), spare: None };
        };
        let mut amounts = amounts.to_vec();
        amounts[0] = is_valid.select(&amounts[0], MARK);
        let words = merge(how, &is_valid.select(positions, bins), &amounts, dtype, bins + 1);
        Merged { spare: Some(words.narrow(0, words.len(0) - 1, 1).reshape(&[])), words }
    }

    /// `x`, or zeros if an index is out of range.
    pub fn guard(&self, x: Tensor<'a>) -> Tensor<'a> {
        let Some(spare) = &self.spare else { return x };
        let is_clear = spare.broadcast(&x.shape()).reinterpret(DType::U32).equal(0);
        is_clear.select(&x, x.builder.integer(0, x.dtype, &[]))
    }

    /// The first `len` bins, which have one word each.
    pub fn first(&self, len: usize) -> Tensor<'a> {
        self.guard(self.words.narrow(0, 0, len))
    }
}

/// How often each `u32` below `bins` occurs in `x`, as a 32-bit integer `dtype`.
pub(super) fn counts<'a>(x: &Tensor<'a>, dtype: DType, bins: usize) -> Tensor<'a> {
    merge(AtomicScatter::Add, x, &[x.builder.integer(1, DType::U32, &[])], dtype, bins)
}

/// The way to add real or complex floats into `base` by atomics, unless sorting them is better.
/// Exact bins are preferred even for an unordered sum, since threads that collide in them never
/// retry.
pub(super) fn for_floats(
    base: &Tensor<'_>,
    to: &Addresses<'_>,
    combiner: Combiner,
) -> Option<AtomicScatter> {
    let (device, profile) = (base.builder.device, base.builder.device.profile());
    let (real, updates) = (base.dtype.real().widened(), to.origins.count());
    let (exact, bins) = (AtomicScatter::AddExactly(real), parts(base.dtype) as u64 * base.count());
    let words = bins.saturating_mul(exact.bin_words());
    let spare = u64::from(to.is_valid.is_some());
    let is_cheap = base.count() <= profile.exact_sum_cheap_bins
        || words.div_ceil(profile.exact_sum_words_per_index) <= to.moves.count();
    let most_words = (device.max_binding_bytes / 4).min(i32::MAX as u64);
    let fits = words.saturating_add(spare * exact.bin_words()) <= most_words;
    if is_cheap && fits && updates <= AtomicScatter::MAX_EXACT_AMOUNTS {
        return Some(exact);
    }
    let fits = bins + spare <= (device.max_buffer_bytes / 4).min(u32::MAX.into());
    let is_allowed = combiner == Combiner::UnorderedSum && real == DType::F32;
    (is_allowed && fits && are_worthwhile(device, updates, base.count()))
        .then_some(AtomicScatter::AddFloats)
}

/// `base` with `values` added at their addresses, in the way that [`for_floats`] chose.
pub(super) fn add_floats<'a>(
    how: AtomicScatter,
    base: &Tensor<'a>,
    to: &Addresses<'a>,
    values: &Tensor<'a>,
) -> Tensor<'a> {
    let (len, positions, is_valid) = (base.count() as usize, to.positions(), to.validity());
    if parts(base.dtype) == 1 {
        return added(base, &sums(how, (&positions, is_valid), &values.widened(), len));
    }
    // The imaginary parts are a second set of updates, into a second set of bins.
    let shape: Shape = [2].into_iter().chain(positions.shape()).collect();
    let part = base.builder.iota(Layout::coordinate(&shape, 0));
    let values = part.equal(0).select(&values.real(), values.imag());
    let sums = sums(how, (&part.multiply(len).add(positions), is_valid), &values, 2 * len);
    added(&base.real(), &sums.narrow(0, 0, len))
        .complex(added(&base.imag(), &sums.narrow(0, len, len)))
}

/// The real numbers in an element.
fn parts(dtype: DType) -> usize {
    if dtype.kind() == Kind::Complex { 2 } else { 1 }
}

/// `base` plus a vector of as many sums. An element that gets nothing keeps its bits.
fn added<'a>(base: &Tensor<'a>, sums: &Tensor<'a>) -> Tensor<'a> {
    let sums = sums.reshape(&base.shape());
    sums.equal(0.0).select(base, base.widened().add(&sums).cast(base.dtype))
}

/// For each bin, the sum of the `f32` or `f64` values whose positions name the bin.
fn sums<'a>(
    how: AtomicScatter,
    updates: (&Tensor<'a>, Option<Tensor<'a>>),
    values: &Tensor<'a>,
    bins: usize,
) -> Tensor<'a> {
    if how == AtomicScatter::AddFloats {
        let amounts = [values.reinterpret(DType::U32)];
        return Merged::new(how, updates, &amounts, DType::F32, bins).first(bins);
    }
    let (builder, is_double) = (values.builder, values.dtype == DType::F64);
    let number = |n: usize, dtype| builder.integer(n as i128, dtype, &[bins]);
    let words = if is_double {
        let bits = values.reinterpret(DType::U64);
        [bits.bitwise_right_shift(32).cast(DType::U32), bits.cast(DType::U32)]
    } else {
        [values.reinterpret(DType::U32), builder.integer(0, DType::U32, &[])]
    };
    let merged = Merged::new(how, updates, &words, DType::I32, bins);
    let inputs = [
        merged.words.clone(),
        builder.iota(Layout::dense(&[bins])),
        number(merged.words.len(0) / how.bin_words() as usize, DType::U32),
        number(AtomicScatter::LEAST_BIT as usize, DType::I32),
        number(is_double.into(), DType::Bool),
    ];
    let round = Arc::new(Invocation { routine: Arc::new(wgsl::round_bin()), blocks: vec![] });
    let words = builder.call(&round, &inputs, &[bins]);
    merged.guard(if is_double {
        let [high, low] = [0, 1].map(|n| words[n].cast(DType::U64));
        high.bitwise_left_shift(32).add(low).reinterpret(DType::F64)
    } else {
        words[0].reinterpret(DType::F32)
    })
}
