// Combines one item from each member of a team, by a tree in workgroup memory.

const THREADS = 64u;
const TEAM = 8u;

struct Item { f0: f32 }
fn combine(item: Item, other: Item) -> Item { return item; }

// ---- Generated code replaces everything above this line. ----

struct Thread { @builtin(local_invocation_index) index: u32 }

var<workgroup> tree: array<Item, THREADS>;

// Members are `spacing` threads apart. Member 0 gets the team's result.
fn combine_team(item: Item, thread: Thread, member: u32, spacing: u32) -> Item {
    var total = item;
    for (var half = TEAM / 2u; half > 0u; half /= 2u) {
        // The upper half hands over and the lower half takes, so no step writes what the step
        // before it reads.
        if member >= half && member < 2u * half {
            tree[thread.index] = total;
        }
        workgroupBarrier();
        if member < half {
            total = combine(total, tree[thread.index + half * spacing]);
        }
    }
    if TEAM > 1u {
        // The next call writes where the last step has just read.
        workgroupBarrier();
    }
    return total;
}
