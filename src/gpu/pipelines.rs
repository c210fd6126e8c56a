//! The pipeline cache, which drops what was used least recently.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;

use super::{Device, Risk, Stats};
use crate::error::Result;
use crate::program::Key;

pub(super) struct Pipeline {
    pub raw: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

pub(super) struct Pipelines(LruCache<Key, Arc<Pipeline>>);

impl Pipelines {
    pub fn new(capacity: NonZeroUsize) -> Pipelines {
        let mut cache = LruCache::unbounded();
        cache.resize(capacity);
        Pipelines(cache)
    }

    pub fn get(&mut self, device: &Device, key: &Key, stats: &mut Stats) -> Result<Arc<Pipeline>> {
        if let Some(pipeline) = self.0.get(key) {
            stats.cache_hits += 1;
            return Ok(pipeline.clone());
        }
        let wgpu = device.wgpu_device();
        let pipeline = Arc::new(device.0.health.guard(wgpu, Risk::Any, 0, || compile(wgpu, key))?);
        stats.compiles += 1;
        if self.0.push(key.clone(), pipeline.clone()).is_some() {
            stats.cache_evictions += 1;
        }
        Ok(pipeline)
    }
}

fn compile(device: &wgpu::Device, key: &Key) -> Pipeline {
    let label = key.label();
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some(&label),
        source: wgpu::ShaderSource::Wgsl(crate::wgsl::source(key).into()),
    });
    let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(&label),
        layout: None,
        module: &module,
        entry_point: Some("main"),
        compilation_options: wgpu::PipelineCompilationOptions {
            // No template uses workgroup memory that it has not written.
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    });
    Pipeline { layout: raw.get_bind_group_layout(0), raw }
}
