//! Translates shaders to the languages of Metal and DX12, which cannot run here. A shader that naga
//! refuses is a panic.

use naga::back::{hlsl, msl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy::Restrict};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use wgarray::wgpu::Features;

use crate::duplicates::duplicate_definition;
use crate::{Outcome, fxc};

pub trait Backend {
    const LANGUAGE: &str;
    const FEATURES: Features;

    /// With the options that wgpu would choose.
    fn write(module: &naga::Module, info: &ModuleInfo) -> Outcome<String>;
}

pub struct Metal;

impl Backend for Metal {
    const LANGUAGE: &str = "MSL";
    const FEATURES: Features = Features::SHADER_INT64.union(Features::SUBGROUP);

    fn write(module: &naga::Module, info: &ModuleInfo) -> Outcome<String> {
        let options = msl::Options {
            // The first with 64-bit integers.
            lang_version: (2, 3),
            bounds_check_policies: BoundsCheckPolicies {
                index: Restrict,
                buffer: Restrict,
                ..Default::default()
            },
            fake_missing_bindings: true,
            ..Default::default()
        };
        let (text, written) = msl::write_string(module, info, &options, &Default::default())?;
        written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
        Ok(text)
    }
}

/// With FXC, the compiler that every Windows has.
pub struct Dx12;

impl Backend for Dx12 {
    const LANGUAGE: &str = "HLSL";
    const FEATURES: Features = Features::empty();

    fn write(module: &naga::Module, info: &ModuleInfo) -> Outcome<String> {
        if let Some(function) = fxc::refused_function(module, info) {
            return Err(
                format!("{function} computes an index into an array inside a struct").into()
            );
        }
        write_hlsl(module, info, hlsl::ShaderModel::V5_1)
    }
}

/// DX12 with DXC, which the cargo feature `dxc` links in.
pub struct Dxc;

impl Backend for Dxc {
    const LANGUAGE: &str = "HLSL";
    const FEATURES: Features =
        Metal::FEATURES.union(Features::SHADER_F16).union(Features::MEMORY_DECORATION_COHERENT);

    fn write(module: &naga::Module, info: &ModuleInfo) -> Outcome<String> {
        // The first with `f16`.
        write_hlsl(module, info, hlsl::ShaderModel::V6_2)
    }
}

fn write_hlsl(
    module: &naga::Module,
    info: &ModuleInfo,
    shader_model: hlsl::ShaderModel,
) -> Outcome<String> {
    let options = hlsl::Options {
        shader_model,
        force_loop_bounding: false,
        zero_initialize_workgroup_memory: false,
        // wgpu passes the number of workgroups in a constant buffer, whose place must be free.
        special_constants_binding: Some(hlsl::BindTarget { space: 1, ..Default::default() }),
        ..Default::default()
    };
    let (mut text, pipeline) = (String::new(), Default::default());
    let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, None)?;
    written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(text)
}

/// A shader in the backend's language.
pub fn translate<B: Backend>(source: &str) -> Outcome<String> {
    let mut allowed = Capabilities::empty();
    allowed.set(Capabilities::SHADER_FLOAT16, B::FEATURES.contains(Features::SHADER_F16));
    allowed.set(Capabilities::SHADER_INT64, B::FEATURES.contains(Features::SHADER_INT64));
    allowed.set(Capabilities::SUBGROUP, B::FEATURES.contains(Features::SUBGROUP));
    let is_coherent = B::FEATURES.contains(Features::MEMORY_DECORATION_COHERENT);
    allowed.set(Capabilities::MEMORY_DECORATION_COHERENT, is_coherent);
    let module = naga::front::wgsl::parse_str(source)?;
    let info = Validator::new(ValidationFlags::all(), allowed).validate(&module)?;
    let text = B::write(&module, &info)?;
    match duplicate_definition(&text) {
        Some(header) => Err(format!("{header} is defined twice").into()),
        None => Ok(text),
    }
}

/// Returns the source as it is, once it has been translated.
pub fn translated<B: Backend>(source: String) -> String {
    if let Err(error) = translate::<B>(&source) {
        panic!("{source}\nThe shader above has no {}: {error:?}", B::LANGUAGE);
    }
    source
}
