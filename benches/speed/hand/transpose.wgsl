// A transposed copy, with a 4×4 block in each of 8×8 threads.
@group(0) @binding(0) var<storage, read_write> o: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32) {
    let x = g.x * 8u + (l & 7u);
    let y = g.y * 8u + (l >> 3u);
    let p = y * SIDE + x;
    let block = transpose(mat4x4f(a[p], a[p + ROW], a[p + 2u * ROW], a[p + 3u * ROW]));
    let q = x * SIDE + y;
    o[q] = block[0];
    o[q + ROW] = block[1];
    o[q + 2u * ROW] = block[2];
    o[q + 3u * ROW] = block[3];
}
