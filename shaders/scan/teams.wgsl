// Scans rows in a fixed order: a team of threads shares each task, and moves along it a tile at a time.
//
// A long row is cut into parts, numbered by the first outer axis. One launch then stores the total
// of each part, and after the totals are scanned, another stores the results.

const THREADS = 256u;
const TEAM = 64u;
// 1 when only each task's total is stored.
const TOTALS = 0u;

struct Params {
    tasks: u32,
    // Loads along the whole row, and tiles in one part of the row.
    loads: u32,
    tiles: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 3>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;
struct Thread { @builtin(local_invocation_index) index: u32 }
struct Prefixes { total: Item }
struct Tile { prefixes: Prefixes }

// The index at which the nth task starts.
fn seek_outer(n: u32) -> Index { return Index(); }
fn combine(item: Item, other: Item) -> Item { return item; }
fn identity() -> Item { return Item(); }
// Writes a task's total, which is the pack's first item.
fn store(at: Index, pack: Pack) {}
// See `tile.wgsl`.
fn thread_rank(thread: Thread) -> u32 { return thread.index; }
fn scan_tile(outer: Index, n: u32, end: u32, thread: Thread) -> Tile { return Tile(); }
fn store_tile(outer: Index, n: u32, end: u32, thread: Thread, scanned: Tile, carry: Item) {}

// ---- Generated code replaces everything above this line. ----

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) grid: vec3u, thread: Thread) {
    let task = (group.y * grid.x + group.x) * (THREADS / TEAM) + thread_rank(thread) / TEAM;
    // A team with no task still has to reach the barriers.
    let end = select(0u, params.loads, task < params.tasks);
    let outer = seek_outer(task);
    var carry = identity();
    for (var step = 0u; step < params.tiles; step++) {
        let n = outer[0] * params.tiles + step;
        let tile = scan_tile(outer, n, end, thread);
        if TOTALS == 0u {
            store_tile(outer, n, end, thread, tile, carry);
        }
        carry = combine(carry, tile.prefixes.total);
    }
    if TOTALS == 1u && end > 0u && thread_rank(thread) % TEAM == 0u {
        store(outer, Pack(carry, carry, carry, carry));
    }
}
