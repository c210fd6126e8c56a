//! Asks the browser's compiler about a user's shader, for `custom`: from WGSL to its first mistake.

use super::handle::Gpu;

impl Gpu {
    /// Where the browser finds the first mistake in a module, and its message. A mistake does not
    /// fail the device. A `whole` shader also gets a pipeline, which shows whether it is within the
    /// device's limits.
    pub(crate) async fn diagnose(&self, code: &str, whole: bool) -> Option<(Vec<usize>, String)> {
        let (device, label) = (self.wgpu_device(), Some("wgarray check"));
        let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let source = wgpu::ShaderSource::Wgsl(code.into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        if whole {
            _ = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: None,
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
        }
        let refusal = scope.pop().await?;
        let mut messages = module.get_compilation_info().await.messages.into_iter();
        Some(match messages.find(|m| m.message_type == wgpu::CompilationMessageType::Error) {
            Some(error) => {
                (error.location.iter().map(|at| at.offset as usize).collect(), error.message)
            }
            None => (Vec::new(), refusal.to_string()),
        })
    }
}
