//! Tuning files, as `scripts/bench --tune` writes them and as users then save them.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Result, Tuning};

use crate::device;

/// Every choice of version 1, with its least and its greatest value. All must stay valid.
const CHOICES: &[(&str, [u64; 2])] = &[
    ("map_threads", [8, 128]),
    ("map_loads", [1, 1024]),
    ("reduce_workgroups", [16, 4096]),
    ("column_workgroups", [16, 4096]),
    ("transpose_rows", [16, 32]),
    ("scan_words", [4, 32]),
    ("radix_keys", [8, 16]),
    ("product_tiles", [32, 512]),
];

fn text(tuning: &str, choices: &str) -> String {
    let info = device().wgpu_device().adapter_info();
    let adapter = format!("{}, {}", info.name, info.backend.to_str());
    format!("version = 1\ntuning = {tuning}\n{choices}adapter = {adapter}\n")
}

fn open(contents: impl AsRef<[u8]>) -> Result<Device> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    DeviceOptions::new().tuning_file(file.path()).open()
}

/// Integer results of every kernel that a choice shapes.
fn results(gpu: &Device) -> Result<Vec<Vec<i32>>> {
    let x = gpu.rng(1).integers(-99..99, [601, 333]).eval()?;
    let flat = x.flatten();
    let all = [
        &x * 3,
        x.sum(..),
        x.sum(0),
        x.t(),
        flat.cumulative_sum(0),
        flat.sort(0),
        x.t().matmul(&x),
    ];
    all.iter().map(Array::to_vec).collect()
}

#[test]
fn every_choice_gives_right_results_at_both_its_ends() -> Result<()> {
    let expected = results(&device())?;
    for (tuning, end) in [("gpu", 0), ("gpu", 1), ("cpu", 0), ("cpu", 1)] {
        let lines = CHOICES.iter().map(|(name, ends)| format!("{name} = {}\n", ends[end]));
        let gpu = open(text(tuning, &lines.collect::<String>()))?;
        assert!(results(&gpu)? == expected, "{tuning}, end {end}");
    }
    Ok(())
}

#[test]
fn a_file_changes_the_kernels_and_always_gives_the_same_bits() -> Result<()> {
    let clean = text("gpu", "map_threads = 32\nreduce_workgroups = 16\n");
    let from_notepad =
        format!("\u{feff}# Mine\n\n{clean}").replace('\n', " \r\n").replace(" = ", "=");
    let sums = [clean, from_notepad].map(|contents| -> Result<u32> {
        let gpu = open(contents)?;
        assert_eq!(gpu.tuning(), Tuning::Gpu);
        let x = gpu.rng(1).normal::<f32>(1 << 18);
        assert!(x.explain().to_string().contains("const THREADS = 32u;"));
        Ok(x.sum(..).item()?.to_bits())
    });
    assert_eq!(sums[0].clone()?, sums[1].clone()?);
    Ok(())
}

#[test]
fn a_damaged_or_foreign_file_is_refused_with_its_cause() {
    let good = text("gpu", "map_loads = 4\n");
    let refusal = |contents: &[u8]| open(contents).unwrap_err().to_string();
    for (from, to, cause) in [
        ("version = 1", "version = 2", r#"its version is "2", but this wgarray reads only 1"#),
        ("version = 1\n", "", "it does not start with `version = 1`"),
        ("= gpu", "= fast", r#"its tuning is "fast", but must be gpu or cpu"#),
        ("= 4", "= 5", r#"on line 3, map_loads is "5", but must be a power of two from 1 to 1024"#),
        ("= 4", "= 4096", r#"map_loads is "4096""#),
        ("= 4", "4", "line 3 is not `name = value`"),
        ("= 4", "= 4\nmap_loads = 2", "line 4 sets map_loads again"),
        ("map_loads", "map_lods", r#"line 3 names no choice: "map_lods""#),
        ("adapter = ", "adapter = Another ", r#"the tuning file is for "Another "#),
    ] {
        let message = refusal(good.replacen(from, to, 1).as_bytes());
        assert!(message.contains(cause), "{message}");
    }
    for len in 0..good.trim_end().len() {
        assert!(refusal(&good.as_bytes()[..len]).contains("the tuning file"), "{len} bytes");
    }
    assert!(refusal(b"\xff\xfev\0e\0").contains("UTF-8"));
    let missing = DeviceOptions::new().tuning_file("no such file").open().unwrap_err();
    assert!(missing.to_string().starts_with("open: the tuning file no such file: "), "{missing}");
}
