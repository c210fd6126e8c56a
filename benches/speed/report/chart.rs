//! The report as a picture: how long each rival takes, where wgarray takes 1.

use super::Report;
use crate::race::Record;
use crate::row::label::{ALIGNED, BARE_DISPATCH, BURN, HAND, NDARRAY, NUMR, RAW_TRANSFER};

/// A name, a colour that colour-blind eyes can tell apart, and the sides that it stands for.
const SERIES: [(&str, &str, &[&str]); 5] = [
    ("hand-written", "#000000", &[HAND, RAW_TRANSFER, BARE_DISPATCH]),
    ("wgarray, aligned", "#cc79a7", &[ALIGNED]),
    ("Burn", "#d55e00", &[BURN]),
    ("numr", "#0072b2", &[NUMR]),
    ("ndarray, on the CPU", "#009e73", &[NDARRAY]),
];
/// The powers of two at the ends of the axis.
const LEAST: i32 = -4;
const MOST: i32 = 7;
const WIDTH: f64 = 900.0;
const LEFT: f64 = 270.0;
const RIGHT: f64 = 860.0;
const TOP: f64 = 104.0;
const LINE: f64 = 18.0;

pub fn of(report: &Report) -> String {
    let (mut rows, mut y) = (String::new(), TOP);
    for section in &report.sections {
        let records: Vec<_> = section.records.iter().filter(|record| is_drawn(record)).collect();
        if !records.is_empty() {
            y += 1.5 * LINE;
            rows += &text(12.0, y, "font-weight='bold'", section.title);
        }
        for record in records {
            y += LINE;
            rows += &row(record, y);
        }
    }
    let height = y + LINE;
    let title = "Time of each rival, where wgarray takes 1: to the right of 1, wgarray is faster";
    [
        format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {height}' "),
        "font-family='sans-serif' font-size='12'>\n".into(),
        "<rect width='100%' height='100%' fill='white'/>\n".into(),
        text(12.0, 20.0, "font-size='15' font-weight='bold'", title),
        text(12.0, 40.0, "fill='#555'", &report.setting),
        legend(66.0),
        axis(height - LINE / 2.0),
        rows,
        "</svg>\n".into(),
    ]
    .concat()
}

fn is_drawn(record: &Record) -> bool {
    SERIES.iter().flat_map(|series| series.2).any(|label| record.outcome(label).is_some())
}

fn legend(y: f64) -> String {
    let entry = |(k, (name, colour, _)): (usize, &(&str, &str, _))| {
        let x = 18.0 + 135.0 * k as f64;
        dot(x, y, colour, colour) + &text(x + 10.0, y, "", name)
    };
    let note =
        text(12.0, y + LINE, "fill='#555'", "hollow: off the scale, or cut off; ×: no figure");
    SERIES.iter().enumerate().map(entry).collect::<String>() + &note
}

fn axis(bottom: f64) -> String {
    let tick = |power: i32| {
        let (x, colour) = (position(power.into()), if power == 0 { "#000" } else { "#ddd" });
        let name = format!("{}{}", if power < 0 { "1/" } else { "" }, 1 << power.abs());
        format!("<path d='M{x:.1} {}V{bottom}' stroke='{colour}'/>\n", TOP + LINE / 2.0)
            + &text(x, TOP, "text-anchor='middle'", &name)
    };
    (LEAST..=MOST).map(tick).collect()
}

fn row(record: &Record, y: f64) -> String {
    let mut row = text(24.0, y, "", &record.name);
    row += &format!("<path d='M{LEFT} {y}H{RIGHT}' stroke='#eee'/>\n");
    let mut margin = RIGHT;
    for (_, colour, labels) in SERIES {
        for outcome in labels.iter().filter_map(|label| record.outcome(label)) {
            let Some(power) = outcome.ratio.map(|ratio| -ratio.log2()) else {
                margin += 10.0;
                row += &text(margin, y, &format!("fill='{colour}'"), "×");
                continue;
            };
            let shown = power.clamp(LEAST.into(), MOST.into());
            let fill = if shown == power && outcome.verdict.is_ok() { colour } else { "white" };
            row += &dot(position(shown), y, colour, fill);
        }
    }
    row
}

fn position(power: f64) -> f64 {
    LEFT + (RIGHT - LEFT) * (power - f64::from(LEAST)) / f64::from(MOST - LEAST)
}

fn dot(x: f64, y: f64, colour: &str, fill: &str) -> String {
    format!("<circle cx='{x:.1}' cy='{y}' r='4' stroke='{colour}' fill='{fill}'/>\n")
}

/// `y` is the middle of the line.
fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x='{x:.1}' y='{}' {attributes}>{words}</text>\n", y + 4.0)
}
