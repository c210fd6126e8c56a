//! Sorts, selections and atomic scatters.

use super::harness::{job, operand, translated};
use crate::dtype::DType;
use crate::kernels::{Algorithm, AtomicScatter, Builder, Job, Rank, Sort, Stage, Tally, Top};
use crate::layout::Layout;
use crate::program::{Capabilities, Template, Tuning};

#[test]
fn every_kind_of_sort_and_atomic_scatter_translates() {
    let keys = translated(|builder| {
        for shape in [[900, 7], [3, 70_001]] {
            let layout = Layout::dense(&shape);
            for (key, bits) in [(DType::I32, 8), (DType::F32, 32), (DType::F64, 64)] {
                let fields = [key.unsigned().unwrap(), DType::U32];
                let job = job(builder, &fields, &layout, &layout);
                Sort { axis: 1, descending: true, key, bits }.run(builder, job).unwrap();
            }
            use AtomicScatter::{Add, AddExactly, AddFloats, Max};
            for (bins, merge, fields) in [
                (9, Add, 2),
                (4096, Max, 2),
                (1 << 20, Add, 2),
                (1 << 20, AddFloats, 2),
                (9, AddExactly(DType::F32), 3),
                (4096, AddExactly(DType::F64), 3),
            ] {
                let words = bins * merge.bin_words() as usize;
                let tables = vec![operand(builder, DType::U32, Layout::dense(&[words]))];
                let job = job(builder, &[DType::U32; 3][..fields], &layout, &layout);
                merge
                    .run(builder, Job { store: Stage { tables, ..Stage::default() }, ..job })
                    .unwrap();
            }
        }
    });
    use Template::{Bitonic, BitonicRegisters, RadixBallots, RadixMasks, RadixSerial};
    let sorts = [Bitonic, BitonicRegisters, RadixSerial, RadixBallots, RadixMasks];
    for template in sorts.into_iter().chain([Template::AtomicScatter, Template::ExactScatter]) {
        assert!(keys.iter().any(|key| key.template == template), "{template:?}");
    }
}

#[test]
fn a_sort_ranks_by_ballots_only_where_they_are_whole() {
    for has_whole_ballots in [true, false] {
        let device =
            Capabilities { subgroups: Some([4, 64]), has_whole_ballots, ..Capabilities::webgpu() };
        let (mut builder, layout) = (Builder::new(&device), Layout::dense(&[3, 70_001]));
        let job = job(&mut builder, &[DType::U32; 2], &layout, &layout);
        Sort { axis: 1, descending: false, key: DType::F32, bits: 32 }
            .run(&mut builder, job)
            .unwrap();
        let uses = |template| builder.program.dispatches().any(|x| x.key.template == template);
        assert_eq!(uses(Template::RadixBallots), has_whole_ballots);
        assert_eq!(uses(Template::RadixMasks), !has_whole_ballots);
    }
}

#[test]
fn every_kind_of_selection_translates() {
    let keys = translated(|builder| {
        for (key, bits) in [(DType::F32, 32), (DType::F64, 64)] {
            for (len, k) in [(9, 1), (70_001, 32)] {
                let (rows, best) = (Layout::dense(&[3, len]), Layout::dense(&[3, k]));
                let job = job(builder, &[key.unsigned().unwrap(), DType::U32], &rows, &best);
                Top(Sort { axis: 1, descending: true, key, bits }).run(builder, job).unwrap();
            }
            let tables = vec![operand(builder, DType::U32, Layout::dense(&[99]))];
            let counts =
                job(builder, &[DType::U32], &Layout::dense(&[999]), &Layout::dense(&[999]));
            let tally = Tally(Tuning::Cpu.profile().select_tally.unwrap());
            tally
                .run(builder, Job { store: Stage { tables, ..Stage::default() }, ..counts })
                .unwrap();
            for held in [Some(5), None] {
                let job =
                    job(builder, &[DType::U32; 3], &Layout::dense(&[99, 9]), &Layout::dense(&[99]));
                Rank { bits, held }.run(builder, job).unwrap();
            }
        }
    });
    for template in [Template::Top, Template::Tally, Template::Insertion, Template::Bisection] {
        assert!(keys.iter().any(|key| key.template == template), "{template:?}");
    }
}
