// Blocks of 4×4, in which a thread of a matrix product keeps its operands and results. The functions
// on blocks are written out, because a loop would move the blocks from registers to memory.

alias T = f32;
// 1 when the packs of an operand lie along the inner dimension. Otherwise the left operand's packs
// lie down a column, and the right operand's along a row.
const LEFT_INNER = 1u;
const RIGHT_INNER = 0u;
// 1 when an operand's hook loads one item, since a pack would run past the end of a group's last axis.
const LEFT_SINGLY = 0u;
const RIGHT_SINGLY = 0u;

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
fn in_row(start: Index, y: u32) -> Index { return start; }
fn in_column(start: Index, x: u32) -> Index { return start; }
fn at_step(start: Index, k: u32) -> Index { return start; }

// ---- Generated code replaces everything above this line. ----

alias Block = array<Pack, 4>;

// Four positions from `first` on. A position past `end` repeats the last one before `end`.
fn four(first: u32, end: u32) -> vec4u {
    return min(first + vec4u(0u, 1u, 2u, 3u), vec4u(end - 1u));
}

// Where a block's four rows of the left operand, or four columns of the right one, start. Finding
// them in a group of axes takes divisions, so that is done before the loop along the inner dimension.
alias Lines = array<Index, 4>;

// In `rows_from` and `columns_from`, a pack that is wholly past the edge repeats the last pack.
fn rows_from(matrix: Index, y: u32) -> Lines {
    let ys = select(vec4u(min(y, (params.size_y - 1u) & ~3u)), four(y, params.size_y), LEFT_INNER + LEFT_SINGLY == 1u);
    return Lines(in_row(matrix, ys.x), in_row(matrix, ys.y), in_row(matrix, ys.z), in_row(matrix, ys.w));
}

fn columns_from(matrix: Index, x: u32) -> Lines {
    let xs = select(vec4u(min(x, (params.size_x - 1u) & ~3u)), four(x, params.size_x), RIGHT_INNER + RIGHT_SINGLY == 1u);
    return Lines(in_column(matrix, xs.x), in_column(matrix, xs.y), in_column(matrix, xs.z), in_column(matrix, xs.w));
}

// `left_pack` and `right_pack` load the pack at step `k` of `line`, which is one of the four `lines`.
fn left_pack(lines: Lines, line: Index, k: u32) -> Pack {
    var pack: Pack;
    if LEFT_SINGLY == 0u { pack = load(at_step(line, k)); }
    if LEFT_SINGLY == 1u {
        pack = Pack(load(at_step(lines[0], k))[0], load(at_step(lines[1], k))[0], load(at_step(lines[2], k))[0], load(at_step(lines[3], k))[0]);
    }
    return pack;
}

fn right_pack(lines: Lines, line: Index, k: u32) -> Pack {
    var pack: Pack;
    if RIGHT_SINGLY == 0u { pack = load1(at_step(line, k)); }
    if RIGHT_SINGLY == 1u {
        pack = Pack(load1(at_step(lines[0], k))[0], load1(at_step(lines[1], k))[0], load1(at_step(lines[2], k))[0], load1(at_step(lines[3], k))[0]);
    }
    return pack;
}

// `left_packs` and `right_packs` load an operand's block for four steps from `k` on, or up to `end`.
fn left_packs(rows: Lines, k: u32, end: u32) -> Block {
    let ks = select(four(k, end), vec4u(k), LEFT_INNER == 1u);
    return Block(
        left_pack(rows, rows[0], ks.x),
        left_pack(rows, rows[1], ks.y),
        left_pack(rows, rows[2], ks.z),
        left_pack(rows, rows[3], ks.w),
    );
}

fn right_packs(columns: Lines, k: u32, end: u32) -> Block {
    let ks = select(four(k, end), vec4u(k), RIGHT_INNER == 1u);
    return Block(
        right_pack(columns, columns[0], ks.x),
        right_pack(columns, columns[1], ks.y),
        right_pack(columns, columns[2], ks.z),
        right_pack(columns, columns[3], ks.w),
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
