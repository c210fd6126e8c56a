//! Products and linear algebra.

mod einsum;
mod matrices;
mod product;
