//! Plain wgpu on wgarray's device, with everything made ahead that can be.

use wgarray::Device;
use wgarray::wgpu::{self, BufferUsages};

use crate::common::Result;
use crate::common::job::{Job, Run, Sample};

#[derive(Clone)]
pub struct Raw {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

#[derive(Clone)]
pub struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    buffers: wgpu::BindGroup,
    groups: [usize; 2],
}

impl Raw {
    pub fn new(gpu: &Device) -> Raw {
        Raw { device: gpu.wgpu_device().clone(), queue: gpu.wgpu_queue().clone() }
    }

    /// Room for `len` floats.
    pub fn buffer(&self, len: usize, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4 * len as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn storage(&self, len: usize) -> wgpu::Buffer {
        self.buffer(len, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    pub fn readable(&self, len: usize) -> wgpu::Buffer {
        self.buffer(len, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
    }

    pub fn upload(&self, values: &[f32]) -> Result<wgpu::Buffer> {
        let buffer = self.storage(values.len());
        self.write(&buffer, values).map(|()| buffer)
    }

    pub fn write(&self, buffer: &wgpu::Buffer, values: &[f32]) -> Result<()> {
        self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(values));
        self.queue.submit([]);
        self.wait()
    }

    pub fn copy(&self, from: &wgpu::Buffer, to: &wgpu::Buffer) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(from, 0, to, 0, None);
        self.queue.submit([encoder.finish()]);
    }

    /// If the map fails, so does asking for its range.
    pub fn map(&self, buffer: &wgpu::Buffer, mode: wgpu::MapMode) -> Result<()> {
        buffer.map_async(mode, .., drop);
        self.wait()
    }

    pub fn read(&self, buffer: &wgpu::Buffer) -> Result<Vec<f32>> {
        self.read_through(buffer, &self.readable(buffer.size() as usize / 4))
    }

    pub fn read_through(&self, buffer: &wgpu::Buffer, staging: &wgpu::Buffer) -> Result<Vec<f32>> {
        self.copy(buffer, staging);
        self.map(staging, wgpu::MapMode::Read)?;
        let values = bytemuck::cast_slice(&staging.get_mapped_range(..)?).to_vec();
        staging.unmap();
        Ok(values)
    }

    pub fn compile(&self, source: &str) -> wgpu::ComputePipeline {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = wgpu::ShaderModuleDescriptor { label: None, source };
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.device.create_shader_module(module),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }

    pub fn bind<'a>(
        &self,
        pipeline: &wgpu::ComputePipeline,
        buffers: impl IntoIterator<Item = &'a wgpu::Buffer>,
        groups: [usize; 2],
    ) -> Dispatch {
        let entry = |(buffer, binding): (&'a wgpu::Buffer, u32)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        };
        let buffers = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &buffers.into_iter().zip(0..).map(entry).collect::<Vec<_>>(),
        });
        Dispatch { pipeline: pipeline.clone(), buffers, groups }
    }

    pub fn submit<'a>(&self, dispatches: impl IntoIterator<Item = &'a Dispatch>) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for Dispatch { pipeline, buffers, groups: [x, y] } in dispatches {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, buffers, &[]);
            pass.dispatch_workgroups(*x as u32, *y as u32, 1);
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    pub fn wait(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }

    /// Times `work`, which leaves its result in `output`.
    pub fn job(self, output: wgpu::Buffer, work: impl Fn(&Raw) -> Result<()> + 'static) -> Job {
        self.staged_job(output, work, |result, positions| Sample::of(&result, positions))
    }

    /// As `job`, where the host makes the result from `output` once the timing is over.
    pub fn staged_job(
        self,
        output: wgpu::Buffer,
        work: impl Fn(&Raw) -> Result<()> + 'static,
        finish: impl Fn(Vec<f32>, &[usize]) -> Sample + Clone + 'static,
    ) -> Job {
        Box::new(move || {
            let (raw, output, finish) = (self.clone(), output.clone(), finish.clone());
            Run::of(|| work(&self), move |(), positions| Ok(finish(raw.read(&output)?, positions)))
        })
    }
}
