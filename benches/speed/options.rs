//! The command line.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::common::Result;
use crate::common::task::Task;

pub const USAGE: &str = "\
usage: speed [OPTION...] [NAME...]
  NAME           runs only the rows whose names contain one of these, in any case
  --exact        a NAME must be the whole of a row's name
  --rounds N     timed rounds for each row (21)
  --size N       arrays of 2^N elements, for an even N from 16 to 28
                 (24 on a software driver, and on a GPU the most that fits)
  --peers PATH   also times Burn, numr and ndarray, with the program built from benches/peers
                 (scripts/bench builds that, and takes no PATH)
  --tune         in place of the rows, finds the best kernel shapes for this adapter
  --out FOLDER   where speed.json and speed.svg, or tuning.txt, go (target/bench)";

/// The benchmark starts itself with this, to time a cold start.
pub const SERVE: &str = "--serve";
pub const SIZES: RangeInclusive<u32> = 16..=28;

pub enum Command {
    Help,
    Serve(Task),
    Measure(Options),
}

pub struct Options {
    names: Vec<String>,
    exact: bool,
    pub tune: bool,
    pub rounds: usize,
    pub size: Option<u32>,
    pub peers: Option<PathBuf>,
    pub folder: PathBuf,
}

impl Command {
    pub fn parse(args: impl Iterator<Item = String>) -> Result<Command> {
        let mut options = Options {
            names: Vec::new(),
            exact: false,
            tune: false,
            rounds: 21,
            size: None,
            peers: None,
            folder: "target/bench".into(),
        };
        // `cargo bench` adds this one.
        let mut args = args.filter(|arg| arg != "--bench");
        while let Some(arg) = args.next() {
            let refusal = || format!("{arg} needs a value as below\n{USAGE}");
            let mut value = || args.next().ok_or_else(refusal);
            match arg.as_str() {
                "--help" | "-h" => return Ok(Command::Help),
                SERVE => return Ok(Command::Serve(value()?.parse()?)),
                "--exact" => options.exact = true,
                "--tune" => options.tune = true,
                "--rounds" => {
                    let rounds = value()?.parse().ok().filter(|&rounds| rounds > 0);
                    options.rounds = rounds.ok_or_else(refusal)?;
                }
                "--size" => {
                    let size = value()?.parse().ok().filter(|n| SIZES.contains(n) && n % 2 == 0);
                    options.size = Some(size.ok_or_else(refusal)?);
                }
                "--peers" => options.peers = Some(std::path::absolute(value()?)?),
                "--out" => options.folder = value()?.into(),
                _ if arg.starts_with('-') => {
                    return Err(format!("{arg} is no option\n{USAGE}").into());
                }
                _ => options.names.push(arg.to_lowercase()),
            }
        }
        Ok(Command::Measure(options))
    }
}

impl Options {
    pub fn chooses(&self, row: &str) -> bool {
        let row = row.to_lowercase();
        let matches = |name: &String| if self.exact { row == *name } else { row.contains(name) };
        self.names.is_empty() || self.names.iter().any(matches)
    }
}
