//! Answers the requests of `--compile` and `--hlsl`, each of which holds one shader. Nothing runs.

use serde_json::{Value as Json, json};
use wgarray::wgpu;

use crate::translate::{Dxc, translate};
use crate::{Outcome, text};

/// Opens the adapter with all its features and limits.
pub fn open(adapter: &wgpu::Adapter) -> Outcome<wgpu::Device> {
    let descriptor = wgpu::DeviceDescriptor {
        required_features: adapter.features(),
        required_limits: adapter.limits(),
        // SAFETY: this device runs no shader.
        experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
        ..Default::default()
    };
    let (device, _) = pollster::block_on(adapter.request_device(&descriptor))?;
    // A crash in Mesa's compiler for NVIDIA loses the device, and wgpu raises no error for that.
    device.set_device_lost_callback(|reason, message| {
        assert_eq!(reason, wgpu::DeviceLostReason::Destroyed, "{message}");
    });
    Ok(device)
}

/// Has the driver compile a shader, with the library's options. A failure ends the process.
pub fn pipeline(device: &wgpu::Device, request: &Json) -> Json {
    let source = wgpu::ShaderSource::Wgsl(text(&request["wgsl"]).into());
    let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..Default::default() };
    // SAFETY: the shader never runs.
    let module = unsafe { device.create_shader_module_trusted(descriptor, checks) };
    _ = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    });
    // wgpu calls the lost callback only from a poll.
    device.poll(wgpu::PollType::Poll).expect("a working device");
    json!({})
}

/// The HLSL that wgpu would give to DXC.
pub fn hlsl(request: &Json) -> Json {
    match translate::<Dxc>(text(&request["wgsl"])) {
        Ok(hlsl) => json!({ "hlsl": hlsl }),
        Err(error) => json!({ "error": format!("{error:?}") }),
    }
}
