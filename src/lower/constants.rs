//! Computing the constants of Fourier transforms on the host, in `f64`, which is more accurate than
//! a kernel could be. `eval` uploads the bytes.

use std::f64::consts::TAU;

use num_complex::Complex64;

use crate::dtype::{Constant, sin_cos};
use crate::kernels::{digit_reversal, radices};
use crate::program::{Constants, Formula};

/// The bytes of a constant vector, unless the device must compute the vector.
pub(crate) fn host_bytes(constants: Constants) -> Option<Vec<u8>> {
    let Constants { formula, dtype, len } = constants;
    let encoded = |element: &dyn Fn(u64) -> Complex64| {
        let mut bytes = Vec::with_capacity(len * dtype.size());
        for part in (0..len as u64).map(element).flat_map(|z| [z.re, z.im]) {
            let words = Constant::nearest(part, dtype.real()).words;
            bytes.extend_from_slice(&bytemuck::bytes_of(&words)[..dtype.size() / 2]);
        }
        bytes
    };
    Some(match formula {
        Formula::Roots { order, step } => encoded(&|k| root(k * step as u64, order as u64)),
        Formula::Chirp => encoded(&|k| chirp(k, len as u64)),
        Formula::DigitReversal => digit_reversal(len).flat_map(u32::to_le_bytes).collect(),
        _ if constants.needs_device() => return None,
        Formula::ChirpSpectrum { chirp_len } => {
            let filter = |k: usize| match k.min(len - k) {
                distance if distance < chirp_len => chirp(distance as u64, chirp_len as u64).conj(),
                _ => Complex64::ZERO,
            };
            let spectrum = transformed((0..len).map(filter).collect());
            encoded(&|k| spectrum[k as usize] / len as f64)
        }
    })
}

/// The transform of a row whose length has only small factors, by Stockham's stages.
fn transformed(mut row: Vec<Complex64>) -> Vec<Complex64> {
    let (len, mut run) = (row.len(), 1);
    let roots: Vec<_> = (0..len).map(|k| root(k as u64, len as u64)).collect();
    for radix in radices(len).expect("a smooth length") {
        let result = |index: usize| {
            let (start, q) = (index / (run * radix) * run, index / run % radix);
            let inputs = (start..len).step_by(len / radix);
            inputs.map(|at| row[at + index % run] * roots[at * q % len]).sum()
        };
        row = (0..len).map(result).collect();
        run *= radix;
    }
    row
}

fn chirp(k: u64, len: u64) -> Complex64 {
    root(k * k % (2 * len), 2 * len)
}

/// e^(-2πi·k/n). Whole quarter turns are exact.
fn root(k: u64, n: u64) -> Complex64 {
    let quarters = (8 * k + n) / (2 * n);
    let (sin, cos) = sin_cos((4 * k as i64 - (quarters * n) as i64) as f64 / (4 * n) as f64 * TAU);
    let [re, im] = [[cos, -sin], [-sin, -cos], [-cos, sin], [sin, cos]][quarters as usize % 4];
    Complex64::new(re, im)
}
