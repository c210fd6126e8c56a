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
    pub fn to_buffer(&self, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        self.inner.to_buffer(usage)
    }

    /// Lends the array's own memory to commands that read it; see [`DynArray::with_buffer`].
    pub fn with_buffer<R>(&self, submit: impl FnOnce(wgpu::BufferSlice<'_>) -> R) -> Result<R> {
        self.inner.with_buffer(submit)
    }

    /// Copies a picture into a texture; see [`DynArray::write_to_texture`].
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
