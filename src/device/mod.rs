//! The public [`Device`], its options, the profiler, and results that the device must deliver. An
//! application opens a device here, and `ops` reaches the evaluator and the GPU through it.

mod features;
mod handle;
mod options;
mod pending;
mod profile;

pub use handle::{Device, rewrite_shaders};
pub use options::DeviceOptions;
pub use pending::Pending;
pub use profile::{KernelTime, Profile, Profiler};
