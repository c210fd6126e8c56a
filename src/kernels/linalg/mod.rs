//! Factorisations and solvers, which work on each matrix of a stack.

mod direct;
mod householder;
mod jacobi;
mod matrices;
mod steps;

pub(crate) use direct::{Blocked, Method, Problem, Resident};
pub(crate) use householder::{Basis, Panels, Reflections};
pub(crate) use jacobi::{Jacobi, Spectrum};
