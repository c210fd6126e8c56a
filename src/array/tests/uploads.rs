//! Uploads that skip the staging copy where memory is unified.

use crate::device::{Device, DeviceOptions};
use crate::error::Result;

const BYTES: usize = (9 << 20) + 1;

fn data(seed: u8) -> Vec<u8> {
    let period: Vec<_> = (0..251).map(|n: u8| n.wrapping_add(seed)).collect();
    period.repeat(BYTES / 251 + 1)[..BYTES].to_vec()
}

fn is_unified(gpu: &Device) -> bool {
    gpu.wgpu_device().features().contains(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS)
}

#[test]
fn an_upload_to_an_idle_device_with_unified_memory_submits_nothing() -> Result<()> {
    for bare in [false, true] {
        let gpu = DeviceOptions::new().webgpu_limits(bare).open()?;
        let info = gpu.wgpu_device().adapter_info();
        if info.backend == wgpu::Backend::Vulkan {
            let shares = [wgpu::DeviceType::Cpu, wgpu::DeviceType::IntegratedGpu];
            assert_eq!(is_unified(&gpu), !bare && shares.contains(&info.device_type));
        }
        for seed in 0..3 {
            let (data, before) = (data(seed), gpu.stats().submissions);
            let x = gpu.array(&data, BYTES)?;
            assert_eq!(gpu.stats().submissions - before, if is_unified(&gpu) { 0 } else { 3 });
            assert!(x.to_vec()? == data);
        }
        assert_eq!(gpu.stats().buffers_created, 2, "an array, and a read of it");
    }
    Ok(())
}

#[test]
fn an_upload_spares_queued_work_on_its_recycled_buffer() -> Result<()> {
    let gpu = Device::new()?;
    let upload_and_sum = |thread: u8| {
        let mut sums = Vec::new();
        for n in 0..8 {
            let x = gpu.array(&vec![thread * 8 + n; 1 << 20], 1 << 20)?;
            sums.push(x.cast::<u32>().sum(..).eval()?);
            // The work is left in the open batch, or is in flight.
            if n % 2 == 0 {
                gpu.check()?;
            }
        }
        for (sum, n) in sums.iter().zip(0..) {
            assert_eq!(sum.item()?, u32::from(thread * 8 + n) << 20);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let other = scope.spawn(|| upload_and_sum(1));
        upload_and_sum(0).and(other.join().expect("the other thread's sums are right"))
    })
}
