//! Lines of text as arrays of pixels.

use font8x8::legacy::BASIC_LEGACY;
use wgarray::Result;
use wgarray::prelude::*;

const GLYPH: usize = 8;
const MARGIN: usize = 2;
const LINE: usize = GLYPH + 2 * MARGIN;

/// A clear RGBA picture with bars of white text at its top and bottom. What does not fit is cut.
pub fn overlay(
    gpu: &Device,
    [height, width]: [usize; 2],
    top: &[&str],
    bottom: &[&str],
) -> Result<Array<f32>> {
    let gap = height.saturating_sub((top.len() + bottom.len()) * LINE);
    let parts = [bar(gpu, top, width)?, gpu.zeros([gap, width, 4]), bar(gpu, bottom, width)?];
    Ok(concat(&parts, 0).slice(s![..height]))
}

fn bar(gpu: &Device, lines: &[&str], width: usize) -> Result<Array<f32>> {
    let columns = width.div_ceil(GLYPH);
    let text: String = lines.iter().map(|line| format!(" {line:columns$.0$}", columns)).collect();
    let glyphs: Vec<u8> = text.bytes().flat_map(|code| BASIC_LEGACY[usize::from(code)]).collect();

    // A glyph has a byte for each row, and the lowest bit is the leftmost pixel.
    let rows = gpu.array(&glyphs, [lines.len(), columns + 1, GLYPH, 1])?.permute_dims([0, 2, 1, 3]);
    let lit = ((rows >> gpu.arange(0, GLYPH as u8, 1)) & 1).cast::<bool>();
    let lit = lit.pad(&[[0, 0], [MARGIN, MARGIN], [0, 0], [0, 0]], Pad::Constant(false));
    let lit = lit.reshape([lines.len() * LINE, (columns + 1) * GLYPH, 1]).slice(s![.., ..width]);
    Ok(lit.select(1.0, gpu.array(&[0.01, 0.02, 0.06, 0.85], 4)?))
}
