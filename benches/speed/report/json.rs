//! The report as data, with the time of every round.

use serde_json::{Map, Value, json};

use super::Report;
use super::targets::Target;
use crate::race::{Outcome, Record};

pub fn of(report: &Report, targets: &[Target]) -> Value {
    let rows = report
        .sections
        .iter()
        .flat_map(|section| section.records.iter().map(|record| row(section.title, record)));
    json!({
        "setting": report.setting,
        "rows": rows.collect::<Value>(),
        "targets": targets.iter().map(target).collect::<Value>(),
    })
}

fn row(section: &str, record: &Record) -> Value {
    json!({
        "section": section,
        "name": record.name,
        "shape": record.shape,
        "figures": object(record.figures.iter().copied()),
        "sides": object(record.outcomes.iter().map(|outcome| (outcome.label, side(outcome)))),
    })
}

fn side(outcome: &Outcome) -> Value {
    json!({
        "milliseconds": outcome.milliseconds(),
        "rounds": outcome.times,
        "ratio": outcome.ratio,
        "error": outcome.verdict.as_ref().ok(),
        "problem": outcome.verdict.as_ref().err().map(ToString::to_string),
    })
}

fn target(target: &Target) -> Value {
    json!({
        "measure": target.measure,
        "bound": target.bound.to_string(),
        "verdict": target.verdict(),
        "rows": object(target.scores.iter().map(|score| (&score.row[..], score.figure))),
    })
}

fn object<'a>(fields: impl Iterator<Item = (&'a str, impl Into<Value>)>) -> Map<String, Value> {
    fields.map(|(name, value)| (name.to_owned(), value.into())).collect()
}
