// Poisson and binomial variates: by inversion for small means, and otherwise by Hörmann's transformed
// rejection (PTRS and BTRS). A count stays an integer, and only its distance from the mean is a float.

// Hörmann's constants hold from this mean on.
const LEAST_REJECTION_MEAN = 10.0;
// At least 70% of the attempts succeed, so all of these fail less than once in 10^20 times.
const COUNT_ATTEMPTS = 40u;
// Below the least mean for rejection, larger counts have a chance of less than 10^-18.
const LARGEST_INVERTED_COUNT = 48;

// The count, up to `last`, whose probabilities follow p(k + 1) = p(k) (rate - k · decline) / (k + 1).
//
// Each count owns a whole number of a word's values, so no sum is rounded and the tail keeps its
// chance. One value in 1,024 is left over, to take up the error of the probabilities, and is tried again.
fn inverted_count(stream: RandomStream, of_zero: f32, rate: f32, decline: f32, last: i32) -> i32 {
    for (var attempt = 0u; attempt < 7u; attempt++) {
        let block = random_block(stream, attempt);
        let rounding = open_fraction_f32(block.y);
        var rest = block.x;
        var share = of_zero * 0x3ffp22;
        for (var count = 0; count <= min(last, LARGEST_INVERTED_COUNT); count++) {
            let values = u32(share) + u32(rounding < fract(share));
            if rest < values { return count; }
            rest -= values;
            share *= (rate - f32(count) * decline) / f32(count + 1);
        }
    }
    return 0;
}

// A point under Hörmann's hat function.
struct CountProposal {
    // The count, less the whole part of the mean.
    offset: i32,
    // Uniform from 0 to the hat's density there.
    height: f32,
    // Whether the point is in the box that lies under every such distribution.
    is_squeezed: bool,
}

fn count_proposal(block: vec4u, a: f32, b: f32, centre: f32, squeeze: f32) -> CountProposal {
    let edge = 0.5 * open_fraction_f32(block.x);
    let level = open_fraction_f32(block.y);
    // The limit is over 200 standard deviations, and keeps a count within i32.
    let distance = min((2.0 * a / edge + b) * (0.5 - edge), 1e7);
    let offset = i32(floor(negated_if_f32((block.z & 1u) == 1u, distance) + centre));
    return CountProposal(offset, level / (a / (edge * edge) + b), (edge >= 0.07) & (level <= squeeze));
}

// The logarithm of the Poisson probability of `count`, which is `excess` above the mean. This is Loader's
// form, with the error of Stirling's formula.
fn log_poisson(count: i32, excess: f32) -> f32 {
    let k = f32(max(count, 1));
    let z = 1.0 / (k * k);
    let series = (1.0 / 12.0 - z * (1.0 / 360.0 - z / 1260.0)) / k;
    let stirling = select(select(series, 0.041340696, count == 2), 0.081061467, count == 1);
    let deviance = k * log1p_less_f32(max(-excess / k, -0.999999));
    return select(deviance - 0.5 * log_f32(2.0 * PI * k) - stirling, excess, count == 0);
}

fn random_poisson_f32(position: u32, draw0: u32, draw1: u32, seed0: u32, seed1: u32, mean: f32) -> i32 {
    let stream = random_stream(position, draw0, draw1, seed0, seed1);
    if mean < LEAST_REJECTION_MEAN {
        return inverted_count(stream, exp_f32(-mean), mean, 0.0, LARGEST_INVERTED_COUNT);
    }
    let whole = i32(mean);
    let rest = fenced_f32(fract(mean));
    let b = 0.931 + 2.53 * sqrt(mean);
    let a = -0.059 + 0.02483 * b;
    let scale = 1.1239 + 1.1328 / (b - 3.4);
    let squeeze = 0.9277 - 3.6224 / (b - 2.0);
    for (var attempt = 0u; attempt < COUNT_ATTEMPTS; attempt++) {
        let point = count_proposal(random_block(stream, attempt), a, b, rest + 0.43, squeeze);
        let count = whole + point.offset;
        if count < 0 { continue; }
        if point.is_squeezed { return count; }
        if log_f32(point.height * scale) <= log_poisson(count, f32(point.offset) - rest) { return count; }
    }
    return whole;
}

// The logarithm of a binomial probability, but for a constant: successes and failures are two Poisson
// counts with a fixed sum.
fn log_binomial(trials: i32, count: i32, excess: f32) -> f32 {
    return log_poisson(count, excess) + log_poisson(trials - count, -excess);
}

// `p` is at most ½.
fn random_binomial_f32(position: u32, draw0: u32, draw1: u32, seed0: u32, seed1: u32, trials: i32, p: f32) -> i32 {
    let stream = random_stream(position, draw0, draw1, seed0, seed1);
    let n = f32(trials);
    if n * p < LEAST_REJECTION_MEAN {
        let odds = p / (1.0 - p);
        return inverted_count(stream, exp_f32(n * log1p_f32(-p)), n * odds, odds, trials);
    }
    // The mean is whole + rest. Each part of the trials is exact as a float.
    let product = exact_product_f32(f32(trials & ~0xff), p);
    let whole = i32(product.high);
    let rest = fenced_f32(fenced_f32(fract(product.high)) + product.low + f32(trials & 0xff) * p);
    let mode = floor(rest + p);
    let at_mode = log_binomial(trials, whole + i32(mode), mode - rest);

    let deviation = sqrt(n * p * (1.0 - p));
    let b = 1.15 + 2.53 * deviation;
    let a = -0.0873 + 0.0248 * b + 0.01 * p;
    let scale = (2.83 + 5.1 / b) * deviation;
    let squeeze = 0.92 - 4.2 / b;
    for (var attempt = 0u; attempt < COUNT_ATTEMPTS; attempt++) {
        let point = count_proposal(random_block(stream, attempt), a, b, rest + 0.5, squeeze);
        let count = whole + point.offset;
        if (count < 0) | (count > trials) { continue; }
        if point.is_squeezed { return count; }
        let bound = log_binomial(trials, count, f32(point.offset) - rest) - at_mode;
        if log_f32(point.height * scale) <= bound { return count; }
    }
    return whole + i32(mode);
}
