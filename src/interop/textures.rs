//! Exchanging elements with the textures of an application.

use wgpu::{TextureFormat, TextureUsages};

use crate::device::Device;
use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::gpu::Quirk;
use crate::layout::{Layout, Shape, count};
use crate::ops::DynArray;

/// Exchanging elements with the first mip level of a texture of the same wgpu device. Its format has
/// one, two or four channels of one type of 8, 16 or 32 bits.
///
/// The array's shape is `[height, width, channels]`, with the depth or the layers in front if there
/// are several. A single channel has no axis. Channels are in the order red, green, blue, alpha,
/// also for a BGRA format. Each call submits its copy before it returns.
impl DynArray {
    /// Copies the array into a texture. Three channels get an opaque alpha, and a single one is grey.
    ///
    /// Elements of the channels' own type are copied as they are. Floats are rounded to another
    /// float format, and for a normalised one are clamped to 0..1 or -1..1 and scaled. No sRGB curve
    /// is applied.
    ///
    /// # Errors
    /// When the texture lacks `COPY_DST`, or its size or format does not fit the array.
    pub fn write_to_texture(&self, texture: &wgpu::Texture) -> Result<()> {
        let texels = Texels::of("write_to_texture", texture, TextureUsages::COPY_DST)?;
        let rows = texels.laid_out(&texels.converted(self)?)?;
        let copy = |encoder: &mut wgpu::CommandEncoder, own: &wgpu::Buffer| {
            encoder.copy_buffer_to_texture(
                texels.within(own),
                texture.as_image_copy(),
                texture.size(),
            );
        };
        rows.stored()?
            .map_or(Ok(()), |contents| self.device.gpu().export(texels.op, contents, &copy))
    }

    /// Copies a texture into an array of `dtype`, which is the channels' own type or a float.
    /// Normalised channels become floats in 0..1 or -1..1.
    ///
    /// # Errors
    /// When the texture lacks `COPY_SRC`, or its format does not fit the dtype.
    pub fn from_texture(
        device: &Device,
        texture: &wgpu::Texture,
        dtype: DType,
    ) -> Result<DynArray> {
        let texels = Texels::of("from_texture", texture, TextureUsages::COPY_SRC)?;
        let scale = texels.scale_for(dtype)?;
        let loses_signs = device.quirks().contains(&Quirk::UNSIGNED_SNORM);
        if loses_signs
            && texels.is_normalised
            && texels.dtype.iinfo().is_some_and(|info| info.min < 0)
        {
            return Err(Error::invalid(
                texels.op,
                "OpenGL would read negative Snorm channels as zero",
            ));
        }
        let copy = |encoder: &mut wgpu::CommandEncoder, own: &wgpu::Buffer| {
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                texels.within(own),
                texture.size(),
            );
        };
        let (padded, provide) =
            ([texels.rows(), texels.pitch()], |n| device.gpu().import(texels.op, n, &copy));
        let rows = DynArray::imported(device, &padded, texels.dtype, provide)?;
        let picture = rows.narrowed(1, 0, texels.row()).reshaped(&texels.shape(texels.channels));
        let picture = match texels.swaps_colours() {
            true => {
                picture.gather(picture.shape(), &[(picture.ndim() - 1, texels.channel(device, 4)?)])
            }
            false => picture,
        };
        let picture = match scale {
            Some(scale) => picture.cast(dtype.in_registers()).divide(scale)?.maximum(-1)?,
            None => picture,
        };
        let picture = picture.cast(dtype);
        Ok(if texels.channels == 1 { picture.reshaped(&texels.extent) } else { picture })
    }
}

/// How a texture's elements lie in a buffer.
struct Texels {
    op: &'static str,
    format: TextureFormat,
    dtype: DType,
    is_normalised: bool,
    channels: usize,
    /// The shape, without the channels.
    extent: Shape,
}

impl Texels {
    fn of(op: &'static str, texture: &wgpu::Texture, usage: TextureUsages) -> Result<Texels> {
        let (format, refuse) = (texture.format(), |reason| Err(Error::invalid(op, reason)));
        if let Some((name, _)) = (usage - texture.usage()).iter_names().next() {
            return refuse(format!("the texture lacks the usage {name}"));
        }
        if texture.sample_count() > 1 {
            return refuse("a multisampled texture cannot be copied".into());
        }
        let Some((dtype, is_normalised)) = channel(format) else {
            return refuse(format!(
                "the channels of {format:?} are not whole elements of one dtype"
            ));
        };
        let layers = Some(texture.depth_or_array_layers()).filter(|&layers| layers > 1);
        let extent = layers.into_iter().chain([texture.height(), texture.width()]);
        let (extent, channels) = (extent.map(|n| n as usize).collect(), format.components().into());
        Ok(Texels { op, format, dtype, is_normalised, channels, extent })
    }

    fn shape(&self, channels: usize) -> Shape {
        self.extent.iter().copied().chain([channels]).collect()
    }

    fn rows(&self) -> usize {
        count(&self.extent[..self.extent.len() - 1]) as usize
    }

    /// The elements in a row.
    fn row(&self) -> usize {
        self.extent[self.extent.len() - 1] * self.channels
    }

    /// The elements from one row to the next.
    fn pitch(&self) -> usize {
        self.row().next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize / self.dtype.size())
    }

    fn within<'a>(&self, buffer: &'a wgpu::Buffer) -> wgpu::TexelCopyBufferInfo<'a> {
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some((self.pitch() * self.dtype.size()) as u32),
            rows_per_image: Some(self.extent[self.extent.len() - 2] as u32),
        };
        wgpu::TexelCopyBufferInfo { buffer, layout }
    }

    /// The value of a channel at full intensity.
    fn one(&self) -> i64 {
        self.dtype.iinfo().filter(|_| self.is_normalised).map_or(1, |info| info.max as i64)
    }

    /// The factor between a channel and an element of `dtype`, if there is one.
    fn scale_for(&self, dtype: DType) -> Result<Option<i64>> {
        let is_float = self.is_normalised || self.dtype.kind() == Kind::Float;
        if dtype == self.dtype || is_float && dtype.kind() == Kind::Float {
            return Ok(Some(self.one()).filter(|_| self.is_normalised && dtype != self.dtype));
        }
        let (format, own, or) = (self.format, self.dtype, if is_float { " or floats" } else { "" });
        Err(Error::invalid(self.op, format!("{format:?} holds {own}{or}, not {dtype}")))
    }

    fn converted(&self, x: &DynArray) -> Result<DynArray> {
        let Some(scale) = self.scale_for(x.dtype())? else { return Ok(x.cast(self.dtype)) };
        // The cast saturates at both ends, and makes a NaN zero.
        let wide = x.cast(x.dtype().in_registers());
        Ok(wide.maximum(-1)?.multiply(scale)?.round()?.cast(self.dtype))
    }

    /// The elements as they lie in the buffer: with every channel in its place, and rows padded.
    fn laid_out(&self, x: &DynArray) -> Result<DynArray> {
        let given = match x.shape().strip_prefix(&self.extent[..]) {
            Some([]) => 1,
            Some(&[channels]) => channels,
            _ => 0,
        };
        if given != self.channels && (self.channels != 4 || ![1, 3].contains(&given)) {
            let (shape, own, format) = (x.shape(), self.shape(self.channels), self.format);
            let reason = format!("shape {shape:?} does not fit a texture of {own:?} in {format:?}");
            return Err(Error::invalid(self.op, reason));
        }
        let (width, room) = (self.row() / self.channels, self.pitch() / self.channels);
        let mut sources = Vec::new();
        if room > width {
            let columns = DynArray::iota(&x.device, Layout::dense(&[room, 1]));
            sources.push((1, columns.minimum(width - 1)?));
        }
        if given != self.channels || self.swaps_colours() {
            sources.push((2, self.channel(&x.device, given)?));
        }
        let shape = [self.rows(), room, self.channels];
        let texels = x.reshaped(&[self.rows(), width, given]).gather(&shape, &sources);
        match given == self.channels {
            true => Ok(texels),
            false => self.channel(&x.device, 4)?.equal(3)?.select(self.one(), texels),
        }
    }

    fn swaps_colours(&self) -> bool {
        self.format.remove_srgb_suffix() == TextureFormat::Bgra8Unorm
    }

    /// For each of a texture's four channels, which of an array's `given` channels it takes.
    fn channel(&self, device: &Device, given: usize) -> Result<DynArray> {
        let own = DynArray::iota(device, Layout::dense(&[4]));
        let swapped = || own.multiply(3)?.add(2)?.bitwise_and(3);
        if self.swaps_colours() { swapped()? } else { own.clone() }.minimum(given - 1)
    }
}

/// The dtype of a format's channels, and whether they stand for fractions.
fn channel(format: TextureFormat) -> Option<(DType, bool)> {
    use TextureFormat::*;
    Some(match format.remove_srgb_suffix() {
        R8Unorm | Rg8Unorm | Rgba8Unorm | Bgra8Unorm => (DType::U8, true),
        R8Snorm | Rg8Snorm | Rgba8Snorm => (DType::I8, true),
        R16Unorm | Rg16Unorm | Rgba16Unorm => (DType::U16, true),
        R16Snorm | Rg16Snorm | Rgba16Snorm => (DType::I16, true),
        R8Uint | Rg8Uint | Rgba8Uint => (DType::U8, false),
        R8Sint | Rg8Sint | Rgba8Sint => (DType::I8, false),
        R16Uint | Rg16Uint | Rgba16Uint => (DType::U16, false),
        R16Sint | Rg16Sint | Rgba16Sint => (DType::I16, false),
        R32Uint | Rg32Uint | Rgba32Uint => (DType::U32, false),
        R32Sint | Rg32Sint | Rgba32Sint => (DType::I32, false),
        R16Float | Rg16Float | Rgba16Float => (DType::F16, false),
        R32Float | Rg32Float | Rgba32Float => (DType::F32, false),
        _ => return None,
    })
}
