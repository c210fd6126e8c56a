//! Memory holds steady over long runs, by the counters and by the process's resident size.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Stats};

const ALONE: &str = "WGARRAY_TEST_ALONE";

fn resident_bytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    1024 * line.trim().trim_end_matches(" kB").parse::<u64>().unwrap()
}

/// Runs the calling test again in a process of its own, where no other test adds to the size. There
/// the last two thirds of the steps may need little more memory than the first third did.
fn soak(
    options: DeviceOptions,
    steps: usize,
    mut step: impl FnMut(&Device, usize),
    end: fn(Stats),
) {
    if std::env::var_os(ALONE).is_none() {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
        let output = child.env(ALONE, "1").output().unwrap();
        let [said, complained] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        print!("{said}");
        return assert!(said.contains("1 passed"), "{complained}");
    }
    let gpu = options.open().unwrap();
    let mut peaks = |range: std::ops::Range<usize>| {
        range.fold((0, 0), |(counted, resident), n| {
            step(&gpu, n);
            let Stats { bytes_live, bytes_pooled, .. } = gpu.stats();
            let now = if n.is_multiple_of(steps / 100) { resident_bytes() } else { 0 };
            ((bytes_live + bytes_pooled).max(counted), now.max(resident))
        })
    };
    let (early, late) = (peaks(0..steps / 3), peaks(steps / 3..steps));
    println!("peak bytes, counted and resident: {early:?} and then {late:?}");
    assert!(
        late.0 <= early.0 + early.0 / 4 && late.1 <= early.1 + (24 << 20),
        "{early:?}, {late:?}"
    );
    gpu.sync().unwrap();
    end(gpu.stats());
}

#[test]
fn operations_with_no_read() {
    let mut state = None;
    let step = |gpu: &Device, n: usize| {
        let x = state.get_or_insert_with(|| gpu.zeros::<i32>(256));
        *x = if n % 50 == 49 { x.take(&*x & 255, 0) } else { &*x + n as i32 };
        x.eval().unwrap();
    };
    soak(DeviceOptions::new(), 100_000, step, |end| assert_eq!(end.dispatches, 100_000));
}

#[test]
fn uploads_with_no_compute() {
    let data = vec![7u8; 100_000];
    let step =
        |gpu: &Device, n: usize| drop(gpu.array(&data[n % 9..], data.len() - n % 9).unwrap());
    // Each batch holds about 4 MiB of staging memory.
    let end = |end: Stats| assert!(end.buffers_created < 10 && end.submissions > 700, "{end:?}");
    soak(DeviceOptions::new(), 30_000, step, end);
}

#[test]
fn ever_changing_shapes() {
    let step = |gpu: &Device, n: usize| {
        let x = gpu.ones::<f32>([1 + n * 31 % 199, 1 + n * 17 % 1009]).eval().unwrap();
        (&x - x.sum(keep(1))).eval().unwrap();
    };
    soak(DeviceOptions::new(), 6000, step, |end| assert!(end.compiles < 60));
}

#[test]
fn more_expressions_than_the_cache_holds() {
    let step = |gpu: &Device, n: usize| {
        let apply = |x: Array<u32>, bit: usize| if n >> bit & 1 == 1 { x + 3 } else { x ^ 5 };
        let want = (0..9).fold(1, |x, bit| if n >> bit & 1 == 1 { x + 3 } else { x ^ 5 });
        assert_eq!((0..9).fold(gpu.ones([]), apply).item().unwrap(), want);
    };
    let options = DeviceOptions::new().max_pipelines(16);
    soak(options, 300, step, |end| assert_eq!((end.compiles, end.cache_evictions), (300, 284)));
}
