//! Products and linear algebra.

mod einsum;
mod matrices;
mod path;
mod product;
