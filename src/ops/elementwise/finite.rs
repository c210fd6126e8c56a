//! Replacing NaN and infinities.

use crate::dtype::Kind;
use crate::error::Result;
use crate::ops::DynArray;

impl DynArray {
    /// The elements with `nan` for NaN, `posinf` for ∞ and `neginf` for -∞. `None` is the finite
    /// value nearest to that infinity. Each part of a complex number is replaced by itself.
    pub fn nan_to_num(&self, nan: f64, posinf: Option<f64>, neginf: Option<f64>) -> Result<Self> {
        let Some(info) = self.dtype().real().finfo() else { return Ok(self.clone()) };
        let replaced = |x: &DynArray| {
            let raised = x.equal(f64::NEG_INFINITY)?.select(neginf.unwrap_or(info.min), x)?;
            let lowered = x.equal(f64::INFINITY)?.select(posinf.unwrap_or(info.max), raised)?;
            x.isnan()?.select(nan, lowered)
        };
        match self.dtype().kind() {
            Kind::Complex => replaced(&self.real()?)?.complex(replaced(&self.imag()?)?),
            _ => replaced(self),
        }
    }
}
