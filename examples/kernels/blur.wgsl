// A 5×5 box blur. Each workgroup loads its tile, with a border, into workgroup memory once.

const TILE = 16u;
const RADIUS = 2u;
const SIDE = TILE + 2u * RADIUS;

var<workgroup> tile: array<array<f32, SIDE>, SIDE>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let corner = group.xy * TILE;
    for (var n = local.y * TILE + local.x; n < SIDE * SIDE; n += TILE * TILE) {
        // Beyond the edges these wrap around to positions outside the image, which load zero.
        tile[n / SIDE][n % SIDE] = load_image(corner.y + n / SIDE - RADIUS, corner.x + n % SIDE - RADIUS);
    }
    workgroupBarrier();

    var sum = 0.0;
    for (var y = 0u; y <= 2u * RADIUS; y++) {
        for (var x = 0u; x <= 2u * RADIUS; x++) {
            sum += tile[local.y + y][local.x + x];
        }
    }
    store_blurred(corner.y + local.y, corner.x + local.x, sum / 25.0);
}
