//! Factorisations and solvers: a thread for each small matrix, a workgroup for each middling one, and
//! blocks for the rest.

mod direct;
mod matrix;
mod qr;
mod rule;
mod small;
mod spectral;

pub(super) use rule::factorize;
pub(crate) use small::SMALL_SIDE;
