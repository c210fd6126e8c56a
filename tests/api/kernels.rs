//! Kernels written in WGSL. `examples/kernels` holds each kind against the CPU.

use wgarray::prelude::*;
use wgarray::{
    DeviceOptions, ElementwiseKernel, Error, Parameters, RawKernel, ReductionKernel, Result,
    ScanKernel, Tuning,
};

use crate::{counting, device, shared_device};

fn kernels(x: &impl AsRef<DynArray>) -> usize {
    x.as_ref().explain().kernels.len()
}

#[test]
fn custom_and_built_in_operations_fuse_both_ways() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [4, 5]);
    let halve = ElementwiseKernel::new("halve", "x: T -> y: T", "x / 2")?;
    let sum = ReductionKernel::new("sum", "x: T -> y: T", "x", "a + b", "0")?;
    let running = ScanKernel::new("running", "x: T -> y: T", "x", "a + b", "0")?.finish("acc - x");

    let into_built_in = halve.call::<Array<f32>>(&[&x.t()])?.sum(0);
    let into_custom = sum.call::<Array<f32>>(&[&(&x * 2.0 + 1.0)], 1)? - 5.0;
    let through_scan = running.call::<Array<f32>>(&[&(&x + 1.0).slice(s![0])], 0)? * 2.0;
    for (array, want) in [
        (into_built_in, &[5.0, 17.5, 30.0, 42.5][..]),
        (into_custom, &[20.0, 70.0, 120.0, 170.0]),
        (through_scan, &[0.0, 2.0, 6.0, 12.0, 20.0]),
    ] {
        let before = gpu.stats().dispatches;
        assert_eq!(array.to_vec()?, want);
        assert_eq!(gpu.stats().dispatches, before + 1);
    }
    Ok(())
}

#[test]
fn several_outputs_come_from_one_call() -> Result<()> {
    let gpu = device();
    let body =
        "whole = x / by; if whole == 0 { return; } rest = x % by; place = index + n * table[x];";
    let signature = "x: u32, by: u32, table[n]: u8 -> whole: u32, rest: u8, place: u32";
    let split = ElementwiseKernel::new("split", signature, body)?;
    let (x, table) = (gpu.array(&[2u32, 7, 900], 3)?, gpu.arange::<u8>(0, 10, 1).eval()?);
    let (whole, rest, place): (Array<u32>, Array<u8>, Array<u32>) =
        split.call(&[&x, &4, &table])?;
    let all = &whole + rest.cast::<u32>() + &place;
    assert_eq!(all.explain().to_string().matches("x % by").count(), 1);
    assert_eq!((whole.to_vec()?, rest.to_vec()?), (vec![0, 1, 225], vec![0, 3, 0]));
    // A position past the end of a table reads its last element.
    assert_eq!(place.to_vec()?, [0, 71, 92]);
    assert!(split.call::<DynArray>(&[&x, &4, &table]).is_err());
    Ok(())
}

#[test]
fn one_source_serves_every_number_on_every_device() -> Result<()> {
    let body = "y = add_T(multiply_T(x, x), T_from_i32(shift)); ratio = divide_U(U_from_T(y), U_from_i32(2));";
    let kernel = ElementwiseKernel::new("square", "x: T, shift: i32 -> y: T, ratio: U", body)?;
    let kernel = kernel.with_type('U', DType::C64);
    let least =
        ReductionKernel::new("least", "x: T -> y: T", "x", "minimum_T(a, b)", "highest_T()")?;
    for gpu in [shared_device(), DeviceOptions::new().webgpu_limits(true).open()?] {
        for &dtype in &DType::ALL[1..] {
            let x = gpu.array(&[3, 1, 2], 3)?.as_dyn().cast(dtype);
            let (y, ratio): (DynArray, Array<Complex<f32>>) = kernel.call(&[&x, &1])?;
            assert_eq!(y.dtype(), dtype);
            let least: DynArray = least.call(&[&y.real()?], 0)?;
            let both = ratio.real() + Array::try_from(least.cast(DType::F32))?;
            assert_eq!(both.to_vec()?, [7.0, 3.0, 4.5], "{dtype}");
        }
    }
    Ok(())
}

#[test]
fn operators_on_an_emulated_type_are_refused() -> Result<()> {
    let gpu = DeviceOptions::new().webgpu_limits(true).open()?;
    let add = ElementwiseKernel::new("add", "x: T -> y: T", "x + x")?;
    let error = add.call::<DynArray>(&[&gpu.zeros::<f64>(3)]).unwrap_err();
    assert!(error.to_string().contains("emulates f64"), "{error}");
    Ok(())
}

#[derive(encase::ShaderType)]
struct Line {
    slope: f32,
    steps: u32,
    offset: f32,
}

#[test]
fn new_parameters_compile_nothing() -> Result<()> {
    let gpu = device();
    let line = ElementwiseKernel::new(
        "line",
        "x: f32, line: Line -> y: f32",
        "x * line.slope * f32(line.steps) + line.offset",
    )?
    .preamble("struct Line { slope: f32, steps: u32, offset: f32 }");
    let x = counting(&gpu, [3]);
    for n in 1..5 {
        let [first, second] =
            [n, 10].map(|n| Parameters::new(&Line { slope: 0.5, steps: 2, offset: n as f32 }));
        let y: Array<f32> = line.call(&[&line.call::<Array<f32>>(&[&x, &first])?, &second])?;
        assert_eq!(y.to_vec()?, [10, 11, 12].map(|k| (k + n) as f32));
        assert_eq!(gpu.stats().compiles, 1);
    }
    let error = line.call::<DynArray>(&[&x, &Parameters::new(&1f32)]).unwrap_err();
    assert!(error.to_string().contains("12 bytes, but the parameters have 4"), "{error}");
    Ok(())
}

#[test]
fn a_users_names_are_their_own() -> Result<()> {
    let gpu = device();
    let preamble = |k: u32| {
        format!(
            "struct Item {{ x: f32, load: f32 }} const params = {k}.0; const x = 0.0; const buffer0 = 1.0;
             fn load(at: Item) -> f32 {{ return at.load + at.x + x; }} /* fn /* store */ }} */
             fn add_f32(a: f32) -> f32 {{ return load(Item(params, a)) * buffer0; }} fn main() {{}}"
        )
    };
    let [first, second] = [1, 20].map(|k| {
        let kernel =
            ElementwiseKernel::new("same", "at: f32 -> lanes: f32", "lanes = add_f32(at); // end");
        kernel.unwrap().preamble(&preamble(k))
    });
    let y: Array<f32> = first.call(&[&counting(&gpu, [2])])?;
    let total = (second.call::<Array<f32>>(&[&y])? + 100.0).sum(..);
    assert_eq!((kernels(&total), total.item()?), (1, 243.0));
    Ok(())
}

#[test]
fn mistakes_point_into_the_users_text() -> Result<()> {
    let x = counting(&shared_device(), [3]);
    let map = |signature, body, preamble| {
        ElementwiseKernel::new("k", signature, body)?.preamble(preamble).call::<DynArray>(&[&x])
    };
    let fold = |[map, reduce, neutral, accumulator, finish]: [&str; 5]| {
        let kernel = ReductionKernel::new("k", "x: T -> y: T", map, reduce, neutral)?;
        kernel.accumulator(accumulator).finish(finish).call::<DynArray>(&[&x], 0)
    };
    let raw =
        |source| RawKernel::new("k", "x[n]: T -> y[n]: T", source)?.call::<DynArray>(&[&x], [1; 3]);
    let plain = "x: T -> y: T";
    for (result, place, words) in [
        (map("x: T y: T", "", ""), ("signature", 1, 6), "expected `,` or `->`"),
        (map("x: T -> x: T", "", ""), ("signature", 1, 9), "twice"),
        (map("x: float -> y: f32", "x", ""), ("signature", 1, 1), "no dtype"),
        (map("x: T -> y: U", "x", ""), ("signature", 1, 12), "with_type"),
        (map("x: i32 -> y: i32", "x", ""), ("signature", 1, 1), "without a cast"),
        (map(plain, "y = x;\n  /* é */ y += nothing;", ""), ("body", 2, 16), "nothing"),
        (map(plain, "y = multiply_T(x, x) + 1u;", ""), ("body", 1, 5), "Add"),
        (map(plain, "y = (x;", ""), ("body", 1, 5), "never closed"),
        (map(plain, "y = x; } fn f() {", ""), ("body", 1, 8), "closes nothing"),
        (map(plain, "y = buffer0[0];", ""), ("body", 1, 5), "buffer0"),
        (map(plain, "f(x)", "\nfn f(x: T) -> T { return g(x); }"), ("preamble", 2, 26), "`g`"),
        (
            map(plain, "x", "@group(0) @binding(9) var<uniform> u: f32;"),
            ("preamble", 1, 1),
            "signature",
        ),
        (map(plain, "let y = x + 1;", ""), ("body", 1, 5), "hide"),
        (map(plain, " ", ""), ("body", 1, 1), "empty"),
        (map(plain, "y = down_left;", ""), ("body", 1, 5), "down_left"),
        (map(plain, "y = x; workgroupBarrier();", ""), ("body", 1, 8), "raw"),
        (map(plain, "dpdx(x)", ""), ("body", 1, 1), ""),
        (map(plain, "x", "enable f16;"), ("preamble", 1, 1), "directives"),
        (map(plain, "x", "var<private> seed: u32;"), ("preamble", 1, 1), "no state"),
        (fold(["x", "if a > b { return a; }", "0", "", ""]), ("reduce expression", 1, 1), ""),
        (raw("fn load_x() {}"), ("source", 1, 1), "already"),
        (fold(["x", "a + x", "0", "", ""]), ("reduce expression", 1, 5), "`x`"),
        (fold(["x", "a + b", "true", "", ""]), ("neutral element", 1, 1), ""),
        (fold(["x", "a + b", "0", "sum: vec2<bool>", ""]), ("accumulator", 1, 6), "numbers"),
        (fold(["x", "a + b", "0", "", "acc / x"]), ("signature", 1, 1), "has axes"),
        (raw("fn main() {}"), ("source", 1, 1), "@compute"),
        (
            raw("@compute @workgroup_size(1) fn main() {\nstore_y(0, load_z(0)); }"),
            ("source", 2, 12),
            "load_z",
        ),
    ] {
        let error = result.unwrap_err();
        let Error::Kernel { part, line, column, .. } = error else { panic!("{error}") };
        assert!((part, line, column) == place && error.to_string().contains(words), "{error}");
    }
    Ok(())
}

#[test]
fn an_order_is_kept_over_any_axes_and_views() -> Result<()> {
    // A polynomial hash, whose value depends on the place of every element.
    let signature = "x: u32 -> hash: u32";
    let parts = ["vec2u(x, 31)", "vec2u(a.x * b.y + b.x, a.y * b.y)", "vec2u(0, 1)"];
    let hash = ReductionKernel::new("hash", signature, parts[0], parts[1], parts[2])?;
    let hash = hash.accumulator("vec2u").finish("acc.x");
    let on_host = |line: &[u32]| line.iter().fold(0u32, |h, &x| h.wrapping_mul(31).wrapping_add(x));
    for tuning in [Tuning::Cpu, Tuning::Gpu] {
        let gpu = DeviceOptions::new().tuning(tuning).open()?;
        let x = gpu.rng(1).integers::<u32>(.., [301, 9, 67]).eval()?;
        for x in [x.t(), x] {
            for (axes, order) in
                [(vec![0, 1, 2], [0, 1, 2]), (vec![0], [1, 2, 0]), (vec![2, 0], [1, 0, 2])]
            {
                let got = hash.call::<Array<u32>>(&[&x], axes)?.to_vec()?;
                let lines = x.permute_dims(order).to_vec()?;
                assert_eq!(
                    got,
                    lines.chunks(lines.len() / got.len()).map(on_host).collect::<Vec<_>>()
                );
            }
        }
        assert_eq!(hash.call::<Array<u32>>(&[&gpu.ones::<u32>([2, 0])], keep(1))?.shape(), [2, 1]);
    }
    Ok(())
}

#[test]
fn the_widest_accumulator_fits_the_least_device() -> Result<()> {
    let gpu = DeviceOptions::new().webgpu_limits(true).tuning(Tuning::Gpu).open()?;
    let shear = "mat4x4f(1, x, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)";
    let unit = shear.replace(" x,", " 0,");
    let chain = ScanKernel::new("chain", "x: f32 -> y: f32", shear, "a * b", &unit)?;
    let chain = chain.accumulator("mat4x4f").finish("acc[0][1]");
    let x = gpu.ones::<f32>(3000).eval()?;
    let y: Array<f32> = chain.call(&[&x], 0)?;
    // A neighbour that needs too many buffers makes the scheduler count them all.
    let crowd = (0..12).fold(y, |sum, _| sum + counting(&gpu, [1]));
    assert_eq!(crowd.slice(s![-1]).item()?, 3000.0);
    let error = chain.call::<DynArray>(&[&x], Scan::along(0).segmented(&x)).unwrap_err();
    assert!(matches!(error, Error::Limit { needed: 68, .. }));
    Ok(())
}

#[test]
fn a_raw_kernel_splits_and_joins_complex_parts_in_its_hooks() -> Result<()> {
    let gpu = device();
    let source = "@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) at: vec3u) {
        let z = load_z(at.x % length_n());
        store_re_im(at.x, z.im * load_gain(), z.re);
    }";
    let swap = RawKernel::new(
        "swap",
        "z[n]: c64, gain: f32, m: u32, unused[n]: f32 -> re[m]: f32, im[m]: f32",
        source,
    )?;
    let x = counting(&gpu, [2, 2]);
    let z = x.slice(s![0]).complex(x.slice(s![1]));
    let [re, im]: [Array<f32>; 2] = swap.call(&[&z, &10.0, &3, &x.slice(s![0])], [1; 3])?;
    let joined = re.complex(&im).flip(0);
    assert_eq!(kernels(&joined), 1);
    assert_eq!(
        joined.to_vec()?,
        [(20.0, 0.0), (30.0, 1.0), (20.0, 0.0)].map(|(re, im)| Complex::new(re, im))
    );
    let error = swap.call::<Vec<DynArray>>(&[&z, &10.0, &3, &x], [1; 3]).unwrap_err();
    assert!(error.to_string().contains("needs shape [2], not [2, 2]"), "{error}");
    Ok(())
}

#[test]
fn debugging_names_the_first_operation_to_leave_the_numbers() -> Result<()> {
    let gpu = DeviceOptions::new().debug_floats(true).open()?;
    let x = counting(&gpu, [2, 3]);
    let sound = (x.exp() / x.exp().sum(keep(1))).var(0) + x.nanmax(0);
    assert!(kernels(&(&x * 2.0 + 1.0)) > 1 && sound.to_vec().is_ok());
    for (array, message) in [
        ((3.5 - &x).sqrt().exp().sum(..), "sqrt made NaN, at element 4 of shape [2, 3]"),
        (x.log() * 0.0, "log made an infinity, at element 0 of shape [2, 3]"),
        ((&x * 6e37).sum(1), "a reduction made an infinity, at element 1 of shape [2]"),
    ] {
        assert_eq!(array.to_vec().unwrap_err().to_string(), message);
    }
    let least = ReductionKernel::new(
        "least",
        "x: T -> y: T",
        "select(highest_T(), x, x > 0)",
        "min(a, b)",
        "highest_T()",
    )?;
    assert_eq!(least.call::<Array<f32>>(&[&x], ..)?.item()?, 1.0);
    let error = least.finish("sqrt(-acc)").call::<Array<f32>>(&[&x], ..)?.item().unwrap_err();
    assert!(error.to_string().starts_with("least made NaN"), "{error}");
    assert_eq!(x.reduce(.., 0.0, |a, b| a + b).item()?, 15.0);
    Ok(())
}

#[test]
fn texts_may_be_written_in_the_usual_loose_ways() -> Result<()> {
    let gpu = shared_device();
    let x = counting(&gpu, [3]);
    for body in [
        "y = x * 2.",
        "x * 2.;",
        "return x * 2.;",
        "return x + x",
        "y = t[x / 1.] + x;",
        "select(x, 2 * x, x >= 0)",
    ] {
        let kernel = ElementwiseKernel::new("double", "x: T, t[n]: T -> y: T", body)?;
        assert_eq!(kernel.call::<Array<f32>>(&[&x, &x])?.to_vec()?, [0.0, 2.0, 4.0], "{body}");
    }
    Ok(())
}

#[test]
fn an_accumulator_may_be_narrow_or_a_bool() -> Result<()> {
    let x = shared_device().array(&[5i8, -3, 7], 3)?;
    let least = ScanKernel::new("least", "x: T -> y: T", "x", "min(a, b)", "highest_T()")?;
    assert_eq!(
        least.call::<Array<i8>>(&[&x], Scan::along(0).exclusive(true))?.to_vec()?,
        [127, 5, -3]
    );
    let any = ScanKernel::new("any", "x: T -> y: bool", "divide_T(x, 4) < 0", "a || b", "false")?;
    assert_eq!(any.call::<Array<bool>>(&[&x], 0)?.to_vec()?, [false, true, true]);
    Ok(())
}

#[test]
fn two_loops_never_share_a_threads_iterations() -> Result<()> {
    let body = "for (var i = 0u; i < u32(x) * 7000u; i++) { y += 1.0; }";
    let count = ElementwiseKernel::new("count", "x: f32 -> y: f32", body)?;
    let once: Array<f32> = count.call(&[&device().ones::<f32>(2000)])?;
    let twice: Array<f32> = count.call(&[&(once / 7000.0).round()])?;
    assert_eq!((kernels(&twice), twice.min(..).item()?), (2, 7000.0));
    Ok(())
}
