//! Runs the first workgroup of a kernel, and records which bytes each of its threads touches.

use std::collections::BTreeMap;

use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::device::Device;
use crate::error::Result;
use crate::program::Dispatch;

const THREADS: usize = 256;
const WARP: usize = 32;
const WORDS_PER_THREAD: usize = 2048;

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

pub fn accesses(gpu: &Device, kernel: &Dispatch) -> Result<Vec<Access>> {
    let (source, sites) = instrumented(&crate::wgsl::source(&kernel.key));
    let mut together = BTreeMap::<_, Vec<u32>>::new();
    for (thread, words) in run(gpu, kernel, &source)?.chunks(WORDS_PER_THREAD).enumerate() {
        let mut visits = BTreeMap::<_, u32>::new();
        for pair in words.chunks(2).skip(1).take(words[0] as usize) {
            let visit = *visits.entry(pair[0]).and_modify(|visit| *visit += 1).or_default();
            together.entry((pair[0], visit, thread / WARP)).or_default().push(pair[1]);
        }
    }
    let site = |entry: u32| sites[usize::from(entry as u16)];
    Ok(together.into_iter().map(|(key, starts)| Access { site: site(key.0), starts }).collect())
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

/// The operands are zeros, on which no address here depends.
fn run(gpu: &Device, kernel: &Dispatch, source: &str) -> Result<Vec<u32>> {
    let device = gpu.wgpu_device();
    let buffer = |words: &[u32], usage| {
        let contents = bytemuck::cast_slice(words);
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    let zeros = |words| buffer(&vec![0; words], BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let mut operands = vec![buffer(&kernel.parameters, BufferUsages::UNIFORM)];
    operands
        .extend(kernel.bounds.iter().map(|bound| zeros((bound.end - bound.start) as usize / 4)));
    let trace = [zeros(THREADS * WORDS_PER_THREAD)];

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
    for (buffers, group) in [&operands[..], &trace].into_iter().zip(0..) {
        let entries: Vec<_> = (buffers.iter().zip(0..))
            .map(|(x, binding)| wgpu::BindGroupEntry { binding, resource: x.as_entire_binding() })
            .collect();
        let layout = &pipeline.get_bind_group_layout(group);
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        pass.set_bind_group(group, &device.create_bind_group(&descriptor), &[]);
    }
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    gpu.wgpu_queue().submit([encoder.finish()]);
    gpu.array_from_buffer(&trace[0], 0, THREADS * WORDS_PER_THREAD)?.to_vec()
}
