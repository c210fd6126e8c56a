//! Runs the checks and the timings, and words their results for a bug report.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::time::Instant;

use super::checks::CHECKS;
use super::throughput;
use crate::device::{Device, DeviceOptions};
use crate::dtype::DType;
use crate::error::Result;
use crate::eval::{template_of, templates};
use crate::program::Tuning;

/// Checks the default adapter, writes a report to `out`, and returns whether every check passed.
///
/// The report names the adapter, its driver, limits and quirks. Every shader template that the adapter
/// can run is compared with a result from the host. Last come the rates of a copy, a sum and a matrix
/// product. The test opens devices of its own, and takes up to a minute.
///
/// # Errors
/// When `out` cannot be written. A device that fails is a part of the report.
pub fn selftest(out: &mut dyn Write) -> io::Result<bool> {
    use std::env::consts::{ARCH, OS};
    writeln!(out, "wgarray {} on {OS} {ARCH}", env!("CARGO_PKG_VERSION"))?;
    let is_setting = |name: &str| name.starts_with("WGARRAY_") || name.starts_with("WGPU_");
    for (name, value) in std::env::vars_os().filter(|(name, _)| is_setting(&name.to_string_lossy()))
    {
        writeln!(out, "{}={}", name.display(), value.display())?;
    }
    let gpu = match Device::new() {
        Ok(gpu) => gpu,
        Err(error) => return writeln!(out, "FAILED: {error}").map(|()| false),
    };
    describe(out, &gpu)?;

    let start = Instant::now();
    let mut tally = Tally { unchecked: templates().collect(), passed: 0, failed: 0 };
    writeln!(out, "\nChecks, with the default settings")?;
    tally.run(out, Ok(gpu.clone()), true)?;
    // The other tuning and WebGPU's limits choose the templates that the defaults do not.
    for (tuning, is_bare) in [(Tuning::Gpu, false), (Tuning::Gpu, true), (Tuning::Cpu, false)] {
        let limits = if is_bare { " and WebGPU's limits" } else { "" };
        writeln!(out, "Further templates, with the {tuning:?} tuning{limits}")?;
        tally.run(out, DeviceOptions::new().tuning(tuning).webgpu_limits(is_bare).open(), false)?;
    }
    let Tally { unchecked, passed, mut failed } = tally;
    let (all, seconds) = (templates().count(), start.elapsed().as_secs_f64());
    let checked = all - unchecked.len();
    writeln!(
        out,
        "{passed} passed and {failed} failed in {seconds:.0} s, on {checked} of {all} templates"
    )?;
    if !unchecked.is_empty() {
        writeln!(out, "Not used on this adapter: {}", Vec::from_iter(unchecked).join(", "))?;
    }

    writeln!(out, "\nThroughput of float32")?;
    match throughput::measure(&gpu) {
        Ok(rates) => rates
            .iter()
            .try_for_each(|(name, rate, unit)| writeln!(out, "  {name:8}{rate:9.1} {unit}"))?,
        Err(error) => {
            failed += 1;
            writeln!(out, "  FAILED: {error}")?;
        }
    }
    Ok(failed == 0)
}

fn describe(out: &mut dyn Write, gpu: &Device) -> io::Result<()> {
    let (info, limits) = (gpu.wgpu_device().adapter_info(), gpu.wgpu_device().limits());
    let (kind, vendor, id) = (info.device_type, info.vendor, info.device);
    writeln!(
        out,
        "Adapter    {} ({kind:?}, {vendor:04x}:{id:04x}), on {}",
        info.name, info.backend
    )?;
    writeln!(out, "Driver     {} {}", info.driver, info.driver_info)?;
    writeln!(out, "Tuning     {:?}", gpu.tuning())?;
    writeln!(
        out,
        "Limits     {} MiB in a buffer, {} MiB in a binding, {} storage buffers, {} threads and {} bytes in a workgroup",
        limits.max_buffer_size >> 20,
        limits.max_storage_buffer_binding_size >> 20,
        limits.max_storage_buffers_per_shader_stage,
        limits.max_compute_invocations_per_workgroup,
        limits.max_compute_workgroup_storage_size,
    )?;
    match gpu.capabilities().subgroups {
        Some([least, most]) => writeln!(out, "Subgroups  {least} to {most} lanes")?,
        None => writeln!(out, "Subgroups  not used")?,
    }
    let support = |dtype| if gpu.emulates(dtype) { "emulated" } else { "native" };
    writeln!(out, "64 bits    int64 {}, float64 {}", support(DType::I64), support(DType::F64))?;
    writeln!(out, "Quirks     {}", gpu.quirks().len())?;
    gpu.quirks().iter().try_for_each(|quirk| writeln!(out, "  {quirk}"))
}

struct Tally {
    /// The templates that no check has run yet.
    unchecked: BTreeSet<String>,
    passed: usize,
    failed: usize,
}

impl Tally {
    /// Runs `all` the checks on a device, or only those that reach a new template there.
    fn run(&mut self, out: &mut dyn Write, gpu: Result<Device>, all: bool) -> io::Result<()> {
        let gpu = match gpu {
            Ok(gpu) => gpu,
            Err(error) => return self.fail(out, &error.to_string()),
        };
        for (name, check) in CHECKS {
            let trial = match check(&gpu) {
                Ok(trial) => trial,
                Err(error) => {
                    self.fail(out, &format!("{name}: {error}"))?;
                    continue;
                }
            };
            let kernels = trial.result.explain().kernels;
            let used = BTreeSet::from_iter(kernels.iter().filter_map(template_of));
            if !all && self.unchecked.is_disjoint(&used) {
                continue;
            }
            self.unchecked.retain(|template| !used.contains(template));
            // If the driver crashes or hangs, the report ends with the name of the check.
            write!(out, "  {name:28}")?;
            out.flush()?;
            match trial.fault().unwrap_or_else(|error| Some(error.to_string())) {
                Some(fault) => self.fail(out, &format!("{fault}; templates: {used:?}"))?,
                None => {
                    self.passed += 1;
                    writeln!(out, "ok")?;
                }
            }
        }
        Ok(())
    }

    fn fail(&mut self, out: &mut dyn Write, reason: &str) -> io::Result<()> {
        self.failed += 1;
        writeln!(out, "  FAILED: {reason}")
    }
}
