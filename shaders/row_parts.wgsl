// A map that needs a total of each of its rows, where a row is too long for one workgroup.
// reduce.wgsl has left an item for each part of a row. Every workgroup combines the items of its
// row for itself, which spares a launch, and then maps one part.

const THREADS = 256u;

struct Params {
    // Parts in all rows, and in one row. The first outer axis numbers a row's parts.
    tasks: u32,
    parts: u32,
    // Loads in a whole row, and in one part.
    loads: u32,
    loads_per_part: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 3>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;

// The index at which the row of the nth task starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// The index of a row's nth load.
fn seek_inner(outer: Index, n: u32) -> Index { return outer; }
// The index THREADS loads further on.
fn advance(at: Index) -> Index { return at; }
// The item of a part, in every lane.
fn load(at: Index) -> Pack { return Pack(); }
// A commutative operator, and its neutral item.
fn combine(item: Item, other: Item) -> Item { return item; }
fn identity() -> Item { return Item(); }
// Computes and writes four elements, given the total of their row.
fn store(at: Index, totals: Pack) {}

// From files in teams/, for a team that is the whole workgroup.
struct Thread { @builtin(local_invocation_index) index: u32 }
fn thread_number(thread: Thread) -> u32 { return thread.index; }
fn combine_team(item: Item, thread: Thread, member: u32, spacing: u32) -> Item { return item; }
fn broadcast_total(total: Item, thread: Thread) -> Item { return total; }

// ---- Generated code replaces everything above this line. ----

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) grid: vec3u, thread: Thread) {
    let task = group.y * grid.x + group.x;
    if task >= params.tasks {
        return;
    }
    let outer = seek_outer(task);
    let member = thread_number(thread);

    var share = identity();
    var part = outer;
    for (part[0] = member; part[0] < params.parts; part[0] += THREADS) {
        share = combine(share, load(part)[0]);
    }
    let total = broadcast_total(combine_team(share, thread, member, 1u), thread);

    let start = outer[0] * params.loads_per_part;
    let end = min(start + params.loads_per_part, params.loads);
    var at = seek_inner(outer, start + member);
    for (var n = start + member; n < end; n += THREADS) {
        store(at, Pack(total, total, total, total));
        at = advance(at);
    }
}
