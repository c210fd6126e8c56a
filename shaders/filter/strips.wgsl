// A filter whose few taps all stay in registers. A thread goes down a strip of results, loads each
// input row once, and holds only the rows of sums that the row reaches.

alias T = f32;
alias Four_T = vec4f;
const THREADS = 8u;
// The rows of a strip, and the packs in each row.
const ROWS = 64u;
const PACKS = 2u;
// The columns and the rows of taps.
const RUN = 5u;
const HEIGHT = 5u;
// 1 if windows of floats reach past the input, so that results near an edge may have to be recomputed.
const RECOMPUTES = 1u;

struct Params {
    size_y: u32,
    tiles: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 7>;

fn isfinite_T(x: T) -> bool { return true; }

// From operands.wgsl, and from shared.wgsl or registers.wgsl.
struct Piece { channel: Index, source: vec3u, first: vec3u, size: vec2u }
fn open_piece(piece: Piece, thread: u32) {}
fn piece_input(piece: Piece, row: u32, pack: u32) -> Four_T { return Four_T(); }

// From sums.wgsl.
const WINDOW = 4u;
alias Row = array<Four_T, PACKS>;
alias Run = array<f32, RUN>;
var<private> window: array<Four_T, WINDOW>;
struct Tile { batch: Index, corner: vec3u }
fn nth_tile(n: u32) -> Tile { return Tile(); }
fn start_of(thread: u32) -> vec2u { return vec2u(); }
fn nth_run(piece: Piece, row: u32, n: u32) -> Run { return Run(); }
fn add_run(before: Row, run: Run) -> Row { return before; }
fn source_of(result: vec3u, tap: vec3u) -> vec3u { return result; }
fn meets_padding(result: vec3u, rows: u32) -> bool { return false; }
fn recompute_row(batch: Index, result: vec3u) {}
fn store_row(batch: Index, result: vec3u, row: Row) {}

// ---- Generated code replaces everything above this line. ----

fn are_finite(runs: array<Run, HEIGHT>) -> bool {
    var taps = runs;
    var total = T();
    for (var r = 0u; r < HEIGHT; r++) {
        for (var k = 0u; k < RUN; k++) { total += taps[r][k]; }
    }
    return isfinite_T(total);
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
    let piece = Piece(own.batch, source_of(own.corner, vec3u()), vec3u(), vec2u(RUN, HEIGHT));
    open_piece(piece, thread);
    // The first row of sums is the one that the last row of taps finishes.
    var runs: array<Run, HEIGHT>;
    for (var r = 0u; r < HEIGHT; r++) { runs[r] = nth_run(piece, HEIGHT - 1u - r, 0u); }
    let first = own.corner + vec3u(4u * start.x, start.y, 0u);
    let rows = min(ROWS, params.size_y - own.corner.y);
    if RECOMPUTES == 1u && (meets_padding(first, rows) & !are_finite(runs)) {
        for (var y = 0u; y < rows; y++) { recompute_row(own.batch, first + vec3u(0u, y, 0u)); }
        return;
    }
    var sums: array<Row, HEIGHT>;
    for (var y = 0u; y < rows + HEIGHT - 1u; y++) {
        for (var p = 0u; p < WINDOW; p++) { window[p] = piece_input(piece, start.y + y, start.x + p); }
        for (var r = 0u; r < HEIGHT; r++) {
            var row = Row();
            if r + 1u < HEIGHT { row = sums[(r + 1u) % HEIGHT]; }
            sums[r] = add_run(row, runs[r]);
        }
        if y + 1u >= HEIGHT {
            store_row(own.batch, first + vec3u(0u, y + 1u - HEIGHT, 0u), sums[0]);
        }
    }
}
