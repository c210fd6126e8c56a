// Helpers for generated loads and stores, which move the bits of four elements as a vec4u.

const LANES = vec4u(0u, 1u, 2u, 3u);

// The four words that start at word `position % 4` of `low` and run on into `high`.
fn shifted(low: vec4u, high: vec4u, position: u32) -> vec4u {
    let by_two = (position & 2u) != 0u;
    let head = select(low, vec4u(low.zw, high.xy), by_two);
    let next = select(high.x, high.z, by_two);
    return select(head, vec4u(head.yzw, next), (position & 1u) != 0u);
}

// One-byte elements are stored four to a word, the first in the lowest bits.
fn unpack_bytes(word: u32) -> vec4u { return (vec4u(word) >> (LANES * 8u)) & vec4u(0xffu); }
fn pack_bytes(bytes: vec4u) -> u32 { return dot(bytes << (LANES * 8u), vec4u(1u)); }
fn byte_from_word(word: u32, position: u32) -> u32 { return (word >> (position % 4u * 8u)) & 0xffu; }
fn byte_in_word(byte: u32, position: u32) -> u32 { return byte << (position % 4u * 8u); }
