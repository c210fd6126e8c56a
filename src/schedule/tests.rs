//! What fuses and what is stored, as the plans of small traces with no adapter.

use std::collections::HashSet;

use crate::dtype::DType::{C128, F32};
use crate::expr::Function::{Add, Conj, Divide, Exp, Multiply, Sqrt, Square, Subtract};
use crate::layout::Layout;
use crate::plan::Plan;
use crate::program::{Capabilities, Command, Tuning};
use crate::trace::testing::{Array, assert_lines};
use crate::trace::{Fold, Primitive, Trace};

fn plan(trace: &Trace, roots: &[&Array]) -> Plan {
    Plan::new(&trace.asking_for(roots), &Capabilities::webgpu()).unwrap()
}

#[test]
fn maps_fuse_into_both_sides_of_a_reduction() {
    let mut t = Trace::default();
    let (a, row) = (t.stored(F32, &[64, 32]), t.stored(F32, &[32]));
    let products = t.map(Multiply, &[&a, &row.broadcast(&[32], &[64, 32])]);
    let sums = t.reduce(Fold::Sum, &products);
    let y = t.map(Sqrt, &[&sums]);
    assert_lines(plan(&t, &[&y]), "reduce(multiply, add, sqrt) s0 s1 -> s2 (Output)");
}

#[test]
fn reductions_side_by_side_share_a_pass() {
    let mut t = Trace::default();
    let x = t.stored(F32, &[64, 32]);
    let (low, high) = (t.reduce(Fold::Min, &x), t.reduce(Fold::Max, &x));
    assert_lines(plan(&t, &[&low, &high]), "reduce(maximum, minimum) s0 -> s1 s2 (Output, Output)");
}

#[test]
fn a_softmax_is_one_kernel_along_rows_and_two_along_columns() {
    let softmax = |order: [usize; 2]| {
        let mut t = Trace::default();
        let x = t.stored(F32, &[64, 64]).permuted(&order);
        let most = t.reduce(Fold::Max, &x);
        let shifted = t.map(Subtract, &[&x, &most.broadcast(&[64, 1], &[64, 64])]);
        let weights = t.map(Exp, &[&shifted]);
        let total = t.reduce(Fold::Sum, &weights);
        let y = t.map(Divide, &[&weights, &total.broadcast(&[64, 1], &[64, 64])]);
        plan(&t, &[&y])
    };
    assert_lines(softmax([0, 1]), "rowwise(subtract, exp, add, maximum, divide) s0 -> s1 (Output)");
    assert_lines(
        softmax([1, 0]),
        "reduce(maximum, add, less, where, equal, subtract, exp, multiply) s0 -> s1 s2 (Broadcast, Broadcast)
         transpose(subtract, exp, divide) s0 s2 s1 -> s3 (Output)",
    );
}

#[test]
fn a_costly_value_that_is_read_through_two_views_is_stored_and_a_trivial_one_is_not() {
    let symmetrised = |function, operands: usize| {
        let mut t = Trace::default();
        let x = t.stored(F32, &[8, 8]);
        let inner = t.map(function, &[&x, &x.number(2.0)][..operands]);
        let y = t.map(Add, &[&inner, &inner.permuted(&[1, 0])]);
        plan(&t, &[&y])
    };
    assert_lines(symmetrised(Exp, 1), "map(exp) s0 -> s1 (Layouts)\n map(add) s1 -> s2 (Output)");
    assert_lines(symmetrised(Multiply, 2), "map(multiply, add) s0 -> s1 (Output)");
}

#[test]
fn a_materialized_value_is_stored_however_cheap() {
    let mut t = Trace::default();
    let x = t.stored(F32, &[8]);
    let doubled = t.map(Add, &[&x, &x]);
    let stored = t.like(Primitive::Materialize, &[&doubled]);
    let y = t.map(Sqrt, &[&stored]);
    assert_lines(plan(&t, &[&y]), "map(add) s0 -> s1 (Materialized)\n map(sqrt) -> s1 (Output)");
}

#[test]
fn a_held_map_is_inlined_once_and_then_stored() {
    let mut t = Trace::default();
    let x = t.stored(F32, &[100]);
    let held = t.map(Exp, &[&x]);
    let y = t.reduce(Fold::Sum, &held);
    t.usage(&held).is_held = true;
    let first = plan(&t, &[&y]);
    assert_lines(&first, "reduce(exp, add) s0 -> s1 (Output)");
    assert_eq!(first.results[..], [(1, None), (2, Some(1))]);
    t.usage(&held).was_inlined = true;
    assert_lines(plan(&t, &[&y]), "map(exp) s0 -> s1 (Reused)\n reduce(add) s1 -> s2 (Output)");
}

#[test]
fn a_held_sort_is_kept_even_if_one_element_is_read() {
    let mut t = Trace::default();
    let x = t.stored(F32, &[100]);
    let sorted = t.like(Primitive::Sort { axis: 0, descending: false }, &[&x]);
    let y = t.map(Sqrt, &[&sorted.narrowed(0, 50, 1)]);
    t.usage(&sorted).is_held = true;
    assert_eq!(plan(&t, &[&y]).results[..], [(1, Some(1)), (2, Some(2))]);
}

#[test]
fn a_kernel_is_cut_where_it_can_bind_no_more() {
    let mut t = Trace::default();
    let terms: Vec<_> = (0..10).map(|_| t.stored(F32, &[8])).collect();
    let sum = terms.into_iter().reduce(|sum, term| t.map(Add, &[&sum, &term])).unwrap();
    assert_lines(
        plan(&t, &[&sum]),
        "map(add) s0 s1 s2 s3 -> s10 (Bindings)
         map(add) s4 s5 s6 s7 s8 s9 -> s10 (Output)",
    );
}

#[test]
fn small_broadcast_values_are_repeated_if_storing_them_would_take_too_many_bindings() {
    let launches = |terms: usize, rows: usize| {
        let mut t = Trace::default();
        let (row, mut sum) = (t.stored(F32, &[8]), t.stored(F32, &[rows, 8]));
        for n in 0..terms {
            let scaled = t.map(Multiply, &[&row, &row.number(n as f64 + 2.0)]);
            let term = t.map(Exp, &[&scaled]);
            sum = t.map(Add, &[&sum, &term.broadcast(&[1, 8], &[rows, 8])]);
        }
        let commands = plan(&t, &[&sum]).program.commands;
        commands.iter().filter(|command| matches!(command, Command::Dispatch(_))).count()
    };
    assert_eq!([launches(3, 4), launches(9, 4), launches(9, 1 << 16)], [2, 1, 4]);
}

#[test]
fn the_conjugate_of_any_dtype_is_not_worth_storing() {
    let mut t = Trace::default();
    let (row, x) = (t.stored(C128, &[8]), t.stored(C128, &[4, 8]));
    let conjugate = t.map(Conj, &[&row]);
    let y = t.map(Add, &[&x, &conjugate.broadcast(&[1, 8], &[4, 8])]);
    assert_lines(plan(&t, &[&y]), "map(conj, add) s1 s0 -> s2 (Output)");
}

#[test]
fn the_tiles_of_all_pairs_share_their_slots_and_their_kernels() {
    let (mut t, pairs) = (Trace::default(), [30_000, 30_000, 64]);
    let x = t.stored(F32, &pairs[1..]);
    let sides = [[30_000, 1, 64], [1, 30_000, 64]].map(|own| x.broadcast(&own, &pairs));
    let offsets = t.map(Subtract, &[&sides[0], &sides[1]]);
    let squares = t.map(Square, &[&offsets]);
    let distances = t.reduce(Fold::Sum, &squares);
    let nearest = t.reduce(Fold::Min, &distances);
    for tuning in [Tuning::Cpu, Tuning::Gpu] {
        let device = Capabilities::webgpu_in(tuning);
        let program = Plan::new(&t.asking_for(&[&nearest]), &device).unwrap().program;
        let keys = program.commands.iter().filter_map(|command| match command {
            Command::Dispatch(dispatch) => Some(&dispatch.key),
            _ => None,
        });
        assert!(keys.collect::<HashSet<_>>().len() <= 4);
        assert!(program.slots.iter().sum::<u64>() < 32 << 20, "{:?}", program.slots);
    }
}

#[test]
fn reductions_that_one_map_reads_share_their_tiles() {
    let mut t = Trace::default();
    let x = t.stored(F32, &[4096, 32]);
    let pairs = t.reduce(Fold::Sum, &x.broadcast(&[4096, 32], &[4096, 4096, 32]));
    let [low, high] = [Fold::Min, Fold::Max].map(|fold| t.reduce(fold, &pairs));
    let range = t.map(Subtract, &[&high, &low]);
    let tile = "reduce(add) s0 -> s1 (Reduced)
                reduce(maximum, minimum, subtract) s1 -> s2 (Concatenated)\n";
    assert_lines(plan(&t, &[&range]), &tile.repeat(4));
}

#[test]
fn copies_to_the_borders_are_one_scatter_in_place() {
    let mut t = Trace::default();
    let mut grid = t.stored(F32, &[6, 9]);
    t.usage(&grid).is_held = false;
    for (axis, to, from) in [(0, 0, 1), (0, 5, 4), (1, 0, 1), (1, 8, 7)] {
        let mut target = Layout::dense(&[6, 9]);
        target.narrow(axis, to, 1);
        grid = t.like(Primitive::Update(target.into()), &[&grid, &grid.narrowed(axis, from, 1)]);
    }
    assert_lines(plan(&t, &[&grid]), "map(gather, less, where, scatter) -> s0 (Updated)");
}

#[test]
fn what_no_root_needs_is_not_computed() {
    let mut t = Trace::default();
    let (x, other) = (t.stored(F32, &[8]), t.stored(F32, &[8]));
    t.like(Primitive::Materialize, &[&other]);
    let y = t.map(Exp, &[&x]);
    assert_lines(plan(&t, &[&y]), "map(exp) s0 -> s1 (Output)");
}
