// Combines one item from each member of a team of neighbours: first within subgroups, and then, if
// the team spans several, through one exchange in workgroup memory.

const THREADS = 256u;
const TEAM = 64u;
// The fewest threads that a subgroup of the device may have.
const LEAST_LANES = 4u;

struct Item { f0: f32 }
fn combine(item: Item, other: Item) -> Item { return item; }

// From butterfly.wgsl.
fn butterfly(item: Item, lane: u32, count: u32) -> Item { return item; }

// ---- Generated code replaces everything above this line. ----

struct Thread {
    @builtin(local_invocation_index) index: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) lanes: u32,
    @builtin(subgroup_id) subgroup: u32,
}

// Nothing says which values of `index` share a subgroup, so teams are made from this number.
fn thread_number(thread: Thread) -> u32 { return thread.subgroup * thread.lanes + thread.lane; }

const MOST_SUBGROUPS = THREADS / LEAST_LANES;

// Exchanges use the two halves in turn, so none writes what the one before it may still be reading.
var<workgroup> partials: array<Item, 2u * MOST_SUBGROUPS>;
var<private> half_start: u32;

// Every member gets the team's result.
fn combine_team(item: Item, thread: Thread, member: u32, spacing: u32) -> Item {
    var total = butterfly(item, thread.lane, min(TEAM, thread.lanes));
    // A browser allows a barrier under a constant condition, and not under one on `thread`.
    if TEAM > LEAST_LANES {
        if thread.lane == 0u {
            partials[half_start + thread.subgroup] = total;
        }
        workgroupBarrier();
        let count = TEAM / thread.lanes;
        if count > 1u {
            let own = half_start + thread.subgroup / count * count + thread.lane % count;
            total = partials[own];
            for (var n = thread.lanes; n < count; n += thread.lanes) {
                total = combine(total, partials[own + n]);
            }
            total = butterfly(total, thread.lane, min(count, thread.lanes));
        }
        half_start ^= MOST_SUBGROUPS;
    }
    return total;
}

fn broadcast_total(total: Item, thread: Thread) -> Item { return total; }
