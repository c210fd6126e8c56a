//! What the factorisations and solvers share: an array in, and a stack of matrices out, which applies
//! the primitive and reports the matrices that fail.

use crate::dtype::{DType, Kind};
use crate::error::{Culprit, Error, Result};
use crate::layout::{Layout, Shape};
use crate::lower::SMALL_SIDE;
use crate::ops::{DynArray, numberable};
use crate::trace::{Factorization, Primitive, Type};

pub(super) const DIVERGED: &str = "has a NaN or an infinity, or did not converge";

/// Matrices in a dtype that the kernels compute in.
pub(super) struct Stack {
    pub op: &'static str,
    pub matrices: DynArray,
    pub rows: usize,
    pub columns: usize,
    /// The dtype of the results.
    pub dtype: DType,
}

impl Stack {
    pub fn new(op: &'static str, x: &DynArray) -> Result<Stack> {
        let ([rows, columns], dtype) = (x.matrix_shape(op)?, x.dtype().at_least(Kind::Float));
        Ok(Stack { op, matrices: x.cast(dtype.widened()), rows, columns, dtype })
    }

    pub fn square(op: &'static str, x: &DynArray) -> Result<Stack> {
        x.side(op).and_then(|_| Stack::new(op, x))
    }

    /// The axes before those of a matrix.
    pub fn axes(&self) -> &[usize] {
        &self.matrices.shape()[..self.matrices.ndim() - 2]
    }

    /// The type of an array of `shape` for each matrix.
    pub fn each(&self, dtype: DType, shape: &[usize]) -> Type {
        Type::new(dtype, &[self.axes(), shape].concat())
    }

    /// The type of a factor of each matrix.
    pub fn factor(&self, rows: usize, columns: usize) -> Type {
        self.each(self.matrices.dtype(), &[rows, columns])
    }

    /// The type of the flags that say which matrices have failed.
    pub fn flags(&self) -> Type {
        self.each(DType::Bool, &[])
    }

    /// The outputs of a factorisation. With an empty input, factors are identities and all else is zero.
    pub fn apply<const N: usize>(
        &self,
        how: Factorization,
        right: Option<&DynArray>,
        outputs: [Type; N],
    ) -> Result<[DynArray; N]> {
        let outputs = self.outputs(how, right, &outputs)?;
        Ok(outputs.try_into().expect("an array for each type"))
    }

    fn outputs(
        &self,
        how: Factorization,
        right: Option<&DynArray>,
        outputs: &[Type],
    ) -> Result<Vec<DynArray>> {
        let (device, inputs) =
            (self.matrices.device(), Vec::from_iter([&self.matrices].into_iter().chain(right)));
        if inputs.iter().all(|input| input.size() > 0) {
            // A small matrix is factored within the kernels that read its factors.
            let is_costly = self.rows.max(self.columns) > SMALL_SIDE;
            let culprit = || Culprit::new(self.dtype, self.matrices.shape());
            let outputs = DynArray::several_within_limits(
                outputs,
                Primitive::Factorize(how),
                &inputs,
                is_costly,
            )
            .map_err(|error| error.within(self.op).about(culprit()))?;
            return self.watched(outputs, &inputs);
        }
        let trivial = |Type { dtype, shape }: &Type| match shape[self.axes().len()..] {
            [rows, columns] => {
                DynArray::eye(device, rows, columns, 0, *dtype)?.broadcast_to(&shape[..])
            }
            _ => DynArray::full(device, &shape[..], 0, *dtype),
        };
        outputs.iter().map(trivial).collect()
    }

    /// On a device that debugs floats, the outputs blame the operation for a NaN or an infinity that it
    /// has made. Those of a matrix that has failed mean nothing, and are passed over.
    fn watched(&self, outputs: Vec<DynArray>, inputs: &[&DynArray]) -> Result<Vec<DynArray>> {
        if !self.matrices.device().capabilities().debug_floats {
            return Ok(outputs);
        }
        let failed = outputs.iter().find(|output| output.dtype() == DType::Bool);
        let cleared = |x: &DynArray| match failed {
            Some(failed) if x.dtype() != DType::Bool => filled(x, failed, 0.0),
            _ => Ok(x.clone()),
        };
        let inputs = Vec::from_iter(inputs.iter().copied().cloned());
        DynArray::as_one_operation(self.op, &inputs, || outputs.iter().map(cleared).collect())
    }

    /// An output in the precision of the results.
    pub fn finish(&self, output: &DynArray) -> DynArray {
        let is_complex = output.dtype().kind() == Kind::Complex;
        output.cast(if is_complex { self.dtype } else { self.dtype.real() })
    }

    /// A finished output, with NaN for each matrix that has failed.
    pub fn nan_if_failed(&self, output: &DynArray, failed: &DynArray) -> Result<DynArray> {
        Ok(self.finish(&filled(output, failed, f64::NAN)?))
    }

    /// The `failed` flags, on the condition that none is set. Otherwise a read of anything made from them
    /// names the first matrix that has this `fault`.
    pub fn checked(&self, failed: &DynArray, fault: &'static str) -> Result<DynArray> {
        let (op, axes) = (self.op, Shape::from_slice(self.axes()));
        numberable(op, failed.size())?;
        failed
            .expect_none(move |position| failure(op, &axes, position as usize, fault))?
            .not_equal(0)
    }
}

/// An output with `value` throughout each matrix that has failed.
fn filled(output: &DynArray, failed: &DynArray, value: f64) -> Result<DynArray> {
    failed.with_trailing_axes(output.ndim() - failed.ndim()).select(value, output)
}

/// The error of the matrix at a row-major `position` in a stack with these `axes`.
pub(super) fn failure(
    op: &'static str,
    axes: &[usize],
    position: usize,
    fault: &'static str,
) -> Error {
    let along = Layout::dense(axes).axes.into_iter();
    let index = along.map(|axis| position / axis.stride.max(1) as usize % axis.size).collect();
    Error::Matrix { op, index, fault }
}

impl DynArray {
    /// The length of the last two axes, which must be the same.
    pub(super) fn side(&self, op: &'static str) -> Result<usize> {
        match self.matrix_shape(op)? {
            [rows, columns] if rows == columns => Ok(rows),
            _ => Err(Error::invalid(
                op,
                format!("the matrices of shape {:?} are not square", self.shape()),
            )),
        }
    }

    /// The conjugate transpose of each matrix.
    pub(crate) fn adjoint(&self) -> Result<DynArray> {
        let is_complex = self.dtype().kind() == Kind::Complex;
        if is_complex { self.matrix_transpose()?.conj() } else { self.matrix_transpose() }
    }
}
