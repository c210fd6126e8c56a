//! Products and linear algebra.

#[cfg(feature = "eig")]
mod eig;
mod einsum;
mod factors;
mod kron;
mod matrices;
mod norms;
mod path;
mod product;
mod solve;
mod spectral;
mod stack;

pub use norms::MatrixNorm;
