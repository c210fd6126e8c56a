// The softmax of values that are not negative, with one subgroup for each row.
@group(0) @binding(0) var<storage, read_write> o: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32) {
    let p = g.x * ROW + l;
    var m = vec4f(-1);
    for (var k = 0u; k < ROW; k += THREADS) {
        m = max(m, a[p + k]);
    }
    let most = subgroupMax(max(max(m.x, m.y), max(m.z, m.w)));
    var sum = vec4f(0);
    for (var k = 0u; k < ROW; k += THREADS) {
        sum += exp(a[p + k] - most);
    }
    let scale = 1.0 / subgroupAdd(sum.x + sum.y + sum.z + sum.w);
    for (var k = 0u; k < ROW; k += THREADS) {
        o[p + k] = exp(a[p + k] - most) * scale;
    }
}
