//! The constants of transforms. The host computes them in `f64`, and the device keeps them.

use std::f64::consts::TAU;

use crate::dtype::{DType, sin_cos};
use crate::error::Result;
use crate::expr::Transform;
use crate::gpu::TableKey;
use crate::graph::Node;
use crate::ops::DynArray;

/// A large table of roots is the product of a coarse one and a fine one of this many.
const FINE_BITS: u32 = 11;

/// The real and the imaginary part of e^(-2πi·k/n). Whole quarter turns are exact.
fn root(k: u64, n: u64) -> [f64; 2] {
    let quarters = (8 * k + n) / (2 * n);
    let (sin, cos) = sin_cos((4 * k as i64 - (quarters * n) as i64) as f64 / (4 * n) as f64 * TAU);
    [[cos, -sin], [-sin, -cos], [-cos, sin], [sin, cos]][quarters as usize % 4]
}

/// These take the device and the precision from the array.
impl DynArray {
    /// All the `len` roots of unity, clockwise.
    pub(super) fn roots(&self, len: usize) -> Result<DynArray> {
        self.every_nth_root(len, 1, len)
    }

    /// The roots of unity of order `len` with these `u32` numbers, which are below that.
    pub(super) fn roots_at(&self, numbers: &DynArray, len: usize) -> Result<DynArray> {
        let step = 1 << FINE_BITS;
        let coarse = self.every_nth_root(len, step, len.div_ceil(step))?;
        let fine = self.every_nth_root(len, 1, step.min(len))?;
        coarse
            .at(&numbers.bitwise_right_shift(FINE_BITS)?)
            .multiply(fine.at(&numbers.bitwise_and(step - 1)?))
    }

    pub(super) fn places(&self, transform: &Transform) -> Result<DynArray> {
        let len = transform.len();
        self.cached(("places", [len, 0, 0, 0]), DType::U32, len, &|| {
            let bytes: Vec<_> = transform.places().flat_map(u32::to_le_bytes).collect();
            DynArray::from_bytes(&self.device, &bytes, len, DType::U32)
        })
    }

    /// e^(-πi·k²/len) for each k below `len`.
    pub(super) fn chirp(&self, len: usize) -> Result<DynArray> {
        let order = 2 * len as u64;
        self.complex_table(("chirp", [len, 0, 0, 0]), len, &|k| root(k * k % order, order))
    }

    /// The transform of length `padded` of the conjugate chirp on both sides of 0, over `padded`.
    pub(super) fn chirp_spectrum(&self, len: usize, padded: usize) -> Result<DynArray> {
        self.cached(("chirp spectrum", [len, padded, 0, 0]), self.dtype(), padded, &|| {
            let k = DynArray::arange(&self.device, 0, padded, 1, DType::U32)?;
            let distance = k.minimum(k.negative()?.add(padded)?)?;
            let filter = distance.less(len)?.select(self.chirp(len)?.at(&distance).conj()?, 0)?;
            filter.forward(0, padded, padded)?.times((padded as f64).recip())
        })
    }

    fn every_nth_root(&self, order: usize, step: usize, count: usize) -> Result<DynArray> {
        self.complex_table(("roots", [order, step, count, 0]), count, &|k| {
            root(k * step as u64, order as u64)
        })
    }

    fn complex_table(
        &self,
        key: TableKey,
        len: usize,
        of: &dyn Fn(u64) -> [f64; 2],
    ) -> Result<Self> {
        self.cached(key, self.dtype(), len, &|| {
            let parts: Vec<_> = (0..len as u64).flat_map(of).collect();
            DynArray::of_floats(&self.device, &parts, self.dtype().real())
        })
    }

    /// The bytes of what `make` gives, as a vector of `dtype`.
    fn cached(
        &self,
        (name, mut numbers): TableKey,
        dtype: DType,
        len: usize,
        make: &dyn Fn() -> Result<Self>,
    ) -> Result<Self> {
        numbers[3] = dtype.size();
        let store = || Ok(make()?.stored()?.expect("no table is empty").0);
        let array = self.device.gpu().table((name, numbers), &store).map(|buffer| {
            let node = Node::stored(dtype, [len][..].into(), (buffer, None), true);
            DynArray { device: self.device.clone(), node }
        });
        DynArray::or_missing(&self.device, array, len, dtype)
    }
}
