// Reports a thread whose loops the driver has ended early. From then on such a driver runs the body
// of each loop only once, which a last, short loop can see.

// The word of the error flags to report to.
const OVERRUN_FLAG = 0u;
@group(0) @binding(1) var<storage, read_write> error_flags: array<atomic<u32>>;

// ---- Generated code replaces everything above this line. ----

fn report_overrun() {
    var passes = 0u;
    // A compiler cannot know this length, and so cannot unroll the loop.
    for (var left = arrayLength(&error_flags); left != 0u; left >>= 5u) {
        passes++;
    }
    if passes < 2u {
        atomicMax(&error_flags[OVERRUN_FLAG], 1u);
    }
}
