// A product of f16 matrices by the device's cooperative matrices, with sums in f32. The workgroup
// loads a slab of each operand, and then each subgroup adds a patch of 2×4 matrices of their product.

enable f16;
enable wgpu_cooperative_matrix;

const THREADS = 256u;
// The side of a cooperative matrix: 8 or 16.
const MATRIX_SIDE = 8u;
// The length of a slab along the inner dimension: a multiple of MATRIX_SIDE.
const DEPTH = 32u;
// 1 when the packs of an operand lie along the inner dimension. Otherwise the left operand's packs
// lie down a column, and the right operand's along a row.
const LEFT_INNER = 1u;
const RIGHT_INNER = 0u;

alias DeviceHalf = f16;
alias LeftMatrix = coop_mat8x8<f16, A>;
alias RightMatrix = coop_mat8x8<f16, B>;
alias SumMatrix = coop_mat8x8<f32, C>;

struct Params {
    size_y: u32,
    size_x: u32,
    tiles: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 4>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;

// The items of the left and of the right operand that start at an index. An f16 holds each exactly.
fn load(at: Index) -> Pack { return Pack(); }
fn load1(at: Index) -> Pack { return Pack(); }

// From tiles.wgsl.
struct Tile { matrix: Index, y: u32, x: u32, first: u32, end: u32 }
fn nth_tile(n: u32) -> Tile { return Tile(); }
fn in_row(start: Index, y: u32) -> Index { return start; }
fn in_column(start: Index, x: u32) -> Index { return start; }
fn at_step(start: Index, k: u32) -> Index { return start; }
fn store_pack(column: Index, y: u32, pack: Pack) {}

// ---- Generated code replaces everything above this line. ----

const SIDE = MATRIX_SIDE;
// A square tile has 4×2 patches.
const PATCHES = 8u;
const TILE = 8u * SIDE;

// A slab's lines lie as its operand's packs do. They have 16 spare bytes, so that the lines of a
// matrix start in different memory banks.
const SPARE = 8u;
const LEFT_LINE = select(TILE, DEPTH, LEFT_INNER == 1u);
const RIGHT_LINE = select(TILE, DEPTH, RIGHT_INNER == 1u);
var<workgroup> lefts: array<DeviceHalf, TILE * DEPTH / LEFT_LINE * (LEFT_LINE + SPARE)>;
var<workgroup> rights: array<DeviceHalf, TILE * DEPTH / RIGHT_LINE * (RIGHT_LINE + SPARE)>;
// One matrix of each patch. Only through memory can a thread reach a matrix's elements.
var<workgroup> staged: array<f32, PATCHES * SIDE * SIDE>;

// The place in a slab of the element that lies `at.x` across the slab and `at.y` steps along it.
fn place(at: vec2u, inner: u32) -> u32 {
    return select(at.y * (TILE + SPARE) + at.x, at.x * (DEPTH + SPARE) + at.y, inner == 1u);
}

// Where the nth pack of a slab starts. Neighbouring threads take neighbouring packs.
fn nth_pack(n: u32, inner: u32) -> vec2u {
    return select(vec2u(4u * n % TILE, 4u * n / TILE), vec2u(4u * n / DEPTH, 4u * n % DEPTH), inner == 1u);
}

// A pack that starts at step `k`, with zeros for the steps from `end` on, which so add nothing.
fn padded(pack: Pack, k: u32, end: u32, inner: u32) -> vec4<DeviceHalf> {
    let items = vec4f(pack[0].f0, pack[1].f0, pack[2].f0, pack[3].f0);
    return vec4<DeviceHalf>(select(vec4f(), items, k + vec4u(0u, 1u, 2u, 3u) * inner < vec4u(end)));
}

// Fills `lefts` and `rights`. A pack past an edge is loaded from the nearest place within.
fn load_slabs(tile: Tile, y: u32, x: u32, k: u32, thread: u32) {
    let last_left = (vec2u(params.size_y, tile.end) - 1u) & ~select(vec2u(3u, 0u), vec2u(0u, 3u), LEFT_INNER == 1u);
    let last_right = (vec2u(params.size_x, tile.end) - 1u) & ~select(vec2u(3u, 0u), vec2u(0u, 3u), RIGHT_INNER == 1u);
    for (var n = 0u; n < TILE * DEPTH / 4u; n += THREADS) {
        let left = nth_pack(n + thread, LEFT_INNER);
        let right = nth_pack(n + thread, RIGHT_INNER);
        let left_at = min(vec2u(y, k) + left, last_left);
        let right_at = min(vec2u(x, k) + right, last_right);
        let a = padded(load(at_step(in_row(tile.matrix, left_at.x), left_at.y)), k + left.y, tile.end, LEFT_INNER);
        let b = padded(load1(at_step(in_column(tile.matrix, right_at.x), right_at.y)), k + right.y, tile.end, RIGHT_INNER);
        for (var lane = 0u; lane < 4u; lane++) {
            lefts[place(left, LEFT_INNER) + lane] = a[lane];
            rights[place(right, RIGHT_INNER) + lane] = b[lane];
        }
    }
}

fn left_matrix(row: u32, step: u32) -> LeftMatrix {
    let first = place(vec2u(row, step), LEFT_INNER);
    if LEFT_INNER == 1u { return coopLoadT<LeftMatrix>(&lefts[first], LEFT_LINE + SPARE); }
    return coopLoad<LeftMatrix>(&lefts[first], LEFT_LINE + SPARE);
}

fn right_matrix(column: u32, step: u32) -> RightMatrix {
    let first = place(vec2u(column, step), RIGHT_INNER);
    if RIGHT_INNER == 1u { return coopLoad<RightMatrix>(&rights[first], RIGHT_LINE + SPARE); }
    return coopLoadT<RightMatrix>(&rights[first], RIGHT_LINE + SPARE);
}

// Stores one row's pack out of the staged matrix at `stage`, whose results start at `y` and `x`.
fn store_staged(matrix: Index, y: u32, x: u32, stage: u32, element: u32) {
    let at = vec2u(x + element % SIDE, y + element / SIDE);
    if (at.y < params.size_y) & (at.x < params.size_x) {
        let n = stage + element;
        let pack = Pack(Item(staged[n]), Item(staged[n + 1u]), Item(staged[n + 2u]), Item(staged[n + 3u]));
        store_pack(in_column(matrix, at.x), at.y, pack);
    }
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
    @builtin(num_subgroups) subgroups: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) lanes: u32,
    @builtin(subgroup_invocation_id) lane: u32,
) {
    let n = group.y * grid.x + group.x;
    if n >= params.tiles {
        return;
    }
    let tile = nth_tile(n);
    let y = tile.y * TILE;
    let x = tile.x * TILE;

    // One iteration, unless the driver has made fewer subgroups than there are patches. If it has made
    // more, the spare ones repeat a patch and store nothing.
    for (var done = 0u; done < PATCHES; done += subgroups) {
        let own = (done + subgroup) % PATCHES;
        let row = own / 2u * 2u * SIDE;
        let column = own % 2u * 4u * SIDE;
        let stage = own * SIDE * SIDE;

        var sum0 = SumMatrix();
        var sum1 = sum0;
        var sum2 = sum0;
        var sum3 = sum0;
        var sum4 = sum0;
        var sum5 = sum0;
        var sum6 = sum0;
        var sum7 = sum0;
        for (var k = tile.first; k < tile.end; k += DEPTH) {
            load_slabs(tile, y, x, k, thread);
            workgroupBarrier();
            for (var step = 0u; step < DEPTH; step += SIDE) {
                let upper = left_matrix(row, step);
                let lower = left_matrix(row + SIDE, step);
                let b0 = right_matrix(column, step);
                sum0 = coopMultiplyAdd(upper, b0, sum0);
                sum1 = coopMultiplyAdd(lower, b0, sum1);
                let b1 = right_matrix(column + SIDE, step);
                sum2 = coopMultiplyAdd(upper, b1, sum2);
                sum3 = coopMultiplyAdd(lower, b1, sum3);
                let b2 = right_matrix(column + 2u * SIDE, step);
                sum4 = coopMultiplyAdd(upper, b2, sum4);
                sum5 = coopMultiplyAdd(lower, b2, sum5);
                let b3 = right_matrix(column + 3u * SIDE, step);
                sum6 = coopMultiplyAdd(upper, b3, sum6);
                sum7 = coopMultiplyAdd(lower, b3, sum7);
            }
            workgroupBarrier();
        }

        // A loop, so that there is one copy of the epilogue. Each iteration moves the next matrix to
        // the front.
        for (var m = 0u; m < 8u; m++) {
            coopStoreT(sum0, &staged[stage], SIDE);
            workgroupBarrier();
            for (var element = 4u * lane; (element < SIDE * SIDE) & (done + subgroup < PATCHES); element += 4u * lanes) {
                store_staged(tile.matrix, y + row + m % 2u * SIDE, x + column + m / 2u * SIDE, stage, element);
            }
            workgroupBarrier();
            sum0 = sum1;
            sum1 = sum2;
            sum2 = sum3;
            sum3 = sum4;
            sum4 = sum5;
            sum5 = sum6;
            sum6 = sum7;
        }
    }
}
