//! A plan as text, for tests to assert on. Each command has a line with the slots that it reads and
//! writes, and the last command of a step says why the step's arrays are stored.

use std::fmt;

use super::planner::{Plan, Step};
use crate::program::{Command, Dispatch};

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Step { commands, stores, .. } in &self.steps {
            let lines: Vec<_> = self.program.commands[commands.clone()].iter().map(line).collect();
            let cuts: Vec<_> = stores.iter().map(|(_, cut)| format!("{cut:?}")).collect();
            writeln!(f, "{} ({})", lines.join("\n"), cuts.join(", "))?;
        }
        Ok(())
    }
}

fn line(command: &Command) -> String {
    match command {
        Command::Copy { from, to, .. } => format!("copy s{} -> s{}", from.0, to.0),
        Command::Clear(slot, _) => format!("clear s{slot}"),
        Command::Dispatch(dispatch) => {
            format!(
                "{}{} ->{}",
                dispatch.key.label(),
                slots(dispatch, false),
                slots(dispatch, true)
            )
        }
    }
}

/// The slots that a kernel may write, or those that it only reads. A part of a slot has its start.
fn slots(dispatch: &Dispatch, writable: bool) -> String {
    let bounds = dispatch
        .bounds
        .iter()
        .zip(&dispatch.key.bindings)
        .filter(|bound| bound.1.writable == writable);
    bounds
        .map(|(bound, _)| match bound.start {
            0 => format!(" s{}", bound.slot),
            start => format!(" s{}+{start}", bound.slot),
        })
        .collect()
}
