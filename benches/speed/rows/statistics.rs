//! Sums of floats into bins: at a tenth of the size, and with every element in one bin.

use wgarray::Bins;
use wgarray::prelude::*;

use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::task::noise;
use crate::ours;
use crate::rig::Rig;
use crate::row::{Entry, Row, Side, label};

/// Adds the weights into so many bins, by places from 0 to 1.
type Sum = fn(places: &Array<f32>, weights: &Array<f32>, bins: usize) -> Array<f32>;

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    let histogram: Sum =
        |x, weights, bins| x.histogram_weighted(Bins::within(bins, [0.0, 1.0]), weights);
    let segments: Sum =
        |x, weights, bins| weights.segment_sum((x * bins as f32).cast::<i32>(), bins);
    vec![
        Entry::new("weighted histogram, 256 bins", move || row(rig, histogram, 256)),
        Entry::new("segment_sum, 4,096 segments", move || row(rig, segments, 4096)),
    ]
}

fn row(rig: &Rig, sum: Sum, bins: usize) -> Result<Row> {
    let prepare = |places: Vec<f32>| -> Result<_> {
        let (len, mut sums) = (places.len(), vec![0.0; bins]);
        let weights = noise(1, len);
        for (place, &weight) in places.iter().zip(&weights) {
            sums[(place * bins as f32) as usize] += f64::from(weight);
        }
        let (x, weights) = (rig.gpu.array(&places, len)?, rig.gpu.array(&weights, len)?);
        let job = ours::formula(move || Ok(DynArray::from(sum(&x, &weights, bins))));
        Ok((job, Expected::whole(sums, Tolerance::Relative(1e-7))))
    };
    let len = rig.modest_side().pow(2);
    let (even, tenth) = (prepare(noise(0, len))?, prepare(noise(0, len / 10))?);
    let hot = prepare(vec![0.5; len])?;
    Ok(Row::new(&[len], even.0, even.1).against([
        Side::new(label::TENTH, tenth.0, tenth.1).doing(len / 10, len),
        Side::new("all in one bin", hot.0, hot.1),
    ]))
}
