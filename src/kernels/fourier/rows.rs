//! Fourier transforms of rows that fit in workgroup memory.

use super::radices::ODD_RADICES;
use super::stockham::Stockham;
use crate::dtype::DType;
use crate::error::Result;
use crate::expr::Function;
use crate::kernels::algorithm::{Algorithm, Job, Pattern, Traits};
use crate::kernels::builder::Builder;
use crate::kernels::launch::{Injected, Launch};
use crate::kernels::stage::{Laned, into_rows};
use crate::kernels::work;
use crate::layout::{Layout, count};
use crate::program::{Capabilities, Template};

/// The radices that each butterfly serves.
const BUTTERFLIES: [(&str, &[usize]); 6] = [
    ("RADIX_2", &[2]),
    ("RADIX_3", &[3]),
    ("RADIX_4", &[4]),
    ("RADIX_5", &[5]),
    ("RADIX_8", &[8]),
    ("RADIX_ODD", ODD_RADICES),
];

/// A forward transform, with no scaling. The input is cut or padded with zeros to the transform's
/// length, and the output may be cut short. The loads are the complex rows, the roots of unity for a
/// whole row, and the [`digit_reversal`](super::digit_reversal) unless the length has a [`Stockham`] workgroup.
#[derive(Clone, Debug)]
pub(crate) struct Fft {
    pub axis: usize,
    pub real: RealSide,
    /// The radices, whose product is the length, or half the length if a side is real.
    pub radices: Vec<usize>,
}

/// The side of a transform that is a real row, held as the real parts of complex elements. The other
/// side is then the first half of a row with Hermitian symmetry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RealSide {
    Neither,
    Input,
    Output,
}

/// What differs between the kernels of a transform.
struct Variant {
    template: Template,
    threads: u64,
    tile: usize,
    /// The rows of a workgroup.
    together: u64,
    radices: Vec<usize>,
    constants: Vec<(&'static str, u32)>,
    settings: Vec<(&'static str, u64)>,
}

impl Variant {
    fn stockham(stockham: Stockham, rows: u64, across: [bool; 2]) -> Variant {
        Variant {
            template: Template::FourierStockham,
            threads: stockham.threads as u64,
            tile: stockham.tile,
            together: stockham.rows.min(rows.next_power_of_two()),
            radices: stockham.radices,
            constants: vec![("LINE", stockham.line as u32)],
            settings: vec![("loads_across", across[0].into()), ("stores_across", across[1].into())],
        }
    }

    /// `budget` is the most elements that a thread may load and store.
    fn in_place(
        radices: &[usize],
        rows: u64,
        across: [bool; 2],
        dtype: DType,
        budget: u64,
        device: &Capabilities,
    ) -> Variant {
        let (profile, len) = (device.profile(), radices.iter().product::<usize>());
        // Several rows fill a tile, and give a column's loads neighbours.
        let room = device.workgroup_bytes / dtype.size();
        let tile = if across.contains(&true) { profile.fourier_columns_abreast * len } else { len }
            .next_power_of_two();
        let tile = tile.max(profile.fourier_tile).min(1 << room.ilog2()).max(len);
        let is_emulated = device.emulates(dtype);
        let is_needed = |served: &[usize]| radices.iter().any(|radix| served.contains(radix));
        let butterflies =
            BUTTERFLIES.map(|(name, served)| (name, (!is_emulated && is_needed(served)).into()));
        let sides = [("LOADS_ACROSS", across[0].into()), ("STORES_ACROSS", across[1].into())];
        let few = profile.fourier_few_threads.filter(|&threads| budget >= tile as u64 / threads);
        let many = tile as u64 / profile.fourier_thread_elements;
        Variant {
            template: if is_emulated { Template::FourierCompact } else { Template::Fourier },
            threads: few.unwrap_or(many.clamp(profile.fourier_least_threads, device.max_threads)),
            tile,
            together: ((tile / len) as u64).min(rows),
            radices: radices.to_vec(),
            constants: sides.into_iter().chain(butterflies).collect(),
            settings: vec![],
        }
    }
}

impl Algorithm for Fft {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Rows(self.axis), has_hook_per_input: true, scratch_bindings: 0 }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        let dtype = job.loads[0].dtype();
        if dtype == DType::C64 {
            return job.work(device, device.profile().work_per_row_element);
        }
        // A butterfly takes a product and a sum for each point if it is written out, and otherwise
        // as many as its radix.
        let is_written = |radix| !device.emulates(dtype) && !ODD_RADICES.contains(radix);
        let terms: usize = self.radices.iter().map(|r| if is_written(r) { 1 } else { *r }).sum();
        let [product, sum] =
            [Function::Multiply, Function::Add].map(|f| work::of_function(f, dtype, device));
        let rows = count(&job.shape[..self.axis]) * count(&job.shape[self.axis + 1..]);
        let row = (self.radices.iter().product::<usize>() * terms) as u64 * (product + sum);
        job.work(device, 0) + u128::from(rows) * u128::from(row)
    }

    fn emit(&self, builder: &mut Builder<'_>, job: Job) -> Result<()> {
        let Job { shape: input, mut loads, mut store, .. } = job;
        let (&Fft { axis, real, .. }, len) = (self, self.radices.iter().product::<usize>());
        let device = builder.device;
        let is_across =
            |layout: &Layout| layout.fastest_axis().is_some_and(|fastest| fastest != axis);
        let largest = loads[0].reads.iter().max_by_key(|read| read.bytes());
        let across = [
            largest.is_some_and(|read| is_across(&read.layout)),
            is_across(&store.writes[0].layout),
        ];
        let shape = into_rows(&mut loads[0], &mut store, axis);
        let (last, dtype) = (shape.len() - 1, loads[0].dtype());
        let rows = count(&shape[..last]);

        let budget = builder.loop_budget(loads[0].expr.cost() + store.expr.cost());
        let Variant { template, threads, tile, together, radices, constants, settings } =
            match Stockham::new(len, dtype, device) {
                Some(stockham) => Variant::stockham(stockham, rows, across),
                None => Variant::in_place(&self.radices, rows, across, dtype, budget, device),
            };
        let packed =
            |radices: &[usize]| radices.iter().rfold(0, |word, &radix| word << 5 | radix as u64);
        let (first, more) = radices.split_at(radices.len().min(6));
        builder.launch(Launch {
            template,
            constants: [
                ("THREADS", threads as u32),
                ("TILE", tile as u32),
                ("LAST", last as u32),
                ("REAL_IN", (real == RealSide::Input).into()),
                ("REAL_OUT", (real == RealSide::Output).into()),
            ]
            .into_iter()
            .chain(constants)
            .collect(),
            settings: [
                ("rows", rows),
                ("together", together),
                ("len", len as u64),
                ("loaded", input[axis] as u64),
                ("stored", shape[last] as u64),
                ("radices", packed(first)),
                ("more_radices", packed(more)),
            ]
            .into_iter()
            .chain(settings)
            .collect(),
            extents: &shape,
            outer: last,
            loop_step: 0,
            loads: &loads.iter().map(|load| Laned(load, None)).collect::<Vec<_>>(),
            injected: Injected::None,
            store: Laned(&store, None),
            buffers: &[],
            workgroups: rows.div_ceil(together),
        })
    }
}
