//! Holds the `gpu` tuning's scans to their launches, bytes, barriers and banks, and takes the
//! look-back down each of its paths.

use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::trace;
use crate::device::{Device, DeviceOptions};
use crate::dtype::DType;
use crate::error::Result;
use crate::expr::{Reducer, Sweep};
use crate::kernels::{self, Algorithm, Builder, Job, Stage};
use crate::ops::{DynArray, Scan};
use crate::program::{Capabilities, Command, Dispatch, Parameter, Program, Template, Tuning};

/// The 32-bit elements in a tile.
const TILE: usize = 4096;
const LEN: usize = 6 * TILE;

/// A device with subgroups if the adapter has them, and one without.
fn devices() -> Result<[Device; 2]> {
    let open = |bare| DeviceOptions::new().tuning(Tuning::Gpu).webgpu_limits(bare).open();
    Ok([open(false)?, open(true)?])
}

/// Words that use both their halves.
fn words(len: usize) -> Vec<u32> {
    (1..=len as u32).map(|n| n.wrapping_mul(0x9e37_79b9)).collect()
}

fn running_sums(words: &[u32]) -> Vec<u32> {
    let add = |sum: &mut u32, word: &u32| {
        *sum = sum.wrapping_add(*word);
        Some(*sum)
    };
    words.iter().scan(0, add).collect()
}

fn looks_back(kernel: &Dispatch) -> bool {
    matches!(kernel.key.template, Template::LookBackSubgroups | Template::LookBackRaking)
}

fn only_kernel(program: &Program) -> &Dispatch {
    assert_eq!(program.dispatches().count(), 1);
    program.dispatches().next().expect("one kernel")
}

#[test]
fn integers_take_one_pass_and_floats_keep_their_order() -> Result<()> {
    for gpu in devices()? {
        let x = gpu.array(&words(LEN), LEN)?;
        let starts = x.less(9u32);
        for y in
            [x.cumulative_sum_as::<u32>(0), x.cumulative_max(Scan::along(0).segmented(&starts))]
        {
            let program = y.as_dyn().program()?;
            assert!(looks_back(only_kernel(&program)));
            assert!(matches!(program.commands[0], Command::Clear(..)));
        }
        let Program { commands, .. } = x.cumulative_sum_as::<u32>(0).as_dyn().program()?;
        let moved: u64 = commands.iter().map(Command::traffic).map(|t| t.0 + t.1).sum();
        assert!(moved < (2 * 4 * LEN + 64) as u64, "{moved}");
        // The check for overflow runs in the scan's own kernel.
        assert!(looks_back(only_kernel(&x.cumulative_sum(0).as_dyn().program()?)));
        let selected = x.as_dyn().compacted(starts.as_dyn(), 9)?.program()?;
        assert_eq!(selected.dispatches().filter(|kernel| looks_back(kernel)).count(), 1);

        let floats = x.cast::<f32>().cumulative_sum(0).as_dyn().program()?;
        let closure = x.scan(0, 0, |a, b| a + b).as_dyn().program()?;
        for program in [floats, closure] {
            assert_eq!(Vec::from_iter(program.dispatches().map(looks_back)), [false; 3]);
        }
    }
    Ok(())
}

#[test]
fn a_scan_over_its_own_input_does_not_look_back() -> Result<()> {
    let device = Capabilities::webgpu();
    for in_place in [false, true] {
        let mut builder = Builder::new(&device);
        let [x, y] = [(); 2].map(|()| builder.scratch(DType::U32, &[LEN]));
        let store = Stage::writing([DType::U32], vec![if in_place { x.clone() } else { y }]);
        let job = Job::fold(vec![x], Reducer::Sum.operator(DType::U32), store);
        kernels::Scan(Sweep { axis: 0, reverse: false, exclusive: false })
            .run(&mut builder, job)?;
        assert_eq!(builder.program.dispatches().any(looks_back), !in_place);
    }
    Ok(())
}

#[test]
fn a_tile_passes_few_barriers_with_coalesced_packs_and_no_bank_conflict() -> Result<()> {
    use DType::{C64, F32, U32};
    for gpu in devices()? {
        // Each with the tiles that the first workgroup of its last kernel scans.
        for (dtype, shape, tiles) in [
            (U32, [1, LEN], 1),
            (F32, [1, LEN], 1),
            (C64, [1, TILE / 2], 1),
            (F32, [16, 512], 2),
            (F32, [64, 16], 1),
        ] {
            let zeros = vec![0; shape[0] * shape[1] * dtype.size()];
            let x = DynArray::from_bytes(&gpu, &zeros, shape, dtype)?;
            let program = x.cumulative_sum_as(1, dtype)?.program()?;
            let kernel = program.dispatches().last().expect("a kernel");
            let trace = trace::of(&gpu, kernel)?;
            // A look-back also has one `workgroupUniformLoad`, which the trace does not count.
            let barriers = match kernel.key.template {
                Template::ScanSubgroups => 1,
                Template::ScanRaking | Template::LookBackSubgroups => 2,
                _ => 3,
            };
            assert_eq!(trace.barriers, barriers * tiles, "{dtype} {shape:?}");
            assert_eq!(trace.conflicts(), 1, "{dtype} {shape:?}");
            let packs =
                trace.accesses.iter().filter(|x| !x.site.in_workgroup && x.site.bytes == 16);
            let lines = Vec::from_iter(packs.map(trace::Access::lines));
            assert!(!lines.is_empty());
            assert!(dtype == C64 || lines.iter().all(|[touched, least]| touched == least));
        }
    }
    Ok(())
}

/// Runs some workgroups of a look-back over `words(LEN)`, and returns the results and the statuses.
fn run(
    gpu: &Device,
    tries: u32,
    statuses: &[u32],
    workgroups: u32,
) -> Result<(Vec<u32>, Vec<u32>)> {
    let x = gpu.array(&words(LEN), LEN)?;
    let program = x.cumulative_sum_as::<u32>(0).as_dyn().program()?;
    let (kernel, device) = (only_kernel(&program), gpu.wgpu_device());
    let is_tries =
        |p: &Parameter| matches!(*p, Parameter::Setting(n) if kernel.key.settings[n] == "tries");
    let mut parameters = kernel.parameters.clone();
    parameters[kernel.key.parameters().iter().position(is_tries).expect("a setting")] = tries;

    let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_SRC;
    let buffers = [&parameters, &words(LEN), &vec![0; LEN], statuses].map(|words| {
        let contents = bytemuck::cast_slice(words);
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    });
    trace::dispatch(gpu, &crate::wgsl::source(&kernel.key), &[&buffers], workgroups);
    let read = |n: usize, len| gpu.array_from_buffer::<u32>(&buffers[n], 0, len)?.to_vec();
    Ok((read(2, LEN)?, read(3, statuses.len())?))
}

/// The two words of a status: 1 is the state of a tile's total, and 2 that of a prefix.
fn status(state: u32, item: u32) -> [u32; 2] {
    [item & 0xffff, item >> 16].map(|half| state << 16 | half)
}

#[test]
fn with_no_tries_each_workgroup_reduces_all_earlier_tiles_itself() -> Result<()> {
    let sums = running_sums(&words(LEN));
    let prefixes = sums.chunks(TILE).flat_map(|tile| status(2, tile[TILE - 1]));
    // The seventh workgroup has no task, as at the end of a grid of several rows.
    let want = (sums.clone(), Vec::from_iter([7].into_iter().chain(prefixes)));
    for gpu in devices()? {
        assert_eq!(run(&gpu, 0, &[0; 13], 7)?, want);
    }
    Ok(())
}

#[test]
fn a_look_back_passes_totals_and_stalled_tiles_and_stops_at_a_prefix() -> Result<()> {
    // These differ from what the tiles hold, so the results show that the statuses were used.
    let (prefix, total) = (0x1234_5678, 0xfedc_ba98);
    let half_written = [status(2, 7)[0], 0];
    let tiles = [[0; 2], status(2, prefix), [0; 2], status(1, total), half_written, [0; 2]];
    let statuses = [&[5], tiles.as_flattened()].concat();

    let words = words(LEN);
    let tile = |n: usize| &words[n * TILE..][..TILE];
    let want = running_sums(&[&[prefix, total], tile(2), tile(4), tile(5)].concat());
    for gpu in devices()? {
        let (results, statuses) = run(&gpu, 3, &statuses, 1)?;
        assert_eq!(results[5 * TILE..], want[want.len() - TILE..]);
        assert_eq!(statuses[5..7], status(1, running_sums(tile(2))[TILE - 1]));
        assert_eq!(statuses[11..], status(2, results[LEN - 1]));
    }
    Ok(())
}

#[test]
fn each_run_of_a_prepared_scan_starts_from_clear_statuses() -> Result<()> {
    let [gpu, _] = devices()?;
    let x = gpu.array(&words(LEN), LEN)?;
    let scan = gpu.prepare((&x, 0u32), |(x, k)| (x + k).cumulative_sum_as::<u32>(0))?;
    for k in 1..4 {
        let shifted = Vec::from_iter(words(LEN).iter().map(|word| word.wrapping_add(k)));
        assert_eq!(scan.run((&x, k))?.to_vec()?, running_sums(&shifted));
    }
    Ok(())
}
