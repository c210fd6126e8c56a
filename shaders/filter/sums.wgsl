// What both forms of a filter share; see blocks.wgsl and strips.wgsl. A workgroup has a tile of
// results. A thread holds a window of an input row in registers, and adds a run of taps at a time.
//
// Each loop of a constant length indexes an array of that length, which makes drivers unroll the loop.

alias T = f32;
alias Four_T = vec4f;
const THREADS = 8u;
// The threads across a tile.
const ACROSS = 8u;
// The rows of a thread's results, and the packs in each row.
const ROWS = 2u;
const PACKS = 2u;
// The taps in a run.
const RUN = 8u;
// The columns from one tap to the next: more than 1 where a row interleaves the colours of its pixels.
const DILATION = 1u;
// The lane of an input pack at which the first window of a pack of results starts.
const SHIFT = 0u;
// Sums start afresh after about so many taps, which bounds rounding errors. With 0 they never do.
const CHAIN = 128u;
// 1 if a tap of zero adds nothing, even where the input is not finite.
const SKIPS_ZEROS = 1u;

struct Params {
    size_x: u32,
    size_y: u32,
    taps_x: u32,
    taps_y: u32,
    taps_z: u32,
    before_x: u32,
    before_y: u32,
    before_z: u32,
    tiles_x: u32,
    tiles_y: u32,
    batches: u32,
    channels: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 7>;

// The index of the nth batch, and of the nth channel that is summed in that batch.
fn seek_outer(n: u32) -> Index { return Index(); }
fn seek_inner(outer: Index, n: u32) -> Index { return outer; }
fn accumulate_T(sum: T, a: T, b: T) -> T { return sum + a * b; }

// From operands.wgsl.
struct Piece { channel: Index, source: vec3u, first: vec3u, size: vec2u }
fn inside(place: vec3u) -> vec4<bool> { return vec4(true); }
fn input_at(channel: Index, place: vec3u) -> Four_T { return Four_T(); }
fn taps_at(channel: Index, place: vec3u) -> Four_T { return Four_T(); }
fn store_at(batch: Index, place: vec3u, sums: Four_T) {}

// From shared.wgsl or registers.wgsl.
fn piece_taps(piece: Piece, row: u32, pack: u32) -> Four_T { return Four_T(); }

// ---- Generated code replaces everything above this line. ----

// The packs of taps in a run, and the packs of an input row that a block needs for one run.
const STEP = (RUN + 3u) / 4u;
const WINDOW = PACKS + (SHIFT + (RUN - 1u) * DILATION + 3u) / 4u;

alias Row = array<Four_T, PACKS>;
alias Run = array<T, RUN>;

var<private> window: array<Four_T, WINDOW>;

// A tile's batch, and the place of its first result.
struct Tile { batch: Index, corner: vec3u }

// Batches change fastest, since the channels of an image may share cache lines.
fn nth_tile(n: u32) -> Tile {
    let across = n / params.batches;
    let down = across / params.tiles_x;
    let tiles = vec3u(across % params.tiles_x, down % params.tiles_y, down / params.tiles_y);
    return Tile(seek_outer(n % params.batches), tiles * vec3u(4u * PACKS * ACROSS, THREADS / ACROSS * ROWS, 1u));
}

// The pack and the row of a tile at which a thread's results start.
fn start_of(thread: u32) -> vec2u {
    return vec2u(thread % ACROSS * PACKS, select(thread / ACROSS * ROWS, 0u, ACROSS == THREADS));
}

// The four elements that start at `lane` of `low` and run on into `high`.
fn from_lane(low: Four_T, high: Four_T, lane: u32) -> Four_T {
    let by_two = (lane & 2u) != 0u;
    let head = select(low, Four_T(low.zw, high.xy), by_two);
    return select(head, Four_T(head.yzw, select(high.x, high.z, by_two)), (lane & 1u) != 0u);
}

fn add_products(sum: Four_T, tap: T, x: Four_T) -> Four_T {
    let added = Four_T(
        accumulate_T(sum.x, tap, x.x),
        accumulate_T(sum.y, tap, x.y),
        accumulate_T(sum.z, tap, x.z),
        accumulate_T(sum.w, tap, x.w),
    );
    if SKIPS_ZEROS == 1u { return select(added, sum, tap == T()); }
    return added;
}

// The nth run in a row of a piece's taps.
fn nth_run(piece: Piece, row: u32, n: u32) -> Run {
    var packs: array<Four_T, STEP>;
    for (var p = 0u; p < STEP; p++) { packs[p] = piece_taps(piece, row, n * STEP + p); }
    var run: Run;
    for (var k = 0u; k < RUN; k++) { run[k] = packs[k / 4u][k % 4u]; }
    return run;
}

// The input of the nth pack of a row of results for the kth tap of a run.
fn under_tap(n: u32, k: u32) -> Four_T {
    let lane = SHIFT + k * DILATION;
    let low = n + lane / 4u;
    return from_lane(window[low], window[min(low + 1u, WINDOW - 1u)], lane);
}

// Adds the window times a run. Each pack is finished in turn, since a processor has few registers.
fn add_run(before: Row, run: Run) -> Row {
    // naga would copy a parameter at each use of an index that varies, and the loop would stay rolled.
    var taps = run;
    var row = before;
    for (var p = 0u; p < PACKS; p++) {
        for (var k = 0u; k < RUN; k++) { row[p] = add_products(row[p], taps[k], under_tap(p, k)); }
    }
    return row;
}

fn tap_counts() -> vec3u {
    return vec3u(params.taps_x, params.taps_y, params.taps_z);
}

// The place of the input pack in which the first window of a pack of results starts, moved on to a tap.
fn source_of(result: vec3u, tap: vec3u) -> vec3u {
    return result + tap * vec3u(DILATION, 1u, 1u) - vec3u(params.before_x, params.before_y, params.before_z);
}

// Whether the windows of so many rows of results, from `result` on, reach past the input.
fn meets_padding(result: vec3u, rows: u32) -> bool {
    let first = source_of(result + vec3u(SHIFT, 0u, 0u), vec3u());
    let last = source_of(result + vec3u(SHIFT + 4u * PACKS - 1u, rows - 1u, 0u), tap_counts() - 1u);
    return !(inside(first).x & inside(last).x);
}

// A pack of results, summed slowly over just the taps that lie on the input.
fn overlapping_sums(batch: Index, result: vec3u) -> Four_T {
    let counts = tap_counts();
    var total = Four_T();
    var sum = Four_T();
    for (var n = 0u; n < params.channels * counts.z * counts.y * counts.x; n++) {
        let tap = vec3u(n, n / counts.x, n / counts.x / counts.y) % counts;
        let channel = seek_inner(batch, n / counts.x / counts.y / counts.z);
        let place = source_of(result, tap) + vec3u(SHIFT, 0u, 0u);
        let low = vec3u(place.x & ~3u, place.yz);
        let x = from_lane(input_at(channel, low), input_at(channel, low + vec3u(4u, 0u, 0u)), place.x);
        let pack = taps_at(channel, vec3u(tap.x & ~3u, tap.yz));
        sum = select(sum, add_products(sum, from_lane(pack, pack, tap.x).x, x), inside(place));
        if (CHAIN > 0u) & (n % max(CHAIN, 1u) == 0u) {
            total += sum;
            sum = Four_T();
        }
    }
    return total + sum;
}

// The column at which the row of results that has `result` ends, or 0 if there is no such row.
fn end_of_row(result: vec3u) -> u32 {
    return select(0u, params.size_x, result.y < params.size_y);
}

// Computes and stores a row of results without the padding, whose zeros an infinite or NaN tap would
// turn into NaN.
fn recompute_row(batch: Index, result: vec3u) {
    let end = min(end_of_row(result), result.x + 4u * PACKS);
    for (var place = result; place.x < end; place.x += 4u) {
        store_at(batch, place, overlapping_sums(batch, place));
    }
}

// Stores as much of a row of sums as lies among the results.
fn store_row(batch: Index, result: vec3u, sums: Row) {
    var row = sums;
    let end = end_of_row(result);
    for (var p = 0u; p < PACKS; p++) {
        let place = result + vec3u(4u * p, 0u, 0u);
        if place.x < end { store_at(batch, place, row[p]); }
    }
}
