//! Colour maps: from values to colours, by linear interpolation in a table.

use super::arithmetic::working_float;
use super::boundary::Boundary;
use super::interpolation::{Coordinates, Interpolation};
use crate::device::Device;
use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::layout::{Layout, check_shape};
use crate::ops::{DynArray, common_device};

const OP: &str = "colormap";

// Even samples of Matplotlib's maps, which Nathaniel Smith, Stéfan van der Walt and Eric Firing
// gave to the public domain (CC0).
const VIRIDIS: [u32; 32] = [
    0x440154, 0x470d60, 0x48196b, 0x482474, 0x472e7c, 0x453882, 0x414286, 0x3e4b89, 0x3a548c,
    0x365d8d, 0x32658e, 0x2e6d8e, 0x2b758e, 0x287d8e, 0x25858e, 0x228c8d, 0x20948c, 0x1e9c89,
    0x20a386, 0x25ab82, 0x2db27d, 0x39ba76, 0x48c16e, 0x58c765, 0x6acd5b, 0x7ed34f, 0x92d742,
    0xa8db34, 0xbedf26, 0xd4e21b, 0xe9e41a, 0xfde725,
];
const PLASMA: [u32; 32] = [
    0x0d0887, 0x220690, 0x320597, 0x40049d, 0x4e02a2, 0x5b01a5, 0x6800a8, 0x7501a8, 0x8104a7,
    0x8d0ba5, 0x9814a0, 0xa31d9a, 0xad2693, 0xb6308b, 0xbf3984, 0xc7427c, 0xcf4c74, 0xd6556d,
    0xdd5e66, 0xe3685f, 0xe97258, 0xee7c51, 0xf3874a, 0xf79243, 0xfa9d3b, 0xfca935, 0xfdb52e,
    0xfdc229, 0xfccf25, 0xf9dd24, 0xf5eb27, 0xf0f921,
];
const INFERNO: [u32; 32] = [
    0x000004, 0x040313, 0x0b0725, 0x160b39, 0x220c4c, 0x310a5c, 0x3f0a66, 0x4d0c6b, 0x5a116e,
    0x67166e, 0x741b6e, 0x811f6c, 0x8e2469, 0x9b2964, 0xa82e5f, 0xb53358, 0xc13a51, 0xcc4248,
    0xd74b3f, 0xe05536, 0xe8612c, 0xef6d22, 0xf57b17, 0xf8890c, 0xfb9806, 0xfca80d, 0xfbb81c,
    0xf9c830, 0xf6d847, 0xf2e763, 0xf3f585, 0xfcffa4,
];
const MAGMA: [u32; 32] = [
    0x000004, 0x040312, 0x0b0823, 0x140e35, 0x1e1149, 0x2a115d, 0x38106d, 0x461077, 0x54137d,
    0x601880, 0x6d1e81, 0x7a2382, 0x872781, 0x942c80, 0xa2307e, 0xaf347b, 0xbd3977, 0xca3e72,
    0xd6456c, 0xe24d66, 0xec5860, 0xf3655c, 0xf8745c, 0xfb8360, 0xfd9366, 0xfea26f, 0xfeb27a,
    0xfec185, 0xfed093, 0xfddfa1, 0xfceeb0, 0xfcfdbf,
];

/// Colours at even steps, for [`colormap`](DynArray::colormap). The named maps are within 4/255 of
/// Matplotlib's, and are in sRGB.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array(&[-1.0f32, 5.0, f32::NAN], 3)?;
/// assert_eq!(x.colormap(Colormap::Viridis, [0.0, 10.0]).shape(), [3, 3]);
/// let blue_to_red = gpu.array(&[0.0f32, 0.0, 1.0, 1.0, 0.0, 0.0], [2, 3])?;
/// let colours = x.colormap(&blue_to_red, [0.0, 10.0]).to_vec()?;
/// assert_eq!(colours, [0.0, 0.0, 1.0, 0.5, 0.0, 0.5, 0.0, 0.0, 1.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Colormap {
    /// From purple through green to yellow.
    Viridis,
    /// From blue through pink to yellow.
    Plasma,
    /// From black through red to yellow.
    Inferno,
    /// From black through purple to white.
    Magma,
    /// From black to white.
    Gray,
    /// Your own colours, as floats of shape `[colours, channels]`. A reference to an array converts to this.
    Table(DynArray),
}

impl From<&DynArray> for Colormap {
    fn from(table: &DynArray) -> Colormap {
        Colormap::Table(table.clone())
    }
}

impl Colormap {
    /// The colours in `f32`, one to a row.
    fn table(self, device: &Device) -> Result<DynArray> {
        let colours: &[u32] = match self {
            Colormap::Viridis => &VIRIDIS,
            Colormap::Plasma => &PLASMA,
            Colormap::Inferno => &INFERNO,
            Colormap::Magma => &MAGMA,
            Colormap::Gray => &[0x000000, 0xffffff],
            Colormap::Table(table) => {
                let (dtype, shape) = (table.dtype(), table.shape());
                if dtype.kind() == Kind::Float && matches!(shape, [(2..), _]) {
                    return Ok(table.cast(DType::F32));
                }
                let given = format!("a table of {dtype} and shape {shape:?}");
                let reason =
                    format!("{given} must be floats, with a row for each of 2 or more colours");
                return Err(Error::invalid(OP, reason));
            }
        };
        let channels = |colour: &u32| [16, 8, 0].map(|bit| (colour >> bit & 255) as f32 / 255.0);
        let values = Vec::from_iter(colours.iter().flat_map(channels));
        DynArray::from_bytes(device, bytemuck::cast_slice(&values), [colours.len(), 3], DType::F32)
    }
}

impl DynArray {
    /// The colour of each element, as `f32` with a new last axis of red, green and blue in 0..1, or
    /// of a table's own channels.
    ///
    /// `range` has the values that get the first and the last colour, in either order. A value
    /// beyond it gets the colour of the nearer end, and NaN gets the first colour.
    ///
    /// # Errors
    /// For complex numbers, and when the ends of the range are equal or not finite.
    #[doc(alias = "cmap", alias = "palette", alias = "imshow")]
    pub fn colormap(&self, map: impl Into<Colormap>, range: [f64; 2]) -> Result<DynArray> {
        self.coloured(&map.into().table(self.device())?, range)
    }

    fn coloured(&self, table: &DynArray, range: [f64; 2]) -> Result<DynArray> {
        common_device(OP, [self, table])?;
        let level = self.fraction_of(range)?.multiply((table.shape()[0] - 1) as f64)?;
        let channels = DynArray::iota(self.device(), Layout::dense(&table.shape()[1..]));
        let shape = [self.shape(), channels.shape()].concat();
        check_shape(OP, &shape)?;
        let coordinates = [
            Coordinates { values: level.with_trailing_axes(1), are_whole: false },
            Coordinates { values: channels.cast(DType::F32), are_whole: true },
        ];
        Interpolation::order(1).mode(Boundary::Nearest).sample(OP, table, &coordinates, &shape)
    }

    /// How far each element lies along a range, as `f32` clipped to 0..1.
    fn fraction_of(&self, [first, last]: [f64; 2]) -> Result<DynArray> {
        let (dtype, width) = (self.dtype(), last - first);
        let float = match dtype.kind() {
            Kind::Complex => return Err(Error::DType { op: OP, dtype }),
            Kind::Bool => DType::F32,
            _ => working_float(OP, dtype)?,
        };
        let fits = match float {
            DType::F32 => (width as f32).is_normal() && (first as f32).is_finite(),
            _ => width.is_normal(),
        };
        if !fits {
            let reason =
                format!("the range {:?} needs two different finite ends in {float}", [first, last]);
            return Err(Error::invalid(OP, reason));
        }
        Ok(self.cast(float).subtract(first)?.divide(width)?.clip(0.0, 1.0)?.cast(DType::F32))
    }
}
