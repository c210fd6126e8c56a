//! Translates shaders to the languages of Metal and DX12, which cannot run here. A shader that naga
//! refuses is a panic.

use naga::back::{hlsl, msl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy::Restrict};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use wgarray::wgpu::Features;

use crate::{Outcome, aliases};

pub trait Backend {
    const LANGUAGE: &str;
    const FEATURES: Features;

    /// With the options that wgpu would choose.
    fn write(module: &naga::Module, info: &ModuleInfo) -> Outcome<()>;
}

pub struct Metal;

impl Backend for Metal {
    const LANGUAGE: &str = "MSL";
    const FEATURES: Features = Features::SHADER_INT64.union(Features::SUBGROUP);

    fn write(module: &naga::Module, info: &ModuleInfo) -> Outcome<()> {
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
        let (_, written) = msl::write_string(module, info, &options, &Default::default())?;
        written.entry_point_names.into_iter().try_for_each(|name| Ok(name.map(drop)?))
    }
}

/// With FXC, the compiler that every Windows has.
pub struct Dx12;

impl Backend for Dx12 {
    const LANGUAGE: &str = "HLSL";
    const FEATURES: Features = Features::empty();

    fn write(module: &naga::Module, info: &ModuleInfo) -> Outcome<()> {
        let options = hlsl::Options { shader_model: hlsl::ShaderModel::V5_1, ..Default::default() };
        let (mut text, pipeline) = (String::new(), Default::default());
        let written =
            hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, None)?;
        written.entry_point_names.into_iter().try_for_each(|name| Ok(name.map(drop)?))
    }
}

/// Returns the source as it is, once it has been translated.
pub fn translated<B: Backend>(source: String) -> String {
    let mut allowed = Capabilities::empty();
    allowed.set(Capabilities::SHADER_INT64, B::FEATURES.contains(Features::SHADER_INT64));
    allowed.set(Capabilities::SUBGROUP, B::FEATURES.contains(Features::SUBGROUP));
    let translate = || {
        let module = naga::front::wgsl::parse_str(&source)?;
        let info = Validator::new(ValidationFlags::all(), allowed).validate(&module)?;
        match aliases::mixing_function(&module, &info) {
            Some(function) => Err(format!("{function} mixes an array type and its alias").into()),
            None => B::write(&module, &info),
        }
    };
    if let Err(error) = translate() {
        panic!("{source}\nThe shader above has no {}: {error:?}", B::LANGUAGE);
    }
    source
}
