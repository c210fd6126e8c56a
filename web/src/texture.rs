//! Copies between arrays and a page's textures, for `NDArray` and `Device`, which have made sure that
//! each is a `GPUTexture`.

use wasm_bindgen::prelude::*;
use wgarray::wgpu::{self, TextureFormat};
use wgarray::{Device, DynArray};

use crate::array::Handle;
use crate::convert::{Outcome, thrown};
use crate::device::Gpu;
use crate::dtype;

#[wasm_bindgen]
impl Handle {
    pub fn write_to_texture(&self, texture: JsValue) -> Outcome<()> {
        let texture = adopted("write_to_texture", self.0.device(), texture)?;
        self.0.write_to_texture(&texture).map_err(thrown)
    }
}

#[wasm_bindgen]
impl Gpu {
    pub fn array_from_texture(&self, texture: JsValue, dtype: &str) -> Outcome<Handle> {
        let texture = adopted("array_from_texture", &self.0, texture)?;
        DynArray::from_texture(&self.0, &texture, dtype::named(dtype)?).map(Handle).map_err(thrown)
    }
}

/// The page's texture as one of wgpu's, which never destroys it.
fn adopted(op: &str, device: &Device, texture: JsValue) -> Outcome<wgpu::Texture> {
    let get = |name: &str| js_sys::Reflect::get(&texture, &name.into()).unwrap_or_default();
    let count = |name| get(name).as_f64().unwrap_or_default() as u32;
    let text = |name| get(name).as_string().unwrap_or_default();
    let name = text("format");
    let refuse =
        || thrown(format!("{op}: the channels of {name} are not whole elements of one dtype"));
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: count("width"),
            height: count("height"),
            depth_or_array_layers: count("depthOrArrayLayers"),
        },
        mip_level_count: count("mipLevelCount"),
        sample_count: count("sampleCount"),
        dimension: match &*text("dimension") {
            "1d" => wgpu::TextureDimension::D1,
            "2d" => wgpu::TextureDimension::D2,
            _ => wgpu::TextureDimension::D3,
        },
        format: format(&name).ok_or_else(refuse)?,
        usage: wgpu::TextureUsages::from_bits_truncate(count("usage")),
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    let wgpu = device.wgpu_device();
    Ok(wgpu.create_texture_from_webgpu_handle(texture.unchecked_into(), &descriptor, None))
}

/// The format of WebGPU's `name`, if an array can be copied to it. wgpu parses no such names.
fn format(name: &str) -> Option<TextureFormat> {
    use TextureFormat::*;
    #[rustfmt::skip]
    const FORMATS: &[TextureFormat] = &[
        R8Unorm, Rg8Unorm, Rgba8Unorm, Rgba8UnormSrgb, Bgra8Unorm, Bgra8UnormSrgb,
        R8Snorm, Rg8Snorm, Rgba8Snorm,
        R8Uint, Rg8Uint, Rgba8Uint, R8Sint, Rg8Sint, Rgba8Sint,
        R16Uint, Rg16Uint, Rgba16Uint, R16Sint, Rg16Sint, Rgba16Sint,
        R32Uint, Rg32Uint, Rgba32Uint, R32Sint, Rg32Sint, Rgba32Sint,
        R16Float, Rg16Float, Rgba16Float, R32Float, Rg32Float, Rgba32Float,
    ];
    let name: String = name.chars().filter(|&letter| letter != '-').collect();
    FORMATS.iter().copied().find(|format| format!("{format:?}").eq_ignore_ascii_case(&name))
}
