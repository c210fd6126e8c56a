//! The devices and the size that all the rows share.

use std::path::PathBuf;

use wgarray::wgpu::DeviceType;
use wgarray::{Device, DeviceOptions, Error};

use crate::common::Result;
use crate::options::{Options, SIZES};

/// The most arrays of the full size that the sides of one row hold together.
const ARRAYS_AT_ONCE: usize = 12;

pub struct Rig {
    pub gpu: Device,
    /// The same adapter, with the driver's own math functions.
    pub fast: Device,
    /// Most inputs have as many elements as a square of this side.
    pub side: usize,
    pub peers: Option<PathBuf>,
}

impl Rig {
    pub fn new(options: &Options) -> Result<Rig> {
        let open = |fast| DeviceOptions::new().fast_math(fast).open();
        let gpu = open(false)?;
        let size = options.size.map_or_else(|| largest_size(&gpu), Ok)?;
        Ok(Rig { gpu, fast: open(true)?, side: 1 << (size / 2), peers: options.peers.clone() })
    }

    pub fn elements(&self) -> usize {
        self.side * self.side
    }

    /// For rows that multiply their size, or whose checks are slow.
    pub fn modest_side(&self) -> usize {
        self.side.min(4096)
    }
}

fn largest_size(gpu: &Device) -> Result<u32> {
    let most = match gpu.wgpu_device().adapter_info().device_type {
        DeviceType::Cpu => return Ok(24),
        DeviceType::DiscreteGpu => *SIZES.end(),
        // Its memory is the host's, which also holds the inputs.
        _ => 26,
    };
    for size in (*SIZES.start()..=most).rev().step_by(2) {
        if fits(1 << size)? {
            return Ok(size);
        }
    }
    Err("the device has too little memory".into())
}

/// wgpu does not tell how much memory a device has, so this tries, on a device of its own.
fn fits(len: usize) -> Result<bool> {
    let gpu = Device::new()?;
    if 4 * len as u64 > gpu.wgpu_device().limits().max_storage_buffer_binding_size {
        return Ok(false);
    }
    // The extra element is for views that start at an offset.
    let arrays = (0..ARRAYS_AT_ONCE).map(|_| gpu.ones::<f32>(len + 1).eval());
    match arrays.collect::<wgarray::Result<Vec<_>>>().and_then(|_held| gpu.sync()) {
        Ok(()) => Ok(true),
        Err(Error::Limit { .. } | Error::OutOfMemory { .. }) => Ok(false),
        Err(error) => Err(error.into()),
    }
}
