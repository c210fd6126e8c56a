//! The tasks that the peers have too: single kernels in several shapes, and whole programs.

use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::task::Work::{self, *};
use crate::common::task::{
    HEAD, HEAT_STEPS, Input, JACOBI_STEPS, LAYERS, LOGGED_STEPS, TRAINING_STEPS, Task,
};
use crate::rig::Rig;
use crate::row::{Entry, Pace, Row, Side, label};
use crate::{hand, ours, peers, reference};

pub const INTEGER_SCAN: &str = "cumulative sum of i32";
pub const KEYS: &str = "billion keys/s";

pub fn kernels(rig: &Rig) -> Vec<Entry<'_>> {
    let with_hand = |(name, work)| {
        let task = square(work, if work == Matmul { rig.side / 4 } else { rig.side });
        Entry::new(name, move || {
            row(rig, &task, |inputs, expected| {
                let job = hand::job(&rig.gpu, work, inputs)?;
                Ok(Some(Side::new(label::HAND, job, expected.roughly())))
            })
        })
    };
    let works = [
        ("a*b+c", MultiplyAdd),
        ("sin, exp, sqrt, log", MathChain),
        ("sum", Sum),
        ("sum(a*b)", Dot),
        ("row sums", RowSums),
        ("column sums", ColumnSums),
        ("argmax", Argmax),
        ("transposed copy", Transpose),
        ("row softmax", Softmax),
        ("matmul", Matmul),
        ("cumulative sum", CumulativeSum),
    ];
    let sort = plain(rig, "sort", Sort, &[rig.elements() / 16]);
    let scan = Entry::new(INTEGER_SCAN, || integer_scan(rig));
    works.into_iter().map(with_hand).chain([scan, sort]).collect()
}

fn integer_scan(rig: &Rig) -> Result<Row> {
    let len = rig.elements();
    let x = rig.gpu.array(&Vec::from_iter((0..len as i32).map(|i| i % 4)), len)?;
    let sum = |i: usize| (i / 4 * 6 + [0, 1, 3, 6][i % 4]) as f64;
    let job = ours::formula(move || Ok(x.cumulative_sum(0)));
    Ok(Row::new(&[len], job, Expected::sampled(len, Tolerance::Exact, sum))
        .rate("GB/s", 8 * len)
        .against([hand::copy(label::BANDWIDTH, &rig.gpu, len)?]))
}

pub fn unaligned(rig: &Rig) -> Vec<Entry<'_>> {
    let both_ways = |(name, work)| {
        let odd_size = square(work, rig.side - 1);
        let odd_offset = Task { offset: 1, ..square(work, rig.side) };
        [("odd size", odd_size), ("odd offset", odd_offset)].map(|(how, task)| {
            Entry::new(format!("{name}, {how}"), move || {
                let side = aligned(rig, &square(work, rig.side))?;
                let side = side.doing(rig.elements(), task.shape.iter().product());
                row(rig, &task, |_, _| Ok(Some(side)))
            })
        })
    };
    let works = [
        ("a*b+c", MultiplyAdd),
        ("sum", Sum),
        ("row sums", RowSums),
        ("column sums", ColumnSums),
        ("transposed copy", Transpose),
    ];
    works.into_iter().flat_map(both_ways).collect()
}

pub fn shapes(rig: &Rig) -> Vec<Entry<'_>> {
    let (side, long) = (rig.side, rig.elements() / 16);
    vec![
        plain(rig, "row sums, tall", RowSums, &[long, 16]),
        plain(rig, "column sums, tall", ColumnSums, &[long, 16]),
        plain(rig, "row sums, wide", RowSums, &[16, long]),
        plain(rig, "column sums, wide", ColumnSums, &[16, long]),
        plain(rig, "middle-axis sums", MiddleSums, &[side / 16, 256, side / 16]),
        plain(rig, "NHWC to NCHW, 64 channels", ChannelsFirst, &[16, side / 32, side / 32, 64]),
        plain(rig, "NHWC to NCHW, 3 channels", ChannelsFirst, &[16, side / 8, side / 8, 3]),
    ]
}

pub fn programs(rig: &Rig) -> Vec<Entry<'_>> {
    let (side, len) = (rig.side, rig.elements());
    let jacobi = format!("{JACOBI_STEPS} Jacobi steps");
    let with_unrolled = |name, work, shape: [usize; 2]| {
        let task = Task { work, shape: shape.to_vec(), offset: 0 };
        Entry::new(name, move || {
            row(rig, &task, |inputs, expected| {
                let job = ours::unrolled_job(&rig.gpu, work, inputs)?;
                Ok(job.map(|job| Side::new(label::UNROLLED, job, expected.clone())))
            })
        })
    };
    vec![
        plain(rig, &jacobi, Jacobi, &[side / 4, side / 4]),
        plain(rig, "Black-Scholes", BlackScholes, &[len / 4]),
        with_unrolled("n-body forces", NBody, [3, side / 2]),
        with_unrolled("k-means step", KMeans, [len / 64, 8]),
        plain(rig, "layer norm", LayerNorm, &[side, side]),
    ]
}

pub fn chains(rig: &Rig) -> Vec<Entry<'_>> {
    let side = rig.modest_side();
    vec![
        plain(rig, "nearest neighbours", Nearest, &[side, 3]),
        plain(rig, "attention", Attention, &[side / 2, HEAD]),
        plain(rig, &format!("{TRAINING_STEPS} training steps"), Training, &[side / 4, LAYERS[0]]),
        plain(rig, &format!("{LOGGED_STEPS} logged sums"), LoggedSum, &[rig.elements() / 16]),
        plain(rig, "seams, row by row", Seams, &[side / 32, side]),
        plain(rig, &format!("{HEAT_STEPS} padded heat steps"), Heat, &[side / 4, side / 4]),
    ]
}

/// Work on a square, or on as many elements in a line.
pub fn square(work: Work, side: usize) -> Task {
    let is_flat = matches!(work, MultiplyAdd | MathChain | Sum | Dot | Argmax | CumulativeSum);
    Task { work, shape: if is_flat { vec![side * side] } else { vec![side, side] }, offset: 0 }
}

/// wgarray itself, on the task that an awkward one is held against.
pub fn aligned(rig: &Rig, task: &Task) -> Result<Side> {
    let inputs = task.inputs();
    let job = ours::job(&rig.gpu, task.work, &inputs)?;
    Ok(Side::new(label::ALIGNED, job, reference::expected(task.work, &inputs)))
}

pub fn plain<'a>(rig: &'a Rig, name: &str, work: Work, shape: &[usize]) -> Entry<'a> {
    let task = Task { work, shape: shape.to_vec(), offset: 0 };
    Entry::new(name, move || row(rig, &task, |_, _| Ok(None)))
}

/// wgarray against a yardstick, a copy if memory bounds the work, and the peers.
pub fn row(
    rig: &Rig,
    task: &Task,
    yardstick: impl FnOnce(&[Input], &Expected) -> Result<Option<Side>>,
) -> Result<Row> {
    let inputs = task.inputs();
    let expected = reference::expected(task.work, &inputs);
    let accurate = ours::job(&rig.gpu, task.work, &inputs)?;
    // The others all use the driver's exp, sin and log.
    let mut row = if matches!(task.work, MathChain | Softmax | BlackScholes) {
        Row::new(&task.shape, ours::job(&rig.fast, task.work, &inputs)?, expected.roughly())
            .against([Side::new(label::ACCURATE, accurate, expected.clone())])
    } else {
        Row::new(&task.shape, accurate, expected.clone())
    };
    row = row.against(yardstick(&inputs, &expected)?);
    if let Some(passes) = passes(task.work) {
        let (moved, len) = (passes * inputs[0].values().len(), rig.elements());
        let copy = hand::copy(label::BANDWIDTH, &rig.gpu, len)?.doing(2 * len, moved);
        row = row.rate("GB/s", 4 * moved).against([copy]);
    }
    row = match task.work {
        Matmul => row.against([hand::peak(&rig.gpu, 2 * task.shape[0].pow(3))?]),
        Sort => row.rate(KEYS, task.shape[0]),
        _ => row,
    };
    Ok(row.against(peers::sides(rig, task, &expected, Pace::Rationed)))
}

/// For work that memory bounds: how many arrays of its size it must read or write at the least.
fn passes(work: Work) -> Option<usize> {
    match work {
        Sum | RowSums | ColumnSums | MiddleSums | Argmax => Some(1),
        MathChain | Dot | Transpose | ChannelsFirst | Softmax | CumulativeSum | LayerNorm => {
            Some(2)
        }
        MultiplyAdd | BlackScholes => Some(4),
        Matmul | Sort | SmallSteps | Tiny | Upload | Readback | Jacobi | NBody | KMeans => None,
        Nearest | Attention | Training | Classifier | LoggedSum | Seams | Heat | Eigh | Svd => None,
        Gpt2 | ResNet => None,
    }
}
