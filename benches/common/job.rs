//! A piece of work that can be timed again and again.

use std::time::Instant;

use super::Result;

pub type Job = Box<dyn FnMut() -> Result<Run>>;

type Reader = Box<dyn FnOnce(&[usize]) -> Result<Sample>>;

/// One timing of a job, which keeps the result until it is read or dropped.
pub struct Run {
    pub milliseconds: f64,
    /// Fetches the elements at some row-major positions.
    pub read: Reader,
}

impl Run {
    /// Times `work`, which must wait for its device. `read` is outside the timing.
    pub fn of<T: 'static>(
        work: impl FnOnce() -> Result<T>,
        read: impl FnOnce(T, &[usize]) -> Result<Sample> + 'static,
    ) -> Result<Run> {
        let (milliseconds, result) = timed(work)?;
        Ok(Run { milliseconds, read: Box::new(|positions| read(result, positions)) })
    }

    /// For work whose result ends up on the host.
    pub fn to_host(work: impl FnOnce() -> Result<Vec<f32>>) -> Result<Run> {
        Run::of(work, |result, positions| Ok(Sample::of(&result, positions)))
    }
}

/// The milliseconds that some work takes, and its result.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let start = Instant::now();
    let result = work()?;
    Ok((start.elapsed().as_secs_f64() * 1e3, result))
}

/// The length of a result, and some of its elements.
pub struct Sample {
    pub len: usize,
    pub values: Vec<f64>,
}

impl Sample {
    pub fn of<T: Copy + Into<f64>>(result: &[T], positions: &[usize]) -> Sample {
        let values = positions.iter().filter_map(|&i| result.get(i)).map(|&x| x.into());
        Sample { len: result.len(), values: values.collect() }
    }
}
