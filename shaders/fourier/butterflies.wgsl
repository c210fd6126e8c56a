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
fn times_T(z: T, x: F) -> T { return z; }
const SIN_THIRD_F = 0.866;
const SIN_EIGHTH_F = 0.707;

// From rows.wgsl.
const MAX_RADIX = 31u;
const ROOTS_EACH = 1u;
var<workgroup> tile: array<T, 1024>;
struct Wings { first: u32, gap: u32, turn: u32 }
fn root(n: u32) -> T { return T(); }
fn take(wings: Wings, p: u32) -> T { return T(); }
fn divided(n: u32, by: u32) -> vec2u { return vec2u(); }

// ---- Generated code replaces everything above this line. ----

fn put(wings: Wings, q: u32, z: T) {
    var turned = z;
    if q > 0u && wings.gap > 1u {
        turned = multiply_T(z, root(q * wings.turn));
    }
    tile[wings.first + q * wings.gap] = turned;
}

fn of_four(a: T, b: T, c: T, d: T) -> array<T, 4> {
    let sums = array(add_T(a, c), add_T(b, d));
    let gaps = array(subtract_T(a, c), clockwise_T(subtract_T(b, d)));
    return array(add_T(sums[0], sums[1]), add_T(gaps[0], gaps[1]), subtract_T(sums[0], sums[1]), subtract_T(gaps[0], gaps[1]));
}

// Stores the results q and radix - q of an odd radix.
fn put_pair(wings: Wings, q: u32, opposite: u32, even: T, odd: T) {
    put(wings, q, add_T(even, clockwise_T(odd)));
    put(wings, opposite, subtract_T(even, clockwise_T(odd)));
}

fn radix_2(wings: Wings) {
    let z = array(take(wings, 0u), take(wings, 1u));
    put(wings, 0u, add_T(z[0], z[1]));
    put(wings, 1u, subtract_T(z[0], z[1]));
}

fn radix_3(wings: Wings) {
    let z = array(take(wings, 0u), take(wings, 1u), take(wings, 2u));
    let sum = add_T(z[1], z[2]);
    put(wings, 0u, add_T(z[0], sum));
    put_pair(wings, 1u, 2u, subtract_T(z[0], halved_T(sum)), times_T(subtract_T(z[1], z[2]), SIN_THIRD_F));
}

fn radix_4(wings: Wings) {
    let z = of_four(take(wings, 0u), take(wings, 1u), take(wings, 2u), take(wings, 3u));
    put(wings, 0u, z[0]);
    put(wings, 1u, z[1]);
    put(wings, 2u, z[2]);
    put(wings, 3u, z[3]);
}

fn radix_5(wings: Wings) {
    let z = array(take(wings, 0u), take(wings, 1u), take(wings, 2u), take(wings, 3u), take(wings, 4u));
    let sums = array(add_T(z[1], z[4]), add_T(z[2], z[3]));
    let gaps = array(subtract_T(z[1], z[4]), subtract_T(z[2], z[3]));
    let one = root(params.len * ROOTS_EACH / 5u);
    let two = root(params.len * ROOTS_EACH / 5u * 2u);
    put(wings, 0u, add_T(z[0], add_T(sums[0], sums[1])));
    put_pair(wings, 4u, 1u, add_T(z[0], mixed_T(sums[0], one.re, sums[1], two.re)), mixed_T(gaps[0], one.im, gaps[1], two.im));
    put_pair(wings, 3u, 2u, add_T(z[0], mixed_T(sums[0], two.re, sums[1], one.re)), mixed_T(gaps[0], two.im, gaps[1], conj_T(one).im));
}

// Stores the results q and q + 4, times `twiddle`, and the second times `fourth` too.
fn put_halves(wings: Wings, q: u32, turn: T, fourth: T, even: T, odd: T) {
    var z = array(add_T(even, odd), subtract_T(even, odd));
    if wings.gap > 1u {
        z[1] = multiply_T(z[1], fourth);
        if q > 0u { z = array(multiply_T(z[0], turn), multiply_T(z[1], turn)); }
    }
    tile[wings.first + q * wings.gap] = z[0];
    tile[wings.first + (q + 4u) * wings.gap] = z[1];
}

// A software driver takes far longer to load a root than to multiply, so two roots give the other five.
fn radix_8(wings: Wings) {
    let even = of_four(take(wings, 0u), take(wings, 2u), take(wings, 4u), take(wings, 6u));
    let odd = of_four(take(wings, 1u), take(wings, 3u), take(wings, 5u), take(wings, 7u));
    var first = T();
    var fourth = T();
    if wings.gap > 1u {
        first = root(wings.turn);
        fourth = root(4u * wings.turn);
    }
    let second = multiply_T(first, first);
    let third = multiply_T(fourth, conj_T(first));
    put_halves(wings, 0u, first, fourth, even[0], odd[0]);
    put_halves(wings, 1u, first, fourth, even[1], times_T(add_T(clockwise_T(odd[1]), odd[1]), SIN_EIGHTH_F));
    put_halves(wings, 2u, second, fourth, even[2], clockwise_T(odd[2]));
    put_halves(wings, 3u, third, fourth, even[3], times_T(subtract_T(clockwise_T(odd[3]), odd[3]), SIN_EIGHTH_F));
}

// The butterfly for any odd radix. Opposite elements share their roots, as do opposite results.
fn radix_odd(wings: Wings, radix: u32) {
    // The sum of each pair, and its difference.
    var pairs: array<array<T, 2>, MAX_RADIX / 2u>;
    let first = take(wings, 0u);
    var total = first;
    for (var p = 0u; p < radix / 2u; p++) {
        let z = array(take(wings, p + 1u), take(wings, radix - 1u - p));
        pairs[p] = array(add_T(z[0], z[1]), subtract_T(z[0], z[1]));
        total = add_T(total, add_T(z[0], z[1]));
    }
    put(wings, 0u, total);
    let roots = params.len * ROOTS_EACH;
    let step = divided(roots, radix).x;
    for (var q = 1u; q <= radix / 2u; q++) {
        var even = first;
        var odd = T();
        var angle = 0u;
        for (var p = 0u; p < radix / 2u; p++) {
            angle += q * step;
            angle -= select(0u, roots, angle >= roots);
            let turn = root(angle);
            even = add_T(even, times_T(pairs[p][0], turn.re));
            odd = add_T(odd, times_T(pairs[p][1], turn.im));
        }
        put_pair(wings, radix - q, q, even, odd);
    }
}

fn butterfly(wings: Wings, radix: u32) {
    if RADIX_2 == 1u && radix == 2u { radix_2(wings); }
    if RADIX_3 == 1u && radix == 3u { radix_3(wings); }
    if RADIX_4 == 1u && radix == 4u { radix_4(wings); }
    if RADIX_5 == 1u && radix == 5u { radix_5(wings); }
    if RADIX_8 == 1u && radix == 8u { radix_8(wings); }
    if RADIX_ODD == 1u && radix > 5u && radix != 8u { radix_odd(wings, radix); }
}
