//! The typed forms of activations, normalisations and attention.

use super::methods::forward;
use super::{Array, Float};
use crate::ops::{Attention, Axes};

/// The functions of neural networks. 16-bit floats are computed in `f32`, and rounded once.
impl<T: Float> Array<T> {
    forward! {
        /// `(x - mean) / sqrt(variance + eps)` along the axes. A gain and a bias after it fuse.
        ///
        /// ```
        /// # use wgarray::prelude::*;
        /// # let gpu = Device::new()?;
        /// let x = gpu.array::<f32>(&[10.0, 30.0], [1, 2])?;
        /// let y = x.layer_norm(-1, 1e-5).gelu().to_vec()?; // of -1 and 1
        /// assert!((y[0] + 0.1587).abs() < 1e-3 && (y[1] - 0.8413).abs() < 1e-3);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        fn layer_norm(axes: impl Into<Axes>, eps: f64) -> T;
        /// `x / sqrt(mean(x²) + eps)` along the axes.
        fn rms_norm(axes: impl Into<Axes>, eps: f64) -> T;
    }

    /// Each element times the chance that a standard normal variable is below it.
    #[must_use]
    pub fn gelu(&self) -> Array<T> {
        Array::or_panic(self.inner.gelu())
    }

    /// The approximation of [`gelu`](Self::gelu) by `tanh` of a cubic, which GPT-2 was trained with.
    #[must_use]
    pub fn gelu_tanh(&self) -> Array<T> {
        Array::or_panic(self.inner.gelu_tanh())
    }

    /// Each element times its [`sigmoid`](Self::sigmoid).
    #[doc(alias = "swish")]
    #[must_use]
    pub fn silu(&self) -> Array<T> {
        Array::or_panic(self.inner.silu())
    }

    /// `softmax(q @ kᵀ * scale + mask) @ v`, for these queries `[.., queries, features]`, keys
    /// `[.., keys, features]` and values `[.., keys, columns]`; see [`Attention`].
    ///
    /// # Panics
    /// When the shapes or the mask do not fit together.
    #[doc(alias = "scaled_dot_product_attention", alias = "dot_product_attention")]
    #[track_caller]
    #[must_use]
    pub fn attention(
        &self,
        keys: impl AsRef<Array<T>>,
        values: impl AsRef<Array<T>>,
        options: Attention,
    ) -> Array<T> {
        Array::or_panic(self.inner.attention(keys.as_ref(), values.as_ref(), options))
    }
}
