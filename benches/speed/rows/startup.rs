//! How long a new process takes to open a device, make and upload its inputs, and read a result.

use std::process::Command;

use super::tasks::square;
use crate::common::Result;
use crate::common::task::{Task, Work};
use crate::options::SERVE;
use crate::rig::Rig;
use crate::row::{Entry, Pace, Row};
use crate::{child, peers, reference};

pub const FIRST_SUM: &str = "first sum";

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    let side = rig.modest_side();
    vec![
        Entry::new(FIRST_SUM, move || row(rig, &square(Work::Sum, side))),
        Entry::new("first matmul", move || row(rig, &square(Work::Matmul, side / 4))),
    ]
}

fn row(rig: &Rig, task: &Task) -> Result<Row> {
    let expected = reference::expected(task.work, &task.inputs());
    let mut command = Command::new(std::env::current_exe()?);
    command.args([SERVE, &task.to_string()]);
    let job = child::cold(command, peers::PATIENCE_SECONDS, expected.positions.clone());
    let peers = peers::sides(rig, task, &expected, Pace::Cold);
    let mut row = Row::new(&task.shape, job, expected);
    row.sides[0].pace = Pace::Cold;
    Ok(row.against(peers))
}
