// For `atomic_scatter`: bins of one word, which keep a sum or the largest amount.

const LOCAL_WORDS = 256u;
// 1 to add the amounts, and 0 to keep the largest.
const ADDS = 1u;
// 1 to add the amounts as `f32`, in whichever order threads arrive. There is then no local copy.
const FLOATS = 0u;

struct Params { bins: u32 }
@group(0) @binding(0) var<uniform> params: Params;
// The results, into which the amounts are merged.
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
var<workgroup> local_words: array<atomic<u32>, LOCAL_WORDS>;

// A bin and an amount.
struct Item { f0: u32, f1: u32 }

// ---- Generated code replaces everything above this line. ----

alias Run = Item;

fn combined(a: u32, b: u32) -> u32 {
    if FLOATS == 1u {
        return bitcast<u32>(bitcast<f32>(a) + bitcast<f32>(b));
    }
    return select(max(a, b), a + b, ADDS == 1u);
}

fn merge_globally(bin: u32, amount: u32) {
    if FLOATS == 1u {
        // Takes the bin's sum, puts back a larger one, and goes on with whatever another thread put
        // there meanwhile. So threads that meet combine their amounts, where with compare-and-swap
        // all but one would start again, in time quadratic in their number.
        for (var held = amount; held != 0u;) {
            let sum = combined(held, atomicExchange(&bins[bin], 0u));
            held = atomicExchange(&bins[bin], sum);
        }
        return;
    }
    if ADDS == 1u { atomicAdd(&bins[bin], amount); } else { atomicMax(&bins[bin], amount); }
}

fn merge(run: Run) {
    // The workgroup's copy may lack the last bin.
    if run.f0 >= LOCAL_WORDS {
        merge_globally(run.f0, run.f1);
    } else if ADDS == 1u {
        atomicAdd(&local_words[run.f0], run.f1);
    } else {
        atomicMax(&local_words[run.f0], run.f1);
    }
}

fn extend(run: Run, item: Item, live: bool) -> Run {
    let counts = live & (item.f0 < params.bins);
    let ends_run = counts & (item.f0 != run.f0);
    if ends_run {
        merge(run);
    }
    let merged = combined(select(run.f1, 0u, ends_run), select(0u, item.f1, counts));
    return Run(select(run.f0, item.f0, counts), merged);
}
