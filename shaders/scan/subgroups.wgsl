// Scans the totals of a tile's packs: by shuffles within each run, which is a subgroup or an aligned
// part of one, and then across runs with one barrier.

const THREADS = 256u;
const TEAM = 64u;
const PACKS = 4u;

struct Item { f0: f32 }
alias PerPack = array<Item, PACKS>;
struct Prefixes { before: PerPack, total: Item }

fn combine(item: Item, other: Item) -> Item { return item; }
fn identity() -> Item { return Item(); }
// The item of the thread whose number in the subgroup differs by these bits.
fn shuffle(item: Item, bits: u32) -> Item { return item; }

// ---- Generated code replaces everything above this line. ----

struct Thread {
    @builtin(local_invocation_index) index: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) lanes: u32,
    @builtin(subgroup_id) subgroup: u32,
}

// A run has at least four threads. Tiles take the two halves in turn, so that no barrier need keep
// a tile's writes from the reads of the tile before.
var<workgroup> run_totals: array<array<Item, THREADS / 4u>, 2>;
var<private> turn: u32;

fn thread_rank(thread: Thread) -> u32 { return thread.subgroup * thread.lanes + thread.lane; }
fn run_width(thread: Thread) -> u32 { return min(thread.lanes, TEAM); }

fn scan_team(items: PerPack, thread: Thread) -> Prefixes {
    let width = run_width(thread);
    var totals = items;
    var before: PerPack;
    for (var k = 0u; k < PACKS; k++) {
        before[k] = identity();
    }
    // A butterfly: each step joins two blocks of lanes, and all their lanes learn the joint total.
    for (var bits = 1u; bits < width; bits *= 2u) {
        for (var k = 0u; k < PACKS; k++) {
            let other = shuffle(totals[k], bits);
            // A branch that only moves values compiles to selects.
            let extended = combine(other, before[k]);
            var low = totals[k];
            var high = other;
            if (thread.lane & bits) != 0u {
                low = other;
                high = totals[k];
                before[k] = extended;
            }
            totals[k] = combine(low, high);
        }
    }
    var run_total = totals[0];
    for (var k = 1u; k < PACKS; k++) {
        before[k] = combine(run_total, before[k]);
        run_total = combine(run_total, totals[k]);
    }

    let shift = firstTrailingBit(width);
    let run = thread_rank(thread) >> shift;
    let runs = TEAM >> shift;
    turn ^= 1u;
    if (thread.lane & (width - 1u)) == 0u {
        run_totals[turn][run] = run_total;
    }
    workgroupBarrier();
    var base = identity();
    var total = identity();
    for (var n = 0u; n < runs; n++) {
        let other = (run & ~(runs - 1u)) + n;
        if other == run {
            base = total;
        }
        total = combine(total, run_totals[turn][other]);
    }
    for (var k = 0u; k < PACKS; k++) {
        before[k] = combine(base, before[k]);
    }
    return Prefixes(before, total);
}
