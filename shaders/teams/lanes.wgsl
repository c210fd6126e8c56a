// Combines one item from each thread of a workgroup that is exactly one subgroup. There is no
// barrier, with which a software driver would keep every variable of the kernel in memory.

const TEAM = 8u;

struct Item { f0: f32 }

// From butterfly.wgsl.
fn butterfly(item: Item, lane: u32, count: u32) -> Item { return item; }

// ---- Generated code replaces everything above this line. ----

struct Thread {
    @builtin(local_invocation_index) index: u32,
    @builtin(subgroup_invocation_id) lane: u32,
}

fn thread_number(thread: Thread) -> u32 { return thread.index; }

// Every member gets the team's result.
fn combine_team(item: Item, thread: Thread, member: u32, spacing: u32) -> Item {
    return butterfly(item, thread.lane, TEAM);
}

fn broadcast_total(total: Item, thread: Thread) -> Item { return total; }
