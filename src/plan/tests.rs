//! Slots and hoisting, with no adapter.

use std::hash::{BuildHasher, RandomState};

use super::Plan;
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
    let y = t.map(Add, &[&argument, &fixed.spread(&[8], &[8, 8])]);
    let [once, each_run] = Plan::hoisted(&t.asking_for(&[&y]), &Capabilities::webgpu()).unwrap();
    assert_lines(once, "map(sin) s0 -> s1 (Output)");
    assert_lines(&each_run, "map(add) s0 s1 -> s2 (Output)");
    assert_eq!(each_run.inputs, [Input::Value(0), Input::Hoisted(0)]);
}
