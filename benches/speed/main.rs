//! Times wgarray beside hand-written WGSL and other libraries, turn and turn about, and checks
//! every result. `--help` lists the options.

mod check;
mod child;
mod classifier;
#[path = "../common/mod.rs"]
mod common;
mod hand;
mod options;
mod ours;
mod peers;
mod python;
mod race;
mod raw;
mod reference;
mod report;
mod rig;
mod row;
mod rows;
mod tune;

use std::process::ExitCode;

use common::Result;
use options::{Command, Options};
use report::Report;
use rig::Rig;

fn main() -> ExitCode {
    let done = Command::parse(std::env::args().skip(1)).and_then(|command| {
        match command {
            Command::Help => println!("{}", options::USAGE),
            Command::Serve(task) => common::serve::serve(|| ours::job_on_new_device(&task)),
            Command::Measure(options) => measure(&options)?,
        }
        Ok(())
    });
    done.inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn measure(options: &Options) -> Result<()> {
    let rig = Rig::new(options)?;
    if options.tune {
        // Larger arrays show no more, and would take the host long to make and to check.
        return tune::run(rig.side.min(8192), &rig.gpu, &options.folder);
    }
    let mut report = Report::begin(&rig, options.rounds);
    for (title, entries) in rows::SECTIONS {
        let chosen = entries(&rig).into_iter().filter(|entry| options.chooses(&entry.name));
        report.add(title, chosen.map(|entry| race::run(entry, options.rounds)).collect());
    }
    report.finish(&options.folder)
}
