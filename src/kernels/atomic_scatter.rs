//! Histograms, sums of floats, and other merges of amounts into bins by atomics: a job in, one
//! launch out.

use super::algorithm::{Algorithm, Job, Pattern, Traits};
use super::builder::Builder;
use super::launch::{Injected, Launch, load_count};
use super::stage::{Laned, Stage};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::collapse;
use crate::program::{BindingWidth, Capabilities, Template};

/// Merges items of `u32` (bin, amount) into what the bins hold already, and drops an item with no
/// bin. The bins are the one table of the store stage, which has nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AtomicScatter {
    Add,
    Max,
    /// Adds the bits of `f32` as floats, in an order that may vary between runs.
    AddFloats,
    /// Adds floats of this dtype, `f32` or `f64`, into fixed-point bins with no rounding. An amount is
    /// two fields: the word that has the sign, and then the other word or zero.
    AddExactly(DType),
}

impl AtomicScatter {
    /// The place of the least subnormal's bit in an exact bin. With this offset, all floats from
    /// 2^-8 to 2^24 start in the same word, and so extend each other's runs.
    pub const LEAST_BIT: u32 = 10;
    /// The most amounts that an exact bin has room for.
    pub const MAX_EXACT_AMOUNTS: u64 = 1 << 32;

    /// The words of one bin.
    pub fn bin_words(self) -> u64 {
        // Bits from the least subnormal to the largest float.
        let range = match self {
            AtomicScatter::AddExactly(DType::F64) => 2098,
            AtomicScatter::AddExactly(_) => 277,
            _ => return 1,
        };
        let with_sign = Self::LEAST_BIT + range + Self::MAX_EXACT_AMOUNTS.ilog2() + 1;
        // A further word records infinities and NaN.
        u64::from(with_sign.div_ceil(32)) + 1
    }

    /// The atomic operations of a usual amount, and the loop iterations to allow for each amount.
    fn cost_per_amount(self, device: &Capabilities) -> (u64, u32) {
        match self {
            AtomicScatter::Add | AtomicScatter::Max => (1, 0),
            AtomicScatter::AddFloats => (2, device.profile().float_atomic_tries),
            // A carry may pass through the whole bin, and again when the local copy is merged.
            AtomicScatter::AddExactly(dtype) => {
                (1 + dtype.size() as u64 / 4, 2 * self.bin_words() as u32)
            }
        }
    }
}

impl Algorithm for AtomicScatter {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Bins, has_hook_per_input: false, scratch_bindings: 0 }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        job.work(device, self.cost_per_amount(device).0 * device.profile().work_per_atomic)
    }

    fn emit(
        &self,
        builder: &mut Builder<'_>,
        Job { shape, mut loads, store, .. }: Job,
    ) -> Result<()> {
        let (mut load, target, profile) =
            (loads.remove(0), &store.tables[0], builder.device.profile());
        let words = target.layout.count();
        let mut store = Stage::idle(&shape);
        let mut layouts: Vec<_> = load.layouts().chain(store.layouts()).collect();
        collapse(&mut layouts, 0..shape.len());

        let extents = store.writes[0].layout.shape();
        let lane_axis = Some(extents.len() - 1);
        let packs = load_count(&extents, 0..extents.len(), lane_axis);
        let (threads, loads) = (profile.atomic.threads, profile.atomic.loads_for(packs));
        let cost = load.expr.cost().saturating_add(self.cost_per_amount(builder.device).1);
        let packs_per_group = threads * loads.min(builder.loop_budget(cost));
        // A workgroup's copy can do without a last bin of one word. So the spare bin of a guarded
        // scatter does not push a power of two into the next size.
        let needed = words - u64::from(self.bin_words() == 1);
        let fits =
            |&local: &u64| needed <= local && 4 * local <= builder.device.workgroup_bytes as u64;
        let floats = *self == AtomicScatter::AddFloats;
        let local = profile.atomic_local_bins.into_iter().find(fits).filter(|_| !floats);
        let (template, own) = match *self {
            AtomicScatter::AddExactly(dtype) => (
                Template::ExactScatter,
                [("DOUBLE", (dtype == DType::F64).into()), ("LEAST_BIT", Self::LEAST_BIT)],
            ),
            _ => (
                Template::AtomicScatter,
                [("ADDS", (*self != AtomicScatter::Max).into()), ("FLOATS", floats.into())],
            ),
        };
        let shared = [
            ("THREADS", threads as u32),
            ("LOCAL_WORDS", local.unwrap_or(0) as u32),
            ("BIN_WORDS", self.bin_words() as u32),
        ];
        let bins = words / self.bin_words();
        builder.launch(Launch {
            template,
            constants: [&shared[..], &own].concat(),
            settings: vec![("packs", packs), ("packs_per_group", packs_per_group), ("bins", bins)],
            extents: &extents,
            outer: 0,
            loop_step: threads,
            loads: &[Laned(&load, lane_axis)],
            injected: Injected::None,
            store: Laned(&store, None),
            buffers: &[("bins", target, BindingWidth::Atomic)],
            workgroups: packs.div_ceil(packs_per_group),
        })
    }
}
