//! Planning: the pure function from a trace and a device's capabilities to a [`Plan`].
//!
//! It calls `lower` and `schedule`, gives each stored value a slot, and hands each group to `split` as
//! a job. `eval` binds the plan to buffers.

#[cfg(test)]
mod display;
mod hoist;
mod job;
mod planner;
#[cfg(test)]
mod tests;

pub(crate) use planner::{Plan, Step};
