//! Builds every template, variant and function with no adapter, and puts each through naga.

use std::collections::HashSet;
use std::sync::Arc;

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities as Allowed, ValidationFlags, Validator};

use super::*;
use crate::dtype::DType;
use crate::expr::{Call, ELEMENTWISE, Expr, Function, Operator, Reducer, Sweep, Value};
use crate::layout::{Layout, Slice, count};
use crate::program::{
    BindingWidth, Capabilities, Class, Command, Dialect, Key, ReduceStrategy, Template, Tuning,
};

fn translate(source: &str, dialect: Dialect) {
    let mut allowed = Allowed::SUBGROUP;
    allowed.set(Allowed::SHADER_INT64, !dialect.soft_integers);
    allowed.set(Allowed::FLOAT64, !dialect.soft_floats);
    let is_cooperative = source.contains("wgpu_cooperative_matrix");
    allowed.set(Allowed::COOPERATIVE_MATRIX, is_cooperative);
    allowed.set(Allowed::SHADER_FLOAT16, is_cooperative || dialect.native_f16);
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), allowed)
        .validate(&module)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    assert_eq!(crate::wgsl::aliases::mixer(&module, &info), None, "{source}");
    // An older naga, such as Deno's, lets no shader declare these names.
    let is_wide = |name| ["f16", "i16", "u16", "f64", "i64", "u64"].contains(&name);
    let mut names = crate::wgsl::syntax::tokens(source).map(|token| token.text);
    assert!(is_cooperative || !(dialect.soft_integers && names.any(is_wide)), "{source}");
    let options = spv::Options { lang_version: (1, 3), ..Default::default() };
    spv::write_vec(&module, &info, &options, None).expect("SPIR-V");
    if !dialect.soft_floats {
        // Only Vulkan has f64.
        return;
    }

    let options =
        msl::Options { lang_version: (2, 3), fake_missing_bindings: true, ..Default::default() };
    let (_, written) =
        msl::write_string(&module, &info, &options, &Default::default()).expect("MSL");
    assert!(written.entry_point_names.iter().all(Result::is_ok), "MSL entry point");
    if is_cooperative {
        // DX12 has no cooperative matrices.
        return;
    }

    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let (mut text, pipeline) = (String::new(), Default::default());
    let written = hlsl::Writer::new(&mut text, &options, &pipeline)
        .write(&module, &info, None)
        .expect("HLSL");
    assert!(written.entry_point_names.iter().all(Result::is_ok), "HLSL entry point");
}

/// The distinct kernels that `build` makes for each kind of device, all translated.
fn translated(build: impl Fn(&mut Builder<'_>)) -> HashSet<Key> {
    let mut keys = HashSet::new();
    let dialect = |soft_floats, soft_integers, refined, fast_math| Dialect {
        soft_floats,
        soft_integers,
        refined,
        fast_math,
        native_f16: refined && !soft_integers,
        ..Dialect::default()
    };
    for (tuning, subgroups, dialect) in [
        (Tuning::Cpu, None, dialect(false, false, false, false)),
        (Tuning::Cpu, Some([8, 8]), dialect(true, true, false, true)),
        (Tuning::Gpu, None, dialect(true, true, true, false)),
        (Tuning::Gpu, Some([4, 128]), dialect(true, false, true, false)),
    ] {
        let (max_binding_bytes, max_buffer_bytes) = (1 << 30, 1 << 30);
        let device = Capabilities {
            subgroups,
            matrix_side: subgroups.map(|_| 8),
            workgroup_bytes: if subgroups == Some([4, 128]) { 32 << 10 } else { 16 << 10 },
            dialect,
            max_binding_bytes,
            max_buffer_bytes,
            ..Capabilities::webgpu_in(tuning)
        };
        let mut builder = Builder::new(&device);
        build(&mut builder);
        keys.extend(builder.program.commands.into_iter().filter_map(|command| match command {
            Command::Dispatch(dispatch) => Some(dispatch.key),
            _ => None,
        }));
    }
    keys.iter().for_each(|key| translate(&crate::wgsl::source(key), key.dialect));
    keys
}

fn operand(builder: &mut Builder<'_>, dtype: DType, layout: Layout) -> Operand {
    Operand::new(builder.slot(1 << 28), dtype, layout)
}

fn with_writes(builder: &mut Builder<'_>, mut stage: Stage, layout: &Layout) -> Stage {
    stage.writes =
        stage.expr.result_dtypes().map(|dtype| operand(builder, dtype, layout.clone())).collect();
    stage
}

#[test]
fn each_template_is_valid_by_itself() {
    let shaders = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    let files = [
        "", "teams", "scan", "sort", "select", "scatter", "product", "fourier", "filter", "linalg",
    ]
    .map(|folder| shaders.join(folder))
    .into_iter()
    .flat_map(|folder| folder.read_dir().unwrap());
    let files: Vec<_> =
        files.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    assert!(files.len() >= 7);
    let bare = Dialect { soft_floats: true, soft_integers: true, ..Dialect::default() };
    files.iter().for_each(|path| translate(&std::fs::read_to_string(path).unwrap(), bare));
}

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

/// A job that reads `layout`, and stores all its fields through `results`.
fn job(builder: &mut Builder<'_>, fields: &[DType], layout: &Layout, results: &Layout) -> Job {
    let store = with_writes(builder, Stage::writing(fields.iter().copied(), vec![]), results);
    Job {
        shape: layout.shape(),
        loads: vec![reading(builder, fields, layout)],
        operators: vec![],
        store,
    }
}

fn reading(builder: &mut Builder<'_>, fields: &[DType], layout: &Layout) -> Stage {
    let reads = fields.iter().map(|&dtype| operand(builder, dtype, layout.clone())).collect();
    Stage::reading(fields.iter().copied(), reads)
}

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
            let is_it = |key: &Key| key.constants.contains(&("ALONG_ROWS", along_rows));
            assert!(keys.iter().any(|key| key.template == Template::Reduce(team) && is_it(key)));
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
                let words = bins * merge.planes() as usize;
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
fn every_kind_of_product_translates() {
    let keys = translated(|builder| {
        for (dtype, [m, n, k]) in [
            (DType::F32, [2048, 1024, 65]),
            (DType::F32, [70, 64, 65]),
            (DType::C64, [30, 30, 9000]),
            (DType::I32, [5, 5, 8]),
        ] {
            for order in [[0, 1], [1, 0]] {
                let loads = [[m, 1], [1, n]].map(|[m, n]| {
                    let matrix = Layout::dense(&order.map(|axis| [m * n, k][axis])).permute(&order);
                    let layout = matrix.reshape(&[m, n, k]).unwrap();
                    reading(builder, &[dtype], &layout)
                });
                let mut loads = Vec::from(loads);
                let layouts = loads.iter_mut().flat_map(Stage::layouts);
                layouts.for_each(|layout| *layout = layout.broadcast(&[m, n, k]).unwrap());
                let store =
                    with_writes(builder, Stage::writing([dtype], vec![]), &Layout::dense(&[m, n]));
                Product { is_half: n == 64 }
                    .run(
                        builder,
                        Job { shape: [m, n, k][..].into(), loads, operators: vec![], store },
                    )
                    .unwrap();
            }
        }
    });
    for template in
        [Template::ProductRegisters, Template::ProductShared, Template::ProductCooperative]
    {
        assert!(keys.iter().any(|key| key.template == template), "{template:?}");
    }
}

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
            Filter { windows: windows.into(), summed: taps[..].into() }.run(builder, job).unwrap();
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

#[test]
fn every_kind_of_elimination_translates() {
    use linalg::{Blocked, Method, Problem, Resident};
    let keys = translated(|builder| {
        let substitute = Method::Substitute { is_unit: false };
        let methods = [(Method::Cholesky, 0), (Method::Lu, 0), (Method::Solve, 4), (substitute, 4)];
        for (dtype, n) in [(DType::F32, 6), (DType::C128, 6), (DType::F64, 92), (DType::C64, 92)] {
            for (method, sides) in methods {
                let problem = Problem { method, dtype, rows: n, columns: n, sides };
                let (result, algorithm): (_, Box<dyn Algorithm>) =
                    match Resident::new(problem, builder.device) {
                        Some(resident) => (resident.result(), Box::new(resident)),
                        None if method == Method::Solve => continue,
                        None => {
                            let blocked = Blocked::new("", problem, builder.device).unwrap();
                            (blocked.result(), Box::new(blocked))
                        }
                    };
                let stack = |[rows, columns]: [usize; 2]| Layout::dense(&[3, rows, columns]);
                let mut job = job(builder, &[dtype], &stack([n, n]), &stack(result));
                job.loads
                    .extend((sides > 0).then(|| reading(builder, &[dtype], &stack([n, sides]))));
                algorithm.run(builder, job).unwrap();
            }
        }
    });
    use Template::{Cholesky, Lu, LuPanel, Substitution, Triangular};
    for template in [Cholesky, Lu, LuPanel, Triangular, Substitution] {
        assert!(keys.iter().any(|key| key.template == template), "{template:?}");
    }
}

#[test]
fn reflections_translate_for_every_dtype() {
    let keys = translated(|builder| {
        for dtype in [DType::F32, DType::F64, DType::C64, DType::C128] {
            let panels = linalg::Panels::new(builder.device, dtype, [9, 8]).unwrap();
            let [matrices, factors] = [9, 17].map(|rows| Layout::dense(&[3, rows, 8]));
            let job = job(builder, &[dtype], &matrices, &factors);
            linalg::Reflections(panels).run(builder, job).unwrap();
        }
    });
    assert!(keys.iter().any(|key| key.template == Template::Householder));
}

#[test]
fn rotations_translate_for_every_dtype() {
    let keys = translated(|builder| {
        for dtype in [DType::F32, DType::F64, DType::C64, DType::C128] {
            let jacobi = linalg::Jacobi::new(linalg::Spectrum::Eigen, 8, dtype, builder.device);
            let [whole, square] = [16, 8].map(|columns| Layout::dense(&[3, 8, columns]));
            let mut both = job(builder, &[dtype], &whole, &whole);
            both.loads.extend(job(builder, &[dtype], &square, &square).loads);
            jacobi.unwrap().run(builder, both).unwrap();
        }
    });
    assert!(keys.iter().any(|key| key.template == Template::Jacobi));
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
