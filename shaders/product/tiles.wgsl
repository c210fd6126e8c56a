// What all forms of a matrix product share: the results are cut into tiles, and a long inner
// dimension into parts.

// The axes of the rows, the columns and the inner dimension. Earlier axes number the matrices.
const Y = 1u;
const X = 2u;
const K = 3u;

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

// The index at which the nth matrix starts.
fn seek_outer(n: u32) -> Index { return Index(); }

// ---- Generated code replaces everything above this line. ----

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
