//! The typed forms of sliding windows and convolution layers.

use super::Array;
use super::methods::forward;
use crate::dtype::{Element, Number};
use crate::ops::{Conv, Windows};

impl<T: Element> Array<T> {
    forward! {
        /// A view of every window that fits, with the window's own axes last; see [`Windows`].
        #[doc(alias = "unfold", alias = "rolling", alias = "max_pool", alias = "avg_pool")]
        fn sliding_window_view(windows: impl Into<Windows>) -> T;
    }
}

/// Convolution layers, with PyTorch's layouts. Integers wrap, and `f16` is added in `f32`.
impl<T: Number> Array<T> {
    /// The layer that takes `[batch, channels, spatial..]`, with 1 to 3 spatial axes, and weights
    /// `[results, channels / groups, taps..]`; see [`Conv`].
    ///
    /// # Panics
    /// When the shapes and the options do not fit together.
    #[doc(alias = "conv1d", alias = "conv2d", alias = "conv3d")]
    #[track_caller]
    #[must_use]
    pub fn conv(&self, weights: impl AsRef<Array<T>>, options: Conv) -> Array<T> {
        Array::or_panic(self.inner.conv(weights.as_ref(), options))
    }

    /// The transpose of [`conv`](Self::conv), with weights `[channels, results / groups, taps..]`.
    ///
    /// # Panics
    /// When the shapes and the options do not fit together.
    #[doc(alias = "conv_transpose1d", alias = "conv_transpose2d", alias = "conv_transpose3d")]
    #[track_caller]
    #[must_use]
    pub fn conv_transpose(&self, weights: impl AsRef<Array<T>>, options: Conv) -> Array<T> {
        Array::or_panic(self.inner.conv_transpose(weights.as_ref(), options))
    }
}
