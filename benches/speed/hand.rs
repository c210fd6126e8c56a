//! The hand-written kernels. Each is a ceiling, not a complete operation: its sizes are constants,
//! its output is allocated ahead, and the host does the last stage of a reduction, untimed.

mod unroll;

use wgarray::wgpu::{Buffer, Features};
use wgarray::{Device, Tuning};

use self::unroll::unrolled;
use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::job::{Job, Sample};
use crate::common::task::{Input, Work, noise};
use crate::race::Problem;
use crate::raw::{Dispatch, Raw};
use crate::row::{Side, label};

macro_rules! source {
    ($name:literal) => {
        include_str!(concat!("hand/", $name, ".wgsl"))
    };
}

/// The rows that each thread of `column_sums.wgsl` adds.
const BAND: usize = 64;

/// The kernel for some work on as many elements as a square has, whose side is a power of two.
pub fn job(gpu: &Device, work: Work, inputs: &[Input]) -> Result<Job> {
    let raw = Raw::new(gpu);
    if matches!(work, Work::Softmax | Work::CumulativeSum)
        && !raw.device.features().contains(Features::SUBGROUP)
    {
        return Ok(Box::new(|| Err(Problem::Unavailable("it needs subgroups".into()).into())));
    }
    let len = inputs[0].values().len();
    let (side, vectors) = (len.isqrt(), len / 4);
    let (threads, blocks) = if gpu.tuning() == Tuning::Cpu { (8, 512) } else { (64, 4096) };
    let (threads, lanes) = (threads.min(side / 4), subgroup_size(&raw).min(side / 4));
    let blocks = blocks.min(vectors / threads.max(lanes));

    let operands = inputs.iter().map(|input| raw.upload(input.values()));
    let kernels = Kernels { operands: operands.collect::<Result<_>>()?, raw, side };
    let sum = |term| format!("fn term(i: u32) -> vec4f {{ return {term}; }}\n{}", source!("sum"));
    Ok(match work {
        Work::MultiplyAdd => kernels.whole(source!("fma"), threads, [blocks, 1], len),
        Work::MathChain => kernels.whole(source!("math"), 256, one_vector_each(len), len),
        Work::Sum => kernels.partial(&sum("a[i]"), threads, [blocks, 1], blocks, 1),
        Work::Dot => kernels.partial(&sum("a[i] * b[i]"), threads, [blocks, 1], blocks, 1),
        Work::RowSums => kernels.whole(&sum("a[i]"), threads, [side, 1], side),
        Work::ColumnSums => {
            let groups = [side / 4 / threads, side / BAND];
            kernels.partial(source!("column_sums"), threads, groups, len / BAND, side)
        }
        Work::Argmax => kernels.argmax(threads, blocks, inputs[0].values()),
        Work::Transpose => kernels.whole(source!("transpose"), 64, [side / 32; 2], len),
        Work::Softmax => kernels.whole(source!("softmax"), lanes, [side, 1], len),
        Work::Matmul => {
            kernels.whole(source!("matmul"), threads, [side / 4 / threads, side / 16], len)
        }
        Work::CumulativeSum => kernels.scan(&sum("a[i]"), lanes, blocks),
        _ => return Err(format!("{work:?} has no hand-written kernel").into()),
    })
}

/// A kernel that copies `len` floats.
pub fn copy(label: &'static str, gpu: &Device, len: usize) -> Result<Side> {
    let (raw, values) = (Raw::new(gpu), noise(0, len));
    let kernels = Kernels { operands: vec![raw.upload(&values)?], raw, side: len.isqrt() };
    let job = kernels.whole(source!("copy"), 256, one_vector_each(len), len);
    Ok(Side::new(label, job, Expected::sampled(len, Tolerance::Exact, |i| values[i].into())))
}

/// A kernel that only multiplies and adds, against work of so many `operations`.
pub fn peak(gpu: &Device, operations: usize) -> Result<Side> {
    const EACH: usize = 2 * 4 * 1024;
    let len = (operations / EACH).next_power_of_two().max(1 << 14);
    let (raw, mut values) = (Raw::new(gpu), noise(0, len));
    values[..2].copy_from_slice(&[0.5, 1.0]);
    let kernels = Kernels { operands: vec![raw.upload(&values)?], raw, side: len.isqrt() };
    let job = kernels.whole(source!("peak"), 256, one_vector_each(len), len);
    let expected = Expected::sampled(len, Tolerance::Typical(1e-6), |_| 8.0);
    Ok(Side::new(label::PEAK, job, expected).doing(len * EACH, operations))
}

/// A kernel that correlates a square of `values`, padded with zeros, with 5×5 `taps`.
pub fn image_filter(gpu: &Device, values: &[f32], taps: &[f32]) -> Result<Job> {
    let (threads, packs, rows) = if gpu.tuning() == Tuning::Cpu { (8, 4, 64) } else { (64, 1, 16) };
    let side = values.len().isqrt();
    let source =
        format!("const PACKS = {packs}u;\nconst ROWS = {rows}u;\n{}", source!("image_filter"));
    let loops = [("PACKS", packs), ("PACKS + 2u", packs + 2), ("5u", 5), ("25u", 25)];
    let source = unrolled(&source, &loops);
    let groups = [side.div_ceil(4 * packs * threads), side.div_ceil(rows)];
    Ok(Kernels::filtering(gpu, values, taps)?.whole(&source, threads, groups, values.len()))
}

/// A kernel that correlates as many `values` as a square has, padded with zeros, with 129 `taps`.
pub fn vector_filter(gpu: &Device, values: &[f32], taps: &[f32]) -> Result<Job> {
    let is_shared = gpu.tuning() != Tuning::Cpu;
    let (threads, packs) = if is_shared { (128, 5) } else { (8, 16) };
    let source = format!(
        "const PACKS = {packs}u;\nconst SHARED = {is_shared};\n{}",
        source!("vector_filter")
    );
    let source = unrolled(&source, &[("PACKS", packs)]);
    let groups = [values.len().div_ceil(4 * packs * threads), 1];
    Ok(Kernels::filtering(gpu, values, taps)?.whole(&source, threads, groups, values.len()))
}

/// A workgroup of this size is one subgroup, or part of one.
fn subgroup_size(raw: &Raw) -> usize {
    raw.device.adapter_info().subgroup_min_size as usize
}

/// Workgroups of 256, in two dimensions because one holds only 65,535.
fn one_vector_each(len: usize) -> [usize; 2] {
    [len / 4 / 256 / 16, 16]
}

struct Kernels {
    raw: Raw,
    operands: Vec<Buffer>,
    side: usize,
}

impl Kernels {
    /// The operands of a filter, with zeros after the taps to fill their last vector.
    fn filtering(gpu: &Device, values: &[f32], taps: &[f32]) -> Result<Kernels> {
        let (raw, mut taps) = (Raw::new(gpu), taps.to_vec());
        taps.resize(taps.len().next_multiple_of(4), 0.0);
        let operands = vec![raw.upload(values)?, raw.upload(&taps)?];
        Ok(Kernels { raw, operands, side: values.len().isqrt() })
    }

    /// A kernel whose output is the result.
    fn whole(self, source: &str, threads: usize, groups: [usize; 2], len: usize) -> Job {
        let output = self.raw.storage(len);
        let dispatch = self.dispatch(source, threads, groups, &output);
        self.raw.job(output, run(vec![dispatch]))
    }

    /// A kernel whose output has rows of `width` that add up to the result.
    fn partial(
        self,
        source: &str,
        threads: usize,
        groups: [usize; 2],
        len: usize,
        width: usize,
    ) -> Job {
        let output = self.raw.storage(len);
        let dispatch = self.dispatch(source, threads, groups, &output);
        self.raw.staged_job(output, run(vec![dispatch]), move |partials, positions| {
            let column = |j| partials[j..].iter().step_by(width).map(|&x| f64::from(x)).sum();
            Sample::of(&(0..width).map(column).collect::<Vec<f64>>(), positions)
        })
    }

    fn argmax(self, threads: usize, blocks: usize, values: &[f32]) -> Job {
        let output = self.raw.storage(4 * threads * blocks);
        let dispatch = self.dispatch(source!("argmax"), threads, [blocks, 1], &output);
        let values: std::rc::Rc<[f32]> = values.into();
        self.raw.staged_job(output, run(vec![dispatch]), move |candidates, positions| {
            let indices = candidates.iter().map(|index| index.to_bits());
            let best = indices.max_by(|&i, &j| values[i as usize].total_cmp(&values[j as usize]));
            Sample::of(best.as_slice(), positions)
        })
    }

    fn scan(mut self, sum: &str, threads: usize, blocks: usize) -> Job {
        let (totals, output) = (self.raw.storage(blocks), self.raw.storage(self.side * self.side));
        let first = self.dispatch(sum, threads, [blocks, 1], &totals);
        self.operands.push(totals);
        let second = self.dispatch(source!("scan"), threads, [blocks, 1], &output);
        self.raw.job(output, run(vec![first, second]))
    }

    fn dispatch(
        &self,
        source: &str,
        threads: usize,
        groups: [usize; 2],
        output: &Buffer,
    ) -> Dispatch {
        let sizes =
            [("SIDE", self.side), ("THREADS", threads), ("GROUPS", groups[0]), ("BAND", BAND)];
        let constants = sizes.map(|(name, size)| format!("const {name} = {size}u;\n")).concat();
        let pipeline = self.raw.compile(&format!("{constants}{}{source}", source!("common")));
        self.raw.bind(&pipeline, [output].into_iter().chain(&self.operands), groups)
    }
}

fn run(dispatches: Vec<Dispatch>) -> impl Fn(&Raw) -> Result<()> {
    move |raw| {
        raw.submit(&dispatches);
        raw.wait()
    }
}
