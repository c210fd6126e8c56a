//! What wgarray aims for, and whether this run got there.

use super::Report;
use crate::race::Record;
use crate::row::label::{ALIGNED, BARE_DISPATCH, BURN, HAND, NUMR, RAW_TRANSFER};
use crate::rows::{COLD_STARTS, FIRST_SUM, SMALL_STEPS};

/// A row's name and its figure, which a failure leaves it without.
type Score = (String, Option<f64>);

pub struct Target {
    pub measure: &'static str,
    pub bound: Bound,
    pub scores: Vec<Score>,
}

#[derive(Clone, Copy)]
pub enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

pub fn judge(report: &Report) -> Vec<Target> {
    // Cold starts have a target of their own, and would swell the mean.
    let warm = report.sections.iter().filter(|section| section.title != COLD_STARTS);
    let leads = scores(warm.flat_map(|section| &section.records), &[BURN, NUMR], f64::recip);
    let mean = geometric_mean(&leads);
    let time_to = |label| scores(report.records(), &[label], |ratio| ratio);
    let lead_over_burn =
        |name| scores(report.records().filter(|record| record.name == name), &[BURN], f64::recip);

    use Bound::{AtLeast, AtMost};
    let targets = [
        ("speed to the faster of Burn and numr, each row", AtLeast(0.95), leads),
        ("speed to the faster of Burn and numr, geometric mean", AtLeast(2.0), mean),
        ("time to the hand-written kernel", AtMost(1.25), time_to(HAND)),
        ("time of an odd size or offset to the aligned case", AtMost(1.3), time_to(ALIGNED)),
        ("time of a transfer to raw wgpu", AtMost(1.25), time_to(RAW_TRANSFER)),
        ("time of a tiny operation to a bare dispatch", AtMost(3.0), time_to(BARE_DISPATCH)),
        ("speed of small steps to Burn", AtLeast(2.0), lead_over_burn(SMALL_STEPS)),
        ("speed of the first sum to Burn", AtLeast(20.0), lead_over_burn(FIRST_SUM)),
    ];
    targets.map(|(measure, bound, scores)| Target { measure, bound, scores }).into()
}

/// For each row that has any of these sides, a function of the ratio to the fastest of them.
fn scores<'a>(
    records: impl Iterator<Item = &'a Record>,
    labels: &[&str],
    of: fn(f64) -> f64,
) -> Vec<Score> {
    let score = |record: &Record| {
        let sides = labels.iter().filter_map(|label| record.outcome(label));
        let ratio = sides.map(|side| side.ratio).reduce(|a, b| if a > b { a } else { b })?;
        Some((record.name.clone(), ratio.map(of)))
    };
    records.filter_map(score).collect()
}

fn geometric_mean(scores: &[Score]) -> Vec<Score> {
    let logs: Vec<_> = scores.iter().filter_map(|score| score.1).map(f64::ln).collect();
    let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
    let name = format!("{} of {} rows", logs.len(), scores.len());
    if logs.is_empty() { Vec::new() } else { vec![(name, Some(mean))] }
}

impl Bound {
    /// By what factor a figure is past the bound: 1 or less meets it.
    fn excess(self, figure: f64) -> f64 {
        match self {
            Bound::AtLeast(least) => least / figure,
            Bound::AtMost(most) => figure / most,
        }
    }
}

impl std::fmt::Display for Bound {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Bound::AtLeast(least) => write!(f, "≥ {least}"),
            Bound::AtMost(most) => write!(f, "≤ {most}"),
        }
    }
}

impl Target {
    /// The rows that have a figure, the worst first.
    pub fn ranked(&self) -> Vec<(&str, f64)> {
        let mut ranked: Vec<_> =
            self.scores.iter().filter_map(|(row, figure)| Some((&row[..], (*figure)?))).collect();
        ranked.sort_by(|a, b| self.bound.excess(b.1).total_cmp(&self.bound.excess(a.1)));
        ranked
    }

    pub fn misses(&self) -> Vec<(&str, f64)> {
        self.ranked().into_iter().filter(|score| self.bound.excess(score.1) > 1.0).collect()
    }

    pub fn unjudged(&self) -> Vec<&str> {
        self.scores.iter().filter(|score| score.1.is_none()).map(|score| &score.0[..]).collect()
    }

    pub fn verdict(&self) -> &'static str {
        if self.ranked().is_empty() {
            "not measured"
        } else if !self.misses().is_empty() {
            "missed"
        } else if !self.unjudged().is_empty() {
            "met where measured"
        } else {
            "met"
        }
    }
}
