// A 5×5 correlation with zeros past the edges. A thread goes down a strip of ROWS rows of PACKS
// vectors, loads each row once, and holds the five rows of sums that the row reaches.
@group(0) @binding(0) var<storage, read_write> o: array<vec4f>;

fn input(y: u32, x: u32) -> vec4f {
    let inside = (y < SIDE) & (x < ROW);
    return select(vec4f(), a[select(0u, y * ROW + x, inside)], inside);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32) {
    let x = (g.x * THREADS + l) * PACKS;
    var taps: array<f32, 25>;
    for (var k = 0u; k < 25u; k++) { taps[k] = b[k / 4u][k % 4u]; }
    var sums: array<array<vec4f, PACKS>, 5>;
    for (var n = 0u; n < ROWS + 4u; n++) {
        let y = g.y * ROWS + n - 2u;
        var row: array<vec4f, PACKS + 2u>;
        for (var p = 0u; p < PACKS + 2u; p++) { row[p] = input(y, x + p - 1u); }
        for (var r = 0u; r < 5u; r++) {
            let k = 5u * (4u - r);
            for (var p = 0u; p < PACKS; p++) {
                var sum = select(vec4f(), sums[(r + 1u) % 5u][p], r < 4u);
                sum = fma(vec4f(taps[k]), vec4f(row[p].zw, row[p + 1u].xy), sum);
                sum = fma(vec4f(taps[k + 1u]), vec4f(row[p].w, row[p + 1u].xyz), sum);
                sum = fma(vec4f(taps[k + 2u]), row[p + 1u], sum);
                sum = fma(vec4f(taps[k + 3u]), vec4f(row[p + 1u].yzw, row[p + 2u].x), sum);
                sums[r][p] = fma(vec4f(taps[k + 4u]), vec4f(row[p + 1u].zw, row[p + 2u].xy), sum);
            }
        }
        for (var p = 0u; p < PACKS; p++) {
            if (n >= 4u) & (y - 2u < SIDE) & (x + p < ROW) { o[(y - 2u) * ROW + x + p] = sums[0][p]; }
        }
    }
}
