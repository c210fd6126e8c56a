// The sum of `term` over each workgroup's block.
@group(0) @binding(0) var<storage, read_write> o: array<f32>;
var<workgroup> sums: array<f32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32) {
    var sum = vec4f(0);
    for (var k = 0u; k < STEPS; k++) {
        sum += term((g.x * STEPS + k) * THREADS + l);
    }
    sums[l] = sum.x + sum.y + sum.z + sum.w;
    workgroupBarrier();
    if l == 0u {
        var total = 0.0;
        for (var k = 0u; k < THREADS; k++) {
            total += sums[k];
        }
        o[g.x] = total;
    }
}
