// For rank.wgsl: finds a key from its highest bits down, two at a time, by counting the keys below
// three pivots. It reads a row many times, and holds none of it.

struct Params {
    len: u32,
    // The bits of a key: an even number.
    bits: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 2>;
// The index of a row's next key.
fn advance(at: Index) -> Index { return at; }

// From rank.wgsl.
struct Keys { low: vec4u, high: vec4u }
fn keys_at(at: Index) -> Keys { return Keys(); }
fn are_below(a: Keys, b: Keys) -> vec4<bool> { return a.low < b.low; }
fn select_keys(if_false: Keys, if_true: Keys, condition: vec4<bool>) -> Keys { return if_true; }

// ---- Generated code replaces everything above this line. ----

fn with_digit(keys: Keys, digit: u32, shift: u32) -> Keys {
    let bits = vec4u(digit << (shift % 32u));
    let is_high = shift >= 32u;
    return Keys(keys.low | select(bits, vec4u(), is_high), keys.high | select(vec4u(), bits, is_high));
}

fn keys_of_ranks(outer: Index, ranks: vec4u) -> Keys {
    var found = Keys();
    for (var left = params.bits; left > 0u; left -= 2u) {
        let shift = left - 2u;
        let pivots = array(with_digit(found, 1u, shift), with_digit(found, 2u, shift), with_digit(found, 3u, shift));
        var below = array<vec4u, 3>();
        var at = outer;
        for (var n = 0u; n < params.len; n++) {
            let keys = keys_at(at);
            below[0] += vec4u(are_below(keys, pivots[0]));
            below[1] += vec4u(are_below(keys, pivots[1]));
            below[2] += vec4u(are_below(keys, pivots[2]));
            at = advance(at);
        }
        found = select_keys(found, pivots[0], below[0] <= ranks);
        found = select_keys(found, pivots[1], below[1] <= ranks);
        found = select_keys(found, pivots[2], below[2] <= ranks);
    }
    return found;
}
