// How a filter reaches its input, its taps and its results; see sums.wgsl. A place has a column,
// which starts a pack, a row and a plane. A place before the input wraps around, and so lies past it.

alias Four_T = vec4f;
const LANES = vec4u(0u, 1u, 2u, 3u);
// 1 if windows reach past the input, where they find zeros.
const PADDED = 1u;

struct Params {
    len_x: u32,
    len_y: u32,
    len_z: u32,
    taps_x: u32,
}
@group(0) @binding(0) var<uniform> params: Params;

alias Index = array<u32, 7>;
struct Item { f0: f32 }
alias Pack = array<Item, 4>;

// The input and the taps that start at an index, along a row.
fn load(at: Index) -> Pack { return Pack(); }
fn load1(at: Index) -> Pack { return Pack(); }
// Finishes and writes the results that start at an index, along a row.
fn store(at: Index, pack: Pack) {}

// ---- Generated code replaces everything above this line. ----

// The taps of one plane from `first` on, and the place in the input at which they start for the tile.
struct Piece { channel: Index, source: vec3u, first: vec3u, size: vec2u }

// The input, the taps and the results each have an axis of columns, since their lengths differ.
fn placed(outer: Index, columns: vec3u, place: vec3u) -> Index {
    var at = outer;
    at[0] = columns.x;
    at[1] = columns.y;
    at[2] = columns.z;
    at[3] = place.y;
    at[4] = place.z;
    return at;
}

fn four_of(pack: Pack) -> Four_T {
    return Four_T(pack[0].f0, pack[1].f0, pack[2].f0, pack[3].f0);
}

// Which of the four elements from a place on lie in the input.
fn inside(place: vec3u) -> vec4<bool> {
    let has_row = (place.y < params.len_y) & (place.z < params.len_z);
    return place.x + LANES < vec4u(select(0u, params.len_x, has_row));
}

// A place past the input of a filter that is not padded gives junk, which reaches no stored result.
fn input_at(channel: Index, place: vec3u) -> Four_T {
    let near = min(place, vec3u((params.len_x - 1u) & ~3u, params.len_y - 1u, params.len_z - 1u));
    let four = four_of(load(placed(channel, vec3u(near.x, 0u, 0u), near)));
    if PADDED == 1u { return select(Four_T(), four, inside(place)); }
    return four;
}

fn taps_at(channel: Index, place: vec3u) -> Four_T {
    let column = min(place.x, (params.taps_x - 1u) & ~3u);
    return four_of(load1(placed(channel, vec3u(0u, column, 0u), place)));
}

fn store_at(batch: Index, place: vec3u, four: Four_T) {
    let pack = Pack(Item(four.x), Item(four.y), Item(four.z), Item(four.w));
    store(placed(batch, vec3u(0u, 0u, place.x), place), pack);
}
