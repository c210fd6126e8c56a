//! What only a hook inside the crate can bring about: work that is killed, and reported as done.

use crate::array::Array;
use crate::device::{Device, DeviceOptions};
use crate::error::{Error, Result};
use crate::gpu::KILLS;

/// A device that takes receipts, as on Metal.
fn with_receipts() -> Result<Device> {
    KILLS.set(Some(Default::default()));
    DeviceOptions::new().webgpu_limits(false).open()
}

/// Queues a pass, a copy, a pass and a copy, and returns `[3, 4]`.
fn program(gpu: &Device) -> Result<Array<f32>> {
    let x = gpu.array(&[0.0f32, 0.0, 1.0, 2.0], 4)?;
    (0..2).try_fold(x, |x, _| (x + 1.0).eval()?.slice(crate::s![1..]).eval())
}

#[test]
fn the_death_of_each_pass_and_copy_is_an_error() -> Result<()> {
    type End = fn(&Array<f32>) -> Result<()>;
    let ends: [End; 3] = [
        |x| x.to_vec().map(|values| assert_eq!(values, [3.0, 4.0])),
        |x| x.device().sync(),
        |x| {
            x.device().check()?;
            let (sender, done) = std::sync::mpsc::channel();
            x.device().wgpu_queue().on_submitted_work_done(move || _ = sender.send(()));
            while done.try_recv().is_err() {
                x.device().check()?;
            }
            x.device().check()
        },
    ];
    for end in ends {
        for killed in 0..5 {
            let gpu = with_receipts()?;
            // A first run leaves a receipt, and right values in the buffers that the second reuses.
            end(&program(&gpu)?)?;
            KILLS.set(Some([vec![false; killed], vec![true]].concat().into_iter()));
            let x = program(&gpu)?;
            match end(&x) {
                Err(Error::Device { cause }) => assert!(cause.contains("watchdog"), "{cause}"),
                other => assert!(other.is_ok() && killed == 4, "{killed}: {other:?}"),
            }
            assert_eq!(gpu.sync().is_ok(), killed == 4);
        }
    }
    Ok(())
}

#[test]
fn receipts_change_no_counter_and_no_row_of_a_profile() -> Result<()> {
    let observe = |gpu: Device| {
        let profiler = gpu.profiler()?;
        assert_eq!(program(&gpu)?.to_vec()?, [3.0, 4.0]);
        let rows = profiler.finish().wait()?.kernels();
        let mut rows: Vec<_> = rows.into_iter().map(|x| (x.name, x.calls, x.bytes)).collect();
        rows.sort();
        Ok::<_, Error>((rows, gpu.stats()))
    };
    let plain = observe(DeviceOptions::new().webgpu_limits(false).open()?)?;
    assert_eq!(observe(with_receipts()?)?, plain);
    Ok(())
}
