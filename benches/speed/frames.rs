//! What a frame costs the host: a prepared step of 20 kernels, against the same in raw wgpu.

use std::cell::RefCell;

use wgarray::prelude::*;
use wgarray::wgpu::{self, BufferUsages};

use crate::timing::{Race, milliseconds};

const KERNELS: usize = 20;
const FRAMES: usize = 50;
const DT: f32 = 0.1;

fn step(u: Array<f32>, dt: &Array<f32>) -> Array<f32> {
    (0..KERNELS).fold(u, |u, _| &u + (u.roll(1, 0) + u.roll(-1, 0) - &u * 2.0) * dt)
}

pub fn run(gpu: &Device, filter: &str) -> wgarray::Result<()> {
    if !"frame of 20 kernels".contains(filter) {
        return Ok(());
    }
    let start = gpu.linspace::<f32>(0.0, 9.0, 256).sin().eval()?;
    let prepared = gpu.prepare((&start, DT), |(u, dt)| step(u, &dt))?;
    let (raw, field) = raw(&start)?;
    let before = gpu.stats().dispatches;
    let ours = prepared.run((&start, DT))?;
    assert_eq!(gpu.stats().dispatches - before, KERNELS as u64);
    raw();
    let difference = (gpu.array_from_buffer(&field, 0, 256)? - &ours).abs().max(..).item()?;
    assert!(difference < 1e-5, "the two differ by {difference}");

    // The device is idle before each frame, so that only the host's part is timed.
    let host = |frame: &dyn Fn()| {
        let one = |_| gpu.sync().map(|()| milliseconds(frame)).expect("the device works");
        (0..FRAMES).map(one).sum::<f64>() / FRAMES as f64
    };
    let u = RefCell::new(ours);
    println!("\n| {:32} | host µs | raw wgpu µs | ratio |", "work");
    println!("| {:-<32} | ------: | ----------: | ----: |", "");
    for (how, is_prepared) in [("prepared", true), ("unprepared", false)] {
        let name = format!("frame of 20 kernels, {how}");
        let advance = |u: &Array<f32>| match is_prepared {
            true => prepared.run((u, DT)),
            false => step(u.clone(), &gpu.full([], DT)).eval(),
        };
        let frame = || {
            u.replace_with(|u| advance(u).expect("it ran above"));
            gpu.check().expect("the device works");
        };
        let Race { first, second, ratio } = Race::of_times(|| host(&frame), || host(&raw));
        println!("| {name:32} | {:7.1} | {:11.1} | {ratio:5.2} |", 1e3 * first, 1e3 * second);
    }
    Ok(())
}

/// A frame with every pipeline and bind group made ahead, and the buffer that ends with its result.
fn raw(start: &Array<f32>) -> wgarray::Result<(impl Fn(), wgpu::Buffer)> {
    let (device, queue) = (start.device().wgpu_device(), start.device().wgpu_queue());
    let field = || start.to_buffer(BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let (fields, dt) = ([field()?, field()?], start.slice(s![0]).to_buffer(BufferUsages::UNIFORM)?);
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::include_wgsl!("hand/diffuse.wgsl")),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let groups = [0, 1].map(|from| {
        let entries =
            [(0, &dt), (1, &fields[from]), (2, &fields[1 - from])].map(|(binding, buffer)| {
                wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
            });
        let layout = &pipeline.get_bind_group_layout(0);
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    });
    let frame = move || {
        queue.write_buffer(&dt, 0, bytemuck::bytes_of(&DT));
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for kernel in 0..KERNELS {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &groups[kernel % 2], &[]);
            pass.dispatch_workgroups(4, 1, 1);
        }
        drop(pass);
        queue.submit([encoder.finish()]);
    };
    Ok((frame, fields[0].clone()))
}
