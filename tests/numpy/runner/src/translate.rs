//! Stand-ins for Metal and DX12: a Vulkan device with only their features, whose every shader is
//! also translated to their language. A shader that naga refuses is a panic.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use naga::back::{hlsl, msl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy::Restrict};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use wgarray::internal::rewrite_shaders;
use wgarray::wgpu::{self, Features};

use crate::{Outcome, Runner, adapter, aliases, open};

static TRANSLATED: AtomicUsize = AtomicUsize::new(0);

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

/// A dry run spares the driver's compiler, which takes most of the time. Its answers mean nothing.
pub fn serve<B: Backend>(is_dry: bool) -> Outcome<()> {
    let adapter = adapter()?;
    let descriptor = wgpu::DeviceDescriptor {
        required_features: B::FEATURES,
        required_limits: adapter.limits(),
        ..Default::default()
    };
    let device = |rewrite| open(&adapter, &descriptor).inspect(|gpu| rewrite_shaders(gpu, rewrite));
    let hollow = is_dry.then(|| device(hollowed::<B>)).transpose()?;
    Runner { gpu: device(translated::<B>)?, hollow }.serve()?;
    let count = TRANSLATED.load(Relaxed);
    eprintln!("{count} shaders translated to {}", B::LANGUAGE);
    if count == 0 { Err("there was nothing to translate".into()) } else { Ok(()) }
}

fn hollowed<B: Backend>(source: String) -> String {
    translated::<B>(source);
    "@compute @workgroup_size(1) fn main() {}".into()
}

fn translated<B: Backend>(source: String) -> String {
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
    TRANSLATED.fetch_add(1, Relaxed);
    source
}
