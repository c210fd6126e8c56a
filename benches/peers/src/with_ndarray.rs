//! The tasks in ndarray, on every core of the host through rayon.

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::Add;

use ndarray::prelude::*;
use ndarray::{Zip, s};
use rayon::prelude::*;

use crate::common::Result;
use crate::common::job::{Job, Run, Sample};
use crate::common::task::*;

/// The elements in one thread's piece of work, which stay in its cache.
const BLOCK: usize = 1 << 14;
/// The side of a tile of a transposition.
const TILE: usize = 64;

pub fn job(work: Work, inputs: Vec<Input>) -> Result<Job> {
    Ok(match work {
        Work::MultiplyAdd => formula(inputs, |[a, b, c]: [ArrayView1<f32>; 3]| {
            Zip::from(a).and(b).and(c).par_map_collect(|a, b, c| a * b + c)
        }),
        Work::MathChain => formula(inputs, |[a]: [ArrayView1<f32>; 1]| {
            Zip::from(a).par_map_collect(|a| a.sin() * (-a * a).exp() + a.sqrt() * (a + 1.0).ln())
        }),
        Work::Sum => formula(inputs, |[a]| arr0(blocks(a).map(|a| a.sum()).sum::<f32>())),
        Work::Dot => formula(inputs, |[a, b]| {
            arr0(blocks(a).zip(blocks(b)).map(|(a, b)| a.dot(&b)).sum::<f32>())
        }),
        Work::RowSums => formula(inputs, |[a]: [ArrayView2<f32>; 1]| {
            Zip::from(a.rows()).par_map_collect(|row| row.sum())
        }),
        Work::ColumnSums => formula(inputs, column_sums),
        Work::MiddleSums => formula(inputs, middle_sums),
        Work::Argmax => formula(inputs, argmax),
        Work::Transpose => {
            formula(inputs, |[a]: [ArrayView2<f32>; 1]| transposes(a.insert_axis(Axis(0))))
        }
        Work::ChannelsFirst => formula(inputs, |[a]: [ArrayView4<f32>; 1]| {
            let (n, h, w, c) = a.dim();
            transposes(a.into_shape_with_order((n, h * w, c)).expect("it is contiguous"))
        }),
        Work::Softmax => formula(inputs, softmax),
        Work::Matmul => formula(inputs, |[a, b]: [ArrayView2<f32>; 2]| a.dot(&b)),
        Work::CumulativeSum => formula(inputs, cumulative_sum),
        Work::Sort => formula(inputs, |[a]: [ArrayView1<f32>; 1]| {
            let mut sorted = a.to_vec();
            sorted.par_sort_unstable_by(f32::total_cmp);
            Array::from(sorted)
        }),
        Work::SmallSteps => formula(inputs, |[x]: [ArrayView1<f32>; 1]| {
            (0..SMALL_STEPS).fold(x.to_owned(), |x, t| x * 0.5 + t as f32)
        }),
        Work::Tiny | Work::Upload | Work::Readback => return Err("it has no device".into()),
        Work::Jacobi => formula(inputs, jacobi),
        Work::BlackScholes => formula(inputs, |[spot, strike, years]: [ArrayView1<f32>; 3]| {
            Zip::from(spot).and(strike).and(years).par_map_collect(call_price)
        }),
        Work::NBody => formula(inputs, n_body),
        Work::KMeans => formula(inputs, k_means),
        Work::LayerNorm => {
            let [gain, bias] = [1, 2].map(|k| arr1(inputs[k].values()));
            formula(inputs, move |[x]| layer_norm(x, &gain, &bias))
        }
        Work::Nearest => formula(inputs, nearest),
        Work::Attention => formula(inputs, |[q, k, v]: [ArrayView2<f32>; 3]| {
            softmax([(q.dot(&k.t()) * HEAD_SCALE).view()]).dot(&v)
        }),
        Work::Training => formula(inputs, training),
        Work::Classifier => return Err("ndarray has no autodiff".into()),
        Work::Gpt2 | Work::ResNet => return Err("only Burn runs the models".into()),
        Work::LoggedSum => formula(inputs, logged_sum),
        Work::Seams => formula(inputs, seams),
        Work::Heat => formula(inputs, heat),
        Work::Eigh | Work::Svd => return Err("ndarray has no factorisations".into()),
    })
}

fn formula<const N: usize, D: Dimension, R: Dimension + 'static, T: Copy + Into<f64> + 'static>(
    inputs: Vec<Input>,
    compute: impl Fn([ArrayView<f32, D>; N]) -> Array<T, R> + 'static,
) -> Job {
    Box::new(move || {
        let view = |k: usize| {
            let view = ArrayView::from_shape(&inputs[k].shape[..], inputs[k].values());
            view.and_then(ArrayView::into_dimensionality).expect("the task has this rank")
        };
        Run::of(
            || Ok(compute(std::array::from_fn(view))),
            |result, positions| {
                Ok(Sample::of(result.as_slice().ok_or("not row-major")?, positions))
            },
        )
    })
}

fn blocks(a: ArrayView1<'_, f32>) -> impl IndexedParallelIterator<Item = ArrayView1<'_, f32>> {
    a.to_slice().expect("it is contiguous").par_chunks(BLOCK).map(aview1)
}

/// The threads share the longer axis.
fn column_sums([a]: [ArrayView2<f32>; 1]) -> Array1<f32> {
    if a.nrows() >= a.ncols() {
        let bands = a.axis_chunks_iter(Axis(0), 256).into_par_iter();
        return bands.map(|band| band.sum_axis(Axis(0))).reduce_with(Add::add).unwrap_or_default();
    }
    let mut sums = Array1::zeros(a.ncols());
    let strips = a.axis_chunks_iter(Axis(1), BLOCK).into_par_iter();
    strips.zip(sums.axis_chunks_iter_mut(Axis(0), BLOCK)).for_each(|(strip, mut sums)| {
        strip.rows().into_iter().for_each(|row| sums += &row);
    });
    sums
}

fn middle_sums([a]: [ArrayView3<f32>; 1]) -> Array2<f32> {
    let mut sums = Array2::zeros((a.dim().0, a.dim().2));
    Zip::from(sums.rows_mut())
        .and(a.outer_iter())
        .par_for_each(|mut sums, matrix| sums.assign(&matrix.sum_axis(Axis(0))));
    sums
}

/// The greatest of each block vectorises, which a search for its place would not.
fn argmax([a]: [ArrayView1<f32>; 1]) -> Array0<u32> {
    let peaks = blocks(a).map(greatest).enumerate();
    let (block, most) = peaks.max_by(|a, b| a.1.total_cmp(&b.1)).expect("it is not empty");
    let within = a.slice(s![block * BLOCK..]).iter().position(|&x| x == most);
    arr0((block * BLOCK + within.expect("it is there")) as u32)
}

fn greatest(a: ArrayView1<f32>) -> f32 {
    a.fold(f32::MIN, |most, &x| most.max(x))
}

/// Of each matrix in a batch, tile by tile.
fn transposes(a: ArrayView3<f32>) -> Array3<f32> {
    let turned = a.permuted_axes([0, 2, 1]);
    let mut copy = Array3::zeros(turned.dim());
    Zip::from(copy.outer_iter_mut()).and(turned.outer_iter()).par_for_each(|mut to, from| {
        let bands = to.axis_chunks_iter_mut(Axis(0), TILE).into_par_iter();
        bands.zip(from.axis_chunks_iter(Axis(0), TILE)).for_each(|(mut to, from)| {
            let tiles = to.axis_chunks_iter_mut(Axis(1), TILE);
            tiles
                .zip(from.axis_chunks_iter(Axis(1), TILE))
                .for_each(|(mut to, from)| to.assign(&from));
        });
    });
    copy
}

fn by_rows(
    a: ArrayView2<f32>,
    fill: impl Fn(ArrayViewMut1<f32>, ArrayView1<f32>) + Sync + Send,
) -> Array2<f32> {
    let mut result = Array2::zeros(a.dim());
    Zip::from(result.rows_mut()).and(a.rows()).par_for_each(fill);
    result
}

fn softmax([a]: [ArrayView2<f32>; 1]) -> Array2<f32> {
    by_rows(a, |mut result, row| {
        let most = greatest(row);
        result.zip_mut_with(&row, |y, x| *y = (x - most).exp());
        result *= result.sum().recip();
    })
}

fn layer_norm(x: ArrayView2<f32>, gain: &Array1<f32>, bias: &Array1<f32>) -> Array2<f32> {
    by_rows(x, |mut result, row| {
        let mean = row.sum() / row.len() as f32;
        result.zip_mut_with(&row, |y, x| *y = x - mean);
        let scale = (result.dot(&result) / row.len() as f32 + EPSILON).sqrt().recip();
        Zip::from(result)
            .and(gain)
            .and(bias)
            .for_each(|y, gain, bias| *y = *y * scale * gain + bias);
    })
}

fn cumulative_sum([a]: [ArrayView1<f32>; 1]) -> Array1<f32> {
    let totals: Vec<f32> = blocks(a).map(|block| block.sum()).collect();
    let mut sums = vec![0.0; a.len()];
    sums.par_chunks_mut(BLOCK).zip(blocks(a)).enumerate().for_each(|(k, (sums, block))| {
        let mut sum = aview1(&totals[..k]).sum();
        Zip::from(sums).and(block).for_each(|y, x| {
            sum += x;
            *y = sum;
        });
    });
    sums.into()
}

fn jacobi([start]: [ArrayView2<f32>; 1]) -> Array2<f32> {
    let (mut u, mut next) = (start.to_owned(), start.to_owned());
    for _ in 0..JACOBI_STEPS {
        Zip::from(next.slice_mut(s![1..-1, 1..-1]))
            .and(u.slice(s![..-2, 1..-1]))
            .and(u.slice(s![2.., 1..-1]))
            .and(u.slice(s![1..-1, ..-2]))
            .and(u.slice(s![1..-1, 2..]))
            .par_for_each(|mean, a, b, c, d| *mean = (a + b + c + d) * 0.25);
        std::mem::swap(&mut u, &mut next);
    }
    u
}

fn call_price(spot: &f32, strike: &f32, years: &f32) -> f32 {
    let normal_cdf = |x: f32| erf(x * FRAC_1_SQRT_2) * 0.5 + 0.5;
    let spread = years.sqrt() * VOLATILITY;
    let d1 = ((spot / strike).ln() + years * (RATE + VOLATILITY * VOLATILITY / 2.0)) / spread;
    spot * normal_cdf(d1) - strike * (years * -RATE).exp() * normal_cdf(d1 - spread)
}

/// Abramowitz and Stegun's 7.1.26, since Rust has no stable one.
fn erf(x: f32) -> f32 {
    const TERMS: [f32; 5] = [1.061_405_4, -1.453_152, 1.421_413_7, -0.284_496_74, 0.254_829_6];
    let t = 1.0 / (1.0 + 0.327_591_1 * x.abs());
    (1.0 - TERMS.iter().fold(0.0, |sum, term| (sum + term) * t) * (-x * x).exp()).copysign(x)
}

fn n_body([position]: [ArrayView2<f32>; 1]) -> Array2<f32> {
    let mut pulls = Array2::zeros(position.dim());
    Zip::from(pulls.columns_mut()).and(position.columns()).par_for_each(|mut pull, body| {
        let offset = [0, 1, 2].map(|axis| &position.row(axis) - body[axis]);
        let weight =
            Zip::from(&offset[0]).and(&offset[1]).and(&offset[2]).map_collect(|x, y, z| {
                let square = x * x + y * y + z * z + SOFTENING;
                (square * square.sqrt()).recip()
            });
        pull.assign(&aview1(&offset.map(|offset| offset.dot(&weight))));
    });
    pulls
}

fn k_means([points, centres]: [ArrayView2<f32>; 2]) -> Array2<f32> {
    // The nearest centre is the one with the least |c|²/2 - p·c, which a matrix product gives.
    let half_squares = centres.map_axis(Axis(1), |centre| centre.dot(&centre) / 2.0);
    let tally = |points: ArrayView2<f32>| {
        let mut sums = Array2::zeros(centres.dim());
        let mut counts = Array2::<f32>::zeros((CLUSTERS, 1));
        let scores = points.dot(&centres.t()) - &half_squares;
        Zip::from(points.rows()).and(scores.rows()).for_each(|point, scores| {
            let best = scores.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
            let nearest = best.expect("there are centres").0;
            sums.row_mut(nearest).scaled_add(1.0, &point);
            counts[[nearest, 0]] += 1.0;
        });
        (sums, counts)
    };
    let tallies = points.axis_chunks_iter(Axis(0), BLOCK / CLUSTERS).into_par_iter().map(tally);
    let (sums, counts) =
        tallies.reduce_with(|a, b| (a.0 + b.0, a.1 + b.1)).expect("there are points");
    sums / counts
}

fn nearest([points, others]: [ArrayView2<f32>; 2]) -> Array1<u32> {
    // Each coordinate of the others lies in a row, which vectorises.
    let others = others.t().as_standard_layout().into_owned();
    Zip::from(points.rows()).par_map_collect(|point| {
        let mut distances = Array1::<f32>::zeros(others.ncols());
        for (own, theirs) in point.iter().zip(others.rows()) {
            distances.zip_mut_with(&theirs, |sum, x| *sum += (x - own).powi(2));
        }
        let least = distances.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1));
        least.expect("there are others").0 as u32
    })
}

fn training([x, y, w1, w2]: [ArrayView2<f32>; 4]) -> Array2<f32> {
    let (mut v1, mut v2) = (Array2::<f32>::zeros(w1.dim()), Array2::<f32>::zeros(w2.dim()));
    let (mut w1, mut w2) = (w1.to_owned(), w2.to_owned());
    for _ in 0..TRAINING_STEPS {
        let mut hidden = x.dot(&w1);
        hidden.par_mapv_inplace(f32::tanh);
        let error = (hidden.dot(&w2) - y) / x.nrows() as f32;
        let mut back = error.dot(&w2.t());
        back.zip_mut_with(&hidden, |back, h| *back *= 1.0 - h * h);
        v1 = v1 * MOMENTUM + x.t().dot(&back);
        v2 = v2 * MOMENTUM + hidden.t().dot(&error);
        w1.scaled_add(-LEARNING_RATE, &v1);
        w2.scaled_add(-LEARNING_RATE, &v2);
    }
    w1
}

fn logged_sum([start]: [ArrayView1<f32>; 1]) -> Array1<f32> {
    let mut x = start.to_owned();
    let step = |_| {
        x.par_mapv_inplace(|x| x * 0.99 + 0.01);
        blocks(x.view()).map(|block| block.sum()).sum::<f32>()
    };
    (0..LOGGED_STEPS).map(step).collect()
}

fn seams([start]: [ArrayView2<f32>; 1]) -> Array2<f32> {
    let mut cost = start.to_owned();
    for i in 1..cost.nrows() {
        let (above, row) = cost.multi_slice_mut((s![i - 1, ..], s![i, 1..-1]));
        Zip::from(row)
            .and(above.slice(s![..-2]))
            .and(above.slice(s![1..-1]))
            .and(above.slice(s![2..]))
            .for_each(|total, a, b, c| *total += a.min(*b).min(*c));
    }
    cost
}

fn heat([start]: [ArrayView2<f32>; 1]) -> Array2<f32> {
    let mut u = start.to_owned();
    let mut padded = Array2::<f32>::zeros((u.nrows() + 2, u.ncols() + 2));
    for _ in 0..HEAT_STEPS {
        padded.slice_mut(s![1..-1, 1..-1]).assign(&u);
        Zip::from(&mut u)
            .and(padded.slice(s![..-2, 1..-1]))
            .and(padded.slice(s![2.., 1..-1]))
            .and(padded.slice(s![1..-1, ..-2]))
            .and(padded.slice(s![1..-1, 2..]))
            .par_for_each(|mean, a, b, c, d| *mean = (a + b + c + d) * 0.25);
        u.slice_mut(s![0, ..]).fill(1.0);
        u.slice_mut(s![-1, ..]).fill(0.0);
        for (to, from) in [(0, 1), (-1, -2)] {
            let (mut side, beside) = u.multi_slice_mut((s![.., to], s![.., from]));
            side.assign(&beside);
        }
    }
    u
}
