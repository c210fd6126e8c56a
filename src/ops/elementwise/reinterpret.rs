//! The same bits as another dtype.

use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::expr::Function;
use crate::layout::length;
use crate::ops::DynArray;
use crate::trace::Primitive;

impl DynArray {
    /// The same bytes as elements of another dtype, as NumPy's `view` gives them. If the sizes
    /// differ, the last axis grows or shrinks to fit. Any byte but zero makes a true `bool`.
    ///
    /// # Errors
    /// When the last axis holds no whole number of the new elements.
    #[doc(alias = "view", alias = "bitcast")]
    pub fn reinterpret(&self, dtype: DType) -> Result<DynArray> {
        match (self.dtype(), dtype) {
            (from, to) if from == to => Ok(self.clone()),
            (_, DType::Bool) => Ok(self.reinterpret(DType::U8)?.cast(DType::Bool)),
            (from, to) if from.size() == to.size() => Ok(self.reinterpreted(to)),
            (from, to) => {
                let mut shape = self.node.shape.clone();
                let bytes = shape.pop().map(|len| len as u128 * from.size() as u128);
                let Some(bytes) = bytes.filter(|bytes| bytes.is_multiple_of(to.size() as u128))
                else {
                    let reason = format!(
                        "{from} of shape {:?} has no last axis of whole {to}s",
                        self.shape()
                    );
                    return Err(Error::invalid("reinterpret", reason));
                };
                shape.push(length("reinterpret", bytes / to.size() as u128)?);
                let shape = crate::ops::args::shape("reinterpret", &shape[..])?;
                Ok(DynArray::computed(
                    &self.device,
                    to,
                    &shape,
                    Primitive::Bitcast,
                    [self.as_table()],
                ))
            }
        }
    }

    /// The same bits as a dtype of the same size.
    pub(crate) fn reinterpreted(&self, dtype: DType) -> DynArray {
        if dtype == self.dtype() { self.clone() } else { self.mapped(Function::Reinterpret, dtype) }
    }
}
