//! Holds the `gpu` tuning to what makes a kernel fast on a GPU and can be seen on any device.

use super::trace::{self, Access};
use crate::array::Array;
use crate::device::DeviceOptions;
use crate::error::Result;
use crate::ops::keep;
use crate::program::{Program, Tuning};
use crate::s;

const SIDE: usize = 2048;

/// A formula, the whole arrays that it must read or write, and the launches that it needs.
type Row = (&'static str, fn(&[Array<f32>; 3]) -> Array<f32>, f64, usize);

const ROWS: &[Row] = &[
    ("map", |[a, b, c]| a * b + c, 4.0, 1),
    ("math", |[a, ..]| a.sin() * (-a * a).exp() + a.sqrt() * (a + 1.0).log(), 2.0, 1),
    ("offset view", |[a, ..]| a.flatten().slice(s![1..]) * 2.0, 2.0, 1),
    ("sum", |[a, ..]| a.sum(..), 1.0, 2),
    ("dot", |[a, b, _]| (a * b).sum(..), 2.0, 2),
    ("row sums", |[a, ..]| a.sum(1), 1.0, 1),
    ("column sums", |[a, ..]| a.sum(0), 1.0, 2),
    ("middle sums", |[a, ..]| a.reshape([64, 256, -1]).sum(1), 1.0, 2),
    ("argmax", |[a, ..]| a.argmax(..).cast(), 1.0, 2),
    ("transpose", |[a, ..]| a.t(), 2.0, 1),
    ("channels first", |[a, ..]| a.reshape([4, 128, 128, 64]).permute_dims([0, 3, 1, 2]), 2.0, 1),
    ("softmax", |[a, ..]| a.softmax(1), 2.0, 1),
    ("layer norm", |[a, ..]| (a - a.mean(keep(1))) * (a.var(keep(1)) + 1e-5).rsqrt(), 2.0, 1),
    ("matmul", |[a, b, _]| a.slice(s![.., ..512]).matmul(b.slice(s![..512])), 1.5, 1),
    ("matmul, turned", |[a, b, _]| a.slice(s![..512]).t().matmul(b.t().slice(s![..512])), 1.5, 1),
    // It reads twice, so that no workgroup waits for another.
    ("cumulative sum", |[a, ..]| a.flatten().cumulative_sum(0), 3.0, 3),
];

fn inputs(tuning: Tuning) -> Result<[Array<f32>; 3]> {
    let gpu = DeviceOptions::new().tuning(tuning).open()?;
    let zeros = || gpu.array(&vec![0.0; SIDE * SIDE], [SIDE, SIDE]);
    Ok([zeros()?, zeros()?, zeros()?])
}

/// Over the launches that move most of the bytes: the cache lines touched for each one needed, and
/// the worst bank conflict.
fn waste(result: &Array<f32>) -> Result<(f64, usize)> {
    let (mut lines, mut conflicts) = ([0; 2], 1);
    let program = result.as_dyn().program()?;
    let is_main = |bytes| bytes >= (SIDE * SIDE) as u64;
    for kernel in program.dispatches().filter(|kernel| is_main(kernel.bytes_read)) {
        let trace = trace::of(result.device(), kernel)?;
        conflicts = trace.conflicts().max(conflicts);
        for access in trace.accesses.iter().filter(|access| !access.site.in_workgroup) {
            lines = [0, 1].map(|n| lines[n] + access.lines()[n]);
        }
    }
    Ok((lines[0] as f64 / lines[1] as f64, conflicts))
}

#[test]
fn each_row_moves_the_least_bytes_in_the_fewest_launches() -> Result<()> {
    let inputs = inputs(Tuning::Gpu)?;
    for (name, formula, arrays, launches) in ROWS {
        let Program { commands, .. } = formula(&inputs).as_dyn().program()?;
        let moved: u64 = commands.iter().map(|command| command.traffic()).map(|t| t.0 + t.1).sum();
        let share = moved as f64 / (arrays * (4 * SIDE * SIDE) as f64);
        assert!(share < 1.05, "{name} moves {share} times what it must");
        assert_eq!(commands.len(), *launches, "{name}");
    }
    Ok(())
}

#[test]
fn neighbouring_threads_share_cache_lines_and_spare_each_others_banks() -> Result<()> {
    let inputs = inputs(Tuning::Gpu)?;
    for (name, formula, ..) in ROWS {
        let (lines, conflicts) = waste(&formula(&inputs))?;
        assert!(lines <= 1.1, "{name} touches {lines} times the cache lines that it needs");
        assert_eq!(conflicts, 1, "{name} has a bank conflict");
    }
    Ok(())
}

#[test]
fn a_transpose_passes_one_barrier() -> Result<()> {
    let [a, ..] = inputs(Tuning::Gpu)?;
    let program = a.t().as_dyn().program()?;
    let kernel = program.dispatches().next().expect("a transpose is a kernel");
    assert_eq!(trace::of(a.device(), kernel)?.barriers, 1);
    Ok(())
}

#[test]
fn the_trace_shows_threads_that_stray() -> Result<()> {
    let [a, ..] = inputs(Tuning::Cpu)?;
    assert!(waste(&a.flatten().cumulative_sum(0))?.0 > 3.0);
    let site = trace::Site { in_workgroup: true, bytes: 4 };
    assert_eq!(Access { site, starts: (0..32).map(|n| 16 * n).collect() }.conflicts(), 4);
    Ok(())
}
