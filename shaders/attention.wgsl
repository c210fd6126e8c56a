// softmax(q · k * scale + bias) @ v, with no scores in memory. A thread holds a few queries, and walks
// along the keys with a running maximum, total weight and weighted sum for each.
//
// A team's threads have neighbouring queries, so they all load the same key and value, which a software
// driver then loads once. Loops up to a constant are unrolled as text.

const THREADS = 8u;
// Threads in a team: the whole workgroup, or 1.
const TEAM = 8u;
// The queries of one thread, and the packs in a query and in a value.
const QUERIES = 4u;
const FEATURE_PACKS = 16u;
const COLUMN_PACKS = 16u;
// The axis of the queries. Those of the keys and of the features follow, and the first numbers the parts.
const QUERY = 1u;
// 1 when the keys are cut into parts, which a reduction then merges.
const IN_PARTS = 0u;
// 1 when a query whose scores are all -∞ gives zeros instead of NaN.
const GUARDED = 1u;

struct Params {
    // The teams in all, and those for the queries that share their keys.
    tasks: u32,
    blocks: u32,
    queries: u32,
    keys: u32,
    // The keys in one part.
    part: u32,
    features: u32,
    columns: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 4>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;

fn seek_outer(n: u32) -> Index { return Index(); }
// Four features of a query, a key and a value; the scales and the biases of a query for four keys.
fn load(at: Index) -> Pack { return Pack(); }
fn load1(at: Index) -> Pack { return Pack(); }
fn load2(at: Index) -> Pack { return Pack(); }
fn load3(at: Index) -> Pack { return Pack(); }
fn load4(at: Index) -> Pack { return Pack(); }
fn store(at: Index, pack: Pack) {}

// From functions/.
const LANES = vec4u(0u, 1u, 2u, 3u);
fn lowest_f32() -> f32 { return 0.0; }
fn iszero_f32(x: f32) -> bool { return x == 0.0; }
fn exp_f32(x: f32) -> f32 { return exp(x); }
fn divide_f32(a: f32, b: f32) -> f32 { return a / b; }

// ---- Generated code replaces everything above this line. ----

// The running maximum starts finite, so that a stretch of masked keys gives no ∞ - ∞.
const LEAST_MAXIMUM = -0x1.fffffep127f;

fn vector_of(pack: Pack) -> vec4f { return vec4f(pack[0].f0, pack[1].f0, pack[2].f0, pack[3].f0); }
fn pack_of(x: vec4f) -> Pack { return Pack(Item(x.x), Item(x.y), Item(x.z), Item(x.w)); }
fn sum_of(x: vec4f) -> f32 { return (x.x + x.y) + (x.z + x.w); }

// A query past the end repeats the last one.
fn index_of(stack: Index, query: u32, key: u32, feature: u32) -> Index {
    var at = stack;
    at[QUERY] = min(query, params.queries - 1u);
    at[QUERY + 1u] = key;
    at[QUERY + 2u] = feature;
    return at;
}

// The scores for a query's products with four keys, of which the first `count` exist.
fn scores_of(products: vec4f, at: Index, count: u32) -> vec4f {
    let scale = vector_of(load3(at));
    let scaled = select(products * scale, vec4f(), scale == vec4f());
    return select(vec4f(lowest_f32()), scaled + vector_of(load4(at)), LANES < vec4u(count));
}

alias Features = array<array<vec4f, FEATURE_PACKS>, QUERIES>;
alias Sums = array<array<vec4f, COLUMN_PACKS>, QUERIES>;
alias Numbers = array<f32, QUERIES>;

// `load_queries` and `store_results` loop, so that there is one copy of each hook.
fn load_queries(stack: Index, first: u32) -> Features {
    var features: Features;
    for (var query = first; query < min(first + QUERIES, params.queries); query++) {
        for (var feature = 0u; feature < params.features; feature += 4u) {
            features[query - first][feature / 4u] = vector_of(load(index_of(stack, query, 0u, feature)));
        }
    }
    return features;
}

fn store_results(stack: Index, first: u32, maxima: Numbers, totals: Numbers, sums: Sums) {
    for (var query = first; query < min(first + QUERIES, params.queries); query++) {
        let total = totals[query - first];
        for (var column = 0u; column < params.columns; column += 4u) {
            var x = sums[query - first][column / 4u];
            if IN_PARTS == 0u {
                x = vec4f(divide_f32(x.x, total), divide_f32(x.y, total), divide_f32(x.z, total), divide_f32(x.w, total));
                // Any finite score makes the total at least 1.
                if GUARDED == 1u { x = select(x, vec4f(), iszero_f32(total)); }
            }
            store(index_of(stack, query, 0u, column), pack_of(x));
        }
        if IN_PARTS == 1u {
            store(index_of(stack, query, 0u, params.columns), pack_of(vec4f(maxima[query - first], total, 0.0, 0.0)));
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let task = (group.y * grid.x + group.x) * (THREADS / TEAM) + select(thread, 0u, TEAM == THREADS);
    if task >= params.tasks {
        return;
    }
    let stack = seek_outer(task / params.blocks);
    let query = (task % params.blocks * TEAM + thread % TEAM) * QUERIES;

    let features = load_queries(stack, query);
    var sums: Sums;
    var most: Numbers;
    var total: Numbers;
    for (var q = 0u; q < QUERIES; q++) { most[q] = LEAST_MAXIMUM; }

    let end = min((stack[0] + 1u) * params.part, params.keys);
    for (var first = stack[0] * params.part; first < end; first += 4u) {
        let count = min(end - first, 4u);

        var weights = array<vec4f, QUERIES>();
        for (var key = 0u; key < count; key++) {
            var products = array<vec4f, QUERIES>();
            for (var n = 0u; n < FEATURE_PACKS; n++) {
                let theirs = vector_of(load1(index_of(stack, 0u, first + key, 4u * n)));
                for (var q = 0u; q < QUERIES; q++) { products[q] = fma(features[q][n], theirs, products[q]); }
            }
            for (var q = 0u; q < QUERIES; q++) {
                weights[q] = select(weights[q], vec4f(sum_of(products[q])), LANES == vec4u(key));
            }
        }

        for (var q = 0u; q < QUERIES; q++) {
            let scores = scores_of(weights[q], index_of(stack, query + q, first, 0u), count);
            let top = max(most[q], max(max(scores.x, scores.y), max(scores.z, scores.w)));
            let kept = exp_f32(most[q] - top);
            let below = scores - top;
            weights[q] = vec4f(exp_f32(below.x), exp_f32(below.y), exp_f32(below.z), exp_f32(below.w));
            most[q] = top;
            total[q] = fma(total[q], kept, sum_of(weights[q]));
            for (var n = 0u; n < COLUMN_PACKS; n++) { sums[q][n] *= kept; }
        }

        for (var key = 0u; key < count; key++) {
            for (var n = 0u; n < COLUMN_PACKS; n++) {
                let value = vector_of(load2(index_of(stack, 0u, first + key, 4u * n)));
                for (var q = 0u; q < QUERIES; q++) { sums[q][n] = fma(weights[q].xxxx, value, sums[q][n]); }
            }
            for (var q = 0u; q < QUERIES; q++) { weights[q] = weights[q].yzwx; }
        }
    }
    store_results(stack, query, most, total, sums);
}
