//! The tasks in Burn, on wgpu with fusion, autotuning and autodiff.

use std::f32::consts::FRAC_1_SQRT_2;

use burn::prelude::*;
use burn::tensor::kind::Basic;
use burn::tensor::ops::PadMode;
use burn::tensor::{Gradients, activation, loss, module};

use crate::common::Result;
use crate::common::job::{Job, Run, Sample};
use crate::common::task::*;

pub fn job(work: Work, inputs: &[Input], adapter: &str) -> Result<Job> {
    let device = Device::wgpu(DeviceKind::DefaultDevice);
    let chosen = device.identity().ok_or("it does not name its adapter")?.name;
    if chosen != adapter {
        return Err(format!("it chose {chosen}; set CUBECL_WGPU_DEFAULT_DEVICE").into());
    }
    let on = Operands { device, inputs };
    Ok(match work {
        Work::MultiplyAdd => on.formula(|[a, b, c]: [Tensor<1>; 3]| a * b + c),
        Work::MathChain => on.formula(|[a]: [Tensor<1>; 1]| {
            a.clone().sin() * (-a.clone() * a.clone()).exp() + a.clone().sqrt() * (a + 1.0).log()
        }),
        Work::Sum => on.formula(|[a]: [Tensor<1>; 1]| a.sum()),
        Work::Dot => on.formula(|[a, b]: [Tensor<1>; 2]| (a * b).sum()),
        Work::RowSums => on.formula(|[a]: [Tensor<2>; 1]| a.sum_dim(1)),
        Work::ColumnSums => on.formula(|[a]: [Tensor<2>; 1]| a.sum_dim(0)),
        Work::MiddleSums => on.formula(|[a]: [Tensor<3>; 1]| a.sum_dim(1)),
        Work::Argmax => on.formula(|[a]: [Tensor<1>; 1]| a.argmax(0)),
        // A permutation alone is a view, and flattening it is what copies.
        Work::Transpose => on.formula(|[a]: [Tensor<2>; 1]| a.transpose().flatten::<1>(0, 1)),
        Work::ChannelsFirst => {
            on.formula(|[a]: [Tensor<4>; 1]| a.permute([0, 3, 1, 2]).flatten::<1>(0, 3))
        }
        Work::Softmax => on.formula(|[a]: [Tensor<2>; 1]| activation::softmax(a, 1)),
        Work::Matmul => on.formula(|[a, b]: [Tensor<2>; 2]| a.matmul(b)),
        Work::CumulativeSum => on.formula(|[a]: [Tensor<1>; 1]| a.cumsum(0)),
        Work::Sort => on.formula(|[a]: [Tensor<1>; 1]| a.sort(0)),
        Work::SmallSteps => {
            on.formula(|[x]: [Tensor<1>; 1]| (0..SMALL_STEPS).fold(x, |x, t| x * 0.5 + t as f32))
        }
        Work::Tiny => {
            let (x, t) = (on.upload::<1>(0), on.upload::<1>(1));
            let once = move |_, _| to_host(x.clone() * 0.5 + t.clone());
            Box::new(move || Run::to_host(|| (0..TINY_REPEATS).try_fold(Vec::new(), &once)))
        }
        Work::Upload => {
            let (device, values) = (on.device, inputs[0].storage.clone());
            Box::new(move || {
                // Burn takes the vector itself, so this copy is outside the timing.
                let data = TensorData::new(values.clone(), [values.len()]);
                run(&device, || Tensor::<1>::from_data(data, &device))
            })
        }
        Work::Readback => {
            let a = on.upload::<1>(0);
            Box::new(move || Run::to_host(|| to_host(a.clone())))
        }
        Work::Jacobi => on.formula(jacobi),
        Work::BlackScholes => on.formula(black_scholes),
        Work::NBody => on.formula(n_body),
        Work::KMeans => on.formula(k_means),
        Work::LayerNorm => {
            let (gain, bias) = (on.upload(1), on.upload(2));
            on.formula(move |[x]: [Tensor<2>; 1]| {
                module::layer_norm(x, gain.clone(), Some(bias.clone()), EPSILON.into())
            })
        }
        Work::Nearest => on.formula(|[a, b]: [Tensor<2>; 2]| {
            let offset = a.unsqueeze_dim::<3>(1) - b.unsqueeze_dim::<3>(0);
            offset.square().sum_dim(2).squeeze_dim::<2>(2).argmin(1)
        }),
        Work::Attention => on.formula(|[q, k, v]: [Tensor<2>; 3]| {
            activation::softmax(q.matmul(k.transpose()) * HEAD_SCALE, 1).matmul(v)
        }),
        Work::Training => on.formula(training),
        Work::Classifier => {
            let start = [2, 4].map(|k| (on.upload::<2>(k), on.upload::<1>(k + 1)));
            on.formula(move |[x, labels]: [Tensor<2>; 2]| classifier(start.clone(), x, labels))
        }
        Work::Gpt2 => crate::burn_models::gpt2(on.device)?,
        Work::ResNet => crate::burn_models::resnet(on.device)?,
        Work::LoggedSum => on.formula(logged_sum),
        Work::Seams => on.formula(seams),
        Work::Heat => on.formula(heat),
        Work::Eigh | Work::Svd => return Err("Burn has no such kernel".into()),
    })
}

fn jacobi([start]: [Tensor<2>; 1]) -> Tensor<2> {
    let [n, _] = start.dims();
    let inner = |row: usize, column: usize| [row..row + n - 2, column..column + n - 2];
    (0..JACOBI_STEPS).fold(start, |u, _| {
        let at = |row, column| u.clone().slice(inner(row, column));
        let mean = (at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2)) * 0.25;
        u.slice_assign(inner(1, 1), mean)
    })
}

fn black_scholes([spot, strike, years]: [Tensor<1>; 3]) -> Tensor<1> {
    let normal_cdf = |x: Tensor<1>| (x * FRAC_1_SQRT_2).erf() * 0.5 + 0.5;
    let spread = years.clone().sqrt() * VOLATILITY;
    let drift = years.clone() * (RATE + VOLATILITY * VOLATILITY / 2.0);
    let d1 = ((spot.clone() / strike.clone()).log() + drift) / spread.clone();
    let d2 = d1.clone() - spread;
    spot * normal_cdf(d1) - strike * (years * -RATE).exp() * normal_cdf(d2)
}

fn n_body([position]: [Tensor<2>; 1]) -> Tensor<3> {
    let offset = position.clone().unsqueeze_dim::<3>(1) - position.unsqueeze_dim::<3>(2);
    let square = offset.clone().square().sum_dim(0) + SOFTENING;
    (offset / (square.clone() * square.sqrt())).sum_dim(2)
}

fn k_means([points, centres]: [Tensor<2>; 2]) -> Tensor<2> {
    let offset = points.clone().unsqueeze_dim::<3>(1) - centres.unsqueeze_dim::<3>(0);
    let nearest = offset.square().sum_dim(2).squeeze_dim::<2>(2).argmin(1);
    let clusters = Tensor::<1, Int>::arange(0..CLUSTERS as i64, &points.device());
    let members = nearest.equal(clusters.unsqueeze_dim::<2>(0)).float();
    members.clone().transpose().matmul(points) / members.sum_dim(0).transpose()
}

fn training([x, y, mut w1, mut w2]: [Tensor<2>; 4]) -> Tensor<2> {
    let (mut v1, mut v2) = (w1.zeros_like(), w2.zeros_like());
    for _ in 0..TRAINING_STEPS {
        let hidden = x.clone().matmul(w1.clone()).tanh();
        let error = (hidden.clone().matmul(w2.clone()) - y.clone()) / x.dims()[0] as f32;
        let back = error.clone().matmul(w2.clone().transpose()) * (1f32 - hidden.clone().square());
        v1 = v1 * MOMENTUM + x.clone().transpose().matmul(back);
        v2 = v2 * MOMENTUM + hidden.transpose().matmul(error);
        w1 = w1 - v1.clone() * LEARNING_RATE;
        w2 = w2 - v2.clone() * LEARNING_RATE;
    }
    w1
}

/// The weights and the bias of each layer.
type Network = [(Tensor<2>, Tensor<1>); 2];

fn logits([(w1, b1), (w2, b2)]: Network, x: Tensor<2>) -> Tensor<2> {
    module::linear(activation::relu(module::linear(x, w1, Some(b1))), w2, Some(b2))
}

fn classifier(mut network: Network, x: Tensor<2>, labels: Tensor<2>) -> Tensor<2> {
    for _ in 0..TRAINING_STEPS {
        network = network.map(|(w, b)| (w.autodiff().require_grad(), b.autodiff().require_grad()));
        let guesses = logits(network.clone(), x.clone().autodiff());
        let mut slopes =
            loss::cross_entropy_with_logits(guesses, labels.clone().autodiff()).backward();
        network = network.map(|(w, b)| (descend(w, &mut slopes), descend(b, &mut slopes)));
    }
    logits(network, x.slice([0..SCORED, 0..CLASSIFIER[0]]))
}

/// As Burn's own SGD: it takes the gradient out and leaves the graph, so the update can be in place.
fn descend<const D: usize>(weights: Tensor<D>, slopes: &mut Gradients) -> Tensor<D> {
    let slope = weights.grad_remove(slopes).expect("the loss depends on every weight");
    weights.without_autodiff() - slope * LEARNING_RATE
}

fn logged_sum([mut x]: [Tensor<1>; 1]) -> Tensor<1> {
    let mut sums = Vec::new();
    for _ in 0..LOGGED_STEPS {
        x = x * 0.99 + 0.01;
        sums.push(x.clone().sum());
    }
    Tensor::cat(sums, 0)
}

fn seams([start]: [Tensor<2>; 1]) -> Tensor<2> {
    let [rows, width] = start.dims();
    let inner = |row: usize, column: usize| [row..row + 1, column..column + width - 2];
    (1..rows).fold(start, |cost, i| {
        let at = |row, column| cost.clone().slice(inner(row, column));
        let total = at(i, 1) + at(i - 1, 0).min_pair(at(i - 1, 2)).min_pair(at(i - 1, 1));
        cost.slice_assign(inner(i, 1), total)
    })
}

fn heat([start]: [Tensor<2>; 1]) -> Tensor<2> {
    let [n, _] = start.dims();
    let copy_column = |u: Tensor<2>, to: usize, from: usize| {
        let column = u.clone().slice([0..n, from..from + 1]);
        u.slice_assign([0..n, to..to + 1], column)
    };
    (0..HEAT_STEPS).fold(start, |u, _| {
        let padded = u.pad((1, 1, 1, 1), PadMode::Constant(0.0));
        let at =
            |row: usize, column: usize| padded.clone().slice([row..row + n, column..column + n]);
        let u = (at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2)) * 0.25;
        let u = u.slice_fill([0..1, 0..n], 1.0).slice_fill([n - 1..n, 0..n], 0.0);
        copy_column(copy_column(u, 0, 1), n - 1, n - 2)
    })
}

fn to_host(tensor: Tensor<1>) -> Result<Vec<f32>> {
    Ok(tensor.try_into_data()?.try_into_vec()?)
}

pub fn run<const D: usize, K: Basic + 'static>(
    device: &Device,
    build: impl FnOnce() -> Tensor<D, K>,
) -> Result<Run> {
    let work = || {
        let result = build();
        device.sync()?;
        Ok(result)
    };
    Run::of(work, |result, positions| {
        Ok(Sample::of(&result.try_into_data()?.try_into_vec_as::<f64>()?, positions))
    })
}

struct Operands<'a> {
    device: Device,
    inputs: &'a [Input],
}

impl Operands<'_> {
    fn formula<const D: usize, const N: usize, const R: usize, K: Basic + 'static>(
        &self,
        build: impl Fn([Tensor<D>; N]) -> Tensor<R, K> + 'static,
    ) -> Job {
        let (device, views) = (self.device.clone(), std::array::from_fn(|k| self.view::<D>(k)));
        Box::new(move || run(&device, || build(views.each_ref().map(|view| view()))))
    }

    fn upload<const D: usize>(&self, k: usize) -> Tensor<D> {
        let input = &self.inputs[k];
        Tensor::from_data(
            TensorData::new(input.storage.clone(), input.stored_shape()),
            &self.device,
        )
    }

    fn view<const D: usize>(&self, k: usize) -> Box<dyn Fn() -> Tensor<D>> {
        let (offset, shape) = (self.inputs[k].offset, Shape::from(self.inputs[k].shape.clone()));
        if offset == 0 {
            let stored = self.upload(k);
            Box::new(move || stored.clone())
        } else {
            let stored = self.upload::<1>(k);
            Box::new(move || stored.clone().slice(offset..).reshape(shape.clone()))
        }
    }
}
