//! The frame time and the GPU's time, measured without ever waiting for the device.

use std::fmt;
use std::time::{Duration, Instant};

use wgarray::{Device, Pending, Profile, Result};

/// Figures that changed at every frame could not be read.
const PERIOD: Duration = Duration::from_millis(250);

pub struct Timings {
    since: Instant,
    frames: u32,
    frame: Option<Duration>,
    gpu: Option<Duration>,
    pending: Option<Pending<Profile>>,
}

impl Timings {
    pub fn new() -> Timings {
        Timings { since: Instant::now(), frames: 0, frame: None, gpu: None, pending: None }
    }

    /// Runs a frame's array work, and profiles it once in each period.
    pub fn measure(&mut self, gpu: &Device, work: impl FnOnce() -> Result<()>) -> Result<()> {
        // A device without timestamps has no profiler, and its time stays blank.
        let due = self.frames == 0 && self.pending.is_none();
        let profiler = if due { gpu.profiler().ok() } else { None };
        work()?;
        if let Some(profiler) = profiler {
            self.pending = Some(profiler.finish());
        }
        if let Some(pending) = &mut self.pending
            && let Some(profile) = pending.poll()?
        {
            (self.gpu, self.pending) = (Some(profile.total()), None);
        }

        self.frames += 1;
        if self.since.elapsed() >= PERIOD {
            self.frame = Some(self.since.elapsed() / self.frames);
            (self.since, self.frames) = (Instant::now(), 0);
        }
        Ok(())
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ms = |time: Option<Duration>| {
            time.map_or("-".into(), |time| format!("{:.1}", time.as_secs_f64() * 1e3))
        };
        write!(f, "frame {:>5} ms  GPU {:>5} ms", ms(self.frame), ms(self.gpu))
    }
}
