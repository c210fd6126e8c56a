//! What only a hook inside the crate can bring about: a driver that refuses a buffer.

use crate::array::Array;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::gpu::REFUSALS;

/// Uploads, scratch, a cached table, checked indices, a count, a prepared function and reads.
fn program(x: &Array<f32>) -> Result<Vec<f32>> {
    let gpu = x.device();
    let mut y = x.sort(0) + gpu.array(&[0.5f32], 1)?;
    y += x.rfft(0).abs().max(..).round();
    let picked = y.take(gpu.array(&[7, 1999, 3], 3)?, 0).eval()?;
    let many = y.get([y.greater(y.mean(..)).into()]).wait()?.cumulative_sum(0);
    let both = gpu.prepare((&picked, 0.0f32), |(picked, k)| picked * k + many.max(..))?;
    both.run((&picked, 2.0))?.to_vec()
}

#[test]
fn a_refusal_of_each_buffer_in_turn_harms_nothing() -> Result<()> {
    let values: Vec<f32> = (0..2000).map(|n| (n * 37 % 101) as f32).collect();
    let gpu = Device::new()?;
    let x = gpu.array(&values, 2000)?;
    let want = program(&x)?;
    let attempt = |sound: usize, refused: usize| {
        // With an empty pool, every buffer comes from the driver.
        gpu.sync()?;
        [Some(0), None].into_iter().for_each(|budget| gpu.set_memory_budget(budget));
        REFUSALS.set([vec![false; sound], vec![true; refused]].concat().into_iter());
        let result = program(&x);
        Ok::<_, Error>((result, REFUSALS.take().len() < refused))
    };
    for sound in 0.. {
        let (once, was_refused) = attempt(sound, 1)?;
        if !was_refused {
            assert!(sound >= 12, "only {sound} allocations were tried");
            break;
        }
        let (always, _) = attempt(sound, 1000)?;
        assert!(matches!(always, Err(Error::OutOfMemory { .. })), "{sound}: {always:?}");
        // One refusal is overcome, unless it is of the buffer that checks report through.
        assert!(matches!(once, Err(Error::OutOfMemory { .. })) || once? == want);
        assert_eq!((program(&x)?, x.to_vec()?), (want.clone(), values.clone()));
    }
    Ok(())
}
