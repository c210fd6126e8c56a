//! What the benchmark and its peers both compile: the tasks, how one is timed, and how another
//! process asks for that.

pub mod job;
pub mod models;
pub mod serve;
pub mod task;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
