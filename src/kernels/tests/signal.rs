//! Filters and Fourier transforms.

use super::harness::{operand, reading, translated, with_writes};
use crate::dtype::DType;
use crate::expr::Function;
use crate::kernels::{Algorithm, Fft, Filter, Job, RealSide, Stage, Window, radices};
use crate::layout::Layout;
use crate::program::Template;

#[test]
fn every_kind_of_filter_translates() {
    let keys = translated(|builder| {
        let forms = [(DType::I32, [5, 5]), (DType::F32, [1, 129]), (DType::F32, [31, 31])];
        for ((dtype, taps), is_costly) in forms.into_iter().flat_map(|x| [(x, false), (x, true)]) {
            let results = Layout::dense(&[1024, 1024]);
            let weights = Layout::dense(&taps).broadcast(&[1024, 1024, taps[0], taps[1]]);
            let layouts = [Layout::dense(&[1024, 1024, 1, 1]), weights.unwrap()];
            let mut loads =
                layouts.map(|x| Stage::reading([dtype], vec![operand(builder, dtype, x)]));
            if is_costly {
                loads[0].expr.results[0] = loads[0].expr.apply(Function::Remainder, &[0, 0]);
            }
            let store = with_writes(builder, Stage::writing([dtype], vec![]), &results);
            let windows =
                [0, 1].map(|axis| Window { axis, len: 1024, before: taps[axis] as i64 / 2 });
            let job = Job { shape: results.shape(), loads: loads.into(), operators: vec![], store };
            let (windows, summed) = (windows.into(), taps[..].into());
            Filter { windows, summed, skips_zeros: is_costly }.run(builder, job).unwrap();
        }
    });
    use Template::{FilterRegisters, FilterShared, StripsRegisters, StripsShared};
    for template in [FilterRegisters, FilterShared, StripsRegisters, StripsShared] {
        assert!(keys.iter().any(|key| key.template == template), "{template:?}");
    }
}

#[test]
fn every_kind_of_transform_translates() {
    let keys = translated(|builder| {
        for (dtype, real, axis) in [
            (DType::C64, RealSide::Input, 0),
            (DType::C64, RealSide::Output, 1),
            (DType::C128, RealSide::Neither, 1),
        ] {
            let (rows, table) = (Layout::dense(&[840, 840]), Layout::dense(&[1680]));
            let loads = [(dtype, &rows), (dtype, &table), (DType::U32, &table)];
            let loads = loads.map(|(dtype, layout)| reading(builder, &[dtype], layout)).into();
            let store = with_writes(builder, Stage::writing([dtype], vec![]), &rows);
            let job = Job { shape: rows.shape(), loads, operators: vec![], store };
            Fft { axis, real, radices: radices(840).unwrap() }.run(builder, job).unwrap();
        }
    });
    for template in [Template::Fourier, Template::FourierCompact, Template::FourierStockham] {
        assert!(keys.iter().any(|key| key.template == template), "{template:?}");
    }
}
