//! Holds the sorts of the `gpu` tuning to their launches, bytes, barriers and bank conflicts.

use super::trace::{self, Trace};
use crate::array::Array;
use crate::device::{Device, DeviceOptions};
use crate::error::Result;
use crate::program::{Program, Template, Tuning};

/// The keys in a tile of a radix pass.
const TILE: usize = 2048;

fn open(tuning: Tuning, bare: bool) -> Result<Device> {
    DeviceOptions::new().tuning(tuning).webgpu_limits(bare).open()
}

fn zeros(gpu: &Device, shape: [usize; 2]) -> Result<Array<u32>> {
    gpu.array(&vec![0; shape[0] * shape[1]], shape)
}

fn sort_and_argsort(x: &Array<u32>) -> Result<[Program; 2]> {
    Ok([x.sort(1).as_dyn().program()?, x.argsort(1).as_dyn().program()?])
}

/// The trace of the nth launch of a sort whose first buffer holds `key(position)`.
fn traced(x: &Array<u32>, n: usize, key: fn(usize) -> u32) -> Result<(Template, Trace)> {
    let program = x.sort(1).as_dyn().program()?;
    let kernel = program.dispatches().nth(n).expect("so many launches");
    let word = |binding, position| if binding == 0 { key(position) } else { 0 };
    Ok((kernel.key.template, trace::on_words(x.device(), kernel, word)?))
}

fn random(position: usize) -> u32 {
    let mix = |x: u32| (x ^ (x >> 16)).wrapping_mul(0x45d9_f3b5);
    mix(mix(mix(position as u32))) >> 8
}

fn mean_conflicts(trace: &Trace) -> f64 {
    let shared: Vec<_> = trace.accesses.iter().filter(|access| access.site.in_workgroup).collect();
    shared.iter().map(|access| access.conflicts()).sum::<usize>() as f64 / shared.len() as f64
}

#[test]
fn a_sort_of_words_takes_at_most_twelve_launches() -> Result<()> {
    for bare in [false, true] {
        let gpu = open(Tuning::Gpu, bare)?;
        for (shape, launches) in [
            ([1, 100], 1),
            ([64, 2048], 1),
            ([1, 4097], 12),
            ([5, 70_001], 12),
            ([1, 1 << 23], 12),
            // A row of one part needs no sums over its parts.
            ([1024, 6144], 8),
        ] {
            for program in sort_and_argsort(&zeros(&gpu, shape)?)? {
                assert_eq!(program.commands.len(), launches, "{shape:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn each_radix_pass_reads_twice_and_writes_once() -> Result<()> {
    let x = zeros(&open(Tuning::Gpu, true)?, [1, 1 << 23])?;
    let Program { commands, .. } = x.sort(1).as_dyn().program()?;
    let moved: u64 = commands.iter().map(|command| command.traffic()).map(|t| t.0 + t.1).sum();
    assert!(moved as f64 / f64::from(4 << 23) < 12.3, "{moved} bytes");
    Ok(())
}

#[test]
fn a_bitonic_sort_in_registers_has_few_barriers_and_no_conflicts() -> Result<()> {
    let gpu = open(Tuning::Gpu, true)?;
    for (len, barriers) in [(8, 2), (2048, 25)] {
        let (template, trace) = traced(&zeros(&gpu, [2 * TILE / len, len])?, 0, random)?;
        assert_eq!(template, Template::BitonicRegisters);
        assert_eq!((trace.barriers, trace.conflicts()), (barriers, 1), "rows of {len}");
    }
    Ok(())
}

#[test]
fn a_bitonic_sort_in_workgroup_memory_has_two_way_conflicts_at_most() -> Result<()> {
    let (template, trace) = traced(&zeros(&open(Tuning::Cpu, true)?, [1, 32])?, 0, random)?;
    assert_eq!(template, Template::Bitonic);
    assert!(trace.conflicts() <= 2);
    Ok(())
}

#[test]
fn counting_and_summing_digits_spare_the_banks() -> Result<()> {
    let x = zeros(&open(Tuning::Gpu, true)?, [1, 300 * TILE])?;
    for (n, expected, barriers) in [(0, Template::RadixCount, 2), (1, Template::RadixSums, 1)] {
        let (template, trace) = traced(&x, n, |_| 0)?;
        assert_eq!((template, trace.barriers, trace.conflicts()), (expected, barriers, 1));
    }
    let (_, trace) = traced(&x, 0, random)?;
    assert!(mean_conflicts(&trace) < 2.5);
    Ok(())
}

#[test]
fn a_radix_tile_conflicts_only_where_its_keys_choose_the_address() -> Result<()> {
    for bare in [false, true] {
        let x = zeros(&open(Tuning::Gpu, bare)?, [1, 3 * TILE])?;
        let has_subgroups = x.device().wgpu_device().features().contains(wgpu::Features::SUBGROUP);
        let (template, equal) = traced(&x, 2, |_| 0)?;
        let (_, varied) = traced(&x, 2, random)?;
        assert!(mean_conflicts(&varied) < 2.5);
        if has_subgroups {
            assert_eq!(template, Template::RadixBallots);
            // The trace takes 32 threads as served together, though smaller subgroups are not.
            let lanes = x.device().wgpu_device().adapter_info().subgroup_min_size;
            let turns = (32 / lanes).max(1);
            assert!(equal.barriers <= 7 + turns && equal.conflicts() <= turns as usize);
        } else {
            assert_eq!(template, Template::RadixMasks);
            assert_eq!((equal.barriers, equal.conflicts()), (26, 1));
        }
    }
    Ok(())
}

#[test]
fn a_radix_tile_stores_equal_digits_side_by_side() -> Result<()> {
    let x = zeros(&open(Tuning::Gpu, true)?, [1, 3 * TILE])?;
    // Neighbouring keys all differ, and each digit's items fill whole warps.
    let (_, trace) = traced(&x, 2, |position| position as u32 % 32)?;
    for access in trace.accesses.iter().filter(|access| !access.site.in_workgroup) {
        let [touched, needed] = access.lines();
        assert_eq!(touched, needed);
    }
    Ok(())
}
