//! NumPy-style arrays on any GPU.
//!
//! You write formulas on [`Array`]s. When a result is needed they fuse into a few WGSL kernels,
//! which run through [wgpu] on Vulkan, Metal, DX12 or WebGPU.
//!
//! ```
//! use wgarray::prelude::*;
//!
//! let gpu = Device::new()?;
//! let x: Array<f32> = gpu.array(&[1.0, 2.0, 3.0, 4.0], [2, 2])?;
//! let z = (&x - x.mean(0)) / x.std(0); // nothing has run yet
//! println!("{}", z.explain());
//! assert_eq!(z.round().to_vec()?, [-1.0, -1.0, 1.0, 1.0]);
//! # Ok::<(), wgarray::Error>(())
//! ```
//!
//! [`Device`] makes arrays, [`Array`] has the operations, and [`DynArray`] is the same with a
//! run-time dtype and errors in place of panics. The [`manual`] starts with a
//! [tutorial](manual::tutorial) and a [guide for NumPy users](manual::guide).

#![deny(unsafe_code)]
#![warn(missing_docs)]
// In a browser wgpu's handles belong to one thread, and so do arrays.
#![cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]

mod array;
#[cfg(feature = "_calls")]
mod calls;
mod custom;
mod device;
mod dtype;
mod error;
mod eval;
mod expr;
mod gpu;
mod graph;
mod interop;
mod io;
mod ir;
mod kernels;
mod layout;
mod lower;
mod ops;
mod plan;
mod program;
mod schedule;
#[cfg(not(target_family = "wasm"))]
mod selftest;
mod split;
mod trace;
mod transform;
mod wgsl;

pub use array::{
    Array, ComplexFloat, Csr, Float, Operand, Prepared, Pullback, SliceMut, Values,
    broadcast_shapes, checkpoint, concat, custom_jvp, custom_vjp, einsum, fori_loop, grad, jvp,
    lexsort, meshgrid, stack, value_and_grad, vjp, vmap, while_loop,
};
pub use custom::{
    Argument, ElementwiseKernel, Outputs, Parameters, RawKernel, ReductionKernel, ScanKernel,
};
pub use device::{Device, DeviceOptions, KernelTime, Pending, Profile, Profiler};
pub use dtype::{
    Bitwise, DType, DTypeKind, Element, FloatInfo, Inexact, IntInfo, Integer, Number, Real, Scalar,
};
pub use error::{Error, Result};
pub use eval::{Explanation, KernelReport};
pub use gpu::{Quirk, Stats};
#[cfg(feature = "npy")]
pub use io::{NpzReader, NpzWriter};
#[cfg(feature = "safetensors")]
pub use io::{SafetensorsReader, SafetensorsWriter};
pub use layout::Slice;
#[cfg(feature = "ndarray")]
pub use ndarray;
pub use ops::{
    Affine, Attention, Axes, Bins, Boundary, Choice, Colormap, Conv, DynArray, DynCsr, DynOperand,
    DynSliceMut, Extension, Fft, Filter, Gaussian, Index, Indexing, Interp, Interpolation,
    IntoAxis, IntoShape, Ints, MatrixNorm, Norm, Overlap, Pad, Rng, Scan, Side, Sobol, Sort, Stft,
    Tolerance, UniqueAll, WindowFunction, Windows, eval, keep,
};
pub use program::Tuning;
#[cfg(not(target_family = "wasm"))]
pub use selftest::selftest;
pub use trace::{ConvolveMethod, Factors, Triangle};
pub use {encase, half::bf16, half::f16, num_complex::Complex, wgpu};

/// What this repository's bindings and conformance runner need. This module is no part of the API,
/// and may change in any release.
#[doc(hidden)]
pub mod internal {
    /// Every operation by name.
    #[cfg(feature = "_calls")]
    pub mod calls {
        pub use crate::calls::*;
    }
    pub use crate::device::rewrite_shaders;
    pub use crate::eval::{template_of, templates};

    #[cfg(target_family = "wasm")]
    pub use crate::interop::page;
}

#[cfg(any(doc, doctest))]
pub mod manual;

/// What most programs need: `use wgarray::prelude::*`.
pub mod prelude {
    pub use crate::{
        Affine, Array, Attention, Bins, Boundary, Choice, Colormap, Complex, Conv, ConvolveMethod,
        Csr, DType, Device, DynArray, Extension, Factors, Fft, Filter, Gaussian, Indexing, Interp,
        Interpolation, MatrixNorm, Norm, Overlap, Pad, Scan, Side, Sobol, Sort, Stft, Tolerance,
        Triangle, WindowFunction, Windows, bf16, checkpoint, concat, custom_jvp, custom_vjp,
        einsum, eval, f16, fori_loop, grad, jvp, keep, lexsort, meshgrid, s, stack, value_and_grad,
        vjp, vmap, while_loop,
    };
}
