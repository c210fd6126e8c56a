// Ranks the items of radix_move.wgsl, which documents these functions, with no subgroups. A team is
// a band, and finds the threads with equal digits by a mask in workgroup memory, of a bit for each.

struct Params { part_len: u32 }
@group(0) @binding(0) var<uniform> params: Params;

// From radix_move.wgsl.
const KEYS = 8u;
const DIGITS = 256u;
const THREADS = 256u;
const BAND = 32u;
var<workgroup> tile: array<atomic<u32>, THREADS * KEYS>;
var<private> digits: array<u32, KEYS>;
var<private> slots: array<u32, KEYS>;
fn band_of(thread: Thread) -> u32 { return 0u; }
fn tally_of(band: u32, digit: u32) -> u32 { return 0u; }
fn add_to_tally(band: u32, digit: u32, count: u32) -> u32 { return 0u; }

// ---- Generated code replaces everything above this line. ----

struct Thread {
    @builtin(local_invocation_index) index: u32,
}

// `sum_before` takes the threads as a square with this side.
const SIDE = 16u;

var<workgroup> terms: array<u32, THREADS>;
var<workgroup> partials: array<u32, SIDE>;

fn number_of(thread: Thread) -> u32 {
    return thread.index;
}

fn team_size(thread: Thread) -> u32 {
    return BAND;
}

fn sum_before(thread: Thread, value: u32) -> u32 {
    let row = thread.index / SIDE;
    terms[thread.index] = value;
    workgroupBarrier();
    var sum = 0u;
    for (var n = row * SIDE; n < thread.index; n++) {
        sum += terms[n];
    }
    if thread.index % SIDE == SIDE - 1u {
        partials[row] = sum + value;
    }
    workgroupBarrier();
    for (var n = 0u; n < row; n++) {
        sum += partials[n];
    }
    return sum;
}

// A turn for each item. The parameter is always the larger, and keeps a compiler from unrolling the
// turns, since a software driver compiles each barrier slowly.
fn turns_of(thread: Thread) -> u32 {
    return min(KEYS, params.part_len);
}

fn rank(thread: Thread, turns: u32) {
    // The tile holds a mask for each band and digit. No other thread has read these since the last barrier.
    for (var band = 0u; band < THREADS / BAND; band++) {
        atomicStore(&tile[band * DIGITS + thread.index], 0u);
    }
    workgroupBarrier();

    let band = band_of(thread);
    let own = 1u << (thread.index % BAND);
    for (var turn = 0u; turn < turns; turn++) {
        let digit = digits[0];
        let mask = band * DIGITS + digit;
        atomicOr(&tile[mask], own);
        workgroupBarrier();
        let peers = atomicLoad(&tile[mask]);
        let earlier = peers & (own - 1u);
        let slot = tally_of(band, digit) + countOneBits(earlier);
        workgroupBarrier();
        // Each thread clears its own bit, so the next item's bits need not wait.
        atomicAnd(&tile[mask], ~own);
        if earlier == 0u {
            add_to_tally(band, digit, countOneBits(peers));
        }
        // The items rotate, because a computed index would take them out of registers.
        for (var k = 1u; k < KEYS; k++) {
            digits[k - 1u] = digits[k];
            slots[k - 1u] = slots[k];
        }
        digits[KEYS - 1u] = digit;
        slots[KEYS - 1u] = slot;
    }
    workgroupBarrier();
}
