//! Runs one task in one other library, for the benchmark in `benches/speed` to drive.

#[path = "../../common/mod.rs"]
mod common;
mod burn_models;
mod with_burn;
mod with_ndarray;
mod with_numr;

use common::Result;
use common::job::Job;
use common::task::Task;

fn main() {
    common::serve::serve(|| job(&std::env::args().skip(1).collect::<Vec<_>>()));
}

fn job(args: &[String]) -> Result<Job> {
    let [library, task, adapter] = args else {
        return Err("usage: peers LIBRARY TASK ADAPTER".into());
    };
    let task: Task = task.parse()?;
    match library.as_str() {
        "Burn" => with_burn::job(task.work, &task.inputs(), adapter),
        "numr" => with_numr::job(task.work, &task.inputs(), adapter),
        "ndarray" => with_ndarray::job(task.work, task.inputs()),
        _ => Err(format!("{library} is not a peer").into()),
    }
}
