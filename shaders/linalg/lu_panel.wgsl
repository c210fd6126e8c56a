// Factors a panel of each matrix in the buffer `a`, with a workgroup for each; see lu.wgsl. Meanwhile the
// panel lies transposed in `b`, so that the threads of neighbouring rows share cache lines.

alias T = f32;
alias F = f32;

const THREADS = 256u;
// The most columns in a panel.
const WIDTH = 32u;

struct Params {
    matrices: u32,
    rows: u32,
    // The columns of the panel, which has the rows from `first` on.
    first: u32,
    end: u32,
    a_start: u32,
    a_step: u32,
    a_pitch: u32,
    b_start: u32,
    b_step: u32,
    b_pitch: u32,
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> a: array<u32>;
@group(0) @binding(2) var<storage, read_write> b: array<u32>;

fn decode_T(bits: u32) -> T { return T(); }
fn encode_T(x: T) -> u32 { return 0u; }
fn number_F(x: f32) -> F { return x; }

// From lu.wgsl.
fn factor(thread: u32) {}

// ---- Generated code replaces everything above this line. ----

// The number of the workgroup's matrix.
var<private> own_matrix: u32;

fn in_matrix(i: u32, j: u32) -> u32 {
    return params.a_start + own_matrix * params.a_step + i * params.a_pitch + j;
}

fn in_panel(i: u32, j: u32) -> u32 {
    return params.b_start + own_matrix * params.b_step + (j - params.first) * params.b_pitch + i;
}

fn is_in_panel(j: u32) -> bool { return (j >= params.first) & (j < params.end); }

fn entry(i: u32, j: u32) -> T { return decode_T(b[in_panel(i, j)]); }
fn put(i: u32, j: u32, x: T) { b[in_panel(i, j)] = encode_T(x); }

fn entry_anywhere(i: u32, j: u32) -> T {
    if is_in_panel(j) { return entry(i, j); }
    return decode_T(a[in_matrix(i, j)]);
}

fn put_anywhere(i: u32, j: u32, x: T) {
    if is_in_panel(j) { put(i, j, x); } else { a[in_matrix(i, j)] = encode_T(x); }
}

// The labels number the rows from 1.
fn open_row(i: u32) -> F { return number_F(f32(i + 1u)); }

fn sync() {
    storageBarrier();
    workgroupBarrier();
}

fn move_panel(thread: u32, is_back: bool) {
    for (var n = params.first * WIDTH + thread; n < params.rows * WIDTH; n += THREADS) {
        let i = n / WIDTH;
        let j = params.first + n % WIDTH;
        if j >= params.end { continue; }
        if is_back { a[in_matrix(i, j)] = b[in_panel(i, j)]; } else { b[in_panel(i, j)] = a[in_matrix(i, j)]; }
    }
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let number = group.y * grid.x + group.x;
    if number < params.matrices {
        own_matrix = number;
        move_panel(thread, false);
        sync();
        factor(thread);
        move_panel(thread, true);
    }
}
