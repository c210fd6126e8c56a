// Combines each item with all before it along the last axis, in order.
//
// Each thread has a task to itself. A long axis is cut into parts, numbered by the first outer axis.
// One launch then stores the total of each part, and after the totals are scanned, another stores
// the results.

const THREADS = 64u;
// 1 when packs lie along the scanned axis. 0 when they lie across it, and a task is four scans.
const ALONG_ROWS = 1u;
// 1 when a result leaves out its own item.
const EXCLUSIVE = 0u;
// 1 when only each task's total is stored.
const TOTALS = 0u;

struct Params {
    tasks: u32,
    // Loads along the whole axis, and in one part of the axis, where a tile is one load.
    loads: u32,
    tiles: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 3>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;

// The index at which the nth task starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// The index of the nth load along the axis.
fn seek_inner(outer: Index, n: u32) -> Index { return outer; }
// The index one load further on.
fn advance(at: Index) -> Index { return at; }
// The items that start at an index. Items past the end of the axis mean nothing.
fn load(at: Index) -> Pack { return Pack(); }
// An associative operator, and its neutral item.
fn combine(item: Item, other: Item) -> Item { return item; }
fn identity() -> Item { return Item(); }
// Finishes and writes results, or a task's total.
fn store(at: Index, pack: Pack) {}

// ---- Generated code replaces everything above this line. ----

// A pack's results, and what to carry on to the next load.
struct Step { results: Pack, carry: Pack }

fn step_along(carry: Item, pack: Pack) -> Step {
    let two = combine(pack[0], pack[1]);
    let three = combine(two, pack[2]);
    let four = combine(three, pack[3]);
    let a = combine(carry, pack[0]);
    let b = combine(carry, two);
    let c = combine(carry, three);
    let d = combine(carry, four);
    let next = Pack(d, carry, carry, carry);
    if EXCLUSIVE == 1u {
        return Step(Pack(carry, a, b, c), next);
    }
    return Step(Pack(a, b, c, d), next);
}

fn step_across(carry: Pack, pack: Pack) -> Step {
    let next = Pack(
        combine(carry[0], pack[0]),
        combine(carry[1], pack[1]),
        combine(carry[2], pack[2]),
        combine(carry[3], pack[3]),
    );
    if EXCLUSIVE == 1u {
        return Step(carry, next);
    }
    return Step(next, next);
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let task = (group.y * grid.x + group.x) * THREADS + thread;
    let end = select(0u, params.loads, task < params.tasks);
    let outer = seek_outer(task);
    let first = outer[0] * params.tiles;

    let nothing = Pack(identity(), identity(), identity(), identity());
    var carry = nothing;
    var at = seek_inner(outer, first);
    for (var tile = 0u; tile < params.tiles; tile++) {
        let inside = first + tile < end;
        var pack = nothing;
        if inside {
            pack = load(at);
        }
        var step: Step;
        if ALONG_ROWS == 1u {
            step = step_along(carry[0], pack);
        } else {
            step = step_across(carry, pack);
        }
        if TOTALS == 0u && inside {
            store(at, step.results);
        }
        carry = step.carry;
        at = advance(at);
    }
    if TOTALS == 1u && end > 0u {
        store(outer, carry);
    }
}
