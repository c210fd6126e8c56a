// Gamma and beta variates, by Marsaglia and Tsang's method.

// The bits for one attempt.
struct GammaBits_F { radius: U, angle: U, height: U, boost: U }

fn gamma_bits_f32(stream: RandomStream, attempt: u32) -> GammaBits_f32 {
    let block = random_block(stream, attempt);
    return GammaBits_f32(block.x, block.y, block.z, block.w);
}

fn gamma_bits_f64(stream: RandomStream, attempt: u32) -> GammaBits_f64 {
    let a = random_block(stream, 2u * attempt);
    let b = random_block(stream, 2u * attempt + 1u);
    return GammaBits_f64(decode_u64(a.xy), decode_u64(a.zw), decode_u64(b.xy), decode_u64(b.zw));
}

// The logarithm of a uniform variate. It is below 0, and keeps all the bits at both ends.
fn log_uniform_F(bits: U) -> F {
    let near_one = bitcast<I>(bits) < 0;
    let gap = open_fraction_F(select(bits, ~bits, near_one));
    let sum = ordered_sum_F(select(F(), F(1), near_one), negated_if_F(near_one, gap));
    return log_plus_F(sum.high, sum.low / sum.high);
}

// A gamma variate as value · e^(boost / shape), since it may be far too small for a float. The boost
// is 0 for a shape of 1 or more.
struct GammaVariate_F { value: F, boost: F }

// At least 95% of the attempts succeed, so all of these fail less than once in 10^20 times.
const GAMMA_ATTEMPTS = 16u;
// With a smaller shape, every boost gives 0 as well, but the quotient might overflow.
const LEAST_GAMMA_SHAPE = 1e-30;

fn gamma_variate_F(stream: RandomStream, first_attempt: u32, shape: F) -> GammaVariate_F {
    let is_boosted = shape < 1.0;
    let d = shape + select(F(-ONE_THIRD), F(TWO_THIRDS), is_boosted);
    let c = ONE_THIRD / root_F(d);
    var value = d;
    var boost = U();
    for (var attempt = 0u; attempt < GAMMA_ATTEMPTS; attempt++) {
        let bits = gamma_bits_F(stream, first_attempt + attempt);
        let radius = root_F(-2.0 * log_uniform_F(bits.radius));
        let normal = radius * cos_F(PI * open_fraction_F(bits.angle));
        let w = fenced_F(c * normal);
        // With v = (1 + w)³, the bound is normal² / 2 + d (1 - v + ln v).
        let bound = 0.5 * normal * normal + d * fenced_F(3.0 * log1p_less_F(w) - w * w * (3.0 + w));
        if (w > -1.0) & (log_F(open_fraction_F(bits.height)) < bound) {
            let root = fenced_F(1.0 + w);
            let near_mode = d + fenced_F(d * fenced_F(w * (3.0 + w * (3.0 + w))));
            value = select(d * root * root * root, near_mode, abs(w) < 0.125);
            boost = bits.boost;
            break;
        }
    }
    return GammaVariate_F(value, select(F(), log_uniform_F(boost), is_boosted));
}

fn random_gamma_F(position: u32, draw0: u32, draw1: u32, seed0: u32, seed1: u32, shape: F) -> F {
    let parts = gamma_variate_F(random_stream(position, draw0, draw1, seed0, seed1), 0u, shape);
    return parts.value * exp_F(parts.boost / max(shape, LEAST_GAMMA_SHAPE));
}

// x / (x + y) for two gamma variates. Only the ratio of their boosts matters, so one variate stays whole.
fn random_beta_F(position: u32, draw0: u32, draw1: u32, seed0: u32, seed1: u32, a: F, b: F) -> F {
    let stream = random_stream(position, draw0, draw1, seed0, seed1);
    let least = min(a, b);
    var halves = array<F, 2>();
    var tilt = F();
    for (var side = 0u; side < 2u; side++) {
        let shape = select(a, b, side == 1u);
        let parts = gamma_variate_F(stream, side * GAMMA_ATTEMPTS, shape);
        // Halves have a finite sum.
        halves[side] = 0.5 * parts.value;
        tilt += negated_if_F(side == 1u, parts.boost * fenced_F(least / shape));
    }
    let factor = exp_F(-abs(tilt) / max(least, LEAST_GAMMA_SHAPE));
    let x = halves[0] * select(F(1), factor, tilt < 0.0);
    let y = halves[1] * select(factor, F(1), tilt < 0.0);
    let share = fenced_F(min(x, y) / (x + y));
    return select(1.0 - share, share, x < y);
}
