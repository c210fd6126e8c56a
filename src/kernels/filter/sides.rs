//! Chooses the columns, the rows and the planes of a filter's kernel: a normalized job in, and the
//! stages over the template's axes out.

use std::cmp::Reverse;

use crate::kernels::algorithm::Job;
use crate::kernels::stage::Stage;
use crate::layout::{Axis, Layout, Shape, count};
use crate::program::TuningProfile;

/// The most axes along which taps can slide: columns, rows and planes.
pub(crate) const MAX_WINDOWS: usize = 3;
/// The most colours that a row of columns interleaves. Each number has pipelines of its own.
const MAX_COLOURS: usize = 4;

/// The columns, the rows or the planes.
#[derive(Clone, Copy)]
pub(super) struct Side {
    /// The lengths of the results, of the taps, and of the part of the input that they reach.
    pub size: u64,
    pub taps: u64,
    pub len: u64,
    /// The elements from one tap to the next, which are the interleaved colours of a pixel.
    pub dilation: u64,
    /// Where the first result's window starts, counted from the part of the input that is reached.
    /// It is at most a pack's last lane.
    pub start: i64,
    /// The job's axis of results, if the side has one.
    axis: Option<usize>,
    slide: Option<Slide>,
}

/// The further axes of a side along which taps slide.
#[derive(Clone, Copy)]
struct Slide {
    /// The job's axis of taps, and the input's own axis.
    taps: usize,
    own: usize,
    /// The steps from the first result's window to the part of the input that is reached.
    steps: i64,
}

/// The axes of a filter's job, sorted into columns, rows, planes, batches and channels.
pub(super) struct Sides {
    pub xyz: [Side; MAX_WINDOWS],
    /// The lane of a pack of the input at which the first result's window starts.
    pub shift: u64,
    pub batches: u64,
    pub channels: u64,
    batch_axes: Shape,
    channel_axes: Shape,
}

impl Sides {
    /// The sides of a job whose input has these lengths along its windows.
    pub fn of(job: &Job, lens: &[usize], profile: &TuningProfile) -> Sides {
        let lead = &job.store.writes[0].layout;
        let (kept, others) = (lead.rank(), lead.rank() - lens.len());
        let has_same_taps = |&axis: &usize| {
            job.loads[1].reads.iter().all(|read| read.layout.axes[axis].stride == 0)
        };
        // Columns should lie along memory, but the few colours of a pixel would not fill a tile.
        let merit = |&axis: &usize| {
            let Axis { size, stride } = lead.axes[axis];
            (size.min(profile.filter_least_side), Reverse(stride.unsigned_abs()))
        };
        let plain = (0..others).filter(has_same_taps).filter(|_| lens.len() < MAX_WINDOWS);
        let x = plain.clone().chain(others..kept).max_by_key(merit);
        let colours = x.and_then(|x| plain.clone().find(|&axis| interleaves(job, others, x, axis)));
        let windows = (others..kept).filter(|&axis| Some(axis) != x);
        let y = windows.clone().max_by_key(merit);
        let z = windows.clone().find(|&axis| Some(axis) != y);
        let y = y.or_else(|| {
            plain.filter(|&axis| ![x, colours].contains(&Some(axis))).max_by_key(merit)
        });

        let side = |axis: Option<usize>, unit: i64, dilation: u64| {
            let size = axis.map_or(1, |axis| job.shape[axis] as u64) * dilation;
            let Some(n) = axis.and_then(|axis| axis.checked_sub(others)) else {
                return Side { size, taps: 1, len: size, dilation, start: 0, axis, slide: None };
            };
            let (taps, first) = (job.shape[kept + n] as u64, job.loads[2].reads[n].layout.offset);
            let [first, len] = [first, lens[n] as i64].map(|pixels| pixels * dilation as i64);
            let reach = (size + (taps - 1) * dilation) as i64;
            // A chunk whose windows all miss the input is put just before the input's first element.
            let (from, len, start) = if first >= len || first + reach <= 0 {
                (0, 1, -reach)
            } else {
                let from = first.max(0) / unit * unit;
                (from, len.min(first + reach) - from, first - from)
            };
            let slide = Slide { taps: kept + n, own: job.shape.len() + n, steps: from - first };
            Side { size, taps, len: len as u64, dilation, start, axis, slide: Some(slide) }
        };
        let xyz = [
            side(x, 4, colours.map_or(1, |axis| job.shape[axis] as u64)),
            side(y, 1, 1),
            side(z, 1, 1),
        ];
        let batch_axes: Shape =
            (0..others).filter(|&axis| ![x, y, colours].contains(&Some(axis))).collect();
        Sides {
            xyz,
            shift: xyz[0].start.rem_euclid(4) as u64,
            batches: batch_axes.iter().map(|&axis| job.shape[axis] as u64).product(),
            channels: count(&job.shape[kept + lens.len()..]),
            batch_axes,
            channel_axes: (kept + lens.len()..job.shape.len()).collect(),
        }
    }

    /// Whether any window reaches past the input.
    pub fn is_padded(&self) -> bool {
        self.xyz
            .iter()
            .any(|x| x.start < 0 || x.start as u64 + x.size + (x.taps - 1) * x.dilation > x.len)
    }

    /// The input, the taps and the store, and the lengths of their axes. The axes are the columns
    /// of each of the three stages, and then the rows, the planes, the batches and the channels.
    pub fn stages(&self, Job { shape, mut loads, store, .. }: Job) -> ([Stage; 3], Shape) {
        let mut stages = [std::mem::take(&mut loads[0]), std::mem::take(&mut loads[1]), store];
        let further = || self.batch_axes.iter().chain(&self.channel_axes);
        for (n, stage) in stages.iter_mut().enumerate() {
            for layout in stage.layouts() {
                let old = std::mem::take(&mut layout.axes);
                let stride = |side: Side, axis: usize| old[axis].stride / side.dilation as i64;
                let [x, y, z] = self.xyz.map(|side| match (n, side.slide) {
                    (0, Some(Slide { own, steps, .. })) => {
                        layout.offset += steps * stride(side, own);
                        Axis::new(side.len as usize, stride(side, own))
                    }
                    (1, slide) => slide.map_or(Axis::UNIT, |slide| old[slide.taps]),
                    _ => side.axis.map_or(Axis::UNIT, |axis| {
                        Axis::new(side.size as usize, stride(side, axis))
                    }),
                });
                let axes = &mut layout.axes;
                axes.extend([Axis::UNIT, Axis::UNIT, Axis::UNIT, y, z]);
                axes[n] = x;
                axes.extend(further().filter_map(|&axis| old.get(axis).copied()));
            }
        }
        let x = self.xyz[0];
        let sides = [x.len, x.taps, x.size, 1, 1].map(|len| len as usize);
        (stages, sides.into_iter().chain(further().map(|&axis| shape[axis])).collect())
    }
}

/// Whether the few elements along `colours` fill the steps along the window's axis `columns`, in
/// the input and in the results. The two axes are then one row, whose packs are whole vectors.
/// The job's axes of windows start at `first_window`.
fn interleaves(job: &Job, first_window: usize, columns: usize, colours: usize) -> bool {
    let Some(n) = columns.checked_sub(first_window) else { return false };
    let len = job.shape[colours];
    let fills = |layout: &Layout, axis: usize| {
        layout.axes[axis].stride == layout.axes[colours].stride * len as i64
    };
    (2..=MAX_COLOURS).contains(&len)
        && job.loads[0].reads.iter().all(|read| fills(&read.layout, job.shape.len() + n))
        && job.store.reads.iter().chain(&job.store.writes).all(|x| fills(&x.layout, columns))
}
