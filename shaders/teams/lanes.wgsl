// Combines one item from each thread of a workgroup that is exactly one subgroup. There is no
// barrier, with which a software driver would keep every variable of the kernel in memory.

const TEAM = 8u;

struct Item { f0: f32 }
fn combine(item: Item, other: Item) -> Item { return item; }
// The item of the thread whose number in the subgroup differs by these bits.
fn shuffle(item: Item, bits: u32) -> Item { return item; }

// ---- Generated code replaces everything above this line. ----

struct Thread {
    @builtin(local_invocation_index) index: u32,
    @builtin(subgroup_invocation_id) lane: u32,
}

// Every member gets the team's result. The two threads of a pair combine their items in the same
// order, so that they round alike.
fn combine_team(item: Item, thread: Thread, member: u32, spacing: u32) -> Item {
    var total = item;
    for (var bits = 1u; bits < TEAM; bits *= 2u) {
        let other = shuffle(total, bits);
        var low = total;
        var high = other;
        if (thread.lane & bits) != 0u {
            low = other;
            high = total;
        }
        total = combine(low, high);
    }
    return total;
}

fn announce(total: Item, thread: Thread) -> Item { return total; }
