//! Smooth rectifiers: each element times a function of it that rises from 0 to 1.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI};

use crate::error::Result;
use crate::ops::DynArray;

/// Activations of real numbers. Integers give `f32`, and 16-bit floats are computed in `f32`.
impl DynArray {
    /// Each element times the chance that a standard normal variable is below it.
    pub fn gelu(&self) -> Result<DynArray> {
        self.gated("gelu", |x| x.multiply(-FRAC_1_SQRT_2)?.erfc()?.multiply(0.5))
    }

    /// The approximation of [`gelu`](Self::gelu) by `tanh` of a cubic, which GPT-2 was trained with.
    pub fn gelu_tanh(&self) -> Result<DynArray> {
        // (1 + tanh u) / 2 is the sigmoid of 2u, which keeps its digits in the lower tail.
        let slope = 2.0 * FRAC_2_PI.sqrt();
        self.gated("gelu", |x| {
            x.square()?.multiply(0.044715 * slope)?.add(slope)?.multiply(x)?.sigmoid()
        })
    }

    /// Each element times its [`sigmoid`](Self::sigmoid).
    #[doc(alias = "swish")]
    pub fn silu(&self) -> Result<DynArray> {
        self.gated("silu", DynArray::sigmoid)
    }

    fn gated(
        &self,
        op: &'static str,
        gate: impl FnOnce(&DynArray) -> Result<DynArray>,
    ) -> Result<DynArray> {
        let (x, dtype) = self.as_real(op)?;
        Ok(x.multiply(gate(&x)?)?.cast(dtype))
    }
}
