//! Random loops with carried state, kept histories, partial writes and side sums. Each must give the
//! results of the same loop with an `eval` after each statement, in the memory of that loop and two
//! more arrays. `SEED` is the seed of the first loop, and `LOOPS` says how many there are.

use wgarray::prelude::*;
use wgarray::{Error, Result};

use super::{devices, held};

const SIDE: usize = 256;
const ARRAY: u64 = 4 * (SIDE * SIDE) as u64;

#[derive(Clone, Copy, Debug)]
enum Kind {
    Map,
    Accumulate,
    Roll,
    Interior,
    Transpose,
    Centre,
    Scan,
    Upload,
    WriteRow,
    SwapRows,
    LogSum,
    LogCorner,
    AddToTotal,
    Keep,
    KeepMap,
    Read,
}

/// A kind of statement, the variable that it may write, and one that it may read.
type Statement = (Kind, usize, usize);

#[derive(Debug)]
struct Loop {
    variables: usize,
    steps: usize,
    body: Vec<Statement>,
}

impl Loop {
    fn new(rng: &mut fastrand::Rng) -> Loop {
        use Kind::*;
        let kinds = [
            Map, Accumulate, Roll, Interior, Transpose, Centre, Scan, Upload, WriteRow, SwapRows,
            LogSum, LogCorner, AddToTotal, Keep, KeepMap, Read,
        ];
        let (variables, steps, statements) =
            (rng.usize(1..=3), rng.usize(20..70), rng.usize(2..=6));
        let statement =
            |_| (rng.choice(kinds).unwrap(), rng.usize(..variables), rng.usize(..variables));
        Loop { variables, steps, body: (0..statements).map(statement).collect() }
    }

    /// Returns a digest of every array that is left. The arithmetic is on integers, and so exact.
    fn run(&self, gpu: &Device, is_eager: bool) -> Result<Vec<i32>> {
        let done = |x: Array<i32>| if is_eager { x.eval() } else { Ok(x) };
        let data: Vec<_> = (0..(SIDE * SIDE) as i32).map(|n| n * 7 % 1001).collect();
        let upload = || gpu.array(&data, [SIDE, SIDE]);
        let mut state = (0..self.variables).map(|_| upload()).collect::<Result<Vec<_>>>()?;
        let (mut total, mut kept, mut digests) = (gpu.zeros::<i32>([]), Vec::new(), Vec::new());
        for i in 0..self.steps {
            for &(kind, to, from) in &self.body {
                let (a, b) = (&state[to], &state[from]);
                match kind {
                    Kind::Map => state[to] = b * 3 + i as i32,
                    Kind::Accumulate => state[to] = a + b,
                    Kind::Roll => state[to] = b.roll(1, 0) + b.roll(-1, 1) - a,
                    Kind::Interior => {
                        let around = b.slice(s![2.., 1..-1]) + b.slice(s![1..-1, ..-2]);
                        state[to].assign(s![1..-1, 1..-1], around);
                    }
                    Kind::Transpose => state[to] = a ^ (b.t() + 1),
                    Kind::Centre => state[to] = a - b.max(keep(0)),
                    Kind::Scan => state[to] = b.cumulative_sum_as(1),
                    Kind::Upload => state[to] = a + upload()?,
                    Kind::WriteRow => {
                        let row = b.slice(s![i]) * 5 + 1;
                        state[to].assign(s![i + 1], row);
                    }
                    Kind::SwapRows => {
                        let (first, last) = (done(a.slice(s![i]))?, done(a.slice(s![-1]))?);
                        state[to].assign(s![i], last);
                        state[to].assign(s![-1], first);
                    }
                    Kind::LogSum => kept.push(done((a * b).sum_as(..))?),
                    Kind::LogCorner => kept.push(done(b.slice(s![i, ..3]))?),
                    Kind::AddToTotal => total = done(total + b.slice(s![i]).sum_as::<i32>(..))?,
                    Kind::Keep if i % 16 == 5 => kept.push(b.clone()),
                    Kind::KeepMap if i % 16 == 9 => kept.push(done(b * 2)?),
                    Kind::Read if i % 7 == 3 => digests.push(b.max(..).item()?),
                    Kind::Keep | Kind::KeepMap | Kind::Read => {}
                }
                done(state[to].clone())?;
            }
        }
        for x in kept.iter().rev().chain(&state).chain([&total]) {
            digests.push(x.to_vec()?.iter().fold(0, |sum: i32, &n| sum.wrapping_mul(31) ^ n));
        }
        Ok(digests)
    }

    /// The eager results, and the least budget that gives them, to a quarter of an array.
    fn eager(&self, gpu: &Device) -> Result<(Vec<i32>, u64)> {
        for quarters in 4 * self.variables as u64.. {
            gpu.set_memory_budget(Some(quarters * ARRAY / 4));
            match self.run(gpu, true) {
                Err(Error::OutOfMemory { .. }) => {}
                other => return Ok((other?, quarters * ARRAY / 4)),
            }
        }
        unreachable!()
    }
}

#[test]
fn random_loops_match_the_eager_ones_in_two_more_arrays() -> Result<()> {
    let setting = |name, default| std::env::var(name).map_or(default, |n| n.parse().unwrap());
    let (first, devices) = (setting("SEED", 0), devices());
    for seed in first..first + setting("LOOPS", 8) {
        let (program, gpu) =
            (Loop::new(&mut fastrand::Rng::with_seed(seed)), &devices[seed as usize % 2]);
        let (want, needed) = program.eager(gpu)?;
        let about = format!(
            "loop {seed}, which needs {:.2} arrays: {program:?}",
            needed as f64 / ARRAY as f64
        );
        gpu.set_memory_budget(Some(needed + 2 * ARRAY));
        assert_eq!(program.run(gpu, false), Ok(want.clone()), "{about}");

        // A budget of nothing empties the pool. Reads take one more array, of the host's memory.
        [Some(0), None].into_iter().for_each(|budget| gpu.set_memory_budget(budget));
        assert_eq!(program.run(gpu, false), Ok(want), "{about}");
        let peak = held(gpu) - ARRAY;
        assert!(peak <= (8 * ARRAY).max(needed + 4 * ARRAY) + ARRAY / 4, "{peak} bytes in {about}");
    }
    Ok(())
}
