//! Moving data to and from the device, and work so small that only the overhead shows.

use wgarray::wgpu::{BufferUsages, MapMode};

use super::tasks::{plain, row};
use crate::common::Result;
use crate::common::job::{Job, Run};
use crate::common::task::{Input, TINY_REPEATS, Task, Work};
use crate::raw::Raw;
use crate::rig::Rig;
use crate::row::{Entry, Side, label};

pub const SMALL_STEPS: &str = "1,000 small steps";
/// One workgroup of `tiny.wgsl`.
const SMALL: usize = 64;

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    let beside = |name: &str, work, len, label, raw_job: fn(Raw, &[Input]) -> Result<Job>| {
        Entry::new(name, move || {
            row(rig, &Task { work, shape: vec![len], offset: 0 }, |inputs, expected| {
                Ok(Some(Side::new(label, raw_job(Raw::new(&rig.gpu), inputs)?, expected.clone())))
            })
        })
    };
    let tiny = format!("tiny operation read back, {TINY_REPEATS} times");
    vec![
        beside("upload", Work::Upload, rig.elements(), label::RAW_TRANSFER, upload),
        beside("readback", Work::Readback, rig.elements(), label::RAW_TRANSFER, readback),
        beside(&tiny, Work::Tiny, SMALL, label::BARE_DISPATCH, bare_dispatches),
        plain(rig, SMALL_STEPS, Work::SmallSteps, &[SMALL]),
    ]
}

/// Through a buffer that it keeps, since `write_buffer` spends most of its time allocating one.
fn upload(raw: Raw, inputs: &[Input]) -> Result<Job> {
    let values = inputs[0].values().to_vec();
    let buffer = raw.storage(values.len());
    let staging = raw.buffer(values.len(), BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC);
    Ok(raw.job(buffer.clone(), move |raw| {
        raw.map(&staging, MapMode::Write)?;
        staging.get_mapped_range_mut(..)?.copy_from_slice(bytemuck::cast_slice(&values));
        staging.unmap();
        raw.copy(&staging, &buffer);
        raw.wait()
    }))
}

fn readback(raw: Raw, inputs: &[Input]) -> Result<Job> {
    let values = inputs[0].values();
    let (buffer, staging) = (raw.upload(values)?, raw.readable(values.len()));
    Ok(Box::new(move || Run::to_host(|| raw.read_through(&buffer, &staging))))
}

/// Each is waited for, but not read.
fn bare_dispatches(raw: Raw, inputs: &[Input]) -> Result<Job> {
    let [x, t] = [raw.upload(inputs[0].values())?, raw.upload(inputs[1].values())?];
    let (pipeline, output) = (raw.compile(include_str!("../hand/tiny.wgsl")), raw.storage(SMALL));
    let dispatch = raw.bind(&pipeline, [&output, &x, &t], [1, 1]);
    Ok(raw.job(output, move |raw| {
        (0..TINY_REPEATS).try_for_each(|_| {
            raw.submit([&dispatch]);
            raw.wait()
        })
    }))
}
