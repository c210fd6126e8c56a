// The butterflies for stockham.wgsl: written out for small radices, and one with a loop for larger primes.
// All radices share their reads and writes, so one kernel of a modest size serves every length.
// Slots are named by constants, and never by a loop's counter, so that they stay in registers.

alias F = f32;
struct T { re: F, im: F }

struct Params { len: u32 }
@group(0) @binding(0) var<uniform> params: Params;

fn add_T(a: T, b: T) -> T { return a; }
fn subtract_T(a: T, b: T) -> T { return a; }
fn multiply_T(a: T, b: T) -> T { return a; }
fn clockwise_T(z: T) -> T { return z; }
fn halved_T(z: T) -> T { return z; }
fn mixed_T(a: T, x: F, b: T, y: F) -> T { return a; }
fn times_real_T(z: T, x: F) -> T { return z; }
fn by_eighth_T(z: T) -> T { return z; }
fn by_three_eighths_T(z: T) -> T { return z; }
fn dft4_T(a: T, b: T, c: T, d: T) -> array<T, 4> { return array(a, b, c, d); }
fn small_divmod(n: u32, by: u32) -> vec2u { return vec2u(); }
const SIN_THIRD_F = 0.866;

// From stockham.wgsl.
const SLOTS = 16u;
const ROOTS_EACH = 1u;
var<private> held: array<T, SLOTS>;
struct Stage { radix: u32, is_looped: bool, butterflies: u32, first: u32 }
var<private> stage: Stage;
struct Leg { n: u32, q: u32, exists: bool }
fn written_leg(slot: u32) -> Leg { return Leg(); }
fn looped_leg(slot: u32) -> Leg { return Leg(); }
fn take(n: u32, p: u32) -> T { return T(); }
fn put(leg: Leg, z: T) {}
fn root(n: u32) -> T { return T(); }

// ---- Generated code replaces everything above this line. ----

// The nth root of unity of the stage's radix.
fn own_root(n: u32) -> T { return root(n * small_divmod(params.len * ROOTS_EACH, stage.radix).x); }

fn hold_halves(slot: u32, opposite: u32, even: T, odd: T) {
    held[slot] = add_T(even, odd);
    held[opposite] = subtract_T(even, odd);
}

// Holds the results q and radix - q of an odd radix, from sums by the parts of the roots.
fn hold_pair(slot: u32, opposite: u32, by_real: T, by_imaginary: T) {
    hold_halves(opposite, slot, by_real, clockwise_T(by_imaginary));
}

fn of_slots(at: u32, gap: u32) -> array<T, 4> {
    return dft4_T(held[at], held[at + gap], held[at + 2u * gap], held[at + 3u * gap]);
}

fn hold_four(at: u32, gap: u32, z: array<T, 4>) {
    held[at] = z[0];
    held[at + gap] = z[1];
    held[at + 2u * gap] = z[2];
    held[at + 3u * gap] = z[3];
}

// Each `radix_` function transforms the slots from `at` on, in place.

fn radix_2(at: u32) { hold_halves(at, at + 1u, held[at], held[at + 1u]); }

fn radix_3(at: u32) {
    let first = held[at];
    let sum = add_T(held[at + 1u], held[at + 2u]);
    let gap = subtract_T(held[at + 2u], held[at + 1u]);
    held[at] = add_T(first, sum);
    hold_pair(at + 1u, at + 2u, subtract_T(first, halved_T(sum)), times_real_T(gap, SIN_THIRD_F));
}

fn radix_4(at: u32) { hold_four(at, 1u, of_slots(at, 1u)); }

fn radix_5(at: u32, one: T, two: T) {
    let z = array(held[at], held[at + 1u], held[at + 2u], held[at + 3u], held[at + 4u]);
    let sums = array(add_T(z[1], z[4]), add_T(z[2], z[3]));
    let gaps = array(subtract_T(z[1], z[4]), subtract_T(z[2], z[3]));
    held[at] = add_T(z[0], add_T(sums[0], sums[1]));
    hold_pair(at + 1u, at + 4u, add_T(z[0], mixed_T(sums[0], one.re, sums[1], two.re)), mixed_T(gaps[0], one.im, gaps[1], two.im));
    hold_pair(at + 2u, at + 3u, add_T(z[0], mixed_T(sums[0], two.re, sums[1], one.re)), mixed_T(gaps[0], two.im, gaps[1], -one.im));
}

fn weighted(z: array<T, 3>, a: F, b: F, c: F) -> T { return add_T(mixed_T(z[0], a, z[1], b), times_real_T(z[2], c)); }

fn radix_7(at: u32, one: T, two: T, three: T) {
    let z = array(held[at], held[at + 1u], held[at + 2u], held[at + 3u], held[at + 4u], held[at + 5u], held[at + 6u]);
    let sums = array(add_T(z[1], z[6]), add_T(z[2], z[5]), add_T(z[3], z[4]));
    let gaps = array(subtract_T(z[1], z[6]), subtract_T(z[2], z[5]), subtract_T(z[3], z[4]));
    held[at] = add_T(add_T(z[0], sums[0]), add_T(sums[1], sums[2]));
    hold_pair(at + 1u, at + 6u, add_T(z[0], weighted(sums, one.re, two.re, three.re)), weighted(gaps, one.im, two.im, three.im));
    hold_pair(at + 2u, at + 5u, add_T(z[0], weighted(sums, two.re, three.re, one.re)), weighted(gaps, two.im, -three.im, -one.im));
    hold_pair(at + 3u, at + 4u, add_T(z[0], weighted(sums, three.re, one.re, two.re)), weighted(gaps, three.im, -one.im, two.im));
}

fn radix_8(at: u32) {
    let even = of_slots(at, 2u);
    let odd = of_slots(at + 1u, 2u);
    hold_halves(at, at + 4u, even[0], odd[0]);
    hold_halves(at + 1u, at + 5u, even[1], by_eighth_T(odd[1]));
    hold_halves(at + 2u, at + 6u, even[2], clockwise_T(odd[2]));
    hold_halves(at + 3u, at + 7u, even[3], by_three_eighths_T(odd[3]));
}

fn radix_16(one: T) {
    let three = T(-one.im, -one.re);
    let nine = T(-one.re, -one.im);
    let a = of_slots(0u, 4u);
    let b = of_slots(1u, 4u);
    let c = of_slots(2u, 4u);
    let d = of_slots(3u, 4u);
    hold_four(0u, 4u, dft4_T(a[0], b[0], c[0], d[0]));
    hold_four(1u, 4u, dft4_T(a[1], multiply_T(b[1], one), by_eighth_T(c[1]), multiply_T(d[1], three)));
    hold_four(2u, 4u, dft4_T(a[2], by_eighth_T(b[2]), clockwise_T(c[2]), by_three_eighths_T(d[2])));
    hold_four(3u, 4u, dft4_T(a[3], multiply_T(b[3], three), by_three_eighths_T(c[3]), multiply_T(d[3], nine)));
}

// What a slot holds before a written butterfly. Radix 16, the commonest, fills the slots with one
// butterfly, and gets code of its own in which `is_whole` is a constant.
fn leg_of(slot: u32, is_whole: bool) -> Leg {
    if is_whole { return Leg(stage.first, slot, true); }
    return written_leg(slot);
}

fn take_slot(slot: u32, is_whole: bool) {
    let leg = leg_of(slot, is_whole);
    if leg.exists { held[slot] = take(leg.n, leg.q); }
}

fn take_four(at: u32, is_whole: bool) {
    take_slot(at, is_whole); take_slot(at + 1u, is_whole); take_slot(at + 2u, is_whole); take_slot(at + 3u, is_whole);
}

fn take_all(is_whole: bool) {
    take_four(0u, is_whole); take_four(4u, is_whole); take_four(8u, is_whole); take_four(12u, is_whole);
}

fn small_butterflies() {
    if stage.radix == 8u {
        radix_8(0u); radix_8(8u);
    } else if stage.radix == 4u {
        radix_4(0u); radix_4(4u); radix_4(8u); radix_4(12u);
    } else if stage.radix == 2u {
        radix_2(0u); radix_2(2u); radix_2(4u); radix_2(6u); radix_2(8u); radix_2(10u); radix_2(12u); radix_2(14u);
    } else if stage.radix == 3u {
        radix_3(0u); radix_3(3u); radix_3(6u); radix_3(9u); radix_3(12u);
    } else {
        let one = own_root(1u);
        let two = own_root(2u);
        if stage.radix == 5u {
            radix_5(0u, one, two); radix_5(5u, one, two); radix_5(10u, one, two);
        } else {
            let three = own_root(3u);
            radix_7(0u, one, two, three); radix_7(7u, one, two, three);
        }
    }
}

// Adds the terms of inputs p and radix - p, which share their roots, to a pair of results.
fn add_terms(slot: u32, p: u32, step: u32, sum: T, gap: T) {
    let leg = looped_leg(slot);
    if leg.exists {
        let factor = root(small_divmod(p * leg.q, stage.radix).y * step);
        held[slot] = add_T(held[slot], times_real_T(sum, factor.re));
        held[slot + 1u] = add_T(held[slot + 1u], times_real_T(gap, factor.im));
    }
}

fn finish_pair(slot: u32) { hold_pair(slot, slot + 1u, held[slot], held[slot + 1u]); }

fn looped_butterfly(n: u32) {
    let step = small_divmod(params.len * ROOTS_EACH, stage.radix).x;
    for (var p = 0u; 2u * p < stage.radix; p++) {
        var mirror = T();
        if p > 0u { mirror = take(n, stage.radix - p); }
        let z = take(n, p);
        let sum = add_T(z, mirror);
        let gap = subtract_T(z, mirror);
        add_terms(0u, p, step, sum, gap); add_terms(2u, p, step, sum, gap);
        add_terms(4u, p, step, sum, gap); add_terms(6u, p, step, sum, gap);
        add_terms(8u, p, step, sum, gap); add_terms(10u, p, step, sum, gap);
        add_terms(12u, p, step, sum, gap); add_terms(14u, p, step, sum, gap);
    }
    finish_pair(0u); finish_pair(2u); finish_pair(4u); finish_pair(6u);
    finish_pair(8u); finish_pair(10u); finish_pair(12u); finish_pair(14u);
}

fn compute_results() {
    held = array<T, SLOTS>();
    if stage.first >= stage.butterflies { return; }
    if stage.radix == SLOTS {
        take_all(true);
        radix_16(own_root(1u));
    } else if stage.is_looped {
        looped_butterfly(stage.first);
    } else {
        take_all(false);
        small_butterflies();
    }
}

fn put_slot(slot: u32, is_whole: bool) {
    var leg = leg_of(slot, is_whole);
    if !is_whole & stage.is_looped { leg = looped_leg(slot); }
    if leg.exists { put(leg, held[slot]); }
}

fn put_four(at: u32, is_whole: bool) {
    put_slot(at, is_whole); put_slot(at + 1u, is_whole); put_slot(at + 2u, is_whole); put_slot(at + 3u, is_whole);
}

fn put_all(is_whole: bool) {
    put_four(0u, is_whole); put_four(4u, is_whole); put_four(8u, is_whole); put_four(12u, is_whole);
}

fn put_results() {
    if stage.first >= stage.butterflies { return; }
    if stage.radix == SLOTS { put_all(true); } else { put_all(false); }
}
