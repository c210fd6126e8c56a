//! Prints the adapter that wgarray would use, or how to get one.

fn main() -> wgarray::Result<()> {
    let gpu = wgarray::Device::new()?;
    println!("{gpu}; {:?} tuning", gpu.tuning());
    Ok(())
}
