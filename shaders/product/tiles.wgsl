// What all forms of a matrix product share: the results are cut into tiles, and a long inner
// dimension into parts.

// The axes of the rows, the columns and the inner dimension. Earlier axes number the matrices.
const Y = 1u;
const X = 2u;
const K = 3u;
// 1 when the rows, the columns or the inner dimension are a group of axes. Those axes, up to four,
// follow Y, X or K, which numbers their indices in row-major order.
const GROUPED = 0u;
const K_AXES = 0u;
// 1 when `store` takes one result, since a pack would run past the end of a group's last axis.
const STORES_SINGLY = 0u;

struct Params {
    size_y: u32,
    size_x: u32,
    size_k: u32,
    // The length of one part of the inner dimension. The first axis numbers the parts.
    part: u32,
    tiles_y: u32,
    tiles_x: u32,
    // The lengths of the axes of each group after its first.
    y1: u32, y2: u32, y3: u32,
    x1: u32, x2: u32, x3: u32,
    k1: u32, k2: u32, k3: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 4>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;

// Finishes and writes the results that start at an index, along a row.
fn store(at: Index, pack: Pack) {}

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

// Spreads the number at `group` over the so many axes that follow.
fn unravelled(start: Index, group: u32, axes: u32, lengths: vec3u) -> Index {
    var at = start;
    var rest = at[group];
    if axes > 3u { at[group + 4u] = rest % lengths.z; rest /= lengths.z; }
    if axes > 2u { at[group + 3u] = rest % lengths.y; rest /= lengths.y; }
    if axes > 1u { at[group + 2u] = rest % lengths.x; at[group + 1u] = rest / lengths.x; }
    return at;
}

fn in_row(start: Index, y: u32) -> Index {
    var at = start;
    at[Y] = y;
    if GROUPED == 1u { at = unravelled(at, Y, X - Y - 1u, vec3u(params.y1, params.y2, params.y3)); }
    return at;
}

fn in_column(start: Index, x: u32) -> Index {
    var at = start;
    at[X] = x;
    if GROUPED == 1u { at = unravelled(at, X, K - X - 1u, vec3u(params.x1, params.x2, params.x3)); }
    return at;
}

fn at_step(start: Index, k: u32) -> Index {
    var at = start;
    at[K] = k;
    if GROUPED == 1u { at = unravelled(at, K, K_AXES, vec3u(params.k1, params.k2, params.k3)); }
    return at;
}

// Stores the results of a row from a column on. `column` is an index from `in_column`.
fn store_pack(column: Index, y: u32, pack: Pack) {
    let at = in_row(column, y);
    if STORES_SINGLY == 0u { store(at, pack); }
    if STORES_SINGLY == 1u {
        // A loop, so that there is one copy of the epilogue.
        var rest = pack;
        for (var x = column[X]; x < min(column[X] + 4u, params.size_x); x++) {
            store(in_column(at, x), rest);
            rest = Pack(rest[1], rest[2], rest[3], rest[3]);
        }
    }
}
