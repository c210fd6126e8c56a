// A GPU's f32 quotients and square roots may be a few ULP out, so that not even 6 / 3 need be 2.
// These functions keep the upper half of the GPU's answer, and add what an exact residual says is
// missing.

fn divide_f32(dividend: f32, divisor: f32) -> f32 {
    // A GPU multiplies by the reciprocal, which for the largest divisors is subnormal.
    let scale = select(1.0, 0.25, exponent_f32(divisor) > 125);
    let a = distinct_f32(dividend * scale);
    let b = fenced_f32(divisor * scale);
    let rough = a / b;
    let head = halves_f32(rough).high;
    let parts = halves_f32(b);
    let refined = head + fenced_f32(fenced_f32(a - head * parts.high) - head * parts.low) / b;
    return select(rough, refined, has_room_f32(a) & has_room_f32(b) & has_room_f32(rough));
}

fn root_f32(given: f32) -> f32 {
    let x = fenced_f32(given);
    let rough = sqrt(x);
    let head = halves_f32(rough).high;
    return select(rough, head + fenced_f32(x - head * head) / (head + rough), has_room_f32(x));
}
