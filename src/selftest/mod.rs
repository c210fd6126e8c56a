//! The self-test: describes a device, checks every shader template on it, and times three kernels.

mod checks;
mod matrix;
mod report;
mod throughput;

pub use report::selftest;
