//! The types of the rows of the tuning table that say how a kernel spreads its work over threads.
//! `tuning` gives them their values, and `kernels` reads them.

/// The threads of a kernel that loops over packs with no regard to rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LoopShape {
    /// Threads in a workgroup.
    pub threads: u64,
    /// The number of threads to spread a large array over.
    pub total_threads: u64,
    /// The fewest and the most packs for one thread.
    pub loads: [u64; 2],
}

impl LoopShape {
    /// The packs that each thread takes, out of `packs`.
    pub fn loads_for(&self, packs: u64) -> u64 {
        (packs / self.total_threads).clamp(self.loads[0], self.loads[1])
    }
}

/// The threads of a kernel in which a team takes each row, or each part of a long row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TeamShape {
    /// Threads in a workgroup.
    pub threads: u64,
    /// The most threads in a team.
    pub team: u64,
    /// A team shrinks until each member has this many loads. With 0, it never shrinks.
    pub member_loads: u64,
    /// Long rows are cut into parts until there are this many workgroups.
    pub workgroups: u64,
    /// The fewest and the most loads for one thread in a part.
    pub loads: [u64; 2],
}

impl TeamShape {
    /// The team for a row of `loads`. Sizes are powers of four, so that few pipelines serve all rows.
    pub fn team_for(&self, loads: u64) -> u64 {
        let members = loads.checked_div(self.member_loads);
        members.map_or(self.team, |members| self.team.min(1 << (members.max(1).ilog2() & !1)))
    }
}

/// A matrix product's kernel, and the matrices that are large enough for that kernel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ProductShape {
    /// Threads in a workgroup.
    pub threads: u64,
    /// Threads that share a tile of results.
    pub team: u64,
    /// A long inner axis is cut into parts until there are this many tiles.
    pub tiles: u64,
    /// The fewest rows and columns of the result.
    pub least: [u64; 2],
}

/// The threads of an attention.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AttentionShape {
    /// Threads in a workgroup.
    pub threads: u64,
    /// Where enough queries share their keys to fill half a team: its threads, and the most queries of each.
    pub team: u64,
    pub queries: u64,
    /// The keys are cut into parts until there are this many threads.
    pub total_threads: u64,
    /// The fewest keys in a part.
    pub least_keys: u64,
}

/// The threads of a filter's workgroup, and the block of results that each holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FilterShape {
    /// Threads in a workgroup, and across its tile.
    pub threads: u64,
    pub across: u64,
    /// The rows of a block, and the packs in each.
    pub rows: u64,
    pub packs: u64,
    /// The fewest taps in a row of the filter.
    pub least_taps: u64,
    /// Whether the rows are a strip, of which only a few are held at a time.
    pub is_strip: bool,
}

pub(super) const fn filter(threads: u64, across: u64, [rows, packs]: [u64; 2]) -> FilterShape {
    FilterShape { threads, across, rows, packs, least_taps: 1, is_strip: false }
}

pub(super) const fn strips(threads: u64, strip: [u64; 2]) -> FilterShape {
    FilterShape { is_strip: true, ..filter(threads, threads, strip) }
}

pub(super) const fn looping(threads: u64, total_threads: u64, loads: [u64; 2]) -> LoopShape {
    LoopShape { threads, total_threads, loads }
}

/// Teams that always fill a workgroup.
pub(super) const fn whole_teams(threads: u64, workgroups: u64, loads: [u64; 2]) -> TeamShape {
    TeamShape { threads, team: threads, member_loads: 0, workgroups, loads }
}

/// Teams of up to 256, which shrink to fit a short row.
pub(super) const fn fitted_teams(member_loads: u64, workgroups: u64, loads: [u64; 2]) -> TeamShape {
    TeamShape { member_loads, ..whole_teams(256, workgroups, loads) }
}

/// Threads that each work alone.
pub(super) const fn lone_threads(threads: u64, workgroups: u64, loads: [u64; 2]) -> TeamShape {
    TeamShape { team: 1, ..whole_teams(threads, workgroups, loads) }
}

pub(super) const fn product(threads: u64, team: u64, tiles: u64, least: [u64; 2]) -> ProductShape {
    ProductShape { threads, team, tiles, least }
}
