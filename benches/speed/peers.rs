//! The sides that the program in `benches/peers` runs.

use std::process::Command;

use crate::check::Expected;
use crate::child;
use crate::common::task::{Task, Work};
use crate::rig::Rig;
use crate::row::{Pace, Side, label};

/// How long an answer may take. Burn can tune for minutes before its first.
pub const PATIENCE_SECONDS: u64 = 300;
/// A scan has nothing to tune, and Burn's takes quadratic time.
const SCAN_PATIENCE_SECONDS: u64 = 15;

/// None, unless peers were asked for.
pub fn sides(rig: &Rig, task: &Task, expected: &Expected, pace: Pace) -> Vec<Side> {
    let Some(program) = &rig.peers else { return Vec::new() };
    let needs_device =
        pace == Pace::Cold || matches!(task.work, Work::Upload | Work::Readback | Work::Tiny);
    let seconds =
        if task.work == Work::CumulativeSum { SCAN_PATIENCE_SECONDS } else { PATIENCE_SECONDS };
    let side = |peer: &'static str| {
        let mut command = Command::new(program);
        command.arg(peer).arg(task.to_string()).arg(rig.gpu.wgpu_device().adapter_info().name);
        let job = match pace {
            Pace::Cold => child::cold(command, seconds, expected.positions.clone()),
            _ => child::warm(command, seconds),
        };
        Side { pace, ..Side::new(peer, job, expected.roughly()) }
    };
    let takes_part = |&peer: &&str| match task.work {
        Work::Eigh | Work::Svd => peer == label::NUMR,
        Work::Classifier | Work::Gpt2 | Work::ResNet => peer == label::BURN,
        _ => !(needs_device && peer == label::NDARRAY),
    };
    label::PEERS.into_iter().filter(takes_part).map(side).collect()
}
