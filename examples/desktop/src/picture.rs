//! A texture that arrays are written to and that egui draws.

use eframe::egui::TextureId;
use eframe::egui_wgpu::RenderState;
use eframe::wgpu;

pub struct Picture {
    pub texture: wgpu::Texture,
    pub id: TextureId,
    state: RenderState,
}

impl Picture {
    pub fn new(state: &RenderState, shape: [usize; 2]) -> Picture {
        let [height, width] = shape.map(|len| len as u32);
        let texture = state.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("picture"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let (view, filter) = (texture.create_view(&Default::default()), wgpu::FilterMode::Linear);
        let id = state.renderer.write().register_native_texture(&state.device, &view, filter);
        Picture { texture, id, state: state.clone() }
    }

    pub fn resize(&mut self, shape: [usize; 2]) {
        self.state.renderer.write().free_texture(&self.id);
        *self = Picture::new(&self.state, shape);
    }
}
