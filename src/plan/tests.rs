//! Slots, hoisting, stages and the cache, with no adapter.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::{Liveness, Plan, PlanCache};
use crate::dtype::Constant;
use crate::dtype::DType::F32;
use crate::expr::Function::{Add, Exp, Sin};
use crate::ir::Input;
use crate::layout::Layout;
use crate::program::Capabilities;
use crate::trace::testing::assert_lines;
use crate::trace::{Border, Fold, Primitive, Trace};

fn plan(trace: &Trace) -> Plan {
    Plan::new(trace, &Capabilities::webgpu()).unwrap()
}

#[test]
fn equal_programs_have_equal_traces_and_plans() {
    let trace = |len| {
        let mut t = Trace::default();
        let x = t.stored(F32, &[len]);
        let y = t.reduce(Fold::Sum, &x);
        t.asking_for(&[&y])
    };
    let (hasher, [a, b, other]) = (RandomState::new(), [9, 9, 10].map(trace));
    assert!(a == b && a != other && hasher.hash_one(&a) == hasher.hash_one(&b));
    assert_eq!(format!("{:?}", plan(&a)), format!("{:?}", plan(&b)));
}

#[test]
fn an_array_is_overwritten_only_if_nothing_else_can_read_it() {
    let mut t = Trace::default();
    let x = t.stored(F32, &[100]);
    let mut target = Layout::dense(&[100]);
    target.narrow(0, 7, 1);
    let y = t.like(Primitive::Update(Box::new(target)), &[&x, &x.narrowed(0, 0, 1).number(1.0)]);
    assert_lines(plan(&t.asking_for(&[&y])), "copy s0 -> s1\n map -> s1 (Updated)");
    t.usage(&x).is_held = false;
    assert_lines(plan(&t.asking_for(&[&y])), "map -> s0 (Updated)");
}

/// `lower` stores the small part that is rolled, but nothing can keep that part for the roll.
#[test]
fn a_held_value_that_stays_lazy_keeps_its_inputs() {
    let mut t = Trace::default();
    let x = t.stored(F32, &[100]);
    let part = x.narrowed(0, 0, 10);
    let lazy = t.map(Exp, &[&x]);
    let rolled = t.like(Primitive::Pad([1][..].into(), Border::Wrap), &[&lazy.narrowed(0, 0, 10)]);
    let y = t.map(Add, &[&rolled, &part]);
    (t.usage(&x).is_held, t.usage(&rolled).is_held) = (false, true);
    let plan = plan(&t.asking_for(&[&y]));
    assert_eq!(plan.results[..], [(1, None), (2, None), (3, Some(2))], "{plan}");
}

#[test]
fn what_depends_on_no_argument_is_computed_once() {
    let mut t = Trace::default();
    let (argument, captured) = (t.stored(F32, &[8, 8]), t.stored(F32, &[8]));
    t.usage(&argument).is_argument = true;
    let fixed = t.map(Sin, &[&captured]);
    let y = t.map(Add, &[&argument, &fixed.broadcast(&[8], &[8, 8])]);
    let [once, each_run] = Plan::hoisted(&t.asking_for(&[&y]), &Capabilities::webgpu()).unwrap();
    assert_lines(once, "map(sin) s0 -> s1 (Output)");
    assert_lines(&each_run, "map(add) s0 s1 -> s2 (Output)");
    assert_eq!(each_run.inputs, [Input::Value(0), Input::Hoisted(0)]);
}

/// Steps of `x = exp(sin(x))` from a dropped array, each with a held sum. The last `x` is held too.
fn logged_loop(steps: usize) -> Liveness {
    let mut t = Trace::default();
    let mut x = t.stored(F32, &[1 << 20]);
    t.usage(&x).is_held = false;
    for _ in 0..steps {
        let wave = t.map(Sin, &[&x]);
        x = t.map(Exp, &[&wave]);
        let sum = t.reduce(Fold::Sum, &x);
        t.usage(&sum).is_held = true;
    }
    t.usage(&x).is_held = true;
    Liveness::new(t, &Capabilities::webgpu())
}

#[test]
fn a_stage_stores_the_held_sums_and_the_state_that_the_next_reads() {
    // Step n defines the values 3n + 1 to 3n + 3.
    let mut liveness = logged_loop(4);
    assert_eq!(liveness.pinned().bytes, 4 << 20);
    liveness.finish_before(liveness.end(), &[11]);
    assert_eq!(liveness.results_of(0..7), [3, 5, 6]);
    // The last sum reads a held array, and so frees nothing.
    assert_eq!(liveness.results_of(7..13), [9, 11]);
    assert_eq!(liveness.peak(u64::MAX), 4 << 20);
}

#[test]
fn held_arrays_stay_lazy_if_storing_them_would_take_more_memory() {
    let stored = |copies: usize| {
        let mut t = Trace::default();
        let x = t.stored(F32, &[1 << 20]);
        t.usage(&x).is_held = false;
        for _ in 0..copies {
            let y = t.map(Sin, &[&x]);
            t.usage(&y).is_held = true;
        }
        let mut liveness = Liveness::new(t, &Capabilities::webgpu());
        liveness.finish_before(liveness.end(), &[]);
        liveness.results_of(0..liveness.end()).len()
    };
    assert_eq!([1, 5].map(stored), [1, 0]);
}

#[test]
fn no_cut_stores_all_pairs() {
    let mut t = Trace::default();
    let x = t.stored(F32, &[4096]);
    let (y, shape) = (t.map(Sin, &[&x]), [4096, 4096]);
    let pairs = t.map(Add, &[&y.broadcast(&[4096, 1], &shape), &y.broadcast(&[1, 4096], &shape)]);
    t.reduce(Fold::Max, &pairs);
    let mut liveness = Liveness::new(t, &Capabilities::webgpu());
    liveness.ask_for([3]);
    assert_eq!(liveness.results_of(0..3), [1]);
}

#[test]
fn formulas_that_differ_only_in_their_numbers_share_a_plan() {
    let (mut cache, device) = (PlanCache::default(), Capabilities::webgpu());
    let mut plan = |number| {
        let mut t = Trace::default();
        let x = t.stored(F32, &[9]);
        let y = t.map(Add, &[&x, &x.number(number)]);
        let mut trace = t.asking_for(&[&y]);
        assert_eq!(trace.take_numbers(), [Constant::nearest(number, F32)]);
        cache.plan(&trace, &device).unwrap()
    };
    assert!(Arc::ptr_eq(&plan(1.0), &plan(2.0)));
}
