//! Tests a device's subgroups with one tiny kernel, when the device opens. Kernels assume full
//! subgroups of the reported size, and would silently give wrong sums with any others.

use futures_util::FutureExt;
use wgpu::BufferUsages;

use super::context::Context;
use super::errors::ErrorScope;
use super::pipelines::compile_fixed;
use super::pool::{Buffer, READBACK};
use super::quirks::Driver;
use super::staging::Staging;
use crate::error::Result;
use crate::program::{Capabilities, Tuning};

const LABEL: Option<&str> = Some("wgarray subgroup test");
/// A word for each thread of the kernel.
const BYTES: u64 = 4 * 128;

/// Whether the device has subgroups, but the kernel does not find them full and of a reported size.
pub(super) fn are_short(context: &Context, driver: &Driver, device: &Capabilities) -> bool {
    let Some([least, most]) = device.subgroups else { return false };
    // A browser cannot wait for the kernel, and the no-op backend would not run it.
    let cannot_run = cfg!(target_family = "wasm") || driver.info.backend == wgpu::Backend::Noop;
    // lavapipe's usual subgroups are known to be full, and one more compile would add a seventh to its
    // start. The `gpu` tuning stands for a real card, and so takes the test there too.
    let is_known = driver.is_llvmpipe() && most == 8 && device.tuning == Tuning::Cpu;
    let are_full = |sizes: Vec<u32>| {
        (least..=most).contains(&sizes[0].into()) && sizes.iter().all(|&size| size == sizes[0])
    };
    !(cannot_run || is_known || sizes(context).is_some_and(are_full))
}

/// The size that each thread finds its subgroup to have.
fn sizes(context: &Context) -> Option<Vec<u32>> {
    let readback = launch(context).ok()?;
    let mapped = Staging { buffer: Buffer::borrowed(&readback), bytes: BYTES }.map(context);
    context.poll(wgpu::PollType::wait_indefinitely());
    let mapped = mapped.now_or_never()?.ok()?;
    Some(bytemuck::cast_slice(mapped.view()).iter().map(|&word| u32::from_le_bytes(word)).collect())
}

/// Submits the kernel, and returns the buffer that its results are copied to.
fn launch(context: &Context) -> Result<wgpu::Buffer> {
    let (device, label) = (context.device(), LABEL);
    let buffer = |usage| {
        let mapped_at_creation = false;
        device.create_buffer(&wgpu::BufferDescriptor {
            label,
            size: BYTES,
            usage,
            mapped_at_creation,
        })
    };
    context.guard(ErrorScope::Any, BYTES, || {
        let [sizes, readback] =
            [BufferUsages::STORAGE | BufferUsages::COPY_SRC, READBACK].map(buffer);
        let pipeline =
            compile_fixed(device, label, include_str!("../../shaders/subgroup_test.wgsl"));
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: sizes.as_entire_binding() }],
        });
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes: None });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&sizes, 0, &readback, 0, BYTES);
        context.queue().submit([encoder.finish()]);
        readback
    })
}
