//! Planning: the pure function from a trace and a device's capabilities to a [`Plan`].
//!
//! It calls `lower` and `schedule`, gives each stored value a slot, and hands each group to `split` as
//! a job. `eval` binds the plan to buffers. A long program is first cut into stages, by its [`Liveness`].

mod cache;
mod copies;
#[cfg(test)]
mod display;
mod hoist;
mod job;
mod liveness;
mod planner;
mod release;
#[cfg(test)]
mod tests;

pub(crate) use cache::PlanCache;
pub(crate) use liveness::Liveness;
pub(crate) use planner::{Plan, Step};
