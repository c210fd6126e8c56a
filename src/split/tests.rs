//! How large work is cut, as the plans of small traces under small limits, with no adapter.

use std::sync::Arc;

use crate::dtype::DType::{self, C64, C128, F32, F64, I32, I64, U8, U32};
use crate::error::{Error, Result};
use crate::expr::{Function, Reducer, Sweep};
use crate::plan::Plan;
use crate::program::{Capabilities, Command, Dialect};
use crate::trace::testing::{Array, assert_lines};
use crate::trace::{
    AxisGroup, Combiner, Fold, Fourier, Primitive, Scaling, Selection, Sides, Trace,
};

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
        [[100_000, 1], [1, 100_000]].map(|own| points.broadcast(&own, &[100_000; 2]));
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

/// The launches of a program on a narrow dtype, and on a wide one natively and emulated. Every
/// array fits a binding, so only work is cut.
fn launches(dtypes: [DType; 2], program: impl Fn(&mut Trace, DType) -> Array) -> [usize; 3] {
    [(dtypes[0], true), (dtypes[1], false), (dtypes[1], true)].map(|(dtype, is_emulated)| {
        let (soft_floats, soft_integers) = (is_emulated, is_emulated);
        let device = Capabilities {
            dialect: Dialect { soft_floats, soft_integers, ..Dialect::default() },
            max_binding_bytes: 2 << 30,
            max_buffer_bytes: 2 << 30,
            ..Capabilities::webgpu()
        };
        let mut t = Trace::default();
        let root = program(&mut t, dtype);
        plan_on(&device, &t, &root).unwrap().program.dispatches().count()
    })
}

#[test]
fn every_algorithm_is_weighed_by_its_dtype() {
    let transform = |t: &mut Trace, dtype| {
        let (axes, lengths) = ([1][..].into(), [1024][..].into());
        let fourier =
            Fourier { axes, lengths, sides: Sides::Complex, inverse: false, scaling: Scaling::One };
        let x = t.stored(dtype, &[8192, 1024]);
        t.like(Primitive::Fourier(Arc::new(fourier)), &[&x])
    };
    let product = |t: &mut Trace, dtype| {
        let [a, b] = [[1024, 1, 1024], [1, 1024, 1024]].map(|shape| t.stored(dtype, &shape));
        let groups = [AxisGroup::Rows, AxisGroup::Columns, AxisGroup::Summed][..].into();
        t.one(Primitive::Contract(groups), &[&a, &b], dtype, &[1024, 1024])
    };
    let reduction = |t: &mut Trace, dtype| {
        let x = t.stored(dtype, &[1 << 10]).broadcast(&[1, 1 << 10], &[1 << 20, 1 << 10]);
        t.reduce(Fold::Sum, &x)
    };
    let scan = |t: &mut Trace, dtype| {
        let (x, sweep) =
            (t.stored(dtype, &[1 << 19, 64]), Sweep { axis: 1, reverse: false, exclusive: false });
        t.like(Primitive::Scan { fold: Fold::Sum, sweep, is_segmented: false }, &[&x])
    };
    let sort = |t: &mut Trace, dtype| {
        let x = t.stored(dtype, &[1 << 19, 64]);
        t.like(Primitive::Sort { axis: 1, descending: false }, &[&x])
    };
    let search = |t: &mut Trace, dtype| {
        let [table, values] = [1 << 10, 1 << 24].map(|len| t.stored(dtype, &[len]));
        t.one(Primitive::Search { after_equals: false }, &[&table, &values], I32, &[1 << 24])
    };
    let folded_rows = |t: &mut Trace, dtype| {
        let x = t.stored(dtype, &[1 << 17, 256]);
        let sums = t.reduce(Fold::Sum, &x).broadcast(&[1 << 17, 1], &[1 << 17, 256]);
        t.map(Function::Multiply, &[&x, &sums])
    };
    let scatter = |t: &mut Trace, dtype| {
        let [bins, amounts] = [1 << 24; 2].map(|len| t.stored(dtype, &[len]));
        let positions = t.stored(U32, &[1 << 24]);
        let selection = Arc::new(Selection::along(&[1 << 24], [0].into_iter(), &[1 << 24]));
        let sum = Some(Combiner::Repeatable(Reducer::Sum));
        t.like(Primitive::Scatter(selection, sum), &[&bins, &amounts, &positions])
    };
    let all = [
        ("transform", launches([C64, C128], transform)),
        ("product", launches([F32, F64], product)),
        ("product of integers", launches([I32, I64], product)),
        ("reduction", launches([F32, F64], reduction)),
        ("reduction of integers", launches([I32, I64], reduction)),
        ("scan", launches([F32, F64], scan)),
        ("sort", launches([F32, F64], sort)),
        ("search", launches([F32, F64], search)),
        ("folded rows", launches([F32, F64], folded_rows)),
    ];
    for (name, [narrow, native, emulated]) in all {
        let is_cut = native > 1 || name.ends_with("integers");
        assert!(narrow == 1 && is_cut && emulated >= native.max(2), "{name}: {all:?}");
    }
    assert!((20..=50).contains(&all[0].1[2]), "{all:?}");
    let counts = launches([F32, F64], scatter);
    assert!(counts.is_sorted_by(|a, b| a < b), "{counts:?}");
}

#[test]
fn a_discrete_card_takes_a_large_product_in_two_launches() {
    let mut device = Capabilities::webgpu();
    let mut t = Trace::default();
    let [a, b] = [[4096, 1, 4096], [1, 4096, 4096]].map(|shape| t.stored(F32, &shape));
    let groups = [AxisGroup::Rows, AxisGroup::Columns, AxisGroup::Summed][..].into();
    let product = t.one(Primitive::Contract(groups), &[&a, &b], F32, &[4096, 4096]);
    let launches = |device: &_| plan_on(device, &t, &product).unwrap().program.dispatches().count();
    assert!(launches(&device) > 8);
    Arc::make_mut(&mut device.profile).max_work = device.profile.discrete_max_work;
    assert!(launches(&device) <= 2, "{}", launches(&device));
}

#[test]
fn work_past_all_limits_is_refused_before_it_is_cut() {
    let mut t = Trace::default();
    let x = t.stored(F32, &[1]).broadcast(&[1], &[1 << 30, 1 << 20]);
    let y = t.one(Primitive::Reduce(Fold::Sum), &[&x], F32, &[]);
    assert!(matches!(plan_on(&Capabilities::webgpu(), &t, &y), Err(Error::Limit { .. })));
}
