//! Tests a device's subgroups with one tiny kernel, when the device opens. Kernels assume full
//! subgroups of the reported size, and would silently give wrong sums with any others.

use futures_util::FutureExt;
use wgpu::BufferUsages;

use super::context::Context;
use super::errors::ErrorScope;
use super::pipelines::compile_fixed;
use super::pool::{Buffer, READBACK};
use super::staging::Staging;
use crate::error::Result;

const LABEL: Option<&str> = Some("wgarray subgroup test");
/// A word for each thread of the kernel.
const BYTES: u64 = 4 * 128;

/// Whether the kernel runs, and finds only full subgroups of `least` to `most` threads.
pub(super) fn are_full(context: &Context, [least, most]: [u64; 2]) -> bool {
    sizes(context).is_some_and(|sizes| {
        (least..=most).contains(&sizes[0].into()) && sizes.iter().all(|&size| size == sizes[0])
    })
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
