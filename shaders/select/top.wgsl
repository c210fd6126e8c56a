// Finds the first few items of a stable sort. Rows are cut into parts, numbered by the first axis,
// and a task is one part of one row.
//
// A thread holds the best of its share in a sorted list, in registers. It first marks which of 32
// items beat the last of that list, and then inserts only those, so that threads in step insert together.

const THREADS = 64u;
// 1 when each thread has a task of its own, and 0 when the workgroup shares one.
const ALONE = 0u;
// The entries of a list: 1, 8, 16 or 32.
const HELD = 32u;
// The axis along the rows.
const LAST = 2u;
// 1 when keys have a high word.
const WIDE = 1u;

struct Params {
    tasks: u32,
    // The items to find, which every part has.
    count: u32,
    // The loads in a part, and how many of the first parts have one more.
    part_loads: u32,
    longer_parts: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 3>;
// The low and the high word of the key come first.
struct Item { f0: u32, f1: u32 }
alias Pack = array<Item, 4>;

// The index at which the nth task starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// The items that start at an index, and how many of them lie within the row.
fn load(at: Index) -> Pack { return Pack(); }
fn load_lanes(at: Index) -> u32 { return 4u; }
// `load1` and `store` move one item, the first of the pack.
fn load1(at: Index) -> Pack { return Pack(); }
fn store(at: Index, pack: Pack) {}

// ---- Generated code replaces everything above this line. ----

const TEAM = select(THREADS, 1u, ALONE == 1u);
// The loads whose items one word marks.
const MARKED = 8u;
const VACANT = ~0u;

// An entry is a position in the row, and the low and the high word of a key.
var<private> list: array<vec3u, HELD>;
// For each word of an entry, that word of each of the team's results.
var<workgroup> winners: array<array<atomic<u32>, HELD>, 3>;

// A thread meets its items in their order, so an earlier one wins a tie.
fn beats(item: Item, entry: vec3u) -> bool {
    var below = item.f0 < entry.y;
    if WIDE == 1u { below = select(item.f1 < entry.z, below, item.f1 == entry.z); }
    return below | (entry.x == VACANT);
}

// If the item beats the nth entry, puts `carried` there and returns that entry.
fn displace(item: Item, carried: vec3u, n: u32) -> vec3u {
    let entry = list[n];
    let moves = beats(item, entry);
    list[n] = select(entry, carried, moves);
    return select(carried, entry, moves);
}

// The steps are written out, since as a loop they might use up a thread's iterations.
fn displace_four(item: Item, carried: vec3u, n: u32) -> vec3u {
    let halfway = displace(item, displace(item, carried, n), n + 1u);
    return displace(item, displace(item, halfway, n + 2u), n + 3u);
}

fn displace_eight(item: Item, carried: vec3u, n: u32) -> vec3u {
    return displace_four(item, displace_four(item, carried, n), n + 4u);
}

fn insert(item: Item, position: u32) {
    let entry = vec3u(position, item.f0, item.f1);
    if HELD == 1u { displace(item, entry, 0u); }
    if HELD == 8u { displace_eight(item, entry, 0u); }
    if HELD == 16u { displace_eight(item, displace_eight(item, entry, 0u), 8u); }
    if HELD == 32u {
        let halfway = displace_eight(item, displace_eight(item, entry, 0u), 8u);
        displace_eight(item, displace_eight(item, halfway, 16u), 24u);
    }
}

fn remove_first() {
    for (var n = 1u; n < HELD; n++) {
        list[n - 1u] = list[n];
    }
    list[HELD - 1u] = vec3u(VACANT);
}

fn along(outer: Index, position: u32) -> Index {
    var at = outer;
    at[LAST] = position;
    return at;
}

// Inserts the items of every TEAMth load, from `first` to `end`.
fn fill_list(outer: Index, first: u32, end: u32) {
    for (var n = 0u; n < HELD; n++) {
        list[n] = vec3u(VACANT);
    }
    for (var start = first; start < end; start += MARKED * TEAM) {
        let last = list[HELD - 1u];
        var marks = 0u;
        var shift = 0u;
        for (var n = start; n < min(start + MARKED * TEAM, end); n += TEAM) {
            let at = along(outer, 4u * n);
            let pack = load(at);
            let wins = vec4(beats(pack[0], last), beats(pack[1], last), beats(pack[2], last), beats(pack[3], last));
            let bits = select(vec4u(), vec4u(1u, 2u, 4u, 8u), wins);
            marks |= ((bits.x | bits.y | bits.z | bits.w) & (15u >> (4u - load_lanes(at)))) << shift;
            shift += 4u;
        }
        for (; marks != 0u; marks &= marks - 1u) {
            let bit = firstTrailingBit(marks);
            let position = 4u * (start + bit / 4u * TEAM) + bit % 4u;
            insert(load1(along(outer, position))[0], position);
        }
    }
}

// One step of finding the team's least first entry, a word at a time: whether this thread `leads` so
// far, and has the least `word` among the threads that do.
fn still_leads(leads: bool, word: u32, rank: u32) -> bool {
    if leads {
        atomicMin(&winners[word][rank], list[0][word]);
    }
    workgroupBarrier();
    return leads & (atomicLoad(&winners[word][rank]) == list[0][word]);
}

// Merges the team's lists into `winners`.
fn merge_lists(thread: u32) {
    for (var n = thread; n < 3u * HELD; n += THREADS) {
        atomicStore(&winners[n / HELD][n % HELD], VACANT);
    }
    workgroupBarrier();
    for (var rank = 0u; rank < params.count; rank++) {
        var leads = true;
        if WIDE == 1u { leads = still_leads(leads, 2u, rank); }
        if still_leads(still_leads(leads, 1u, rank), 0u, rank) {
            remove_first();
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let task = (group.y * grid.x + group.x) * (THREADS / TEAM) + thread / TEAM;
    // A team with no task still has to reach the barriers.
    let busy = task < params.tasks;
    let outer = seek_outer(task);
    let part = outer[0];
    let first = part * params.part_loads + min(part, params.longer_parts);
    let end = first + params.part_loads + u32(part < params.longer_parts);
    fill_list(outer, first + thread % TEAM, select(0u, end, busy));

    if ALONE == 0u { merge_lists(thread); }
    for (var rank = thread % TEAM; busy & (rank < params.count); rank += TEAM) {
        var position = list[0].x;
        if ALONE == 0u { position = atomicLoad(&winners[0][rank]); }
        if ALONE == 1u { remove_first(); }
        store(along(outer, rank), load1(along(outer, position)));
    }
}
