//! Products and linear algebra.

mod einsum;
mod kron;
mod matrices;
mod norms;
mod path;
mod product;
