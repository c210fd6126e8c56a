//! The tasks in wgarray, written as its guide and examples would.

use std::f32::consts::FRAC_1_SQRT_2;

use wgarray::prelude::*;

use crate::classifier::{self, Gradient, Network};
use crate::common::Result;
use crate::common::job::{Job, Run, Sample};
use crate::common::task::*;

/// Times a formula from its building until the device is idle.
pub fn formula<A: Into<DynArray>>(build: impl Fn() -> wgarray::Result<A> + 'static) -> Job {
    Box::new(move || Run::of(|| finish(build()?.into()), sample))
}

pub fn finish(formula: DynArray) -> Result<DynArray> {
    formula.eval()?.device().sync()?;
    Ok(formula)
}

/// A complex number counts as two elements.
pub fn sample(result: DynArray, positions: &[usize]) -> Result<Sample> {
    Ok(match result.dtype() {
        DType::I32 => Sample::of(&Array::<i32>::try_from(result)?.to_vec()?, positions),
        DType::C64 => {
            let numbers = Array::<Complex<f32>>::try_from(result)?.to_vec()?;
            Sample::of::<f32>(bytemuck::cast_slice(&numbers), positions)
        }
        _ => Sample::of(&Array::<f32>::try_from(result.cast(DType::F32))?.to_vec()?, positions),
    })
}

pub fn job_on_new_device(task: &Task) -> Result<Job> {
    job(&Device::new()?, task.work, &task.inputs())
}

pub fn job(gpu: &Device, work: Work, inputs: &[Input]) -> Result<Job> {
    let on = Operands { gpu, inputs };
    match work {
        Work::MultiplyAdd => on.formula(|[a, b, c]| a * b + c),
        Work::MathChain => on.formula(|[a]| math_chain(a.as_dyn()).expect("one shape")),
        Work::Sum => on.formula(|[a]| a.sum(..)),
        Work::Dot => on.formula(|[a, b]| (a * b).sum(..)),
        Work::RowSums | Work::MiddleSums => on.formula(|[a]| a.sum(1)),
        Work::ColumnSums => on.formula(|[a]| a.sum(0)),
        Work::Argmax => on.formula(|[a]| a.argmax(..)),
        Work::Transpose => on.formula(|[a]| a.t()),
        Work::ChannelsFirst => on.formula(|[a]| a.permute_dims([0, 3, 1, 2])),
        Work::Softmax => on.formula(|[a]| a.softmax(1)),
        Work::Matmul => on.formula(|[a, b]| a.matmul(&b)),
        Work::CumulativeSum => on.formula(|[a]| a.cumulative_sum(0)),
        Work::Sort => on.formula(|[a]| a.sort(0)),
        Work::SmallSteps => on.formula(|[x]| (0..SMALL_STEPS).fold(x, |x, t| x * 0.5 + t as f32)),
        Work::Tiny => on.read_back(|[x, t]| {
            (0..TINY_REPEATS).try_fold(Vec::new(), |_, _| (&x * 0.5 + &t).to_vec())
        }),
        Work::Upload => {
            let (gpu, values) = (gpu.clone(), inputs[0].storage.clone());
            Ok(formula(move || gpu.array(&values, values.len())))
        }
        Work::Readback => on.read_back(|[a]| a.to_vec()),
        Work::Jacobi => on.formula(jacobi),
        Work::BlackScholes => on.formula(black_scholes),
        Work::NBody => on.formula(n_body),
        Work::KMeans => on.formula(k_means),
        Work::LayerNorm => on.formula(layer_norm),
        Work::Nearest => on.formula(|[a, b]| (a.expand_dims(1) - b).square().sum(2).argmin(1)),
        Work::Attention => {
            on.formula(|[q, k, v]| (q.matmul(k.t()) * HEAD_SCALE).softmax(1).matmul(v))
        }
        Work::Training => on.formula(training),
        Work::Classifier => classifier_job(gpu, inputs, classifier::by_grad),
        Work::LoggedSum => on.formula(logged_sum),
        Work::Seams => on.formula(seams),
        Work::Heat => on.formula(heat),
        Work::Eigh => on.formula(|[a]| {
            let (values, vectors) = a.eigh();
            (&vectors * values.expand_dims(1)).matmul(vectors.matrix_transpose())
        }),
        Work::Gpt2 | Work::ResNet => Err("the models have rows of their own".into()),
        Work::Svd => on.formula(|[a]| {
            let (u, s, vh) = a.svd(wgarray::Factors::Reduced);
            (u * s).matmul(vh)
        }),
    }
}

/// A task with its coordinates written out by hand, if it has such a form.
pub fn unrolled_job(gpu: &Device, work: Work, inputs: &[Input]) -> Result<Option<Job>> {
    let on = Operands { gpu, inputs };
    match work {
        Work::NBody => on.formula(unrolled_n_body).map(Some),
        Work::KMeans => on.formula(unrolled_k_means).map(Some),
        _ => Ok(None),
    }
}

pub fn classifier_job(gpu: &Device, inputs: &[Input], gradient: Gradient) -> Result<Job> {
    let ([x, labels], start) = classifier_arrays(gpu, inputs)?;
    Ok(formula(move || {
        let mut network = start.clone();
        for _ in 0..TRAINING_STEPS {
            classifier::step(&mut network, gradient, [&x, &labels], LEARNING_RATE)?;
        }
        Ok(classifier::logits(&network, &x.slice(s![..SCORED])))
    }))
}

/// The examples with their labels, and the untrained network.
pub fn classifier_arrays(gpu: &Device, inputs: &[Input]) -> Result<([Array<f32>; 2], Network)> {
    let [x, labels, network @ ..] = Operands { gpu, inputs }.views::<6>()?();
    Ok(([x, labels], network))
}

pub fn math_chain(a: &DynArray) -> wgarray::Result<DynArray> {
    let wave = a.sin()?.multiply(a.negative()?.multiply(a)?.exp()?)?;
    wave.add(a.sqrt()?.multiply(a.add(1)?.log()?)?)
}

fn jacobi([mut u]: [Array<f32>; 1]) -> Array<f32> {
    for _ in 0..JACOBI_STEPS {
        let neighbours = u.slice(s![..-2, 1..-1])
            + u.slice(s![2.., 1..-1])
            + u.slice(s![1..-1, ..-2])
            + u.slice(s![1..-1, 2..]);
        u.assign(s![1..-1, 1..-1], neighbours * 0.25);
    }
    u
}

fn black_scholes([spot, strike, years]: [Array<f32>; 3]) -> Array<f32> {
    let normal_cdf = |x: Array<f32>| (x * FRAC_1_SQRT_2).erf() * 0.5 + 0.5;
    let spread = years.sqrt() * VOLATILITY;
    let d1 = ((&spot / &strike).log() + &years * (RATE + VOLATILITY * VOLATILITY / 2.0)) / &spread;
    let d2 = &d1 - spread;
    spot * normal_cdf(d1) - strike * (years * -RATE).exp() * normal_cdf(d2)
}

fn n_body([position]: [Array<f32>; 1]) -> Array<f32> {
    let offset = position.slice(s![.., NewAxis, ..]) - position.slice(s![.., .., NewAxis]);
    let closeness = (offset.square().sum(0) + SOFTENING).rsqrt();
    (offset * (closeness.square() * closeness)).sum(-1)
}

fn unrolled_n_body([position]: [Array<f32>; 1]) -> Array<f32> {
    let [x, y, z] = [0, 1, 2].map(|k| position.slice(s![k]) - position.slice(s![k, .., NewAxis]));
    let closeness = (x.square() + y.square() + z.square() + SOFTENING).rsqrt();
    let weight = closeness.square() * closeness;
    stack(&[x, y, z].map(|offset| (offset * &weight).sum(1)), 0)
}

fn k_means([points, centres]: [Array<f32>; 2]) -> Array<f32> {
    let distances = (points.slice(s![.., NewAxis]) - centres).square().sum(-1);
    means_of_nearest(points, distances)
}

fn unrolled_k_means([points, centres]: [Array<f32>; 2]) -> Array<f32> {
    let along = |k: usize| (points.slice(s![.., k, NewAxis]) - centres.slice(s![.., k])).square();
    let distances = (1..points.shape()[1]).fold(along(0), |sum, k| sum + along(k));
    means_of_nearest(points, distances)
}

fn means_of_nearest(points: Array<f32>, distances: Array<f32>) -> Array<f32> {
    let nearest = distances.argmin(keep(1));
    let members = nearest.equal(points.device().arange(0, CLUSTERS as i32, 1)).cast::<f32>();
    members.t().matmul(&points) / members.sum(0).expand_dims(1)
}

fn layer_norm([x, gain, bias]: [Array<f32>; 3]) -> Array<f32> {
    (&x - x.mean(keep(1))) * (x.var(keep(1)) + EPSILON).rsqrt() * gain + bias
}

fn training([x, y, mut w1, mut w2]: [Array<f32>; 4]) -> Array<f32> {
    let (mut v1, mut v2) = (w1.zeros_like(), w2.zeros_like());
    for _ in 0..TRAINING_STEPS {
        let hidden = x.matmul(&w1).tanh();
        let error = (hidden.matmul(&w2) - &y) / x.shape()[0] as f32;
        let back = error.matmul(w2.t()) * (1.0 - hidden.square());
        v1 = v1 * MOMENTUM + x.t().matmul(back);
        v2 = v2 * MOMENTUM + hidden.t().matmul(error);
        w1 -= &v1 * LEARNING_RATE;
        w2 -= &v2 * LEARNING_RATE;
    }
    w1
}

fn logged_sum([mut x]: [Array<f32>; 1]) -> Array<f32> {
    let mut sums = Vec::new();
    for _ in 0..LOGGED_STEPS {
        x = x * 0.99 + 0.01;
        sums.push(x.sum(..));
    }
    stack(&sums, 0)
}

fn seams([mut cost]: [Array<f32>; 1]) -> Array<f32> {
    for i in 1..cost.shape()[0] {
        let sides = cost.slice(s![i - 1, ..-2]).minimum(cost.slice(s![i - 1, 2..]));
        let total = cost.slice(s![i, 1..-1]) + sides.minimum(cost.slice(s![i - 1, 1..-1]));
        cost.assign(s![i, 1..-1], total);
    }
    cost
}

fn heat([mut u]: [Array<f32>; 1]) -> Array<f32> {
    for _ in 0..HEAT_STEPS {
        let padded = u.pad(&[[1, 1]], Pad::Constant(0.0));
        let neighbours = padded.slice(s![..-2, 1..-1])
            + padded.slice(s![2.., 1..-1])
            + padded.slice(s![1..-1, ..-2])
            + padded.slice(s![1..-1, 2..]);
        u = neighbours * 0.25;
        u.assign(s![0], 1.0);
        u.assign(s![-1], 0.0);
        u.assign(s![.., 0], u.slice(s![.., 1]));
        u.assign(s![.., -1], u.slice(s![.., -2]));
    }
    u
}

struct Operands<'a> {
    gpu: &'a Device,
    inputs: &'a [Input],
}

impl Operands<'_> {
    fn formula<const N: usize, A: Into<DynArray> + 'static>(
        &self,
        build: fn([Array<f32>; N]) -> A,
    ) -> Result<Job> {
        let views = self.views()?;
        Ok(formula(move || Ok(build(views()))))
    }

    fn read_back<const N: usize>(
        &self,
        read: fn([Array<f32>; N]) -> wgarray::Result<Vec<f32>>,
    ) -> Result<Job> {
        let views = self.views()?;
        Ok(Box::new(move || Run::to_host(|| Ok(read(views())?))))
    }

    /// Views are taken anew in each run, so that no copy of one can outlive the timing.
    fn views<const N: usize>(&self) -> Result<impl Fn() -> [Array<f32>; N] + use<N>> {
        let upload = |input: &Input| {
            let array = self.gpu.array(&input.storage, input.stored_shape())?;
            Ok((array, input.offset, input.shape.clone()))
        };
        let stored = self.inputs.iter().map(upload).collect::<Result<Vec<_>>>()?;
        Ok(move || {
            std::array::from_fn(|k| match &stored[k] {
                (array, 0, _) => array.clone(),
                (array, offset, shape) => array.slice(s![*offset..]).reshape(&shape[..]),
            })
        })
    }
}
