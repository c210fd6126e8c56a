//! What a [`DynCsr`] computes: products, its transpose, a diagonal, its dense form and multiples.

use super::build::check_matrix;
use super::matrix::DynCsr;
use crate::dtype::DType;
use crate::error::{Error, Result, within_limit};
use crate::expr::Reducer;
use crate::layout::check_shape;
use crate::ops::{DynArray, DynOperand, Index, Sort, common_device, promote};
use crate::program::Effect;
use crate::trace::{Combiner, NOWHERE};

/// Operations. None of them waits, so all work in [`prepare`](crate::Device::prepare).
impl DynCsr {
    /// The product with a vector or a dense matrix. The operands promote to one dtype, in which
    /// integers wrap; `f16` is added in `f32`.
    #[doc(alias = "dot", alias = "spmv", alias = "spmm")]
    pub fn matmul(&self, x: impl AsRef<DynArray>) -> Result<DynArray> {
        self.times(x.as_ref())
    }

    fn times(&self, x: &DynArray) -> Result<DynArray> {
        let (op, [rows, columns]) = ("csr_matmul", self.shape);
        common_device(op, [&self.data, x])?;
        let ([len] | [len, _]) = *x.shape() else {
            let reason = format!("shape {:?} is neither a vector nor a matrix", x.shape());
            return Err(Error::invalid(op, reason));
        };
        if len != columns {
            let (left, right) = (self.shape, x.shape());
            let reason = format!(
                "cannot multiply shapes {left:?} and {right:?}: the inner lengths {columns} and {len} differ"
            );
            return Err(Error::invalid(op, reason));
        }
        let each = &x.shape()[1..];
        let results = rows as u128 * each.iter().product::<usize>() as u128;
        within_limit(op, results, "elements in the result", NOWHERE.into())?;
        let dtype = promote(op, &[(&self.data).into(), x.into()])?;

        let shape = [&[self.nnz()], each].concat();
        let sources = self.indices.cast(DType::U32).with_trailing_axes(each.len());
        let factors = x.gather(&shape, &[(0, sources)]).cast(dtype).widened();
        let entries = self.data.cast(dtype).widened().with_trailing_axes(each.len());
        self.row_sums(entries.multiply(factors)?, dtype)
    }

    /// The transpose, with each row's entries in the order of their columns. It takes a sort.
    pub fn transpose(&self) -> Result<DynCsr> {
        let (op, shape) = ("csr_transpose", [self.shape[1], self.shape[0]]);
        check_matrix(op, self.dtype(), shape)?;
        if self.nnz() == 0 {
            let indptr = self.zeros(&[shape[0] + 1], DType::I32)?;
            return DynCsr::new(self.data(), self.indices(), indptr, shape);
        }
        let order = self.indices.order(op, Sort::along(0))?.cast(DType::U32);
        let places = [self.indices.at(&order), self.entry_rows()?.at(&order)];
        DynCsr::from_sorted(self.data.at(&order), places, shape)
    }

    /// The `k`th diagonal as a dense vector. The main one is 0, and those above it are positive.
    pub fn diagonal(&self, k: isize) -> Result<DynArray> {
        let [rows, columns] = self.shape;
        let k = k.clamp(-(rows as isize), columns as isize);
        let [row, column] = [-k, k].map(|first| first.max(0) as usize);
        let is_on_it = self.indices.subtract(self.entry_rows()?)?.equal(k as i64)?;
        let sums = self.row_sums(is_on_it.select(&self.data, 0)?, self.dtype())?;
        Ok(sums.narrowed(0, row, (rows - row).min(columns - column)))
    }

    /// The dense matrix.
    #[doc(alias = "toarray")]
    pub fn to_dense(&self) -> Result<DynArray> {
        check_shape("csr_to_dense", &self.shape)?;
        if self.nnz() == 0 {
            return self.zeros(&self.shape, self.dtype());
        }
        let places = [Index::from(&self.entry_rows()?), Index::from(&self.indices)];
        let zeros = DynArray::full(self.device(), self.shape, 0, self.dtype())?;
        let sum = Some(Combiner::Repeatable(Reducer::Sum));
        zeros.scatter("scatter_add", sum, &places, &self.data, Effect::Spoils)
    }

    /// The matrix with each entry times a number, or times an array of one element.
    pub fn scale<'a>(&self, factor: impl Into<DynOperand<'a>>) -> Result<DynCsr> {
        self.scaled(factor.into())
    }

    fn scaled(&self, factor: DynOperand<'_>) -> Result<DynCsr> {
        let factor = match factor.array() {
            Some(array) if array.size() != 1 => {
                let reason =
                    format!("the factor's shape {:?} is not of one element", array.shape());
                return Err(Error::invalid("csr_scale", reason));
            }
            Some(array) => array.reshaped(&[]).into(),
            None => factor,
        };
        let mut scaled = self.clone();
        scaled.data = self.data.multiply(factor)?;
        Ok(scaled)
    }
}
