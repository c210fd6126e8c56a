//! The tasks in numr, on wgpu. It is eager, so each uses its fused kernels where it has them.

use std::f64::consts::FRAC_1_SQRT_2;

use numr::prelude::*;

use crate::common;
use crate::common::job::{Job, Run, Sample};
use crate::common::task::*;

type Array = Tensor<WgpuRuntime>;

pub fn job(work: Work, inputs: &[Input], adapter: &str) -> common::Result<Job> {
    let on = Operands { client: client_on(adapter)?, inputs };
    match work {
        Work::MultiplyAdd => on.formula(|gpu, [a, b, c]| gpu.fused_mul_add(a, b, c)),
        Work::MathChain => on.formula(|gpu, [a]| {
            let wave = gpu.mul(&gpu.sin(a)?, &gpu.exp(&gpu.neg(&gpu.square(a)?)?)?)?;
            gpu.fused_mul_add(&gpu.sqrt(a)?, &gpu.log1p(a)?, &wave)
        }),
        Work::Sum | Work::ColumnSums => on.formula(|gpu, [a]| gpu.sum(a, &[0], false)),
        Work::Dot => on.formula(|gpu, [a, b]| gpu.sum(&gpu.mul(a, b)?, &[0], false)),
        Work::RowSums | Work::MiddleSums => on.formula(|gpu, [a]| gpu.sum(a, &[1], false)),
        Work::Argmax => on.formula(|gpu, [a]| gpu.argmax(a, 0, false)),
        Work::Transpose => on.formula(|_, [a]| a.t()?.contiguous()),
        Work::ChannelsFirst => on.formula(|_, [a]| a.permute(&[0, 3, 1, 2])?.contiguous()),
        Work::Softmax => on.formula(|gpu, [a]| gpu.softmax(a, 1)),
        Work::Matmul => on.formula(|gpu, [a, b]| gpu.matmul(a, b)),
        Work::CumulativeSum => on.formula(|gpu, [a]| gpu.cumsum(a, 0)),
        Work::Sort => on.formula(|gpu, [a]| gpu.sort(a, 0, false)),
        Work::SmallSteps => on.formula(|gpu, [x]| {
            (0..SMALL_STEPS).try_fold(x.clone(), |x, t| gpu.fused_mul_add_scalar(&x, 0.5, t as f64))
        }),
        Work::Tiny => {
            let (x, t, gpu) = (on.upload(0)?, on.upload(1)?, on.client);
            // With an array of halves, it is one kernel.
            let half = gpu.fill(x.shape(), 0.5, DType::F32)?;
            let once = move |_, _| Ok(gpu.fused_mul_add(&x, &half, &t)?.try_to_vec()?);
            Ok(Box::new(move || Run::to_host(|| (0..TINY_REPEATS).try_fold(Vec::new(), &once))))
        }
        Work::Upload => {
            let values = inputs[0].storage.clone();
            on.formula(move |gpu, []| {
                let array = Array::from_slice(&values, &[values.len()], gpu.device());
                // It leaves the write for its next submission.
                gpu.wgpu_queue().submit([]);
                array
            })
        }
        Work::Readback => {
            let a = on.upload(0)?;
            Ok(Box::new(move || Run::to_host(|| Ok(a.try_to_vec()?))))
        }
        Work::Jacobi => on.formula(jacobi),
        Work::BlackScholes => on.formula(black_scholes),
        Work::NBody => on.formula(n_body),
        Work::KMeans => on.formula(k_means),
        Work::LayerNorm => {
            on.formula(|gpu, [x, gain, bias]| gpu.layer_norm(x, gain, bias, EPSILON))
        }
        Work::Nearest => on.formula(|gpu, [a, b]| {
            gpu.argmin(&gpu.cdist(a, b, DistanceMetric::SquaredEuclidean)?, 1, false)
        }),
        Work::Attention => on.formula(|gpu, [q, k, v]| {
            let scores = gpu.mul_scalar(&gpu.matmul(q, &k.t()?)?, HEAD_SCALE.into())?;
            gpu.matmul(&gpu.softmax(&scores, 1)?, v)
        }),
        Work::Training => on.formula(training),
        Work::Classifier => Err("only Burn's autodiff is timed".into()),
        Work::Gpt2 | Work::ResNet => Err("only Burn runs the models".into()),
        Work::LoggedSum => on.formula(logged_sum),
        Work::Seams => on.formula(seams),
        Work::Heat => on.formula(heat),
        Work::Eigh => on.formula(eigh),
        Work::Svd => on.formula(svd),
    }
}

fn jacobi(gpu: &WgpuClient, [start]: &[Array; 1]) -> Result<Array> {
    let inner = start.shape()[0] - 2;
    (0..JACOBI_STEPS).try_fold(start.clone(), |u, _| {
        let at = |row, column| u.narrow(0, row, inner)?.narrow(1, column, inner);
        let sum = gpu.add(&gpu.add(&at(0, 1)?, &at(2, 1)?)?, &gpu.add(&at(1, 0)?, &at(1, 2)?)?)?;
        // An assignment takes a range of only one axis.
        let rows = gpu.slice_assign(&u.narrow(0, 1, inner)?, &gpu.mul_scalar(&sum, 0.25)?, 1, 1)?;
        gpu.slice_assign(&u, &rows, 0, 1)
    })
}

fn black_scholes(gpu: &WgpuClient, [spot, strike, years]: &[Array; 3]) -> Result<Array> {
    let (rate, volatility) = (f64::from(RATE), f64::from(VOLATILITY));
    let normal_cdf =
        |x| gpu.fused_mul_add_scalar(&gpu.erf(&gpu.mul_scalar(x, FRAC_1_SQRT_2)?)?, 0.5, 0.5);
    let spread = gpu.mul_scalar(&gpu.sqrt(years)?, volatility)?;
    let drift = gpu.mul_scalar(years, rate + volatility * volatility / 2.0)?;
    let d1 = gpu.div(&gpu.add(&gpu.log(&gpu.div(spot, strike)?)?, &drift)?, &spread)?;
    let d2 = gpu.sub(&d1, &spread)?;
    let discounted = gpu.mul(strike, &gpu.exp(&gpu.mul_scalar(years, -rate)?)?)?;
    gpu.sub(&gpu.mul(spot, &normal_cdf(&d1)?)?, &gpu.mul(&discounted, &normal_cdf(&d2)?)?)
}

fn n_body(gpu: &WgpuClient, [position]: &[Array; 1]) -> Result<Array> {
    let bodies = position.t()?.contiguous()?;
    let square = gpu.cdist(&bodies, &bodies, DistanceMetric::SquaredEuclidean)?;
    let weight = gpu.pow_scalar(&gpu.add_scalar(&square, SOFTENING.into())?, -1.5)?;
    // The weighted sum of the others' positions, less the body's own as many times.
    gpu.sub(&gpu.matmul(position, &weight)?, &gpu.mul(position, &gpu.sum(&weight, &[1], false)?)?)
}

fn k_means(gpu: &WgpuClient, [points, centres]: &[Array; 2]) -> Result<Array> {
    let distances = gpu.cdist(points, centres, DistanceMetric::SquaredEuclidean)?;
    let members = gpu.one_hot(&gpu.argmin(&distances, 1, false)?, CLUSTERS)?.t()?.contiguous()?;
    gpu.div(&gpu.matmul(&members, points)?, &gpu.sum(&members, &[1], true)?)
}

fn training(gpu: &WgpuClient, [x, y, w1, w2]: &[Array; 4]) -> Result<Array> {
    let at_rest = |w: &Array| Ok::<_, Error>([w.clone(), gpu.fill(w.shape(), 0.0, DType::F32)?]);
    let descend = |[w, v]: &[Array; 2], gradient: Array| {
        let v = gpu.add(&gpu.mul_scalar(v, MOMENTUM.into())?, &gradient)?;
        Ok::<_, Error>([gpu.sub(w, &gpu.mul_scalar(&v, LEARNING_RATE.into())?)?, v])
    };
    let (mut first, mut second) = (at_rest(w1)?, at_rest(w2)?);
    for _ in 0..TRAINING_STEPS {
        let hidden = gpu.tanh(&gpu.matmul(x, &first[0])?)?;
        let error = gpu.sub(&gpu.matmul(&hidden, &second[0])?, y)?;
        let error = gpu.div_scalar(&error, x.shape()[0] as f64)?;
        let slope = gpu.fused_mul_add_scalar(&gpu.square(&hidden)?, -1.0, 1.0)?;
        let back = gpu.mul(&gpu.matmul(&error, &second[0].t()?)?, &slope)?;
        first = descend(&first, gpu.matmul(&x.t()?, &back)?)?;
        second = descend(&second, gpu.matmul(&hidden.t()?, &error)?)?;
    }
    Ok(first[0].clone())
}

fn logged_sum(gpu: &WgpuClient, [start]: &[Array; 1]) -> Result<Array> {
    let (mut x, mut sums) = (start.clone(), Vec::new());
    for _ in 0..LOGGED_STEPS {
        x = gpu.fused_mul_add_scalar(&x, 0.99, 0.01)?;
        sums.push(gpu.sum(&x, &[0], true)?);
    }
    gpu.cat(&Vec::from_iter(&sums), 0)
}

fn seams(gpu: &WgpuClient, [start]: &[Array; 1]) -> Result<Array> {
    let (rows, inner) = (start.shape()[0], start.shape()[1] - 2);
    (1..rows).try_fold(start.clone(), |cost, i| {
        let at = |row, column| cost.narrow(0, row, 1)?.narrow(1, column, inner);
        let least = gpu.minimum(&gpu.minimum(&at(i - 1, 0)?, &at(i - 1, 2)?)?, &at(i - 1, 1)?)?;
        let row = gpu.slice_assign(&cost.narrow(0, i, 1)?, &gpu.add(&at(i, 1)?, &least)?, 1, 1)?;
        gpu.slice_assign(&cost, &row, 0, i)
    })
}

fn heat(gpu: &WgpuClient, [start]: &[Array; 1]) -> Result<Array> {
    let n = start.shape()[0];
    let (top, bottom) = (gpu.fill(&[1, n], 1.0, DType::F32)?, gpu.fill(&[1, n], 0.0, DType::F32)?);
    (0..HEAT_STEPS).try_fold(start.clone(), |u, _| {
        let padded = gpu.pad(&u, &[1; 4], 0.0)?;
        let at = |row, column| padded.narrow(0, row, n)?.narrow(1, column, n);
        let sum = gpu.add(&gpu.add(&at(0, 1)?, &at(2, 1)?)?, &gpu.add(&at(1, 0)?, &at(1, 2)?)?)?;
        let u = gpu.slice_assign(&gpu.mul_scalar(&sum, 0.25)?, &top, 0, 0)?;
        let u = gpu.slice_assign(&u, &bottom, 0, n - 1)?;
        let u = gpu.slice_assign(&u, &u.narrow(1, 1, 1)?, 1, 0)?;
        gpu.slice_assign(&u, &u.narrow(1, n - 2, 1)?, 1, n - 1)
    })
}

/// It takes one matrix at a time.
fn eigh(gpu: &WgpuClient, [stack]: &[Array; 1]) -> Result<Array> {
    use numr::algorithm::linalg::LinearAlgebraAlgorithms;
    let rebuilt = |k| {
        let a = stack.narrow(0, k, 1)?.contiguous()?.reshape(&stack.shape()[1..])?;
        let parts = LinearAlgebraAlgorithms::eig_decompose_symmetric(gpu, &a)?;
        gpu.matmul(&gpu.mul(&parts.eigenvectors, &parts.eigenvalues)?, &parts.eigenvectors.t()?)
    };
    let each = (0..stack.shape()[0]).map(rebuilt).collect::<Result<Vec<_>>>()?;
    gpu.cat(&Vec::from_iter(&each), 0)
}

fn svd(gpu: &WgpuClient, [a]: &[Array; 1]) -> Result<Array> {
    use numr::algorithm::linalg::LinearAlgebraAlgorithms;
    let parts = LinearAlgebraAlgorithms::svd_decompose(gpu, a)?;
    gpu.matmul(&gpu.mul(&parts.u, &parts.s)?, &parts.vt)
}

fn client_on(adapter: &str) -> common::Result<WgpuClient> {
    // It numbers the adapters, and fails past the last.
    let mut index = 0;
    loop {
        let client = WgpuClient::new(WgpuDevice::new(index))?;
        if client.wgpu_device().adapter_info().name == adapter {
            return Ok(client);
        }
        index += 1;
    }
}

fn sample(result: Array, positions: &[usize]) -> common::Result<Sample> {
    Ok(match result.dtype() {
        DType::I32 => Sample::of(&result.try_to_vec::<i32>()?, positions),
        _ => Sample::of(&result.try_to_vec::<f32>()?, positions),
    })
}

struct Operands<'a> {
    client: WgpuClient,
    inputs: &'a [Input],
}

impl Operands<'_> {
    fn formula<const N: usize>(
        &self,
        build: impl Fn(&WgpuClient, &[Array; N]) -> Result<Array> + 'static,
    ) -> common::Result<Job> {
        let views = (0..N).map(|k| self.view(k)).collect::<Result<Vec<_>>>()?;
        let gpu = self.client.clone();
        let work = move || {
            let operands = views.iter().map(|view| view()).collect::<Result<Vec<_>>>()?;
            let result = build(&gpu, operands[..].try_into()?)?;
            gpu.synchronize();
            Ok(result)
        };
        Ok(Box::new(move || Run::of(&work, sample)))
    }

    fn upload(&self, k: usize) -> Result<Array> {
        let input = &self.inputs[k];
        Array::from_slice(&input.storage, &input.stored_shape(), self.client.device())
    }

    fn view(&self, k: usize) -> Result<impl Fn() -> Result<Array> + use<>> {
        let (stored, input) = (self.upload(k)?, &self.inputs[k]);
        let (offset, len, shape) = (input.offset, input.values().len(), input.shape.clone());
        Ok(move || match offset {
            0 => Ok(stored.clone()),
            _ => stored.narrow(0, offset, len)?.contiguous()?.reshape(&shape),
        })
    }
}
