// Helpers for generated loads and stores, which move the bits of four elements as a vec4u.

const LANES = vec4u(0u, 1u, 2u, 3u);

// The four words that start at word `position % 4` of `low` and run on into `high`.
fn shifted(low: vec4u, high: vec4u, position: u32) -> vec4u {
    let by_two = (position & 2u) != 0u;
    let head = select(low, vec4u(low.zw, high.xy), by_two);
    let next = select(high.x, high.z, by_two);
    return select(head, vec4u(head.yzw, next), (position & 1u) != 0u);
}

// The four words that start at word `position % 4` of `high` and run backward into `low`.
fn shifted_back(high: vec4u, low: vec4u, position: u32) -> vec4u {
    return shifted(reversed_pack(high), reversed_pack(low), ~position);
}

fn reversed_pack(x: vec4u) -> vec4u { return x.wzyx; }

// Narrow elements are stored several to a word, the first in the lowest bits.
fn unpack_8(word: u32) -> vec4u { return (vec4u(word) >> (LANES * 8u)) & vec4u(0xffu); }
fn pack_8(x: vec4u) -> u32 { return x.x | (x.y << 8u) | (x.z << 16u) | (x.w << 24u); }
fn unpack_16(words: vec2u) -> vec4u { return (words.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu); }
fn pack_16(x: vec4u) -> vec2u { return x.xz | (x.yw << vec2u(16u)); }

fn part_from_word(word: u32, position: u32, bits: u32) -> u32 {
    return (word >> (position * bits % 32u)) & ((1u << bits) - 1u);
}

fn part_in_word(part: u32, position: u32, bits: u32) -> u32 {
    return (part & ((1u << bits) - 1u)) << (position * bits % 32u);
}

fn unpack_64(low: vec4u, high: vec4u) -> array<vec2u, 4> { return array(low.xy, low.zw, high.xy, high.zw); }

// Four values in workgroup memory: a vector, which moves in one access, wherever WGSL has one.
alias Four_T = vec4<T>;
alias Four_C = array<C, 4>;

// As `shifted` and `shifted_back`, for pairs of words. `a`, `b` and `c` are the vectors that hold the
// first, the third and the fourth pair.
fn shifted_64(a: vec4u, b: vec4u, c: vec4u, position: u32) -> array<vec2u, 4> {
    let odd = (position & 1u) != 0u;
    return unpack_64(select(a, vec4u(a.zw, b.xy), odd), select(b, vec4u(b.zw, c.xy), odd));
}

fn shifted_back_64(a: vec4u, b: vec4u, c: vec4u, position: u32) -> array<vec2u, 4> {
    return shifted_64(a.zwxy, b.zwxy, c.zwxy, ~position);
}

fn reversed_pack_64(x: array<vec2u, 4>) -> array<vec2u, 4> { return array(x[3], x[2], x[1], x[0]); }
