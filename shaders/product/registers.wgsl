// A matrix product with no workgroup memory; see blocks.wgsl. A team's threads lie side by side, so
// they all load the same part of the left operand, which a software driver then loads once.

const THREADS = 8u;
// Threads in a team, which shares one tile: the whole workgroup, or 1.
const TEAM = 8u;
// 1 when the inner dimension is no multiple of four.
const RAGGED = 1u;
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

fn transposed(b: Block) -> Block {
    return Block(
        Pack(b[0][0], b[1][0], b[2][0], b[3][0]),
        Pack(b[0][1], b[1][1], b[2][1], b[3][1]),
        Pack(b[0][2], b[1][2], b[2][2], b[3][2]),
        Pack(b[0][3], b[1][3], b[2][3], b[3][3]),
    );
}

// Four positions from `first` on. A position past `end` repeats the last one before `end`.
fn four(first: u32, end: u32) -> vec4u {
    return min(first + vec4u(0u, 1u, 2u, 3u), vec4u(end - 1u));
}

// `left` and `right` give a pack for each of four steps along the inner dimension. A pack that is
// wholly past the edge repeats the last pack.
fn left(tile: Tile, y: u32, k: u32) -> Block {
    let ys = select(vec4u(min(y, (params.size_y - 1u) & ~3u)), four(y, params.size_y), LEFT_INNER == 1u);
    let ks = select(four(k, tile.end), vec4u(k), LEFT_INNER == 1u);
    let block = Block(
        load(placed(tile.matrix, ys.x, 0u, ks.x)),
        load(placed(tile.matrix, ys.y, 0u, ks.y)),
        load(placed(tile.matrix, ys.z, 0u, ks.z)),
        load(placed(tile.matrix, ys.w, 0u, ks.w)),
    );
    if LEFT_INNER == 1u { return transposed(block); }
    return block;
}

fn right(tile: Tile, x: u32, k: u32) -> Block {
    let xs = select(vec4u(min(x, (params.size_x - 1u) & ~3u)), four(x, params.size_x), RIGHT_INNER == 1u);
    let ks = select(four(k, tile.end), vec4u(k), RIGHT_INNER == 1u);
    let block = Block(
        load1(placed(tile.matrix, 0u, xs.x, ks.x)),
        load1(placed(tile.matrix, 0u, xs.y, ks.y)),
        load1(placed(tile.matrix, 0u, xs.z, ks.z)),
        load1(placed(tile.matrix, 0u, xs.w, ks.w)),
    );
    if RIGHT_INNER == 1u { return transposed(block); }
    return block;
}

fn add_block(sums: Block, a: Block, b: Block, steps: u32) -> Block {
    var block = add_outer(sums, a[0], b[0]);
    if steps > 1u { block = add_outer(block, a[1], b[1]); }
    if steps > 2u { block = add_outer(block, a[2], b[2]); }
    if steps > 3u { block = add_outer(block, a[3], b[3]); }
    return block;
}

fn add_column(before: Column, tile: Tile, y: u32, x: u32, k: u32, steps: u32) -> Column {
    let b = right(tile, x, k);
    var sums = before;
    sums[0] = add_block(sums[0], left(tile, y, k), b, steps);
    if BLOCKS > 1u {
        sums[1u % BLOCKS] = add_block(sums[1u % BLOCKS], left(tile, y + 4u, k), b, steps);
    }
    if BLOCKS > 2u {
        sums[2u % BLOCKS] = add_block(sums[2u % BLOCKS], left(tile, y + 8u, k), b, steps);
        sums[3u % BLOCKS] = add_block(sums[3u % BLOCKS], left(tile, y + 12u, k), b, steps);
    }
    return sums;
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let n = (group.y * grid.x + group.x) * (THREADS / TEAM) + select(thread, 0u, TEAM == THREADS);
    if n >= params.tiles {
        return;
    }
    let tile = nth_tile(n);
    let y = tile.y * 4u * BLOCKS;
    let x = (tile.x * TEAM + thread % TEAM) * 4u;

    var sums = Column();
    var k = tile.first;
    for (; k + 4u <= tile.end; k += 4u) {
        sums = add_column(sums, tile, y, x, k, 4u);
    }
    if RAGGED == 1u && k < tile.end {
        sums = add_column(sums, tile, y, x, k, min(tile.end - k, 3u));
    }
    store_column(tile.matrix, y, x, sums);
}
