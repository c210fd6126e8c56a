//! Builds kernels for several kinds of device, and puts each through naga and its back ends.

use std::collections::HashSet;

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities as Allowed, ValidationFlags, Validator};

use crate::dtype::DType;
use crate::kernels::{Builder, Job, Operand, Stage};
use crate::layout::Layout;
use crate::program::{Capabilities, Command, Dialect, Key, Tuning};
use crate::wgsl::duplicates::duplicate_definition;

pub(super) fn translate(source: &str, dialect: Dialect) {
    let mut allowed = Allowed::SUBGROUP;
    allowed.set(Allowed::SHADER_INT64, !dialect.soft_integers);
    allowed.set(Allowed::FLOAT64, !dialect.soft_floats);
    let is_cooperative = source.contains("wgpu_cooperative_matrix");
    assert!(!(is_cooperative && source.contains("atomic")), "invalid SPIR-V from {source}");
    allowed.set(Allowed::COOPERATIVE_MATRIX, is_cooperative);
    allowed.set(Allowed::SHADER_FLOAT16, is_cooperative || dialect.native_f16);
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), allowed)
        .validate(&module)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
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
    let (text, written) =
        msl::write_string(&module, &info, &options, &Default::default()).expect("MSL");
    assert!(written.entry_point_names.iter().all(Result::is_ok), "MSL entry point");
    assert_eq!(duplicate_definition(&text), None, "in the MSL of {source}");
    if is_cooperative {
        // DX12 has no cooperative matrices.
        return;
    }

    assert_eq!(crate::wgsl::fxc::refused_function(&module, &info), None, "{source}");
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let (mut text, pipeline) = (String::new(), Default::default());
    let written = hlsl::Writer::new(&mut text, &options, &pipeline)
        .write(&module, &info, None)
        .expect("HLSL");
    assert!(written.entry_point_names.iter().all(Result::is_ok), "HLSL entry point");
    assert_eq!(duplicate_definition(&text), None, "in the HLSL of {source}");
}

/// The distinct kernels that `build` makes for each kind of device, all translated.
pub(super) fn translated(build: impl Fn(&mut Builder<'_>)) -> HashSet<Key> {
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

pub(super) fn operand(builder: &mut Builder<'_>, dtype: DType, layout: Layout) -> Operand {
    Operand::new(builder.slot(1 << 28), dtype, layout)
}

pub(super) fn with_writes(builder: &mut Builder<'_>, mut stage: Stage, layout: &Layout) -> Stage {
    stage.writes =
        stage.expr.result_dtypes().map(|dtype| operand(builder, dtype, layout.clone())).collect();
    stage
}

/// A job that reads `layout`, and stores all its fields through `results`.
pub(super) fn job(
    builder: &mut Builder<'_>,
    fields: &[DType],
    layout: &Layout,
    results: &Layout,
) -> Job {
    let store = with_writes(builder, Stage::writing(fields.iter().copied(), vec![]), results);
    Job {
        shape: layout.shape(),
        loads: vec![reading(builder, fields, layout)],
        operators: vec![],
        store,
    }
}

pub(super) fn reading(builder: &mut Builder<'_>, fields: &[DType], layout: &Layout) -> Stage {
    let reads = fields.iter().map(|&dtype| operand(builder, dtype, layout.clone())).collect();
    Stage::reading(fields.iter().copied(), reads)
}
