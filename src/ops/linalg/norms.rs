//! Norms, which rescale so that no power overflows or vanishes on the way.

use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::expr::Reducer;
use crate::ops::{Axes, DynArray, keep};

/// A norm of matrices. A number converts into an order.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum MatrixNorm {
    /// The root of the sum of the squares.
    Frobenius,
    /// The sum of the singular values.
    Nuclear,
    /// The largest sum of magnitudes in a column for 1 and in a row for ∞, and the largest singular
    /// value for 2. The same orders with a minus give the smallest.
    Order(f64),
}

impl From<f64> for MatrixNorm {
    fn from(order: f64) -> MatrixNorm {
        MatrixNorm::Order(order)
    }
}

/// Norms. Only a result that its dtype cannot hold overflows or vanishes.
impl DynArray {
    /// The `order`-norm over some axes, as a real float. Order 2 is the Euclidean length, 0 counts
    /// the nonzero elements, and the infinities give the largest and the smallest magnitude.
    #[doc(alias = "norm")]
    pub fn vector_norm(&self, axes: impl Into<Axes>, order: f64) -> Result<DynArray> {
        self.norm("vector_norm", axes.into(), order)
    }

    /// The Frobenius norm of each matrix in the last two axes.
    #[doc(alias = "frobenius")]
    pub fn matrix_norm(&self) -> Result<DynArray> {
        self.matrix_shape("matrix_norm")?;
        self.norm("matrix_norm", [-2, -1].into(), 2.0)
    }

    /// Any norm of each matrix in the last two axes, as a real float.
    pub fn matrix_norm_with(&self, norm: impl Into<MatrixNorm>) -> Result<DynArray> {
        let op = "matrix_norm";
        self.matrix_shape(op)?;
        let order = match norm.into() {
            MatrixNorm::Frobenius => return self.matrix_norm(),
            MatrixNorm::Nuclear => return self.singular_values(op)?.sum(-1),
            MatrixNorm::Order(order) => order,
        };
        let candidates = match order.abs() {
            1.0 => self.norm(op, (-2).into(), 1.0)?,
            2.0 => self.singular_values(op)?,
            f64::INFINITY => self.norm(op, (-1).into(), 1.0)?,
            _ => return Err(Error::invalid(op, format!("order {order} is not ±1, ±2 or ±∞"))),
        };
        candidates.norm(op, (-1).into(), f64::INFINITY.copysign(order))
    }

    fn norm(&self, op: &'static str, axes: Axes, order: f64) -> Result<DynArray> {
        let folded = axes.resolve(op, self.ndim())?;
        let dtype = self.dtype().at_least(Kind::Float);
        let x = self.cast(dtype.widened());
        let has_small_range = match self.dtype().finfo() {
            Some(info) => info.dtype == DType::F16,
            None => self.dtype().size() <= 4,
        };
        let compute = || {
            let norm = match order {
                0.0 => x.not_equal(0)?.count_along(axes)?,
                1.0 => x.abs()?.sum(axes)?,
                2.0 if has_small_range => x.square()?.sum(axes)?.sqrt()?,
                2.0 => x.with_derivatives_in_range(x.euclidean_length(axes)?, &folded)?,
                f64::INFINITY if self.size() == 0 => x.abs()?.sum(axes)?,
                f64::INFINITY => x.abs()?.max(axes)?,
                f64::NEG_INFINITY => x.abs()?.extreme(op, Reducer::Min, axes)?,
                // Powers as low as a root only narrow the range.
                _ if order.abs() <= 0.5 || self.size() == 0 => {
                    x.abs()?.root_of_powers(axes, order)?
                }
                _ => x.abs()?.rescaled_root_of_powers(axes, order)?,
            };
            Ok(vec![norm.cast(dtype.real())])
        };
        Ok(DynArray::as_one_operation(op, std::slice::from_ref(self), compute)?.remove(0))
    }

    /// After Blue: the squares are summed at three scales in one pass, and the sum that is in range counts.
    fn euclidean_length(&self, axes: Axes) -> Result<DynArray> {
        // Below `least`, a sum may lack squares that have vanished. `scale` brings the squares of such
        // elements into range, and its reciprocal those whose sum overflows.
        let octaves = if self.dtype().real() == DType::F64 { [600, -400] } else { [90, -60] };
        let [scale, least] = octaves.map(|exponent| 2f64.powi(exponent));
        let parts = self.components()?;
        // Times 1 too: formulas of one cost are unrolled alike, and so share a kernel.
        let sum = |factor: f64| sum_of_squares(&parts, |x| x.multiply(factor), axes.clone());
        let plain = sum(1.0)?;
        let (is_small, is_large) = (plain.less(least)?, plain.isinf()?);
        let squares =
            is_small.select(sum(scale)?, is_large.select(sum(scale.recip())?, &plain)?)?;
        let one = DynArray::full(&self.device, [], 1.0, plain.dtype())?;
        squares.sqrt()?.multiply(is_small.select(scale.recip(), is_large.select(scale, one)?)?)
    }

    /// The Euclidean `length` over the `folded` axes, to be differentiated at the scale at which it is 1.
    /// At Blue's scales, the factors of the chain rule would overflow or vanish.
    fn with_derivatives_in_range(&self, length: DynArray, folded: &[usize]) -> Result<DynArray> {
        if !length.node.is_transformed() {
            return Ok(length);
        }
        let is_scaled = length.isfinite()?.logical_and(&length)?;
        let scale = is_scaled.select(length.stop_gradient(), 1)?;
        let mut rows = self.node.shape.clone();
        folded.iter().for_each(|&axis| rows[axis] = 1);
        let divisor = scale.reshaped(&rows);
        let squares = sum_of_squares(&self.components()?, |x| x.divide(&divisor), folded.into())?;
        let one =
            is_scaled.cast(scale.dtype()).with_derivatives_of(&squares.reshaped(scale.shape()));
        Ok(length.with_derivatives_of(&one.sqrt()?.multiply(scale)?))
    }

    /// The real part, and any imaginary one.
    fn components(&self) -> Result<Vec<DynArray>> {
        Ok(match self.dtype().kind() {
            Kind::Complex => vec![self.real()?, self.imag()?],
            _ => vec![self.clone()],
        })
    }

    fn root_of_powers(&self, axes: Axes, order: f64) -> Result<DynArray> {
        self.pow(order)?.sum(axes)?.pow(order.recip())
    }

    /// The norm of these magnitudes, computed after dividing by the one whose power is the largest.
    fn rescaled_root_of_powers(&self, axes: Axes, order: f64) -> Result<DynArray> {
        let rows = keep(axes.clone());
        let lead = if order > 0.0 { self.max(rows)? } else { self.min(rows)? };
        let scale = lead.isfinite()?.logical_and(&lead)?.select(&lead, 1)?;
        let root = self.divide(&scale)?.root_of_powers(axes, order)?;
        root.multiply(scale.reshaped(root.shape()))
    }
}

fn sum_of_squares(
    parts: &[DynArray],
    scaled: impl Fn(&DynArray) -> Result<DynArray>,
    axes: Axes,
) -> Result<DynArray> {
    let square = |x: &DynArray| scaled(x)?.square();
    parts[1..].iter().try_fold(square(&parts[0])?, |sum, x| sum.add(square(x)?))?.sum(axes)
}
