// The last launch of a radix pass in tiles: a workgroup moves the items of a task; see radix.wgsl.
// It orders a tile at a time in workgroup memory, so that neighbouring threads store side by side.
//
// Threads rank their items in teams, each of which takes a run of the tile. A `rank_` file says how.

// The items of each thread in a tile: at least 8.
const KEYS = 8u;
// The axis along the rows.
const LAST = 2u;
// 1 when the item's own fields are words, which pass through the tile. Wider ones are loaded again.
const IN_WORDS = 1u;
// 1 when there are two such words.
const PAIRS = 1u;

struct Params {
    rows: u32,
    parts: u32,
    // The items in a row, and in a part, which is whole tiles.
    len: u32,
    part_len: u32,
}
@group(0) @binding(0) var<uniform> params: Params;
// For each task, the count of each digit in its own and the earlier parts of its row.
@group(0) @binding(1) var<storage, read_write> counts: array<u32>;

alias Index = array<u32, 3>;
struct Item { f0: u32, f1: u32, f2: u32, f3: u32 }
alias Pack = array<Item, 4>;

// The index at which the nth task starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// One item, the first of the pack.
fn load(at: Index) -> Pack { return Pack(); }

// From radix.wgsl.
const DIGITS = 256u;
fn digit_of(item: Item) -> u32 { return 0u; }
fn store_at(outer: Index, place: u32, item: Item) {}

// From a `rank_` file.
struct Thread { @builtin(local_invocation_index) index: u32 }
// The threads of a team have consecutive numbers.
fn number_of(thread: Thread) -> u32 { return thread.index; }
fn team_size(thread: Thread) -> u32 { return 32u; }
// The turns of the loop in `rank`, as a uniform value.
fn turns_of(thread: Thread) -> u32 { return 1u; }
// Counts `digits` in `tallies`, which each thread has just cleared for one digit. Sets `slots` to the
// count that each item found there. `rank` may overwrite the tile, and ends with a barrier.
fn rank(thread: Thread, turns: u32) {}
// The sum of the values of all threads with lower numbers. A barrier must separate two calls.
fn sum_before(thread: Thread, value: u32) -> u32 { return 0u; }

// ---- Generated code replaces everything above this line. ----

// One thread for each digit.
const THREADS = DIGITS;
const TILE = THREADS * KEYS;
// Teams count in bands of this many threads, so that small teams need no more memory.
const BAND = 32u;
const BAND_PAIRS = THREADS / BAND / 2u;

// For each band and digit, 16 bits: a count, and then the slot of the first such item.
var<workgroup> tallies: array<array<atomic<u32>, DIGITS>, BAND_PAIRS>;
// For each digit, how far its items' places in the row lie past their slots in the tile.
var<workgroup> offsets: array<u32, DIGITS>;
var<workgroup> tile: array<atomic<u32>, TILE>;

// For each of the thread's items, its digit, and its slot in the ordered tile.
var<private> digits: array<u32, KEYS>;
var<private> slots: array<u32, KEYS>;

// The band of the thread's team.
fn band_of(thread: Thread) -> u32 {
    return (number_of(thread) & ~(team_size(thread) - 1u)) / BAND;
}

fn tally_of(band: u32, digit: u32) -> u32 {
    return (atomicLoad(&tallies[band / 2u][digit]) >> (band % 2u * 16u)) & 0xffffu;
}

// Returns the earlier tally.
fn add_to_tally(band: u32, digit: u32, count: u32) -> u32 {
    let shift = band % 2u * 16u;
    return (atomicAdd(&tallies[band / 2u][digit], count << shift) >> shift) & 0xffffu;
}

// Where the thread's kth item lies in the tile before it is ordered.
fn source_of(thread: Thread, k: u32) -> u32 {
    let member = number_of(thread) & (team_size(thread) - 1u);
    return (number_of(thread) - member) * KEYS + k * team_size(thread) + member;
}

// Turns the counts of the thread's digit into slots. Given the place in the row of the digit's first
// item in this tile, returns the place of its first item in the next tile.
fn place_digit(thread: Thread, place: u32) -> u32 {
    let digit = number_of(thread);
    var before: array<u32, BAND_PAIRS>;
    var total = 0u;
    for (var n = 0u; n < BAND_PAIRS; n++) {
        let pair = atomicLoad(&tallies[n][digit]);
        before[n] = total * 0x10001u + (pair << 16u);
        total += (pair & 0xffffu) + (pair >> 16u);
    }
    let first = sum_before(thread, total);
    for (var n = 0u; n < BAND_PAIRS; n++) {
        atomicStore(&tallies[n][digit], before[n] + first * 0x10001u);
    }
    offsets[digit] = place - first;
    workgroupBarrier();
    return place + total;
}

// Sends a word for each item to the item's slot. Returns the words of the slots that the thread stores.
fn exchange(thread: Thread, words: array<u32, KEYS>) -> array<u32, KEYS> {
    var own = words;
    for (var k = 0u; k < KEYS; k++) {
        atomicStore(&tile[slots[k]], own[k]);
    }
    workgroupBarrier();
    for (var k = 0u; k < KEYS; k++) {
        own[k] = atomicLoad(&tile[k * THREADS + number_of(thread)]);
    }
    return own;
}

fn load_at(outer: Index, position: u32) -> Item {
    var at = outer;
    at[LAST] = position;
    return load(at)[0];
}

// Moves the tile that starts at a position of the row. `place` and the result are as in `place_digit`.
fn move_tile(thread: Thread, turns: u32, outer: Index, start: u32, place: u32) -> u32 {
    let number = number_of(thread);
    var keys: array<u32, KEYS>;
    var values: array<u32, KEYS>;
    for (var k = 0u; k < KEYS; k++) {
        // No load waits behind a branch. Padding repeats the row's last item, and sorts last.
        let position = start + source_of(thread, k);
        let item = load_at(outer, min(position, params.len - 1u));
        digits[k] = select(DIGITS - 1u, digit_of(item), position < params.len);
        if IN_WORDS == 1u { keys[k] = item.f2; }
        if PAIRS == 1u { values[k] = item.f3; }
    }
    for (var n = 0u; n < BAND_PAIRS; n++) {
        atomicStore(&tallies[n][number], 0u);
    }
    rank(thread, turns);
    let next = place_digit(thread, place);

    // An item's tag is its source and its digit.
    var tags: array<u32, KEYS>;
    for (var k = 0u; k < KEYS; k++) {
        slots[k] += tally_of(band_of(thread), digits[k]);
        tags[k] = source_of(thread, k) * DIGITS + digits[k];
    }
    tags = exchange(thread, tags);
    if IN_WORDS == 1u {
        workgroupBarrier();
        keys = exchange(thread, keys);
    }
    if PAIRS == 1u {
        workgroupBarrier();
        values = exchange(thread, values);
    }

    for (var k = 0u; k < KEYS; k++) {
        let slot = k * THREADS + number;
        if start + slot < params.len {
            var item = Item();
            if IN_WORDS == 0u { item = load_at(outer, start + tags[k] / DIGITS); }
            if IN_WORDS == 1u { item.f2 = keys[k]; }
            if PAIRS == 1u { item.f3 = values[k]; }
            store_at(outer, offsets[tags[k] % DIGITS] + slot, item);
        }
    }
    return next;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) grid: vec3u, thread: Thread) {
    let task = group.y * grid.x + group.x;
    if task >= params.rows * params.parts {
        return;
    }
    let part = task / params.rows;
    let column = task % params.rows * DIGITS + number_of(thread);
    let columns = params.rows * DIGITS;
    var place = sum_before(thread, counts[(params.parts - 1u) * columns + column]);
    if part > 0u {
        place += counts[(part - 1u) * columns + column];
    }

    let turns = turns_of(thread);
    let outer = seek_outer(task);
    let end = min((part + 1u) * params.part_len, params.len);
    for (var start = part * params.part_len; start < end; start += TILE) {
        place = move_tile(thread, turns, outer, start, place);
    }
}
