//! What wgarray aims for, and whether this run got there.

use super::Report;
use crate::race::Record;
use crate::row::label::{
    ALIGNED, ARGMAX, BANDWIDTH, BARE_DISPATCH, BURN, DERIVED, EQUAL_MATMUL, EVEN_ROWS, HAND, NUMPY,
    NUMR, OWN_MATMUL, PEAK, RAW_FRAME, RAW_TRANSFER, SCIPY, SORT, TENTH, UNROLLED, WEIGHTS,
};
use crate::rows::{
    CG_SPARSE, CG_STENCIL, CHAINS, CHOLESKY, COLD_STARTS, FIRST_SUM, GPT2, GRAD_STEPS, GRADIENTS,
    INTEGER_SCAN, KEYS, LAYER, LU, MEDIAN_FILTER, MODELS, ONE_ROW, PROGRAMS, RESNET, SMALL_SOLVES,
    SMALL_STEPS, SPECTRA,
};

pub struct Score {
    pub row: String,
    pub figure: Option<f64>,
    /// Whether every side that the target names has a ratio.
    is_complete: bool,
}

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
    let leads = |counts: fn(&str) -> bool| {
        let sections = report.sections.iter().filter(|section| counts(section.title));
        scores(sections.flat_map(|section| &section.records), &[BURN, NUMR], f64::recip)
    };
    // Cold starts have a target of their own. They would swell a mean, and so would the spectra.
    let each = leads(|title| title != COLD_STARTS);
    let core = geometric_mean(&leads(|title| {
        ![COLD_STARTS, CHAINS, GRADIENTS, MODELS, SPECTRA].contains(&title)
    }));
    let programs = geometric_mean(&leads(|title| [PROGRAMS, CHAINS].contains(&title)));
    let time_to = |label| scores(report.records(), &[label], |ratio| ratio);
    let lead_over_burn =
        |name| scores(report.records().filter(|record| record.name == name), &[BURN], f64::recip);
    let time_of = |name, label| {
        scores(report.records().filter(|record| record.name == name), &[label], |ratio| ratio)
    };

    use Bound::{AtLeast, AtMost};
    let targets = [
        ("speed to the faster of Burn and numr, each row", AtLeast(0.95), each),
        ("the same, geometric mean without the chains and loops", AtLeast(2.7), core),
        ("the same, geometric mean of all the whole programs", AtLeast(4.0), programs),
        ("time to the form that is unrolled by hand", AtMost(1.25), time_to(UNROLLED)),
        ("time of training by `grad` to by hand", AtMost(1.2), time_of(GRAD_STEPS, DERIVED)),
        ("speed of training by `grad` to Burn", AtLeast(1.5), lead_over_burn(GRAD_STEPS)),
        (
            "time of a row by weights to a sum over them",
            AtMost(1.25),
            ONE_ROW.into_iter().flat_map(|name| time_of(name, WEIGHTS)).collect(),
        ),
        ("time of a token to a sum over the weights", AtMost(1.5), time_of(GPT2, WEIGHTS)),
        ("time of ResNet-18 to a matmul", AtMost(1.5), time_of(RESNET, EQUAL_MATMUL)),
        (
            "speed of a published model to Burn",
            AtLeast(1.0),
            [GPT2, RESNET].into_iter().flat_map(lead_over_burn).collect(),
        ),
        ("time to the hand-written kernel", AtMost(1.25), time_to(HAND)),
        ("time of an odd size or offset to the aligned case", AtMost(1.3), time_to(ALIGNED)),
        ("time for each element to that at a tenth of the size", AtMost(1.5), time_to(TENTH)),
        ("time of `top_k` to `argmax`", AtMost(3.0), time_to(ARGMAX)),
        ("time of a median to a sort", AtMost(0.33), time_to(SORT)),
        ("time of a 3×3 median to SciPy", AtMost(1.0), time_of(MEDIAN_FILTER, SCIPY)),
        ("time of many 3×3 solves to NumPy", AtMost(1.0), time_of(SMALL_SOLVES, NUMPY)),
        ("time of conjugate gradients to NumPy", AtMost(3.0), time_of(CG_STENCIL, NUMPY)),
        ("the same on a sparse matrix, to SciPy", AtMost(3.0), time_of(CG_SPARSE, SCIPY)),
        ("time of a 3×3 layer to a matmul", AtMost(1.5), time_of(LAYER, EQUAL_MATMUL)),
        ("time of Cholesky to a matmul of that size", AtMost(1.5), time_of(CHOLESKY, OWN_MATMUL)),
        ("time of LU to a matmul of that size", AtMost(2.5), time_of(LU, OWN_MATMUL)),
        (
            "time of a sparse product with one long row to even rows",
            AtMost(1.5),
            time_to(EVEN_ROWS),
        ),
        ("time of a transfer to raw wgpu", AtMost(1.25), time_to(RAW_TRANSFER)),
        ("time of a tiny operation to a bare dispatch", AtMost(3.0), time_to(BARE_DISPATCH)),
        ("the host's time for a frame to raw wgpu", AtMost(6.0), time_to(RAW_FRAME)),
        ("speed of small steps to Burn", AtLeast(2.0), lead_over_burn(SMALL_STEPS)),
        ("speed of the first sum to Burn", AtLeast(20.0), lead_over_burn(FIRST_SUM)),
    ];
    let on_a_gpu = (!report.is_software).then(|| on_a_gpu(report)).into_iter().flatten();
    let target = |(measure, bound, scores)| Target { measure, bound, scores };
    targets.into_iter().chain(on_a_gpu).map(target).collect()
}

/// The aims that mean nothing on a software driver.
fn on_a_gpu(report: &Report) -> [(&'static str, Bound, Vec<Score>); 4] {
    let named = |names: &'static [&str]| report.records().filter(|r| names.contains(&&r.name[..]));
    let share = |names, label| scores(named(names), &[label], f64::recip);
    let keys = named(&["sort"]).map(|record| Score {
        row: record.name.clone(),
        figure: record.figures.iter().find(|figure| figure.0 == KEYS).map(|figure| figure.1),
        is_complete: record.outcomes[0].verdict.is_ok(),
    });
    let streaming =
        share(&["a*b+c", "sum", "row sums", "column sums", "transposed copy"], BANDWIDTH);
    [
        ("share of a copy's bandwidth: map, reduce and transpose", Bound::AtLeast(0.9), streaming),
        ("the same: integer scan", Bound::AtLeast(0.85), share(&[INTEGER_SCAN], BANDWIDTH)),
        ("billions of keys sorted in a second", Bound::AtLeast(4.0), keys.collect()),
        ("matmul's share of peak FLOP/s", Bound::AtLeast(0.5), share(&["matmul"], PEAK)),
    ]
}

/// For each row that has any of these sides, a function of the ratio to the fastest of them.
fn scores<'a>(
    records: impl Iterator<Item = &'a Record>,
    labels: &[&str],
    of: fn(f64) -> f64,
) -> Vec<Score> {
    let score = |record: &Record| {
        let sides = labels.iter().filter_map(|label| record.outcome(label));
        let ratios: Vec<_> = sides.map(|side| side.ratio).collect();
        (!ratios.is_empty()).then(|| Score {
            row: record.name.clone(),
            figure: ratios.iter().flatten().copied().reduce(f64::max).map(of),
            is_complete: !ratios.contains(&None),
        })
    };
    records.filter_map(score).collect()
}

fn geometric_mean(scores: &[Score]) -> Vec<Score> {
    let logs: Vec<_> = scores.iter().filter_map(|score| score.figure).map(f64::ln).collect();
    let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
    let row = format!("{} of {} rows", logs.len(), scores.len());
    let is_complete = scores.iter().all(|score| score.is_complete);
    if logs.is_empty() { Vec::new() } else { vec![Score { row, figure: Some(mean), is_complete }] }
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
            self.scores.iter().filter_map(|score| Some((&score.row[..], score.figure?))).collect();
        ranked.sort_by(|a, b| self.bound.excess(b.1).total_cmp(&self.bound.excess(a.1)));
        ranked
    }

    pub fn misses(&self) -> Vec<(&str, f64)> {
        self.ranked().into_iter().filter(|score| self.bound.excess(score.1) > 1.0).collect()
    }

    pub fn incomplete(&self) -> Vec<&str> {
        self.scores.iter().filter(|score| !score.is_complete).map(|score| &score.row[..]).collect()
    }

    pub fn verdict(&self) -> &'static str {
        if self.ranked().is_empty() {
            "not measured"
        } else if !self.misses().is_empty() {
            "missed"
        } else if !self.incomplete().is_empty() {
            "met where measured"
        } else {
            "met"
        }
    }
}
