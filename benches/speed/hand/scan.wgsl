// The second pass of a cumulative sum, with one subgroup for each block that sum.wgsl added up.
@group(0) @binding(0) var<storage, read_write> o: array<vec4f>;
@group(0) @binding(2) var<storage, read> totals: array<f32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32) {
    var before = 0.0;
    for (var block = l; block < g.x; block += THREADS) {
        before += totals[block];
    }
    var carry = subgroupAdd(before);
    for (var k = 0u; k < STEPS; k++) {
        let i = (g.x * STEPS + k) * THREADS + l;
        var x = a[i];
        x.y += x.x;
        x.z += x.y;
        x.w += x.z;
        o[i] = x + (carry + subgroupExclusiveAdd(x.w));
        carry += subgroupAdd(x.w);
    }
}
