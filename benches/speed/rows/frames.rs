//! What a frame costs the host: a step of 20 kernels, against the same in raw wgpu.

use wgarray::prelude::*;
use wgarray::wgpu::BufferUsages;

use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::job::{Job, Run, Sample, timed};
use crate::ours;
use crate::raw::Raw;
use crate::rig::Rig;
use crate::row::{Entry, Row, Side, label};

const CELLS: usize = 256;
const KERNELS: usize = 20;
const FRAMES: usize = 50;
const DT: f32 = 0.1;

pub fn entries(Rig { gpu, .. }: &Rig) -> Vec<Entry<'_>> {
    let name = |how| format!("frame of {KERNELS} kernels, {how}");
    let prepared = || {
        let prepared = gpu.prepare((&gpu.zeros::<f32>(CELLS), DT), |(u, dt)| step(u, &dt))?;
        row(gpu, move |u| prepared.run((u, DT)))
    };
    let unprepared = || row(gpu, |u| step(u.clone(), &u.device().full([], DT)).eval());
    vec![Entry::new(name("prepared"), prepared), Entry::new(name("unprepared"), unprepared)]
}

fn step(u: Array<f32>, dt: &Array<f32>) -> Array<f32> {
    (0..KERNELS).fold(u, |u, _| &u + (u.roll(1, 0) + u.roll(-1, 0) - &u * 2.0) * dt)
}

fn row(
    gpu: &Device,
    advance: impl Fn(&Array<f32>) -> wgarray::Result<Array<f32>> + 'static,
) -> Result<Row> {
    let values: Vec<_> = (0..CELLS).map(|i| (9.0 * i as f32 / CELLS as f32).sin()).collect();
    let (start, expected) = (gpu.array(&values, CELLS)?, diffused(&values));
    let before = gpu.stats().dispatches;
    advance(&start)?;
    let kernels = (gpu.stats().dispatches - before) as f64;

    let job: Job = Box::new(move || {
        let (gpu, mut u) = (start.device(), start.clone());
        let milliseconds = mean_frame(gpu, || {
            u = advance(&u)?;
            Ok(gpu.check()?)
        })?;
        Ok(Run { milliseconds, read: Box::new(|positions| ours::sample(u.into(), positions)) })
    });
    let raw = Side::new(label::RAW_FRAME, raw_frames(gpu.clone(), values), expected.clone());
    Ok(Row::new(&[CELLS], job, expected).figure("kernels", move |_| kernels).against([raw]))
}

/// The device is idle before each frame, so that only the host's part is timed.
fn mean_frame(gpu: &Device, mut frame: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut total = 0.0;
    for _ in 0..FRAMES {
        gpu.sync()?;
        total += timed(&mut frame)?.0;
    }
    gpu.sync()?;
    Ok(total / FRAMES as f64)
}

fn raw_frames(gpu: Device, start: Vec<f32>) -> Job {
    let raw = Raw::new(&gpu);
    let fields = [0; 2].map(|_| raw.storage(CELLS));
    let dt = raw.buffer(1, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
    let pipeline = raw.compile(include_str!("../hand/diffuse.wgsl"));
    let there_and_back = [0, 1]
        .map(|from| raw.bind(&pipeline, [&dt, &fields[from], &fields[1 - from]], [CELLS / 64, 1]));
    Box::new(move || {
        raw.write(&fields[0], &start)?;
        let milliseconds = mean_frame(&gpu, || {
            raw.queue.write_buffer(&dt, 0, bytemuck::bytes_of(&DT));
            raw.submit(there_and_back.iter().cycle().take(KERNELS));
            Ok(())
        })?;
        let u = raw.read(&fields[0])?;
        Ok(Run { milliseconds, read: Box::new(move |positions| Ok(Sample::of(&u, positions))) })
    })
}

fn diffused(start: &[f32]) -> Expected {
    let step = |u: Vec<f64>, _| {
        let curvature = |i: usize| u[(i + CELLS - 1) % CELLS] + u[(i + 1) % CELLS] - 2.0 * u[i];
        (0..CELLS).map(|i| u[i] + curvature(i) * f64::from(DT)).collect()
    };
    let start = start.iter().map(|&x| f64::from(x)).collect();
    Expected::whole((0..FRAMES * KERNELS).fold(start, step), Tolerance::Typical(1e-5))
}
