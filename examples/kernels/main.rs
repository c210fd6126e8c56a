//! Kernels of your own, one of each kind and more. Each is checked against the same job on the CPU.

mod blur;
mod mandelbrot;
mod recurrence;
mod reductions;

use wgarray::{Device, Result};

fn run_all(gpu: &Device) -> Result<()> {
    mandelbrot::run(gpu)?;
    reductions::dot_product(gpu)?;
    reductions::subset_minimum(gpu)?;
    reductions::bounding_box(gpu)?;
    reductions::matrix_product(gpu)?;
    recurrence::run(gpu)?;
    blur::run(gpu)
}

fn main() -> Result<()> {
    run_all(&Device::new()?)?;
    println!("All results match the CPU.");
    Ok(())
}

#[test]
fn each_example_matches_the_cpu_with_both_tunings() -> Result<()> {
    use wgarray::{DeviceOptions, Tuning};
    run_all(&DeviceOptions::new().tuning(Tuning::Cpu).open()?)?;
    run_all(&DeviceOptions::new().tuning(Tuning::Gpu).open()?)?;
    run_all(&DeviceOptions::new().tuning(Tuning::Gpu).webgpu_limits(true).open()?)
}
