// Where the tiles of a batched transpose lie. Both transpose templates include this file.

// The last two axes: loads are contiguous along Y, and stores along X.
const Y = 1u;
const X = 2u;
// The extent of a workgroup's tile along Y and along X: powers of two, and at least 4.
const TILE_Y = 32u;
const TILE_X = 32u;

struct Params {
    tiles: u32,
    tiles_y: u32,
    tiles_x: u32,
    size_y: u32,
    size_x: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 3>;

// The index at which the nth matrix starts.
fn seek_outer(n: u32) -> Index { return Index(); }

// ---- Generated code replaces everything above this line. ----

// The first index of the nth tile. Past the last tile, an index outside the matrix.
fn tile_corner(n: u32) -> Index {
    var corner = seek_outer(n / (params.tiles_y * params.tiles_x));
    corner[Y] = select(params.size_y, n / params.tiles_x % params.tiles_y * TILE_Y, n < params.tiles);
    corner[X] = n % params.tiles_x * TILE_X;
    return corner;
}

fn moved(start: Index, y: u32, x: u32) -> Index {
    var at = start;
    at[Y] += y;
    at[X] += x;
    return at;
}

fn inside(at: Index) -> bool {
    return at[Y] < params.size_y && at[X] < params.size_x;
}
