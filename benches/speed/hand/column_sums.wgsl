// The column sums of each band of rows.
@group(0) @binding(0) var<storage, read_write> o: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32) {
    let x = g.x * THREADS + l;
    var sum = vec4f(0);
    for (var k = 0u; k < BAND; k++) {
        sum += a[(g.y * BAND + k) * ROW + x];
    }
    o[g.y * ROW + x] = sum;
}
