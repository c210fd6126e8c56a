// Blocks of 4×4, in which a thread of a matrix product keeps its operands and results. The functions
// on blocks are written out, because a loop would move the blocks from registers to memory.

alias T = f32;
// 1 when the packs of an operand lie along the inner dimension. Otherwise the left operand's packs
// lie down a column, and the right operand's along a row.
const LEFT_INNER = 1u;
const RIGHT_INNER = 0u;

struct Params {
    size_y: u32,
    size_x: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 4>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;

// The items of the left and of the right operand that start at an index.
fn load(at: Index) -> Pack { return Pack(); }
fn load1(at: Index) -> Pack { return Pack(); }
fn accumulate_T(sum: T, a: T, b: T) -> T { return sum + a * b; }

// From tiles.wgsl.
struct Tile { matrix: Index, y: u32, x: u32, first: u32, end: u32 }
fn placed(matrix: Index, y: u32, x: u32, k: u32) -> Index { return matrix; }

// ---- Generated code replaces everything above this line. ----

alias Block = array<Pack, 4>;

// Four positions from `first` on. A position past `end` repeats the last one before `end`.
fn four(first: u32, end: u32) -> vec4u {
    return min(first + vec4u(0u, 1u, 2u, 3u), vec4u(end - 1u));
}

// `left_packs` and `right_packs` load an operand's block for four steps along the inner dimension. A
// pack that is wholly past the edge repeats the last pack.
fn left_packs(tile: Tile, y: u32, k: u32) -> Block {
    let ys = select(vec4u(min(y, (params.size_y - 1u) & ~3u)), four(y, params.size_y), LEFT_INNER == 1u);
    let ks = select(four(k, tile.end), vec4u(k), LEFT_INNER == 1u);
    return Block(
        load(placed(tile.matrix, ys.x, 0u, ks.x)),
        load(placed(tile.matrix, ys.y, 0u, ks.y)),
        load(placed(tile.matrix, ys.z, 0u, ks.z)),
        load(placed(tile.matrix, ys.w, 0u, ks.w)),
    );
}

fn right_packs(tile: Tile, x: u32, k: u32) -> Block {
    let xs = select(vec4u(min(x, (params.size_x - 1u) & ~3u)), four(x, params.size_x), RIGHT_INNER == 1u);
    let ks = select(four(k, tile.end), vec4u(k), RIGHT_INNER == 1u);
    return Block(
        load1(placed(tile.matrix, 0u, xs.x, ks.x)),
        load1(placed(tile.matrix, 0u, xs.y, ks.y)),
        load1(placed(tile.matrix, 0u, xs.z, ks.z)),
        load1(placed(tile.matrix, 0u, xs.w, ks.w)),
    );
}

// An operand's block as a pack for each step. `inner` is 1 if its packs lie along the inner dimension.
fn by_step(b: Block, inner: u32) -> Block {
    if inner == 0u { return b; }
    return Block(
        Pack(b[0][0], b[1][0], b[2][0], b[3][0]),
        Pack(b[0][1], b[1][1], b[2][1], b[3][1]),
        Pack(b[0][2], b[1][2], b[2][2], b[3][2]),
        Pack(b[0][3], b[1][3], b[2][3], b[3][3]),
    );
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
