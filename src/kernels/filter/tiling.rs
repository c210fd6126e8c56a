//! Chooses a filter's template, tile and pieces of taps: the device and the sides in, a [`Tiling`] out.

use super::sides::Sides;
use crate::dtype::{DType, Kind};
use crate::expr::{Step, Value};
use crate::kernels::algorithm::Job;
use crate::kernels::stage::Stage;
use crate::program::{Capabilities, FilterShape, Template};

/// How the results are spread over threads, and the taps over pieces.
pub(super) struct Tiling {
    pub template: Template,
    pub constants: Vec<(&'static str, u32)>,
    /// The tiles across and down a plane of results.
    pub tiles: [u64; 2],
    /// The most columns and rows of taps in a piece, and the pieces of all planes and channels.
    pub piece: [u64; 2],
    pub pieces: u64,
    /// An estimate of the time, in products of a pack.
    time: u64,
    /// The most iterations of one thread's loops.
    iterations: u64,
}

impl Tiling {
    /// The quickest tiling whose threads keep within their budget of iterations. `None` if there is
    /// no such tiling and the taps can be divided. A kernel that `recomputes` results at the edges
    /// may go over all its taps again.
    pub fn best(
        device: &Capabilities,
        job: &Job,
        sides: &Sides,
        dtype: DType,
        recomputes: bool,
    ) -> Option<Tiling> {
        let (profile, input) = (device.profile(), &job.loads[0]);
        let is_costly = !input.tables.is_empty() || input.expr.cost() > profile.trivial_cost;
        let is_shared = profile.filters_in_workgroup_memory || is_costly;
        let [x, y, z] = sides.xyz;
        let is_small = x.taps <= profile.filter_run
            && y.taps <= profile.filter_strip_height
            && z.taps * sides.channels == 1;
        let suits = |shape: &&FilterShape| {
            let epilogues = shape.packs * u64::from(job.store.expr.cost());
            x.taps >= shape.least_taps
                && (is_small || !shape.is_strip)
                && (shape.packs == 1 || epilogues <= profile.filter_epilogues_cost)
        };
        let task = Task { device, job, sides, dtype, recomputes, is_shared };
        let tilings = profile.filter_shapes.iter().filter(suits).filter_map(|&x| task.tiling(x));
        let overrun = |tiling: &Tiling| tiling.iterations.saturating_sub(profile.loop_iterations);
        let best = tilings.min_by_key(|tiling| (overrun(tiling), tiling.time));
        let best = best.expect("the smallest tile fits any device");
        (overrun(&best) == 0 || task.taps() == 1).then_some(best)
    }
}

/// What decides a tiling, beside its shape.
struct Task<'a> {
    device: &'a Capabilities,
    job: &'a Job,
    sides: &'a Sides,
    dtype: DType,
    recomputes: bool,
    /// Whether the input goes through workgroup memory.
    is_shared: bool,
}

impl Task<'_> {
    /// The products in each result.
    fn taps(&self) -> u64 {
        self.sides.channels * self.sides.xyz.iter().map(|side| side.taps).product::<u64>()
    }

    /// The tiling of this shape. `None` if the window does not fit registers, or the tile does not
    /// fit workgroup memory.
    fn tiling(&self, shape: FilterShape) -> Option<Tiling> {
        let FilterShape { threads, across, rows, packs, is_strip, .. } = shape;
        let (profile, [x, y, z]) = (self.device.profile(), self.sides.xyz);
        let (run, is_wide) = (x.taps.min(profile.filter_run), x.taps > profile.filter_run);
        let window = packs + (self.sides.shift + (run - 1) * x.dilation).div_ceil(4);
        if window > profile.filter_window_packs {
            return None;
        }
        let step = run.div_ceil(4);
        let (tile_packs, tile_rows) = (across * packs, threads / across * rows);
        let is_chained = self.dtype.kind() == Kind::Float && self.taps() > 2 * profile.filter_chain;
        let mut constants = vec![
            ("THREADS", threads),
            ("ACROSS", across),
            ("ROWS", rows),
            ("PACKS", packs),
            ("RUN", run),
            ("DILATION", x.dilation),
            ("CHAIN", if is_chained { profile.filter_chain } else { 0 }),
        ];

        // A piece of taps, and the packs that each thread brings to workgroup memory for it.
        let (mut piece, mut staged) = ([x.taps, y.taps], 0);
        if self.is_shared {
            let [least, most] = profile.filter_piece_packs;
            let piece_packs =
                if is_wide { (tile_packs / 2).clamp(least, most) / step * step } else { step };
            let pitch = tile_packs + window - packs + (piece_packs - step) * x.dilation;
            let bytes = profile.filter_tile_bytes * self.dtype.words();
            let room = (bytes.min(self.device.workgroup_bytes) / (4 * self.dtype.size())) as u64;
            let fitting = room.checked_sub((tile_rows - 1) * pitch)? / (pitch + piece_packs);
            // Powers of two, so that few pipelines serve all filters.
            let wanted = if y.taps == 1 { 1 } else { (y.taps - 1).next_power_of_two() + 1 };
            let least_rows = if is_strip { y.taps } else { 1 };
            let piece_rows = Some(wanted.min(fitting)).filter(|&rows| rows >= least_rows)?;
            constants.extend([
                ("PITCH", pitch),
                ("PIECE_ROWS", piece_rows),
                ("PIECE_PACKS", piece_packs),
            ]);
            piece = [4 * piece_packs, piece_rows];
            staged = ((tile_rows + piece_rows - 1) * pitch).div_ceil(threads)
                + (piece_rows * piece_packs).div_ceil(threads);
        }

        // What one thread does for each plane of taps.
        let (pieces_x, pieces_y) = (x.taps.div_ceil(piece[0]), y.taps.div_ceil(piece[1]));
        let (input_rows, runs) = (y.taps + pieces_y * (rows - 1), x.taps.div_ceil(run));
        let stride = window.min(step * x.dilation);
        let reads = input_rows * (pieces_x * (window - stride) + runs * stride);
        let staged = pieces_x * pieces_y * staged;
        let tap_reads = if is_strip { 1 } else { rows } * y.taps * runs * step;
        let (block, planes) = (rows * packs, self.sides.channels * z.taps);

        let pieces = planes * pieces_y * pieces_x;
        if is_strip {
            constants.push(("HEIGHT", y.taps));
        } else {
            let flags = [("WIDE", is_wide), ("TALL", y.taps > 1), ("PIECED", pieces > 1)];
            constants.extend(flags.map(|(name, is_set)| (name, is_set.into())));
        }

        let tiles = [x.size.div_ceil(4 * tile_packs), y.size.div_ceil(tile_rows)];
        let all_threads = self.sides.batches * z.size * tiles[0] * tiles[1] * threads;
        let moves = planes * (reads + tap_reads + 2 * staged) + 2 * block;
        let each = block * self.taps() + profile.filter_move_cost * moves;

        let [input, taps] = [0, 1].map(|n| self.hook_iterations(&self.job.loads[n]));
        let loading = match self.is_shared {
            true => staged * (1 + input.max(taps)),
            false => reads * input + tap_reads * taps,
        };
        // Drivers unroll the loops over a block, unless a routine makes naga bound all loops.
        let calls = |step: &Step| matches!(step.value, Value::Call(..));
        let is_rolled = self.job.stages().any(|stage| stage.expr.steps.iter().any(calls));
        let each_run =
            if is_rolled { 2 * window + rows.min(y.taps) * (run + 4) * (packs + 4) } else { 1 };
        let recomputing = if self.recomputes { self.taps() * (1 + 2 * input + taps) } else { 0 };
        let iterations = planes * (loading + input_rows * (runs * each_run + 8 * pieces_x))
            + block * (4 + recomputing + self.hook_iterations(&self.job.store));
        Some(Tiling {
            template: match (is_strip, self.is_shared) {
                (false, true) => Template::FilterShared,
                (false, false) => Template::FilterRegisters,
                (true, true) => Template::StripsShared,
                (true, false) => Template::StripsRegisters,
            },
            constants: constants.into_iter().map(|(name, n)| (name, n as u32)).collect(),
            tiles,
            piece,
            pieces,
            time: all_threads.max(profile.filter_busy_threads).saturating_mul(each),
            iterations,
        })
    }

    /// The most iterations in one call of a hook. Cheap functions of fast dtypes have no loop, so
    /// that a formula of them has at most the one over its lanes.
    fn hook_iterations(&self, Stage { expr, .. }: &Stage) -> u64 {
        let trivial = self.device.profile().trivial_cost;
        let may_loop = |step: &Step| match step.value {
            Value::Call(..) => true,
            Value::Apply(function, _) if function.cost(step.dtype) > trivial => true,
            _ => self.device.emulates(step.dtype),
        };
        let cost = u64::from(expr.cost());
        if expr.steps.iter().any(may_loop) { 4 * cost + 5 } else { cost / u64::from(trivial) }
    }
}
