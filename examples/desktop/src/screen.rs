//! The application's own wgpu device and surface, and the textures that arrays are written to.

use std::sync::Arc;

use wgarray::wgpu::util::{TextureBlitter, TextureBlitterBuilder};
use wgarray::wgpu::{self, CurrentSurfaceTexture, FilterMode, TextureUsages};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::Result;

pub struct Screen {
    pub window: Arc<Window>,
    /// wgarray, on the same device that draws.
    pub gpu: wgarray::Device,
    pub picture: Layer,
    pub overlay: Layer,
    instance: wgpu::Instance,
    device: wgpu::Device,
    queue: wgpu::Queue,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface must be configured before the next frame.
    stale: bool,
}

/// A texture with one texel for each cell, which is stretched over the window.
pub struct Layer {
    pub texture: wgpu::Texture,
    blitter: TextureBlitter,
}

impl Screen {
    pub async fn new(event_loop: &ActiveEventLoop, window: Arc<Window>) -> Result<Screen> {
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: wgarray::Device::helpful_features(&adapter),
            required_limits: wgarray::Device::helpful_limits(&adapter, wgpu::Limits::default()),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await?;
        let gpu = wgarray::Device::from_wgpu(&device, &queue)?;

        let mut config =
            surface.get_default_config(&adapter, 1, 1).ok_or("the adapter cannot draw here")?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        // The colours are sRGB already, so the surface should not encode them again.
        let formats = surface.get_capabilities(&adapter).formats;
        config.format =
            formats.into_iter().find(|format| !format.has_srgb_suffix()).unwrap_or(config.format);

        let layer = |filter, blend| Layer {
            texture: texture(&device, [1, 1]),
            blitter: TextureBlitterBuilder::new(&device, config.format)
                .sample_type(filter)
                .blend_state(blend)
                .build(),
        };
        let picture = layer(FilterMode::Linear, wgpu::BlendState::REPLACE);
        let overlay = layer(FilterMode::Nearest, wgpu::BlendState::ALPHA_BLENDING);
        let stale = true;
        Ok(Screen {
            window,
            gpu,
            picture,
            overlay,
            instance,
            device,
            queue,
            surface,
            config,
            stale,
        })
    }

    /// The side of a cell in the window's pixels.
    pub fn cell(&self) -> u32 {
        (2.0 * self.window.scale_factor()).round().max(1.0) as u32
    }

    /// The rows and columns of the layers.
    pub fn shape(&self) -> [usize; 2] {
        [self.picture.texture.height() as usize, self.picture.texture.width() as usize]
    }

    /// Follows the window's size. It returns whether there is anything to draw on.
    pub fn fit(&mut self) -> bool {
        let size = self.window.inner_size();
        if size.width == 0 || size.height == 0 || self.window.is_minimized() == Some(true) {
            return false;
        }
        let largest = self.device.limits().max_texture_dimension_2d;
        let size = [size.height, size.width].map(|len| len.min(largest));
        if self.stale || size != [self.config.height, self.config.width] {
            [self.config.height, self.config.width] = size;
            self.surface.configure(&self.device, &self.config);
            self.stale = false;
        }
        let cells = size.map(|len| len.div_ceil(self.cell()));
        if cells.map(|len| len as usize) != self.shape() {
            self.picture.texture = texture(&self.device, cells);
            self.overlay.texture = texture(&self.device, cells);
        }
        true
    }

    /// Shows the layers, or drops the frame if the surface cannot take one now.
    pub fn present(&mut self) -> Result<()> {
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => self.draw(frame),
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.draw(frame);
                self.stale = true;
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => self.stale = true,
            CurrentSurfaceTexture::Lost => {
                self.surface = self.instance.create_surface(self.window.clone())?;
                self.stale = true;
            }
            CurrentSurfaceTexture::Validation => return Err("the surface refused a frame".into()),
        }
        Ok(())
    }

    fn draw(&self, frame: wgpu::SurfaceTexture) {
        let target = frame.texture.create_view(&Default::default());
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for layer in [&self.picture, &self.overlay] {
            let source = layer.texture.create_view(&Default::default());
            layer.blitter.copy(&self.device, &mut encoder, &source, &target);
        }
        self.queue.submit([encoder.finish()]);
        self.window.pre_present_notify();
        self.queue.present(frame);
    }
}

fn texture(device: &wgpu::Device, [height, width]: [u32; 2]) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}
