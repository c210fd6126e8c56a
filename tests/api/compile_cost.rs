//! Formulas of emulated floats compile in proportion to their distinct functions, not to their uses.

use naga::{Block, Function, Module, Statement};
use wgarray::prelude::*;
use wgarray::{DeviceOptions, Element, ElementwiseKernel, Result, Tuning, f16};

const LEN: usize = 1000;
/// The inlined expressions that lavapipe compiles in about two seconds.
const BUDGET: usize = 75_000;

fn emulating() -> [Device; 2] {
    let open = |tuning| DeviceOptions::new().webgpu_limits(true).tuning(tuning).open().unwrap();
    [Tuning::Cpu, Tuning::Gpu].map(open)
}

/// The expressions of the kernels that would evaluate an array, once every call is inlined.
fn inlined_size(array: &impl AsRef<DynArray>) -> usize {
    fn of_function(module: &Module, function: &Function) -> usize {
        function.expressions.len() + of_calls(module, &function.body)
    }
    fn of_calls(module: &Module, block: &Block) -> usize {
        let of_statement = |statement: &Statement| match statement {
            Statement::Call { function, .. } => of_function(module, &module.functions[*function]),
            Statement::Block(block) => of_calls(module, block),
            Statement::If { accept: a, reject: b, .. }
            | Statement::Loop { body: a, continuing: b, .. } => {
                of_calls(module, a) + of_calls(module, b)
            }
            Statement::Switch { cases, .. } => {
                cases.iter().map(|case| of_calls(module, &case.body)).sum()
            }
            _ => 0,
        };
        block.iter().map(of_statement).sum()
    }
    let sources = array.as_ref().explain().kernels.into_iter().filter_map(|kernel| kernel.wgsl);
    let modules = sources.map(|source| naga::front::wgsl::parse_str(&source).unwrap());
    modules.map(|module| of_function(&module, &module.entry_points[0].function)).sum()
}

fn sampled<T: Element>(gpu: &Device, len: usize, at: impl Fn(f64) -> T) -> (Vec<T>, Array<T>) {
    let host: Vec<T> = (0..len).map(|n| at(n as f64)).collect();
    let array = gpu.array(&host, len).unwrap();
    (host, array)
}

fn spiral(rate: f64) -> impl Fn(f64) -> Complex<f64> {
    move |t| Complex::new(0.3 * (rate * t).sin() - 0.11, 0.2 * (1.7 * rate * t).cos())
}

#[test]
fn fifty_steps_of_a_recurrence_are_little_more_than_one() -> Result<()> {
    for gpu in emulating() {
        let (points, c) = sampled(&gpu, LEN, spiral(1.0));
        let one = inlined_size(&(&c * &c + &c));
        let z = (0..50).fold(c.clone(), |z, _| &z * &z + &c);
        assert!(inlined_size(&z) < 2 * one);
        let want = points.iter().map(|&c| (0..50).fold(c, |z, _| z * z + c));
        assert!(z.to_vec()?.into_iter().eq(want));
    }
    Ok(())
}

#[test]
fn black_scholes_has_one_error_function() -> Result<()> {
    for gpu in emulating() {
        let (_, strike) = sampled(&gpu, LEN, |t| 100.0 + t / 50.0);
        let (_, years) = sampled(&gpu, LEN, |t| 1.0 + t / 500.0);
        let price = |settle: &dyn Fn(Array<f64>) -> Array<f64>| {
            let cdf = |x: &Array<f64>| settle(0.5 * (1.0 + (x / 2f64.sqrt()).erf()));
            let spread = 0.2 * years.sqrt();
            let d1 = settle(((100.0 / &strike).log() + 0.07 * &years) / &spread);
            100.0 * cdf(&d1) - &strike * (-0.05 * &years).exp() * cdf(&(&d1 - spread))
        };
        let fused = price(&|x| x);
        assert!(inlined_size(&fused) < BUDGET.min(5 * inlined_size(&years.erf()) / 2));
        let got = fused.to_vec()?;
        assert!((got[0] - 10.450_583_572_185_565).abs() < 1e-12, "{}", got[0]);
        assert_eq!(got, price(&|x| x.eval().unwrap()).to_vec()?);
    }
    Ok(())
}

#[test]
fn three_complex_powers_are_little_more_than_one() -> Result<()> {
    for gpu in emulating() {
        let [(xs, x), (ys, y)] = [1.0, 0.37].map(|rate| sampled(&gpu, LEN, spiral(rate)));
        let sum = x.pow(&y) + y.pow(&x) + x.pow(Complex::new(2.5, 0.0));
        assert!(inlined_size(&sum) < BUDGET.min(11 * inlined_size(&x.pow(&y)) / 10));
        for ((x, y), got) in xs.into_iter().zip(ys).zip(sum.to_vec()?) {
            let want = x.powc(y) + y.powc(x) + x.powf(2.5);
            assert!((got - want).norm() < 1e-13 * want.norm(), "{got} is not {want}");
        }
    }
    Ok(())
}

#[test]
fn a_variance_is_within_the_budget() -> Result<()> {
    for gpu in emulating() {
        let (_, x) = sampled(&gpu, LEN, |t| t);
        let variance = x.var(..);
        assert!(inlined_size(&variance) < BUDGET * 2 / 3);
        assert!((variance.item()? / ((LEN * LEN - 1) as f64 / 12.0) - 1.0).abs() < 1e-14);
    }
    Ok(())
}

/// The loops carry values of several types, and are cut where a gather lies in their way.
#[test]
fn random_formulas_match_their_steps_bit_for_bit() -> Result<()> {
    let [gpu, _] = emulating();
    let inputs = [0.3, 1.9].map(|rate| sampled(&gpu, 64, |t| 3.0 * (rate * t).sin()).1);
    for (seed, gathers) in (0..4).zip([true, false].into_iter().cycle()) {
        let formula = |settle: &dyn Fn(Array<f64>) -> Array<f64>| {
            let (mut rng, mut values) = (fastrand::Rng::with_seed(seed), inputs.to_vec());
            for _ in 0..45 {
                let (a, b) = (&values[values.len() - 1], &values[rng.usize(..values.len())]);
                values.push(settle(match rng.u8(..9) {
                    0 | 1 => a * b + rng.f64(),
                    2 => a - b,
                    3 => a / (b.abs() + 1.0),
                    4 => (-a.abs()).exp(),
                    5 => a.less(b).select(a * 0.5, b),
                    6 => a.cast::<f32>().cast::<f64>().clip(-2.0, 2.0),
                    7 if gathers => inputs[0].take(a.cast::<i32>() & 63, 0),
                    _ => a + b,
                }));
            }
            values.pop().unwrap()
        };
        let fused = formula(&|x| x);
        assert!(gathers || inlined_size(&fused) < BUDGET / 3);
        assert_eq!(fused.to_vec()?, formula(&|x| x.eval().unwrap()).to_vec()?, "seed {seed}");
    }
    Ok(())
}

/// Mesa 22 ends a thread's loops after 65,535 iterations, and this tuning gives a thread all it may have.
#[test]
fn a_loop_over_steps_stays_within_a_threads_iterations() -> Result<()> {
    let [gpu, _] = emulating();
    let (starts, x) = sampled(&gpu, 1 << 17, |t| 1.0 + t);
    let root = (0..20).fold(x.clone(), |root, _| (&x / &root + &root).sqrt());
    assert!(inlined_size(&root) < 2 * inlined_size(&(&x / &x.abs() + &x).sqrt()));
    let want = starts.iter().map(|&x| (0..20).fold(x, |root, _| (x / root + root).sqrt()));
    assert!(root.to_vec()?.into_iter().eq(want));
    Ok(())
}

#[test]
fn long_computations_on_scalars_alone_compile() -> Result<()> {
    for gpu in emulating() {
        let ones = gpu.array(&[1.0f32; 4], 4)?;
        let chain = (0..30).fold(gpu.full(4, 0.3f32), |x, _| &x * &x - &x);
        let expected = (0..30).fold(0.3f32, |x, _| x * x - x).sin();
        assert!(((chain.sin() * &ones).to_vec()?[0] - expected).abs() < 1e-5);

        // The rounding of each step reads its value many times.
        let squares = (0..10).fold(gpu.full(4, -1.0f32).cast::<f16>(), |x, _| &x * &x);
        assert!(((squares.cast::<f32>() * &ones).sin().to_vec()?[0] - 1f32.sin()).abs() < 1e-6);

        let body = format!("var c = s; {} y = x * sin_f32(c);", "c = c * c - c;".repeat(30));
        let kernel = ElementwiseKernel::new("chain", "x: f32, s: f32 -> y: f32", &body)?;
        let y: Array<f32> = kernel.call(&[&ones, &0.3])?;
        assert!((y.to_vec()?[0] - expected).abs() < 1e-5);

        let (ones, two) = (gpu.array(&[1.0f64; 4], 4)?, gpu.full(4, 2.0f64));
        assert!(((two.log() * &ones).to_vec()?[0] - std::f64::consts::LN_2).abs() < 1e-15);
        assert!((two.pow(&ones * 0.5).to_vec()?[0] - std::f64::consts::SQRT_2).abs() < 1e-15);
    }
    Ok(())
}
