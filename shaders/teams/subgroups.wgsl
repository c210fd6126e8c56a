// Combines one item from each thread of a workgroup: first within subgroups, then across them.
// The team must be the whole workgroup, because nothing says which threads share a subgroup.

const THREADS = 256u;

struct Item { f0: f32 }
fn combine(item: Item, other: Item) -> Item { return item; }
// The item of the thread whose number in the subgroup differs by these bits.
fn shuffle(item: Item, bits: u32) -> Item { return item; }

// ---- Generated code replaces everything above this line. ----

struct Thread {
    @builtin(local_invocation_index) index: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) lanes: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(num_subgroups) subgroups: u32,
}

// A subgroup has at least four threads.
var<workgroup> partials: array<Item, THREADS / 4u>;

// Member 0 gets the team's result.
fn combine_team(item: Item, thread: Thread, member: u32, spacing: u32) -> Item {
    var total = item;
    for (var bits = 1u; bits < thread.lanes; bits *= 2u) {
        total = combine(total, shuffle(total, bits));
    }
    if thread.lane == 0u {
        partials[thread.subgroup] = total;
    }
    workgroupBarrier();
    if member == 0u {
        total = partials[0];
        for (var n = 1u; n < thread.subgroups; n++) {
            total = combine(total, partials[n]);
        }
    }
    // The next call writes what has just been read.
    workgroupBarrier();
    return total;
}
