//! Times two jobs in turn, so that a drifting machine slows both alike.

use std::time::Instant;

use wgarray::{DynArray, Result};

pub const ROUNDS: usize = 21;

/// Medians: of each job's milliseconds, and of their ratio in each round.
pub struct Race {
    pub first: f64,
    pub second: f64,
    pub ratio: f64,
}

impl Race {
    pub fn of(first: impl Fn(), second: impl Fn()) -> Race {
        Race::of_times(|| milliseconds(&first), || milliseconds(&second))
    }

    /// For jobs that time themselves.
    pub fn of_times(first: impl Fn() -> f64, second: impl Fn() -> f64) -> Race {
        // The first round compiles.
        let rounds: Vec<_> = (0..=ROUNDS).map(|_| (first(), second())).collect();
        let median = |of: fn(&(f64, f64)) -> f64| {
            let mut values: Vec<_> = rounds[1..].iter().map(of).collect();
            *values.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
        };
        Race { first: median(|r| r.0), second: median(|r| r.1), ratio: median(|r| r.0 / r.1) }
    }
}

pub fn milliseconds(work: impl Fn()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// Evaluates a formula and waits for the device.
pub fn finish(formula: Result<DynArray>) {
    formula.and_then(|array| array.eval()?.device().sync()).expect("it ran in the check");
}
