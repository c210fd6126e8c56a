// Hands a result that only member 0 has to the whole of its team, whose members are neighbours.

const THREADS = 64u;
const TEAM = 8u;

struct Item { f0: f32 }
struct Thread { @builtin(local_invocation_index) index: u32 }

// ---- Generated code replaces everything above this line. ----

var<workgroup> team_totals: array<Item, select(THREADS / TEAM, 1u, TEAM == 1u)>;

// The barriers in `combine_team` keep one broadcast from overtaking the reads of the last, and the
// barrier here does the same for the tree.
fn broadcast_total(total: Item, thread: Thread) -> Item {
    if TEAM == 1u {
        return total;
    }
    if thread.index % TEAM == 0u {
        team_totals[thread.index / TEAM] = total;
    }
    workgroupBarrier();
    return team_totals[thread.index / TEAM];
}
