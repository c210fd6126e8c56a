//! Sorting rows that pass one binding: each run of a row is sorted, and the runs are merged by rank.

use super::tables::search;
use crate::dtype::DType;
use crate::error::{Result, within_limit};
use crate::ir::Tensor;
use crate::kernels::Sort;

/// The most runs in a row. Each run is searched for the elements of every other run.
const MAX_RUNS: u64 = 256;

/// Sorts values, or else the keys themselves, along rows that each fit a binding.
type SortRows<'a> = fn(&Tensor<'a>, Option<&Tensor<'a>>, Sort) -> Tensor<'a>;

/// `values`, or else the keys themselves, in the order of `keys`, along rows of any length.
pub(crate) fn sort<'a>(
    keys: &Tensor<'a>,
    values: Option<&Tensor<'a>>,
    order: Sort,
    sort_rows: SortRows<'a>,
) -> Result<Tensor<'a>> {
    let (device, result) = (keys.builder.device, values.unwrap_or(keys));
    let (axis, last, len) = (order.axis, keys.rank() - 1, keys.len(order.axis));
    let longest =
        device.max_binding_bytes / result.dtype.size().max(keys.dtype.size()).max(4) as u64;
    if len as u64 <= longest {
        return Ok(sort_rows(keys, values, order));
    }
    within_limit("sort", result.bytes(), "bytes in one array", device.max_buffer_bytes)?;
    within_limit("sort", len as u64, "elements along one axis", MAX_RUNS * longest)?;

    // The stable descending order of a row is the mirror of the ascending order of its mirror.
    let mirrored = |x: Tensor<'a>| if order.descending { x.flip(last) } else { x };
    let rows = (keys.count() / len as u64) as usize;
    let matrix = |x: &Tensor<'a>| mirrored(x.move_axis(axis, last)).reshape(&[rows, len]);
    let (keys, values) = (matrix(keys), values.map(matrix));
    let merge = Merge {
        order: Sort { axis: 0, descending: false, ..order },
        sort_rows,
        longest: longest as usize,
    };
    let sorted_row = |n: usize| {
        let row = |x: &Tensor<'a>| x.narrow(0, n, 1).flatten();
        merge.row(&row(&keys), values.as_ref().map(row).as_ref())
    };
    let sorted = keys.builder.concat(&(0..rows).map(sorted_row).collect::<Vec<_>>(), 0);
    Ok(mirrored(sorted.reshape(&result.move_axis(axis, last).shape())).move_axis(last, axis))
}

/// A way to sort long vectors in ascending order.
struct Merge<'a> {
    order: Sort,
    sort_rows: SortRows<'a>,
    /// The elements in a run.
    longest: usize,
}

impl<'a> Merge<'a> {
    /// An element's place is its place in its own sorted run, plus the places that it would have in
    /// all the other runs.
    fn row(&self, keys: &Tensor<'a>, values: Option<&Tensor<'a>>) -> Tensor<'a> {
        let (len, dtype) = (keys.len(0), values.unwrap_or(keys).dtype);
        let run = |x: &Tensor<'a>, n: usize| {
            x.narrow(0, n * self.longest, self.longest.min(len - n * self.longest))
        };
        let sorted =
            |n, values: Option<&Tensor<'a>>| (self.sort_rows)(&run(keys, n), values, self.order);
        let runs: Vec<_> = (0..len.div_ceil(self.longest)).map(|n| sorted(n, None)).collect();
        let mut result = keys.builder.integer(0, dtype, &[len]);
        for (n, own) in runs.iter().enumerate() {
            let mut places = own.positions();
            for (k, other) in runs.iter().enumerate().filter(|other| other.0 != n) {
                places = places.add(search(other, own, k < n).cast(DType::U32));
            }
            let moved = values.map_or(own.clone(), |values| sorted(n, Some(&run(values, n))));
            // A scatter runs once for each chunk of its target, and should not sort or search again.
            result = result.scatter(&places.materialize(), &moved.materialize());
        }
        result
    }
}
