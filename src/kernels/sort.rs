//! Stable sorts: short rows in one launch, and long ones by radix, a byte of the key at a time.

use super::launch::{Laned, Launch, With, stops};
use super::{Builder, Fold, Operand, Stage, into_rows, loop_budget};
use crate::dtype::{Constant, DType, Kind};
use crate::error::Result;
use crate::expr::{Function, Order, Reducer, Sweep, Value};
use crate::layout::{Axis, Layout, count};
use crate::program::{BindingWidth, Template, Tuning};

/// Keys of 64 bits and their positions fill 12 KiB of workgroup memory.
const TILE: u64 = 1024;
/// The fewest that a thread with a part of its own takes, so that counts take no more room than keys.
const PART_LOADS: u64 = 256;
const DIGIT_BITS: u32 = 8;
/// The words of the key, which come before an item's own fields.
const KEY_FIELDS: usize = 2;

impl Builder<'_> {
    pub(super) fn sort_whole(
        &mut self,
        mut load: Stage,
        mut store: Stage,
        order: Order,
    ) -> Result<()> {
        let shape = into_rows(&mut load, &mut store, order.axis);
        let len = shape[shape.len() - 1] as u64;
        // A radix pass counts into 1 KiB for each row, which a shorter one does not repay.
        let longest = match self.device.tuning {
            Tuning::Cpu if count(&shape) > 4 * TILE => TILE / 4,
            _ => TILE,
        };
        if len <= longest {
            return self.bitonic(&keyed(load, order), &past_key(store), &shape, order);
        }

        // A radix pass has long loops, and loads twice. So a costly stage gets a map of its own,
        // which is a pass with no digit.
        let alone = |stage: &Stage| (loop_budget(stage.expr.cost()) < PART_LOADS).then_some(None);
        let digits = (0..order.bits).step_by(DIGIT_BITS as usize).map(Some);
        let passes: Vec<_> = alone(&load).into_iter().chain(digits).chain(alone(&store)).collect();
        // Each pass but the last writes the fields to planes, which the next one reads.
        let (dtypes, mut planes): (Vec<_>, Vec<Operand>) =
            (load.expr.result_dtypes().collect(), vec![]);
        for (n, &shift) in passes.iter().enumerate() {
            let read = std::mem::take(&mut planes);
            let target = if n + 1 < passes.len() {
                planes = match 2 * dtypes.len() < self.device.max_bindings {
                    true => dtypes.iter().map(|&dtype| self.scratch(dtype, &shape)).collect(),
                    false => self.fields(&dtypes, &Layout::dense(&shape)).1,
                };
                Stage::writing(dtypes.clone(), planes.clone())
            } else {
                std::mem::take(&mut store)
            };
            match shift {
                Some(shift) => self.radix_pass(keyed(load, order), past_key(target), shift)?,
                None if n == 0 => self.map(Stage { writes: target.writes, ..load })?,
                None => self.map(target.reading_items(read.clone()))?,
            }
            self.release_all(&read);
            load = Stage::reading(dtypes.clone(), planes.clone());
        }
        Ok(())
    }

    fn bitonic(
        &mut self,
        load: &Stage,
        store: &Stage,
        shape: &[usize],
        order: Order,
    ) -> Result<()> {
        let last = shape.len() - 1;
        let (rows, span) = (count(&shape[..last]), (shape[last] as u64).next_power_of_two());
        let (threads, most) = match self.device.tuning {
            Tuning::Gpu => (256, TILE),
            Tuning::Cpu => (8, 256),
        };
        // A costly load needs more threads to stay within the budget of each.
        let budget = loop_budget(load.expr.cost() + store.expr.cost());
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
        // Workgroup size, team size, teams to aim for, and the range of loads for a thread.
        let (template, lane_axis, threads, team, teams, fewest, most) = match self.device.tuning {
            Tuning::Gpu => (Template::RadixShared, None, 256, 256, 1024, 4, 256),
            Tuning::Cpu => (Template::RadixSerial, Some(last), 8, 1, 64, PART_LOADS, 2048),
        };
        let loads = stops(&[len as usize], 0..1, lane_axis.map(|_| 0));
        let budget = loop_budget(load.expr.cost() + store.expr.cost());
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
        let sums = Fold {
            shape: table[..].into(),
            kept: 1,
            load: Stage::reading([DType::U32], vec![counts.clone()]),
            operator: Reducer::Sum.operator(&[DType::U32]),
            store: Stage::writing([DType::U32], vec![starts.clone()]),
        };
        self.scan(sums, Sweep { axis: 1, reverse: false, exclusive: true })?;
        launch(self, &store, &starts, false)?;
        self.release_all(&[counts, starts]);
        Ok(())
    }
}

/// Puts in front of each item the low and the high word of an unsigned key that rises as the
/// items should.
fn keyed(mut load: Stage, order: Order) -> Stage {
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
