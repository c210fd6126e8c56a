// A radix pass in which each thread takes a task by itself, with no barriers; see radix.wgsl.

const THREADS = 8u;
// 1 when this launch counts, and 0 when it moves.
const COUNTING = 0u;

struct Params {
    rows: u32,
    parts: u32,
    // Loads along a whole row, and each thread's loads in one part of the row.
    loads: u32,
    tiles: u32,
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> counts: array<u32>;

alias Index = array<u32, 3>;
struct Item { f0: u32, f1: u32 }
alias Pack = array<Item, 4>;

// The index at which the nth task starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// The index of the nth load in a task's row.
fn seek_inner(outer: Index, n: u32) -> Index { return outer; }
// The index of the thread's next load.
fn advance(at: Index) -> Index { return at; }
// The items that start at an index, and how many of them lie within the row.
fn load(at: Index) -> Pack { return Pack(); }
fn load_lanes(at: Index) -> u32 { return 4u; }

// From radix.wgsl.
const DIGITS = 256u;
fn digit_of(item: Item) -> u32 { return 0u; }
fn store_at(outer: Index, place: u32, item: Item) {}

// ---- Generated code replaces everything above this line. ----

// For each digit, its count so far, or the place of its next item.
var<private> next: array<u32, DIGITS>;

// Where a task's count of the digit 0 lies. Each further digit's count is `parts` further on.
fn first_count(task: u32) -> u32 {
    return task % params.rows * DIGITS * params.parts + task / params.rows;
}

fn visit(outer: Index, item: Item) {
    let digit = digit_of(item);
    let place = next[digit];
    next[digit] = place + 1u;
    if COUNTING == 0u {
        store_at(outer, place, item);
    }
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let task = (group.y * grid.x + group.x) * THREADS + thread;
    if task >= params.rows * params.parts {
        return;
    }
    let own = first_count(task);
    for (var digit = 0u; digit < DIGITS * (1u - COUNTING); digit++) {
        next[digit] = counts[own + digit * params.parts];
    }

    let outer = seek_outer(task);
    let first = outer[0] * params.tiles;
    var at = seek_inner(outer, first);
    for (var n = first; n < min(first + params.tiles, params.loads); n++) {
        let pack = load(at);
        let lanes = load_lanes(at);
        visit(outer, pack[0]);
        if lanes > 1u { visit(outer, pack[1]); }
        if lanes > 2u { visit(outer, pack[2]); }
        if lanes > 3u { visit(outer, pack[3]); }
        at = advance(at);
    }

    for (var digit = 0u; digit < DIGITS * COUNTING; digit++) {
        counts[own + digit * params.parts] = next[digit];
    }
}
