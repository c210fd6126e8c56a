// A filter of any size, whose threads each hold a block of sums through all the pieces of the taps.
// A thread passes along each input row once, and adds to every row of its block that the row reaches.

alias T = f32;
alias Four_T = vec4f;
const THREADS = 8u;
// The rows of a block, and the packs in each row.
const ROWS = 2u;
const PACKS = 2u;
// The taps in a run, and 1 if a row of taps is more than one run. A run is then whole packs.
const RUN = 8u;
const WIDE = 1u;
// 1 if the taps have several rows, and 1 if they are several pieces. A software driver copies the
// whole block at each loop, even one that runs once.
const TALL = 1u;
const PIECED = 1u;
// Sums start afresh after about so many taps, which bounds rounding errors. With 0 they never do.
const CHAIN = 128u;
// 1 if windows of floats reach past the input, so that results near an edge may have to be recomputed.
const RECOMPUTES = 1u;

struct Params {
    size_y: u32,
    taps_z: u32,
    // The most columns and rows of taps in a piece.
    piece_x: u32,
    piece_y: u32,
    pieces: u32,
    tiles: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 7>;

// The index of the nth channel that is summed in a batch.
fn seek_inner(outer: Index, n: u32) -> Index { return outer; }
fn isfinite_T(x: T) -> bool { return true; }

// From operands.wgsl, and from shared.wgsl or registers.wgsl.
struct Piece { channel: Index, source: vec3u, first: vec3u, size: vec2u }
fn open_piece(piece: Piece, thread: u32) {}
fn piece_input(piece: Piece, row: u32, pack: u32) -> Four_T { return Four_T(); }

// From sums.wgsl.
const DILATION = 1u;
const STEP = 2u;
const WINDOW = 4u;
alias Row = array<Four_T, PACKS>;
alias Run = array<f32, RUN>;
var<private> window: array<Four_T, WINDOW>;
struct Tile { batch: Index, corner: vec3u }
fn nth_tile(n: u32) -> Tile { return Tile(); }
fn start_of(thread: u32) -> vec2u { return vec2u(); }
fn nth_run(piece: Piece, row: u32, n: u32) -> Run { return Run(); }
fn under_tap(n: u32, k: u32) -> Four_T { return Four_T(); }
fn add_products(sum: Four_T, tap: f32, x: Four_T) -> Four_T { return sum; }
fn add_run(before: Row, run: Run) -> Row { return before; }
fn tap_counts() -> vec3u { return vec3u(); }
fn source_of(result: vec3u, tap: vec3u) -> vec3u { return result; }
fn meets_padding(result: vec3u, rows: u32) -> bool { return false; }
fn recompute_row(batch: Index, result: vec3u) {}
fn store_row(batch: Index, result: vec3u, row: Row) {}

// ---- Generated code replaces everything above this line. ----

// The packs of an input row from one run to the next.
const STRIDE = STEP * DILATION;

var<private> sums: array<Row, ROWS>;
// The sums of earlier chains, and the taps in the present chain.
var<private> totals: array<Row, ROWS>;
var<private> chained: u32;

fn end_chain() {
    for (var r = 0u; r < ROWS; r++) {
        for (var p = 0u; p < PACKS; p++) {
            totals[r][p] += sums[r][p];
            sums[r][p] = Four_T();
        }
    }
    chained = 0u;
}

fn add_nth_run(before: Row, piece: Piece, tap_row: u32, n: u32) -> Row {
    var run = nth_run(piece, tap_row, n);
    let count = piece.size.x - n * RUN;
    if WIDE == 0u { return add_run(before, run); }
    // Whole runs get a copy with no test for each tap, where there is only one row to copy.
    if WIDE == 1u && ROWS == 1u && count >= RUN { return add_run(before, run); }
    // A tap of zero could not stand for a missing one, since the input may be infinite.
    var row = before;
    for (var k = 0u; k < RUN; k++) {
        if k < count {
            for (var p = 0u; p < PACKS; p++) { row[p] = add_products(row[p], run[k], under_tap(p, k)); }
        }
    }
    return row;
}

// Adds a piece of the taps to the block whose first pack and row in the tile are `block`.
fn add_piece(piece: Piece, block: vec2u) {
    let runs = select(1u, (piece.size.x + RUN - 1u) / RUN, WIDE == 1u);
    for (var y = 0u; y < ROWS + select(0u, piece.size.y - 1u, TALL == 1u); y++) {
        for (var p = 0u; p < WINDOW; p++) {
            if p >= STRIDE { window[p] = piece_input(piece, block.y + y, block.x + p - STRIDE); }
        }
        for (var n = 0u; n < runs; n++) {
            for (var p = 0u; p < WINDOW; p++) {
                if p + STRIDE < WINDOW {
                    window[p] = window[(p + STRIDE) % WINDOW];
                } else {
                    window[p] = piece_input(piece, block.y + y, block.x + n * STRIDE + p);
                }
            }
            for (var r = 0u; r < ROWS; r++) {
                if (ROWS == 1u) | (y - r < piece.size.y) { sums[r] = add_nth_run(sums[r], piece, y - r, n); }
            }
            chained += RUN;
            if (CHAIN > 0u) & (chained >= CHAIN) { end_chain(); }
        }
    }
}

fn nth_piece(own: Tile, n: u32) -> Piece {
    let most = vec2u(params.piece_x, params.piece_y);
    let counts = vec3u((tap_counts().xy + most - 1u) / most, params.taps_z);
    let first = vec3u(n, n / counts.x, n / counts.x / counts.y) % counts * vec3u(most, 1u);
    let channel = seek_inner(own.batch, n / counts.x / counts.y / counts.z);
    return Piece(channel, source_of(own.corner, first), first, min(most, tap_counts().xy - first.xy));
}

fn is_finite_row(sums: Row) -> bool {
    var row = sums;
    var total = Four_T();
    for (var p = 0u; p < PACKS; p++) { total += row[p]; }
    return isfinite_T(total.x + total.y + total.z + total.w);
}

fn finish_row(batch: Index, result: vec3u, row: Row) {
    if RECOMPUTES == 1u && (meets_padding(result, 1u) & !is_finite_row(row)) {
        recompute_row(batch, result);
        return;
    }
    store_row(batch, result, row);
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
    let own = nth_tile(n);
    let start = start_of(thread);
    for (var k = 0u; k < select(1u, params.pieces, PIECED == 1u); k++) {
        let piece = nth_piece(own, k);
        open_piece(piece, thread);
        add_piece(piece, start);
    }
    if CHAIN > 0u {
        end_chain();
        sums = totals;
    }
    // Rows move up to the first, since an index that varies would put the block in memory.
    for (var y = 0u; y < min(ROWS, params.size_y - own.corner.y); y++) {
        finish_row(own.batch, own.corner + vec3u(4u * start.x, start.y + y, 0u), sums[0]);
        for (var r = 0u; r < ROWS; r++) { sums[r] = sums[min(r + 1u, ROWS - 1u)]; }
    }
}
