//! The sides that NumPy and SciPy run: the jobs in `jobs.py`, each in a process of its own.

use std::process::Command;

use crate::check::Expected;
use crate::child;
use crate::common::job::Job;
use crate::peers::PATIENCE_SECONDS;
use crate::race::Problem;
use crate::row::{Pace, Side};

/// The program holds the script, so that it also runs away from the repository.
const JOBS: &str = include_str!("jobs.py");

/// The function `name` of `jobs.py`, called with `sizes`.
pub fn side(label: &'static str, name: &str, sizes: &[usize], expected: Expected) -> Side {
    let has_scipy = python("import scipy").output().is_ok_and(|output| output.status.success());
    let job: Job = if has_scipy {
        let mut command = python(JOBS);
        command.arg(name).args(sizes.iter().map(usize::to_string));
        child::warm(command, PATIENCE_SECONDS)
    } else {
        Box::new(|| Err(Problem::Unavailable("no python3 with SciPy is on the PATH".into()).into()))
    };
    Side { pace: Pace::Rationed, ..Side::new(label, job, expected) }
}

fn python(script: &str) -> Command {
    let mut command = Command::new("python3");
    command.args(["-c", script]);
    command
}
