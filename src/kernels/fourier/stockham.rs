//! The workgroups of `fourier/stockham.wgsl`, whose threads hold a whole tile in their registers.

use std::iter::successors;

use crate::dtype::DType;
use crate::program::Capabilities;

/// The results that a thread holds, as in the shader.
const SLOTS: usize = 16;

/// The radices of the shader's butterflies, largest first.
const RADICES: [usize; 14] = [31, 29, 23, 19, 17, 16, 13, 11, 8, 7, 5, 4, 3, 2];

/// The bytes in one line of the banks of workgroup memory.
const LINE_BYTES: usize = 128;

/// How rows of some length are transformed. Most lengths get the same threads and tile, and so
/// share a pipeline.
pub(crate) struct Stockham {
    /// The radix of each stage, largest first, which the shader's skews rely on.
    pub(super) radices: Vec<usize>,
    pub(super) threads: usize,
    /// The elements in workgroup memory, and in one line of its banks.
    pub(super) tile: usize,
    pub(super) line: usize,
    /// The most rows of a workgroup. The skews need a power of two.
    pub(super) rows: u64,
}

impl Stockham {
    /// Returns `None` if the rows are better transformed in place, or are too long for the threads'
    /// registers.
    pub fn new(len: usize, dtype: DType, device: &Capabilities) -> Option<Stockham> {
        let bytes = device.profile().stockham_tile_bytes.filter(|_| !device.emulates(dtype))?;
        let (mut radices, mut rest) = (Vec::new(), len);
        for radix in RADICES {
            while rest.is_multiple_of(radix) {
                radices.push(radix);
                rest /= radix;
            }
        }

        let line = LINE_BYTES / dtype.size();
        let room = device.workgroup_bytes / LINE_BYTES * line;
        let most = device.max_threads as usize;
        let usual = (bytes / dtype.size() / SLOTS).next_power_of_two().min(most);
        let (threads, tile, rows) = successors(Some(usual), |&n| (n < most).then_some(2 * n))
            .map(|threads| {
                // Two threads share a butterfly that has more results than one has slots.
                let held = |&radix: &usize| (threads * (SLOTS / radix)).max(threads / 2) * radix;
                let tile = room.min(threads * SLOTS);
                (threads, tile, radices.iter().map(held).fold(tile, usize::min) / len)
            })
            .find(|&(.., rows)| rows > 0)?;
        Some(Stockham { radices, threads, tile, line, rows: 1 << rows.ilog2() })
    }
}
