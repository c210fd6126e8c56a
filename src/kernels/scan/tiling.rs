//! Chooses a scan's threads and tiles: a fold in, a [`Tiling`] out.

use crate::dtype::DType;
use crate::expr::Operator;
use crate::kernels::builder::Builder;
use crate::kernels::fold::{Fold, LaunchConfig};
use crate::program::TeamShape;

/// The most words in a small item. One such item for each thread of a full workgroup fits the
/// workgroup memory of any device, however the fields are padded.
const LIGHT_ITEM_WORDS: u64 = 4;

/// What a launch stores.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    Totals,
    Inclusive,
    Exclusive,
}

/// How a scan is spread over threads. A part is a whole number of tiles.
pub(super) struct Tiling {
    pub config: LaunchConfig,
    /// The packs of a tile that each member of a team holds.
    packs: u64,
    /// The most tiles that one thread may loop over.
    pub most_tiles: u64,
}

impl Tiling {
    /// Only a `first` launch is cut into parts for the sake of parallelism.
    pub fn new(builder: &Builder<'_>, fold: &Fold, along_rows: bool, first: bool) -> Tiling {
        let (profile, words) = (builder.device.profile(), item_words(&fold.operator));
        let combine = fold.operator.combine.cost();
        let mut cost =
            fold.load.expr.cost() + fold.store.expr.cost() + profile.scan_combines * combine;
        let mut shape = if along_rows { profile.scan_rows } else { profile.scan_columns };
        let (mut packs, mut wants_parts) = (1, first);
        if shape.team > 1 {
            let loads = fold.shape[fold.kept].div_ceil(4) as u64;
            let most = 1 << (profile.scan_member_words / (4 * words)).max(1).ilog2();
            if words > LIGHT_ITEM_WORDS || combine > profile.scan_heavy_cost {
                let threads = profile.scan_heavy_threads;
                shape = TeamShape { threads, team: threads, ..shape };
            } else if cost <= profile.scan_unrolled_cost && loads >= most * profile.scan_least_team
            {
                packs = most;
            }
            shape.member_loads *= packs;
            wants_parts &= loads > shape.team * packs;
            // For each tile, a thread loops over the totals of subgroups of as few as four threads.
            cost += (shape.team / 4).div_ceil(4 * packs) as u32 * (combine + 1);
        }
        let budget = builder.loop_budget(cost);
        let mut config = LaunchConfig::new(fold, along_rows, wants_parts, budget, |_, _| shape);
        config.loads_per_part = config.loads_per_part.next_multiple_of(config.team * packs);
        Tiling { config, packs, most_tiles: budget / packs }
    }

    pub fn tile_loads(&self) -> u64 {
        self.config.team * self.packs
    }

    /// The teams needed for all the parts.
    pub fn tasks(&self) -> u64 {
        self.config.tasks * self.config.parts() as u64
    }

    /// The constants of the scan's templates.
    pub fn constants(&self, pass: Pass) -> Vec<(&'static str, u32)> {
        vec![
            ("THREADS", self.config.threads as u32),
            ("TEAM", self.config.team as u32),
            ("PACKS", self.packs as u32),
            ("ALONG_ROWS", self.config.along_rows.into()),
            ("EXCLUSIVE", (pass == Pass::Exclusive).into()),
            ("TOTALS", (pass == Pass::Totals).into()),
        ]
    }
}

/// The words that hold one item.
pub(super) fn item_words(operator: &Operator) -> u64 {
    operator.combine.result_dtypes().map(DType::words).sum::<usize>() as u64
}
