// The butterflies for rows.wgsl: written out for small radices, and one with loops for larger primes.

alias F = f32;
struct T { re: F, im: F }

// 1 for each butterfly that a stage needs.
const RADIX_2 = 1u;
const RADIX_3 = 1u;
const RADIX_4 = 1u;
const RADIX_5 = 1u;
const RADIX_8 = 1u;
const RADIX_ODD = 1u;

struct Params { len: u32 }
@group(0) @binding(0) var<uniform> params: Params;

fn add_T(a: T, b: T) -> T { return a; }
fn subtract_T(a: T, b: T) -> T { return a; }
fn multiply_T(a: T, b: T) -> T { return a; }
fn conj_T(z: T) -> T { return z; }
fn clockwise_T(z: T) -> T { return z; }
fn halved_T(z: T) -> T { return z; }
fn mixed_T(a: T, x: F, b: T, y: F) -> T { return a; }
fn times_real_T(z: T, x: F) -> T { return z; }
fn by_eighth_T(z: T) -> T { return z; }
fn by_three_eighths_T(z: T) -> T { return z; }
fn dft4_T(a: T, b: T, c: T, d: T) -> array<T, 4> { return array(a, b, c, d); }
fn small_divmod(n: u32, by: u32) -> vec2u { return vec2u(); }
const SIN_THIRD_F = 0.866;

// From rows.wgsl.
const MAX_RADIX = 31u;
const ROOTS_EACH = 1u;
var<workgroup> tile: array<T, 1024>;
struct Legs { first: u32, gap: u32, twiddle: u32 }
fn root(n: u32) -> T { return T(); }
fn take(legs: Legs, p: u32) -> T { return T(); }

// ---- Generated code replaces everything above this line. ----

fn put(legs: Legs, q: u32, z: T) {
    var twiddled = z;
    if q > 0u && legs.gap > 1u {
        twiddled = multiply_T(z, root(q * legs.twiddle));
    }
    tile[legs.first + q * legs.gap] = twiddled;
}

// Stores the results q and radix - q of an odd radix.
fn put_pair(legs: Legs, q: u32, opposite: u32, even: T, odd: T) {
    put(legs, q, add_T(even, clockwise_T(odd)));
    put(legs, opposite, subtract_T(even, clockwise_T(odd)));
}

fn radix_2(legs: Legs) {
    let z = array(take(legs, 0u), take(legs, 1u));
    put(legs, 0u, add_T(z[0], z[1]));
    put(legs, 1u, subtract_T(z[0], z[1]));
}

fn radix_3(legs: Legs) {
    let z = array(take(legs, 0u), take(legs, 1u), take(legs, 2u));
    let sum = add_T(z[1], z[2]);
    put(legs, 0u, add_T(z[0], sum));
    put_pair(legs, 1u, 2u, subtract_T(z[0], halved_T(sum)), times_real_T(subtract_T(z[1], z[2]), SIN_THIRD_F));
}

fn radix_4(legs: Legs) {
    let z = dft4_T(take(legs, 0u), take(legs, 1u), take(legs, 2u), take(legs, 3u));
    put(legs, 0u, z[0]);
    put(legs, 1u, z[1]);
    put(legs, 2u, z[2]);
    put(legs, 3u, z[3]);
}

fn radix_5(legs: Legs) {
    let z = array(take(legs, 0u), take(legs, 1u), take(legs, 2u), take(legs, 3u), take(legs, 4u));
    let sums = array(add_T(z[1], z[4]), add_T(z[2], z[3]));
    let gaps = array(subtract_T(z[1], z[4]), subtract_T(z[2], z[3]));
    let one = root(params.len * ROOTS_EACH / 5u);
    let two = root(params.len * ROOTS_EACH / 5u * 2u);
    put(legs, 0u, add_T(z[0], add_T(sums[0], sums[1])));
    put_pair(legs, 4u, 1u, add_T(z[0], mixed_T(sums[0], one.re, sums[1], two.re)), mixed_T(gaps[0], one.im, gaps[1], two.im));
    put_pair(legs, 3u, 2u, add_T(z[0], mixed_T(sums[0], two.re, sums[1], one.re)), mixed_T(gaps[0], two.im, gaps[1], conj_T(one).im));
}

// Stores the results q and q + 4, times `twiddle`, and the second times `fourth` too.
fn put_halves(legs: Legs, q: u32, twiddle: T, fourth: T, even: T, odd: T) {
    var z = array(add_T(even, odd), subtract_T(even, odd));
    if legs.gap > 1u {
        z[1] = multiply_T(z[1], fourth);
        if q > 0u { z = array(multiply_T(z[0], twiddle), multiply_T(z[1], twiddle)); }
    }
    tile[legs.first + q * legs.gap] = z[0];
    tile[legs.first + (q + 4u) * legs.gap] = z[1];
}

// A software driver takes far longer to load a root than to multiply, so two roots give the other five.
fn radix_8(legs: Legs) {
    let even = dft4_T(take(legs, 0u), take(legs, 2u), take(legs, 4u), take(legs, 6u));
    let odd = dft4_T(take(legs, 1u), take(legs, 3u), take(legs, 5u), take(legs, 7u));
    var first = T();
    var fourth = T();
    if legs.gap > 1u {
        first = root(legs.twiddle);
        fourth = root(4u * legs.twiddle);
    }
    let second = multiply_T(first, first);
    let third = multiply_T(fourth, conj_T(first));
    put_halves(legs, 0u, first, fourth, even[0], odd[0]);
    put_halves(legs, 1u, first, fourth, even[1], by_eighth_T(odd[1]));
    put_halves(legs, 2u, second, fourth, even[2], clockwise_T(odd[2]));
    put_halves(legs, 3u, third, fourth, even[3], by_three_eighths_T(odd[3]));
}

// The butterfly for any odd radix. Opposite elements share their roots, as do opposite results.
fn radix_odd(legs: Legs, radix: u32) {
    // The sum of each pair, and its difference.
    var pairs: array<array<T, 2>, MAX_RADIX / 2u>;
    let first = take(legs, 0u);
    var total = first;
    for (var p = 0u; p < radix / 2u; p++) {
        let z = array(take(legs, p + 1u), take(legs, radix - 1u - p));
        pairs[p] = array(add_T(z[0], z[1]), subtract_T(z[0], z[1]));
        total = add_T(total, add_T(z[0], z[1]));
    }
    put(legs, 0u, total);
    let roots = params.len * ROOTS_EACH;
    let step = small_divmod(roots, radix).x;
    for (var q = 1u; q <= radix / 2u; q++) {
        var even = first;
        var odd = T();
        var angle = 0u;
        for (var p = 0u; p < radix / 2u; p++) {
            angle += q * step;
            angle -= select(0u, roots, angle >= roots);
            let twiddle = root(angle);
            even = add_T(even, times_real_T(pairs[p][0], twiddle.re));
            odd = add_T(odd, times_real_T(pairs[p][1], twiddle.im));
        }
        put_pair(legs, radix - q, q, even, odd);
    }
}

fn butterfly(legs: Legs, radix: u32) {
    if RADIX_2 == 1u && radix == 2u { radix_2(legs); }
    if RADIX_3 == 1u && radix == 3u { radix_3(legs); }
    if RADIX_4 == 1u && radix == 4u { radix_4(legs); }
    if RADIX_5 == 1u && radix == 5u { radix_5(legs); }
    if RADIX_8 == 1u && radix == 8u { radix_8(legs); }
    if RADIX_ODD == 1u && radix > 5u && radix != 8u { radix_odd(legs, radix); }
}
