// A routine that finds the place in a sorted table at which a value belongs, by binary search.

alias T = f32;

fn own_table0(position: u32) -> T { return T(); }
fn own_length0() -> u32 { return 1u; }
fn precedes_T(a: T, b: T) -> bool { return a < b; }

// ---- Generated code replaces everything above this line. ----

struct own_Results { f0: i32 }

// Every thread takes the same number of steps, so none waits for another.
fn own_main(value: T, after_equals: bool) -> own_Results {
    var place = 0u;
    for (var open = own_length0(); open > 0u; open /= 2u) {
        let probe = own_table0(place + open / 2u);
        let passes = select(precedes_T(probe, value), !precedes_T(value, probe), after_equals);
        place += select(0u, open - open / 2u, passes);
    }
    return own_Results(i32(place));
}
