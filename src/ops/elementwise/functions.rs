//! Elementwise functions: promotion and broadcasting, made explicit as casts and views.

use std::sync::Arc;

use smallvec::SmallVec;

use super::compare::exact_comparison;
use super::powers::plain_power;
use crate::device::Device;
use crate::dtype::{self, DType, DTypeKind, Policy, Scalar};
use crate::error::{Error, Result};
use crate::expr::{Domain, Function, elementwise_functions};
use crate::graph::{Op, View};
use crate::layout::broadcast_shapes;
use crate::ops::operand::Form;
use crate::ops::{DynArray, DynOperand, common_device, constant};
use crate::trace::Primitive;

macro_rules! methods {
    ($x:ident $f:ident $(#[doc = $doc:literal]
       $variant:ident $name:ident($($arg:ident),*): $domain:ident -> $yields:ident, $cost:literal
       $(, $derivative:tt)?;
    )*) => {
        /// Elementwise functions. Operands broadcast together and promote to one dtype; it is an
        /// error if they cannot, or if the function is not defined for that dtype.
        impl DynArray {$(
            #[doc = $doc]
            #[allow(clippy::extra_unused_lifetimes)]
            pub fn $name<'a>(&self $(, $arg: impl Into<DynOperand<'a>>)*) -> Result<DynArray> {
                DynArray::apply(Function::$variant, &[self.into() $(, $arg.into())*])
            }
        )*}
    };
}
elementwise_functions!(methods);

impl DynArray {
    /// Elements of `if_true` where this array is nonzero, and of `if_false` elsewhere.
    #[doc(alias = "where")]
    pub fn select<'a>(
        &self,
        if_true: impl Into<DynOperand<'a>>,
        if_false: impl Into<DynOperand<'a>>,
    ) -> Result<DynArray> {
        let operands = [self.into(), if_true.into(), if_false.into()];
        let dtype = promote("where", &operands[1..])?;
        map(Function::Where, &operands, [DType::Bool, dtype, dtype])
    }

    /// The elements in another dtype. A float becomes an integer as with Rust's `as`: rounded
    /// toward zero, saturating, and NaN to 0. A complex number becomes real by its real part.
    #[doc(alias = "astype")]
    #[must_use]
    pub fn cast(&self, dtype: DType) -> DynArray {
        if dtype == self.dtype() { self.clone() } else { self.mapped(Function::Cast, dtype) }
    }

    /// The same elements, which [`grad`](crate::grad) and its like take for constants.
    #[doc(alias = "detach", alias = "no_grad")]
    #[must_use]
    pub fn stop_gradient(&self) -> DynArray {
        match self.node.is_transformed() {
            true => self.derived(Primitive::StopGradient, []),
            false => self.clone(),
        }
    }

    /// The same elements, with the derivatives of `smooth`. That is another formula for them, of this
    /// dtype and shape, which lacks their guards against rounding and special values.
    pub(crate) fn with_derivatives_of(&self, smooth: &DynArray) -> DynArray {
        match smooth.node.is_transformed() {
            true => self.stop_gradient().derived(Primitive::Surrogate, [smooth.node.view()]),
            false => self.stop_gradient(),
        }
    }

    /// The product of two floats, but zero wherever either is zero, whatever the other is.
    pub(crate) fn chain(&self, other: &DynArray) -> Result<DynArray> {
        let operands = [self.into(), other.into()];
        map(Function::Chain, &operands, [promote("multiply", &operands)?; 3])
    }

    /// These floats, rounded as they stand: no compiler may fuse or reorder across this.
    pub(crate) fn fenced(&self) -> DynArray {
        self.mapped(Function::Fenced, self.dtype())
    }

    /// A function of one operand whose result has a dtype of its own.
    pub(crate) fn mapped(&self, function: Function, dtype: DType) -> DynArray {
        DynArray::computed(
            &self.device,
            dtype,
            self.shape(),
            Primitive::Elementwise(function),
            [self.node.view()],
        )
    }

    pub(crate) fn apply(function: Function, operands: &[DynOperand<'_>]) -> Result<DynArray> {
        if let Some(result) = exact_comparison(function, operands) {
            return result;
        }
        let row = function.signature().expect("the others have methods of their own");
        let dtype = match row.domain {
            Domain::Truth => DType::Bool,
            _ => promote(row.name, operands)?,
        };
        let admitted = row.domain.admit(dtype).ok_or(Error::DType { op: row.name, dtype })?;
        if let Some(operands) = brought_into_range(function, operands, admitted) {
            return DynArray::apply(function, &operands);
        }
        // A search for NaN must name the function that was called.
        if let (Function::Pow, [base, DynOperand(Form::Scalar(exponent))]) = (function, operands)
            && let Some(base) = base.array().filter(|x| !x.device.capabilities().debug_floats)
            && let Some(power) = plain_power(base, *exponent, admitted)?
        {
            return Ok(power);
        }
        map(function, operands, [admitted; 3])
    }
}

/// A clip on one side or both may have a bound that an integer dtype lacks. If so, these are the
/// operands with something in its place that has the same effect.
fn brought_into_range<'a>(
    function: Function,
    operands: &[DynOperand<'a>],
    dtype: DType,
) -> Option<Vec<DynOperand<'a>>> {
    let info = dtype.iinfo()?;
    let (at, n) = operands.iter().enumerate().find_map(|(at, operand)| match operand.0 {
        Form::Scalar(Scalar::Int(n)) if n < info.min || n > info.max => Some((at, n)),
        _ => None,
    })?;
    let mut operands = operands.to_vec();
    operands[at] = match (function, at, n < 0) {
        (Function::Clip, 1, true) | (Function::Maximum, _, true) => Scalar::Int(info.min).into(),
        (Function::Clip, 2, false) | (Function::Minimum, _, false) => Scalar::Int(info.max).into(),
        _ => return None,
    };
    Some(operands)
}

/// Applies a function to operands, each converted to its entry in `dtypes`.
fn map(function: Function, operands: &[DynOperand<'_>], dtypes: [DType; 3]) -> Result<DynArray> {
    let op = function.name();
    let arrays = || operands.iter().filter_map(DynOperand::array);
    let device = common_device(op, arrays())?;
    let shape = broadcast_shapes(op, arrays().map(DynArray::shape))?;
    let mut inputs = SmallVec::new();
    for (operand, dtype) in operands.iter().zip(dtypes) {
        inputs.push(operand.view(op, dtype, &shape)?);
    }
    let op = Op::new(Primitive::Elementwise(function), inputs, function.result(dtypes[2]), shape);
    Ok(DynArray::output(device, Arc::new(op), 0))
}

/// Arrays decide the dtype. Plain numbers can only raise its kind.
pub(crate) fn promote(op: &'static str, operands: &[DynOperand<'_>]) -> Result<DType> {
    let dtypes = operands.iter().filter_map(DynOperand::array).map(DynArray::dtype);
    let kinds = operands.iter().map(|operand| match &operand.0 {
        Form::Array(_) => dtype::Kind::Bool,
        Form::Scalar(scalar) => scalar.kind(),
    });
    let common = Policy::Gpu.common(dtypes.clone()).ok_or_else(|| {
        let is_signed = |dtype: &DType| dtype.isdtype(DTypeKind::SignedInteger);
        let signed = dtypes.clone().find(is_signed).expect("only `u64` and a signed type fail");
        Error::invalid(op, format!("no dtype holds both {signed} and uint64; cast one"))
    })?;
    Ok(kinds.fold(common, DType::at_least))
}

impl DynOperand<'_> {
    /// The array itself, or a number as an array of `dtype` with no axes.
    pub(crate) fn into_array(self, device: &Device, dtype: DType) -> Result<DynArray> {
        match self.0 {
            Form::Array(array) => Ok(array.into_owned()),
            Form::Scalar(scalar) => DynArray::full(device, [], scalar, dtype),
        }
    }

    /// This operand in `dtype`, broadcast to `shape`.
    pub(crate) fn view(&self, op: &'static str, dtype: DType, shape: &[usize]) -> Result<View> {
        match &self.0 {
            Form::Scalar(scalar) => Ok(View::constant(constant(op, *scalar, dtype)?, shape)),
            Form::Array(array) if array.dtype() == dtype => array.broadcast_view(op, shape),
            Form::Array(array) => array.cast(dtype).broadcast_view(op, shape),
        }
    }
}
