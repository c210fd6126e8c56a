//! QR by Householder's reflections. A very tall matrix goes through a tree of QRs of blocks of its rows.

use super::matrix::{exponents, largest_part};
use crate::error::{Result, within_limit};
use crate::expr::Function;
use crate::ir::{Kernel, Tensor};
use crate::kernels::linalg::{Basis, Panels, Reflections};
use crate::layout::{Layout, count};
use crate::lower::contract::contract;
use crate::lower::pad::pad_with_zeros;
use crate::trace::{AxisGroup, Factors};

/// `Q` and `R`. No launch for `Q` runs unless `Q` is read.
pub(super) fn qr<'a>(a: &Tensor<'a>, factors: Factors) -> Result<[Tensor<'a>; 2]> {
    let shape = a.shape();
    let (stack, &[rows, columns]) = shape.split_last_chunk().expect("`ops` has checked the rank");
    let a = a.reshape(&[count(stack) as usize, rows, columns]);

    // Scaling a column scales that column of R and leaves Q alone, and keeps every sum in range.
    let exponents = exponents(&largest_part(&a.move_axis(1, 2), 2));
    let exponents = exponents.with_trailing_axes(1).move_axis(2, 1);
    let scaled = exponents.negative().apply(Function::Scalb, &[a]);

    let inner = factors.vectors(rows, columns);
    let [q, r] = if inner < rows { tall(&scaled)? } else { householder(&scaled, inner)? };
    let r = pad_with_zeros(
        &exponents.apply(Function::Scalb, &[r]),
        &[0; 3],
        &[q.len(0), inner, columns],
    );
    Ok([q, r].map(|factor| factor.reshape(&[stack, &factor.shape()[1..]].concat())))
}

/// The reduced factors of matrices with more rows than columns. Blocks of rows are factored as one
/// stack, and then the matrix of all their triangles is factored.
fn tall<'a>(a: &Tensor<'a>) -> Result<[Tensor<'a>; 2]> {
    let ([matrices, rows, columns], device) = (sizes(a), a.builder.device);
    let wanted = device.profile().qr_block_rows.max(device.profile().qr_block_ratio * columns);
    // Two blocks should fit a binding, with room for their triangles. Flat blocks would shrink nothing.
    let fitting =
        device.max_binding_bytes / count(&[3, columns.next_multiple_of(4), a.dtype.size()]);
    let blocks = rows.div_ceil(fitting.min(wanted as u64).max(2 * columns as u64) as usize);
    if blocks <= 2 {
        return householder(a, columns);
    }
    // No reflection touches the zeros at the bottom, so Q has zeros there, whatever the rank.
    let height = rows.div_ceil(blocks);
    let padded = pad_with_zeros(a, &[0; 3], &[matrices, blocks * height, columns]);
    let [bases, triangles] =
        householder(&padded.reshape(&[matrices * blocks, height, columns]), columns)?;
    let [mixtures, r] = tall(&triangles.reshape(&[matrices, blocks * columns, columns]))?;

    let left = bases.reshape(&[matrices * blocks, height, 1, columns]);
    let right = mixtures.reshape(&[matrices * blocks, 1, columns, columns]).move_axis(2, 3);
    let groups = [AxisGroup::Batch, AxisGroup::Rows, AxisGroup::Columns, AxisGroup::Summed];
    Ok([contract(&left, &right, &groups, false).reshape(&padded.shape()).narrow(1, 0, rows), r])
}

/// The first `vectors` columns of `Q`, and the rows of `R` that have a diagonal element.
fn householder<'a>(a: &Tensor<'a>, vectors: usize) -> Result<[Tensor<'a>; 2]> {
    let ([matrices, rows, columns], builder, dtype) = (sizes(a), a.builder, a.dtype);
    let bytes = count(&[rows, vectors.next_multiple_of(4), dtype.size()]);
    within_limit(
        "qr",
        bytes,
        "bytes for the factors of one matrix",
        builder.device.max_binding_bytes,
    )?;
    let panels = Panels::new(builder.device, dtype, [rows, columns])?;
    let (steps, depth) = (panels.steps(), panels.triangle_rows());
    let all = builder.run(Kernel::new(Reflections(panels), None), std::slice::from_ref(a))(
        0,
        dtype,
        &[matrices, rows + depth, columns],
    );

    let indices = |rows, columns| {
        [1, 2].map(|axis| builder.iota(Layout::coordinate(&[matrices, rows, columns], axis)))
    };
    let [row, column] = indices(steps, columns);
    let r = row.less(column.add(1)).select(&all.narrow(1, 0, steps), 0.0);

    let [row, column] = indices(rows, vectors);
    let identity = row.equal(column).cast(dtype);
    let ([row, column], panel_columns) = (indices(rows, steps), all.narrow(2, 0, steps));
    let v =
        column.less(&row).select(&panel_columns.narrow(1, 0, rows), row.equal(&column).cast(dtype));
    let inputs = [v, panel_columns.narrow(1, rows, depth), identity];
    let q = builder.run(Kernel::new(Basis(panels, vectors), None), &inputs)(
        0,
        dtype,
        &[matrices, rows, vectors],
    );
    Ok([q, r])
}

fn sizes(a: &Tensor<'_>) -> [usize; 3] {
    [0, 1, 2].map(|axis| a.len(axis))
}
