// A copy, which measures the bandwidth of memory.
@group(0) @binding(0) var<storage, read_write> o: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32) {
    let i = (g.y * GROUPS + g.x) * THREADS + l;
    o[i] = a[i];
}
