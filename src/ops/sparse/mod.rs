//! Sparse matrices in compressed rows, as compositions of sorts, scans and gathers.

mod build;
mod matrix;
mod operations;

pub use matrix::DynCsr;
