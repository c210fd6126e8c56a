//! Times the sides of a row in turn, so that a drifting machine slows all alike, and checks them.

use std::error::Error;

use crate::common::job::Run;
use crate::row::{Entry, Pace, Row, Side, label};

/// The milliseconds after which a rationed side leaves the race.
const RATION: f64 = 1000.0;

pub struct Record {
    pub name: String,
    pub shape: Vec<usize>,
    pub figures: Vec<(&'static str, f64)>,
    /// wgarray's comes first.
    pub outcomes: Vec<Outcome>,
}

impl Record {
    pub fn outcome(&self, label: &str) -> Option<&Outcome> {
        self.outcomes.iter().find(|outcome| outcome.label == label)
    }
}

pub struct Outcome {
    pub label: &'static str,
    /// Milliseconds in each round.
    pub times: Vec<f64>,
    /// wgarray's time over this side's, for equal work: the median of the rounds. There is none
    /// unless both results are right, or this side was cut off in a timed round.
    pub ratio: Option<f64>,
    /// The largest error of a result that passed its check.
    pub verdict: Result<f64, Problem>,
}

impl Outcome {
    pub fn milliseconds(&self) -> Option<f64> {
        median(self.times.iter().copied())
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Problem {
    #[error("not on this device: {0}")]
    Unavailable(String),
    #[error("cut off: no answer in {seconds} s")]
    CutOff { seconds: u64 },
    #[error("wrong: {0}")]
    Wrong(String),
    #[error("failed: {0}")]
    Failed(String),
}

impl Problem {
    fn of(error: Box<dyn Error>) -> Problem {
        match (error.downcast_ref::<Problem>(), error.downcast_ref()) {
            (Some(problem), _) => problem.clone(),
            (_, Some(wgarray::Error::Limit { .. })) => Problem::Unavailable(error.to_string()),
            _ => Problem::Failed(error.to_string()),
        }
    }
}

pub fn run(Entry { name, build }: Entry, rounds: usize) -> Record {
    eprintln!("timing {name}");
    let Row { shape, sides, figures } = match build() {
        Ok(row) => row,
        Err(error) => {
            let verdict = Err(Problem::of(error));
            let ours = Outcome { label: label::WGARRAY, times: Vec::new(), ratio: None, verdict };
            return Record { name, shape: Vec::new(), figures: Vec::new(), outcomes: vec![ours] };
        }
    };
    let mut runners: Vec<_> = sides.into_iter().map(Runner::warmed_up).collect();
    for _ in 0..rounds {
        runners.iter_mut().filter(|runner| runner.goes_on()).for_each(Runner::time);
    }
    let time = median(runners[0].times.iter().copied());
    let figures = figures.iter().filter_map(|(heading, of)| Some((*heading, of(time?)))).collect();

    let ours = runners.remove(0).finish(&[]);
    let our_times = if ours.verdict.is_ok() { ours.times.clone() } else { Vec::new() };
    let others = runners.into_iter().map(|runner| runner.finish(&our_times));
    Record { name, shape, figures, outcomes: [ours].into_iter().chain(others).collect() }
}

struct Runner {
    side: Side,
    times: Vec<f64>,
    /// None before the first run.
    last: Option<Result<Run, Problem>>,
}

impl Runner {
    fn warmed_up(side: Side) -> Runner {
        let mut runner = Runner { side, times: Vec::new(), last: None };
        if runner.side.pace != Pace::Cold {
            runner.time();
            // It compiled and tuned, so even a cut-off says nothing about a warm run.
            runner.times.clear();
        }
        runner
    }

    fn goes_on(&self) -> bool {
        let is_due = self.side.pace == Pace::Steady || self.times.iter().sum::<f64>() < RATION;
        is_due && !matches!(self.last, Some(Err(_)))
    }

    fn time(&mut self) {
        // The last result's memory is free for the next.
        self.last = None;
        match self.last.insert((self.side.job)().map_err(Problem::of)) {
            Ok(run) => self.times.push(run.milliseconds),
            Err(Problem::CutOff { seconds }) => self.times.push(*seconds as f64 * 1e3),
            Err(_) => {}
        }
    }

    fn finish(self, our_times: &[f64]) -> Outcome {
        let Runner { side: Side { label, expected, work, .. }, times, last } = self;
        let verdict = last.expect("there is at least one round").and_then(|run| {
            let sample = (run.read)(&expected.positions).map_err(Problem::of)?;
            expected.compare(&sample).map_err(Problem::Wrong)
        });
        let counts = matches!(verdict, Ok(_) | Err(Problem::CutOff { .. }));
        let leads = times.iter().zip(our_times).map(|(theirs, ours)| theirs / ours);
        let ratio = median(leads).filter(|_| counts).map(|lead| work / lead);
        Outcome { label, times, ratio, verdict }
    }
}

/// Of two in the middle this takes the lower, which in a ratio is the one against wgarray.
fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len().checked_sub(1)? / 2).copied()
}
