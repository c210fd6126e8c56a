// A product and a sum of three arrays.
@group(0) @binding(0) var<storage, read_write> o: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32) {
    for (var k = 0u; k < STEPS; k++) {
        let i = (g.x * STEPS + k) * THREADS + l;
        o[i] = a[i] * b[i] + c[i];
    }
}
