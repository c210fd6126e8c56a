//! Lets the device skip the steps after the end of a loop. The step's kernels take their workgroup
//! counts from a [`Gate`], which a small kernel zeroes. `eval` keeps one for each conditional loop.

use std::sync::Arc;

use smallvec::smallvec;
use wgpu::BufferUsages;

use super::encode::{Launch, Operands, Workgroups};
use super::errors::ErrorScope;
use super::handle::Gpu;
use super::pipelines::{Pipeline, compile_fixed};
use super::pool::Buffer;
use super::transfer::Contents;
use crate::error::Result;
use crate::program::{DeferredError, Program};

const LABEL: &str = "wgarray gate";
/// The words ahead of the counts, as `shaders/gate.wgsl` has them.
const HEADER: [u32; 2] = [0, 1];
/// The threads in a workgroup of `shaders/gate.wgsl`.
const THREADS: u64 = 64;

/// The workgroup counts of a step's dispatches, and the number of steps so far, on the device.
pub(crate) struct Gate {
    words: Arc<Buffer>,
    pipeline: Arc<Pipeline>,
    /// The deferred error of the conditions so far.
    error: Option<DeferredError>,
}

impl Gate {
    /// The buffer of the workgroup counts, and their offset in it.
    pub fn workgroups(&self) -> (&Buffer, u64) {
        (&self.words, size_of_val(&HEADER) as u64)
    }
}

impl Gpu {
    /// An open gate for the dispatches of a program.
    pub fn gate(&self, program: &Program) -> Result<Gate> {
        let counts = program.dispatches().flat_map(|dispatch| dispatch.workgroups);
        let words = Vec::from_iter(HEADER.into_iter().chain(counts));
        let (context, bytes) = (self.context(), size_of_val(&words[..]) as u64);
        let usage = BufferUsages::STORAGE
            | BufferUsages::INDIRECT
            | BufferUsages::COPY_SRC
            | BufferUsages::COPY_DST;
        let raw = context.create_buffer(LABEL, bytes, usage, ErrorScope::Memory)?;
        let pipeline = context.guard(ErrorScope::None, bytes, || {
            context.queue().write_buffer(&raw, 0, bytemuck::cast_slice(&words));
            self.0.gate_pipeline.get_or_init(|| compile(context.device())).clone()
        })?;
        Ok(Gate { words: Buffer::borrowed(&raw).into(), pipeline, error: None })
    }

    /// Queues the kernel that counts a step if `condition`, a `bool`, is true, and else shuts the gate.
    pub fn test_condition(&self, gate: &mut Gate, (condition, error): Contents) {
        gate.error =
            self.all_of([gate.error.take(), condition.overrun(), error].into_iter().flatten());
        let mut shaders = gate.words.unconfirmed();
        shaders.add_all(&condition.unconfirmed());
        gate.words.set_unconfirmed(shaders);

        let (layout, bytes) = (gate.pipeline.layout.clone(), gate.words.raw.size());
        self.0.queue.lock().launch(self.context(), |batch| {
            let words = (gate.words.raw.clone(), 0, bytes);
            let bindings = smallvec![words, (condition.used_in(batch), 0, 4)];
            Launch {
                pipeline: gate.pipeline.clone(),
                operands: Operands { layout, bindings },
                borrows: condition.is_borrowed(),
                workgroups: Workgroups::Direct([(bytes / 4).div_ceil(THREADS) as u32, 1, 1]),
                bytes,
            }
        });
    }

    /// Reads how many steps the gate has let through. Fails if one of their conditions has a
    /// deferred error.
    pub fn steps(&self, gate: &Gate) -> impl Future<Output = Result<usize>> + use<> {
        let mapped = self.download((gate.words.clone(), gate.error.clone()), 0..4);
        async { Ok(bytemuck::pod_read_unaligned::<u32>(&mapped?.await?.view()[..4]) as usize) }
    }
}

fn compile(device: &wgpu::Device) -> Arc<Pipeline> {
    let raw = compile_fixed(device, Some(LABEL), include_str!("../../shaders/gate.wgsl"));
    let (layout, compilation) = (raw.get_bind_group_layout(0), Arc::new(Ok(()).into()));
    Arc::new(Pipeline { raw, layout, label: LABEL.into(), compilation, watches_loops: false })
}
