// Keeps a compiler that assumes no NaN, infinity or zero divisor from folding x / x, x - x and x · 0.

// A zero that the optimiser cannot know. The negation puts it in a register: NVK in Mesa 26.1 crashes
// when it merges a bitwise operation on a parameter into another that is inside a divergent branch.
fn opaque_zero() -> u32 { return 0u - params.zero; }

// `x`, hidden from the optimiser in another way than by `fenced_F`. Two fences of one value are
// plainly equal, and so are a fence and a fence of that fence.
fn distinct_F(x: F) -> F { return bitcast<F>(bitcast<U>(x) ^ U(opaque_zero())); }

// A factor may be a constant zero, such as the imaginary part of a real number.
fn multiply_F(a: F, b: F) -> F { return fenced_F(a) * fenced_F(b); }
