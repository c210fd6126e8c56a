// For rank.wgsl: reads a row once, through an insertion network that holds its least keys in registers.

// The keys to hold. Every rank is below this.
const HELD = 5u;
const WIDE = 1u;

struct Params { len: u32 }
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

fn in_order(a: Keys, b: Keys) -> array<Keys, 2> {
    var pair = array(Keys(min(a.low, b.low), vec4u()), Keys(max(a.low, b.low), vec4u()));
    if WIDE == 1u {
        let swaps = are_below(b, a);
        pair = array(select_keys(a, b, swaps), select_keys(b, a, swaps));
    }
    return pair;
}

fn keys_of_ranks(outer: Index, ranks: vec4u) -> Keys {
    var least: array<Keys, HELD>;
    for (var k = 0u; k < HELD; k++) {
        least[k] = Keys(vec4u(~0u), vec4u(~0u));
    }
    var at = outer;
    for (var n = 0u; n < params.len; n++) {
        var keys = keys_at(at);
        for (var k = 0u; k < HELD; k++) {
            let pair = in_order(least[k], keys);
            least[k] = pair[0];
            keys = pair[1];
        }
        at = advance(at);
    }
    var found = Keys();
    for (var k = 0u; k < HELD; k++) {
        found = select_keys(found, least[k], ranks == vec4u(k));
    }
    return found;
}
