//! Products and linear algebra.

mod einsum;
mod matrices;
mod norms;
mod path;
mod product;
