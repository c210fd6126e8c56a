//! The report as tables.

use super::Section;
use super::targets::Target;
use crate::race::{Outcome, Problem, Record};
use crate::row::label;

pub const KEY: &str = "\
Times are medians, in milliseconds. In brackets is wgarray's time over that column's, per element
where their sizes differ, so less is better. It is the median of the rounds' ratios. A row with a
time for accurate math has wgarray in fast math.";

pub fn section(Section { title, records }: &Section) -> String {
    let figures = distinct(records.iter().flat_map(|r| &r.figures).map(|figure| figure.0));
    let mut labels = distinct(records.iter().flat_map(|r| &r.outcomes).map(|side| side.label));
    labels.sort_by_key(|side| (label::SHARES.contains(side), label::PEERS.contains(side)));

    let line = |record: &Record| {
        let shape: Vec<_> = record.shape.iter().map(usize::to_string).collect();
        let figure = |heading: &&str| {
            let figure = record.figures.iter().find(|figure| figure.0 == *heading);
            figure.map_or(String::new(), |figure| number(figure.1))
        };
        let sides = labels.iter().map(|label| record.outcome(label).map_or(String::new(), cell));
        let names = [record.name.clone(), shape.join("×")].into_iter();
        names.chain(sides).chain(figures.iter().map(figure)).collect()
    };
    let headings = [&["work", "shape"], &labels[..], &figures[..]].concat();
    let notes = records.iter().flat_map(|record| {
        record.outcomes.iter().filter_map(|Outcome { label, verdict, .. }| {
            Some(format!("- {}: {label} {}", record.name, verdict.as_ref().err()?))
        })
    });
    block(title, &headings, records.iter().map(line), notes)
}

pub fn targets(targets: &[Target]) -> String {
    let score = |&(row, figure): &(&str, f64)| format!("{row} ({figure:.2})");
    let line = |target: &Target| {
        let worst = target.ranked().first().map_or(String::new(), score);
        vec![target.measure.into(), target.bound.to_string(), worst, target.verdict().into()]
    };
    let notes = targets.iter().flat_map(|target| {
        let misses: Vec<_> = target.misses().iter().map(score).collect();
        let lists = [
            ("Missed", misses.join("; ")),
            ("A side has no figure", target.incomplete().join("; ")),
        ];
        let lists = lists.into_iter().filter(|(_, rows)| !rows.is_empty());
        lists.map(|(what, rows)| format!("- {what}, {}: {rows}", target.measure))
    });
    block("Targets", &["ratio", "target", "worst", "verdict"], targets.iter().map(line), notes)
}

fn cell(outcome: &Outcome) -> String {
    let time = outcome.milliseconds().map_or(String::new(), number);
    match (&outcome.verdict, outcome.ratio) {
        (Ok(_), Some(ratio)) if label::SHARES.contains(&outcome.label) => {
            format!("{:.0}%", 100.0 / ratio)
        }
        (Ok(_), Some(ratio)) => format!("{time} ({})", short(ratio)),
        (Ok(_), None) => time,
        (Err(Problem::CutOff { .. }), Some(ratio)) => format!("cut off (< {})", short(ratio)),
        (Err(Problem::CutOff { .. }), None) => "cut off".into(),
        (Err(Problem::Wrong(_)), _) => format!("{time}, wrong"),
        (Err(Problem::Failed(_)), _) => "failed".into(),
        (Err(Problem::Unavailable(_)), _) => "n/a".into(),
    }
}

/// At least three significant digits.
fn number(x: f64) -> String {
    format!("{x:.*}", (2.0 - x.log10().floor()).clamp(0.0, 6.0) as usize)
}

fn short(ratio: f64) -> String {
    format!("{ratio:.*}", if ratio < 0.1 { 3 } else { 2 })
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|&name| seen.insert(name)).collect()
}

/// A heading, a table whose first column is to the left, and a list.
fn block(
    title: &str,
    headings: &[&str],
    body: impl Iterator<Item = Vec<String>>,
    notes: impl Iterator<Item = String>,
) -> String {
    let mut rows = vec![headings.iter().map(|&heading| heading.to_owned()).collect()];
    rows.extend(body);
    let width = |j: usize| rows.iter().map(|row| row[j].chars().count()).fold(3, usize::max);
    let widths: Vec<_> = (0..headings.len()).map(width).collect();
    let rule = |(j, &width): (usize, _)| format!("{:->width$}", if j == 0 { "" } else { ":" });
    rows.insert(1, widths.iter().enumerate().map(rule).collect());

    let pad = |(j, cell): (usize, &String)| match j {
        0 => format!("| {cell:<0$} ", widths[j]),
        _ => format!("| {cell:>0$} ", widths[j]),
    };
    let lines = rows.iter().map(|row| row.iter().enumerate().map(pad).collect::<String>() + "|\n");
    let notes: String = notes.map(|note| format!("\n{note}")).collect();
    format!("### {title}\n\n{}{notes}", lines.collect::<String>()).trim_end().to_owned()
}
