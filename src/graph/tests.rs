//! From nodes to traces. The arguments of a tracer need no buffers, and so no adapter.

use std::sync::Arc;

use smallvec::smallvec;

use super::{Node, Op, Snapshot, Tracer, View};
use crate::dtype::DType::{F32, I32};
use crate::expr::Function;
use crate::trace::{Primitive, Type};

fn exp(x: &Arc<Node>) -> Arc<Node> {
    let op =
        Op::new(Primitive::Elementwise(Function::Exp), smallvec![x.view()], F32, x.shape.clone());
    Node::output(Arc::new(op), 0)
}

/// Two outputs of different dtypes and shapes. A snapshot does not look at the primitive.
fn pair(x: &Arc<Node>) -> [Arc<Node>; 2] {
    let outputs = smallvec![
        Type { dtype: F32, shape: smallvec![3, 3] },
        Type { dtype: I32, shape: smallvec![3] }
    ];
    let op = Arc::new(Op::with_outputs(Primitive::Materialize, smallvec![x.view()], outputs));
    [0, 1].map(|n| Node::output(op.clone(), n))
}

fn held(roots: &[Arc<Node>]) -> Vec<bool> {
    Snapshot::behind(roots).trace.values.iter().map(|value| value.usage.is_held).collect()
}

#[test]
fn the_same_program_on_other_arrays_has_the_same_trace() {
    let trace = || Snapshot::behind(&[exp(&exp(&Tracer::new().array(F32, &[3])))]).trace;
    assert_eq!(trace(), trace());
}

#[test]
fn the_outputs_of_one_operation_are_one_equation() {
    let outputs = pair(&Tracer::new().array(F32, &[3]));
    let trace = Snapshot::behind(&outputs).trace;
    assert_eq!((trace.equations.len(), trace.equations[0].outputs.clone()), (1, 1..3));
    assert_eq!([&trace.values[1].ty.shape[..], &trace.values[2].ty.shape], [&[3, 3][..], &[3]]);
}

#[test]
fn an_output_outside_the_trace_holds_the_inputs() {
    let x = Tracer::new().array(F32, &[3]);
    let [first, second] = pair(&x);
    drop(x);
    let roots = [exp(&first)];
    drop(first);
    assert_eq!(held(&roots), [true, false, false, true]);
    drop(second);
    assert_eq!(held(&roots), [false, false, false, true]);
}

#[test]
fn a_held_view_holds_what_lies_beneath() {
    let x = Tracer::new().array(F32, &[3]);
    let view = [Node::of_view(View::whole(x, &[3, 1]))];
    assert_eq!(held(&view), [true, true]);
}

#[test]
fn a_tracer_refuses_the_arguments_of_another() {
    let (mut own, mut other) = (Tracer::new(), Tracer::new());
    assert!([own.array(F32, &[3]), own.number(F32)].iter().all(|x| own.trace(&[exp(x)]).is_some()));
    assert!(
        [other.array(F32, &[3]), other.number(F32)].iter().all(|x| own.trace(&[exp(x)]).is_none())
    );
}
