//! A user's whole WGSL module with bindings of its own, for `RawKernel`. The library's raw kernels
//! store each element once, so this one, which may scatter and use atomics, goes through the
//! library's exchange of buffers, as an application's shader would.

use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use wgarray::wgpu::{self, BufferBindingType, BufferUsages};
use wgarray::{Device, DynArray, Error};

use crate::device::Gpu;
use crate::handle::Handle;
use crate::kernel::Mistake;
use crate::runtime::{Owned, run};
use crate::transform::{Given, arrays, handles};

const WRITTEN: BufferBindingType = BufferBindingType::Storage { read_only: false };

struct Compiled {
    device: Device,
    name: String,
    layout: wgpu::BindGroupLayout,
    bindings: Vec<BufferBindingType>,
    pipeline: wgpu::ComputePipeline,
}

/// One entry point, compiled for one device.
#[pyclass(frozen, module = "wgarray._core")]
pub struct Shader(Owned<Compiled>);

#[pymethods]
impl Shader {
    /// `bindings` are those of group 0, from 0 on. Each is "uniform", "read" or "read_write".
    #[new]
    fn new(
        py: Python<'_>,
        gpu: &Gpu,
        code: &str,
        name: &str,
        bindings: Vec<String>,
    ) -> PyResult<Shader> {
        let typed = |access: String| match &access[..] {
            "uniform" => BufferBindingType::Uniform,
            access => BufferBindingType::Storage { read_only: access == "read" },
        };
        let (device, bindings) = (gpu.device(), bindings.into_iter().map(typed).collect());
        let compiled = run(py, || Ok::<_, Error>(Compiled::new(device, code, name, bindings)))?;
        compiled.map(|compiled| Shader(compiled.into()))
    }

    /// Runs a grid of workgroups on an array for each binding, and gives those that it may write.
    fn launch(&self, py: Python<'_>, arguments: Given, grid: [u32; 3]) -> PyResult<Vec<Handle>> {
        run(py, || self.0.launch(&arrays(&arguments), grid))?.map(handles)
    }
}

impl Compiled {
    fn new(
        device: &Device,
        code: &str,
        name: &str,
        bindings: Vec<BufferBindingType>,
    ) -> PyResult<Compiled> {
        let (raw, label) = (device.wgpu_device(), Some(name));
        let source = wgpu::ShaderSource::Wgsl(code.into());
        let (module, refusal) = scoped(raw, || {
            raw.create_shader_module(wgpu::ShaderModuleDescriptor { label, source })
        });
        if let Some(refusal) = refusal {
            let first =
                pollster::block_on(module.get_compilation_info()).messages.into_iter().next();
            let (at, message) =
                first.map_or((None, refusal.to_string()), |m| (m.location, m.message));
            let message = without_source(&message);
            let before = code.get(..at.map_or(0, |at| at.offset as usize)).unwrap_or_default();
            let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
            return Err(Mistake::new_err(("source", before.split('\n').count(), column, message)));
        }

        let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let entries = &Vec::from_iter((0..).zip(&bindings).map(entry));
        let ((layout, pipeline), refusal) = scoped(raw, || {
            let layout =
                raw.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
            let pipeline = raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&raw.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label,
                    bind_group_layouts: &[Some(&layout)],
                    ..Default::default()
                })),
                module: &module,
                entry_point: label,
                compilation_options: Default::default(),
                cache: None,
            });
            (layout, pipeline)
        });
        let compiled =
            Compiled { device: device.clone(), name: name.into(), layout, bindings, pipeline };
        refusal.map_or(Ok(compiled), |refusal| Err(refused(name, &refusal)))
    }

    /// The outer error is the library's, and the inner one wgpu's.
    fn launch(
        &self,
        arguments: &[DynArray],
        [x, y, z]: [u32; 3],
    ) -> wgarray::Result<PyResult<Vec<DynArray>>> {
        let (raw, label) = (self.device.wgpu_device(), Some(&self.name[..]));
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC;
        let buffers = arguments.iter().map(|array| array.to_buffer(usage));
        let buffers = buffers.collect::<wgarray::Result<Vec<_>>>()?;
        let entries = &Vec::from_iter((0..).zip(&buffers).map(|(binding, buffer)| {
            wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
        }));
        let ((), refusal) = scoped(raw, || {
            let layout = &self.layout;
            let group =
                raw.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries });
            let mut encoder = raw.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(x, y, z);
            drop(pass);
            self.device.wgpu_queue().submit([encoder.finish()]);
        });
        if let Some(refusal) = refusal {
            return Ok(Err(refused(&self.name, &refusal)));
        }
        let all = self.bindings.iter().zip(arguments.iter().zip(&buffers));
        let written =
            all.filter(|(binding, _)| **binding == WRITTEN).map(|(_, (array, buffer))| {
                DynArray::from_buffer(&self.device, buffer, 0, array.shape(), array.dtype())
            });
        written.collect::<wgarray::Result<_>>().map(Ok)
    }
}

/// The heading and the notes of the compiler's message. The rest quotes source that Python rewrote.
fn without_source(message: &str) -> String {
    let mut lines = message.trim().lines();
    let heading = lines.next().map(|line| line.split_once("error: ").map_or(line, |both| both.1));
    let notes = lines.filter_map(|line| line.trim_start().strip_prefix("= "));
    Vec::from_iter(heading.into_iter().chain(notes)).join(": ")
}

/// The result of some calls of wgpu and their first error, which would otherwise fail the device.
fn scoped<T>(device: &wgpu::Device, calls: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, Internal, OutOfMemory].map(|kind| device.push_error_scope(kind));
    let result = calls();
    let errors = scopes.into_iter().rev().map(|scope| pollster::block_on(scope.pop()));
    (result, errors.fold(None, Option::or))
}

fn refused(name: &str, error: &wgpu::Error) -> PyErr {
    let message = format!("{name}: {}", error.to_string().trim());
    match error {
        wgpu::Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}
