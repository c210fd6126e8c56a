//! Checks this machine's GPU, and prints a report that is fit to paste into a bug report.

use std::io;
use std::process::ExitCode;

fn main() -> io::Result<ExitCode> {
    let has_passed = wgarray::selftest(&mut io::stdout())?;
    Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
