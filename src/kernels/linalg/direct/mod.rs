//! Cholesky's and LU factorisations, and substitution: `resident` for matrices that fit workgroup
//! memory, and `blocked` for the rest.

mod blocked;
mod problem;
mod resident;

pub(crate) use blocked::Blocked;
pub(crate) use problem::{Method, Problem};
pub(crate) use resident::Resident;
