// One looped butterfly for every radix. Drivers take too long over emulated ones that are written out.

// From rows.wgsl.
struct Wings { first: u32, gap: u32, turn: u32 }
fn radix_any(wings: Wings, radix: u32) {}

// ---- Generated code replaces everything above this line. ----

fn butterfly(wings: Wings, radix: u32) { radix_any(wings, radix); }
