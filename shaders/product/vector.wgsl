// A row times a matrix, for software drivers; see blocks.wgsl. All of a team loads the same part of the
// row, which such a driver loads once, so the matrix is nearly all that is read. Loops up to a constant
// are unrolled as text.

const THREADS = 8u;
// Packs of results that a thread has. They lie a team apart, so a team reads long runs of the matrix.
const ACROSS = 4u;
// 1 when the inner dimension is no multiple of four.
const RAGGED = 1u;
// 1 when the packs of the matrix lie along the inner dimension.
const RIGHT_INNER = 0u;

struct Params {
    size_x: u32,
    tiles: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 4>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;
fn load(at: Index) -> Pack { return Pack(); }

// From tiles.wgsl.
struct Tile { matrix: Index, y: u32, x: u32, first: u32, end: u32 }
fn nth_tile(n: u32) -> Tile { return Tile(); }
fn in_column(start: Index, x: u32) -> Index { return start; }
fn at_step(start: Index, k: u32) -> Index { return start; }
fn store_pack(column: Index, y: u32, pack: Pack) {}

// From blocks.wgsl.
alias Block = array<Pack, 4>;
alias Lines = array<Index, 4>;
fn columns_from(matrix: Index, x: u32) -> Lines { return Lines(); }
fn right_packs(columns: Lines, k: u32, end: u32) -> Block { return Block(); }
fn by_step(packs: Block, inner: u32) -> Block { return packs; }
fn add_row(sums: Pack, a: Item, b: Pack) -> Pack { return sums; }

// ---- Generated code replaces everything above this line. ----

// Rounding error grows with the length of a chain of additions, so chains are cut at this many.
const CHAIN = 128u;

// Adds so many of four steps along the inner dimension.
fn add_steps(before: Pack, a: Pack, b: Block, steps: u32) -> Pack {
    var sums = add_row(before, a[0], b[0]);
    if steps > 1u { sums = add_row(sums, a[1], b[1]); }
    if steps > 2u { sums = add_row(sums, a[2], b[2]); }
    if steps > 3u { sums = add_row(sums, a[3], b[3]); }
    return sums;
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let task = group.y * grid.x + group.x;
    if task >= params.tiles {
        return;
    }
    let tile = nth_tile(task);
    let left = (tile.x * ACROSS * THREADS + thread) * 4u;
    var columns: array<Lines, ACROSS>;
    for (var n = 0u; n < ACROSS; n++) { columns[n] = columns_from(tile.matrix, left + n * THREADS * 4u); }

    var totals: array<Pack, ACROSS>;
    for (var first = tile.first; first < tile.end; first += CHAIN) {
        var sums = array<Pack, ACROSS>();
        for (var k = first; k < min(first + CHAIN, tile.end); k += 4u) {
            let a = load(at_step(tile.matrix, k));
            for (var n = 0u; n < ACROSS; n++) {
                let b = by_step(right_packs(columns[n], k, tile.end), RIGHT_INNER);
                sums[n] = add_steps(sums[n], a, b, select(4u, tile.end - k, RAGGED == 1u));
            }
        }
        for (var n = 0u; n < ACROSS; n++) { totals[n] = add_row(totals[n], Item(1.0), sums[n]); }
    }

    // A loop, so that there is one copy of the epilogue.
    var results = totals;
    for (var n = 0u; (n < ACROSS) & (left + n * THREADS * 4u < params.size_x); n++) {
        store_pack(in_column(tile.matrix, left + n * THREADS * 4u), 0u, results[n]);
    }
}
