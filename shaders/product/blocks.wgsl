// What the two forms of a matrix product share. A thread keeps its results in registers, as blocks
// of 4×4. The functions on blocks are written out, because a loop would put them in memory.

alias T = f32;
// The axes of the rows, the columns and the inner dimension. Earlier axes number the matrices.
const Y = 1u;
const X = 2u;
const K = 3u;
// Blocks that a thread has, one below another: 1, 2 or 4.
const BLOCKS = 2u;

struct Params {
    size_y: u32,
    size_x: u32,
    size_k: u32,
    // The length of one part of the inner dimension. The first axis numbers the parts.
    part: u32,
    tiles_y: u32,
    tiles_x: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 4>;
struct Item { f0: T }
alias Pack = array<Item, 4>;

// The index at which the nth matrix starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// Finishes and writes the results that start at an index, along a row.
fn store(at: Index, pack: Pack) {}
fn accumulate_T(sum: T, a: T, b: T) -> T { return sum + a * b; }

// ---- Generated code replaces everything above this line. ----

alias Block = array<Pack, 4>;
alias Column = array<Block, BLOCKS>;

// Where a tile lies, in tiles, and the range of its part of the inner dimension.
struct Tile { matrix: Index, y: u32, x: u32, first: u32, end: u32 }

fn nth_tile(n: u32) -> Tile {
    let matrix = seek_outer(n / params.tiles_x / params.tiles_y);
    let first = matrix[0] * params.part;
    let end = min(first + params.part, params.size_k);
    return Tile(matrix, n / params.tiles_x % params.tiles_y, n % params.tiles_x, first, end);
}

fn placed(matrix: Index, y: u32, x: u32, k: u32) -> Index {
    var at = matrix;
    at[Y] = y;
    at[X] = x;
    at[K] = k;
    return at;
}

fn add_row(sums: Pack, a: Item, b: Pack) -> Pack {
    return Pack(
        Item(accumulate_T(sums[0].f0, a.f0, b[0].f0)),
        Item(accumulate_T(sums[1].f0, a.f0, b[1].f0)),
        Item(accumulate_T(sums[2].f0, a.f0, b[2].f0)),
        Item(accumulate_T(sums[3].f0, a.f0, b[3].f0)),
    );
}

// Adds the product of a column and a row.
fn add_outer(sums: Block, a: Pack, b: Pack) -> Block {
    return Block(add_row(sums[0], a[0], b), add_row(sums[1], a[1], b), add_row(sums[2], a[2], b), add_row(sums[3], a[3], b));
}

fn store_column(matrix: Index, y: u32, x: u32, sums: Column) {
    // A loop, so that there is one copy of the epilogue.
    var rows = sums;
    for (var row = 0u; row < 4u * BLOCKS; row++) {
        if (y + row < params.size_y) & (x < params.size_x) {
            store(placed(matrix, y + row, x, 0u), rows[row / 4u][row % 4u]);
        }
    }
}
