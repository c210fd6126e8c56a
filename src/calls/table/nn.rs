//! The functions of neural networks, with the keywords of PyTorch.

use crate::calls::operation::operations;
use crate::ops::{Attention, Axes, DynArray};

operations! { |gpu|
    /// Each element times the normal distribution function of it, or that function's approximation by `tanh`.
    gelu(x: DynArray, approximate: bool = false) { if approximate { x.gelu_tanh() } else { x.gelu() } }
    /// Each element times its sigmoid.
    silu(x: DynArray) { x.silu() }
    /// `(x - mean) / sqrt(variance + eps)` along the axes.
    layer_norm(x: DynArray, axis: Axes = (-1).into(), eps: f64 = 1e-5) { x.layer_norm(axis, eps) }
    /// `x / sqrt(mean(x²) + eps)` along the axes.
    rms_norm(x: DynArray, axis: Axes = (-1).into(), eps: f64 = 1e-5) { x.rms_norm(axis, eps) }
    /// `softmax(q @ kᵀ * scale + mask) @ v` over the last two axes. A bool mask is true where a query sees a key.
    attention(q: DynArray, k: DynArray, v: DynArray, mask: Option<DynArray> = None, scale: Option<f64> = None, causal: bool = false) {
        let options = scale.into_iter().fold(Attention::new().causal(causal), Attention::scale);
        q.attention(k, v, mask.into_iter().fold(options, Attention::mask))
    }
}
