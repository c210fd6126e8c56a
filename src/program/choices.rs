//! Tuning files: from their text to a [`TuningProfile`] with some choices changed.
//!
//! A file has lines of `name = value`. The version comes first and the adapter last, so that a
//! truncated file is refused. Later releases must accept every name and value of version 1.

use std::ops::RangeInclusive;

use super::tuning::{Tuning, TuningProfile};

/// A name, the range of powers of two with which every kernel is correct, and how a value changes
/// the profile.
type Choice = (&'static str, RangeInclusive<u64>, fn(&mut TuningProfile, u64));

const CHOICES: &[Choice] = &[
    ("map_threads", 8..=128, |profile, n| profile.map.threads = n),
    ("map_loads", 1..=1024, |profile, n| profile.map.loads = [profile.map.loads[0].min(n), n]),
    ("reduce_workgroups", 16..=4096, |profile, n| profile.reduce_rows.workgroups = n),
    ("column_workgroups", 16..=4096, |profile, n| profile.reduce_columns.workgroups = n),
    ("transpose_rows", 16..=32, |profile, n| profile.transpose_tile_rows = n),
    ("scan_words", 4..=32, |profile, n| profile.scan_member_words = n),
    ("radix_keys", 8..=16, |profile, n| {
        profile.radix_thread_keys = profile.radix_thread_keys.and(Some(n));
    }),
    ("product_tiles", 32..=512, |profile, n| profile.product_least_large_tiles = n),
];

/// What a tuning file says.
pub(crate) struct Choices {
    pub tuning: Tuning,
    /// The name and the backend of the adapter that was measured.
    pub adapter: String,
    chosen: Vec<(&'static Choice, u64)>,
}

impl Choices {
    /// The choices in a file's text, or what is wrong with the text.
    pub fn parse(text: &str) -> Result<Choices, String> {
        let numbered = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        let mut fields = Vec::new();
        for (line, number) in
            numbered.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
        {
            let (name, value) =
                line.split_once('=').ok_or(format!("line {number} is not `name = value`"))?;
            fields.push((name.trim(), value.trim(), number));
        }
        let (tuning, choices, adapter) = match fields[..] {
            [
                ("version", "1", _),
                ("tuning", tuning, _),
                ref choices @ ..,
                ("adapter", adapter, _),
            ] => (tuning, choices, adapter),
            [("version", "1", _), ..] => {
                return Err("it is truncated or damaged: `tuning` must follow `version`, and `adapter` come last".into());
            }
            [("version", version, _), ..] => {
                return Err(format!("its version is {version:?}, but this wgarray reads only 1"));
            }
            _ => return Err("it does not start with `version = 1`".into()),
        };
        let tuning = match tuning {
            "gpu" => Tuning::Gpu,
            "cpu" => Tuning::Cpu,
            other => return Err(format!("its tuning is {other:?}, but must be gpu or cpu")),
        };
        let mut chosen: Vec<(&Choice, u64)> = Vec::new();
        for &(name, value, number) in choices {
            let choice = CHOICES.iter().find(|choice| choice.0 == name);
            let choice = choice.ok_or(format!("line {number} names no choice: {name:?}"))?;
            if chosen.iter().any(|(earlier, _)| earlier.0 == name) {
                return Err(format!("line {number} sets {name} again"));
            }
            let (least, most) = (choice.1.start(), choice.1.end());
            let fitting =
                value.parse().ok().filter(|n: &u64| n.is_power_of_two() && choice.1.contains(n));
            let fitting = fitting.ok_or(format!(
                "on line {number}, {name} is {value:?}, but must be a power of two from {least} to {most}"
            ))?;
            chosen.push((choice, fitting));
        }
        Ok(Choices { tuning, adapter: adapter.into(), chosen })
    }

    pub fn apply(&self, profile: &mut TuningProfile) {
        self.chosen.iter().for_each(|(choice, value)| choice.2(profile, *value));
    }
}
