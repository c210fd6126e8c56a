// Rounds of Jacobi's method on the rows [W V] of each matrix, which are rotated until W Wᴴ or W Vᴴ is
// diagonal. A workgroup takes two blocks of rows. It forms their part of that product, the Gram matrix,
// sweeps over it once with rotations, and applies all those rotations to the rows at once.

const THREADS = 8u;
// The rows of two blocks: a multiple of 8.
const SIDE = 32u;
// A thread sums TILE × TILE elements of the Gram matrix at once.
const TILE = 4u;
// The rows in which a thread updates a vector at once. SIDE / ROWS is whole, and at most THREADS.
const ROWS = 32u;
// The elements in a vector of 16 bytes.
const PER_VECTOR = 4u;

struct Params {
    rows: u32,
    // The vectors in a row of W, and in a whole row.
    width: u32,
    whole_width: u32,
    // 1 for W Vᴴ, and 0 for W Wᴴ.
    is_hermitian: u32,
    // The pairs of blocks in a matrix, and those of the whole stack that this launch takes.
    pairs: u32,
    first_pair: u32,
    end_pair: u32,
    // The rounds of all launches, and those of this one. Only a lone pair can take several.
    rounds: u32,
    first_round: u32,
    end_round: u32,
    a_start: u32,
    a_step: u32,
    a_pitch: u32,
    b_start: u32,
    b_step: u32,
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> a: array<vec4u>;
// For each matrix, `needed_rounds`.
@group(0) @binding(2) var<storage, read_write> b: array<u32>;

// From the library.
alias T = f32;
alias F = f32;
const EPSILON_F = 0.0;
struct Rotation_T { sine: T, shrink: F }
fn rotation_T(first: F, second: F, off: T) -> Rotation_T { return Rotation_T(); }
fn rotated_T(x: T, y: T, sine: T, shrink: F) -> T { return x; }
fn squared_noise_F(first: F, second: F, least: F, is_hermitian: bool) -> F { return least; }
fn add_dot_T(sum: T, x: vec4u, y: vec4u) -> T { return sum; }
fn axpy_T(sums: vec4u, factor: T, x: vec4u) -> vec4u { return sums; }
fn add_T(x: T, y: T) -> T { return x; }
fn times_real_T(x: T, factor: F) -> T { return x; }
fn multiply_F(x: F, y: F) -> F { return x; }
fn negative_T(x: T) -> T { return x; }
fn conj_T(x: T) -> T { return x; }
fn real_T(x: T) -> F { return x; }
fn from_real_T(x: F) -> T { return x; }
fn squared_abs_T(x: T) -> F { return x; }
fn where_T(condition: bool, x: T, y: T) -> T { return x; }
fn less_F(x: F, y: F) -> bool { return false; }
fn number_F(x: f32) -> F { return x; }
fn one_T() -> T { return T(); }

// ---- Generated code replaces everything above this line. ----

const BLOCK = SIDE / 2u;

var<workgroup> gram: array<T, SIDE * SIDE>;
// The product of the rotations so far, less the identity, so that small angles keep their digits.
var<workgroup> change: array<T, SIDE * SIDE>;
var<workgroup> rotations: array<Rotation_T, BLOCK>;
// A matrix has converged after a whole sweep that meets no large element, and this is the round at
// which that sweep ends. Workgroups that store it in `b` in one round all store the same value.
var<workgroup> needed_rounds: u32;
// 1 if any thread has met a large element in this round.
var<workgroup> has_met_large: atomic<u32>;

// The vector at which a matrix starts, and the first row of each block.
struct Blocks { start: u32, tops: vec2u }

// The nth pair, in ascending order, in one round of a round-robin tournament of 2 · `pairs` players.
fn round_robin_pair(pairs: u32, turn: u32, n: u32) -> vec2u {
    let last = 2u * pairs - 1u;
    let unwrapped = vec2u(turn + n, turn + last - n);
    let both = select(unwrapped, unwrapped - last, unwrapped >= vec2u(last));
    return select(vec2u(min(both.x, both.y), max(both.x, both.y)), vec2u(turn, last), n == 0u);
}

fn row_of(blocks: Blocks, i: u32) -> u32 {
    return select(blocks.tops.x + i, blocks.tops.y + i - BLOCK, i >= BLOCK);
}

fn has_row(blocks: Blocks, i: u32) -> bool { return row_of(blocks, i) < params.rows; }

fn row_start(blocks: Blocks, i: u32) -> u32 {
    return blocks.start + min(row_of(blocks, i), params.rows - 1u) * (params.a_pitch / PER_VECTOR);
}

// The row and the column of cell `first + thread` in a grid. A compiler can see where threads share a row.
fn cell(first: u32, thread: u32, across: u32) -> vec2u {
    return vec2u((first + select(thread, 0u, across % THREADS == 0u)) / across, (first + thread) % across);
}

fn form_tile(blocks: Blocks, corner: vec2u) {
    // A tile is spread out, so that neighbouring threads store to neighbouring banks.
    const GAP = SIDE / TILE;
    var starts = array<vec2u, TILE>();
    for (var i = 0u; i < TILE; i++) {
        starts[i] = vec2u(row_start(blocks, corner.x + i * GAP), row_start(blocks, corner.y + i * GAP));
    }
    var sums = array<T, TILE * TILE>();
    for (var v = 0u; v < params.width; v++) {
        var right = array<vec4u, TILE>();
        for (var j = 0u; j < TILE; j++) {
            right[j] = a[starts[j].y + params.is_hermitian * params.width + v];
        }
        for (var i = 0u; i < TILE; i++) {
            let left = a[starts[i].x + v];
            for (var j = 0u; j < TILE; j++) {
                sums[i * TILE + j] = add_dot_T(sums[i * TILE + j], left, right[j]);
            }
        }
    }
    for (var n = 0u; n < TILE * TILE; n++) {
        let at = corner + vec2u(n / TILE, n % TILE) * GAP;
        gram[at.x * SIDE + at.y] = where_T(has_row(blocks, at.x) & has_row(blocks, at.y), sums[n], T());
        change[at.x * SIDE + at.y] = T();
    }
}

fn form_gram(blocks: Blocks, thread: u32) {
    const ACROSS = SIDE / TILE;
    for (var first = 0u; first < ACROSS * ACROSS; first += THREADS) {
        let corner = cell(first, thread, ACROSS);
        if corner.x < ACROSS { form_tile(blocks, corner); }
    }
    storageBarrier();
    workgroupBarrier();
}

// Finds the nth rotation, of two `rows`. Returns whether the element between them is large.
fn choose_rotation(n: u32, rows: vec2u) -> bool {
    let first = real_T(gram[rows.x * (SIDE + 1u)]);
    let second = real_T(gram[rows.y * (SIDE + 1u)]);
    // W Vᴴ is Hermitian but for rounding, and no rotation could remove the rest.
    let both = add_T(gram[rows.x * SIDE + rows.y], conj_T(gram[rows.y * SIDE + rows.x]));
    let off = times_real_T(both, number_F(0.5));
    let square = squared_abs_T(off);
    let is_hermitian = params.is_hermitian == 1u;
    var rotation = Rotation_T();
    if less_F(squared_noise_F(first, second, EPSILON_F, is_hermitian), square) {
        rotation = rotation_T(first, second, off);
    }
    rotations[n] = rotation;
    // Rows that are all rounding may never become orthogonal, so convergence is judged against the
    // matrix's largest element, about 1. The margin is for the rounding in a sum along a row.
    let margin = number_F(2.0 * f32(params.rows + 4u));
    return less_F(multiply_F(margin, squared_noise_F(first, second, number_F(1.0), is_hermitian)), square);
}

// The four elements in two rows and two columns, row by row.
alias TwoByTwo = array<T, 4>;

fn rotate_rows(x: TwoByTwo, by: Rotation_T) -> TwoByTwo {
    let back = negative_T(conj_T(by.sine));
    return TwoByTwo(
        rotated_T(x[0], x[2], by.sine, by.shrink), rotated_T(x[1], x[3], by.sine, by.shrink),
        rotated_T(x[2], x[0], back, by.shrink), rotated_T(x[3], x[1], back, by.shrink),
    );
}

fn rotate_columns(x: TwoByTwo, by: Rotation_T) -> TwoByTwo {
    let turned = rotate_rows(TwoByTwo(x[0], x[2], x[1], x[3]), Rotation_T(conj_T(by.sine), by.shrink));
    return TwoByTwo(turned[0], turned[2], turned[1], turned[3]);
}

// Applies the two rotations `which` where their rows and columns meet.
fn rotate(which: vec2u, rows: vec2u, columns: vec2u) {
    let at = rows.xxyy * SIDE + columns.xyxy;
    let by = rotations[which.x];
    let before = TwoByTwo(gram[at.x], gram[at.y], gram[at.z], gram[at.w]);
    let after = rotate_columns(rotate_rows(before, by), rotations[which.y]);
    gram[at.x] = after[0];
    gram[at.y] = after[1];
    gram[at.z] = after[2];
    gram[at.w] = after[3];

    // R (I + E) - I is R E + (R - I).
    let moved = rotate_rows(TwoByTwo(change[at.x], change[at.y], change[at.z], change[at.w]), by);
    let sine = where_T(which.x == which.y, by.sine, T());
    let shrink = where_T(which.x == which.y, from_real_T(by.shrink), T());
    change[at.x] = add_T(moved[0], shrink);
    change[at.y] = add_T(moved[1], sine);
    change[at.z] = add_T(moved[2], negative_T(conj_T(sine)));
    change[at.w] = add_T(moved[3], shrink);
}

// The nth pair of rows in one turn of a sweep over all pairs, or over those with a row in each block.
fn paired(takes_all: bool, turn: u32, n: u32) -> vec2u {
    return select(vec2u(n, BLOCK + (n + turn) % BLOCK), round_robin_pair(BLOCK, turn, n), takes_all);
}

fn sweep_gram(takes_all: bool, thread: u32) {
    for (var turn = 0u; turn < select(BLOCK, SIDE - 1u, takes_all); turn++) {
        for (var n = thread; n < BLOCK; n += THREADS) {
            if choose_rotation(n, paired(takes_all, turn, n)) { atomicStore(&has_met_large, 1u); }
        }
        workgroupBarrier();
        for (var first = 0u; first < BLOCK * BLOCK; first += THREADS) {
            let which = cell(first, thread, BLOCK);
            if which.x < BLOCK {
                rotate(which, paired(takes_all, turn, which.x), paired(takes_all, turn, which.y));
            }
        }
        workgroupBarrier();
    }
}

fn update_rows(blocks: Blocks, thread: u32) {
    const ABREAST = THREADS / (SIDE / ROWS);
    let top = select(thread / ABREAST, 0u, ROWS == SIDE) * ROWS;
    for (var first = 0u; first < params.whole_width; first += ABREAST) {
        let v = first + thread % ABREAST;
        let is_busy = (v < params.whole_width) & (top < SIDE);
        var sums = array<vec4u, ROWS>();
        if is_busy {
            for (var k = 0u; k < SIDE; k++) {
                let x = a[row_start(blocks, k) + v];
                for (var i = 0u; i < ROWS; i++) {
                    sums[i] = axpy_T(sums[i], change[(top + i) * SIDE + k], x);
                }
            }
        }
        if ROWS < SIDE { storageBarrier(); }
        for (var i = 0u; i < ROWS; i++) {
            if is_busy & has_row(blocks, top + i) {
                let at = row_start(blocks, top + i) + v;
                a[at] = axpy_T(a[at], one_T(), sums[i]);
            }
        }
    }
    storageBarrier();
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let pair = params.first_pair + group.y * grid.x + group.x;
    if pair >= params.end_pair {
        return;
    }
    let nth = pair / params.pairs;
    let status = params.b_start + nth * params.b_step;
    let sweep_rounds = 2u * params.pairs - 1u;
    let blocks = Blocks(
        (params.a_start + nth * params.a_step) / PER_VECTOR,
        round_robin_pair(params.pairs, params.first_round % sweep_rounds, pair % params.pairs) * BLOCK,
    );
    if thread == 0u {
        // The first round counts as having met a large element, so `b` needs no clearing.
        needed_rounds = select(b[status], 1u + sweep_rounds, params.first_round == 0u);
        atomicStore(&has_met_large, 0u);
    }
    for (var now = params.first_round; now < params.end_round; now++) {
        if now >= workgroupUniformLoad(&needed_rounds) {
            break;
        }
        form_gram(blocks, thread);
        sweep_gram(now % sweep_rounds == 0u, thread);
        if thread == 0u && atomicExchange(&has_met_large, 0u) == 1u {
            needed_rounds = now + 1u + sweep_rounds;
        }
        update_rows(blocks, thread);
    }
    workgroupBarrier();
    if thread == 0u && needed_rounds > params.first_round + sweep_rounds {
        b[status] = needed_rounds;
        // These bits are NaN in every dtype.
        if needed_rounds > params.rounds { a[row_start(blocks, 0u)] = vec4u(~0u); }
    }
}
