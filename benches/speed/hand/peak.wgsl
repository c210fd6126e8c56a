// Multiply-adds with next to no loads, which measure the peak rate of arithmetic. Each thread has
// 16 chains that do not wait for each other, and that all tend to 2.
@group(0) @binding(0) var<storage, read_write> o: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32) {
    let i = (g.y * GROUPS + g.x) * THREADS + l;
    // The factor and the term come from memory, so that no compiler can shorten a chain.
    let factor = a[0].xxxx;
    let term = a[0].yyyy;
    var p = a[i];
    var q = p + 1.0;
    var r = p + 2.0;
    var s = p + 3.0;
    // hand.rs counts 1,024 steps.
    for (var round = 0; round < 128; round++) {
        for (var step = 0; step < 8; step++) {
            p = fma(p, factor, term);
            q = fma(q, factor, term);
            r = fma(r, factor, term);
            s = fma(s, factor, term);
        }
    }
    o[i] = p + q + r + s;
}
