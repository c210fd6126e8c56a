//! Scans, and the call of a custom kernel, which may be one.

use std::sync::Arc;

use super::common::{Many, Operand, all, along, over};
use crate::calls::kernel::Kernel;
use crate::calls::operation::operations;
use crate::custom::Argument;
use crate::error::Result;
use crate::ops::{Axes, DynArray, Scan};

fn scan(
    run: fn(&DynArray, Scan) -> Result<DynArray>,
    x: DynArray,
    axis: Option<isize>,
    flags: [bool; 3],
    [segments, ids]: [Option<DynArray>; 2],
) -> Result<DynArray> {
    let flat = |starts: DynArray| {
        if axis.is_some() { Ok(starts) } else { starts.broadcast_to(x.shape())?.flatten() }
    };
    let scan = scan_options(axis.unwrap_or(0), flags, segments.map(flat).transpose()?);
    run(&along(x, axis)?.0, ids.into_iter().fold(scan, Scan::segment_ids))
}

fn scan_options(axis: isize, flags: [bool; 3], segments: Option<DynArray>) -> Scan {
    let [include_initial, exclusive, reverse] = flags;
    let scan =
        Scan::along(axis).include_initial(include_initial).exclusive(exclusive).reverse(reverse);
    segments.into_iter().fold(scan, Scan::segmented)
}

operations! { |gpu|
    /// Calls a custom kernel: a scan along `along`, and a reduction over `axis`.
    call(kernel: Arc<Kernel>, inputs: Vec<Operand>, axis: Axes = all(), keepdims: bool = false, along: isize = -1,
        include_initial: bool = false, exclusive: bool = false, reverse: bool = false, segments: Option<DynArray> = None) -> Many {
        let inputs: Vec<&dyn Argument> = inputs.iter().map(|input| input as _).collect();
        match &*kernel {
            Kernel::Elementwise(kernel) => kernel.call(&inputs),
            Kernel::Reduction(kernel) => kernel.call(&inputs, over(axis, keepdims)),
            Kernel::Scan(kernel) => kernel.call(&inputs, scan_options(along, [include_initial, exclusive, reverse], segments)),
        }
    }

    /// The running sum. It starts afresh wherever `segments` is nonzero, or is apart for each of `segment_ids`.
    cumulative_sum(x: DynArray, axis: Option<isize> = None, include_initial: bool = false,
        exclusive: bool = false, reverse: bool = false, segments: Option<DynArray> = None,
        segment_ids: Option<DynArray> = None) {
        scan(DynArray::cumulative_sum, x, axis, [include_initial, exclusive, reverse], [segments, segment_ids])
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
