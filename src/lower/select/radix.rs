//! Radix selection. Each pass counts the next digit of the keys that match the wanted key's digits
//! so far, and the counts give the wanted key's next digit. All the ranks of a row share each pass.

use crate::dtype::{DType, Kind};
use crate::expr::Sweep;
use crate::ir::{Kernel, Tensor};
use crate::kernels::Tally;
use crate::layout::{Layout, count};
use crate::lower::{bins, fold, gather};
use crate::program::LoopShape;
use crate::trace::{Fold, NOWHERE};

/// What the passes have found, for each rank and then each row.
pub(super) struct Found<'a> {
    /// The key's digits so far.
    pub key: Tensor<'a>,
    /// The rank among the keys that have those digits.
    pub rank: Tensor<'a>,
}

/// Whether radix selection is the way to find this many `ranks` among the axes of `x` after the
/// first `kept`.
pub(super) fn suits(x: &Tensor<'_>, kept: usize, ranks: usize) -> bool {
    let (profile, len) = (x.builder.device.profile(), count(&x.shape()[kept..]));
    // A sort can take a large lazy array in tiles of rows, and counting cannot.
    let is_lazy = x.vertex().is_some_and(|v| !x.builder.vertex(v).kind.is_input());
    let is_tiled = is_lazy
        && x.bytes() > profile.untiled_bytes
        && len * x.dtype.size() as u64 <= profile.tile_bytes;
    x.dtype.kind() != Kind::Complex
        && profile.suits_radix_selection(len, ranks)
        && x.count() <= u32::MAX.into()
        && !is_tiled
}

/// Selects from `keys` of `bits` bits. `ranks` has an axis for the ranks of a row, and then the
/// first axes of the keys. Each pass makes its own keys, so that they are not stored.
pub(super) fn select<'a>(
    keys: impl Fn() -> Tensor<'a>,
    bits: u32,
    ranks: &Tensor<'a>,
) -> Found<'a> {
    let (builder, shape) = (ranks.builder, ranks.shape());
    let dtype = if bits > 32 { DType::U64 } else { DType::U32 };
    let (profile, key) = (builder.device.profile(), builder.integer(0, dtype, &shape));
    let (mut found, mut left) = (Found { key, rank: ranks.clone() }, bits);
    while left > 0 {
        let keys = keys();
        let len = keys.count() / count(&shape[1..]);
        // At first, all the ranks of a row have the same digits, and so one set of counters.
        let sets = if left == bits { 1 } else { shape[0] };
        let room = (len / (profile.select_keys_per_counter * sets as u64)).ilog2();
        let width = match room.min(profile.select_digit_bits) {
            most if left == bits => most.min(left),
            most => left.div_ceil(left.div_ceil(most)),
        };
        let totals =
            Pass { shift: left - width, width, is_first: left == bits }.totals(&keys, &found);
        (found, left) = (found.with_digit(&totals, width), left - width);
    }
    found
}

/// One pass over the keys, which finds one digit.
struct Pass {
    /// The lowest bit of the digit.
    shift: u32,
    /// The bits of the digit.
    width: u32,
    is_first: bool,
}

impl Pass {
    /// For each rank, row and digit, how many of the keys that are left have at most that digit.
    fn totals<'a>(&self, keys: &Tensor<'a>, found: &Found<'a>) -> Tensor<'a> {
        let (builder, digits, mut shape) = (keys.builder, 1usize << self.width, found.key.shape());
        let (ranks, inner) = (shape[0], keys.rank() + 1 - shape.len());
        shape.push(digits);
        let mut table = shape.clone();
        table[0] = if self.is_first { 1 } else { ranks };
        let (counters, set_len) = (count(&table), count(&table[1..]));

        let mut rows = Layout::dense(&table[1..]);
        rows.axes.pop();
        let digit = keys.bitwise_right_shift(self.shift).cast(DType::U32).bitwise_and(digits - 1);
        let mut counter = digit.add(builder.iota(rows).with_trailing_axes(inner));
        if !self.is_first {
            let set = found.first_with(&keys.bitwise_right_shift(self.shift + self.width), inner);
            counter = set.less(ranks).select(&set.multiply(set_len).add(counter), NOWHERE);
        }
        let counts = counted(&counter, counters, keys.dtype);
        let sweep = Sweep { axis: table.len() - 1, reverse: false, exclusive: false };
        let totals = fold::scan(&Fold::Sum, sweep, &[counts.reshape(&table)], None).remove(0);
        if table[0] == 1 {
            return totals.broadcast(&shape);
        }
        let set = found.first_with(&found.key, 0).with_trailing_axes(1).broadcast(&shape);
        gather::take_along(&totals, &[0], &[set], &shape)
    }
}

impl<'a> Found<'a> {
    /// The first of a row's ranks that has these digits, or else the number of ranks. `digits` has
    /// `inner` axes after those of the rows.
    fn first_with(&self, digits: &Tensor<'a>, inner: usize) -> Tensor<'a> {
        let number = |n: usize| digits.builder.integer(n as i128, DType::U32, &[]);
        (0..self.key.len(0)).rev().fold(number(self.key.len(0)), |later, n| {
            digits.equal(nth(&self.key, n).with_trailing_axes(inner)).select(&number(n), later)
        })
    }

    /// What is known after a pass, from the pass's running `totals` for a digit of `width` bits.
    fn with_digit(&self, totals: &Tensor<'a>, width: u32) -> Found<'a> {
        let is_beyond = self.rank.with_trailing_axes(1).less(totals);
        let reduce = |how, x| fold::reduce(&how, &[x], self.key.rank(), false).remove(0);
        let zero = totals.builder.integer(0, DType::U32, &[]);
        let digit = reduce(Fold::Sum, is_beyond.select(&zero, 1));
        let passed = reduce(Fold::Max, is_beyond.select(&zero, totals));
        let key = self.key.bitwise_left_shift(width).add(digit.cast(self.key.dtype));
        Found { key: key.materialize(), rank: self.rank.subtract(passed).materialize() }
    }
}

/// How often each `u32` below `counters` occurs in `named`.
fn counted<'a>(named: &Tensor<'a>, counters: u64, key: DType) -> Tensor<'a> {
    let (builder, len) = (named.builder, counters as usize);
    // Wide keys leave a thread too few iterations to repay counters of its own. The counters of all
    // a workgroup's threads must fit one binding.
    let fits = |shape: &LoopShape| 4 * shape.threads * counters <= builder.device.max_binding_bytes;
    let repays = counters <= Tally::BINS && key == DType::U32;
    if let Some(shape) = builder.device.profile().select_tally.filter(|shape| repays && fits(shape))
    {
        let kernel = Kernel::new(Tally(shape), None);
        return builder.run(kernel, std::slice::from_ref(named))(0, DType::U32, &[len]);
    }
    bins::counts(named, DType::U32, len)
}

/// The subarray at an index of the first axis.
pub(super) fn nth<'a>(x: &Tensor<'a>, n: usize) -> Tensor<'a> {
    x.narrow(0, n, 1).restride(|layout| _ = layout.axes.remove(0))
}
