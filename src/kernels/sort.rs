//! Stable sorts: short rows in one launch, and long ones by radix, a byte of the key at a time.

use super::algorithm::{Algorithm, Job, Pattern, Traits};
use super::builder::Builder;
use super::launch::{Launch, With, stops};
use super::map::Map;
use super::scan::Scan;
use super::stage::{Laned, Operand, Stage, into_rows};
use crate::dtype::{Constant, DType, Kind};
use crate::error::Result;
use crate::expr::{Function, Reducer, Sweep, Value};
use crate::layout::{Axis, Layout, count};
use crate::program::{BindingWidth, Capabilities, TeamShape, Template};

/// The most elements that the bitonic template holds. Keys of 64 bits and their positions fill 12 KiB
/// of workgroup memory.
const TILE: u64 = 1024;
/// The bits of a key that one radix pass sorts by, as its templates assume.
const DIGIT_BITS: u32 = 8;
/// The words of the key, which come before an item's own fields.
const KEY_FIELDS: usize = 2;

/// Puts the items of each row in the order of their first field, an unsigned integer with the bits
/// of a key. Equal items keep their order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sort {
    pub axis: usize,
    pub descending: bool,
    /// The dtype of the key: a real one, of whole words.
    pub key: DType,
    /// How many of an integer key's low bits hold its value.
    pub bits: u32,
}

impl Algorithm for Sort {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Rows(self.axis), has_hook_per_input: false, scratch_bindings: 3 }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        // A key of two words takes twice the passes, and each moves twice as much.
        job.work(device, device.profile().work_per_row_element * self.key.words().pow(2) as u64)
    }

    fn emit(&self, builder: &mut Builder<'_>, mut job: Job) -> Result<()> {
        builder.sort(job.loads.remove(0), job.store, *self)
    }
}

impl Builder<'_> {
    fn sort(&mut self, mut load: Stage, mut store: Stage, order: Sort) -> Result<()> {
        let (shape, profile) =
            (into_rows(&mut load, &mut store, order.axis), self.device.profile());
        let longest = if count(&shape) > profile.bitonic_small_array {
            profile.bitonic_elements
        } else {
            TILE
        };
        if shape[shape.len() - 1] as u64 <= longest {
            return self.bitonic(&keyed(load, order), &past_key(store), &shape, order);
        }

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
                    true => dtypes.iter().map(|&dtype| self.scratch(dtype, &shape)).collect(),
                    false => self.fields(&dtypes, &Layout::dense(&shape)),
                };
                Stage::writing(dtypes.clone(), scratch.clone())
            } else {
                std::mem::take(&mut store)
            };
            match shift {
                Some(shift) => self.radix_pass(keyed(load, order), past_key(target), shift)?,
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

    fn bitonic(&mut self, load: &Stage, store: &Stage, shape: &[usize], order: Sort) -> Result<()> {
        let last = shape.len() - 1;
        let (rows, span) = (count(&shape[..last]), (shape[last] as u64).next_power_of_two());
        let (threads, most) =
            (self.device.profile().bitonic_threads, self.device.profile().bitonic_elements);
        // A costly load needs more threads to stay within the budget of each.
        let budget = self.loop_budget(load.expr.cost() + store.expr.cost());
        let threads = if TILE / threads > budget { self.device.max_threads } else { threads };
        let together = (most / span).clamp(1, rows);
        self.launch(Launch {
            template: Template::Bitonic,
            constants: vec![
                ("THREADS", threads as u32),
                ("LAST", last as u32),
                ("WIDE", (order.bits > 32).into()),
            ],
            settings: vec![
                ("rows", rows),
                ("len", shape[last] as u64),
                ("span", span),
                ("slots", together * span),
            ],
            extents: shape,
            outer: last,
            loop_step: 0,
            loads: &[Laned(load, None)],
            with: With::Nothing,
            store: Laned(store, None),
            buffers: &[],
            workgroups: rows.div_ceil(together),
        })
    }

    /// Counts the digits in each part of each row, scans the counts, and moves the items.
    fn radix_pass(&mut self, mut load: Stage, mut store: Stage, shift: u32) -> Result<()> {
        let mut extents = store.writes[0].layout.shape();
        let last = extents.len();
        let (rows, len) = (count(&extents[..last - 1]), extents[last - 1] as u64);
        let TeamShape { threads, team, workgroups: teams, loads: [fewest, most], .. } =
            self.device.profile().radix;
        let (template, lane_axis) = if team > 1 {
            (Template::RadixShared, None)
        } else {
            (Template::RadixSerial, Some(last))
        };
        let loads = stops(&[len as usize], 0..1, lane_axis.map(|_| 0));
        let budget = self.loop_budget(load.expr.cost() + store.expr.cost());
        let tiles = (rows * loads).div_ceil(teams * team).clamp(fewest, most).min(budget);
        let parts = loads.div_ceil(tiles * team) as usize;
        for layout in load.layouts().chain(store.layouts()) {
            layout.axes.insert(0, Axis::new(parts, 0));
        }
        extents.insert(0, parts);

        let launch = |builder: &mut Self, store: &Stage, counts: &Operand, counting: bool| {
            builder.launch(Launch {
                template,
                constants: vec![
                    ("THREADS", threads as u32),
                    ("LAST", last as u32),
                    ("COUNTING", counting.into()),
                ],
                settings: vec![
                    ("rows", rows),
                    ("parts", parts as u64),
                    ("loads", loads),
                    ("tiles", loads.div_ceil(parts as u64 * team)),
                    ("shift", shift.into()),
                ],
                extents: &extents,
                outer: last,
                loop_step: team,
                loads: &[Laned(&load, lane_axis)],
                with: With::Nothing,
                store: Laned(store, None),
                buffers: &[("counts", counts, BindingWidth::Word)],
                workgroups: (rows * parts as u64).div_ceil(threads / team),
            })
        };
        let table = [rows as usize, parts << DIGIT_BITS];
        let [counts, starts] = [0; 2].map(|_| self.scratch(DType::U32, &table));
        launch(self, &Stage::idle(&extents), &counts, true)?;
        let store_starts = Stage::writing([DType::U32], vec![starts.clone()]);
        let sums = Job::fold(vec![counts.clone()], Reducer::Sum.operator(DType::U32), store_starts);
        Scan(Sweep { axis: 1, reverse: false, exclusive: true }).run(self, sums)?;
        launch(self, &store, &starts, false)?;
        self.release_all(&[counts, starts]);
        Ok(())
    }
}

/// Puts in front of each item the low and the high word of an unsigned key that rises as the
/// items should.
fn keyed(mut load: Stage, order: Sort) -> Stage {
    let bits = order.key.unsigned().expect("a key is real");
    let used = (1 << order.bits) - 1;
    let is_unsigned = order.key == bits;
    let sign = if is_unsigned { 0 } else { 1 << (order.bits - 1) };
    let flips = load.scalar(Constant::whole(if order.descending { !sign } else { sign }, bits));
    let used = load.scalar(Constant::whole(used, bits));

    let expr = &mut load.expr;
    let mut key = expr.results[0];
    if order.key.kind() == Kind::Float {
        let signed = if bits == DType::U32 { DType::I32 } else { DType::I64 };
        key = expr.convert(Function::Reinterpret, key, order.key);
        key = expr.convert(Function::OrderKey, key, signed);
        key = expr.convert(Function::Reinterpret, key, bits);
    }
    key = expr.apply(Function::BitwiseXor, &[key, flips]);
    key = expr.apply(Function::BitwiseAnd, &[key, used]);
    let width = expr.push(bits, Value::Literal(Constant::whole(32, bits)));
    let high = expr.apply(Function::BitwiseRightShift, &[key, width]);
    let words = [key, high].map(|word| expr.convert(Function::Cast, word, DType::U32));
    expr.results.splice(..0, words);
    load
}

/// Makes a stage find its fields in the items of [`keyed`].
fn past_key(mut store: Stage) -> Stage {
    for step in &mut store.expr.steps {
        if let Value::Item(n) = &mut step.value {
            *n += KEY_FIELDS;
        }
    }
    store
}
