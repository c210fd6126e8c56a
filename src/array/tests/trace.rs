//! Runs the first workgroup of a kernel, and records which bytes each of its threads touches.

use std::collections::{BTreeMap, BTreeSet};

use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::device::Device;
use crate::error::Result;
use crate::program::Dispatch;

const THREADS: usize = 256;
const WARP: usize = 32;
const WORDS_PER_THREAD: usize = 2048;
const CACHE_LINE: u32 = 64;
const BANKS: u32 = 32;

/// A load or a store in the source.
#[derive(Clone, Copy)]
pub struct Site {
    pub in_workgroup: bool,
    pub bytes: u32,
}

/// What the threads of one warp touch together: the first byte of each.
pub struct Access {
    pub site: Site,
    pub starts: Vec<u32>,
}

impl Access {
    fn words(&self, starts: &[u32]) -> BTreeSet<u32> {
        starts.iter().flat_map(|start| start / 4..(start + self.site.bytes) / 4).collect()
    }

    /// The cache lines that it touches, and the fewest that could hold as many words.
    pub fn lines(&self) -> [usize; 2] {
        let words = self.words(&self.starts);
        let lines = BTreeSet::from_iter(words.iter().map(|word| word * 4 / CACHE_LINE));
        [lines.len(), (4 * words.len()).div_ceil(CACHE_LINE as usize)]
    }

    /// The most words in one bank, among threads that are served together.
    pub fn conflicts(&self) -> usize {
        // No instruction moves an item of three or five words, so it goes a word at a time.
        if !self.site.bytes.is_power_of_two() {
            let site = Site { bytes: 4, ..self.site };
            return Access { site, starts: self.starts.clone() }.conflicts();
        }
        let in_one_bank = |starts: &[u32]| {
            let words = self.words(starts);
            (0..BANKS).map(move |bank| words.iter().filter(|&word| word % BANKS == bank).count())
        };
        let together = (4 * BANKS / self.site.bytes) as usize;
        self.starts.chunks(together).flat_map(in_one_bank).max().unwrap_or(0)
    }
}

/// What one workgroup did.
pub struct Trace {
    pub accesses: Vec<Access>,
    /// The workgroup barriers that it passed.
    pub barriers: u32,
}

impl Trace {
    /// The worst bank conflict in workgroup memory, where 1 is none.
    pub fn conflicts(&self) -> usize {
        let shared = self.accesses.iter().filter(|access| access.site.in_workgroup);
        shared.map(Access::conflicts).fold(1, usize::max)
    }
}

/// The trace of a kernel whose operands are zeros.
pub fn of(gpu: &Device, kernel: &Dispatch) -> Result<Trace> {
    on_words(gpu, kernel, |_, _| 0)
}

/// The trace of a kernel whose buffers hold `word(binding, position)`.
pub fn on_words(
    gpu: &Device,
    kernel: &Dispatch,
    word: impl Fn(usize, usize) -> u32,
) -> Result<Trace> {
    let (source, sites) = instrumented(&crate::wgsl::source(&kernel.key));
    let recorded = run(gpu, kernel, &source, word)?;
    let mut together = BTreeMap::<_, Vec<u32>>::new();
    for (thread, words) in recorded.chunks(WORDS_PER_THREAD).enumerate() {
        let mut visits = BTreeMap::<_, u32>::new();
        for pair in words.chunks(2).skip(1).take(words[0] as usize) {
            let visit = *visits.entry(pair[0]).and_modify(|visit| *visit += 1).or_default();
            together.entry((pair[0], visit, thread / WARP)).or_default().push(pair[1]);
        }
    }
    let site = |entry: u32| sites[usize::from(entry as u16)];
    let accesses = together.into_iter().map(|(key, starts)| Access { site: site(key.0), starts });
    Ok(Trace { accesses: accesses.collect(), barriers: recorded[1] })
}

fn instrumented(source: &str) -> (String, Vec<Site>) {
    let module = naga::front::wgsl::parse_str(source).expect("a kernel is valid");
    let (mut out, mut sites) = (String::new(), Vec::new());
    let mut rest = source;
    while let Some(open) = rest.find('[') {
        let name = rest[..open].rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
        let variable = module
            .global_variables
            .iter()
            .map(|(_, variable)| variable)
            .find(|v| v.name.as_deref() == name && v.space != naga::AddressSpace::Private);
        out += &rest[..=open];
        rest = &rest[open + 1..];
        let Some(variable) = variable else { continue };
        let mut ty = variable.ty;
        loop {
            let stride;
            (ty, stride) = match module.types[ty].inner {
                naga::TypeInner::Array { base, stride, .. } => (base, stride),
                _ => (ty, 4),
            };
            let index;
            (index, rest) = rest.split_at(closing_bracket(rest));
            let Some(further) = rest.strip_prefix("][") else {
                out += &format!("trace_last({}u, {stride}u, {index})", sites.len());
                let in_workgroup = variable.space == naga::AddressSpace::WorkGroup;
                break sites.push(Site { in_workgroup, bytes: stride });
            };
            out += &format!("trace_outer({stride}u, {index})][");
            rest = further;
        }
    }
    out += rest;
    let main = out.find("fn main(").expect("an entry point");
    let thread = if source.contains("struct Thread") { "thread.index" } else { "thread" };
    let body = main + out[main..].find('{').expect("a body") + 1;
    out.insert_str(body, &format!("traced_thread = {thread};"));
    (out.replace("workgroupBarrier", "trace_barrier") + include_str!("trace.wgsl"), sites)
}

fn closing_bracket(text: &str) -> usize {
    let mut depth = 0;
    let closes = |c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth < 0
    };
    text.find(closes).expect("brackets match")
}

fn run(
    gpu: &Device,
    kernel: &Dispatch,
    source: &str,
    word: impl Fn(usize, usize) -> u32,
) -> Result<Vec<u32>> {
    let device = gpu.wgpu_device();
    let buffer = |words: &[u32], usage| {
        let contents = bytemuck::cast_slice(words);
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    let storage = |words: Vec<u32>| buffer(&words, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let mut operands = vec![buffer(&kernel.parameters, BufferUsages::UNIFORM)];
    for (binding, bound) in kernel.bounds.iter().enumerate() {
        let positions = 0..(bound.end - bound.start) as usize / 4;
        operands.push(storage(positions.map(|position| word(binding, position)).collect()));
    }
    if kernel.key.has_checks() {
        operands.push(storage(vec![0; 64]));
    }
    let trace = [storage(vec![0; THREADS * WORDS_PER_THREAD])];

    dispatch(gpu, source, &[&operands, &trace], 1);
    gpu.array_from_buffer(&trace[0], 0, THREADS * WORDS_PER_THREAD)?.to_vec()
}

/// Runs a shader on groups of buffers, each bound whole.
pub fn dispatch(gpu: &Device, source: &str, groups: &[&[wgpu::Buffer]], workgroups: u32) {
    let device = gpu.wgpu_device();
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    for (buffers, group) in groups.iter().zip(0..) {
        let entries: Vec<_> = (buffers.iter().zip(0..))
            .map(|(x, binding)| wgpu::BindGroupEntry { binding, resource: x.as_entire_binding() })
            .collect();
        let layout = &pipeline.get_bind_group_layout(group);
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        pass.set_bind_group(group, &device.create_bind_group(&descriptor), &[]);
    }
    pass.dispatch_workgroups(workgroups, 1, 1);
    drop(pass);
    gpu.wgpu_queue().submit([encoder.finish()]);
}
