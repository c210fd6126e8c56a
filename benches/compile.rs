//! Compiles one of the main kernels and reads nothing back, so that it also runs on a driver with
//! no card behind it. `scripts/bench --compilers` starts it once for each kernel and driver.
//!
//! With no argument it lists the kernels. With `dispatch`, it times the host's part of a dispatch.

use std::time::Instant;

use wgarray::Result;
use wgarray::prelude::*;

const SIDE: usize = 2048;
const FRAME_KERNELS: usize = 20;
const FRAMES: u32 = 200;

/// Stored squares, and a vector of as many labels.
struct Inputs {
    a: Array<f32>,
    b: Array<f32>,
    half: Array<f16>,
    labels: Array<i32>,
}

type Formula = fn(&Inputs) -> DynArray;

const KERNELS: &[(&str, Formula)] = &[
    ("a*b+a", |x| (&x.a * &x.b + &x.a).into()),
    ("f16 h*h+h", |x| (&x.half * &x.half + &x.half).into()),
    ("strided copy", |x| x.a.slice(s![..;2, ..;-3]).into()),
    ("transpose", |x| x.a.t().into()),
    ("sum", |x| x.a.sum(..).into()),
    ("row sums", |x| x.a.sum(1).into()),
    ("column sums", |x| x.a.sum(0).into()),
    ("softmax", |x| x.a.softmax(1).into()),
    ("layer norm", |x| ((&x.a - x.a.mean(keep(1))) * (x.a.var(keep(1)) + 1e-5).rsqrt()).into()),
    ("f32 scan", |x| x.a.flatten().cumulative_sum(0).into()),
    ("i32 scan", |x| x.labels.cumulative_sum(0).into()),
    ("sort", |x| x.a.flatten().sort(0).into()),
    ("argsort", |x| x.a.flatten().argsort(0).into()),
    ("sort of rows", |x| x.a.sort(1).into()),
    ("f32 scatter_add", |x| {
        x.a.device().zeros::<f32>(4096).scatter_add(s![&x.labels], x.a.flatten()).into()
    }),
    ("matmul", |x| x.a.matmul(&x.b).into()),
    ("f16 matmul", |x| x.half.matmul(&x.half).into()),
    ("fft of 1,024", |x| x.a.complex(&x.b).reshape([-1, 1024]).fft(1).into()),
    ("fft of 1,000", |x| x.a.complex(&x.b).slice(s![.., ..1000]).fft(1).into()),
];

fn main() -> Result<()> {
    // `cargo bench` adds an option.
    let Some(name) = std::env::args().nth(1).filter(|name| name != "--bench") else {
        KERNELS.iter().for_each(|kernel| println!("{}", kernel.0));
        return Ok(());
    };
    let gpu = Device::new()?;
    match KERNELS.iter().find(|kernel| kernel.0 == name) {
        Some(kernel) => compile(&gpu, kernel.1),
        None if name == "dispatch" => dispatch(&gpu),
        None => panic!("no kernel is named {name:?}"),
    }
}

fn compile(gpu: &Device, formula: Formula) -> Result<()> {
    let square = || gpu.array(&vec![0f32; SIDE * SIDE], [SIDE, SIDE]);
    let inputs = Inputs {
        a: square()?,
        b: square()?,
        half: gpu.array(&vec![f16::ZERO; SIDE * SIDE], [SIDE, SIDE])?,
        labels: gpu.array(&vec![0; SIDE * SIDE], SIDE * SIDE)?,
    };
    let start = Instant::now();
    formula(&inputs).eval()?;
    println!("milliseconds: {:.0}", start.elapsed().as_secs_f64() * 1e3);
    Ok(())
}

/// A prepared frame of small kernels, submitted. The device is idle before each.
fn dispatch(gpu: &Device) -> Result<()> {
    let step = |u: Array<f32>, _| u.roll(1, 0) + u.roll(-1, 0) - &u;
    let mut u = gpu.array(&[0f32; 256], 256)?;
    let frame = gpu.prepare(&u, |u| (0..FRAME_KERNELS).fold(u, step))?;
    let (before, mut seconds) = (gpu.stats().dispatches, 0.0);
    for _ in 0..FRAMES {
        gpu.sync()?;
        let start = Instant::now();
        u = frame.run(&u)?;
        gpu.check()?;
        seconds += start.elapsed().as_secs_f64();
    }
    println!("adapter: {gpu}");
    println!("microseconds: {:.1}", seconds * 1e6 / (gpu.stats().dispatches - before) as f64);
    Ok(())
}
