//! Turns the commands of a batch into a wgpu command encoder, which the queue submits.

use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;

use lru::LruCache;
use smallvec::SmallVec;

use super::pipelines::Pipeline;

pub(super) enum Queued {
    Dispatch(Launch),
    Copy { from: (wgpu::Buffer, u64), to: (wgpu::Buffer, u64), bytes: u64 },
    Clear(wgpu::Buffer, u64),
}

pub(super) struct Launch {
    pub pipeline: Arc<Pipeline>,
    pub operands: Operands,
    /// Whether an operand is the application's buffer, which no cache may keep alive.
    pub borrows: bool,
    pub workgroups: [u32; 3],
    pub bytes: u64,
}

/// All that decides a bind group.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Operands {
    pub layout: wgpu::BindGroupLayout,
    /// Each binding's buffer, offset and size, starting with the parameters.
    pub bindings: SmallVec<[(wgpu::Buffer, u64, u64); 4]>,
}

/// Encodes batches, with a cache of bind groups. Making a bind group costs the host more than the
/// dispatch does, and loops meet the same buffers. Parameters have no dynamic offset, for which
/// lavapipe would copy the group in every dispatch.
pub(super) struct Encoder(LruCache<Operands, wgpu::BindGroup>);

impl Encoder {
    pub fn new(capacity: usize) -> Encoder {
        let mut groups = LruCache::unbounded();
        groups.resize(NonZeroUsize::new(capacity).unwrap_or(NonZeroUsize::MIN));
        Encoder(groups)
    }

    /// Encodes a batch. With `query_set`, the nth command lies between timestamps 2n and 2n + 1.
    pub fn encode(
        &mut self,
        device: &wgpu::Device,
        commands: &[Queued],
        query_set: Option<&wgpu::QuerySet>,
    ) -> wgpu::CommandEncoder {
        let label = Some("wgarray batch");
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        let mut pass = None;
        for (command, start) in commands.iter().zip((0..).step_by(2)) {
            let begin = |encoder: &mut wgpu::CommandEncoder, before: bool, after: bool| {
                let timestamp_writes =
                    query_set.map(|query_set| wgpu::ComputePassTimestampWrites {
                        query_set,
                        beginning_of_pass_write_index: before.then_some(start),
                        end_of_pass_write_index: after.then_some(start + 1),
                    });
                let label = Some("wgarray kernels");
                let descriptor = wgpu::ComputePassDescriptor { label, timestamp_writes };
                encoder.begin_compute_pass(&descriptor).forget_lifetime()
            };
            // Only passes have timestamps everywhere, so a copy is timed by an empty one each side.
            let is_framed = query_set.is_some() && !matches!(command, Queued::Dispatch(_));
            if is_framed {
                begin(&mut encoder, true, false);
            }
            match command {
                Queued::Copy { from, to, bytes } => {
                    pass = None;
                    encoder.copy_buffer_to_buffer(&from.0, from.1, &to.0, to.1, *bytes);
                }
                Queued::Clear(buffer, bytes) => {
                    pass = None;
                    encoder.clear_buffer(buffer, 0, Some(*bytes));
                }
                Queued::Dispatch(launch) => {
                    let open = pass.get_or_insert_with(|| begin(&mut encoder, true, true));
                    self.dispatch(device, launch, open);
                    pass.take_if(|_| query_set.is_some());
                }
            }
            if is_framed {
                begin(&mut encoder, false, true);
            }
        }
        encoder
    }

    fn dispatch(&mut self, device: &wgpu::Device, launch: &Launch, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&launch.pipeline.raw);
        if let Some(group) = self.0.get(&launch.operands) {
            pass.set_bind_group(0, group, &[]);
        } else {
            let group = launch.operands.bind(device, &launch.pipeline.label);
            pass.set_bind_group(0, &group, &[]);
            if !launch.borrows {
                self.0.put(launch.operands.clone(), group);
            }
        }
        let [x, y, z] = launch.workgroups;
        pass.dispatch_workgroups(x, y, z);
    }
}

impl Operands {
    fn bind(&self, device: &wgpu::Device, label: &str) -> wgpu::BindGroup {
        let entries: Vec<_> = (self.bindings.iter().zip(0..))
            .map(|(&(ref buffer, offset, size), binding)| {
                let range = wgpu::BufferBinding { buffer, offset, size: NonZeroU64::new(size) };
                wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(range) }
            })
            .collect();
        let (label, layout) = (Some(label), &self.layout);
        device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries: &entries })
    }
}
