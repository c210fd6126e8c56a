//! The profiler: from the device's timestamps to what each kernel took, as a table and as a trace
//! for the application.

use std::fmt;
use std::time::Duration;

use super::handle::Device;
use super::pending::Pending;
use crate::error::Result;
use crate::gpu::Span;

/// Times all the work that its device queues, on any thread, until it is finished or dropped.
#[derive(Debug)]
#[must_use = "it stops when it is dropped"]
pub struct Profiler(Option<Device>);

/// What the device spent its time on. `Display` gives a table.
#[derive(Clone, Debug)]
pub struct Profile {
    /// Each launch in turn, with the time from the start of the first to its own.
    launches: Vec<(Duration, KernelTime)>,
}

/// The launches of the kernels that share a name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelTime {
    /// The kernel's template and the functions fused into it, such as `reduce(multiply, add)`.
    pub name: String,
    /// How many launches there were.
    pub calls: u64,
    /// The time of the launches on the device's own clock.
    pub time: Duration,
    /// The bytes that the launches read and wrote, counting a broadcast element once.
    pub bytes: u64,
}

impl Device {
    /// Starts to time kernels and copies. Arrays are lazy, so evaluate them before the profiler
    /// finishes.
    ///
    /// ```
    /// # let gpu = wgarray::Device::new()?;
    /// let profiler = gpu.profiler()?;
    /// gpu.linspace::<f32>(0.0, 1.0, 1 << 20).sin().sum(..).eval()?;
    /// let profile = profiler.finish().wait()?;
    /// println!("{profile}");
    /// assert!(profile.kernels()[0].name.starts_with("reduce("));
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    ///
    /// # Errors
    /// When the device lacks the feature `TIMESTAMP_QUERY`, or another profiler is running on it.
    pub fn profiler(&self) -> Result<Profiler> {
        self.gpu().start_timing().map(|()| Profiler(Some(self.clone())))
    }
}

impl Profiler {
    /// Stops timing, and submits the work that is queued. The profile is ready once that has run.
    pub fn finish(mut self) -> Pending<Profile> {
        let device = self.0.take().expect("present until finished");
        let timed = device.gpu().stop_timing();
        Pending::on(&device, async { timed.await.map(|(spans, tick)| Profile::new(spans, tick)) })
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        drop(self.0.as_ref().map(|device| device.gpu().stop_timing()));
    }
}

impl Profile {
    fn new(spans: Vec<Span>, nanoseconds_in_tick: f64) -> Profile {
        let origin = spans.first().map_or(0, |first| first.ticks[0]);
        // A device may reset its clock, as when it changes its speed.
        let between = |start: u64, end: u64| {
            Duration::from_nanos((end.saturating_sub(start) as f64 * nanoseconds_in_tick) as u64)
        };
        let launch = |Span { name, bytes, ticks: [start, end] }| {
            let (name, time) = (name.to_string(), between(start, end));
            (between(origin, start), KernelTime { name, calls: 1, time, bytes })
        };
        Profile { launches: spans.into_iter().map(launch).collect() }
    }

    /// The time of all the launches together, without the gaps between them.
    pub fn total(&self) -> Duration {
        self.launches.iter().map(|(_, launch)| launch.time).sum()
    }

    /// The rows of the table, from the longest time down.
    pub fn kernels(&self) -> Vec<KernelTime> {
        let mut kernels: Vec<KernelTime> = Vec::new();
        for (_, launch) in &self.launches {
            match kernels.iter_mut().find(|kernel| kernel.name == launch.name) {
                Some(kernel) => kernel.absorb(launch),
                None => kernels.push(launch.clone()),
            }
        }
        kernels.sort_by_key(|kernel| std::cmp::Reverse(kernel.time));
        kernels
    }

    /// Every launch as JSON in Chrome's trace format, which Perfetto and `chrome://tracing` open.
    pub fn chrome_trace(&self) -> String {
        let event = |(start, launch): &(Duration, KernelTime)| {
            let escape = |c: char| match c {
                '"' | '\\' | '\0'..' ' => format!("\\u{:04x}", c as u32),
                _ => c.into(),
            };
            let name: String = launch.name.chars().map(escape).collect();
            let [ts, dur] = [*start, launch.time].map(|time| time.as_nanos() as f64 / 1e3);
            let (bytes, rate) = (launch.bytes, launch.gigabytes_per_second());
            let args = format!(r#"{{"bytes":{bytes},"GB/s":{rate:.3}}}"#);
            format!(
                r#"{{"name":"{name}","ph":"X","pid":1,"tid":1,"ts":{ts},"dur":{dur},"args":{args}}}"#
            )
        };
        let events: Vec<_> = self.launches.iter().map(event).collect();
        format!("{{\"traceEvents\":[\n{}\n]}}\n", events.join(",\n"))
    }
}

impl KernelTime {
    /// The bytes over the time, or zero if the clock did not move.
    pub fn gigabytes_per_second(&self) -> f64 {
        if self.time.is_zero() { 0.0 } else { self.bytes as f64 / self.time.as_nanos() as f64 }
    }

    fn absorb(&mut self, other: &KernelTime) {
        self.calls += other.calls;
        self.time += other.time;
        self.bytes += other.bytes;
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernels = self.kernels();
        let mut total =
            KernelTime { name: "total".into(), calls: 0, time: Duration::ZERO, bytes: 0 };
        kernels.iter().for_each(|kernel| total.absorb(kernel));
        write!(f, "{:>7} {:>10} {:>10} {:>8}  kernel", "calls", "ms", "MB", "GB/s")?;
        kernels.iter().chain([&total]).try_for_each(|kernel| {
            let KernelTime { name, calls, time, bytes } = kernel;
            let (ms, mb) = (time.as_secs_f64() * 1e3, *bytes as f64 / 1e6);
            let rate = kernel.gigabytes_per_second();
            write!(f, "\n{calls:>7} {ms:>10.3} {mb:>10.3} {rate:>8.2}  {name}")
        })
    }
}
