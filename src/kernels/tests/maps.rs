//! Elementwise functions, copies, and the steps that use tables.

use std::sync::Arc;

use super::harness::{operand, reading, translated, with_writes};
use crate::dtype::DType;
use crate::expr::{Call, ELEMENTWISE, Function, Value};
use crate::kernels::{Algorithm, Job, Map, Operand, Stage};
use crate::layout::{Layout, Slice, count};
use crate::program::{BindingWidth, Class, Command, Template};

#[test]
fn every_function_translates_for_every_dtype() {
    let keys = translated(|builder| {
        for &dtype in DType::all() {
            let layout = Layout::dense(&[64]);
            let mut stage = Stage::reading([dtype], vec![operand(builder, dtype, layout.clone())]);
            let expr = &mut stage.expr;
            for row in ELEMENTWISE.iter().filter(|row| row.domain.admit(dtype) == Some(dtype)) {
                expr.apply(row.function, &vec![0; row.arity]);
            }
            for &to in DType::all().iter().filter(|&&to| to != dtype) {
                expr.push(to, Value::Apply(Function::Cast, [0][..].into()));
            }
            if matches!(dtype, DType::U32 | DType::U64) {
                let word = expr.push(DType::U32, Value::Apply(Function::Cast, [0][..].into()));
                expr.apply(Function::RandomBelow, &[word, word, word, word, word, 0]);
            }
            let same = expr.apply(Function::Equal, &[0, 0]);
            expr.results = vec![expr.apply(Function::Where, &[same, 0, 0])];
            let stage = with_writes(builder, stage, &layout);
            Map.run(builder, Job::map(stage)).unwrap();
        }
    });
    assert_eq!(keys.len(), 4 * DType::all().len());
}

#[test]
fn every_kind_of_copy_translates() {
    let shape = [2, 40, 40];
    let wide = |index: &[Slice]| Layout::dense(&[2, 41, 80]).slice("", index).unwrap();
    let layouts = [
        Layout::dense(&shape),
        Layout::dense(&[2, 40, 1]).broadcast(&shape).unwrap(),
        Layout::dense(&shape).permute(&[0, 2, 1]),
        wide(&crate::s![@Slice: .., 1.., 1..41]),
        wide(&crate::s![@Slice: .., 1.., ..;-2]),
        wide(&crate::s![@Slice: .., 1.., ..40])
            .slice("", &crate::s![@Slice: .., .., ..;-1])
            .unwrap(),
    ];
    let narrow =
        [[3, 500], [500, 3], [7, 99], [99, 15]].map(|shape| Layout::dense(&shape).permute(&[1, 0]));
    let keys = translated(|builder| {
        let into_each =
            layouts.iter().flat_map(|from| [0, 3].map(|to| (from.clone(), layouts[to].clone())));
        let turned = narrow.iter().map(|from| (from.clone(), Layout::dense(&from.shape())));
        for (from, to) in into_each.chain(turned) {
            for dtype in [DType::Bool, DType::F16, DType::F32, DType::F64, DType::C128] {
                let stage = Stage::reading([dtype], vec![operand(builder, dtype, from.clone())]);
                let stage = with_writes(builder, stage, &to);
                Map.run(builder, Job::map(stage)).unwrap();
            }
        }
    });
    for template in
        [Template::Map, Template::MapFlat, Template::TransposeTile, Template::TransposeRegisters]
    {
        assert!(keys.iter().any(|key| key.template == template), "{template:?}");
    }
    for class in [
        Class::Aligned,
        Class::Shifted,
        Class::Reversed { is_aligned: true },
        Class::Splat,
        Class::Strided,
    ] {
        assert!(keys.iter().any(|key| key.loads[0].reads[0].class == class), "{class:?}");
    }
    for width in
        [BindingWidth::Vector, BindingWidth::Pair, BindingWidth::Word, BindingWidth::Atomic]
    {
        assert!(keys.iter().any(|key| key.bindings[1].width == width), "{width:?}");
    }
}

#[test]
fn searches_checks_and_scatters_translate_for_every_dtype() {
    let keys = translated(|builder| {
        for &dtype in DType::all() {
            let layout = Layout::dense(&[64]);
            let mut stage = reading(builder, &[dtype, DType::Bool], &layout);
            stage.tables = [0; 2].map(|_| operand(builder, dtype, layout.clone())).into();
            stage.checks.push(0);
            stage.writes.push(Operand::unbound(layout));
            let (expr, search) = (&mut stage.expr, Arc::new(crate::wgsl::search(dtype)));
            let place = expr.call(Call::plain(&search, &[0, 1]))[0];
            let place = expr.convert(Function::Cast, place, DType::U32);
            let place = expr.push(DType::U32, Value::Check(0, [place, place]));
            expr.results = vec![expr.push(dtype, Value::Scatter(1, [place, 0]))];
            Map.run(builder, Job::map(stage)).unwrap();
        }
    });
    assert_eq!(keys.len(), 4 * DType::all().len());
}

#[test]
fn a_contiguous_run_is_a_buffer_copy() {
    let keys = translated(|builder| {
        let layout = Layout::dense(&[30, 7]);
        let source = operand(builder, DType::F32, Layout { offset: 5, ..layout.clone() });
        let stage = with_writes(builder, Stage::reading([DType::F32], vec![source]), &layout);
        Map.run(builder, Job::map(stage)).unwrap();
        let bytes = count(&[30, 7]) * 4;
        assert!(
            matches!(builder.program.commands[..], [Command::Copy { from: (0, 20), bytes: b, .. }] if b == bytes)
        );
    });
    assert!(keys.is_empty());
}
