//! The plan of a Fourier transform that one kernel does.

/// Larger prime factors go by Bluestein's algorithm.
const MAX_RADIX: usize = 31;

/// A forward transform, with no scaling. The input is cut or padded with zeros to the transform's
/// length, and the output may be cut short.
#[derive(Clone, Debug)]
pub(crate) struct Transform {
    pub axis: usize,
    pub real: Real,
    /// Their product is the length, or half of it if a side is real.
    pub radices: Vec<usize>,
}

/// The side that is a real row, as the real parts of complex elements. The other side is the first
/// half of a row with Hermitian symmetry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Real {
    Neither,
    Input,
    Output,
}

impl Transform {
    /// The radices of a length, unless it has a large prime factor.
    pub fn factors(mut len: usize) -> Option<Vec<usize>> {
        let mut radices = Vec::new();
        for radix in [8, 4].into_iter().chain(2..=MAX_RADIX) {
            // Two stages of 4 are better than 8 and 2.
            while len.is_multiple_of(radix) && (radix, len.trailing_zeros()) != (8, 4) {
                radices.push(radix);
                len /= radix;
            }
        }
        (len == 1).then_some(radices)
    }

    /// Complex numbers in a row.
    pub fn len(&self) -> usize {
        self.radices.iter().product()
    }

    /// Where the stages leave each result: at its index with the digits reversed.
    pub fn places(&self) -> impl Iterator<Item = u32> {
        (0..self.len()).map(|index| {
            let moved = |(rest, place), radix| (rest / radix, place * radix + rest % radix);
            self.radices.iter().fold((index, 0), moved).1 as u32
        })
    }
}
