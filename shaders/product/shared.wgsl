// A matrix product through workgroup memory; see blocks.wgsl. A square of 16×16 threads loads a slab
// of each operand, and then each thread adds its own part of their product.

const THREADS = 256u;
// The length of a slab along the inner dimension: a multiple of four.
const DEPTH = 16u;
// 1 when the packs of an operand lie along the inner dimension. Otherwise the left operand's packs
// lie down a column, and the right operand's along a row.
const LEFT_INNER = 1u;
const RIGHT_INNER = 0u;

struct Params {
    size_y: u32,
    size_x: u32,
    tiles: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 4>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;

// The items of the left and of the right operand that start at an index.
fn load(at: Index) -> Pack { return Pack(); }
fn load1(at: Index) -> Pack { return Pack(); }

// From blocks.wgsl.
const BLOCKS = 2u;
alias Block = array<Pack, 4>;
alias Column = array<Block, BLOCKS>;
struct Tile { matrix: Index, y: u32, x: u32, first: u32, end: u32 }
fn nth_tile(n: u32) -> Tile { return Tile(); }
fn placed(matrix: Index, y: u32, x: u32, k: u32) -> Index { return matrix; }
fn add_outer(sums: Block, a: Pack, b: Pack) -> Block { return sums; }
fn store_column(matrix: Index, y: u32, x: u32, sums: Column) {}

// ---- Generated code replaces everything above this line. ----

const SIDE = 16u;
const HEIGHT = SIDE * BLOCKS;

// For each step along the inner dimension, packs down a column of the left operand and along a row
// of the right one.
var<workgroup> lefts: array<array<Pack, HEIGHT + 2u>, DEPTH>;
var<workgroup> rights: array<array<Pack, SIDE + 2u>, DEPTH>;

// Neighbouring threads write steps that are four apart. With such steps in neighbouring lines, and
// two extra packs in each line, the threads meet different memory banks.
fn line_of(step: u32) -> u32 {
    return step % 4u * (DEPTH / 4u) + step / 4u;
}

// Where the nth pack of a slab starts: across the slab, and along the inner dimension.
// Neighbouring threads take neighbouring packs.
fn in_slab(n: u32, packs_across: u32, inner: u32) -> vec2u {
    if inner == 1u { return vec2u(n / (DEPTH / 4u), n % (DEPTH / 4u) * 4u); }
    return vec2u(n % packs_across * 4u, n / packs_across);
}

// Fills `lefts` and `rights`. Entries past an edge stay as they were: no stored result needs them.
fn load_slabs(tile: Tile, y: u32, x: u32, k: u32, thread: u32) {
    for (var n = thread; n < HEIGHT * DEPTH; n += THREADS) {
        let start = in_slab(n, HEIGHT, LEFT_INNER);
        if (y + start.x < params.size_y) & (k + start.y < tile.end) {
            var pack = load(placed(tile.matrix, y + start.x, 0u, k + start.y));
            if LEFT_INNER == 0u {
                lefts[line_of(start.y)][start.x / 4u] = pack;
                continue;
            }
            for (var lane = 0u; lane < 4u; lane++) {
                lefts[line_of(start.y + lane)][start.x / 4u][start.x % 4u] = pack[lane];
            }
        }
    }
    for (var n = thread; n < SIDE * DEPTH; n += THREADS) {
        let start = in_slab(n, SIDE, RIGHT_INNER);
        if (x + start.x < params.size_x) & (k + start.y < tile.end) {
            var pack = load1(placed(tile.matrix, 0u, x + start.x, k + start.y));
            if RIGHT_INNER == 0u {
                rights[line_of(start.y)][start.x / 4u] = pack;
                continue;
            }
            for (var lane = 0u; lane < 4u; lane++) {
                rights[line_of(start.y + lane)][start.x / 4u][start.x % 4u] = pack[lane];
            }
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let n = group.y * grid.x + group.x;
    if n >= params.tiles {
        return;
    }
    let tile = nth_tile(n);
    let y = tile.y * 4u * HEIGHT;
    let x = tile.x * 4u * SIDE;
    let own = vec2u(thread % SIDE, thread / SIDE * BLOCKS);

    var sums = Column();
    for (var k = tile.first; k < tile.end; k += DEPTH) {
        load_slabs(tile, y, x, k, thread);
        workgroupBarrier();
        for (var step = 0u; step < min(DEPTH, tile.end - k); step++) {
            let line = line_of(step);
            let b = rights[line][own.x];
            sums[0] = add_outer(sums[0], lefts[line][own.y], b);
            if BLOCKS > 1u {
                sums[1u % BLOCKS] = add_outer(sums[1u % BLOCKS], lefts[line][own.y + 1u], b);
            }
        }
        workgroupBarrier();
    }
    store_column(tile.matrix, y + 4u * own.y, x + 4u * own.x, sums);
}
