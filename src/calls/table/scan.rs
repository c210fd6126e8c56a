//! Scans, and the call of a custom kernel, which may be one.

use std::sync::Arc;

use super::common::{Many, Shape, all, along, over};
use crate::calls::kernel::Kernel;
use crate::calls::operation::operations;
use crate::custom::Argument;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::ops::{Axes, DynArray, Scan};

fn scan(
    run: impl FnOnce(&DynArray, Scan) -> Result<DynArray>,
    x: DynArray,
    axis: Option<isize>,
    flags: [bool; 3],
    [segments, ids]: [Option<DynArray>; 2],
) -> Result<DynArray> {
    let flat = |starts: DynArray| {
        if axis.is_some() { Ok(starts) } else { starts.broadcast_to(x.shape())?.flatten() }
    };
    let scan = scan_options(axis.unwrap_or(0), flags, [segments.map(flat).transpose()?, ids]);
    run(&along(x, axis)?.0, scan)
}

fn scan_options(axis: isize, flags: [bool; 3], [segments, ids]: [Option<DynArray>; 2]) -> Scan {
    let [include_initial, exclusive, reverse] = flags;
    let scan =
        Scan::along(axis).include_initial(include_initial).exclusive(exclusive).reverse(reverse);
    ids.into_iter().fold(segments.into_iter().fold(scan, Scan::segmented), Scan::segment_ids)
}

/// The three sides of a grid of workgroups, of which the last two are 1 by default.
fn grid(sides: &[usize]) -> Result<[usize; 3]> {
    match sides.len() {
        1..=3 => Ok([0, 1, 2].map(|n| sides.get(n).copied().unwrap_or(1))),
        _ => Err(Error::invalid("call", "a raw kernel needs `workgroups`, with 1 to 3 sides")),
    }
}

operations! { |gpu|
    /// Calls a custom kernel: a scan along `along`, a reduction over `axis`, and a raw one in a grid of `workgroups`.
    call(kernel: Arc<Kernel>, inputs: Vec<Box<dyn Argument>>, axis: Axes = all(), keepdims: bool = false, along: isize = -1,
        include_initial: bool = false, exclusive: bool = false, reverse: bool = false, segments: Option<DynArray> = None,
        segment_ids: Option<DynArray> = None, workgroups: Shape = Vec::new()) -> Many {
        let inputs: Vec<&dyn Argument> = inputs.iter().map(|input| &**input).collect();
        match &*kernel {
            Kernel::Elementwise(kernel) => kernel.call(&inputs),
            Kernel::Reduction(kernel) => kernel.call(&inputs, over(axis, keepdims)),
            Kernel::Scan(kernel) => kernel.call(&inputs, scan_options(along, [include_initial, exclusive, reverse], [segments, segment_ids])),
            Kernel::Raw(kernel) => kernel.call(&inputs, grid(&workgroups)?),
        }
    }

    /// The running sum, in `dtype` or in that of `sum`. It starts afresh wherever `segments` is nonzero, or is apart for each of `segment_ids`.
    cumulative_sum(x: DynArray, axis: Option<isize> = None, include_initial: bool = false,
        exclusive: bool = false, reverse: bool = false, segments: Option<DynArray> = None,
        segment_ids: Option<DynArray> = None, dtype: Option<DType> = None) {
        let run = |x: &DynArray, scan| match dtype {
            Some(dtype) => x.cumulative_sum_as(scan, dtype),
            None => x.cumulative_sum(scan),
        };
        scan(run, x, axis, [include_initial, exclusive, reverse], [segments, segment_ids])
    }
    /// The running product. It starts afresh wherever `segments` is nonzero, or is apart for each of `segment_ids`.
    cumulative_prod(x: DynArray, axis: Option<isize> = None, include_initial: bool = false,
        exclusive: bool = false, reverse: bool = false, segments: Option<DynArray> = None,
        segment_ids: Option<DynArray> = None) {
        scan(DynArray::cumulative_prod, x, axis, [include_initial, exclusive, reverse], [segments, segment_ids])
    }
    /// The smallest element so far. It starts afresh wherever `segments` is nonzero, or is apart for each of `segment_ids`.
    cumulative_min(x: DynArray, axis: Option<isize> = None, include_initial: bool = false,
        exclusive: bool = false, reverse: bool = false, segments: Option<DynArray> = None,
        segment_ids: Option<DynArray> = None) {
        scan(DynArray::cumulative_min, x, axis, [include_initial, exclusive, reverse], [segments, segment_ids])
    }
    /// The largest element so far. It starts afresh wherever `segments` is nonzero, or is apart for each of `segment_ids`.
    cumulative_max(x: DynArray, axis: Option<isize> = None, include_initial: bool = false,
        exclusive: bool = false, reverse: bool = false, segments: Option<DynArray> = None,
        segment_ids: Option<DynArray> = None) {
        scan(DynArray::cumulative_max, x, axis, [include_initial, exclusive, reverse], [segments, segment_ids])
    }
}
