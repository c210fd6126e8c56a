//! The [`DynCsr`] handle: its arrays, and the sum over each row that its operations share.

use std::fmt;

use crate::device::Device;
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::Layout;
use crate::ops::{DynArray, Scan};
use crate::trace::{NOWHERE, Primitive};

/// A sparse matrix in compressed rows, whose dtype is known at run time.
///
/// Its operations promote mixed dtypes and return errors. [`Csr`](crate::Csr) is the same thing
/// with a static dtype. Both are lazy values, as arrays are, and cheap to clone.
#[derive(Clone)]
pub struct DynCsr {
    pub(super) shape: [usize; 2],
    pub(super) data: DynArray,
    pub(super) indices: DynArray,
    pub(super) indptr: DynArray,
    /// For each place from before the first entry to after the last, a `u32`: one more than the row
    /// whose last entry lies just before that place, or else 0.
    boundaries: DynArray,
}

impl DynCsr {
    /// The matrix of these arrays. The `i32` vectors `indices` and `indptr` must be right, or carry
    /// the checks that they are.
    pub(super) fn new(
        data: DynArray,
        indices: DynArray,
        indptr: DynArray,
        shape: [usize; 2],
    ) -> Result<DynCsr> {
        let [starts, ends] = [0, 1].map(|n| indptr.narrowed(0, n, shape[0]).cast(DType::U32));
        let places = starts.less(&ends)?.select(ends, NOWHERE)?;
        let rows = DynArray::iota(&data.device, Layout::dense(&shape[..1]));
        let boundaries = among_zeros(&rows.add(1)?, &places, data.shape()[0] + 1)?;
        Ok(DynCsr { shape, data, indices, indptr, boundaries })
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// The number of stored entries, of which some may be zero.
    pub fn nnz(&self) -> usize {
        self.data.shape()[0]
    }

    /// The type of the entries.
    pub fn dtype(&self) -> DType {
        self.data.dtype()
    }

    /// The device that the matrix lives on.
    pub fn device(&self) -> &Device {
        &self.data.device
    }

    /// The value of each entry, row after row.
    pub fn data(&self) -> DynArray {
        self.data.clone()
    }

    /// The `i32` column of each entry.
    pub fn indices(&self) -> DynArray {
        self.indices.clone()
    }

    /// The `i32` position of each row's first entry, and then the number of entries.
    pub fn indptr(&self) -> DynArray {
        self.indptr.clone()
    }

    /// The `i32` row of each entry.
    pub(super) fn entry_rows(&self) -> Result<DynArray> {
        let at_ends = self.boundaries.narrowed(0, 1, self.nnz()).subtract(1)?;
        let rows = at_ends.cumulative_min(Scan::along(0).reverse(true))?;
        // Row pointers that fail their check must not fail a later check of these rows too.
        Ok(rows.minimum(self.shape[0].saturating_sub(1))?.cast(DType::I32))
    }

    /// For each row, the sum of `terms` in `dtype`. The terms have a number or a vector for each entry.
    ///
    /// One segmented scan runs over all the entries, so the lengths of the rows do not matter. Only
    /// its results at the ends of rows are stored.
    pub(super) fn row_sums(&self, terms: DynArray, dtype: DType) -> Result<DynArray> {
        let (nnz, each) = (self.nnz(), terms.shape()[1..].to_vec());
        let shape = [&self.shape[..1], &each].concat();
        if terms.size() == 0 {
            return self.zeros(&shape, dtype);
        }
        let [before, after] =
            [0, 1].map(|n| self.boundaries.narrowed(0, n, nnz).with_trailing_axes(each.len()));
        let width: usize = each.iter().product();
        let columns = DynArray::iota(self.device(), Layout::dense(&each));
        let places = after.select(after.subtract(1)?.multiply(width)?.add(columns)?, NOWHERE)?;
        let sums =
            terms.cumulative_sum_as(Scan::along(0).segmented(before), terms.dtype())?.cast(dtype);
        Ok(among_zeros(&sums, &places, self.shape[0] * width)?.reshaped(&shape))
    }

    /// A result to which no entry contributes. Unlike a constant, it carries the check of `indptr`.
    pub(super) fn zeros(&self, shape: &[usize], dtype: DType) -> Result<DynArray> {
        self.indptr.narrowed(0, 0, 1).cast(dtype).broadcast_to(shape)
    }
}

/// The vector of `len` with each of `values` at its own `u32` position, and with zeros elsewhere.
fn among_zeros(values: &DynArray, positions: &DynArray, len: usize) -> Result<DynArray> {
    let zeros = DynArray::full(&values.device, len, 0, values.dtype())?;
    if values.size() == 0 {
        return Ok(zeros);
    }
    let inputs = [positions, values, &zeros].map(|x| x.node.view());
    Ok(DynArray::computed(&values.device, values.dtype(), &[len], Primitive::Place, inputs))
}

impl fmt::Debug for DynCsr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Csr({}, {:?}, {} entries)", self.dtype(), self.shape, self.nnz())
    }
}
