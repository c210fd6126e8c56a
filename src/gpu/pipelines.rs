//! The pipeline cache, which drops what was used least recently. `Gpu::compile` gives it a
//! program's keys, and gets their pipelines.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use lru::LruCache;
use parking_lot::Mutex;

use super::compilation::Compilation;
use super::context::Context;
use super::cooperative;
use super::settings::Settings;
use super::stats::Stats;
use crate::error::Result;
use crate::program::{Key, Program, Template};

pub(super) struct Pipeline {
    pub raw: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    pub label: Arc<str>,
    pub compilation: Compilation,
    /// As [`Key::watches_loops`].
    pub watches_loops: bool,
}

/// The pipeline of each dispatch of a program.
pub(crate) struct Compiled(pub(super) Vec<Arc<Pipeline>>);

pub(super) struct Pipelines {
    cache: LruCache<Key, Arc<Pipeline>>,
    /// Where each compile that is under way will leave its outcome. A failure in the background stays
    /// until somebody asks for that pipeline.
    compiling: HashMap<Key, Arc<OnceLock<Result<Arc<Pipeline>>>>>,
    /// The hash of each key that was compiled in the background. If such a key is missed again it
    /// has been evicted, perhaps by the same work's other kernels, and waiting for it might never
    /// end.
    #[cfg(not(target_family = "wasm"))]
    warmed: foldhash::HashSet<u64>,
    #[cfg(not(target_family = "wasm"))]
    pub disk: Option<super::disk::DiskCache>,
    /// Each new shader passes through this function on its way to wgpu.
    pub rewrite: fn(String) -> String,
    stats: Stats,
}

impl Pipelines {
    #[cfg_attr(target_family = "wasm", expect(unused_variables))]
    pub fn new(context: &Context, settings: &Settings) -> Pipelines {
        let mut cache = LruCache::unbounded();
        cache.resize(settings.cache_capacity());
        Pipelines {
            cache,
            #[cfg(not(target_family = "wasm"))]
            warmed: Default::default(),
            compiling: HashMap::default(),
            #[cfg(not(target_family = "wasm"))]
            disk: settings
                .cache_folder
                .as_ref()
                .and_then(|at| super::disk::DiskCache::open(context, at)),
            rewrite: |source| source,
            stats: Stats::default(),
        }
    }

    pub fn report(&self, stats: &mut Stats) {
        let Stats { compiles, cache_hits, cache_evictions, .. } = self.stats;
        *stats = Stats { compiles, cache_hits, cache_evictions, ..*stats };
    }

    /// The pipeline of each dispatch, if the cache has them all. Only then do they count as hits.
    pub fn cached(&mut self, program: &Program) -> Option<Compiled> {
        let mut all = Vec::with_capacity(program.firsts().len());
        for (dispatch, &first) in program.dispatches().zip(program.firsts()) {
            all.push(all.get(first).cloned().or_else(|| self.find(&dispatch.key))?);
        }
        self.stats.cache_hits += all.len() as u64;
        Some(Compiled(all))
    }

    /// A pipeline in the cache. A pipeline whose compile has since failed is dropped, so that its
    /// next use tries again.
    fn find(&mut self, key: &Key) -> Option<Arc<Pipeline>> {
        let pipeline = self.cache.get(key)?;
        if let Some(Err(_)) = pipeline.compilation.get() {
            self.cache.pop(key);
            return None;
        }
        Some(pipeline.clone())
    }

    /// Whether a program lacks a pipeline that another thread is compiling, or has yet to compile once.
    #[cfg(not(target_family = "wasm"))]
    pub fn awaits_compiles(&self, program: &Program) -> bool {
        let is_awaited = |key: &Key| match self.compiling.get(key) {
            Some(outcome) => outcome.get().is_none(),
            None => !self.cache.contains(key) && !self.warmed.contains(&self.hash(key)),
        };
        program.dispatches().any(|dispatch| is_awaited(&dispatch.key))
    }

    #[cfg(not(target_family = "wasm"))]
    fn hash(&self, key: &Key) -> u64 {
        std::hash::BuildHasher::hash_one(self.warmed.hasher(), key)
    }

    /// The keys of a program that are neither cached nor being compiled. The caller must `warm` them.
    #[cfg(not(target_family = "wasm"))]
    pub fn claim(&mut self, program: &Program) -> Vec<Key> {
        let mut claimed = Vec::new();
        for key in program.dispatches().map(|dispatch| &dispatch.key) {
            if self.cache.get(key).is_none() && !self.compiling.contains_key(key) {
                self.warmed.insert(self.hash(key));
                self.compiling.insert(key.clone(), Arc::default());
                claimed.push(key.clone());
            }
        }
        claimed
    }

    /// Finds or compiles a pipeline.
    pub fn get(this: &Mutex<Pipelines>, context: &Context, key: &Key) -> Result<Arc<Pipeline>> {
        Pipelines::outcome(this, context, key)
            .inspect_err(|_| _ = this.lock().compiling.remove(key))
    }

    /// Compiles a pipeline for a later `get`.
    #[cfg(not(target_family = "wasm"))]
    pub fn warm(this: &Mutex<Pipelines>, context: &Context, key: &Key) {
        _ = Pipelines::outcome(this, context, key);
    }

    /// Finds or compiles a pipeline, and leaves a failure in `compiling`. The cache is unlocked
    /// while the driver compiles, and a thread that needs the same pipeline meanwhile waits for
    /// that compile.
    fn outcome(this: &Mutex<Pipelines>, context: &Context, key: &Key) -> Result<Arc<Pipeline>> {
        let mut pipelines = this.lock();
        if let Some(pipeline) = pipelines.find(key) {
            pipelines.stats.cache_hits += 1;
            return Ok(pipeline);
        }
        let outcome = pipelines.compiling.entry(key.clone()).or_default().clone();
        #[cfg(target_family = "wasm")]
        let disk = None;
        #[cfg(not(target_family = "wasm"))]
        let disk = pipelines.disk.as_ref().map(|disk| disk.cache.clone());
        let rewrite = pipelines.rewrite;
        drop(pipelines);

        let build = |key: &Key| -> Result<_> {
            let source = rewrite(crate::wgsl::source(key));
            let (device, label) = (context.device(), Arc::<str>::from(key.label()));
            let calls = || compile(device, key, &label, &source, disk.as_ref());
            let ((raw, layout), compilation) =
                context.errors.guard_compile(device, label.clone(), calls)?;
            let watches_loops = key.watches_loops();
            Ok(Arc::new(Pipeline { raw, layout, label, compilation, watches_loops }))
        };
        let mut is_ours = false;
        let outcome = outcome.get_or_init(|| {
            is_ours = true;
            build(key).or_else(|error| build(&cooperative::fallback(key).ok_or(error)?))
        });
        let mut pipelines = this.lock();
        match outcome {
            Ok(pipeline) if is_ours => pipelines.insert(key, pipeline),
            Ok(_) => pipelines.stats.cache_hits += 1,
            Err(_) => {}
        }
        outcome.clone()
    }

    fn insert(&mut self, key: &Key, pipeline: &Arc<Pipeline>) {
        self.compiling.remove(key);
        self.stats.compiles += 1;
        if self.cache.push(key.clone(), pipeline.clone()).is_some() {
            self.stats.cache_evictions += 1;
        }
        #[cfg(not(target_family = "wasm"))]
        self.disk.iter_mut().for_each(|disk| disk.is_stale = true);
    }
}

fn compile(
    device: &wgpu::Device,
    key: &Key,
    label: &str,
    source: &str,
    cache: Option<&wgpu::PipelineCache>,
) -> (wgpu::ComputePipeline, wgpu::BindGroupLayout) {
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some(label),
        source: wgpu::ShaderSource::Wgsl(source.into()),
    };
    // naga's counter in every loop costs up to half of a short loop's instructions.
    let force_loop_bounding = key.has_user_code();
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding, ..Default::default() };
    // SAFETY: every loop in the library's own WGSL ends, whatever the data, and all other checks stay.
    #[allow(unsafe_code)]
    let module = unsafe { device.create_shader_module_trusted(descriptor, checks) };
    // A derived layout would lack the buffers that a user's code happens not to use.
    let storage = |writable: bool| wgpu::BufferBindingType::Storage { read_only: !writable };
    let kinds = [wgpu::BufferBindingType::Uniform]
        .into_iter()
        .chain(key.bindings.iter().map(|binding| storage(binding.writable)))
        .chain(key.has_checks().then(|| storage(true)));
    let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some(label),
        entries: &kinds.zip(0..).map(entry).collect::<Vec<_>>(),
    });
    let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(label),
        layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        })),
        module: &module,
        entry_point: None,
        compilation_options: wgpu::PipelineCompilationOptions {
            // No template uses workgroup memory that it has not written.
            zero_initialize_workgroup_memory: key.template == Template::Raw,
            ..Default::default()
        },
        cache,
    });
    (raw, layout)
}

/// Compiles one of the library's small fixed shaders, which needs no key and no cache.
pub(super) fn compile_fixed(
    device: &wgpu::Device,
    label: Option<&str>,
    code: &str,
) -> wgpu::ComputePipeline {
    let source = wgpu::ShaderSource::Wgsl(code.into());
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}
