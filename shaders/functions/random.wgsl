// Counter-based random bits: Philox 4×32-10, of Salmon, Moraes, Dror and Shaw.
//
// The counter is (block, attempt, the draw's two words), and the key is the seed. An element takes
// the next one or two words of the blocks, so neighbours share their work.

fn philox(counter: vec4u, seed: vec2u) -> vec4u {
    var x = counter;
    var key = seed;
    for (var n = 0; n < 10; n++) {
        x = vec4u(
            multiply_high_u32(0xcd9e8d57u, x.z) ^ x.y ^ key.x,
            0xcd9e8d57u * x.z,
            multiply_high_u32(0xd2511f53u, x.x) ^ x.w ^ key.y,
            0xd2511f53u * x.x,
        );
        key += vec2u(0x9e3779b9u, 0xbb67ae85u);
    }
    return x;
}

fn random_bits_u32(position: u32, attempt: u32, draw: vec2u, seed: vec2u) -> u32 {
    return philox(vec4u(position >> 2u, attempt, draw), seed)[position & 3u];
}

fn random_bits_u64(position: u32, attempt: u32, draw: vec2u, seed: vec2u) -> u64 {
    let block = philox(vec4u(position >> 1u, attempt, draw), seed);
    return decode_u64(select(block.xy, block.zw, (position & 1u) == 1u));
}

fn random_T(position: u32, draw0: u32, draw1: u32, seed0: u32, seed1: u32, attempt: T) -> T {
    return random_bits_T(position, u32(attempt), vec2u(draw0, draw1), vec2u(seed0, seed1));
}

// Lemire's method: the upper half of a product, tried again where the lower half shows that its
// value would come up once too often. Fewer than half the tries are repeated.
fn random_below_T(position: u32, draw0: u32, draw1: u32, seed0: u32, seed1: u32, span: T) -> T {
    var bits = T();
    for (var attempt = 0u; attempt < 64u; attempt++) {
        bits = random_T(position, draw0, draw1, seed0, seed1, T(attempt));
        if bits * span >= span { break; }
        if bits * span >= remainder_T(T() - span, span) { break; }
    }
    return multiply_high_T(bits, span);
}
