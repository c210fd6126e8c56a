// Ranks the items of radix_move.wgsl, which documents these functions. A team is a subgroup, and
// finds the threads with equal digits by a ballot on each bit.

// From radix_move.wgsl.
const KEYS = 8u;
const THREADS = 256u;
const BAND = 32u;
var<private> digits: array<u32, KEYS>;
var<private> slots: array<u32, KEYS>;
fn band_of(thread: Thread) -> u32 { return 0u; }
fn add_to_tally(band: u32, digit: u32, count: u32) -> u32 { return 0u; }

// ---- Generated code replaces everything above this line. ----

struct Thread {
    @builtin(local_invocation_index) index: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) lanes: u32,
    @builtin(subgroup_id) subgroup: u32,
}

// A subgroup has at least four threads.
var<workgroup> partials: array<u32, THREADS / 4u>;
// The count of turns passes through here, because a barrier needs a loop that is known to be uniform.
var<workgroup> band_teams: u32;

fn number_of(thread: Thread) -> u32 {
    return thread.subgroup * thread.lanes + thread.lane;
}

fn team_size(thread: Thread) -> u32 {
    return thread.lanes;
}

fn sum_before(thread: Thread, value: u32) -> u32 {
    var sum = subgroupExclusiveAdd(value);
    if thread.lane == thread.lanes - 1u {
        partials[thread.subgroup] = sum + value;
    }
    workgroupBarrier();
    for (var n = 0u; n < thread.subgroup; n++) {
        sum += partials[n];
    }
    return sum;
}

// For each item, the set of the lanes that have its digit. The loop over the items is the inner one,
// which a compiler unrolls soon enough to keep the arrays in registers.
fn find_peers() -> array<vec4u, KEYS> {
    var peers: array<vec4u, KEYS>;
    let all_lanes = subgroupBallot(true);
    for (var k = 0u; k < KEYS; k++) {
        peers[k] = all_lanes;
    }
    for (var bit = 0u; bit < 8u; bit++) {
        for (var k = 0u; k < KEYS; k++) {
            let is_set = (digits[k] & (1u << bit)) != 0u;
            peers[k] &= subgroupBallot(is_set) ^ vec4u(select(~0u, 0u, is_set));
        }
    }
    return peers;
}

fn count_lanes(lanes: vec4u) -> u32 {
    return dot(countOneBits(lanes), vec4u(1u));
}

fn turns_of(thread: Thread) -> u32 {
    if thread.index == 0u {
        band_teams = max(BAND / thread.lanes, 1u);
    }
    return workgroupUniformLoad(&band_teams);
}

fn rank(thread: Thread, turns: u32) {
    const FIRST_LANES = vec4u(0u, 32u, 64u, 96u);
    let in_word = vec4u((1u << (thread.lane % 32u)) - 1u);
    let reached = select(vec4u(), in_word, vec4u(thread.lane) >= FIRST_LANES);
    let earlier = select(reached, vec4u(~0u), vec4u(thread.lane) >= FIRST_LANES + 32u);

    // The first of some peers tallies them all. For each item: that lane, and above it their count.
    var peers = find_peers();
    var leaders: array<u32, KEYS>;
    for (var k = 0u; k < KEYS; k++) {
        let firsts = firstTrailingBit(peers[k]) | FIRST_LANES;
        slots[k] = count_lanes(peers[k] & earlier);
        let leader = min(min(firsts.x, firsts.y), min(firsts.z, firsts.w));
        leaders[k] = leader | (count_lanes(peers[k]) << 8u);
    }
    workgroupBarrier();

    // The subgroups of a band take turns, in their order.
    for (var turn = 0u; turn < turns; turn++) {
        for (var k = 0u; k < KEYS; k++) {
            let leader = leaders[k] & 0xffu;
            var before = 0u;
            if ((thread.subgroup & (turns - 1u)) == turn) & (thread.lane == leader) {
                before = add_to_tally(band_of(thread), digits[k], leaders[k] >> 8u);
            }
            // No lane passes the shuffle before the tally is made, so the next item finds it.
            slots[k] += subgroupShuffle(before, leader);
        }
        workgroupBarrier();
    }
}
