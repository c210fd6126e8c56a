//! Runs the hand-written kernels. Each is a ceiling, not a complete operation: it has fixed sizes
//! and a preallocated output, and of a reduction it does only the first stage.

use wgarray::prelude::*;
use wgarray::wgpu;

pub struct Yardsticks {
    gpu: Device,
    layout: wgpu::PipelineLayout,
    operands: wgpu::BindGroup,
}

impl Yardsticks {
    pub fn new(gpu: &Device, inputs: &[Array<f32>; 3]) -> wgarray::Result<Yardsticks> {
        let device = gpu.wgpu_device();
        let buffers = [0; 4].map(|_| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: inputs[0].size() * 4,
                usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        for (input, buffer) in inputs.iter().zip(&buffers[1..]) {
            input.write_to(buffer, 0)?;
        }
        let entries = [0, 1, 2, 3].map(|binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: binding > 0 },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        });
        let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        });
        let entries = [0, 1, 2, 3].map(|binding| wgpu::BindGroupEntry {
            binding,
            resource: buffers[binding as usize].as_entire_binding(),
        });
        Ok(Yardsticks {
            gpu: gpu.clone(),
            operands: device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &group,
                entries: &entries,
            }),
            layout: device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&group)],
                ..Default::default()
            }),
        })
    }

    /// A function that runs the kernel to completion, unless the device lacks what it needs.
    pub fn compile(&self, source: &str, [x, y]: [u32; 2]) -> Option<impl Fn()> {
        let device = self.gpu.wgpu_device();
        if source.contains("subgroupAdd") && !device.features().contains(wgpu::Features::SUBGROUP) {
            return None;
        }
        let source = wgpu::ShaderSource::Wgsl(
            format!("{}{source}", include_str!("hand/inputs.wgsl")).into(),
        );
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&self.layout),
            module: &device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Some(move || {
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &self.operands, &[]);
            pass.dispatch_workgroups(x, y, 1);
            drop(pass);
            self.gpu.wgpu_queue().submit([encoder.finish()]);
            device.poll(wgpu::PollType::wait_indefinitely()).expect("the device works");
        })
    }
}
