//! All that planning knows about a device. `gpu` fills it in from the adapter, and the planning
//! stages read it.

use std::sync::Arc;

use super::key::Dialect;
use super::tuning::{Tuning, TuningProfile};
use crate::dtype::DType;
use crate::error::{Result, within_limit};

/// The largest alignment that a device may ask of a binding.
pub(crate) const BINDING_ALIGNMENT: u64 = 256;

/// A device's limits and features, and the tuning chosen for the device.
#[derive(Clone, Debug)]
pub(crate) struct Capabilities {
    pub tuning: Tuning,
    /// The tuning's profile, as adjusted to the adapter and by a tuning file.
    pub profile: Arc<TuningProfile>,
    /// The fewest and the most threads in a subgroup, if the device has subgroups.
    pub subgroups: Option<[u64; 2]>,
    /// Whether a ballot has a bit for every thread of a subgroup.
    pub has_whole_ballots: bool,
    /// The side of the cooperative matrices that multiply `f16` into `f32`, if the device has them.
    pub matrix_side: Option<u64>,
    pub dialect: Dialect,
    /// Whether every float result is stored, and searched for a new NaN or infinity.
    pub debug_floats: bool,
    /// The most storage buffers in one kernel.
    pub max_bindings: usize,
    /// The most threads in one workgroup. Only the `cpu` tuning can do with fewer than 256.
    pub max_threads: u64,
    /// The workgroup memory that one kernel may use.
    pub workgroup_bytes: usize,
    /// The most bytes in one binding: a multiple of [`BINDING_ALIGNMENT`].
    pub max_binding_bytes: u64,
    pub max_buffer_bytes: u64,
}

impl Capabilities {
    pub fn profile(&self) -> &TuningProfile {
        &self.profile
    }

    pub fn emulates(&self, dtype: DType) -> bool {
        self.dialect.emulates(dtype)
    }

    /// Refuses a Fourier transform of `dtype` whose row would pass 1 GiB or the largest buffer.
    pub fn check_transform(&self, op: &'static str, points: u64, dtype: DType) -> Result<()> {
        let most = self.max_buffer_bytes.min(1 << 30) / dtype.real().size().max(4) as u64;
        within_limit(op, points, "points in one transform", most)
    }

    /// A GPU with WebGPU's default limits, and 64-bit types.
    #[cfg(test)]
    pub fn webgpu() -> Capabilities {
        Capabilities::webgpu_in(Tuning::Gpu)
    }

    /// As [`webgpu`](Self::webgpu), in either tuning.
    #[cfg(test)]
    pub fn webgpu_in(tuning: Tuning) -> Capabilities {
        Capabilities {
            tuning,
            profile: tuning.profile().clone().into(),
            subgroups: None,
            has_whole_ballots: true,
            matrix_side: None,
            dialect: Dialect::default(),
            debug_floats: false,
            max_bindings: 8,
            max_threads: 256,
            workgroup_bytes: 16 << 10,
            max_binding_bytes: 128 << 20,
            max_buffer_bytes: 256 << 20,
        }
    }
}
