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

// As `random_below_T`, but with no second try, so the share of the span is the same whatever the span's
// last bits are. The chance of any run of values is right to within one value of the random bits.
fn random_part_T(position: u32, draw0: u32, draw1: u32, seed0: u32, seed1: u32, span: T) -> T {
    return multiply_high_T(random_T(position, draw0, draw1, seed0, seed1, T()), span);
}

// The random numbers of one element, for a sampler that takes a whole block at each attempt.
struct RandomStream { position: u32, draw: vec2u, seed: vec2u }

fn random_stream(position: u32, draw0: u32, draw1: u32, seed0: u32, seed1: u32) -> RandomStream {
    return RandomStream(position, vec2u(draw0, draw1), vec2u(seed0, seed1));
}

fn random_block(stream: RandomStream, attempt: u32) -> vec4u {
    return philox(vec4u(stream.position, attempt, stream.draw), stream.seed);
}

// Bits as a fraction above 0 and up to 1. A small result keeps all the bits.
fn open_fraction_F(bits: U) -> F { return (F(bits) + 0.5) * power_of_two_F(-i32(BITS_U)); }

// Owen's scramble of a binary fraction: each digit is flipped by a random bit that depends on all the
// digits before it. Those bits are a binary tree, of which a block holds 7 levels, in heap order.
fn random_scramble_u32(position: u32, draw0: u32, draw1: u32, seed0: u32, seed1: u32, x: u32) -> u32 {
    let stream = random_stream(position, draw0, draw1, seed0, seed1);
    // The digits after a leading 1, so that each prefix is the number of a node.
    let path = 0x80000000u | (x >> 1u);
    var flips = 0u;
    for (var top = 0u; top < 32u; top += 7u) {
        let block = random_block(stream, path >> (31u - top));
        var node = 1u;
        for (var depth = top; depth < min(top + 7u, 32u); depth++) {
            let pair = select(block.xy, block.zw, node >= 64u);
            let word = select(pair.x, pair.y, (node & 32u) != 0u);
            flips = (flips << 1u) | ((word >> (node & 31u)) & 1u);
            node = (node << 1u) | ((x >> (31u - depth)) & 1u);
        }
    }
    return x ^ flips;
}

// ln(1 + x) - x, for x above -1, with no cancellation near 0. Acceptance tests are written with this
// function, since their textbook forms subtract terms as large as the distribution's mean.
fn log1p_less_F(x: F) -> F {
    let parts = reduced_F(1.0 + x);
    let excess = select(parts.excess, x, iszero_F(parts.octaves));
    return log_tail_F(excess) + fenced_F(parts.octaves * LN_2 + fenced_F(fenced_F(excess) - x));
}
