//! What each task must give, worked out on the host in `f64`.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use crate::check::Expected;
use crate::check::Tolerance::{Exact, Relative, Typical};
use crate::common::task::*;

pub fn expected(work: Work, inputs: &[Input]) -> Expected {
    let (a, shape) = (inputs[0].values(), &inputs[0].shape[..]);
    let (len, width) = (a.len(), shape[shape.len() - 1]);
    let at = |input: usize, i: usize| f64::from(inputs[input].values()[i]);
    let row_of = |i: usize| a[i / width * width..][..width].iter().map(|&x| f64::from(x));
    let each =
        |tolerance, element: &dyn Fn(usize) -> f64| Expected::sampled(len, tolerance, element);
    match work {
        Work::MultiplyAdd => each(Relative(1e-6), &|i| at(0, i) * at(1, i) + at(2, i)),
        Work::MathChain => each(Relative(1e-5), &|i| math_chain(a[i])),
        Work::Sum => sums(a, len, 1),
        Work::Dot => {
            Expected::whole([(0..len).map(|i| at(0, i) * at(1, i)).sum::<f64>()], Relative(1e-6))
        }
        Work::RowSums => sums(a, width, 1),
        Work::ColumnSums => sums(a, shape[0], width),
        Work::MiddleSums => sums(a, shape[1], width),
        Work::Argmax => Expected::whole(
            (0..len).max_by(|&i, &j| a[i].total_cmp(&a[j])).map(|i| i as f64),
            Exact,
        ),
        Work::Transpose => transposes(a, shape[0], width),
        Work::ChannelsFirst => transposes(a, shape[1] * shape[2], width),
        Work::Softmax => {
            each(Relative(1e-5), &|i| at(0, i).exp() / row_of(i).map(f64::exp).sum::<f64>())
        }
        Work::Matmul => products(a, inputs[1].values(), [1, width, width, width]),
        Work::CumulativeSum => {
            let (mut sum, mut done) = (0.0, 0);
            Expected::sampled(len, Relative(1e-5), |i| {
                (sum, done) = (sum + total(&a[done..i + 1]), i + 1);
                sum
            })
        }
        Work::Sort => {
            let mut sorted = a.to_vec();
            sorted.sort_unstable_by(f32::total_cmp);
            each(Exact, &|i| sorted[i].into())
        }
        Work::SmallSteps => {
            each(Relative(1e-6), &|i| (0..SMALL_STEPS).fold(at(0, i), |x, t| x * 0.5 + t as f64))
        }
        Work::Tiny => each(Relative(1e-6), &|i| at(0, i) * 0.5 + at(1, i)),
        Work::Upload | Work::Readback => each(Exact, &|i| at(0, i)),
        Work::Jacobi => {
            let u = jacobi(a, width);
            each(Relative(1e-5), &|i| u[i])
        }
        Work::BlackScholes => each(Typical(1e-5), &|i| call_price(at(0, i), at(1, i), at(2, i))),
        Work::NBody => each(Typical(1e-5), &|i| pull(a, i / width, i % width)),
        // A point almost midway between two centres may round to either.
        Work::KMeans => Expected::whole(k_means(a, inputs[1].values(), width), Relative(1e-3)),
        Work::LayerNorm => each(Typical(1e-5), &|i| {
            let mean = row_of(i).sum::<f64>() / width as f64;
            let variance = row_of(i).map(|x| (x - mean).powi(2)).sum::<f64>() / width as f64;
            let standard = (at(0, i) - mean) / (variance + f64::from(EPSILON)).sqrt();
            standard * at(1, i % width) + at(2, i % width)
        }),
        Work::Nearest => Expected::sampled(shape[0], Exact, |i| {
            nearest(&a[i * width..][..width], inputs[1].values()) as f64
        }),
        Work::Attention => each(Typical(1e-4), &|i| {
            let score =
                |key: &[f32]| row_of(i).zip(key).map(|(q, &k)| q * f64::from(k)).sum::<f64>();
            let weight = |key| (score(key) * f64::from(HEAD_SCALE)).exp();
            let weights = Vec::from_iter(inputs[1].values().chunks(width).map(weight));
            let terms = weights.iter().enumerate().map(|(j, w)| w * at(2, j * width + i % width));
            terms.sum::<f64>() / weights.iter().sum::<f64>()
        }),
        Work::Training => Expected::whole(training(inputs), Typical(1e-4)),
        // A unit whose input is almost zero may round to either side of its kink.
        Work::Classifier => Expected::whole(classifier(inputs), Typical(1e-3)),
        Work::LoggedSum => {
            let step = |sum: &mut f64, _| {
                *sum = *sum * f64::from(0.99f32) + f64::from(0.01f32) * len as f64;
                Some(*sum)
            };
            Expected::whole((0..LOGGED_STEPS).scan(total(a), step), Relative(1e-5))
        }
        Work::Seams => {
            let cost = seams(a, width);
            each(Relative(1e-5), &|i| cost[i])
        }
        Work::Gpt2 | Work::ResNet => unreachable!("a model's files have its results"),
        Work::Eigh | Work::Svd => each(Typical(1e-4), &|i| at(0, i)),
        Work::Heat => {
            let u = (0..HEAT_STEPS).fold(widened(a), |u, _| heat_step(&u, width));
            each(Relative(1e-5), &|i| u[i])
        }
    }
}

pub fn total<'a>(values: impl IntoIterator<Item = &'a f32>) -> f64 {
    values.into_iter().map(|&x| f64::from(x)).sum()
}

fn widened(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&x| f64::from(x)).collect()
}

pub fn math_chain(a: f32) -> f64 {
    // The sum rounds in `f32`, which shows in the logarithm where `a` is small.
    let (a, next) = (f64::from(a), f64::from(a + 1.0));
    a.sin() * (-a * a).exp() + a.sqrt() * next.ln()
}

/// Down the columns of each matrix in a batch.
pub fn sums(a: &[f32], rows: usize, columns: usize) -> Expected {
    Expected::sampled(a.len() / rows, Relative(1e-6), |i| {
        total(a[i / columns * rows * columns + i % columns..].iter().step_by(columns).take(rows))
    })
}

/// Of each matrix in a batch.
fn transposes(a: &[f32], rows: usize, columns: usize) -> Expected {
    Expected::sampled(a.len(), Exact, |i| {
        let within = i % (rows * columns);
        a[i - within + within % rows * columns + within / rows].into()
    })
}

/// Of a batch of `m×k` matrices by as many of `k×n`.
pub fn products(a: &[f32], b: &[f32], [batch, m, k, n]: [usize; 4]) -> Expected {
    Expected::sampled(batch * m * n, Relative(1e-5), |i| {
        let (row, column) = (&a[i / n * k..][..k], b[i / (m * n) * k * n + i % n..].iter());
        row.iter().zip(column.step_by(n)).map(|(&x, &y)| f64::from(x) * f64::from(y)).sum()
    })
}

fn jacobi(start: &[f32], side: usize) -> Vec<f64> {
    let mut u = widened(start);
    let mut next = u.clone();
    for _ in 0..JACOBI_STEPS {
        for i in (1..side - 1).flat_map(|row| row * side + 1..(row + 1) * side - 1) {
            next[i] = (u[i - side] + u[i + side] + u[i - 1] + u[i + 1]) / 4.0;
        }
        std::mem::swap(&mut u, &mut next);
    }
    u
}

fn call_price(spot: f64, strike: f64, years: f64) -> f64 {
    let normal_cdf = |x: f64| (1.0 + erf(x * FRAC_1_SQRT_2)) / 2.0;
    let (growth, spread) = (f64::from(RATE) * years, f64::from(VOLATILITY) * years.sqrt());
    let d1 = ((spot / strike).ln() + growth) / spread + spread / 2.0;
    spot * normal_cdf(d1) - strike * (-growth).exp() * normal_cdf(d1 - spread)
}

/// By the series whose terms all have one sign. It has enough of them up to 5.
fn erf(x: f64) -> f64 {
    let series = (1..100).rev().fold(1.0, |rest, n| 1.0 + rest * x * x / (f64::from(n) + 0.5));
    FRAC_2_SQRT_PI * x * (-x * x).exp() * series
}

fn pull(position: &[f32], axis: usize, body: usize) -> f64 {
    let bodies = position.len() / 3;
    let towards = |other: usize| {
        let offset = [0, 1, 2]
            .map(|row| row * bodies)
            .map(|row| f64::from(position[row + other]) - f64::from(position[row + body]));
        offset[axis] * (offset.iter().map(|x| x * x).sum::<f64>() + f64::from(SOFTENING)).powf(-1.5)
    };
    (0..bodies).map(towards).sum()
}

fn k_means(points: &[f32], centres: &[f32], width: usize) -> Vec<f64> {
    let (mut sums, mut counts) = (vec![0.0; centres.len()], [0.0; CLUSTERS]);
    for point in points.chunks(width) {
        let nearest = nearest(point, centres);
        counts[nearest] += 1.0;
        sums[nearest * width..].iter_mut().zip(point).for_each(|(sum, &x)| *sum += f64::from(x));
    }
    sums.iter().enumerate().map(|(i, sum)| sum / counts[i / width]).collect()
}

fn nearest(point: &[f32], others: &[f32]) -> usize {
    let distances = others.chunks(point.len()).map(|other| -> f64 {
        point.iter().zip(other).map(|(&x, &y)| f64::from(x - y).powi(2)).sum()
    });
    distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are others").0
}

/// A vector times a matrix of `len` columns.
fn layer(x: &[f64], w: &[f64], len: usize) -> Vec<f64> {
    (0..len).map(|j| x.iter().enumerate().map(|(i, x)| x * w[i * len + j]).sum()).collect()
}

/// Finds the gradient sample by sample.
fn training(inputs: &[Input]) -> Vec<f64> {
    let [x, y, w1, w2] = [0, 1, 2, 3].map(|k| widened(inputs[k].values()));
    let ([features, width, outputs], batch) = (LAYERS, inputs[0].shape[0] as f64);
    let mut weights = [w1, w2];
    let mut velocities = weights.each_ref().map(|w| vec![0.0; w.len()]);
    for _ in 0..TRAINING_STEPS {
        velocities.iter_mut().flatten().for_each(|v| *v *= f64::from(MOMENTUM));
        for (x, y) in x.chunks(features).zip(y.chunks(outputs)) {
            let hidden = Vec::from_iter(layer(x, &weights[0], width).into_iter().map(f64::tanh));
            let guess = layer(&hidden, &weights[1], outputs);
            for (j, h) in hidden.iter().enumerate() {
                let mut back = 0.0;
                for k in 0..outputs {
                    let error = (guess[k] - y[k]) / batch;
                    velocities[1][j * outputs + k] += h * error;
                    back += error * weights[1][j * outputs + k] * (1.0 - h * h);
                }
                (0..features).for_each(|i| velocities[0][i * width + j] += x[i] * back);
            }
        }
        let pairs = weights.iter_mut().flatten().zip(velocities.iter().flatten());
        pairs.for_each(|(w, v)| *w -= v * f64::from(LEARNING_RATE));
    }
    let [first, _] = weights;
    first
}

/// One example's way through the classifier and back.
struct Pass {
    hidden: Vec<f64>,
    logits: Vec<f64>,
    /// The slopes of the loss before each layer's activation.
    slopes: [Vec<f64>; 2],
}

fn pass([w1, b1, w2, b2]: &[Vec<f64>; 4], x: &[f64], label: &[f64]) -> Pass {
    let affine = |x: &[f64], w: &[f64], b: &[f64]| {
        Vec::from_iter(layer(x, w, b.len()).iter().zip(b).map(|(sum, b)| sum + b))
    };
    let hidden = Vec::from_iter(affine(x, w1, b1).iter().map(|z| z.max(0.0)));
    let logits = affine(&hidden, w2, b2);
    let total: f64 = logits.iter().map(|z| z.exp()).sum();
    let error = Vec::from_iter(logits.iter().zip(label).map(|(z, y)| z.exp() / total - y));
    let back = |(&h, w): (&f64, &[f64])| if h > 0.0 { layer(&error, w, 1)[0] } else { 0.0 };
    let back = hidden.iter().zip(w2.chunks(b2.len())).map(back).collect();
    Pass { hidden, logits, slopes: [back, error] }
}

/// For each example, the slopes of its loss before the untrained classifier's hidden units.
pub fn hidden_slopes(inputs: &[Input]) -> Vec<Vec<f64>> {
    let [x, labels, network @ ..] = [0, 1, 2, 3, 4, 5].map(|k| widened(inputs[k].values()));
    let examples = x.chunks(CLASSIFIER[0]).zip(labels.chunks(CLASSIFIER[2]));
    examples.map(|(x, label)| pass(&network, x, label).slopes[0].clone()).collect()
}

fn classifier(inputs: &[Input]) -> Vec<f64> {
    let [x, labels, mut network @ ..] = [0, 1, 2, 3, 4, 5].map(|k| widened(inputs[k].values()));
    let examples = || x.chunks(CLASSIFIER[0]).zip(labels.chunks(CLASSIFIER[2]));
    let rate = f64::from(LEARNING_RATE) / inputs[0].shape[0] as f64;
    for _ in 0..TRAINING_STEPS {
        let before = network.clone();
        for (x, label) in examples() {
            let Pass { hidden, slopes: [back, error], .. } = pass(&before, x, label);
            let factors = [(x, &back), (&[1.0], &back), (&hidden, &error), (&[1.0], &error)];
            for (weights, (inputs, slopes)) in network.iter_mut().zip(factors) {
                for (row, input) in weights.chunks_mut(slopes.len()).zip(inputs) {
                    row.iter_mut().zip(slopes).for_each(|(w, slope)| *w -= rate * input * slope);
                }
            }
        }
    }
    examples().take(SCORED).flat_map(|(x, label)| pass(&network, x, label).logits).collect()
}

fn seams(cost: &[f32], width: usize) -> Vec<f64> {
    let mut cost = widened(cost);
    for i in (width..cost.len()).filter(|i| (1..width - 1).contains(&(i % width))) {
        cost[i] += cost[i - width - 1].min(cost[i - width]).min(cost[i - width + 1]);
    }
    cost
}

/// The borders are overwritten from within, so the zeros beyond them never show.
fn heat_step(u: &[f64], side: usize) -> Vec<f64> {
    let cell = |i: usize| match (i / side, i / side * side + (i % side).clamp(1, side - 2)) {
        (0, _) => 1.0,
        (row, _) if row == side - 1 => 0.0,
        (_, i) => (u[i - side] + u[i + side] + u[i - 1] + u[i + 1]) / 4.0,
    };
    (0..u.len()).map(cell).collect()
}
