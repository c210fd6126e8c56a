//! Reductions, maps that fold their rows, and scans.

use super::harness::{job, reading, translated, with_writes};
use crate::dtype::DType;
use crate::expr::{Expr, Operator, Reducer, Sweep, Value};
use crate::kernels::{Algorithm, Job, Reduce, Rowwise, Scan, Stage};
use crate::layout::Layout;
use crate::program::{Key, ReduceStrategy, Template};

#[test]
fn every_kind_of_reduction_translates() {
    use DType::{F32, F64, I32, I64};
    let keys = translated(|builder| {
        let operators = [
            Reducer::Sum.operator(F32),
            Operator { commutative: false, ..Reducer::Max.operator(I32) },
            Operator::first_largest(I64),
            Operator::deviations(F64, 1),
            Operator::deviations(F32, 1),
        ];
        for operator in operators {
            let fields: Vec<_> = operator.combine.result_dtypes().collect();
            for shape in
                [[1, 1 << 22], [3, 70_001], [900, 1100], [5000, 300], [5000, 70], [5000, 3]]
            {
                let across = Layout::dense(&[shape[1], shape[0]]).permute(&[1, 0]);
                for layout in [Layout::dense(&shape), across] {
                    let job = job(builder, &fields, &layout, &Layout::dense(&shape[..1]));
                    Reduce.run(builder, Job { operators: vec![operator.clone()], ..job }).unwrap();
                }
            }
        }
    });
    for team in [ReduceStrategy::Tree, ReduceStrategy::Subgroups, ReduceStrategy::Lanes] {
        for along_rows in [0, 1] {
            let has_direction = |key: &Key| key.constants.contains(&("ALONG_ROWS", along_rows));
            assert!(
                keys.iter().any(|key| key.template == Template::Reduce(team) && has_direction(key))
            );
        }
    }
}

#[test]
fn every_kind_of_rowwise_map_translates() {
    let keys = translated(|builder| {
        for shape in [[900, 7], [900, 1024], [900, 4099]] {
            let (fields, layout) = ([DType::F64], Layout::dense(&shape));
            for phases in 1..=3 {
                let loads = (0..phases).map(|_| reading(builder, &fields, &layout)).collect();
                let operators = vec![Reducer::Sum.operator(fields[0]); phases];
                let expr = Expr::forwarding(vec![fields[0]; phases], |n| Value::Total(n, 0));
                let store = with_writes(builder, Stage { expr, ..Stage::default() }, &layout);
                Rowwise(1)
                    .run(builder, Job { shape: layout.shape(), loads, operators, store })
                    .unwrap();
            }
        }
    });
    for team in [ReduceStrategy::Tree, ReduceStrategy::Subgroups, ReduceStrategy::Lanes] {
        assert!(keys.iter().any(|key| key.template == Template::Rowwise(team)));
    }
}

#[test]
fn every_kind_of_scan_translates() {
    let keys = translated(|builder| {
        for (shape, axis) in [([1, 1 << 22], 1), ([900, 70], 1), ([70_001, 8], 0)] {
            for exclusive in [false, true] {
                let (fields, layout) = ([DType::F64, DType::U32], Layout::dense(&shape));
                let operators = vec![Reducer::Sum.operator(fields[0]).segmented()];
                let job = Job { operators, ..job(builder, &fields, &layout, &layout) };
                Scan(Sweep { axis, reverse: exclusive, exclusive }).run(builder, job).unwrap();
            }
        }
        let (fields, layout) = ([DType::I64, DType::U32], Layout::dense(&[1 << 22]));
        let operators = vec![Reducer::Sum.operator(fields[0]).segmented()];
        let job = Job { operators, ..job(builder, &fields, &layout, &layout) };
        Scan(Sweep { axis: 0, reverse: false, exclusive: false }).run(builder, job).unwrap();
    });
    use Template::{LookBackRaking, LookBackSubgroups, ScanRaking, ScanSerial, ScanSubgroups};
    for template in [ScanSerial, ScanSubgroups, ScanRaking, LookBackSubgroups, LookBackRaking] {
        assert!(keys.iter().any(|key| key.template == template), "{template:?}");
    }
    for constant in ["ALONG_ROWS", "EXCLUSIVE", "TOTALS"] {
        for value in [0, 1] {
            assert!(keys.iter().any(|key| key.constants.contains(&(constant, value))));
        }
    }
}
