//! How large work is cut, as the plans of small traces under small limits, with no adapter.

use std::sync::Arc;

use crate::dtype::DType::{F32, I32, U8, U32};
use crate::error::{Error, Result};
use crate::expr::{Function, Sweep};
use crate::plan::Plan;
use crate::program::{Capabilities, Command};
use crate::trace::testing::{Array, assert_lines};
use crate::trace::{Fold, Primitive, Selection, Trace};

/// The 32-bit elements in one binding.
const FITS: usize = 1024;

fn plan_on(device: &Capabilities, trace: &Trace, root: &Array) -> Result<Plan> {
    let plan = Plan::new(&trace.asking_for(&[root]), device)?;
    for bound in plan.program.dispatches().flat_map(|dispatch| &dispatch.bounds) {
        assert!(bound.end - bound.start <= device.max_binding_bytes, "{plan}");
    }
    Ok(plan)
}

fn plan(trace: &Trace, root: &Array) -> Plan {
    let device = Capabilities { max_binding_bytes: 4 * FITS as u64, ..Capabilities::webgpu() };
    plan_on(&device, trace, root).unwrap()
}

#[test]
fn a_map_runs_on_each_chunk() {
    let mut t = Trace::default();
    let x = t.stored(F32, &[3 * FITS / 2]);
    let y = t.map(Function::Exp, &[&x]);
    assert_lines(
        plan(&t, &y),
        "map(exp) s0 -> s1
         map(exp) s0+2048 -> s1+2048
         map(exp) s0+4096 -> s1+4096 (Output)",
    );
}

#[test]
fn a_reduction_folds_the_items_of_its_chunks() {
    let mut t = Trace::default();
    let x = t.stored(F32, &[3 * FITS / 2]);
    let y = t.reduce(Fold::Sum, &x);
    assert_lines(
        plan(&t, &y),
        "reduce(add) s0 -> s2
         reduce(add) s0+2048 -> s2
         reduce(add) s0+4096 -> s2
         reduce(add) s2 -> s1 (Output)",
    );
}

#[test]
fn a_scan_starts_each_chunk_from_the_totals_before_it() {
    let mut t = Trace::default();
    let x = t.stored(F32, &[3 * FITS / 2]);
    let sweep = Sweep { axis: 0, reverse: false, exclusive: false };
    let y = t.like(Primitive::Scan { fold: Fold::Sum, sweep, is_segmented: false }, &[&x]);
    assert_lines(
        plan(&t, &y),
        "reduce(add) s0 -> s2
         reduce(add) s0+2048 -> s2
         reduce(add) s0+4096 -> s2
         scan(add) s2 -> s3
         scan(add) s0 s3 -> s1
         scan(add) s0+2048 s3 -> s1+2048
         scan(add) s0+4096 s3 -> s1+4096 (Output)",
    );
}

#[test]
fn a_gather_binds_each_chunk_of_its_table_in_place() {
    let mut t = Trace::default();
    let (table, indices) = (t.stored(F32, &[3 * FITS]), t.stored(U32, &[9]));
    let selection = Arc::new(Selection::along(&[3 * FITS], [0].into_iter(), &[9]));
    let y = t.one(Primitive::Gather(selection), &[&table, &indices], F32, &[9]);
    assert_lines(
        plan(&t, &y),
        "map(less, gather, subtract, where) s1 s0 s0+4096 s0+8192 -> s2 (Output)",
    );
}

#[test]
fn writes_at_computed_positions_run_once_for_each_chunk_of_their_target() {
    let mut t = Trace::default();
    let positions = t.stored(U32, &[9]);
    let counts = t.one(Primitive::Bincount, &[&positions], I32, &[2 * FITS]);
    assert_lines(
        plan(&t, &counts),
        "clear s1
         atomic_scatter(subtract) s0 -> s1
         atomic_scatter(subtract) s0 -> s1+4096 (Output)",
    );
    let placed = t.one(Primitive::Place, &[&positions, &positions], U32, &[2 * FITS]);
    assert_lines(
        plan(&t, &placed),
        "map(subtract, scatter) s0 -> s1
         map(subtract, scatter) s0 -> s1+4096 (Updated)",
    );
}

#[test]
fn a_row_past_a_binding_is_sorted_in_runs_that_search_each_other() {
    let mut t = Trace::default();
    let x = t.stored(U32, &[2 * FITS]);
    let y = t.like(Primitive::Sort { axis: 0, descending: false }, &[&x]);
    let listing = plan(&t, &y).to_string();
    let count = |word| listing.lines().filter(|line| line.contains(word)).count();
    assert_eq!([count("sort("), count("scatter")], [2, 4], "{listing}");
}

#[test]
fn no_command_passes_the_work_budget() {
    let device = Capabilities { max_buffer_bytes: 4 << 30, ..Capabilities::webgpu() };
    let mut t = Trace::default();
    let (points, bytes) = (t.stored(F32, &[100_000]), t.stored(U8, &[2 << 30]));
    let [rows, columns] =
        [[100_000, 1], [1, 100_000]].map(|own| points.spread(&own, &[100_000; 2]));
    let gaps = t.map(Function::Subtract, &[&rows, &columns]);
    let (sums, copy) = (t.reduce(Fold::Sum, &gaps), t.like(Primitive::Materialize, &[&bytes]));

    let launches = plan_on(&device, &t, &sums).unwrap().program.commands;
    let work: u64 = launches.iter().map(|command| command.work(device.profile())).sum();
    assert!(launches.len() > 1 && work >= 7 * 10u64.pow(10), "{work}");
    let copies = plan_on(&device, &t, &copy).unwrap().program.commands;
    assert_eq!(
        copies.iter().map(Command::traffic).collect::<Vec<_>>(),
        [(512 << 20, 512 << 20); 4]
    );
}

#[test]
fn work_past_all_limits_is_refused_before_it_is_cut() {
    let mut t = Trace::default();
    let x = t.stored(F32, &[1]).spread(&[1], &[1 << 30, 1 << 20]);
    let y = t.one(Primitive::Reduce(Fold::Sum), &[&x], F32, &[]);
    assert!(matches!(plan_on(&Capabilities::webgpu(), &t, &y), Err(Error::Limit { .. })));
}
