// A filter whose threads each load what they need, with no workgroup memory; see sums.wgsl.

alias Four_T = vec4f;
alias Index = array<u32, 7>;

// From operands.wgsl.
struct Piece { channel: Index, source: vec3u, first: vec3u, size: vec2u }
fn input_at(channel: Index, place: vec3u) -> Four_T { return Four_T(); }
fn taps_at(channel: Index, place: vec3u) -> Four_T { return Four_T(); }

// ---- Generated code replaces everything above this line. ----

fn open_piece(piece: Piece, thread: u32) {}

fn piece_input(piece: Piece, row: u32, pack: u32) -> Four_T {
    return input_at(piece.channel, piece.source + vec3u(4u * pack, row, 0u));
}

fn piece_taps(piece: Piece, row: u32, pack: u32) -> Four_T {
    return taps_at(piece.channel, piece.first + vec3u(4u * pack, row, 0u));
}
