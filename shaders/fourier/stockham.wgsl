// Discrete Fourier transforms of rows that fit in workgroup memory. A workgroup takes several rows.
//
// The stages are Stockham's, which leave the results in order. A tile holds its rows interleaved, so
// each stage reads consecutive elements. All threads hold their results in registers before any is
// written, so one tile is enough. A real row is transformed as a complex one of half its length,
// with the even elements as the real parts and the odd ones as the imaginary parts.

alias F = f32;
struct T { re: F, im: F }

const THREADS = 64u;
// Complex numbers in workgroup memory, and in one line of its banks.
const TILE = 1024u;
const LINE = 16u;
// The axis along the rows.
const LAST = 1u;
// 1 when the loaded row, or the stored row, is real. The other row is then half a spectrum.
const REAL_IN = 0u;
const REAL_OUT = 0u;

struct Params {
    rows: u32,
    // Rows in one workgroup, and complex numbers in each row.
    together: u32,
    len: u32,
    // The elements of a row to load, past which the row is zero, and the elements to store.
    loaded: u32,
    stored: u32,
    // 1 when neighbouring threads should take neighbouring rows, to load or to store.
    loads_across: u32,
    stores_across: u32,
    // The radix of each stage, largest first, five bits to each and six to a word.
    radices: u32,
    more_radices: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 2>;
struct Item { f0: T }
alias Pack = array<Item, 4>;

// The index at which the nth row starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// `load` and `store` move one item, the first of the pack. A real item has no imaginary part.
fn load(at: Index) -> Pack { return Pack(); }
fn store(at: Index, pack: Pack) {}
// Along the first axis: the roots of unity for a whole row.
fn load1(at: Index) -> Pack { return Pack(); }

fn multiply_T(a: T, b: T) -> T { return a; }
fn conj_T(z: T) -> T { return z; }
fn halved_T(z: T) -> T { return z; }
fn untangled_T(z: T, mirror: T, twiddle: T) -> T { return z; }
fn small_divmod(n: u32, by: u32) -> vec2u { return vec2u(); }

// From slots.wgsl: the two halves of a stage.
fn compute_results() {}
fn put_results() {}

// ---- Generated code replaces everything above this line. ----

// The results that a thread holds.
const SLOTS = 16u;
// A real row has twice as many roots as complex numbers.
const ROOTS_EACH = 1u + REAL_IN + REAL_OUT;

var<workgroup> tile: array<T, TILE>;
var<private> held: array<T, SLOTS>;
var<private> first_row: u32;

fn root(n: u32) -> T {
    var at = Index();
    at[0] = n;
    return load1(at)[0].f0;
}

// Spreads strided accesses over the banks, as padding would but in no more room: each line of the tile
// is rotated by `step` for each block before the line. `blocks` is the number of blocks in 2^16 lines.
struct Skew { blocks: u32, step: u32 }

fn skew_of(block: u32, step: u32) -> Skew {
    return Skew(u32(ceil(f32(LINE << 16u) / f32(max(block, LINE)))), step);
}

fn skewed(index: u32, skew: Skew) -> u32 {
    let rotation = ((index / LINE * skew.blocks) >> 16u) * skew.step;
    return (index & ~(LINE - 1u)) | ((index + rotation) & (LINE - 1u));
}

// The skew for threads that write a run at the start of each block of `radix` runs. It moves each
// run to the banks after the run before. Long runs, and an odd number of short ones, need none.
fn skew_of_runs(run: u32, radix: u32) -> Skew {
    let is_short = run * radix < LINE - 1u;
    let is_spread = run >= LINE || (is_short && radix % 2u == 1u);
    return skew_of(run * radix, select(run - select(run * radix, 0u, is_short), 0u, is_spread));
}

// The threads that load or store a row of `len`: whole lines, or an even share of one.
fn padded(len: u32) -> u32 {
    return min((len + LINE - 1u) / LINE * LINE, 1u << (32u - countLeadingZeros(len - 1u)));
}

// The skew for threads that go along rows of `len`.
fn skew_of_rows(len: u32) -> Skew { return skew_of(params.together, max(LINE / padded(len), 1u)); }

// The position in its row, and the row, of the nth element that a workgroup loads or stores.
fn element(n: u32, width: u32, across: u32) -> vec2u {
    let parts = small_divmod(n, select(width, params.together, across == 1u));
    return select(parts.yx, parts, across == 1u);
}

fn index_of(place: vec2u) -> Index {
    var at = seek_outer(first_row + place.y);
    at[LAST] = place.x;
    return at;
}

fn loaded(place: vec2u) -> T {
    var z = T();
    if (place.x < params.loaded) & (first_row + place.y < params.rows) { z = load(index_of(place))[0].f0; }
    return z;
}

fn output(place: vec2u, z: T) {
    if (place.x < params.stored) & (first_row + place.y < params.rows) {
        store(index_of(place), Pack(Item(z), Item(), Item(), Item()));
    }
}

// An element of the complex row that is transformed.
fn input(place: vec2u) -> T {
    var z = loaded(vec2u(place.x << REAL_IN, place.y));
    if REAL_IN == 1u { z.im = loaded(vec2u(2u * place.x + 1u, place.y)).re; }
    if REAL_OUT == 1u {
        var mirror = loaded(vec2u(params.len - place.x, place.y));
        // Both ends of the spectrum are real.
        if place.x == 0u {
            z.im = F();
            mirror.im = F();
        }
        z = untangled_T(z, mirror, root(place.x));
    }
    return z;
}

fn load_rows(thread: u32, skew: Skew) {
    let width = padded(params.len);
    for (var n = thread; n < params.together * width; n += THREADS) {
        let place = element(n, width, params.loads_across);
        if place.x < params.len {
            tile[skewed(place.x * params.together + place.y, skew)] = input(place);
        }
    }
}

fn result(k: u32, row: u32, skew: Skew) -> T {
    return tile[skewed(min(k, params.len - 1u) * params.together + row, skew)];
}

fn store_rows(thread: u32, skew: Skew) {
    let width = padded(params.stored);
    for (var n = thread; n < params.together * width; n += THREADS) {
        let place = element(n, width, params.stores_across);
        let k = min(place.x, params.stored - 1u);
        var z = result(k >> REAL_OUT, place.y, skew);
        if REAL_IN == 1u {
            // Element `len` is element 0 again.
            var mirror = result(params.len - k, place.y, skew);
            if k == 0u { mirror = z; }
            if k == params.len { z = mirror; }
            z = halved_T(untangled_T(z, mirror, root(k)));
        }
        if REAL_OUT == 1u && k % 2u == 1u { z.re = conj_T(z).im; }
        output(place, z);
    }
}

// What a thread does in a stage. Compilers would not hoist these values out of the code of each slot.
struct Stage {
    radix: u32,
    // Whether the radix is a prime whose butterfly is not written out.
    is_looped: bool,
    is_last: bool,
    butterflies: u32,
    // The thread's first butterfly, and its first pair of results if the butterfly is looped.
    first: u32,
    first_pair: u32,
    // The whole butterflies in 256 slots.
    per_slots: u32,
    // The product of the earlier radices, that product times the rows of the tile, and 1 / `run`.
    done: u32,
    run: u32,
    per_run: f32,
    reads: Skew,
    writes: Skew,
}
var<private> stage: Stage;

fn stage_of(thread: u32, radix: u32, done: u32, reads: Skew) -> Stage {
    let is_looped = radix > 8u && radix != 16u;
    let is_last = done * radix == params.len;
    let butterflies = small_divmod(params.len * params.together, radix).x;
    // Each half of the workgroup holds a part of a butterfly with more results than a thread has slots.
    let part = select(0u, thread / (THREADS / 2u), radix > SLOTS);
    let per_slots = select(small_divmod(255u, radix).x + 1u, 0u, is_looped);
    let run = done * params.together;
    var writes = skew_of_runs(run, radix);
    if is_last { writes = skew_of_rows(params.stored); }
    return Stage(
        radix, is_looped, is_last, butterflies, thread - part * (THREADS / 2u), part * (SLOTS / 2u),
        per_slots, done, run, 1.0 / f32(run), reads, writes,
    );
}

// A leg is input or result `q` of butterfly `n`, if there is such a butterfly.
struct Leg { n: u32, q: u32, exists: bool }

// A thread holds as many whole butterflies as fit.
fn written_leg(slot: u32) -> Leg {
    let before = (slot * stage.per_slots) >> 8u;
    let n = stage.first + before * THREADS;
    return Leg(n, slot - before * stage.radix, n < stage.butterflies);
}

// A thread holds results q and radix - q side by side.
fn looped_leg(slot: u32) -> Leg {
    let pair = stage.first_pair + slot / 2u;
    let is_mirror = slot % 2u == 1u;
    let exists = (pair <= stage.radix / 2u) & ((slot != 1u) | (pair > 0u));
    return Leg(stage.first, select(pair, stage.radix - pair, is_mirror), exists);
}

fn take(n: u32, p: u32) -> T { return tile[skewed(n + p * stage.butterflies, stage.reads)]; }

// Multiplies a result by its twiddle factor, and writes it where the next stage reads it.
fn put(leg: Leg, untwiddled: T) {
    let block = u32((f32(leg.n) + 0.5) * stage.per_run);
    var z = untwiddled;
    if !stage.is_last & (leg.q > 0u) { z = multiply_T(z, root(block * stage.done * ROOTS_EACH * leg.q)); }
    tile[skewed(leg.n + block * (stage.radix - 1u) * stage.run + leg.q * stage.run, stage.writes)] = z;
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    first_row = (group.y * grid.x + group.x) * params.together;
    var skew = skew_of_rows(params.len);
    load_rows(thread, skew);
    workgroupBarrier();
    var done = 1u;
    for (var n = 0u; done < params.len; n++) {
        let radix = (select(params.radices, params.more_radices, n >= 6u) >> (n % 6u * 5u)) % 32u;
        stage = stage_of(thread, radix, done, skew);
        compute_results();
        workgroupBarrier();
        put_results();
        workgroupBarrier();
        skew = stage.writes;
        done *= radix;
    }
    store_rows(thread, skew);
}
