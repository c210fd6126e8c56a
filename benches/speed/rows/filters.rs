//! Direct filters against hand-written kernels, and against a tenth of their size.

use wgarray::prelude::*;

use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::job::Job;
use crate::common::task::noise;
use crate::rig::Rig;
use crate::row::{Entry, Row, Side, label};
use crate::{hand, ours};

type Hand = fn(&Device, &[f32], &[f32]) -> Result<Job>;

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    let (gpu, side) = (&rig.gpu, rig.modest_side() / 2);
    // Whole vectors in each row, as at the full size.
    let small = (side * side / 10).isqrt().next_multiple_of(4);
    vec![
        Entry::new("5×5 filter of an image", move || {
            row(gpu, [[side; 2], [small; 2]], [5, 5], hand::image_filter)
        }),
        Entry::new("129 taps over a vector", move || {
            row(gpu, [[1, side * side], [1, small * small]], [1, 129], hand::vector_filter)
        }),
    ]
}

fn row(
    gpu: &Device,
    [shape, small]: [[usize; 2]; 2],
    sides: [usize; 2],
    hand: Hand,
) -> Result<Row> {
    let [len, small_len, count] = [shape, small, sides].map(|[rows, columns]| rows * columns);
    let (values, taps) = (noise(0, len), noise(1, count));
    let correlation = |shape: [usize; 2]| -> Result<Job> {
        let (x, taps) =
            (gpu.array(&values[..shape[0] * shape[1]], shape)?, gpu.array(&taps, sides)?);
        Ok(ours::formula(move || Ok(x.correlate(&taps, Overlap::Same))))
    };
    let expected = |shape| correlated(&values, shape, &taps, sides);
    let tenth = Side::new(label::TENTH, correlation(small)?, expected(small)).doing(small_len, len);
    let hand = Side::new(label::HAND, hand(gpu, &values, &taps)?, expected(shape).roughly());
    Ok(Row::new(&shape, correlation(shape)?, expected(shape))
        .rate("GFLOP/s", 2 * len * count)
        .against([hand, tenth]))
}

/// The correlation of a matrix that is padded with zeros, and taps whose sides are odd.
fn correlated(
    values: &[f32],
    [rows, columns]: [usize; 2],
    taps: &[f32],
    sides: [usize; 2],
) -> Expected {
    Expected::sampled(rows * columns, Tolerance::Typical(2e-6), |i| {
        let product = |(k, &tap): (usize, &f32)| {
            let y = (i / columns + k / sides[1]).checked_sub(sides[0] / 2)?;
            let x = (i % columns + k % sides[1]).checked_sub(sides[1] / 2)?;
            (y < rows && x < columns).then(|| f64::from(tap) * f64::from(values[y * columns + x]))
        };
        taps.iter().enumerate().filter_map(product).sum()
    })
}
