//! Sorts long rows by radix. A pass counts the digits in each part of each row, scans the counts,
//! and moves the items.

use super::keys::{KEY_FIELDS, Sort, keyed, past_key};
use crate::dtype::DType;
use crate::error::Result;
use crate::expr::{Reducer, Sweep};
use crate::kernels::algorithm::{Algorithm, Job};
use crate::kernels::builder::Builder;
use crate::kernels::launch::{Injected, Launch};
use crate::kernels::map::Map;
use crate::kernels::scan::Scan;
use crate::kernels::stage::{Laned, Operand, Stage, with_parts};
use crate::layout::{Layout, count};
use crate::program::{BindingWidth, TeamShape, Template};

/// The bits of a key that one pass sorts by, as its templates assume.
const DIGIT_BITS: u32 = 8;
/// The values of a digit, and the threads of each kernel of a pass in tiles.
const DIGITS: u64 = 1 << DIGIT_BITS;
/// A tile also serves as a mask for each digit and each 32 threads, which takes this many keys a thread.
const LEAST_KEYS: u64 = DIGITS / 32;
/// The workgroup memory that a pass needs beside its tile.
const COUNTER_BYTES: u64 = 7 << 10;

impl Builder<'_> {
    pub(super) fn radix(
        &mut self,
        mut load: Stage,
        mut store: Stage,
        shape: &[usize],
        order: Sort,
    ) -> Result<()> {
        let profile = self.device.profile();
        // A radix pass has long loops, and loads twice. So a costly stage gets a map of its own,
        // which is a pass with no digit.
        let alone = |stage: &Stage| {
            (self.loop_budget(stage.expr.cost()) < profile.radix_least_loads).then_some(None)
        };
        let digits = (0..order.bits).step_by(DIGIT_BITS as usize).map(Some);
        let passes: Vec<_> = alone(&load).into_iter().chain(digits).chain(alone(&store)).collect();
        // Each pass but the last writes the fields to scratch, which the next one reads.
        let (dtypes, mut scratch): (Vec<_>, Vec<Operand>) =
            (load.expr.result_dtypes().collect(), vec![]);
        for (n, &shift) in passes.iter().enumerate() {
            let read = std::mem::take(&mut scratch);
            let target = if n + 1 < passes.len() {
                scratch = match 2 * dtypes.len() < self.device.max_bindings {
                    true => dtypes.iter().map(|&dtype| self.scratch(dtype, shape)).collect(),
                    false => self.fields(&dtypes, &Layout::dense(shape)),
                };
                Stage::writing(dtypes.clone(), scratch.clone())
            } else {
                std::mem::take(&mut store)
            };
            match shift {
                Some(shift) => {
                    let (load, store) = (keyed(load, order), past_key(target));
                    match profile.radix_thread_keys {
                        Some(keys) => self.pass_in_tiles(load, store, shape, shift, keys)?,
                        None => self.serial_pass(load, store, shape, shift)?,
                    }
                }
                None if n == 0 => {
                    Map.run(self, Job::map(Stage { writes: target.writes, ..load }))?
                }
                None => Map.run(self, Job::map(target.reading_items(read.clone())))?,
            }
            self.release_all(&read);
            load = Stage::reading(dtypes.clone(), scratch.clone());
        }
        Ok(())
    }

    /// A pass in which each thread has a part to itself.
    fn serial_pass(
        &mut self,
        mut load: Stage,
        mut store: Stage,
        shape: &[usize],
        shift: u32,
    ) -> Result<()> {
        let last = shape.len();
        let (rows, loads) = (count(&shape[..last - 1]), (shape[last - 1] as u64).div_ceil(4));
        let threads = self.device.profile().radix.threads;
        let parts = loads.div_ceil(self.part_loads(rows * loads, &load, &store));
        let extents = with_parts(&mut load, &mut store, shape, parts);

        let launch = |builder: &mut Self, store: &Stage, counts: &Operand, counting: bool| {
            builder.launch(Launch {
                template: Template::RadixSerial,
                constants: vec![
                    ("THREADS", threads as u32),
                    ("LAST", last as u32),
                    ("COUNTING", counting.into()),
                ],
                settings: vec![
                    ("rows", rows),
                    ("parts", parts),
                    ("loads", loads),
                    ("tiles", loads.div_ceil(parts)),
                    ("shift", shift.into()),
                ],
                extents: &extents,
                outer: last,
                loop_step: 1,
                loads: &[Laned(&load, Some(last))],
                injected: Injected::None,
                store: Laned(store, None),
                buffers: &[("counts", counts, BindingWidth::Word)],
                workgroups: (rows * parts).div_ceil(threads),
            })
        };
        let table = [rows as usize, (parts * DIGITS) as usize];
        let [counts, starts] = [0; 2].map(|_| self.scratch(DType::U32, &table));
        launch(self, &Stage::idle(&extents), &counts, true)?;
        let store_starts = Stage::writing([DType::U32], vec![starts.clone()]);
        let sums = Job::fold(vec![counts.clone()], Reducer::Sum.operator(DType::U32), store_starts);
        Scan(Sweep { axis: 1, reverse: false, exclusive: true }).run(self, sums)?;
        launch(self, &store, &starts, false)?;
        self.release_all(&[counts, starts]);
        Ok(())
    }

    /// A pass in which a workgroup takes a part, in tiles of up to `keys` items for each thread.
    fn pass_in_tiles(
        &mut self,
        mut load: Stage,
        mut store: Stage,
        shape: &[usize],
        shift: u32,
        keys: u64,
    ) -> Result<()> {
        let last = shape.len();
        let (rows, len) = (count(&shape[..last - 1]), shape[last - 1] as u64);
        let room = (self.device.workgroup_bytes as u64).saturating_sub(COUNTER_BYTES);
        let keys = keys.min(room / (4 * DIGITS)).max(LEAST_KEYS);
        let tiles = len.div_ceil(keys * DIGITS);
        let parts = tiles.div_ceil(self.part_loads(rows * len, &load, &store).div_ceil(keys));
        let extents = with_parts(&mut load, &mut store, shape, parts);

        let launch =
            |builder: &mut Self, template, constants: &[_], load, store, counts: &Operand| {
                builder.launch(Launch {
                    template,
                    constants: [&[("LAST", last as u32)], constants].concat(),
                    settings: vec![
                        ("rows", rows),
                        ("parts", parts),
                        ("len", len),
                        ("part_len", tiles.div_ceil(parts) * keys * DIGITS),
                        ("shift", shift.into()),
                    ],
                    extents: &extents,
                    outer: last,
                    loop_step: 0,
                    loads: &[load],
                    injected: Injected::None,
                    store: Laned(store, None),
                    buffers: &[("counts", counts, BindingWidth::Word)],
                    workgroups: rows * parts,
                })
            };
        let mut counts = self.scratch(DType::U32, &[parts as usize, (rows * DIGITS) as usize]);
        let idle = Stage::idle(&extents);
        launch(self, Template::RadixCount, &[], Laned(&load, Some(last)), &idle, &counts)?;
        if parts > 1 {
            counts = self.running_sums(counts)?;
        }

        let fields: Vec<_> = load.expr.result_dtypes().skip(KEY_FIELDS).collect();
        let pairs = fields == [DType::U32; 2];
        let in_words = pairs || fields == [DType::U32];
        let constants =
            [("KEYS", keys as u32), ("IN_WORDS", in_words.into()), ("PAIRS", pairs.into())];
        let template = match self.device.subgroups {
            Some(_) if self.device.has_whole_ballots => Template::RadixBallots,
            _ => Template::RadixMasks,
        };
        launch(self, template, &constants, Laned(&load, None), &store, &counts)?;
        self.release_all(&[counts]);
        Ok(())
    }

    /// Replaces a table of counts, with a row for each part, by the running sums down its columns.
    fn running_sums(&mut self, counts: Operand) -> Result<Operand> {
        let table = counts.layout.shape();
        let (parts, columns) = (table[0] as u64, table[1] as u64);
        let runs = parts.isqrt().next_power_of_two().min(self.device.profile().radix_sum_runs);
        let sums = self.scratch(DType::U32, &table);
        self.launch(Launch {
            template: Template::RadixSums,
            constants: vec![("THREADS", DIGITS as u32)],
            settings: vec![("parts", parts), ("columns", columns), ("runs", runs)],
            extents: &table,
            outer: 0,
            loop_step: 0,
            loads: &[Laned(&Stage::reading([DType::U32], vec![counts.clone()]), None)],
            injected: Injected::None,
            store: Laned(&Stage::writing([DType::U32], vec![sums.clone()]), None),
            buffers: &[],
            workgroups: columns * runs / DIGITS,
        })?;
        self.release_all(&[counts]);
        Ok(sums)
    }

    /// How many of a pass's `loads` one thread takes.
    fn part_loads(&self, loads: u64, load: &Stage, store: &Stage) -> u64 {
        let TeamShape { team, workgroups: teams, loads: [fewest, most], .. } =
            self.device.profile().radix;
        let budget = self.loop_budget(load.expr.cost() + store.expr.cost());
        loads.div_ceil(teams * team).clamp(fewest, most).min(budget)
    }
}
