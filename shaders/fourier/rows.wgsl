// Discrete Fourier transforms of rows that fit in workgroup memory. A workgroup takes several rows.
//
// The stages decimate in frequency and work in place, so one row of memory is enough, and the
// results end up with their digits reversed. A real row is transformed as a complex one of half its
// length, with the even elements as the real parts and the odd ones as the imaginary parts.

alias F = f32;
struct T { re: F, im: F }

const THREADS = 64u;
// Complex numbers in workgroup memory.
const TILE = 1024u;
// The axis along the rows.
const LAST = 1u;
// 1 when the loaded row, or the stored row, is real. The other row is then half a spectrum.
const REAL_IN = 0u;
const REAL_OUT = 0u;
// 1 when neighbouring threads should take neighbouring rows, to load or to store.
const LOADS_ACROSS = 0u;
const STORES_ACROSS = 0u;

struct Params {
    rows: u32,
    // Rows in one workgroup, and complex numbers in each row.
    together: u32,
    len: u32,
    // The elements of a row to load, past which the row is zero, and the elements to store.
    loaded: u32,
    stored: u32,
    // The radix of each stage, five bits to each and six to a word.
    radices: u32,
    more_radices: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 2>;
struct Item { f0: T }
alias Pack = array<Item, 4>;
struct Input2 { f0: u32 }

// The index at which the nth row starts.
fn seek_outer(n: u32) -> Index { return Index(); }
// `load` and `store` move one item, the first of the pack. A real item has no imaginary part.
fn load(at: Index) -> Pack { return Pack(); }
fn store(at: Index, pack: Pack) {}
// Along the first axis: the roots of unity for a whole row, and where each result ends up.
fn load1(at: Index) -> Pack { return Pack(); }
fn load2(at: Index) -> array<Input2, 4> { return array<Input2, 4>(); }

fn conj_T(z: T) -> T { return z; }
fn halved_T(z: T) -> T { return z; }
fn untangled_T(z: T, mirror: T, twiddle: T) -> T { return z; }
fn small_divmod(n: u32, by: u32) -> vec2u { return vec2u(); }

// From butterflies.wgsl or compact.wgsl.
fn butterfly(legs: Legs, radix: u32) {}

// ---- Generated code replaces everything above this line. ----

const MAX_RADIX = 31u;
// A real row has twice as many roots as complex numbers.
const ROOTS_EACH = 1u + REAL_IN + REAL_OUT;

var<workgroup> tile: array<T, TILE>;

fn first_axis(n: u32) -> Index {
    var at = Index();
    at[0] = n;
    return at;
}

fn root(n: u32) -> T { return load1(first_axis(n))[0].f0; }

// The row and the position in it of a workgroup's nth element.
fn element(n: u32, rows: u32, len: u32, across: u32) -> vec2u {
    if across == 1u { return small_divmod(n, rows).yx; }
    return small_divmod(n, len);
}

// The legs of a butterfly are the elements that it reads and writes, `gap` apart. Its qth result is
// multiplied by root q·`twiddle`.
struct Legs { first: u32, gap: u32, twiddle: u32 }

fn take(legs: Legs, p: u32) -> T { return tile[legs.first + p * legs.gap]; }

fn transform(count: u32, thread: u32) {
    var span = params.len;
    for (var stage = 0u; span > 1u; stage++) {
        let radix = (select(params.radices, params.more_radices, stage >= 6u) >> (stage % 6u * 5u)) % 32u;
        let gap = span / radix;
        let step = params.len * ROOTS_EACH / span;
        let butterflies = count / radix;
        for (var n = thread; n < butterflies; n += THREADS) {
            let at = small_divmod(n, gap);
            let legs = Legs(at.x * span + at.y, gap, at.y * step);
            butterfly(legs, radix);
        }
        span = gap;
        workgroupBarrier();
    }
}

fn load_rows(first_row: u32, rows: u32, thread: u32) {
    let len = params.len * (1u + REAL_IN) + REAL_OUT;
    for (var n = thread; n < rows * len; n += THREADS) {
        let place = element(n, rows, len, LOADS_ACROSS);
        var z = T();
        if place.y < params.loaded {
            var at = seek_outer(first_row + place.x);
            at[LAST] = place.y;
            z = load(at)[0].f0;
        }
        let start = place.x * params.len;
        if REAL_IN == 1u {
            if place.y % 2u == 0u { tile[start + place.y / 2u].re = z.re; } else { tile[start + place.y / 2u].im = z.re; }
        } else if REAL_OUT == 1u && place.y == 0u {
            // Both ends of the spectrum are real, and share one place.
            tile[start].re = z.re;
        } else if REAL_OUT == 1u && place.y == params.len {
            tile[start].im = z.re;
        } else {
            tile[start + place.y] = z;
        }
    }
}

// Turns half a spectrum into the row whose transform is the conjugates of the real row's pairs.
fn tangle(rows: u32, thread: u32) {
    let pairs = params.len / 2u + 1u;
    for (var n = thread; n < rows * pairs; n += THREADS) {
        let place = small_divmod(n, pairs);
        let ends = place.x * params.len + vec2u(place.y, select(params.len - place.y, 0u, place.y == 0u));
        var z = array(tile[ends.x], tile[ends.y]);
        if place.y == 0u {
            z = array(T(z[0].re, F()), T(z[0].im, F()));
        }
        tile[ends.y] = untangled_T(z[1], z[0], root(params.len - place.y));
        tile[ends.x] = untangled_T(z[0], z[1], root(place.y));
    }
}

fn result(start: u32, k: u32) -> T {
    return tile[start + load2(first_axis(select(k, 0u, k == params.len)))[0].f0];
}

fn store_rows(first_row: u32, rows: u32, thread: u32) {
    for (var n = thread; n < rows * params.stored; n += THREADS) {
        let place = element(n, rows, params.stored, STORES_ACROSS);
        let start = place.x * params.len;
        var z = result(start, place.y >> REAL_OUT);
        if REAL_IN == 1u {
            z = halved_T(untangled_T(z, result(start, params.len - place.y), root(place.y)));
        } else if REAL_OUT == 1u && place.y % 2u == 1u {
            z.re = conj_T(z).im;
        }
        var at = seek_outer(first_row + place.x);
        at[LAST] = place.y;
        store(at, Pack(Item(z), Item(), Item(), Item()));
    }
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let first_row = (group.y * grid.x + group.x) * params.together;
    let rows = min(first_row + params.together, params.rows) - min(first_row, params.rows);
    load_rows(first_row, rows, thread);
    workgroupBarrier();
    if REAL_OUT == 1u {
        tangle(rows, thread);
        workgroupBarrier();
    }
    transform(rows * params.len, thread);
    store_rows(first_row, rows, thread);
}
