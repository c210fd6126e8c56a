//! Shows that a batch ran to its end, on backends that report killed work as done. The queue gives
//! each batch a [`Receipt`], which the encoder fills in and every later read waits for. wgpu ignores
//! the status of Metal's command buffers and OpenGL's resets, and a removed DX12 device signals every
//! fence.
//!
//! On Metal a batch is several command buffers, of which a watchdog may kill any one: the uploads,
//! each pass, and each run of copies. So the uploads end by setting a counter, each pass by adding
//! one to the counter, and each run of copies by copying the counter to a word of the receipt.
//! Uploads that an application's own submission takes along are not covered.

use wgpu::BufferUsages;

use super::context::Context;
use super::pipelines::compile_fixed;
use super::pool::{Buffer, READBACK};
use super::staging::Staging;
use crate::error::Error;

const LABEL: Option<&str> = Some("wgarray receipt");

/// A word on the device, and the kernel that adds one to it.
pub(super) struct PassCounter {
    word: wgpu::Buffer,
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
}

/// The values that the counter takes during one batch.
pub(super) struct Receipt<'a> {
    counter: &'a PassCounter,
    /// The counter's value after all that has been encoded.
    value: u32,
    /// The buffer that receives the counter's values. It is not from the pool, so that no budget
    /// refuses it and no statistic counts it.
    words: wgpu::Buffer,
    expected: Vec<u32>,
}

impl PassCounter {
    pub fn new(device: &wgpu::Device) -> PassCounter {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let word = buffer(device, 1, usage);
        let pipeline = compile_fixed(device, LABEL, include_str!("../../shaders/receipt.wgsl"));
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: LABEL,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: word.as_entire_binding() }],
        });
        PassCounter { word, pipeline, group }
    }

    /// Ends the uploads of a batch that has at most this many `runs` of copies.
    pub fn start(&self, context: &Context, batch: u64, runs: usize) -> Receipt<'_> {
        // Batches start far apart, so that a value left by an earlier batch never matches.
        let value = (batch as u32).wrapping_mul(0x9e37_79b9);
        context.queue().write_buffer(&self.word, 0, &value.to_le_bytes());
        let words = buffer(context.device(), runs, READBACK);
        Receipt { counter: self, value, words, expected: Vec::new() }
    }
}

impl Receipt<'_> {
    pub fn end_pass(&mut self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.counter.pipeline);
        pass.set_bind_group(0, &self.counter.group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        self.value = self.value.wrapping_add(1);
    }

    pub fn end_copies(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let offset = size_of_val(&self.expected[..]) as u64;
        encoder.copy_buffer_to_buffer(&self.counter.word, 0, &self.words, offset, 4);
        self.expected.push(self.value);
    }

    /// Fails the device unless the submitted batch leaves the expected words.
    pub fn verify(self, context: &Context) {
        let Receipt { words, expected, .. } = self;
        let bytes = size_of_val(&expected[..]) as u64;
        let mapped = Staging { buffer: Buffer::borrowed(&words), bytes }.map(context);
        context.errors.track(Box::pin(async move {
            let cause = "it did not finish its work; a watchdog may have stopped a long kernel";
            match mapped.await {
                Ok(words) if words.view()[..] == *bytemuck::cast_slice::<_, u8>(&expected) => None,
                Ok(_) => Some(Error::device(cause)),
                Err(error) => Some(error),
            }
        }));
    }
}

fn buffer(device: &wgpu::Device, words: usize, usage: BufferUsages) -> wgpu::Buffer {
    let (label, size) = (LABEL, 4 * words as u64);
    device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
}
