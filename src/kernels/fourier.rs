//! Fourier transforms of rows that fit in workgroup memory.

use super::launch::{Laned, Launch, With};
use super::{Builder, Stage, into_rows, loop_budget};
use crate::error::Result;
use crate::expr::{Real, Transform};
use crate::layout::{Layout, count};
use crate::program::{Template, Tuning};

/// The radices that each butterfly serves.
const BUTTERFLIES: [(&str, &[usize]); 6] = [
    ("RADIX_2", &[2]),
    ("RADIX_3", &[3]),
    ("RADIX_4", &[4]),
    ("RADIX_5", &[5]),
    ("RADIX_8", &[8]),
    ("RADIX_ODD", &[7, 11, 13, 17, 19, 23, 29, 31]),
];

impl Builder<'_> {
    pub(super) fn fourier_whole(
        &mut self,
        mut loads: Vec<Stage>,
        input: &[usize],
        transform: &Transform,
        mut store: Stage,
    ) -> Result<()> {
        let (&Transform { axis, real, .. }, len) = (transform, transform.len());
        let is_across =
            |layout: &Layout| layout.fastest_axis().is_some_and(|fastest| fastest != axis);
        let largest = loads[0].reads.iter().max_by_key(|read| read.bytes());
        let across = [
            largest.is_some_and(|read| is_across(&read.layout)),
            is_across(&store.writes[0].layout),
        ];
        let shape = into_rows(&mut loads[0], &mut store, axis);
        let (last, dtype) = (shape.len() - 1, loads[0].expr.result_dtypes().next().expect("a row"));
        let rows = count(&shape[..last]);

        // Several rows fill a tile, and give a column's loads neighbours.
        let room = self.device.workgroup_bytes / dtype.size();
        let tile = if across.contains(&true) { 16 * len } else { len }.next_power_of_two();
        let tile = tile.max(1024).min(1 << room.ilog2()).max(len);
        let together = ((tile / len) as u64).min(rows);
        let is_emulated = self.device.dialect.soft_floats && dtype.size() > 8;
        let is_needed =
            |served: &[usize]| transform.radices.iter().any(|radix| served.contains(radix));
        let butterflies =
            BUTTERFLIES.map(|(name, served)| (name, (!is_emulated && is_needed(served)).into()));
        let cost = loads[0].expr.cost() + store.expr.cost();
        let threads = match self.device.tuning {
            Tuning::Cpu if loop_budget(cost) >= tile as u64 / 8 => 8,
            _ => (tile as u32 / 8).clamp(64, self.device.max_threads as u32),
        };
        let packed =
            |radices: &[usize]| radices.iter().rfold(0, |word, &radix| word << 5 | radix as u64);
        let (first, more) = transform.radices.split_at(transform.radices.len().min(6));
        self.launch(Launch {
            template: if is_emulated { Template::FourierCompact } else { Template::Fourier },
            constants: [
                ("THREADS", threads),
                ("TILE", tile as u32),
                ("LAST", last as u32),
                ("REAL_IN", (real == Real::Input).into()),
                ("REAL_OUT", (real == Real::Output).into()),
                ("LOADS_ACROSS", across[0].into()),
                ("STORES_ACROSS", across[1].into()),
            ]
            .into_iter()
            .chain(butterflies)
            .collect(),
            settings: vec![
                ("rows", rows),
                ("together", together),
                ("len", len as u64),
                ("loaded", input[axis] as u64),
                ("stored", shape[last] as u64),
                ("radices", packed(first)),
                ("more_radices", packed(more)),
            ],
            extents: &shape,
            outer: last,
            loop_step: 0,
            loads: &loads.iter().map(|load| Laned(load, None)).collect::<Vec<_>>(),
            with: With::Nothing,
            store: Laned(&store, None),
            buffers: &[],
            workgroups: rows.div_ceil(together),
        })
    }
}
