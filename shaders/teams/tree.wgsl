// Combines one item from each member of a team, by a tree in workgroup memory.

const THREADS = 64u;
const TEAM = 8u;
// The items that one thread combines in a step of the tree: a power of two.
const FAN_IN = 2u;
// 0 when a task has four results, so that one call directly follows another.
const ALONG_ROWS = 1u;

struct Item { f0: f32 }
fn combine(item: Item, other: Item) -> Item { return item; }

// ---- Generated code replaces everything above this line. ----

struct Thread { @builtin(local_invocation_index) index: u32 }

fn thread_number(thread: Thread) -> u32 { return thread.index; }

var<workgroup> tree: array<Item, THREADS>;

// Members are `spacing` threads apart. Member 0 gets the team's result.
fn combine_team(item: Item, thread: Thread, member: u32, spacing: u32) -> Item {
    var total = item;
    for (var size = TEAM; size > 1u; size /= FAN_IN) {
        // The first members take and the others hand over, so no step writes what the step before
        // it reads.
        let takers = max(size / FAN_IN, 1u);
        if member >= takers && member < size {
            tree[thread.index] = total;
        }
        workgroupBarrier();
        for (var n = 1u; n < FAN_IN; n++) {
            if member < takers && n < size {
                total = combine(total, tree[thread.index + n * takers * spacing]);
            }
        }
    }
    if ALONG_ROWS == 0u && TEAM > 1u {
        // The next call writes where the last step has just read.
        workgroupBarrier();
    }
    return total;
}
