//! Factors the length of a transform: a length in, and the radix of each stage out.

/// The largest prime that has a butterfly.
const MAX_RADIX: usize = 31;

/// The radices of the butterfly that loops.
pub(super) const ODD_RADICES: &[usize] = &[7, 11, 13, 17, 19, 23, 29, 31];

/// The radices of a length, unless the length has a prime factor with no butterfly.
pub(crate) fn radices(mut len: usize) -> Option<Vec<usize>> {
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

/// Where the stages of a transform leave each result: at its index with the digits reversed.
pub(crate) fn digit_reversal(len: usize) -> impl Iterator<Item = u32> {
    let radices = radices(len).expect("one kernel can do this length");
    (0..len).map(move |index| {
        let moved = |(rest, place), radix| (rest / radix, place * radix + rest % radix);
        radices.iter().fold((index, 0), moved).1 as u32
    })
}
