// Scans one tile of a row, which a team of threads holds in its registers, PACKS packs each.
//
// A team is made of runs of neighbouring threads. Each run has one stretch of the tile, and its
// threads take the packs of that stretch in turn, so that their loads and stores are coalesced.

// Threads in a team: a power of two, and at least 4.
const TEAM = 64u;
const PACKS = 4u;
// 1 when a result leaves out its own item.
const EXCLUSIVE = 0u;

alias Index = array<u32, 3>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;
struct Thread { @builtin(local_invocation_index) index: u32 }

// The index of the nth load along the row.
fn seek_inner(outer: Index, n: u32) -> Index { return outer; }
// The items that start at an index. Items past the end of the row mean nothing.
fn load(at: Index) -> Pack { return Pack(); }
// An associative operator, and its neutral item.
fn combine(item: Item, other: Item) -> Item { return item; }
fn identity() -> Item { return Item(); }
// Finishes and writes results.
fn store(at: Index, pack: Pack) {}

// A thread's number in its workgroup, in the order of runs and teams, and the threads in a run.
fn thread_rank(thread: Thread) -> u32 { return thread.index; }
fn run_width(thread: Thread) -> u32 { return 4u; }
// Scans the totals of a tile's packs. The whole workgroup must call this together.
fn scan_team(totals: PerPack, thread: Thread) -> Prefixes { return Prefixes(); }

// ---- Generated code replaces everything above this line. ----

alias PerPack = array<Item, PACKS>;

// What a tile holds before each of one thread's packs, and in all.
struct Prefixes { before: PerPack, total: Item }

// One thread's share of a tile. Each pack has been scanned by itself. FXC refuses a computed index
// into an array inside a struct, so loops work on local arrays.
struct Tile { packs: array<Pack, PACKS>, prefixes: Prefixes }

// Which load along the row is a thread's kth pack of the nth tile.
fn pack_number(n: u32, k: u32, thread: Thread) -> u32 {
    let member = thread_rank(thread) % TEAM;
    let lane = member & (run_width(thread) - 1u);
    return (n * TEAM + member - lane) * PACKS + k * run_width(thread) + lane;
}

// Loads and scans the nth tile of a row of `end` loads.
fn scan_tile(outer: Index, n: u32, end: u32, thread: Thread) -> Tile {
    var packs: array<Pack, PACKS>;
    // No load waits for a sum, so that all are in flight together.
    for (var k = 0u; k < PACKS; k++) {
        let number = pack_number(n, k, thread);
        packs[k] = Pack(identity(), identity(), identity(), identity());
        if number < end {
            packs[k] = load(seek_inner(outer, number));
        }
    }
    var totals: PerPack;
    for (var k = 0u; k < PACKS; k++) {
        let pack = packs[k];
        let two = combine(pack[0], pack[1]);
        let three = combine(two, pack[2]);
        totals[k] = combine(three, pack[3]);
        packs[k] = Pack(pack[0], two, three, totals[k]);
    }
    return Tile(packs, scan_team(totals, thread));
}

// Stores the results of the nth tile, given what the row holds before that tile.
fn store_tile(outer: Index, n: u32, end: u32, thread: Thread, scanned: Tile, carry: Item) {
    var packs = scanned.packs;
    var before = scanned.prefixes.before;
    for (var k = 0u; k < PACKS; k++) {
        let pack = packs[k];
        let base = combine(carry, before[k]);
        let a = combine(base, pack[0]);
        let b = combine(base, pack[1]);
        let c = combine(base, pack[2]);
        var results = Pack(base, a, b, c);
        if EXCLUSIVE == 0u {
            results = Pack(a, b, c, combine(base, pack[3]));
        }
        let number = pack_number(n, k, thread);
        if number < end {
            store(seek_inner(outer, number), results);
        }
    }
}
