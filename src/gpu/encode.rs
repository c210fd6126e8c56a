//! Turns the commands of a batch into a wgpu command encoder, which the queue submits.

use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::Range;
use std::sync::Arc;

use lru::LruCache;
use smallvec::SmallVec;

use super::pipelines::Pipeline;
use super::receipt::Receipt;

#[cfg(test)]
thread_local! {
    /// Whether a watchdog is to kill each of this thread's next passes and runs of copies. With
    /// `Some`, a device that opens takes receipts on any backend.
    pub(crate) static KILLS: std::cell::RefCell<Option<std::vec::IntoIter<bool>>> = Default::default();
}

// Most commands are dispatches, so boxing them would only add an allocation.
#[cfg_attr(target_family = "wasm", expect(clippy::large_enum_variant))]
pub(super) enum Queued {
    Dispatch(Launch),
    Copy { from: (wgpu::Buffer, u64), to: (wgpu::Buffer, u64), bytes: u64 },
    Clear(wgpu::Buffer, u64),
}

impl Queued {
    pub fn launch(&self) -> Option<&Launch> {
        if let Queued::Dispatch(launch) = self { Some(launch) } else { None }
    }
}

pub(super) struct Launch {
    pub pipeline: Arc<Pipeline>,
    pub operands: Operands,
    /// Whether an operand is the application's buffer, which no cache may keep alive.
    pub borrows: bool,
    pub workgroups: Workgroups,
    pub bytes: u64,
}

pub(super) enum Workgroups {
    Direct([u32; 3]),
    /// The device reads the counts at an offset in a buffer.
    Indirect(wgpu::Buffer, u64),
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

    /// Encodes a range of a batch. With `query_set`, the nth command lies between timestamps 2n and
    /// 2n + 1.
    pub fn encode(
        &mut self,
        device: &wgpu::Device,
        commands: &[Queued],
        range: Range<usize>,
        query_set: Option<&wgpu::QuerySet>,
        mut receipt: Option<&mut Receipt<'_>>,
    ) -> wgpu::CommandEncoder {
        let label = frame_label("wgarray batch");
        let create = || device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        let mut encoder = create();
        let is_alike = |a: &Queued, b: &Queued| a.launch().is_some() == b.launch().is_some();
        let runs = commands[range.clone()].chunk_by(|a, b| query_set.is_none() && is_alike(a, b));
        for (run, start) in runs.zip(range.map(|n| 2 * n as u32)) {
            let encoder = &mut encoder;
            #[cfg(test)]
            let mut killed = KILLS.with_borrow_mut(|kills| kills.as_mut()?.next()?.then(create));
            #[cfg(test)]
            let encoder = killed.as_mut().unwrap_or(encoder);

            let timestamps = |before: bool, after: bool| {
                query_set.map(|query_set| wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: before.then_some(start),
                    end_of_pass_write_index: after.then_some(start + 1),
                })
            };
            if run[0].launch().is_some() {
                self.pass(device, encoder, run, timestamps(true, true), &mut receipt);
                continue;
            }
            // Only passes have timestamps everywhere, so a copy is timed by a pass on each side. Metal
            // times no empty pass, but there each has the kernel of the receipt.
            if query_set.is_some() {
                self.pass(device, encoder, &[], timestamps(true, false), &mut receipt);
            }
            run.iter().for_each(|command| copy(encoder, command));
            receipt.iter_mut().for_each(|receipt| receipt.end_copies(encoder));
            if query_set.is_some() {
                self.pass(device, encoder, &[], timestamps(false, true), &mut receipt);
            }
        }
        encoder
    }

    fn pass(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        commands: &[Queued],
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>,
        receipt: &mut Option<&mut Receipt<'_>>,
    ) {
        let label = frame_label("wgarray kernels");
        let descriptor = wgpu::ComputePassDescriptor { label, timestamp_writes };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        for launch in commands.iter().filter_map(Queued::launch) {
            self.dispatch(device, launch, &mut pass);
        }
        receipt.iter_mut().for_each(|receipt| receipt.end_pass(&mut pass));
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
        match &launch.workgroups {
            &Workgroups::Direct([x, y, z]) => pass.dispatch_workgroups(x, y, z),
            Workgroups::Indirect(counts, at) => pass.dispatch_workgroups_indirect(counts, *at),
        }
    }
}

/// The label of an object that each frame makes. A browser gets none, since there the label would
/// cost more than the object.
fn frame_label(label: &str) -> Option<&str> {
    (!cfg!(target_family = "wasm")).then_some(label)
}

fn copy(encoder: &mut wgpu::CommandEncoder, command: &Queued) {
    match command {
        Queued::Copy { from, to, bytes } => {
            encoder.copy_buffer_to_buffer(&from.0, from.1, &to.0, to.1, *bytes);
        }
        Queued::Clear(buffer, bytes) => encoder.clear_buffer(buffer, 0, Some(*bytes)),
        Queued::Dispatch(_) => unreachable!("a dispatch is in a pass"),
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
