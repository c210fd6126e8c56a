// Scans the totals of a tile's packs in workgroup memory, with two barriers. The kth packs of a run's
// threads make a segment, and one thread scans each segment.

const THREADS = 256u;
const TEAM = 64u;
// At most the threads in a run.
const PACKS = 4u;

struct Item { f0: f32 }
alias PerPack = array<Item, PACKS>;
struct Prefixes { before: PerPack, total: Item }

fn combine(item: Item, other: Item) -> Item { return item; }
fn identity() -> Item { return Item(); }

// ---- Generated code replaces everything above this line. ----

struct Thread { @builtin(local_invocation_index) index: u32 }

const WIDTH = min(TEAM, THREADS / 8u);
const RUNS = THREADS / WIDTH;

// Outside the two barriers a thread touches only its own cells, and writes no segment's total. So
// the next tile needs no third barrier.
var<workgroup> cells: array<Item, PACKS * THREADS / 32u * 33u>;
var<workgroup> segment_totals: array<Item, PACKS * RUNS>;

fn thread_rank(thread: Thread) -> u32 { return thread.index; }
fn run_width(thread: Thread) -> u32 { return WIDTH; }

// A gap after every 32 cells starts the segments in different banks.
fn cell(n: u32) -> u32 { return n + n / 32u; }

fn scan_team(items: PerPack, thread: Thread) -> Prefixes {
    var totals = items;
    for (var k = 0u; k < PACKS; k++) {
        cells[cell(k * THREADS + thread.index)] = totals[k];
    }
    workgroupBarrier();
    if thread.index < PACKS * RUNS {
        var so_far = identity();
        for (var n = 0u; n < WIDTH; n++) {
            let at = cell(thread.index * WIDTH + n);
            let item = cells[at];
            cells[at] = so_far;
            so_far = combine(so_far, item);
        }
        segment_totals[thread.index] = so_far;
    }
    workgroupBarrier();

    let run = thread.index / WIDTH;
    var base = identity();
    var total = identity();
    for (var n = 0u; n < TEAM / WIDTH; n++) {
        let other = thread.index / TEAM * (TEAM / WIDTH) + n;
        if other == run {
            base = total;
        }
        for (var k = 0u; k < PACKS; k++) {
            total = combine(total, segment_totals[k * RUNS + other]);
        }
    }
    var before: PerPack;
    for (var k = 0u; k < PACKS; k++) {
        before[k] = combine(base, cells[cell(k * THREADS + thread.index)]);
        base = combine(base, segment_totals[k * RUNS + run]);
    }
    return Prefixes(before, total);
}
