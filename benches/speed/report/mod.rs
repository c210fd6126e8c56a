//! The results: Markdown on standard output as they come, and then JSON and a chart in a folder.

mod chart;
mod json;
mod markdown;
mod targets;

use std::path::Path;

use wgarray::wgpu::DeviceType;

use crate::common::Result;
use crate::race::{Problem, Record};
use crate::rig::Rig;
use crate::row::label;

pub struct Report {
    /// The adapter and the settings, in a line.
    setting: String,
    is_software: bool,
    sections: Vec<Section>,
}

struct Section {
    title: &'static str,
    records: Vec<Record>,
}

impl Report {
    pub fn begin(rig @ Rig { gpu, .. }: &Rig, rounds: usize) -> Report {
        let (tuning, size) = (gpu.tuning(), rig.elements().ilog2());
        let build = if cfg!(debug_assertions) { "; a debug build" } else { "" };
        let setting = format!("{gpu}; {tuning:?} tuning; size 2^{size}; {rounds} rounds{build}");
        println!("{setting}\n\n{}", markdown::KEY);
        let is_software = gpu.wgpu_device().adapter_info().device_type == DeviceType::Cpu;
        Report { setting, is_software, sections: Vec::new() }
    }

    pub fn add(&mut self, title: &'static str, records: Vec<Record>) {
        if !records.is_empty() {
            let section = Section { title, records };
            println!("\n{}", markdown::section(&section));
            self.sections.push(section);
        }
    }

    /// A missed target is no error, nor is a peer's failure. Any other side's is.
    pub fn finish(self, folder: &Path) -> Result<()> {
        if self.sections.is_empty() {
            return Err("no row has such a name".into());
        }
        let targets = targets::judge(&self);
        println!("\n{}", markdown::targets(&targets));
        std::fs::create_dir_all(folder)?;
        std::fs::write(folder.join("speed.json"), format!("{:#}\n", json::of(&self, &targets)))?;
        std::fs::write(folder.join("speed.svg"), chart::of(&self))?;
        eprintln!("speed.json and speed.svg are in {}", folder.display());

        let broken: Vec<_> = self.records().filter(|r| is_broken(r)).map(|r| &r.name[..]).collect();
        match broken[..] {
            [] => Ok(()),
            _ => Err(format!("wrong or failed: {}", broken.join("; ")).into()),
        }
    }

    fn records(&self) -> impl Iterator<Item = &Record> {
        self.sections.iter().flat_map(|section| &section.records)
    }
}

fn is_broken(record: &Record) -> bool {
    let mut own = record.outcomes.iter().filter(|outcome| !label::PEERS.contains(&outcome.label));
    own.any(|outcome| !matches!(outcome.verdict, Ok(_) | Err(Problem::Unavailable(_))))
}
