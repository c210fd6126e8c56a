// A matrix product with no workgroup memory; see blocks.wgsl. A team's threads lie side by side, so
// they all load the same part of the left operand, which a software driver then loads once.

const THREADS = 8u;
// Threads in a team, which shares one tile: the whole workgroup, or 1.
const TEAM = 8u;
// Blocks that a thread has, one below another: 1, 2 or 4.
const BLOCKS = 2u;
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

// From tiles.wgsl.
struct Tile { matrix: Index, y: u32, x: u32, first: u32, end: u32 }
fn nth_tile(n: u32) -> Tile { return Tile(); }
fn in_column(start: Index, x: u32) -> Index { return start; }
fn store_pack(column: Index, y: u32, pack: Pack) {}

// From blocks.wgsl.
alias Block = array<Pack, 4>;
alias Lines = array<Index, 4>;
fn rows_from(matrix: Index, y: u32) -> Lines { return Lines(); }
fn columns_from(matrix: Index, x: u32) -> Lines { return Lines(); }
fn left_packs(rows: Lines, k: u32, end: u32) -> Block { return Block(); }
fn right_packs(columns: Lines, k: u32, end: u32) -> Block { return Block(); }
fn by_step(packs: Block, inner: u32) -> Block { return packs; }
fn add_outer(sums: Block, a: Pack, b: Pack) -> Block { return sums; }

// ---- Generated code replaces everything above this line. ----

alias Column = array<Block, BLOCKS>;
alias Rows = array<Lines, BLOCKS>;

fn add_block(sums: Block, a: Block, b: Block, steps: u32) -> Block {
    var block = add_outer(sums, a[0], b[0]);
    if steps > 1u { block = add_outer(block, a[1], b[1]); }
    if steps > 2u { block = add_outer(block, a[2], b[2]); }
    if steps > 3u { block = add_outer(block, a[3], b[3]); }
    return block;
}

fn left(rows: Lines, k: u32, end: u32) -> Block {
    return by_step(left_packs(rows, k, end), LEFT_INNER);
}

fn add_column(before: Column, rows: Rows, columns: Lines, k: u32, end: u32, steps: u32) -> Column {
    let b = by_step(right_packs(columns, k, end), RIGHT_INNER);
    var sums = before;
    sums[0] = add_block(sums[0], left(rows[0], k, end), b, steps);
    if BLOCKS > 1u {
        sums[1u % BLOCKS] = add_block(sums[1u % BLOCKS], left(rows[1u % BLOCKS], k, end), b, steps);
    }
    if BLOCKS > 2u {
        sums[2u % BLOCKS] = add_block(sums[2u % BLOCKS], left(rows[2u % BLOCKS], k, end), b, steps);
        sums[3u % BLOCKS] = add_block(sums[3u % BLOCKS], left(rows[3u % BLOCKS], k, end), b, steps);
    }
    return sums;
}

fn store_column(matrix: Index, y: u32, x: u32, sums: Column) {
    // A loop, so that there is one copy of the epilogue.
    var rows = sums;
    let column = in_column(matrix, x);
    for (var row = 0u; row < 4u * BLOCKS; row++) {
        if (y + row < params.size_y) & (x < params.size_x) {
            store_pack(column, y + row, rows[row / 4u][row % 4u]);
        }
    }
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

    var rows: Rows;
    rows[0] = rows_from(tile.matrix, y);
    if BLOCKS > 1u { rows[1u % BLOCKS] = rows_from(tile.matrix, y + 4u); }
    if BLOCKS > 2u {
        rows[2u % BLOCKS] = rows_from(tile.matrix, y + 8u);
        rows[3u % BLOCKS] = rows_from(tile.matrix, y + 12u);
    }
    let columns = columns_from(tile.matrix, x);

    var sums = Column();
    var k = tile.first;
    for (; k + 4u <= tile.end; k += 4u) {
        sums = add_column(sums, rows, columns, k, tile.end, 4u);
    }
    if RAGGED == 1u && k < tile.end {
        sums = add_column(sums, rows, columns, k, tile.end, min(tile.end - k, 3u));
    }
    store_column(tile.matrix, y, x, sums);
}
