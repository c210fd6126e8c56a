//! `--tune`: races the values of each choice that a tuning file can make, and writes the winners.

use std::path::Path;
use std::time::{Duration, Instant};

use wgarray::{Device, DeviceOptions, Tuning};

use crate::common::Result;
use crate::common::task::{Task, Work};
use crate::race::{self, Record};
use crate::row::{Entry, Row, Side};
use crate::rows::square;
use crate::{ours, reference};

/// No further race starts after this long, which leaves the last one time to end in two minutes.
const PATIENCE: Duration = Duration::from_secs(90);
const ROUNDS: usize = 9;
/// The least gain in speed that is taken for more than noise.
const LEAST_GAIN: f64 = 1.05;

/// A choice, the work that it is timed on, and the values to try in the `gpu` and `cpu` tunings.
type Trial = (&'static str, Work, [&'static [u64]; 2]);

const TRIALS: &[Trial] = &[
    ("map_threads", Work::MultiplyAdd, [&[64, 128], &[16, 64]]),
    ("map_loads", Work::MultiplyAdd, [&[1, 4, 8], &[64, 256]]),
    ("reduce_workgroups", Work::Sum, [&[256, 4096], &[16, 256]]),
    ("column_workgroups", Work::ColumnSums, [&[256, 4096], &[16, 256]]),
    ("transpose_rows", Work::Transpose, [&[16], &[32]]),
    ("scan_words", Work::CumulativeSum, [&[8, 32], &[]]),
    ("radix_keys", Work::Sort, [&[16], &[]]),
    ("product_tiles", Work::Matmul, [&[32, 512], &[]]),
];

/// The present adapter, and the choices made for it so far.
struct Draft {
    tuning: Tuning,
    adapter: String,
    choices: Vec<String>,
}

impl Draft {
    fn text(&self, further: &str) -> String {
        let tuning = if self.tuning == Tuning::Cpu { "cpu" } else { "gpu" };
        let (choices, adapter) = (self.choices.concat(), &self.adapter);
        format!("version = 1\ntuning = {tuning}\n{choices}{further}adapter = {adapter}\n")
    }

    fn open(&self, further: &str) -> Result<Device> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, self.text(further))?;
        Ok(DeviceOptions::new().tuning_file(file.path()).open()?)
    }
}

pub fn run(side: usize, gpu: &Device, folder: &Path) -> Result<()> {
    let (start, info) = (Instant::now(), gpu.wgpu_device().adapter_info());
    let adapter = format!("{}, {}", info.name.trim(), info.backend.to_str());
    let mut draft = Draft { tuning: gpu.tuning(), adapter, choices: Vec::new() };
    println!("{gpu}; {:?} tuning; size 2^{}\n", draft.tuning, 2 * side.ilog2());
    println!("| choice | speed of each value to the default | chosen |\n| --- | --- | --- |");
    for &(name, work, values) in TRIALS {
        let values = values[usize::from(draft.tuning == Tuning::Cpu)];
        if values.is_empty() {
            continue;
        }
        if start.elapsed() > PATIENCE {
            println!("| {name} | not timed, for lack of time | the default |");
            continue;
        }
        let gains = gains(&draft, name, values, &task(work, side))?;
        let best = values.iter().zip(&gains).max_by(|a, b| a.1.total_cmp(b.1));
        let best = best.filter(|best| *best.1 >= LEAST_GAIN).map(|best| best.0);
        draft.choices.extend(best.map(|value| format!("{name} = {value}\n")));
        let each: Vec<_> =
            values.iter().zip(gains).map(|(x, gain)| format!("{x}: {gain:.2}")).collect();
        let chosen = best.map_or("the default".into(), u64::to_string);
        println!("| {name} | {} | {chosen} |", each.join(", "));
    }
    std::fs::create_dir_all(folder)?;
    let path = folder.join("tuning.txt");
    std::fs::write(&path, draft.text(""))?;
    println!(
        "\nTuned in {} s. Load {} with WGARRAY_TUNING_FILE.",
        start.elapsed().as_secs(),
        path.display()
    );
    Ok(())
}

fn task(work: Work, side: usize) -> Task {
    match work {
        // The choice of tile matters only where large tiles would be few.
        Work::Matmul => square(work, (side / 4).min(1024)),
        Work::Sort => Task { work, shape: vec![side * side / 16], offset: 0 },
        _ => square(work, side),
    }
}

/// The speed with each value, over the speed without. A wrong result is an error.
fn gains(draft: &Draft, name: &str, values: &[u64], task: &Task) -> Result<Vec<f64>> {
    let inputs = task.inputs();
    let expected = reference::expected(task.work, &inputs);
    let job = |further: &str| ours::job(&draft.open(further)?, task.work, &inputs);
    let mut row = Row::new(&task.shape, job("")?, expected.clone());
    for value in values {
        row = row.against([Side::new(
            "value",
            job(&format!("{name} = {value}\n"))?,
            expected.clone(),
        )]);
    }
    let Record { outcomes, .. } = race::run(Entry::new(name, || Ok(row)), ROUNDS);
    if let Some(problem) = outcomes.iter().find_map(|outcome| outcome.verdict.as_ref().err()) {
        return Err(format!("{name}: {problem}").into());
    }
    Ok(outcomes.iter().filter_map(|outcome| outcome.ratio).collect())
}
