// Added to a kernel, whose sums of products then become calls of these.

// An f64 holds the product exactly.
fn leading_Add(a: f32, b: f32, c: f32) -> f32 { return f32(f64(a) * f64(b) + f64(c)); }
fn leading_Subtract(a: f32, b: f32, c: f32) -> f32 { return leading_Add(a, b, -c); }
fn trailing_Add(c: f32, a: f32, b: f32) -> f32 { return leading_Add(a, b, c); }
fn trailing_Subtract(c: f32, a: f32, b: f32) -> f32 { return leading_Add(-a, b, c); }
