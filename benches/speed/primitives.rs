//! Scans, masks, histograms and sorts: against a copy kernel, and at ten times the size.

use wgarray::Result;
use wgarray::prelude::*;

use crate::timing::{Race, finish};

const SMALL: usize = 1 << 20;

struct Job {
    name: &'static str,
    run: fn(&Array<f32>) -> Result<DynArray>,
    /// The same on the host.
    expected: fn(&[f32]) -> Vec<f32>,
}

fn counted(bins: impl Iterator<Item = usize>, len: usize) -> Vec<f32> {
    let mut counts = vec![0.0; len];
    bins.for_each(|bin| counts[bin] += 1.0);
    counts
}

fn order(x: &[f32]) -> Vec<usize> {
    let mut order: Vec<_> = (0..x.len()).collect();
    order.sort_by(|&i, &j| x[i].total_cmp(&x[j]));
    order
}

const JOBS: &[Job] = &[
    Job {
        name: "cumulative max",
        run: |x| Ok(x.cumulative_max(0).into()),
        expected: |x| {
            let raise = |most: &mut f32, &x: &f32| {
                *most = most.max(x);
                Some(*most)
            };
            x.iter().scan(0.0, raise).collect()
        },
    },
    Job {
        name: "mask selection",
        run: |x| Ok(x.get(s![x.less(0.5)]).wait()?.into()),
        expected: |x| x.iter().copied().filter(|&x| x < 0.5).collect(),
    },
    Job {
        name: "histogram, 256 bins",
        run: |x| Ok(x.histogram(256, [0.0, 1.0]).into()),
        expected: |x| counted(x.iter().map(|x| (x * 256.0) as usize), 256),
    },
    Job {
        name: "bincount, one index",
        run: |x| Ok(x.cast::<i32>().bincount(100_000).into()),
        expected: |x| counted(x.iter().map(|_| 0), 100_000),
    },
    Job {
        name: "f32 scatter_add",
        run: |x| {
            let bins = (x * 4096.0).cast::<i32>();
            Ok(x.device().zeros::<f32>(4096).scatter_add(s![bins], 1.0).into())
        },
        expected: |x| counted(x.iter().map(|x| (x * 4096.0) as usize), 4096),
    },
    Job {
        name: "sort",
        run: |x| Ok(x.sort(0).into()),
        expected: |x| order(x).into_iter().map(|i| x[i]).collect(),
    },
    Job {
        name: "argsort",
        run: |x| Ok(x.argsort(0).into()),
        expected: |x| order(x).into_iter().map(|i| i as f32).collect(),
    },
];

pub fn run(gpu: &Device, values: &[f32], copy: impl Fn(), filter: &str) -> Result<()> {
    let [small, large] = [SMALL, 10 * SMALL].map(|len| gpu.array(&values[..len], len));
    let (small, large) = (small?, large?);
    println!("\n| {:20} | 2^20, ms | to a copy of 2^24 | ten times the size, ms | ratio |", "work");
    println!("| {:-<20} | -------: | ----------------: | ---------------------: | ----: |", "");
    for Job { name, run, expected } in JOBS.iter().filter(|job| job.name.contains(filter)) {
        for x in [&small, &large] {
            let result = Array::<f32>::try_from(run(x)?.cast(DType::F32))?.to_vec()?;
            assert!(result == expected(&values[..x.shape()[0]]), "{name} is wrong");
        }
        let Race { first: time, ratio: to_copy, .. } = Race::of(|| finish(run(&small)), &copy);
        let Race { first, ratio, .. } = Race::of(|| finish(run(&large)), || finish(run(&small)));
        println!("| {name:20} | {time:8.2} | {to_copy:17.2} | {first:22.2} | {ratio:5.2} |");
    }
    Ok(())
}
