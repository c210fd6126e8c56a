// A filter that loads a tile with its halo into workgroup memory, once for each piece of the taps;
// see sums.wgsl. Blocks of an odd number of packs read the tile with no bank conflict.

alias Four_T = vec4f;
const THREADS = 128u;
const ACROSS = 16u;
const ROWS = 4u;
// The packs in a row of the tile with its halo.
const PITCH = 18u;
// The most rows of taps in a piece, and the most packs in each row.
const PIECE_ROWS = 5u;
const PIECE_PACKS = 2u;
// The columns from one tap to the next.
const DILATION = 1u;

alias Index = array<u32, 7>;

// From operands.wgsl.
struct Piece { channel: Index, source: vec3u, first: vec3u, size: vec2u }
fn input_at(channel: Index, place: vec3u) -> Four_T { return Four_T(); }
fn taps_at(channel: Index, place: vec3u) -> Four_T { return Four_T(); }

// ---- Generated code replaces everything above this line. ----

const TILE_ROWS = THREADS / ACROSS * ROWS;

var<workgroup> tile: array<Four_T, (TILE_ROWS + PIECE_ROWS - 1u) * PITCH>;
var<workgroup> weights: array<Four_T, PIECE_ROWS * PIECE_PACKS>;

fn open_piece(piece: Piece, thread: u32) {
    workgroupBarrier();
    let unused = (PIECE_PACKS - (piece.size.x + 3u) / 4u) * DILATION;
    for (var n = thread; n < (TILE_ROWS + piece.size.y - 1u) * PITCH; n += THREADS) {
        if n % PITCH < PITCH - unused {
            tile[n] = input_at(piece.channel, piece.source + vec3u(4u * (n % PITCH), n / PITCH, 0u));
        }
    }
    for (var n = thread; n < piece.size.y * PIECE_PACKS; n += THREADS) {
        weights[n] = taps_at(piece.channel, piece.first + vec3u(4u * (n % PIECE_PACKS), n / PIECE_PACKS, 0u));
    }
    workgroupBarrier();
}

fn piece_input(piece: Piece, row: u32, pack: u32) -> Four_T {
    return tile[row * PITCH + pack];
}

fn piece_taps(piece: Piece, row: u32, pack: u32) -> Four_T {
    return weights[row * PIECE_PACKS + pack];
}
