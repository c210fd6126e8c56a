// A matrix product through workgroup memory; see blocks.wgsl. A square of 16×16 threads loads a slab
// of each operand, and then each thread adds its own part of their product.

const THREADS = 256u;
// Blocks that a thread has: 1, 2 one below the other, or 4 in a square. They lie half a tile apart,
// so that neighbouring threads read neighbouring packs.
const BLOCKS = 4u;
// The length of a slab along the inner dimension: 4, 8 or 16.
const DEPTH = 16u;
// 1 to write out the steps of a slab, which must be 16. That runs faster and compiles slower.
const UNROLLED = 1u;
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
alias Four_T = vec4f;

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

const SIDE = 16u;
// The blocks down a thread's results and across them, and the packs down a tile and across it.
const DOWN = min(BLOCKS, 2u);
const ACROSS = BLOCKS / DOWN;
const HEIGHT = SIDE * DOWN;
const WIDTH = SIDE * ACROSS;
// A layer is four steps along the inner dimension: one block.
const LAYERS = DEPTH / 4u;

// For each layer and each of its steps, the packs down a column of the left operand and along a row
// of the right one. Each index is clamped, so nested arrays let the steps share their clamps.
var<workgroup> lefts: array<array<array<array<Four_T, SIDE>, DOWN>, 4>, LAYERS>;
var<workgroup> rights: array<array<array<array<Four_T, SIDE>, ACROSS>, 4>, LAYERS>;

var<private> sums: array<Block, 4>;

// Where the nth block of a slab lies: its pack across the slab, and its layer. Neighbouring
// threads take blocks that are neighbours in the operand.
fn in_slab(n: u32, packs_across: u32, inner: u32) -> vec2u {
    if inner == 1u { return vec2u(n / LAYERS, n % LAYERS); }
    return vec2u(n % packs_across, n / packs_across);
}

// A pack's place among those of its step. Where neighbouring threads write different layers, each
// layer has an order of its own, so that the threads meet different memory banks.
fn swizzled(pack: u32, layer: u32, inner: u32) -> u32 {
    return pack ^ (2u * layer * inner);
}

fn to_four(pack: Pack) -> Four_T {
    return Four_T(pack[0].f0, pack[1].f0, pack[2].f0, pack[3].f0);
}

fn to_pack(items: Four_T) -> Pack {
    return Pack(Item(items[0]), Item(items[1]), Item(items[2]), Item(items[3]));
}

// A block that starts at step `k`, with zeros from `end` on, where unrolled steps cannot stop.
fn padded(steps: Block, k: u32, end: u32) -> Block {
    if UNROLLED == 0u { return steps; }
    var block = steps;
    let within = bitcast<i32>(end - k);
    if within < 1 { block[0] = Pack(); }
    if within < 2 { block[1] = Pack(); }
    if within < 3 { block[2] = Pack(); }
    if within < 4 { block[3] = Pack(); }
    return block;
}

fn put_left(at: vec2u, steps: Block) {
    let pack = swizzled(at.x, at.y, LEFT_INNER);
    lefts[at.y][0][pack / SIDE][pack % SIDE] = to_four(steps[0]);
    lefts[at.y][1][pack / SIDE][pack % SIDE] = to_four(steps[1]);
    lefts[at.y][2][pack / SIDE][pack % SIDE] = to_four(steps[2]);
    lefts[at.y][3][pack / SIDE][pack % SIDE] = to_four(steps[3]);
}

fn put_right(at: vec2u, steps: Block) {
    let pack = swizzled(at.x, at.y, RIGHT_INNER);
    rights[at.y][0][pack / SIDE][pack % SIDE] = to_four(steps[0]);
    rights[at.y][1][pack / SIDE][pack % SIDE] = to_four(steps[1]);
    rights[at.y][2][pack / SIDE][pack % SIDE] = to_four(steps[2]);
    rights[at.y][3][pack / SIDE][pack % SIDE] = to_four(steps[3]);
}

fn add_step(own: vec2u, layer: u32, step: u32) {
    let left = swizzled(own.y, layer, LEFT_INNER);
    let right = swizzled(own.x, layer, RIGHT_INNER);
    let a = to_pack(lefts[layer][step][0][left]);
    let b = to_pack(rights[layer][step][0][right]);
    sums[0] = add_outer(sums[0], a, b);
    if BLOCKS > 1u {
        let lower = to_pack(lefts[layer][step][DOWN - 1u][left]);
        sums[1] = add_outer(sums[1], lower, b);
        if BLOCKS == 4u {
            let further = to_pack(rights[layer][step][ACROSS - 1u][right]);
            sums[2] = add_outer(sums[2], a, further);
            sums[3] = add_outer(sums[3], lower, further);
        }
    }
}

fn add_layer(own: vec2u, layer: u32) {
    add_step(own, layer, 0u);
    add_step(own, layer, 1u);
    add_step(own, layer, 2u);
    add_step(own, layer, 3u);
}

fn add_slabs(own: vec2u, steps: u32) {
    if UNROLLED == 1u {
        add_layer(own, 0u);
        add_layer(own, 1u);
        add_layer(own, 2u);
        add_layer(own, 3u);
    }
    if UNROLLED == 0u {
        for (var step = 0u; step < steps; step++) { add_step(own, step / 4u, step % 4u); }
    }
}

// Loops, so that there is one copy of the epilogue. Each iteration moves the next results to the front,
// because a computed index would put them all in memory.
fn store_sums(matrix: Index, first_y: u32, first_x: u32) {
    for (var n = 0u; n < BLOCKS; n++) {
        let y = first_y + n % 2u * 4u * SIDE;
        let x = first_x + n / 2u * 4u * SIDE;
        let column = in_column(matrix, x);
        var rows = sums[0];
        for (var row = y; (row < min(y + 4u, params.size_y)) & (x < params.size_x); row++) {
            store_pack(column, row, rows[0]);
            rows = Block(rows[1], rows[2], rows[3], rows[3]);
        }
        sums[0] = sums[1];
        sums[1] = sums[2];
        sums[2] = sums[3];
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
    let x = tile.x * 4u * WIDTH;
    let own = vec2u(thread % SIDE, thread / SIDE);

    // The first threads each load a block of the left slab, and the next ones of the right slab.
    let loads_left = thread < HEIGHT * LAYERS;
    let loads_right = !loads_left & (thread < (HEIGHT + WIDTH) * LAYERS);
    let left = in_slab(thread % (HEIGHT * LAYERS), HEIGHT, LEFT_INNER);
    let right = in_slab(thread % (WIDTH * LAYERS), WIDTH, RIGHT_INNER);
    let rows = rows_from(tile.matrix, y + 4u * left.x);
    let columns = columns_from(tile.matrix, x + 4u * right.x);
    let last = (tile.end - 1u) & ~3u;

    // Each iteration adds the slabs that the previous one loaded, while its own loads are under way.
    var packs = Block();
    for (var k = tile.first; ; k += DEPTH) {
        if k < tile.end {
            if loads_left {
                packs = left_packs(rows, min(k + 4u * left.y, last), tile.end);
            } else if loads_right {
                packs = right_packs(columns, min(k + 4u * right.y, last), tile.end);
            }
        }
        if k > tile.first { add_slabs(own, min(tile.end + DEPTH - k, DEPTH)); }
        if k >= tile.end { break; }
        workgroupBarrier();
        if loads_left {
            put_left(left, padded(by_step(packs, LEFT_INNER), k + 4u * left.y, tile.end));
        } else if loads_right {
            put_right(right, padded(by_step(packs, RIGHT_INNER), k + 4u * right.y, tile.end));
        }
        workgroupBarrier();
    }
    store_sums(tile.matrix, y + 4u * own.y, x + 4u * own.x);
}
