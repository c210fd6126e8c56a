//! The typed forms of the exchanges with an application's buffers and textures.

use super::Array;
use crate::device::Device;
use crate::dtype::Element;
use crate::error::Result;
use crate::ops::{DynArray, IntoShape};

/// Handing results to the application, with no trip through the host. The methods of [`DynArray`]
/// have the details and the errors.
impl<T: Element> Array<T> {
    /// Copies the elements into a buffer; see [`DynArray::write_to`].
    pub fn write_to(&self, buffer: &wgpu::Buffer, offset: u64) -> Result<()> {
        self.inner.write_to(buffer, offset)
    }

    /// Copies the elements into a new buffer; see [`DynArray::to_buffer`].
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let buffer = gpu.array(&[1, 2, 3], 3)?.to_buffer(wgarray::wgpu::BufferUsages::COPY_SRC)?;
    /// gpu.array(&[9], 1)?.write_to(&buffer, 4)?;
    /// assert_eq!(gpu.array_from_buffer::<i32>(&buffer, 0, 3)?.to_vec()?, [1, 9, 3]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    pub fn to_buffer(&self, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        self.inner.to_buffer(usage)
    }

    /// Lends the array's own memory to commands that read it; see [`DynArray::with_buffer`].
    pub fn with_buffer<R>(&self, submit: impl FnOnce(wgpu::BufferSlice<'_>) -> R) -> Result<R> {
        self.inner.with_buffer(submit)
    }

    /// Copies a picture into a texture; see [`DynArray::write_to_texture`].
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// # use wgarray::wgpu;
    /// let texture = gpu.wgpu_device().create_texture(&wgpu::TextureDescriptor {
    ///     label: None,
    ///     size: wgpu::Extent3d { width: 1, height: 1, depth_or_array_layers: 1 },
    ///     mip_level_count: 1,
    ///     sample_count: 1,
    ///     dimension: wgpu::TextureDimension::D2,
    ///     format: wgpu::TextureFormat::Rgba8Unorm,
    ///     usage: wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::COPY_SRC,
    ///     view_formats: &[],
    ///     texture_binding_view_dimension: None,
    /// });
    /// gpu.array::<f32>(&[1.0, 0.2, 0.0], [1, 1, 3])?.write_to_texture(&texture)?;
    /// assert_eq!(gpu.array_from_texture::<u8>(&texture)?.to_vec()?, [255, 51, 0, 255]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    pub fn write_to_texture(&self, texture: &wgpu::Texture) -> Result<()> {
        self.inner.write_to_texture(texture)
    }
}

/// Arrays from the application's buffers and textures.
impl Device {
    /// Copies elements out of a buffer; see [`DynArray::from_buffer`].
    pub fn array_from_buffer<T: Element>(
        &self,
        buffer: &wgpu::Buffer,
        offset: u64,
        shape: impl IntoShape,
    ) -> Result<Array<T>> {
        DynArray::from_buffer(self, buffer, offset, shape, T::DTYPE).map(Array::new)
    }

    /// The elements of a buffer with no copy, under the promise of [`DynArray::borrow_buffer`].
    pub fn borrow_buffer<T: Element>(
        &self,
        buffer: &wgpu::Buffer,
        shape: impl IntoShape,
    ) -> Result<Array<T>> {
        DynArray::borrow_buffer(self, buffer, shape, T::DTYPE).map(Array::new)
    }

    /// Copies a texture into an array; see [`DynArray::from_texture`].
    pub fn array_from_texture<T: Element>(&self, texture: &wgpu::Texture) -> Result<Array<T>> {
        DynArray::from_texture(self, texture, T::DTYPE).map(Array::new)
    }
}
