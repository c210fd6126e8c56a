// For `atomic_scatter`: bins that sum floats exactly, and so give the same bits in any order.
//
// A bin is a Kulisch accumulator: a fixed-point number that spans the floats' whole range. Its words
// are signed digits in base 2^32, the lowest first, so a change of sign does not ripple upward. A
// last word has the bit 1 for +∞, the bit 2 for -∞, and both for NaN.

const LOCAL_WORDS = 256u;
const BIN_WORDS = 11u;
// 1 for `f64`, and 0 for `f32`.
const DOUBLE = 0u;
// The place in a bin of the least subnormal's bit.
const LEAST_BIT = 10u;

struct Params { bins: u32 }
@group(0) @binding(0) var<uniform> params: Params;
// The results, which must be zero at the start.
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
var<workgroup> local_words: array<atomic<u32>, LOCAL_WORDS>;

// A bin, the word of a float that has its sign, and the other word if it has two.
struct Item { f0: u32, f1: u32, f2: u32 }

// ---- Generated code replaces everything above this line. ----

// An integer in two's complement, the lowest word first, to be added from a word of the bins upward.
struct Run { word: u32, amount: vec4u }

// The bits of the fraction in the word that has the sign.
const FRACTION = 23u - 3u * DOUBLE;

fn first_flags() -> u32 { return (BIN_WORDS - 1u) * params.bins; }

fn sign_word(x: u32) -> u32 { return bitcast<u32>(bitcast<i32>(x) >> 31u); }

fn add_to_bins(run: Run, locally: bool) {
    var word = run.word;
    var rest = run.amount;
    for (var carry = 0u; any(rest != vec4u(0u - carry)); word += params.bins) {
        let digit = rest.x + carry;
        if digit != 0u {
            var old: u32;
            if locally {
                old = atomicAdd(&local_words[word], digit);
            } else {
                old = atomicAdd(&bins[word], digit);
            }
            // A signed digit carries where the unsigned one that is 2^31 larger does.
            carry = u32((old ^ 0x80000000u) > ~digit);
        }
        rest = vec4u(rest.yzw, sign_word(rest.w));
    }
}

fn merge(run: Run) { add_to_bins(run, LOCAL_WORDS != 0u); }

fn merge_globally(word: u32, amount: u32) {
    if word >= first_flags() {
        atomicOr(&bins[word], amount);
    } else {
        add_to_bins(Run(word, vec4u(amount, vec3u(sign_word(amount)))), false);
    }
}

fn flag(bin: u32, flags: u32) {
    let word = first_flags() + bin;
    if LOCAL_WORDS == 0u { atomicOr(&bins[word], flags); } else { atomicOr(&local_words[word], flags); }
}

// a + b, or a - b.
fn wide_sum(a: vec4u, b: vec4u, subtracts: bool) -> vec4u {
    let sum = a + select(b, ~b, subtracts);
    let generates = sum < a;
    let propagates = sum == vec4u(~0u);
    let y = generates.x | (propagates.x & subtracts);
    let z = generates.y | (propagates.y & y);
    let w = generates.z | (propagates.z & z);
    return sum + vec4u(vec4(subtracts, y, z, w));
}

fn extend(run: Run, item: Item, live: bool) -> Run {
    let is_negative = item.f1 >= 0x80000000u;
    let exponent = (item.f1 & 0x7fffffffu) >> FRACTION;
    let fraction = item.f1 & ((1u << FRACTION) - 1u);
    let is_finite = exponent != (0x7fffffffu >> FRACTION);
    let has_bin = live & (item.f0 < params.bins);
    if has_bin & !is_finite {
        flag(item.f0, select(1u + u32(is_negative), 3u, (fraction | item.f2) != 0u));
    }

    let top = fraction | (min(exponent, 1u) << FRACTION);
    let significand = select(vec2u(top, 0u), vec2u(item.f2, top), DOUBLE == 1u);
    let place = max(exponent, 1u) - 1u + LEAST_BIT;
    let spill = (significand >> vec2u(1u)) >> vec2u(31u - place % 32u);
    let amount = vec4u(significand << vec2u(place % 32u), 0u, 0u) | vec4u(0u, spill, 0u);
    let word = place / 32u * params.bins + item.f0;

    let counts = has_bin & is_finite & any(significand != vec2u());
    let ends_run = counts & (word != run.word);
    if ends_run {
        merge(run);
    }
    let so_far = select(run.amount, vec4u(), ends_run);
    let sum = wide_sum(so_far, select(vec4u(), amount, counts), is_negative);
    return Run(select(run.word, word, counts), sum);
}
