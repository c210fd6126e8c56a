//! The filter algorithm: one launch, unless the taps are too many for a thread's loops.

use super::sides::Sides;
use super::tiling::Tiling;
use crate::dtype::Kind;
use crate::error::Result;
use crate::expr::{Function, Reducer};
use crate::kernels::algorithm::{Algorithm, Job, Pattern, Traits};
use crate::kernels::builder::Builder;
use crate::kernels::launch::{Injected, Launch};
use crate::kernels::reduce::Reduce;
use crate::kernels::stage::{Laned, Operand, Stage};
use crate::kernels::work;
use crate::layout::{Axis, Layout, Shape, collapse, count, sort_axes};
use crate::program::Capabilities;

/// The sums of the products of two loads, an input and taps, over the axes after those of the results.
/// The nth of those axes slides along the nth window's axis of the input, and any others are channels.
///
/// The taps have all the axes, and do not change along a window's axis. The input has its own length
/// along a window's axis, and a length of 1 along the sliding axes.
pub(crate) struct Filter {
    pub windows: Vec<Window>,
    /// The lengths of the summed axes.
    pub summed: Shape,
    /// Whether a tap of zero adds nothing, even where the input is not finite.
    pub skips_zeros: bool,
}

/// An axis of the results along which taps slide. Taps that lie past the input are left out.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub axis: usize,
    /// The length of the input.
    pub len: usize,
    /// How far before the input the first result's window starts; negative if within the input.
    pub before: i64,
}

impl Algorithm for Filter {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Windows, has_hook_per_input: true, scratch_bindings: 1 }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        let (input, profile) = (&job.loads[0], device.profile());
        let dtype = input.dtype();
        let finish = Job::map(job.store.clone());
        let (results, products) = (count(&finish.shape), count(&job.shape));
        let each_load = work::of_expr(&input.expr, device)
            + profile.work_per_gather * input.tables.len() as u64
            + profile.work_per_byte
                * input.reads.iter().map(|x| x.element_bytes as u64).sum::<u64>();
        let multiply = work::of_function(Function::Multiply, dtype, device);
        finish.work(device, 0)
            + u128::from(results.max(products / profile.filter_reuse)) * u128::from(each_load)
            + u128::from(products) * u128::from(multiply)
    }

    /// Makes the job a product of a view of windows, so that `split` can cut any axis and each chunk
    /// has its halo. The axes are then: other results, windows, sliding axes and channels.
    ///
    /// The input keeps its own axis for each window after all those. A third load has each window's
    /// index in the input, by which a chunk knows where it lies.
    fn normalize(&self, _: &mut Builder<'_>, mut job: Job) -> Option<Job> {
        let lead = job.store.writes[0].layout.clone();
        let (kept, windows) = (lead.rank(), self.windows.len());
        let shape: Shape = lead.shape().iter().chain(&self.summed).copied().collect();
        let mut indices = Stage::default();
        for (n, &Window { axis, before, .. }) in self.windows.iter().enumerate() {
            let slide = |layout: &mut Layout, stride: i64| {
                layout.offset -= before * stride;
                for k in [axis, kept + n] {
                    layout.axes[k] = Axis::new(shape[k], stride);
                }
            };
            for layout in job.loads[0].layouts() {
                let own = layout.axes[axis];
                layout.axes.push(own);
                slide(layout, own.stride);
            }
            let mut index = Layout::uniform(&shape);
            slide(&mut index, 1);
            indices.reads.push(Operand::unbound(index));
        }
        job.loads.push(indices);

        let slid = || self.windows.iter().map(|window| window.axis);
        let order: Shape =
            (0..kept).filter(|&k| slid().all(|axis| axis != k)).chain(slid()).collect();
        let mut layouts: Vec<_> = job.stages_mut().flat_map(Stage::layouts).collect();
        for layout in &mut layouts {
            let ordered = layout.permute(&order);
            layout.axes[..kept].copy_from_slice(&ordered.axes);
        }
        sort_axes(&mut layouts, 0..kept - windows, &lead.permute(&order));
        let others = collapse(&mut layouts, 0..kept - windows);
        let channels = others + 2 * windows;
        let mut layouts: Vec<_> = job.loads.iter_mut().flat_map(Stage::layouts).collect();
        collapse(&mut layouts, channels..channels + self.summed.len() - windows);
        job.shape = job.loads[2].reads[0].layout.shape();
        Some(job)
    }

    fn emit(&self, builder: &mut Builder<'_>, job: Job) -> Result<()> {
        let lens: Shape = self.windows.iter().map(|window| window.len).collect();
        let sides = Sides::of(&job, &lens, builder.device.profile());
        let dtype = job.loads[0].dtype();
        let recomputes = sides.is_padded() && dtype.kind() == Kind::Float;
        let Some(tiling) = Tiling::best(builder.device, &job, &sides, dtype, recomputes) else {
            return self.in_halves(builder, job);
        };
        let ([input, taps, store], extents) = sides.stages(job);
        let ([x, y, z], [tiles_x, tiles_y]) = (sides.xyz, tiling.tiles);
        let tiles = sides.batches * z.size * tiles_y * tiles_x;
        let mut constants = tiling.constants;
        constants.extend([
            ("SHIFT", sides.shift as u32),
            ("PADDED", sides.is_padded().into()),
            ("RECOMPUTES", recomputes.into()),
            ("SKIPS_ZEROS", self.skips_zeros.into()),
        ]);
        builder.launch(Launch {
            template: tiling.template,
            constants,
            settings: vec![
                ("size_x", x.size),
                ("size_y", y.size),
                ("len_x", x.len),
                ("len_y", y.len),
                ("len_z", z.len),
                ("taps_x", x.taps),
                ("taps_y", y.taps),
                ("taps_z", z.taps),
                ("before_x", (sides.shift as i64 - x.start) as u64),
                ("before_y", -y.start as u64),
                ("before_z", -z.start as u64),
                ("piece_x", tiling.piece[0]),
                ("piece_y", tiling.piece[1]),
                ("pieces", tiling.pieces),
                ("tiles_x", tiles_x),
                ("tiles_y", tiles_y),
                ("batches", sides.batches),
                ("channels", sides.channels),
                ("tiles", tiles),
            ],
            extents: &extents,
            outer: store.writes[0].layout.rank(),
            loop_step: 0,
            loads: &[Laned(&input, Some(0)), Laned(&taps, Some(1))],
            injected: Injected::None,
            store: Laned(&store, Some(2)),
            buffers: &[],
            workgroups: tiles,
        })
    }
}

impl Filter {
    /// Filters by each half of the longest summed axis, and adds the two results.
    fn in_halves(&self, builder: &mut Builder<'_>, job: Job) -> Result<()> {
        let kept = job.store.writes[0].layout.rank();
        let axis = (kept..job.shape.len()).max_by_key(|&k| job.shape[k]).expect("taps");
        let dtype = job.loads[0].dtype();
        let (sum, len) = (Reducer::Sum.operator(dtype), job.shape[axis]);
        let partials = builder.partials(&job.shape[..kept], &sum, 2, false);
        let middle = builder.device.profile().chunk_len(len.div_ceil(2));
        for (n, part) in [0..middle, middle..len].into_iter().enumerate() {
            let mut write = partials[0].clone();
            write.layout.narrow(kept, n, 1);
            write.layout.axes.pop();
            let mut half = Job { store: Stage::writing([dtype], vec![write]), ..job.clone() };
            half.shape[axis] = part.len();
            let layouts = half.loads.iter_mut().flat_map(Stage::layouts);
            layouts.for_each(|layout| layout.narrow(axis, part.start, part.len()));
            self.emit(builder, half)?;
        }
        Reduce.run(builder, Job::fold(partials.clone(), sum, job.store))?;
        builder.release_all(&partials);
        Ok(())
    }
}
