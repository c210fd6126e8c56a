//! Making a [`DynCsr`] from triplets, from a dense matrix or from SciPy's three arrays.

use super::matrix::DynCsr;
use crate::device::Pending;
use crate::dtype::DType;
use crate::error::{Error, Result, within_limit};
use crate::layout::Layout;
use crate::ops::{DynArray, Scan, Side, Sort, common_device};
use crate::trace::Primitive;

/// The most rows, and the most entries. Comparing neighbours takes an axis of at most 2^30.
const MAX_LENGTH: u64 = (1 << 30) - 1;

/// Constructors. Indices may have any integer dtype, and none may be negative.
impl DynCsr {
    /// The matrix with each of `values` at its row and its column. Values at one place are added, to
    /// the same bits on each run. Each row's entries are in the order of their columns.
    ///
    /// The result waits for the number of entries. An index out of range is an error there.
    #[doc(alias = "from_coo")]
    pub fn from_triplets(
        values: impl AsRef<DynArray>,
        rows: impl AsRef<DynArray>,
        columns: impl AsRef<DynArray>,
        shape: [usize; 2],
    ) -> Pending<DynCsr> {
        from_triplets(values.as_ref(), [rows.as_ref(), columns.as_ref()], shape)
    }

    /// The nonzero elements of a matrix. The result waits for their number.
    pub fn from_dense(x: impl AsRef<DynArray>) -> Pending<DynCsr> {
        from_dense(x.as_ref())
    }

    /// The matrix of SciPy's [`data`](Self::data), [`indices`](Self::indices) and
    /// [`indptr`](Self::indptr). A row's columns may be in any order, and may repeat.
    ///
    /// Nothing waits. A column out of range, or row pointers that do not rise from 0 to the number of
    /// entries, are an error when a result is read.
    ///
    /// # Errors
    /// When the lengths or the dtypes of the arrays do not fit.
    pub fn from_arrays(
        data: impl AsRef<DynArray>,
        indices: impl AsRef<DynArray>,
        indptr: impl AsRef<DynArray>,
        shape: [usize; 2],
    ) -> Result<DynCsr> {
        let arrays = [data.as_ref(), indices.as_ref(), indptr.as_ref()];
        DynCsr::checked("csr_from_arrays", arrays, shape)
    }

    /// [`from_arrays`](Self::from_arrays), with errors that name `op`.
    pub(crate) fn checked(
        op: &'static str,
        [data, indices, indptr]: [&DynArray; 3],
        shape: [usize; 2],
    ) -> Result<DynCsr> {
        common_device(op, [data, indices, indptr])?;
        let nnz = count_entries(op, data, shape)?;
        let indices = checked_indices(op, "indices", indices, nnz, shape, 1)?;
        DynCsr::new(data.clone(), indices, checked_pointers(op, indptr, nnz, shape[0])?, shape)
    }

    /// The matrix of entries whose `i32` rows are in order.
    pub(super) fn from_sorted(
        values: DynArray,
        [rows, columns]: [DynArray; 2],
        shape: [usize; 2],
    ) -> Result<DynCsr> {
        let numbers = DynArray::iota(&rows.device, Layout::dense(&[shape[0] + 1]));
        let indptr = rows.searchsorted(numbers.cast(DType::I32), Side::Left)?;
        // Fused into each product, these arrays would be gathered again every time.
        let [data, indices, indptr] =
            [values, columns, indptr].map(|x| x.derived(Primitive::Materialize, []));
        DynCsr::new(data, indices, indptr, shape)
    }
}

fn from_triplets(
    values: &DynArray,
    [rows, columns]: [&DynArray; 2],
    shape: [usize; 2],
) -> Pending<DynCsr> {
    let op = "csr_from_triplets";
    Pending::counting(&values.device, || {
        common_device(op, [values, rows, columns])?;
        let len = count_entries(op, values, shape)?;
        let rows = checked_indices(op, "rows", rows, len, shape, 0)?;
        let columns = checked_indices(op, "columns", columns, len, shape, 1)?;

        // Two stable sorts, since one key of a row and a column may not fit 32 bits.
        let by_column = columns.order(op, Sort::along(0))?.cast(DType::U32);
        let order = rows.at(&by_column).reorder(op, Some(&by_column), Sort::along(0))?;
        let [values, rows, columns] = [values, &rows, &columns].map(|x| x.at(&order));
        let [is_first, is_last] = [1, -1].map(|shift| {
            rows.differs_from_neighbour(shift)?.logical_or(columns.differs_from_neighbour(shift)?)
        });
        let (is_first, is_last) = (is_first?, is_last?);
        Ok((vec![is_last.count(op)?], move |counts: &[usize]| {
            let lasts = is_last.true_positions(counts[0])?;
            let sums =
                values.cumulative_sum_as(Scan::along(0).segmented(is_first), values.dtype())?;
            let sums = sums.at(&lasts).cast(values.dtype());
            DynCsr::from_sorted(sums, [rows, columns].map(|x| x.at(&lasts)), shape)
        }))
    })
}

fn from_dense(x: &DynArray) -> Pending<DynCsr> {
    let op = "csr_from_dense";
    Pending::counting(&x.device, || {
        let shape: [usize; 2] = x.shape().try_into().map_err(|_| {
            Error::invalid(op, format!("shape {:?} is not that of a matrix", x.shape()))
        })?;
        check_matrix(op, x.dtype(), shape)?;
        let (x, mask) = (x.clone(), x.cast(DType::Bool));
        Ok((vec![mask.count(op)?], move |counts: &[usize]| {
            within_limit(op, counts[0] as u64, "entries", MAX_LENGTH)?;
            let positions = mask.true_positions(counts[0])?;
            let places = [positions.floor_divide(shape[1])?, positions.remainder(shape[1])?];
            let values = x.flatten()?.at(&positions);
            DynCsr::from_sorted(values, places.map(|along| along.cast(DType::I32)), shape)
        }))
    })
}

/// Refuses a dtype or a shape that no sparse matrix has.
pub(super) fn check_matrix(op: &'static str, dtype: DType, shape: [usize; 2]) -> Result<()> {
    if dtype == DType::Bool {
        return Err(Error::DType { op, dtype });
    }
    within_limit(op, shape[0] as u64, "rows", MAX_LENGTH)?;
    within_limit(op, shape[1] as u64, "columns", i32::MAX as u64)
}

/// The length of `values`, if a matrix of `shape` can have them as its entries.
fn count_entries(op: &'static str, values: &DynArray, shape: [usize; 2]) -> Result<usize> {
    check_matrix(op, values.dtype(), shape)?;
    let &[len] = values.shape() else {
        let reason = format!("the values must be a vector, not of shape {:?}", values.shape());
        return Err(Error::invalid(op, reason));
    };
    if len > 0 && shape.contains(&0) {
        let reason = format!("any index is out of range for the empty shape {shape:?}");
        return Err(Error::invalid(op, reason));
    }
    within_limit(op, len as u64, "entries", MAX_LENGTH).map(|()| len)
}

/// The argument `name` as `i32`, if it is a vector of `len` integers.
fn integers(op: &'static str, name: &str, x: &DynArray, len: usize) -> Result<DynArray> {
    if x.shape() != [len] || x.dtype().iinfo().is_none() {
        let (dtype, shape) = (x.dtype(), x.shape());
        let reason = format!("{name} must be a vector of {len} integers, not {dtype} {shape:?}");
        return Err(Error::invalid(op, reason));
    }
    x.as_indices(op)
}

/// The `len` indices of the argument `name` as `i32`, on the condition that each lies within an axis.
fn checked_indices(
    op: &'static str,
    name: &str,
    indices: &DynArray,
    len: usize,
    shape: [usize; 2],
    axis: usize,
) -> Result<DynArray> {
    let bits = integers(op, name, indices, len)?.cast(DType::U32);
    Ok(bits.indices_below(op, axis, shape[axis]).cast(DType::I32))
}

/// The row pointers as `i32`, on the condition that they rise from 0 to `nnz`.
fn checked_pointers(
    op: &'static str,
    indptr: &DynArray,
    nnz: usize,
    rows: usize,
) -> Result<DynArray> {
    /// The flag of a wrong first or last pointer. Any other flag is the position of a decrease.
    const WRONG_END: u32 = u32::MAX;
    let indptr = integers(op, "indptr", indptr, rows + 1)?;
    let position = DynArray::iota(&indptr.device, Layout::dense(&[rows + 1]));
    let misses = |at: usize, due: usize| position.equal(at)?.logical_and(indptr.not_equal(due)?);
    let decrease = indptr.less(indptr.predecessors()?)?.select(&position, 0)?;
    let flag = misses(0, 0)?.logical_or(misses(rows, nnz)?)?.select(WRONG_END, decrease)?;
    let describe = move |flag| match flag {
        WRONG_END => {
            Error::invalid(op, format!("indptr must start at 0 and end at the {nnz} entries"))
        }
        at => Error::invalid(op, format!("indptr is not in order: it decreases at position {at}")),
    };
    // Wrong pointers do no harm, since a write out of range is dropped.
    indptr.with_errors_of(&flag.below(1, describe))
}
