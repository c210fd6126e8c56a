// The first launch of a radix pass in tiles: a workgroup counts the digits of a task; see radix.wgsl.

// The axis along the rows.
const LAST = 2u;

struct Params {
    rows: u32,
    parts: u32,
    // The items in a row, and in a part, which is whole packs.
    len: u32,
    part_len: u32,
}
@group(0) @binding(0) var<uniform> params: Params;
// For each task, its count of each digit.
@group(0) @binding(1) var<storage, read_write> counts: array<u32>;

alias Index = array<u32, 3>;
struct Item { f0: u32, f1: u32 }
alias Pack = array<Item, 4>;

// The index at which the nth task starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// The items that start at an index, and how many of them lie within the row.
fn load(at: Index) -> Pack { return Pack(); }
fn load_lanes(at: Index) -> u32 { return 4u; }

// From radix.wgsl.
const DIGITS = 256u;
fn digit_of(item: Item) -> u32 { return 0u; }

// ---- Generated code replaces everything above this line. ----

const THREADS = DIGITS;
const COPIES = 4u;

// Neighbouring threads count in different copies, so that they wait less for a common digit, such
// as a float's exponent. The padding puts the copies of a digit in different banks.
var<workgroup> tallies: array<array<atomic<u32>, DIGITS + 32u / COPIES>, COPIES>;

fn tally(thread: u32, item: Item) {
    atomicAdd(&tallies[thread % COPIES][digit_of(item)], 1u);
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let task = group.y * grid.x + group.x;
    if task >= params.rows * params.parts {
        return;
    }
    for (var copy = 0u; copy < COPIES; copy++) {
        atomicStore(&tallies[copy][thread], 0u);
    }
    workgroupBarrier();

    var at = seek_outer(task);
    let first = at[0] * params.part_len;
    let end = min(first + params.part_len, params.len);
    for (var position = first + 4u * thread; position < end; position += 4u * THREADS) {
        at[LAST] = position;
        let pack = load(at);
        let lanes = load_lanes(at);
        tally(thread, pack[0]);
        if lanes > 1u { tally(thread, pack[1]); }
        if lanes > 2u { tally(thread, pack[2]); }
        if lanes > 3u { tally(thread, pack[3]); }
    }
    workgroupBarrier();

    var total = 0u;
    for (var copy = 0u; copy < COPIES; copy++) {
        total += atomicLoad(&tallies[copy][thread]);
    }
    counts[task * DIGITS + thread] = total;
}
