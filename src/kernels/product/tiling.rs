//! Chooses a product's template and tile: the device and the sizes of the results in, a [`Tiling`] out.

use crate::dtype::DType;
use crate::program::{Capabilities, ProductShape, Template, TuningProfile};

/// The side of a tile of `product/shared` in which each thread has one block.
const SHARED_SIDE: u64 = 64;
/// The bytes along the inner dimension of a slab: a cache line.
const SLAB_DEPTH_BYTES: u64 = 64;
/// The subgroups that a tile of `product/cooperative` has work for, and the matrices along its side.
const PATCHES: u64 = 8;
/// The most workgroup memory that the slabs and the staged results of `product/cooperative` take.
const COOPERATIVE_BYTES: usize = 28 << 10;

/// How the results are spread over threads.
pub(super) struct Tiling {
    pub template: Template,
    pub shape: ProductShape,
    /// The constants that only this template has.
    pub constants: Vec<(&'static str, u32)>,
    /// The rows and the columns of results in a team's tile.
    tile: [u64; 2],
}

impl Tiling {
    /// The tiling for so many `matrices` of results, whose rows and columns are `sides`.
    pub fn new(
        device: &Capabilities,
        dtype: DType,
        is_half: bool,
        sides: [u64; 2],
        matrices: u64,
    ) -> Tiling {
        let Some(shape) = device.profile().product_shared.filter(|shape| fits(shape, sides)) else {
            return Tiling::in_registers(device.profile(), dtype, sides);
        };
        let cooperative = is_half.then(|| Tiling::cooperative(device, shape, sides)).flatten();
        cooperative.unwrap_or_else(|| Tiling::shared(device, shape, dtype, sides, matrices))
    }

    /// The tiling for a row times a matrix, if the tuning has one. `are_inner` says whether the
    /// matrix's packs lie along the inner dimension.
    pub fn vector(profile: &TuningProfile, are_inner: bool) -> Option<Tiling> {
        let across = profile.product_vector_packs[usize::from(are_inner)];
        profile.product_vector.map(|shape| Tiling {
            template: Template::ProductVector,
            shape,
            constants: vec![("ACROSS", across as u32)],
            tile: [1, 4 * across * shape.team],
        })
    }

    /// The tiles down and across a matrix.
    pub fn tiles(&self, sides: [u64; 2]) -> [u64; 2] {
        [0, 1].map(|n| sides[n].div_ceil(self.tile[n]))
    }

    fn in_registers(profile: &TuningProfile, dtype: DType, sides: [u64; 2]) -> Tiling {
        let wide = profile.product_wide.filter(|shape| fits(shape, sides));
        // A thread takes all the rows that its registers hold, so that the right operand is read once.
        let most = if wide.is_some() { 4 / dtype.words() as u64 } else { 1 };
        let blocks = sides[0].div_ceil(4).next_power_of_two().min(most);
        let shape = wide.unwrap_or(profile.product_small);
        Tiling {
            template: Template::ProductRegisters,
            shape,
            constants: vec![("BLOCKS", blocks as u32)],
            tile: [4 * blocks, 4 * shape.team],
        }
    }

    /// The largest tile that fits the device, leaves it enough tiles, and lies mostly within the matrix.
    fn shared(
        device: &Capabilities,
        shape: ProductShape,
        dtype: DType,
        sides: [u64; 2],
        matrices: u64,
    ) -> Tiling {
        let profile = device.profile();
        let with_blocks = |[down, across]: [u64; 2]| Tiling {
            template: Template::ProductShared,
            shape,
            constants: vec![
                ("BLOCKS", (down * across) as u32),
                ("DEPTH", SLAB_DEPTH_BYTES as u32 / (4 * dtype.words() as u32)),
                ("UNROLLED", (dtype == DType::F32).into()),
            ],
            tile: [down * SHARED_SIDE, across * SHARED_SIDE],
        };
        let count = |tiling: &Tiling| tiling.tiles(sides).iter().product::<u64>();
        let covered = |tiling: &Tiling| count(tiling) * tiling.tile[0] * tiling.tile[1];
        let smallest = with_blocks([1, 1]);
        let pays = |tiling: &Tiling| {
            dtype.words() == 1
                && (tiling.tile[0] + tiling.tile[1]) * SLAB_DEPTH_BYTES
                    <= device.workgroup_bytes as u64
                && matrices * count(tiling) >= profile.product_least_large_tiles
                && covered(tiling) - covered(&smallest)
                    <= covered(&smallest) / profile.product_overhang_ratio
        };
        [[2, 2], [2, 1]].map(with_blocks).into_iter().find(pays).unwrap_or(smallest)
    }

    fn cooperative(device: &Capabilities, shape: ProductShape, sides: [u64; 2]) -> Option<Tiling> {
        let (side, [narrowest, widest]) = device.matrix_side.zip(device.subgroups)?;
        // Where a driver has a choice, it gives cooperative matrices subgroups of 32.
        let threads = (PATCHES * narrowest.max(32).min(widest)).min(device.max_threads);
        let is_large = sides[0].min(sides[1]) >= device.profile().product_cooperative_side;
        (is_large && device.workgroup_bytes >= COOPERATIVE_BYTES).then(|| Tiling {
            template: Template::ProductCooperative,
            shape: ProductShape { threads, team: threads, ..shape },
            constants: vec![("MATRIX_SIDE", side as u32), ("DEPTH", SLAB_DEPTH_BYTES as u32 / 2)],
            tile: [PATCHES * side; 2],
        })
    }
}

fn fits(shape: &ProductShape, sides: [u64; 2]) -> bool {
    sides[0] >= shape.least[0] && sides[1] >= shape.least[1]
}
