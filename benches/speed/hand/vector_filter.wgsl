// A correlation with 129 taps and zeros past the ends. A thread holds PACKS vectors of sums, and slides
// a window of the input past them. If SHARED, the input comes from a tile in workgroup memory.
@group(0) @binding(0) var<storage, read_write> o: array<vec4f>;

const VECTORS = SIDE * ROW;
const HALO = 32u;
const TILE = THREADS * PACKS + HALO;

var<workgroup> tile: array<vec4f, select(1u, TILE, SHARED)>;

fn input(i: u32) -> vec4f {
    return select(vec4f(), a[min(i, VECTORS - 1u)], i < VECTORS);
}

fn fetch(start: u32, i: u32) -> vec4f {
    if SHARED { return tile[i]; }
    return input(start + i - HALO / 2u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) l: u32) {
    let start = g.x * THREADS * PACKS;
    if SHARED {
        for (var i = l; i < TILE; i += THREADS) { tile[i] = input(start + i - HALO / 2u); }
        workgroupBarrier();
    }
    var window: array<vec4f, PACKS>;
    var sums: array<vec4f, PACKS>;
    for (var p = 0u; p < PACKS; p++) { window[p] = fetch(start, l * PACKS + p); }
    for (var k = 0u; k < HALO; k++) {
        let taps = b[k];
        let last = fetch(start, (l + 1u) * PACKS + k);
        for (var p = 0u; p < PACKS; p++) {
            let low = window[p];
            let high = select(last, window[(p + 1u) % PACKS], p + 1u < PACKS);
            var sum = fma(taps.xxxx, low, sums[p]);
            sum = fma(taps.yyyy, vec4f(low.yzw, high.x), sum);
            sum = fma(taps.zzzz, vec4f(low.zw, high.xy), sum);
            sums[p] = fma(taps.wwww, vec4f(low.w, high.xyz), sum);
            window[p] = high;
        }
    }
    for (var p = 0u; p < PACKS; p++) {
        let i = start + l * PACKS + p;
        if i < VECTORS { o[i] = fma(b[HALO].xxxx, window[p], sums[p]); }
    }
}
