// A routine that rounds a bin of `scatter/exact`, in a table of all their words, to the nearest float.

fn own_table0(position: u32) -> i32 { return 0; }
fn own_length0() -> u32 { return 1u; }

// ---- Generated code replaces everything above this line. ----

// The word of the float that has its sign, and the other word if it has two.
struct own_Results { f0: u32, f1: u32 }

// The magnitude of four signed digits, as unsigned ones. The highest digit is not zero.
fn own_magnitude(digits: vec4i) -> vec4u {
    let borrows = select((digits < vec4i()), (digits > vec4i()), digits.w < 0);
    let z = select(borrows.y, borrows.x, digits.y == 0);
    let w = select(borrows.z, z, digits.z == 0);
    let words = bitcast<vec4u>(digits);
    return select(words, vec4u() - words, digits.w < 0) - vec4u(vec4(false, borrows.x, z, w));
}

// x / 2^(below + 1), rounded to the nearest integer, halves to the even one.
fn own_rounded(x: vec4u, below: u32) -> vec2u {
    var words = x;
    var dropped = 0u;
    for (var n = below / 32u; n > 0u; n--) {
        dropped |= words.x;
        words = vec4u(words.yzw, 0u);
    }
    let shift = below % 32u;
    dropped |= words.x & ((1u << shift) - 1u);
    let halves = (words.xy >> vec2u(shift)) | ((words.yz << vec2u(1u)) << vec2u(31u - shift));
    let up = halves.x & (min(dropped, 1u) | (halves.x >> 1u)) & 1u;
    let low = ((halves.x >> 1u) | (halves.y << 31u)) + up;
    return vec2u(low, (halves.y >> 1u) + u32(low < up));
}

fn own_main(bin: u32, bins: u32, least_bit: i32, is_double: bool) -> own_Results {
    // The three highest digits, after the next that is not zero, which only breaks ties.
    var leading = vec4i();
    // The place of the lowest bit of `leading`, counted from the bit of the least subnormal.
    var start = 0;
    var latest = vec4i();
    var word = bin;
    for (var place = -96 - least_bit; word < own_length0() - bins; place += 32) {
        latest = vec4i(select(latest.y, latest.x, latest.y == 0), latest.zw, own_table0(word));
        leading = select(leading, latest, latest.w != 0);
        start = select(start, place, latest.w != 0);
        word += bins;
    }

    let size = own_magnitude(leading);
    let highest = i32(select(96u + firstLeadingBit(size.w), 64u + firstLeadingBit(size.z), size.w == 0u));
    // The place of the float's last bit, which is one less than the exponent of a normal float.
    let last = max(start + highest - select(23, 52, is_double), 0);
    let significand = own_rounded(size, u32(last - start - 1));
    let fraction_bits = select(23u, 20u, is_double);
    let top = select(significand.x, significand.y, is_double) + (u32(last) << fraction_bits);

    let flags = u32(own_table0(word));
    let infinity = (0x7fffffffu >> fraction_bits) << fraction_bits;
    if (flags != 0u) | (top >= infinity) {
        let is_negative = select(flags == 2u, leading.w < 0, flags == 0u);
        let quiet = u32(flags == 3u) << (fraction_bits - 1u);
        return own_Results(infinity | quiet | (u32(is_negative) << 31u), 0u);
    }
    return own_Results(select(top | (u32(leading.w < 0) << 31u), 0u, leading.w == 0), significand.x);
}
