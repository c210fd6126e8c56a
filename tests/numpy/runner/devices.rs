//! The devices that the runner can work on, either real or simulated.

use wgarray::internal::rewrite_shaders;
use wgarray::wgpu::{self, Features, Limits};
use wgarray::{Device, DeviceOptions};

use crate::Outcome;
use crate::card::Card;
use crate::translate::{Backend, Dx12, Metal, translated};

/// Enough that a long run seldom compiles a kernel twice. On lavapipe, each can hold megabytes.
const MAX_PIPELINES: usize = 2048;

const EMPTY_SHADER: &str = "@compute @workgroup_size(1) fn main() {}";

#[derive(Clone, Copy)]
pub enum Target {
    /// The device that `Device::new` opens.
    Adapter,
    /// An application's device, with the lowest limits that the library accepts.
    Downlevel,
    /// A device with only Metal's features, whose every shader is also translated to MSL.
    Metal,
    /// The same for DX12 and HLSL.
    Dx12,
    /// The adapter, with the workgroup barriers removed from each shader. A race detector must object.
    WithoutBarriers,
    /// A device with only those features that another card has.
    Like(Card),
}

impl Target {
    /// Opens the machine's adapter.
    pub fn open(self) -> Outcome<Device> {
        let gpu = match self {
            Target::Adapter | Target::WithoutBarriers => options().open()?,
            _ => self.open_on(wgpu::InstanceDescriptor::new_without_display_handle_from_env())?,
        };
        match self {
            Target::Metal => rewrite_shaders(&gpu, translated::<Metal>),
            Target::Dx12 => rewrite_shaders(&gpu, translated::<Dx12>),
            Target::WithoutBarriers => {
                rewrite_shaders(&gpu, |source| source.replace("workgroupBarrier();", ""));
            }
            Target::Adapter | Target::Downlevel | Target::Like(_) => {}
        }
        Ok(gpu)
    }

    /// Opens wgpu's no-op backend as a discrete GPU. The library plans and writes its kernels as
    /// usual, but no driver compiles or runs them, so results mean nothing.
    pub fn simulate(self, card: Card) -> Outcome<Device> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.backends = wgpu::Backends::NOOP;
        descriptor.backend_options.noop = wgpu::NoopBackendOptions {
            enable: true,
            limits: Some(card.limits()),
            features: Some(card.features),
            device_type: Some(wgpu::DeviceType::DiscreteGpu),
            subgroup_min_size: Some(card.subgroup_sizes[0]),
            subgroup_max_size: Some(card.subgroup_sizes[1]),
        };
        let gpu = self.open_on(descriptor)?;
        // An empty shader saves wgpu the time to parse and validate the real one.
        let rewrite = match self {
            Target::Metal => |source| emptied(translated::<Metal>(source)),
            Target::Dx12 => |source| emptied(translated::<Dx12>(source)),
            _ => emptied,
        };
        rewrite_shaders(&gpu, rewrite);
        Ok(gpu)
    }

    fn open_on(self, instance: wgpu::InstanceDescriptor) -> Outcome<Device> {
        let is_simulated = instance.backends == wgpu::Backends::NOOP;
        let adapter = adapter_of(instance)?;
        let mut descriptor =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        match self {
            Target::Downlevel => {
                descriptor.required_limits = Limits {
                    max_compute_invocations_per_workgroup: 128,
                    max_compute_workgroup_size_x: 128,
                    ..Limits::downlevel_defaults()
                };
            }
            Target::Metal => descriptor.required_features = Metal::FEATURES,
            Target::Dx12 => descriptor.required_features = Dx12::FEATURES,
            Target::Like(card) if !is_simulated => {
                let offered = adapter.features() - Features::all_experimental_mask();
                descriptor.required_features = card.features & offered;
            }
            Target::Adapter | Target::WithoutBarriers | Target::Like(_) => {
                descriptor.required_features = adapter.features();
                // SAFETY: only `simulate` comes here, and the no-op backend runs no shader.
                descriptor.experimental_features = unsafe { wgpu::ExperimentalFeatures::enabled() };
            }
        }
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        Ok(options().open_on(&device, &queue)?)
    }
}

/// The machine's adapter, as wgpu's environment variables choose it.
pub fn adapter() -> Outcome<wgpu::Adapter> {
    adapter_of(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

fn adapter_of(instance: wgpu::InstanceDescriptor) -> Outcome<wgpu::Adapter> {
    Ok(pollster::block_on(wgpu::Instance::new(instance).request_adapter(&Default::default()))?)
}

fn options() -> DeviceOptions {
    DeviceOptions::new().max_pipelines(MAX_PIPELINES)
}

fn emptied(_: String) -> String {
    EMPTY_SHADER.into()
}
